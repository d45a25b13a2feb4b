//! The source text of a pack's RON files.

use std::{collections::HashMap, path::PathBuf};

use crate::pack::diagnostics::Span;

/// The text of each RON file, keyed by the file index of a [`Span`].
#[derive(Debug, Default)]
pub struct SourceMap(pub(crate) HashMap<u32, SourceText>);

#[derive(Debug)]
pub(crate) struct SourceText {
    /// The path relative to the pack's root.
    pub relative_path: String,
    pub path: PathBuf,
    /// The contents, with line endings normalized to `\n`.
    pub text: String,
}

impl SourceMap {
    /// Returns a checksum of the text of all the files, which does not depend on their order or their names.
    pub fn compute_checksum(&self) -> u32 {
        self.0.values().fold(0, |sum, file| sum.wrapping_add(crc32fast::hash(file.text.as_bytes())))
    }

    /// Formats the file and line of `span`, such as `waves/first.ron:12`.
    pub fn format_location(&self, span: Span) -> String {
        let file = self.get_file(span);
        format!("{}:{}", file.relative_path, file.text[..span.start as usize].matches('\n').count() + 1)
    }

    pub(crate) fn get_file(&self, span: Span) -> &SourceText {
        &self.0[&span.file_index]
    }

    pub(crate) fn get_span_text(&self, span: Span) -> &str {
        &self.get_file(span).text[span.byte_range()]
    }

    /// Returns the span of `substring`, which must be a slice of the text of `parent_span` and not a copy.
    pub(crate) fn compute_subspan(&self, parent_span: Span, substring: &str) -> Span {
        let start = substring.as_ptr().addr() - self.get_span_text(parent_span).as_ptr().addr();
        parent_span.subspan(start..start + substring.len())
    }
}

/// Converts `\r\n` and `\r` to `\n`, the only line ending that the parser and the diagnostics count.
pub(crate) fn normalize_line_endings(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
