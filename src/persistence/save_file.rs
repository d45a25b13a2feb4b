//! A file in the data directory that a background thread writes, so that no frame blocks on disk I/O.

use std::{
    mem::take,
    ops::Deref,
    sync::{
        Arc,
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    thread,
};

use bevy::prelude::*;
use parking_lot::Mutex;

use super::{
    data_directory::{DataDirectory, SaveData},
    notifications::Notifications,
};

/// A file's contents, with all queued changes applied. Changes are written within [`SaveData::SAVE_INTERVAL`],
/// and at the latest on drop. Failed writes are retried.
#[derive(Resource)]
pub struct SaveFile<T: SaveData> {
    contents: T,
    writer: Arc<BackgroundWriter<T>>,
    /// Wakes the writer's thread, which ends when this is dropped.
    wake_sender: Sender<()>,
}

/// Writes a file's pending changes from any thread, blocking until done. Returns whether it succeeded.
pub type FlushCallback = Box<dyn Fn() -> bool + Send>;

struct BackgroundWriter<T: SaveData> {
    data_directory: DataDirectory,
    /// The shared queue. It is never locked during disk I/O.
    queue: Mutex<WriteQueue<T>>,
    /// The result of the last write. It is locked for the duration of each write.
    last_write: Mutex<LastWriteState<T>>,
}

/// The state that the game and the writer thread share.
struct WriteQueue<T: SaveData> {
    pending_changes: Vec<T::Change>,
    is_writing: bool,
    /// The contents as last written, including changes by other instances of the game.
    written_contents: Option<T>,
    notifications: Vec<String>,
}

struct LastWriteState<T> {
    contents: T,
    /// The last write's error, kept so that consecutive identical errors are reported once.
    error_message: Option<String>,
}

impl<T: SaveData> SaveFile<T> {
    /// Reads the file and starts its writer thread. An unusable file gives the defaults and adds a notification.
    pub fn open(data_directory: DataDirectory, notifications: &mut Notifications) -> Self {
        let contents: T = data_directory.load_or_default(notifications);
        let writer = Arc::new(BackgroundWriter {
            data_directory,
            queue: Mutex::new(WriteQueue {
                pending_changes: Vec::new(),
                is_writing: false,
                written_contents: None,
                notifications: Vec::new(),
            }),
            last_write: Mutex::new(LastWriteState { contents: contents.clone(), error_message: None }),
        });
        let (wake_sender, wake_receiver) = channel();
        let thread_writer = writer.clone();
        thread::spawn(move || {
            while wake_receiver.recv_timeout(T::SAVE_INTERVAL) != Err(RecvTimeoutError::Disconnected) {
                thread_writer.write_pending_changes();
            }
        });
        Self { contents, writer, wake_sender }
    }

    /// Applies `change` in memory immediately, and queues it for the writer thread.
    pub fn queue_change(&mut self, change: T::Change) {
        self.contents.apply_change(&change);
        self.writer.queue.lock().push_change(change);
    }

    /// Starts a write now instead of after [`SaveData::SAVE_INTERVAL`], and does not wait for it.
    pub(super) fn request_write(&self) {
        _ = self.wake_sender.send(());
    }

    /// Writes the pending changes, and blocks until done.
    pub fn flush_changes(&mut self, notifications: &mut Notifications) {
        self.writer.write_pending_changes();
        self.poll_writer(notifications);
    }

    /// Collects the writer's notifications, and merges in changes that it read from other instances of the game.
    pub fn poll_writer(&mut self, notifications: &mut Notifications) {
        let mut queue = self.writer.queue.lock();
        notifications.append(&mut queue.notifications);
        // The changes of a write in progress are in neither `written_contents` nor `pending_changes`.
        if !queue.is_writing
            && let Some(written_contents) = queue.written_contents.take()
        {
            self.contents = written_contents;
            for change in &queue.pending_changes {
                self.contents.apply_change(change);
            }
        }
    }

    /// Returns whether all queued changes have been written.
    pub fn is_saved(&self) -> bool {
        let queue = self.writer.queue.lock();
        queue.pending_changes.is_empty() && !queue.is_writing
    }

    /// Returns a callback with which another thread can flush this file.
    pub fn create_flush_callback(&self) -> FlushCallback {
        let writer = self.writer.clone();
        Box::new(move || writer.write_pending_changes())
    }
}

impl<T: SaveData> Deref for SaveFile<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.contents
    }
}

/// Writes pending changes on exits that run no last frame: Cmd+Q on macOS, a lost display, a GPU error or a panic.
impl<T: SaveData> Drop for SaveFile<T> {
    fn drop(&mut self) {
        self.writer.write_pending_changes();
    }
}

impl<T: SaveData> WriteQueue<T> {
    fn push_change(&mut self, change: T::Change) {
        self.pending_changes.retain(|earlier_change| !T::is_superseding_change(&change, earlier_change));
        self.pending_changes.push(change);
    }
}

impl<T: SaveData> BackgroundWriter<T> {
    /// Writes the pending changes, and returns whether it succeeded. On failure they are queued again.
    fn write_pending_changes(&self) -> bool {
        let mut last_write = self.last_write.lock();
        let changes = {
            let mut queue = self.queue.lock();
            queue.is_writing = !queue.pending_changes.is_empty();
            take(&mut queue.pending_changes)
        };
        if changes.is_empty() {
            return true;
        }
        let mut notifications = Vec::new();
        let result = self.data_directory.update_file(&last_write.contents, &changes, &mut notifications);

        let mut queue = self.queue.lock();
        queue.is_writing = false;
        match result {
            Ok(written_contents) => {
                queue.written_contents = Some(written_contents.clone());
                *last_write = LastWriteState { contents: written_contents, error_message: None };
            }
            Err(error) => {
                let error_message = format!("Cannot save {}: {error}.", T::FILE_NAME);
                if last_write.error_message.as_ref() != Some(&error_message) {
                    notifications.push(error_message.clone());
                }
                last_write.error_message = Some(error_message);
                for later_change in std::mem::replace(&mut queue.pending_changes, changes) {
                    queue.push_change(later_change);
                }
            }
        }
        queue.notifications.append(&mut notifications);
        last_write.error_message.is_none()
    }
}
