//! A shape's pose and its motion during a tick.

use bevy::{
    math::{Affine2, DAffine2, DMat2, DVec2, Rot2, Vec2, ops},
    reflect::Reflect,
};

/// The pose at the end of a tick, and the constant-velocity motion that led to it during the tick.
/// A jump changes only the pose, so it is not swept.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    /// The position of the shape's origin at the end of the tick.
    pub position: Vec2,
    /// The rotation about `position` at the end of the tick.
    pub rotation: Rot2,
    /// The scale per axis; negative on a flipped axis.
    pub scale: Vec2,
    /// The translation during the tick, which ends at `position`.
    pub displacement: Vec2,
    /// The rotation about `position` during the tick, in radians anticlockwise.
    pub rotation_delta: f32,
}

impl Placement {
    /// Creates a stationary placement at `position`, with no rotation and unit scale.
    #[inline]
    pub const fn at(position: Vec2) -> Self {
        Self { position, rotation: Rot2::IDENTITY, scale: Vec2::ONE, displacement: Vec2::ZERO, rotation_delta: 0.0 }
    }

    /// Moves to `position` at constant velocity over the tick, so the path is swept for contacts.
    #[inline]
    pub fn glide_to(&mut self, position: Vec2) {
        self.displacement = position - self.position;
        self.position = position;
    }

    /// Moves to `position` instantly, without sweeping the path.
    pub fn jump_to(&mut self, position: Vec2) {
        self.displacement = Vec2::ZERO;
        self.position = position;
    }

    /// Returns the pose at `time` (0 to 1 within the tick), with no motion.
    #[inline]
    pub fn interpolate(&self, time: f32) -> Self {
        Self {
            rotation: self.interpolate_rotation(time),
            scale: self.scale,
            ..Self::at(self.position - self.displacement * (1.0 - time))
        }
    }

    /// Returns the motion from `start_time` to `end_time`, rescaled to last a full tick.
    #[inline]
    pub fn slice_motion(&self, start_time: f32, end_time: f32) -> Self {
        Self {
            displacement: self.displacement * (end_time - start_time),
            rotation_delta: self.rotation_delta * (end_time - start_time),
            ..self.interpolate(end_time)
        }
    }

    /// Returns the local-to-world transform at the end of the tick.
    #[inline]
    pub fn to_affine(&self) -> Affine2 {
        let x_axis = Vec2::new(self.rotation.cos, self.rotation.sin);
        Affine2::from_cols(x_axis * self.scale.x, x_axis.perp() * self.scale.y, self.position)
    }

    /// Returns the local-to-world transform at `time`, in `f64` to distinguish touching from overlapping.
    #[inline]
    pub fn to_affine_at(&self, time: f32) -> DAffine2 {
        let rotation = self.interpolate_rotation(time);
        let (x_axis, scale) = (DVec2::new(rotation.cos.into(), rotation.sin.into()), self.scale.as_dvec2());
        let position = self.position.as_dvec2() - self.displacement.as_dvec2() * f64::from(1.0 - time);
        DAffine2::from_cols(x_axis * scale.x, x_axis.perp() * scale.y, position)
    }

    /// Returns the inverse of [`Self::to_affine_at`], without the latency of computing a determinant.
    #[inline]
    pub(super) fn to_inverse_affine_at(self, time: f32) -> DAffine2 {
        let unscaled = Self { scale: Vec2::ONE, ..self }.to_affine_at(time);
        let matrix = {
            let (transposed, inverse_scale) = (unscaled.matrix2.transpose(), self.scale.as_dvec2().recip());
            DMat2::from_cols(transposed.x_axis * inverse_scale, transposed.y_axis * inverse_scale)
        };
        DAffine2::from_mat2_translation(matrix, -(matrix * unscaled.translation))
    }

    /// Returns whether the position, rotation and scale are finite, and the scale is not zero on either axis.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let area_factor = self.scale.element_product();
        area_factor != 0.0
            && (self.position.element_sum() + self.rotation.cos + self.rotation.sin + area_factor).is_finite()
    }

    #[inline]
    pub(super) fn max_abs_scale(&self) -> f32 {
        self.scale.abs().max_element()
    }

    #[inline]
    fn interpolate_rotation(&self, time: f32) -> Rot2 {
        if self.rotation_delta == 0.0 || time == 1.0 {
            return self.rotation;
        }
        self.rotation * compute_rotation(self.rotation_delta * (time - 1.0))
    }
}

/// Computes `Rot2::radians(angle)`, but faster for the small rotations of one tick, and without panicking on NaN.
#[inline]
fn compute_rotation(angle: f32) -> Rot2 {
    /// Below this angle, the omitted terms of the Taylor series are smaller than the rounding error.
    const MAX_SERIES_ANGLE_RADIANS: f32 = 0.125;
    if angle.abs() < MAX_SERIES_ANGLE_RADIANS {
        let angle_squared = angle * angle;
        let cos = 1.0 - angle_squared * (1.0 / 2.0 - angle_squared * (1.0 / 24.0));
        let sin = angle * (1.0 - angle_squared * (1.0 / 6.0 - angle_squared * (1.0 / 120.0)));
        return Rot2 { cos, sin };
    }
    let (sin, cos) = ops::sin_cos(angle);
    Rot2 { cos, sin }
}
