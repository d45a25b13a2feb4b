//! Records a replay of every run.

use bevy::prelude::*;

use super::run_state::RunState;
use crate::{
    persistence::{DataDirectory, ReplayIndexEntry, ReplayIndexFile, ReplayRecorder, ScoresFile},
    rendering::PlayfieldView,
    replay::{REPLAY_EXTENSION, ReplayHeader},
    screens::gif_export::ReplayPosition,
    ui::{GameRequest, GameSession, generate_random_seed},
};

/// The file name of the run's replay.
#[derive(Component)]
pub(super) struct ReplayFileName(pub String);

pub(super) fn begin_recording(
    mut commands: Commands,
    run_query: Single<(Entity, &RunState, &GameSession, &PlayfieldView)>,
    request: Res<GameRequest>,
    data_directory: Res<DataDirectory>,
    saved_scores: Res<ScoresFile>,
    mut saved_replays: ResMut<ReplayIndexFile>,
    mut recorder: ResMut<ReplayRecorder>,
) {
    let (entity, run, session, playfield) = *run_query;
    let now = chrono::Local::now();
    let progress = session.current_game().progress();
    let recording = ReplayIndexEntry {
        // The random suffix distinguishes two processes that start recording in the same second.
        file_name: format!(
            "{}-{:04x}.{REPLAY_EXTENSION}",
            now.format("%Y-%m-%d-%H%M%S"),
            generate_random_seed() as u16
        ),
        pack_title: request.pack.title.to_string(),
        start_time: now.format("%Y-%m-%d %H:%M").to_string(),
        // A run that was saved between two waves resumes at the later one.
        resumed_at_wave: request.resumed_run.as_ref().map(|_| progress.round + u32::from(!progress.is_fighting())),
        score: 0,
        score_table: run.score_table.clone(),
        record_ids: run.record_ids,
        is_pinned: false,
    };
    let ReplayIndexEntry { pack_title, start_time, resumed_at_wave, .. } = recording.clone();
    let replay_position =
        ReplayPosition { path: data_directory.replays_directory().join(&recording.file_name), tick: 0 };
    commands.entity(entity).insert((ReplayFileName(recording.file_name.clone()), replay_position));
    let header =
        ReplayHeader { pack_title, origin_label: start_time, resumed_at_wave, high_score: playfield.high_score };
    recorder.begin_recording(recording, header, request.pack.pack.clone(), &mut saved_replays, &saved_scores);
}

/// Records the snapshot of the latest tick, or ends the recording once the results menu is open.
pub(super) fn record_tick(
    run_query: Single<(&RunState, &PlayfieldView, &mut ReplayPosition)>,
    mut saved_replays: ResMut<ReplayIndexFile>,
    mut recorder: ResMut<ReplayRecorder>,
) {
    let (run, playfield, mut replay_position) = run_query.into_inner();
    if run.is_showing_results {
        return recorder.end_recording();
    }
    replay_position.tick = playfield.latest_snapshot().session_tick - 1;
    recorder.record_snapshot(playfield.latest_snapshot(), &mut saved_replays);
}

pub(super) fn end_recording(mut recorder: ResMut<ReplayRecorder>) {
    recorder.end_recording();
}
