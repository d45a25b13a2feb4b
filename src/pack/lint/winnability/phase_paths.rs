//! Simulates the paths of an enemy's phases, to detect whether they leave it permanently unreachable.

use bevy::math::Vec2;

use super::steady_state::create_path_context;
use crate::{
    geometry::Bounds,
    pack::{
        parser::id::Id,
        path_cursor::{PathCursor, PathStatus},
        schema::{EnemyDefinition, EnemyPlacement, PathDefinition, dynamic_value::TableInputs, flip::HorizontalFlip},
        validated_pack::Pack,
    },
};

/// The number of `STEP_SECONDS` steps to simulate. Only the last `EVALUATED_STEP_COUNT` determine the result.
const SIMULATION_STEP_COUNT: usize = 6000;
const EVALUATED_STEP_COUNT: usize = 2000;
const STEP_SECONDS: f32 = 0.1;

pub(super) struct PhasePathSimulation<'a> {
    pub pack: &'a Pack,
    pub slot: &'a EnemyPlacement,
    pub home_position: Vec2,
    /// The enemy's bounds, relative to its centre.
    pub enemy_bounds: Bounds,
    /// The area that the ship's shots can reach.
    pub firing_bounds: Bounds,
    pub is_slot_in_range: bool,
    pub table_inputs: &'a TableInputs,
}

impl PhasePathSimulation<'_> {
    fn enemy_definition(&self) -> &EnemyDefinition {
        &self.pack.enemies[self.slot.get_default_enemy()]
    }

    /// Returns the duration of the phase in seconds, if elapsed time alone can end it.
    fn get_phase_duration(&self, phase_index: usize) -> Option<f32> {
        self.enemy_definition().phases.get(phase_index)?.until.as_ref()?.deadline_seconds()
    }

    /// Returns whether the enemy can stay in its slot indefinitely, and not only between paths.
    pub fn can_remain_in_slot(&self) -> bool {
        let mut phase_indices = 0..self.enemy_definition().phase_count();
        let has_no_path = |phase_index| self.enemy_definition().get_phase_path(phase_index).is_none();
        phase_indices.clone().all(has_no_path)
            || phase_indices
                .any(|phase_index| has_no_path(phase_index) && self.get_phase_duration(phase_index).is_none())
    }

    /// Simulates from each phase with no player input, and returns a path that leaves the enemy unreachable.
    pub fn find_unreachable_path(&self) -> Option<Id<PathDefinition>> {
        if !self.enemy_definition().has_phase_path() {
            return None;
        }
        (0..self.enemy_definition().phases.len()).find_map(|phase_index| self.simulate_from_phase(phase_index))
    }

    fn simulate_from_phase(&self, mut phase_index: usize) -> Option<Id<PathDefinition>> {
        let get_bounds = || self.enemy_bounds;
        let path_context = create_path_context(self.pack, self.home_position, &get_bounds, self.table_inputs);
        let mut path_cursor: Option<PathCursor> = None;
        let mut last_path = None;
        let mut phase_elapsed_seconds = 0.0;
        for step_index in 0..SIMULATION_STEP_COUNT {
            let path = self.enemy_definition().get_phase_path(phase_index);
            if path != path_cursor.as_ref().map(|path_cursor| path_cursor.path) {
                let start_position = path_cursor.map_or(self.home_position, |path_cursor| path_cursor.position);
                path_cursor = path.map(|path| {
                    PathCursor::for_phase_path(
                        path,
                        start_position,
                        HorizontalFlip(self.slot.flip),
                        self.pack,
                        self.table_inputs,
                    )
                });
            }
            let is_in_range = match &mut path_cursor {
                Some(path_cursor) => {
                    if path_cursor.advance_across_loop(STEP_SECONDS, &path_context) == PathStatus::ReachedLeaveStep {
                        return None;
                    }
                    self.enemy_bounds
                        .minkowski_sum(Bounds::from_point(path_cursor.position))
                        .overlaps(self.firing_bounds)
                }
                None => self.is_slot_in_range,
            };
            if step_index >= SIMULATION_STEP_COUNT - EVALUATED_STEP_COUNT {
                if is_in_range {
                    return None;
                }
                last_path = path.or(last_path);
            }
            phase_elapsed_seconds += STEP_SECONDS;
            if self
                .get_phase_duration(phase_index)
                .is_some_and(|duration| phase_elapsed_seconds + STEP_SECONDS / 2.0 >= duration)
            {
                phase_index = self.enemy_definition().resolve_next_phase(phase_index).unwrap_or(phase_index + 1);
                phase_elapsed_seconds = 0.0;
            }
        }
        last_path
    }
}
