//! Aborts the game when collision detection exceeds its pair limit.

use bevy::prelude::*;

use crate::{
    collision::{Hit, PairLimitExceeded},
    game::state::progress::{GameOutcome, GameProgress, WaveState},
};

/// Discards this tick's incomplete hits and ends the game with [`GameOutcome::Aborted`].
pub(super) fn stop_game_on_pair_overflow(
    mut overflows: PopulatedMessageReader<PairLimitExceeded>,
    mut hits: ResMut<Messages<Hit>>,
    mut progress: ResMut<GameProgress>,
) {
    overflows.clear();
    hits.clear();
    progress.wave_state = WaveState::GameOver(GameOutcome::Aborted);
}
