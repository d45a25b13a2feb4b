//! Finds where to cut through a breakable enemy so that the detached shard falls on other enemies.

use bevy::{math::Affine2, prelude::*};

use crate::geometry::{Placement, Shape};

/// Max horizontal distance, in pixels, at which a shot counts as aligned with a cut.
const CUT_TOLERANCE_PIXELS: f32 = 2.0;
/// The fixed cost of a cut (travel and the first shot), as an equivalent thickness in pixels.
const BASE_COST_PIXELS: f32 = 6.0;

/// A vertical cut through a breakable enemy.
#[derive(Clone, Copy)]
pub(super) struct CutCandidate {
    /// The cut's x, relative to the enemy's position.
    pub offset_x: f32,
    /// `crushed_enemy_count` per pixel of thickness to carve through, including `BASE_COST_PIXELS`.
    pub value: f32,
    /// The number of enemies below or on the shard that would fall.
    pub crushed_enemy_count: f32,
}

impl CutCandidate {
    pub fn is_near_offset(&self, offset_x: f32) -> bool {
        (offset_x - self.offset_x).abs() <= CUT_TOLERANCE_PIXELS
    }
}

/// Returns the best cut on each side of `anchor`, or `None` where no shard would fall on `target_positions`.
pub(super) fn find_best_cuts(
    shape: &Shape,
    placement: &Placement,
    anchor: Vec2,
    target_positions: &[Vec2],
) -> [Option<CutCandidate>; 2] {
    let to_world = Affine2::from_mat2(placement.to_affine().matrix2);
    let bounds = shape.bounds().transformed(&to_world);
    let is_below_shape =
        |target: &Vec2| target.y < bounds.max().y && (bounds.min().x..bounds.max().x).contains(&target.x);
    let mut targets_below =
        target_positions.iter().map(|&target| target - placement.position).filter(is_below_shape).peekable();
    if targets_below.peek().is_none() {
        return [None; 2];
    }
    let column_width = placement.scale.y.max(1.0);
    let min_x = bounds.min().x;
    let to_column_index = |offset_x: f32| ((offset_x - min_x) / column_width) as usize;
    let to_column_centre_x = |column: usize| min_x + (column as f32 + 0.5) * column_width;

    // The solid thickness of each column: the sum of the y of its top edges minus that of its bottom edges.
    let mut thickness = vec![0.0; to_column_index(bounds.max().x) + 1];
    for edge in shape.edges() {
        let [from, to] = [edge.from, edge.to].map(|vertex| to_world.transform_point2(vertex.as_vec2()));
        let [start_column, end_column] = [from.x, to.x].map(|x| to_column_index(x + column_width / 2.0));
        let sign = (from.x - to.x).signum() * placement.scale.x.signum();
        for (column, thickness) in
            thickness.iter_mut().enumerate().take(start_column.max(end_column)).skip(start_column.min(end_column))
        {
            *thickness += sign * from.y.lerp(to.y, (to_column_centre_x(column) - from.x) / (to.x - from.x));
        }
    }
    let mut target_counts = vec![0.0; thickness.len()];
    for target in targets_below {
        target_counts[to_column_index(target.x)] += 1.0;
    }

    // Scan from the outside toward the anchor, so that every column already visited is part of the shard.
    let find_best_cut = |columns: &mut dyn Iterator<Item = usize>| {
        let mut best_cut: Option<CutCandidate> = None;
        let mut crushed_enemy_count = 0.0;
        for column in columns.filter(|&column| thickness[column] > 0.0) {
            let value = crushed_enemy_count / (thickness[column] + BASE_COST_PIXELS);
            if value > best_cut.map_or(0.0, |best_cut| best_cut.value) {
                best_cut = Some(CutCandidate { offset_x: to_column_centre_x(column), value, crushed_enemy_count });
            }
            crushed_enemy_count += target_counts[column];
        }
        best_cut
    };
    let anchor_column = to_column_index(to_world.transform_point2(anchor).x).min(thickness.len() - 1);
    [find_best_cut(&mut (0..anchor_column)), find_best_cut(&mut (anchor_column + 1..thickness.len()).rev())]
}
