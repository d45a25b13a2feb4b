//! A file on disk, in a zip archive, or embedded in the executable.

use std::{
    borrow::Cow,
    fs,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;
use zip::{ZipArchive, result::ZipError};

/// Returns `name` in lowercase NFC for comparison, because file systems differ in case sensitivity and in
/// Unicode normalization.
pub fn normalize_name(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// A file whose contents are read on demand.
#[derive(Debug)]
pub struct File {
    /// The path relative to the root of its file tree, with `/` as the separator.
    pub name: String,
    /// `name` after [`normalize_name`].
    pub normalized_name: String,
    /// The path to show in messages.
    pub path: PathBuf,
    content: FileContent,
}

#[derive(Debug)]
pub(super) enum FileContent {
    OnDisk,
    Embedded(&'static [u8]),
    /// The archive, and the entry's index in it.
    Zipped(Arc<Mutex<ZipArchive<BufReader<fs::File>>>>, usize),
    /// Unsaved contents, set by [`File::override_contents`].
    Overridden(Vec<u8>),
    Symlink,
}

impl File {
    pub(super) fn new(root: &Path, relative_path: &Path, content: FileContent) -> Self {
        let components: Vec<_> = relative_path.iter().map(|component| component.to_string_lossy()).collect();
        let name: String = components.join("/").nfc().collect();
        Self { normalized_name: normalize_name(&name), name, path: root.join(relative_path), content }
    }

    /// Creates a file for any `path` on disk, with the last path component as its `name`.
    pub fn from_disk_path(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default();
        Self { path: path.into(), ..Self::new(Path::new(""), name.as_ref(), FileContent::OnDisk) }
    }

    /// Returns the lowercase extension, or an empty string if there is none.
    pub fn extension(&self) -> &str {
        Path::new(&self.normalized_name).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
    }

    /// Returns `name` without its extension, preserving letter case.
    pub fn stem(&self) -> &str {
        self.name.rsplit_once('.').filter(|_| !self.extension().is_empty()).map_or(&self.name, |(stem, _)| stem)
    }

    /// Returns the stem relative to the top-level `directory`, or `None` if the file is outside it.
    pub fn stem_in_directory(&self, directory: &str) -> Option<&str> {
        let (top_directory, relative_stem) = self.stem().split_once('/')?;
        top_directory.eq_ignore_ascii_case(directory).then_some(relative_stem)
    }

    /// Returns [`Self::stem_in_directory`] if the file also has one of `extensions`.
    pub fn match_stem(&self, directory: &str, extensions: &[&str]) -> Option<&str> {
        self.stem_in_directory(directory).filter(|_| extensions.contains(&self.extension()))
    }

    /// Makes [`Self::read`] return `bytes`. Nothing is written to disk.
    pub fn override_contents(&mut self, bytes: Vec<u8>) {
        self.content = FileContent::Overridden(bytes);
    }

    /// Returns whether the file is a symbolic link, which [`Self::read`] rejects.
    pub fn is_symlink(&self) -> bool {
        matches!(self.content, FileContent::Symlink)
    }

    /// Reads the contents. Fails if a file that is not embedded exceeds `max_bytes` after decompression.
    pub fn read(&self, max_bytes: usize) -> io::Result<Cow<'static, [u8]>> {
        match &self.content {
            FileContent::Embedded(bytes) => Ok(Cow::Borrowed(bytes)),
            FileContent::OnDisk => {
                let file = fs::File::open(&self.path)?;
                read_with_limit(&file, file.metadata()?.len(), max_bytes)
            }
            FileContent::Zipped(archive, index) => {
                let mut archive = archive.lock();
                let entry = archive.by_index(*index).map_err(|error| match error {
                    ZipError::Io(error) => error,
                    other => io::Error::other(format!("{other}; recreate the zip with Deflate and no password")),
                })?;
                let size = entry.size();
                read_with_limit(entry, size, max_bytes)
            }
            FileContent::Overridden(bytes) => read_with_limit(&bytes[..], bytes.len() as u64, max_bytes),
            FileContent::Symlink => {
                Err(io::Error::other("it is a symlink, and a pack reads nothing outside its directory"))
            }
        }
    }
}

/// Reads at most `max_bytes`. `declared_size` rejects an oversized file early, but is not trusted.
fn read_with_limit(reader: impl Read, declared_size: u64, max_bytes: usize) -> io::Result<Cow<'static, [u8]>> {
    let mut bytes = Vec::new();
    if declared_size <= max_bytes as u64 {
        reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    }
    if declared_size.max(bytes.len() as u64) > max_bytes as u64 {
        let message = format!("it is larger than the limit of {} KiB", max_bytes / 1024);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes.into())
}
