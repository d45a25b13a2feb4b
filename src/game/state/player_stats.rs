//! Per-player statistics.

use serde::{Deserialize, Serialize};

use super::{feat::FeatCounts, hash::hash_fields};

/// One player's statistics for a wave or for a whole game.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[serde(rename = "Tally")]
pub struct PlayerStats {
    /// Enemies and parts destroyed.
    pub kills: u32,
    /// Ships lost.
    pub deaths: u32,
    /// Volleys that hit something other than armour.
    pub hits: u32,
    /// Volleys that missed.
    pub misses: u32,
    /// Hostile shots that passed close by.
    pub near_misses: u32,
    /// Points awarded for accuracy.
    pub accuracy_bonus: u64,
    /// Points awarded for losing no ship.
    pub flawless_bonus: u64,
    /// Points awarded for clean sweeps.
    #[serde(rename = "sweep_bonus")]
    pub clean_sweep_bonus: u64,
    /// Points awarded for spare ships at the end of the game.
    #[serde(rename = "spare_bonus")]
    pub spare_ship_bonus: u64,
    /// The count of each kind of feat.
    pub feats: FeatCounts,
}

hash_fields!(PlayerStats: kills, deaths, hits, misses, near_misses, accuracy_bonus, flawless_bonus; if_non_default clean_sweep_bonus, spare_ship_bonus;
    except feats);

impl PlayerStats {
    /// Returns the percentage of volleys that hit.
    pub fn accuracy_percent(&self) -> u32 {
        (100 * u64::from(self.hits) / u64::from(self.hits + self.misses).max(1)) as u32
    }
}
