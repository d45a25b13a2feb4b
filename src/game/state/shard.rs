//! Shards: pieces severed from breakable enemies.

use bevy::prelude::*;

use super::hash::{hash_as, hash_fields};
use crate::pack::{EnemyDefinition, Id};

/// A piece of a breakable body. It falls unless it is attached to another body or [`Settled`].
/// A part that falls from a dead parent is carried by a shard with no pixels.
#[derive(Component, Debug)]
pub struct Shard {
    /// The definition of the enemy that the shard was severed from.
    pub enemy_kind: Id<EnemyDefinition>,
    /// The angular velocity, in radians per tick.
    pub angular_velocity: f32,
    /// The root enemy that the shard was severed from, which it does not hit.
    pub(in crate::game) source_enemy: Entity,
    pub(in crate::game) is_renewable: bool,
    /// Whether `enemy_kind`, or a part that the shard was cut off with, has a `Settle` action.
    pub(in crate::game) settles: bool,
    /// The time within this tick (0 to 1) at which the shard hit scenery.
    pub(in crate::game) landing_time: Option<f32>,
}

hash_fields!(Shard: enemy_kind, angular_velocity, source_enemy, is_renewable; except settles, landing_time);

/// A shard that has landed permanently, or a part that it carries. It is neutral scenery, and fires no guns.
#[derive(Component)]
pub struct Settled;

hash_as!(Settled, |_settled| true);
