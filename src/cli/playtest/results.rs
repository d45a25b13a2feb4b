//! Aggregates trial results, and formats them as JSON or as tables.

use std::{collections::BTreeSet, fmt, ops::Range};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::{
    losses::{LossCauseSummary, ShipLossRecord, aggregate_losses_by_cause},
    repro_command::ReproCommandBuilder,
    trial::{StallDetails, TrialOutcome, TrialResult},
};
use crate::{cli::common::format_count, game::FeatCounts, pack::TICKS_PER_SECOND};

#[derive(Serialize)]
pub struct PlaytestResults {
    runs: Vec<TrialResult>,
    pub waves: Vec<WaveSummary>,
}

#[derive(Serialize)]
pub struct WaveSummary {
    pub name: String,
    #[serde(rename = "sector")]
    pub sector_name: String,
    #[serde(rename = "attempts")]
    pub attempt_count: usize,
    #[serde(rename = "clears")]
    pub clear_count: usize,
    /// The number of those clears in which the countdown ended with enemies left to clear.
    #[serde(rename = "timeouts")]
    timeout_count: usize,
    /// The sum over all attempts.
    #[serde(rename = "ticks")]
    total_ticks: u64,
    /// The mean over the attempts that cleared the wave, including the pause after it.
    #[serde(rename = "seconds")]
    mean_clear_seconds: Option<f64>,
    /// The mean over all attempts.
    #[serde(rename = "deaths")]
    pub mean_deaths: f64,
    /// The ship losses of all attempts.
    pub losses: Vec<ShipLossRecord>,
    #[serde(rename = "causes")]
    pub losses_by_cause: Vec<LossCauseSummary>,
    /// The command that reproduces the first loss to the most frequent cause.
    /// It is not serialized, so that the JSON does not depend on the pack's path.
    #[serde(skip)]
    repro_command: Option<String>,
    #[serde(rename = "peak_shots")]
    peak_shot_count: usize,
    /// The mean over all attempts.
    #[serde(rename = "score")]
    mean_score: f64,
    /// The sum over all attempts.
    #[serde(rename = "feats")]
    total_feats: FeatCounts,
    /// The number of attempts that reached the tick limit. `stall_details` describes the first of them.
    #[serde(rename = "stalls")]
    stall_count: usize,
    #[serde(flatten)]
    stall_details: StallDetails,
}

impl PlaytestResults {
    /// Aggregates `trials`, which holds `run_count` full games and then `run_count` attempts at each of `stages`.
    pub fn new(
        command_builder: &ReproCommandBuilder,
        stages: Range<usize>,
        mut trials: Vec<TrialResult>,
        run_count: usize,
    ) -> Self {
        let pack = command_builder.pack;
        let attempts = trials.split_off(run_count);
        let waves = stages.zip(attempts.chunks(run_count)).map(|(stage_index, attempts)| {
            let trials_with_outcome = |outcome| attempts.iter().filter(move |trial| trial.outcome == outcome);
            let clear_count = trials_with_outcome(TrialOutcome::Won).count();
            let total_clear_ticks: u64 = trials_with_outcome(TrialOutcome::Won).map(|trial| trial.tick_count).sum();
            let losses: Vec<_> = attempts.iter().flat_map(|trial| &trial.losses).cloned().collect();
            let losses_by_cause = aggregate_losses_by_cause(&losses);
            let top_cause_loss = losses.iter().find(|loss| loss.cause == losses_by_cause[0].cause);
            WaveSummary {
                repro_command: top_cause_loss.map(|loss| command_builder.build_design_command(stage_index, loss)),
                losses,
                losses_by_cause,
                name: pack.get_stage_wave(stage_index).name.to_string(),
                sector_name: pack.get_stage_sector(stage_index).name.to_string(),
                attempt_count: run_count,
                clear_count,
                timeout_count: trials_with_outcome(TrialOutcome::Won).filter(|trial| trial.timeout_count > 0).count(),
                total_ticks: attempts.iter().map(|trial| trial.tick_count).sum(),
                mean_clear_seconds: (clear_count > 0)
                    .then(|| total_clear_ticks as f64 / f64::from(TICKS_PER_SECOND) / clear_count as f64),
                mean_deaths: attempts.iter().map(|trial| f64::from(trial.death_count)).sum::<f64>() / run_count as f64,
                peak_shot_count: attempts.iter().map(|trial| trial.peak_shot_count).fold(0, usize::max),
                mean_score: attempts.iter().map(|trial| trial.score as f64).sum::<f64>() / run_count as f64,
                total_feats: attempts.iter().map(|trial| trial.feats).sum(),
                stall_count: trials_with_outcome(TrialOutcome::TickLimit).count(),
                stall_details: trials_with_outcome(TrialOutcome::TickLimit)
                    .next()
                    .map(|trial| trial.stall_details.clone())
                    .unwrap_or_default(),
            }
        });
        Self { waves: waves.collect(), runs: trials }
    }

    /// Returns the names of the waves that stalled in a single-wave attempt or in a full game.
    pub fn collect_stalled_wave_names(&self) -> Vec<&str> {
        let stalled_in_attempts = self.waves.iter().filter(|wave| wave.stall_count > 0).map(|wave| wave.name.as_str());
        let stalled_in_runs = self.runs.iter().filter_map(|run| run.stalled_wave_name.as_deref());
        stalled_in_attempts.chain(stalled_in_runs).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl fmt::Display for PlaytestResults {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.write_runs(formatter)?;
        self.write_losses(formatter)?;
        self.write_waves(formatter)?;
        self.write_causes(formatter)
    }
}

impl PlaytestResults {
    fn write_runs(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{:>6} {:>8} {:>9} {:>5}  Ending", "Seed", "Ticks", "Score", "Wave")?;
        for run in &self.runs {
            let outcome = match run.outcome {
                TrialOutcome::GameOver => "game over".into(),
                TrialOutcome::Won => "won".into(),
                TrialOutcome::TickLimit => format!("tick limit{}", run.stall_details),
            };
            writeln!(
                formatter,
                "{:>6} {:>8} {:>9} {:>5}  {outcome}",
                run.seed, run.tick_count, run.score, run.last_wave_number
            )?;
        }
        Ok(())
    }

    fn write_losses(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut losses = self.runs.iter().flat_map(|run| &run.losses).peekable();
        if losses.peek().is_some() {
            writeln!(
                formatter,
                "\n{:>6} {:>6} {:>5} {:>8} {:>11} {:>6}  Lost to",
                "Seed", "Player", "Wave", "Seconds", "Place", "Phase"
            )?;
        }
        losses.try_for_each(|loss| writeln!(formatter, "{loss}"))
    }

    fn write_causes(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for wave in &self.waves {
            let (Some(repro_command), Some((top_cause, other_causes))) =
                (&wave.repro_command, wave.losses_by_cause.split_first())
            else {
                continue;
            };
            let (ship_count_text, attempt_count_text) =
                (format_count(wave.losses.len(), "ship"), format_count(wave.attempt_count, "attempt"));
            writeln!(
                formatter,
                "\n{}: {ship_count_text} lost in {attempt_count_text}\n{top_cause}\n        {repro_command}",
                wave.name
            )?;
            for cause in other_causes {
                writeln!(formatter, "{cause}")?;
            }
        }
        Ok(())
    }

    fn write_waves(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let width = self.waves.iter().map(|wave| wave.name.width()).fold(4, usize::max);
        let has_feats = self.waves.iter().any(|wave| wave.total_feats != FeatCounts::default());
        write!(
            formatter,
            "\n{:width$} {:>9} {:>5} {:>8} {:>7} {:>11}",
            "Wave", "Cleared", "Rate", "Seconds", "Deaths", "Peak shots"
        )?;
        writeln!(formatter, "{}", if has_feats { "  Sever  Crush   Bank Thread" } else { "" })?;
        for wave in &self.waves {
            let (cleared_text, clear_percent) =
                (format!("{}/{}", wave.clear_count, wave.attempt_count), 100 * wave.clear_count / wave.attempt_count);
            // `format!` pads by character count, but a wide character takes two columns.
            let name = wave.name.clone() + &" ".repeat(width - wave.name.width());
            let seconds = wave.mean_clear_seconds.map_or("-".into(), |seconds| format!("{seconds:.1}"));
            write!(
                formatter,
                "{name} {cleared_text:>9} {clear_percent:>4}% {seconds:>8} {:>7.2} {:>11}",
                wave.mean_deaths, wave.peak_shot_count
            )?;
            let FeatCounts { sever, crush, bank, thread } = wave.total_feats;
            for feat_count in [sever, crush, bank, thread].into_iter().filter(|_| has_feats) {
                write!(formatter, " {:>6.1}", f64::from(feat_count) / wave.attempt_count as f64)?;
            }
            if wave.timeout_count > 0 {
                write!(formatter, "  {} timed out with enemies left", wave.timeout_count)?;
            }
            if wave.stall_count > 0 {
                write!(formatter, "  {} reached the tick limit{}", wave.stall_count, wave.stall_details)?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}
