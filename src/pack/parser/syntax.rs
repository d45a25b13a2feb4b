//! Splits RON values into slices of the source text, from which spans can be computed.

use std::fmt;

use serde::{
    Deserializer,
    de::{DeserializeSeed, MapAccess, Visitor},
};

use super::{containers::UnparsedRon, reader};

/// Returns the field names and values of a struct, optionally named `struct_name`. `None` for any other value.
pub(crate) fn split_struct_fields<'a>(struct_name: &'static str, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    reader::create_ron_options().from_str_seed(text, StructFieldsVisitor(struct_name)).ok()
}

/// Returns the two values of `(x, y)` or `Line(x, y)`.
pub(crate) fn split_pair(text: &str) -> Option<[&str; 2]> {
    let (UnparsedRon(x), UnparsedRon(y)) = reader::create_ron_options().from_str(strip_type_name(text)).ok()?;
    Some([x, y])
}

/// Removes the struct or variant name before the opening bracket of `text`.
pub(crate) fn strip_type_name(text: &str) -> &str {
    text.trim_start_matches(char::is_alphabetic)
}

struct StructFieldsVisitor(&'static str);

impl<'a> DeserializeSeed<'a> for StructFieldsVisitor {
    type Value = Vec<(&'a str, &'a str)>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_struct(self.0, &[], self)
    }
}

impl<'a> Visitor<'a> for StructFieldsVisitor {
    type Value = Vec<(&'a str, &'a str)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a record")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, UnparsedRon(text))) = map.next_entry()? {
            fields.push((name, text));
        }
        Ok(fields)
    }
}
