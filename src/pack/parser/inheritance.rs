//! Parses definitions and resolves `like`, by which a definition inherits the fields that it does not set.

use std::{
    collections::{HashMap, HashSet},
    slice,
};

use serde::{
    Deserialize,
    de::{
        DeserializeSeed, IntoDeserializer, MapAccess,
        value::{self, MapAccessDeserializer},
    },
};

use super::{
    containers::{UnparsedMapEntries, UnparsedRon},
    error_hints::LIKE_FIELD_NAME,
    id::{Id, NamedKind},
    reader::{self, SourceFileHandle},
    syntax,
};
use crate::pack::limits::{MAX_PACK_RON_BYTES, MAX_REFERENCE_CHAIN_LENGTH, consume_budget};

/// Ids with their definitions. A definition is `None` if it has an error.
pub(in crate::pack) type ParsedDefinitions<T> = Vec<(Id<T>, Option<T>)>;

/// The definitions that use `like`. They may inherit fields that have no effect, so those lints skip them.
#[derive(Default)]
pub(in crate::pack) struct DerivedDefinitionSet(HashSet<(&'static str, u32)>);

impl DerivedDefinitionSet {
    pub fn contains<T: NamedKind>(&self, id: Id<T>) -> bool {
        self.0.contains(&(T::KIND_NAME, id.index))
    }
}

/// A slice of source text, and the file that contains it.
#[derive(Clone, Copy)]
struct SourceSlice<'a> {
    file: SourceFileHandle,
    text: &'a str,
}

#[derive(Clone, Copy)]
struct UnparsedField<'a> {
    name: &'a str,
    value: SourceSlice<'a>,
}

/// Collects the definitions of one kind. Those that use `like` are deferred until every file has been read.
pub(in crate::pack) struct DefinitionCollector<'a, T> {
    /// The optional struct name in RON, as in `Enemy(…)`.
    struct_name: &'static str,
    parsed_definitions: ParsedDefinitions<T>,
    sources_by_id: HashMap<Id<T>, SourceSlice<'a>>,
    pending_derived: Vec<(Id<T>, SourceSlice<'a>)>,
}

impl<'a, T: NamedKind + Deserialize<'a>> DefinitionCollector<'a, T> {
    pub fn new(struct_name: &'static str) -> Self {
        Self { struct_name, parsed_definitions: Vec::new(), sources_by_id: HashMap::new(), pending_derived: Vec::new() }
    }

    /// Adds the definitions in `entries`, which must come from the current file.
    pub fn add_definitions(&mut self, entries: UnparsedMapEntries<'a>) {
        let file = reader::with_context(|context| context.current_file);
        for (name, unparsed_definition) in &entries.0 {
            let Some(id) = name.parse::<Id<T>>() else { continue };
            let definition_source = SourceSlice { file, text: unparsed_definition.0 };
            self.sources_by_id.insert(id, definition_source);
            // The substring search avoids parsing most definitions twice.
            if unparsed_definition.0.contains(LIKE_FIELD_NAME)
                && self.parse_fields(definition_source).iter().any(|field| field.name == LIKE_FIELD_NAME)
            {
                self.pending_derived.push((id, definition_source));
            } else {
                self.parsed_definitions.push((id, unparsed_definition.parse()));
            }
        }
    }

    /// Parses the deferred definitions, adds their ids to `derived_definitions`, and returns all definitions.
    /// `bytes_read` is the pack's RON total. A base definition counts again each time that it is inherited.
    pub fn resolve_inheritance(
        mut self,
        bytes_read: &mut usize,
        derived_definitions: &mut DerivedDefinitionSet,
    ) -> ParsedDefinitions<T> {
        for &(id, definition_source) in &self.pending_derived {
            let parsed_definition = self
                .merge_inherited_fields(id, definition_source, bytes_read)
                .and_then(|fields| deserialize_merged_fields(&fields, definition_source));
            self.parsed_definitions.push((id, parsed_definition));
            derived_definitions.0.insert((T::KIND_NAME, id.index));
        }
        self.parsed_definitions
    }

    /// Returns the fields of `definition_source`, followed by those that it inherits along its `like` chain.
    fn merge_inherited_fields(
        &self,
        id: Id<T>,
        definition_source: SourceSlice<'a>,
        bytes_read: &mut usize,
    ) -> Option<Vec<UnparsedField<'a>>> {
        let mut fields: Vec<UnparsedField> = Vec::new();
        let mut inheritance_chain = vec![id];
        let mut current_fields = self.parse_fields(definition_source);
        loop {
            let mut base_reference = None;
            if let Some(index) = current_fields.iter().position(|field| field.name == LIKE_FIELD_NAME) {
                base_reference = Some(current_fields.remove(index).value);
            }
            current_fields.retain(|field| fields.iter().all(|existing_field| existing_field.name != field.name));
            fields.append(&mut current_fields);
            let Some(base_reference) = base_reference else { return Some(fields) };

            base_reference.file.make_current();
            let base_id = UnparsedRon(base_reference.text).parse::<Id<T>>()?;
            // The linker reports an undefined `base_id`.
            let base_source = *self.sources_by_id.get(&base_id)?;
            let error_message = if inheritance_chain.contains(&base_id) {
                Some(format!("`like` forms a cycle: this {} inherits from itself", T::KIND_NAME))
            } else if inheritance_chain.len() > MAX_REFERENCE_CHAIN_LENGTH {
                Some(format!(
                    "this chain of `like` references exceeds the limit of {MAX_REFERENCE_CHAIN_LENGTH} definitions"
                ))
            } else {
                consume_budget(bytes_read, base_source.text.len(), MAX_PACK_RON_BYTES, "bytes of RON")
                    .err()
                    .map(|error| error.to_string())
            };
            if let Some(error_message) = error_message {
                reader::report_error(base_reference.text, error_message);
                return None;
            }
            inheritance_chain.push(base_id);
            current_fields = self.parse_fields(base_source);
        }
    }

    /// Returns the fields of `definition_source`, or none if it is not a struct. The full parse reports that error.
    fn parse_fields(&self, definition_source: SourceSlice<'a>) -> Vec<UnparsedField<'a>> {
        let fields = syntax::split_struct_fields(self.struct_name, definition_source.text).into_iter().flatten();
        fields.map(|(name, text)| UnparsedField { name, value: SourceSlice { text, ..definition_source } }).collect()
    }
}

/// Deserializes `fields`, which may come from several definitions, as one struct.
fn deserialize_merged_fields<'a, T: Deserialize<'a>>(
    fields: &[UnparsedField<'a>],
    definition_source: SourceSlice,
) -> Option<T> {
    let field_access = MergedFieldAccess { remaining_fields: fields.iter(), current_value: None };
    let parsed_definition = T::deserialize(MapAccessDeserializer::new(field_access));
    definition_source.file.make_current();
    parsed_definition
        .map_err(|error| {
            reader::report_ron_error::<value::Error>(error, definition_source.text, definition_source.text)
        })
        .ok()
}

/// A `MapAccess` over merged fields. It makes each field's source file current before parsing the field.
struct MergedFieldAccess<'f, 'a> {
    remaining_fields: slice::Iter<'f, UnparsedField<'a>>,
    current_value: Option<SourceSlice<'a>>,
}

impl<'a> MapAccess<'a> for MergedFieldAccess<'_, 'a> {
    type Error = ron::Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> ron::Result<Option<S::Value>> {
        let Some(&UnparsedField { name, value }) = self.remaining_fields.next() else { return Ok(None) };
        self.current_value = Some(value);
        value.file.make_current();
        seed.deserialize(name.into_deserializer())
            .map(Some)
            .map_err(|error| reader::report_ron_error(error, name, name))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> ron::Result<S::Value> {
        reader::parse_value_with_seed(self.current_value.expect("`next_key_seed` is called first").text, seed)
    }
}
