//! Arbitrary polygons, and the time of their first overlap. `docs/collision.md` explains the method.
//!
//! ```
//! use bevy::math::{DVec2, Vec2};
//! use polygon_invaders::geometry::{Placement, Shape, contact};
//!
//! let vertices = [(0., 0.), (2., 0.), (2., 2.), (0., 2.)].map(DVec2::from);
//! let square = Shape::new([vertices]).unwrap();
//! let stationary = Placement::at(Vec2::ZERO);
//!
//! let mut moving = Placement::at(Vec2::new(2.0, 0.0));
//! assert!(contact((&square, &moving), (&square, &stationary)).is_none(), "touching is not a contact");
//!
//! moving.jump_to(Vec2::new(6.0, 0.0));
//! moving.glide_to(Vec2::new(-10.0, 0.0));
//! let hit = contact((&square, &moving), (&square, &stationary)).unwrap();
//! assert!((hit.time - 0.25).abs() < 0.001);
//! ```

mod bounds;
mod contact;
mod containment_grid;
mod edge_index;
mod line_segment;
mod linear_sweep;
mod outline;
mod pixel_mask;
mod pixel_region;
mod placement;
mod quantizer;
mod ray_cast;
mod rings;
mod set_bits;
mod shape;
mod simd;
mod spatial_grid;

pub use bounds::Bounds;
pub use contact::{Contact, PlacedShape, contact, contact_with_pixel_size};
pub use line_segment::{LineIntersection, LineSegment};
pub use outline::TracedOutline;
pub use pixel_mask::PixelMask;
pub use pixel_region::{PixelRegion, PixelRun, RegionLocator};
pub use placement::Placement;
pub use ray_cast::cast_ray;
pub use rings::ShapeError;
pub(crate) use set_bits::SetBits;
pub use shape::Shape;
pub use spatial_grid::{MAX_BROAD_PHASE_PAIRS, SpatialGrid};
