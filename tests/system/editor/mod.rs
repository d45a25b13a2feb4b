//! Tests of the `editor` module.

mod drag_handles;
mod mouse_editing;
mod reload_and_shortcuts;
mod timeline;
