//! Shutdown on a signal or a fatal error.

use std::{
    process,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use bevy::{
    prelude::*,
    render::error_handler::{RenderErrorHandler, RenderErrorPolicy},
};

use crate::persistence::{ReplayIndexFile, SaveFile, ScoresFile, Settings};

/// Time allowed for the window to close after a signal. The display may be gone, or may never deliver a frame.
const WINDOW_CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// Time after a signal at which the process exits with status 1 if saving has not finished.
const SAVE_TIMEOUT: Duration = Duration::from_secs(10);

/// The error that stops the game. Clones share the message, so that it can be read after the `App` has exited.
#[derive(Resource, Default, Clone)]
pub struct FatalError(Arc<OnceLock<String>>);

impl FatalError {
    /// Returns the first error message that was set, if any.
    pub fn message(&self) -> Option<&str> {
        self.0.get().map(String::as_str)
    }

    pub(super) fn set_message(&self, message: String) {
        self.0.get_or_init(|| message);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<FatalError>();
    app.insert_resource(RenderErrorHandler(|error, world, _| {
        world
            .resource::<FatalError>()
            .set_message(format!("the graphics device failed ({:?}): {}", error.ty, error.description));
        world.write_message(AppExit::error());
        RenderErrorPolicy::StopRendering
    }));
}

/// Installs a handler that saves and quits on Ctrl+C, SIGTERM (logout) and SIGHUP (closed terminal).
/// Saving does not wait for a frame, and a second signal does not interrupt it.
pub(super) fn install_signal_handler(app: &mut App) -> Result<(), ctrlc::Error> {
    let flush_callbacks = [
        app.world().resource::<ScoresFile>().create_flush_callback(),
        app.world().resource::<SaveFile<Settings>>().create_flush_callback(),
        app.world().resource::<ReplayIndexFile>().create_flush_callback(),
    ];
    let is_signalled = Arc::new(AtomicBool::new(false));
    let signal_flag = is_signalled.clone();
    app.add_systems(Update, move |mut exit_writer: MessageWriter<AppExit>| {
        if is_signalled.load(Ordering::Relaxed) {
            exit_writer.write(AppExit::Success);
        }
    });
    ctrlc::set_handler(move || {
        signal_flag.store(true, Ordering::Relaxed);
        thread::spawn(|| {
            thread::sleep(SAVE_TIMEOUT);
            process::exit(1);
        });
        for flush in &flush_callbacks {
            flush();
        }
        thread::sleep(WINDOW_CLOSE_TIMEOUT);
        for flush in &flush_callbacks {
            flush();
        }
        process::exit(0);
    })
}
