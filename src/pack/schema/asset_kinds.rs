//! The kinds of named definition and asset in a pack, and their file patterns.

use super::{
    enemy::EnemyDefinition,
    gun::{GunDefinition, ShotDefinition},
    id_markers::{GroupIdMarker, SignalIdMarker},
    item::ItemDefinition,
    path::PathDefinition,
    ship::PartDefinition,
    sprite::SpriteDefinition,
    wave::WaveDefinition,
};
use crate::{
    pack::{
        media::{
            background_and_sound::{BackgroundImage, SoundData},
            sprite::SpriteStrip,
        },
        parser::id::{FilePattern, NamedKind},
    },
    vfs::File,
};

macro_rules! impl_named_kind {
    ($($type:ty: $kind:literal, $files:expr;)*) => {$(
        impl NamedKind for $type {
            const KIND_NAME: &str = $kind;
            const FILE_PATTERN: Option<FilePattern> = $files;
        }
    )*};
}

impl_named_kind! {
    EnemyDefinition: "enemy", None;
    ShotDefinition: "shot", None;
    GunDefinition: "gun", None;
    PathDefinition: "path", None;
    SignalIdMarker: "signal", None;
    ItemDefinition: "item", None;
    PartDefinition: "ship part", None;
    GroupIdMarker: "group", None;
    SpriteDefinition: "sprite definition", None;
    WaveDefinition: "wave", Some(WAVE_FILES);
    SpriteStrip: "sprite", Some(SPRITE_FILES);
    BackgroundImage: "background", Some(BACKGROUND_FILES);
    SoundData: "sound", Some(SOUND_FILES);
}

pub(in crate::pack) const WAVE_FILES: FilePattern = FilePattern { directory: "waves", extensions: &["ron"] };
pub(in crate::pack) const SPRITE_FILES: FilePattern =
    FilePattern { directory: "sprites", extensions: &["png", "aseprite", "ase", "gif"] };
pub(in crate::pack) const BACKGROUND_FILES: FilePattern =
    FilePattern { directory: "backgrounds", extensions: SPRITE_FILES.extensions };
pub(in crate::pack) const SOUND_FILES: FilePattern =
    FilePattern { directory: "sounds", extensions: &["wav", "ogg", "flac", "mp3"] };
/// The metadata files that name the frames of a sprite sheet.
pub(in crate::pack) const SPRITE_SHEET_FILES: FilePattern =
    FilePattern { directory: SPRITE_FILES.directory, extensions: &["xml", "json"] };

/// Returns the asset name of `file` with its case preserved, or `None` if `file` is not an asset of kind `T`.
pub(in crate::pack) fn get_asset_name<T: NamedKind>(file: &File) -> Option<&str> {
    let stem = T::FILE_PATTERN?.match_stem(file)?;
    Some(if T::KIND_NAME == SpriteStrip::KIND_NAME { SpriteStrip::parse_name_and_frame_count(stem).0 } else { stem })
}

/// Returns whether `file` is a RON file or matches one of the asset file patterns.
pub(in crate::pack) fn is_pack_content_file(file: &File) -> bool {
    file.extension() == "ron"
        || [SPRITE_FILES, BACKGROUND_FILES, SOUND_FILES, SPRITE_SHEET_FILES]
            .iter()
            .any(|file_pattern| file_pattern.match_stem(file).is_some())
}
