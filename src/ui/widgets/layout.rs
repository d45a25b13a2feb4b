//! Computes the layout of a menu.

use std::ops::Range;

use bevy::prelude::*;

use super::{
    menu::{Menu, MenuRow},
    menu_stack::MenuStack,
};
use crate::rendering::{LINE_HEIGHT, Painter, UI_SIZE, glyphs};

const PANEL_WIDTH: f32 = 320.0;
const FRAMELESS_MENU_WIDTH: f32 = 130.0;
/// The y coordinate of the top of a frameless menu, just below the logo.
const FRAMELESS_MENU_TOP: f32 = 166.0;
pub(super) const PADDING: f32 = 10.0;
pub(super) const ROW_HEIGHT: f32 = 13.0;
pub(super) const HEADING_HEIGHT: f32 = 30.0;
/// The gap between a row's value and the row's right edge.
pub(super) const VALUE_MARGIN: f32 = 6.0;
const MAX_VALUE_WIDTH: f32 = 150.0;
/// The height available above the key hint line.
const MAX_PANEL_HEIGHT: f32 = 239.0;
const MAX_BODY_LINES: usize = 14;
const MAX_HELP_LINES: usize = 2;

/// The rectangles of a menu, in UI coordinates.
pub(super) struct MenuLayout {
    pub panel_rect: Rect,
    /// The menu's body text, wrapped into lines.
    pub body_lines: Vec<(String, Color)>,
    pub illustration_rect: Rect,
    /// The rectangle that contains `visible_rows`.
    pub rows_rect: Rect,
    pub visible_rows: Range<usize>,
}

impl MenuLayout {
    /// Lays out `menu`, scrolling from `scroll_offset` by the minimum that makes `selected_index` visible.
    pub fn new(menu: &Menu, selected_index: usize, scroll_offset: usize) -> Self {
        let width = if menu.is_frameless() { FRAMELESS_MENU_WIDTH } else { PANEL_WIDTH };
        let text_width = width - 2.0 * PADDING;
        let mut body_lines = Vec::new();
        for (text, colour) in &menu.body_lines {
            body_lines.extend(Painter::wrap_text(text, text_width).into_iter().map(|line| (line.into(), *colour)));
        }
        body_lines.truncate(MAX_BODY_LINES);
        let rows_with_help = menu.rows.iter().filter(|row| !row.help_text.is_empty());
        let count_max_help_lines =
            || rows_with_help.map(|row| Painter::wrap_text(&row.help_text, text_width).len()).max().unwrap_or(0);
        let help_line_count = if menu.reserves_help_space { MAX_HELP_LINES } else { count_max_help_lines() };

        let illustration_height = menu.illustration.as_ref().map_or(0.0, |illustration| illustration.extent);
        let header_height = HEADING_HEIGHT
            + illustration_height
            + if body_lines.is_empty() { 0.0 } else { body_lines.len() as f32 * LINE_HEIGHT + 5.0 };
        let footer_height = 7.0 + help_line_count.min(MAX_HELP_LINES) as f32 * LINE_HEIGHT;
        let visible_row_count =
            (((MAX_PANEL_HEIGHT - header_height - footer_height) / ROW_HEIGHT) as usize).clamp(1, menu.rows.len());
        let first_visible_row = scroll_offset
            .clamp((selected_index + 1).saturating_sub(visible_row_count), selected_index)
            .min(menu.rows.len() - visible_row_count);

        let height = header_height + visible_row_count as f32 * ROW_HEIGHT + footer_height;
        let top = if menu.is_frameless() {
            FRAMELESS_MENU_TOP
        } else {
            ((UI_SIZE.y + 16.0 + height) / 2.0).floor().min(UI_SIZE.y - 1.0)
        };
        let panel_rect = Rect::new((UI_SIZE.x - width) / 2.0, top - height, (UI_SIZE.x + width) / 2.0, top);
        let rows_rect = Rect::new(
            panel_rect.min.x + 4.0,
            panel_rect.min.y + footer_height,
            panel_rect.max.x - 4.0,
            top - header_height,
        );
        let illustration_rect = Rect::new(
            rows_rect.min.x,
            rows_rect.max.y + 2.0,
            rows_rect.max.x,
            rows_rect.max.y + 2.0 + illustration_height,
        );
        Self {
            panel_rect,
            illustration_rect,
            body_lines,
            rows_rect,
            visible_rows: first_visible_row..first_visible_row + visible_row_count,
        }
    }

    /// Returns the rectangle of the row at `index`, which must be in `visible_rows`.
    pub fn get_row_rect(&self, index: usize) -> Rect {
        let top = self.rows_rect.max.y - (index - self.visible_rows.start) as f32 * ROW_HEIGHT;
        Rect::new(self.rows_rect.min.x, top - ROW_HEIGHT, self.rows_rect.max.x, top)
    }
}

/// Formats the value of `row`: truncated to `MAX_VALUE_WIDTH`, and between arrows for a selector.
pub(super) fn format_row_value(row: &MenuRow) -> String {
    let value = Painter::truncate_text(&row.value, MAX_VALUE_WIDTH);
    if row.is_selector() { format!("{} {value} {}", glyphs::LEFT_ARROW, glyphs::RIGHT_ARROW) } else { value }
}

impl MenuStack {
    /// Returns the centre of the active menu's row `row_index` in UI coordinates, or `None` if it is not visible.
    pub fn get_row_centre(world: &World, row_index: usize) -> Option<Vec2> {
        let (menu, selected_index) = Self::build_active_menu(world)?;
        let layout = MenuLayout::new(&menu, selected_index, world.resource::<Self>().scroll_offset);
        layout.visible_rows.contains(&row_index).then(|| layout.get_row_rect(row_index).center())
    }
}
