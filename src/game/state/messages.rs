//! Messages from one system set of the tick to a later one.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    feat::Feat,
    ship_loss::ShipLossCause,
    shot::{Shot, ShotEnd},
    shot_counts::LiveCounter,
    team::Team,
};
use crate::{
    geometry::{Contact, Placement},
    pack::{ActionEvent, EnemyDefinition, Frame, GunDefinition, HorizontalFlip, Id},
};

/// A path's `Fire` step is due, or is close enough to start its attack warning.
#[derive(Message, Clone, Copy)]
pub struct FireRequest {
    pub shooter: Entity,
    pub gun: Id<GunDefinition>,
    /// Ticks until the step is due. Zero to fire now.
    pub ticks_until_due: u32,
}

/// A gun's request to spawn an enemy.
#[derive(Message)]
pub struct EnemySpawnRequest {
    pub kind: Id<EnemyDefinition>,
    /// A gun whose definition sets `spawn`.
    pub gun: Id<GunDefinition>,
    pub shooter: Entity,
    /// Whether the `on_death` of `shooter` fired the gun.
    pub is_from_death: bool,
    pub position: Vec2,
    pub heading: Vec2,
    pub flip: HorizontalFlip,
    pub gun_counter: Option<LiveCounter>,
}

/// An event other than a death has occurred for which `kind` has actions.
#[derive(Message, Clone, Copy)]
pub struct ActionRequest {
    /// The enemy, or a shard of it.
    pub entity: Entity,
    pub kind: Id<EnemyDefinition>,
    pub event: ActionEvent,
    /// The position of the hit or of the lost ship.
    pub position: Vec2,
    /// The player who caused the event, if any.
    pub player_index: Option<usize>,
}

/// A request to attach the part at `part_index` in [`EnemyDefinition::iter_possible_parts`] of `parent`.
#[derive(Message)]
pub struct AttachRequest {
    pub parent: Entity,
    pub part_index: usize,
    /// The position of the event, where a `Pull` joint starts.
    pub position: Vec2,
}

/// A `LoseShip` action ran. The ship is destroyed in the next tick.
#[derive(Message)]
pub struct ShipLossRequest {
    pub player_index: usize,
    pub cause: ShipLossCause,
}

/// A request to remove pixels from an erodible `target`.
#[derive(Message)]
pub struct CarveRequest {
    pub target: Entity,
    pub shape: CarveShape,
    pub attacker_team: Team,
}

/// The region of pixels that a [`CarveRequest`] removes.
pub enum CarveShape {
    Mask(CarveMask),
    /// Every pixel that this beam touched during the tick.
    Beam(Entity),
}

/// Selects the pixels that the solid pixels of `frame` pass over, or the pixel at `contact` if there are none.
pub struct CarveMask {
    pub frame: Arc<Frame>,
    pub placement: Placement,
    /// The time within the tick (0 to 1) until which the mask is swept. The sweep starts at `contact`.
    pub tick_fraction: f32,
    pub contact: Contact,
}

/// A body was destroyed or removed.
#[derive(Message, Debug)]
pub struct Killed {
    pub entity: Entity,
    /// Whether an enemy explodes and scores. False for one that only left the wave.
    pub is_destroyed: bool,
    /// The index of the player credited with the kill.
    pub killer_player_index: Option<usize>,
    pub damage_info: DamageInfo,
}

/// Details of how an enemy was damaged.
#[derive(Debug, Default, Clone, Copy)]
pub struct DamageInfo {
    /// The position of the hit, if it was at a single point.
    pub hit_position: Option<Vec2>,
    /// The feat to award if the damage kills.
    pub feat: Option<Feat>,
    pub is_cutter: bool,
}

/// A player severed a shard from a breakable enemy.
#[derive(Message)]
pub struct ShardSevered {
    pub player_index: usize,
    pub position: Vec2,
    pub is_renewable: bool,
}

impl Killed {
    pub fn from_despawn(entity: Entity) -> Self {
        Self { entity, is_destroyed: false, killer_player_index: None, damage_info: default() }
    }

    pub fn from_destruction(entity: Entity, team: Team) -> Self {
        Self { entity, is_destroyed: true, killer_player_index: team.player_index(), damage_info: default() }
    }
}

/// An enemy of this kind stepped below its march's `floor`.
#[derive(Message)]
pub struct MarchLanded(pub Id<EnemyDefinition>);

/// A shot has ended.
#[derive(Message)]
pub struct ShotEnded {
    pub entity: Entity,
    pub burst_position: Option<Vec2>,
}

impl ShotEnded {
    /// Creates the message and sets `shot.end_tick_fraction`, so that `shot` hits nothing later.
    pub fn new(entity: Entity, shot: &mut Shot, end: ShotEnd) -> Self {
        shot.end_tick_fraction = Some(end.tick_fraction);
        Self { entity, burst_position: end.burst_position }
    }
}

/// The last required enemy is gone, or the wave's `until` condition is met.
#[derive(Message)]
pub struct WaveWon {
    /// Whether every required enemy was destroyed.
    pub is_clean_sweep: bool,
}

/// The last wave of a full game is over. Not written for `WaveSequence::Single`.
#[derive(Message)]
pub struct WaveSequenceFinished;
