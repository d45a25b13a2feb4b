//! Spawns a ship for each player who has lives left and whose respawn delay has elapsed.

use std::sync::Arc;

use bevy::{math::DVec2, prelude::*};

use crate::{
    collision::{PolygonCollider, Pose},
    game::state::{
        attachment::AttachedTo,
        body::create_body_bundle,
        collision_layers::NEAR_MISS_SENSOR_LAYERS,
        intent::SteerDirection,
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        ship::{NearMissSensor, Ship},
        sprite_frame::DrawDepth,
        team::Team,
    },
    geometry::{Bounds, Placement, Shape},
    pack::{Surface, seconds_to_ticks},
};

pub(super) fn spawn_ships(
    mut commands: Commands,
    rules: Res<GameRules>,
    mut players: ResMut<Players>,
    mut progress: ResMut<GameProgress>,
    mut presentation_events: MessageWriter<PresentationEvent>,
) {
    let player_count = players.len();
    let has_no_ships = players.iter_ship_entities().count() == 0;
    for (player_index, player) in players.iter_mut().enumerate() {
        player.respawn_ticks = player.respawn_ticks.saturating_sub(1);
        if player.ship.is_some() || player.respawn_ticks > 0 || player.lives == 0 || progress.outcome().is_some() {
            continue;
        }
        let mut invulnerability_ticks = 0;
        if player.total_stats.deaths > 0 {
            presentation_events.write(PresentationEvent::GlobalEffect(EffectKind::ShipRespawned));
            invulnerability_ticks = seconds_to_ticks(*rules.ship.invulnerable);
            if has_no_ships {
                progress.fire_suppression_ticks =
                    progress.fire_suppression_ticks.max(seconds_to_ticks(*rules.ship.truce));
            }
        }

        let frame = player.get_ship_sprite(&rules).get_frame(0);
        let (min_x, max_x) = player.compute_ship_x_range(&rules);
        let default_x = min_x + (max_x - min_x) * (player_index + 1) as f32 / (player_count + 1) as f32;
        let x = rules.ship.start.map_or(default_x, |x| *x).clamp(min_x, max_x);
        let placement = Placement::at(Vec2::new(x, *rules.ship.y));
        let body = create_body_bundle(Team::Player(player_index), Surface::Soft, placement, frame, DrawDepth::Ship);
        let entity = commands.spawn(body).id();
        let sensor_size = frame.size() + 2.0 * NearMissSensor::MARGIN;
        let sensor = (*rules.scoring.near_miss > 0 || rules.ship.cutter.is_some()).then(|| {
            let collider = build_near_miss_collider(sensor_size);
            commands
                .spawn((NearMissSensor, AttachedTo(entity), Pose(placement), collider, NEAR_MISS_SENSOR_LAYERS))
                .id()
        });
        let ship = Ship {
            player_index,
            invulnerability_ticks,
            age_ticks: 0,
            local_bounds: Bounds::EMPTY,
            steer: SteerDirection::Neutral,
            is_fire_requested: false,
            is_cutter_requested: false,
            cutter_cooldown_ticks: 0,
            sensor,
            sensor_size,
        };
        player.ship = Some(commands.entity(entity).insert(ship).id());
    }
}

fn build_near_miss_collider(size: Vec2) -> PolygonCollider {
    let half_size = (size / 2.0).as_dvec2();
    let corners = [-half_size, DVec2::new(half_size.x, -half_size.y), half_size, DVec2::new(-half_size.x, half_size.y)];
    PolygonCollider(Arc::new(Shape::new([corners]).expect("a rectangle with positive `half_size` is a valid shape")))
}
