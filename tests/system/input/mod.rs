//! Tests of the `input` module.

mod unintended_input;
