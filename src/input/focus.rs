//! Tracks window focus. The window system sends keys only to a focused window, but gamepad and mouse events can arrive
//! while another program is in use.

use bevy::{prelude::*, window::WindowFocused};

/// Whether the window has lost the keyboard focus.
#[derive(Resource, Default)]
pub(super) struct WindowFocus {
    pub is_lost: bool,
}

pub(super) fn track_focus(mut focus_events: MessageReader<WindowFocused>, mut focus: ResMut<WindowFocus>) {
    if let Some(focus_event) = focus_events.read().last() {
        focus.is_lost = !focus_event.focused;
    }
}
