//! Moves a root enemy along its path, and switches it to the path of its current phase.

use std::iter::once;

use bevy::prelude::*;

use super::path_follower::PathFollower;
use crate::{
    collision::Pose,
    game::state::{
        enemy::{Enemy, SpawnState},
        formation_member::MovementState,
        messages::Killed,
        sprite_frame::SpriteFrame,
        team::Team,
    },
    geometry::Bounds,
    pack::{HorizontalFlip, PathCursor, PathStatus, PathTargets, SECONDS_PER_TICK, WrapMode},
};

/// The position that path steps return an enemy to. The variant selects the behaviour at the end of the path.
#[derive(Clone, Copy)]
pub(super) enum HomePosition {
    /// The enemy returns to this slot position when the path ends.
    FormationSlot(Vec2),
    /// The enemy stops wherever the path ends.
    SpawnPoint(Vec2),
}

impl PathFollower<'_> {
    /// Advances the spawn state of a root enemy, and moves it along its path. Returns its heading, or `None` if it is
    /// hidden or has no path. An entry or a dive finishes before a phase's path starts.
    #[inline(always)]
    pub fn move_enemy_along_path(
        &mut self,
        entity: Entity,
        movement_state: &mut MovementState,
        home: HomePosition,
        enemy: &mut Enemy,
        pose: &mut Pose,
        sprite_frame: &SpriteFrame,
    ) -> Option<Vec2> {
        if enemy.spawn_state == (SpawnState::Despawning { fade_ticks: 0 }) {
            self.killed_writer.write(Killed::from_despawn(entity));
        }
        enemy.spawn_state = enemy.spawn_state.advance_tick();
        if matches!(movement_state, MovementState::InSlot) && self.rules.enemies[enemy.kind].phases.is_empty() {
            return None;
        }
        self.sync_path_with_phase(movement_state, enemy, pose);
        let (MovementState::FollowingPath(path_cursor) | MovementState::FollowingPhasePath(path_cursor)) =
            movement_state
        else {
            return None;
        };
        if enemy.spawn_state.is_hidden() {
            return None;
        }
        let (HomePosition::FormationSlot(home_position) | HomePosition::SpawnPoint(home_position)) = home;
        let wraps = self.rules.paths[path_cursor.path].wraps != WrapMode::Never;
        let radius = if wraps {
            self.rules.compute_bounding_radius(enemy.kind, &enemy.to_table_inputs(&self.wave_stats))
        } else {
            sprite_frame.frame.size().max_element() * pose.scale.y
        };
        let compute_bounds = || Bounds::from_point(Vec2::ZERO).inflate(radius);
        let target_position = self.wave_stats.find_nearest_target(Team::Hostile, path_cursor.position);
        let advance_result = self.advance_cursor(
            path_cursor,
            PathTargets { home_position, target_position, compute_bounds: &compute_bounds },
            || once(entity),
        );
        let has_ended = advance_result.status == PathStatus::Ended && !path_cursor.is_looping;
        let is_done = has_ended
            && (matches!(home, HomePosition::SpawnPoint(_))
                || path_cursor.advance_to_home(home_position, SECONDS_PER_TICK));
        pose.position += advance_result.teleport_offset;
        pose.glide_to(path_cursor.position);
        let heading = path_cursor.heading;
        if is_done {
            *movement_state = MovementState::InSlot;
        }
        Some(heading)
    }

    fn sync_path_with_phase(&self, movement_state: &mut MovementState, enemy: &Enemy, pose: &Pose) {
        let phase_path = self.rules.enemies[enemy.kind].get_phase_path(enemy.phase_index);
        let can_switch_path = match &*movement_state {
            MovementState::InSlot => enemy.spawn_state == SpawnState::Active,
            MovementState::FollowingPhasePath(path_cursor) => Some(path_cursor.path) != phase_path,
            MovementState::FollowingPath(path_cursor) => path_cursor.is_looping,
            MovementState::PreparingDive { .. } => false,
        };
        match (phase_path, &mut *movement_state) {
            (Some(path), _) if can_switch_path => {
                let flip = HorizontalFlip(pose.scale.x < 0.0);
                *movement_state = MovementState::FollowingPhasePath(PathCursor::for_phase_path(
                    path,
                    pose.position,
                    flip,
                    &self.rules,
                    &self.wave_stats,
                ));
            }
            (None, MovementState::FollowingPhasePath(path_cursor)) => {
                path_cursor.skip_to_end(&self.rules);
                *movement_state = MovementState::FollowingPath(path_cursor.clone());
            }
            _ => {}
        }
    }
}
