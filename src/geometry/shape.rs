//! A polygon with precomputed acceleration structures for collision tests.

use bevy::math::{DMat2, DVec2};

use super::{
    bounds::Bounds,
    containment_grid::ContainmentGrid,
    edge_index::EdgeIndex,
    line_segment::LineSegment,
    placement::Placement,
    rings::{self, ShapeError},
    simd::PointX4,
};

/// Distance in pixels by which every shape is inset, so that shapes which only touch do not overlap.
/// It is far below the contact tolerance of 1/256 pixel, and far above rounding error.
const SHRINK_EPSILON: f64 = 1.0 / 16384.0;

/// A polygon with any number of islands (filled outer rings) and holes. May be empty.
#[derive(Debug)]
pub struct Shape {
    /// The edges, each with the interior to its left.
    pub(super) edge_index: EdgeIndex,
    pub(super) islands: Vec<Island>,
    pub(super) containment_grid: ContainmentGrid,
    pub(super) bounds: Bounds,
    /// The distance from the centre of `bounds` to the farthest vertex.
    pub(super) bounding_radius: f32,
    area: f32,
}

/// An outer ring. If no edges intersect, it is inside another shape exactly when any one of its vertices is.
#[derive(Debug)]
pub(super) struct Island {
    pub first_vertex: DVec2,
    /// Four vertices, evenly spaced by index around the ring.
    pub sample_vertices: PointX4,
}

impl Shape {
    /// Creates the even-odd fill of `rings`, which may have either winding and may touch, but must not cross.
    pub fn new(rings: impl IntoIterator<Item = impl AsRef<[DVec2]>>) -> Result<Self, ShapeError> {
        Ok(Self::from_normalized_rings(rings::normalize_rings(rings)?))
    }

    /// Creates a shape that covers nothing.
    pub fn empty() -> Self {
        Self::from_normalized_rings([])
    }

    /// Returns a copy whose vertices are multiplied by the invertible `matrix`, and then moved by `offset`.
    pub fn transformed(&self, matrix: DMat2, offset: DVec2) -> Self {
        let (mut edges, mut islands) = (self.edges(), self.islands.iter().peekable());
        let iter_rings = std::iter::from_fn(|| {
            let first_edge = edges.next()?;
            let mut ring = vec![first_edge.from];
            for edge in edges.by_ref() {
                ring.push(edge.from);
                if edge.to == first_edge.from {
                    break;
                }
            }
            ring.iter_mut().for_each(|vertex| *vertex = matrix * *vertex + offset);
            // A flip would put the interior on the right of each edge.
            if matrix.determinant() < 0.0 {
                ring.reverse();
            }
            Some((ring, islands.next_if(|island| island.first_vertex == first_edge.from).is_some()))
        });
        Self { area: self.area * matrix.determinant().abs() as f32, ..Self::from_shrunk_rings(iter_rings) }
    }

    /// Creates a shape from `rings` that have the interior to their left, and one interior wedge at each vertex.
    pub(super) fn from_normalized_rings(rings: impl IntoIterator<Item = Vec<DVec2>>) -> Self {
        let mut doubled_area = 0.0;
        let shape = Self::from_shrunk_rings(rings.into_iter().map(|ring| {
            let doubled_signed_area: f64 =
                rings::iter_edges(&ring).map(|edge| (edge.from - ring[0]).perp_dot(edge.direction())).sum();
            doubled_area += doubled_signed_area;
            // An anticlockwise ring is an island, and a clockwise ring is a hole. Shrinking can reverse a sliver.
            (shrink_ring(&ring), doubled_signed_area > 0.0)
        }));
        Self { area: doubled_area as f32 / 2.0, ..shape }
    }

    /// Each ring comes with whether it is an island. The caller sets `area`, which shrinking would make inexact.
    fn from_shrunk_rings(rings: impl Iterator<Item = (Vec<DVec2>, bool)>) -> Self {
        let mut edges = Vec::new();
        let (mut islands, mut island_starts) = (Vec::new(), Vec::new());
        for (ring, is_island) in rings {
            if is_island {
                islands.push(Island {
                    first_vertex: ring[0],
                    sample_vertices: PointX4::new(|lane| ring[lane * ring.len() / 4]),
                });
                island_starts.push(edges.len());
            }
            edges.extend(rings::iter_edges(&ring));
        }
        let bounds: Bounds = edges.iter().map(Bounds::from_segment).collect();
        let bounding_radius =
            edges.iter().map(|edge| edge.from.as_vec2().distance(bounds.centre())).fold(0.0, f32::max);
        Self {
            edge_index: EdgeIndex::new(&edges).with_island_starts(&island_starts),
            islands,
            containment_grid: ContainmentGrid::new(&edges, bounds),
            bounds,
            bounding_radius,
            area: 0.0,
        }
    }

    /// Returns whether the shape has no area, as for an image with no solid pixels.
    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    /// Returns the area in local space. For a traced shape, that is the number of solid pixels.
    pub fn area(&self) -> f32 {
        self.area
    }

    /// Returns the edges of all rings, each with the interior to its left.
    pub fn edges(&self) -> impl Iterator<Item = &LineSegment> {
        self.edge_index.edges()
    }

    /// Returns the bounding box in local space.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Returns whether `point`, in local space, is inside. A point on the outline is outside.
    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        self.bounds.overlaps(Bounds::from_point(point.as_vec2())) && self.edge_index.contains_point(point)
    }

    /// Returns world-space bounds of the area that the shape sweeps during a tick. Not finite for an empty shape.
    #[inline]
    pub fn compute_swept_bounds(&self, placement: &Placement) -> Bounds {
        let bounds = self.bounds.transformed(&placement.to_affine()).extend_by_displacement(-placement.displacement);
        if placement.rotation_delta == 0.0 {
            return bounds;
        }
        let rotation_radius = (self.bounds.centre().length() + self.bounding_radius) * placement.max_abs_scale();
        // Rotation displaces a vertex by at most its arc length, and at most the diameter of its circle.
        bounds.inflate(rotation_radius * placement.rotation_delta.abs().min(2.0))
    }
}

/// Moves each edge of `ring` inward by [`SHRINK_EPSILON`].
fn shrink_ring(ring: &[DVec2]) -> Vec<DVec2> {
    let compute_inward_normal = |edge: LineSegment| edge.direction().perp().normalize();
    let mut previous_normal = compute_inward_normal(LineSegment { from: ring[ring.len() - 1], to: ring[0] });
    rings::iter_edges(ring)
        .map(|edge| {
            let next_normal = compute_inward_normal(edge);
            // Limit the mitre, so that a very acute vertex moves by less than the contact tolerance.
            let mitre = ((previous_normal + next_normal) / (1.0 + previous_normal.dot(next_normal)).max(1e-15))
                .clamp_length_max(1.0 / 512.0 / SHRINK_EPSILON);
            previous_normal = next_normal;
            edge.from + mitre * SHRINK_EPSILON
        })
        .collect()
}
