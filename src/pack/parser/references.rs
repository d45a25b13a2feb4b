//! Records each reference to a name while a pack is parsed.

use std::collections::HashMap;

use crate::pack::diagnostics::Span;

/// One reference to a name.
pub(in crate::pack) struct NameReference {
    /// The name as written, before normalization.
    pub spelling: String,
    /// The source span. `Span::default()` for an implicit reference, such as a default value.
    pub span: Span,
}

/// The referenced names of one kind, in order of first reference.
#[derive(Default)]
pub(in crate::pack) struct NameReferenceTable {
    /// Each name, with all references to it.
    pub entries: Vec<(String, Vec<NameReference>)>,
    indices_by_name: HashMap<String, u32>,
}

/// The reference table of each kind, keyed by `NamedKind::KIND_NAME`.
#[derive(Default)]
pub(in crate::pack) struct ReferenceRegistry(HashMap<&'static str, NameReferenceTable>);

impl ReferenceRegistry {
    /// Records `reference`, and returns the index of `name` within the table of `kind`.
    pub fn add_reference(&mut self, kind: &'static str, name: String, reference: NameReference) -> u32 {
        let NameReferenceTable { entries, indices_by_name } = self.0.entry(kind).or_default();
        let index = match indices_by_name.get(&name).copied() {
            Some(index) => index,
            None => {
                let index = entries.len() as u32;
                indices_by_name.insert(name.clone(), index);
                entries.push((name, Vec::new()));
                index
            }
        };
        entries[index as usize].1.push(reference);
        index
    }

    pub fn is_referenced(&self, kind: &str, name: &str) -> bool {
        self.0.get(kind).is_some_and(|table| table.indices_by_name.contains_key(name))
    }

    pub fn take_references(&mut self, kind: &str) -> NameReferenceTable {
        self.0.remove(kind).unwrap_or_default()
    }
}
