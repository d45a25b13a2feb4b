//! Maps keyboard shortcuts to editor tools.

use bevy::prelude::*;

use super::{
    playback::EditorPlayback,
    tools::{EDITOR_TOOLS, REDO_KEY, UNDO_KEY},
};
use crate::{
    input::{InputBindings, InputPress, MenuCommand, PhysicalInput},
    ui::{
        Menu, MenuRow, MenuStack, input_dispatch::PendingPress, menus::settings::build_settings_menu,
        widgets::close_menu,
    },
};

pub(super) fn handle_tool_shortcut(
    mut playback: EditorPlayback,
    mut pending_press: ResMut<PendingPress>,
    bindings: Res<InputBindings>,
) {
    let Some(press) = &**pending_press else { return };
    // Shortcuts are disabled during a drag, except Escape, which cancels it.
    if playback.reloader.is_drag_active {
        playback.reloader.is_drag_active = !is_escape(press);
        pending_press.take();
        return;
    }
    let is_ship_key = press.is_bound_to_ship_action(&bindings);
    let key = match (press.to_shortcut_char(), press.modifiers) {
        (Some('Z'), modifiers) if modifiers.is_control_down => {
            Some(if modifiers.is_shift_down { REDO_KEY } else { UNDO_KEY })
        }
        (Some('Y'), modifiers) if modifiers.is_control_down => Some(REDO_KEY),
        (_, modifiers) if modifiers.is_control_down => None,
        // A tool whose key the user has bound to a ship action needs Shift. One that only the keyboard layout moves
        // onto such a key does not, so that the hints hold in every layout.
        (key, modifiers) if is_ship_key && key == press.to_us_layout_char() && !modifiers.is_shift_down => None,
        (key, _) => key,
    };
    if let Some(tool) = EDITOR_TOOLS.iter().find(|tool| Some(tool.key) == key) {
        if let Some(PhysicalInput::Key(key_code)) = press.physical_input.filter(|_| is_ship_key) {
            playback.session_runner.release_key(key_code);
        }
        tool.run_action(&mut playback);
    }
}

pub(super) fn open_menu_on_escape(
    mut pending_press: ResMut<PendingPress>,
    bindings: Res<InputBindings>,
    mut menus: ResMut<MenuStack>,
) {
    if pending_press.take().is_some_and(|press| is_escape(&press) && !press.is_bound_to_ship_action(&bindings)) {
        menus.push_menu(build_editor_menu);
    }
}

fn is_escape(press: &InputPress) -> bool {
    press.physical_input.is_some() && press.menu_command == Some(MenuCommand::Back)
}

fn build_editor_menu(_: &World) -> Menu {
    Menu::new(
        "Designer",
        [
            MenuRow::new_button("Resume", close_menu),
            MenuRow::new_submenu("Settings", build_settings_menu),
            MenuRow::new_quit_button(),
        ],
    )
}
