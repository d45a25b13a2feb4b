//! Containers that validate their contents during deserialization, and continue after an error to report the rest.

use std::{
    collections::HashSet,
    fmt,
    hash::Hash,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Visitor},
};

use super::reader;
use crate::pack::{
    diagnostics::Span,
    limits::{MAX_ENEMIES_PER_WAVE, MAX_LIST_LENGTH},
};

/// A value with its source span, for lint diagnostics and for mouse editing in the editor.
#[derive(Debug, Default)]
pub struct Spanned<T> {
    value: T,
    /// The source span. `Span::default()` if the value was omitted.
    pub span: Span,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Spanned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = reader::read_raw_value(deserializer)?;
        let value = reader::parse_value::<T, D::Error>(text)?;
        let span = reader::with_context(|context| context.compute_span(text));
        Ok(Self { value, span })
    }
}

/// The source text of a value. It is parsed separately, so that its errors do not hide those of its siblings.
pub(in crate::pack) struct UnparsedRon<'de>(pub &'de str);

impl<'de> Deserialize<'de> for UnparsedRon<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        reader::read_raw_value(deserializer).map(Self)
    }
}

impl<'de> UnparsedRon<'de> {
    /// Parses the text. On failure, records a diagnostic and returns `None`.
    pub fn parse<T: Deserialize<'de>>(&self) -> Option<T> {
        reader::parse_value::<T, de::value::Error>(self.0).ok()
    }
}

/// A list of `MIN` to `MAX` items.
#[derive(Debug)]
pub struct LengthCheckedList<T, const MIN: usize, const MAX: usize>(Vec<T>);

/// A list of at least one item, so index 0 is always valid.
pub type NonEmptyList<T, const MAX: usize = MAX_ENEMIES_PER_WAVE> = LengthCheckedList<T, 1, MAX>;

/// A list of at most `MAX_LIST_LENGTH` items, for data that thousands of enemies may iterate on every tick.
pub type BoundedList<T> = LengthCheckedList<T, 0, MAX_LIST_LENGTH>;

impl<T, const MAX: usize> NonEmptyList<T, MAX> {
    /// Creates a list for a hard-coded default. Does not check the length against `MAX`.
    pub fn new(first: T, rest: impl IntoIterator<Item = T>) -> Self {
        Self([first].into_iter().chain(rest).collect())
    }
}

impl<T, const MAX: usize> Default for LengthCheckedList<T, 0, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> From<Vec<T>> for BoundedList<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items)
    }
}

impl<T, const MIN: usize, const MAX: usize> Deref for LengthCheckedList<T, MIN, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const MIN: usize, const MAX: usize> IntoIterator for LengthCheckedList<T, MIN, MAX> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T, const MIN: usize, const MAX: usize> IntoIterator for &'a LengthCheckedList<T, MIN, MAX> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'de, T: Deserialize<'de>, const MIN: usize, const MAX: usize> Deserialize<'de> for LengthCheckedList<T, MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = Vec::<UnparsedRon>::deserialize(deserializer)?;
        if items.len() < MIN {
            return Err(de::Error::custom("this list cannot be empty"));
        }
        if let Some(first_excess_item) = items.get(MAX) {
            reader::report_error(first_excess_item.0, format!("this list exceeds the limit of {MAX} items"));
            return Err(reader::create_already_reported_error());
        }
        // Parse every item before failing, so that the errors of all items are reported.
        let items: Vec<_> = items.iter().map(UnparsedRon::parse).collect();
        items.into_iter().collect::<Option<_>>().map(Self).ok_or_else(reader::create_already_reported_error)
    }
}

/// A list of at least one item. A single item needs no brackets.
#[derive(Debug)]
pub struct OneOrMore<T, const MAX: usize>(NonEmptyList<T, MAX>);

impl<T, const MAX: usize> Deref for OneOrMore<T, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for OneOrMore<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = reader::read_raw_value(deserializer)?;
        if text.starts_with('[') {
            reader::parse_value(text).map(Self)
        } else {
            reader::parse_value(text).map(|single_item| Self(NonEmptyList::new(single_item, [])))
        }
    }
}

/// The entries of a map in source order, including duplicate keys.
#[derive(Default)]
pub(in crate::pack) struct UnparsedMapEntries<'de>(pub Vec<(UnparsedRon<'de>, UnparsedRon<'de>)>);

impl<'de: 'a, 'a> Deserialize<'de> for UnparsedMapEntries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct MapEntriesVisitor<'a>(PhantomData<&'a ()>);
        impl<'de: 'a, 'a> Visitor<'de> for MapEntriesVisitor<'a> {
            type Value = UnparsedMapEntries<'a>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a map in braces")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<UnparsedMapEntries<'a>, A::Error> {
                let mut pairs = Vec::new();
                while let Some(pair) = map.next_entry::<UnparsedRon<'de>, UnparsedRon<'de>>()? {
                    pairs.push(pair);
                }
                Ok(UnparsedMapEntries(pairs))
            }
        }
        deserializer.deserialize_map(MapEntriesVisitor(PhantomData))
    }
}

/// A non-empty map with unique keys, sorted by key.
#[derive(Debug)]
pub struct SortedMap<K, V>(Vec<(K, V)>);

impl<K: Ord, V> SortedMap<K, V> {
    /// Returns the value for exactly `key`, if any.
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.binary_search_by(|(entry_key, _)| entry_key.cmp(key)).ok().map(|index| &self.0[index].1)
    }
}

impl<K, V> Deref for SortedMap<K, V> {
    type Target = [(K, V)];

    fn deref(&self) -> &[(K, V)] {
        &self.0
    }
}

impl<'de, K, V> Deserialize<'de> for SortedMap<K, V>
where
    K: Deserialize<'de> + Ord + Copy + Hash,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let UnparsedMapEntries(pairs) = UnparsedMapEntries::<'de>::deserialize(deserializer)?;
        if pairs.is_empty() {
            return Err(de::Error::custom("this map cannot be empty"));
        }
        let mut seen_keys = HashSet::new();
        let mut entries: Vec<(K, V)> = Vec::new();
        for (key_text, value_text) in &pairs {
            let key: Option<K> = key_text.parse();
            if let Some(key) = key
                && !seen_keys.insert(key)
            {
                reader::report_error(key_text.0, format!("the key {} is repeated", key_text.0));
            }
            let value: Option<V> = value_text.parse();
            if let (Some(key), Some(value)) = (key, value) {
                entries.push((key, value));
            }
        }
        // Each missing entry failed to parse, and has been reported.
        if entries.len() < pairs.len() {
            return Err(reader::create_already_reported_error());
        }
        entries.sort_by_key(|&(key, _)| key);
        Ok(Self(entries))
    }
}
