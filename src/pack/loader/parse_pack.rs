//! Parses the RON files of a pack.

use ron::value::RawValue;
use serde::{Deserialize, de};

use super::locate::MANIFEST_FILE_NAME;
use crate::{
    pack::{
        diagnostics::Span,
        limits::{MAX_PACK_RON_BYTES, MAX_RON_FILE_BYTES, consume_budget},
        parser::{
            containers::{UnparsedMapEntries, UnparsedRon},
            id::Id,
            inheritance::{DefinitionCollector, DerivedDefinitionSet, ParsedDefinitions},
            reader::{self, SourceFileHandle},
            source_map::{SourceMap, SourceText, normalize_line_endings},
            syntax,
        },
        schema::{
            EnemyDefinition, GunDefinition, ItemDefinition, PACK_FORMAT_VERSION, PackManifest, PartDefinition,
            PathDefinition, ShotDefinition, SpriteDefinition, WaveDefinition,
            asset_kinds::{BACKGROUND_FILES, SOUND_FILES, SPRITE_FILES, WAVE_FILES, get_asset_name},
        },
    },
    vfs::{File, FileTree},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions<'a> {
    #[serde(borrow)]
    sprites: UnparsedMapEntries<'a>,
    enemies: UnparsedMapEntries<'a>,
    shots: UnparsedMapEntries<'a>,
    guns: UnparsedMapEntries<'a>,
    paths: UnparsedMapEntries<'a>,
    items: UnparsedMapEntries<'a>,
    ship_parts: UnparsedMapEntries<'a>,
}

/// The parsed contents of a pack's RON files, before linking.
#[derive(Default)]
pub(super) struct ParsedPack {
    pub manifest: Option<PackManifest>,
    pub waves: ParsedDefinitions<WaveDefinition>,
    pub sprites: ParsedDefinitions<SpriteDefinition>,
    pub enemies: ParsedDefinitions<EnemyDefinition>,
    pub shots: ParsedDefinitions<ShotDefinition>,
    pub guns: ParsedDefinitions<GunDefinition>,
    pub paths: ParsedDefinitions<PathDefinition>,
    pub items: ParsedDefinitions<ItemDefinition>,
    pub ship_parts: ParsedDefinitions<PartDefinition>,
    pub derived_definitions: DerivedDefinitionSet,
    pub source_map: SourceMap,
    /// The text of the files that failed to parse, which may define names that appear to be undefined.
    pub unparsable_text: String,
}

impl ParsedPack {
    /// Parses every RON file. Diagnostics and name references accumulate in the `ParseContext` of `reader`.
    pub fn parse(file_tree: &FileTree) -> Self {
        let mut bytes_read = 0;
        let decoded_files = decode_ron_files(file_tree, &mut bytes_read);
        let mut parsed_pack = Self::default();
        let mut sprites = DefinitionCollector::new("Sprite");
        let mut enemies = DefinitionCollector::new("Enemy");
        let mut shots = DefinitionCollector::new("Shot");
        let mut guns = DefinitionCollector::new("Gun");
        let mut paths = DefinitionCollector::new("Path");
        let mut items = DefinitionCollector::new("Item");
        let mut ship_parts = DefinitionCollector::new("ShipPart");

        for (file, file_handle, text) in &decoded_files {
            file_handle.make_current();
            let source = UnparsedRon(text);
            if file.normalized_name == MANIFEST_FILE_NAME {
                parsed_pack.manifest = source.parse();
            } else if let Some(name) = get_asset_name::<WaveDefinition>(file) {
                parsed_pack.add_wave(name, file_handle.start_span, text);
            } else if let Some(definitions) = source.parse::<Definitions>() {
                parsed_pack.report_unknown_sections(text);
                sprites.add_definitions(definitions.sprites);
                enemies.add_definitions(definitions.enemies);
                shots.add_definitions(definitions.shots);
                guns.add_definitions(definitions.guns);
                paths.add_definitions(definitions.paths);
                items.add_definitions(definitions.items);
                ship_parts.add_definitions(definitions.ship_parts);
            } else {
                parsed_pack.unparsable_text += text;
            }
        }
        parsed_pack.sprites = sprites.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.enemies = enemies.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.shots = shots.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.guns = guns.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.paths = paths.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.items = items.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        parsed_pack.ship_parts = ship_parts.resolve_inheritance(&mut bytes_read, &mut parsed_pack.derived_definitions);
        check_gun_payloads(&mut parsed_pack.guns);
        check_file_names(file_tree);
        for (file, file_handle, text) in decoded_files {
            parsed_pack.source_map.0.insert(
                file_handle.start_span.file_index,
                SourceText { relative_path: file.name.clone(), path: file.path.clone(), text },
            );
        }
        parsed_pack
    }

    /// Reports the unknown fields of a file of definitions. `deny_unknown_fields` would hide the errors in the others.
    fn report_unknown_sections(&mut self, text: &str) {
        const SECTION_NAMES: &[&str] = &["sprites", "enemies", "shots", "guns", "paths", "items", "ship_parts"];
        let fields = syntax::split_struct_fields("Definitions", text).unwrap_or_default();
        for (name, value) in fields.into_iter().filter(|(name, _)| !SECTION_NAMES.contains(name)) {
            let error = ron::Error::NoSuchStructField { expected: SECTION_NAMES, found: name.into(), outer: None };
            reader::report_ron_error::<de::value::Error>(error, name, text);
            self.unparsable_text += value;
        }
    }

    fn add_wave(&mut self, name: &str, start_span: Span, text: &str) {
        let id = reader::with_context(|context| Id::register_reference(&mut context.references, name, start_span));
        let wave: Option<WaveDefinition> = UnparsedRon(text).parse();
        if wave.is_none() {
            self.unparsable_text += text;
        }
        self.waves.push((id, wave));
    }
}

/// Reads and decodes each RON file, and reports those that cannot be read.
fn decode_ron_files<'a>(file_tree: &'a FileTree, bytes_read: &mut usize) -> Vec<(&'a File, SourceFileHandle, String)> {
    let mut decoded_files = Vec::new();
    // Read the manifest first: its `format` determines whether the other files can be parsed.
    let non_manifest_files = file_tree.files.iter().filter(|file| file.normalized_name != MANIFEST_FILE_NAME);
    let files = file_tree.get_file(MANIFEST_FILE_NAME).into_iter().chain(non_manifest_files);
    for file in files.filter(|file| file.extension() == "ron" || is_symlinked_asset_directory(file)) {
        let bytes = match file.read(MAX_RON_FILE_BYTES) {
            Ok(bytes) => bytes,
            Err(error) => {
                reader::report_file_error(&file.path, format!("cannot read this file: {error}"));
                continue;
            }
        };
        if let Err(error) = consume_budget(bytes_read, bytes.len(), MAX_PACK_RON_BYTES, "bytes of RON") {
            reader::report_file_error(&file.path, error);
            break;
        }
        // This decodes UTF-16 too, if the file starts with its byte-order mark.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = normalize_line_endings(&text);
        let file_handle = SourceFileHandle::new(&file.path, &text);
        if is_malformed && let Some(invalid_text) = text.matches(char::REPLACEMENT_CHARACTER).next() {
            reader::report_error(invalid_text, "this is not UTF-8 or UTF-16 text: save the file as UTF-8");
        }
        if file.normalized_name == MANIFEST_FILE_NAME && report_unsupported_format(&text) {
            break;
        }
        decoded_files.push((file, file_handle, text));
    }
    decoded_files
}

/// Returns whether `file` is a symlink in place of an asset directory. Reading it reports an error, whereas skipping
/// it would silently load the built-in assets, or no waves.
fn is_symlinked_asset_directory(file: &File) -> bool {
    file.is_symlink()
        && [WAVE_FILES, SPRITE_FILES, BACKGROUND_FILES, SOUND_FILES]
            .iter()
            .any(|file_pattern| file_pattern.directory == file.normalized_name)
}

/// Reports each gun that does not have exactly one payload, and removes its definition.
fn check_gun_payloads(guns: &mut ParsedDefinitions<GunDefinition>) {
    for (id, gun) in guns {
        if gun.take_if(|gun| gun.iter_payloads().count() != 1).is_some() {
            reader::with_context(|context| {
                let diagnostic =
                    context.diagnostics.add_error(id.span, "a gun needs exactly one of `shot`, `beam` and `spawn`");
                diagnostic.add_help("to clear a field inherited through `like`, write `shot: None`, for example");
            });
        }
    }
}

/// Reports a missing manifest, and RON files whose names collide on some file systems.
fn check_file_names(file_tree: &FileTree) {
    if file_tree.get_file(MANIFEST_FILE_NAME).is_none() {
        reader::report_file_error(MANIFEST_FILE_NAME.as_ref(), "the pack's manifest file is missing");
    }
    for pair in file_tree
        .files
        .windows(2)
        .filter(|pair| pair[0].normalized_name == pair[1].normalized_name && pair[0].extension() == "ron")
    {
        let message = format!("this path differs from {} only in letter case or accents", pair[0].path.display());
        reader::report_file_error(&pair[1].path, message);
    }
}

/// Reports an error and returns `true` if the manifest's `format` exceeds `PACK_FORMAT_VERSION`. Parses only that
/// field, since a newer pack may use fields and variants that this version does not know.
fn report_unsupported_format(text: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(rename = "Pack")]
    struct ManifestFormatHeader<'a> {
        #[serde(borrow)]
        format: &'a RawValue,
    }
    let Ok(ManifestFormatHeader { format }) = reader::create_ron_options().from_str(text) else { return false };
    let Some(format_version) =
        format.into_rust::<u64>().ok().filter(|&format_version| format_version > PACK_FORMAT_VERSION.into())
    else {
        return false;
    };
    let message = format!(
        "this pack has format {format_version}, which is too new: this version of the game reads format {PACK_FORMAT_VERSION}"
    );
    reader::report_error(format.trim().get_ron(), message);
    true
}
