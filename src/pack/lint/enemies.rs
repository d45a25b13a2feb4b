//! Checks the parts, surfaces and colliders of enemies.

use std::collections::HashMap;

use bevy::math::Vec2;

use super::{phases, unvalidated_pack::UnvalidatedPack};
use crate::pack::{
    diagnostics::{Diagnostics, Span},
    limits::MAX_PART_DEPTH,
    media::sprite::{Frame, SpriteStrip},
    parser::id::Id,
    schema::{ColliderDefinition, EnemyDefinition, Surface, dynamic_value::DynamicValue},
};

/// The size of each enemy's part hierarchy, keyed by id index.
#[derive(Debug, Default)]
pub(in crate::pack) struct HierarchySizes(HashMap<u32, HierarchyStats>);

#[derive(Debug, Clone, Copy)]
struct HierarchyStats {
    /// The number of entities: the enemy and its parts, recursively.
    entity_count: usize,
    /// The nesting depth of its parts; 0 if it has none.
    nesting_depth: usize,
}

impl HierarchySizes {
    pub fn get_entity_count(&self, enemy: Id<EnemyDefinition>) -> usize {
        self.0.get(&enemy.index).map_or(1, |stats| stats.entity_count)
    }

    /// Returns the max entity count of the enemies that `choice` can give.
    pub fn get_max_entity_count(&self, choice: &DynamicValue<Id<EnemyDefinition>>) -> usize {
        choice.collect_ids().into_iter().map(|enemy| self.get_entity_count(enemy)).fold(1, usize::max)
    }

    /// Measures the hierarchy of `id`, and reports cycles and excessive nesting. `ancestors` is the recursion stack.
    fn measure_hierarchy(
        &mut self,
        pack: &UnvalidatedPack,
        id: Id<EnemyDefinition>,
        ancestors: &mut Vec<Id<EnemyDefinition>>,
        diagnostics: &mut Diagnostics,
    ) -> HierarchyStats {
        let mut stats = HierarchyStats { entity_count: 1, nesting_depth: 0 };
        let cached_stats = self.0.get(&id.index).copied();
        if let Some(cycle_start) = ancestors.iter().position(|&ancestor| ancestor == id) {
            let cycle: Vec<_> =
                ancestors[cycle_start..].iter().chain([&id]).map(|&id| pack.enemies.get_name(id)).collect();
            diagnostics
                .add_error(id.span, format!("`parts` form a cycle: {}", cycle.join(" -> ")))
                .add_help("the enemy of an `Attach` counts as a part");
            return stats;
        }
        if ancestors.len() + cached_stats.map_or(0, |cached_stats| cached_stats.nesting_depth) > MAX_PART_DEPTH {
            diagnostics.add_error(id.span, format!("parts are nested beyond the limit of {MAX_PART_DEPTH}"));
            return stats;
        }
        if let Some(cached_stats) = cached_stats {
            return cached_stats;
        }
        ancestors.push(id);
        for (part, _) in pack.enemies.get(id).into_iter().flat_map(EnemyDefinition::iter_possible_parts) {
            let mut max_entity_count = 0;
            for kind in part.enemy_choice.collect_ids() {
                let part_stats = self.measure_hierarchy(pack, kind, ancestors, diagnostics);
                max_entity_count = part_stats.entity_count.max(max_entity_count);
                stats.nesting_depth = stats.nesting_depth.max(part_stats.nesting_depth + 1);
            }
            stats.entity_count =
                stats.entity_count.saturating_add(max_entity_count.saturating_mul(*part.links as usize));
        }
        ancestors.pop();
        self.0.insert(id.index, stats);
        stats
    }
}

pub(super) fn check_enemies(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) -> HierarchySizes {
    let mut hierarchy_sizes = HierarchySizes::default();
    for (id, enemy) in pack.enemies.iter() {
        hierarchy_sizes.measure_hierarchy(pack, id, &mut Vec::new(), diagnostics);
        phases::check_phases(pack, enemy, diagnostics);
        if !enemy.has_sprite() {
            check_invisible_enemy(enemy, pack.enemies.get_definition_span(id).unwrap_or_default(), diagnostics);
            continue;
        }
        if !pack.derived_definitions.contains(id) {
            check_ineffective_fields(enemy, diagnostics);
        }
        check_erosion(pack, enemy, diagnostics);
        check_breakable(pack, enemy, diagnostics);
        check_collider_vertices(pack, enemy, diagnostics);
    }
    hierarchy_sizes
}

/// Reports an enemy with no sprite that does nothing, or that has a field which needs a sprite.
fn check_invisible_enemy(enemy: &EnemyDefinition, name_span: Span, diagnostics: &mut Diagnostics) {
    let has_purpose = !(enemy.guns.is_empty() && enemy.parts.is_empty() && enemy.phases.is_empty());
    let needs_sprite = enemy.breakable
        || matches!(*enemy.collider, ColliderDefinition::Corners(_) | ColliderDefinition::Mask(_))
        || enemy.phases.iter().any(|phase| phase.sprite.is_some());
    let help = if needs_sprite {
        "`breakable`, `Corners`, `Mask` and a phase's `sprite` all need the enemy to have a `sprite` of its own"
    } else if !has_purpose && !matches!(*enemy.collider, ColliderDefinition::None) {
        "an invisible enemy has no collider, and needs `guns`, `parts`, `phases` or `collider: None`"
    } else {
        return;
    };
    diagnostics.add_error(name_span, "the field `sprite` is missing").add_help(help);
}

/// Warns about fields that have no effect.
fn check_ineffective_fields(enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    let has_default_health = matches!(enemy.health, DynamicValue::Fixed(health) if *health == 1);
    if !enemy.can_be_killed() && !has_default_health {
        diagnostics
            .add_warning(enemy.sprite.span, "this enemy's `health` has no effect: only a `Soft` surface loses health");
    }
    // A score of 10 is the default, so the designer may not have written it.
    let has_custom_score = !matches!(enemy.score, DynamicValue::Fixed(score) if [0, 10].contains(&*score));
    if enemy.is_indestructible() && (has_custom_score || !enemy.drops.is_empty()) {
        diagnostics
            .add_warning(enemy.sprite.span, "this enemy's `score` and `drops` have no effect: it cannot be destroyed");
    }
    if let Some(gun) = enemy.on_death.first().filter(|_| enemy.is_indestructible()) {
        diagnostics.add_warning(gun.span, "`on_death` has no effect: this enemy cannot be destroyed");
    }
    if let Some(anchor) = enemy.anchor.as_ref().filter(|_| !enemy.breakable) {
        diagnostics.add_warning(anchor.span, "`anchor` has no effect without `breakable: true`");
    }
}

fn check_erosion(pack: &UnvalidatedPack, enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    if enemy.iter_phase_surfaces().any(|surface| surface == Surface::Erodes) {
        if !matches!(*enemy.collider, ColliderDefinition::Traced) {
            diagnostics.add_error(
                enemy.collider.span,
                "an enemy with `surface: Erodes` cannot set `collider`: its outline is retraced as it erodes",
            );
        }
        for (phase_index, _) in
            enemy.iter_phase_surfaces().enumerate().filter(|(_, surface)| *surface == Surface::Erodes)
        {
            let sprite = enemy.get_phase_sprite(phase_index);
            if pack.sprites.get(sprite).is_some_and(|sprite| sprite.frames.len() > 1) {
                diagnostics.add_error(sprite.span, "`surface: Erodes` requires a sprite with exactly one frame");
            }
        }
    }
}

fn check_breakable(pack: &UnvalidatedPack, enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    if !enemy.breakable {
        return;
    }
    if !enemy.has_collider() {
        diagnostics.add_warning(enemy.collider.span, "`breakable` has no effect with `collider: None`");
        return;
    }
    let Some(phase_index) = enemy.iter_phase_surfaces().position(|surface| surface == Surface::Erodes) else {
        let warning = diagnostics.add_warning(enemy.sprite.span, "`breakable` has no effect without `surface: Erodes`");
        return warning.add_help("set `surface: Erodes` on the enemy or on one of its phases");
    };
    let sprite = enemy.get_phase_sprite(phase_index);
    let Some(frame) = pack.sprites.get(sprite).map(|sprite| sprite.get_frame(0)) else { return };
    let region_count = Frame::find_connected_regions(&frame.pixels).len();
    if region_count > 1 {
        let message = format!("this sprite has {region_count} disconnected regions: all but one fall on the first hit");
        diagnostics.add_warning(sprite.span, message);
    }
    let half_size = frame.size() / 2.0;
    if let Some(anchor) = enemy.anchor.as_ref().filter(|anchor| anchor.0.abs().cmpgt(half_size).any()) {
        let warning = diagnostics.add_warning(anchor.span, "this `anchor` is outside the sprite");
        warning.add_help(format!(
            "`anchor` is an offset right and up from the sprite's centre, here at most ({}, {}) in either direction",
            half_size.x, half_size.y
        ));
    }
}

fn check_collider_vertices(pack: &UnvalidatedPack, enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    if let (ColliderDefinition::Corners(outline), Some(sprite)) = (&*enemy.collider, pack.sprites.get(enemy.sprite))
        && let Some(vertex) =
            outline.rings.iter().flatten().find(|vertex| is_far_from_solid_pixels(vertex.as_vec2(), sprite))
    {
        let message = format!("collider vertex ({}, {}) is too far from the sprite's solid pixels", vertex.x, vertex.y);
        diagnostics
            .add_warning(enemy.collider.span, message)
            .add_help("`Corners` coordinates are in pixels from the top left of the frame");
    }
}

/// Returns whether no frame of `sprite` has a solid pixel within `TOLERANCE_PIXELS` of `vertex`.
fn is_far_from_solid_pixels(vertex: Vec2, sprite: &SpriteStrip) -> bool {
    /// A simplified outline may deviate from the sprite by a few pixels.
    const TOLERANCE_PIXELS: i32 = 4;
    let iter_offsets = || (-TOLERANCE_PIXELS..TOLERANCE_PIXELS).map(|offset| offset as f32 + 0.5);
    let mut nearby_pixels = iter_offsets().flat_map(|y| iter_offsets().map(move |x| vertex + Vec2::new(x, y)));
    !nearby_pixels
        .any(|pixel| sprite.frames.iter().any(|frame| frame.get_solid_pixel(frame.pixel_to_local(pixel)).is_some()))
}
