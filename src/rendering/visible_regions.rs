//! Finds an image's non-transparent regions. Without a GPU, a transparent pixel costs as much to draw as any other.

use std::sync::{Arc, Weak};

use bevy::prelude::*;
use image::RgbaImage;

/// The number of grid cells per axis into which an image is divided.
const CELLS_PER_SIDE: u32 = 32;
/// Above this coverage, drawing the regions separately is slower than drawing the entire image.
const MAX_COVERAGE_FRACTION: f32 = 0.8;

/// Caches the visible regions of each queried image for as long as the image exists.
#[derive(Default)]
pub(super) struct VisibleRegionCache(Vec<(Weak<RgbaImage>, Arc<[Rect]>)>);

impl VisibleRegionCache {
    /// Returns disjoint rectangles that cover every non-transparent pixel of `pixels`.
    pub fn get_or_compute(&mut self, pixels: &Arc<RgbaImage>) -> Arc<[Rect]> {
        if let Some((_, regions)) = self.0.iter().find(|(cached_image, _)| cached_image.as_ptr() == Arc::as_ptr(pixels))
        {
            return regions.clone();
        }
        self.0.retain(|(cached_image, _)| cached_image.strong_count() > 0);
        let regions: Arc<[Rect]> = find_visible_regions(pixels).into();
        self.0.push((Arc::downgrade(pixels), regions.clone()));
        regions
    }
}

/// Returns the bounding box of the visible pixels in each cell, merging boxes that touch within a row of cells.
fn find_visible_regions(pixels: &RgbaImage) -> Vec<Rect> {
    let size = UVec2::from(pixels.dimensions());
    let cell_size = size.map(|side_length| side_length.div_ceil(CELLS_PER_SIDE));
    let mut rows = vec![[URect::EMPTY; CELLS_PER_SIDE as usize]; CELLS_PER_SIDE as usize];
    for (x, y, _) in pixels.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0) {
        let cell_bounds = &mut rows[(y / cell_size.y) as usize][(x / cell_size.x) as usize];
        *cell_bounds = cell_bounds.union(URect::new(x, y, x + 1, y + 1));
    }
    let runs = rows.iter().flat_map(|row| row.chunk_by(|left, right| left.max.x == right.min.x));
    let merged_regions =
        runs.map(|run| run.iter().fold(URect::EMPTY, |region, &cell_bounds| region.union(cell_bounds)));
    let regions: Vec<_> = merged_regions.filter(|region| !region.is_empty()).map(|region| region.as_rect()).collect();

    let covered_area: f32 = regions.iter().map(|region| region.size().element_product()).sum();
    let is_dense = covered_area > MAX_COVERAGE_FRACTION * size.element_product() as f32;
    if is_dense { vec![Rect::from_corners(Vec2::ZERO, size.as_vec2())] } else { regions }
}
