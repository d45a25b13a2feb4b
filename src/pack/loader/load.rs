//! Loads a pack: parses its RON, links the names and assets that it references, and runs the lints.

use std::{collections::HashSet, sync::Arc};

use super::{
    link_images::{link_backgrounds, link_sprites},
    link_sounds::link_sounds,
    linker::Linker,
    locate::PackSource,
    parse_pack::ParsedPack,
};
use crate::{
    pack::{
        diagnostics::Diagnostics,
        lint,
        media::{ImageBudget, sprite::SpriteStrip},
        parser::{
            id::{Catalog, Id, NamedKind},
            reader::{self, ParseContext},
        },
        schema::{ColliderDefinition, EnemyDefinition, PackManifest, WaveDefinition, asset_kinds::get_asset_name},
        validated_pack::{Pack, Stage},
    },
    vfs::{self, FileTree, normalize_name},
};

/// The result of [`load_and_validate_pack`] for a pack with no errors.
pub struct LoadedPack {
    /// The validated pack, shared by all games that use it.
    pub pack: Arc<Pack>,
    /// The stage index of [`PackSource::requested_file`], if that is a wave file.
    pub requested_stage_index: Option<usize>,
    /// The warnings, which do not prevent the pack from being played.
    pub warnings: Diagnostics,
}

/// Loads and validates a pack. The game, the commands, hot reloading and the tests all use this function.
pub fn load_and_validate_pack(source: &PackSource) -> Result<LoadedPack, Diagnostics> {
    let built_in_files = load_built_in_files()?;
    let parsed_pack = ParsedPack::parse(&source.file_tree);
    let mut linker = create_linker(source, &built_in_files, &parsed_pack.unparsable_text);

    let mut budget = ImageBudget::default();
    let sprites = link_sprites(&mut linker, parsed_pack.sprites, &mut budget);
    let backgrounds = link_backgrounds(&mut linker, &mut budget);
    let sounds = link_sounds(&mut linker);
    let mut enemies = linker.link_definitions(parsed_pack.enemies);
    let shots = linker.link_definitions(parsed_pack.shots);
    linker.link_signal_names(&enemies, &shots);
    let guns = linker.link_definitions(parsed_pack.guns);
    let paths = linker.link_definitions(parsed_pack.paths);
    let items = linker.link_definitions(parsed_pack.items);
    let ship_parts = linker.link_definitions(parsed_pack.ship_parts);
    let groups = linker.link_group_names(&parsed_pack.waves);
    let wave_ids: Vec<_> = parsed_pack.waves.iter().map(|&(id, _)| id).collect();
    let waves = linker.link_definitions(parsed_pack.waves);
    let mut diagnostics = linker.diagnostics;

    build_custom_colliders(&mut enemies, &sprites, &mut diagnostics);

    let stages = parsed_pack.manifest.as_ref().map(|manifest| build_stage_list(manifest, &wave_ids, &mut diagnostics));
    let manifest = parsed_pack.manifest.as_ref();
    let unvalidated_pack = lint::UnvalidatedPack {
        manifest,
        waves: &waves,
        enemies: &enemies,
        shots: &shots,
        guns: &guns,
        items: &items,
        ship_parts: &ship_parts,
        paths: &paths,
        groups: &groups,
        sprites: &sprites,
        derived_definitions: &parsed_pack.derived_definitions,
    };
    let hierarchy_sizes = lint::lint_pack(&unvalidated_pack, &mut diagnostics);
    let (Some(manifest), Some(stages), 0) = (parsed_pack.manifest, stages, diagnostics.error_count()) else {
        diagnostics.sort_and_dedup();
        return Err(diagnostics);
    };
    let sounds = Arc::new(sounds);
    let pack = Pack {
        manifest,
        stages,
        waves,
        enemies,
        shots,
        guns,
        paths,
        items,
        ship_parts,
        groups,
        sprites,
        backgrounds,
        sounds,
        source_map: parsed_pack.source_map,
        hierarchy_sizes,
    };
    lint::winnability::check_winnability(&pack, &mut diagnostics);
    diagnostics.sort_and_dedup();
    let requested_stage_index = find_requested_stage(source, &pack);
    Ok(LoadedPack { pack: pack.into(), requested_stage_index, warnings: diagnostics })
}

/// Loads the sprite called `name`, whether or not the pack references it. Ignores errors elsewhere in the pack.
pub fn load_sprite(source: &PackSource, name: &str) -> Result<SpriteStrip, Diagnostics> {
    let built_in_files = load_built_in_files()?;
    let parsed_pack = ParsedPack::parse(&source.file_tree);
    let mut linker = create_linker(source, &built_in_files, &parsed_pack.unparsable_text);
    linker.references.take_references(SpriteStrip::KIND_NAME);
    let span = linker.diagnostics.add_file(source.file_tree.name.as_ref(), None);
    Id::<SpriteStrip>::register_reference(&mut linker.references, name, span);
    let mut sprites = link_sprites(&mut linker, parsed_pack.sprites, &mut ImageBudget::default());
    linker.diagnostics.sort_and_dedup();
    sprites.entries.pop().and_then(|(_, sprite)| sprite).ok_or(linker.diagnostics)
}

fn load_built_in_files() -> Result<FileTree, Diagnostics> {
    vfs::open_built_in_assets().map_err(|error| Diagnostics::from_file_error("assets".as_ref(), error))
}

/// Creates a linker from the references and diagnostics of the `ParseContext`, which it consumes.
fn create_linker<'a>(source: &'a PackSource, built_in_files: &'a FileTree, unparsable_text: &'a str) -> Linker<'a> {
    let ParseContext { diagnostics, references, .. } = reader::take_context();
    Linker { diagnostics, references, unparsable_text, pack_files: &source.file_tree, built_in_files }
}

/// Builds the shape of each `Corners` collider, which needs the size of its enemy's sprite.
fn build_custom_colliders(
    enemies: &mut Catalog<EnemyDefinition>,
    sprites: &Catalog<SpriteStrip>,
    diagnostics: &mut Diagnostics,
) {
    let mut total_vertex_count = 0;
    for enemy in enemies.entries.iter_mut().filter_map(|(_, enemy)| enemy.as_mut()) {
        let span = enemy.collider.span;
        if let (ColliderDefinition::Corners(outline), Some(sprite)) = (&mut *enemy.collider, sprites.get(enemy.sprite))
            && let Err(error) = outline.build_shape(sprite.get_frame(0), &mut total_vertex_count)
        {
            diagnostics.add_error(span, error);
        }
    }
}

/// Returns the stage index of `source.requested_file`, if that is a wave file.
fn find_requested_stage(source: &PackSource, pack: &Pack) -> Option<usize> {
    let file = source.file_tree.get_file(source.requested_file.as_deref()?)?;
    let name = normalize_name(get_asset_name::<WaveDefinition>(file)?);
    pack.stages.iter().position(|stage| pack.waves.get_name(stage.wave) == name)
}

/// Returns the stages in play order, followed by those of `wave_ids` that no sector lists, each with a warning.
fn build_stage_list(
    manifest: &PackManifest,
    wave_ids: &[Id<WaveDefinition>],
    diagnostics: &mut Diagnostics,
) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    for (sector_index, sector) in manifest.sectors.iter().enumerate() {
        stages.extend(sector.waves.iter().map(|&wave| Stage { wave, sector_index }));
    }
    let listed_wave_indices: HashSet<_> = stages.iter().map(|stage| stage.wave.index).collect();
    for &wave in wave_ids.iter().filter(|wave| !listed_wave_indices.contains(&wave.index)) {
        diagnostics
            .add_warning(wave.span, "the pack never plays this wave")
            .add_help("add the wave's file name, without .ron, to a sector's `waves` in pack.ron");
        stages.push(Stage { wave, sector_index: 0 });
    }
    stages
}
