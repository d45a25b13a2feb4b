//! The broad phase: finds the pairs of a source and a target whose bounds overlap.

use bevy::math::{UVec2, UVec4, Vec4, Vec4Swizzles};

use super::{bounds::Bounds, quantizer::round_clamped, set_bits::SetBits};

/// Padding below and to the left of a target's bounds, in cells. A source of up to this size then needs to
/// query only one cell.
const TARGET_PADDING_CELLS: f32 = 0.75;

/// Number of cell entries that are tested together without branching.
const BATCH_SIZE: usize = 4;

/// Number of sources that are looked up together: one per bit of a mask.
const CHUNK_SIZE: usize = u64::BITS as usize;

/// Up to this many targets, testing them all is faster than visiting cells.
const MAX_SCANNED_TARGETS: usize = 32;

/// For up to this many sources, testing all targets is faster than sorting them into cells.
const MAX_SCANNING_SOURCES: u32 = 8;

/// Max number of overlapping pairs per tick; only thousands of colliders at one position exceed it.
/// Past this limit a grid stops searching, which bounds its memory use.
pub const MAX_BROAD_PHASE_PAIRS: usize = 2_000_000;

/// A uniform grid of targets, refilled each tick without reallocating. Sources query it but are not stored in it.
///
/// Cell coordinates wrap around, so the grid's size depends on the number of targets and not on their spread.
pub struct SpatialGrid<T> {
    targets: Vec<T>,
    /// The bounds of each element of `targets`.
    target_bounds: Vec<Bounds>,
    /// The union of `target_bounds`.
    total_bounds: Bounds,
    /// Whether the cells are up to date. Sorting is deferred until a source overlaps `total_bounds`.
    is_sorted: bool,
    layout: CellLayout,
    /// The index in `cell_entries` of each cell's first entry.
    cell_offsets: Vec<u32>,
    /// Indices into `targets`, grouped by cell.
    cell_entries: Vec<u32>,
}

/// Maps positions to the cells of a square grid that wraps on both axes.
#[derive(Default, Clone, Copy)]
struct CellLayout {
    /// The lower left corner of the first cell, as `(x, y, x, y)` to offset both corners of a box at once.
    origin: Vec4,
    /// The reciprocal of the cell size.
    cells_per_pixel: f32,
    /// The number of cells on each axis: a power of two.
    cells_per_side: u32,
}

impl<T> Default for SpatialGrid<T> {
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            total_bounds: Bounds::EMPTY,
            is_sorted: false,
            layout: CellLayout::default(),
            cell_offsets: Vec::new(),
            target_bounds: Vec::new(),
            cell_entries: Vec::new(),
        }
    }
}

impl<T: Copy> SpatialGrid<T> {
    /// Removes all targets, keeping the allocations.
    pub fn clear(&mut self) {
        self.targets.clear();
        self.target_bounds.clear();
        self.total_bounds = Bounds::EMPTY;
        self.is_sorted = false;
    }

    /// Adds `target`. Insert all targets before the first search. Non-finite `bounds` are
    /// ignored, because they would corrupt the cell layout.
    pub fn insert(&mut self, bounds: Bounds, target: T) {
        if bounds.is_finite() {
            self.targets.push(target);
            self.target_bounds.push(bounds);
            self.total_bounds = self.total_bounds.union(bounds);
            self.is_sorted = false;
        }
    }

    /// Appends `(index, target)` to `pairs` for each target that `sources[index]` overlaps. It stops early once `pairs`
    /// is longer than [`MAX_BROAD_PHASE_PAIRS`].
    pub fn find_pairs(&mut self, sources: &[Bounds], pairs: &mut Vec<(u32, T)>) {
        for (first_index, chunk) in (0..).step_by(CHUNK_SIZE).zip(sources.chunks(CHUNK_SIZE)) {
            let is_in_range = |bounds: &Bounds| u64::from(bounds.overlaps(self.total_bounds));
            let in_range_mask = chunk.iter().rev().fold(0, |mask, bounds| mask << 1 | is_in_range(bounds));
            if in_range_mask == 0 || pairs.len() > MAX_BROAD_PHASE_PAIRS {
                continue;
            }
            let mut visit = |index: usize, target: T| pairs.push((first_index + index as u32, target));
            if !self.is_sorted && sources.len() <= CHUNK_SIZE && in_range_mask.count_ones() <= MAX_SCANNING_SOURCES {
                SetBits(in_range_mask)
                    .for_each(|index| self.for_each_overlap(chunk[index], |target| visit(index, target)));
            } else {
                self.sort_into_cells();
                self.find_chunk_pairs(chunk, in_range_mask, visit);
            }
        }
    }

    /// Visits the pairs of the sources of `chunk` that have a bit in `source_mask`. Each dependent load has a short,
    /// branch-free loop of its own, so that the processor waits for the memory of many sources at once.
    #[inline(always)]
    fn find_chunk_pairs(&self, chunk: &[Bounds], source_mask: u64, mut visit: impl FnMut(usize, T)) {
        let (mut entry_ranges, mut large_source_mask, mut pending_mask) = ([(0, 0); CHUNK_SIZE], 0, 0);
        for index in SetBits(source_mask) {
            let (first_cell, last_cell) = self.layout.compute_source_cell_range(chunk[index]);
            let cell_index = self.layout.compute_cell_index(first_cell);
            let (start, end) = (self.cell_offsets[cell_index], self.cell_offsets[cell_index + 1]);
            entry_ranges[index] = (start, end);
            pending_mask |= u64::from(end > start) << index;
            large_source_mask |= u64::from(last_cell != first_cell) << index;
        }
        for index in SetBits(large_source_mask) {
            self.for_each_overlap(chunk[index], |target| visit(index, target));
        }
        pending_mask &= !large_source_mask;
        let (mut batches, mut batch_masks) = ([[0; BATCH_SIZE]; CHUNK_SIZE], [0; CHUNK_SIZE]);
        while pending_mask != 0 {
            SetBits(pending_mask).for_each(|index| batches[index] = self.get_batch(entry_ranges[index].0));
            let mut overlap_mask = 0;
            for index in SetBits(std::mem::take(&mut pending_mask)) {
                let (start, end) = entry_ranges[index];
                batch_masks[index] =
                    self.test_batch(batches[index], end - start, |target_bounds| target_bounds.overlaps(chunk[index]));
                overlap_mask |= u64::from(batch_masks[index] != 0) << index;
                pending_mask |= u64::from(end - start > BATCH_SIZE as u32) << index;
                entry_ranges[index].0 += BATCH_SIZE as u32;
            }
            for index in SetBits(overlap_mask) {
                self.visit_batch(batches[index], batch_masks[index], |target| visit(index, target));
            }
        }
    }

    /// Makes [`Self::for_each_overlap`] fast. Call it after the last insertion.
    pub fn prepare_for_queries(&mut self) {
        if self.targets.len() > MAX_SCANNED_TARGETS {
            self.sort_into_cells();
        }
    }

    /// Visits each target that `bounds` overlaps, once. It tests all targets unless they have been sorted into cells.
    #[inline]
    pub fn for_each_overlap(&self, bounds: Bounds, mut visit: impl FnMut(T)) {
        if !bounds.overlaps(self.total_bounds) {
            return;
        }
        if !self.is_sorted || self.targets.len() <= MAX_SCANNED_TARGETS {
            let targets = self.target_bounds.iter().zip(&self.targets);
            targets.filter(|(target_bounds, _)| target_bounds.overlaps(bounds)).for_each(|(_, &target)| visit(target));
            return;
        }
        let layout = self.layout;
        let (first_cell, last_cell) = layout.compute_source_cell_range(bounds);
        layout.for_each_cell(first_cell, last_cell, |cell_index| {
            // Report a pair only from the first cell that both boxes cover, to avoid duplicates.
            let is_first_cell = |target_bounds| {
                first_cell == last_cell
                    || layout.compute_cell_index(layout.compute_target_cell_range(target_bounds).0.max(first_cell))
                        == cell_index
            };
            let end = self.cell_offsets[cell_index + 1];
            for start in (self.cell_offsets[cell_index]..end).step_by(BATCH_SIZE) {
                let batch = self.get_batch(start);
                let batch_mask = self.test_batch(batch, end - start, |target_bounds| {
                    target_bounds.overlaps(bounds) & is_first_cell(target_bounds)
                });
                self.visit_batch(batch, batch_mask, &mut visit);
            }
        });
    }

    /// Returns the target indices from `cell_entries[start]` on. Some may belong to the next cell.
    #[inline(always)]
    fn get_batch(&self, start: u32) -> [u32; BATCH_SIZE] {
        *self.cell_entries[start as usize..].first_chunk().expect("`cell_entries` is padded")
    }

    /// Returns a bit for each of the first `entry_count` targets of `batch` whose bounds `is_match` accepts.
    #[inline(always)]
    fn test_batch(&self, batch: [u32; BATCH_SIZE], entry_count: u32, is_match: impl Fn(Bounds) -> bool) -> u32 {
        let compute_bit = |offset: usize| u32::from(is_match(self.target_bounds[batch[offset] as usize])) << offset;
        (0..BATCH_SIZE).map(compute_bit).sum::<u32>() & !(u32::MAX << entry_count.min(BATCH_SIZE as u32))
    }

    #[inline(always)]
    fn visit_batch(&self, batch: [u32; BATCH_SIZE], batch_mask: u32, mut visit: impl FnMut(T)) {
        SetBits(batch_mask.into()).for_each(|offset| visit(self.targets[batch[offset] as usize]));
    }

    /// Counting-sorts the targets into cells of about the mean target size, unless they are sorted already.
    fn sort_into_cells(&mut self) {
        if self.is_sorted {
            return;
        }
        let target_count = self.targets.len();
        let total_size: f32 = self.target_bounds.iter().map(|bounds| bounds.size().max_element()).sum();
        let origin = Vec4::from((self.total_bounds.min(), self.total_bounds.min()));
        let layout = CellLayout {
            origin,
            cells_per_pixel: target_count as f32 / total_size.max(1e-3),
            cells_per_side: (3 * target_count.isqrt() as u32).next_power_of_two(),
        };

        self.cell_offsets.clear();
        self.cell_offsets.resize((layout.cells_per_side * layout.cells_per_side) as usize + 1, 0);
        for (first_cell, last_cell) in self.target_bounds.iter().map(|&bounds| layout.compute_target_cell_range(bounds))
        {
            layout.for_each_cell(first_cell, last_cell, |cell_index| self.cell_offsets[cell_index] += 1);
        }
        // The prefix sum gives each cell's end offset. Filling a cell backward decrements that to its start offset.
        let mut entry_count = 0;
        for cell_offset in &mut self.cell_offsets {
            entry_count += *cell_offset;
            *cell_offset = entry_count;
        }
        // Pad by `BATCH_SIZE`, because the last cell's batch may read past the final entry.
        self.cell_entries.clear();
        self.cell_entries.resize(entry_count as usize + BATCH_SIZE, 0);
        for (target_index, (first_cell, last_cell)) in
            (0..).zip(self.target_bounds.iter().map(|&bounds| layout.compute_target_cell_range(bounds)))
        {
            layout.for_each_cell(first_cell, last_cell, |cell_index| {
                self.cell_offsets[cell_index] -= 1;
                self.cell_entries[self.cell_offsets[cell_index] as usize] = target_index;
            });
        }
        (self.layout, self.is_sorted) = (layout, true);
    }
}

impl CellLayout {
    /// Returns the first and last cells of a target's `bounds`, including `TARGET_PADDING_CELLS`.
    #[inline]
    fn compute_target_cell_range(self, bounds: Bounds) -> (UVec2, UVec2) {
        self.compute_cell_range(bounds, Vec4::new(TARGET_PADDING_CELLS, TARGET_PADDING_CELLS, 0.0, 0.0))
    }

    /// Returns the first and last cells that a source with `bounds` must query.
    #[inline]
    fn compute_source_cell_range(self, bounds: Bounds) -> (UVec2, UVec2) {
        let padding_cells = Vec4::new(0.0, 0.0, TARGET_PADDING_CELLS, TARGET_PADDING_CELLS);
        let (first_cell, last_cell) = self.compute_cell_range(bounds, padding_cells);
        (first_cell, last_cell.max(first_cell))
    }

    /// Returns the cells of the min and max corners of `bounds`, after subtracting `padding_cells`.
    #[inline]
    fn compute_cell_range(self, bounds: Bounds, padding_cells: Vec4) -> (UVec2, UVec2) {
        let corners = bounds.0 * Vec4::new(1.0, 1.0, -1.0, -1.0);
        let cell_coordinates = UVec4::from_array(round_clamped(
            (corners - self.origin) * self.cells_per_pixel - padding_cells,
            (1 << 22) as f32,
        ));
        (cell_coordinates.xy(), cell_coordinates.zw())
    }

    #[inline]
    fn compute_cell_index(self, cell: UVec2) -> usize {
        ((cell.y & (self.cells_per_side - 1)) * self.cells_per_side + (cell.x & (self.cells_per_side - 1))) as usize
    }

    /// Calls `visit` once per cell index in the range, even if the range wraps around the whole grid.
    #[inline(always)]
    fn for_each_cell(self, first_cell: UVec2, last_cell: UVec2, mut visit: impl FnMut(usize)) {
        let end_cell = (last_cell + 1).min(first_cell + self.cells_per_side);
        for y in first_cell.y..end_cell.y {
            for x in first_cell.x..end_cell.x {
                visit(self.compute_cell_index(UVec2::new(x, y)));
            }
        }
    }
}
