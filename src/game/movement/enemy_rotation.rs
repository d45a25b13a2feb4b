//! Applies each enemy's spin, and rotates it toward its facing target.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        enemy::{Enemy, SpawnState},
        team::Team,
        wave_stats::WaveStats,
    },
    pack::{FacingMode, Pack, SECONDS_PER_TICK},
};

/// The maximum rate at which an enemy rotates toward its facing target.
const MAX_FACING_RADIANS_PER_TICK: f32 = 1.5 * TAU * SECONDS_PER_TICK;

/// Updates `spin_angle` and `facing_angle`, and returns the change in radians relative to `parent_rotation`.
/// `heading` is the enemy's direction of travel.
#[inline(always)]
pub(super) fn rotate_enemy(
    enemy: &mut Enemy,
    team: Team,
    pose: &Pose,
    heading: Option<Vec2>,
    parent_rotation: Rot2,
    pack: &Pack,
    wave_stats: &WaveStats,
) -> f32 {
    let definition = &pack.enemies[enemy.kind];
    if definition.faces == FacingMode::Down && enemy.spin == 0.0 {
        return 0.0;
    }
    // The spin starts with the phase's clock and the guns', once the enemy has faded in.
    let is_waiting = matches!(enemy.spawn_state, SpawnState::Spawning { .. }) && !enemy.spins_with_group;
    let spin = if is_waiting { 0.0 } else { enemy.spin.to_radians() };
    let spin_delta = spin * SECONDS_PER_TICK * pose.scale.x.signum();
    let target_direction = match definition.faces {
        FacingMode::Down => None,
        FacingMode::Travel => heading,
        FacingMode::Player => wave_stats.compute_aim_direction(team, pose.position),
    };
    let target_angle = target_direction.map_or(0.0, |direction| (parent_rotation * Vec2::NEG_Y).angle_to(direction));
    let facing_delta =
        wrap_angle(target_angle - enemy.facing_angle).clamp(-MAX_FACING_RADIANS_PER_TICK, MAX_FACING_RADIANS_PER_TICK);
    enemy.spin_angle = wrap_angle(enemy.spin_angle + spin_delta);
    enemy.facing_angle = wrap_angle(enemy.facing_angle + facing_delta);
    spin_delta + facing_delta
}

/// Wraps `angle` to the range -π to π.
pub(super) fn wrap_angle(angle: f32) -> f32 {
    if angle.abs() > PI { (angle + PI).rem_euclid(TAU) - PI } else { angle }
}
