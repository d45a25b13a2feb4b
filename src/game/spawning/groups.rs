//! Spawns each group of the wave when it is due.

use bevy::prelude::*;

use super::{enemies::EnemySpawner, spawn_timeout::find_groups_to_force_start};
use crate::{
    game::state::{formation::Formations, progress::GameProgress},
    pack::seconds_to_ticks,
};

pub(super) fn spawn_due_groups(
    mut progress: ResMut<GameProgress>,
    mut formations: ResMut<Formations>,
    mut spawner: EnemySpawner,
) {
    if !progress.is_fighting() {
        return;
    }
    let pack = spawner.rules.pack.clone();
    let wave = pack.get_stage_wave(progress.stage_index);
    let forced_indices = find_groups_to_force_start(&pack, wave, &mut formations, &spawner.wave_stats);
    let mut due_indices = Vec::new();
    for (group_index, (group, group_state)) in wave.groups.iter().zip(formations.iter_mut()).enumerate() {
        let can_spawn = (group_state.formation.is_none() || group.every.is_some()) && !group_state.is_dismissed;
        if !can_spawn
            || !(spawner.wave_stats.evaluate_condition(&group.start, None) || forced_indices.contains(&group_index))
        {
            continue;
        }
        group_state.start_wait_ticks += 1;
        if group
            .every
            .is_none_or(|respawn_interval| group_state.start_wait_ticks >= seconds_to_ticks(*respawn_interval))
            && !group_state.has_enemies()
        {
            group_state.start_wait_ticks = 0;
            due_indices.push(group_index);
        }
    }
    // Count the new enemies before spawning them, so that tables include them from their first tick.
    spawner.wave_stats.table_inputs.alive_enemy_count +=
        due_indices.iter().map(|&group_index| formations[group_index].required_kill_count).sum::<u32>();
    for group_index in due_indices {
        progress.record_progress(wave.groups[group_index].every.is_some());
        formations[group_index].formation = Some(spawner.spawn_group(group_index, &wave.groups[group_index]));
    }
}
