//! Validates user-supplied rings of vertices and normalizes them.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::DVec2;

use super::{bounds::Bounds, edge_index::EdgeIndex, line_segment::LineSegment};

/// Max distance at which a vertex counts as lying on an edge. Decimals such as 0.1 are never exactly collinear.
const ON_EDGE_EPSILON: f64 = 1e-8;

/// Max average number of segments that an edge may be split into by the vertices on it. Without this limit,
/// many overlapping edges would take quadratic time.
const MAX_SEGMENTS_PER_EDGE: usize = 8;

/// The reason why rings of vertices do not form a valid shape.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ShapeError {
    /// A ring has fewer than 3 distinct vertices. Holds the count.
    #[error("a ring needs at least 3 distinct vertices, but one has {0}")]
    TooFewVertices(usize),
    /// This vertex has a NaN coordinate, or one that overflows `f32`.
    #[error("the vertex ({}, {}) is not finite", .0.x, .0.y)]
    NonFiniteVertex(DVec2),
    /// Two edges cross at this point.
    #[error("the outline crosses itself at ({:.2}, {:.2})", .0.x, .0.y)]
    SelfIntersection(DVec2),
    /// Every edge is cancelled by an overlapping edge, as when all vertices are collinear.
    #[error("the vertices enclose no area")]
    ZeroArea,
    /// So many edges overlap that normalizing them would take too long.
    #[error("the outline has too many overlapping edges")]
    TooManyOverlappingEdges,
}

/// Returns the edge from each vertex of `ring` to the next, including the closing edge.
pub(super) fn iter_edges(ring: &[DVec2]) -> impl Iterator<Item = LineSegment> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| LineSegment { from, to })
}

/// Returns rings with the same even-odd fill, with the interior to the left of each edge, split wherever they touch.
pub(super) fn normalize_rings(
    rings: impl IntoIterator<Item = impl AsRef<[DVec2]>>,
) -> Result<Vec<Vec<DVec2>>, ShapeError> {
    let mut input_edges = Vec::new();
    for ring in rings {
        let ring = ring.as_ref();
        if let Some(&vertex) = ring.iter().find(|vertex| !vertex.as_vec2().is_finite()) {
            return Err(ShapeError::NonFiniteVertex(vertex));
        }
        let distinct_vertex_count = ring.iter().map(|&vertex| to_vertex_key(vertex)).collect::<BTreeSet<_>>().len();
        if distinct_vertex_count < 3 {
            return Err(ShapeError::TooFewVertices(distinct_vertex_count));
        }
        input_edges.extend(iter_edges(ring).filter(|edge| edge.from != edge.to));
    }
    let edge_index = EdgeIndex::new(&input_edges);

    // Coincident segments cancel in pairs under the even-odd rule.
    let (mut boundary_edges, mut segment_count) = (BTreeMap::new(), 0);
    for edge in &input_edges {
        let vertices = collect_vertices_on_edge(edge, &edge_index)?;
        segment_count += vertices.len() - 1;
        if segment_count > MAX_SEGMENTS_PER_EDGE * input_edges.len() {
            return Err(ShapeError::TooManyOverlappingEdges);
        }
        for segment in vertices.windows(2) {
            let mut endpoint_keys = [to_vertex_key(segment[0]), to_vertex_key(segment[1])];
            endpoint_keys.sort_unstable();
            if boundary_edges.remove(&endpoint_keys).is_none() {
                boundary_edges.insert(endpoint_keys, LineSegment { from: segment[0], to: segment[1] });
            }
        }
    }
    // Orient each edge so that the interior is to its left.
    link_edges_into_rings(boundary_edges.into_values().map(|edge| {
        let point_to_left = edge.interpolate(0.5) + edge.direction().perp().normalize() * 10.0 * ON_EDGE_EPSILON;
        if edge_index.contains_point(point_to_left) { edge } else { LineSegment { from: edge.to, to: edge.from } }
    }))
}

/// Converts `vertex` to a key that can be sorted and compared exactly.
fn to_vertex_key(vertex: DVec2) -> [u64; 2] {
    // Adding 0.0 maps -0.0 to 0.0, so both get the same key.
    (vertex + 0.0).to_array().map(f64::to_bits)
}

/// Returns the endpoints of `edge` and the vertices on it, in order. Fails if another edge crosses `edge`.
fn collect_vertices_on_edge(edge: &LineSegment, edge_index: &EdgeIndex) -> Result<Vec<DVec2>, ShapeError> {
    let classify_side = |line: &LineSegment, point: DVec2| {
        let distance = line.direction().normalize().perp_dot(point - line.from);
        i8::from(distance > ON_EDGE_EPSILON) - i8::from(distance < -ON_EDGE_EPSILON)
    };
    let straddles = |a: &LineSegment, b: &LineSegment| classify_side(a, b.from) * classify_side(a, b.to) < 0;
    let project_onto_edge = |point: DVec2| edge.direction().dot(point - edge.from);

    let mut vertices = vec![edge.from, edge.to];
    let mut intersection_point = None;
    edge_index.for_each_candidate(Bounds::from_segment(edge), |other_edge| {
        if straddles(edge, other_edge) && straddles(other_edge, edge) {
            intersection_point = Some(edge.interpolate(edge.intersect(other_edge).fraction_along_first()));
        } else if classify_side(edge, other_edge.from) == 0
            && (0.0..project_onto_edge(edge.to)).contains(&project_onto_edge(other_edge.from))
        {
            vertices.push(other_edge.from);
        }
    });
    vertices.sort_by(|&a, &b| project_onto_edge(a).total_cmp(&project_onto_edge(b)));
    vertices.dedup();
    intersection_point.map_or(Ok(vertices), |point| Err(ShapeError::SelfIntersection(point)))
}

/// Links `edges` into rings, taking the sharpest left turn at a vertex with several outgoing edges.
fn link_edges_into_rings(edges: impl Iterator<Item = LineSegment>) -> Result<Vec<Vec<DVec2>>, ShapeError> {
    let mut edges: Vec<_> = edges.collect();
    edges.sort_by_key(|edge| to_vertex_key(edge.from));
    let find_next_edge = |edge: &LineSegment| {
        let first_candidate_index =
            edges.partition_point(|candidate| to_vertex_key(candidate.from) < to_vertex_key(edge.to));
        let compute_exterior_angle = |&candidate: &usize| {
            let (incoming_direction, outgoing_direction) = (edge.direction(), edges[candidate].direction());
            incoming_direction.perp_dot(outgoing_direction).atan2(incoming_direction.dot(outgoing_direction))
        };
        (first_candidate_index..edges.len())
            .take_while(|&candidate| edges[candidate].from == edge.to)
            .max_by(|a, b| compute_exterior_angle(a).total_cmp(&compute_exterior_angle(b)))
            // An edge lacks a successor only if edges cross within rounding error of a vertex.
            .ok_or(ShapeError::SelfIntersection(edge.to))
    };

    let mut rings = Vec::new();
    let mut is_visited = vec![false; edges.len()];
    for mut edge_index in 0..edges.len() {
        let mut ring = Vec::new();
        // Follow the edges, marking each as visited, until one is already visited.
        while !std::mem::replace(&mut is_visited[edge_index], true) {
            ring.push(edges[edge_index].from);
            edge_index = find_next_edge(&edges[edge_index])?;
        }
        if ring.len() >= 3 {
            rings.push(ring);
        }
    }
    if rings.is_empty() { Err(ShapeError::ZeroArea) } else { Ok(rings) }
}
