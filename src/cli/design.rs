//! The `design` command: turns its arguments into a request to open the editor.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::common::format_count;
use crate::{
    bot::{BotOptions, MAX_WAVE_TICKS},
    game::MAX_PLAYERS,
    pack::{self, PackSource, TICKS_PER_SECOND, seconds_to_ticks},
    ui::DesignRequest,
};

#[derive(clap::Args)]
pub(super) struct DesignArguments {
    path: PathBuf,
    /// Open this wave of the pack; 1 is the first
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    wave: Option<u16>,
    /// Show the attempt that `playtest` makes with this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start paused at this time in the wave
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds_as_ticks)]
    at: Option<u32>,
    #[command(flatten)]
    bot_options: BotOptions,
}

/// Builds the editor request, and prints the pack's diagnostics.
/// Pack errors do not prevent the editor from opening, because they can be fixed while it runs.
pub(super) fn build_design_request(
    DesignArguments { path, wave: wave_number, seed, at: pause_tick, bot_options }: DesignArguments,
) -> Result<DesignRequest> {
    let stage_index = wave_number.map(|number| usize::from(number) - 1);
    match pack::load_and_validate_pack(&PackSource::open(&path)?) {
        Ok(loaded_pack) => {
            loaded_pack.warnings.print_to_stderr();
            bot_options.validate_parts(&loaded_pack.pack)?;
            let stage_count = loaded_pack.pack.stages.len();
            ensure!(
                stage_index.is_none_or(|stage_index| stage_index < stage_count),
                "--wave is out of range: the pack has only {}",
                format_count(stage_count, "wave")
            );
        }
        Err(diagnostics) => diagnostics.print_to_stderr(),
    }
    Ok(DesignRequest { path, start_stage: stage_index, bot_seed: seed, pause_at_tick: pause_tick, bot_options })
}

/// Parses the `--at` value, in seconds, and converts it to ticks.
fn parse_seconds_as_ticks(text: &str) -> Result<u32, String> {
    // Alternating players can each take up to `MAX_WAVE_TICKS`.
    let max_seconds = MAX_PLAYERS as u32 * MAX_WAVE_TICKS / TICKS_PER_SECOND;
    let seconds = text.parse().ok().filter(|seconds| (0.0..=max_seconds as f32).contains(seconds));
    seconds.map(seconds_to_ticks).ok_or(format!("expected seconds from 0 to {max_seconds}"))
}
