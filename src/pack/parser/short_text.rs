//! Validated strings for names and player-facing text.

use std::{fmt, ops::Deref};

use serde::{Deserialize, Deserializer, de};
use unicode_normalization::UnicodeNormalization;

use super::reader;
use crate::pack::limits::MAX_TEXT_CHARACTERS;

/// An NFC-normalized string of at most `MAX_TEXT_CHARACTERS`, with no control characters.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct ShortText(String);

impl ShortText {
    pub(in crate::pack) fn parse<E: de::Error>(source: &str) -> Result<Self, E> {
        let text: String = reader::parse_value::<String, E>(source)?.nfc().collect();
        if text.chars().count() > MAX_TEXT_CHARACTERS {
            reader::report_error(source, format!("this string exceeds the limit of {MAX_TEXT_CHARACTERS} characters"));
            return Err(reader::create_already_reported_error());
        }
        if text.contains(char::is_control) {
            reader::report_error(source, "a string cannot contain a line break, a tab or another control character");
        }
        Ok(Self(text))
    }
}

impl Deref for ShortText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ShortText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for ShortText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(reader::read_raw_value(deserializer)?)
    }
}
