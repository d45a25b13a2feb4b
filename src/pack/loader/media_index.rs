//! Maps each sprite, background or sound name to its source, choosing by priority if several files provide it.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
};

use anyhow::{Result, bail};

use crate::{
    pack::{parser::id::NamedKind, schema::asset_kinds::get_asset_name},
    vfs::{File, FileTree, normalize_name},
};

/// The precedence of sources that provide the same name, highest first. Designers often keep a working file next to
/// its export.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SourcePriority {
    /// A sprite named after its sheet, which takes precedence over the sheet's image file of the same name.
    SpriteSheet,
    /// PNG, WAV and Ogg Vorbis.
    PreferredFormat,
    /// Aseprite and FLAC.
    Lossless,
    /// GIF and MP3.
    Lossy,
    SheetFrame,
    BuiltIn,
}

/// The source of one name.
pub(super) struct MediaIndexEntry<'a, O> {
    /// The name in its original letter case.
    pub name: String,
    pub priority: SourcePriority,
    /// The file that provides the name.
    pub path: &'a Path,
    origin: O,
    /// Another file that provides the name with the same `priority`.
    conflicting_path: Option<&'a Path>,
}

impl<O> MediaIndexEntry<'_, O> {
    /// Returns `origin`, or an error if the name is ambiguous. An ambiguous name that is never used is not an error.
    pub fn resolve_origin(&self) -> Result<&O> {
        let Some(conflicting_path) = self.conflicting_path else { return Ok(&self.origin) };
        let normalize_path = |path: &Path| normalize_name(&path.to_string_lossy());
        if conflicting_path == self.path {
            bail!("the sprite sheet has two frames named `{}`", self.name);
        } else if normalize_path(conflicting_path) == normalize_path(self.path) {
            bail!("its path differs from {} only in letter case or accents", conflicting_path.display());
        }
        bail!("{} also provides the name `{}`", conflicting_path.display(), self.name)
    }
}

/// Entries keyed by normalized name. `O` is the origin, from which an asset is loaded.
pub(super) struct MediaIndex<'a, O>(BTreeMap<String, MediaIndexEntry<'a, O>>);

impl<'a, O> MediaIndex<'a, O> {
    /// Indexes the pack's files and the built-in files of the kind `T`.
    pub fn from_files<T: NamedKind>(
        pack_files: &'a FileTree,
        built_in_files: &'a FileTree,
        get_origin: impl Fn(&'a File) -> O,
    ) -> Self {
        let mut index = Self(BTreeMap::new());
        let prioritized_files = pack_files.files.iter().map(|file| (file, get_source_priority(file)));
        for (file, priority) in
            prioritized_files.chain(built_in_files.files.iter().map(|file| (file, SourcePriority::BuiltIn)))
        {
            if let Some(name) = get_asset_name::<T>(file) {
                index.insert(name, priority, &file.path, get_origin(file));
            }
        }
        index
    }

    pub fn insert(&mut self, name: &str, priority: SourcePriority, path: &'a Path, origin: O) {
        let media_entry = MediaIndexEntry { name: name.into(), priority, path, origin, conflicting_path: None };
        match self.0.entry(normalize_name(name)) {
            Entry::Vacant(entry) => _ = entry.insert(media_entry),
            Entry::Occupied(mut entry) if priority < entry.get().priority => _ = entry.insert(media_entry),
            Entry::Occupied(mut entry) if priority == entry.get().priority => {
                entry.get_mut().conflicting_path = Some(path)
            }
            Entry::Occupied(_) => {}
        }
    }

    /// Returns the entry for `normalized_name`, which must come from `normalize_name`.
    pub fn get(&self, normalized_name: &str) -> Option<&MediaIndexEntry<'a, O>> {
        self.0.get(normalized_name)
    }

    /// Returns whether `normalized_name` resolves to one of the pack's own files.
    pub fn is_provided_by_pack(&self, normalized_name: &str) -> bool {
        self.get(normalized_name).is_some_and(|media_entry| media_entry.priority != SourcePriority::BuiltIn)
    }

    /// Iterates over the normalized names and their entries.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &MediaIndexEntry<'a, O>)> {
        self.0.iter().map(|(normalized_name, media_entry)| (normalized_name.as_str(), media_entry))
    }

    /// Iterates over the names in their original letter case.
    pub fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|media_entry| media_entry.name.as_str())
    }
}

fn get_source_priority(file: &File) -> SourcePriority {
    match file.extension() {
        "aseprite" | "ase" | "flac" => SourcePriority::Lossless,
        "gif" | "mp3" => SourcePriority::Lossy,
        _ => SourcePriority::PreferredFormat,
    }
}
