//! Converts keyboard input into [`InputPress`] messages for menus.

use bevy::{
    input::keyboard::{Key, KeyboardInput},
    prelude::*,
};

use super::{
    bindings::{InputBindings, PhysicalInput},
    latch::InputLatch,
    press::{InputPress, MenuCommand, ModifierKeys},
};

pub(super) fn read_keyboard_presses(
    mut keys: MessageReader<KeyboardInput>,
    key_state: Res<ButtonInput<KeyCode>>,
    input_latch: Res<InputLatch>,
    mut bindings: ResMut<InputBindings>,
    mut presses: MessageWriter<InputPress>,
) {
    // A modifier may have been pressed and released within this frame.
    let is_down = |keys: [KeyCode; 2]| key_state.any_pressed(keys) || key_state.any_just_released(keys);
    let modifiers = ModifierKeys {
        is_shift_down: is_down([KeyCode::ShiftLeft, KeyCode::ShiftRight]),
        is_control_down: is_down([KeyCode::ControlLeft, KeyCode::ControlRight])
            || is_down([KeyCode::SuperLeft, KeyCode::SuperRight]),
    };
    for key_event in keys.read().filter(|key_event| key_event.state.is_pressed()) {
        let command = key_to_menu_command(key_event.key_code, is_down([KeyCode::AltLeft, KeyCode::AltRight]));
        let is_direction =
            matches!(command, Some(MenuCommand::Up | MenuCommand::Down | MenuCommand::Left | MenuCommand::Right));
        if key_event.repeat && !is_direction {
            continue;
        }
        let input = PhysicalInput::Key(key_event.key_code);
        let text = if let Key::Character(text) = &key_event.logical_key { Some(text.to_string()) } else { None };
        if let Some(text) = &text
            && bindings.iter_bound_actions(input).next().is_some()
            && !modifiers.is_shift_down
        {
            bindings.record_key_label(key_event.key_code, text);
        }
        let is_gameplay_carryover = bindings
            .iter_bound_actions(input)
            .any(|(player_slot, action)| input_latch.is_suppressed_in_menus(player_slot, action));
        presses.write(InputPress {
            physical_input: (!key_event.repeat).then_some(input),
            menu_command: command,
            key_text: text,
            modifiers,
            is_gameplay_carryover,
            ..default()
        });
    }
}

fn key_to_menu_command(key: KeyCode, is_alt_down: bool) -> Option<MenuCommand> {
    match key {
        KeyCode::ArrowUp | KeyCode::KeyW => Some(MenuCommand::Up),
        KeyCode::ArrowDown | KeyCode::KeyS => Some(MenuCommand::Down),
        KeyCode::ArrowLeft | KeyCode::KeyA => Some(MenuCommand::Left),
        KeyCode::ArrowRight | KeyCode::KeyD => Some(MenuCommand::Right),
        KeyCode::Enter | KeyCode::NumpadEnter if is_alt_down => Some(MenuCommand::ToggleFullscreen),
        KeyCode::F11 => Some(MenuCommand::ToggleFullscreen),
        KeyCode::Enter | KeyCode::NumpadEnter | KeyCode::Space => Some(MenuCommand::Confirm),
        KeyCode::Escape | KeyCode::Backspace => Some(MenuCommand::Back),
        _ => None,
    }
}
