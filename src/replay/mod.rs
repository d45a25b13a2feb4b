//! Writes snapshots to a file and reads them back. Playback needs neither the pack nor the simulation.
//!
//! `format` defines the stored types, which change only with the format version. `encode` and `decode` convert between
//! those and the game's current snapshot types.

mod asset_reader;
mod asset_writer;
mod decode;
mod encode;
mod format;
mod quantization;
mod reader;
mod records;
mod stored_enums;
mod tracks;
mod writer;

pub use format::{ReplayHeader, ReplayMarker, ReplayMarkerKind};
pub use reader::Replay;
pub use records::{END_MARKER, ReplayError};
pub use writer::ReplayWriter;

use std::path::Path;

/// The file extension of a replay.
pub const REPLAY_EXTENSION: &str = "replay";

/// Returns whether `path` has the extension [`REPLAY_EXTENSION`], ignoring ASCII case.
pub fn has_replay_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(REPLAY_EXTENSION))
}
