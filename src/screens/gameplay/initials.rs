//! The menu for entering the initials of a high score.

use bevy::prelude::*;

use crate::{
    audio::Mixer,
    input::{MenuCommand, PhysicalInput},
    persistence::Settings,
    rendering::palette,
    ui::{
        Menu, MenuRow, MenuStack,
        widgets::{MenuCommandsExt, close_menu, cycle_value},
    },
};

const INITIALS_LENGTH: usize = 3;
const PLACEHOLDER_CHAR: char = '-';

/// Builds the initials menu for `player_slot`. `rank` is the zero-based index of the entry in its score table.
pub(super) fn build_initials_menu(world: &World, player_slot: usize, rank: usize) -> Menu {
    let mut stored_chars = world.resource::<Settings>().initials[player_slot].chars();
    let letters: [char; INITIALS_LENGTH] = std::array::from_fn(|_| stored_chars.next().unwrap_or(PLACEHOLDER_CHAR));
    let set_letter = move |commands: &mut Commands, index: usize, letter: char| {
        let mut letters = letters;
        letters[index] = letter;
        commands
            .modify_resource(move |settings: &mut Settings| settings.initials[player_slot] = letters.iter().collect());
    };

    let mut rows = Vec::new();
    for (index, letter) in letters.into_iter().enumerate() {
        rows.push(MenuRow::new_selector(format!("Letter {}", index + 1), letter, move |commands, step| {
            let alphabet: Vec<char> = ('A'..='Z').chain('0'..='9').chain([PLACEHOLDER_CHAR]).collect();
            set_letter(commands, index, cycle_value(&alphabet, &letter, step));
        }));
    }
    rows.push(MenuRow::new_button("Done", close_menu).with_value(String::from_iter(letters)));

    let menu = Menu::new("High score", rows)
        .with_coloured_text(
            format!("Player {} is number {} in the table!", player_slot + 1, rank + 1),
            palette::PLAYER_COLOURS[player_slot],
        )
        .with_text("Type your initials, or pick each letter.");
    // Typing or confirming a letter selects the next row. Backspace selects the previous row.
    menu.with_press_interceptor(move |commands, press, selected_row| {
        let typed_char = press.key_text.as_ref().and_then(|text| text.to_uppercase().chars().next());
        let next_row = if let Some(letter) = typed_char.filter(|letter| letter.is_alphanumeric()) {
            set_letter(commands, selected_row % INITIALS_LENGTH, letter);
            selected_row % INITIALS_LENGTH + 1
        } else if press.menu_command == Some(MenuCommand::Confirm)
            && press.pointer_position.is_none()
            && selected_row < INITIALS_LENGTH
        {
            selected_row + 1
        } else if press.physical_input == Some(PhysicalInput::Key(KeyCode::Backspace)) {
            selected_row.saturating_sub(1)
        } else {
            return false;
        };
        commands.modify_resource(move |menus: &mut MenuStack| menus.select_row(next_row));
        commands.modify_resource(|mixer: &mut Mixer| mixer.play_effect("menu-move", 1.0));
        true
    })
}
