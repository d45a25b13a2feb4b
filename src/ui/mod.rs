//! UI code shared by the screens and the editor: menus, widgets, the `Screen` state, input dispatch and `GameSession`.
//!
//! A screen's plugin spawns its entities in `OnEnter`, marked `DespawnOnExit`. A screen that runs a game spawns a
//! [`GameSession`] with the `PlayfieldView` that displays it. The `OnPress` schedule dispatches each key, button or
//! click to the global shortcuts, the active menu and then the screen, until one consumes it; `PressSystems` has the
//! full order.
//!
//! A menu is a function from the `World` to its rows. Rows act through `Commands`, and switch screens only by setting
//! the [`Screen`] state.

pub(crate) mod built_in_packs;
pub(crate) mod fade;
pub(crate) mod input_dispatch;
pub(crate) mod installed_packs;
pub(crate) mod menus;
pub(crate) mod notifications;
pub(crate) mod screen;
pub(crate) mod session;
pub(crate) mod timeline_layout;
pub(crate) mod ui_images;
pub(crate) mod widgets;

pub use built_in_packs::PlayablePack;
pub use screen::{DesignRequest, GameRequest, ReplayRequest, Screen, generate_random_seed};
pub use session::GameSession;
pub use timeline_layout::TimelineLayout;
pub use widgets::{Menu, MenuRow, MenuStack};

pub(crate) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((
        screen::plugin,
        input_dispatch::plugin,
        session::plugin,
        built_in_packs::plugin,
        installed_packs::plugin,
        widgets::plugin,
        menus::plugin,
        notifications::plugin,
        fade::plugin,
    ));
}
