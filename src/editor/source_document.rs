//! A RON file opened for patching, with its encoding and line endings preserved.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::source_patch::TextPatch;
use crate::{
    pack::{MAX_RON_FILE_BYTES, SourceMap, Span, parser::source_map::normalize_line_endings},
    vfs::File,
};

/// A pack's source file on disk.
pub struct EditableDocument {
    /// The path relative to the pack's root.
    pub relative_path: String,
    /// The path in the file system.
    pub disk_path: PathBuf,
    /// The file's contents when it was opened.
    pub original_bytes: Vec<u8>,
    /// The decoded text, with the original line endings and without a byte-order mark.
    text: String,
    encoding: &'static Encoding,
}

impl EditableDocument {
    /// Opens the file that contains `span`. Fails if its text has changed since the pack was loaded.
    pub fn open(source_map: &SourceMap, span: Span) -> Result<Self> {
        let source = source_map.get_file(span);
        let relative_path = source.relative_path.clone();
        let bytes = File::from_disk_path(&source.path)
            .read(MAX_RON_FILE_BYTES)
            .with_context(|| format!("Cannot read {relative_path}"))?;
        let (text, encoding, _) = UTF_8.decode(&bytes);
        ensure!(normalize_line_endings(&text) == source.text, "{relative_path} has changed since it was loaded");
        Ok(Self {
            text: text.into_owned(),
            original_bytes: bytes.into_owned(),
            relative_path,
            disk_path: source.path.clone(),
            encoding,
        })
    }

    /// Returns the file's bytes with `patch` applied, in the original encoding and line endings.
    pub fn encode_with_patch(&self, patch: &TextPatch) -> Vec<u8> {
        let mut replacements: Vec<_> = patch.replacements.iter().collect();
        replacements.sort();
        let mut text = self.text.clone();
        for (span, replacement_text) in replacements.into_iter().rev() {
            let (start, end) = (self.to_original_offset(span.start), self.to_original_offset(span.end));
            // Newlines are only inserted at the end of a line, so copy that line's ending.
            let line_ending =
                ["\r\n", "\r"].into_iter().find(|candidate| self.text[end..].starts_with(candidate)).unwrap_or("\n");
            text.replace_range(start..end, &replacement_text.replace('\n', line_ending));
        }
        if Encoding::for_bom(&self.original_bytes).is_some() {
            text.insert(0, '\u{feff}');
        }
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }

    /// Converts a byte offset in the loaded text, where each line ending is one byte, to an offset in `self.text`.
    fn to_original_offset(&self, normalized_offset: u32) -> usize {
        let mut offset = normalized_offset as usize;
        for (crlf_offset, _) in self.text.match_indices("\r\n") {
            offset += usize::from(crlf_offset < offset);
        }
        offset
    }
}
