//! Records of ship losses, and their totals by cause.

use std::{cmp::Reverse, collections::BTreeSet, fmt};

use serde::Serialize;

use crate::{
    game::{Match, ShipLoss},
    pack::TICKS_PER_SECOND,
};

/// One lost ship.
#[derive(Clone, Serialize)]
pub struct ShipLossRecord {
    /// The seed of the game.
    pub seed: u64,
    /// The 1-based number of the ship's player.
    #[serde(rename = "player")]
    player_number: usize,
    /// The number of the wave.
    #[serde(rename = "wave")]
    pub wave_number: u32,
    /// The time since the wave started.
    #[serde(rename = "seconds")]
    pub seconds_into_wave: f64,
    pub x: i32,
    pub y: i32,
    #[serde(flatten)]
    pub cause: LossCauseDetails,
    /// The 1-based phase of the wave's boss.
    #[serde(rename = "phase")]
    pub boss_phase: Option<usize>,
    /// The tick of the whole match, which counts the turns of both alternating players.
    #[serde(skip)]
    pub match_tick: u32,
}

/// The cause of a ship loss.
#[derive(Clone, PartialEq, Serialize)]
pub struct LossCauseDetails {
    #[serde(rename = "by")]
    cause_kind: &'static str,
    #[serde(rename = "enemy")]
    enemy_name: Option<String>,
    #[serde(rename = "gun")]
    gun_name: Option<String>,
    #[serde(skip)]
    pub description: String,
}

/// The total losses to one cause in a wave.
#[derive(Serialize)]
pub struct LossCauseSummary {
    #[serde(flatten)]
    pub cause: LossCauseDetails,
    /// The number of ships lost.
    #[serde(rename = "losses")]
    pub loss_count: usize,
    /// The 1-based boss phases in which ships were lost.
    #[serde(rename = "phases")]
    boss_phases: BTreeSet<usize>,
}

impl ShipLossRecord {
    /// Creates a record of `loss`, which must be from the latest tick of `game_match`.
    pub fn new(loss: &ShipLoss, game_match: &Match) -> Self {
        let game = game_match.current_game();
        let (pack, progress) = (game.pack(), game.progress());
        Self {
            seed: game.setup().seed,
            player_number: loss.player_slot + 1,
            wave_number: progress.round,
            seconds_into_wave: (f64::from(progress.wave_age_ticks) * 100.0 / f64::from(TICKS_PER_SECOND)).round()
                / 100.0,
            x: loss.position.x.round() as i32,
            y: loss.position.y.round() as i32,
            cause: LossCauseDetails {
                cause_kind: loss.cause.get_kind_label(pack),
                enemy_name: loss.cause.enemy().map(|enemy| pack.enemies.get_name(enemy).into()),
                gun_name: loss.cause.gun().map(|gun| pack.guns.get_name(gun).into()),
                description: loss.cause.format_description(pack),
            },
            boss_phase: loss.boss_phase_index.map(|phase| phase + 1),
            match_tick: game_match.tick_count(),
        }
    }
}

/// Groups `losses` by cause, most frequent first.
pub fn aggregate_losses_by_cause(losses: &[ShipLossRecord]) -> Vec<LossCauseSummary> {
    let mut losses: Vec<_> = losses.iter().collect();
    losses.sort_by_key(|loss| &loss.cause.description);
    let summarize = |same_cause_losses: &[&ShipLossRecord]| LossCauseSummary {
        cause: same_cause_losses[0].cause.clone(),
        loss_count: same_cause_losses.len(),
        boss_phases: same_cause_losses.iter().filter_map(|loss| loss.boss_phase).collect(),
    };
    let mut causes: Vec<_> = losses.chunk_by(|a, b| a.cause == b.cause).map(summarize).collect();
    causes.sort_by_key(|cause| Reverse(cause.loss_count));
    causes
}

impl fmt::Display for ShipLossRecord {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            seed,
            player_number: player,
            wave_number: wave,
            seconds_into_wave: seconds,
            x,
            y,
            cause,
            boss_phase: phase,
            ..
        } = self;
        let position = format!("({x}, {y})");
        let phase = phase.map_or("-".into(), |phase| phase.to_string());
        write!(
            formatter,
            "{seed:>6} {player:>6} {wave:>5} {seconds:>8.1} {position:>11} {phase:>6}  {}",
            cause.description
        )
    }
}

impl fmt::Display for LossCauseSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:>6}  {}", self.loss_count, self.cause.description)?;
        let phases: Vec<_> = self.boss_phases.iter().map(usize::to_string).collect();
        match phases.len() {
            0 => Ok(()),
            1 => write!(formatter, ", in phase {}", phases[0]),
            _ => write!(formatter, ", in phases {}", phases.join(", ")),
        }
    }
}
