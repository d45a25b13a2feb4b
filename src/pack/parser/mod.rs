//! Reads RON with source spans, and the value types that validate themselves as they are read.

pub(super) mod containers;
mod error_hints;
pub(super) mod id;
pub(super) mod inheritance;
pub(super) mod number;
pub(super) mod reader;
pub(super) mod references;
pub(super) mod short_text;
pub(crate) mod source_map;
pub(crate) mod syntax;
pub(super) mod whitespace;
