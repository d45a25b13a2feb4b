//! The assets that do not belong to a pack, as `bevy_asset_loader` collections.

use std::{borrow::Cow, io, path::Path};

use bevy::{
    asset::io::{
        AssetSourceBuilder, AssetSourceId,
        memory::{Dir, MemoryAssetReader},
    },
    platform::collections::HashMap,
    prelude::*,
};
use bevy_asset_loader::{mapped::AssetFileStem, prelude::*};

use super::file_tree::FileTree;

/// The user interface images, which are the same for every pack.
#[derive(AssetCollection, Resource)]
pub struct InterfaceAssets {
    /// The glyph atlas for all text.
    #[asset(path = "interface/font.png")]
    pub font: Handle<Image>,
    /// The logo on the title screen.
    #[asset(path = "interface/logo.png")]
    pub logo: Handle<Image>,
    /// The window icon, for the title bar and the task bar.
    #[asset(path = "interface/icon.png")]
    pub icon: Handle<Image>,
    /// The bronze, silver and gold medals, side by side.
    #[asset(path = "interface/medals.png")]
    pub medals: Handle<Image>,
    /// The illustrations of "How to play", side by side.
    #[asset(path = "interface/help.png")]
    pub help_illustrations: Handle<Image>,
}

/// The built-in sounds and music. A pack's own sounds are loaded with the pack.
#[derive(AssetCollection, Resource)]
pub struct SoundAssets {
    /// The sounds, keyed by file stem, such as `kill`.
    #[asset(path = "sounds", collection(typed, mapped))]
    pub by_name: HashMap<AssetFileStem, Handle<AudioSource>>,
}

/// Registers `file_tree` as Bevy's default asset source. Call this before `AssetPlugin` is added.
pub fn register_file_tree_source(app: &mut App, file_tree: &FileTree) -> io::Result<()> {
    let root = Dir::default();
    for file in file_tree.files.iter().filter(|file| ["png", "wav", "ogg"].contains(&file.extension())) {
        match file.read(u32::MAX as usize)? {
            Cow::Borrowed(bytes) => root.insert_asset(Path::new(&file.normalized_name), bytes),
            Cow::Owned(bytes) => root.insert_asset(Path::new(&file.normalized_name), bytes),
        }
    }
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source(AssetSourceId::Default, source);
    Ok(())
}
