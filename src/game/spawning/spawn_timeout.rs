//! Forces groups with a blocked `start` condition to spawn, so that no kill order can deadlock a wave.

use crate::{
    game::state::{formation::Formations, wave_stats::WaveStats},
    pack::{Condition, GroupDefinition, Pack, Spanned, WaveDefinition, seconds_to_ticks},
};

/// How long a wave with no enemies to clear waits for a `start` condition that may still become true.
const GROUP_START_TIMEOUT_SECONDS: f32 = 60.0;

/// Whether a condition that does not have its expected value can still reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Satisfiability {
    Impossible,
    /// The condition depends on a group or boss that is present, or that respawns.
    Possible,
    /// The condition depends on a required group, which is guaranteed to spawn.
    AwaitingRequiredGroup,
    /// The condition depends on a running timer, or on a group whose path, march or lifetime is finite.
    TimeBounded,
}

/// Returns the indices of the groups that must spawn now although their `start` condition is false.
pub(super) fn find_groups_to_force_start(
    pack: &Pack,
    wave: &WaveDefinition,
    formations: &mut Formations,
    wave_stats: &WaveStats,
) -> Vec<usize> {
    let mut forced_indices = Vec::new();
    if formations.iter_pending_group_indices().next().is_none() {
        return forced_indices;
    }
    let mut analyzer = ConditionAnalyzer {
        pack,
        groups: &wave.groups,
        formations,
        wave_stats,
        start_condition_cache: vec![None; wave.groups.len()],
    };
    let start_analyses: Vec<_> = formations
        .iter_pending_group_indices()
        .map(|group_index| (analyzer.analyze_start_condition(group_index), group_index))
        .collect();
    forced_indices.extend(
        start_analyses
            .iter()
            .filter(|(satisfiability, _)| *satisfiability == Satisfiability::Impossible)
            .map(|&(_, group_index)| group_index),
    );

    // Do not reset `idle_ticks` after the timeout, or each blocked group would wait another
    // `GROUP_START_TIMEOUT_SECONDS`.
    let is_within_timeout = formations.idle_ticks < seconds_to_ticks(GROUP_START_TIMEOUT_SECONDS);
    if wave_stats.alive_enemy_count > 0 && is_within_timeout {
        formations.idle_ticks = 0;
    } else if wave_stats.alive_enemy_count == 0
        && start_analyses.iter().all(|(satisfiability, _)| *satisfiability != Satisfiability::TimeBounded)
    {
        formations.idle_ticks += 1;
        if !is_within_timeout {
            forced_indices.extend(start_analyses.iter().min().map(|&(_, group_index)| group_index));
        }
    }
    forced_indices
}

struct ConditionAnalyzer<'a> {
    pack: &'a Pack,
    groups: &'a [Spanned<GroupDefinition>],
    formations: &'a Formations,
    wave_stats: &'a WaveStats,
    /// The memoized satisfiability of each group's `start` condition.
    start_condition_cache: Vec<Option<Satisfiability>>,
}

impl ConditionAnalyzer<'_> {
    fn analyze_start_condition(&mut self, group_index: usize) -> Satisfiability {
        if let Some(satisfiability) = self.start_condition_cache[group_index] {
            return satisfiability;
        }
        // This provisional value is the result if the condition depends on its own group.
        self.start_condition_cache[group_index] = Some(Satisfiability::Possible);
        let satisfiability =
            self.analyze_condition(&self.groups[group_index].start, true).unwrap_or(Satisfiability::TimeBounded);
        self.start_condition_cache[group_index] = Some(satisfiability);
        satisfiability
    }

    /// Returns whether `condition` can come to equal `expected`, or `None` if it already does.
    fn analyze_condition(&mut self, condition: &Condition, expected: bool) -> Option<Satisfiability> {
        if self.wave_stats.evaluate_condition(condition, None) == expected {
            return None;
        }
        Some(match condition {
            Condition::Not(operand) => self.analyze_condition(operand, !expected)?,
            Condition::Any(operands) | Condition::All(operands) => {
                let unsatisfied: Vec<_> =
                    operands.iter().filter_map(|operand| self.analyze_condition(operand, expected)).collect();
                let requires_all = matches!(condition, Condition::All(_)) == expected;
                let max_satisfiability = *unsatisfied.iter().max()?;
                if requires_all && max_satisfiability != Satisfiability::TimeBounded {
                    *unsatisfied.iter().min()?
                } else {
                    max_satisfiability
                }
            }
            Condition::After(_) if expected => Satisfiability::TimeBounded,
            Condition::Signal(_) if expected => Satisfiability::Possible,
            Condition::After(_) | Condition::Always | Condition::Signal(_) => Satisfiability::Impossible,
            Condition::AliveAtMost(_) if expected || self.formations.iter_pending_group_indices().count() > 1 => {
                Satisfiability::Possible
            }
            Condition::AliveAtMost(_) => Satisfiability::Impossible,
            Condition::Cleared(name) | Condition::Present(name) | Condition::Below(name, _) => {
                let group_index = self.groups.iter().position(|group| group.name == Some(*name))?;
                let group_state = &self.formations[group_index];
                if group_state.has_enemies() || group_state.spawned_enemy_count > 0 {
                    self.analyze_group_progress(group_index)
                } else {
                    self.analyze_group_spawn(group_index)
                }
            }
            Condition::HealthBelow(_) | Condition::Destroyed(_) | Condition::Phase(_) => self.analyze_boss_condition(),
        })
    }

    fn analyze_boss_condition(&mut self) -> Satisfiability {
        if self.wave_stats.boss.is_some() {
            return Satisfiability::Possible;
        }
        // Any enemy that is left may spawn a boss, if the pack has a gun that does.
        let is_boss = |kind| self.pack.enemies[kind].boss.is_some();
        let mut spawns = self.pack.guns.iter().filter_map(|(_, gun)| gun.spawn.as_ref());
        let may_spawn_boss = (self.wave_stats.alive_enemy_count > 0 || self.wave_stats.wave_age_ticks == 0)
            && spawns.any(|spawn| spawn.enemy.collect_ids().into_iter().any(is_boss));
        let mut satisfiability = if may_spawn_boss { Satisfiability::Possible } else { Satisfiability::Impossible };
        for (group_index, group) in self.groups.iter().enumerate() {
            if group.layout.collect_enemy_ids().into_iter().any(|kind| self.pack.enemies[kind].boss.is_some()) {
                satisfiability = satisfiability.max(self.analyze_group_spawn(group_index));
            }
        }
        satisfiability
    }

    /// Returns `TimeBounded` if a spawned group is on a finite path, is marching downward or has an `until` deadline.
    fn analyze_group_progress(&self, group_index: usize) -> Satisfiability {
        let group = &self.groups[group_index];
        let path_cursor =
            self.formations[group_index].formation.as_ref().and_then(|formation| formation.path_cursor.as_ref());
        let is_on_path = path_cursor.is_some_and(|path_cursor| {
            !path_cursor.is_looping && path_cursor.step_index < self.pack.paths[path_cursor.path].steps.len()
        });
        let is_descending = group.find_march_motion().is_some_and(|march| march.can_descend(self.wave_stats));
        let has_deadline = group.until.as_ref().is_some_and(|until| until.deadline_seconds().is_some());
        if has_deadline
            || group.every.is_none() && self.formations[group_index].has_enemies() && (is_on_path || is_descending)
        {
            Satisfiability::TimeBounded
        } else {
            Satisfiability::Possible
        }
    }

    /// Returns whether a group can still spawn or respawn.
    fn analyze_group_spawn(&mut self, group_index: usize) -> Satisfiability {
        let group_state = &self.formations[group_index];
        if group_state.is_dismissed {
            Satisfiability::Impossible
        } else if group_state.is_required_and_pending() {
            Satisfiability::AwaitingRequiredGroup
        } else if group_state.formation.is_none() {
            self.analyze_start_condition(group_index)
        } else if self.groups[group_index].every.is_some() {
            self.analyze_start_condition(group_index).min(Satisfiability::Possible)
        } else {
            Satisfiability::Impossible
        }
    }
}
