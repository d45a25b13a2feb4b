//! An enemy's slot in its formation, and its movement away from that slot.

use bevy::prelude::*;

use super::hash::{HashState, StateHasher, hash_fields};
use crate::pack::{Id, PathCursor, PathDefinition};

/// A root enemy that has a slot in a formation.
#[derive(Component)]
pub struct FormationMember {
    pub group_index: usize,
    pub slot_index: usize,
    pub movement_state: MovementState,
}

pub enum MovementState {
    InSlot,
    /// Still in its slot, showing the dive warning.
    PreparingDive {
        remaining_ticks: u32,
        path: Id<PathDefinition>,
        /// The diver that this enemy escorts, if any.
        leader: Option<Entity>,
    },
    FollowingPath(PathCursor),
    /// Following the path of its current phase.
    FollowingPhasePath(PathCursor),
}

hash_fields!(FormationMember: group_index, slot_index, movement_state);

impl HashState for MovementState {
    fn hash_state(&self, hasher: &mut StateHasher) {
        match self {
            Self::InSlot => hasher.add(0u32),
            Self::PreparingDive { remaining_ticks, path, leader } => {
                hasher.add((1u32, (remaining_ticks, path)));
                hasher.add_if_non_default(leader);
            }
            Self::FollowingPath(path_cursor) => hasher.add((2u32, path_cursor)),
            Self::FollowingPhasePath(path_cursor) => hasher.add((3u32, path_cursor)),
        }
    }
}
