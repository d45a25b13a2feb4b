//! Converts device input into an [`Intent`](crate::game::Intent) per player slot and into [`InputPress`] messages.

mod bindings;
mod focus;
mod gamepad_assignment;
mod gamepad_buttons;
mod keyboard;
mod latch;
mod mouse;
mod press;

pub use bindings::{ActionMap, InputAction, InputBindings, InputDevice, PhysicalInput, PlayerBindings};
pub use gamepad_assignment::{GamepadAssignments, GamepadDisconnected};
pub use latch::InputLatch;
pub use mouse::cursor_to_window_pixels;
pub use press::{InputPress, MenuCommand, ModifierKeys};

use bevy::{input::InputSystems, prelude::*};

/// The systems that read input devices. They run in `PreUpdate`, so that a press affects the frame's first tick.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReadInputSystems;

/// Adds the input systems. Requires an [`InputBindings`] resource.
pub fn plugin(app: &mut App) {
    app.init_resource::<focus::WindowFocus>();
    app.init_resource::<InputLatch>()
        .init_resource::<GamepadAssignments>()
        .add_message::<InputPress>()
        .add_message::<GamepadDisconnected>();
    app.add_systems(
        PreUpdate,
        (
            focus::track_focus,
            gamepad_assignment::unassign_disconnected_gamepads,
            gamepad_assignment::assign_gamepads,
            latch::update_action_states,
            keyboard::read_keyboard_presses,
            gamepad_buttons::read_gamepad_presses,
            mouse::read_mouse_presses,
            mouse::read_mouse_wheel,
        )
            .chain()
            .in_set(ReadInputSystems)
            .after(InputSystems),
    );
}
