//! Identifies a stage by name instead of by index, so that saved progress survives edits to the pack.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::pack::Pack;

/// Identifies one occurrence of a wave in a pack.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Waypoint")]
pub struct WaveKey {
    /// The name of the wave's file.
    #[serde(rename = "wave")]
    pub wave_name: String,
    /// The number of earlier stages that have the same wave.
    #[serde(rename = "repeat")]
    pub occurrence_index: u32,
    /// The name of the stage's sector.
    #[serde(rename = "sector")]
    pub sector_name: String,
}

impl WaveKey {
    /// Returns the key of the stage at `stage_index`, or `None` if no sector lists that stage.
    pub fn from_stage(pack: &Pack, stage_index: usize) -> Option<Self> {
        collect_wave_keys(pack).into_iter().nth(stage_index)
    }

    /// Returns the current index of this stage in `pack`, or `None` if the pack no longer plays it.
    pub fn find_stage_index(&self, pack: &Pack) -> Option<usize> {
        collect_wave_keys(pack)
            .iter()
            .position(|other| (&other.wave_name, other.occurrence_index) == (&self.wave_name, self.occurrence_index))
    }
}

/// Returns a key for each stage that the pack's sectors list, in order.
pub(super) fn collect_wave_keys(pack: &Pack) -> Vec<WaveKey> {
    let mut occurrence_counts = HashMap::new();
    let mut wave_keys = Vec::new();
    for stage in &pack.stages[..pack.count_listed_stages()] {
        let occurrence_index = occurrence_counts.entry(stage.wave).or_insert(0);
        let wave_name = pack.waves.get_name(stage.wave).into();
        wave_keys.push(WaveKey {
            wave_name,
            occurrence_index: *occurrence_index,
            sector_name: pack.sectors[stage.sector_index].name.to_string(),
        });
        *occurrence_index += 1;
    }
    wave_keys
}
