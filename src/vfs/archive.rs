//! Reading and writing zip archives.

use std::{
    fs,
    io::{self, BufReader, Seek, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use zip::{
    ZipArchive, ZipWriter, read::Config, result::ZipError, unstable::read::ZipIterable, write::SimpleFileOptions,
};

use super::{
    file::{File, FileContent},
    file_tree::{FileTree, MAX_DIRECTORY_ENTRIES, create_entry_limit_error, is_ignored_file},
};

/// Max number of raw zip entries. It exceeds the listing limit because macOS adds hidden entries for each file.
const MAX_ENTRIES_INCLUDING_IGNORED: usize = 3 * MAX_DIRECTORY_ENTRIES;

/// Returns whether `path` is a file with a `.zip` extension, in any letter case.
pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && path.is_file()
}

/// An open zip archive. Its files are read directly from the archive, and never extracted to disk.
pub struct Archive {
    path: PathBuf,
    /// Each file's path within the archive, and its content.
    entries: Vec<(PathBuf, FileContent)>,
}

impl Archive {
    /// Opens the archive at `path` and reads its index. Fails above [`MAX_DIRECTORY_ENTRIES`] entries.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(fs::File::open(path)?);
        if ZipIterable::try_new(&mut file, Config::default()).map_err(convert_zip_error)?.len()
            > MAX_ENTRIES_INCLUDING_IGNORED
        {
            return Err(create_entry_limit_error());
        }
        let shared_archive = Arc::new(Mutex::new(ZipArchive::new(file).map_err(convert_zip_error)?));
        let archive = shared_archive.lock();
        let mut entries = Vec::new();
        let mut entry_count = 0;
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            // Some Windows programs write backslashes.
            let relative_path: PathBuf =
                entry.name()?.split(['/', '\\']).filter(|component| !matches!(*component, "" | ".")).collect();
            if relative_path.iter().any(|component| component == ".." || is_ignored_file(component.as_ref())) {
                continue;
            }
            entry_count += 1;
            if entry.is_symlink() {
                entries.push((relative_path, FileContent::Symlink));
            } else if !entry.is_dir() {
                entries.push((relative_path, FileContent::Zipped(shared_archive.clone(), index)));
            }
        }
        if entry_count > MAX_DIRECTORY_ENTRIES {
            return Err(create_entry_limit_error());
        }
        Ok(Self { path: path.into(), entries })
    }

    /// Returns the path of each file within the archive.
    pub fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().map(|(path, _)| path.as_path())
    }

    /// Returns the files under `subdirectory`. If that is empty, the tree is named after the archive's file stem.
    pub fn into_file_tree(self, subdirectory: &Path) -> FileTree {
        let root = self.path.join(subdirectory);
        let mut files = Vec::new();
        for (path, content) in self.entries {
            if let Ok(relative_path) = path.strip_prefix(subdirectory) {
                files.push(File::new(&root, relative_path, content));
            }
        }
        FileTree::new(&self.path.with_extension("").join(subdirectory), None, files)
    }
}

fn convert_zip_error(error: ZipError) -> io::Error {
    match error {
        ZipError::InvalidArchive(_) => io::Error::other("it is not a zip, or it is corrupt or truncated"),
        other => other.into(),
    }
}

/// Writes a zip archive with one root directory. It stores no timestamps, so the output is reproducible.
pub struct ArchiveWriter<'a, W: Write + Seek> {
    zip: ZipWriter<W>,
    root_directory_name: &'a str,
}

impl<'a, W: Write + Seek> ArchiveWriter<'a, W> {
    /// Creates a writer that puts all files under `root_directory_name`.
    pub fn new(writer: W, root_directory_name: &'a str) -> Self {
        Self { zip: ZipWriter::new(writer), root_directory_name }
    }

    /// Adds a file. `name` is its path relative to the root directory.
    pub fn add_file(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.zip.start_file(format!("{}/{name}", self.root_directory_name), SimpleFileOptions::default())?;
        self.zip.write_all(bytes)
    }

    /// Writes the archive's central directory and flushes the writer.
    pub fn finish(self) -> io::Result<()> {
        self.zip.finish()?.flush()
    }
}
