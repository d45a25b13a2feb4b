//! The menus for rebinding keys and gamepad buttons.

use bevy::prelude::*;

use crate::{
    input::{GamepadAssignments, InputAction, InputBindings, InputDevice, PhysicalInput},
    ui::widgets::{Menu, MenuCommandsExt, MenuRow, close_menu},
};

pub(super) fn build_controls_menu(world: &World, player_slot: usize) -> Menu {
    let bindings = world.resource::<InputBindings>();
    let mut rows = Vec::new();
    for device in [InputDevice::Keyboard, InputDevice::Gamepad] {
        rows.extend(InputAction::ALL.map(|action| build_binding_row(bindings, player_slot, action, device)));
    }
    let restore_defaults = move |commands: &mut Commands| {
        commands.modify_resource(move |bindings: &mut InputBindings| bindings.reset_player_bindings(player_slot))
    };
    rows.push(MenuRow::new_button("Restore the defaults", restore_defaults).with_help("For this player only."));
    let gamepad_status = if world.resource::<GamepadAssignments>()[player_slot].is_some() {
        "A pad is connected. Its left stick moves too."
    } else {
        "No pad yet. Press a button on one to join."
    };
    Menu::new(format!("Player {}", player_slot + 1), rows).with_text(gamepad_status).with_back_row()
}

fn build_binding_row(
    bindings: &InputBindings,
    player_slot: usize,
    action: InputAction,
    device: InputDevice,
) -> MenuRow {
    let control_kind = if device == InputDevice::Keyboard { "key" } else { "button" };
    let row = MenuRow::new_submenu(format!("{action:?} {control_kind}"), move |_| {
        build_rebind_prompt(player_slot, action, device)
    })
    .with_value(bindings.format_input_label(bindings.get_binding(player_slot, action, device)));
    match bindings.find_conflict(player_slot, action, device) {
        Some((other_player_slot, other_action)) => {
            row.with_error(format!("Conflict: this is also {other_action:?} for player {}.", other_player_slot + 1))
        }
        None => row,
    }
}

/// Builds a prompt that binds the next input from `device`, even a menu key. The other device can cancel it.
fn build_rebind_prompt(player_slot: usize, action: InputAction, device: InputDevice) -> Menu {
    let (text, hint) = match (device, action) {
        (InputDevice::Keyboard, InputAction::Pause) => ("Press a key.", "East or a click cancels"),
        (InputDevice::Keyboard, _) => ("Press a key.", "Esc cancels"),
        (InputDevice::Gamepad, _) => ("Press a button on a pad.", "Esc cancels"),
    };
    let menu = Menu::new(format!("{action:?}"), [MenuRow::new_button("Cancel", close_menu)]);
    menu.with_text(text).with_key_hint(hint).with_press_interceptor(move |commands, press, _| {
        let Some(physical_input) = press.physical_input.filter(|physical_input| physical_input.device() == device)
        else {
            return false;
        };
        let key_text = press.key_text.clone();
        commands.modify_resource(move |bindings: &mut InputBindings| {
            // Escape cancels, except that it can be rebound to `Pause`, its default action.
            if physical_input != PhysicalInput::Key(KeyCode::Escape) || action == InputAction::Pause {
                bindings.set_binding(player_slot, action, physical_input);
            }
            if let (PhysicalInput::Key(key), Some(key_text)) = (physical_input, key_text) {
                bindings.record_key_label(key, &key_text);
            }
        });
        close_menu(commands);
        true
    })
}
