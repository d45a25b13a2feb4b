//! Tests of the `cli` module.

mod check_output;
mod commands;
mod output_files;
mod playtest_losses;
mod playtest_outcomes;
