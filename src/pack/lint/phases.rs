//! Checks that an enemy's phases can end, and that their transitions are valid.

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::Diagnostics,
    schema::{Condition, EnemyDefinition, ParentDeathResponse, Surface},
};

pub(super) fn check_phases(pack: &UnvalidatedPack, enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    let initial_diagnostic_count = diagnostics.len();
    for phase_index in 0..enemy.phases.len() {
        check_phase_names(enemy, phase_index, diagnostics);
        check_phase_transition(enemy, phase_index, diagnostics);
    }
    if diagnostics.len() == initial_diagnostic_count {
        check_unreachable_phases(enemy, diagnostics);
    }
    for phase_index in 0..enemy.phases.len() {
        check_end_condition(pack, enemy, phase_index, diagnostics);
    }
    let dependent_parts =
        enemy.parts.iter().filter(|part| !matches!(part.on_parent_death, ParentDeathResponse::Detach { .. }));
    for kind in dependent_parts.flat_map(|part| part.enemy_choice.collect_ids()) {
        if pack.enemies.get(kind).is_some_and(EnemyDefinition::has_phase_path) {
            diagnostics.add_warning(kind.span, "the `path` of this part's phases is ignored: it moves with its parent");
        }
    }
}

fn check_phase_names(enemy: &EnemyDefinition, phase_index: usize, diagnostics: &mut Diagnostics) {
    let phase = &enemy.phases[phase_index];
    if let Some(name) = &phase.name
        && enemy.phases[..phase_index].iter().any(|other| other.name.as_deref() == Some(name))
    {
        diagnostics.add_error(name.span, format!("another phase of this enemy is named `{}`", **name));
    }
    if let Some(next) = phase.next.as_ref().filter(|_| enemy.resolve_next_phase(phase_index).is_none()) {
        let names = enemy.phases.iter().filter_map(|phase| phase.name.as_deref()).map(|name| &**name);
        let message = format!("this enemy has no phase named `{}`", **next);
        diagnostics.add_error(next.span, message).suggest_alternatives(next, names);
    }
}

fn check_phase_transition(enemy: &EnemyDefinition, phase_index: usize, diagnostics: &mut Diagnostics) {
    let phase = &enemy.phases[phase_index];
    let is_last = phase_index + 1 == enemy.phases.len();
    let has_successor = !is_last || phase.next.is_some();
    match &phase.until {
        None if has_successor => {
            diagnostics.add_error(phase.span, "this phase has no `until`, so the next phase can never begin");
        }
        Some(until) if !has_successor => diagnostics
            .add_error(until.span, "the last phase lasts until the enemy dies, so it takes no `until`")
            .add_help("to loop, set `name` on an earlier phase, and set this phase's `next` to that name"),
        _ => {}
    }
    if let Some(unless) = phase.unless.as_ref().filter(|_| is_last || phase.next.is_none()) {
        diagnostics.add_error(unless.span, "`unless` needs both a `next` and a following phase to select between");
    }
}

/// Warns about each phase that cannot be reached from the first phase.
fn check_unreachable_phases(enemy: &EnemyDefinition, diagnostics: &mut Diagnostics) {
    let mut is_reachable = vec![false; enemy.phases.len()];
    let mut pending_phases = vec![0];
    while let Some(phase_index) = pending_phases.pop() {
        if is_reachable.get(phase_index) != Some(&false) {
            continue;
        }
        is_reachable[phase_index] = true;
        let phase = &enemy.phases[phase_index];
        pending_phases.extend(enemy.resolve_next_phase(phase_index));
        if phase.next.is_none() || phase.unless.is_some() {
            pending_phases.push(phase_index + 1);
        }
    }
    for (phase, _) in enemy.phases.iter().zip(is_reachable).filter(|(_, is_reachable)| !is_reachable) {
        diagnostics
            .add_warning(phase.span, "this phase is unreachable")
            .add_help("to exit a loop, set `unless` on its last phase");
    }
}

fn check_end_condition(
    pack: &UnvalidatedPack,
    enemy: &EnemyDefinition,
    phase_index: usize,
    diagnostics: &mut Diagnostics,
) {
    let Some(until) = &enemy.phases[phase_index].until else { return };
    if let Some(unless) = &enemy.phases[phase_index].unless
        && let (&Condition::After(seconds), Some(deadline)) = (&**unless, until.deadline_seconds())
        && *seconds > deadline
    {
        let warning =
            diagnostics.add_warning(unless.span, "this `unless` can never be true: `After` restarts in each phase");
        warning.add_help("exit a loop with `HealthBelow`, `Destroyed`, or a condition on a group");
    }
    let is_indestructible = |kind| pack.enemies.get(kind).is_some_and(EnemyDefinition::is_indestructible);
    let reason = match **until {
        Condition::HealthBelow(_) if enemy.boss.is_some() && enemy.get_phase_surface(phase_index) != Surface::Soft => {
            "only a `Soft` surface loses health"
        }
        // A part that cannot be destroyed can still be cut off.
        Condition::Destroyed(part_id)
            if !enemy.breakable && enemy.iter_part_kinds().any(|kind| kind == part_id && is_indestructible(kind)) =>
        {
            "the part that `Destroyed` names is indestructible"
        }
        _ => return,
    };
    diagnostics.add_warning(until.span, format!("this phase never ends: {reason}"));
}
