//! The list of installed packs.

use std::sync::Arc;

use bevy::prelude::*;

use super::game_setup::build_pack_menu;
use crate::{
    persistence::DataDirectory,
    ui::{
        built_in_packs::PlayablePack,
        installed_packs::{InstalledPackEntry, InstalledPacks, scan_installed_packs},
        widgets::{Menu, MenuCommandsExt, MenuRow},
    },
};

pub(crate) fn open_installed_packs_menu(commands: &mut Commands) {
    commands.run_system_cached(scan_installed_packs);
    commands.open_menu(build_installed_packs_menu);
}

fn build_installed_packs_menu(world: &World) -> Menu {
    let refresh_row = MenuRow::new_button("Look again", |commands| commands.run_system_cached(scan_installed_packs));
    let rows = world
        .resource::<InstalledPacks>()
        .entries
        .iter()
        .map(|entry| build_installed_pack_row(entry, world.resource()))
        .chain([refresh_row]);
    Menu::new("More packs", rows)
        .with_text("Drop a pack on this window, or put it into")
        .with_path(world.resource::<DataDirectory>().packs_directory())
        .with_reserved_help_space()
        .with_back_row()
}

/// Builds a row that loads the pack and opens its menu. The pack stays in memory while that menu is open.
fn build_installed_pack_row(entry: &InstalledPackEntry, data_directory: &DataDirectory) -> MenuRow {
    let (name, path, data_directory) = (entry.display_name(), entry.path.clone(), data_directory.clone());
    let row = MenuRow::new_button(entry.display_name(), move |commands| {
        let name = name.clone();
        let pack = PlayablePack::open(&path, &data_directory).map_err(Arc::new);
        commands.open_menu(move |world| build_pack_menu(world, &name, &pack));
    });
    match &entry.summary {
        None => row.with_value("…"),
        Some(Ok(pack)) => row.with_label(&pack.title).with_value(&pack.author).with_help(entry.display_name()),
        Some(Err(reason)) => row.with_value("cannot play").with_error(reason),
    }
}
