//! Best scores and medals of practice mode, in which a wave is played on its own.

use serde::{Deserialize, Serialize};

use crate::{
    game::GameSetup,
    pack::{Difficulty, Pack, WaveDefinition},
};

/// Identifies the practice results that are comparable: same pack, wave, difficulty and player count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "PracticeTable")]
pub struct PracticeKey {
    #[serde(rename = "pack")]
    pub(super) pack_key: String,
    /// The name of the wave's file.
    #[serde(rename = "wave")]
    wave_name: String,
    difficulty: Difficulty,
    #[serde(rename = "players")]
    player_count: usize,
}

impl PracticeKey {
    /// Creates the key for the stage at `stage_index`, with the difficulty and player count of `setup`.
    pub fn new(pack_key: &str, pack: &Pack, stage_index: usize, setup: &GameSetup) -> Self {
        let wave_name = pack.get_stage_wave_name(stage_index).into();
        Self {
            pack_key: pack_key.into(),
            wave_name,
            difficulty: setup.difficulty,
            player_count: setup.player_slots.len(),
        }
    }
}

/// The award for clearing a wave in practice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Medal {
    /// Cleared, without meeting the conditions for `Silver`.
    Bronze,
    /// No ship lost, and at least half of the wave's `par` score.
    Silver,
    /// No ship lost, and at least the wave's `par` score.
    Gold,
}

/// The best score and the best medal, which may come from different attempts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "PracticeBest")]
pub struct PracticeResult {
    /// The total score of all players.
    pub score: u64,
    /// The highest medal won.
    pub medal: Medal,
}

impl PracticeResult {
    /// Returns the result of an attempt that finished `wave`.
    /// Returns `None` if the wave has a `par` and `kill_count` is 0, so waiting out a time limit earns no medal.
    pub fn from_attempt(wave: &WaveDefinition, score: u64, kill_count: u32, death_count: u32) -> Option<Self> {
        let par_score = u64::from(*wave.par);
        let medal = match death_count {
            _ if kill_count == 0 && par_score > 0 => return None,
            0 if score >= par_score => Medal::Gold,
            0 if score >= par_score / 2 => Medal::Silver,
            _ => Medal::Bronze,
        };
        Some(Self { score, medal })
    }

    pub(super) fn merge_best(self, other: Self) -> Self {
        Self { score: self.score.max(other.score), medal: self.medal.max(other.medal) }
    }
}
