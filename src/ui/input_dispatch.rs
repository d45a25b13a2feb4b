//! Dispatches each press to the menus and screens in priority order, until one consumes it.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use crate::{
    input::{InputPress, MenuCommand, PhysicalInput, ReadInputSystems},
    persistence::Settings,
    rendering::ColliderOverlay,
};

/// The schedule that runs once for each press, before the frame's ticks.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct OnPress;

/// The system sets of [`OnPress`], in the order in which they receive a press.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PressSystems {
    /// Shortcuts that work on every screen.
    Global,
    /// Screen handlers that take priority over an open menu.
    BeforeMenu,
    Menu,
    Screen,
}

/// The press being dispatched, or `None` once a system in [`OnPress`] has consumed it.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct PendingPress(Option<InputPress>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PendingPress>();
    app.configure_sets(
        OnPress,
        (PressSystems::Global, PressSystems::BeforeMenu, PressSystems::Menu, PressSystems::Screen).chain(),
    );
    app.add_systems(OnPress, handle_global_keys.in_set(PressSystems::Global));
    app.add_systems(PreUpdate, dispatch_presses.after(ReadInputSystems));
}

/// Runs [`OnPress`] and `StateTransition` for each press, because a press can change which menu or screen is next.
fn dispatch_presses(world: &mut World) {
    let presses: Vec<_> = world.resource_mut::<Messages<InputPress>>().drain().collect();
    for press in presses {
        world.insert_resource(PendingPress(Some(press)));
        world.run_schedule(OnPress);
        world.run_schedule(StateTransition);
    }
}

fn handle_global_keys(
    mut pending_press: ResMut<PendingPress>,
    mut settings: ResMut<Settings>,
    mut overlay: ResMut<ColliderOverlay>,
) {
    if pending_press.take_if(|press| press.menu_command == Some(MenuCommand::ToggleFullscreen)).is_some() {
        settings.fullscreen = !settings.fullscreen;
    }
    if pending_press.take_if(|press| press.physical_input == Some(PhysicalInput::Key(KeyCode::F1))).is_some() {
        overlay.is_enabled = !overlay.is_enabled;
    }
}
