//! A game's initial parameters and random number generators.

use std::{ops::Range, sync::Arc};

use bevy::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::checkpoint::Checkpoint;
use crate::pack::{Difficulty, Id, Pack, PartDefinition};

/// The parameters that a game is created with.
#[derive(Debug, Clone)]
pub struct GameSetup {
    /// The seed of all of the game's random number generators.
    pub seed: u64,
    /// The key for `Difficulty` table lookups.
    pub difficulty: Difficulty,
    /// The occupied player slots. Each selects a ship sprite and an intent.
    pub player_slots: Range<usize>,
    /// The waves to play.
    pub wave_sequence: WaveSequence,
    /// The zero-based phase that bosses start in, as if the earlier ones had been played.
    pub initial_boss_phase: usize,
    /// Whether ships take no damage and marches cannot land.
    pub is_invulnerable: bool,
    /// Whether each player gets another life when the last is lost. Only a march landing then loses the game.
    pub infinite_lives: bool,
    /// The parts that each ship starts with.
    pub initial_parts: Vec<Id<PartDefinition>>,
    /// The checkpoint to resume from, if any.
    pub checkpoint: Option<Checkpoint>,
}

impl Default for GameSetup {
    fn default() -> Self {
        Self {
            seed: 1,
            difficulty: default(),
            player_slots: 0..1,
            wave_sequence: WaveSequence::StartingAt(0),
            initial_boss_phase: 0,
            is_invulnerable: false,
            infinite_lives: false,
            initial_parts: Vec::new(),
            checkpoint: None,
        }
    }
}

/// Which of a pack's stages are played.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WaveSequence {
    /// In order from this stage index, looping if the pack sets `repeat`.
    StartingAt(usize),
    /// Only the stage at this index.
    Single(usize),
    /// Chosen at random from a range of stages that grows each round, with a rising attack rate.
    Random,
}

/// The pack and the setup of a game.
#[derive(Resource, Deref)]
pub struct GameRules {
    #[deref]
    pub pack: Arc<Pack>,
    pub setup: GameSetup,
}

impl GameRules {
    /// Creates the RNG for `round` and `stream`. It does not depend on player input, so everyone who plays the same
    /// seed gets the same waves and offers.
    pub fn create_round_rng(&self, round: u32, stream: RngStream) -> Pcg32 {
        let mut seed_rng = Pcg32::seed_from_u64(self.setup.seed);
        seed_rng.advance(8 * (2 * u64::from(round) + stream as u64));
        Pcg32::from_rng(&mut seed_rng)
    }
}

/// The purpose of a per-round RNG. Each purpose has its own sequence.
#[derive(Clone, Copy)]
pub enum RngStream {
    WaveSelection,
    PartOffer,
}

/// The RNG for everything but [`RngStream`]. Its sequence is the same on every machine, so entities must draw from
/// it in `SpawnIndex` order, never in query order.
#[derive(Resource, Deref, DerefMut)]
pub struct GameRng(pub Pcg32);
