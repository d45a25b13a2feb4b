//! Starts and ticks a run, and holds its state outside the simulation.

use bevy::prelude::*;

use crate::{
    game::{Checkpoint, MAX_PLAYERS, Match, OfferAction, WaveSequence},
    input::{GamepadAssignments, InputAction, InputBindings, InputDevice},
    persistence::{GameMode, Percent, PracticeKey, PracticeResult, ScoreTableKey, ScoresFile, Settings},
    rendering::PlayfieldView,
    ui::{
        GameRequest, GameSession, MenuStack, Screen,
        fade::ScreenFade,
        generate_random_seed,
        session::{ClockControl, SessionRunner},
    },
};

/// The gameplay screen's state, on the same entity as the `GameSession`.
#[derive(Component)]
pub(super) struct RunState {
    /// The table that ranks the run's scores, or `None` in practice mode.
    pub score_table: Option<ScoreTableKey>,
    /// The high-score entry ID of each player slot.
    pub record_ids: [u64; MAX_PLAYERS],
    /// The minimum game speed used during the run.
    pub min_game_speed: Percent<50>,
    pub ticks_since_end: u32,
    pub is_showing_results: bool,
    /// The highest stage index that has been marked as reached in `ScoresFile`.
    pub farthest_stage: Option<usize>,
    /// The last checkpoint that was saved. `None` until a new run has cleared a wave.
    pub saved_checkpoint: Option<Checkpoint>,
    /// Whether the run has ended and can no longer be resumed.
    pub is_finished: bool,
    /// The result of a practice run, once its wave is cleared.
    pub practice_result: Option<PracticeResult>,
    /// For each player slot, the mouse or confirm action on the part offer since the last tick.
    pub pending_part_selections: [Option<OfferAction>; MAX_PLAYERS],
    /// The round in which the run started or was resumed.
    pub first_round: u32,
    sector_index: usize,
}

pub(super) fn start_run(mut commands: Commands, request: Res<GameRequest>, saved_scores: Res<ScoresFile>) {
    let GameRequest { pack, setup, resumed_run, .. } = &*request;
    let (session, mut playfield) = GameSession::new_with_playfield(Match::new(pack.pack.clone(), setup.clone()));
    let progress = session.current_game().progress();
    let run = RunState {
        score_table: select_score_table(&request),
        record_ids: resumed_run
            .as_ref()
            .map_or_else(|| std::array::from_fn(|_| generate_random_seed()), |run| run.record_ids),
        min_game_speed: resumed_run.as_ref().map_or(100.into(), |run| run.min_game_speed),
        saved_checkpoint: setup.checkpoint.clone(),
        first_round: progress.round,
        is_finished: false,
        practice_result: None,
        pending_part_selections: default(),
        ticks_since_end: 0,
        is_showing_results: false,
        farthest_stage: None,
        sector_index: pack.stages[progress.stage_index].sector_index,
    };
    playfield.high_score = match &run.score_table {
        Some(table) => saved_scores.get_table_entries(table).first().map_or(0, |record| record.score),
        None => saved_scores
            .get_best_practice_result(&PracticeKey::new(&pack.score_key, pack, progress.stage_index, setup))
            .map_or(0, |best_result| best_result.score),
    };
    commands.spawn((run, session, playfield, DespawnOnExit(Screen::Play)));
}

fn select_score_table(GameRequest { pack, setup, daily_run_date, .. }: &GameRequest) -> Option<ScoreTableKey> {
    let mode = match setup.wave_sequence {
        WaveSequence::StartingAt(_) => GameMode::Standard,
        WaveSequence::Random => daily_run_date.map_or(GameMode::Endless, GameMode::Daily),
        WaveSequence::Single(_) => return None,
    };
    Some(ScoreTableKey {
        pack_key: pack.score_key.clone(),
        mode,
        difficulty: setup.difficulty,
        player_count: setup.player_slots.len(),
    })
}

/// Applies the game speed and pauses while a menu is open. The game keeps running behind the results menu.
pub(super) fn update_clock_control(
    run_query: Single<(&RunState, &mut ClockControl)>,
    menus: Res<MenuStack>,
    settings: Res<Settings>,
) {
    let (run, mut clock_control) = run_query.into_inner();
    *clock_control = ClockControl {
        is_stepping: false,
        speed_factor: settings.game_speed.to_fraction(),
        is_paused: menus.is_open() && !run.is_showing_results,
    };
}

pub(super) fn tick_run(mut session_runner: SessionRunner, mut run: Single<&mut RunState>, settings: Res<Settings>) {
    if session_runner.session_mut().outcome().is_some() {
        run.ticks_since_end += 1;
    } else {
        run.min_game_speed = run.min_game_speed.min(settings.game_speed);
    }
    // While the results are shown, input goes to the menu only.
    let mut intents = if run.is_showing_results { default() } else { session_runner.take_intents() };
    for (intent, part_selection) in intents.iter_mut().zip(&mut run.pending_part_selections) {
        intent.offer_action = part_selection.take();
    }
    session_runner.run_tick(intents);
}

/// Updates the HUD's label for each player's cutter binding: the gamepad's if one is assigned, else the keyboard's.
pub(super) fn update_cutter_key_labels(
    mut playfield: Single<&mut PlayfieldView>,
    bindings: Res<InputBindings>,
    gamepad_assignments: Res<GamepadAssignments>,
) {
    playfield.cutter_key_labels = std::array::from_fn(|player_slot| {
        let device =
            if gamepad_assignments[player_slot].is_some() { InputDevice::Gamepad } else { InputDevice::Keyboard };
        bindings.format_input_label(bindings.get_binding(player_slot, InputAction::Cutter, device))
    });
}

pub(super) fn start_fade_on_sector_change(
    run_query: Single<(&mut RunState, &GameSession)>,
    mut fade: ResMut<ScreenFade>,
) {
    let (mut run, session) = run_query.into_inner();
    let sector_index = session.current_game().pack().stages[session.current_game().progress().stage_index].sector_index;
    if run.sector_index != sector_index {
        run.sector_index = sector_index;
        fade.start();
    }
}
