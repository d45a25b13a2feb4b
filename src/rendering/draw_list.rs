//! The list of quads to draw in this frame, and the painter that appends to it.

use std::sync::{Arc, LazyLock};

use bevy::{platform::collections::HashMap, prelude::*};
use image::RgbaImage;

use super::{layout::CoordinateSpace, palette, visible_regions::VisibleRegionCache};
use crate::{
    game::DrawDepth,
    geometry::{Bounds, Placement},
    pack::Frame,
};

/// The layers, from back to front. Within a layer, later quads cover earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrawLayer {
    /// The background and the ground.
    Background,
    /// Particles, death animations and floating text.
    Debris,
    /// The bodies in the field.
    Field(DrawDepth),
    /// Attack warnings and shields.
    Effects,
    /// The collider overlay.
    ColliderOverlay,
    /// The mask that hides anything outside the field.
    FieldMask,
    /// Scores and lives.
    Hud,
    /// The editor's paths, slots and drag handles.
    EditorGuides,
    /// Screen-specific panels.
    Panel,
    /// The topmost menu.
    Menu,
    /// Notifications and error messages.
    Notification,
    /// The dark overlay of a screen's fade-in.
    Fade,
}

/// The texture of a quad, before tinting.
#[derive(Debug, Default, Clone)]
pub enum TextureSource {
    /// Plain white.
    #[default]
    SolidWhite,
    /// An image. For a body, it is the same allocation that the simulation uses.
    Image(Arc<RgbaImage>),
}

impl TextureSource {
    /// Returns the image, which is a single white pixel for `SolidWhite`.
    pub fn pixels(&self) -> &Arc<RgbaImage> {
        static WHITE_PIXEL: LazyLock<Arc<RgbaImage>> =
            LazyLock::new(|| Arc::new(RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into())));
        match self {
            Self::SolidWhite => &WHITE_PIXEL,
            Self::Image(pixels) => pixels,
        }
    }
}

impl PartialEq for TextureSource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.pixels(), other.pixels())
    }
}

/// A textured rectangle, in physical window pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawQuad {
    /// The layer, which determines the draw order.
    pub layer: DrawLayer,
    /// The texture that fills the quad.
    pub texture: TextureSource,
    /// The texture region in texels, or `None` for the entire texture.
    pub source_rect: Option<Rect>,
    /// The position of the quad's centre.
    pub centre: Vec2,
    /// The width and height, negative on a flipped axis.
    pub size: Vec2,
    /// The rotation about `centre`.
    pub rotation: Rot2,
    /// The colour that multiplies the texture.
    pub tint: Color,
}

impl DrawQuad {
    /// Converts `uv`, from 0 to 1 with the origin at the texture's upper left, to window coordinates.
    pub fn uv_to_window(&self, uv: Vec2) -> Vec2 {
        self.centre + self.rotation * (Vec2::new(uv.x - 0.5, 0.5 - uv.y) * self.size)
    }
}

/// The quads of the current frame. The list is rebuilt in every frame through a [`Painter`].
#[derive(Resource, Default)]
pub struct DrawList {
    pending_quads: Vec<DrawQuad>,
    finished_quads: Vec<DrawQuad>,
    pub(super) visible_region_cache: VisibleRegionCache,
    /// The glyph sheet of the built-in font.
    pub font_texture: TextureSource,
    /// Rasterised Unifont glyphs, keyed by character and pixel height. `None` if Unifont lacks the character.
    pub(super) unifont_glyph_cache: HashMap<(char, u32), Option<Arc<RgbaImage>>>,
}

impl DrawList {
    /// Returns the quads of the last finished frame, from back to front.
    pub fn finished_quads(&self) -> &[DrawQuad] {
        &self.finished_quads
    }

    /// Sorts the pending quads by layer and finishes the frame. Returns whether it differs from the previous frame.
    pub(super) fn finish_frame(&mut self) -> bool {
        self.pending_quads.sort_by_key(|quad| quad.layer);
        let has_changed = self.pending_quads != self.finished_quads;
        std::mem::swap(&mut self.pending_quads, &mut self.finished_quads);
        self.pending_quads.clear();
        has_changed
    }

    /// Returns a bounding box of the quads drawn so far in this frame, in window pixels.
    pub(super) fn compute_pending_bounds(&self) -> Rect {
        let compute_quad_bounds = |quad: &DrawQuad| {
            let size = if quad.rotation == Rot2::IDENTITY { quad.size.abs() } else { Vec2::splat(quad.size.length()) };
            Rect::from_center_size(quad.centre, size)
        };
        self.pending_quads.iter().map(compute_quad_bounds).reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    /// Creates a painter that draws on `layer` in the coordinates of `space`.
    pub fn create_painter(&mut self, space: CoordinateSpace, layer: DrawLayer) -> Painter<'_> {
        Painter { draw_list: self, space, layer }
    }
}

/// Appends quads to a [`DrawList`].
pub struct Painter<'a> {
    pub(super) draw_list: &'a mut DrawList,
    /// The coordinate space of positions and sizes.
    pub space: CoordinateSpace,
    /// The layer of new quads.
    pub layer: DrawLayer,
}

impl Painter<'_> {
    /// Draws an axis-aligned image. Its edges snap to window pixels, which prevents blur and seams.
    pub fn draw_image(&mut self, texture: &TextureSource, source_rect: Option<Rect>, area: Rect, colour: Color) {
        // The extra 0.001 rounds all edges that lie exactly on a half pixel in the same direction.
        let [min, max] = [area.min, area.max].map(|corner| (self.space.to_window(corner) + 0.501).floor());
        let (layer, texture) = (self.layer, texture.clone());
        self.draw_list.pending_quads.push(DrawQuad {
            layer,
            texture,
            source_rect,
            centre: (min + max) / 2.0,
            size: max - min,
            rotation: Rot2::IDENTITY,
            tint: colour,
        });
    }

    /// Draws `frame` with the same transform as its collider.
    pub fn draw_sprite_frame(&mut self, frame: &Frame, placement: &Placement, colour: Color) {
        self.draw_transformed_image(TextureSource::Image(frame.pixels.clone()), frame.size(), placement, colour);
    }

    /// Draws `texture`, whose size in pixels is `size`, transformed by `placement`.
    pub(super) fn draw_transformed_image(
        &mut self,
        texture: TextureSource,
        size: Vec2,
        placement: &Placement,
        colour: Color,
    ) {
        let size = size * placement.scale;
        if placement.rotation == Rot2::IDENTITY {
            let half_size = size / 2.0;
            self.draw_image(
                &texture,
                None,
                Rect { min: placement.position - half_size, max: placement.position + half_size },
                colour,
            );
        } else {
            self.draw_rotated_quad(texture, placement.position, size * self.space.scale, placement.rotation, colour);
        }
    }

    /// Draws a ship and its parts at `position`, scaled by `zoom`.
    fn draw_ship(&mut self, sprites: &[(Arc<Frame>, Placement)], position: Vec2, zoom: f32) {
        for (frame, local_placement) in sprites {
            let placement = Placement {
                scale: local_placement.scale * zoom,
                ..Placement::at(position + local_placement.position * zoom)
            };
            self.draw_sprite_frame(frame, &placement, Color::WHITE);
        }
    }

    /// Draws a ship and its parts centred in `area`, at the largest integer scale up to 4, or shrunk if 1 is too large.
    pub fn draw_ship_in_rect(&mut self, sprites: &[(Arc<Frame>, Placement)], area: Rect) {
        let bounds: Bounds =
            sprites.iter().map(|(frame, local_placement)| frame.shape.compute_swept_bounds(local_placement)).collect();
        let max_zoom = (area.size() / bounds.size()).min_element().min(4.0);
        let zoom = if max_zoom >= 1.0 { max_zoom.floor() } else { max_zoom };
        self.draw_ship(sprites, area.center() - bounds.centre() * zoom, zoom);
    }

    /// Fills `area` with `colour`.
    pub fn fill_rect(&mut self, area: Rect, colour: Color) {
        self.draw_image(&TextureSource::SolidWhite, None, area, colour);
    }

    /// Draws a filled square of side length `size`.
    pub fn draw_dot(&mut self, centre: Vec2, size: f32, colour: Color) {
        self.fill_rect(Rect::from_center_size(centre, Vec2::splat(size)), colour);
    }

    /// Draws a border one unit wide just outside `area`.
    pub fn draw_border(&mut self, area: Rect, colour: Color) {
        self.fill_between_rects(area, area.inflate(1.0), colour);
    }

    /// Fills the part of `outer` that is outside `inner`.
    pub fn fill_between_rects(&mut self, inner: Rect, outer: Rect, colour: Color) {
        let outer = outer.union(inner);
        self.fill_rect(Rect::new(outer.min.x, outer.min.y, outer.max.x, inner.min.y), colour);
        self.fill_rect(Rect::new(outer.min.x, inner.max.y, outer.max.x, outer.max.y), colour);
        self.fill_rect(Rect::new(outer.min.x, inner.min.y, inner.min.x, inner.max.y), colour);
        self.fill_rect(Rect::new(inner.max.x, inner.min.y, outer.max.x, inner.max.y), colour);
    }

    /// Draws a dark, bordered rectangle as a background for text.
    pub fn draw_panel(&mut self, area: Rect, border_colour: Color) {
        self.fill_rect(area, palette::NEAR_BLACK);
        self.draw_border(area, border_colour);
    }

    /// Draws a bar that is filled to `fraction` from the left.
    pub fn draw_progress_bar(&mut self, area: Rect, fraction: f32, colour: Color) {
        self.fill_rect(area, palette::DARK_INDIGO);
        self.fill_rect(
            Rect { max: area.max.with_x(area.min.x + area.width() * fraction.clamp(0.0, 1.0)), ..area },
            colour,
        );
    }

    /// Draws a line segment. `width` is in window pixels.
    pub fn draw_line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Color) {
        let (direction, length) = (to - from).normalize_and_length();
        let rotation = Rot2 { cos: direction.x, sin: direction.y };
        self.draw_rotated_quad(
            TextureSource::SolidWhite,
            from.midpoint(to),
            Vec2::new(length * self.space.scale, width),
            rotation,
            colour,
        );
    }

    /// Draws a red X that extends `arm_length` to each side of `position`. `width` is in window pixels.
    pub(super) fn draw_cross(&mut self, position: Vec2, arm_length: f32, width: f32) {
        for arm_offset in [Vec2::new(arm_length, arm_length), Vec2::new(arm_length, -arm_length)] {
            self.draw_line(position - arm_offset, position + arm_offset, width, palette::RED);
        }
    }

    /// Draws `dot_count` one-unit dots on a circle, from `start_angle` in radians.
    pub fn draw_dotted_circle(&mut self, centre: Vec2, radius: f32, dot_count: u32, start_angle: f32, colour: Color) {
        for dot_index in 0..dot_count {
            self.draw_dot(
                centre
                    + Vec2::from_angle(start_angle + std::f32::consts::TAU * dot_index as f32 / dot_count as f32)
                        * radius,
                1.0,
                colour,
            );
        }
    }

    fn draw_rotated_quad(&mut self, texture: TextureSource, centre: Vec2, size: Vec2, rotation: Rot2, colour: Color) {
        self.draw_list.pending_quads.push(DrawQuad {
            layer: self.layer,
            texture,
            source_rect: None,
            centre: self.space.to_window(centre),
            size,
            rotation,
            tint: colour,
        });
    }
}
