//! Tests of the `replay` module.

mod file_format;
