//! Draws the active menu.

use bevy::prelude::*;

use super::{
    layout::{HEADING_HEIGHT, MenuLayout, PADDING, ROW_HEIGHT, VALUE_MARGIN, format_row_value},
    menu::{Menu, MenuRow},
    menu_stack::MenuStack,
};
use crate::{
    input::{GamepadAssignments, InputLatch},
    rendering::{Align, DrawLayer, DrawList, LINE_HEIGHT, Painter, UI_SIZE, WindowLayout, glyphs, palette},
};

pub(super) fn draw_menu(
    In(active_menu): In<Option<(Menu, usize)>>,
    mut menus: ResMut<MenuStack>,
    mut draw_list: ResMut<DrawList>,
    window_layout: Res<WindowLayout>,
    gamepad_assignments: Res<GamepadAssignments>,
    input_latch: Res<InputLatch>,
) {
    let Some((menu, selected_index)) = active_menu.filter(|_| !menus.is_hidden) else { return };
    let layout = MenuLayout::new(&menu, selected_index, menus.scroll_offset);
    menus.scroll_offset = layout.visible_rows.start;
    let mut painter = draw_list.create_painter(window_layout.ui_space, DrawLayer::Menu);
    if !menu.is_frameless() {
        painter.fill_rect(
            window_layout.ui_space.compute_window_bounds(window_layout.window_size),
            palette::NEAR_BLACK.with_alpha(0.7),
        );
        draw_panel(&mut painter, &menu.title, &layout);
    }
    if let Some(illustration) = &menu.illustration {
        (illustration.draw_callback)(&mut painter, layout.illustration_rect);
    }
    for index in layout.visible_rows.clone() {
        draw_row(
            &mut painter,
            &menu.rows[index],
            layout.get_row_rect(index),
            index == selected_index,
            menu.is_frameless(),
        );
    }
    draw_scroll_arrows(&mut painter, &layout, menu.rows.len());

    let row = &menu.rows[selected_index];
    let content_rect = layout.panel_rect.inflate(-PADDING);
    let help_area =
        Rect::new(content_rect.min.x, layout.panel_rect.min.y + 2.0, content_rect.max.x, layout.rows_rect.min.y - 4.0);
    painter.draw_paragraph(
        &row.help_text,
        help_area,
        Align::Left,
        if row.has_error { palette::RED } else { palette::GREY },
    );

    let hint = if menus.was_last_press_ignored && input_latch.is_any_suppressed_in_menus() {
        "Let go of the controls for a moment".into()
    } else {
        format_key_hint(&menu, row, gamepad_assignments.has_any_gamepad())
    };
    let hint_position =
        Vec2::new(UI_SIZE.x / 2.0, if menu.is_frameless() { 12.0 } else { layout.panel_rect.min.y - 9.0 });
    // In a framed menu, the hint's background spans the UI's width to hide any game text on the same line.
    let hint_width = if menu.is_frameless() { Painter::measure_text_width(&hint) + 8.0 } else { UI_SIZE.x };
    painter.fill_rect(Rect::from_center_size(hint_position, Vec2::new(hint_width, ROW_HEIGHT)), palette::NEAR_BLACK);
    painter.draw_text(&hint, hint_position, Align::Centre, palette::GREY);
}

/// Draws the menu's frame, title and body text.
fn draw_panel(painter: &mut Painter, title: &str, layout: &MenuLayout) {
    let panel = layout.panel_rect;
    let content_rect = panel.inflate(-PADDING);
    painter.draw_panel(panel, palette::DARK_GREY);
    let title = Painter::truncate_text(title, content_rect.width() / 2.0);
    painter.draw_scaled_text(
        &title,
        Vec2::new(panel.center().x, panel.max.y - 15.0),
        Align::Centre,
        palette::CYAN,
        2.0,
    );
    for (line_index, (text, colour)) in layout.body_lines.iter().enumerate() {
        let y = panel.max.y - HEADING_HEIGHT - LINE_HEIGHT * (line_index as f32 + 0.5);
        painter.draw_text(text, Vec2::new(content_rect.min.x, y), Align::Left, *colour);
    }
}

fn draw_row(painter: &mut Painter, row: &MenuRow, area: Rect, is_selected: bool, is_centred: bool) {
    let colour = match (row.has_error, is_selected) {
        (true, _) => palette::RED,
        (_, true) => palette::WHITE,
        _ => palette::LIGHT_GREY,
    };
    let position_at_x = move |x| Vec2::new(x, area.center().y);
    if is_selected {
        painter.fill_rect(area, palette::DARK_INDIGO);
        painter.draw_text(
            &glyphs::SELECTION_CURSOR.to_string(),
            position_at_x(area.min.x + 4.0),
            Align::Left,
            palette::YELLOW,
        );
    }
    let mut area = area;
    if let Some(icon) = &row.icon {
        area.max.x -= icon.extent;
        (icon.draw_callback)(painter, Rect::new(area.max.x, area.min.y, area.max.x + icon.extent, area.max.y));
    }
    let value = format_row_value(row);
    let label = Painter::truncate_text(&row.label, area.width() - 26.0 - Painter::measure_text_width(&value));
    if is_centred {
        painter.draw_text(&label, area.center(), Align::Centre, colour);
    } else {
        painter.draw_text(&label, position_at_x(area.min.x + 14.0), Align::Left, colour);
    }
    let value_colour = if row.has_error { colour } else { palette::YELLOW };
    painter.draw_text(&value, position_at_x(area.max.x - VALUE_MARGIN), Align::Right, value_colour);
}

fn draw_scroll_arrows(painter: &mut Painter, layout: &MenuLayout, row_count: usize) {
    let x = layout.panel_rect.max.x + 6.0;
    if layout.visible_rows.start > 0 {
        painter.draw_text(
            &glyphs::UP_ARROW.to_string(),
            Vec2::new(x, layout.rows_rect.max.y),
            Align::Centre,
            palette::CYAN,
        );
    }
    if layout.visible_rows.end < row_count {
        painter.draw_text(
            &glyphs::DOWN_ARROW.to_string(),
            Vec2::new(x, layout.rows_rect.min.y),
            Align::Centre,
            palette::CYAN,
        );
    }
}

/// Formats the key hint line for `menu` and `selected_row`.
fn format_key_hint(menu: &Menu, selected_row: &MenuRow, has_gamepad: bool) -> String {
    if let Some(hint) = menu.key_hint {
        return hint.into();
    }
    let (confirm_label, back_label) = if has_gamepad { ("Enter/South", "Esc/East") } else { ("Enter", "Esc") };
    let action_hint = if selected_row.is_selector() {
        format!("{}{} change", glyphs::LEFT_ARROW, glyphs::RIGHT_ARROW)
    } else {
        format!("{confirm_label} choose")
    };
    let back_label = if menu.is_root { String::new() } else { format!("   {back_label} back") };
    format!("{}{} move   {action_hint}{back_label}", glyphs::UP_ARROW, glyphs::DOWN_ARROW)
}
