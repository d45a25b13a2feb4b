//! The widgets that all menus are built from, and the stack of open menus.

mod draw;
mod layout;
mod menu;
mod menu_stack;
mod navigation;

use bevy::prelude::*;
pub(crate) use menu::cycle_value;
pub use menu::{Menu, MenuRow};
pub use menu_stack::MenuStack;
pub(crate) use menu_stack::{MenuCommandsExt, close_menu};

use super::{
    input_dispatch::{OnPress, PressSystems},
    screen::ScreenTransitionSystems,
};
use crate::rendering::RenderingSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<MenuStack>();
    app.add_systems(StateTransition, menu_stack::close_all_menus.in_set(ScreenTransitionSystems));
    app.add_systems(
        OnPress,
        MenuStack::build_active_menu.pipe(navigation::handle_menu_press).in_set(PressSystems::Menu),
    );
    app.add_systems(Update, MenuStack::build_active_menu.pipe(draw::draw_menu).in_set(RenderingSystems::DrawScreens));
}
