//! The windowed application and its screens: loading, title, gameplay and the replay viewer.
//!
//! The [`Screen`](crate::ui::Screen) state selects the active screen. Each screen is a plugin that spawns its entities
//! on enter and despawns them on exit. Any screen can have a stack of menus open over it. A menu switches screens by
//! setting the state, and never calls a screen's code.

mod app;
mod drag_and_drop;
mod gameplay;
mod gif_export;
mod loading;
mod replay_viewer;
mod shutdown;
mod title;
mod window;
mod window_management;

pub use app::plugin;
pub use loading::LaunchTarget;
pub use replay_viewer::ReplayViewer;
pub use shutdown::FatalError;
pub use window::{build_windowed_app, run_windowed_app};
