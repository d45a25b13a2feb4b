//! Resolves each name that a pack references to its definition or file.

use std::collections::{BTreeMap, HashSet};

use super::{
    file_hints::{diagnose_file_extension, diagnose_misnamed_ron_file, normalize_base_name, suggest_missing_file_fix},
    media_index::{MediaIndex, MediaIndexEntry, SourcePriority},
};
use crate::{
    pack::{
        diagnostics::{Diagnostics, Span},
        parser::{
            id::{Catalog, NamedKind},
            inheritance::ParsedDefinitions,
            references::{NameReference, ReferenceRegistry},
            whitespace::describe_unusual_whitespace,
        },
        schema::{
            Action, EnemyDefinition, GroupIdMarker, ShotDefinition, SignalIdMarker, WaveDefinition,
            asset_kinds::get_asset_name,
        },
    },
    vfs::{FileTree, normalize_name},
};

/// Suggestions are no longer computed once there are this many diagnostics.
const MAX_SUGGESTIONS: usize = 200;
/// Each suggestion is compared with every name and file, so this budget gives a large pack fewer suggestions.
const MAX_SUGGESTION_COMPARISONS: usize = 200_000;

/// Builds a catalog for each kind of name, and reports undefined names.
pub(super) struct Linker<'a> {
    pub diagnostics: Diagnostics,
    pub references: ReferenceRegistry,
    /// The text of the files that did not parse. A name that occurs in it is not reported as unknown.
    pub unparsable_text: &'a str,
    /// The pack's files, which override built-in files of the same name.
    pub pack_files: &'a FileTree,
    pub built_in_files: &'a FileTree,
}

/// The suggestions to offer for an undefined name.
#[derive(Default)]
pub(super) struct SuggestionCandidates<'a> {
    pub names: Vec<&'a str>,
    /// An additional help message about a possible cause, such as a file that failed to load.
    pub extra_help: Option<String>,
}

impl Linker<'_> {
    /// Returns whether `name` occurs in quotes in a file that failed to parse, which may therefore define it.
    pub fn may_be_defined(&self, name: &str) -> bool {
        self.unparsable_text.contains(&format!("\"{name}\""))
    }

    /// Builds the catalog of a kind that is defined in RON, and reports duplicate and undefined names.
    pub fn link_definitions<T: NamedKind>(&mut self, definitions: ParsedDefinitions<T>) -> Catalog<T> {
        let mut definitions_by_index = BTreeMap::new();
        for (id, definition) in definitions {
            let previous_definition = definitions_by_index.insert(id.index, (id.span, definition));
            // `check_file_names` has already reported duplicate file names.
            if let Some((first_span, _)) = previous_definition
                && T::FILE_PATTERN.is_none()
            {
                self.report_duplicate_definition::<T>(first_span, id.span);
            }
        }
        let references_by_name = self.references.take_references(T::KIND_NAME).entries;
        let mut candidates = SuggestionCandidates::default();
        for (&index, (definition_span, _)) in &definitions_by_index {
            let mut references = references_by_name[index as usize].1.iter();
            candidates.names.extend(
                references
                    .find(|reference| reference.span == *definition_span)
                    .map(|reference| reference.spelling.as_str()),
            );
        }
        candidates.extra_help = diagnose_misnamed_ron_file(self.pack_files).filter(|_| T::FILE_PATTERN.is_none());

        let mut entries = Vec::new();
        let mut spans = Vec::new();
        for (index, (name, references)) in (0..).zip(&references_by_name) {
            let definition = definitions_by_index.remove(&index);
            if definition.is_none() && (T::FILE_PATTERN.is_some() || !self.may_be_defined(name)) {
                self.report_unknown_name::<T>(references, &candidates);
            }
            spans.push(definition.as_ref().map_or_else(Span::default, |&(span, _)| span));
            entries.push((name.clone(), definition.and_then(|(_, definition)| definition)));
        }
        Catalog { entries, definition_spans: spans }
    }

    /// Builds the catalog of group names. Several waves may define the same name.
    pub fn link_group_names(&mut self, waves: &ParsedDefinitions<WaveDefinition>) -> Catalog<GroupIdMarker> {
        let groups = waves.iter().filter_map(|(_, wave)| wave.as_ref()).flat_map(|wave| wave.groups.iter());
        let names: BTreeMap<_, _> = groups.filter_map(|group| group.name).map(|id| (id.index, id)).collect();
        self.link_definitions(names.into_values().map(|id| (id, Some(GroupIdMarker))).collect())
    }

    /// Reports the signals that conditions name and no action sends.
    pub fn link_signal_names(&mut self, enemies: &Catalog<EnemyDefinition>, shots: &Catalog<ShotDefinition>) {
        let enemy_actions = enemies.iter().flat_map(|(_, enemy)| enemy.iter_actions());
        let actions = enemy_actions.chain(shots.iter().flat_map(|(_, shot)| shot.iter_actions()));
        let names: BTreeMap<_, _> = actions
            .filter_map(|action| if let Action::Signal(id) = **action { Some((id.index, id)) } else { None })
            .collect();
        self.link_definitions(names.into_values().map(|id| (id, Some(SignalIdMarker))).collect());
    }

    /// Builds the catalog of an image or sound kind by calling `link_asset` with each name and its references.
    pub fn link_media<T: NamedKind>(
        &mut self,
        mut link_asset: impl FnMut(&mut Self, &str, &[NameReference]) -> Option<T>,
    ) -> Catalog<T> {
        let mut entries = Vec::new();
        for (name, references) in self.references.take_references(T::KIND_NAME).entries {
            let asset = link_asset(self, &name, &references);
            entries.push((name, asset));
        }
        Catalog { entries, definition_spans: Vec::new() }
    }

    /// Looks up the name of `references` in `media_index` and calls `load_asset`. Reports a failure of either.
    pub fn load_media<T: NamedKind, O, R>(
        &mut self,
        media_index: &MediaIndex<O>,
        references: &[NameReference],
        candidates: &SuggestionCandidates,
        load_asset: impl FnOnce(&O, SourcePriority) -> anyhow::Result<R>,
    ) -> Option<R> {
        let Some(media_entry) = media_index.get(&normalize_name(&references[0].spelling)) else {
            self.report_unknown_name::<T>(references, candidates);
            return None;
        };
        let asset = media_entry.resolve_origin().and_then(|origin| load_asset(origin, media_entry.priority));
        asset.map_err(|error| self.report_unusable_file(media_entry, references, &error)).ok()
    }

    /// Warns about each file that is named like a built-in asset, but does not override it because of its extension.
    pub fn check_built_in_overrides<T: NamedKind>(&mut self, is_overridden: impl Fn(&str) -> bool) {
        let Some(file_pattern) = T::FILE_PATTERN else { return };
        let built_in_names: HashSet<_> = self.built_in_files.files.iter().filter_map(get_asset_name::<T>).collect();
        for file in &self.pack_files.files {
            let Some(hint) = diagnose_file_extension(file, file_pattern) else { continue };
            let name = normalize_base_name(&file.name);
            let is_direct_child = file.name.matches('/').count() == 1;
            if is_direct_child && built_in_names.contains(name.as_str()) && !is_overridden(&name) {
                let span = self.diagnostics.add_file(&file.path, None);
                self.diagnostics
                    .add_warning(span, format!("this file does not replace the built-in {} `{name}`", T::KIND_NAME))
                    .add_help(hint);
            }
        }
    }

    /// Reports a name that is defined twice. `first_span` and `second_span` cover the name in each definition.
    pub fn report_duplicate_definition<T: NamedKind>(&mut self, first_span: Span, second_span: Span) {
        let name = self.diagnostics.get_span_text(second_span).to_owned();
        let first_path = self.diagnostics.get_file_path(first_span).to_owned();
        let diagnostic =
            self.diagnostics.add_error(second_span, format!("the {} {name} is defined twice", T::KIND_NAME));
        diagnostic.add_help(format!("the other definition is in {first_path}"));
    }

    /// Reports `error` at the first explicit reference to the file, or else at the file itself.
    fn report_unusable_file<O>(
        &mut self,
        media_entry: &MediaIndexEntry<O>,
        references: &[NameReference],
        error: &anyhow::Error,
    ) {
        let message = format!("cannot use {}: {error:#}", media_entry.path.display());
        if let Some(reference) = references.iter().find(|reference| reference.span != Span::default()) {
            self.diagnostics.add_error(reference.span, message);
        } else {
            self.diagnostics.add_file_error(media_entry.path, message);
        }
    }

    /// Reports each of the `references` to an undefined name, with suggestions.
    fn report_unknown_name<T: NamedKind>(&mut self, references: &[NameReference], candidates: &SuggestionCandidates) {
        let suggestion_budget = MAX_SUGGESTION_COMPARISONS / (1 + candidates.names.len() + self.pack_files.files.len());
        for NameReference { spelling, span } in references {
            let should_suggest = self.diagnostics.len() < suggestion_budget.clamp(3, MAX_SUGGESTIONS);
            let is_plain_name = !spelling.contains(['.', '\\']);
            let missing_file_suffix = T::FILE_PATTERN.filter(|_| is_plain_name).map(|file_pattern| {
                let relative_name = spelling.trim_start_matches(&format!("{}/", file_pattern.directory));
                format!(": there is no {}/{relative_name}.{}", file_pattern.directory, file_pattern.extensions[0])
            });
            let diagnostic = self.diagnostics.add_error(
                *span,
                format!("unknown {} `{spelling}`{}", T::KIND_NAME, missing_file_suffix.unwrap_or_default()),
            );
            if !should_suggest {
                continue;
            }
            if let Some(whitespace_description) = describe_unusual_whitespace(spelling) {
                diagnostic.add_help(format!("this name contains {whitespace_description}"));
            }
            match T::FILE_PATTERN.and_then(|file_pattern| {
                suggest_missing_file_fix(spelling, file_pattern, self.pack_files, &candidates.names)
            }) {
                Some(hint) => diagnostic.add_help(hint),
                None => diagnostic.suggest_alternatives(spelling, candidates.names.iter().copied()),
            }
            if let Some(extra_help) = &candidates.extra_help {
                diagnostic.add_help(extra_help);
            }
        }
    }
}
