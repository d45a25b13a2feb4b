//! Warns about enemies that must be cleared, but can remain in an `Armour` or `Mirror` phase indefinitely.
//!
//! An abstract simulation runs the wave to a fixed point: timers expire, groups spawn, phases end and every
//! destructible enemy is destroyed. Any required enemy that survives is reported.

use std::collections::{HashMap, HashSet};

use super::reachability::GroupReachability;
use crate::pack::{
    diagnostics::Diagnostics,
    parser::id::Id,
    schema::{Condition, EnemyDefinition, EnemyPlacement, Surface, WaveDefinition},
    validated_pack::Pack,
};

pub(super) fn check_invulnerable_phases(
    pack: &Pack,
    wave: &WaveDefinition,
    slots: &[Vec<EnemyPlacement>],
    group_reachability: &[GroupReachability],
    diagnostics: &mut Diagnostics,
) {
    let has_invulnerable_phase =
        |enemy: &EnemyDefinition| enemy.can_be_killed() && !enemy.iter_phase_surfaces().all(Surface::can_be_destroyed);
    if !slots.iter().flatten().any(|slot| has_invulnerable_phase(&pack.enemies[slot.get_default_enemy()])) {
        return;
    }
    let mut wave_state = AbstractWaveState::new(pack, wave, slots, group_reachability);
    while wave_state.apply_transitions() {}
    if wave.until.as_ref().is_some_and(|until| wave_state.evaluate_condition(until, None)) {
        return;
    }

    for group_index in (0..wave.groups.len()).filter(|&group_index| wave.groups[group_index].is_required()) {
        for enemy_id in
            wave_state.iter_surviving_enemies(group_index).filter(|&enemy_id| pack.enemies[enemy_id].can_be_killed())
        {
            let enemy = &pack.enemies[enemy_id];
            let phase_index = wave_state.get_phase_index(enemy_id, enemy_id);
            let surface_description =
                if enemy.get_phase_surface(phase_index) == Surface::Mirror { "`Mirror`" } else { "`Armour`" };
            let name = pack.enemies.get_name(enemy_id);
            match &enemy.phases[phase_index].until {
                None => diagnostics
                    .add_warning(
                        enemy.phases[phase_index].span,
                        format!("`{name}` must be cleared, but its last phase is {surface_description}"),
                    )
                    .add_help(
                        "make its last phase `Soft`, give it a path that ends in `Leave`, or make its group `optional`",
                    ),
                Some(until) => diagnostics
                    .add_warning(
                        until.span,
                        format!("`{name}` must be cleared, but can remain {surface_description} indefinitely"),
                    )
                    .add_help(format!("in wave \"{}\", destroying all other enemies does not change that", wave.name)),
            }
        }
    }
}

struct AbstractWaveState<'a> {
    pack: &'a Pack,
    wave: &'a WaveDefinition,
    group_reachability: &'a [GroupReachability],
    /// For each group, the number of slots per enemy definition.
    enemy_counts_by_group: Vec<HashMap<Id<EnemyDefinition>, u32>>,
    has_spawned: Vec<bool>,
    is_dismissed: Vec<bool>,
    /// The current phase index of each root enemy and part, keyed by (root id, enemy id).
    phase_indices: HashMap<(Id<EnemyDefinition>, Id<EnemyDefinition>), usize>,
    /// The (root id, enemy id) pairs that repeat a loop of phases forever, of which at least one is destructible.
    destructible_in_loop: HashSet<(Id<EnemyDefinition>, Id<EnemyDefinition>)>,
}

impl<'a> AbstractWaveState<'a> {
    fn new(
        pack: &'a Pack,
        wave: &'a WaveDefinition,
        slots: &[Vec<EnemyPlacement>],
        group_reachability: &'a [GroupReachability],
    ) -> Self {
        let mut enemy_counts_by_group = vec![HashMap::new(); slots.len()];
        for (counts, slots) in enemy_counts_by_group.iter_mut().zip(slots) {
            for slot in slots {
                *counts.entry(slot.get_default_enemy()).or_default() += 1;
            }
        }
        let all_false = vec![false; slots.len()];
        let (phase_indices, destructible_in_loop) = (HashMap::new(), HashSet::new());
        Self {
            pack,
            wave,
            group_reachability,
            enemy_counts_by_group,
            has_spawned: all_false.clone(),
            is_dismissed: all_false,
            phase_indices,
            destructible_in_loop,
        }
    }

    /// Applies every possible spawn, dismissal and phase transition. Returns whether the state changed.
    fn apply_transitions(&mut self) -> bool {
        let mut has_changed = false;
        for group_index in 0..self.has_spawned.len() {
            if !self.has_spawned[group_index] && self.can_group_spawn(group_index) {
                self.has_spawned[group_index] = true;
                has_changed = true;
            }
            let until = self.wave.groups[group_index].until.as_ref().filter(|_| !self.is_dismissed[group_index]);
            if self.has_spawned[group_index] && until.is_some_and(|until| self.evaluate_condition(until, None)) {
                self.is_dismissed[group_index] = true;
                has_changed = true;
            }
            if self.has_spawned[group_index] {
                // Iterate in source order, so that the result is deterministic.
                let mut visited = HashSet::new();
                for root in self.wave.groups[group_index].layout.collect_enemy_ids() {
                    if !visited.insert(root) {
                        continue;
                    }
                    for enemy_id in self.pack.enemies.collect_hierarchy(root) {
                        has_changed |= self.advance_phases(root, enemy_id);
                    }
                }
            }
        }
        has_changed
    }

    /// Returns whether the group can spawn. The game also spawns a required group whose `start` can no longer be met.
    fn can_group_spawn(&self, group_index: usize) -> bool {
        let group = &self.wave.groups[group_index];
        let is_final = |leaf: &Condition| match leaf {
            Condition::AliveAtMost(_) => false,
            Condition::HealthBelow(_) | Condition::Destroyed(_) | Condition::Phase(_) => {
                self.find_boss().is_some_and(|boss| self.is_destroyed(boss, boss))
            }
            _ => self.find_referenced_group(leaf).is_none_or(|other_group_index| {
                self.has_spawned[other_group_index] && self.iter_surviving_enemies(other_group_index).count() == 0
            }),
        };
        let has_nothing_to_clear = self.count_required_alive() == 0 && self.has_spawned.contains(&true);
        self.evaluate_condition(&group.start, None)
            || group.is_required() && (has_nothing_to_clear || group.start.collect_leaves().into_iter().all(is_final))
    }

    fn advance_phases(&mut self, root: Id<EnemyDefinition>, enemy_id: Id<EnemyDefinition>) -> bool {
        let enemy = &self.pack.enemies[enemy_id];
        let initial_phase_index = self.get_phase_index(root, enemy_id);
        let mut phase = initial_phase_index;
        while let Some(until) = enemy.phases.get(phase).and_then(|phase| phase.until.as_ref())
            && (enemy.get_phase_surface(phase).can_be_destroyed()
                || self.evaluate_condition(until, Some((root, enemy_id)))
                || phase == 0 && self.can_observe_spawn(root, until))
        {
            let unless = enemy.phases[phase].unless.as_ref();
            let next_phase_index = enemy.resolve_next_phase(phase).filter(|_| {
                !unless.is_some_and(|condition| self.evaluate_condition(condition, Some((root, enemy_id))))
            });
            phase = match next_phase_index {
                None => phase + 1,
                Some(next_phase_index) if next_phase_index > phase => next_phase_index,
                Some(next_phase_index)
                    if !(next_phase_index..=phase)
                        .any(|loop_phase_index| enemy.get_phase_surface(loop_phase_index).can_be_destroyed()) =>
                {
                    break;
                }
                // It may lose enough health to satisfy `unless` and exit the loop before it is destroyed.
                Some(_) if unless.is_some() => phase + 1,
                Some(_) => {
                    let is_newly_destructible = self.destructible_in_loop.insert((root, enemy_id));
                    return is_newly_destructible || phase > initial_phase_index;
                }
            };
            self.phase_indices.insert((root, enemy_id), phase);
        }
        phase > initial_phase_index
    }

    /// Returns whether `until` is `Present` for a spawned group, and `root` exists from the start to observe it.
    fn can_observe_spawn(&self, root: Id<EnemyDefinition>, until: &Condition) -> bool {
        let mut containing_groups = self
            .wave
            .groups
            .iter()
            .zip(&self.enemy_counts_by_group)
            .filter(|(_, enemy_counts)| enemy_counts.contains_key(&root));
        matches!(until, Condition::Present(_))
            && self.find_referenced_group(until).is_some_and(|group_index| self.has_spawned[group_index])
            && containing_groups.all(|(group, _)| matches!(*group.start, Condition::Always))
    }

    fn get_phase_index(&self, root: Id<EnemyDefinition>, enemy_id: Id<EnemyDefinition>) -> usize {
        self.phase_indices.get(&(root, enemy_id)).copied().unwrap_or(0)
    }

    fn is_destroyed(&self, root: Id<EnemyDefinition>, enemy_id: Id<EnemyDefinition>) -> bool {
        let enemy = &self.pack.enemies[enemy_id];
        let phase_index = self.get_phase_index(root, enemy_id);
        let is_unreachable = enemy_id != root
            && self.group_reachability.iter().any(|reachability| reachability.unreachable_parts.contains(&enemy_id));
        let is_final_phase_destructible =
            phase_index + 1 >= enemy.phases.len() && enemy.get_phase_surface(phase_index).can_be_destroyed();
        !is_unreachable && (is_final_phase_destructible || self.destructible_in_loop.contains(&(root, enemy_id)))
    }

    /// Iterates over the enemy definitions of the group that are present and cannot be destroyed.
    fn iter_surviving_enemies(&self, group_index: usize) -> impl Iterator<Item = Id<EnemyDefinition>> {
        let is_group_present = self.has_spawned[group_index]
            && !self.group_reachability[group_index].exits_wave
            && !self.is_dismissed[group_index];
        self.enemy_counts_by_group[group_index]
            .keys()
            .copied()
            .filter(move |&enemy_id| is_group_present && !self.is_destroyed(enemy_id, enemy_id))
    }

    fn count_alive_in_group(&self, group_index: usize) -> u32 {
        let survivors =
            self.iter_surviving_enemies(group_index).filter(|&enemy_id| self.pack.enemies[enemy_id].can_be_killed());
        let is_unreachable = self.has_spawned[group_index]
            && self.group_reachability[group_index].has_unreachable_enemy
            && !self.is_dismissed[group_index];
        survivors
            .map(|enemy_id| self.enemy_counts_by_group[group_index][&enemy_id])
            .sum::<u32>()
            .max(is_unreachable.into())
    }

    fn count_required_alive(&self) -> u32 {
        let required_groups =
            (0..self.enemy_counts_by_group.len()).filter(|&group_index| self.wave.groups[group_index].is_required());
        required_groups.map(|group_index| self.count_alive_in_group(group_index)).sum()
    }

    fn find_boss(&self) -> Option<Id<EnemyDefinition>> {
        let groups = self.wave.groups.iter().zip(&self.has_spawned).filter(|(_, has_spawned)| **has_spawned);
        groups
            .flat_map(|(group, _)| group.layout.collect_enemy_ids())
            .find(|&enemy_id| self.pack.enemies[enemy_id].boss.is_some())
    }

    fn find_referenced_group(&self, condition: &Condition) -> Option<usize> {
        let name = condition.referenced_group()?;
        self.wave.groups.iter().position(|group| group.name == Some(name))
    }

    /// Evaluates `condition`. `owner` is the (root id, enemy id) whose phase it ends, or `None` for a group or wave.
    fn evaluate_condition(
        &self,
        condition: &Condition,
        owner: Option<(Id<EnemyDefinition>, Id<EnemyDefinition>)>,
    ) -> bool {
        let get_subject = || owner.map(|(root, _)| root).or_else(|| self.find_boss());
        let spawned_group_index =
            self.find_referenced_group(condition).filter(|&group_index| self.has_spawned[group_index]);
        let is_present = |group_index: usize| {
            self.wave.groups[group_index].every.is_some() || self.iter_surviving_enemies(group_index).count() > 0
        };
        // A root enemy observes only its own current phase. Other observers have seen all its earlier phases too.
        let is_owner_root = owner.is_some_and(|(root, enemy_id)| root == enemy_id);
        match condition {
            Condition::Always | Condition::After(_) => true,
            Condition::Cleared(_) => spawned_group_index.is_some_and(|group_index| self.count_alive_in_group(group_index) == 0),
            Condition::Present(_) => spawned_group_index.is_some_and(is_present),
            // A destroyed group keeps its last y, so the group must be indestructible to be sure of descending.
            Condition::Below(_, y) => spawned_group_index.is_some_and(|group_index| {
                self.group_reachability[group_index].min_centre_y < **y && self.enemy_counts_by_group[group_index].keys().any(|&enemy_id| !self.is_destroyed(enemy_id, enemy_id))
            }),
            Condition::AliveAtMost(max_count) => self.count_required_alive() <= **max_count,
            Condition::HealthBelow(health_fraction) => get_subject().is_some_and(|root| {
                let (enemy, phase) = (&self.pack.enemies[root], self.get_phase_index(root, root));
                let mut past_end_conditions = enemy.phases.iter().take(phase).filter_map(|phase| phase.until.as_deref());
                let has_been_lower =
                    past_end_conditions.any(|until| matches!(until, Condition::HealthBelow(earlier_fraction) if earlier_fraction <= health_fraction));
                has_been_lower
                    || !is_owner_root && enemy.iter_phase_surfaces().take(phase + 1).any(|surface| surface == Surface::Soft)
            }),
            Condition::Destroyed(part) => get_subject().is_some_and(|root| !self.has_surviving_part(root, root, *part)),
            Condition::Phase(phase_number) => get_subject().is_some_and(|root| {
                let current_phase_number = self.get_phase_index(root, root) + 1;
                if is_owner_root { current_phase_number == **phase_number as usize } else { current_phase_number >= **phase_number as usize }
            }),
            Condition::Signal(_) => true,
            Condition::Not(inner) => !self.evaluate_condition(inner, owner),
            Condition::Any(conditions) => conditions.iter().any(|inner| self.evaluate_condition(inner, owner)),
            Condition::All(conditions) => conditions.iter().all(|inner| self.evaluate_condition(inner, owner)),
        }
    }

    /// Returns whether `parent`, in the hierarchy of `root`, has a surviving `target_part` at any depth.
    fn has_surviving_part(
        &self,
        root: Id<EnemyDefinition>,
        parent: Id<EnemyDefinition>,
        target_part: Id<EnemyDefinition>,
    ) -> bool {
        // Any part of a breakable enemy can be cut off.
        if self.pack.enemies[parent].breakable
            && self.pack.enemies[parent].get_phase_surface(self.get_phase_index(root, parent)) == Surface::Erodes
        {
            return false;
        }
        let mut parts =
            self.pack.enemies[parent].parts.iter().filter(|part| !self.is_destroyed(root, part.get_default_enemy()));
        parts.any(|part| {
            part.get_default_enemy() == target_part
                || self.has_surviving_part(root, part.get_default_enemy(), target_part)
        })
    }
}
