//! Navigates the active menu with the keyboard, gamepads and the mouse.

use bevy::prelude::*;

use super::{
    layout::{MenuLayout, VALUE_MARGIN, format_row_value},
    menu::{Menu, RowAction},
    menu_stack::{MenuStack, close_menu},
};
use crate::{
    audio::Mixer,
    input::MenuCommand,
    rendering::{Painter, WindowLayout},
    ui::input_dispatch::PendingPress,
};

/// Handles the pending press in the active menu. An open menu consumes every press.
pub(super) fn handle_menu_press(
    In(active_menu): In<Option<(Menu, usize)>>,
    mut commands: Commands,
    mut pending_press: ResMut<PendingPress>,
    mut menus: ResMut<MenuStack>,
    mut mixer: ResMut<Mixer>,
    window_layout: Res<WindowLayout>,
) {
    let Some((menu, selected_index)) = active_menu else { return };
    let Some(press) = pending_press.take() else { return };
    menus.was_last_press_ignored = press.is_gameplay_carryover;
    if press.is_gameplay_carryover {
        return;
    }
    if let Some(press_interceptor) = &menu.press_interceptor
        && press_interceptor(&mut commands, &press, selected_index)
    {
        return;
    }
    let row_count = menu.rows.len();
    let (row_index, command) = match (press.pointer_position, press.menu_command) {
        (Some(pointer_position), command) => {
            let layout = MenuLayout::new(&menu, selected_index, menus.scroll_offset);
            let Some((row_index, click_command)) =
                hit_test_rows(&menu, &layout, window_layout.ui_space.to_local(pointer_position))
            else {
                return;
            };
            (row_index, command.and(Some(click_command)))
        }
        (None, Some(MenuCommand::Up)) => ((selected_index + row_count - 1) % row_count, None),
        (None, Some(MenuCommand::Down)) => ((selected_index + 1) % row_count, None),
        (None, Some(MenuCommand::Scroll(row_delta))) => {
            (selected_index.saturating_add_signed(row_delta as isize).min(row_count - 1), None)
        }
        (None, command) => (selected_index, command),
    };
    if row_index != selected_index {
        menus.select_row(row_index);
        mixer.play_effect("menu-move", 1.0);
    }
    let Some(command) = command else { return };
    if let Some(sound) = execute_row_command(&mut commands, &menu, row_index, command) {
        mixer.play_effect(sound, 1.0);
    }
}

/// Returns the index of the row at `pointer_position`, and the command that a click there issues.
fn hit_test_rows(menu: &Menu, layout: &MenuLayout, pointer_position: Vec2) -> Option<(usize, MenuCommand)> {
    let index = layout.visible_rows.clone().find(|&index| layout.get_row_rect(index).contains(pointer_position))?;
    let row = &menu.rows[index];
    let value_right = layout.rows_rect.max.x - VALUE_MARGIN;
    let value_width = Painter::measure_text_width(&format_row_value(row));
    let is_on_left_half =
        (value_right - value_width - VALUE_MARGIN..value_right - value_width / 2.0).contains(&pointer_position.x);
    Some((index, if row.is_selector() && is_on_left_half { MenuCommand::Left } else { MenuCommand::Confirm }))
}

/// Executes `command` on the row at `row_index`. Returns the sound to play, or `None` if it does not apply.
fn execute_row_command(
    commands: &mut Commands,
    menu: &Menu,
    row_index: usize,
    command: MenuCommand,
) -> Option<&'static str> {
    match (command, &menu.rows[row_index].action) {
        (MenuCommand::Left | MenuCommand::Right | MenuCommand::Confirm, RowAction::Adjust(on_adjust)) => {
            on_adjust(commands, if command == MenuCommand::Left { -1 } else { 1 });
            Some("menu-move")
        }
        (MenuCommand::Confirm, RowAction::Activate(on_activate)) => {
            on_activate(commands);
            Some("menu-confirm")
        }
        (MenuCommand::Back, _) if !menu.is_root => {
            close_menu(commands);
            Some("menu-back")
        }
        _ => None,
    }
}
