//! Hashes the simulation state by value, so that the result is the same on every machine.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    hash::Hasher,
};

use bevy::{math::DVec2, prelude::*};
use fnv::FnvHasher;

use crate::{
    collision::{PolygonCollider, Pose, SpawnIndex},
    geometry::{LineSegment, Placement},
    pack::{HorizontalFlip, Id, PathCursor, TableInputs},
};

/// An incremental FNV hasher that has access to the world, to resolve entities.
pub struct StateHasher<'w> {
    world: &'w World,
    fnv: FnvHasher,
}

impl<'w> StateHasher<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, fnv: FnvHasher::default() }
    }

    pub fn add(&mut self, value: impl HashState) {
        value.hash_state(self);
    }

    pub fn add_if_non_default<T: HashState + Default + PartialEq>(&mut self, value: &T) {
        if *value != T::default() {
            self.add(value);
        }
    }

    pub fn finish(&self) -> u64 {
        self.fnv.finish()
    }
}

/// Like `Hash`, but for floats and entities too.
pub trait HashState {
    fn hash_state(&self, hasher: &mut StateHasher);
}

/// Implements [`HashState`] for a struct. Every field must be named, so a new one cannot be forgotten.
///
/// A field under `if_non_default` is skipped while it has its default value, so features that a pack does not use
/// do not affect its hash. A field under `except` is never hashed.
macro_rules! hash_fields {
    ($type:ty: $($field:ident),+ $(; if_non_default $($optional:ident),+)? $(; except $($skipped:ident),+)?) => {
        impl $crate::game::state::hash::HashState for $type {
            fn hash_state(&self, hasher: &mut $crate::game::state::hash::StateHasher) {
                let Self { $($field,)+ $($($optional,)+)? $($($skipped: _,)+)? } = self;
                $(hasher.add($field);)+
                $($(hasher.add_if_non_default($optional);)+)?
            }
        }
    };
}
pub(crate) use hash_fields;

/// Implements [`HashState`] for a type by hashing a value derived from it.
macro_rules! hash_as {
    ($type:ty, |$value:ident| $projection:expr) => {
        impl $crate::game::state::hash::HashState for $type {
            fn hash_state(&self, hasher: &mut $crate::game::state::hash::StateHasher) {
                let $value = self;
                hasher.add($projection);
            }
        }
    };
}
pub(crate) use hash_as;

impl HashState for u64 {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.fnv.write(&self.to_le_bytes());
    }
}

hash_as!(bool, |flag| u64::from(*flag));
hash_as!(u32, |number| u64::from(*number));
hash_as!(usize, |number| *number as u64);
// Adding 0.0 normalizes -0.0 to 0.0.
hash_as!(f64, |number| (number + 0.0).to_bits());
hash_as!(f32, |number| f64::from(*number));
hash_as!(Vec2, |vector| (vector.x, vector.y));
hash_as!(DVec2, |vector| (vector.x, vector.y));
hash_as!(HorizontalFlip, |flip| flip.0);
hash_as!(Pose, |pose| pose.0);
hash_as!(PolygonCollider, |collider| collider.edges().collect::<Vec<_>>());
hash_fields!(Rot2: cos, sin);
hash_fields!(LineSegment: from, to);
hash_fields!(Placement: position, rotation, scale, displacement, rotation_delta);
hash_fields!(PathCursor: position, heading, path, flip, is_looping, speed, step_index, step_start_position, step_progress; if_non_default rotation, escort_offset);
hash_fields!(TableInputs: alive_enemy_count, score, round, ended_shot_count; except difficulty, random_seed);
hash_as!(SpawnIndex, |spawn_index| u64::from(*spawn_index));

impl<T> HashState for Id<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(self.index());
    }
}

/// Hashes the entity's [`SpawnIndex`], because `Entity` IDs depend on Bevy's allocator.
impl HashState for Entity {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(hasher.world.get::<SpawnIndex>(*self));
    }
}

impl<T: HashState> HashState for &T {
    fn hash_state(&self, hasher: &mut StateHasher) {
        (*self).hash_state(hasher);
    }
}

impl<A: HashState, B: HashState> HashState for (A, B) {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(&self.0);
        hasher.add(&self.1);
    }
}

impl<T: HashState> HashState for Option<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(self.is_some());
        if let Some(value) = self {
            hasher.add(value);
        }
    }
}

impl<T: HashState> HashState for Vec<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(self.len());
        self.iter().for_each(|item| hasher.add(item));
    }
}

impl<T: HashState> HashState for BTreeSet<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(Vec::from_iter(self));
    }
}

impl<T: HashState> HashState for VecDeque<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(Vec::from_iter(self));
    }
}

impl<K: HashState, V: HashState> HashState for BTreeMap<K, V> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.add(self.iter().collect::<Vec<_>>());
    }
}
