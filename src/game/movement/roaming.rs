//! Turns the enemies on a `Roam` step away from scenery.

use std::ptr;

use bevy::prelude::*;

use crate::{
    collision::{SpatialFilter, SpatialQuery},
    game::state::{
        attachment::Attachments,
        collision_layers::GAP_WALLS,
        formation_member::{FormationMember, MovementState},
        setup::GameRules,
        spawned_enemy::SpawnedEnemy,
    },
    geometry::{Bounds, PlacedShape, cast_ray},
    pack::{PathStep, SECONDS_PER_TICK},
};

/// Runs before the enemies move, so it sees the scenery where the last tick's collision left it.
pub(super) fn steer_roaming_enemies(
    rules: Res<GameRules>,
    bodies: SpatialQuery,
    attachments: Query<&Attachments>,
    mut enemies: Query<(Entity, AnyOf<(&mut FormationMember, &mut SpawnedEnemy)>)>,
) {
    for (entity, (member, spawned_enemy)) in &mut enemies {
        let member_state = member.map(|member| &mut member.into_inner().movement_state);
        let state = member_state.or(spawned_enemy.map(|enemy| &mut enemy.into_inner().movement_state));
        let Some(MovementState::FollowingPath(cursor) | MovementState::FollowingPhasePath(cursor)) = state else {
            continue;
        };
        let Some(PathStep::Roam(roam)) = rules.paths[cursor.path].get_step(cursor.step_index) else { continue };
        let is_own_body = |(_, placement): PlacedShape| {
            let mut members = [entity].into_iter().chain(attachments.iter_descendants(entity));
            members.any(|member| bodies.get_placed_shape(member).is_some_and(|(_, own)| ptr::eq(own, placement)))
        };
        let is_obstructed = |offset: Vec2| {
            let lateral_offset = offset.normalize().perp() * *roam.clearance / 2.0;
            [Vec2::ZERO, lateral_offset, -lateral_offset].into_iter().any(|lateral_offset| {
                let start = cursor.position + lateral_offset;
                let bounds = Bounds::from_point(start).union(Bounds::from_point(start + offset));
                // An enemy that is already inside scenery may leave it.
                let find_contact = |body: PlacedShape| {
                    cast_ray(start, start + offset, body).filter(|contact| contact.time > 0.0 && !is_own_body(body))
                };
                bodies.find_first_hit(bounds, SpatialFilter::from_mask(GAP_WALLS), find_contact).is_some()
            })
        };
        let (ray, step_length) = ((cursor.position, cursor.heading), cursor.speed * SECONDS_PER_TICK);
        cursor.heading = roam.choose_heading(ray, step_length, cursor.flip, &rules.field, is_obstructed);
    }
}
