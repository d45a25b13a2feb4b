//! Parses and merges settings field by field, so that an error or a change in one field does not affect the others.

use std::fmt;

use ron::{error::SpannedError, value::RawValue};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, MapAccess, Visitor},
};

use crate::pack::{describe_unusual_whitespace, sanitize_text};

/// A single setting, or a struct of settings.
pub(super) trait SettingValue {
    /// Copies the valid parts of `raw_value` into `self`, and describes the others in `parse_warnings`.
    /// `field_path` is the value's dotted name, for use in the warnings.
    fn read_leniently(&mut self, raw_value: &RawValue, field_path: &str, parse_warnings: &mut Vec<String>);

    /// Copies from `after` only the settings that differ between `before` and `after`.
    fn apply_diff(&mut self, before: &Self, after: &Self);
}

/// A setting that is parsed and replaced as a single value.
pub(super) trait LeafSetting: DeserializeOwned + Clone + PartialEq {}

impl<T: LeafSetting> SettingValue for T {
    fn read_leniently(&mut self, raw_value: &RawValue, field_path: &str, parse_warnings: &mut Vec<String>) {
        match raw_value.into_rust() {
            Ok(value) => *self = value,
            Err(_) => parse_warnings.push(format_invalid_value_warning(field_path, raw_value)),
        }
    }

    fn apply_diff(&mut self, before: &Self, after: &Self) {
        if before != after {
            self.clone_from(after);
        }
    }
}

/// Implements [`SettingValue`] for a struct of settings. Every field must be listed.
/// `older "key" => function` parses a key that only earlier format versions have.
macro_rules! impl_setting_value {
    ($type:ty: $($field:ident),+ $(; older $name:literal => $read_older:path)?) => {
        impl $crate::persistence::lenient_parsing::SettingValue for $type {
            fn read_leniently(&mut self, raw_value: &ron::value::RawValue, field_path: &str, parse_warnings: &mut Vec<String>) {
                $crate::persistence::lenient_parsing::for_each_field(raw_value, field_path, parse_warnings, |name, raw_value, field_path, parse_warnings| {
                    match name {
                        $(stringify!($field) => self.$field.read_leniently(raw_value, field_path, parse_warnings),)+
                        $($name => $read_older(self, raw_value, field_path, parse_warnings),)?
                        _ => parse_warnings.push(format!("`{field_path}` is not a setting")),
                    }
                });
            }

            fn apply_diff(&mut self, before: &Self, after: &Self) {
                let Self { $($field),+ } = self;
                $($field.apply_diff(&before.$field, &after.$field);)+
            }
        }
    };
}
pub(crate) use impl_setting_value;

/// Calls `read_field` with the name, value and dotted path of each field of the struct in `raw_value`.
pub(super) fn for_each_field(
    raw_value: &RawValue,
    field_path: &str,
    parse_warnings: &mut Vec<String>,
    mut read_field: impl FnMut(&str, &RawValue, &str, &mut Vec<String>),
) {
    let Ok(RawFields(fields)) = raw_value.into_rust() else {
        return parse_warnings.push(format_invalid_value_warning(field_path, raw_value));
    };
    for (name, value) in fields {
        let field_path = if field_path.is_empty() { name.into() } else { format!("{field_path}.{name}") };
        read_field(name, value, &field_path, parse_warnings);
    }
}

pub(super) fn format_invalid_value_warning(field_path: &str, raw_value: &RawValue) -> String {
    format!("`{field_path}: {}` is not understood", format_excerpt(raw_value.trim().get_ron()))
}

/// Parses `text` as a RON struct. If removing one line makes invalid text parse, skips that line with a warning.
pub(super) fn parse_struct_leniently(
    text: &str,
    parse_warnings: &mut Vec<String>,
) -> Result<Box<RawValue>, SpannedError> {
    let parse_struct =
        |text: &str| ron::from_str::<RawFields>(text).and_then(|_| RawValue::from_boxed_ron(text.into()));
    let error = match parse_struct(text) {
        Ok(raw_value) => return Ok(raw_value),
        Err(error) => error,
    };
    let lines: Vec<_> = text.lines().collect();
    // A missing comma is reported on the following line, so also try the line before the error.
    for line_number in [error.span.end.line, error.span.end.line - 1] {
        let Some(line) = line_number.checked_sub(1).and_then(|index| lines.get(index)) else { continue };
        if let Ok(raw_value) = parse_struct(&[&lines[..line_number - 1], &lines[line_number..]].concat().join("\n")) {
            let whitespace_hint = describe_unusual_whitespace(line)
                .map(|whitespace_description| format!(": it has {whitespace_description}"))
                .unwrap_or_default();
            parse_warnings.push(format!(
                "line {line_number}, `{}`, is not understood{whitespace_hint}",
                format_excerpt(line.trim())
            ));
            return Ok(raw_value);
        }
    }
    Err(error)
}

fn format_excerpt(text: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    sanitize_text(&text.chars().take(MAX_CHARACTERS).collect::<String>())
}

/// A struct's fields, as pairs of name and unparsed value.
struct RawFields<'a>(Vec<(&'a str, &'a RawValue)>);

impl<'de> Deserialize<'de> for RawFields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Settings", &[], RawFields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for RawFields<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a struct in parentheses")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
