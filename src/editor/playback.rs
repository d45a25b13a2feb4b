//! Plays the wave, seeks in it, and applies each reloaded version of the pack.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    pack_reloader::PackReloader,
    state::EditorState,
    timeline::{Timeline, ToolEvent},
};
use crate::{
    game::{Game, GameOutcome, GameSetup, Intents, Match},
    pack::Pack,
    ui::{
        DesignRequest, GameSession, MenuStack, Screen,
        session::{ClockControl, SessionRunner},
    },
};

/// System parameter that advances, seeks and restarts the edited wave.
#[derive(SystemParam)]
pub(super) struct EditorPlayback<'w, 's> {
    pub editor: Single<'w, 's, &'static mut EditorState>,
    pub reloader: Single<'w, 's, &'static mut PackReloader>,
    pub session_runner: SessionRunner<'w, 's>,
}

impl EditorPlayback<'_, '_> {
    pub fn game(&self) -> &Game {
        self.session_runner.game_match().current_game()
    }

    /// Returns the number of ticks that the displayed match has run.
    pub fn current_tick(&self) -> u32 {
        self.session_runner.game_match().tick_count()
    }

    /// Displays the state after `tick`, simulating from the nearest earlier match (current, cached or new).
    pub fn seek_to_tick(&mut self, tick: u32) {
        let EditorState { timeline, background_simulator, .. } = &mut **self.editor;
        // The first tick spawns the wave. Tick 0 would show an empty field while paused.
        let tick = tick.max(1);
        self.session_runner.modify_match_and_reset_view(|game_match| {
            let is_past_target = game_match.tick_count() > tick;
            if let Some(cached_match) =
                background_simulator.take_cached_match(if is_past_target { 0 } else { game_match.tick_count() }, tick)
            {
                *game_match = cached_match;
            } else if is_past_target {
                *game_match = timeline.create_match();
            }
            timeline.simulate_to_tick(tick, game_match);
        });
    }

    /// Replays the recorded intents up to `tick`, with `pack` and the current tool settings.
    pub fn resimulate_with_pack(&mut self, pack: Arc<Pack>, tick: u32) {
        let setup = self.editor.create_setup(&pack);
        self.editor.timeline.replace_pack_and_setup(pack, setup);
        self.simulate_from_start(tick);
    }

    /// Replaces the timeline and the displayed match with ones that were simulated elsewhere.
    pub fn replace_timeline_and_match(&mut self, timeline: Timeline, game_match: Match) {
        self.editor.background_simulator.invalidate_from_tick(0);
        self.editor.timeline = timeline;
        self.session_runner.modify_match_and_reset_view(|current_match| *current_match = game_match);
    }

    /// Restarts the wave with an empty timeline.
    pub fn restart_wave(&mut self, pack: Arc<Pack>) {
        let setup =
            GameSetup { is_invulnerable: self.game().setup().is_invulnerable, ..self.editor.create_setup(&pack) };
        let bots = self.editor.timeline.has_bots().then(|| self.editor.create_bots());
        self.editor.timeline = Timeline::new(pack, setup, bots);
        self.simulate_from_start(0);
    }

    fn simulate_from_start(&mut self, tick: u32) {
        self.editor.background_simulator.invalidate_from_tick(0);
        self.session_runner.session_mut().game_match = self.editor.timeline.create_match();
        self.seek_to_tick(tick);
    }

    /// Applies `event` at the current tick and discards the rest of the timeline.
    pub fn add_tool_event(&mut self, event: ToolEvent) {
        let (current_tick, has_bots) = (self.current_tick(), self.editor.timeline.has_bots());
        self.editor.branch_timeline(current_tick, has_bots);
        self.session_runner.modify_match(|game_match| self.editor.timeline.record_tool_event(event, game_match));
    }

    /// Runs one tick, or loops to the start if the wave is over. A game aborted at a limit stays displayed.
    pub fn advance_tick(&mut self) {
        if self.editor.timeline.has_reached_end(self.session_runner.game_match()) {
            return self.loop_to_start();
        }
        // Recorded intents replay until the player gives input.
        let player_intents = self.session_runner.take_intents();
        if player_intents != Intents::default() && !self.editor.timeline.has_bots() {
            let current_tick = self.current_tick();
            if current_tick < self.editor.timeline.recorded_ticks() {
                self.editor.branch_timeline(current_tick, false);
            }
            self.editor.timeline.record_intents(player_intents);
        }
        let timeline = &mut self.editor.timeline;
        self.session_runner.run_tick(timeline.get_or_record_intents(self.session_runner.game_match()));
        timeline.finish_tick(self.session_runner.session_mut());
    }

    /// Rewinds a player's attempt, so that its deaths can still be inspected. With bots or invulnerability on, restarts
    /// instead, so that these apply from the first tick.
    fn loop_to_start(&mut self) {
        if self.session_runner.game_match().outcome() == Some(GameOutcome::Aborted) {
            return;
        }
        if self.editor.timeline.has_bots() || self.game().setup().is_invulnerable {
            self.restart_wave(self.editor.pack().clone());
        } else {
            self.seek_to_tick(0);
        }
    }

    /// Applies the reloader's `pending_pack`, if any, and resimulates to `tick`. If the wave is gone, starts stage 0.
    pub fn apply_reloaded_pack(&mut self, tick: u32) {
        let Some(loaded_pack) = self.reloader.pending_pack.take() else { return };
        let (pack, editor) = (loaded_pack.pack, &mut **self.editor);
        let is_same_wave = |&stage_index: &usize| pack.get_stage_wave_name(stage_index) == editor.wave_name();
        let stage_index = (0..pack.stages.len())
            .filter(is_same_wave)
            .min_by_key(|stage_index| stage_index.abs_diff(editor.stage_index));
        editor.stage_index = stage_index.unwrap_or(0);
        if stage_index.is_some() {
            self.resimulate_with_pack(pack, tick);
        } else {
            editor.initial_boss_phase = 0;
            self.restart_wave(pack);
        }
    }
}

/// Spawns `EditorState` and the session when the pack first loads without errors.
pub(super) fn start_editor_session(
    mut commands: Commands,
    request: If<Res<DesignRequest>>,
    mut reloader: Single<&mut PackReloader>,
) {
    let Some(loaded_pack) = reloader.pending_pack.take() else { return };
    let mut editor = EditorState::new(&request, loaded_pack);
    let mut game_match = editor.timeline.create_match();
    editor.timeline.simulate_to_tick(request.pause_at_tick.unwrap_or(0).max(1), &mut game_match);
    commands.spawn((editor, GameSession::new_with_playfield(game_match), DespawnOnExit(Screen::Design)));
    commands.remove_resource::<DesignRequest>();
}

pub(super) fn apply_pending_pack(mut playback: EditorPlayback) {
    playback.apply_reloaded_pack(playback.current_tick());
}

pub(super) fn update_background_simulation(mut editor: Single<&mut EditorState>, session: Single<&GameSession>) {
    let EditorState { timeline, background_simulator, .. } = &mut **editor;
    background_simulator.poll_and_schedule_task(timeline, session.tick_count());
}

pub(super) fn sync_playback_speed(
    editor: Single<&EditorState>,
    mut clock_control: Single<&mut ClockControl>,
    menus: Res<MenuStack>,
) {
    **clock_control = ClockControl {
        speed_factor: editor.playback_speed,
        is_paused: editor.is_paused || menus.is_open(),
        is_stepping: editor.is_paused && !menus.is_open(),
    };
}

pub(super) fn advance_editor_tick(mut playback: EditorPlayback) {
    playback.advance_tick();
}
