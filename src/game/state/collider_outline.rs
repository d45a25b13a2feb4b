//! Collider geometry for display only.

use std::sync::Arc;

use crate::geometry::{LineSegment, Shape};

/// The edges of a collider.
#[derive(Debug, Clone)]
pub enum ColliderOutline {
    /// A shape from a running game, or one traced from an image.
    Shape(Arc<Shape>),
    /// Edges stored in a replay, for a collider that was not traced from its body's image.
    Edges(Arc<[LineSegment]>),
}

impl ColliderOutline {
    /// Iterates over the edges, in the body's local coordinates.
    pub fn edges(&self) -> Box<dyn Iterator<Item = &LineSegment> + '_> {
        match self {
            Self::Shape(shape) => Box::new(shape.edges()),
            Self::Edges(edges) => Box::new(edges.iter()),
        }
    }
}
