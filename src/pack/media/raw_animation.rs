//! Decoded animation frames whose outlines have not been traced yet.

use std::sync::Arc;

use anyhow::{Result, ensure};
use bevy::math::UVec2;
use image::RgbaImage;

use super::{
    image_budget::ImageBudget,
    sprite::{Frame, SpriteStrip},
};
use crate::pack::{
    limits::{MAX_FRAME_SIDE, MAX_SPRITE_FRAMES, MAX_TRACED_VERTICES},
    media::image_transform::pad_image,
};

/// The fixed memory cost of a frame's edge index, expressed in vertices.
const MIN_VERTEX_COST_PER_FRAME: usize = 64;

/// One frame of a [`RawAnimation`].
#[derive(Clone)]
pub(in crate::pack) struct RawFrame {
    pub pixels: Arc<RgbaImage>,
    /// The frame's duration, if its file specifies one.
    pub duration_ms: Option<u32>,
}

impl RawFrame {
    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }
}

/// A sequence of untraced frames, which may differ in size.
#[derive(Clone, Default)]
pub(in crate::pack) struct RawAnimation(Vec<RawFrame>);

impl RawAnimation {
    pub fn frames(&self) -> &[RawFrame] {
        &self.0
    }

    pub fn push_frame(&mut self, pixels: impl Into<Arc<RgbaImage>>, duration_ms: Option<u32>) -> Result<()> {
        ensure!(self.0.len() < MAX_SPRITE_FRAMES, "it has more than the limit of {MAX_SPRITE_FRAMES} frames");
        self.0.push(RawFrame { pixels: pixels.into(), duration_ms });
        Ok(())
    }

    /// Removes fully transparent frames from the end. Always keeps the first frame.
    pub fn trim_trailing_empty_frames(&mut self) {
        let has_visible_pixel = |raw_frame: &RawFrame| raw_frame.pixels.pixels().any(|pixel| pixel[3] > 0);
        let last_visible_index = self.0.iter().rposition(has_visible_pixel).unwrap_or(0);
        self.0.truncate(last_visible_index + 1);
    }

    /// Traces each frame's outline. Smaller frames are first padded, centred, to the maximum width and height.
    pub fn trace_outlines(&self, budget: &mut ImageBudget) -> Result<SpriteStrip> {
        let size = self.0.iter().map(RawFrame::size).fold(UVec2::ZERO, UVec2::max);
        let UVec2 { x, y } = size;
        ensure!(
            size.max_element() <= MAX_FRAME_SIDE,
            "a frame of {x}×{y} pixels is larger than the limit of {MAX_FRAME_SIDE}×{MAX_FRAME_SIDE}; \
             a definition under `sprites` can reduce it with `rect`, `grid` or `scale`"
        );
        let mut frames = Vec::new();
        for raw_frame in &self.0 {
            budget.reserve_vertices(MIN_VERTEX_COST_PER_FRAME)?;
            let mut pixels = raw_frame.pixels.clone();
            if raw_frame.size() != size {
                budget.reserve_transformed_pixels(size)?;
                pixels = pad_image(&pixels, size, ((size - raw_frame.size()) / 2).as_ivec2()).into();
            }
            let outline = Frame::trace_outline(&pixels);
            let vertex_count = outline.vertex_count();
            ensure!(
                vertex_count <= MAX_TRACED_VERTICES,
                "its outline has {vertex_count} vertices, over the limit of {MAX_TRACED_VERTICES}"
            );
            budget.reserve_vertices(vertex_count.saturating_sub(MIN_VERTEX_COST_PER_FRAME))?;
            frames.push(Arc::new(Frame { pixels, shape: outline.to_shape().into() }));
        }
        let is_empty = !frames.iter().any(|frame| frame.pixels.pixels().any(Frame::is_solid_pixel));
        ensure!(!is_empty, "it is empty: no pixel is at least half opaque");
        Ok(SpriteStrip::new(frames, self.0.iter().map(|raw_frame| raw_frame.duration_ms).collect()))
    }
}
