//! Updates [`WaveStats`] at the end of each tick.

use bevy::prelude::*;

use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::Attachments,
        body::Health,
        enemy::Enemy,
        formation::Formations,
        gun::Guns,
        player::Players,
        progress::GameProgress,
        setup::GameRules,
        ship::Ship,
        team::Team,
        wave_stats::{GroupStats, MAX_TARGETS_COMPARED, RootEnemyStats, WaveStats},
    },
    pack::Surface,
};

/// Updates the table inputs, the attack rate, the statistics of each named group, and the positions that guns aim at.
pub(super) fn update_wave_stats(
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    players: Res<Players>,
    formations: Res<Formations>,
    mut wave_stats: ResMut<WaveStats>,
    ships: Query<&Pose, With<Ship>>,
    enemies: Query<(&SpawnIndex, &Enemy, &Team, &Surface, &Pose)>,
) {
    wave_stats.wave_age_ticks = progress.wave_age_ticks + 1;
    wave_stats.table_inputs.random_seed = Some(progress.compute_random_seed(&rules, wave_stats.wave_age_ticks));
    if wave_stats.signals.len() != progress.signals.len() {
        wave_stats.signals.clone_from(&progress.signals);
    }
    wave_stats.table_inputs.alive_enemy_count = 0;
    wave_stats.groups.clear();
    for (group, group_state) in rules.get_stage_wave(progress.stage_index).groups.iter().zip(formations.iter()) {
        let Some(formation) = &group_state.formation else { continue };
        let alive_count = formation.killable_enemy_count + group_state.spawned_enemy_count;
        if group.is_required() {
            wave_stats.table_inputs.alive_enemy_count += alive_count;
        }
        if let Some(name) = group.name {
            wave_stats.groups.push(GroupStats {
                name,
                is_cleared: alive_count == 0,
                is_present: formation.occupied_slot_count + group_state.spawned_enemy_count > 0,
                centre_y: formation.centre_y(),
            });
        }
    }
    wave_stats.table_inputs.score = players.max_score();
    wave_stats.update_attack_rate(&rules);

    wave_stats.ship_positions.clear();
    wave_stats.ship_positions.extend(ships.iter_many(players.iter_ship_entities()).map(|pose| pose.position));

    let targets = &mut wave_stats.targets;
    targets.clear();
    enemies.iter().for_each(|(&spawn_index, enemy, team, &surface, pose)| {
        if surface == Surface::Soft && !team.is_player() && enemy.is_active_in_field(&rules, pose) {
            targets.push((spawn_index, pose.position));
        }
    });
    // A sample must not depend on query order.
    if targets.len() >= MAX_TARGETS_COMPARED {
        targets.sort_by_key(|&(spawn_index, _)| spawn_index);
    }
}

/// Rebuilds `living_part_kinds` of each root enemy.
pub(super) fn update_living_parts(
    mut root_enemies: Query<(Entity, &mut RootEnemyStats)>,
    parts: Query<&Attachments>,
    enemies: Query<&Enemy>,
) {
    for (entity, mut root_stats) in &mut root_enemies {
        if !root_stats.living_part_kinds.is_empty() || parts.contains(entity) {
            root_stats.living_part_kinds =
                enemies.iter_many(parts.iter_descendants(entity)).map(|part| part.kind).collect();
        }
    }
}

/// Updates the health and phase of each root enemy that has conditions. The wave's boss is the earliest spawned one that sets `boss`.
pub(super) fn update_root_enemy_stats(
    rules: Res<GameRules>,
    mut wave_stats: ResMut<WaveStats>,
    mut root_enemies: Query<(&SpawnIndex, &Enemy, &Health, &mut RootEnemyStats), Or<(With<Guns>, With<Attachments>)>>,
) {
    let mut boss: Option<(SpawnIndex, &Enemy, &RootEnemyStats)> = None;
    for (&spawn_index, enemy, health, root_stats) in &mut root_enemies {
        let root_stats = root_stats.into_inner();
        root_stats.health_fraction = health.current as f32 / health.max as f32;
        root_stats.phase_index = enemy.phase_index;
        if rules.enemies[enemy.kind].boss.is_some()
            && boss.is_none_or(|(min_spawn_index, ..)| spawn_index < min_spawn_index)
        {
            boss = Some((spawn_index, enemy, &*root_stats));
        }
    }
    wave_stats.boss = boss.map(|(.., root_stats)| root_stats.clone());
    let has_phases = |enemy: &&Enemy| !rules.enemies[enemy.kind].phases.is_empty();
    wave_stats.boss_phase_index = boss.map(|(_, enemy, _)| enemy).filter(has_phases).map(|enemy| enemy.phase_index);
}
