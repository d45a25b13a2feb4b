//! `pack.ron`: the pack-wide settings.

use bevy::math::Vec2;
use serde::Deserialize;

use super::{
    dynamic_value::{DynamicValue, LookupTable, default_fixed_value},
    playfield::PlayfieldDefinition,
    scoring::ScoringRules,
    ship::ShipDefinition,
    wave::WaveDefinition,
};
use crate::pack::{
    media::background_and_sound::{BackgroundImage, SoundData},
    parser::{
        containers::{BoundedList, LengthCheckedList, NonEmptyList, Spanned},
        id::Id,
        number::{Count, Factor, Point, Points, Seconds, default_number},
        short_text::ShortText,
    },
};

/// The latest pack format version. Each version accepts all the keys of earlier versions.
pub const PACK_FORMAT_VERSION: u32 = 3;

/// The contents of `pack.ron`: the rules that all waves share, and the wave order.
#[derive(Debug, Deserialize)]
#[serde(rename = "Pack", deny_unknown_fields)]
pub struct PackManifest {
    /// The pack's format version. A version above [`PACK_FORMAT_VERSION`] is rejected.
    pub format: Count,
    /// The pack's display name.
    pub title: ShortText,
    /// The pack's author; empty by default.
    #[serde(default)]
    pub author: ShortText,
    /// The playfield of every wave.
    #[serde(default)]
    pub field: Spanned<PlayfieldDefinition>,
    /// The players' ship.
    pub ship: Spanned<ShipDefinition>,
    /// The initial number of lives per player.
    #[serde(default = "default_fixed_value::<_, 3>")]
    pub lives: DynamicValue<Count>,
    /// The score thresholds that each award an extra life.
    #[serde(default)]
    pub extra_lives: LengthCheckedList<Points, 0, 1000>,
    /// Whether two players share the field or take turns.
    #[serde(default)]
    pub two_players: TwoPlayerMode,
    /// The multiplier of enemy fire and dive rates. It does not affect shot speed, because slower
    /// shots crowd the field and can be harder to dodge.
    #[serde(default = "default_pace")]
    pub pace: DynamicValue<Factor>,
    /// The scoring rules beyond the base points for kills.
    #[serde(default)]
    pub scoring: ScoringRules,
    /// The seconds at the start of a wave with a `hint` during which no enemy attacks and ships are invulnerable.
    #[serde(default)]
    pub briefing: Seconds,
    /// The duration in seconds of the ships' exit animation after the game is won.
    #[serde(default)]
    pub fly_out: Seconds,
    /// The pause in seconds after a wave is cleared.
    #[serde(default = "default_number::<_, 3>")]
    pub intermission: Seconds,
    /// The sectors, in play order.
    pub sectors: NonEmptyList<SectorDefinition>,
    /// Whether the first wave follows the last, so that the game cannot be won.
    #[serde(default)]
    pub repeat: bool,
}

fn default_pace() -> DynamicValue<Factor> {
    let [easy, normal, hard] = [0.75, 1.0, 1.25].map(|pace| DynamicValue::Fixed(Factor::new(pace)));
    DynamicValue::Table(LookupTable::Difficulty { easy, normal, hard }.into(), 0)
}

/// The mode of a two-player game.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "TwoPlayers")]
pub enum TwoPlayerMode {
    /// Both players are in the field at once.
    #[default]
    Together,
    /// Each player has a separate game, and the turn passes on each death.
    InTurn,
}

/// A sequence of waves that share a background. A player may continue from any sector that they have reached.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Sector")]
pub struct SectorDefinition {
    /// The sector's display name; empty by default.
    #[serde(default)]
    pub name: ShortText,
    /// The background layers, from back to front.
    #[serde(default = "default_background")]
    pub background: BoundedList<BackgroundLayer>,
    /// The music for each wave that does not set its own `music`.
    pub music: Option<Id<SoundData>>,
    /// The waves, in play order.
    pub waves: NonEmptyList<Id<WaveDefinition>>,
}

/// An image that is tiled across the background.
#[derive(Debug, Deserialize)]
#[serde(rename = "Layer", deny_unknown_fields)]
pub struct BackgroundLayer {
    /// The image, named after its file in `backgrounds/`.
    pub picture: Id<BackgroundImage>,
    /// The scroll velocity in pixels per second.
    #[serde(default)]
    pub drift: Point,
}

fn default_background() -> BoundedList<BackgroundLayer> {
    [("sky-night", 0.0), ("stars-far", -3.0), ("stars-near", -8.0)]
        .map(|(name, drift_y)| BackgroundLayer {
            picture: Id::from_default_name(name),
            drift: Point(Vec2::Y * drift_y),
        })
        .into_iter()
        .collect::<Vec<_>>()
        .into()
}
