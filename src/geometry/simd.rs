//! Points and edges in four SIMD lanes, to test four edges against one target edge without branching.

use bevy::math::{Affine2, DVec2, Mat4, Vec2, Vec4};

use super::{
    bounds::{Bounds, ROUNDING_MARGIN},
    line_segment::LineSegment,
    set_bits::SetBits,
};

/// One point in each SIMD lane.
#[derive(Debug, Clone, Copy)]
pub(super) struct PointX4 {
    pub x: Vec4,
    pub y: Vec4,
}

impl PointX4 {
    pub fn new(point: impl Fn(usize) -> DVec2) -> Self {
        let points: [Vec2; 4] = std::array::from_fn(|lane| point(lane).as_vec2());
        Self { x: points.map(|point| point.x).into(), y: points.map(|point| point.y).into() }
    }

    #[inline]
    fn splat(point: Vec2) -> Self {
        Self { x: Vec4::splat(point.x), y: Vec4::splat(point.y) }
    }

    #[inline]
    fn subtract(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }

    #[inline]
    fn perp_dot(self, other: Self) -> Vec4 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub fn transformed(self, transform: &Affine2) -> Self {
        let (x_axis, y_axis, offset) = (transform.matrix2.x_axis, transform.matrix2.y_axis, transform.translation);
        Self {
            x: self.x * x_axis.x + (self.y * y_axis.x + offset.x),
            y: self.x * x_axis.y + (self.y * y_axis.y + offset.y),
        }
    }
}

/// One edge in each SIMD lane, in single precision.
#[derive(Debug, Clone, Copy)]
pub(super) struct EdgeX4 {
    from: PointX4,
    to: PointX4,
}

impl EdgeX4 {
    /// Packs up to four `edges`. Unused lanes repeat the last edge.
    pub fn new(edges: &[LineSegment]) -> Self {
        let get_lane_edge = |lane: usize| edges[lane.min(edges.len() - 1)];
        Self { from: PointX4::new(|lane| get_lane_edge(lane).from), to: PointX4::new(|lane| get_lane_edge(lane).to) }
    }

    #[inline]
    pub fn transformed(&self, transform: &Affine2) -> Self {
        Self { from: self.from.transformed(transform), to: self.to.transformed(transform) }
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        let Self { from, to } = self;
        let lane_bounds =
            Mat4::from_cols(from.x.min(to.x), from.y.min(to.y), -from.x.max(to.x), -from.y.max(to.y)).transpose();
        Bounds(lane_bounds.x_axis.min(lane_bounds.y_axis).min(lane_bounds.z_axis.min(lane_bounds.w_axis)))
            .inflate(ROUNDING_MARGIN)
    }

    /// Returns the lanes whose edge may intersect `target_edge` while moving by `displacement`. This is a
    /// separating-axis test on the normals of the edge, of `target_edge` and of `displacement`.
    #[inline]
    pub fn find_candidate_lanes(&self, target_edge: &[Vec2; 2], displacement: Vec2) -> SetBits {
        let target_edge = Self { from: PointX4::splat(target_edge[0]), to: PointX4::splat(target_edge[1]) };
        let (edge_direction, target_direction, start_offset) = (
            self.to.subtract(self.from),
            target_edge.to.subtract(target_edge.from),
            target_edge.from.subtract(self.from),
        );
        let is_moving = displacement != Vec2::ZERO;
        let displacement = PointX4::splat(displacement);
        // They intersect if `start_offset = a·edge_direction - b·target_direction + t·displacement`, a, b, t in 0..=1.
        let overlaps_on_axis = |axis: PointX4, first_extent: Vec4, second_extent: Vec4| {
            let (offset, tolerance) = (axis.perp_dot(start_offset), (axis.x.abs() + axis.y.abs()) * ROUNDING_MARGIN);
            (2.0 * offset - first_extent - second_extent)
                .abs()
                .cmple(first_extent.abs() + second_extent.abs() + 2.0 * tolerance)
        };
        let direction_cross = target_direction.perp_dot(edge_direction);
        let candidate_lanes = if is_moving {
            let (target_displacement_cross, edge_displacement_cross) =
                (target_direction.perp_dot(displacement), edge_direction.perp_dot(displacement));
            overlaps_on_axis(target_direction, direction_cross, target_displacement_cross)
                & overlaps_on_axis(edge_direction, direction_cross, edge_displacement_cross)
                & overlaps_on_axis(displacement, -edge_displacement_cross, target_displacement_cross)
        } else {
            overlaps_on_axis(target_direction, direction_cross, Vec4::ZERO)
                & overlaps_on_axis(edge_direction, direction_cross, Vec4::ZERO)
        };
        SetBits(candidate_lanes.bitmask().into())
    }
}
