//! Synchronizes what is attached to each ship with its player's loadout.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        attachment::{AttachedTo, LocalPose},
        body::create_body_bundle,
        gun::{GunState, Guns},
        player::Players,
        setup::GameRules,
        ship::{NearMissSensor, Ship},
        ship_part::ShipPart,
        sprite_frame::DrawDepth,
        team::Team,
    },
    geometry::Bounds,
};

/// Spawns missing parts, despawns replaced ones, and repositions the others to close the gap left by a lost part.
pub(super) fn sync_ship_parts(
    mut commands: Commands,
    rules: Res<GameRules>,
    mut players: ResMut<Players>,
    mut ships: Query<&mut Ship>,
    mut attachments: Query<(&mut LocalPose, &mut Pose)>,
    ship_parts: Query<Entity, With<ShipPart>>,
) {
    for entity in ship_parts.iter().filter(|&part| !players.iter().any(|player| player.loadout.contains_entity(part))) {
        commands.entity(entity).despawn();
    }
    for (player_index, player) in players.iter_mut().enumerate() {
        let Some((entity, Ok(mut ship))) = player.ship.map(|ship| (ship, ships.get_mut(ship))) else { continue };
        let hull_frame = player.get_ship_sprite(&rules).get_frame(0);
        ship.local_bounds = Bounds::new(-hull_frame.size() / 2.0, hull_frame.size() / 2.0);
        let placements = if player.loadout.is_empty() {
            Vec::new()
        } else {
            player.loadout.compute_part_placements(hull_frame, &rules)
        };
        for (part_index, placement) in placements.into_iter().enumerate() {
            let owned_part = player.loadout[part_index];
            let definition = &rules.ship_parts[owned_part.kind];
            let frame = rules.sprites[definition.sprite].get_frame(0);
            ship.local_bounds = ship.local_bounds.union(frame.shape.compute_swept_bounds(&placement));
            if let Some((mut local_pose, _)) = owned_part.entity.and_then(|part| attachments.get_mut(part).ok()) {
                local_pose.offset = placement.position;
                continue;
            }
            let part = commands.spawn((
                ShipPart { kind: owned_part.kind },
                create_body_bundle(Team::Player(player_index), definition.surface, placement, frame, DrawDepth::Ship),
                Guns(definition.guns.iter().copied().map(GunState::new).collect()),
                (AttachedTo(entity), LocalPose::at(placement.position)),
            ));
            player.loadout.set_entity(part_index, part.id());
        }
        // The sensor's collider fits the hull only, so it is scaled to enclose the parts.
        if let Some((mut local_pose, mut pose)) = ship.sensor.and_then(|sensor| attachments.get_mut(sensor).ok()) {
            local_pose.offset = ship.local_bounds.centre();
            pose.scale = (ship.local_bounds.size() + 2.0 * NearMissSensor::MARGIN) / ship.sensor_size;
        }
    }
}
