//! Power-ups.

use serde::Deserialize;

use super::gun::GunDefinition;
use crate::pack::{
    limits::{MAX_LIST_LENGTH, MAX_LIVE_BEAMS},
    media::sprite::SpriteStrip,
    parser::{
        containers::NonEmptyList,
        id::Id,
        number::{Count, Degrees, Factor, Period, Speed, VolleySize, default_number},
        short_text::ShortText,
    },
};

/// A power-up that a destroyed enemy drops. Its effects apply to the ship that collects it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Item")]
pub struct ItemDefinition {
    /// The sprite of the falling item.
    pub sprite: Id<SpriteStrip>,
    /// The title in the HUD; the item's name by default.
    pub title: Option<ShortText>,
    /// The duration of the effects.
    #[serde(default = "default_number::<_, 10>")]
    pub seconds: Period,
    /// The falling speed in pixels per second.
    #[serde(default = "default_number::<_, 50>")]
    pub speed: Speed,
    /// The effects that start when the item is collected.
    pub effects: NonEmptyList<ShipEffect, MAX_LIST_LENGTH>,
}

/// An effect that a collected item or an attached part has on a ship.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename = "Effect")]
pub enum ShipEffect {
    /// Replaces the ship's gun, and ends any other item that does so.
    Gun(Id<GunDefinition>),
    /// Multiplies the ship's speed.
    Speed(Factor),
    /// Makes the ship invulnerable.
    Shield,
    /// Adds one life.
    Life,
    /// Multiplies the fire rate of the guns of the ship and its parts.
    Rapid(Factor),
    /// Adds to the `pierce` of the player's shots.
    Pierce(Count),
    /// Makes the player's shots carve this sprite out of an `Erodes` surface, instead of their `burst`.
    Bite(Id<SpriteStrip>),
    /// Multiplies the cutter's charge rate.
    Recharge(Factor),
    /// Adds to the cutter's maximum number of charges.
    Charges(Count),
    /// Modifies the cutter's beam.
    Cutter(CutterModifiers),
}

/// Modifiers of the cutter's beam.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, rename = "Cutter", deny_unknown_fields)]
pub struct CutterModifiers {
    /// The multiplier of the beam count.
    pub beams: VolleySize,
    /// The degrees added to the angle between adjacent beams.
    pub spread: Degrees,
    /// The multiplier of the beam's width.
    pub width: Factor,
    /// The multiplier of the beam's duration.
    pub seconds: Factor,
    /// The multiplier of the beam's damage.
    pub damage: Factor,
}

impl Default for CutterModifiers {
    fn default() -> Self {
        let identity_factor = Factor::new(1.0);
        Self {
            beams: VolleySize::new(1),
            spread: Degrees::default(),
            width: identity_factor,
            seconds: identity_factor,
            damage: identity_factor,
        }
    }
}

impl CutterModifiers {
    /// Combines two modifiers: adds the spreads, and multiplies the other fields, clamping each to its valid range.
    pub fn combine_with(self, other: Self) -> Self {
        let multiply_clamped = |a: Factor, b: Factor| Factor::new((*a * *b).clamp(Factor::MIN, Factor::MAX));
        Self {
            beams: VolleySize::new((*self.beams * *other.beams).min(MAX_LIVE_BEAMS as u32)),
            spread: Degrees::new(*self.spread + *other.spread),
            width: multiply_clamped(self.width, other.width),
            seconds: multiply_clamped(self.seconds, other.seconds),
            damage: multiply_clamped(self.damage, other.damage),
        }
    }
}

impl ItemDefinition {
    /// Yields the gun of each `Gun` effect.
    pub fn iter_guns(&self) -> impl Iterator<Item = Id<GunDefinition>> {
        self.effects.iter().filter_map(|effect| match effect {
            ShipEffect::Gun(gun) => Some(*gun),
            _ => None,
        })
    }
}
