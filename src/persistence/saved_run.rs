//! An unfinished run that can be resumed.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use super::{
    score_table::{GameMode, ScoreTableKey},
    settings::Percent,
    wave_key::WaveKey,
};
use crate::{
    game::{Checkpoint, GameSetup, MAX_PLAYERS, WaveSequence},
    pack::Pack,
};

/// A run at its latest checkpoint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedRun {
    /// The table in which the run is ranked. It also gives the mode, difficulty and player count.
    #[serde(rename = "table")]
    pub score_table: ScoreTableKey,
    /// The `HighScoreEntry::id` of each player slot, so that resuming updates the same entries.
    pub record_ids: [u64; MAX_PLAYERS],
    /// The minimum game speed used during the run.
    #[serde(rename = "slowest")]
    pub min_game_speed: Percent<50>,
    /// The seed that determines the remaining waves and part offers.
    pub seed: u64,
    /// The wave at which the run resumes.
    #[serde(rename = "wave")]
    pub wave_key: WaveKey,
    /// The players' state at the checkpoint.
    pub checkpoint: Checkpoint,
}

impl SavedRun {
    /// Returns whether both runs have the same pack, mode, difficulty and player count, ignoring a `Daily` date.
    pub(super) fn has_same_save_slot(&self, other: &Self) -> bool {
        let slot_key = |Self { score_table, .. }: &Self| {
            (discriminant(&score_table.mode), score_table.difficulty, score_table.player_count)
        };
        self.score_table.pack_key == other.score_table.pack_key && slot_key(self) == slot_key(other)
    }

    /// Returns the setup that resumes this run, or `None` if `pack` no longer plays its wave.
    pub fn create_resume_setup(&self, pack: &Pack) -> Option<GameSetup> {
        let stage_index = self.wave_key.find_stage_index(pack)?;
        Some(GameSetup {
            seed: self.seed,
            difficulty: self.score_table.difficulty,
            player_slots: 0..self.score_table.player_count.clamp(1, MAX_PLAYERS),
            wave_sequence: if self.score_table.mode == GameMode::Standard {
                WaveSequence::StartingAt(0)
            } else {
                WaveSequence::Random
            },
            checkpoint: Some(Checkpoint { stage_index, ..self.checkpoint.clone() }),
            ..GameSetup::default()
        })
    }
}
