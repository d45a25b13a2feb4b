//! Horizontal mirroring.

use bevy::math::{Mat2, Vec2};

/// Whether left and right are swapped.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct HorizontalFlip(pub bool);

impl HorizontalFlip {
    /// Returns the opposite flip if `should_toggle` is true, and `self` otherwise.
    pub fn toggle_if(self, should_toggle: bool) -> Self {
        Self(self.0 != should_toggle)
    }

    /// Returns -1 if flipped and 1 otherwise: the factor for an x coordinate, an angle or a spin.
    pub fn sign(self) -> f32 {
        if self.0 { -1.0 } else { 1.0 }
    }

    /// Flips an offset, a velocity or a scale.
    pub fn flip_vector(self, vector: Vec2) -> Vec2 {
        vector.with_x(vector.x * self.sign())
    }

    /// Returns the matrix equivalent of [`Self::flip_vector`].
    pub fn to_matrix(self) -> Mat2 {
        Mat2::from_diagonal(self.flip_vector(Vec2::ONE))
    }

    /// Flips `position` about the vertical centre line of a field of `field_width`.
    pub fn flip_position(self, position: Vec2, field_width: f32) -> Vec2 {
        if self.0 { position.with_x(field_width - position.x) } else { position }
    }
}
