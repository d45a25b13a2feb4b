//! Warns about waves that cannot be won. These checks require a pack with no errors.

mod invulnerable_phases;
mod march;
mod phase_paths;
mod reachability;
mod steady_state;

use std::collections::HashSet;

use crate::pack::{
    diagnostics::Diagnostics,
    schema::{
        Action, Condition, EnemyDefinition, WaveDefinition,
        dynamic_value::{Difficulty, DynamicValue, TableInputs},
    },
    validated_pack::Pack,
};

pub(in crate::pack) fn check_winnability(pack: &Pack, diagnostics: &mut Diagnostics) {
    let mut checked_waves = HashSet::new();
    for (round, stage) in (1..).zip(&pack.stages) {
        if !checked_waves.insert(stage.wave) {
            continue;
        }
        let wave = &pack.waves[stage.wave];
        let slots: Vec<_> = wave.groups.iter().map(|group| group.layout.compute_slots()).collect();
        for (group, slots) in wave.groups.iter().zip(&slots) {
            reachability::check_offscreen_slots(pack, group, slots, diagnostics);
        }
        let is_predictable = is_wave_predictable(pack, wave);
        let firing_bounds = reachability::compute_firing_bounds(pack, wave);
        for difficulty in [Difficulty::Easy, Difficulty::Normal, Difficulty::Hard] {
            let table_inputs = TableInputs { round, difficulty, ..TableInputs::default() };
            for (group, slots) in wave.groups.iter().zip(&slots) {
                march::check_march(pack, group, slots, &table_inputs, diagnostics);
            }
            // A wave with a time limit ends even if enemies remain.
            if wave.time_limit_seconds().is_some() || !is_predictable {
                continue;
            }
            let mut group_reachability = Vec::new();
            for (group, slots) in wave.groups.iter().zip(&slots) {
                group_reachability.push(reachability::check_group_reachability(
                    pack,
                    group,
                    slots,
                    firing_bounds,
                    &table_inputs,
                    diagnostics,
                ));
            }
            invulnerable_phases::check_invulnerable_phases(pack, wave, &slots, &group_reachability, diagnostics);
        }
    }
}

/// Returns `false` if `wave` has its own ship, a joint, a signal, a `Roam`, a choice of enemies or an action other than
/// `Fire`. These checks do not model those, so they leave the wave to `playtest`.
fn is_wave_predictable(pack: &Pack, wave: &WaveDefinition) -> bool {
    let is_signal = |condition: &Condition| matches!(condition, Condition::Signal(_));
    let is_fixed = |choice: &DynamicValue<_>| matches!(choice, DynamicValue::Fixed(_));
    let is_enemy_predictable = |enemy: &EnemyDefinition| {
        let conditions = enemy.phases.iter().flat_map(|phase| phase.until.iter().chain(&phase.unless));
        enemy.parts.iter().all(|part| !part.has_joint() && is_fixed(&part.enemy_choice))
            && enemy.iter_actions().all(|action| matches!(**action, Action::Fire(_)))
            && !enemy.iter_paths().any(|path| pack.paths[path].has_roam_step())
            && !conditions.flat_map(|condition| condition.collect_leaves()).any(is_signal)
    };
    let roots: HashSet<_> = wave.groups.iter().flat_map(|group| group.layout.collect_enemy_ids()).collect();
    let group_conditions = wave.groups.iter().flat_map(|group| group.until.iter().chain([&group.start]));
    wave.ship.is_none()
        && roots
            .into_iter()
            .flat_map(|root| pack.enemies.collect_hierarchy(root))
            .all(|id| is_enemy_predictable(&pack.enemies[id]))
        && wave.groups.iter().all(|group| group.layout.compute_slots().iter().all(|slot| is_fixed(&slot.enemy_choice)))
        && !wave.groups.iter().flat_map(|group| group.iter_paths()).any(|path| pack.paths[path].has_roam_step())
        && !group_conditions.chain(&wave.until).flat_map(|condition| condition.collect_leaves()).any(is_signal)
}
