//! The `replay` command: opens a replay in the viewer, or prints its summary.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use crate::{
    replay::{Replay, ReplayMarkerKind},
    ui::ReplayRequest,
};

#[derive(clap::Args)]
pub(super) struct ReplayArguments {
    file: PathBuf,
    /// Print a summary as JSON, instead of opening a window
    #[arg(long)]
    pub json: bool,
}

/// Returns a request to view the replay. With `--json`, prints its summary and returns `None`.
pub(super) fn open_or_print_replay(
    ReplayArguments { file: replay_path, json }: ReplayArguments,
    output: &mut impl Write,
) -> Result<Option<ReplayRequest>> {
    let request =
        ReplayRequest::open(&replay_path).with_context(|| format!("cannot play {}", replay_path.display()))?;
    if !json {
        return Ok(Some(request));
    }
    writeln!(output, "{:#}", build_replay_json(&request.replay))?;
    Ok(None)
}

fn build_replay_json(replay: &Replay) -> serde_json::Value {
    let (mut waves, mut death_ticks) = (Vec::new(), Vec::new());
    for marker in &replay.markers {
        match &marker.kind {
            ReplayMarkerKind::WaveStart(wave_number, name) => {
                waves.push(json!({"tick": marker.tick, "wave": wave_number, "name": name}))
            }
            ReplayMarkerKind::ShipLost => death_ticks.push(marker.tick),
        }
    }
    json!({
        "title": replay.header.pack_title,
        "origin": replay.header.origin_label,
        "resumed_at": replay.header.resumed_at_wave,
        "score": replay.final_score,
        "ticks": replay.tick_count,
        "cut_short": replay.is_truncated,
        "waves": waves,
        "deaths": death_ticks,
    })
}
