//! Marks a replay as being recorded, so that another instance of the game does not delete it.

use std::{
    fs::{self, File},
    io,
    path::PathBuf,
};

use super::data_directory::DataDirectory;

/// An exclusive lock that is released on drop, or when the process dies.
///
/// It is on a separate file because on Windows a lock on the replay would block the viewer's reads.
pub(super) struct RecordingLock {
    path: PathBuf,
    _file: File,
}

impl RecordingLock {
    /// Fails with [`io::ErrorKind::WouldBlock`] while the replay named `file_name` is being recorded.
    pub fn acquire(data_directory: &DataDirectory, file_name: &str) -> io::Result<Self> {
        let path = data_directory.join(format!(".{file_name}.lock"));
        let file = File::create(&path)?;
        file.try_lock()?;
        Ok(Self { path, _file: file })
    }
}

impl Drop for RecordingLock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
