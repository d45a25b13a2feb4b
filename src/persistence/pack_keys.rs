//! `pack-keys.ron`: which key each pack's scores, medals and saved runs are stored under.
//!
//! The key is `directory name/title`. Different packs can have the same name and title, so each later one gets a
//! numbered key. A pack is recognised by its path after an edit, and by its checksum after a move or a copy.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Duration,
};

use ron::error::SpannedError;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{
    data_directory::{DataDirectory, SaveData},
    install::list_same_name_paths,
};
use crate::pack::{Pack, PackSource, load_and_validate_pack};

/// How long opening a pack waits for its new key to be written.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// The contents of `pack-keys.ron`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PackKeys {
    format: u32,
    /// For each unnumbered key, the packs that have been opened with it.
    packs: BTreeMap<String, Vec<KnownPack>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct KnownPack {
    /// Relative to `packs/` for an installed pack, and otherwise absolute. `None` once another pack has this path.
    path: Option<String>,
    author: String,
    /// The checksum of its RON files when it was last opened.
    checksum: u32,
    /// 1 for the unnumbered key.
    number: u32,
}

/// A pack that needs a key.
#[derive(Clone)]
struct KeyRequest {
    base_key: String,
    /// As in [`KnownPack::path`].
    path: String,
    author: String,
    checksum: u32,
    packs_directory: PathBuf,
}

impl KeyRequest {
    /// Returns `None` for a built-in pack.
    fn new(data_directory: &DataDirectory, source: &PackSource, pack: &Pack) -> Option<Self> {
        let canonicalize = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let path = canonicalize(source.path().filter(|_| source.built_in_name.is_none())?);
        let packs_directory = canonicalize(&data_directory.packs_directory());
        Some(Self {
            base_key: normalize_pack_key(&format!("{}/{}", source.file_tree.name, pack.title)),
            path: path.strip_prefix(&packs_directory).unwrap_or(&path).to_string_lossy().into(),
            author: pack.author.to_string(),
            checksum: pack.source_map.compute_checksum(),
            packs_directory,
        })
    }

    fn has_path_of(&self, known: &KnownPack) -> bool {
        known.path.as_ref() == Some(&self.path)
    }

    /// Returns the path of `known` if it still exists.
    fn find_existing_path(&self, known: &KnownPack) -> Option<PathBuf> {
        Some(self.packs_directory.join(known.path.as_ref()?)).filter(|path| path.exists())
    }

    /// Returns the number of the pack in `known_packs` that this one is a version or a copy of, if there is one.
    fn find_number(&self, known_packs: &[KnownPack]) -> Option<u32> {
        let exists = |known: &KnownPack| self.find_existing_path(known).is_some();
        let is_installed = |known: &KnownPack| known.path.as_ref().is_some_and(|path| Path::new(path).is_relative());
        let is_identical = |known: &KnownPack| known.checksum == self.checksum;
        let find_packs_with_number =
            |number: u32| known_packs.iter().filter(move |known| known.number == number && exists(known));
        // Two installed packs never share records.
        let is_available = |number: u32| {
            Path::new(&self.path).is_absolute()
                || !find_packs_with_number(number).any(|known| is_installed(known) && !self.has_path_of(known))
        };
        let rules: [&dyn Fn(&KnownPack) -> bool; 5] = [
            // Unchanged.
            &|known| self.has_path_of(known) && is_identical(known),
            // Renamed within `packs/`, perhaps over another pack.
            &|known| is_identical(known) && is_installed(known) && !exists(known),
            // Edited or replaced. Only a directory's author can be edited.
            &|known| {
                self.has_path_of(known)
                    && (known.author == self.author || self.packs_directory.join(&self.path).is_dir())
            },
            // Moved, zipped or installed.
            &is_identical,
            // A new version, after the old one was deleted.
            &|known| known.author == self.author && find_packs_with_number(known.number).next().is_none(),
        ];
        let find_match = |rule: &dyn Fn(&KnownPack) -> bool| {
            known_packs.iter().find(|known| rule(known) && is_available(known.number))
        };
        rules.into_iter().find_map(find_match).map(|known| known.number)
    }
}

impl Default for PackKeys {
    fn default() -> Self {
        Self { format: Self::FORMAT_VERSION, packs: BTreeMap::new() }
    }
}

impl SaveData for PackKeys {
    const FILE_NAME: &str = "pack-keys.ron";
    const FORMAT_VERSION: u32 = 1;
    const SAVE_INTERVAL: Duration = Duration::ZERO;

    type Change = KeyRequest;

    fn parse_ron(text: &str, _: &mut Vec<String>) -> Result<Self, SpannedError> {
        ron::from_str(text)
    }

    fn apply_change(&mut self, request: &KeyRequest) {
        let known_packs = self.packs.entry(request.base_key.clone()).or_default();
        let unused_number = known_packs.iter().map(|known| known.number.saturating_add(1)).max().unwrap_or(1);
        let number = request.find_number(known_packs).unwrap_or(unused_number);
        if let Some(known) = known_packs.iter_mut().find(|known| known.number == number && request.has_path_of(known)) {
            (known.author, known.checksum) = (request.author.clone(), request.checksum);
            return;
        }
        // The pack has a new path, so forget those of its old paths that no longer exist.
        known_packs.retain(|known| known.number != number || request.find_existing_path(known).is_some());
        known_packs.iter_mut().filter(|known| request.has_path_of(known)).for_each(|known| known.path = None);
        let KeyRequest { path, author, checksum, .. } = request.clone();
        known_packs.push(KnownPack { path: Some(path), author, checksum, number });
    }
}

impl PackKeys {
    fn iter_known_packs(&self, request: &KeyRequest) -> impl Iterator<Item = &KnownPack> {
        self.packs.get(&request.base_key).into_iter().flatten()
    }

    fn find_current_number(&self, request: &KeyRequest) -> Option<u32> {
        let is_current = |known: &&KnownPack| request.has_path_of(known) && known.checksum == request.checksum;
        self.iter_known_packs(request).find(is_current).map(|known| known.number)
    }
}

impl DataDirectory {
    /// Returns the key of the records of `pack`, which was loaded from `source`, and assigns one if it has none.
    pub fn resolve_pack_key(&self, source: &PackSource, pack: &Pack) -> String {
        let Some(request) = KeyRequest::new(self, source, pack) else {
            return source.built_in_name.unwrap_or_default().into();
        };
        let mut keys: PackKeys = self.read_file(&mut Vec::new()).ok().flatten().unwrap_or_default();
        if keys.find_current_number(&request).is_none() {
            // Known packs may have been edited since, and installed ones may have records from before this file
            // existed.
            let known_paths = keys.iter_known_packs(&request).filter_map(|known| request.find_existing_path(known));
            let load_request = |path: PathBuf| {
                let source = PackSource::open(&path).ok()?;
                KeyRequest::new(self, &source, &load_and_validate_pack(&source).ok()?.pack)
            };
            let mut requests: Vec<_> =
                known_paths.chain(list_same_name_paths(self, source)).filter_map(load_request).collect();
            requests.push(request.clone());
            let stored_keys = keys.clone();
            requests.iter().for_each(|request| keys.apply_change(request));
            // Another copy of the game or a slow disk may hold the lock, so the write can finish in the background.
            let (data_directory, (sender, receiver)) = (self.clone(), mpsc::channel());
            thread::spawn(move || {
                _ = sender.send(data_directory.update_file(&stored_keys, &requests, &mut Vec::new()))
            });
            // If the file cannot be written, neither can the scores, and that error is reported.
            if let Ok(Ok(written_keys)) = receiver.recv_timeout(WRITE_TIMEOUT) {
                keys = written_keys;
            }
        }
        match keys.find_current_number(&request) {
            Some(number @ 2..) => format!("{} ({number})", request.base_key),
            _ => request.base_key,
        }
    }
}

/// Converts `key` to NFC and strips leading dots, as a zip's root name does, so a directory and its zip share a key.
pub(super) fn normalize_pack_key(key: &str) -> String {
    key.trim_start_matches('.').nfc().collect()
}
