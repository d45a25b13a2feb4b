//! Spawns the parts of enemies, with their joints.

use bevy::prelude::*;

use super::enemies::{EnemySpawner, HierarchyTotals, SpawnContext};
use crate::{
    collision::Pose,
    game::state::{
        attachment::{AttachedTo, Attachments, LocalPose},
        enemy::Enemy,
        joint::Joint,
        messages::AttachRequest,
        shot_counts::ShotCounts,
        sprite_frame::{DrawDepth, SpriteFrame},
    },
    geometry::Placement,
    pack::{EnemyPlacement, HorizontalFlip, JointMotion, MAX_SPAWNED_ENEMIES},
};

impl EnemySpawner<'_, '_> {
    /// Spawns each link of `part` on the previous one, starting with `parent`. A `Pull` starts at `context.position`.
    pub fn spawn_part(
        &mut self,
        part: &EnemyPlacement,
        (mut parent, mut parent_placement): (Entity, Placement),
        mut context: SpawnContext,
        totals: &mut HierarchyTotals,
    ) {
        let pull_start = context.position;
        for _ in 0..*part.links {
            let (parent_transform, flip) =
                (parent_placement.to_affine(), HorizontalFlip(parent_placement.scale.x < 0.0));
            let mut joint = Joint {
                motion: part.joint,
                on_parent_death: part.on_parent_death,
                rest_offset: part.at.0,
                angle: 0.0,
                age_ticks: 0,
                pull_offset: Vec2::ZERO,
                route: default(),
            };
            let position = parent_transform.transform_point2(part.at.0);
            context = SpawnContext {
                position,
                base_rotation: parent_placement.rotation,
                heading_angle: 0.0,
                flip,
                group_spin: None,
                ..context
            };
            match part.joint {
                JointMotion::Swing(swing) => {
                    joint.angle = swing.compute_angle(0.0) * flip.toggle_if(part.flip).sign();
                    context.base_rotation *= Rot2::radians(joint.angle);
                }
                JointMotion::Trail => {
                    joint.route.extend([position, parent_placement.position]);
                    let heading = (parent_placement.position - position).normalize_or(Vec2::NEG_Y);
                    (context.base_rotation, context.heading_angle) = (Rot2::IDENTITY, Vec2::NEG_Y.angle_to(heading));
                }
                JointMotion::Pull(_) => {
                    joint.pull_offset = parent_transform.inverse().transform_point2(pull_start) - part.at.0;
                    context.position = pull_start;
                }
                JointMotion::Fixed | JointMotion::Aim(_) => {}
            }
            let kind = part.enemy_choice.evaluate(&context.table_inputs);
            totals.part_kinds.push(kind);
            totals.depth = totals.depth.saturating_add(1);
            let (entity, placement) = self.spawn_enemy(kind, part, context, totals);
            let local_pose = LocalPose { pivot: part.pivot.0, ..LocalPose::at(part.at.0) };
            self.commands.entity(entity).insert((AttachedTo(parent), local_pose)).insert_if(joint, || part.has_joint());
            (parent, parent_placement) = (entity, placement);
            (context.part_index, context.table_inputs) = (None, context.table_inputs.with_salt(u64::MAX));
        }
    }
}

/// Runs the `Attach` actions, except those whose previous part is still attached.
pub(super) fn process_attach_requests(
    mut requests: PopulatedMessageReader<AttachRequest>,
    mut spawner: EnemySpawner,
    shot_counts: Res<ShotCounts>,
    enemies: Query<(&Enemy, &Pose, &SpriteFrame)>,
    attachments: Query<&Attachments>,
) {
    let pack = spawner.rules.pack.clone();
    for &AttachRequest { parent, part_index, position } in requests.read() {
        let Ok((enemy, pose, sprite_frame)) = enemies.get(parent) else { continue };
        let Some((part, _)) = pack.enemies[enemy.kind].iter_possible_parts().nth(part_index) else { continue };
        let mut children = enemies.iter_many(attachments.relationship_sources(parent));
        // A part that detaches counts as a spawned enemy, so this limit also bounds how many an enemy can detach.
        if children.any(|(child, ..)| child.part_index == Some(part_index))
            || shot_counts.spawned_enemy_count >= MAX_SPAWNED_ENEMIES
        {
            continue;
        }
        let context = SpawnContext {
            part_index: Some(part_index),
            ..SpawnContext::new(position, default(), enemy.spawn_state, true, spawner.draw_table_inputs())
        };
        let depth = if let DrawDepth::Enemy(depth) = sprite_frame.depth { depth } else { 0 };
        spawner.spawn_part(part, (parent, pose.0), context, &mut HierarchyTotals { depth, ..default() });
    }
}
