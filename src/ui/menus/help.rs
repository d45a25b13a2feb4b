//! The "How to play" menu.

use bevy::prelude::*;

use crate::{
    game::MAX_PLAYERS,
    input::{InputAction, InputBindings, InputDevice},
    rendering::{Align, LINE_HEIGHT, Painter, TextureSource, palette},
    ui::{ui_images::UiImages, widgets::Menu},
};

/// One caption for each image in `UiImages::help_sheet`.
const CAPTIONS: [&str; 6] = [
    "Only pixels hit. Thread a gap.",
    "Cut a neck. What falls, crushes.",
    "Kills and near misses: cutter.",
    "Grey stops shots. Mirrors turn them",
    "Straight, aimed, carving, homing",
    "A part takes a hit for you.",
];
const IMAGE_SIZE: Vec2 = Vec2::new(96.0, 38.0);
const COLUMN_COUNT: usize = 3;
const ROW_HEIGHT: f32 = IMAGE_SIZE.y + 2.0 * LINE_HEIGHT + 3.0;

pub(crate) fn build_help_menu(world: &World) -> Menu {
    let bindings = world.resource::<InputBindings>();
    let mut menu = Menu::new("How to play", []).with_back_row();
    for player_slot in 0..MAX_PLAYERS {
        let line =
            format!("{}P {}", player_slot + 1, format_controls_summary(bindings, player_slot, InputDevice::Keyboard));
        menu = menu.with_coloured_text(line, palette::PLAYER_COLOURS[player_slot]);
    }
    let sprite_sheet = TextureSource::Image(world.resource::<UiImages>().help_sheet.clone());
    menu.with_coloured_text(
        format!("Pad {}", format_controls_summary(bindings, 0, InputDevice::Gamepad)),
        palette::LIGHT_GREY,
    )
    .with_illustration(2.0 * ROW_HEIGHT, move |painter, bounds| draw_help_images(painter, bounds, &sprite_sheet))
    .with_key_hint("Alone, use either player's keys.   F1 outlines   Esc back")
}

fn draw_help_images(painter: &mut Painter, bounds: Rect, sprite_sheet: &TextureSource) {
    let cell_size = Vec2::new(bounds.width() / COLUMN_COUNT as f32, ROW_HEIGHT);
    for (index, caption) in CAPTIONS.into_iter().enumerate() {
        let left = bounds.min.x + cell_size.x * (index % COLUMN_COUNT) as f32;
        let top = bounds.max.y - cell_size.y * (index / COLUMN_COUNT) as f32;
        let image_rect =
            Rect::from_center_size(Vec2::new(left + cell_size.x / 2.0, top - IMAGE_SIZE.y / 2.0), IMAGE_SIZE);
        let source_origin = Vec2::X * IMAGE_SIZE.x * index as f32;
        painter.fill_rect(image_rect, palette::DARK_NAVY);
        painter.draw_image(
            sprite_sheet,
            Some(Rect::from_corners(source_origin, source_origin + IMAGE_SIZE)),
            image_rect,
            Color::WHITE,
        );
        painter.draw_paragraph(
            caption,
            Rect::new(left, top - cell_size.y, left + cell_size.x, image_rect.min.y - 1.0),
            Align::Centre,
            palette::LIGHT_GREY,
        );
    }
}

fn format_controls_summary(bindings: &InputBindings, player_slot: usize, device: InputDevice) -> String {
    let get_label = |action| bindings.format_input_label(bindings.get_binding(player_slot, action, device));
    let movement_label = match device {
        InputDevice::Keyboard => format!("{}/{}", get_label(InputAction::Left), get_label(InputAction::Right)),
        InputDevice::Gamepad => "Stick".into(),
    };
    format!(
        "{movement_label} move, {} fire, {} cut, {} pause",
        get_label(InputAction::Fire),
        get_label(InputAction::Cutter),
        get_label(InputAction::Pause)
    )
}
