//! Copies a pack into the data directory's `packs/`, as a zip.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Seek},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::{atomic_write::AtomicFileWriter, data_directory::DataDirectory};
use crate::{
    pack::{Pack, PackSource, list_directory, load_and_validate_pack, sanitize_file_name, write_zip},
    vfs::normalize_name,
};

/// What to do if a pack with the same directory name is installed.
#[derive(Debug, Clone, PartialEq)]
pub enum NameConflictPolicy {
    /// Change nothing, and return [`InstallOutcome::NameConflict`].
    Ask,
    /// Overwrite this zip, which must have the new pack's title and author.
    Replace(PathBuf),
    /// Add a number to the new zip's name.
    KeepBoth,
}

/// The result of [`install_pack`].
#[derive(Debug, Clone, PartialEq)]
pub enum InstallOutcome {
    /// The pack was written to this path.
    Installed(PathBuf),
    /// An identical pack is already at this path.
    AlreadyInstalled(PathBuf),
    /// These installed packs have the same directory name. Nothing was changed.
    NameConflict(Vec<InstalledPack>),
}

/// A pack in `packs/` that loads without errors.
#[derive(Debug, Clone, PartialEq)]
pub struct InstalledPack {
    /// The path of the pack's zip or directory.
    pub path: PathBuf,
    /// The `title` in `pack.ron`.
    pub title: String,
    /// The `author` in `pack.ron`. It may be empty.
    pub author: String,
}

impl InstalledPack {
    fn load(path: PathBuf) -> Option<Self> {
        let pack = load_and_validate_pack(&PackSource::open(&path).ok()?).ok()?.pack;
        Some(Self { path, title: pack.title.to_string(), author: pack.author.to_string() })
    }

    /// Returns whether `pack` has the same title and author, and this pack is a zip.
    /// A directory is never replaced, because the game did not write it.
    pub fn can_be_replaced_by(&self, pack: &Pack) -> bool {
        *self.title == *pack.title && *self.author == *pack.author && self.path.is_file()
    }
}

/// Returns the paths in `packs/` that are named `NAME` or `NAME N`, sorted by `N`. `NAME` is the directory name of
/// `source`.
pub(super) fn list_same_name_paths(data_directory: &DataDirectory, source: &PackSource) -> Vec<PathBuf> {
    let name = normalize_name(&source.file_tree.to_portable_file_name());
    let parse_number = |path: &Path| -> Option<u32> {
        let file_name = normalize_name(&path.file_name()?.to_string_lossy());
        let suffix = file_name.strip_prefix(&name)?.trim_end_matches(".zip");
        if suffix.is_empty() { Some(1) } else { suffix.strip_prefix(' ')?.parse().ok() }
    };
    let mut paths: Vec<_> = list_directory(&data_directory.packs_directory())
        .filter_map(|path| Some((parse_number(&path)?, path)))
        .collect();
    paths.sort();
    paths.into_iter().map(|(_, path)| path).collect()
}

/// Installs `pack`, which was loaded from `source`. The original is not changed.
pub fn install_pack(
    source: &PackSource,
    pack: &Pack,
    data_directory: &DataDirectory,
    conflict_policy: NameConflictPolicy,
) -> Result<InstallOutcome> {
    let packs_directory = data_directory.packs_directory();
    fs::create_dir_all(&packs_directory)?;
    if let Some(path) = source.path()
        && path.canonicalize()?.starts_with(packs_directory.canonicalize()?)
    {
        return Ok(InstallOutcome::AlreadyInstalled(path.into()));
    }
    let same_name_packs: Vec<_> =
        list_same_name_paths(data_directory, source).into_iter().filter_map(InstalledPack::load).collect();
    let path = if let NameConflictPolicy::Replace(path) = &conflict_policy {
        // The file may have changed since the dialog opened.
        let is_replaceable = same_name_packs
            .iter()
            .any(|installed_pack| installed_pack.path == *path && installed_pack.can_be_replaced_by(pack));
        ensure!(is_replaceable, "{} no longer has the same title and author", sanitize_file_name(path));
        path.clone()
    } else {
        find_unused_path(&packs_directory, &source.file_tree.to_portable_file_name())
    };
    // Even a zip is rewritten, so that it holds the pack's directory name whatever the file is called.
    let zip_writer = AtomicFileWriter::new(&path)?;
    write_zip(&source.file_tree, BufWriter::new(zip_writer.file()))?;
    if conflict_policy == NameConflictPolicy::Ask && !same_name_packs.is_empty() {
        let identical_pack = same_name_packs
            .iter()
            .find(|installed_pack| has_same_bytes(zip_writer.file(), &installed_pack.path).unwrap_or(false));
        return Ok(match identical_pack {
            Some(installed_pack) => InstallOutcome::AlreadyInstalled(installed_pack.path.clone()),
            None => InstallOutcome::NameConflict(same_name_packs),
        });
    }
    zip_writer.commit()?;
    Ok(InstallOutcome::Installed(path))
}

/// Returns the first of `name.zip`, `name 2.zip` and so on that is not in `directory`.
fn find_unused_path(directory: &Path, name: &str) -> PathBuf {
    let suffixes = std::iter::once(String::new()).chain((2u32..).map(|number| format!(" {number}")));
    let mut paths = suffixes.map(|suffix| directory.join(format!("{name}{suffix}.zip")));
    paths.find(|path| path.symlink_metadata().is_err()).expect("the range of numbers is unbounded")
}

fn has_same_bytes(mut file: &File, other_path: &Path) -> io::Result<bool> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(fs::metadata(other_path)?.len() == bytes.len() as u64 && fs::read(other_path)? == bytes)
}
