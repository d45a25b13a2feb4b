//! Tests of the `screens` module.

mod native_window;
mod replay_viewer;
mod window_management;
