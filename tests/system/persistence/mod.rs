//! Tests of the `persistence` module.

mod pack_installation;
mod resumed_runs;
mod save_files;
mod saved_runs;
