//! Updates `ScoresFile` from the current run on every frame, so that the run is saved however the game exits.

use bevy::prelude::*;

use super::run_state::RunState;
use crate::{
    game::{Checkpoint, GameOutcome, WaveState},
    persistence::{
        CalendarDate, GameMode, HighScoreEntry, PracticeKey, PracticeResult, SavedRun, ScoresFile, Settings, WaveKey,
    },
    ui::{GameRequest, GameSession},
};

pub(super) fn save_score_records(
    run_query: Single<(&mut RunState, &GameSession)>,
    settings: Res<Settings>,
    mut saved_scores: ResMut<ScoresFile>,
) {
    let (run, session) = run_query.into_inner();
    let RunState { score_table: Some(table), farthest_stage, record_ids, min_game_speed, .. } = run.into_inner() else {
        return;
    };
    for game in session.games() {
        let stage = game.progress().stage_index;
        if table.mode == GameMode::Standard && *farthest_stage < Some(stage) {
            *farthest_stage = Some(stage);
            saved_scores.mark_stage_reached(&table.pack_key, game.pack(), stage);
        }
        for player in game.players().iter().filter(|player| player.score > 0) {
            let record = HighScoreEntry {
                id: record_ids[player.player_slot],
                initials: settings.initials[player.player_slot].clone(),
                score: player.score,
                date: CalendarDate::today().to_string(),
                last_wave_number: game.progress().round,
                accuracy: i64::from(player.total_stats.accuracy_percent()).into(),
                min_game_speed: i64::from(*min_game_speed).into(),
            };
            saved_scores.submit_high_score(table, record);
        }
    }
}

/// Saves the checkpoint whenever it changes. A new run is saved only from its first cleared wave on, so that one that
/// is started by accident does not replace a saved run.
pub(super) fn save_run_checkpoint(
    run_query: Single<(&mut RunState, &GameSession)>,
    mut saved_scores: ResMut<ScoresFile>,
) {
    let (mut run, session) = run_query.into_inner();
    let Some(table) = run.score_table.clone().filter(|_| !run.is_finished) else { return };
    let game = session.current_game();
    let checkpoint = game.checkpoint();
    // The run ends when the last life is lost, even if the player quits before the outcome is set.
    let is_lost = session.players().all(|player| player.lives == 0);
    let is_won = matches!(game.progress().wave_state, WaveState::FlyOut { .. });
    let needs_saving = match &run.saved_checkpoint {
        // Ignore `tick`: it advances continuously between waves, and would cause a write on every frame.
        Some(saved_checkpoint) => checkpoint != Checkpoint { tick: checkpoint.tick, ..saved_checkpoint.clone() },
        None => checkpoint.round > run.first_round || checkpoint.round == run.first_round && checkpoint.is_wave_cleared,
    };
    if is_lost || is_won || session.outcome().is_some_and(|outcome| outcome != GameOutcome::Aborted) {
        run.is_finished = true;
        saved_scores.delete_saved_run(run.record_ids);
    } else if needs_saving && session.games().len() == 1 {
        run.saved_checkpoint = Some(checkpoint.clone());
        let Some(wave_key) = WaveKey::from_stage(game.pack(), checkpoint.stage_index) else { return };
        let RunState { record_ids, min_game_speed, .. } = *run;
        saved_scores.save_run(SavedRun {
            score_table: table,
            record_ids,
            min_game_speed,
            seed: game.setup().seed,
            wave_key,
            checkpoint,
        });
    }
}

pub(super) fn save_practice_result(
    run_query: Single<(&mut RunState, &GameSession)>,
    request: Res<GameRequest>,
    mut saved_scores: ResMut<ScoresFile>,
) {
    let (mut run, session) = run_query.into_inner();
    if let Some(result) = compute_practice_result(&run, session).filter(|&result| run.practice_result != Some(result)) {
        run.practice_result = Some(result);
        let GameRequest { pack, setup, .. } = &*request;
        saved_scores.submit_practice_result(
            PracticeKey::new(&pack.score_key, pack, session.current_game().progress().stage_index, setup),
            result,
        );
    }
}

/// Returns the result of a practice run once its wave is cleared and the bonus is awarded, and otherwise `None`.
fn compute_practice_result(run: &RunState, session: &GameSession) -> Option<PracticeResult> {
    let is_bonus_awarded = session.games().all(|game| matches!(game.progress().wave_state, WaveState::Cleared { .. }));
    let is_cleared = is_bonus_awarded || session.outcome() == Some(GameOutcome::Won);
    if run.score_table.is_some() || !is_cleared {
        return None;
    }
    let score = session.total_score();
    let kill_count = session.players().map(|player| player.total_stats.kills).sum();
    let death_count = session.players().map(|player| player.total_stats.deaths).sum();
    PracticeResult::from_attempt(session.current_game().wave(), score, kill_count, death_count)
}
