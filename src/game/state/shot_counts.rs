//! Counts of the shots, beams and enemies that guns have put in play, used to enforce limits.

use std::sync::{Arc, Weak};

use bevy::prelude::*;

/// Counts the live entities that hold one of its tokens. Clones share the count.
#[derive(Debug, Default, Clone)]
pub struct LiveCounter(Arc<()>);

/// Counts toward a [`LiveCounter`] until it is dropped with its entity.
pub type CountToken = Weak<()>;

impl LiveCounter {
    pub fn create_token(&self) -> CountToken {
        Arc::downgrade(&self.0)
    }

    pub fn count(&self) -> usize {
        Arc::weak_count(&self.0)
    }
}

/// The shot statistics of one team: all players, or all enemies.
#[derive(Debug, Clone, Copy)]
pub struct TeamShotStats {
    pub count: usize,
    /// The age of the newest shot, or `u32::MAX` if there is none.
    pub min_age_ticks: u32,
}

impl Default for TeamShotStats {
    fn default() -> Self {
        Self { count: 0, min_age_ticks: u32::MAX }
    }
}

impl TeamShotStats {
    pub fn record_shot(&mut self, age_ticks: u32) {
        self.count += 1;
        self.min_age_ticks = self.min_age_ticks.min(age_ticks);
    }
}

#[derive(Resource, Default)]
pub struct ShotCounts {
    /// The shot statistics, indexed by `Team::team_index`. Recomputed as the shots move.
    pub team_stats: [TeamShotStats; 2],
    /// The beams, indexed by `Team::team_index`.
    pub team_beams: [LiveCounter; 2],
    /// The number of enemies that guns have spawned, including parts. Recomputed at the end of each tick.
    pub spawned_enemy_count: usize,
}
