//! Divides a box into strips (rows and columns), so that a coordinate can index a lookup table.

use bevy::math::{Vec2, Vec4};

use super::{bounds::Bounds, simd::PointX4};

/// The number of strips on each axis. The first and last lie outside the box.
pub(super) const STRIP_COUNT: usize = 64;

/// A box divided into [`STRIP_COUNT`] columns and as many rows.
#[derive(Debug)]
pub(super) struct GridQuantizer {
    pub bounds: Bounds,
    /// The reciprocal of the strip size, as `(x, y, x, y)`.
    strips_per_pixel: Vec4,
}

impl GridQuantizer {
    pub fn from_bounds(bounds: Bounds) -> Self {
        let strips_per_pixel = (STRIP_COUNT - 3) as f32 / bounds.size().max(Vec2::splat(1e-3));
        Self { bounds, strips_per_pixel: Vec4::from((strips_per_pixel, strips_per_pixel)) }
    }

    /// Returns the strip indices of `sides`, given in the layout of [`Bounds`], each counted from that side of the box.
    /// The mapping is monotonic, so rounding cannot reverse the order of two sides.
    #[inline]
    pub fn quantize_sides(&self, sides: Vec4) -> [usize; 4] {
        Self::round_to_indices((sides - self.bounds.0) * self.strips_per_pixel)
    }

    /// Returns the column indices and the row indices of four points.
    #[inline]
    pub fn quantize_points(&self, points: PointX4) -> [[usize; 4]; 2] {
        let (min, strips_per_pixel) = (self.bounds.min(), self.strips_per_pixel);
        [(points.x - min.x) * strips_per_pixel.x, (points.y - min.y) * strips_per_pixel.y].map(Self::round_to_indices)
    }

    #[inline]
    fn round_to_indices(strip_coordinates: Vec4) -> [usize; 4] {
        round_clamped(strip_coordinates + 1.0, (STRIP_COUNT - 1) as f32)
            .map(|strip_index| strip_index as usize % STRIP_COUNT)
    }

    /// Returns the y coordinate of the centre of row `row_index`.
    pub fn compute_row_centre_y(&self, row_index: usize) -> f32 {
        self.bounds.min().y + (row_index as f32 - 1.0) / self.strips_per_pixel.y
    }
}

/// Rounds `values` to the nearest integers in `0..=max`, much faster than a cast. NaN gives 0.
#[inline]
pub(super) fn round_clamped(values: Vec4, max: f32) -> [u32; 4] {
    /// Adding 2^23 leaves the rounded integer in the low bits of the mantissa.
    const ROUNDING_BIAS: f32 = (1 << 23) as f32;
    (values.max(Vec4::ZERO).min(Vec4::splat(max)) + ROUNDING_BIAS)
        .to_array()
        .map(|value| value.to_bits() - ROUNDING_BIAS.to_bits())
}
