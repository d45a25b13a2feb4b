//! Enemies that guns have spawned.

use bevy::prelude::*;

use super::{formation_member::MovementState, hash::hash_fields, shot_counts::CountToken};
use crate::pack::{HorizontalFlip, Id, Pack, PathCursor, PathDefinition, TableInputs};

/// A root enemy that a gun spawned, or that detached from its parent. It has no slot, and is stationary unless it is following a path.
#[derive(Component)]
pub struct SpawnedEnemy {
    pub spawn_origin: SpawnOrigin,
    /// The spawn position, which is the target of a `Home` path step.
    pub home_position: Vec2,
    /// The firing direction, if the enemy has no path. `faces: Travel` keeps to it.
    pub fixed_heading: Option<Vec2>,
    pub movement_state: MovementState,
    /// Consecutive ticks for which the enemy has been out of the ship's reach or indestructible.
    pub unreachable_ticks: u32,
    /// Consecutive ticks for which the enemy has been outside the field.
    pub out_of_field_ticks: u32,
    pub _gun_token: Option<CountToken>,
}

/// The group membership that a spawned enemy inherits from the enemy that spawned it.
#[derive(Debug, Default, Clone, Copy)]
pub struct SpawnOrigin {
    /// The group's index. `None` if a shot or a ship spawned the enemy.
    pub group_index: Option<usize>,
    /// Whether the enemy keeps that group from being cleared while it lives.
    pub blocks_group_clear: bool,
}

hash_fields!(SpawnedEnemy: spawn_origin, home_position, fixed_heading, movement_state, unreachable_ticks, out_of_field_ticks; except _gun_token);
hash_fields!(SpawnOrigin: group_index, blocks_group_clear);

impl SpawnedEnemy {
    /// Creates the state of an enemy that leaves `position` along `heading`. `path` has a flag for whether it loops.
    pub fn new(
        spawn_origin: SpawnOrigin,
        (position, heading): (Vec2, Vec2),
        path: Option<(Id<PathDefinition>, bool)>,
        is_flipped: bool,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        let create_cursor = |path| {
            PathCursor::for_spawned_enemy(path, position, heading, HorizontalFlip(is_flipped), pack, table_inputs)
        };
        Self {
            spawn_origin,
            home_position: position,
            fixed_heading: path.is_none().then_some(heading),
            movement_state: path.map(create_cursor).map_or(MovementState::InSlot, MovementState::FollowingPath),
            unreachable_ticks: 0,
            out_of_field_ticks: 0,
            _gun_token: None,
        }
    }
}
