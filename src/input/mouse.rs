//! Converts mouse input into [`InputPress`] messages for menus.

use bevy::{
    input::mouse::{MouseScrollUnit, MouseWheel},
    prelude::*,
    window::{WindowMoved, WindowResized},
};

use super::{
    focus::WindowFocus,
    press::{InputPress, MenuCommand},
};

/// The touchpad scroll distance per menu row, in logical pixels.
const SCROLL_PIXELS_PER_ROW: f32 = 50.0;

#[derive(Default)]
pub(super) struct PointerState {
    /// The cursor position, in logical pixels from the window's top left.
    position: Vec2,
    /// False until the first `CursorMoved` after the cursor left or the window moved or was resized. That event
    /// only reports the position, and does not count as movement.
    has_previous_position: bool,
}

pub(super) fn read_mouse_presses(
    mut cursor_moved_events: MessageReader<CursorMoved>,
    mut cursor_left_events: MessageReader<CursorLeft>,
    mut window_moved_events: MessageReader<WindowMoved>,
    mut resize_events: MessageReader<WindowResized>,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    mut presses: MessageWriter<InputPress>,
    focus: Res<WindowFocus>,
    mut state: Local<PointerState>,
) {
    if cursor_left_events.read().count() + window_moved_events.read().count() + resize_events.read().count() > 0 {
        state.has_previous_position = false;
    }
    let mut has_moved = false;
    for cursor_event in cursor_moved_events.read() {
        has_moved |= state.has_previous_position && cursor_event.position != state.position;
        *state = PointerState { position: cursor_event.position, has_previous_position: true };
    }
    if focus.is_lost {
        return;
    }
    let pointer_position = Some(cursor_to_window_pixels(state.position, &window));
    if buttons.just_pressed(MouseButton::Right) {
        presses.write(InputPress { menu_command: Some(MenuCommand::Back), ..default() });
    } else if buttons.just_pressed(MouseButton::Left) {
        presses.write(InputPress { menu_command: Some(MenuCommand::Confirm), pointer_position, ..default() });
    } else if has_moved {
        presses.write(InputPress { pointer_position, ..default() });
    }
}

/// Converts `position` from logical pixels from the top left to physical pixels from the lower left.
pub fn cursor_to_window_pixels(position: Vec2, window: &Window) -> Vec2 {
    position.with_y(window.height() - position.y) * window.scale_factor()
}

/// Writes [`MenuCommand::Scroll`] presses. A touchpad's small deltas are accumulated into whole rows.
pub(super) fn read_mouse_wheel(
    mut wheel_events: MessageReader<MouseWheel>,
    window: Single<&Window>,
    mut presses: MessageWriter<InputPress>,
    focus: Res<WindowFocus>,
    mut accumulated_rows: Local<f32>,
) {
    for wheel_event in wheel_events.read().filter(|_| !focus.is_lost) {
        let row_delta = match wheel_event.unit {
            MouseScrollUnit::Line => -wheel_event.y,
            MouseScrollUnit::Pixel => -wheel_event.y / window.scale_factor() / SCROLL_PIXELS_PER_ROW,
        };
        let has_reversed = row_delta * *accumulated_rows < 0.0;
        *accumulated_rows = if has_reversed { row_delta } else { *accumulated_rows + row_delta };
    }
    if accumulated_rows.abs() >= 1.0 {
        presses.write(InputPress {
            menu_command: Some(MenuCommand::Scroll(accumulated_rows.trunc() as i32)),
            ..default()
        });
        *accumulated_rows = accumulated_rows.fract();
    }
}
