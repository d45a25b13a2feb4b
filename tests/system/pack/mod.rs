//! Tests of the `pack` module.

mod diagnostics;
mod file_hints;
mod file_variations;
mod fuzzing;
mod manual_examples;
mod sprite_import;
mod zip_archives;
