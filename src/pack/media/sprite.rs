//! Sprites: pixels together with the shape that was traced from them.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use bevy::math::{DVec2, Rect, UVec2, Vec2};
use image::{Rgba, RgbaImage};
use serde::Deserialize;

use crate::{
    geometry::{PixelMask, PixelRegion, Shape, TracedOutline},
    pack::{
        limits::{MAX_CUSTOM_COLLIDER_VERTICES, MAX_IMAGE_SIDE, MAX_PACK_CUSTOM_COLLIDER_VERTICES, consume_budget},
        parser::number::{Period, TICKS_PER_SECOND, seconds_to_ticks},
    },
};

/// One image of a sprite, with its collider.
#[derive(Debug)]
pub struct Frame {
    /// The image that is drawn.
    pub pixels: Arc<RgbaImage>,
    /// The outline of the solid pixels, in local coordinates: origin at the centre, y up.
    pub shape: Arc<Shape>,
}

impl Frame {
    /// Creates a frame, tracing its shape from `pixels`.
    pub fn new(pixels: impl Into<Arc<RgbaImage>>) -> Self {
        let pixels = pixels.into();
        Self { shape: Self::trace_outline(&pixels).to_shape().into(), pixels }
    }

    /// Returns a frame of one transparent pixel, whose shape is empty.
    pub fn get_blank() -> &'static Arc<Self> {
        static BLANK_FRAME: LazyLock<Arc<Frame>> = LazyLock::new(|| Arc::new(Frame::new(RgbaImage::new(1, 1))));
        &BLANK_FRAME
    }

    /// Returns whether `pixel` is part of the collider, which requires it to be at least half opaque.
    pub fn is_solid_pixel(pixel: &Rgba<u8>) -> bool {
        pixel[3] >= 128
    }

    /// Traces the outline of the pixels that satisfy [`Self::is_solid_pixel`].
    pub fn trace_outline(pixels: &RgbaImage) -> TracedOutline {
        TracedOutline::from_mask(&Self::build_solid_mask(pixels))
    }

    /// Returns the connected regions of solid pixels.
    pub fn find_connected_regions(pixels: &RgbaImage) -> Vec<PixelRegion> {
        PixelRegion::find_connected_regions(&Self::build_solid_mask(pixels))
    }

    fn build_solid_mask(pixels: &RgbaImage) -> PixelMask {
        PixelMask::new(pixels.dimensions().into(), pixels.as_chunks().0, |&pixel| Self::is_solid_pixel(&Rgba(pixel)))
    }

    /// Returns the width and height in pixels, including transparent pixels.
    pub fn size(&self) -> Vec2 {
        UVec2::from(self.pixels.dimensions()).as_vec2()
    }

    /// Returns the bounds of the solid pixels in local coordinates, or those of the image if none is solid.
    pub fn compute_solid_rect(&self) -> Rect {
        if self.shape.is_empty() {
            return Rect::from_center_size(Vec2::ZERO, self.size());
        }
        // Rounding to half a pixel removes the `SHRINK_EPSILON` by which shapes are shrunk.
        let [min, max] =
            [self.shape.bounds().min(), self.shape.bounds().max()].map(|corner| (corner * 2.0).round() / 2.0);
        Rect { min, max }
    }

    /// Converts image coordinates (origin at the top left, y down) to local coordinates (origin at the centre, y up).
    pub fn pixel_to_local(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.size() / 2.0) * Vec2::new(1.0, -1.0)
    }

    /// Returns the centre of `pixel` in local coordinates.
    pub fn pixel_centre_to_local(&self, pixel: UVec2) -> Vec2 {
        self.pixel_to_local(pixel.as_vec2() + 0.5)
    }

    /// Converts local coordinates to image coordinates: the inverse of [`Self::pixel_to_local`].
    pub fn local_to_pixel(&self, local_position: Vec2) -> Vec2 {
        local_position * Vec2::new(1.0, -1.0) + self.size() / 2.0
    }

    /// Returns the pixel at `local_position`, or `None` if it is outside the image or not solid.
    pub fn get_solid_pixel(&self, local_position: Vec2) -> Option<&Rgba<u8>> {
        let pixel = self.local_to_pixel(local_position);
        if !pixel.cmpge(Vec2::ZERO).all() {
            return None;
        }
        let pixel = pixel.as_uvec2();
        self.pixels.get_pixel_checked(pixel.x, pixel.y).filter(|pixel| Self::is_solid_pixel(pixel))
    }
}

/// The frames of a sprite: at least one, all of the same size.
#[derive(Debug)]
pub struct SpriteStrip {
    /// The frames, in animation order.
    pub frames: Vec<Arc<Frame>>,
    /// The end time of each frame, if the sprite has its own timing.
    frame_end_times_ms: Option<Vec<u64>>,
    /// Whether its definition sets `opaque`.
    pub(in crate::pack) is_explicitly_opaque: bool,
}

impl SpriteStrip {
    /// The name of the sprite that has only [`Frame::get_blank`]. No name in a pack can have a control character.
    pub const BLANK_NAME: &str = "\0";

    /// Creates a strip. `frame_durations_ms` is `None` if the sprite has no timing of its own.
    pub(crate) fn new(frames: Vec<Arc<Frame>>, frame_durations_ms: Option<Vec<u32>>) -> Self {
        let mut end_times_ms = Vec::new();
        for &duration_ms in frame_durations_ms.iter().flatten() {
            end_times_ms.push(end_times_ms.last().unwrap_or(&0) + u64::from(duration_ms.max(1)));
        }
        Self { frames, frame_end_times_ms: frame_durations_ms.and(Some(end_times_ms)), is_explicitly_opaque: false }
    }

    /// Splits a file stem: `crab_strip2` is the sprite `crab` with 2 frames side by side. Other stems have 1 frame.
    pub fn parse_name_and_frame_count(stem: &str) -> (&str, u32) {
        let parsed_strip = stem.rsplit_once('_').and_then(|(name, suffix)| {
            let (keyword, frame_count_text) = suffix.split_at_checked("strip".len())?;
            keyword.eq_ignore_ascii_case("strip").then_some((name, frame_count_text.parse().ok()?))
        });
        parsed_strip.unwrap_or((stem, 1))
    }

    /// Returns the frame index at `age_ticks`, for [`Self::get_frame`]. The frame duration is `period_override`,
    /// or else the sprite's own timing, or else `default_period`.
    pub fn frame_index_at_age(&self, age_ticks: u32, period_override: Option<Period>, default_period: Period) -> u32 {
        let (None, Some(end_times_ms)) = (period_override, &self.frame_end_times_ms) else {
            return age_ticks / seconds_to_ticks(*period_override.unwrap_or(default_period));
        };
        let loop_time_ms =
            u64::from(age_ticks) * 1000 / u64::from(TICKS_PER_SECOND) % end_times_ms[end_times_ms.len() - 1];
        end_times_ms.partition_point(|&end_time_ms| end_time_ms <= loop_time_ms) as u32
    }

    /// Returns the frame that [`Self::frame_index_at_age`] selects.
    pub fn frame_at_age(&self, age_ticks: u32, period_override: Option<Period>, default_period: Period) -> &Arc<Frame> {
        self.get_frame(self.frame_index_at_age(age_ticks, period_override, default_period))
    }

    /// Returns the frame at `frame_index` modulo the frame count.
    pub fn get_frame(&self, frame_index: u32) -> &Arc<Frame> {
        &self.frames[frame_index as usize % self.frames.len()]
    }
}

/// Collider vertices that the pack specifies instead of a traced outline.
#[derive(Debug, Deserialize)]
#[serde(from = "Vec<Vec<(f64, f64)>>")]
pub struct CustomOutline {
    /// The vertices of each ring, as `f64` so that a vertex such as (7, 0.7) lies on its intended edge.
    pub(in crate::pack) rings: Vec<Vec<DVec2>>,
    shape: Option<Arc<Shape>>,
}

impl From<Vec<Vec<(f64, f64)>>> for CustomOutline {
    fn from(rings: Vec<Vec<(f64, f64)>>) -> Self {
        Self { rings: rings.into_iter().map(|ring| ring.into_iter().map(DVec2::from).collect()).collect(), shape: None }
    }
}

impl CustomOutline {
    /// Builds the shape in the local coordinates of `frame`, and adds its vertices to the pack's `total_vertex_count`.
    pub(in crate::pack) fn build_shape(&mut self, frame: &Frame, total_vertex_count: &mut usize) -> Result<()> {
        let vertex_count: usize = self.rings.iter().map(Vec::len).sum();
        ensure!(
            vertex_count <= MAX_CUSTOM_COLLIDER_VERTICES,
            "`Corners` has {vertex_count} vertices, over the limit of {MAX_CUSTOM_COLLIDER_VERTICES}"
        );
        consume_budget(total_vertex_count, vertex_count, MAX_PACK_CUSTOM_COLLIDER_VERTICES, "`Corners` vertices")?;
        let is_out_of_range = |vertex: &DVec2| vertex.is_finite() && vertex.abs().max_element() > MAX_IMAGE_SIDE.into();
        ensure!(
            !self.rings.iter().flatten().any(is_out_of_range),
            "a vertex in `Corners` is more than {MAX_IMAGE_SIDE} pixels from the sprite"
        );
        let create_shape = |transform_vertex: &dyn Fn(DVec2) -> DVec2| {
            Shape::new(
                self.rings.iter().map(|ring| ring.iter().map(|&vertex| transform_vertex(vertex)).collect::<Vec<_>>()),
            )
        };
        let centred_shape = create_shape(&|vertex| (vertex - frame.size().as_dvec2() / 2.0) * DVec2::new(1.0, -1.0));
        // On failure, rebuild without the transform so that the error quotes the coordinates in the pack file.
        let centred_shape = centred_shape.map_err(|error| create_shape(&|vertex| vertex).err().unwrap_or(error))?;
        self.shape = Some(Arc::new(centred_shape));
        Ok(())
    }

    pub(in crate::pack) fn shape(&self) -> &Arc<Shape> {
        self.shape.as_ref().expect("`build_shape` succeeds for every `CustomOutline` in a loaded pack")
    }
}
