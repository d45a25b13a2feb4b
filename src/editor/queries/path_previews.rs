//! Traces a wave's paths for display in the editor.

use std::sync::Arc;

use bevy::prelude::*;

use super::drag_handles::{DragHandle, DragHandleKind};
use crate::{
    collision::{Pose, SpawnIndex},
    editor::source_patch::EditableProperty,
    game::{
        Enemy, Formation, Game, Team,
        state::{
            formation_member::{FormationMember, MovementState},
            spawned_enemy::SpawnedEnemy,
        },
    },
    geometry::Bounds,
    pack::{GroupDefinition, Id, PathContext, PathCursor, PathDefinition, PathStep, PathTargets, SECONDS_PER_TICK},
};

/// Maximum number of per-enemy path previews. More would be unreadable.
const MAX_PER_ENEMY_PREVIEWS: usize = 64;

/// One full pass of a path, at its current position in the field.
pub struct PathPreview {
    /// The traced path.
    pub path_id: Id<PathDefinition>,
    /// Field positions, one per tick, or fewer along very long steps.
    pub points: Vec<Vec2>,
    /// The handles of the path's steps and, for an entry, of its start position.
    pub handles: Vec<DragHandle>,
}

impl Game {
    /// Traces the entry, dive and follow paths of each group that has enemies, and the remaining path of each enemy
    /// that follows a phase path or a spawn path.
    pub fn compute_path_previews(&self) -> Vec<PathPreview> {
        let mut previews = Vec::new();
        for (group, formation) in self.formations().iter_occupied(self.wave()) {
            self.add_group_path_previews(group, formation, &mut previews);
        }
        let mut cursors = Vec::new();
        self.for_each_entity::<(&SpawnIndex, EntityRef)>(|(&spawn_index, entity)| {
            match (entity.get::<FormationMember>(), entity.get::<SpawnedEnemy>()) {
                (Some(FormationMember { movement_state: MovementState::FollowingPhasePath(cursor), .. }), _)
                | (_, Some(SpawnedEnemy { movement_state: MovementState::FollowingPhasePath(cursor) | MovementState::FollowingPath(cursor), .. })) => {
                    cursors.push((spawn_index, cursor.clone()));
                }
                _ => {}
            }
        });
        cursors.sort_by_key(|&(spawn_index, _)| spawn_index);
        previews
            .extend(cursors.into_iter().take(MAX_PER_ENEMY_PREVIEWS).map(|(_, cursor)| self.trace_path(cursor, None)));
        previews
    }

    /// Returns the field position of each breakable enemy's anchor.
    pub fn collect_anchor_positions(&self) -> Vec<Vec2> {
        let mut anchor_positions = Vec::new();
        self.for_each_entity::<(&Enemy, &Pose)>(|(enemy, pose)| {
            let definition = &self.pack().enemies[enemy.kind];
            if definition.breakable {
                anchor_positions.push(pose.to_affine().transform_point2(definition.anchor_point()));
            }
        });
        anchor_positions
    }

    /// Traces each entry to the first slot that it fills, and each dive from its first eligible slot. Empty slots
    /// count too, so that the preview does not move when enemies are destroyed.
    fn add_group_path_previews(&self, group: &GroupDefinition, formation: &Formation, previews: &mut Vec<PathPreview>) {
        let (pack, wave_stats) = (self.pack(), self.wave_stats());
        let slot_assignments = group.assign_slots_to_entries();
        for (entry_index, entry) in group.entries.iter().enumerate() {
            let Some(slot) = slot_assignments.iter().position(|&assignment| assignment == Some((entry_index, 0)))
            else {
                continue;
            };
            let cursor = PathCursor::for_entry(entry, formation.flip, pack, wave_stats);
            let property = EditableProperty { owner_span: entry.span, field_name: Some("from") };
            let start_handle = DragHandle::from_point(
                DragHandleKind::EntryStart,
                cursor.position,
                property,
                entry.from.0,
                cursor.flip.to_matrix(),
            );
            let preview = previews.push_mut(self.trace_path(cursor, Some(formation.compute_slot_position(slot))));
            preview.handles.insert(0, start_handle);
        }
        for dive in &group.dives {
            let Some(slot) = formation.slots.iter().position(|slot| dive.is_enemy_eligible(slot.enemy_kind)) else {
                continue;
            };
            let slot_position = formation.compute_slot_position(slot);
            previews.push(
                self.trace_path(PathCursor::for_dive(dive.path, slot_position, pack, wave_stats), Some(slot_position)),
            );
        }
        if let Some(follow_motion) = group.find_follow_motion() {
            let cursor = PathCursor::for_group_path(
                follow_motion,
                formation.flip_point(formation.home_position),
                pack,
                wave_stats,
            );
            previews.push(self.trace_path(PathCursor { flip: formation.flip, ..cursor }, None));
        }
    }

    /// Traces one pass of the path of `cursor`, then the flight to `slot_position` if that is given.
    fn trace_path(&self, mut cursor: PathCursor, slot_position: Option<Vec2>) -> PathPreview {
        let target = self.wave_stats().find_nearest_target(Team::Hostile, cursor.position);
        let path_targets = PathTargets {
            home_position: slot_position.unwrap_or(cursor.position),
            target_position: target,
            compute_bounds: &|| Bounds::from_point(Vec2::ZERO),
        };
        let context = PathContext { pack: self.pack(), table_inputs: self.wave_stats(), targets: path_targets };
        let steps = &self.pack().paths[cursor.path].steps;
        let mut preview = PathPreview { path_id: cursor.path, points: vec![cursor.position], handles: Vec::new() };
        for _ in 0..steps.len() {
            let step_index = cursor.step_index;
            let Some(step) = steps.get(step_index) else { break };
            if matches!(***step, PathStep::Leave) {
                return preview;
            }
            cursor.finish_step(&context, |point| preview.points.push(point));
            // A repeated step gets handles only at its first occurrence.
            if !steps[..step_index].iter().any(|earlier_step| Arc::ptr_eq(earlier_step, step)) {
                preview.handles.extend(DragHandle::from_path_step(step, &cursor));
            }
        }
        while slot_position.is_some_and(|slot_position| !cursor.advance_to_home(slot_position, SECONDS_PER_TICK)) {
            preview.points.push(cursor.position);
        }
        preview
    }
}
