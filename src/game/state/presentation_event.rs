//! Events that the simulation emits for rendering and audio. The simulation never reads them.

use std::sync::Arc;

use bevy::prelude::*;

use super::{collider_outline::ColliderOutline, feat::Feat, team::Team};
use crate::{
    geometry::Placement,
    pack::{Frame, Id, SoundData},
};

/// A visible or audible event of one tick.
#[derive(Message, Debug, Clone)]
pub enum PresentationEvent {
    /// A sound specified by the pack.
    Sound(Id<SoundData>),
    /// A gun fired a volley.
    GunFired {
        /// The team that owns the gun.
        team: Team,
        /// The gun's own sound, if it has one.
        sound: Option<Id<SoundData>>,
        /// The volume, from 0 to 1.
        volume: f32,
    },
    /// An effect with no position.
    GlobalEffect(EffectKind),
    /// An effect at a position in the field.
    PositionalEffect(EffectKind, Vec2),
    /// An enemy, a shard or a ship was destroyed.
    BodyShattered {
        /// The body's last sprite frame.
        frame: Arc<Frame>,
        /// The body's last placement.
        placement: Placement,
    },
    /// A pixel was carved out of a body.
    PixelRemoved {
        /// The pixel's position in the field.
        position: Vec2,
        /// The pixel's RGBA colour.
        colour: [u8; 4],
    },
    /// Points were awarded for a kill.
    KillScored {
        /// The enemy's position.
        position: Vec2,
        /// The points, including the chain's multiplier.
        points: u64,
    },
    /// Points were awarded for a feat.
    FeatScored {
        /// The kind of feat.
        feat: Feat,
        /// The feat's position in the field.
        position: Vec2,
        /// The points, including the chain's multiplier.
        points: u64,
    },
    /// An enemy with a death animation was destroyed.
    DeathAnimationStarted(Box<EnemyDeathInfo>),
    /// A hit destroyed a ship.
    ShipHit(Box<ShipImpact>),
}

/// A kind of effect. Each has its own sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EffectKind {
    /// A gun is about to fire.
    AttackWarning,
    /// A diver left its slot.
    DiveStarted,
    /// A shot damaged an enemy without killing it.
    EnemyDamaged,
    /// Armour stopped a shot.
    ShotBlocked,
    /// A shot hit a mirror.
    ShotReflected,
    /// A shot or a beam carved an erodible body.
    PixelsCarved,
    /// A shard was severed from an enemy.
    ShardSevered,
    /// A shard damaged an enemy.
    ShardHitEnemy,
    /// A beam became active.
    BeamActivated,
    /// Two shots collided and burst.
    ShotsCollided,
    /// A ship was destroyed.
    ShipDestroyed,
    /// A ship respawned.
    ShipRespawned,
    /// A shield blocked a shot.
    ShieldBlockedHit,
    /// An item began to fall.
    ItemDropped,
    /// A ship collected an item.
    ItemCollected,
    /// An item expired.
    ItemExpired,
    /// A score reached an `extra_lives` threshold.
    ExtraLife,
    /// A cutter fired.
    CutterFired,
    /// A cutter gained a full charge.
    CutterCharged,
    /// A cutter had no charge to fire.
    CutterEmpty,
    /// A hit detached a part from a ship.
    PartDetached,
    /// A player moved the cursor to another part of an offer.
    PartHighlighted,
    /// A player selected a part.
    PartAttached,
    /// A near miss was scored.
    NearMiss,
    /// The score multiplier increased.
    MultiplierIncreased,
    /// A miss decreased the score multiplier.
    MultiplierDecreased,
    /// An enemy changed phase.
    PhaseChanged,
    /// A wave's first tick.
    WaveStarted,
    /// The first tick of a wave that has a boss.
    BossAnnounced,
    /// The last enemy of a wave is gone.
    WaveCleared,
    /// A march landed.
    MarchLanded,
    /// The last life is lost.
    GameLost,
    /// The last wave is won.
    GameWon,
}

/// A ship and what hit it, at the instant of contact.
#[derive(Debug, Clone)]
pub struct ShipImpact {
    /// The frame, collider and placement of the ship, followed by those of the body that hit it.
    pub bodies: [(Arc<Frame>, ColliderOutline, Placement); 2],
    /// The contact point in the field.
    pub contact_point: Vec2,
    /// The player slot of the ship's owner.
    pub player_slot: usize,
}

/// The data for an enemy's death animation, captured when it died.
#[derive(Debug, Clone)]
pub struct EnemyDeathInfo {
    /// The frame and placement of the enemy and of each part, from back to front.
    pub bodies: Vec<(Arc<Frame>, Placement)>,
    /// The position of the killing hit, where the cracks start.
    pub crack_origin: Vec2,
    /// The duration of the death animation.
    pub duration_seconds: f32,
}
