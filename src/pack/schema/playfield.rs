//! The playfield's dimensions.

use bevy::math::Vec2;
use serde::Deserialize;

use crate::{
    geometry::Bounds,
    pack::parser::number::{Distance, FieldSize},
};

/// The playfield. Its lower left corner is the origin.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(rename = "Field")]
pub struct PlayfieldDefinition {
    /// The width in pixels; 384 by default.
    pub width: FieldSize,
    /// The height in pixels; 256 by default.
    pub height: FieldSize,
    /// The y coordinate of a drawn ground line on which shots explode.
    pub ground: Option<Distance>,
    /// The y coordinate at which rising shots explode.
    pub ceiling: Option<Distance>,
}

impl Default for PlayfieldDefinition {
    fn default() -> Self {
        Self { width: FieldSize::new(384.0), height: FieldSize::new(256.0), ground: None, ceiling: None }
    }
}

impl PlayfieldDefinition {
    /// Returns the width and height, which are also the coordinates of the upper right corner.
    pub fn size(&self) -> Vec2 {
        Vec2::new(*self.width, *self.height)
    }

    /// Returns the field's bounding box.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(Vec2::ZERO, self.size())
    }

    /// Returns the y coordinates of `ground` and `ceiling`, each defaulting to the field's edge.
    pub fn vertical_limits(&self) -> (f32, f32) {
        (self.ground.map_or(0.0, |y| *y), self.ceiling.map_or(*self.height, |y| *y))
    }

    /// Returns whether `point` is inside the field or on its border.
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(Vec2::ZERO).all() && point.cmple(self.size()).all()
    }

    /// Formats the hint for a diagnostic about a position outside the field.
    pub(in crate::pack) fn format_bounds_hint(&self) -> String {
        format!("the field is {} × {}, and y counts up", *self.width, *self.height)
    }
}
