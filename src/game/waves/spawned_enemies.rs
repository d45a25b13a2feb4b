//! Counts the enemies that guns have spawned, and times out those that are unreachable.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        attachment::Attachments,
        enemy::Enemy,
        formation::Formations,
        progress::GameProgress,
        setup::GameRules,
        shot_counts::ShotCounts,
        spawned_enemy::{SpawnOrigin, SpawnedEnemy},
    },
    pack::{Surface, seconds_to_ticks},
};

/// A [`SpawnedEnemy`] stops blocking its group after this long out of reach, and despawns after this long outside
/// the field, so that no path can stall a wave.
const UNREACHABLE_TIMEOUT_SECONDS: f32 = 10.0;

pub(super) fn update_spawned_enemies(
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut formations: ResMut<Formations>,
    mut shot_counts: ResMut<ShotCounts>,
    mut enemies: Query<(Entity, &mut SpawnedEnemy, &mut Enemy, &Surface, &Pose)>,
    attachments: Query<&Attachments>,
    parts: Query<(), With<Enemy>>,
) {
    shot_counts.spawned_enemy_count = 0;
    for group in formations.iter_mut() {
        group.spawned_enemy_count = 0;
    }
    let (_, max_y) = rules.field.vertical_limits();
    let reachable_y_range = *rules.ship.y..max_y;
    for (entity, mut spawned_enemy, mut enemy, surface, pose) in &mut enemies {
        // A link that has detached leads more parts than its definition has.
        let part_count = parts.iter_many(attachments.iter_descendants(entity)).count();
        shot_counts.spawned_enemy_count += rules.count_enemy_with_parts(enemy.kind).max(1 + part_count);
        let is_in_field = rules.field.contains(pose.position);
        let is_reachable = is_in_field && reachable_y_range.contains(&pose.position.y) && surface.can_be_destroyed();
        spawned_enemy.unreachable_ticks = if is_reachable { 0 } else { spawned_enemy.unreachable_ticks + 1 };
        spawned_enemy.out_of_field_ticks = if is_in_field { 0 } else { spawned_enemy.out_of_field_ticks + 1 };

        if spawned_enemy.out_of_field_ticks >= seconds_to_ticks(UNREACHABLE_TIMEOUT_SECONDS) {
            enemy.spawn_state = enemy.spawn_state.to_despawning();
        }
        let SpawnOrigin { group_index: Some(group_index), blocks_group_clear: true } = spawned_enemy.spawn_origin
        else {
            continue;
        };
        if spawned_enemy.unreachable_ticks < seconds_to_ticks(UNREACHABLE_TIMEOUT_SECONDS) {
            formations[group_index].spawned_enemy_count += 1;
        } else {
            formations.record_escape(rules.get_stage_wave(progress.stage_index), group_index);
        }
    }
}
