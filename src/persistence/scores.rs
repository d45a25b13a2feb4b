//! `scores.ron`: high scores, reached waves, best practice results and saved runs.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::{
    data_directory::SaveData,
    migration::{CAMPAIGN_PACK_KEY, LEGACY_CAMPAIGN_PACK_KEY, iter_legacy_campaign_waves},
    pack_keys::normalize_pack_key,
    practice::{PracticeKey, PracticeResult},
    save_file::SaveFile,
    saved_run::SavedRun,
    score_table::{HighScoreEntry, ScoreTableKey},
    wave_key::{WaveKey, collect_wave_keys},
};
use crate::{game::MAX_PLAYERS, pack::Pack};

/// The maximum number of entries in a high score table.
pub const MAX_TABLE_ENTRIES: usize = 10;

/// The contents of `scores.ron`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scores {
    #[serde(rename = "format")]
    format_version: u32,
    tables: BTreeMap<ScoreTableKey, Vec<HighScoreEntry>>,
    /// For each pack, the waves that have been reached.
    #[serde(default)]
    waves_reached: BTreeMap<String, BTreeSet<WaveKey>>,
    #[serde(default)]
    #[serde(rename = "practice")]
    practice_results: BTreeMap<PracticeKey, PracticeResult>,
    /// The saved runs, oldest first. There is at most one for each pack, mode, difficulty and player count.
    #[serde(default)]
    #[serde(rename = "runs")]
    saved_runs: Vec<SavedRun>,
    /// Format 1's highest reached stage index for each pack. Converting it to wave keys needs the pack, so it
    /// is kept until the pack is next played.
    #[serde(default, rename = "reached", skip_serializing_if = "BTreeMap::is_empty")]
    legacy_max_stage_indices: BTreeMap<String, usize>,
}

/// An edit to [`Scores`].
pub enum ScoreChange {
    UpsertHighScore(ScoreTableKey, HighScoreEntry),
    AddReachedWaves(String, Vec<WaveKey>),
    AddPracticeResult(PracticeKey, PracticeResult),
    SaveRun(SavedRun),
    /// Deletes the saved run that has these `record_ids`.
    DeleteRun([u64; MAX_PLAYERS]),
}

/// The resource that holds the scores and saves them.
pub type ScoresFile = SaveFile<Scores>;

impl Default for Scores {
    fn default() -> Self {
        Self {
            format_version: Self::FORMAT_VERSION,
            tables: BTreeMap::new(),
            waves_reached: BTreeMap::new(),
            practice_results: BTreeMap::new(),
            saved_runs: Vec::new(),
            legacy_max_stage_indices: BTreeMap::new(),
        }
    }
}

impl SaveData for Scores {
    const FILE_NAME: &str = "scores.ron";
    const FORMAT_VERSION: u32 = 4;
    const SAVE_INTERVAL: Duration = Duration::from_secs(1);

    type Change = ScoreChange;

    fn parse_ron(text: &str, _: &mut Vec<String>) -> Result<Self, SpannedError> {
        let mut scores: Self = ron::from_str(text)?;
        if scores.format_version < 3 {
            scores.migrate_legacy_campaign();
        }
        if scores.format_version < 4 {
            scores = scores.with_normalized_keys();
        }
        Ok(Self { format_version: Self::FORMAT_VERSION, ..scores })
    }

    fn apply_change(&mut self, change: &ScoreChange) {
        match change {
            ScoreChange::UpsertHighScore(table_key, entry) => {
                let entries = self.tables.entry(table_key.clone()).or_default();
                match entries.iter_mut().find(|existing| existing.id == entry.id) {
                    // A resumed run restarts from its checkpoint, which may be below its recorded score.
                    Some(existing) if existing.score > entry.score => existing.initials.clone_from(&entry.initials),
                    Some(existing) => *existing = entry.clone(),
                    None => entries.push(entry.clone()),
                }
                entries.sort_by_key(|entry| Reverse(entry.score));
                entries.truncate(MAX_TABLE_ENTRIES);
            }
            ScoreChange::AddReachedWaves(pack_key, wave_keys) => {
                self.legacy_max_stage_indices.remove(pack_key);
                self.waves_reached.entry(pack_key.clone()).or_default().extend(wave_keys.iter().cloned());
            }
            ScoreChange::AddPracticeResult(table_key, result) => {
                let best = self.practice_results.entry(table_key.clone()).or_insert(*result);
                *best = best.merge_best(*result);
            }
            ScoreChange::SaveRun(run) => {
                self.saved_runs.retain(|saved_run| !saved_run.has_same_save_slot(run));
                self.saved_runs.push(run.clone());
            }
            ScoreChange::DeleteRun(record_ids) => {
                self.saved_runs.retain(|saved_run| saved_run.record_ids != *record_ids)
            }
        }
    }

    fn is_superseding_change(later: &ScoreChange, earlier: &ScoreChange) -> bool {
        matches!((later, earlier), (ScoreChange::UpsertHighScore(_, later), ScoreChange::UpsertHighScore(_, earlier)) if later.id == earlier.id && later.score >= earlier.score)
    }
}

impl Scores {
    /// Returns the entries of a table, highest score first.
    pub fn get_table_entries(&self, table_key: &ScoreTableKey) -> &[HighScoreEntry] {
        self.tables.get(table_key).map_or(&[], Vec::as_slice)
    }

    /// Iterates over the keys of the tables that have an entry.
    pub fn iter_table_keys(&self) -> impl Iterator<Item = &ScoreTableKey> {
        self.tables.keys()
    }

    /// Returns the best result for `table_key`, or `None` if the wave has not been cleared in practice.
    pub fn get_best_practice_result(&self, table_key: &PracticeKey) -> Option<PracticeResult> {
        self.practice_results.get(table_key).copied()
    }

    /// Iterates over the saved runs of a pack, newest first.
    pub fn iter_saved_runs(&self, pack_key: &str) -> impl Iterator<Item = &SavedRun> {
        self.saved_runs.iter().rev().filter(move |run| run.score_table.pack_key == pack_key)
    }

    /// Moves the 0.1.0 campaign's scores to separate tables, since they are not comparable. Keeps its reached waves.
    fn migrate_legacy_campaign(&mut self) {
        let legacy_tables: Vec<_> =
            self.tables.extract_if(.., |table_key, _| table_key.pack_key == CAMPAIGN_PACK_KEY).collect();
        for (table_key, entries) in legacy_tables {
            self.tables.insert(ScoreTableKey { pack_key: LEGACY_CAMPAIGN_PACK_KEY.into(), ..table_key }, entries);
        }
        if let Some(max_stage_index) = self.legacy_max_stage_indices.remove(CAMPAIGN_PACK_KEY) {
            let waves = iter_legacy_campaign_waves().take(max_stage_index.saturating_add(1));
            self.waves_reached.entry(CAMPAIGN_PACK_KEY.into()).or_default().extend(waves);
        }
    }

    /// Normalizes the pack keys and merges their records. Formats 1 to 3 could have two keys for one pack.
    fn with_normalized_keys(self) -> Self {
        let normalize_table =
            |table_key: ScoreTableKey| ScoreTableKey { pack_key: normalize_pack_key(&table_key.pack_key), ..table_key };
        let mut merged = Self::default();
        for (table_key, entries) in self.tables {
            let merged_entries = merged.tables.entry(normalize_table(table_key)).or_default();
            merged_entries.extend(entries);
            merged_entries.sort_by_key(|entry| Reverse(entry.score));
            merged_entries.truncate(MAX_TABLE_ENTRIES);
        }
        for (pack_key, waves) in self.waves_reached {
            merged.waves_reached.entry(normalize_pack_key(&pack_key)).or_default().extend(waves);
        }
        for (pack_key, stage_index) in self.legacy_max_stage_indices {
            let max_stage_index = merged.legacy_max_stage_indices.entry(normalize_pack_key(&pack_key)).or_default();
            *max_stage_index = stage_index.max(*max_stage_index);
        }
        for (mut table_key, best) in self.practice_results {
            table_key.pack_key = normalize_pack_key(&table_key.pack_key);
            merged.apply_change(&ScoreChange::AddPracticeResult(table_key, best));
        }
        merged.saved_runs = self
            .saved_runs
            .into_iter()
            .map(|run| SavedRun { score_table: normalize_table(run.score_table), ..run })
            .collect();
        merged
    }

    /// Returns the current indices of the stages of `pack` whose waves have been reached. Stage 0 is always included.
    pub fn collect_reached_stages(&self, pack_key: &str, pack: &Pack) -> Vec<usize> {
        let reached = self.waves_reached.get(pack_key).into_iter().flatten();
        let waves: BTreeSet<_> = reached.map(|wave_key| (&wave_key.wave_name, wave_key.occurrence_index)).collect();
        self.filter_reached_stages(pack_key, pack, |wave_key| {
            waves.contains(&(&wave_key.wave_name, wave_key.occurrence_index))
        })
    }

    /// Returns the first stage index of the last sector whose first wave was reached under the same sector name.
    pub fn find_last_reached_sector_start(&self, pack_key: &str, pack: &Pack) -> usize {
        let stages = self.filter_reached_stages(pack_key, pack, |wave_key| self.has_reached_wave(pack_key, wave_key));
        stages.into_iter().rfind(|&stage_index| pack.find_sector_first_stage(stage_index) == stage_index).unwrap_or(0)
    }

    fn filter_reached_stages(&self, pack_key: &str, pack: &Pack, is_reached: impl Fn(&WaveKey) -> bool) -> Vec<usize> {
        let legacy_max_stage = self.legacy_max_stage_indices.get(pack_key).copied().unwrap_or(0);
        let stages = collect_wave_keys(pack).into_iter().enumerate();
        stages
            .filter(|(stage_index, wave_key)| *stage_index <= legacy_max_stage || is_reached(wave_key))
            .map(|(stage_index, _)| stage_index)
            .collect()
    }

    fn has_reached_wave(&self, pack_key: &str, wave_key: &WaveKey) -> bool {
        self.waves_reached.get(pack_key).is_some_and(|reached| reached.contains(wave_key))
    }
}

impl ScoresFile {
    /// Adds `entry`, or updates the entry with the same `id`. Does nothing if its score is too low for the table.
    pub fn submit_high_score(&mut self, table_key: &ScoreTableKey, entry: HighScoreEntry) {
        let entries = self.get_table_entries(table_key);
        let has_same_id = entries.iter().any(|existing| existing.id == entry.id);
        let is_too_low = !has_same_id
            && entries.get(MAX_TABLE_ENTRIES - 1).is_some_and(|lowest_entry| lowest_entry.score >= entry.score);
        let is_redundant = |existing: &HighScoreEntry| {
            *existing == entry
                || existing.id == entry.id && existing.score > entry.score && existing.initials == entry.initials
        };
        if !is_too_low && !entries.iter().any(is_redundant) {
            self.queue_change(ScoreChange::UpsertHighScore(table_key.clone(), entry));
        }
    }

    /// Merges `result` into the best practice result for `table_key`.
    pub fn submit_practice_result(&mut self, table_key: PracticeKey, result: PracticeResult) {
        self.queue_change(ScoreChange::AddPracticeResult(table_key, result));
    }

    /// Saves `run`, replacing any run with the same pack, mode, difficulty and player count.
    pub fn save_run(&mut self, run: SavedRun) {
        self.queue_change(ScoreChange::SaveRun(run));
        self.request_write();
    }

    /// Deletes the saved run that has `record_ids`, if there is one.
    pub fn delete_saved_run(&mut self, record_ids: [u64; MAX_PLAYERS]) {
        if self.saved_runs.iter().any(|run| run.record_ids == record_ids) {
            self.queue_change(ScoreChange::DeleteRun(record_ids));
            self.request_write();
        }
    }

    /// Marks the stage at `stage_index` as reached. Earlier stages are not marked, because the game may have
    /// started at a later sector of a pack that has changed.
    pub fn mark_stage_reached(&mut self, pack_key: &str, pack: &Pack, stage_index: usize) {
        let legacy_max_stage = self.legacy_max_stage_indices.get(pack_key).copied();
        let mut newly_reached = Vec::new();
        for (index, wave_key) in collect_wave_keys(pack).into_iter().enumerate() {
            let is_reached =
                index == stage_index || legacy_max_stage.is_some_and(|max_stage_index| index <= max_stage_index);
            if is_reached && !self.has_reached_wave(pack_key, &wave_key) {
                newly_reached.push(wave_key);
            }
        }
        if !newly_reached.is_empty() {
            self.queue_change(ScoreChange::AddReachedWaves(pack_key.into(), newly_reached));
        }
    }
}
