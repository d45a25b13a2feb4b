//! Tests of the `geometry` module.

mod contact;
mod pixel_accuracy;
