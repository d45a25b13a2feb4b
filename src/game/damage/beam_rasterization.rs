//! Finds the pixels that a beam carves out of a frame: all that it overlaps at any time during the tick.

use bevy::prelude::*;

use crate::{
    collision::{Pose, TrajectorySegment},
    geometry::Bounds,
    pack::Frame,
};

/// The minimum overlap, in pixels, for a beam to carve a pixel.
const OVERLAP_EPSILON: f32 = 1.0 / 256.0;

/// The corners of a beam segment in its local coordinates.
const UNIT_SQUARE_CORNERS: [Vec2; 4] =
    [Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.5, 0.5), Vec2::new(-0.5, 0.5)];

/// Returns the pixels of `frame` that `segments` sweep over, possibly with duplicates.
pub(super) fn rasterize_beam_sweep(segments: &[TrajectorySegment], frame: &Frame, pose: &Pose) -> Vec<UVec2> {
    let mut pixels = Vec::new();
    let mut spans = ScanlineSpans(vec![ScanlineSpans::EMPTY_SPAN; frame.pixels.height() as usize]);
    for segment in segments {
        let compute_vertices = |time: f32| {
            let beam_to_frame =
                pose.interpolate(time).to_affine().inverse() * segment.placement.interpolate(time).to_affine();
            UNIT_SQUARE_CORNERS.map(|vertex| frame.local_to_pixel(beam_to_frame.transform_point2(vertex)))
        };
        // Rotation moves the frame's corners by at most one pixel per substep, so the motion is nearly linear.
        let rotation_delta =
            (segment.placement.rotation_delta - pose.rotation_delta).abs() * (segment.end_time - segment.start_time);
        let substep_count = (rotation_delta * frame.size().length() / 2.0) as u32 + 1;
        let mut previous_vertices = compute_vertices(segment.start_time);
        for substep in 1..=substep_count {
            let current_vertices =
                compute_vertices(segment.start_time.lerp(segment.end_time, substep as f32 / substep_count as f32));
            let swept_bounds: Bounds =
                previous_vertices.iter().chain(&current_vertices).map(|&vertex| Bounds::from_point(vertex)).collect();
            if swept_bounds.overlaps(Bounds::new(Vec2::ZERO, frame.size())) {
                for vertex in 0..4 {
                    let next_vertex = (vertex + 1) % 4;
                    spans.add_edge(previous_vertices[vertex], previous_vertices[next_vertex]);
                    spans.add_edge(current_vertices[vertex], current_vertices[next_vertex]);
                    spans.add_edge(previous_vertices[vertex], current_vertices[vertex]);
                }
                spans.drain_pixels_into(&mut pixels, frame.pixels.width());
            }
            previous_vertices = current_vertices;
        }
    }
    pixels
}

/// The `(min_x, max_x)` span that a polygon covers in each row of a frame.
struct ScanlineSpans(Vec<(f32, f32)>);

impl ScanlineSpans {
    const EMPTY_SPAN: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

    /// Extends the spans to include the edge from `a` to `b`.
    fn add_edge(&mut self, a: Vec2, b: Vec2) {
        let (top, bottom) = if a.y <= b.y { (a, b) } else { (b, a) };
        let first_row = (top.y + OVERLAP_EPSILON) as usize;
        let end_row = ((bottom.y - OVERLAP_EPSILON).ceil() as usize).min(self.0.len());
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        for y in first_row..end_row {
            let entry_x = if top.y >= y as f32 { top.x } else { top.x + (y as f32 - top.y) * slope };
            let exit_x = if bottom.y <= y as f32 + 1.0 { bottom.x } else { top.x + (y as f32 + 1.0 - top.y) * slope };
            let (min_x, max_x) = &mut self.0[y];
            *min_x = min_x.min(entry_x.min(exit_x));
            *max_x = max_x.max(entry_x.max(exit_x));
        }
    }

    /// Appends the covered pixels to `pixels` and resets the spans.
    fn drain_pixels_into(&mut self, pixels: &mut Vec<UVec2>, width: u32) {
        for (y, span) in (0..).zip(&mut self.0) {
            let (min_x, max_x) = std::mem::replace(span, Self::EMPTY_SPAN);
            let x_range = (min_x + OVERLAP_EPSILON) as u32..((max_x - OVERLAP_EPSILON).ceil() as u32).min(width);
            pixels.extend(x_range.map(|x| UVec2::new(x, y)));
        }
    }
}
