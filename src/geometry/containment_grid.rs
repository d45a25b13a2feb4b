//! Precomputed point-in-polygon results for the cells of a coarse grid that are not near any edge.

use super::{
    bounds::{Bounds, ROUNDING_MARGIN},
    line_segment::LineSegment,
    quantizer::{GridQuantizer, STRIP_COUNT},
    simd::PointX4,
};

/// Classifies each cell of a shape's bounds as fully inside, fully outside or unknown.
#[derive(Debug)]
pub(super) struct ContainmentGrid {
    quantizer: GridQuantizer,
    rows: Box<[CellRow; STRIP_COUNT]>,
}

/// One row of cells, with a bit for each column. A cell near an edge is neither inside nor outside.
#[derive(Debug, Clone, Copy)]
struct CellRow {
    inside_mask: u64,
    outside_mask: u64,
}

/// The grid's classification of four points. A point near an edge is neither inside nor outside.
pub(super) struct PointClassification {
    /// One bit per lane, set if that point is known to be inside.
    pub inside_mask: u32,
    pub is_any_outside: bool,
}

impl ContainmentGrid {
    pub fn new(edges: &[LineSegment], bounds: Bounds) -> Self {
        let quantizer = GridQuantizer::from_bounds(bounds);
        let row_centres_y: [f64; STRIP_COUNT] =
            std::array::from_fn(|row_index| quantizer.compute_row_centre_y(row_index).into());
        // Per row, one bit per cell: whether no edge is near it, and whether an odd number of edges lie to its left.
        let mut rows = [(u64::MAX, 0u64); STRIP_COUNT];
        for edge in edges {
            let edge_bounds = Bounds::from_segment(edge).inflate(ROUNDING_MARGIN);
            let [[first_column, last_column, ..], [first_row, last_row, ..]] = quantizer
                .quantize_points(PointX4::new(|lane| [edge_bounds.min(), edge_bounds.max()][lane % 2].as_dvec2()));
            let (from_first_column_mask, after_last_column_mask) =
                (u64::MAX << first_column, u64::MAX << last_column << 1);
            for ((edge_free_mask, parity_mask), &row_centre_y) in
                rows[first_row..=last_row].iter_mut().zip(&row_centres_y[first_row..])
            {
                *edge_free_mask &= !from_first_column_mask | after_last_column_mask;
                *parity_mask ^=
                    if (edge.from.y > row_centre_y) != (edge.to.y > row_centre_y) { after_last_column_mask } else { 0 };
            }
        }
        Self {
            quantizer,
            rows: Box::new(rows.map(|(edge_free_mask, parity_mask)| CellRow {
                inside_mask: edge_free_mask & parity_mask,
                outside_mask: edge_free_mask & !parity_mask,
            })),
        }
    }

    #[inline]
    pub fn classify_points(&self, points: PointX4) -> PointClassification {
        let [column_indices, row_indices] = self.quantizer.quantize_points(points);
        let (mut inside_mask, mut outside_mask) = (0, 0);
        for lane in 0..4 {
            let row = self.rows[row_indices[lane]];
            inside_mask |= (row.inside_mask >> column_indices[lane] & 1) << lane;
            outside_mask |= row.outside_mask >> column_indices[lane];
        }
        PointClassification { inside_mask: inside_mask as u32, is_any_outside: outside_mask & 1 == 1 }
    }
}
