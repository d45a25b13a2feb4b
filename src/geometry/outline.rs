//! Traces the boundary of an image's solid pixels.

use bevy::math::{DVec2, IVec2, UVec2};

use super::{pixel_mask::PixelMask, shape::Shape};

/// The outline of an image's solid pixels.
#[derive(Debug)]
pub struct TracedOutline {
    /// The rings, in pixels from the image's top left, for an even-odd fill. Pixels that touch only
    /// diagonally are not connected.
    pub rings: Vec<Vec<IVec2>>,
    image_size: UVec2,
}

impl TracedOutline {
    /// Traces an image of `size` pixels. `is_solid` takes x and y, measured from the top left.
    pub fn new(size: UVec2, is_solid: impl Fn(u32, u32) -> bool) -> Self {
        let pixels: Vec<_> = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).collect();
        Self::from_mask(&PixelMask::new(size, &pixels, |&(x, y)| is_solid(x, y)))
    }

    /// Traces the set pixels of `mask`.
    pub fn from_mask(mask: &PixelMask) -> Self {
        let size = mask.size();
        let mut rings = Vec::new();
        let mut visited_top_edges = PixelMask::empty(size);
        // Start a ring at each top boundary edge of a solid pixel that no ring has visited yet.
        for y in 0..size.y as i32 {
            for start in mask.iter_top_edges(y).map(|x| IVec2::new(x, y)) {
                if !visited_top_edges.is_set(start) {
                    rings.push(trace_ring(start, mask, &mut visited_top_edges));
                }
            }
        }
        Self { rings, image_size: size }
    }

    /// Returns the total number of vertices in all rings.
    pub fn vertex_count(&self) -> usize {
        self.rings.iter().map(Vec::len).sum()
    }

    /// Converts the outline to a [`Shape`] with its origin at the image's centre and y pointing up.
    pub fn to_shape(&self) -> Shape {
        let to_local = |vertex: &IVec2| (vertex.as_dvec2() - self.image_size.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0);
        Shape::from_normalized_rings(self.rings.iter().map(|ring| ring.iter().rev().map(to_local).collect()))
    }
}

/// Traces the ring that includes the top edge of the pixel at `start`.
fn trace_ring(start: IVec2, mask: &PixelMask, visited_top_edges: &mut PixelMask) -> Vec<IVec2> {
    let mut ring = Vec::new();
    let (mut vertex, mut direction) = (start, IVec2::X);
    loop {
        if direction == IVec2::X {
            visited_top_edges.set_pixel(vertex);
        }
        vertex += direction;
        // The two pixels ahead of `vertex` determine whether the boundary continues inward, outward or straight.
        let is_solid_ahead =
            |side_direction: IVec2| mask.is_set(vertex + (direction + side_direction).min(IVec2::ZERO));
        let inward_direction = direction.perp();
        let next_direction = match (is_solid_ahead(inward_direction), is_solid_ahead(-inward_direction)) {
            (false, _) => inward_direction,
            (true, true) => -inward_direction,
            (true, false) => direction,
        };
        if next_direction != direction {
            ring.push(vertex);
        }
        direction = next_direction;
        if (vertex, direction) == (start, IVec2::X) {
            break;
        }
    }
    // The start vertex was pushed last.
    ring.rotate_right(1);
    ring
}
