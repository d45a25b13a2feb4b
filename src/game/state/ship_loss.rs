//! The causes of ship losses, for `playtest` and the editor. The simulation never reads them.

use bevy::prelude::*;

use crate::pack::{EnemyDefinition, GunDefinition, Id, Pack};

/// The enemy and gun that fired a shot or a beam.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShotSource {
    /// The enemy that fired, or `None` for a ship. Shots fired by an ending shot inherit this value.
    pub enemy: Option<Id<EnemyDefinition>>,
    /// The gun that fired.
    pub gun: Id<GunDefinition>,
}

/// The cause of a ship's destruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShipLossCause {
    /// A shot or a beam.
    Gun(ShotSource),
    /// The body of an enemy.
    Collision(Id<EnemyDefinition>),
    /// A shard severed from this enemy.
    Shard(Id<EnemyDefinition>),
    /// This enemy landed in a march.
    Invasion(Id<EnemyDefinition>),
    /// A `LoseShip` action of this enemy.
    Action(Id<EnemyDefinition>),
    /// A shot with no [`ShotSource`], which only a host can insert into a game.
    UnattributedShot,
}

/// The record of one destroyed ship.
#[derive(Debug, Clone, Copy)]
pub struct ShipLoss {
    /// The player slot of the ship's owner.
    pub player_slot: usize,
    /// The position of the ship's centre.
    pub position: Vec2,
    /// The cause of the loss.
    pub cause: ShipLossCause,
    /// The zero-based phase index of the wave's boss, if it was present and has phases.
    pub boss_phase_index: Option<usize>,
}

/// The ships that were lost in this tick.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct ShipLosses(Vec<ShipLoss>);

impl ShipLossCause {
    /// Returns the enemy that caused the loss, if any.
    pub fn enemy(self) -> Option<Id<EnemyDefinition>> {
        match self {
            Self::Gun(source) => source.enemy,
            Self::Collision(enemy) | Self::Shard(enemy) | Self::Invasion(enemy) | Self::Action(enemy) => Some(enemy),
            Self::UnattributedShot => None,
        }
    }

    /// Returns the gun that caused the loss, if any.
    pub fn gun(self) -> Option<Id<GunDefinition>> {
        if let Self::Gun(source) = self { Some(source.gun) } else { None }
    }

    /// Returns a one-word label for the kind of cause.
    pub fn get_kind_label(self, pack: &Pack) -> &'static str {
        match self {
            Self::Gun(source) if pack.guns[source.gun].beam.is_some() => "beam",
            Self::Gun(_) | Self::UnattributedShot => "shot",
            Self::Collision(_) => "collision",
            Self::Shard(_) => "shard",
            Self::Invasion(_) => "invasion",
            Self::Action(_) => "action",
        }
    }

    /// Formats a description such as `gun "fan" of "warden"`.
    pub fn format_description(self, pack: &Pack) -> String {
        let enemy = self.enemy().map_or("a ship".into(), |enemy| format!("\"{}\"", pack.enemies.get_name(enemy)));
        match self {
            Self::Gun(source) => format!("gun \"{}\" of {enemy}", pack.guns.get_name(source.gun)),
            Self::Collision(_) => format!("collision with {enemy}"),
            Self::Shard(_) => format!("shard of {enemy}"),
            Self::Invasion(_) => format!("landing of {enemy}"),
            Self::Action(_) => format!("action of {enemy}"),
            Self::UnattributedShot => "stray shot".into(),
        }
    }
}
