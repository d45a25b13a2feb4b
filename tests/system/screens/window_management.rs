//! Tests of how the window handles monitor changes, resizing and GPU errors.

use std::time::Duration;

use crate::support::{TestApp, TestDirectory};
use bevy::{
    prelude::*,
    render::error_handler::{ErrorType, RenderError, RenderErrorHandler},
    window::{Monitor, OnMonitor, WindowCreated, WindowScaleFactorChanged},
};
use polygon_invaders::{game::GameSetup, persistence::Settings, rendering::RedrawState, screens::FatalError};

fn spawn_monitor(app: &mut TestApp, size: (u32, u32), scale_factor: f64) -> Entity {
    let monitor = Monitor {
        name: None,
        physical_width: size.0,
        physical_height: size.1,
        physical_position: IVec2::ZERO,
        refresh_rate_millihertz: None,
        scale_factor,
        video_modes: Vec::new(),
    };
    app.world_mut().spawn(monitor).id()
}

#[test]
fn window_survives_monitor_removal() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let (monitor, window) = (spawn_monitor(&mut app, (1920, 1080), 1.0), app.get_window().0);
    app.world_mut().entity_mut(window).insert(OnMonitor(monitor));
    app.update();
    app.world_mut().despawn(monitor);
    app.run_frames(3);
    assert_eq!((app.get_window().0, app.should_exit()), (window, None));
}

#[test]
fn window_shrinks_to_fit_monitor_unless_fullscreen() {
    // Wayland reports a scale factor of 2 for a monitor at 125%.
    for (monitor_size, is_fullscreen, expected_size) in
        [((1920, 1080), false, (1600, 900)), ((1366, 768), false, (1366, 691)), ((1366, 768), true, (1600, 900))]
    {
        let data_directory = TestDirectory::new();
        let mut app = TestApp::launch_title_screen(data_directory.path());
        app.world_mut().resource_mut::<Settings>().fullscreen = is_fullscreen;
        spawn_monitor(&mut app, monitor_size, 2.0);
        let window = app.get_window().0;
        app.send_message(WindowCreated { window });
        app.update();
        let resolution = &mut app.get_single_mut::<Window>().into_inner().resolution;
        resolution.set_scale_factor(1.25);
        resolution.set(1280.0, 720.0);
        app.send_message(WindowScaleFactorChanged { window, scale_factor: 1.25 });
        app.run_frames(2);
        assert_eq!(app.get_window().1.physical_size(), expected_size.into());
    }
}

#[test]
fn zero_size_window_is_not_rendered() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    for (side_length, expects_rendering) in [(0, false), (600, true)] {
        app.get_single_mut::<Window>().resolution.set_physical_resolution(side_length, side_length);
        app.run_frames(2);
        assert_eq!(app.get_single::<Camera>().is_active, expects_rendering);
    }
}

#[test]
fn rendering_never_idles_between_ticks_at_high_frame_rate() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    app.run_frames(200);
    app.set_frame_duration(Duration::from_micros(100));
    for _ in 0..600 {
        app.update();
        assert!(!app.get_resource::<RedrawState>().is_idle());
    }
}

#[test]
fn gpu_error_exits_with_fatal_error_message() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let error = RenderError { ty: ErrorType::DeviceLost, description: "it was reset".into(), source: None };
    let error_handler = app.get_resource::<RenderErrorHandler>().0;
    error_handler(&error, app.world_mut(), &mut World::new());
    assert!(app.should_exit().unwrap().is_error());
    assert!(app.get_resource::<FatalError>().message().unwrap().contains("(DeviceLost): it was reset"));
}
