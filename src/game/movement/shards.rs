//! Applies gravity and spin to shards.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        attachment::AttachedTo,
        body::Velocity,
        setup::GameRules,
        shard::{Settled, Shard},
    },
    pack::TICKS_PER_SECOND,
};

pub(super) fn move_shards(
    mut shards: Populated<(&Shard, &mut Velocity, &mut Pose, Has<Settled>), Without<AttachedTo>>,
    rules: Res<GameRules>,
) {
    let ticks_per_second = TICKS_PER_SECOND as f32;
    for (shard, mut velocity, mut pose, is_settled) in &mut shards {
        let physics = rules.enemies[shard.enemy_kind].shards;
        if !is_settled && velocity.y > -*physics.fall_speed / ticks_per_second {
            velocity.y -= *physics.gravity / (ticks_per_second * ticks_per_second);
        }
        let next_position = pose.position + velocity.0;
        pose.glide_to(next_position);
        pose.rotation_delta = shard.angular_velocity;
        pose.rotation = (pose.rotation * Rot2::radians(shard.angular_velocity)).normalize();
    }
}
