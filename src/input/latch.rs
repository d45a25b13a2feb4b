//! Latches each press until a tick consumes it, so that a press shorter than a tick is not lost.

use std::cmp::Ordering;

use bevy::prelude::*;

use super::{
    bindings::{ActionMap, InputAction, InputBindings},
    gamepad_assignment::{ActiveGamepads, get_stick_action},
};
use crate::game::{Intent, Intents, MAX_PLAYERS, SteerDirection, TriggerState};

/// After an input has controlled the ship, it is suppressed in menus until it has been idle for this long.
const MENU_SUPPRESSION_SECONDS: f32 = 1.0;

/// The state of each player slot's ship actions, combined across the keyboard and the gamepad.
#[derive(Resource, Default)]
pub struct InputLatch([ActionMap<ActionState>; MAX_PLAYERS]);

#[derive(Default, Clone, Copy)]
struct ActionState {
    is_held: bool,
    was_pressed: bool,
    /// The frame number of the latest press.
    last_press_frame: u64,
    /// The remaining idle time before menus accept this input. Set when a tick consumes the input.
    menu_suppression_seconds: f32,
}

impl ActionState {
    fn is_active(&self) -> bool {
        self.is_held || self.was_pressed
    }
}

impl InputLatch {
    /// Returns one tick's intents and clears the presses. If `is_single_player`, all slots' inputs control one ship.
    pub fn take_intents(&mut self, is_single_player: bool, hold_to_fire: bool) -> Intents {
        let intents = if is_single_player {
            compute_intent(&self.0, hold_to_fire).into()
        } else {
            Intents(self.0.map(|action_states| compute_intent(&[action_states], hold_to_fire)))
        };
        self.for_each_action_state(|action_state| {
            if action_state.is_active() {
                action_state.menu_suppression_seconds = MENU_SUPPRESSION_SECONDS;
            }
        });
        self.clear_presses();
        intents
    }

    /// Discards the latched presses, for example those that a menu has handled.
    pub fn clear_presses(&mut self) {
        self.for_each_action_state(|action_state| action_state.was_pressed = false);
    }

    /// Returns whether `action` controlled the ship and has not been idle for `MENU_SUPPRESSION_SECONDS` since.
    pub(super) fn is_suppressed_in_menus(&self, player_slot: usize, action: InputAction) -> bool {
        self.0[player_slot][action].menu_suppression_seconds > 0.0
    }

    /// Returns whether any ship action of any player slot is suppressed in menus.
    pub fn is_any_suppressed_in_menus(&self) -> bool {
        (0..MAX_PLAYERS).any(|player_slot| {
            InputAction::SHIP_ACTIONS.into_iter().any(|action| self.is_suppressed_in_menus(player_slot, action))
        })
    }

    fn for_each_action_state(&mut self, modify: impl Fn(&mut ActionState)) {
        for action_states in &mut self.0 {
            for action in InputAction::SHIP_ACTIONS {
                modify(&mut action_states[action]);
            }
        }
    }
}

fn compute_intent(player_action_states: &[ActionMap<ActionState>], hold_to_fire: bool) -> Intent {
    let iter_active_states = |action: InputAction| {
        player_action_states.iter().map(move |action_states| action_states[action]).filter(ActionState::is_active)
    };
    let get_last_press_frame =
        |action| iter_active_states(action).map(|action_state| action_state.last_press_frame).max();
    // If both directions are held, the later press wins, so that a quick reversal does not stop the ship.
    let steer = match get_last_press_frame(InputAction::Left).cmp(&get_last_press_frame(InputAction::Right)) {
        Ordering::Greater => SteerDirection::Left,
        Ordering::Equal => SteerDirection::Neutral,
        Ordering::Less => SteerDirection::Right,
    };
    let to_trigger_state = |action_state: ActionState| {
        if action_state.was_pressed || hold_to_fire { TriggerState::Pressed } else { TriggerState::Held }
    };
    let trigger = iter_active_states(InputAction::Fire).map(to_trigger_state).max().unwrap_or_default();
    Intent {
        steer,
        trigger,
        is_cutter_pressed: iter_active_states(InputAction::Cutter).any(|action_state| action_state.was_pressed),
        offer_action: None,
    }
}

pub(super) fn update_action_states(
    bindings: Res<InputBindings>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time<Real>>,
    gamepads: ActiveGamepads,
    mut input_latch: ResMut<InputLatch>,
    mut frame_count: Local<u64>,
) {
    *frame_count += 1;
    for (player_slot, action_states) in input_latch.0.iter_mut().enumerate() {
        let gamepad = gamepads.get(player_slot);
        let player_bindings = bindings.get_player_bindings(player_slot);
        for action in InputAction::SHIP_ACTIONS {
            let (key, button) = (player_bindings.keys[action], player_bindings.buttons[action]);
            let is_held = keys.pressed(key)
                || gamepad.is_some_and(|gamepad| gamepad.pressed(button) || get_stick_action(gamepad) == Some(action));
            let action_state = &mut action_states[action];
            let is_just_pressed = keys.just_pressed(key)
                || gamepad.is_some_and(|gamepad| gamepad.just_pressed(button))
                || is_held && !action_state.is_held;
            if is_just_pressed {
                action_state.was_pressed = true;
                action_state.last_press_frame = *frame_count;
            }
            action_state.is_held = is_held;
            if action_state.menu_suppression_seconds > 0.0 {
                action_state.menu_suppression_seconds = if is_held || is_just_pressed {
                    MENU_SUPPRESSION_SECONDS
                } else {
                    action_state.menu_suppression_seconds - time.delta_secs()
                };
            }
        }
    }
}
