//! Each player's bindings of keys and gamepad buttons to actions.

use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
};

use bevy::prelude::*;
use serde::Serialize;

use crate::game::MAX_PLAYERS;

/// An action that a player can bind a key or button to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputAction {
    /// Moves the ship left.
    Left,
    /// Moves the ship right.
    Right,
    /// Fires the ship's gun.
    Fire,
    /// Fires the ship's cutter.
    Cutter,
    /// Opens the pause menu.
    Pause,
}

impl InputAction {
    /// All actions, in menu order.
    pub const ALL: [Self; 5] = [Self::Left, Self::Right, Self::Fire, Self::Cutter, Self::Pause];
    /// The actions that control the ship.
    pub const SHIP_ACTIONS: [Self; 4] = [Self::Left, Self::Right, Self::Fire, Self::Cutter];
}

/// One value for each [`InputAction`].
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
#[serde(rename = "ByAction")]
pub struct ActionMap<T> {
    /// The value for [`InputAction::Left`].
    pub left: T,
    /// The value for [`InputAction::Right`].
    pub right: T,
    /// The value for [`InputAction::Fire`].
    pub fire: T,
    /// The value for [`InputAction::Cutter`].
    pub cutter: T,
    /// The value for [`InputAction::Pause`].
    pub pause: T,
}

impl<T> Index<InputAction> for ActionMap<T> {
    type Output = T;

    fn index(&self, action: InputAction) -> &T {
        match action {
            InputAction::Left => &self.left,
            InputAction::Right => &self.right,
            InputAction::Fire => &self.fire,
            InputAction::Cutter => &self.cutter,
            InputAction::Pause => &self.pause,
        }
    }
}

impl<T> IndexMut<InputAction> for ActionMap<T> {
    fn index_mut(&mut self, action: InputAction) -> &mut T {
        match action {
            InputAction::Left => &mut self.left,
            InputAction::Right => &mut self.right,
            InputAction::Fire => &mut self.fire,
            InputAction::Cutter => &mut self.cutter,
            InputAction::Pause => &mut self.pause,
        }
    }
}

/// A type of input device. Each action has one binding per type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputDevice {
    /// The keyboard, which the players share.
    Keyboard,
    /// A gamepad. Each player has their own.
    Gamepad,
}

/// A key or a gamepad button.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PhysicalInput {
    /// A key, identified by its physical position regardless of the keyboard layout.
    Key(KeyCode),
    /// A gamepad button.
    GamepadButton(GamepadButton),
}

impl PhysicalInput {
    /// Returns the type of device that has this input.
    pub fn device(self) -> InputDevice {
        match self {
            Self::Key(_) => InputDevice::Keyboard,
            Self::GamepadButton(_) => InputDevice::Gamepad,
        }
    }
}

/// One player's bindings.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename = "SeatBindings")]
pub struct PlayerBindings {
    /// The keyboard bindings.
    pub keys: ActionMap<KeyCode>,
    /// The gamepad bindings.
    pub buttons: ActionMap<GamepadButton>,
}

/// Both players' bindings.
#[derive(Resource, Debug, Clone, PartialEq, Serialize)]
#[serde(rename = "Bindings")]
pub struct InputBindings {
    /// The bindings of player slot 0.
    pub player_1: PlayerBindings,
    /// The bindings of player slot 1.
    pub player_2: PlayerBindings,
    /// The labels of bound keys that differ from the US layout. The window system reports a key's
    /// character only when the key is pressed.
    pub legends: BTreeMap<KeyCode, String>,
}

impl Default for InputBindings {
    fn default() -> Self {
        let buttons = ActionMap {
            left: GamepadButton::DPadLeft,
            right: GamepadButton::DPadRight,
            fire: GamepadButton::South,
            cutter: GamepadButton::West,
            pause: GamepadButton::Start,
        };
        let player_1_keys = ActionMap {
            left: KeyCode::KeyA,
            right: KeyCode::KeyD,
            fire: KeyCode::Space,
            cutter: KeyCode::KeyW,
            pause: KeyCode::Escape,
        };
        let player_2_keys = ActionMap {
            left: KeyCode::ArrowLeft,
            right: KeyCode::ArrowRight,
            fire: KeyCode::ArrowUp,
            cutter: KeyCode::ArrowDown,
            pause: KeyCode::KeyP,
        };
        Self {
            player_1: PlayerBindings { keys: player_1_keys, buttons },
            player_2: PlayerBindings { keys: player_2_keys, buttons },
            legends: default(),
        }
    }
}

impl InputBindings {
    /// Returns the input on `device` that is bound to a player slot's `action`.
    pub fn get_binding(&self, player_slot: usize, action: InputAction, device: InputDevice) -> PhysicalInput {
        let player_bindings = self.get_player_bindings(player_slot);
        match device {
            InputDevice::Keyboard => PhysicalInput::Key(player_bindings.keys[action]),
            InputDevice::Gamepad => PhysicalInput::GamepadButton(player_bindings.buttons[action]),
        }
    }

    /// Binds `input` to `action`, replacing the binding on the same device.
    pub fn set_binding(&mut self, player_slot: usize, action: InputAction, input: PhysicalInput) {
        match input {
            PhysicalInput::Key(key) => self.get_player_bindings_mut(player_slot).keys[action] = key,
            PhysicalInput::GamepadButton(button) => self.get_player_bindings_mut(player_slot).buttons[action] = button,
        }
    }

    /// Restores the default bindings of `player_slot`.
    pub fn reset_player_bindings(&mut self, player_slot: usize) {
        *self.get_player_bindings_mut(player_slot) = *Self::default().get_player_bindings(player_slot);
    }

    pub(super) fn get_player_bindings(&self, player_slot: usize) -> &PlayerBindings {
        if player_slot == 0 { &self.player_1 } else { &self.player_2 }
    }

    fn get_player_bindings_mut(&mut self, player_slot: usize) -> &mut PlayerBindings {
        if player_slot == 0 { &mut self.player_1 } else { &mut self.player_2 }
    }

    /// Returns each `(player_slot, action)` that `input` is bound to.
    pub fn iter_bound_actions(&self, input: PhysicalInput) -> impl Iterator<Item = (usize, InputAction)> {
        let all_actions = (0..MAX_PLAYERS).flat_map(|player_slot| InputAction::ALL.map(|action| (player_slot, action)));
        all_actions.filter(move |&(player_slot, action)| self.get_binding(player_slot, action, input.device()) == input)
    }

    /// Returns another `(player_slot, action)` bound to the same input. Gamepad buttons conflict only within a slot.
    pub fn find_conflict(
        &self,
        player_slot: usize,
        action: InputAction,
        device: InputDevice,
    ) -> Option<(usize, InputAction)> {
        let mut bound_actions = self.iter_bound_actions(self.get_binding(player_slot, action, device));
        bound_actions.find(|&other| {
            other != (player_slot, action) && (device == InputDevice::Keyboard || other.0 == player_slot)
        })
    }

    /// If the binding of `action` has a conflict, replaces it with the first of `fallback_inputs` that has none.
    pub fn rebind_if_conflicting(
        &mut self,
        player_slot: usize,
        action: InputAction,
        fallback_inputs: impl IntoIterator<Item = PhysicalInput>,
    ) {
        for fallback_input in fallback_inputs {
            if self.find_conflict(player_slot, action, fallback_input.device()).is_some() {
                self.set_binding(player_slot, action, fallback_input);
            }
        }
    }

    /// Returns the label that menus show for `input`.
    pub fn format_input_label(&self, input: PhysicalInput) -> String {
        match input {
            PhysicalInput::Key(key) => self.legends.get(&key).cloned().unwrap_or_else(|| format_key_code(key)),
            PhysicalInput::GamepadButton(button) => format!("{button:?}").replace("DPad", "D-pad "),
        }
    }

    /// Records `key_text` as the label of `key`, if it differs from the default label.
    pub fn record_key_label(&mut self, key: KeyCode, key_text: &str) {
        let key_label = key_text.to_uppercase();
        if key_label == format_key_code(key) {
            self.legends.remove(&key);
        } else if !key_label.trim().is_empty() {
            self.legends.insert(key, key_label);
        }
    }
}

fn format_key_code(key: KeyCode) -> String {
    let name = format!("{key:?}");
    ["Key", "Digit", "Arrow"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name).into()
}
