//! Reads, backs up and atomically replaces the files in the data directory.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
    time::Duration,
};

use bevy::prelude::*;
use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::atomic_write::{AtomicFileWriter, resolve_symlinks};

/// The contents of a file in the data directory. Its `format` key always equals `FORMAT_VERSION` after parsing.
pub trait SaveData: Clone + Default + Serialize + Send + Sync + 'static {
    /// The file's name.
    const FILE_NAME: &str;
    /// The format version that is written. All earlier versions can be read.
    const FORMAT_VERSION: u32;
    /// The maximum delay before a change is written.
    const SAVE_INTERVAL: Duration;

    /// An edit to the contents. Changes are applied to the file on disk, so concurrent instances keep each other's.
    type Change: Send + Sync;

    /// Parses any version up to `FORMAT_VERSION`. Adds a line to `parse_warnings` for each invalid part that it skips.
    fn parse_ron(text: &str, parse_warnings: &mut Vec<String>) -> Result<Self, SpannedError>;

    /// Applies `change` to the contents.
    fn apply_change(&mut self, change: &Self::Change);

    /// Returns whether `later` fully overwrites `earlier`, which can then be dropped from the write queue.
    fn is_superseding_change(_later: &Self::Change, _earlier: &Self::Change) -> bool {
        false
    }
}

/// The directory that holds settings, scores, replays and installed packs.
#[derive(Resource, Debug, Clone, Deref)]
pub struct DataDirectory(pub PathBuf);

/// Returns the game's subdirectory of the platform's data directory, if the platform has one.
pub fn get_default_data_directory() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join(env!("CARGO_PKG_NAME")))
}

#[derive(Debug, thiserror::Error)]
pub(super) enum SaveFileError {
    #[error("it is from a newer version of the game, and is left as it is")]
    NewerFormatVersion,
    #[error("it is damaged ({0})")]
    Corrupt(SpannedError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl DataDirectory {
    /// Returns the directory of installed packs.
    pub fn packs_directory(&self) -> PathBuf {
        self.join("packs")
    }

    /// Returns the directory of replay files.
    pub fn replays_directory(&self) -> PathBuf {
        self.join("replays")
    }

    /// Returns the directory of exported GIFs.
    pub fn gifs_directory(&self) -> PathBuf {
        self.join("gifs")
    }

    /// Reads the file of `T`. Returns the defaults if it is missing, and also adds a notification if it is unusable.
    pub(super) fn load_or_default<T: SaveData>(&self, notifications: &mut Vec<String>) -> T {
        let mut parse_warnings = Vec::new();
        let read_result = match self.read_file(&mut parse_warnings) {
            Err(SaveFileError::Corrupt(_)) => {
                self.acquire_lock().and_then(|_lock| self.read_and_back_up_if_invalid(notifications))
            }
            other => other,
        };
        if !parse_warnings.is_empty() {
            notifications.push(format!("In {}, {}. All else is kept.", T::FILE_NAME, parse_warnings.join("; ")));
        }
        match read_result {
            Ok(contents) => contents.unwrap_or_default(),
            Err(error) => {
                notifications.push(format!("Cannot read {}: {error}.", T::FILE_NAME));
                T::default()
            }
        }
    }

    /// Rereads the file, which another instance may have written, applies `changes`, and writes and returns the result.
    /// Starts from `fallback_contents` if the file is missing or corrupt.
    pub(super) fn update_file<T: SaveData>(
        &self,
        fallback_contents: &T,
        changes: &[T::Change],
        notifications: &mut Vec<String>,
    ) -> Result<T, SaveFileError> {
        let _lock = self.acquire_lock()?;
        let mut contents =
            self.read_and_back_up_if_invalid(notifications)?.unwrap_or_else(|| fallback_contents.clone());
        for change in changes {
            contents.apply_change(change);
        }
        self.write_file(&contents)?;
        Ok(contents)
    }

    /// Blocks until the directory is locked. The lock is held until the returned file is dropped or the process exits.
    pub(super) fn acquire_lock(&self) -> Result<File, SaveFileError> {
        fs::create_dir_all(&self.0)?;
        let lock_file = File::create(self.join(".lock"))?;
        lock_file.lock()?;
        Ok(lock_file)
    }

    pub(super) fn read_file<T: SaveData>(&self, parse_warnings: &mut Vec<String>) -> Result<Option<T>, SaveFileError> {
        #[derive(Deserialize)]
        #[serde(rename = "")]
        struct Versioned {
            format: u64,
        }
        let bytes = match fs::read(self.join(T::FILE_NAME)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if ron::from_str::<Versioned>(&text).is_ok_and(|header| header.format > T::FORMAT_VERSION.into()) {
            return Err(SaveFileError::NewerFormatVersion);
        }
        T::parse_ron(&text, parse_warnings).map(Some).map_err(SaveFileError::Corrupt)
    }

    /// Reads a file that is about to be overwritten, and backs it up if any part of it is invalid.
    fn read_and_back_up_if_invalid<T: SaveData>(
        &self,
        notifications: &mut Vec<String>,
    ) -> Result<Option<T>, SaveFileError> {
        let mut parse_warnings = Vec::new();
        match self.read_file(&mut parse_warnings) {
            Err(error @ SaveFileError::Corrupt(_)) => {
                let backup_name = self.back_up_file(T::FILE_NAME)?;
                fs::remove_file(resolve_symlinks(&self.join(T::FILE_NAME))?)?;
                notifications.push(format!("Cannot read {}: {error}. It is kept as {backup_name}.", T::FILE_NAME));
                Ok(None)
            }
            Ok(contents) if !parse_warnings.is_empty() => {
                self.back_up_file(T::FILE_NAME)?;
                Ok(contents)
            }
            other => other,
        }
    }

    /// Copies the file to `{file_name}.damaged-N`, and returns that name. An identical backup's name is reused.
    fn back_up_file(&self, file_name: &str) -> io::Result<String> {
        let bytes = fs::read(self.join(file_name))?;
        let mut candidate_names = (1..u32::MAX).map(|suffix_number| format!("{file_name}.damaged-{suffix_number}"));
        let is_usable =
            |path: PathBuf| !path.exists() || fs::read(path).is_ok_and(|existing_bytes| existing_bytes == bytes);
        let name = candidate_names.find(|name| is_usable(self.join(name))).unwrap_or_default();
        self.write_atomically(&name, &bytes)?;
        Ok(name)
    }

    pub(super) fn write_file<T: SaveData>(&self, contents: &T) -> io::Result<()> {
        let pretty_config = ron::ser::PrettyConfig::new().depth_limit(3).new_line("\n");
        let text = ron::ser::to_string_pretty(contents, pretty_config).map_err(io::Error::other)?;
        self.write_atomically(T::FILE_NAME, (text + "\n").as_bytes())
    }

    /// Replaces the file `name` with `bytes`. The caller must hold the lock from `acquire_lock`.
    fn write_atomically(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        AtomicFileWriter::with_fixed_name(&self.join(name))?.commit_bytes(bytes)
    }
}
