//! Checks that conditions refer to existing groups, bosses, parts and phases, and that every group can start.

use std::collections::HashSet;

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::Diagnostics,
    parser::{containers::Spanned, id::Id},
    schema::{Condition, EnemyDefinition, GroupDefinition, WaveDefinition},
};

pub(super) fn check_conditions(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let mut checked_enemies = HashSet::new();
    for (wave_id, wave) in pack.waves.iter() {
        check_wave_conditions(pack, wave, pack.waves.get_name(wave_id), &mut checked_enemies, diagnostics);
    }
    for root in pack.guns.iter().filter_map(|(_, gun)| gun.spawn.as_ref()).flat_map(|spawn| spawn.enemy.collect_ids()) {
        if pack.enemies.get(root).is_some() && checked_enemies.insert(root.index) {
            check_enemy_conditions(pack, root, diagnostics);
        }
    }
    check_ship_gun_conditions(pack, diagnostics);
}

/// Reports ship guns whose `when` requires a boss, if no enemy in the pack sets `boss`.
fn check_ship_gun_conditions(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let has_no_boss =
        pack.enemies.entries.iter().all(|(_, enemy)| enemy.as_ref().is_some_and(|enemy| enemy.boss.is_none()));
    if !has_no_boss {
        return;
    }
    let item_guns = pack.items.iter().flat_map(|(_, item)| item.iter_guns());
    let ship_gun = pack.manifest.map(|manifest| manifest.ship.gun);
    let part_guns = pack.ship_parts.iter().flat_map(|(_, part)| &part.guns).copied();
    for gun in item_guns.chain(part_guns).chain(ship_gun).filter_map(|gun| pack.guns.get(gun)) {
        report_missing_boss(&gun.when, "the pack", diagnostics);
    }
}

/// Checks the conditions of `wave`, and of each of its enemies that is not yet in `checked_enemies`.
fn check_wave_conditions(
    pack: &UnvalidatedPack,
    wave: &WaveDefinition,
    wave_name: &str,
    checked_enemies: &mut HashSet<u32>,
    diagnostics: &mut Diagnostics,
) {
    let root_enemy_ids = pack.collect_root_enemies(wave);
    // An enemy whose definition is missing may be the boss.
    let are_all_enemies_defined = root_enemy_ids.iter().all(|&id| pack.enemies.get(id).is_some());
    let is_boss = |&id: &Id<EnemyDefinition>| pack.enemies.get(id).is_some_and(|enemy| enemy.boss.is_some());
    let bosses: Vec<_> = root_enemy_ids.iter().copied().filter(is_boss).collect();

    let mut conditions: Vec<_> = wave.until.iter().collect();
    for group in wave.groups.iter() {
        conditions.extend(group.dives.iter().map(|dive| &dive.when).chain([&group.start]).chain(&group.until));
    }
    for condition in &conditions {
        check_group_names(pack, wave, condition, diagnostics);
    }
    if are_all_enemies_defined {
        let group_gun =
            wave.groups.iter().flat_map(|group| &group.guns).filter_map(|group_gun| pack.guns.get(group_gun.gun));
        for condition in group_gun.map(|gun| &gun.when).chain(conditions) {
            match bosses[..] {
                [boss] => check_condition_subject(pack, condition, boss, diagnostics),
                // The subject is whichever is present at the time.
                [_, _, ..] => {}
                [] => report_missing_boss(condition, &format!("wave `{wave_name}`"), diagnostics),
            }
        }
    }
    for root in root_enemy_ids {
        if checked_enemies.insert(root.index) {
            check_enemy_conditions(pack, root, diagnostics);
        }
    }
    check_start_cycles(wave, diagnostics);
}

/// Reports each group that `condition` references and that only other waves define.
fn check_group_names(
    pack: &UnvalidatedPack,
    wave: &WaveDefinition,
    condition: &Spanned<Condition>,
    diagnostics: &mut Diagnostics,
) {
    for name in condition.collect_leaves().into_iter().filter_map(Condition::referenced_group) {
        if pack.groups.get(name).is_some() && !wave.groups.iter().any(|group| group.name == Some(name)) {
            let group_names = wave.groups.iter().filter_map(|group| group.name).map(|name| pack.groups.get_name(name));
            diagnostics
                .add_error(name.span, format!("this wave has no group named `{}`", pack.groups.get_name(name)))
                .suggest_alternatives(pack.groups.get_name(name), group_names);
        }
    }
}

/// Checks the gun and phase conditions of `root` and its parts. The subject of all of them is `root`.
fn check_enemy_conditions(pack: &UnvalidatedPack, root: Id<EnemyDefinition>, diagnostics: &mut Diagnostics) {
    for enemy in pack.iter_hierarchy(root) {
        for gun in enemy.iter_all_guns().filter_map(|gun| pack.guns.get(gun)) {
            check_condition_subject(pack, &gun.when, root, diagnostics);
        }
        for condition in enemy.phases.iter().flat_map(|phase| phase.until.iter().chain(&phase.unless)) {
            check_condition_subject(pack, condition, root, diagnostics);
        }
    }
}

/// Reports each leaf of `condition` that references a part or phase that `root` does not have.
fn check_condition_subject(
    pack: &UnvalidatedPack,
    condition: &Spanned<Condition>,
    root: Id<EnemyDefinition>,
    diagnostics: &mut Diagnostics,
) {
    let root_name = pack.enemies.get_name(root);
    for leaf in condition.collect_leaves() {
        match leaf {
            Condition::Destroyed(part) => {
                let has_part =
                    pack.iter_hierarchy(root).flat_map(EnemyDefinition::iter_part_kinds).any(|kind| kind == *part);
                if !has_part && pack.enemies.get(*part).is_some() {
                    let part_name = pack.enemies.get_name(*part);
                    diagnostics.add_error(part.span, format!("enemy `{root_name}` has no part `{part_name}`"));
                }
            }
            Condition::Phase(phase) if **phase as usize > pack.enemies[root].phase_count() => {
                diagnostics.add_error(condition.span, format!("enemy `{root_name}` has no phase {}", **phase));
            }
            _ => {}
        }
    }
}

/// Reports each leaf of `condition` that requires a boss. `scope` names the wave or pack that has none.
fn report_missing_boss(condition: &Spanned<Condition>, scope: &str, diagnostics: &mut Diagnostics) {
    for leaf in condition.collect_leaves() {
        let variant_name = match leaf {
            Condition::HealthBelow(_) => "HealthBelow",
            Condition::Destroyed(_) => "Destroyed",
            Condition::Phase(_) => "Phase",
            _ => continue,
        };
        let message = format!("condition `{variant_name}` requires a boss, but no enemy in {scope} sets `boss`");
        diagnostics.add_error(condition.span, message);
    }
}

/// Repeatedly removes each group whose `start` depends on no pending group, and reports the groups that remain.
fn check_start_cycles(wave: &WaveDefinition, diagnostics: &mut Diagnostics) {
    fn is_satisfiable(condition: &Condition, pending_groups: &[&Spanned<GroupDefinition>]) -> bool {
        match condition {
            Condition::Any(conditions) => conditions.iter().any(|inner| is_satisfiable(inner, pending_groups)),
            Condition::All(conditions) => conditions.iter().all(|inner| is_satisfiable(inner, pending_groups)),
            other => {
                other.referenced_group().is_none_or(|name| pending_groups.iter().all(|group| group.name != Some(name)))
            }
        }
    }
    let mut pending_groups: Vec<_> = wave.groups.iter().collect();
    while let Some(startable_index) =
        pending_groups.iter().position(|group| is_satisfiable(&group.start, &pending_groups))
    {
        pending_groups.remove(startable_index);
    }
    for group in pending_groups {
        diagnostics.add_error(group.start.span, "this group never starts: `start` depends on a cycle of conditions");
    }
}
