//! The bot options shared by `playtest` and `design`, so that both can reproduce the same game.

use anyhow::{Context, Result};

use super::controller::Bots;
use crate::{
    game::{GameSetup, MAX_PLAYERS, WaveSequence},
    pack::{Difficulty, Pack, TICKS_PER_SECOND, sanitize_text},
};

/// A wave that lasts this many ticks counts as stalled.
pub const MAX_WAVE_TICKS: u32 = 5 * 60 * TICKS_PER_SECOND;

/// The command-line options for games that the bot plays.
#[derive(Debug, Clone, clap::Args)]
pub struct BotOptions {
    /// The difficulty level
    #[arg(long, value_name = "D", default_value = "normal", ignore_case = true)]
    pub difficulty: Difficulty,
    /// The number of players
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=MAX_PLAYERS as i64))]
    pub players: u8,
    /// Ship parts to start with, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub parts: Vec<String>,
    /// The bot never uses the cutter
    #[arg(long)]
    pub no_cutter: bool,
}

impl Default for BotOptions {
    fn default() -> Self {
        Self { difficulty: Difficulty::Normal, players: 1, parts: Vec::new(), no_cutter: false }
    }
}

impl BotOptions {
    /// Returns an error if `parts` names a ship part that `pack` does not define.
    pub fn validate_parts(&self, pack: &Pack) -> Result<()> {
        for name in &self.parts {
            pack.ship_parts.find_id(name).with_context(|| {
                let known_part_names: Vec<_> =
                    pack.ship_parts.iter().map(|(part_id, _)| pack.ship_parts.get_name(part_id)).collect();
                let known_part_names =
                    if known_part_names.is_empty() { "none".into() } else { known_part_names.join(", ") };
                format!("the pack has no ship part `{}`; it has {known_part_names}", sanitize_text(name))
            })?;
        }
        Ok(())
    }

    /// Creates the setup of a game that ends when the last life is lost.
    pub fn create_game_setup(&self, pack: &Pack, wave_sequence: WaveSequence, seed: u64) -> GameSetup {
        let parts = self.parts.iter().filter_map(|name| pack.ship_parts.find_id(name)).collect();
        GameSetup {
            seed,
            difficulty: self.difficulty,
            player_slots: 0..self.players.into(),
            wave_sequence,
            initial_parts: parts,
            ..GameSetup::default()
        }
    }

    /// Creates the setup of a game that plays only the wave at `stage_index`, with infinite lives.
    pub fn create_single_wave_setup(&self, pack: &Pack, stage_index: usize, seed: u64) -> GameSetup {
        GameSetup { infinite_lives: true, ..self.create_game_setup(pack, WaveSequence::Single(stage_index), seed) }
    }

    /// Creates the bots for the game with this `seed`.
    pub fn create_bots(&self, seed: u64) -> Bots {
        Bots::new(seed).with_cutter(!self.no_cutter)
    }

    /// Returns the command-line flags that reproduce these options, omitting defaults.
    pub fn to_cli_flags(&self) -> Vec<String> {
        let defaults = Self::default();
        let mut flags = Vec::new();
        if self.difficulty != defaults.difficulty {
            flags.extend(["--difficulty".into(), format!("{:?}", self.difficulty).to_lowercase()]);
        }
        if self.players != defaults.players {
            flags.extend(["--players".into(), self.players.to_string()]);
        }
        match self.parts.join(",") {
            parts if parts.is_empty() => {}
            // As a separate argument, a value that starts with `-` would be parsed as an option.
            parts if parts.starts_with('-') => flags.push(format!("--parts={parts}")),
            parts => flags.extend(["--parts".into(), parts]),
        }
        flags.extend(self.no_cutter.then(|| "--no-cutter".into()));
        flags
    }
}
