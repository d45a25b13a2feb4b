//! The players' ship, its cutter and its attachable parts.

use serde::Deserialize;

use super::{
    enemy::Surface,
    gun::{ExplosionDefinition, GunDefinition},
    item::ShipEffect,
};
use crate::pack::{
    media::sprite::SpriteStrip,
    parser::{
        containers::{BoundedList, NonEmptyList, Spanned},
        id::Id,
        number::{Count, Distance, Fraction, Seconds, Speed, default_hundredths, default_number, default_true},
        short_text::ShortText,
    },
};

/// The players' ship, which moves only left and right.
#[derive(Debug, Deserialize)]
#[serde(rename = "Ship", deny_unknown_fields)]
pub struct ShipDefinition {
    /// The primary gun, unless an item replaces it.
    pub gun: Id<GunDefinition>,
    /// The sprite for each player slot.
    #[serde(default = "default_ship_sprites")]
    pub sprites: NonEmptyList<Id<SpriteStrip>, 2>,
    /// The horizontal speed in pixels per second.
    #[serde(default = "default_number::<_, 150>")]
    pub speed: Speed,
    /// The y coordinate of the ship's centre.
    #[serde(default = "default_number::<_, 26>")]
    pub y: Distance,
    /// The x coordinate at which ships spawn. By default they are spaced evenly across the field.
    pub start: Option<Distance>,
    /// The minimum and maximum x. By default the sprite stays inside the field.
    pub range: Option<(Distance, Distance)>,
    /// Whether holding the button keeps firing.
    #[serde(default = "default_true")]
    pub automatic: bool,
    /// The seconds from a death to the respawn.
    #[serde(default = "default_hundredths::<_, 90>")]
    pub respawn: Seconds,
    /// The seconds of invulnerability after a respawn.
    #[serde(default = "default_number::<_, 2>")]
    pub invulnerable: Seconds,
    /// The seconds for which enemy fire is suppressed after the only ship respawns.
    #[serde(default)]
    pub truce: Seconds,
    /// The explosion shown on death.
    pub burst: Option<ExplosionDefinition>,
    /// The secondary weapon.
    pub cutter: Option<CutterDefinition>,
    /// The parts that are offered between waves.
    #[serde(default)]
    pub parts: BoundedList<Id<PartDefinition>>,
    /// The number of waves between part offers: one follows each wave whose number is a multiple of this.
    #[serde(default = "default_number::<_, 2>")]
    pub offer_every: Count,
}

/// The fields of [`ShipDefinition`] that a wave replaces while it lasts.
#[derive(Debug, Deserialize)]
#[serde(rename = "Ship", deny_unknown_fields)]
pub struct WaveShipDefinition {
    /// Replaces the ship's gun.
    pub gun: Option<Id<GunDefinition>>,
    /// Replaces the ship's sprites.
    pub sprites: Option<NonEmptyList<Id<SpriteStrip>, 2>>,
    /// Replaces the ship's speed.
    pub speed: Option<Speed>,
}

fn default_ship_sprites() -> NonEmptyList<Id<SpriteStrip>, 2> {
    NonEmptyList::new(Id::from_default_name("ship"), [Id::from_default_name("ship-two")])
}

/// A secondary weapon that is charged by kills and near misses.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Cutter")]
pub struct CutterDefinition {
    /// The gun that fires one volley per charge.
    pub gun: Id<GunDefinition>,
    /// The maximum number of charges. A game starts with one.
    #[serde(default = "default_number::<_, 2>")]
    pub charges: Count,
    /// The fraction of a charge gained per kill, except for kills by the cutter's own beam.
    #[serde(default = "default_hundredths::<_, 10>")]
    pub kill: Fraction,
    /// The fraction of a charge gained per near miss.
    #[serde(default = "default_hundredths::<_, 20>")]
    pub near_miss: Fraction,
    /// The score multiplier for kills by the cutter's beam.
    #[serde(default = "default_number::<_, 1>")]
    pub bounty: Count,
}

/// A part that attaches to a ship. A hit on the part detaches it instead of destroying the ship.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "ShipPart")]
pub struct PartDefinition {
    /// The sprite, drawn for the ship's right side or nose. Only its first frame is used.
    pub sprite: Id<SpriteStrip>,
    /// The display name; the part's name by default.
    pub title: Option<ShortText>,
    /// A short description for the offer card.
    #[serde(default)]
    pub about: ShortText,
    /// The attachment point.
    #[serde(default)]
    pub mount: PartMount,
    /// The response to shots. A shot detaches the part only if this is `Soft`.
    #[serde(default)]
    pub surface: Surface,
    /// The guns that fire from the part while the ship fires.
    #[serde(default)]
    pub guns: BoundedList<Id<GunDefinition>>,
    /// Whether the cutter also fires from the part.
    #[serde(default)]
    pub emits: bool,
    /// The effects that apply while the part is attached.
    #[serde(default)]
    pub effects: BoundedList<Spanned<ShipEffect>>,
    /// The maximum count per ship. A ship that has this many is not offered another.
    #[serde(default = "default_number::<_, 1>")]
    pub most: Count,
}

/// The attachment point of a part on a ship.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
pub enum PartMount {
    /// On the outside of whichever side has fewer parts.
    #[default]
    Side,
    /// On top of the ship.
    Nose,
}
