//! Combines the game's plugins.

use bevy::prelude::*;

use super::{drag_and_drop, gameplay, gif_export, loading, replay_viewer, shutdown, title, window_management};
use crate::{
    audio, editor, input,
    persistence::{self, DataDirectory},
    rendering, ui,
};

/// Returns a plugin that adds the whole game without the engine's plugins, so that tests can run it headless.
pub fn plugin(data_directory: DataDirectory) -> impl Plugin {
    move |app: &mut App| {
        app.add_plugins((persistence::plugin(data_directory.clone()), input::plugin, rendering::plugin, audio::plugin));
        app.add_plugins((
            ui::plugin,
            drag_and_drop::plugin,
            gif_export::plugin,
            window_management::plugin,
            shutdown::plugin,
        ));
        // The screens.
        app.add_plugins((loading::plugin, title::plugin, gameplay::plugin, editor::plugin, replay_viewer::plugin));
    }
}
