//! The stack of open menus.

use std::sync::Arc;

use bevy::{ecs::component::Mutable, prelude::*};

use super::menu::{Menu, MenuRow};

/// Builds a menu from the current `World`. It is called on every frame, so a menu is never stale.
type MenuBuilder = Arc<dyn Fn(&World) -> Menu + Send + Sync>;

struct MenuStackEntry {
    builder: MenuBuilder,
    selected_index: usize,
}

/// The open menus, of which the last is active. They all close when the screen changes.
#[derive(Resource, Default)]
pub struct MenuStack {
    entries: Vec<MenuStackEntry>,
    /// The index of the first visible row.
    pub(in crate::ui) scroll_offset: usize,
    /// Whether the last press was ignored because it carried over from gameplay.
    pub(super) was_last_press_ignored: bool,
    /// Whether the menus are temporarily hidden, as in attract mode.
    pub(crate) is_hidden: bool,
}

impl MenuStack {
    /// Builds the top menu and returns it with the index of its selected row, or `None` if no menu is open.
    pub fn build_active_menu(world: &World) -> Option<(Menu, usize)> {
        let entry = world.resource::<Self>().entries.last()?;
        let menu = (entry.builder)(world);
        let selected_index = entry.selected_index.min(menu.rows.len() - 1);
        Some((menu, selected_index))
    }

    /// Returns the number of open menus.
    pub fn depth(&self) -> usize {
        self.entries.len()
    }

    /// Returns whether any menu is open.
    pub fn is_open(&self) -> bool {
        self.depth() > 0
    }

    pub(crate) fn push_menu(&mut self, builder: impl Fn(&World) -> Menu + Send + Sync + 'static) {
        self.entries.push(MenuStackEntry { builder: Arc::new(builder), selected_index: 0 });
    }

    pub(crate) fn select_row(&mut self, row_index: usize) {
        if let Some(entry) = self.entries.last_mut() {
            entry.selected_index = row_index;
        }
    }
}

/// `Commands` extensions for menu row callbacks.
pub(crate) trait MenuCommandsExt {
    /// Queues a call of `modify` on the resource `R`.
    fn modify_resource<R: Resource<Mutability = Mutable>>(&mut self, modify: impl FnOnce(&mut R) + Send + 'static);

    /// Opens a menu on top of the active one.
    fn open_menu(&mut self, builder: impl Fn(&World) -> Menu + Send + Sync + 'static) {
        self.modify_resource(|menus: &mut MenuStack| menus.push_menu(builder));
    }
}

impl MenuCommandsExt for Commands<'_, '_> {
    fn modify_resource<R: Resource<Mutability = Mutable>>(&mut self, modify: impl FnOnce(&mut R) + Send + 'static) {
        self.queue(|world: &mut World| modify(&mut world.resource_mut()));
    }
}

/// Closes the active menu.
pub(crate) fn close_menu(commands: &mut Commands) {
    commands.modify_resource(|menus: &mut MenuStack| {
        menus.entries.pop();
    });
}

pub(super) fn close_all_menus(mut menus: ResMut<MenuStack>) {
    *menus = MenuStack::default();
}

impl Menu {
    /// Appends a "Back" row that closes the menu.
    pub(in crate::ui) fn with_back_row(mut self) -> Self {
        self.rows.push(MenuRow::new_button("Back", close_menu));
        self
    }
}

impl MenuRow {
    /// Creates a row that opens the menu returned by `builder`.
    pub(crate) fn new_submenu(
        label: impl Into<String>,
        builder: impl Fn(&World) -> Menu + Send + Sync + Clone + 'static,
    ) -> Self {
        Self::new_button(label, move |commands| commands.open_menu(builder.clone()))
    }
}
