//! Axis-aligned bounding boxes. They are only used to reject pairs, so `f32` with a margin is precise enough.

use bevy::math::{Affine2, Vec2, Vec4, Vec4Swizzles};

use super::line_segment::LineSegment;

/// Margin in pixels for the rounding error of a transformed box at the largest supported coordinates.
pub(super) const ROUNDING_MARGIN: f32 = 1.0 / 64.0;

/// An axis-aligned box, stored as `(min.x, min.y, -max.x, -max.y)` so a union or overlap test is one SIMD operation.
#[derive(Debug, Clone, Copy)]
pub struct Bounds(pub(super) Vec4);

impl Bounds {
    /// The empty box: the identity of [`Self::union`].
    pub const EMPTY: Self = Self(Vec4::INFINITY);

    /// Creates a box from its lower left corner `min` and its upper right corner `max`.
    #[inline]
    pub fn new(min: Vec2, max: Vec2) -> Self {
        Self(Vec4::from((min, -max)))
    }

    /// Creates a zero-size box at `point`.
    #[inline]
    pub fn from_point(point: Vec2) -> Self {
        Self::new(point, point)
    }

    /// Creates the smallest box that contains `segment`.
    #[inline]
    pub fn from_segment(segment: &LineSegment) -> Self {
        Self::from_point(segment.from.as_vec2()).union(Self::from_point(segment.to.as_vec2()))
    }

    /// Returns the lower left corner.
    #[inline]
    pub fn min(self) -> Vec2 {
        self.0.xy()
    }

    /// Returns the upper right corner.
    #[inline]
    pub fn max(self) -> Vec2 {
        -self.0.zw()
    }

    /// Returns the midpoint of the box.
    #[inline]
    pub fn centre(self) -> Vec2 {
        (self.min() + self.max()) / 2.0
    }

    /// Returns the width and the height.
    #[inline]
    pub fn size(self) -> Vec2 {
        self.max() - self.min()
    }

    /// Returns whether all coordinates are finite. False for [`Self::EMPTY`].
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0.is_finite()
    }

    /// Returns whether all coordinates are from `-limit` to `limit`. False for an empty box or a NaN.
    #[inline]
    pub fn is_within(self, limit: f32) -> bool {
        self.0.abs().cmple(Vec4::splat(limit)).all()
    }

    /// Returns the smallest box that contains `self` and `other`.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// Returns whether the boxes overlap or touch. False if either has a NaN coordinate.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.0.cmple(-other.0.zwxy()).all()
    }

    /// Returns the box with each side moved outward by `margin`.
    #[inline]
    pub fn inflate(self, margin: f32) -> Self {
        Self(self.0 - margin)
    }

    /// Returns the area that the box covers when translated by any point in `offsets`.
    #[inline]
    pub fn minkowski_sum(self, offsets: Self) -> Self {
        Self(self.0 + offsets.0)
    }

    /// Returns the bounds of the area that the box sweeps while moving by `displacement`.
    #[inline]
    pub fn extend_by_displacement(self, displacement: Vec2) -> Self {
        Self(self.0 + Self::from_point(displacement).0.min(Vec4::ZERO))
    }

    /// Returns the axis-aligned bounds of the box after `transform`, inflated by `ROUNDING_MARGIN`.
    #[inline]
    pub fn transformed(self, transform: &Affine2) -> Self {
        // The bounds of `axis` scaled by every factor from `min_factor` to `max_factor`.
        let compute_axis_bounds = |axis: Vec2, min_factor: f32, max_factor: f32| {
            let axis = Self::from_point(axis).0;
            (axis * min_factor).min(axis * max_factor)
        };
        let (min, max, matrix) = (self.min(), self.max(), transform.matrix2);
        let linear_bounds =
            compute_axis_bounds(matrix.x_axis, min.x, max.x) + compute_axis_bounds(matrix.y_axis, min.y, max.y);
        Self(linear_bounds + Self::from_point(transform.translation).0).inflate(ROUNDING_MARGIN)
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
