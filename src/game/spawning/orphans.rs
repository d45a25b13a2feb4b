//! Releases the parts that outlive a destroyed parent.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{enemies::HierarchyTotals, spawned_enemies::SpawnOrigins};
use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::{AttachedTo, Attachments, LocalPose},
        body::{Health, Velocity, create_body_bundle},
        enemy::Enemy,
        joint::Joint,
        messages::Killed,
        setup::GameRules,
        shard::{Settled, Shard},
        spawned_enemy::SpawnedEnemy,
        sprite_frame::SpriteFrame,
        team::Team,
        wave_stats::WaveStats,
    },
    geometry::Placement,
    pack::{FacingMode, Frame, ParentDeathResponse, SECONDS_PER_TICK, Surface},
};

pub(super) fn release_orphans(
    mut killed: PopulatedMessageReader<Killed>,
    mut commands: Commands,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    origins: SpawnOrigins,
    attachments: Query<&Attachments>,
    parents: Query<&AttachedTo>,
    spawn_indices: Query<&SpawnIndex>,
    enemies: Query<(&Enemy, &Health)>,
    parts: Query<(&Joint, &Team, &Pose, &Velocity, &SpriteFrame)>,
) {
    let mut visited = EntityHashSet::new();
    for death in killed.read().filter(|death| death.is_destroyed) {
        let (mut pending_parents, mut orphans) = (vec![death.entity], Vec::new());
        while let Some(parent) = pending_parents.pop() {
            for child in attachments.relationship_sources(parent).filter(|&child| visited.insert(child)) {
                let outlives_parent =
                    parts.get(child).is_ok_and(|(joint, team, ..)| joint.outlives_parent() && !team.is_player());
                let is_alive = enemies.get(child).is_ok_and(|(_, health)| health.current > 0);
                if outlives_parent && is_alive { &mut orphans } else { &mut pending_parents }.push(child);
            }
        }
        orphans.sort_by_key(|&orphan| spawn_indices.get(orphan).ok());
        for entity in orphans {
            let (Ok((enemy, health)), Ok((joint, &team, pose, &velocity, sprite_frame))) =
                (enemies.get(entity), parts.get(entity))
            else {
                continue;
            };
            let definition = &rules.enemies[enemy.kind];
            commands.entity(entity).remove::<(AttachedTo, LocalPose, Joint, Settled)>();
            if let (ParentDeathResponse::Detach { path, repeat }, Team::Hostile) = (joint.on_parent_death, team) {
                let descendants: Vec<_> = enemies.iter_many(attachments.iter_descendants(entity)).collect();
                let killable_parts = descendants.iter().filter(|(part, _)| rules.enemies[part.kind].can_be_killed());
                let totals = HierarchyTotals {
                    depth: 0,
                    part_kinds: descendants.iter().map(|(part, _)| part.kind).collect(),
                    health: health.max + killable_parts.map(|(_, health)| health.max).sum::<u32>(),
                };
                let ray = (pose.position, velocity.normalize_or(pose.rotation * Vec2::NEG_Y));
                let origin = origins.find_origin(entity, definition.can_be_killed());
                let (path, table_inputs) = (path.map(|path| (path, repeat)), enemy.to_table_inputs(&wave_stats));
                let spawned_enemy = SpawnedEnemy::new(origin, ray, path, pose.scale.x < 0.0, &rules, &table_inputs);
                // A root's angles are absolute.
                let angle = pose.rotation.as_radians();
                let spin_angle = if definition.faces == FacingMode::Down { angle } else { enemy.spin_angle };
                commands.entity(entity).insert((totals.into_root_stats(), spawned_enemy)).entry::<Enemy>().and_modify(
                    move |mut enemy| (enemy.spin_angle, enemy.facing_angle) = (spin_angle, angle - spin_angle),
                );
                continue;
            }
            let own_spin = enemy.spin.to_radians() * SECONDS_PER_TICK * pose.scale.x.signum();
            let shard = Shard {
                enemy_kind: enemy.kind,
                angular_velocity: pose.rotation_delta - own_spin,
                source_enemy: parents.root_ancestor(entity),
                is_renewable: enemy.is_renewable,
                settles: definition.has_settle_action(),
                landing_time: None,
            };
            let placement = Placement {
                rotation: pose.rotation * Rot2::radians(-enemy.spin_angle - enemy.facing_angle),
                scale: Vec2::ONE,
                ..pose.0
            };
            let team = Team::Detached(death.killer_player_index.or(team.player_index()));
            let body = create_body_bundle(team, Surface::Erodes, placement, Frame::get_blank(), sprite_frame.depth);
            let carrier = commands.spawn((shard, body)).insert(velocity).id();
            commands.entity(entity).insert(AttachedTo(carrier));
        }
    }
}
