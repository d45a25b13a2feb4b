//! `playtest --record`: writes a replay of each of the bot's full games.

use std::{
    fs,
    io::BufWriter,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use super::trial::{self, TrialResult};
use crate::{
    bot::Bots,
    cli::{
        common::format_write_error,
        output_file::{OutputFile, OutputFormat},
    },
    game::GameSetup,
    pack::Pack,
    replay::{REPLAY_EXTENSION, ReplayHeader, ReplayWriter},
};

fn build_replay_path(output_directory: &Path, seed: u64) -> PathBuf {
    output_directory.join(format!("seed-{seed}.{REPLAY_EXTENSION}"))
}

/// Creates `output_directory`, and fails if the replay for any of `seeds` could not be written into it.
pub fn prepare_replay_directory(output_directory: &Path, mut seeds: impl Iterator<Item = u64>) -> Result<()> {
    fs::create_dir_all(output_directory).with_context(|| format_write_error(output_directory))?;
    seeds.try_for_each(|seed| {
        OutputFile::reserve(&build_replay_path(output_directory, seed), OutputFormat::Replay).map(drop)
    })
}

/// Runs a trial, and writes its replay into `output_directory`.
pub fn run_recorded_trial(
    pack: &Arc<Pack>,
    setup: GameSetup,
    bots: Bots,
    output_directory: &Path,
) -> Result<TrialResult> {
    let path = build_replay_path(output_directory, setup.seed);
    let error_context = || format_write_error(&path);
    let header = ReplayHeader {
        pack_title: pack.title.to_string(),
        origin_label: format!("the bot, seed {}", setup.seed),
        ..ReplayHeader::default()
    };
    OutputFile::reserve(&path, OutputFormat::Replay)?.write(|file| {
        let mut writer = ReplayWriter::new(BufWriter::new(file), &header, pack).with_context(error_context)?;
        let trial = trial::run_trial(pack, setup, bots, |game_match| {
            writer.push_snapshot(&game_match.capture_snapshot()).with_context(error_context)
        })?;
        writer.finish().with_context(error_context)?;
        Ok(trial)
    })
}
