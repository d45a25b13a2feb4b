//! Detects when a wave's clean sweep bonus is forfeited.

use bevy::prelude::*;

use crate::game::state::{
    body::Health, enemy::Enemy, formation::Formations, formation_member::FormationMember, messages::Killed,
    progress::GameProgress, setup::GameRules, spawned_enemy::SpawnedEnemy,
};

/// Records an escape for each required enemy that left or was dismissed while alive.
pub(super) fn record_escapes(
    mut kill_messages: PopulatedMessageReader<Killed>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut formations: ResMut<Formations>,
    root_enemies: Query<(&Enemy, &Health, AnyOf<(&FormationMember, &SpawnedEnemy)>)>,
) {
    let wave = rules.get_stage_wave(progress.stage_index);
    for (enemy, health, (member, spawned_enemy)) in root_enemies.iter_many(kill_messages.read().map(|kill| kill.entity))
    {
        let spawn_origin = spawned_enemy
            .map(|spawned_enemy| spawned_enemy.spawn_origin)
            .filter(|spawn_origin| spawn_origin.blocks_group_clear);
        let group_index = member.map(|member| member.group_index).or_else(|| spawn_origin?.group_index);
        if let Some(group_index) =
            group_index.filter(|_| health.current > 0 && rules.enemies[enemy.kind].can_be_killed())
        {
            formations.record_escape(wave, group_index);
        }
    }
}
