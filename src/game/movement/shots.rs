//! Moves each shot in a straight line for one tick. `shot_trajectory` then adds the bounces off mirrors.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;

use crate::{
    collision::{PolygonCollider, Pose},
    game::state::{
        setup::GameRules,
        shot::{Shot, compute_heading_rotation},
        shot_counts::{ShotCounts, TeamShotStats},
        sprite_frame::SpriteFrame,
        wave_stats::WaveStats,
    },
    pack::{Period, SECONDS_PER_TICK, ShotAcceleration, SteeringRate, steer_toward},
};

const DEFAULT_SHOT_FRAME_DURATION: Period = Period::new(0.08);

/// The maximum rate at which a shot rotates to align with its velocity.
const MAX_ROTATION_RADIANS_PER_TICK: f32 = FRAC_PI_4;

pub(super) fn move_shots(
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    mut shot_counts: ResMut<ShotCounts>,
    mut shots: Query<(&mut Shot, &mut Pose, &mut SpriteFrame, &mut PolygonCollider)>,
) {
    let mut team_stats = [TeamShotStats::default(); 2];
    shots.iter_mut().for_each(|(shot, mut pose, mut sprite_frame, mut collider)| {
        let shot = shot.into_inner();
        shot.age_ticks += 1;
        if !shot.is_linear_and_unanimated {
            let definition = &rules.shots[shot.kind];
            sprite_frame.set_frame(
                rules.sprites[definition.sprite].frame_at_age(
                    shot.age_ticks,
                    definition.frame_seconds,
                    DEFAULT_SHOT_FRAME_DURATION,
                ),
                &mut collider,
            );
            if let Some(homing) = definition.homing {
                apply_homing(shot, pose.position, homing, &wave_stats);
            }
            if let Some(acceleration) = &definition.accelerate {
                apply_acceleration(shot, acceleration);
            }
            if shot.angular_velocity != 0.0 {
                shot.velocity = Rot2::radians(shot.angular_velocity) * shot.velocity;
                shot.needs_rotation_update = true;
            }
        }
        if shot.needs_rotation_update {
            rotate_toward_velocity(shot, &mut pose);
        }
        let next_position = pose.position + shot.velocity;
        pose.glide_to(next_position);
        team_stats[shot.team.team_index()].record_shot(shot.age_ticks);
    });
    shot_counts.team_stats = team_stats;
}

fn apply_homing(shot: &mut Shot, position: Vec2, homing: SteeringRate, wave_stats: &WaveStats) {
    let Some(target_direction) = wave_stats.compute_aim_direction(shot.team, position) else { return };
    let (heading, speed) = shot.velocity.normalize_and_length();
    shot.velocity = steer_toward(heading, target_direction, homing.to_radians() * SECONDS_PER_TICK) * speed;
    shot.needs_rotation_update = true;
}

fn apply_acceleration(shot: &mut Shot, acceleration: &ShotAcceleration) {
    let (heading, speed) = shot.velocity.normalize_and_length();
    let max_speed_delta = *acceleration.rate * SECONDS_PER_TICK * SECONDS_PER_TICK;
    shot.velocity =
        heading * (*acceleration.to * SECONDS_PER_TICK).clamp(speed - max_speed_delta, speed + max_speed_delta);
}

/// Rotates the shot toward its velocity. The rotation is swept, so a long shot's tip cannot tunnel through an obstacle.
fn rotate_toward_velocity(shot: &mut Shot, pose: &mut Pose) {
    let target_rotation = compute_heading_rotation(shot.velocity);
    shot.needs_rotation_update = pose.rotation != target_rotation;
    let angle = if shot.needs_rotation_update { pose.rotation.angle_to(target_rotation) } else { 0.0 };
    pose.rotation_delta = angle.clamp(-MAX_ROTATION_RADIANS_PER_TICK, MAX_ROTATION_RADIANS_PER_TICK);
    pose.rotation = if pose.rotation_delta == angle {
        target_rotation
    } else {
        (pose.rotation * Rot2::radians(pose.rotation_delta)).normalize()
    };
}
