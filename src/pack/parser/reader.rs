//! Parses RON and tracks the source span of each value.
//!
//! Serde passes no context to a `Deserialize` impl, so the `ParseContext` is a thread-local.
//! A borrowed `RawValue` is a slice of its file's text, so its address gives its span.

use std::{cell::RefCell, fmt::Display, marker::PhantomData, path::Path};

use ron::{Error, error::Position, extensions::Extensions, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed},
};

use super::{
    error_hints::add_parse_diagnostic, references::ReferenceRegistry, whitespace::describe_unusual_whitespace,
};
use crate::pack::{
    diagnostics::{Diagnostics, Span},
    limits::MAX_RON_NESTING_DEPTH,
};

/// The message of the sentinel error that means a diagnostic has already been recorded.
const ALREADY_REPORTED_MESSAGE: &str = "reported";

/// The state accumulated while a pack is parsed.
#[derive(Default)]
pub(in crate::pack) struct ParseContext {
    pub diagnostics: Diagnostics,
    pub references: ReferenceRegistry,
    /// The file being parsed.
    pub current_file: SourceFileHandle,
    /// The number of lookup tables parsed so far.
    pub table_count: u64,
}

thread_local! {
    static PARSE_CONTEXT: RefCell<ParseContext> = RefCell::default();
}

/// Calls `operation` with the thread's `ParseContext`. It must not parse, which would borrow the context again.
pub(crate) fn with_context<T>(operation: impl FnOnce(&mut ParseContext) -> T) -> T {
    PARSE_CONTEXT.with_borrow_mut(operation)
}

/// Returns the thread's `ParseContext`, and resets it for the next pack.
pub(in crate::pack) fn take_context() -> ParseContext {
    PARSE_CONTEXT.take()
}

impl ParseContext {
    /// Returns the span of `text`, which must be a slice of `current_file` and not a copy.
    pub fn compute_span(&self, text: &str) -> Span {
        let start = text.as_ptr().addr() - self.current_file.text_address;
        self.current_file.start_span.subspan(start..start + text.len())
    }
}

/// Reports an error at `text`, which must be a slice of the current file.
pub(in crate::pack) fn report_error(text: &str, message: impl Display) {
    with_context(|context| {
        context.diagnostics.add_error(context.compute_span(text), message);
    });
}

/// Reports an error that applies to the entire file at `path`.
pub(in crate::pack) fn report_file_error(path: &Path, message: impl Display) {
    with_context(|context| {
        context.diagnostics.add_file_error(path, message);
    });
}

/// Identifies a source file for span computation. Valid only while the file's text is alive.
#[derive(Default, Clone, Copy)]
pub(in crate::pack) struct SourceFileHandle {
    pub start_span: Span,
    /// The address of the first byte of the file's text.
    text_address: usize,
}

impl SourceFileHandle {
    /// Registers the file with the diagnostics, and makes it the current file.
    pub fn new(path: &Path, text: &str) -> Self {
        let start_span = with_context(|context| context.diagnostics.add_file(path, Some(text.into())));
        let file = Self { start_span, text_address: text.as_ptr().addr() };
        file.make_current();
        file
    }

    pub fn make_current(self) {
        with_context(|context| context.current_file = self);
    }
}

/// Returns the source text of the next value, without surrounding whitespace or comments.
pub(in crate::pack) fn read_raw_value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'de str, D::Error> {
    let raw_value = <&RawValue>::deserialize(deserializer)?;
    // `RawValue::trim` parses the value again, so call it only if there may be a comment.
    let raw_value = if raw_value.get_ron().contains('/') { raw_value.trim() } else { raw_value };
    Ok(raw_value.get_ron().trim())
}

pub(in crate::pack) fn create_ron_options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        // `ron` uses two levels of recursion per bracket.
        .with_recursion_limit(2 * MAX_RON_NESTING_DEPTH)
}

/// Parses `text`, which must be a slice of the current file. Records a diagnostic on failure.
pub(in crate::pack) fn parse_value<'de, T: Deserialize<'de>, E: de::Error>(text: &'de str) -> Result<T, E> {
    parse_value_with_seed(text, PhantomData)
}

/// Parses `text` like [`parse_value`], using `seed`.
pub(super) fn parse_value_with_seed<'de, S: DeserializeSeed<'de>, E: de::Error>(
    text: &'de str,
    seed: S,
) -> Result<S::Value, E> {
    create_ron_options().from_str_seed(text, seed).map_err(|parse_error| {
        let start = compute_byte_offset(text, parse_error.span.start);
        let end = compute_byte_offset(text, parse_error.span.end);
        // Unusual whitespace may be just before or just after the end of the error's span.
        let last_character_offset = text[..end].char_indices().next_back().map_or(0, |(byte_offset, _)| byte_offset);
        for (byte_offset, character) in text[last_character_offset..].char_indices().take(2) {
            let character_text = &text[last_character_offset + byte_offset..][..character.len_utf8()];
            if let Some(whitespace_description) = describe_unusual_whitespace(character_text) {
                report_error(
                    character_text,
                    format!("this is {whitespace_description}: delete it, or replace it with an ASCII space"),
                );
                return create_already_reported_error();
            }
        }
        report_ron_error(parse_error.code, text[start.min(end)..end].trim_start(), text)
    })
}

/// Records `parse_error` at `error_text`, a slice of `value_text`, unless it has already been reported.
pub(in crate::pack) fn report_ron_error<E: de::Error>(parse_error: Error, error_text: &str, value_text: &str) -> E {
    if !matches!(&parse_error, Error::Message(message) if message == ALREADY_REPORTED_MESSAGE) {
        with_context(|context| {
            add_parse_diagnostic(
                parse_error,
                context.compute_span(error_text),
                context.compute_span(value_text),
                &mut context.diagnostics,
            )
        });
    }
    create_already_reported_error()
}

/// Creates the sentinel error for a failure whose diagnostic has already been recorded.
pub(super) fn create_already_reported_error<E: de::Error>() -> E {
    E::custom(ALREADY_REPORTED_MESSAGE)
}

/// Converts a 1-based line and column `position` to a byte offset in `text`.
fn compute_byte_offset(text: &str, position: Position) -> usize {
    let line_start_offset: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
    line_start_offset + text[line_start_offset..].chars().take(position.col - 1).map(char::len_utf8).sum::<usize>()
}
