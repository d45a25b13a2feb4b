//! Steers the players' ships.

use bevy::prelude::*;

use crate::{
    collision::{PolygonCollider, Pose},
    game::state::{
        body::Velocity,
        intent::{Intents, TriggerState},
        player::Players,
        progress::{GameProgress, WaveState},
        setup::GameRules,
        ship::Ship,
        sprite_frame::SpriteFrame,
    },
    pack::{Period, TICKS_PER_SECOND, seconds_to_ticks},
};

const DEFAULT_SHIP_FRAME_DURATION: Period = Period::new(0.1);

pub(super) fn apply_intents(
    rules: Res<GameRules>,
    intents: Res<Intents>,
    progress: Res<GameProgress>,
    players: Res<Players>,
    mut ships: Query<&mut Ship>,
) {
    for mut ship in &mut ships {
        let is_input_disabled = matches!(progress.wave_state, WaveState::SelectingParts | WaveState::FlyOut { .. });
        let intent = if is_input_disabled { default() } else { intents[players[ship.player_index].player_slot] };
        ship.is_cutter_requested = intent.is_cutter_pressed;
        ship.steer = intent.steer;
        ship.is_fire_requested = match intent.trigger {
            TriggerState::Released => false,
            // A press during the gun's cooldown stays buffered while the trigger is held.
            TriggerState::Held => ship.is_fire_requested || rules.ship.automatic,
            TriggerState::Pressed => true,
        };
    }
}

pub(super) fn move_ships(
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    players: Res<Players>,
    mut ships: Query<(&mut Ship, &mut Pose, &mut Velocity, &mut SpriteFrame, &mut PolygonCollider)>,
) {
    for (mut ship, mut pose, mut velocity, mut sprite_frame, mut collider) in &mut ships {
        let player = &players[ship.player_index];
        let (min_x, max_x) = player.compute_ship_x_range(&rules);
        let step_x = f32::from(ship.steer as i8) * player.compute_ship_speed(&rules) / TICKS_PER_SECOND as f32;
        let mut next_position = pose.position.with_x((pose.position.x + step_x).clamp(min_x, max_x));
        if let WaveState::FlyOut { age_ticks } = progress.wave_state {
            // The ship accelerates, and is well above the field after `fly_out` seconds.
            let fraction = (age_ticks + 1) as f32 / seconds_to_ticks(*rules.fly_out).max(1) as f32;
            next_position.y = *rules.ship.y + *rules.field.height * 1.5 * fraction * fraction * fraction * fraction;
        }
        pose.glide_to(next_position);
        velocity.0 = pose.displacement;
        sprite_frame.set_frame(
            player.get_ship_sprite(&rules).frame_at_age(ship.age_ticks, None, DEFAULT_SHIP_FRAME_DURATION),
            &mut collider,
        );
        ship.age_ticks += 1;
        ship.invulnerability_ticks = ship.invulnerability_ticks.saturating_sub(1);
    }
}
