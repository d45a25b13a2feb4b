//! Finds the first overlap of a shape that moves in a straight line (the mover) with a static one (the target).

use bevy::math::{Affine2, DAffine2, DVec2, Vec2};

use super::{
    edge_index::EdgeChunk,
    line_segment::{LineIntersection, LineSegment},
    set_bits::SetBits,
    shape::Shape,
    simd::EdgeX4,
};

/// An offset of about 1e-8 px, far below `SHRINK_EPSILON`, in a direction that no real edge has. All shapes are
/// shrunk equally, so overlapping ones can still have collinear edges or coincident vertices; this removes both.
const PERTURBATION: DVec2 = DVec2::new(std::f64::consts::PI * 1e-8, std::f64::consts::SQRT_2 * 1e-8);

/// The first contact of two shapes, in the target's local space.
#[derive(Clone, Copy)]
pub(super) struct LocalContact {
    pub time: f64,
    pub point: DVec2,
    /// The direction of the surface at `point`, with the target's interior to its left.
    pub tangent: DVec2,
}

/// Finds the first contact with `target` as `mover` moves by `displacement` from the pose `mover_to_target`.
#[inline(always)]
pub(super) fn find_first_local_contact(
    mover: &Shape,
    mut mover_to_target: DAffine2,
    displacement: DVec2,
    target: &Shape,
) -> Option<LocalContact> {
    mover_to_target.translation += PERTURBATION;
    let mover_to_target_f32 = mover_to_target.as_affine2();
    let create_initial_contact =
        |point: DVec2| LocalContact { time: 0.0, point, tangent: (point - target.bounds.centre().as_dvec2()).perp() };

    // Most initial overlaps are detected by a sample vertex that is well inside the target.
    let (first_island, other_islands) = mover.islands.split_first()?;
    let sample_vertices = first_island.sample_vertices.transformed(&mover_to_target_f32);
    let classification = target.containment_grid.classify_points(sample_vertices);
    if classification.inside_mask != 0 {
        let lane = classification.inside_mask.trailing_zeros() as usize % 4;
        return Some(create_initial_contact(DVec2::new(
            sample_vertices.x[lane].into(),
            sample_vertices.y[lane].into(),
        )));
    }

    let displacement_f32 = displacement.as_vec2();
    let query_bounds = mover.bounds.transformed(&mover_to_target_f32).extend_by_displacement(displacement_f32);
    let mut sweep =
        LinearSweep { mover_to_target, displacement, mover_to_target_f32, displacement_f32, earliest_contact: None };
    let initial_contact = target.edge_index.find_map_chunks(
        query_bounds,
        #[inline(always)]
        |target_chunk| {
            let candidates = target_chunk.bounds_block.find_candidates(query_bounds);
            let intersection = match &mover.edge_index.chunks[..] {
                _ if candidates.0 == 0 => None,
                // A mover with at most four edges, such as a shot, is too small to benefit from its edge index.
                [mover_chunk] if mover_chunk.simd_edges.len() == 1 => {
                    sweep.test_simd_edges(mover_chunk, 0, target_chunk, |_| candidates)
                }
                _ => sweep.test_edge_chunk(mover, target_chunk),
            };
            // If no edges intersect, the shapes overlap at time 0 only if an island of one is fully inside the other.
            intersection.or_else(|| {
                let mut vertices = SetBits(candidates.0 & target_chunk.island_start_mask)
                    .map(|target_edge_index| target_chunk.edges[target_edge_index].from);
                vertices
                    .find(|&vertex| mover.contains(mover_to_target.inverse().transform_point2(vertex)))
                    .map(create_initial_contact)
            })
        },
    );
    // A sample vertex outside the target proves that the mover's first island is not fully inside it.
    let untested_islands = if classification.is_any_outside { other_islands } else { &mover.islands };
    let mut vertices = untested_islands.iter().map(|island| mover_to_target.transform_point2(island.first_vertex));
    initial_contact
        .or_else(|| vertices.find(|&vertex| target.contains(vertex)).map(create_initial_contact))
        .or(sweep.earliest_contact)
}

/// The mover's pose and motion: in `f64` for the exact tests, and in `f32` for rejecting candidates.
struct LinearSweep {
    mover_to_target: DAffine2,
    displacement: DVec2,
    mover_to_target_f32: Affine2,
    displacement_f32: Vec2,
    earliest_contact: Option<LocalContact>,
}

impl LinearSweep {
    /// Tests the edges of `mover` that come near `target_chunk`.
    fn test_edge_chunk(&mut self, mover: &Shape, target_chunk: &EdgeChunk) -> Option<LocalContact> {
        let displacement = self.displacement_f32;
        let query_bounds = target_chunk
            .bounds_block
            .quantizer
            .bounds
            .extend_by_displacement(-displacement)
            .transformed(&self.mover_to_target_f32.inverse());
        let find_candidates = |simd_edges: &EdgeX4| {
            target_chunk.bounds_block.find_candidates(simd_edges.bounds().extend_by_displacement(displacement))
        };
        mover.edge_index.find_map_chunks(
            query_bounds,
            #[inline(always)]
            |mover_chunk| {
                mover_chunk
                    .find_simd_candidates(query_bounds)
                    .find_map(|simd_index| self.test_simd_edges(mover_chunk, simd_index, target_chunk, find_candidates))
            },
        )
    }

    /// Tests the four mover edges at `simd_index` against the nearby edges of `target_chunk`.
    #[inline(always)]
    fn test_simd_edges(
        &mut self,
        mover_chunk: &EdgeChunk,
        simd_index: usize,
        target_chunk: &EdgeChunk,
        find_candidates: impl Fn(&EdgeX4) -> SetBits,
    ) -> Option<LocalContact> {
        let simd_edges = mover_chunk.simd_edges[simd_index].transformed(&self.mover_to_target_f32);
        let mut candidates = find_candidates(&simd_edges);
        // Filtering a batch of target edges without branching is faster than testing each one immediately.
        while candidates.0 != 0 {
            let (mut target_edge_indices, mut pair_mask) = ([0; 16], 0);
            for (batch_index, target_edge_index) in (0..target_edge_indices.len()).zip(&mut candidates) {
                target_edge_indices[batch_index] = target_edge_index as u8;
                pair_mask |= simd_edges
                    .find_candidate_lanes(&target_chunk.edges_f32[target_edge_index], self.displacement_f32)
                    .0
                    << (4 * batch_index);
            }
            for pair_index in SetBits(pair_mask) {
                let mover_edge = &mover_chunk.edges[(4 * simd_index + pair_index % 4).min(mover_chunk.edges.len() - 1)];
                if let intersection @ Some(_) = self.test_edge_pair(
                    &mover_edge.transformed(&self.mover_to_target),
                    &target_chunk.edges[usize::from(target_edge_indices[pair_index / 4])],
                ) {
                    return intersection;
                }
            }
        }
        None
    }

    /// Returns a contact if the edges intersect at time 0; otherwise updates `earliest_contacts`. A later contact is
    /// always a vertex of one shape reaching an edge of the other, so each vertex's path is tested as a line segment.
    #[inline(always)]
    fn test_edge_pair(&mut self, mover_edge: &LineSegment, target_edge: &LineSegment) -> Option<LocalContact> {
        let initial_intersection = mover_edge.intersect(target_edge);
        if initial_intersection.is_within_segments() {
            return Some(LocalContact {
                time: 0.0,
                point: mover_edge.interpolate(initial_intersection.fraction_along_first()),
                tangent: target_edge.direction(),
            });
        }
        let vertex_path = LineSegment::from_displacement(mover_edge.from, self.displacement);
        if let Some(time) = self.find_earlier_time(vertex_path.intersect(target_edge)) {
            self.earliest_contact =
                Some(LocalContact { time, point: vertex_path.interpolate(time), tangent: target_edge.direction() });
        }
        let target_vertex_path = LineSegment::from_displacement(target_edge.from, -self.displacement);
        if let Some(time) = self.find_earlier_time(target_vertex_path.intersect(mover_edge)) {
            let tangent = mover_edge.direction() * -self.mover_to_target.matrix2.determinant().signum();
            self.earliest_contact = Some(LocalContact { time, point: target_edge.from, tangent });
        }
        None
    }

    /// Returns the time of a vertex path's `intersection` with an edge, if it is a contact and the earliest so far.
    #[inline(always)]
    fn find_earlier_time(&self, intersection: LineIntersection) -> Option<f64> {
        let time = intersection.is_within_segments().then(|| intersection.fraction_along_first())?;
        self.earliest_contact.is_none_or(|earliest| time < earliest.time).then_some(time)
    }
}
