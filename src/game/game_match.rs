//! A match: one game shared by the players, or one game per player, played in turns.

use std::{slice, sync::Arc};

use super::{
    simulation::Game,
    state::{intent::Intents, player::Player, progress::GameOutcome, setup::GameSetup},
};
use crate::pack::{Pack, TwoPlayerMode};

/// One play session for one or two players: a shared [`Game`], or one per player.
pub struct Match {
    games: Vec<Game>,
    current_game_index: usize,
    tick_count: u32,
    /// The death count of the current game's player when their turn began.
    deaths_at_turn_start: u32,
}

impl Match {
    /// Creates one game, or one per player slot if the pack's `two_players` is `InTurn`.
    pub fn new(pack: Arc<Pack>, setup: GameSetup) -> Self {
        let games = match pack.two_players {
            TwoPlayerMode::Together => vec![Game::new(pack, setup)],
            TwoPlayerMode::InTurn => {
                let create_solo_setup =
                    |player_slot: usize| GameSetup { player_slots: player_slot..player_slot + 1, ..setup.clone() };
                setup
                    .player_slots
                    .clone()
                    .map(|player_slot| Game::new(pack.clone(), create_solo_setup(player_slot)))
                    .collect()
            }
        };
        Self { games, current_game_index: 0, tick_count: 0, deaths_at_turn_start: 0 }
    }

    /// Advances the current game by one tick. The turn passes when a destroyed ship respawns or the game ends.
    pub fn tick(&mut self, intents: Intents) {
        let game = self.current_game();
        let player = &game.players()[0];
        let has_respawned = player.total_stats.deaths > self.deaths_at_turn_start && player.ship.is_some();
        let has_ended = matches!(game.progress().outcome(), Some(GameOutcome::Lost | GameOutcome::Won));
        let next_index = (self.current_game_index + 1) % self.games.len();
        if (has_respawned || has_ended)
            && game.limit_error().is_none()
            && self.games[next_index].progress().outcome().is_none()
        {
            self.current_game_index = next_index;
            self.deaths_at_turn_start = self.current_game().players()[0].total_stats.deaths;
        }
        self.current_game_mut().tick(intents);
        self.tick_count = self.tick_count.saturating_add(1);
    }

    /// Returns the number of ticks played, summed over all games.
    pub fn tick_count(&self) -> u32 {
        self.tick_count
    }

    /// Returns the game whose turn it is.
    pub fn current_game(&self) -> &Game {
        &self.games[self.current_game_index]
    }

    /// Returns the game whose turn it is, mutably.
    pub fn current_game_mut(&mut self) -> &mut Game {
        &mut self.games[self.current_game_index]
    }

    /// Iterates over the games in player slot order.
    pub fn games(&self) -> slice::Iter<'_, Game> {
        self.games.iter()
    }

    /// Iterates over the players of all games in player slot order.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.games().flat_map(|game| game.players().iter())
    }

    /// Returns the sum of all players' scores.
    pub fn total_score(&self) -> u64 {
        self.players().map(|player| player.score).sum()
    }

    /// Returns the best outcome once all games have ended, or [`GameOutcome::Aborted`] as soon as one is aborted.
    pub fn outcome(&self) -> Option<GameOutcome> {
        if self.current_game().limit_error().is_some() {
            return Some(GameOutcome::Aborted);
        }
        self.games()
            .map(|game| game.progress().outcome())
            .try_fold(GameOutcome::Lost, |best_outcome, outcome| Some(best_outcome.max(outcome?)))
    }
}
