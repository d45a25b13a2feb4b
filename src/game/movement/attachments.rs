//! Moves attached entities with their parents.

use bevy::prelude::*;

use super::enemy_rotation::rotate_enemy;
use crate::{
    collision::Pose,
    game::state::{
        attachment::{AttachedTo, Attachments, LocalPose},
        body::Velocity,
        enemy::{Enemy, SpawnState},
        joint::Joint,
        setup::GameRules,
        team::Team,
        wave_stats::WaveStats,
    },
    pack::JointMotion,
};

/// Passes each parent's motion, team and spawn state down to what is attached to it.
pub(super) fn propagate_attachments(
    roots: Populated<Entity, (With<Attachments>, Without<AttachedTo>)>,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    attachments: Query<&Attachments>,
    mut local_poses: Query<(&AttachedTo, &mut LocalPose, Option<&mut Joint>)>,
    mut entities: Query<(&mut Pose, Option<(&mut Team, &mut Velocity)>, Option<&mut Enemy>)>,
) {
    // `iter_descendants` visits parents before children, so each parent has already moved.
    for entity in roots.iter().flat_map(|root| attachments.iter_descendants(root)) {
        let Ok((&AttachedTo(parent), mut local_pose, mut joint)) = local_poses.get_mut(entity) else { continue };
        let Ok([(parent_pose, Some((team, parent_velocity)), parent_enemy), (mut pose, body, enemy)]) =
            entities.get_many_mut([parent, entity])
        else {
            continue;
        };
        let compute_points = |offsets: [Vec2; 2]| {
            [
                parent_pose.interpolate(0.0).to_affine().transform_point2(offsets[0]),
                parent_pose.to_affine().transform_point2(offsets[1]),
            ]
        };
        // The rotation and the heading that the entity inherits. A trailing one is independent of its parent's.
        let (mut base_rotation, mut heading) = (parent_pose.rotation, parent_pose.displacement);
        pose.rotation_delta = parent_pose.rotation_delta;
        let [pivot_start, pivot_end] = match joint.as_deref_mut() {
            None => compute_points([local_pose.offset; 2]),
            Some(joint) if joint.motion == JointMotion::Trail => {
                let points = joint.advance_trail(compute_points([local_pose.offset - joint.rest_offset; 2]));
                (base_rotation, heading, pose.rotation_delta) = (Rot2::IDENTITY, joint.route[1] - joint.route[0], 0.0);
                points
            }
            Some(joint) => {
                compute_points(joint.advance_pull(parent_pose.scale.y).map(|offset| local_pose.offset + offset))
            }
        };
        pose.position = pivot_end;
        if let Some(mut enemy) = enemy {
            enemy.spawn_state = parent_enemy.map_or(SpawnState::Active, |parent| parent.spawn_state);
            let heading = heading.try_normalize();
            pose.rotation_delta += rotate_enemy(&mut enemy, *team, &pose, heading, base_rotation, &rules, &wave_stats);
            local_pose.angle = enemy.spin_angle + enemy.facing_angle;
        }
        if let Some(mut joint) = joint {
            let rest_direction = base_rotation * Rot2::radians(local_pose.angle) * Vec2::NEG_Y;
            let get_target_angle =
                || Some(rest_direction.angle_to(wave_stats.compute_aim_direction(*team, pivot_end)?));
            pose.rotation_delta += joint.advance_angle(pose.scale.x.signum(), get_target_angle);
            local_pose.angle += joint.angle;
        }
        pose.rotation = base_rotation * Rot2::radians(local_pose.angle);
        let pivot_offset = local_pose.pivot * pose.scale;
        pose.position = pivot_start - pose.interpolate(0.0).rotation * pivot_offset;
        let end_position = pivot_end - pose.rotation * pivot_offset;
        pose.glide_to(end_position);
        if let Some((mut own_team, mut velocity)) = body {
            *own_team = *team;
            velocity.0 = parent_velocity.0 - parent_pose.displacement + pose.displacement;
        }
    }
}
