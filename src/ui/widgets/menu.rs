//! The `Menu` and `MenuRow` types and their builders.

use std::path::{PathBuf, absolute};

use bevy::prelude::*;

use crate::{
    input::InputPress,
    pack::sanitize_text,
    rendering::{Painter, palette},
};

/// Called when a button row is activated.
type ActivateCallback = Box<dyn Fn(&mut Commands) + Send + Sync>;
/// Called with a step of -1 or 1 when a selector row is adjusted.
type AdjustCallback = Box<dyn Fn(&mut Commands, i32) + Send + Sync>;
/// Called before the menu handles a press, with the selected row's index. Returns whether it consumed the press.
type PressInterceptor = Box<dyn Fn(&mut Commands, &InputPress, usize) -> bool + Send + Sync>;

/// An area of a menu or row that a callback draws.
pub(super) struct CustomDrawArea {
    /// The area's height for a menu illustration, or its width for a row icon.
    pub extent: f32,
    pub draw_callback: Box<dyn Fn(&mut Painter, Rect) + Send + Sync>,
}

/// The contents of a menu. It is rebuilt on every frame.
#[derive(Default)]
pub struct Menu {
    /// The heading. If it is empty, the menu is drawn without a frame, below the logo.
    pub title: String,
    /// Lines of text above the rows.
    pub body_lines: Vec<(String, Color)>,
    /// A custom drawing between `body_lines` and `rows`.
    pub(super) illustration: Option<CustomDrawArea>,
    /// The selectable rows. There must be at least one.
    pub rows: Vec<MenuRow>,
    /// Text that replaces the default key hint line.
    pub(super) key_hint: Option<&'static str>,
    /// Whether the layout reserves `MAX_HELP_LINES`, instead of only the lines that the current rows need.
    pub(super) reserves_help_space: bool,
    /// Whether `MenuCommand::Back` is ignored, so that only a row can close the menu.
    pub(super) is_root: bool,
    pub(super) press_interceptor: Option<PressInterceptor>,
}

/// A selectable row of a menu.
pub struct MenuRow {
    /// The text on the left.
    pub label: String,
    /// The text on the right, which may be empty.
    pub value: String,
    /// The text shown below the rows while this row is selected.
    pub help_text: String,
    /// Whether the row is drawn in red to indicate an error.
    pub has_error: bool,
    /// A custom drawing to the right of `value`.
    pub(super) icon: Option<CustomDrawArea>,
    pub(super) action: RowAction,
}

pub(super) enum RowAction {
    Activate(ActivateCallback),
    Adjust(AdjustCallback),
}

impl Menu {
    pub(crate) fn new(title: impl Into<String>, rows: impl IntoIterator<Item = MenuRow>) -> Self {
        Self { title: title.into(), rows: rows.into_iter().collect(), ..default() }
    }

    pub(crate) fn with_text(self, text: impl Into<String>) -> Self {
        self.with_coloured_text(text, palette::LIGHT_GREY)
    }

    pub(crate) fn with_coloured_text(mut self, text: impl Into<String>, colour: Color) -> Self {
        self.body_lines.push((text.into(), colour));
        self
    }

    /// Adds `path` to the body text as an absolute path, so that the user can find it.
    pub(in crate::ui) fn with_path(self, path: PathBuf) -> Self {
        let path = absolute(&path).unwrap_or(path);
        self.with_coloured_text(sanitize_text(&path.to_string_lossy()), palette::YELLOW)
    }

    pub(crate) fn with_illustration(
        self,
        height: f32,
        draw_callback: impl Fn(&mut Painter, Rect) + Send + Sync + 'static,
    ) -> Self {
        Self { illustration: Some(CustomDrawArea { extent: height, draw_callback: Box::new(draw_callback) }), ..self }
    }

    pub(in crate::ui) fn with_key_hint(self, hint: &'static str) -> Self {
        Self { key_hint: Some(hint), ..self }
    }

    pub(crate) fn with_press_interceptor(
        self,
        press_interceptor: impl Fn(&mut Commands, &InputPress, usize) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { press_interceptor: Some(Box::new(press_interceptor)), ..self }
    }

    /// Reserves space for help text, so that the menu keeps its size when its rows get help text later.
    pub(in crate::ui) fn with_reserved_help_space(self) -> Self {
        Self { reserves_help_space: true, ..self }
    }

    /// Makes the menu ignore `MenuCommand::Back`.
    pub(crate) fn into_root(self) -> Self {
        Self { is_root: true, ..self }
    }

    pub(super) fn is_frameless(&self) -> bool {
        self.title.is_empty()
    }
}

impl MenuRow {
    pub(crate) fn new_button(
        label: impl Into<String>,
        on_activate: impl Fn(&mut Commands) + Send + Sync + 'static,
    ) -> Self {
        Self::new(label.into(), RowAction::Activate(Box::new(on_activate)))
    }

    /// Creates a row whose value is adjusted by the left and right commands.
    pub(crate) fn new_selector(
        label: impl Into<String>,
        value: impl ToString,
        on_adjust: impl Fn(&mut Commands, i32) + Send + Sync + 'static,
    ) -> Self {
        Self::new(label.into(), RowAction::Adjust(Box::new(on_adjust))).with_value(value)
    }

    pub(crate) fn new_quit_button() -> Self {
        Self::new_button("Quit", |commands| {
            commands.write_message(AppExit::Success);
        })
    }

    fn new(label: String, action: RowAction) -> Self {
        Self { label, value: String::new(), help_text: String::new(), has_error: false, icon: None, action }
    }

    pub(crate) fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub(crate) fn with_value(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    pub(crate) fn with_help(self, help_text: impl Into<String>) -> Self {
        Self { help_text: help_text.into(), ..self }
    }

    pub(in crate::ui) fn with_icon(
        self,
        width: f32,
        draw_callback: impl Fn(&mut Painter, Rect) + Send + Sync + 'static,
    ) -> Self {
        Self { icon: Some(CustomDrawArea { extent: width, draw_callback: Box::new(draw_callback) }), ..self }
    }

    pub(crate) fn with_error(self, error_message: impl Into<String>) -> Self {
        Self { has_error: true, ..self.with_help(error_message) }
    }

    pub(super) fn is_selector(&self) -> bool {
        matches!(self.action, RowAction::Adjust(_))
    }
}

/// Returns the element of `values` that is `step` positions from `current`, wrapping around at both ends.
pub(crate) fn cycle_value<T: PartialEq + Clone>(values: &[T], current: &T, step: i32) -> T {
    let current_index = values.iter().position(|item| item == current).unwrap_or(0);
    values[(current_index as i32 + step).rem_euclid(values.len() as i32) as usize].clone()
}
