//! The menus that more than one screen can open. Each is a function that builds a `Menu` from the `World`.

mod controls;
pub(crate) mod game_setup;
pub(crate) mod help;
pub(crate) mod high_scores;
pub(crate) mod installed_packs;
pub(crate) mod medals;
pub(crate) mod replays;
pub(crate) mod settings;

use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<game_setup::SelectedPlayerCount>();
}
