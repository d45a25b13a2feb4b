//! The values that tables and conditions read, gathered once per tick.

use std::collections::BTreeSet;

use bevy::{ecs::system::SystemParam, math::FloatOrd, platform::collections::HashSet, prelude::*};

use super::{
    attachment::AttachedTo,
    enemy::Enemy,
    progress::GameProgress,
    setup::{GameRules, WaveSequence},
    team::Team,
};
use crate::collision::SpawnIndex;
use crate::pack::{Condition, EnemyDefinition, GroupIdMarker, Id, TableInputs, seconds_to_ticks};

/// The attack rate added per round of [`WaveSequence::Random`], as a fraction of the first round's.
const ATTACK_RATE_GAIN_PER_ROUND: f32 = 0.04;

/// The max number of targets sampled per nearest-target search. Many shots may search, and any near target suffices.
pub const MAX_TARGETS_COMPARED: usize = 128;

/// The wave's statistics as of the end of the last tick.
#[derive(Resource, Debug, Default, Deref)]
pub struct WaveStats {
    /// The inputs of table lookups.
    #[deref]
    pub table_inputs: TableInputs,
    /// The multiplier of how often enemies fire and dive.
    pub attack_rate: f32,
    pub(in crate::game) ship_positions: Vec<Vec2>,
    /// The positions of the enemies in the field that a shot would damage.
    pub(in crate::game) targets: Vec<(SpawnIndex, Vec2)>,
    /// The statistics of the named groups that have spawned.
    pub(crate) groups: Vec<GroupStats>,
    pub(crate) boss: Option<RootEnemyStats>,
    /// The zero-based phase index of `boss`, if it has phases.
    pub(crate) boss_phase_index: Option<usize>,
    pub(in crate::game) wave_age_ticks: u32,
    /// A copy of `GameProgress::signals`.
    pub(in crate::game) signals: BTreeSet<u32>,
}

/// The values of a group that conditions read.
#[derive(Debug)]
pub struct GroupStats {
    pub name: Id<GroupIdMarker>,
    pub is_cleared: bool,
    pub is_present: bool,
    pub centre_y: f32,
}

/// The values of a root enemy and its parts that conditions read.
#[derive(Component, Debug, Clone)]
pub struct RootEnemyStats {
    pub health_fraction: f32,
    pub phase_index: usize,
    /// The initial health of the enemy and of its parts, counting only those that can be killed.
    pub total_health: u32,
    /// The kinds of its living parts.
    pub living_part_kinds: HashSet<Id<EnemyDefinition>>,
}

/// The context of a condition that is evaluated for an enemy, rather than for a group or a ship.
#[derive(Clone, Copy)]
pub struct EnemyConditionContext<'a> {
    /// The statistics of the enemy's root.
    pub root_stats: &'a RootEnemyStats,
    /// Ticks since the enemy's own phase began.
    pub phase_age_ticks: u32,
}

/// Looks up the [`EnemyConditionContext`] of enemies.
#[derive(SystemParam)]
pub struct ConditionContexts<'w, 's> {
    parents: Query<'w, 's, &'static AttachedTo>,
    root_stats: Query<'w, 's, &'static RootEnemyStats>,
}

impl ConditionContexts<'_, '_> {
    /// Returns `None` if the root of `entity` is not an enemy.
    pub fn get_context(&self, entity: Entity, enemy: &Enemy) -> Option<EnemyConditionContext<'_>> {
        let root_stats = self.root_stats.get(self.parents.root_ancestor(entity)).ok()?;
        Some(EnemyConditionContext { root_stats, phase_age_ticks: enemy.phase_age_ticks })
    }
}

impl WaveStats {
    pub(in crate::game) fn update_attack_rate(&mut self, rules: &GameRules) {
        let rate_gain = if rules.setup.wave_sequence == WaveSequence::Random {
            ATTACK_RATE_GAIN_PER_ROUND * self.round.saturating_sub(1) as f32
        } else {
            0.0
        };
        self.attack_rate = *rules.pace.evaluate(self) * (1.0 + rate_gain);
    }

    pub(in crate::game) fn evaluate_condition(
        &self,
        condition: &Condition,
        context: Option<EnemyConditionContext>,
    ) -> bool {
        let root_stats = context.map(|context| context.root_stats).or(self.boss.as_ref());
        let find_group = |name: &Id<GroupIdMarker>| self.groups.iter().find(|group| group.name == *name);
        match condition {
            Condition::Always => true,
            Condition::After(seconds) => {
                context.map_or(self.wave_age_ticks, |context| context.phase_age_ticks) >= seconds_to_ticks(**seconds)
            }
            Condition::Cleared(name) => find_group(name).is_some_and(|group| group.is_cleared),
            Condition::Present(name) => find_group(name).is_some_and(|group| group.is_present),
            Condition::Below(name, y) => find_group(name).is_some_and(|group| group.centre_y < **y),
            // On a wave's first tick, `alive_enemy_count` does not include its first groups yet.
            Condition::AliveAtMost(max_count) => self.wave_age_ticks > 0 && self.alive_enemy_count <= **max_count,
            Condition::HealthBelow(fraction) => {
                root_stats.is_some_and(|root_stats| root_stats.health_fraction < **fraction)
            }
            Condition::Destroyed(part) => {
                root_stats.is_some_and(|root_stats| !root_stats.living_part_kinds.contains(part))
            }
            Condition::Phase(phase_number) => {
                root_stats.is_some_and(|root_stats| root_stats.phase_index + 1 == phase_number.get() as usize)
            }
            Condition::Signal(name) => self.signals.contains(&name.index()),
            Condition::Not(inner) => !self.evaluate_condition(inner, context),
            Condition::Any(conditions) => conditions.iter().any(|inner| self.evaluate_condition(inner, context)),
            Condition::All(conditions) => conditions.iter().all(|inner| self.evaluate_condition(inner, context)),
        }
    }

    /// Returns whether enemies may currently fire and dive.
    pub(in crate::game) fn can_enemies_attack(&self, progress: &GameProgress) -> bool {
        progress.is_fighting() && progress.fire_suppression_ticks == 0 && !self.ship_positions.is_empty()
    }

    /// Returns the position of the target of `team` nearest to `origin`, sampling at most [`MAX_TARGETS_COMPARED`].
    pub(crate) fn find_nearest_target(&self, team: Team, origin: Vec2) -> Option<Vec2> {
        let compute_distance = |position: Vec2| FloatOrd(position.distance_squared(origin));
        if !team.is_player() {
            return self.ship_positions.iter().copied().min_by_key(|&position| compute_distance(position));
        }
        let sample = self.targets.iter().step_by(1 + self.targets.len() / MAX_TARGETS_COMPARED);
        Some(sample.min_by_key(|&&(spawn_index, position)| (compute_distance(position), spawn_index))?.1)
    }

    /// Returns the unit vector from `origin` toward the result of [`Self::find_nearest_target`].
    pub(in crate::game) fn compute_aim_direction(&self, team: Team, origin: Vec2) -> Option<Vec2> {
        (self.find_nearest_target(team, origin)? - origin).try_normalize()
    }
}
