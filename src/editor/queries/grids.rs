//! Cell geometry of the grid layouts in the field.

use bevy::{math::Affine2, prelude::*};

use crate::{
    game::Game,
    pack::{FormationLayout, GridLayout, Span},
};

/// A group's grid layout with its current transform in the field.
pub struct GridInstance<'a> {
    /// The index of the group in its wave.
    pub group_index: usize,
    /// The grid's definition in the pack.
    pub layout: &'a GridLayout,
    /// The source span of `layout`.
    pub span: Span,
    dimensions: UVec2,
    local_to_field: Affine2,
}

impl Game {
    /// Returns the grid of each group that has a grid layout and enemies.
    pub fn collect_grids(&self) -> Vec<GridInstance<'_>> {
        let mut grids = Vec::new();
        for (group_index, (group, group_state)) in self.wave().groups.iter().zip(self.formations().iter()).enumerate() {
            let (FormationLayout::Grid(grid), Some(formation)) = (&*group.layout, &group_state.formation) else {
                continue;
            };
            if group_state.has_enemies() {
                grids.push(GridInstance {
                    group_index,
                    layout: grid,
                    span: group.layout.span,
                    dimensions: grid.size_in_cells(),
                    local_to_field: formation.compute_layout_transform(),
                });
            }
        }
        grids
    }
}

impl GridInstance<'_> {
    /// Iterates over all cells as (column, row), counted from the top left.
    pub fn iter_cells(&self) -> impl Iterator<Item = UVec2> + use<> {
        let dimensions = self.dimensions;
        (0..dimensions.y).flat_map(move |row| (0..dimensions.x).map(move |column| UVec2::new(column, row)))
    }

    /// Returns the centre of `cell` in field coordinates.
    pub fn compute_cell_centre(&self, cell: UVec2) -> Vec2 {
        self.local_to_field.transform_point2(self.layout.compute_cell_centre(cell, self.dimensions))
    }

    /// Creates a locator for the grid's current transform. It does not borrow the game.
    pub fn create_cell_locator(&self) -> CellLocator {
        let cell_pitch = Vec2::new(*self.layout.pitch.0, -*self.layout.pitch.1);
        let cell_to_local = Affine2::from_scale_angle_translation(
            cell_pitch,
            0.0,
            self.layout.compute_cell_centre(UVec2::ZERO, self.dimensions),
        );
        CellLocator { dimensions: self.dimensions, field_to_cell: (self.local_to_field * cell_to_local).inverse() }
    }
}

/// Maps field positions to the cells of a grid.
pub struct CellLocator {
    dimensions: UVec2,
    field_to_cell: Affine2,
}

impl CellLocator {
    /// Returns the cell at `point` as (column, row) from the top left, or `None` outside the grid.
    pub fn find_cell_at(&self, point: Vec2) -> Option<UVec2> {
        let cell = UVec2::try_from(self.field_to_cell.transform_point2(point).round().as_ivec2()).ok()?;
        cell.cmplt(self.dimensions).all().then_some(cell)
    }
}
