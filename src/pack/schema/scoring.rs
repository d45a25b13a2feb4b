//! Score bonuses and the chain multiplier.

use serde::Deserialize;

use crate::pack::parser::number::{Count, Points, default_number, default_true};

/// The pack's score bonuses. Each is disabled unless the pack sets it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(rename = "Scoring")]
pub struct ScoringRules {
    /// The rules for multiplying kill scores while consecutive volleys hit.
    pub chain: Option<ChainRules>,
    /// The points for each hostile shot that narrowly misses a ship.
    pub near_miss: Points,
    /// The points after a wave, multiplied by the fraction of volleys that hit.
    pub accuracy: Points,
    /// The points after a wave in which the player lost no ship.
    pub flawless: Points,
    /// The points for feats, awarded immediately.
    pub feats: FeatPoints,
    /// The points for each reserve life when the game is won.
    pub spare_ship: Points,
}

/// Every `step` consecutive volleys that hit raise the kill multiplier by 1, up to `most`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Chain")]
pub struct ChainRules {
    /// The number of consecutive volleys that must hit for each increment.
    #[serde(default = "default_number::<_, 5>")]
    pub step: Count,
    /// The maximum multiplier.
    #[serde(default = "default_number::<_, 5>")]
    pub most: Count,
    /// The number of hits that a miss subtracts; all by default.
    pub miss: Option<Count>,
    /// Whether carving and reflecting count as hits. Otherwise they count as neither hits nor misses.
    #[serde(default = "default_true")]
    pub walls: bool,
    /// Whether a boss's score is multiplied.
    #[serde(default = "default_true")]
    pub bosses: bool,
}

impl ChainRules {
    /// Returns `hit_count` after a miss. Hits beyond those needed for the maximum multiplier are discarded first.
    pub fn apply_miss_penalty(&self, hit_count: u32) -> u32 {
        self.miss.map_or(0, |penalty| hit_count.min(*self.step * (*self.most - 1)).saturating_sub(*penalty))
    }
}

/// The points for each feat, before the chain multiplier.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeatPoints {
    /// The points for severing a shard.
    pub sever: Points,
    /// The points for a kill by a shard.
    pub crush: Points,
    /// The points for a kill after a reflection.
    pub bank: Points,
    /// The points for a kill through a narrow gap.
    pub thread: Points,
}
