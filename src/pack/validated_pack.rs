//! A pack that has passed validation.

use std::{ops::Deref, sync::Arc};

use bevy::math::Vec2;
use image::RgbaImage;

use super::{
    lint::HierarchySizes,
    media::{
        background_and_sound::{BackgroundImage, SoundData},
        sprite::{Frame, SpriteStrip},
    },
    parser::{
        containers::Spanned,
        id::{Catalog, Id, NamedKind},
        source_map::SourceMap,
    },
    schema::{
        ColliderDefinition, EnemyDefinition, EnemyPlacement, GroupDefinition, GroupIdMarker, GunDefinition,
        ItemDefinition, PackManifest, PartDefinition, PathDefinition, SectorDefinition, ShotDefinition, WaveDefinition,
        asset_kinds::get_asset_name,
        dynamic_value::{DynamicValue, TableInputs},
        flip::HorizontalFlip,
    },
};
use crate::{
    geometry::{Bounds, Shape},
    vfs::{File, normalize_name},
};

/// The data that a game runs on. Every [`Id`] in it has a definition. Derefs to its [`PackManifest`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Pack {
    /// The contents of `pack.ron`.
    pub manifest: PackManifest,
    /// The waves in play order, followed by any that no sector lists.
    pub stages: Vec<Stage>,
    /// The wave definitions, one per file under `waves/`.
    pub waves: Catalog<WaveDefinition>,
    /// The enemy definitions, including scenery and enemy parts.
    pub enemies: Catalog<EnemyDefinition>,
    /// The shot definitions.
    pub shots: Catalog<ShotDefinition>,
    /// The gun definitions, for both ships and enemies.
    pub guns: Catalog<GunDefinition>,
    /// The path definitions, for entries, dives, groups, phases and spawned enemies.
    pub paths: Catalog<PathDefinition>,
    /// The power-ups that enemies can drop.
    pub items: Catalog<ItemDefinition>,
    /// The parts that can be attached to a ship.
    pub ship_parts: Catalog<PartDefinition>,
    /// The group names of all waves.
    pub groups: Catalog<GroupIdMarker>,
    /// The sprites that the pack references, its own or built in.
    pub sprites: Catalog<SpriteStrip>,
    /// The backgrounds that the pack references, its own or built in.
    pub backgrounds: Catalog<BackgroundImage>,
    /// The sounds that the pack references, and those that override built-in ones.
    pub sounds: Arc<Catalog<SoundData>>,
    /// The source text of the RON files.
    pub source_map: SourceMap,
    pub(super) hierarchy_sizes: HierarchySizes,
}

/// One entry in the play order: a wave and its sector.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stage {
    /// The wave to play.
    pub wave: Id<WaveDefinition>,
    /// An index into the manifest's sectors; 0 for a wave that none lists.
    pub sector_index: usize,
}

impl Deref for Pack {
    type Target = PackManifest;

    fn deref(&self) -> &PackManifest {
        &self.manifest
    }
}

impl Pack {
    /// Returns the number of `stages` that sectors list, which is the length of a full game.
    pub fn count_listed_stages(&self) -> usize {
        self.sectors.iter().map(|sector| sector.waves.len()).sum()
    }

    /// Returns the wave of the stage at `stage_index`.
    pub fn get_stage_wave(&self, stage_index: usize) -> &WaveDefinition {
        &self.waves[self.stages[stage_index].wave]
    }

    /// Returns the name of the wave at `stage_index`, which is derived from its file name.
    pub fn get_stage_wave_name(&self, stage_index: usize) -> &str {
        self.waves.get_name(self.stages[stage_index].wave)
    }

    /// Returns the sector of the stage at `stage_index`, which provides its background and music.
    pub fn get_stage_sector(&self, stage_index: usize) -> &SectorDefinition {
        &self.sectors[self.stages[stage_index].sector_index]
    }

    /// Returns the index of the first stage in the same sector as `stage_index`.
    pub fn find_sector_first_stage(&self, stage_index: usize) -> usize {
        self.sectors[..self.stages[stage_index].sector_index].iter().map(|sector| sector.waves.len()).sum()
    }

    /// Returns each background layer of `sector`, back to front, as an image and a velocity in pixels per second.
    pub fn collect_background_layers(&self, sector: &SectorDefinition) -> Vec<(Arc<RgbaImage>, Vec2)> {
        sector.background.iter().map(|layer| (self.backgrounds[layer.picture].0.clone(), layer.drift.0)).collect()
    }

    /// Returns whether the pack references `file` as a sprite, background or sound.
    pub fn references_file(&self, file: &File) -> bool {
        fn catalog_contains_file<T: NamedKind>(catalog: &Catalog<T>, file: &File) -> bool {
            get_asset_name::<T>(file).is_some_and(|name| catalog.find_id(&normalize_name(name)).is_some())
        }
        catalog_contains_file(&self.sprites, file)
            || catalog_contains_file(&self.backgrounds, file)
            || catalog_contains_file(&self.sounds, file)
    }

    /// Formats the kind, name and location of a definition, such as `gun "fan" guns.ron:12`.
    pub fn format_definition_location<T: NamedKind>(&self, catalog: &Catalog<T>, id: Id<T>) -> String {
        let location = catalog.get_definition_span(id).map(|span| self.source_map.format_location(span));
        format!("{} \"{}\" {}", T::KIND_NAME, catalog.get_name(id), location.unwrap_or_default())
    }

    /// Returns the HUD label of `item`: its `title`, or else its name.
    pub fn get_item_title(&self, item: Id<ItemDefinition>) -> &str {
        self.items[item].title.as_deref().unwrap_or(self.items.get_name(item))
    }

    /// Returns the player-facing label of `part`: its `title`, or else its name.
    pub fn get_ship_part_title(&self, part: Id<PartDefinition>) -> &str {
        self.ship_parts[part].title.as_deref().unwrap_or(self.ship_parts.get_name(part))
    }

    /// Returns whether any slot of `wave` can have an enemy that sets `boss`.
    pub fn has_boss(&self, wave: &WaveDefinition) -> bool {
        let is_boss = |enemy_id: Id<EnemyDefinition>| self.enemies[enemy_id].boss.is_some();
        let mut groups_referencing_boss =
            wave.groups.iter().filter(|group| group.layout.collect_enemy_ids().into_iter().any(is_boss));
        groups_referencing_boss.any(|group| group.layout.collect_placed_enemy_ids().into_iter().any(is_boss))
    }

    /// Returns the number of enemies in `group` that must be killed to clear its wave, at most.
    pub fn count_required_kills(&self, group: &GroupDefinition) -> u32 {
        let slots = if group.is_required() { group.layout.compute_slots() } else { Vec::new() };
        slots
            .iter()
            .filter(|slot| slot.enemy_choice.collect_ids().into_iter().any(|kind| self.enemies[kind].can_be_killed()))
            .count() as u32
    }

    /// Returns the unrotated bounds of the solid pixels in all frames of the enemy in `slot`, relative to its centre.
    pub fn compute_slot_bounds(&self, slot: &EnemyPlacement, table_inputs: &TableInputs) -> Bounds {
        let enemy = &self.enemies[slot.enemy_choice.evaluate(table_inputs)];
        if !enemy.has_sprite() {
            return Bounds::from_point(Vec2::ZERO);
        }
        let scale = HorizontalFlip(slot.flip).flip_vector(Vec2::splat(*enemy.scale.evaluate(table_inputs)));
        let solid_bounds: Bounds = self.sprites[enemy.sprite].frames.iter().map(|frame| frame.shape.bounds()).collect();
        Bounds::from_point(solid_bounds.min() * scale).union(Bounds::from_point(solid_bounds.max() * scale))
    }

    /// Returns the bounds of all `slots`, relative to the group's centre.
    pub fn compute_layout_bounds(&self, slots: &[EnemyPlacement]) -> Bounds {
        slots
            .iter()
            .map(|slot| {
                self.compute_slot_bounds(slot, &TableInputs::default()).minkowski_sum(Bounds::from_point(slot.at.0))
            })
            .collect()
    }

    /// Returns the total health of `enemy` and its parts, counting only those that can be killed.
    pub fn compute_total_health(&self, enemy: Id<EnemyDefinition>, table_inputs: &TableInputs) -> u32 {
        let enemy = &self.enemies[enemy];
        let root_health = if enemy.can_be_killed() { *enemy.health.evaluate(table_inputs) } else { 0 };
        let compute_part_health = |part: &Spanned<EnemyPlacement>| {
            *part.links * self.compute_total_health(part.enemy_choice.evaluate(table_inputs), table_inputs)
        };
        root_health + enemy.parts.iter().map(compute_part_health).sum::<u32>()
    }

    /// Returns the radius around the centre of `enemy` that contains it and its parts at any rotation.
    pub fn compute_bounding_radius(&self, enemy: Id<EnemyDefinition>, table_inputs: &TableInputs) -> f32 {
        let enemy = &self.enemies[enemy];
        let scale = enemy.scale.compute_max_abs();
        let root_radius = self.sprites[enemy.sprite].get_frame(0).size().length() * scale / 2.0;
        let compute_part_radius = |part: &Spanned<EnemyPlacement>| {
            let kind = part.enemy_choice.evaluate(table_inputs);
            let (part_scale, link_count) = (self.enemies[kind].scale.compute_max_abs(), *part.links as f32);
            part.at.0.length() * (scale + part_scale * (link_count - 1.0))
                + part.pivot.0.length() * part_scale * link_count
                + self.compute_bounding_radius(kind, table_inputs)
        };
        enemy.parts.iter().map(compute_part_radius).fold(root_radius, f32::max)
    }

    /// Returns the max number of entities that `enemy` can consist of: itself and its parts, recursively.
    pub fn count_enemy_with_parts(&self, enemy: Id<EnemyDefinition>) -> usize {
        self.hierarchy_sizes.get_entity_count(enemy)
    }

    /// Returns the max of [`Self::count_enemy_with_parts`] over the enemies that `choice` can give.
    pub fn count_max_entities(&self, choice: &DynamicValue<Id<EnemyDefinition>>) -> usize {
        self.hierarchy_sizes.get_max_entity_count(choice)
    }

    /// Returns the collider shape of `enemy` while it displays `frame`, which is at `frame_index` in its animation.
    pub fn get_collider_shape<'a>(
        &'a self,
        enemy: &'a EnemyDefinition,
        frame: &'a Frame,
        frame_index: u32,
    ) -> &'a Arc<Shape> {
        match &*enemy.collider {
            ColliderDefinition::None => &Frame::get_blank().shape,
            ColliderDefinition::Traced => &frame.shape,
            ColliderDefinition::Corners(outline) => outline.shape(),
            ColliderDefinition::Mask(mask) => &self.sprites[*mask].get_frame(frame_index).shape,
        }
    }
}
