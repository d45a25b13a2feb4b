//! Shows a magnified view of a ship and the body that hit it, at the instant of contact.

use bevy::{math::Affine2, prelude::*};
use image::RgbaImage;

use super::{
    draw_list::{DrawLayer, DrawList, TextureSource},
    layout::{UI_SIZE, WindowLayout},
    palette,
    playfield::PlayfieldView,
    text::Align,
};
use crate::{
    game::{PresentationEvent, ShipImpact},
    geometry::Bounds,
    persistence::Settings,
};

const DISPLAY_SECONDS: f32 = 1.5;
/// The side length of the magnified area, and the number of image pixels per field pixel.
const VIEW_SIZE_FIELD_PIXELS: f32 = 24.0;
const ZOOM_FACTOR: f32 = 16.0;
/// The maximum number of samples along one edge: enough for a beam across the largest field.
const MAX_EDGE_STEPS: f64 = 100_000.0;
/// The minimum side length of the inset, in UI pixels.
const MIN_INSET_SIZE: f32 = 36.0;

/// The magnified view of a playfield's latest ship hit, called the contact replay in the settings.
#[derive(Component, Default)]
pub struct ContactMagnifier(Option<MagnifiedContact>);

struct MagnifiedContact {
    texture: TextureSource,
    /// The contact point, as a fraction of the image size.
    normalized_contact_point: Vec2,
    /// With two active ships, the side of the hit player's score. The view is then an inset that pauses nothing.
    inset_side: Option<Align>,
    remaining_seconds: f32,
}

impl ContactMagnifier {
    /// Returns whether the full-size view is visible, which pauses the game.
    pub fn is_pausing_game(&self) -> bool {
        self.0.as_ref().is_some_and(|contact| contact.inset_side.is_none())
    }

    /// Returns whether the view is visible, at full size or as an inset.
    pub fn is_visible(&self) -> bool {
        self.0.is_some()
    }

    /// Raises the remaining time to at least half of `DISPLAY_SECONDS`, so that the view stays open this frame.
    pub fn extend_display_time(&mut self) {
        if let Some(contact) = &mut self.0 {
            contact.remaining_seconds = contact.remaining_seconds.max(DISPLAY_SECONDS / 2.0);
        }
    }

    /// Closes the view immediately.
    pub fn close(&mut self) {
        self.0 = None;
    }
}

pub(super) fn capture_impact(
    view_query: Single<(&PlayfieldView, &mut ContactMagnifier)>,
    settings: Res<Settings>,
    time: Res<Time<Real>>,
) {
    let (playfield, mut magnifier) = view_query.into_inner();
    if let Some(contact) = &mut magnifier.0 {
        contact.remaining_seconds -= time.delta_secs();
    }
    magnifier.0.take_if(|contact| contact.remaining_seconds <= 0.0);
    if !(settings.contact_replay || playfield.is_replay) || playfield.is_demo {
        return;
    }
    let snapshot = playfield.latest_snapshot();
    let seek_target_events =
        playfield.preroll_events.iter().filter(|(session_tick, _)| *session_tick == snapshot.session_tick);
    for event in seek_target_events.flat_map(|(_, events)| events).chain(playfield.iter_new_events()) {
        let PresentationEvent::ShipHit(impact) = event else { continue };
        let side = if impact.player_slot == 0 { Align::Left } else { Align::Right };
        let centre = impact.contact_point
            + (impact.bodies[0].2.position - impact.contact_point).clamp_length_max(VIEW_SIZE_FIELD_PIXELS / 2.0) / 2.0;
        magnifier.0 = Some(MagnifiedContact {
            texture: TextureSource::Image(render_magnified_image(impact, centre).into()),
            normalized_contact_point: (impact.contact_point - centre) / VIEW_SIZE_FIELD_PIXELS + 0.5,
            inset_side: (snapshot.players.iter().filter(|player| player.is_playing).count() > 1).then_some(side),
            remaining_seconds: DISPLAY_SECONDS,
        });
    }
}

/// Renders the two sprites of `impact` around `centre`, each with its collider's outline.
fn render_magnified_image(impact: &ShipImpact, centre: Vec2) -> RgbaImage {
    let image_size = (VIEW_SIZE_FIELD_PIXELS * ZOOM_FACTOR) as u32;
    let mut magnified_image =
        RgbaImage::from_pixel(image_size, image_size, palette::DARK_NAVY.to_srgba().to_u8_array().into());
    let to_world = Affine2::from_scale_angle_translation(
        Vec2::new(1.0, -1.0) / ZOOM_FACTOR,
        0.0,
        centre + Vec2::new(-VIEW_SIZE_FIELD_PIXELS, VIEW_SIZE_FIELD_PIXELS) / 2.0,
    );
    for ((frame, shape, placement), outline_colour) in impact.bodies.iter().zip([palette::WHITE, palette::ORANGE]) {
        let to_local = placement.to_affine().inverse() * to_world;
        for (x, y, pixel) in magnified_image.enumerate_pixels_mut() {
            if let Some(source_pixel) =
                frame.get_solid_pixel(to_local.transform_point2(UVec2::new(x, y).as_vec2() + 0.5))
            {
                *pixel = [source_pixel[0], source_pixel[1], source_pixel[2], u8::MAX].into();
            }
        }
        let to_image = to_local.inverse().as_daffine2();
        let image_bounds = Bounds::new(Vec2::ZERO, Vec2::splat(image_size as f32));
        let edges = shape.edges().map(|edge| edge.transformed(&to_image));
        for edge in edges.filter(|edge| Bounds::from_segment(edge).overlaps(image_bounds)) {
            let step_count = edge.direction().length().ceil().min(MAX_EDGE_STEPS);
            for position in (0..=step_count as u32)
                .map(|step| edge.interpolate(f64::from(step) / step_count))
                .filter(|position| position.min_element() >= 0.0)
            {
                if let Some(pixel) = magnified_image.get_pixel_mut_checked(position.x as u32, position.y as u32) {
                    *pixel = outline_colour.to_srgba().to_u8_array().into();
                }
            }
        }
    }
    magnified_image
}

pub(super) fn draw_magnifier(
    mut draw_list: ResMut<DrawList>,
    magnifier: Single<&ContactMagnifier>,
    layout: Res<WindowLayout>,
) {
    let Some(contact) = &magnifier.0 else { return };
    let (area, layer) = match contact.inset_side {
        None => (Rect::from_center_size(UI_SIZE / 2.0 + Vec2::Y * 12.0, Vec2::splat(128.0)), DrawLayer::Panel),
        Some(side) => compute_inset_layout(side, &layout),
    };
    let mut painter = draw_list.create_painter(layout.ui_space, layer);
    if contact.inset_side.is_none() {
        painter.draw_panel(
            Rect::new(area.min.x - 6.0, area.min.y - 18.0, area.max.x + 6.0, area.max.y + 18.0),
            palette::RED,
        );
        painter.draw_text("CONTACT", Vec2::new(area.center().x, area.max.y + 9.0), Align::Centre, palette::RED);
        painter.draw_text(
            "Enter or Start: skip",
            Vec2::new(area.center().x, area.min.y - 9.0),
            Align::Centre,
            palette::GREY,
        );
    }
    painter.draw_image(&contact.texture, None, area, Color::WHITE);
    painter.draw_border(area, palette::DARK_GREY);
    let point = area.min + contact.normalized_contact_point * area.size();
    painter.draw_cross(point, area.width() / 40.0, layout.ui_space.scale);
    painter.draw_dotted_circle(point, area.width() / 14.0, 24, 0.0, palette::RED);
}

/// Returns the inset's rectangle and layer: beside the field if it fits, or else in the field behind all bodies.
fn compute_inset_layout(side: Align, layout: &WindowLayout) -> (Rect, DrawLayer) {
    let field_rect = layout.compute_field_ui_rect();
    let available_width = field_rect.min.x - layout.ui_space.to_local(layout.viewport.min).x - 6.0;
    let (size, edge_offset, layer) = if available_width >= MIN_INSET_SIZE {
        (available_width.min(64.0), -available_width.min(64.0) / 2.0 - 3.0, DrawLayer::Panel)
    } else {
        (MIN_INSET_SIZE, MIN_INSET_SIZE / 2.0 + 4.0, DrawLayer::Background)
    };
    let x = if side == Align::Left { field_rect.min.x + edge_offset } else { field_rect.max.x - edge_offset };
    (Rect::from_center_size(Vec2::new(x, field_rect.min.y + 48.0 + size / 2.0), Vec2::splat(size)), layer)
}
