//! Suspends rendering while the draw list is unchanged.

use bevy::{
    camera::ScalingMode,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    window::WindowEvent,
};

use super::{draw_list::DrawList, layout::WindowLayout};

/// Rendering continues for this long and this many frames after the last change, so that the change reaches the
/// screen. The duration exceeds any interval between two ticks, at any frame rate.
const IDLE_THRESHOLD_SECONDS: f32 = 0.3;
const IDLE_THRESHOLD_FRAMES: u32 = 4;
/// The redraw interval while idle, in case the window's contents have been overwritten.
const IDLE_REDRAW_INTERVAL_SECONDS: f32 = 2.0;

/// Tracks whether the window needs to be redrawn.
#[derive(Resource, Default)]
pub struct RedrawState {
    unchanged_frame_count: u32,
    unchanged_seconds: f32,
    seconds_since_redraw: f32,
    /// Whether the window is minimised or fully occluded.
    pub is_window_hidden: bool,
}

impl RedrawState {
    /// Returns whether rendering can be suspended.
    pub fn is_idle(&self) -> bool {
        self.is_window_hidden
            || self.unchanged_frame_count > IDLE_THRESHOLD_FRAMES && self.unchanged_seconds > IDLE_THRESHOLD_SECONDS
    }
}

pub(super) fn spawn_camera(mut commands: Commands) {
    // Antialiasing, tonemapping or dithering would make the output differ from the pixels that were traced.
    commands.spawn((Name::new("Camera"), Camera2d, Msaa::Off, Tonemapping::None, DebandDither::Disabled));
}

/// Finishes the draw list, fits the camera to the window, and disables the camera while the draw list is unchanged.
pub(super) fn disable_camera_when_idle(
    mut draw_list: ResMut<DrawList>,
    mut redraw_state: ResMut<RedrawState>,
    layout: Res<WindowLayout>,
    time: Res<Time<Real>>,
    mut window_events: MessageReader<WindowEvent>,
    camera: Single<(&mut Camera, &mut Projection)>,
) {
    let has_changed = draw_list.finish_frame();
    let is_blank = draw_list.finished_quads().is_empty();
    let is_unchanged = window_events.read().count() == 0 && !has_changed && !is_blank;
    if is_unchanged {
        redraw_state.unchanged_frame_count = redraw_state.unchanged_frame_count.saturating_add(1);
        redraw_state.unchanged_seconds += time.delta_secs();
    } else {
        redraw_state.unchanged_frame_count = 0;
        redraw_state.unchanged_seconds = 0.0;
    }
    let needs_redraw = !redraw_state.is_idle() || redraw_state.seconds_since_redraw > IDLE_REDRAW_INTERVAL_SECONDS;
    redraw_state.seconds_since_redraw =
        if needs_redraw { 0.0 } else { redraw_state.seconds_since_redraw + time.delta_secs() };

    let (mut camera, mut projection) = camera.into_inner();
    camera.is_active = needs_redraw && !is_blank && !redraw_state.is_window_hidden;
    if let Projection::Orthographic(orthographic) = &mut *projection {
        orthographic.viewport_origin = Vec2::ZERO;
        orthographic.scaling_mode = ScalingMode::Fixed { width: layout.window_size.x, height: layout.window_size.y };
    }
}
