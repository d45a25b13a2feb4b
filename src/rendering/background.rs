//! Draws the scrolling background, the ground line and the field's border.

use std::sync::Arc;

use bevy::prelude::*;
use image::RgbaImage;

use super::{
    draw_list::{DrawLayer, DrawList, Painter, TextureSource},
    layout::WindowLayout,
    palette,
    playfield::PlayfieldView,
};

/// Small tiles on a large field are scaled up so that no more than this many span either axis.
const MAX_TILES_PER_AXIS: f32 = 16.0;
/// A layer with more visible regions than this across all its tiles is drawn as one quad per tile.
const MAX_REGIONS_PER_LAYER: usize = 2048;

pub(super) fn draw_field_background(
    mut draw_list: ResMut<DrawList>,
    layout: Res<WindowLayout>,
    playfield: Single<&PlayfieldView>,
) {
    let snapshot = playfield.latest_snapshot();
    let field_rect = Rect::from_corners(Vec2::ZERO, snapshot.field_size);
    let mut painter = draw_list.create_painter(layout.field_space, DrawLayer::Background);
    draw_background_layers(
        &mut painter,
        &snapshot.background_layers,
        field_rect,
        playfield.compute_seconds_since(0).into(),
    );
    if let Some(ground_y) = snapshot.ground_y {
        painter.fill_rect(Rect::new(0.0, ground_y, field_rect.max.x, ground_y + 1.0), palette::GREEN);
    }
}

/// Covers anything drawn outside the field. Filling only the drawn bounds is much cheaper without a GPU.
pub(super) fn draw_field_mask(mut draw_list: ResMut<DrawList>, layout: Res<WindowLayout>) {
    let field_rect = Rect::from_corners(Vec2::ZERO, layout.field_size);
    let drawn_bounds = layout.field_space.to_local_rect(draw_list.compute_pending_bounds());
    let mut painter = draw_list.create_painter(layout.field_space, DrawLayer::FieldMask);
    painter.fill_between_rects(field_rect, drawn_bounds.inflate(1.0), palette::NEAR_BLACK);
    painter.draw_border(field_rect, palette::DARK_INDIGO);
}

/// Tiles `area` with each of `layers`, offset by its scroll velocity multiplied by `seconds`.
pub fn draw_background_layers(painter: &mut Painter, layers: &[(Arc<RgbaImage>, Vec2)], area: Rect, seconds: f64) {
    for (pixels, scroll_velocity) in layers {
        let texture = TextureSource::Image(pixels.clone());
        let size = UVec2::from(pixels.dimensions()).as_vec2();
        let zoom = (area.size() / size / MAX_TILES_PER_AXIS).max_element().ceil();
        let tile_size = size * zoom;
        let offset = (scroll_velocity.as_dvec2() * seconds).rem_euclid(tile_size.as_dvec2()).as_vec2();
        let [first_tile, last_tile] =
            [area.min, area.max].map(|corner| ((corner - offset) / tile_size).floor().as_ivec2());
        let tile_count = (last_tile - first_tile + 1).element_product() as usize;
        let regions = painter.draw_list.visible_region_cache.get_or_compute(pixels);
        let full_image_region = [Rect::from_corners(Vec2::ZERO, size)];
        let regions =
            if tile_count * regions.len() <= MAX_REGIONS_PER_LAYER { &regions[..] } else { &full_image_region };
        // Image coordinates have y down.
        let texel_scale = Vec2::new(zoom, -zoom);
        for tile_coordinates in
            (first_tile.y..=last_tile.y).flat_map(|y| (first_tile.x..=last_tile.x).map(move |x| IVec2::new(x, y)))
        {
            let upper_left = offset + (tile_coordinates + IVec2::Y).as_vec2() * tile_size;
            for region in regions {
                let visible_rect =
                    Rect::from_corners(upper_left + region.min * texel_scale, upper_left + region.max * texel_scale);
                let visible_rect = visible_rect.intersect(area);
                if !visible_rect.is_empty() {
                    let source_rect = Rect::from_corners(
                        (visible_rect.min - upper_left) / texel_scale,
                        (visible_rect.max - upper_left) / texel_scale,
                    );
                    painter.draw_image(&texture, Some(source_rect), visible_rect, Color::WHITE);
                }
            }
        }
    }
}
