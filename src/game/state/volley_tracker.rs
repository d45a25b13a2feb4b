//! Tracks the players' volleys that are not yet counted as a hit or a miss.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::hash::{hash_as, hash_fields};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct VolleyId(u64);

#[derive(Resource, Default)]
pub struct VolleyTracker {
    /// The number of shots still in flight for each unresolved volley.
    remaining_shot_counts: BTreeMap<VolleyId, u32>,
    /// Volleys that hit a wall while the chain's `walls` is false. They count as neither hits nor misses.
    miss_exempt_volleys: BTreeSet<VolleyId>,
    last_volley_id: u64,
}

hash_as!(VolleyId, |id| id.0);
hash_fields!(VolleyTracker: remaining_shot_counts, last_volley_id; if_non_default miss_exempt_volleys);

impl VolleyTracker {
    pub fn register_volley(&mut self, shot_count: u32) -> VolleyId {
        self.last_volley_id += 1;
        self.remaining_shot_counts.insert(VolleyId(self.last_volley_id), shot_count);
        VolleyId(self.last_volley_id)
    }

    /// Records a hit by a shot of `volley_id`. Returns whether it is the volley's first hit.
    pub fn record_hit(&mut self, volley_id: VolleyId) -> bool {
        self.miss_exempt_volleys.remove(&volley_id);
        self.remaining_shot_counts.remove(&volley_id).is_some()
    }

    /// Records the end of a shot of `volley_id`. Returns whether it was the last one and none of them hit anything.
    pub fn record_shot_end(&mut self, volley_id: VolleyId, has_hit: bool) -> bool {
        let Some(remaining_shots) = self.remaining_shot_counts.get_mut(&volley_id) else { return false };
        *remaining_shots -= 1;
        if has_hit {
            self.miss_exempt_volleys.insert(volley_id);
        }
        if *remaining_shots > 0 {
            return false;
        }
        self.remaining_shot_counts.remove(&volley_id);
        !self.miss_exempt_volleys.remove(&volley_id)
    }
}
