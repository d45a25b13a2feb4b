//! Draws and describes practice medals in menus.

use bevy::prelude::*;

use crate::{
    pack::WaveDefinition,
    persistence::Medal,
    rendering::{Painter, TextureSource},
    ui::ui_images::UiImages,
};

const MEDAL_SPRITE_SIZE: Vec2 = Vec2::new(9.0, 11.0);

/// The width reserved for a medal icon in a menu row.
pub(super) const MEDAL_COLUMN_WIDTH: f32 = 12.0;

/// Returns a callback that draws `medal`, if any, at the largest integer scale that fits the given height.
pub(crate) fn create_medal_drawer(world: &World, medal: Option<Medal>) -> impl Fn(&mut Painter, Rect) + use<> {
    let sprite_sheet = TextureSource::Image(world.resource::<UiImages>().medal_sheet.clone());
    move |painter, bounds| {
        let Some(medal) = medal else { return };
        let source_origin = Vec2::X * MEDAL_SPRITE_SIZE.x * medal as u8 as f32;
        let destination_rect = Rect::from_center_size(
            bounds.center(),
            MEDAL_SPRITE_SIZE * (bounds.height() / MEDAL_SPRITE_SIZE.y).floor(),
        );
        painter.draw_image(
            &sprite_sheet,
            Some(Rect::from_corners(source_origin, source_origin + MEDAL_SPRITE_SIZE)),
            destination_rect,
            Color::WHITE,
        );
    }
}

pub(crate) fn format_medal_requirements(wave: &WaveDefinition) -> String {
    match *wave.par {
        0 => "Bronze: clear it. Gold: lose no ship.".into(),
        par_score => {
            format!("Bronze: clear it. With no ship lost, silver for {} and gold for {par_score}.", par_score / 2)
        }
    }
}
