//! Runs a match in the window and controls its clock.

use std::time::Duration;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{input_dispatch::PendingPress, screen::ScreenTransitionSystems};
use crate::{
    game::{Intents, Match, Snapshot},
    input::{InputBindings, InputLatch, InputPress, MenuCommand},
    pack::TICKS_PER_SECOND,
    persistence::Settings,
    rendering::{ColliderOverlay, ContactMagnifier, PlayfieldView, RenderingSystems},
};

/// Maximum game time per frame, so that the game does not fast-forward after a stall.
const MAX_FRAME_DELTA: Duration = Duration::from_millis(67);

/// The running match. Its entity also has the [`PlayfieldView`] that displays it.
#[derive(Component, Deref, DerefMut)]
#[require(ClockControl)]
pub struct GameSession {
    /// The simulated match.
    pub game_match: Match,
}

/// The speed and pause state that a screen requests for the virtual clock.
#[derive(Component)]
pub(crate) struct ClockControl {
    /// Whether single ticks may run during the pause, in which case presses stay latched for them.
    pub is_stepping: bool,
    /// The clock speed, where 1 is real time.
    pub speed_factor: f32,
    /// Whether the screen pauses the clock. A contact replay also pauses it, independently of this field.
    pub is_paused: bool,
}

impl Default for ClockControl {
    fn default() -> Self {
        Self { is_stepping: false, speed_factor: 1.0, is_paused: false }
    }
}

/// Multiplies `speed` by `factor`, clamped to between 1/8 and 8 times real time.
pub(crate) fn scale_playback_speed(speed: f32, factor: f32) -> f32 {
    (speed * factor).clamp(0.125, 8.0)
}

/// Runs before the frame's ticks. Screens set their [`ClockControl`] before it.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ClockUpdateSystems;

/// The set in `FixedUpdate` in which screens tick their sessions. It does not run while the clock is paused.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SessionTickSystems;

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(Time::<Fixed>::from_hz(TICKS_PER_SECOND.into()));
    app.insert_resource(Time::<Virtual>::from_max_delta(MAX_FRAME_DELTA));
    app.configure_sets(RunFixedMainLoop, ClockUpdateSystems.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop));
    // Pausing `Time<Virtual>` only affects the next frame's delta, so this frame's ticks need a run condition.
    app.configure_sets(FixedUpdate, SessionTickSystems.run_if(|time: Res<Time<Virtual>>| !time.is_paused()));
    app.add_systems(StateTransition, clear_latched_presses.in_set(ScreenTransitionSystems));
    app.add_systems(RunFixedMainLoop, update_virtual_clock.in_set(ClockUpdateSystems));
    app.add_systems(Update, update_interpolation_fraction.before(RenderingSystems::Layout));
}

impl GameSession {
    /// Creates a session for `game_match`, and the [`PlayfieldView`] that displays it.
    pub(crate) fn new_with_playfield(game_match: Match) -> (Self, PlayfieldView) {
        let playfield = PlayfieldView::new(game_match.capture_snapshot());
        (Self { game_match }, playfield)
    }
}

/// System parameter that ticks the session and pushes each snapshot to its [`PlayfieldView`].
#[derive(SystemParam)]
pub(crate) struct SessionRunner<'w, 's> {
    commands: Commands<'w, 's>,
    session_query: Single<'w, 's, (&'static mut GameSession, &'static mut PlayfieldView, Entity)>,
    overlay: Res<'w, ColliderOverlay>,
    settings: Res<'w, Settings>,
    input_latch: ResMut<'w, InputLatch>,
    keys: ResMut<'w, ButtonInput<KeyCode>>,
}

impl SessionRunner<'_, '_> {
    pub fn session_mut(&mut self) -> &mut GameSession {
        &mut self.session_query.0
    }

    pub fn game_match(&self) -> &Match {
        &self.session_query.0
    }

    /// Consumes the latched keyboard and gamepad input, and returns the intents for the next tick.
    pub fn take_intents(&mut self) -> Intents {
        let is_single_player = self.session_query.0.current_game().players().len() == 1;
        self.input_latch.take_intents(is_single_player, self.settings.hold_to_fire)
    }

    /// Stops `key`, which is down, from controlling the ship until it is pressed again.
    pub fn release_key(&mut self, key: KeyCode) {
        self.keys.reset(key);
        *self.input_latch = InputLatch::default();
    }

    pub fn run_tick(&mut self, intents: Intents) {
        let (session, playfield, _) = &mut *self.session_query;
        session.current_game_mut().set_tested_pair_recording(self.overlay.is_enabled);
        session.tick(intents);
        playfield.push_snapshot(session.capture_snapshot());
    }

    /// Applies `modify` between two ticks and displays the result immediately.
    pub fn modify_match(&mut self, modify: impl FnOnce(&mut Match)) {
        let (session, playfield, _) = &mut *self.session_query;
        modify(session);
        playfield.push_snapshot(Snapshot {
            events: Vec::new(),
            tested_pairs: Vec::new(),
            ..session.capture_snapshot()
        });
    }

    /// Applies `modify`, such as a seek, and recreates the view, which clears visual effects and latched presses.
    pub fn modify_match_and_reset_view(&mut self, modify: impl FnOnce(&mut Match)) {
        let (session, _, entity) = &mut *self.session_query;
        modify(session);
        self.commands
            .entity(*entity)
            .remove_with_requires::<PlayfieldView>()
            .insert(PlayfieldView::new(session.capture_snapshot()));
        self.input_latch.clear_presses();
    }
}

/// Closes a contact replay that pauses the game, on a confirm press. Presses that are also bound to a ship action
/// do not close it.
pub(crate) fn skip_contact_replay(
    mut pending_press: ResMut<PendingPress>,
    bindings: Res<InputBindings>,
    mut magnifier: Single<&mut ContactMagnifier>,
) {
    let is_skip_press = |press: &mut InputPress| {
        press.physical_input.is_some()
            && press.menu_command == Some(MenuCommand::Confirm)
            && !press.is_bound_to_ship_action(&bindings)
    };
    if magnifier.is_pausing_game() && pending_press.take_if(is_skip_press).is_some() {
        magnifier.close();
    }
}

fn clear_latched_presses(mut input_latch: ResMut<InputLatch>) {
    input_latch.clear_presses();
}

fn update_virtual_clock(
    clock_query: Option<Single<(&ClockControl, &ContactMagnifier)>>,
    mut time: ResMut<Time<Virtual>>,
    mut input_latch: ResMut<InputLatch>,
) {
    let (speed, should_pause) = match clock_query.as_deref() {
        Some((clock_control, magnifier)) => {
            (clock_control.speed_factor, clock_control.is_paused || magnifier.is_pausing_game())
        }
        None => (1.0, false),
    };
    time.set_relative_speed(speed);
    // Presses during a pause, including the one that ends it, must not control the ship.
    let is_stepping = clock_query.is_some_and(|clock_query| clock_query.0.is_stepping);
    if (should_pause || time.is_paused()) && !is_stepping {
        input_latch.clear_presses();
    }
    if should_pause { time.pause() } else { time.unpause() }
}

/// Sets the fraction for interpolating between the last two ticks, which smooths motion at high refresh rates.
fn update_interpolation_fraction(
    mut playfield: Single<&mut PlayfieldView>,
    fixed_time: Res<Time<Fixed>>,
    virtual_time: Res<Time<Virtual>>,
) {
    playfield.tick_fraction = if virtual_time.is_paused() { 1.0 } else { fixed_time.overstep_fraction() };
}
