//! A spatial index that finds the edges near a query box.

use bevy::math::{DVec2, Vec2, Vec4Swizzles};

use super::{
    bounds::Bounds,
    line_segment::LineSegment,
    quantizer::{GridQuantizer, STRIP_COUNT},
    set_bits::SetBits,
    simd::EdgeX4,
};

/// Max number of boxes in a [`BoundsBlock`]: one per bit of a `u64` mask.
const BLOCK_SIZE: usize = u64::BITS as usize;

/// Up to 64 boxes, indexed so that four branchless table lookups find those near a query box.
#[derive(Debug)]
pub(super) struct BoundsBlock {
    pub quantizer: GridQuantizer,
    /// Per side of a query and per strip index of that side, the mask of the boxes that do not lie beyond it.
    overlap_masks: [[u64; STRIP_COUNT]; 4],
}

impl BoundsBlock {
    fn new(boxes: impl Iterator<Item = Bounds> + Clone) -> Self {
        let (quantizer, mut overlap_masks) =
            (GridQuantizer::from_bounds(boxes.clone().collect()), [[0; STRIP_COUNT]; 4]);
        for (bit_index, bounds) in boxes.enumerate() {
            for (side, strip_index) in quantizer.quantize_sides(bounds.0).into_iter().enumerate() {
                overlap_masks[side][strip_index] |= 1 << bit_index;
            }
        }
        for side in &mut overlap_masks {
            for strip_index in 1..STRIP_COUNT {
                side[strip_index] |= side[strip_index - 1];
            }
        }
        Self { quantizer, overlap_masks }
    }

    /// Returns the indices of all boxes that overlap `query`, and possibly of some within one strip of it.
    #[inline]
    pub fn find_candidates(&self, query: Bounds) -> SetBits {
        let [max_x_strip, max_y_strip, min_x_strip, min_y_strip] = self.quantizer.quantize_sides(-query.0.zwxy());
        SetBits(
            self.overlap_masks[0][max_x_strip]
                & self.overlap_masks[1][max_y_strip]
                & self.overlap_masks[2][min_x_strip]
                & self.overlap_masks[3][min_y_strip],
        )
    }
}

/// Up to 64 consecutive edges of an outline, which therefore lie close together.
#[derive(Debug)]
pub(super) struct EdgeChunk {
    pub bounds_block: BoundsBlock,
    pub edges: Box<[LineSegment]>,
    /// The endpoints of `edges` in single precision.
    pub edges_f32: Box<[[Vec2; 2]]>,
    /// `edges` in single precision, in groups of four.
    pub simd_edges: Box<[EdgeX4]>,
    /// One bit per edge, set for the first edge of each island.
    pub island_start_mask: u64,
}

impl EdgeChunk {
    fn new(edges: &[LineSegment]) -> Self {
        Self {
            bounds_block: BoundsBlock::new(edges.iter().map(Bounds::from_segment)),
            edges: edges.into(),
            island_start_mask: 0,
            edges_f32: edges.iter().map(|edge| [edge.from.as_vec2(), edge.to.as_vec2()]).collect(),
            simd_edges: edges.chunks(4).map(EdgeX4::new).collect(),
        }
    }

    /// Returns the indices of the elements of `simd_edges` that have an edge near `query`.
    #[inline]
    pub fn find_simd_candidates(&self, query: Bounds) -> impl Iterator<Item = usize> {
        let SetBits(edge_mask) = self.bounds_block.find_candidates(query);
        // OR the four bits of each group into its lowest bit.
        let pair_mask = edge_mask | edge_mask >> 1;
        SetBits((pair_mask | pair_mask >> 2) & 0x1111_1111_1111_1111).map(|edge_index| edge_index / 4)
    }
}

/// A two-level hierarchy: edges grouped into chunks, and chunks grouped into blocks.
#[derive(Debug)]
pub(super) struct EdgeIndex {
    pub chunks: Vec<EdgeChunk>,
    chunk_blocks: Vec<BoundsBlock>,
}

impl EdgeIndex {
    pub fn new(edges: &[LineSegment]) -> Self {
        let chunks: Vec<_> = edges.chunks(BLOCK_SIZE).map(EdgeChunk::new).collect();
        let chunk_blocks = chunks
            .chunks(BLOCK_SIZE)
            .map(|chunks| BoundsBlock::new(chunks.iter().map(|chunk| chunk.bounds_block.quantizer.bounds)))
            .collect();
        Self { chunks, chunk_blocks }
    }

    /// Marks the edges at the indices `island_starts` in `island_start_mask`.
    pub fn with_island_starts(mut self, island_starts: &[usize]) -> Self {
        island_starts.iter().for_each(|edge_index| {
            self.chunks[edge_index / BLOCK_SIZE].island_start_mask |= 1 << (edge_index % BLOCK_SIZE)
        });
        self
    }

    pub fn edges(&self) -> impl Iterator<Item = &LineSegment> {
        self.chunks.iter().flat_map(|chunk| &chunk.edges)
    }

    /// Calls `search_chunk` on the chunks near `query` and returns its first `Some`.
    #[inline(always)]
    pub fn find_map_chunks<T>(
        &self,
        query: Bounds,
        mut search_chunk: impl FnMut(&EdgeChunk) -> Option<T>,
    ) -> Option<T> {
        if let [only_chunk] = &self.chunks[..] {
            return search_chunk(only_chunk);
        }
        for (block_index, block) in self.chunk_blocks.iter().enumerate() {
            for chunk_index in block.find_candidates(query) {
                if let result @ Some(_) = search_chunk(&self.chunks[block_index * BLOCK_SIZE + chunk_index]) {
                    return result;
                }
            }
        }
        None
    }

    #[inline]
    pub fn for_each_candidate(&self, query: Bounds, mut visit: impl FnMut(&LineSegment)) {
        self.find_map_chunks(query, |chunk| {
            chunk.bounds_block.find_candidates(query).for_each(|edge_index| visit(&chunk.edges[edge_index]));
            None::<()>
        });
    }

    /// Returns whether any edge may be near `query`.
    #[inline]
    pub fn has_candidates(&self, query: Bounds) -> bool {
        self.find_map_chunks(query, |chunk| chunk.bounds_block.find_candidates(query).next()).is_some()
    }

    /// Returns whether a ray from `point` crosses an odd number of edges, which means that `point` is inside.
    #[inline]
    pub fn contains_point(&self, point: DVec2) -> bool {
        let ray = Bounds::new(point.as_vec2(), Vec2::new(f32::MAX, point.y as f32));
        let mut is_inside = false;
        self.for_each_candidate(ray, |edge| is_inside ^= edge.is_right_of(point));
        is_inside
    }
}
