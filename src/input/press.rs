//! The input message that menus and screens consume.

use bevy::prelude::*;

use super::bindings::{InputAction, InputBindings, PhysicalInput};

/// The meaning of a press in a menu. These keys cannot be rebound, so that no binding can make the menus unusable.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MenuCommand {
    /// Selects the row above, wrapping from the first to the last.
    Up,
    /// Selects the row below, wrapping from the last to the first.
    Down,
    /// Moves down by this many rows, or up if negative, without wrapping.
    Scroll(i32),
    /// Selects the row's previous value.
    Left,
    /// Selects the row's next value.
    Right,
    /// Activates the selected row.
    Confirm,
    /// Closes the menu.
    Back,
    /// Switches fullscreen on or off.
    ToggleFullscreen,
}

/// The state of the modifier keys.
#[derive(Debug, Clone, Copy, Default)]
pub struct ModifierKeys {
    /// Whether either Shift key is down.
    pub is_shift_down: bool,
    /// Whether either Control or Super (Command on macOS) key is down.
    pub is_control_down: bool,
}

/// A message for a key or button press, a repeated direction, or mouse input.
#[derive(Message, Debug, Clone, Default)]
pub struct InputPress {
    /// The key or button. `None` for a repeat, a stick or the mouse.
    pub physical_input: Option<PhysicalInput>,
    /// The meaning of the press in a menu, if any.
    pub menu_command: Option<MenuCommand>,
    /// The text that the key produces in the current keyboard layout.
    pub key_text: Option<String>,
    /// The modifiers that were down.
    pub modifiers: ModifierKeys,
    /// The player slot of the gamepad. `None` for the keyboard and the mouse.
    pub player_slot: Option<usize>,
    /// The position of a mouse move or left click, in physical pixels from the window's lower left.
    pub pointer_position: Option<Vec2>,
    /// Whether the input controlled a ship and has not been idle for `MENU_SUPPRESSION_SECONDS` since. Not for menus.
    pub is_gameplay_carryover: bool,
}

impl InputPress {
    /// Returns the key's character in uppercase. For a non-ASCII character, uses the key's character in the US layout.
    pub fn to_shortcut_char(&self) -> Option<char> {
        let typed_char = self.key_text.as_ref()?.chars().next()?;
        if typed_char.is_ascii() {
            return Some(typed_char.to_ascii_uppercase());
        }
        self.to_us_layout_char()
    }

    /// Returns the key's character in the US layout, if that is a letter, a comma or a period.
    pub fn to_us_layout_char(&self) -> Option<char> {
        match self.physical_input? {
            PhysicalInput::Key(KeyCode::Comma) => Some(','),
            PhysicalInput::Key(KeyCode::Period) => Some('.'),
            PhysicalInput::Key(key) => format!("{key:?}").strip_prefix("Key")?.chars().next(),
            PhysicalInput::GamepadButton(_) => None,
        }
    }

    /// Returns whether the input is bound to any of [`InputAction::SHIP_ACTIONS`].
    pub fn is_bound_to_ship_action(&self, bindings: &InputBindings) -> bool {
        InputAction::SHIP_ACTIONS.into_iter().any(|action| self.is_bound_to(action, bindings))
    }

    /// Returns whether the input is bound to `action`: for any player if a key, or for `player_slot` if a button.
    pub fn is_bound_to(&self, action: InputAction, bindings: &InputBindings) -> bool {
        let mut bound_actions = self.physical_input.into_iter().flat_map(|input| bindings.iter_bound_actions(input));
        bound_actions.any(|(player_slot, bound_action)| {
            bound_action == action && self.player_slot.is_none_or(|pressing_slot| pressing_slot == player_slot)
        })
    }
}
