//! Resource limits for a pack. `docs/format.md` documents them.

use std::borrow::Cow;

use anyhow::{Result, ensure};

use crate::vfs::File;

/// Maximum size of one RON file.
pub const MAX_RON_FILE_BYTES: usize = 256 << 10;
/// Maximum size of one image or sound file.
pub const MAX_MEDIA_FILE_BYTES: usize = 32 << 20;
/// Maximum total size of a pack's RON files.
pub const MAX_PACK_RON_BYTES: usize = 16 << 20;
/// Maximum total size of a pack's sound files.
pub const MAX_PACK_SOUND_BYTES: usize = 128 << 20;
/// Maximum total size of the image files that a pack uses.
pub const MAX_PACK_IMAGE_BYTES: usize = 512 << 20;
/// Maximum total size of a pack's XML and JSON sprite sheet descriptions.
pub const MAX_PACK_SHEET_BYTES: usize = 16 << 20;
/// Maximum uncompressed size of a zip that the `share` command writes.
pub const MAX_EXPORT_BYTES: usize = 1 << 30;
/// Maximum nesting depth of brackets in RON.
pub const MAX_RON_NESTING_DEPTH: usize = 32;
/// Maximum length of a name or a player-facing string.
pub const MAX_TEXT_CHARACTERS: usize = 120;

/// Maximum width or height of an image, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 2048;
/// Maximum width or height of a sprite frame, in pixels.
pub const MAX_FRAME_SIDE: u32 = 512;
/// Maximum number of frames in one sprite or animated file.
pub const MAX_SPRITE_FRAMES: usize = 2048;
/// Minimum width and height of a background, in pixels. A smaller one needs too many tiles to cover the field.
pub const MIN_BACKGROUND_SIDE: u32 = 32;
/// Maximum total pixels in a pack's decoded images. Applies separately to its cropped and transformed images.
pub const MAX_PACK_PIXELS: usize = 32 << 20;
/// Maximum number of vertices in the outline traced from one frame.
pub const MAX_TRACED_VERTICES: usize = 65_536;
/// Maximum number of vertices in one `Corners` collider.
pub const MAX_CUSTOM_COLLIDER_VERTICES: usize = 4096;
/// Maximum total vertices in a pack's `Corners` colliders.
pub const MAX_PACK_CUSTOM_COLLIDER_VERTICES: usize = 32_768;
/// Maximum total vertices in the outlines traced from a pack's frames.
pub const MAX_PACK_TRACED_VERTICES: usize = 1 << 20;

/// Maximum number of enemies in one wave, including parts.
pub const MAX_ENEMIES_PER_WAVE: usize = 10_000;
/// Maximum number of groups in one wave.
pub const MAX_GROUPS_PER_WAVE: usize = 256;
/// Maximum length of a list of guns, drops, phases, motions, entries, dives, effects or layers.
/// Also the maximum number of leaves in one condition.
pub const MAX_LIST_LENGTH: usize = 32;
/// Maximum number of steps in one path, after `Repeat` steps are expanded.
pub const MAX_PATH_STEPS: usize = 256;
/// Maximum nesting depth of enemy parts.
pub const MAX_PART_DEPTH: usize = 8;
/// Maximum number of shots in flight per side; its guns do not fire at the limit.
/// Also the maximum number of shot bursts displayed per side.
pub const MAX_LIVE_SHOTS: usize = 30_000;
/// Maximum number of active beams per side; its guns do not fire at the limit.
pub const MAX_LIVE_BEAMS: usize = 64;
/// Maximum number of live enemies spawned by guns, including parts; guns do not spawn at the limit.
pub const MAX_SPAWNED_ENEMIES: usize = 2000;
/// Maximum number of falling shards; at the limit, a detached region becomes debris instead.
pub const MAX_SHARDS: usize = 1000;
/// Maximum length of a chain of guns triggered by `on_death` and `on_end`, or of `like` references.
pub const MAX_REFERENCE_CHAIN_LENGTH: usize = 8;
/// Maximum number of parts on one ship. At the limit, a new part replaces the oldest.
pub const MAX_SHIP_PARTS: usize = 12;
/// Maximum number of reflections of one beam. The beam ends at the next mirror.
pub const MAX_BEAM_REFLECTIONS: usize = 16;
/// Maximum number of bounces of one shot in one tick. A shot that needs more is trapped, and is destroyed.
pub const MAX_SHOT_BOUNCES_PER_TICK: usize = 1000;

/// Adds `amount` to `total_used`, and fails if the sum exceeds `total_limit`.
pub(super) fn consume_budget(total_used: &mut usize, amount: usize, total_limit: usize, unit_name: &str) -> Result<()> {
    *total_used += amount;
    ensure!(*total_used <= total_limit, "the pack exceeds its total limit of {total_limit} {unit_name}");
    Ok(())
}

/// Reads `file`, up to `max_file_bytes`, and charges its size to `total_used` with `consume_budget`.
pub(super) fn read_within_budget(
    file: &File,
    max_file_bytes: usize,
    total_used: &mut usize,
    total_limit: usize,
    unit_name: &str,
) -> Result<Cow<'static, [u8]>> {
    // Fail before reading the file if the budget is already exceeded.
    consume_budget(total_used, 0, total_limit, unit_name)?;
    let bytes = file.read(max_file_bytes)?;
    consume_budget(total_used, bytes.len(), total_limit, unit_name)?;
    Ok(bytes)
}
