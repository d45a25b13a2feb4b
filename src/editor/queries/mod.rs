//! The editor's read-only queries on a `Game`: path previews, drag handles, grids, picking and wave events.

mod drag_handles;
mod grids;
mod path_previews;
mod picking;
mod wave_events;

pub use drag_handles::{DragHandle, DragHandleKind};
pub use grids::{CellLocator, GridInstance};
pub use path_previews::PathPreview;
pub use picking::PickResult;
pub use wave_events::WaveEvent;
