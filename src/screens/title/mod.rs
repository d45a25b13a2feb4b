//! The title screen. While idle, it shows the points table and then a bot demo.

mod attract_mode;
mod draw;
mod main_menu;

use bevy::prelude::*;

use crate::{
    rendering::RenderingSystems,
    ui::{
        MenuStack, Screen,
        built_in_packs::load_built_in_packs,
        input_dispatch::{OnPress, PressSystems},
        session::SessionTickSystems,
    },
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Title), (load_built_in_packs, enter_title_screen));
    app.add_systems(
        OnPress,
        attract_mode::exit_attract_mode_on_press.run_if(in_state(Screen::Title)).in_set(PressSystems::BeforeMenu),
    );
    app.add_systems(
        FixedUpdate,
        (attract_mode::advance_attract_mode, attract_mode::tick_demo)
            .chain()
            .run_if(in_state(Screen::Title))
            .in_set(SessionTickSystems),
    );
    app.add_systems(
        Update,
        draw::draw_title_screen.run_if(in_state(Screen::Title)).in_set(RenderingSystems::DrawScreens),
    );
}

fn enter_title_screen(mut commands: Commands, mut menus: ResMut<MenuStack>) {
    commands.spawn((attract_mode::AttractModeState::default(), DespawnOnExit(Screen::Title)));
    menus.push_menu(main_menu::build_main_menu);
}
