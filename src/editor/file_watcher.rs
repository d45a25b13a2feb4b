//! Detects changes to a pack's files.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use anyhow::{Context, Result};
use notify_debouncer_full::{
    DebounceEventResult, DebouncedEvent, Debouncer, RecommendedCache, new_debouncer,
    notify::{EventKind, RecommendedWatcher, RecursiveMode, event::ModifyKind},
};
use parking_lot::Mutex;

use crate::vfs::{is_ignored_file, open_built_in_assets};

/// Delay before a change is reported, because a text editor may save in several file operations.
const DEBOUNCE_DURATION: Duration = Duration::from_millis(80);

/// Watches a pack's directory, and the built-in assets if they are on disk.
pub(super) struct PackWatcher {
    debouncer: Debouncer<RecommendedWatcher, RecommendedCache>,
    /// Wrapped in a mutex only because a component must be `Sync`.
    event_receiver: Mutex<Receiver<DebounceEventResult>>,
    watched_directories: Vec<PathBuf>,
    /// Watched directories that were moved or removed. A directory recreated at such a path needs a new watch.
    missing_directories: Vec<PathBuf>,
}

impl PackWatcher {
    pub fn new(directory: Option<&Path>) -> Result<Self> {
        let directory = directory.context("unpack a zip, or copy a built-in pack with `new --from`")?;
        let (sender, receiver) = channel();
        let mut debouncer = new_debouncer(DEBOUNCE_DURATION, None, sender)?;
        let mut directories = Vec::new();
        for directory in [directory.to_owned()].into_iter().chain(open_built_in_assets()?.disk_path) {
            let directory = directory.canonicalize()?;
            debouncer.watch(&directory, RecursiveMode::Recursive)?;
            directories.push(directory);
        }
        Ok(Self {
            debouncer,
            event_receiver: Mutex::new(receiver),
            watched_directories: directories,
            missing_directories: Vec::new(),
        })
    }

    /// Returns `true` once after each change, and `false` for as long as a watched directory is missing.
    pub fn poll_for_change(&mut self) -> bool {
        // Windows sends no event for the watched directory itself.
        self.unwatch_missing_directories(|directory| !directory.exists());
        let mut has_changed = !self.missing_directories.is_empty();
        let batches: Vec<_> = self.event_receiver.get_mut().try_iter().collect();
        for batch in batches {
            // After an error, any file may have changed.
            has_changed |= batch.is_err();
            let change_events: Vec<_> =
                batch.iter().flatten().filter(|event| is_pack_file_change(event, &self.watched_directories)).collect();
            for event in change_events {
                has_changed = true;
                let is_removal = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
                self.unwatch_missing_directories(|directory| is_removal && event.paths.contains(directory));
            }
        }
        for directory in std::mem::take(&mut self.missing_directories) {
            if self.debouncer.watch(&directory, RecursiveMode::Recursive).is_err() {
                self.missing_directories.push(directory);
            }
        }
        has_changed && self.missing_directories.is_empty()
    }

    fn unwatch_missing_directories(&mut self, is_missing: impl Fn(&PathBuf) -> bool) {
        for directory in self.watched_directories.iter().filter(|&directory| is_missing(directory)) {
            // Ignore the error: it means that the watch was already removed with the directory.
            _ = self.debouncer.unwatch(directory);
            if !self.missing_directories.contains(directory) {
                self.missing_directories.push(directory.clone());
            }
        }
    }
}

/// Returns whether `event` may have changed a pack file. Ignores reads, which loading causes, and the hidden files of
/// text editors and Git. A rescan request counts as a change, because events were lost.
fn is_pack_file_change(event: &DebouncedEvent, directories: &[PathBuf]) -> bool {
    let is_pack_file = |path: &PathBuf| {
        let mut relative_paths = directories.iter().filter_map(|directory| path.strip_prefix(directory).ok());
        relative_paths.any(|relative_path| !relative_path.ancestors().any(is_ignored_file))
    };
    event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_pack_file)
}
