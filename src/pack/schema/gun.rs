//! Guns and their shots, for enemies and ships alike.

use serde::Deserialize;

use super::{
    action::Action,
    beam::BeamDefinition,
    condition::Condition,
    dynamic_value::{DynamicValue, default_fixed_value},
    enemy::EnemyDefinition,
    path::PathDefinition,
};
use crate::pack::{
    diagnostics::Span,
    media::{background_and_sound::SoundData, sprite::SpriteStrip},
    parser::{
        containers::{BoundedList, Spanned},
        id::Id,
        number::{
            Acceleration, AngularVelocity, Coordinate, Count, Degrees, Distance, Fraction, Period, Seconds, Speed,
            SteeringRate, VolleySize, default_hundredths, default_number,
        },
    },
};

/// Fires bursts of volleys of shots, beams or enemies. It has exactly one of `shot`, `beam` and `spawn`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Gun")]
pub struct GunDefinition {
    /// The shot type to fire.
    pub shot: Option<Id<ShotDefinition>>,
    /// The beam to fire.
    pub beam: Option<Spanned<BeamDefinition>>,
    /// The enemy to spawn.
    pub spawn: Option<Spanned<SpawnDefinition>>,
    /// The seconds from the end of one burst to the start of the next.
    #[serde(default = "default_fixed_value::<_, 2>")]
    pub every: DynamicValue<Seconds>,
    /// The seconds before the first burst. Defaults to 0 for a ship, and a random fraction of `every` for an enemy.
    pub delay: Option<Seconds>,
    /// The seconds for which a warning shows before a burst. Defaults to 0.4 for enemies and 0 for ships.
    pub warning: Option<Seconds>,
    /// The condition that enables firing.
    #[serde(default)]
    pub when: Spanned<Condition>,
    /// The maximum number of its shots (in flight or exploding), beams or enemies. Firing pauses at the limit.
    pub limit: Option<Count>,
    /// The minimum age in seconds that every in-flight shot of the same side must reach before this gun fires.
    #[serde(default)]
    pub clearance: DynamicValue<Seconds>,
    /// The base direction, before `angle` and `turn` are added.
    #[serde(default)]
    pub aim: AimMode,
    /// An offset to the aim, in degrees.
    #[serde(default)]
    pub angle: DynamicValue<Degrees>,
    /// The degrees added to the aim after each volley, for spirals.
    #[serde(default)]
    pub turn: Degrees,
    /// The number of shots per volley.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub count: DynamicValue<VolleySize>,
    /// The angle between neighbouring shots of a volley.
    #[serde(default)]
    pub spread: Degrees,
    /// The sideways distance between neighbouring shots of a volley.
    #[serde(default)]
    pub spacing: Distance,
    /// The number of volleys per burst.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub burst: DynamicValue<Count>,
    /// The seconds between the volleys of a burst.
    #[serde(default = "default_burst_gap")]
    pub burst_gap: Period,
    /// The start offset of shots from the shooter's centre. Defaults to the middle of its front edge, or to
    /// the centre itself for spawned enemies and for guns that a death, an end or a landing fires.
    pub muzzle: Option<(DynamicValue<Coordinate>, DynamicValue<Coordinate>)>,
    /// The firing sound. Defaults to `shoot` for ships and `enemy-shot` for enemies.
    pub sound: Option<Id<SoundData>>,
    /// The volume of `sound`, from 0 to 1.
    #[serde(default = "default_number::<_, 1>")]
    pub volume: Fraction,
}

/// What a gun fires.
#[derive(Debug, Clone, Copy)]
pub enum GunPayload<'a> {
    /// A projectile.
    Shot(Id<ShotDefinition>),
    /// A beam.
    Beam(&'a BeamDefinition),
    /// An enemy.
    Spawn(&'a SpawnDefinition),
}

/// An enemy that a gun spawns.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Spawn")]
pub struct SpawnDefinition {
    /// The enemy type.
    pub enemy: DynamicValue<Id<EnemyDefinition>>,
    /// The enemy's path, rotated so that its down direction is the firing direction. The enemy stops at its end.
    pub path: Option<Id<PathDefinition>>,
    /// Whether the path restarts from its end position.
    #[serde(default)]
    pub repeat: bool,
    /// The seconds for which the enemy is translucent and harmless.
    #[serde(default)]
    pub fade_in: Seconds,
    /// Whether the wave can be cleared without killing this enemy, even if its shooter is required.
    #[serde(default)]
    pub optional: bool,
}

impl GunDefinition {
    /// Yields each of `shot`, `beam` and `spawn` that is set, with its source span.
    pub(in crate::pack) fn iter_payloads(&self) -> impl Iterator<Item = (GunPayload<'_>, Span)> {
        let shot = self.shot.map(|shot| (GunPayload::Shot(shot), shot.span));
        let beam = self.beam.as_ref().map(|beam| (GunPayload::Beam(beam), beam.span));
        let spawn = self.spawn.as_ref().map(|spawn| (GunPayload::Spawn(spawn), spawn.span));
        [shot, beam, spawn].into_iter().flatten()
    }

    /// Returns the gun's single payload.
    pub fn payload(&self) -> GunPayload<'_> {
        self.iter_payloads().next().expect("a validated gun sets `shot`, `beam` or `spawn`").0
    }

    /// Returns `warning`, or its default for enemies.
    pub fn enemy_warning_seconds(&self) -> f32 {
        self.warning.map_or(0.4, |warning| *warning)
    }
}

/// The direction in which a gun aims.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Aim")]
pub enum AimMode {
    /// The shooter's facing direction: down for an unrotated enemy, up for a ship.
    #[default]
    Forward,
    /// Straight down, regardless of the shooter's rotation.
    Down,
    /// At the nearest ship; from a ship, at the nearest vulnerable enemy.
    Player,
}

/// A kind of projectile.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Shot")]
pub struct ShotDefinition {
    /// The sprite, drawn pointing up. It is rotated to the direction of travel.
    pub sprite: Id<SpriteStrip>,
    /// The frame duration, overriding the sprite's timing.
    pub frame_seconds: Option<Period>,
    /// The initial speed in pixels per second.
    #[serde(default = "default_fixed_value::<_, 100>")]
    pub speed: DynamicValue<Speed>,
    /// The damage dealt to each enemy hit.
    #[serde(default = "default_number::<_, 1>")]
    pub damage: Count,
    /// The number of enemies that the shot can damage before it ends.
    #[serde(default = "default_number::<_, 1>")]
    pub pierce: Count,
    /// The steering rate toward the nearest target, in degrees per second.
    pub homing: Option<SteeringRate>,
    /// The change of heading in degrees per second anticlockwise. It is negated for a flipped shooter.
    #[serde(default)]
    pub curve: AngularVelocity,
    /// The acceleration or deceleration toward a target speed.
    pub accelerate: Option<ShotAcceleration>,
    /// Whether this shot and the opposing side's shots destroy each other on contact.
    #[serde(default)]
    pub fragile: bool,
    /// The maximum lifetime.
    #[serde(default = "default_number::<_, 12>")]
    pub seconds: Period,
    /// The explosion shown where the shot stops. Its shape is carved out of an `Erodes` surface.
    #[serde(default = "default_shot_explosion")]
    pub burst: ExplosionDefinition,
    /// What the shot bounces off besides mirrors, whichever side it is on.
    #[serde(default)]
    pub bounces: BoundedList<BounceTarget>,
    /// The actions where the shot ends, unless it ends by leaving the field or the wave is over.
    #[serde(default)]
    pub on_end: BoundedList<Spanned<Action>>,
    /// The actions when the shot reaches the ground or leaves through the bottom of the field.
    #[serde(default)]
    pub on_land: BoundedList<Spanned<Action>>,
}

impl ShotDefinition {
    /// Yields the actions of both events.
    pub fn iter_actions(&self) -> impl Iterator<Item = &Spanned<Action>> {
        self.on_end.iter().chain(&self.on_land)
    }
}

/// Something that a shot can bounce off.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Bounce")]
pub enum BounceTarget {
    /// The field's left and right edges.
    Sides,
    /// The field's `ceiling`, or else its top edge.
    Ceiling,
    /// The field's `ground`, or else its bottom edge.
    Ground,
    /// Ships and their parts, which the shot does not harm.
    Ship,
    /// Enemies with a `Soft` surface.
    Soft,
    /// Enemies with an `Armour` surface.
    Armour,
    /// Shards, and enemies with an `Erodes` surface.
    Erodes,
}

/// A constant acceleration of a shot toward a target speed.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "SpeedChange")]
pub struct ShotAcceleration {
    /// The final speed in pixels per second.
    pub to: Speed,
    /// The magnitude of the acceleration, in pixels per second squared.
    pub rate: Acceleration,
}

/// A sprite shown briefly where a shot, an enemy or a ship is destroyed.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Burst")]
pub struct ExplosionDefinition {
    /// The sprite. For a shot, it is also the shape carved out of an `Erodes` surface.
    pub sprite: Id<SpriteStrip>,
    /// The display duration.
    #[serde(default = "default_hundredths::<_, 10>")]
    pub seconds: Period,
}

pub(in crate::pack) fn default_burst_gap() -> Period {
    Period::new(0.12)
}

fn default_shot_explosion() -> ExplosionDefinition {
    ExplosionDefinition { sprite: Id::from_default_name("spark"), seconds: Period::new(0.1) }
}
