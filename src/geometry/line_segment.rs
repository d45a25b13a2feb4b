//! Line segment intersection, in the three steps of `docs/collision.md`: lines, intersection point, range check.

use bevy::math::{DAffine2, DVec2};

/// Step 1: the line through two adjacent vertices.
///
/// This is `y = a x + b` multiplied through by `dx`, so a vertical line is not a special case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LineSegment {
    /// The start vertex.
    pub from: DVec2,
    /// The end vertex.
    pub to: DVec2,
}

/// The intersection of two lines, as a fraction along each. The fractions are stored as numerators with a common
/// denominator, so that a miss needs no division.
#[derive(Debug, Clone, Copy)]
pub struct LineIntersection {
    first_numerator: f64,
    second_numerator: f64,
    /// The difference of the slopes times both `dx`: zero for parallel lines.
    denominator: f64,
}

impl LineSegment {
    /// Creates the path of a point that starts at `from` and moves by `displacement`.
    #[inline]
    pub fn from_displacement(from: DVec2, displacement: DVec2) -> Self {
        Self { from, to: from + displacement }
    }

    /// Returns `to - from`, not normalized.
    #[inline]
    pub fn direction(&self) -> DVec2 {
        self.to - self.from
    }

    /// Returns the point at `fraction` along the segment: `from` at 0 and `to` at 1.
    #[inline]
    pub fn interpolate(&self, fraction: f64) -> DVec2 {
        self.from + self.direction() * fraction
    }

    /// Returns the segment with `transform` applied to both vertices.
    #[inline]
    pub fn transformed(&self, transform: &DAffine2) -> Self {
        Self { from: transform.transform_point2(self.from), to: transform.transform_point2(self.to) }
    }

    /// Step 2: computes the intersection of this line with `other`.
    #[inline]
    pub fn intersect(&self, other: &Self) -> LineIntersection {
        let start_offset = other.from - self.from;
        let denominator = self.direction().perp_dot(other.direction());
        let sign = 1f64.copysign(denominator);
        LineIntersection {
            first_numerator: start_offset.perp_dot(other.direction()) * sign,
            second_numerator: start_offset.perp_dot(self.direction()) * sign,
            denominator: denominator.abs(),
        }
    }

    /// Returns whether a ray from `point` in the +x direction crosses this edge. A vertex level with the ray
    /// counts as below it, so that the two edges which share the vertex are not both counted.
    #[inline]
    pub(super) fn is_right_of(&self, point: DVec2) -> bool {
        let ends_above_point = self.to.y > point.y;
        let spans_point_y = (self.from.y > point.y) != ends_above_point;
        spans_point_y & ((self.direction().perp_dot(point - self.from) > 0.0) == ends_above_point)
    }
}

impl LineIntersection {
    /// Step 3: returns whether the intersection lies within both segments.
    #[inline]
    pub fn is_within_segments(&self) -> bool {
        // `&`, not `&&`: one rarely taken branch is faster than four unpredictable ones.
        let is_in_range = |numerator: f64| (numerator >= 0.0) & (numerator < self.denominator);
        is_in_range(self.first_numerator) & is_in_range(self.second_numerator)
    }

    /// Returns the fraction along the first line: 0 at `from` and 1 at `to`. Not finite for parallel lines.
    #[inline]
    pub fn fraction_along_first(&self) -> f64 {
        self.first_numerator / self.denominator
    }
}
