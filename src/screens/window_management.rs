//! Synchronises the window with `Settings`, and lowers the update rate while there is nothing to redraw.

use std::time::Duration;

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    window::{
        Monitor, MonitorSelection, OnMonitor, PresentMode, WindowCreated, WindowMode, WindowOccluded, WindowResized,
        WindowScaleFactorChanged,
    },
    winit::{UpdateMode, WINIT_WINDOWS, WinitSettings},
};
use winit::window::Icon;

use crate::{
    persistence::Settings,
    rendering::{RedrawState, RenderingSystems},
    ui::Screen,
    vfs::InterfaceAssets,
};

/// Update interval while idle. Keyboard and mouse events trigger an update immediately.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Update interval while idle with a gamepad to poll, a running game clock, or the editor's background tasks.
const ACTIVE_POLL_INTERVAL: Duration = Duration::from_millis(25);
/// The fraction of a monitor's size that remains after the title bar and desktop panels.
const USABLE_MONITOR_FRACTION: Vec2 = Vec2::new(1.0, 0.9);

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(detach_from_monitor);
    app.add_systems(
        Update,
        (store_window_size, apply_window_settings, fit_window_to_monitor, track_window_visibility)
            .chain()
            .before(RenderingSystems::Layout),
    );
}

pub(super) fn native_window_plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Launching), set_window_icon);
    app.add_systems(PostUpdate, set_update_mode);
}

/// Removes `OnMonitor` from a window. Bevy despawns a window together with its monitor, which would quit the game
/// when a monitor is unplugged or a laptop lid is closed.
fn detach_from_monitor(insert_event: On<Insert, OnMonitor>, mut commands: Commands) {
    commands.entity(insert_event.entity).remove::<OnMonitor>();
}

fn store_window_size(mut resize_events: MessageReader<WindowResized>, mut settings: ResMut<Settings>) {
    let Some(size) = resize_events.read().last() else { return };
    // A minimised window may report a size of zero.
    if !settings.fullscreen && size.width.min(size.height) >= 1.0 {
        settings.window_size = (size.width.round() as u16, size.height.round() as u16);
    }
}

fn apply_window_settings(settings: Res<Settings>, mut window: Single<&mut Window>) {
    let mode = if settings.fullscreen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };
    let present_mode = if settings.vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
    // Write only on a change: any write to `Window` makes Bevy compare all of its fields.
    if window.mode != mode || window.present_mode != present_mode {
        window.mode = mode;
        window.present_mode = present_mode;
    }
}

/// Shrinks the window if its default or saved size exceeds the monitor. Compares physical pixels, because Wayland
/// rounds a monitor's scale factor up and reports the window's scale factor only later.
fn fit_window_to_monitor(
    mut creation_events: MessageReader<WindowCreated>,
    mut scale_factor_events: MessageReader<WindowScaleFactorChanged>,
    monitors: Query<&Monitor>,
    mut window: Single<&mut Window>,
) {
    if creation_events.read().count() + scale_factor_events.read().count() == 0 || window.mode != WindowMode::Windowed {
        return;
    }
    let usable_sizes =
        monitors.iter().map(|monitor| (monitor.physical_size().as_vec2() * USABLE_MONITOR_FRACTION).as_uvec2());
    let Some(usable_size) = usable_sizes.filter(|usable_size| usable_size.min_element() > 0).reduce(UVec2::max) else {
        return;
    };
    let size = window.physical_size().min(usable_size);
    if size != window.physical_size() {
        window.resolution.set_physical_resolution(size.x, size.y);
    }
}

/// Updates `is_window_hidden`. Windows reports a minimised window only through a size of zero.
fn track_window_visibility(
    mut occlusion_events: MessageReader<WindowOccluded>,
    window: Single<&Window>,
    mut redraw_state: ResMut<RedrawState>,
    mut is_occluded: Local<bool>,
) {
    if let Some(occlusion_event) = occlusion_events.read().last() {
        *is_occluded = occlusion_event.occluded;
    }
    redraw_state.is_window_hidden = *is_occluded || window.physical_size().min_element() == 0;
}

fn set_update_mode(
    redraw_state: Res<RedrawState>,
    virtual_time: Res<Time<Virtual>>,
    gamepads: Query<(), With<Gamepad>>,
    screen: Res<State<Screen>>,
    mut winit_settings: ResMut<WinitSettings>,
) {
    let needs_fast_polling = !gamepads.is_empty() || !virtual_time.is_paused() || **screen == Screen::Design;
    let poll_interval = if needs_fast_polling { ACTIVE_POLL_INTERVAL } else { IDLE_POLL_INTERVAL };
    let mode =
        if redraw_state.is_idle() { UpdateMode::reactive_low_power(poll_interval) } else { UpdateMode::Continuous };
    winit_settings.focused_mode = mode;
    winit_settings.unfocused_mode = mode;
}

fn set_window_icon(ui_assets: Res<InterfaceAssets>, images: Res<Assets<Image>>, _main_thread: NonSendMarker) {
    let Some(image) = images.get(&ui_assets.icon) else { return };
    let icon = Icon::from_rgba(image.data.clone().unwrap_or_default(), image.width(), image.height()).ok();
    WINIT_WINDOWS.with_borrow(|windows| {
        for window in windows.windows.values() {
            window.set_window_icon(icon.clone());
        }
    });
}
