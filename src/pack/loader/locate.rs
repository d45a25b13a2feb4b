//! Resolves a path or a built-in name to a pack's files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::{
    pack::diagnostics::{Diagnostics, format_truncated_list},
    vfs::{self, Archive, File, FileTree, MAX_DIRECTORY_ENTRIES, is_ignored_file, is_zip, normalize_name},
};

/// The name of the file that marks a directory as a pack.
pub const MANIFEST_FILE_NAME: &str = "pack.ron";

/// The maximum number of directory levels to search for a pack, upward from a file or downward from a directory.
const MAX_SEARCH_DEPTH: usize = 8;

/// The files of a pack.
#[derive(Debug)]
pub struct PackSource {
    /// The pack's files: on disk, in a zip or embedded.
    pub file_tree: FileTree,
    /// The normalized name of the file that was opened, if the path was a file inside the pack.
    pub requested_file: Option<String>,
    /// The pack's name, if it is built in.
    pub built_in_name: Option<&'static str>,
    /// The path of the zip that contains the pack, if any.
    pub zip_path: Option<PathBuf>,
}

impl PackSource {
    /// Opens `path`: a directory or zip that contains one pack, a file inside a pack, or a built-in pack's name.
    pub fn open(path: &Path) -> Result<Self, Diagnostics> {
        if is_pack_directory(path) {
            return Ok(Self::new(FileTree::from_directory(path).map_err(make_read_error_mapper(path))?));
        }
        if let Some(source) = path.to_str().and_then(Self::open_built_in) {
            return source;
        }
        if is_zip(path) {
            return Self::open_zip(path);
        }
        if path.is_dir() {
            let is_file = |entry: &PathBuf| entry.is_file();
            return Self::open(&select_single_pack(path, find_packs(path), walk_directory(path).filter(is_file))?);
        }
        if path.is_file() {
            return Self::open_containing_pack(path);
        }
        let mut diagnostics = Diagnostics::default();
        let help = format!(
            "expected a pack directory, a zip, a wave file, or one of: {}",
            vfs::BUILT_IN_PACK_NAMES.join(", ")
        );
        diagnostics.add_file_error(path, "no such pack or file").add_help(help);
        Err(diagnostics)
    }

    /// Opens the built-in pack called `name`. Returns `None` if there is no such pack.
    pub fn open_built_in(name: &str) -> Option<Result<Self, Diagnostics>> {
        let file_tree =
            vfs::open_built_in_pack(name)?.map_err(|error| Diagnostics::from_file_error(Path::new(name), error));
        let built_in_name = vfs::BUILT_IN_PACK_NAMES.into_iter().find(|&pack_name| pack_name == name);
        Some(file_tree.map(|file_tree| Self { built_in_name, ..Self::new(file_tree) }))
    }

    /// Returns the path of the pack's zip or directory, or `None` if it is embedded.
    pub fn path(&self) -> Option<&Path> {
        self.zip_path.as_deref().or(self.file_tree.disk_path.as_deref())
    }

    fn new(file_tree: FileTree) -> Self {
        Self { file_tree, requested_file: None, built_in_name: None, zip_path: None }
    }

    fn open_zip(path: &Path) -> Result<Self, Diagnostics> {
        let archive = Archive::open(path).map_err(make_read_error_mapper(path))?;
        let manifests = archive.iter_paths().filter(|file| is_manifest(file));
        let mut roots: Vec<PathBuf> = manifests.filter_map(Path::parent).map(Into::into).collect();
        // A nested manifest belongs to the enclosing pack. Sorting puts it directly after that pack's root.
        roots.sort();
        roots.dedup_by(|later_root, earlier_root| later_root.starts_with(earlier_root));
        let root = select_single_pack(path, roots, archive.iter_paths().map(Into::into))?;
        Ok(Self { zip_path: Some(path.into()), ..Self::new(archive.into_file_tree(&root)) })
    }

    /// Opens the pack that contains the file at `path`.
    fn open_containing_pack(path: &Path) -> Result<Self, Diagnostics> {
        let absolute_path = std::path::absolute(path).map_err(make_read_error_mapper(path))?;
        let canonical_path = fs::canonicalize(path).map_err(make_read_error_mapper(path))?;
        // Diagnostics show the first form that resolves. On Windows the canonical one starts with `\\?\`.
        for file in [Path::new(".").join(path), absolute_path, canonical_path] {
            let Some(root) = find_enclosing_pack(&file) else { continue };
            let file_tree = FileTree::from_directory(root).map_err(make_read_error_mapper(path))?;
            if let Some(pack_file) = file_tree.files.iter().find(|pack_file| pack_file.path == file) {
                return Ok(Self { requested_file: Some(pack_file.normalized_name.clone()), ..Self::new(file_tree) });
            }
        }
        let mut diagnostics = Diagnostics::default();
        let diagnostic = diagnostics
            .add_file_error(path, format!("this is not a zip, or a file in a directory with a {MANIFEST_FILE_NAME}"));
        let dot_prefixed_path = Path::new(".").join(path);
        if let Some(file) = dot_prefixed_path
            .ancestors()
            .skip(1)
            .take(2)
            .flat_map(list_directory)
            .find(|file| is_misnamed_manifest(file))
        {
            diagnostic.add_help(format!("rename {} to {MANIFEST_FILE_NAME}", file.display()));
        } else if ["7z", "rar", "tar", "gz", "xz"].contains(&File::from_disk_path(path).extension()) {
            diagnostic.add_help("extract the archive first");
        }
        Err(diagnostics)
    }
}

fn make_read_error_mapper(path: &Path) -> impl Fn(io::Error) -> Diagnostics {
    move |error| Diagnostics::from_file_error(path, format!("cannot read the pack: {error}"))
}

/// Returns the only element of `packs`, or else an error. If there is none, searches `files` for a likely cause.
fn select_single_pack(
    container_path: &Path,
    mut packs: Vec<PathBuf>,
    mut files: impl Iterator<Item = PathBuf>,
) -> Result<PathBuf, Diagnostics> {
    let container_kind = if container_path.is_dir() { "directory" } else { "zip" };
    let format_relative_path = |path: &Path| path.strip_prefix(container_path).unwrap_or(path).display().to_string();
    if packs.len() > 1 {
        let names: Vec<_> = packs.iter().map(|pack| format_relative_path(pack)).collect();
        let names = format_truncated_list(names.iter().map(String::as_str));
        return Err(Diagnostics::from_file_error(
            container_path,
            format!("this {container_kind} contains {} packs, expected 1: {names}", packs.len()),
        ));
    }
    packs.pop().ok_or_else(|| {
        let hint = files.find_map(|file| match File::from_disk_path(&file).extension() {
            "zip" => Some(format!(", but contains {}: extract it", format_relative_path(&file))),
            _ if is_misnamed_manifest(&file) => {
                Some(format!(", but contains {}: rename it to {MANIFEST_FILE_NAME}", format_relative_path(&file)))
            }
            _ => None,
        });
        Diagnostics::from_file_error(
            container_path,
            format!("this {container_kind} has no {MANIFEST_FILE_NAME}{}", hint.unwrap_or_default()),
        )
    })
}

/// Returns whether `path` is a [`MANIFEST_FILE_NAME`] whose extension a text editor has added to or replaced.
pub fn is_misnamed_manifest(path: &Path) -> bool {
    ["pack.ron.txt", "pack.ron.rtf", "pack.ron.ron", "pack.txt"]
        .contains(&File::from_disk_path(path).normalized_name.as_str())
}

fn is_manifest(path: &Path) -> bool {
    path.file_name().is_some_and(|name| normalize_name(&name.to_string_lossy()) == MANIFEST_FILE_NAME)
}

/// Iterates over the direct children of `directory`, skipping ignored files and unreadable entries.
pub fn list_directory(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !is_ignored_file(path))
}

/// Returns whether `directory` contains a [`MANIFEST_FILE_NAME`], in any letter case.
pub fn is_pack_directory(directory: &Path) -> bool {
    list_directory(directory).any(|path| is_manifest(&path))
}

/// Returns the nearest ancestor of `path` that is a pack directory.
pub fn find_enclosing_pack(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).take(MAX_SEARCH_DEPTH).find(|directory| is_pack_directory(directory))
}

/// Walks `directory` in name order, without descending into packs, for at most `MAX_DIRECTORY_ENTRIES` entries.
fn walk_directory(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walker = WalkDir::new(directory).min_depth(1).max_depth(MAX_SEARCH_DEPTH).sort_by_file_name().into_iter();
    let paths = std::iter::from_fn(move || {
        let entry = walker.find_map(Result::ok)?;
        if entry.file_type().is_dir() && (is_ignored_file(entry.path()) || is_pack_directory(entry.path())) {
            walker.skip_current_dir();
        }
        Some(entry.into_path())
    });
    paths.take(MAX_DIRECTORY_ENTRIES).filter(|path| !is_ignored_file(path))
}

/// Returns the pack directories and zips under `directory`, recursively, in name order.
pub fn find_packs(directory: &Path) -> Vec<PathBuf> {
    walk_directory(directory).filter(|path| is_pack_directory(path) || is_zip(path)).collect()
}
