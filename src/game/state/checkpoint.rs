//! The serializable state that a game carries from one wave to the next.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{part_socket::PartSocket, player_stats::PlayerStats};

/// The state that a saved run resumes from: the start of a wave, or the offer after it.
#[derive(Resource, Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkpoint {
    /// The one-based wave number.
    pub round: u32,
    /// The wave's index in the pack's stages. A saved game stores the wave's name instead.
    #[serde(skip)]
    pub stage_index: usize,
    /// Whether the wave has been cleared, in which case the game resumes at its part offer.
    #[serde(rename = "is_cleared")]
    pub is_wave_cleared: bool,
    /// Ticks since the game began.
    pub tick: u64,
    /// Each player's state, in player slot order.
    pub players: Vec<PlayerCheckpoint>,
}

impl Checkpoint {
    /// Returns the sum of all players' scores.
    pub fn total_score(&self) -> u64 {
        self.players.iter().map(|player| player.score).sum()
    }
}

/// One player's state in a [`Checkpoint`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Standing")]
pub struct PlayerCheckpoint {
    /// The current score.
    pub score: u64,
    /// The remaining lives, including the ship in play.
    pub lives: u32,
    /// The number of consecutive volleys that hit.
    #[serde(rename = "chain")]
    pub chain_length: u32,
    /// The cutter's charge, where 1.0 is one use.
    #[serde(rename = "charge")]
    pub cutter_charge: f32,
    /// The attached parts, stored by name to survive changes to the pack. Unknown names are skipped on restore.
    pub parts: Vec<(String, PartSocket)>,
    /// The statistics since the game began.
    #[serde(rename = "total")]
    pub total_stats: PlayerStats,
    /// Whether the player has taken a part from the offer after this wave.
    #[serde(default)]
    pub has_chosen_part: bool,
    /// Ships lost in earlier attempts at this wave. Any loss forfeits its flawless bonus.
    #[serde(default)]
    pub wave_deaths: u32,
    /// The max number of `Life` items collected in one earlier attempt at this wave. These are not awarded again.
    #[serde(default)]
    pub wave_item_lives: u32,
    /// The run's highest score. The pack's `extra_lives` up to this score have been awarded.
    #[serde(default)]
    pub peak_score: u64,
}

impl PlayerCheckpoint {
    /// Returns the state for restarting a wave that began at `start`. Resets the score, chain, cutter charge and
    /// statistics, which the wave awards again. Keeps lives, deaths and parts.
    pub(in crate::game) fn rewind_to(self, start: &Self) -> Self {
        let has_lost_ship = self.total_stats.deaths > start.total_stats.deaths;
        let total_stats = PlayerStats { deaths: self.total_stats.deaths, ..start.total_stats };
        Self {
            score: start.score,
            chain_length: if has_lost_ship { 0 } else { start.chain_length },
            cutter_charge: start.cutter_charge,
            total_stats,
            ..self
        }
    }
}
