//! Reloads the pack whenever its files change.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bevy::prelude::*;

use super::{edit_history::EditHistory, file_watcher::PackWatcher, source_document::EditableDocument};
use crate::{
    pack::{Diagnostics, LoadedPack, Pack, PackSource, Span, load_and_validate_pack},
    persistence::AtomicFileWriter,
    ui::{DesignRequest, Screen},
};

/// Loads the editor's pack. Unlike `EditorState`, it exists even before the pack has loaded without errors.
#[derive(Component)]
pub struct PackReloader {
    /// The errors or warnings of the last load.
    pub diagnostics: Diagnostics,
    /// Whether the preview of the current drag is still being simulated.
    pub is_preview_pending: bool,
    /// Whether a mouse edit is in progress. Reloads are deferred until it ends.
    pub(super) is_drag_active: bool,
    pub(super) edit_history: EditHistory,
    /// A valid version of the pack that playback has not applied yet.
    pub(super) pending_pack: Option<LoadedPack>,
    pack_path: PathBuf,
    is_on_disk: bool,
    watcher: Result<PackWatcher>,
}

impl PackReloader {
    /// Returns the error that prevented watching the pack's files, if any.
    pub(super) fn watcher_error(&self) -> Option<&anyhow::Error> {
        self.watcher.as_ref().err()
    }

    /// Reloads the pack from disk, updating `diagnostics` and, on success, `pending_pack`.
    pub(super) fn reload_pack(&mut self) {
        let loaded_pack =
            PackSource::open(&self.pack_path).and_then(|source| Ok((load_and_validate_pack(&source)?, source)));
        match loaded_pack {
            Ok((loaded_pack, source)) => {
                self.diagnostics = loaded_pack.warnings.clone();
                self.pending_pack = Some(loaded_pack);
                // If `pack_path` is a wave file, use its pack's directory: the file may be renamed or removed later.
                if let (Some(directory), Some(_)) = (source.file_tree.disk_path, source.requested_file) {
                    self.pack_path = directory;
                }
            }
            Err(diagnostics) => self.diagnostics = diagnostics,
        }
    }

    /// Opens the file that contains `span`. Fails if the pack has errors or the file is not writable.
    pub(super) fn open_writable_document(&self, pack: &Pack, span: Span) -> Result<EditableDocument> {
        ensure!(
            self.is_on_disk,
            "This pack cannot be written: unpack a zip, or copy a built-in pack with `new --from`"
        );
        ensure!(self.diagnostics.error_count() == 0, "Fix the pack's errors first");
        let document = EditableDocument::open(&pack.source_map, span)?;
        AtomicFileWriter::new(&document.disk_path)
            .with_context(|| format!("{} cannot be written", document.relative_path))?;
        Ok(document)
    }

    /// Returns a closure, callable on any thread, that loads the pack with `bytes` as the contents of `document`.
    pub(super) fn create_preview_loader(
        &self,
        document: &EditableDocument,
        bytes: Vec<u8>,
    ) -> impl FnOnce() -> Result<LoadedPack, Diagnostics> + Send + use<> {
        let (path, file_name) = (self.pack_path.clone(), document.relative_path.clone());
        move || {
            let mut source = PackSource::open(&path)?;
            if let Some(file) = source.file_tree.files.iter_mut().find(|file| file.name == file_name) {
                file.override_contents(bytes);
            }
            load_and_validate_pack(&source)
        }
    }
}

pub(super) fn spawn_pack_reloader(mut commands: Commands, request: Res<DesignRequest>) {
    let directory = PackSource::open(&request.path).ok().and_then(|source| source.file_tree.disk_path);
    let mut reloader = PackReloader {
        diagnostics: default(),
        is_preview_pending: false,
        is_drag_active: false,
        edit_history: default(),
        pending_pack: None,
        pack_path: request.path.clone(),
        is_on_disk: directory.is_some(),
        watcher: PackWatcher::new(directory.as_deref()),
    };
    reloader.reload_pack();
    commands.spawn((reloader, DespawnOnExit(Screen::Design)));
}

pub(super) fn reload_pack_on_change(mut reloader: Single<&mut PackReloader>) {
    if !reloader.is_drag_active && reloader.watcher.as_mut().is_ok_and(PackWatcher::poll_for_change) {
        reloader.reload_pack();
        reloader.diagnostics.print_to_stderr();
    }
}
