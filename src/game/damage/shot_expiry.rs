//! Ends shots for reasons other than a hit.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        messages::ShotEnded,
        progress::{GameProgress, WaveState},
        shot::{Shot, ShotEnd},
        team::Team,
    },
};

/// Ends the shots that have a `scheduled_end` or have reached `lifetime_ticks`. Hostile and bouncing shots also end with the wave.
pub(super) fn expire_shots(
    progress: Res<GameProgress>,
    mut shots: Query<(Entity, &mut Shot, &Pose)>,
    mut ended_writer: MessageWriter<ShotEnded>,
) {
    let is_wave_cleared = matches!(progress.wave_state, WaveState::DeathAnimation | WaveState::Cleared { .. });
    shots.iter_mut().for_each(|(entity, mut shot, pose)| {
        let is_expired = shot.age_ticks >= shot.lifetime_ticks
            || (is_wave_cleared && (shot.team == Team::Hostile || shot.has_bounces));
        let shot_end = shot
            .scheduled_end
            .or(is_expired.then_some(ShotEnd { tick_fraction: 1.0, burst_position: Some(pose.position) }));
        if let Some(shot_end) = shot_end.filter(|_| shot.end_tick_fraction.is_none()) {
            ended_writer.write(ShotEnded::new(entity, &mut shot, shot_end));
        }
    });
}
