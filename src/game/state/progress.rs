//! A game's progress through its waves.

use std::collections::BTreeSet;

use bevy::prelude::*;
use rand::RngExt;

use super::{
    hash::{HashState, StateHasher, hash_fields},
    setup::{GameRules, RngStream, WaveSequence},
};
use crate::pack::seconds_to_ticks;

const OVERTIME_DELAY_SECONDS: f32 = 45.0;

/// The current wave, with its state and timers.
#[derive(Resource, Debug)]
pub struct GameProgress {
    /// Ticks since the game began. Stops when the game ends.
    pub tick: u64,
    /// The one-based number of this wave.
    pub round: u32,
    /// The index of this wave in the pack's stages.
    pub stage_index: usize,
    /// Ticks since this wave began.
    pub wave_age_ticks: u32,
    /// The state of this wave.
    pub wave_state: WaveState,
    /// Ticks until the wave's time limit, if it has one. Stops counting down once the fight is over.
    pub countdown_ticks: Option<u32>,
    /// Whether the game would have been lost by now without `GameSetup::infinite_lives`.
    pub has_exhausted_lives: bool,
    /// The number of waves that their countdown has ended with enemies left to clear.
    pub timeout_count: u32,
    /// The indices of the signals that have been sent in this wave.
    pub(in crate::game) signals: BTreeSet<u32>,
    pub(in crate::game) has_march_landed: bool,
    /// Remaining ticks for which marches are paused and ships cannot fire.
    pub(in crate::game) pause_ticks: u32,
    /// Remaining ticks for which enemies cannot fire or dive.
    pub(in crate::game) fire_suppression_ticks: u32,
    /// Remaining ticks for which ships are invulnerable while the wave's hint is shown.
    pub(in crate::game) briefing_ticks: u32,
    /// Remaining ticks of an enemy's death animation.
    pub(in crate::game) death_animation_ticks: u32,
    /// Ticks since the wave last came closer to its end. See [`Self::is_overtime`].
    pub(in crate::game) stalled_ticks: u32,
    /// Ticks until the next sound of the wave's `beat`. `beat_count` counts the sounds played.
    pub(in crate::game) next_beat_ticks: u32,
    pub(in crate::game) beat_count: usize,
}

/// The state machine of a wave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WaveState {
    /// There are enemies to clear, or to wait for.
    Fighting,
    /// The fight is over, but the bonus summary waits for an enemy's death animation.
    DeathAnimation,
    /// The intermission.
    Cleared {
        /// Ticks until the intermission ends.
        remaining_ticks: u32,
    },
    /// The players are choosing parts.
    SelectingParts,
    /// The game is won, and the ships fly away.
    FlyOut {
        /// Ticks since the fly-out began.
        age_ticks: u32,
    },
    /// The game has ended.
    GameOver(GameOutcome),
}

/// How a game ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GameOutcome {
    /// No player has a life left.
    Lost,
    /// The last wave of the sequence was cleared.
    Won,
    /// A tick exceeded the limit on broad-phase pairs, so its hits could not be computed.
    Aborted,
}

hash_fields!(GameProgress: tick, round, stage_index, wave_age_ticks, wave_state, pause_ticks, fire_suppression_ticks, next_beat_ticks, beat_count, stalled_ticks; if_non_default countdown_ticks, briefing_ticks, death_animation_ticks, has_exhausted_lives, signals;
    except timeout_count, has_march_landed);

impl HashState for WaveState {
    fn hash_state(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Fighting => hasher.add(0u32),
            Self::Cleared { remaining_ticks } => hasher.add((1u32, remaining_ticks)),
            Self::GameOver(outcome) => hasher.add((2u32, outcome as u32)),
            Self::DeathAnimation => hasher.add(3u32),
            Self::SelectingParts => hasher.add(4u32),
            Self::FlyOut { age_ticks } => hasher.add((5u32, age_ticks)),
        }
    }
}

impl GameProgress {
    pub(crate) fn new(rules: &GameRules) -> Self {
        let (stage_index, round, tick) = match (&rules.setup.checkpoint, rules.setup.wave_sequence) {
            (Some(checkpoint), _) => (checkpoint.stage_index, checkpoint.round.max(1), checkpoint.tick),
            (None, WaveSequence::StartingAt(stage_index) | WaveSequence::Single(stage_index)) => {
                (stage_index, stage_index as u32 + 1, 0)
            }
            (None, WaveSequence::Random) => (choose_random_stage(rules, 1, None), 1, 0),
        };
        let is_cleared = rules.setup.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.is_wave_cleared);
        // A nonzero `wave_age_ticks` keeps `begin_wave` from restarting a cleared wave.
        let (wave_state, wave_age_ticks) =
            if is_cleared { (WaveState::Cleared { remaining_ticks: 0 }, 1) } else { (WaveState::Fighting, 0) };
        Self {
            tick,
            briefing_ticks: 0,
            death_animation_ticks: 0,
            round,
            stage_index,
            wave_age_ticks,
            wave_state,
            countdown_ticks: None,
            has_exhausted_lives: false,
            timeout_count: 0,
            signals: BTreeSet::new(),
            has_march_landed: false,
            pause_ticks: 0,
            fire_suppression_ticks: 0,
            stalled_ticks: 0,
            next_beat_ticks: 0,
            beat_count: 0,
        }
    }

    /// Returns the outcome, or `None` if the game has not ended.
    pub fn outcome(&self) -> Option<GameOutcome> {
        if let WaveState::GameOver(outcome) = self.wave_state { Some(outcome) } else { None }
    }

    /// Returns whether the wave is in [`WaveState::Fighting`].
    pub fn is_fighting(&self) -> bool {
        self.wave_state == WaveState::Fighting
    }

    /// Returns whether the wave has stalled for so long that renewable enemies and near misses score nothing.
    pub(in crate::game) fn is_overtime(&self) -> bool {
        self.stalled_ticks >= seconds_to_ticks(OVERTIME_DELAY_SECONDS)
    }

    /// Ends or postpones overtime when an enemy appears, dies, descends or reaches a new phase, unless it `is_renewable`.
    pub(in crate::game) fn record_progress(&mut self, is_renewable: bool) {
        if !is_renewable {
            self.stalled_ticks = 0;
        }
    }

    /// Returns the seed of the random values in tables, for the tick that starts at `wave_age_ticks`.
    pub(in crate::game) fn compute_random_seed(&self, rules: &GameRules, wave_age_ticks: u32) -> u64 {
        // The factor is odd, so that no two ticks share a seed.
        rules.setup.seed ^ (u64::from(self.round) << 32 | u64::from(wave_age_ticks)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Returns the index of the next stage in the wave sequence, or `None` after the last one.
    pub(in crate::game) fn compute_next_stage_index(&self, rules: &GameRules) -> Option<usize> {
        match rules.setup.wave_sequence {
            WaveSequence::StartingAt(_) if self.stage_index + 1 < rules.count_listed_stages() => {
                Some(self.stage_index + 1)
            }
            WaveSequence::StartingAt(_) => rules.repeat.then_some(0),
            WaveSequence::Single(_) => None,
            WaveSequence::Random => Some(choose_random_stage(rules, self.round + 1, Some(self.stage_index))),
        }
    }
}

/// Chooses one of the first `2 + 2 * round` stages at random, avoiding `previous_stage_index` if there is another.
fn choose_random_stage(rules: &GameRules, round: u32, previous_stage_index: Option<usize>) -> usize {
    let mut rng = rules.create_round_rng(round, RngStream::WaveSelection);
    let candidate_count = rules.count_listed_stages().min(2 + 2 * round as usize);
    match previous_stage_index {
        Some(previous_stage_index) if candidate_count > 1 => {
            (previous_stage_index + rng.random_range(1..candidate_count as u32) as usize) % candidate_count
        }
        _ => rng.random_range(0..candidate_count as u32) as usize,
    }
}
