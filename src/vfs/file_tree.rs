//! A recursive directory listing that is identical on every file system.

use std::{
    io,
    path::{Path, PathBuf},
};

use include_dir::{Dir, DirEntry};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::file::{File, FileContent};

/// Max number of entries of any type, including directories, in a listing.
pub const MAX_DIRECTORY_ENTRIES: usize = 20_000;

/// The files in a directory and its subdirectories, except those that [`is_ignored_file`] matches.
#[derive(Debug)]
pub struct FileTree {
    /// The root directory's name.
    pub name: String,
    /// The root directory's path, or `None` if the tree is embedded or in a zip archive.
    pub disk_path: Option<PathBuf>,
    /// The files, sorted by [`File::normalized_name`].
    pub files: Vec<File>,
}

impl FileTree {
    /// Lists the files under `root`. Symlinks are listed but not followed. Fails above [`MAX_DIRECTORY_ENTRIES`].
    pub fn from_directory(root: &Path) -> io::Result<Self> {
        let mut files = Vec::new();
        let entries = WalkDir::new(root).min_depth(1).into_iter();
        for (entry_index, entry) in entries.filter_entry(|entry| !is_ignored_file(entry.path())).enumerate() {
            if entry_index == MAX_DIRECTORY_ENTRIES {
                return Err(create_entry_limit_error());
            }
            let entry = entry?;
            let relative_path = entry.path().strip_prefix(root).expect("each entry is under `root`");
            if entry.path_is_symlink() {
                files.push(File::new(root, relative_path, FileContent::Symlink));
            } else if entry.file_type().is_file() {
                files.push(File::new(root, relative_path, FileContent::OnDisk));
            }
        }
        Ok(Self::new(&root.canonicalize()?, Some(root.into()), files))
    }

    pub(super) fn from_embedded(display_path: &Path, root: &'static Dir) -> Self {
        let mut files = Vec::new();
        let mut entries: Vec<_> = root.entries().iter().collect();
        while let Some(entry) = entries.pop() {
            let relative_path = entry.path().strip_prefix(root.path()).expect("each entry is under `root`");
            match entry {
                _ if is_ignored_file(relative_path) => {}
                DirEntry::Dir(directory) => entries.extend(directory.entries()),
                DirEntry::File(file) => {
                    files.push(File::new(display_path, relative_path, FileContent::Embedded(file.contents())))
                }
            }
        }
        Self::new(display_path, None, files)
    }

    /// Creates a tree named after the last component of `path`.
    pub(super) fn new(path: &Path, disk_path: Option<PathBuf>, mut files: Vec<File>) -> Self {
        files.sort_by(|a, b| (&a.normalized_name, &a.path).cmp(&(&b.normalized_name, &b.path)));
        // macOS stores accents decomposed, and other systems composed.
        let name = path.file_name().unwrap_or_default().to_string_lossy().nfc().collect();
        Self { name, disk_path, files }
    }

    /// Returns `name` without leading dots, which would make [`is_ignored_file`] match it.
    pub fn name_without_leading_dots(&self) -> &str {
        self.name.trim_start_matches('.')
    }

    /// Returns `name` without leading dots, and with `_` for each character that some platform forbids in file names.
    pub fn to_portable_file_name(&self) -> String {
        self.name_without_leading_dots()
            .replace(|character: char| character.is_control() || r#"<>:"/\|?*"#.contains(character), "_")
    }

    /// Returns the file with this [`File::normalized_name`]. The argument must already be normalized.
    pub fn get_file(&self, normalized_name: &str) -> Option<&File> {
        let index = self.files.partition_point(|file| *file.normalized_name < *normalized_name);
        self.files.get(index).filter(|file| file.normalized_name == normalized_name)
    }
}

pub(super) fn create_entry_limit_error() -> io::Error {
    io::Error::other(format!("it contains more than {MAX_DIRECTORY_ENTRIES} files"))
}

/// Returns whether `path` is a hidden file, or metadata left by a file manager, an editor or an archiver.
pub fn is_ignored_file(path: &Path) -> bool {
    const IGNORED_FILE_NAMES: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];
    let Some(name) = path.file_name() else { return false };
    name.as_encoded_bytes().starts_with(b".") || IGNORED_FILE_NAMES.iter().any(|ignored_name| name == *ignored_name)
}
