//! Connected-component labelling of an image's solid pixels.

use std::ops::Range;

use bevy::math::{URect, UVec2, Vec2};

use super::pixel_mask::PixelMask;

/// A horizontal run of adjacent pixels.
#[derive(Debug, Clone)]
pub struct PixelRun {
    /// The row, counted from the top.
    pub y: u32,
    /// The columns, counted from the left.
    pub x_range: Range<u32>,
}

/// An 8-connected region of solid pixels: diagonal neighbours are connected.
#[derive(Debug, Default)]
pub struct PixelRegion {
    /// The region's runs, from top to bottom.
    pub runs: Vec<PixelRun>,
}

impl PixelRun {
    /// Returns the rectangle that the run covers.
    pub fn to_rect(&self) -> URect {
        URect::new(self.x_range.start, self.y, self.x_range.end, self.y + 1)
    }
}

impl PixelRegion {
    /// Returns the connected regions of `mask`, in row-major order of their first pixels.
    pub fn find_connected_regions(mask: &PixelMask) -> Vec<Self> {
        let mut runs = Vec::new();
        // Union-find: the parent of a run is an earlier run of the same region, or the run itself for a root.
        let mut parent_indices = Vec::new();
        let mut previous_row_cursor = 0;
        for y in 0..mask.size().y {
            let row_start_index = runs.len();
            let mut run_boundaries = mask.iter_run_boundaries(y as i32);
            while let (Some(start), Some(end)) = (run_boundaries.next(), run_boundaries.next()) {
                runs.push(PixelRun { y, x_range: start as u32..end as u32 });
            }
            parent_indices.extend(row_start_index..runs.len());
            for run_index in row_start_index..runs.len() {
                let x_range = &runs[run_index].x_range;
                previous_row_cursor += runs[previous_row_cursor..row_start_index]
                    .iter()
                    .take_while(|other_run| other_run.x_range.end < x_range.start)
                    .count();
                for other_index in (previous_row_cursor..row_start_index)
                    .take_while(|&other_index| runs[other_index].x_range.start <= x_range.end)
                {
                    let (run_root, other_root) = (
                        find_root_run(run_index, &mut parent_indices),
                        find_root_run(other_index, &mut parent_indices),
                    );
                    parent_indices[run_root.max(other_root)] = run_root.min(other_root);
                }
            }
            previous_row_cursor = row_start_index;
        }

        let mut regions: Vec<Self> = Vec::new();
        let mut region_index_by_run = vec![0; runs.len()];
        for (index, run) in runs.into_iter().enumerate() {
            if parent_indices[index] == index {
                region_index_by_run[index] = regions.len();
                regions.push(Self::default());
            } else {
                region_index_by_run[index] = region_index_by_run[parent_indices[index]];
            }
            regions[region_index_by_run[index]].runs.push(run);
        }
        regions
    }

    /// Returns the number of pixels in the region.
    pub fn pixel_count(&self) -> u32 {
        self.runs.iter().map(|run| run.x_range.end - run.x_range.start).sum()
    }

    /// Returns the smallest rectangle that contains the region.
    pub fn bounding_rect(&self) -> URect {
        self.runs.iter().fold(URect::EMPTY, |bounding_rect, run| bounding_rect.union(run.to_rect()))
    }

    /// Returns the coordinates of each pixel, measured from the image's top left.
    pub fn pixels(&self) -> impl Iterator<Item = UVec2> {
        self.runs.iter().flat_map(|run| run.x_range.clone().map(|x| UVec2::new(x, run.y)))
    }
}

/// Finds the region that is nearest to a point, in time that does not grow with the number of regions.
pub struct RegionLocator<'a> {
    /// The runs of each row from left to right, each with the index of its region.
    rows: Vec<Vec<(&'a Range<u32>, usize)>>,
}

impl<'a> RegionLocator<'a> {
    /// Indexes `regions`, which must not overlap.
    pub fn new(regions: &'a [PixelRegion]) -> Self {
        let mut rows = Vec::new();
        for (region_index, region) in regions.iter().enumerate() {
            for run in &region.runs {
                rows.resize_with(rows.len().max(run.y as usize + 1), Vec::new);
                rows[run.y as usize].push((&run.x_range, region_index));
            }
        }
        rows.iter_mut().for_each(|row| row.sort_unstable_by_key(|(x_range, _)| x_range.start));
        Self { rows }
    }

    /// Returns the index of the region with the pixel centre nearest to `point`, in pixels from the image's top left.
    /// The lower index wins a tie.
    pub fn find_nearest_region(&self, point: Vec2) -> Option<usize> {
        let mut nearest: Option<(f32, usize)> = None;
        let mut search_row = |y: usize| {
            if nearest.is_some_and(|(distance, _)| (y as f32 + 0.5 - point.y).abs() > distance) {
                return false;
            }
            let row = &self.rows[y];
            let right_index = row.partition_point(|(x_range, _)| x_range.start as f32 <= point.x);
            for &(x_range, region_index) in row[right_index.saturating_sub(1)..].iter().take(2) {
                let x = point.x.floor().clamp(x_range.start as f32, (x_range.end - 1) as f32);
                let candidate = ((Vec2::new(x, y as f32) + 0.5).distance(point), region_index);
                nearest = nearest.filter(|&nearest| nearest < candidate).or(Some(candidate));
            }
            true
        };
        // Search the rows outward from `point`, until they are farther away than the nearest pixel.
        let middle_y = (point.y as usize).min(self.rows.len());
        (middle_y..self.rows.len()).all(&mut search_row);
        (0..middle_y).rev().all(&mut search_row);
        nearest.map(|(_, region_index)| region_index)
    }
}

/// Returns the union-find root of `run_index`, which is its region's first run. Applies path halving.
fn find_root_run(mut run_index: usize, parent_indices: &mut [usize]) -> usize {
    while parent_indices[run_index] != run_index {
        parent_indices[run_index] = parent_indices[parent_indices[run_index]];
        run_index = parent_indices[run_index];
    }
    run_index
}
