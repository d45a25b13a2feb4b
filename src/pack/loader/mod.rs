//! Finds a pack's files, parses them, and links each name to its definition, image or sound.

pub(super) mod file_hints;
mod link_images;
mod link_sounds;
mod linker;
pub(super) mod load;
pub(super) mod locate;
mod media_index;
mod parse_pack;
mod sprite_definition;
pub(super) mod sprite_sources;
