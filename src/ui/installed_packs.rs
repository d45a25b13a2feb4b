//! Lists `packs/` in the data directory. A pack is validated only when its row is near the view, and is then unloaded.

use std::{fs, path::PathBuf};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};

use super::{built_in_packs::PlayablePack, widgets::MenuStack};
use crate::{
    pack::{list_directory, sanitize_file_name},
    persistence::DataDirectory,
    vfs::normalize_name,
};

/// Number of entries validated from the scroll offset on. It exceeds the number of rows that a menu shows.
const PREFETCH_ROW_COUNT: usize = 20;

/// The data that menus show for a valid pack.
pub(crate) struct PackSummary {
    pub score_key: String,
    pub title: String,
    pub author: String,
}

/// A file or directory in `packs/`, which may not be a valid pack.
pub(crate) struct InstalledPackEntry {
    pub path: PathBuf,
    /// The pack's summary or load error, or `None` until it is validated.
    pub summary: Option<Result<PackSummary, String>>,
}

impl InstalledPackEntry {
    pub fn display_name(&self) -> String {
        sanitize_file_name(&self.path)
    }
}

#[derive(Resource, Default)]
pub(crate) struct InstalledPacks {
    /// The entries, sorted by name.
    pub entries: Vec<InstalledPackEntry>,
    /// The running validation task, with its index in `entries`.
    validation_task: Option<(usize, Task<Result<PackSummary, String>>)>,
}

impl InstalledPacks {
    /// Iterates over the summaries of the packs that have been validated successfully.
    pub fn iter_summaries(&self) -> impl Iterator<Item = &PackSummary> {
        self.entries.iter().filter_map(|entry| entry.summary.as_ref()?.as_ref().ok())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<InstalledPacks>();
    app.add_systems(Update, validate_next_pack);
}

pub(crate) fn scan_installed_packs(mut installed_packs: ResMut<InstalledPacks>, data_directory: Res<DataDirectory>) {
    // Create the directory so that the user can find it. If that fails, the list is empty.
    _ = fs::create_dir_all(data_directory.packs_directory());
    let mut pack_entries: Vec<_> = list_directory(&data_directory.packs_directory())
        .map(|path| InstalledPackEntry { path, summary: None })
        .collect();
    pack_entries.sort_by_cached_key(|entry| normalize_name(&entry.display_name()));
    *installed_packs = InstalledPacks { entries: pack_entries, validation_task: None };
}

/// Validates the entries near the view one at a time, so that at most one pack is in memory.
fn validate_next_pack(
    mut installed_packs: ResMut<InstalledPacks>,
    menus: Res<MenuStack>,
    data_directory: Res<DataDirectory>,
) {
    let InstalledPacks { entries: pack_entries, validation_task } = &mut *installed_packs;
    if let Some((index, task)) = validation_task {
        let Some(summary) = check_ready(task) else { return };
        pack_entries[*index].summary = Some(summary);
    }
    let mut prefetch_entries = pack_entries.iter().enumerate().skip(menus.scroll_offset).take(PREFETCH_ROW_COUNT);
    *validation_task = prefetch_entries.find(|(_, entry)| entry.summary.is_none()).map(|(index, entry)| {
        let (path, data_directory) = (entry.path.clone(), data_directory.clone());
        (index, AsyncComputeTaskPool::get().spawn(async move { load_pack_summary(path, &data_directory) }))
    });
}

fn load_pack_summary(path: PathBuf, data_directory: &DataDirectory) -> Result<PackSummary, String> {
    let pack = PlayablePack::open(&path, data_directory).map_err(|diagnostics| diagnostics.format_summary())?;
    Ok(PackSummary { title: pack.title.to_string(), author: pack.author.to_string(), score_key: pack.score_key })
}
