//! The players' ships.

use bevy::prelude::*;

use super::{gun::Guns, hash::hash_fields, intent::SteerDirection};
use crate::{
    geometry::Bounds,
    pack::{Pack, SpriteStrip},
};

/// A ship in play.
#[derive(Component)]
#[require(Guns)]
pub struct Ship {
    /// The index of the ship's owner in `Players`.
    pub player_index: usize,
    /// Remaining ticks of invulnerability after a respawn or a lost part.
    pub invulnerability_ticks: u32,
    /// Ticks since the ship spawned.
    pub age_ticks: u32,
    /// The bounding box of the hull's image and the parts, relative to the ship's centre.
    pub local_bounds: Bounds,
    /// The ship's [`NearMissSensor`], if the pack rewards near misses.
    pub(in crate::game) sensor: Option<Entity>,
    /// The size of the sensor's collider, before scaling.
    pub(in crate::game) sensor_size: Vec2,
    pub(in crate::game) steer: SteerDirection,
    pub(in crate::game) is_cutter_requested: bool,
    /// Ticks until the cutter's last beam expires.
    pub(in crate::game) cutter_cooldown_ticks: u32,
    pub(in crate::game) is_fire_requested: bool,
}

hash_fields!(Ship: player_index, invulnerability_ticks, is_fire_requested, age_ticks; if_non_default cutter_cooldown_ticks; except local_bounds, sensor, sensor_size, steer, is_cutter_requested);

/// The region around a ship in which a shot counts as a near miss. It is attached to the ship.
#[derive(Component)]
pub struct NearMissSensor;

impl NearMissSensor {
    /// The max distance, in pixels, at which a passing hostile shot is a near miss.
    pub const MARGIN: f32 = 5.0;
}

impl Ship {
    /// Returns the pack's ship sprite for `player_slot`.
    pub fn get_sprite(pack: &Pack, player_slot: usize) -> &SpriteStrip {
        &pack.sprites[pack.ship.sprites[player_slot % pack.ship.sprites.len()]]
    }
}
