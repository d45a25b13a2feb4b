//! The slot layouts of groups.

use std::collections::HashSet;

use bevy::math::{UVec2, Vec2};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use super::{dynamic_value::DynamicValue, enemy::EnemyDefinition, placement::EnemyPlacement};
use crate::pack::parser::{
    containers::{NonEmptyList, SortedMap, Spanned},
    id::Id,
    number::{Count, Degrees, Distance, Length},
};

/// A group's slots relative to its centre, each with its enemy type.
#[derive(Debug, Deserialize)]
#[serde(rename = "Layout")]
pub enum FormationLayout {
    /// Rows and columns, drawn as text.
    Grid(GridLayout),
    /// Evenly spaced on a circle.
    Ring(RingLayout),
    /// An explicit offset for each enemy.
    Points(NonEmptyList<Spanned<EnemyPlacement>>),
}

/// Rows drawn as text from the top down. A dot or a space is an empty slot.
#[derive(Debug, Deserialize)]
#[serde(rename = "Grid", deny_unknown_fields)]
pub struct GridLayout {
    /// The enemy type for each letter.
    pub legend: SortedMap<char, DynamicValue<Id<EnemyDefinition>>>,
    /// The rows, with one letter per slot. A short row is padded with empty slots.
    pub rows: NonEmptyList<Spanned<String>>,
    /// The distance between columns, and between rows.
    #[serde(default = "default_pitch")]
    pub pitch: (Length, Length),
}

fn default_pitch() -> (Length, Length) {
    (Length::new(20.0), Length::new(18.0))
}

impl GridLayout {
    /// The characters that denote an empty slot.
    pub const EMPTY_SLOT_CHARACTERS: [char; 2] = ['.', ' '];

    /// Returns the number of characters in the longest row.
    pub fn column_count(&self) -> usize {
        self.rows.iter().map(|row| row.nfc().count()).max().unwrap_or(0)
    }

    /// Returns the column count and the row count.
    pub fn size_in_cells(&self) -> UVec2 {
        UVec2::new(self.column_count() as u32, self.rows.len() as u32)
    }

    /// Returns the offset of `cell` (from the top left) from the grid's centre. `grid_size` is [`Self::size_in_cells`].
    pub fn compute_cell_centre(&self, cell: UVec2, grid_size: UVec2) -> Vec2 {
        let cell_from_bottom_left = cell.with_y(grid_size.y - 1 - cell.y).as_vec2();
        (cell_from_bottom_left - (grid_size.as_vec2() - 1.0) / 2.0) * Vec2::new(*self.pitch.0, *self.pitch.1)
    }

    /// Returns each filled slot with its letter, in marching order.
    fn compute_lettered_slots(&self) -> Vec<(char, EnemyPlacement)> {
        let grid_size = self.size_in_cells();
        let mut slots = Vec::new();
        for (y, row) in self.rows.iter().enumerate().rev() {
            for (x, letter) in row.nfc().enumerate() {
                if let Some(enemy) = self.legend.get(&letter) {
                    let offset = self.compute_cell_centre(UVec2::new(x as u32, y as u32), grid_size);
                    slots.push((letter, EnemyPlacement::from_offset(enemy.clone(), offset)));
                }
            }
        }
        slots
    }
}

/// `count` slots on a circle, anticlockwise from the bottom, filled by cycling through `enemies`.
#[derive(Debug, Deserialize)]
#[serde(rename = "Ring", deny_unknown_fields)]
pub struct RingLayout {
    /// The enemy types, assigned to the slots cyclically.
    pub enemies: NonEmptyList<DynamicValue<Id<EnemyDefinition>>>,
    /// The number of slots.
    pub count: Count,
    /// The distance in pixels from the group's centre to each slot.
    pub radius: Distance,
}

impl FormationLayout {
    /// Returns the enemy types that the layout references.
    pub fn collect_enemy_ids(&self) -> Vec<Id<EnemyDefinition>> {
        match self {
            Self::Grid(grid) => grid.legend.iter().flat_map(|(_, enemy)| enemy.collect_ids()).collect(),
            Self::Ring(ring) => ring.enemies.iter().flat_map(DynamicValue::collect_ids).collect(),
            Self::Points(points) => points.iter().flat_map(|point| point.enemy_choice.collect_ids()).collect(),
        }
    }

    /// Returns the enemy types that the slots can have, which excludes a legend's letters that no row uses.
    pub fn collect_placed_enemy_ids(&self) -> Vec<Id<EnemyDefinition>> {
        let Self::Grid(grid) = self else { return self.collect_enemy_ids() };
        let letters: HashSet<char> = grid.rows.iter().flat_map(|row| row.nfc()).collect();
        let used_entries = grid.legend.iter().filter(|(letter, _)| letters.contains(letter));
        used_entries.flat_map(|(_, enemy)| enemy.collect_ids()).collect()
    }

    /// Returns the indices of the grid slots marked with `letter`. The result is empty for other layouts.
    pub fn find_slots_by_letter(&self, letter: char) -> Vec<usize> {
        let Self::Grid(grid) = self else { return Vec::new() };
        let slots = grid.compute_lettered_slots();
        (0..slots.len()).filter(|&index| slots[index].0 == letter).collect()
    }

    /// Returns the filled slots in marching order: for a grid, left to right and bottom to top.
    pub fn compute_slots(&self) -> Vec<EnemyPlacement> {
        match self {
            Self::Grid(grid) => grid.compute_lettered_slots().into_iter().map(|(_, slot)| slot).collect(),
            Self::Ring(RingLayout { enemies, count, radius }) => (0..**count)
                .zip(enemies.iter().cycle())
                .map(|(index, enemy)| {
                    let angle = Degrees::new(360.0 * index as f32 / **count as f32);
                    EnemyPlacement::from_offset(enemy.clone(), angle.to_rotation() * Vec2::NEG_Y * **radius)
                })
                .collect(),
            Self::Points(points) => points.iter().map(|point| EnemyPlacement::clone(point)).collect(),
        }
    }
}
