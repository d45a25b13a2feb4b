//! Finds the entity at a field position, and the source locations that define it.

use std::cmp::Reverse;

use bevy::{math::FloatOrd, prelude::*};

use super::drag_handles::DragHandle;
use crate::{
    collision::{Pose, SpawnIndex},
    game::{
        Beam, DrawDepth, Enemy, Game, Pickup, Shard, Ship, ShipPart, Shot, ShotSource, SpriteFrame,
        state::formation_member::FormationMember,
    },
    geometry::Placement,
    pack::Frame,
};

/// An entity, handle or path that was picked in the field.
pub struct PickResult {
    /// The names of the object and its owners, each with the file and line of its definition.
    pub labels: Vec<String>,
    /// The handle that dragging the object moves, if any.
    pub handle: Option<DragHandle>,
}

impl Game {
    /// Picks the topmost entity that covers `point`, or else the nearest within about `pick_radius`.
    pub fn pick_entity(&self, point: Vec2, pick_radius: f32) -> Option<PickResult> {
        let mut candidates = Vec::new();
        self.for_each_entity::<(Entity, &SpawnIndex, &Pose, &SpriteFrame, Option<&Beam>, Option<&Enemy>)>(
            |components| {
                let (entity, &spawn_index, pose, sprite_frame, beam, enemy) = components;
                if sprite_frame.depth == DrawDepth::Burst || enemy.is_some_and(|enemy| enemy.spawn_state.is_hidden()) {
                    return;
                }
                for placement in beam.map_or(std::slice::from_ref(&pose.0), |beam| &beam.segments) {
                    if let Some(distance) =
                        estimate_distance_to_sprite(&sprite_frame.frame, placement, point, pick_radius)
                    {
                        candidates.push((FloatOrd(distance), Reverse((sprite_frame.depth, spawn_index)), entity));
                    }
                }
            },
        );
        let (.., entity) = candidates.into_iter().min()?;
        Some(PickResult { labels: self.describe_entity(entity), handle: self.find_enemy_handle(entity) })
    }

    fn describe_entity(&self, entity: Entity) -> Vec<String> {
        let (pack, entity) = (self.pack(), self.world().entity(entity));
        let mut labels = Vec::new();
        labels.extend(entity.get::<Enemy>().map(|enemy| pack.format_definition_location(&pack.enemies, enemy.kind)));
        labels.extend(
            entity
                .get::<Shard>()
                .map(|shard| format!("shard of {}", pack.format_definition_location(&pack.enemies, shard.enemy_kind))),
        );
        labels.extend(entity.get::<Pickup>().map(|pickup| pack.format_definition_location(&pack.items, pickup.kind)));
        labels.extend(
            entity.get::<ShipPart>().map(|ship_part| pack.format_definition_location(&pack.ship_parts, ship_part.kind)),
        );
        labels
            .extend(entity.get::<Ship>().map(|_| format!("ship {}", pack.source_map.format_location(pack.ship.span))));
        if let Some(&ShotSource { enemy: enemy_id, gun }) = entity.get() {
            labels.push(pack.format_definition_location(&pack.guns, gun));
            labels.extend(enemy_id.map(|enemy_id| pack.format_definition_location(&pack.enemies, enemy_id)));
        }
        labels.extend(entity.get::<Shot>().map(|shot| pack.format_definition_location(&pack.shots, shot.kind)));
        if entity.contains::<Enemy>() {
            let root = self.find_root(entity.id());
            let root_enemy = self.world().get::<Enemy>(root).filter(|_| root != entity.id());
            labels.extend(root_enemy.map(|root_enemy| {
                format!("part of {}", pack.format_definition_location(&pack.enemies, root_enemy.kind))
            }));
        }
        if let Some(member) = entity.get::<FormationMember>() {
            let location = pack.source_map.format_location(self.wave().groups[member.group_index].span);
            labels.push(format!("in {} {location}", self.format_group_name(member.group_index)));
        }
        labels
    }
}

/// Estimates the distance from `point` to a solid pixel by sampling. Returns `None` beyond about `pick_radius`.
fn estimate_distance_to_sprite(frame: &Frame, placement: &Placement, point: Vec2, pick_radius: f32) -> Option<f32> {
    const SAMPLES_PER_RADIUS: i32 = 4;
    if placement.position.distance(point) > (frame.size() * placement.scale).length() / 2.0 + pick_radius {
        return None;
    }
    let field_to_local = placement.to_affine().inverse();
    let offsets = (-SAMPLES_PER_RADIUS..=SAMPLES_PER_RADIUS)
        .flat_map(|y| (-SAMPLES_PER_RADIUS..=SAMPLES_PER_RADIUS).map(move |x| IVec2::new(x, y)));
    let offsets = offsets.map(|offset| offset.as_vec2() * pick_radius / SAMPLES_PER_RADIUS as f32);
    let solid_offsets =
        offsets.filter(|&offset| frame.get_solid_pixel(field_to_local.transform_point2(point + offset)).is_some());
    solid_offsets.map(Vec2::length).reduce(f32::min)
}
