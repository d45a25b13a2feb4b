//! A trial: one game that the bot plays.

use std::{collections::BTreeMap, fmt, sync::Arc};

use anyhow::Result;
use serde::Serialize;

use super::losses::ShipLossRecord;
use crate::{
    bot::{Bots, MAX_WAVE_TICKS},
    game::{Enemy, FeatCounts, Game, GameOutcome, GameSetup, Match},
    pack::{Pack, TICKS_PER_SECOND},
};

/// The tick limit of a game (one hour), because a pack that repeats may never end.
pub const MAX_GAME_TICKS: u64 = 60 * 60 * TICKS_PER_SECOND as u64;

/// The result of one game. `--json` prints these as `runs`.
#[derive(Serialize)]
pub struct TrialResult {
    pub seed: u64,
    #[serde(rename = "ticks")]
    pub tick_count: u64,
    /// The total score of all players.
    pub score: u64,
    pub state_hash: String,
    #[serde(rename = "ending")]
    pub outcome: TrialOutcome,
    /// The number of the last wave played.
    #[serde(rename = "wave")]
    pub last_wave_number: u32,
    #[serde(rename = "deaths")]
    pub death_count: u32,
    pub losses: Vec<ShipLossRecord>,
    #[serde(rename = "peak_shots")]
    pub peak_shot_count: usize,
    /// The total feat counts of all players.
    pub feats: FeatCounts,
    /// The number of waves that their countdown ended with enemies left to clear.
    #[serde(rename = "timeouts")]
    pub timeout_count: u32,
    /// Empty unless a tick limit was reached.
    #[serde(flatten)]
    pub stall_details: StallDetails,
    /// The name of the wave that reached `MAX_WAVE_TICKS`, if any.
    #[serde(skip)]
    pub stalled_wave_name: Option<String>,
}

/// The enemies and groups that kept a wave from being cleared.
#[derive(Default, Clone, Serialize)]
pub struct StallDetails {
    /// The number of killable enemies still alive, by enemy name.
    #[serde(rename = "still_alive")]
    alive_enemy_counts: BTreeMap<String, u32>,
    /// The groups that had not started, each by its name or else by its position in the wave file.
    #[serde(rename = "still_waiting")]
    pending_group_names: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialOutcome {
    GameOver,
    Won,
    TickLimit,
}

/// Lets `bots` play until the game ends or reaches a tick limit. Calls `on_tick` after each tick.
pub fn run_trial(
    pack: &Arc<Pack>,
    setup: GameSetup,
    mut bots: Bots,
    mut on_tick: impl FnMut(&Match) -> Result<()>,
) -> Result<TrialResult> {
    let seed = setup.seed;
    let mut game_match = Match::new(pack.clone(), setup);
    let mut tick_count = 0;
    let mut peak_shot_count = 0;
    let mut losses = Vec::new();
    let outcome = loop {
        match game_match.outcome() {
            Some(GameOutcome::Won) => break TrialOutcome::Won,
            Some(GameOutcome::Lost) => break TrialOutcome::GameOver,
            Some(GameOutcome::Aborted) => {
                return Err(game_match.current_game().limit_error().expect("an aborted game has a limit error").into());
            }
            None if tick_count == MAX_GAME_TICKS
                || game_match.current_game().progress().wave_age_ticks == MAX_WAVE_TICKS =>
            {
                break TrialOutcome::TickLimit;
            }
            None => game_match.tick(bots.compute_intents(game_match.current_game())),
        }
        tick_count += 1;
        on_tick(&game_match)?;
        losses
            .extend(game_match.current_game().ship_losses().iter().map(|loss| ShipLossRecord::new(loss, &game_match)));
        peak_shot_count = peak_shot_count.max(game_match.current_game().count_shots_in_flight());
    };
    let game = game_match.current_game();
    let progress = game.progress();
    // With `infinite_lives`, a win or a stall after the last life is lost counts as game over.
    let mut progress_with_lives_remaining =
        game_match.games().map(Game::progress).filter(|progress| !progress.has_exhausted_lives);
    let outcome = match outcome {
        TrialOutcome::Won
            if !progress_with_lives_remaining.any(|progress| progress.outcome() == Some(GameOutcome::Won)) =>
        {
            TrialOutcome::GameOver
        }
        TrialOutcome::TickLimit if progress.has_exhausted_lives => TrialOutcome::GameOver,
        other => other,
    };
    let has_stalled = outcome == TrialOutcome::TickLimit && progress.wave_age_ticks == MAX_WAVE_TICKS;
    Ok(TrialResult {
        seed,
        tick_count,
        score: game_match.total_score(),
        state_hash: game_match.games().map(|game| format!("{:016x}", game.compute_state_hash())).collect(),
        outcome,
        last_wave_number: game_match.games().map(|game| game.progress().round).fold(0, u32::max),
        death_count: game_match.players().map(|player| player.total_stats.deaths).sum(),
        losses,
        peak_shot_count,
        feats: game_match.players().map(|player| player.total_stats.feats).sum(),
        timeout_count: game_match.games().map(|game| game.progress().timeout_count).sum(),
        stall_details: if outcome == TrialOutcome::TickLimit {
            StallDetails::from_game(game)
        } else {
            StallDetails::default()
        },
        stalled_wave_name: has_stalled.then(|| pack.get_stage_wave(progress.stage_index).name.to_string()),
    })
}

impl StallDetails {
    fn from_game(game: &Game) -> Self {
        let pack = game.pack();
        let mut alive_enemy_counts = BTreeMap::new();
        game.for_each_entity::<&Enemy>(|enemy| {
            if pack.enemies[enemy.kind].can_be_killed() {
                *alive_enemy_counts.entry(pack.enemies.get_name(enemy.kind).into()).or_default() += 1;
            }
        });
        let pending_group_names = game
            .formations()
            .iter_pending_group_indices()
            .map(|group_index| game.format_group_name(group_index))
            .collect();
        Self { alive_enemy_counts, pending_group_names }
    }
}

impl fmt::Display for StallDetails {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let alive_descriptions: Vec<_> =
            self.alive_enemy_counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
        for (label, names) in [("still alive", &alive_descriptions), ("still waiting", &self.pending_group_names)] {
            if !names.is_empty() {
                write!(formatter, "; {label}: {}", names.join(", "))?;
            }
        }
        Ok(())
    }
}
