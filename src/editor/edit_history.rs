//! Writes the editor's changes to a pack's files, with undo and redo.

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};

use super::source_document::EditableDocument;
use crate::persistence::AtomicFileWriter;

/// Limits memory use: each entry holds two versions of a file.
const MAX_UNDO_DEPTH: usize = 200;

/// A replacement of a file's contents.
struct FileEdit {
    file_name: String,
    path: PathBuf,
    old_bytes: Vec<u8>,
    new_bytes: Vec<u8>,
}

impl FileEdit {
    /// Writes `new_bytes` atomically. Fails without writing if the file no longer contains `old_bytes`.
    fn write_if_unchanged(&self) -> Result<()> {
        let error_context = || format!("{} cannot be written", self.file_name);
        let writer = AtomicFileWriter::new(&self.path).with_context(error_context)?;
        writer.file().write_all(&self.new_bytes).with_context(error_context)?;
        // Sync before comparing, to minimise the time in which a text editor could save between compare and commit.
        writer.file().sync_all().with_context(error_context)?;
        let is_unchanged = fs::read(&self.path).is_ok_and(|bytes| bytes == self.old_bytes);
        ensure!(is_unchanged, "{} has changed on disk and was not overwritten", self.file_name);
        writer.commit().with_context(error_context)
    }

    fn into_inverse(self) -> Self {
        Self { old_bytes: self.new_bytes, new_bytes: self.old_bytes, ..self }
    }
}

/// The undo and redo stacks. The last element of each is applied next.
#[derive(Default)]
pub struct EditHistory {
    undo_stack: Vec<FileEdit>,
    redo_stack: Vec<FileEdit>,
}

/// Each method returns the message for the status line.
impl EditHistory {
    /// Writes `bytes` to the file of `document`. Fails if the file has changed since `document` was opened.
    pub fn save_edit(&mut self, document: EditableDocument, bytes: Vec<u8>) -> Result<String> {
        let edit = FileEdit {
            file_name: document.relative_path,
            path: document.disk_path,
            old_bytes: document.original_bytes,
            new_bytes: bytes,
        };
        edit.write_if_unchanged()?;
        let message = format!("Saved {}. Z undoes it.", edit.file_name);
        self.redo_stack.clear();
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDO_DEPTH - 1));
        self.undo_stack.push(edit.into_inverse());
        Ok(message)
    }

    /// Reverts the last edit. Fails if its file has changed since.
    pub fn undo(&mut self) -> Result<String> {
        Self::apply_last_edit(&mut self.undo_stack, &mut self.redo_stack, "undo")
    }

    /// Reapplies the last undone edit. Fails if its file has changed since.
    pub fn redo(&mut self) -> Result<String> {
        Self::apply_last_edit(&mut self.redo_stack, &mut self.undo_stack, "redo")
    }

    fn apply_last_edit(
        source_stack: &mut Vec<FileEdit>,
        destination_stack: &mut Vec<FileEdit>,
        operation_name: &str,
    ) -> Result<String> {
        // A rejected edit stays on the stack, because the external change may itself be undone later.
        let edit = source_stack.last().with_context(|| format!("There is nothing to {operation_name}"))?;
        edit.write_if_unchanged().with_context(|| format!("Cannot {operation_name}"))?;
        let message = format!("Restored {}.", edit.file_name);
        destination_stack.extend(source_stack.pop().map(FileEdit::into_inverse));
        Ok(message)
    }
}
