//! The built-in packs listed in the main menu.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use crate::{
    pack::{Diagnostics, LoadedPack, Pack, PackSource, load_and_validate_pack},
    persistence::DataDirectory,
    vfs::MENU_PACK_NAMES,
};

/// A pack that has loaded without errors.
#[derive(Clone, Deref)]
pub struct PlayablePack {
    /// The key under which the pack's scores are stored.
    pub score_key: String,
    /// The validated pack.
    #[deref]
    pub pack: Arc<Pack>,
}

impl PlayablePack {
    /// Wraps `loaded_pack`, resolving its score key in the data directory.
    pub fn new(source: &PackSource, loaded_pack: &LoadedPack, data_directory: &DataDirectory) -> Self {
        Self { score_key: data_directory.resolve_pack_key(source, &loaded_pack.pack), pack: loaded_pack.pack.clone() }
    }

    pub(crate) fn load(source: &PackSource, data_directory: &DataDirectory) -> Result<Self, Diagnostics> {
        Ok(Self::new(source, &load_and_validate_pack(source)?, data_directory))
    }

    pub(crate) fn open(path: &Path, data_directory: &DataDirectory) -> Result<Self, Diagnostics> {
        Self::load(&PackSource::open(path)?, data_directory)
    }
}

/// The built-in packs by name, each either playable or with its load errors.
#[derive(Resource, Default, Deref)]
pub(crate) struct BuiltInPacks(Vec<(&'static str, Result<PlayablePack, Arc<Diagnostics>>)>);

impl BuiltInPacks {
    pub fn iter_playable(&self) -> impl Iterator<Item = &PlayablePack> {
        self.iter().filter_map(|(_, pack)| pack.as_ref().ok())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<BuiltInPacks>();
}

/// Loads the built-in packs on the first call. Later calls do nothing.
pub(crate) fn load_built_in_packs(mut built_in_packs: ResMut<BuiltInPacks>, data_directory: Res<DataDirectory>) {
    if !built_in_packs.is_empty() {
        return;
    }
    for name in MENU_PACK_NAMES {
        let Some(source) = PackSource::open_built_in(name) else { continue };
        let pack = source.and_then(|source| PlayablePack::load(&source, &data_directory));
        built_in_packs.0.push((name, pack.map_err(Arc::new)));
    }
}
