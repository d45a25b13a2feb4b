//! The title screen's main menu.

use bevy::prelude::*;

use crate::{
    persistence::{GameMode, ScoreTableKey, Settings},
    ui::{
        Menu, MenuRow,
        built_in_packs::BuiltInPacks,
        menus::{
            game_setup::{SelectedPlayerCount, build_pack_menu},
            help::build_help_menu,
            high_scores::build_high_scores_row,
            installed_packs::open_installed_packs_menu,
            replays::open_replay_list_menu,
            settings::build_settings_menu,
        },
    },
    vfs::MENU_PACK_NAMES,
};

pub(super) fn build_main_menu(world: &World) -> Menu {
    let mut rows = Vec::new();
    for (name, pack) in world.resource::<BuiltInPacks>().iter().cloned() {
        let title = pack.as_ref().map(|pack| pack.title.to_string()).ok();
        let row = MenuRow::new_submenu(name, move |world| build_pack_menu(world, name, &pack));
        rows.push(match title {
            Some(title) => row.with_label(title),
            // The main menu has no space for the error text; the submenu shows it.
            None => row.with_error(""),
        });
    }
    let default_table = ScoreTableKey {
        pack_key: MENU_PACK_NAMES[0].into(),
        mode: GameMode::Standard,
        difficulty: world.resource::<Settings>().difficulty,
        player_count: world.resource::<SelectedPlayerCount>().0,
    };
    rows.extend([
        MenuRow::new_button("More packs", open_installed_packs_menu),
        build_high_scores_row(default_table, Vec::new()),
        MenuRow::new_button("Replays", |commands| commands.run_system_cached(open_replay_list_menu)),
        MenuRow::new_submenu("Settings", build_settings_menu),
        MenuRow::new_submenu("How to play", build_help_menu),
        MenuRow::new_quit_button(),
    ]);
    Menu::new("", rows).into_root()
}
