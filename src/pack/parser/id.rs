//! Typed ids for names, and the catalogs that map them to definitions.

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ops::Index,
};

use serde::{Deserialize, Deserializer};

use super::{
    reader,
    references::{NameReference, ReferenceRegistry},
    short_text::ShortText,
};
use crate::{
    pack::diagnostics::Span,
    vfs::{File, normalize_name},
};

/// A kind of definition or asset that has its own namespace.
pub trait NamedKind {
    /// The kind's name in diagnostics, such as "enemy".
    const KIND_NAME: &str;
    /// The location of the kind's files, if its names come from file names.
    const FILE_PATTERN: Option<FilePattern>;
}

/// The directory and extensions of the files of one kind.
#[derive(Clone, Copy)]
pub struct FilePattern {
    /// The directory, relative to the pack's root.
    pub directory: &'static str,
    /// The supported extensions, the most common first.
    pub extensions: &'static [&'static str],
}

impl FilePattern {
    /// Returns the path of `file` relative to `directory`, without its extension, if it matches the pattern.
    pub(in crate::pack) fn match_stem(self, file: &File) -> Option<&str> {
        file.match_stem(self.directory, self.extensions)
    }
}

/// A name, stored as an index into a [`Catalog`]. In a [`Pack`](crate::pack::Pack), every id has a definition.
pub struct Id<T> {
    pub(in crate::pack) index: u32,
    pub(crate) span: Span,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    /// Returns the index of the id, in the order of [`Catalog::iter`].
    pub fn index(self) -> u32 {
        self.index
    }

    fn new(index: u32, span: Span) -> Self {
        Self { index, span, kind: PhantomData }
    }
}

impl<T: NamedKind> Id<T> {
    /// Records a reference to `name` and returns its id. Names of files are case-insensitive.
    pub(in crate::pack) fn register_reference(references: &mut ReferenceRegistry, name: &str, span: Span) -> Self {
        let key = if T::FILE_PATTERN.is_some() { normalize_name(name) } else { name.into() };
        Self::new(references.add_reference(T::KIND_NAME, key, NameReference { spelling: name.into(), span }), span)
    }

    /// Records a reference to `name` that has no source span, such as a default value.
    pub(in crate::pack) fn from_default_name(name: &str) -> Self {
        reader::with_context(|context| Self::register_reference(&mut context.references, name, Span::default()))
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.index)
    }
}

impl<'de, T: NamedKind> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let source = reader::read_raw_value(deserializer)?;
        let name = ShortText::parse(source)?;
        Ok(reader::with_context(|context| {
            let span = context.compute_span(source);
            Self::register_reference(&mut context.references, &name, span)
        }))
    }
}

/// A pack's definitions or assets of one kind, indexed by [`Id`].
#[derive(Debug)]
pub struct Catalog<T> {
    /// Each name with its definition, which is `None` only while a pack with errors is being checked.
    pub(in crate::pack) entries: Vec<(String, Option<T>)>,
    /// The span of each definition. Empty for kinds that are not defined in RON.
    pub(in crate::pack) definition_spans: Vec<Span>,
}

impl<T> Catalog<T> {
    pub(crate) fn get(&self, id: Id<T>) -> Option<&T> {
        self.entries[id.index as usize].1.as_ref()
    }

    /// Returns the name of `id`, in lower case if it names a file.
    pub fn get_name(&self, id: Id<T>) -> &str {
        &self.entries[id.index as usize].0
    }

    /// Returns the span at which the definition of `id` begins, if it is defined in RON.
    pub fn get_definition_span(&self, id: Id<T>) -> Option<Span> {
        self.definition_spans.get(id.index as usize).copied()
    }

    /// Returns the id with exactly this `name`, by linear search.
    pub fn find_id(&self, name: &str) -> Option<Id<T>> {
        self.iter().map(|(id, _)| id).find(|&id| self.get_name(id) == name)
    }

    /// Iterates over the ids and their definitions, in order of first reference.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        (0..)
            .zip(&self.entries)
            .filter_map(|(index, (_, definition))| Some((Id::new(index, Span::default()), definition.as_ref()?)))
    }
}

impl<T> FromIterator<(String, T)> for Catalog<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(named_definitions: I) -> Self {
        Self {
            entries: named_definitions.into_iter().map(|(name, definition)| (name, Some(definition))).collect(),
            definition_spans: Vec::new(),
        }
    }
}

impl<T> Index<Id<T>> for Catalog<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("every id in a validated pack has a definition")
    }
}
