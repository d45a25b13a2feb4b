//! Attract mode: the points table and the bot demo that the title screen shows while idle.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    bot::Bots,
    game::{GameSetup, Match, WaveSequence},
    pack::seconds_to_ticks,
    ui::{
        GameSession, MenuStack, PlayablePack, Screen, built_in_packs::BuiltInPacks, fade::ScreenFade,
        input_dispatch::PendingPress, session::SessionRunner,
    },
};

/// Idle time before the points table appears. The two demo times below are measured from the same start.
const POINTS_TABLE_START_SECONDS: f32 = 12.0;
const DEMO_START_SECONDS: f32 = 20.0;
const DEMO_END_SECONDS: f32 = 50.0;

/// Minimum number of stages between consecutive demos, so that they look different.
const MIN_DEMO_STAGE_STRIDE: usize = 7;

#[derive(Component, Default)]
pub(super) struct AttractModeState {
    pub phase: AttractPhase,
    idle_ticks: u32,
    demo_count: usize,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub(super) enum AttractPhase {
    #[default]
    Menu,
    PointsTable,
    BotDemo,
}

/// The bots that play the `GameSession` on the same entity.
#[derive(Component)]
pub(super) struct DemoBots(Bots);

/// System parameter that switches the `AttractPhase`.
#[derive(SystemParam)]
pub(super) struct AttractModeParams<'w, 's> {
    commands: Commands<'w, 's>,
    state: Single<'w, 's, &'static mut AttractModeState>,
    demo_entities: Query<'w, 's, Entity, With<DemoBots>>,
    menus: ResMut<'w, MenuStack>,
    fade: ResMut<'w, ScreenFade>,
}

impl AttractModeParams<'_, '_> {
    fn set_phase(&mut self, phase: AttractPhase) {
        self.state.phase = phase;
        self.menus.is_hidden = phase != AttractPhase::Menu;
        self.fade.start();
        for demo_entity in &self.demo_entities {
            self.commands.entity(demo_entity).despawn();
        }
    }

    fn start_demo(&mut self, pack: &PlayablePack) {
        let stage_count = pack.count_listed_stages();
        let wave_sequence = WaveSequence::StartingAt(
            (1 + self.state.demo_count * compute_demo_stage_stride(stage_count)) % stage_count,
        );
        self.state.demo_count += 1;
        let (session, mut playfield) =
            GameSession::new_with_playfield(Match::new(pack.pack.clone(), GameSetup { wave_sequence, ..default() }));
        playfield.is_demo = true;
        let bots = Bots::new(self.state.demo_count as u64);
        self.commands.spawn((session, playfield, DemoBots(bots), DespawnOnExit(Screen::Title)));
    }
}

/// Returns a stride that is coprime to `stage_count`, so that every stage is shown once before any repeats.
fn compute_demo_stage_stride(stage_count: usize) -> usize {
    let mut stride = MIN_DEMO_STAGE_STRIDE;
    while (2..=stage_count).any(|factor| stage_count.is_multiple_of(factor) && stride.is_multiple_of(factor)) {
        stride += 1;
    }
    stride
}

pub(super) fn advance_attract_mode(mut attract_mode: AttractModeParams, built_in_packs: Res<BuiltInPacks>) {
    if attract_mode.menus.depth() > 1 {
        attract_mode.state.idle_ticks = 0;
        // Dropping a pack on the window opens a menu without a press.
        if attract_mode.state.phase != AttractPhase::Menu {
            attract_mode.set_phase(AttractPhase::Menu);
        }
        return;
    }
    let Some(pack) = built_in_packs.iter_playable().next() else { return };
    attract_mode.state.idle_ticks += 1;
    let idle_ticks = attract_mode.state.idle_ticks;
    if idle_ticks == seconds_to_ticks(POINTS_TABLE_START_SECONDS) {
        attract_mode.set_phase(AttractPhase::PointsTable);
    } else if idle_ticks == seconds_to_ticks(DEMO_START_SECONDS) {
        attract_mode.set_phase(AttractPhase::BotDemo);
        attract_mode.start_demo(pack);
    } else if idle_ticks == seconds_to_ticks(DEMO_END_SECONDS) {
        attract_mode.set_phase(AttractPhase::Menu);
        attract_mode.state.idle_ticks = 0;
    }
}

pub(super) fn tick_demo(mut session_runner: SessionRunner, mut demo_bots: Single<&mut DemoBots>) {
    let intents = demo_bots.0.compute_intents(session_runner.session_mut().current_game());
    session_runner.run_tick(intents);
}

/// Resets `idle_ticks` on any press. A press that ends attract mode is consumed.
pub(super) fn exit_attract_mode_on_press(mut attract_mode: AttractModeParams, mut pending_press: ResMut<PendingPress>) {
    if pending_press.is_none() {
        return;
    }
    attract_mode.state.idle_ticks = 0;
    if attract_mode.state.phase != AttractPhase::Menu {
        attract_mode.set_phase(AttractPhase::Menu);
        pending_press.take();
    }
}
