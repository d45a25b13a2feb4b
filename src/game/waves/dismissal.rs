//! Dismisses each group whose `until` condition is met, or all groups when the wave's `until` is met.

use bevy::prelude::*;

use crate::{
    game::state::{
        enemy::Enemy, formation::Formations, formation_member::FormationMember, progress::GameProgress,
        setup::GameRules, spawned_enemy::SpawnedEnemy, wave_stats::WaveStats,
    },
    pack::{Condition, Spanned},
};

pub(super) fn dismiss_groups(
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    mut formations: ResMut<Formations>,
    mut root_enemies: Query<(&mut Enemy, AnyOf<(&FormationMember, &SpawnedEnemy)>)>,
) {
    let wave = rules.get_stage_wave(progress.stage_index);
    let is_condition_met = |until: &Option<Spanned<Condition>>| {
        until.as_ref().is_some_and(|until| wave_stats.evaluate_condition(until, None))
    };
    let is_wave_over = progress.is_fighting() && is_condition_met(&wave.until);
    for (group, group_state) in wave.groups.iter().zip(formations.iter_mut()) {
        group_state.is_dismissed |= is_condition_met(&group.until);
    }
    if !is_wave_over && !formations.iter().any(|group_state| group_state.is_dismissed) {
        return;
    }
    for (mut enemy, (member, spawned_enemy)) in &mut root_enemies {
        let group_index = member.map(|member| member.group_index).or_else(|| spawned_enemy?.spawn_origin.group_index);
        if is_wave_over || group_index.is_some_and(|group_index| formations[group_index].is_dismissed) {
            enemy.spawn_state = enemy.spawn_state.to_despawning();
        }
    }
}
