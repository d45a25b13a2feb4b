//! Moves each root enemy: in its slot, or along a path.

use bevy::prelude::*;

use super::{enemy_paths::HomePosition, enemy_rotation::rotate_enemy, path_follower::PathFollower};
use crate::{
    collision::Pose,
    game::state::{
        body::Velocity, enemy::Enemy, formation::Formations, formation_member::FormationMember, progress::GameProgress,
        spawned_enemy::SpawnedEnemy, sprite_frame::SpriteFrame, team::Team, wave_stats::WaveStats,
    },
    pack::Pack,
};

pub(super) fn move_formation_members(
    progress: Res<GameProgress>,
    formations: Res<Formations>,
    mut path_follower: PathFollower,
    mut members: Query<(Entity, &mut FormationMember, &mut Enemy, &mut Pose, &mut Velocity, &SpriteFrame)>,
) {
    let pack = path_follower.rules.pack.clone();
    let groups = &pack.get_stage_wave(progress.stage_index).groups;
    for (entity, mut member, mut enemy, mut pose, mut velocity, sprite_frame) in &mut members {
        let formation = formations.get_by_member(&member);
        let slot_position = formation.compute_slot_position(member.slot_index);
        enemy.march_step_count =
            groups[member.group_index].find_march_motion().map(|_| formation.slots[member.slot_index].march_step_count);

        let heading = path_follower.move_enemy_along_path(
            entity,
            &mut member.movement_state,
            HomePosition::FormationSlot(slot_position),
            &mut enemy,
            &mut pose,
            sprite_frame,
        );
        if heading.is_some() || enemy.spawn_state.is_hidden() {
            velocity.0 = pose.displacement;
        } else {
            pose.position += formation.compute_slot_teleport_offset(member.slot_index);
            pose.glide_to(slot_position);
            velocity.0 = pose.displacement + formation.flip.flip_vector(formation.march_state.mean_velocity);
        }
        rotate_root_enemy(&mut enemy, &mut pose, heading, &pack, &path_follower.wave_stats);
    }
}

pub(super) fn move_spawned_enemies(
    mut enemies: Populated<(Entity, &mut SpawnedEnemy, &mut Enemy, &mut Pose, &mut Velocity, &SpriteFrame)>,
    mut path_follower: PathFollower,
) {
    for (entity, mut spawned_enemy, mut enemy, mut pose, mut velocity, sprite_frame) in &mut enemies {
        let home = HomePosition::SpawnPoint(spawned_enemy.home_position);
        let heading = path_follower.move_enemy_along_path(
            entity,
            &mut spawned_enemy.movement_state,
            home,
            &mut enemy,
            &mut pose,
            sprite_frame,
        );
        if heading.is_none() {
            pose.displacement = Vec2::ZERO;
        }
        velocity.0 = pose.displacement;
        let heading = heading.or(spawned_enemy.fixed_heading);
        rotate_root_enemy(&mut enemy, &mut pose, heading, &path_follower.rules, &path_follower.wave_stats);
    }
}

#[inline(always)]
fn rotate_root_enemy(enemy: &mut Enemy, pose: &mut Pose, heading: Option<Vec2>, pack: &Pack, wave_stats: &WaveStats) {
    pose.rotation_delta = rotate_enemy(enemy, Team::Hostile, pose, heading, Rot2::IDENTITY, pack, wave_stats);
    if pose.rotation_delta != 0.0 {
        pose.rotation = Rot2::radians(enemy.spin_angle + enemy.facing_angle);
    }
}
