//! The editor's state: the edited wave and the tool settings.

use std::sync::Arc;

use anyhow::Result;
use bevy::prelude::*;

use super::{
    background_simulation::BackgroundSimulator,
    timeline::{Timeline, TimelineMarker},
};
use crate::{
    bot::{BotOptions, Bots},
    game::GameSetup,
    pack::{LoadedPack, Pack, TICKS_PER_SECOND},
    ui::DesignRequest,
};

/// While the wave's end tick is unknown, the timeline's length is rounded up to a multiple of this.
const TIMELINE_GROWTH_TICKS: u32 = 30 * TICKS_PER_SECOND;

/// The editor's state. It is spawned when the pack first loads without errors.
#[derive(Component)]
pub struct EditorState {
    pub(super) is_paused: bool,
    pub(super) playback_speed: f32,
    pub(super) stage_index: usize,
    pub(super) bot_options: BotOptions,
    pub(super) initial_boss_phase: usize,
    /// The wave's recording. Its pack is the last version that loaded without errors.
    pub(super) timeline: Timeline,
    pub(super) background_simulator: BackgroundSimulator,
    /// The number of items granted so far, which selects the next item.
    pub(super) granted_item_count: usize,
    /// The number of parts that the ship starts with, taken from the start of the pack's `ship.parts`.
    pub(super) granted_part_count: usize,
    pub(super) is_sidebar_visible: bool,
    pub(super) are_paths_visible: bool,
    pub(super) are_slots_visible: bool,
    /// The active brush. While it is `Some`, the mouse paints grids.
    pub(super) brush: Option<GridBrush>,
    /// The last tool's result: a confirmation or an error message.
    pub(super) status_message: Option<Result<String, String>>,
    seed: u64,
}

/// The content that the mouse paints into grid cells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum GridBrush {
    LegendCharacter(char),
    Eraser,
}

impl EditorState {
    pub(super) fn new(request: &DesignRequest, loaded_pack: LoadedPack) -> Self {
        let stage_index = request
            .start_stage
            .or(loaded_pack.requested_stage_index)
            .unwrap_or(0)
            .min(loaded_pack.pack.stages.len() - 1);
        let seed = request.bot_seed.unwrap_or(GameSetup::default().seed);
        let setup = request.bot_options.create_single_wave_setup(&loaded_pack.pack, stage_index, seed);
        Self {
            is_paused: request.pause_at_tick.is_some(),
            playback_speed: 1.0,
            stage_index,
            bot_options: request.bot_options.clone(),
            initial_boss_phase: 0,
            timeline: Timeline::new(
                loaded_pack.pack,
                setup,
                request.bot_seed.map(|seed| request.bot_options.create_bots(seed)),
            ),
            background_simulator: default(),
            granted_item_count: 0,
            granted_part_count: 0,
            is_sidebar_visible: true,
            are_paths_visible: false,
            are_slots_visible: false,
            brush: None,
            status_message: None,
            seed,
        }
    }

    /// Returns the timeline's markers in tick order.
    pub fn markers(&self) -> &[TimelineMarker] {
        &self.timeline.markers
    }

    /// Returns the number of ticks that the timeline bar spans.
    pub fn timeline_length_ticks(&self) -> u32 {
        let recorded_ticks = self.timeline.recorded_ticks().max(1);
        self.timeline.end_tick.unwrap_or(recorded_ticks.next_multiple_of(TIMELINE_GROWTH_TICKS))
    }

    /// Returns whether all markers are known and the seek cache is full.
    pub fn is_background_work_done(&self) -> bool {
        self.background_simulator.is_idle() && !self.timeline.has_unsimulated_ticks()
    }

    /// Returns the last tool's message, or an empty string.
    pub fn status_text(&self) -> &str {
        match &self.status_message {
            Some(Ok(text) | Err(text)) => text,
            None => "",
        }
    }

    pub(super) fn set_status_message(&mut self, message: Result<String>) {
        self.status_message = Some(message.map_err(|error| format!("{error:#}")));
    }

    pub(super) fn are_handles_visible(&self) -> bool {
        self.is_paused && self.brush.is_none()
    }

    pub(super) fn pack(&self) -> &Arc<Pack> {
        &self.timeline.pack
    }

    /// Returns the name of the wave's file.
    pub(super) fn wave_name(&self) -> &str {
        self.pack().get_stage_wave_name(self.stage_index)
    }

    /// Creates the setup for the current stage of `pack` from the tool settings.
    pub(super) fn create_setup(&self, pack: &Pack) -> GameSetup {
        let mut setup = self.bot_options.create_single_wave_setup(pack, self.stage_index, self.seed);
        setup.initial_boss_phase = self.initial_boss_phase;
        setup.initial_parts.extend(pack.ship.parts.iter().take(self.granted_part_count));
        setup
    }

    pub(super) fn create_bots(&self) -> Bots {
        self.bot_options.create_bots(self.seed)
    }

    /// Discards the timeline after `tick`. From there, bots play if `has_bots` is set, and otherwise the player.
    pub(super) fn branch_timeline(&mut self, tick: u32, has_bots: bool) {
        self.timeline.branch_at_tick(tick, has_bots.then(|| self.create_bots()));
        self.background_simulator.invalidate_from_tick(tick);
    }
}
