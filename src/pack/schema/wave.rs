//! The schema of a file in `waves/`.

use serde::Deserialize;

use super::{condition::Condition, dynamic_value::DynamicValue, group::GroupDefinition, ship::WaveShipDefinition};
use crate::pack::{
    limits::MAX_GROUPS_PER_WAVE,
    media::background_and_sound::SoundData,
    parser::{
        containers::{NonEmptyList, Spanned},
        id::Id,
        number::{Period, Points},
        short_text::ShortText,
    },
};

/// The groups of enemies that the players must clear to advance.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Wave")]
pub struct WaveDefinition {
    /// The name shown at the start of the wave.
    pub name: ShortText,
    /// A line shown under the name as the wave begins.
    #[serde(default)]
    pub hint: ShortText,
    /// Replaces the sector's music.
    pub music: Option<Id<SoundData>>,
    /// A rhythm such as the classic march's four notes.
    pub beat: Option<BeatDefinition>,
    /// The wave's own ship.
    pub ship: Option<WaveShipDefinition>,
    /// The groups. Each spawns when its own `start` is true.
    pub groups: NonEmptyList<Spanned<GroupDefinition>, MAX_GROUPS_PER_WAVE>,
    /// A condition that ends the wave early and dismisses all remaining enemies. An `After` in it shows a countdown.
    pub until: Option<Spanned<Condition>>,
    /// The points awarded if every required enemy was destroyed.
    #[serde(default)]
    pub clean_sweep: Points,
    /// The score that earns a gold medal in practice, if no ship is lost.
    #[serde(default)]
    pub par: Points,
}

impl WaveDefinition {
    /// Returns the initial value of the countdown, if the wave has one.
    pub fn time_limit_seconds(&self) -> Option<f32> {
        self.until.as_ref()?.deadline_seconds()
    }
}

/// Sounds played cyclically while a ship is alive.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Beat")]
pub struct BeatDefinition {
    /// The sounds, one per beat, repeated cyclically.
    pub sounds: NonEmptyList<Id<SoundData>>,
    /// The interval between beats, in seconds.
    pub every: DynamicValue<Period>,
}
