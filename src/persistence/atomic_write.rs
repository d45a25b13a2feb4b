//! Atomic file replacement: a crash leaves either the old file or the new one.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{Builder, NamedTempFile};

/// The limit that Linux sets on a chain of symbolic links.
const MAX_SYMLINK_DEPTH: usize = 40;

/// A temporary file beside its destination. It is deleted unless it is committed.
pub struct AtomicFileWriter {
    temporary_file: NamedTempFile,
    target_path: PathBuf,
}

impl AtomicFileWriter {
    /// Fails at once if `path` cannot be written. If `path` is a symbolic link, its target is the destination.
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::create(&resolve_symlinks(path)?, &Builder::new(), true)
    }

    /// Like `new`, but the caller must hold a lock on `path`.
    /// The temporary name is fixed, so crashes leave at most one file behind.
    pub(super) fn with_fixed_name(path: &Path) -> io::Result<Self> {
        let path = resolve_symlinks(path)?;
        Self::create(
            &path,
            Builder::new().prefix(path.file_name().unwrap_or_default()).suffix(".new").rand_bytes(0),
            false,
        )
    }

    fn create(path: &Path, builder: &Builder, is_name_unique: bool) -> io::Result<Self> {
        let directory = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        match fs::metadata(path) {
            Ok(existing_metadata) if existing_metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(existing_metadata) if existing_metadata.permissions().readonly() => {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            _ => {}
        }
        // `tempfile` would give the file mode 0600 instead of the default permissions.
        let open_file = |path: &Path| {
            File::options().read(true).write(true).create(true).truncate(true).create_new(is_name_unique).open(path)
        };
        Ok(Self { temporary_file: builder.make_in(directory, open_file)?, target_path: path.into() })
    }

    /// The temporary file to write to.
    pub fn file(&self) -> &File {
        self.temporary_file.as_file()
    }

    /// Syncs the temporary file and renames it to the destination, keeping the old file's permissions.
    pub fn commit(self) -> io::Result<()> {
        if let Ok(existing_metadata) = fs::metadata(&self.target_path) {
            self.file().set_permissions(existing_metadata.permissions())?;
        }
        self.file().sync_all()?;
        // Unlike `persist`, this replaces a file that is open on Windows.
        let mut temporary_path = self.temporary_file.into_temp_path();
        fs::rename(&temporary_path, &self.target_path)?;
        temporary_path.disable_cleanup(true);
        // The rename has succeeded. Windows and some network drives cannot sync a directory.
        _ = File::open(self.target_path.with_file_name("")).and_then(|directory| directory.sync_all());
        Ok(())
    }

    /// Writes `bytes` as the whole file, and commits it.
    pub fn commit_bytes(self, bytes: &[u8]) -> io::Result<()> {
        self.file().write_all(bytes)?;
        self.commit()
    }
}

/// Returns the absolute path that `path` links to. Unlike `canonicalize`, it accepts a target that does not exist yet.
pub(super) fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINK_DEPTH {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.with_file_name("").join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
