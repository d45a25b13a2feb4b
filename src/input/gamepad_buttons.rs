//! Converts the input of assigned gamepads into [`InputPress`] messages for menus.

use bevy::prelude::*;

use super::{
    bindings::{InputAction, InputBindings, PhysicalInput},
    gamepad_assignment::{ActiveGamepads, get_stick_action, get_stick_direction},
    latch::InputLatch,
    press::{InputPress, MenuCommand},
};
use crate::game::MAX_PLAYERS;

/// The delay before a held direction first repeats. It then repeats every `REPEAT_INTERVAL_SECONDS`.
const REPEAT_DELAY_SECONDS: f32 = 0.4;
const REPEAT_INTERVAL_SECONDS: f32 = 0.1;

/// The auto-repeat state of the direction held on a stick or D-pad.
#[derive(Default)]
pub(super) struct DirectionRepeatState {
    direction: Option<MenuCommand>,
    seconds_until_repeat: f32,
}

impl DirectionRepeatState {
    /// Returns `direction` if it has changed or is due to repeat.
    fn poll_repeat(&mut self, direction: Option<MenuCommand>, delta_seconds: f32) -> Option<MenuCommand> {
        self.seconds_until_repeat -= delta_seconds;
        if direction != self.direction {
            *self = Self { direction, seconds_until_repeat: REPEAT_DELAY_SECONDS };
        } else if self.seconds_until_repeat <= 0.0 {
            self.seconds_until_repeat = REPEAT_INTERVAL_SECONDS;
        } else {
            return None;
        }
        direction
    }
}

pub(super) fn read_gamepad_presses(
    bindings: Res<InputBindings>,
    input_latch: Res<InputLatch>,
    time: Res<Time<Real>>,
    gamepads: ActiveGamepads,
    mut presses: MessageWriter<InputPress>,
    mut repeat_states: Local<[DirectionRepeatState; MAX_PLAYERS]>,
) {
    for (player_slot, repeat_state) in repeat_states.iter_mut().enumerate() {
        let Some(gamepad) = gamepads.get(player_slot) else { continue };
        let is_suppressed_in_menus = |button| {
            InputAction::SHIP_ACTIONS.into_iter().any(|action| {
                bindings.get_player_bindings(player_slot).buttons[action] == button
                    && input_latch.is_suppressed_in_menus(player_slot, action)
            })
        };

        let command = repeat_state.poll_repeat(get_menu_direction(gamepad), time.delta_secs());
        // A new D-pad press is written by the loop below, which also sets `physical_input`.
        if command.is_some() && gamepad.get_just_pressed().all(|&button| button_to_menu_command(button) != command) {
            // A stick used for steering is rarely exactly horizontal, so treat all its directions as carryover.
            let is_gameplay_carryover = get_stick_action(gamepad)
                .is_some_and(|action| input_latch.is_suppressed_in_menus(player_slot, action))
                || gamepad
                    .get_pressed()
                    .any(|&button| button_to_menu_command(button) == command && is_suppressed_in_menus(button));
            presses.write(InputPress {
                menu_command: command,
                player_slot: Some(player_slot),
                is_gameplay_carryover,
                ..default()
            });
        }
        for &button in gamepad.get_just_pressed() {
            presses.write(InputPress {
                physical_input: Some(PhysicalInput::GamepadButton(button)),
                menu_command: button_to_menu_command(button),
                player_slot: Some(player_slot),
                is_gameplay_carryover: is_suppressed_in_menus(button),
                ..default()
            });
        }
    }
}

fn get_menu_direction(gamepad: &Gamepad) -> Option<MenuCommand> {
    match (get_stick_direction(gamepad) + gamepad.dpad().as_ivec2()).signum().to_array() {
        [_, 1] => Some(MenuCommand::Up),
        [_, -1] => Some(MenuCommand::Down),
        [-1, _] => Some(MenuCommand::Left),
        [1, _] => Some(MenuCommand::Right),
        _ => None,
    }
}

fn button_to_menu_command(button: GamepadButton) -> Option<MenuCommand> {
    match button {
        GamepadButton::DPadUp => Some(MenuCommand::Up),
        GamepadButton::DPadDown => Some(MenuCommand::Down),
        GamepadButton::DPadLeft => Some(MenuCommand::Left),
        GamepadButton::DPadRight => Some(MenuCommand::Right),
        GamepadButton::South | GamepadButton::Start => Some(MenuCommand::Confirm),
        GamepadButton::East => Some(MenuCommand::Back),
        _ => None,
    }
}
