//! Mouse input in the editor: clicking tools, seeking on the timeline, dragging handles and painting grids.

use bevy::{input::mouse::MouseButtonInput, prelude::*, window::WindowEvent};

use super::{
    drag::DragEdit,
    hit_testing::{HitTester, PointerPosition, PointerTarget},
    playback::EditorPlayback,
    state::GridBrush,
    tools::EDITOR_TOOLS,
};
use crate::{input::cursor_to_window_pixels, ui::MenuStack};

/// The operation in progress while a mouse button is held.
pub(super) enum MouseGesture {
    /// Seeks on the timeline, whose length is fixed at the press. `pending_tick` is the seek not yet applied.
    Seeking {
        timeline_length_ticks: u32,
        pending_tick: Option<u32>,
    },
    Editing(Box<DragEdit>),
}

/// Processes mouse events in order, because one slow frame may contain a whole drag. Previews only the final state.
pub(super) fn handle_mouse_input(
    mut events: MessageReader<WindowEvent>,
    mut playback: EditorPlayback,
    mut pointer: ResMut<PointerPosition>,
    hit_tester: HitTester,
    window: Single<&Window>,
    menus: Res<MenuStack>,
    mut gesture: Local<Option<MouseGesture>>,
    mut held_button: Local<Option<MouseButton>>,
    mut was_menu_open: Local<bool>,
) {
    // The click that closes a menu must not reach the element under it.
    let is_blocked_by_menu = *was_menu_open || menus.is_open();
    *was_menu_open = menus.is_open();
    let is_cancelled = is_blocked_by_menu || !playback.reloader.is_drag_active;
    if let Some(MouseGesture::Editing(drag)) =
        gesture.take_if(|active_gesture| is_cancelled && matches!(active_gesture, MouseGesture::Editing(_)))
    {
        drag.cancel_edit(&mut playback);
    }
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(move_event) => {
                let window_position = cursor_to_window_pixels(move_event.position, &window);
                pointer.0 = Some(window_position);
                if let Some(gesture) = &mut *gesture {
                    gesture.update_pointer(window_position, &hit_tester);
                }
            }
            WindowEvent::CursorLeft(_) => pointer.0 = None,
            WindowEvent::MouseButtonInput(MouseButtonInput { button, state, .. }) if state.is_pressed() => {
                if let (Some(window_position), None, false) = (pointer.0, &*gesture, is_blocked_by_menu) {
                    *held_button = Some(*button);
                    *gesture = begin_gesture(*button, window_position, &hit_tester, &mut playback);
                }
            }
            WindowEvent::MouseButtonInput(release_event) if Some(release_event.button) == *held_button => {
                match gesture.take() {
                    Some(MouseGesture::Editing(drag)) => drag.commit_edit(&mut playback),
                    Some(mut seek_gesture) => seek_gesture.update_preview(&mut playback),
                    None => {}
                }
            }
            _ => {}
        }
    }
    if let Some(gesture) = &mut *gesture {
        gesture.update_preview(&mut playback);
    }
    playback.reloader.is_drag_active = matches!(*gesture, Some(MouseGesture::Editing(_)));
    playback.reloader.is_preview_pending =
        matches!(&*gesture, Some(MouseGesture::Editing(drag)) if drag.is_preview_pending());
}

fn begin_gesture(
    button: MouseButton,
    pointer: Vec2,
    hit_tester: &HitTester,
    playback: &mut EditorPlayback,
) -> Option<MouseGesture> {
    let target = hit_tester.find_pointer_target(pointer, &playback.editor, playback.game())?;
    playback.editor.status_message = None;
    let drag = match (button, target, playback.editor.brush) {
        (MouseButton::Left, PointerTarget::ToolRow(tool_index), _) => {
            EDITOR_TOOLS.get(tool_index)?.run_action(playback);
            return None;
        }
        (MouseButton::Left, PointerTarget::TimelineBar(tick, _), _) => {
            playback.editor.is_paused = true;
            return Some(MouseGesture::Seeking {
                timeline_length_ticks: playback.editor.timeline_length_ticks(),
                pending_tick: Some(tick),
            });
        }
        (MouseButton::Left, PointerTarget::Viewport(field_position, pick_result), None) => {
            let handle = pick_result?.handle?;
            // A handle that is clamped to the viewport edge moves to the pointer when it is grabbed.
            let display_position = hit_tester.compute_handle_display_position(&handle);
            let grab_position = if hit_tester.is_within_pick_radius(display_position, field_position) {
                display_position
            } else {
                handle.position
            };
            DragEdit::from_handle(handle, grab_position - field_position, playback)
        }
        (MouseButton::Left, PointerTarget::Viewport(field_position, _), Some(brush)) => {
            DragEdit::from_brush(brush, field_position, playback)
        }
        (MouseButton::Right, PointerTarget::Viewport(field_position, _), Some(_)) => {
            DragEdit::from_brush(GridBrush::Eraser, field_position, playback)
        }
        _ => return None,
    };
    match drag {
        Ok(drag) => Some(MouseGesture::Editing(drag.into())),
        Err(error) => {
            playback.editor.set_status_message(Err(error));
            None
        }
    }
}

impl MouseGesture {
    fn update_pointer(&mut self, pointer: Vec2, hit_tester: &HitTester) {
        match self {
            Self::Seeking { timeline_length_ticks, pending_tick } => {
                *pending_tick = Some(hit_tester.timeline_layout.x_to_tick(
                    hit_tester.timeline_layout.coordinate_space.to_local(pointer).x,
                    *timeline_length_ticks,
                ));
            }
            Self::Editing(drag) => drag.update_pointer(hit_tester.window_layout.field_space.to_local(pointer)),
        }
    }

    fn update_preview(&mut self, playback: &mut EditorPlayback) {
        match self {
            Self::Seeking { pending_tick, .. } => {
                if let Some(tick) = pending_tick.take() {
                    playback.seek_to_tick(tick);
                }
            }
            Self::Editing(drag) => drag.update_preview(playback),
        }
    }
}
