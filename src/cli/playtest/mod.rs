//! The `playtest` command: the bot plays full games, and each wave on its own.

mod chart;
mod loss_plots;
mod losses;
mod recording;
mod repro_command;
mod results;
mod trial;

use std::{io::Write, path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use self::{repro_command::ReproCommandBuilder, results::PlaytestResults, trial::TrialResult};
use super::{
    common::{create_extension_parser, format_count, load_pack, select_wave_sequence},
    output_file::{OutputFile, OutputFormat},
};
use crate::{bot::BotOptions, game::GameSetup, pack::Pack};

#[derive(clap::Args)]
pub(super) struct PlaytestArguments {
    #[arg(default_value = "campaign")]
    path: PathBuf,
    /// The seed of the first run; each later run adds 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The number of full games, and of attempts at each wave
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    runs: u16,
    #[command(flatten)]
    bot_options: BotOptions,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Fail if any wave stalls
    #[arg(long)]
    strict: bool,
    /// Also draw the difficulty curve, and where ships are lost, as an SVG
    #[arg(long, value_name = "FILE", value_parser = create_extension_parser("svg"))]
    chart: Option<PathBuf>,
    /// Also write a replay of each full game, as seed-N.replay
    #[arg(long, value_name = "DIRECTORY")]
    record: Option<PathBuf>,
}

pub(super) fn run_playtest(arguments: PlaytestArguments, output: &mut impl Write) -> Result<()> {
    let (source, loaded_pack) = load_pack(&arguments.path)?;
    let (pack, bot_options) = (&loaded_pack.pack, &arguments.bot_options);
    bot_options.validate_parts(pack)?;
    let stages = loaded_pack.requested_stage_index.map_or(0..pack.count_listed_stages(), |stage| stage..stage + 1);
    let seeds = (0..arguments.runs).map(|run_index| arguments.seed.wrapping_add(run_index.into()));
    let chart_file = arguments.chart.as_ref().map(|path| OutputFile::reserve(path, OutputFormat::Svg)).transpose()?;
    if let Some(replay_directory) = &arguments.record {
        recording::prepare_replay_directory(replay_directory, seeds.clone())?;
    }
    let mut setups: Vec<_> = seeds
        .clone()
        .map(|seed| bot_options.create_game_setup(pack, select_wave_sequence(&loaded_pack), seed))
        .collect();
    for stage in stages.clone() {
        setups.extend(seeds.clone().map(|seed| bot_options.create_single_wave_setup(pack, stage, seed)));
    }
    let trials = run_trials_in_parallel(pack, setups, &arguments)?;
    let command_builder = ReproCommandBuilder { pack_path: &arguments.path, source: &source, pack, bot_options };
    let results = PlaytestResults::new(&command_builder, stages, trials, arguments.runs.into());

    if arguments.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&results)?)?;
    } else {
        write!(output, "{results}")?;
    }
    if let Some(chart_file) = chart_file {
        let title = format!("{} on {:?}", pack.title, bot_options.difficulty);
        chart_file.write_bytes(chart::render_chart_svg(&title, &results.waves, *pack.field.width)?.as_bytes())?;
    }
    let stalled_waves = results.collect_stalled_wave_names();
    ensure!(
        !arguments.strict || stalled_waves.is_empty(),
        "{} stalled: {}",
        format_count(stalled_waves.len(), "wave"),
        stalled_waves.join(", ")
    );
    Ok(())
}

/// Runs one trial per setup on all cores, and returns the results in the order of `setups`.
fn run_trials_in_parallel(
    pack: &Arc<Pack>,
    setups: Vec<GameSetup>,
    arguments: &PlaytestArguments,
) -> Result<Vec<TrialResult>> {
    // The bar shows only on a terminal.
    let progress_bar = ProgressBar::new(setups.len() as u64);
    let run_one_trial = |setup: GameSetup| {
        let bots = arguments.bot_options.create_bots(setup.seed);
        let trial_result = match arguments.record.as_ref().filter(|_| !setup.infinite_lives) {
            Some(replay_directory) => recording::run_recorded_trial(pack, setup, bots, replay_directory),
            None => trial::run_trial(pack, setup, bots, |_| Ok(())),
        };
        progress_bar.inc(1);
        trial_result
    };
    // Collect all results first, so that the reported error does not depend on thread timing.
    let trials: Vec<Result<TrialResult>> = setups.into_par_iter().with_max_len(1).map(run_one_trial).collect();
    progress_bar.finish_and_clear();
    trials.into_iter().collect()
}
