//! Assigns gamepads to player slots.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{bindings::InputAction, focus::WindowFocus};
use crate::game::MAX_PLAYERS;

/// Axis values up to this magnitude count as 0, because a released stick rarely reports exactly 0.
const STICK_DEAD_ZONE: f32 = 0.35;
/// A gamepad that reports the same button as an assigned one within this time is a duplicate of that device.
const DUPLICATE_PRESS_WINDOW_SECONDS: f64 = 0.15;

/// The gamepad entity assigned to each player slot.
#[derive(Resource, Default, Deref)]
pub struct GamepadAssignments([Option<Entity>; MAX_PLAYERS]);

/// The only way to read the players' gamepads, so that none acts while the window is unfocused.
#[derive(SystemParam)]
pub(super) struct ActiveGamepads<'w, 's> {
    focus: Res<'w, WindowFocus>,
    assignments: Res<'w, GamepadAssignments>,
    gamepads: Query<'w, 's, &'static Gamepad>,
}

impl ActiveGamepads<'_, '_> {
    pub fn get(&self, player_slot: usize) -> Option<&Gamepad> {
        self.gamepads.get(self.assignments[player_slot]?).ok().filter(|_| !self.focus.is_lost)
    }
}

/// A message that the gamepad of this player slot was disconnected.
#[derive(Message)]
pub struct GamepadDisconnected(pub usize);

pub(super) fn unassign_disconnected_gamepads(
    mut assignments: ResMut<GamepadAssignments>,
    gamepads: Query<(), With<Gamepad>>,
    mut disconnect_writer: MessageWriter<GamepadDisconnected>,
) {
    for (player_slot, gamepad) in assignments.0.iter_mut().enumerate() {
        if gamepad.take_if(|gamepad| !gamepads.contains(*gamepad)).is_some() {
            disconnect_writer.write(GamepadDisconnected(player_slot));
        }
    }
}

/// Assigns a gamepad to the first free slot when one of its buttons is pressed. Connection alone is not enough,
/// because wheels, pedals and virtual duplicates are also reported as gamepads.
pub(super) fn assign_gamepads(
    mut assignments: ResMut<GamepadAssignments>,
    gamepads: Query<(Entity, &Gamepad)>,
    time: Res<Time<Real>>,
    focus: Res<WindowFocus>,
    mut recent_presses: Local<Vec<(GamepadButton, f64)>>,
) {
    if focus.is_lost {
        return;
    }
    let now_seconds = time.elapsed_secs_f64();
    recent_presses.retain(|&(_, press_seconds)| now_seconds - press_seconds < DUPLICATE_PRESS_WINDOW_SECONDS);
    let mut gamepads: Vec<_> = gamepads.iter().collect();
    gamepads.sort_by_key(|&(entity, _)| !assignments.contains(&Some(entity)));
    for (entity, gamepad) in gamepads {
        let is_duplicate_press =
            |button: &GamepadButton| recent_presses.iter().any(|(recent_button, _)| recent_button == button);
        if !assignments.contains(&Some(entity))
            && gamepad.get_just_pressed().any(|button| !is_duplicate_press(button))
            && let Some(free_slot) = assignments.0.iter_mut().find(|assignment| assignment.is_none())
        {
            *free_slot = Some(entity);
        }
        if assignments.contains(&Some(entity)) {
            recent_presses.extend(gamepad.get_just_pressed().map(|&button| (button, now_seconds)));
        }
    }
}

/// Returns the direction of the left stick: -1, 0 or 1 on each axis.
pub(super) fn get_stick_direction(gamepad: &Gamepad) -> IVec2 {
    gamepad
        .left_stick()
        .map(|axis_value| if axis_value.abs() > STICK_DEAD_ZONE { axis_value.signum() } else { 0.0 })
        .as_ivec2()
}

/// Returns the steering action of the left stick, or `None` if its x is within the dead zone.
pub(super) fn get_stick_action(gamepad: &Gamepad) -> Option<InputAction> {
    match get_stick_direction(gamepad).x {
        -1 => Some(InputAction::Left),
        1 => Some(InputAction::Right),
        _ => None,
    }
}

impl GamepadAssignments {
    /// Returns whether any gamepad is assigned, in which case hints name gamepad buttons.
    pub fn has_any_gamepad(&self) -> bool {
        self.iter().any(Option::is_some)
    }
}
