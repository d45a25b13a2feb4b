//! Creates the native window, or reports why that failed.

use std::io::{self, Write};

use anyhow::{Context, anyhow, bail};
use bevy::{
    app::TerminalCtrlCHandlerPlugin,
    audio::AudioPlugin,
    ecs::schedule::SingleThreadedExecutor,
    log::{Level, LogPlugin},
    prelude::*,
    render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin},
    sprite::SpritePlugin,
    sprite_render::SpriteRenderPlugin,
    window::WindowResizeConstraints,
};

use super::{
    loading::LaunchTarget,
    shutdown::{FatalError, install_signal_handler},
    window_management,
};
use crate::{
    audio::AudioOutput,
    panics::catch_panic,
    persistence::{DataDirectory, Notifications, Settings},
    rendering::{self, UI_SIZE},
    vfs,
};

const MAX_WINDOW_SIZE: Vec2 = Vec2::splat(8192.0);
const HEADLESS_COMMANDS_HINT: &str = "These commands need no window: check, playtest, outline, new, share.";

/// Runs the game until the window is closed.
pub fn run_windowed_app(launch_target: LaunchTarget, data_directory: DataDirectory) -> anyhow::Result<()> {
    let mut app = build_windowed_app(launch_target, data_directory)?;
    let fatal_error = app.world().resource::<FatalError>().clone();
    let exit_status = app.run();
    match fatal_error.message() {
        Some(message) => bail!("{message}"),
        None if exit_status.is_error() => bail!("the window's event loop exited with an error"),
        None => Ok(()),
    }
}

/// Builds the `App` with the engine's and the game's plugins.
pub fn build_windowed_app(launch_target: LaunchTarget, data_directory: DataDirectory) -> anyhow::Result<App> {
    let mut app = App::new();
    vfs::register_file_tree_source(&mut app, &vfs::open_built_in_assets()?).context("cannot read the game's assets")?;
    let window = Window {
        title: "Polygon Invaders".into(),
        name: Some(env!("CARGO_PKG_NAME").into()),
        resize_constraints: WindowResizeConstraints { min_width: UI_SIZE.x, min_height: UI_SIZE.y, ..default() },
        // Queuing one frame instead of two reduces input latency by one frame.
        desired_maximum_frame_latency: Some(std::num::NonZero::<u32>::MIN),
        ..default()
    };
    let engine_plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(ImagePlugin::default_nearest())
        // Otherwise the first frames are blank, and redrawing could go idle before a static screen has appeared.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // The game reports asset and driver failures itself, and a missing title bar font or theme is harmless.
        // `RUST_LOG` overrides this.
        .set(LogPlugin {
            level: Level::ERROR,
            filter: "bevy_asset=off,bevy_gilrs=off,wgpu_hal=off,sctk_adwaita=off".into(),
            ..default()
        })
        // Pipelined rendering adds one frame of latency.
        .disable::<PipelinedRenderingPlugin>()
        // The draw list is rendered as one mesh with a custom material.
        .disable::<SpritePlugin>()
        .disable::<SpriteRenderPlugin>()
        // Replaced by `AudioOutput` and `install_signal_handler`.
        .disable::<AudioPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();

    // The engine panics when it has no display or no driver.
    catch_panic(|| _ = app.add_plugins(engine_plugins))
        .map_err(|panic_message| anyhow!("{}\n{HEADLESS_COMMANDS_HINT}", describe_startup_failure(&panic_message)))?;
    app.add_plugins((
        super::app::plugin(data_directory),
        window_management::native_window_plugin,
        rendering::renderer_plugin,
    ));
    app.insert_resource(launch_target);
    for sub_app in app.sub_apps_mut().iter_mut() {
        set_single_threaded_executors(sub_app.world_mut());
    }
    install_signal_handler(&mut app).context("cannot install the signal handler")?;
    app.world().resource::<AudioOutput>().spawn_device_thread();
    for notification in app.world().resource::<Notifications>().iter() {
        // Ignore a failed write to stderr: there is nowhere else to report it.
        _ = writeln!(io::stderr(), "warning: {notification}");
    }
    let (width, height) = app.world().resource::<Settings>().window_size;
    let size = Vec2::new(width.into(), height.into()).clamp(UI_SIZE, MAX_WINDOW_SIZE);
    let mut windows = app.world_mut().query::<&mut Window>();
    windows.single_mut(app.world_mut())?.resolution.set(size.x, size.y);
    Ok(app)
}

/// Runs every schedule on one thread. With so few entities, multithreading costs more than the systems themselves.
fn set_single_threaded_executors(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}

/// Returns a message that explains why the engine panicked at startup, and the fix if it is known.
fn describe_startup_failure(panic_message: &str) -> String {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    let has_driver = || {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        !bevy::tasks::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY)).is_empty()
    };
    match (cfg!(target_os = "linux"), has_display) {
        (true, false) => "cannot open a window: there is no display.\nStart the game from a desktop, where DISPLAY or WAYLAND_DISPLAY is set.".into(),
        (true, true) if !has_driver() => "cannot draw: there is no Vulkan driver.\nInstall the one for your graphics card, or `mesa-vulkan-drivers`.".into(),
        _ => format!("cannot open a window, or cannot draw in it. Engine error:\n{panic_message}"),
    }
}
