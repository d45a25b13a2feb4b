//! Pauses the game on a pause key, on focus loss, or when a gamepad disconnects.

use bevy::{ecs::system::SystemParam, prelude::*, window::WindowFocused};

use super::run_state::RunState;
use crate::{
    input::{GamepadDisconnected, InputAction, InputBindings, PhysicalInput},
    persistence::Notifications,
    rendering::ContactMagnifier,
    ui::{
        GameRequest, Menu, MenuRow, MenuStack,
        input_dispatch::PendingPress,
        menus::{
            game_setup::{build_exit_to_title_row, build_new_game_row},
            help::build_help_menu,
            settings::build_settings_menu,
        },
        widgets::close_menu,
    },
};

#[derive(SystemParam)]
pub(super) struct PauseParams<'w, 's> {
    menus: ResMut<'w, MenuStack>,
    magnifiers: Query<'w, 's, &'static mut ContactMagnifier, With<RunState>>,
}

impl PauseParams<'_, '_> {
    /// Opens the pause menu. Does nothing if there is no run or a menu is already open.
    fn open_pause_menu(&mut self) {
        let Ok(mut magnifier) = self.magnifiers.single_mut() else { return };
        if !self.menus.is_open() {
            magnifier.close();
            self.menus.push_menu(build_pause_menu);
        }
    }
}

/// Pauses on the pause binding, and on Escape unless it is bound to a ship action, so the menu stays reachable.
pub(super) fn pause_on_press(
    mut pause_params: PauseParams,
    mut pending_press: ResMut<PendingPress>,
    bindings: Res<InputBindings>,
) {
    let Some(press) = pending_press.take() else { return };
    let is_unbound_escape =
        press.physical_input == Some(PhysicalInput::Key(KeyCode::Escape)) && !press.is_bound_to_ship_action(&bindings);
    if is_unbound_escape || press.is_bound_to(InputAction::Pause, &bindings) {
        pause_params.open_pause_menu();
    }
}

pub(super) fn pause_on_focus_or_gamepad_loss(
    mut pause_params: PauseParams,
    mut focus_events: MessageReader<WindowFocused>,
    mut disconnect_events: MessageReader<GamepadDisconnected>,
    mut notifications: ResMut<Notifications>,
    mut has_focus: Local<bool>,
) {
    for focus_event in focus_events.read() {
        // On X11, a new window receives an unfocused event before it has ever had focus.
        if *has_focus && !focus_event.focused {
            pause_params.open_pause_menu();
        }
        *has_focus = focus_event.focused;
    }
    for GamepadDisconnected(player_slot) in disconnect_events.read() {
        notifications.push(format!("The pad of player {} was unplugged.", player_slot + 1));
        pause_params.open_pause_menu();
    }
}

fn build_pause_menu(world: &World) -> Menu {
    let rows = [
        MenuRow::new_button("Resume", close_menu),
        MenuRow::new_submenu("Settings", build_settings_menu),
        MenuRow::new_submenu("How to play", build_help_menu),
        build_new_game_row("Start again", world.resource::<GameRequest>().clone()),
        build_exit_to_title_row(),
        MenuRow::new_quit_button(),
    ];
    let bindings = world.resource::<InputBindings>().clone();
    // The pause binding also resumes, unless it maps to a menu command.
    Menu::new("Paused", rows).with_press_interceptor(move |commands, press, _| {
        let should_resume = press.menu_command.is_none() && press.is_bound_to(InputAction::Pause, &bindings);
        if should_resume {
            close_menu(commands);
        }
        should_resume
    })
}
