//! `replays.ron`: the index of the replays that the game has recorded. Pruning deletes only files in this index.

use std::{fs, path::Path, time::Duration};

use ron::error::SpannedError;
use serde::{Deserialize, Serialize};

use super::{
    data_directory::{DataDirectory, SaveData, SaveFileError},
    pack_keys::normalize_pack_key,
    recording_lock::RecordingLock,
    save_file::SaveFile,
    score_table::ScoreTableKey,
    scores::{MAX_TABLE_ENTRIES, Scores},
};
use crate::{game::MAX_PLAYERS, replay::has_replay_extension};

/// The number of most recent replays that are always kept, even if they are unpinned and have no high score.
pub const RETAINED_RECENT_REPLAY_COUNT: usize = 10;

/// The contents of `replays.ron`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Recordings")]
pub struct ReplayIndex {
    #[serde(rename = "format")]
    format_version: u32,
    /// The entries, oldest first.
    #[serde(rename = "recorded")]
    entries: Vec<ReplayIndexEntry>,
}

/// A replay's metadata, so that menus and pruning need not open its file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Recording")]
pub struct ReplayIndexEntry {
    /// The file name within `replays/`.
    #[serde(rename = "file")]
    pub file_name: String,
    /// The pack's title.
    #[serde(rename = "title")]
    pub pack_title: String,
    /// The local date and time at which the recording started.
    #[serde(rename = "date")]
    pub start_time: String,
    /// The number of the wave at which the run was resumed, if it was a saved run.
    #[serde(rename = "resumed_at")]
    pub resumed_at_wave: Option<u32>,
    /// The total score of all players.
    pub score: u64,
    /// The score table in which the run is ranked, or `None` for practice.
    #[serde(rename = "table")]
    pub score_table: Option<ScoreTableKey>,
    /// The `HighScoreEntry::id` of each player slot in `score_table`.
    pub record_ids: [u64; MAX_PLAYERS],
    /// Whether the player has marked the replay to be kept.
    #[serde(rename = "is_marked")]
    pub is_pinned: bool,
}

/// An edit to the [`ReplayIndex`]. Each `String` is the `file_name` of an entry.
pub enum ReplayIndexChange {
    AddEntry(ReplayIndexEntry),
    SetScore(String, u64),
    SetPinned(String, bool),
}

/// The resource that holds the replay index and saves it.
pub type ReplayIndexFile = SaveFile<ReplayIndex>;

impl Default for ReplayIndex {
    fn default() -> Self {
        Self { format_version: Self::FORMAT_VERSION, entries: Vec::new() }
    }
}

impl SaveData for ReplayIndex {
    const FILE_NAME: &str = "replays.ron";
    const FORMAT_VERSION: u32 = 1;
    const SAVE_INTERVAL: Duration = Duration::from_secs(2);

    type Change = ReplayIndexChange;

    fn parse_ron(text: &str, _: &mut Vec<String>) -> Result<Self, SpannedError> {
        let mut replay_index: Self = ron::from_str(text)?;
        for table in replay_index.entries.iter_mut().flat_map(|entry| &mut entry.score_table) {
            table.pack_key = normalize_pack_key(&table.pack_key);
        }
        Ok(replay_index)
    }

    fn apply_change(&mut self, change: &ReplayIndexChange) {
        match change {
            ReplayIndexChange::AddEntry(entry) => self.entries.push(entry.clone()),
            ReplayIndexChange::SetScore(file_name, score) => self.update_entry(file_name, |entry| entry.score = *score),
            ReplayIndexChange::SetPinned(file_name, is_pinned) => {
                self.update_entry(file_name, |entry| entry.is_pinned = *is_pinned)
            }
        }
    }

    fn is_superseding_change(later: &ReplayIndexChange, earlier: &ReplayIndexChange) -> bool {
        matches!((later, earlier), (ReplayIndexChange::SetScore(later, _), ReplayIndexChange::SetScore(earlier, _)) if later == earlier)
    }
}

impl ReplayIndex {
    /// Iterates over the entries, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &ReplayIndexEntry> {
        self.entries.iter().rev()
    }

    /// Returns the entry for `file_name`, or `None` if the game did not record that file.
    pub fn get(&self, file_name: &str) -> Option<&ReplayIndexEntry> {
        self.iter().find(|entry| entry.file_name == file_name)
    }

    /// Returns the file names of the replays that are not recent, not pinned, and hold no high score.
    fn collect_expired_file_names(&self, scores: &Scores) -> Vec<String> {
        let expired_entries = self
            .iter()
            .skip(RETAINED_RECENT_REPLAY_COUNT)
            .filter(|entry| !entry.is_pinned && !entry.may_hold_high_score(scores));
        expired_entries.map(|entry| entry.file_name.clone()).collect()
    }

    fn update_entry(&mut self, file_name: &str, update: impl FnOnce(&mut ReplayIndexEntry)) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.file_name == file_name) {
            update(entry);
        }
    }
}

impl ReplayIndexEntry {
    /// Returns the 0-based rank of the replay's best entry in its score table, if it has one.
    pub fn find_high_score_rank(&self, scores: &Scores) -> Option<usize> {
        scores
            .get_table_entries(self.score_table.as_ref()?)
            .iter()
            .position(|record| self.record_ids.contains(&record.id))
    }

    /// Returns whether the replay has a high score, or has a nonzero score while its table is not full.
    /// The second case prevents deletion when the scores could not be read.
    fn may_hold_high_score(&self, scores: &Scores) -> bool {
        let table_has_capacity =
            self.score_table.as_ref().is_some_and(|table| scores.get_table_entries(table).len() < MAX_TABLE_ENTRIES);
        self.find_high_score_rank(scores).is_some() || self.score > 0 && table_has_capacity
    }
}

impl DataDirectory {
    /// Deletes expired replays. Rereads the index and scores, since another instance may have pinned or ranked one.
    pub(super) fn delete_expired_replays(&self) -> Result<(), SaveFileError> {
        let _lock = self.acquire_lock()?;
        let scores: Scores = self.read_file(&mut Vec::new())?.unwrap_or_default();
        let mut replay_index: ReplayIndex = self.read_file(&mut Vec::new())?.unwrap_or_default();
        let expired_file_names = replay_index.collect_expired_file_names(&scores);
        if expired_file_names.is_empty() {
            return Ok(());
        }
        for file_name in &expired_file_names {
            // The index may have been edited by hand, so reject paths outside `replays/`.
            if has_replay_extension(file_name.as_ref()) && Path::new(file_name).file_name() == Some(file_name.as_ref())
            {
                let path = self.replays_directory().join(file_name);
                let deletion = RecordingLock::acquire(self, file_name).and_then(|_lock| fs::remove_file(&path));
                // Keep the entry, so that the deletion is retried later.
                if deletion.is_err() && path.exists() {
                    continue;
                }
            }
            replay_index.entries.retain(|entry| entry.file_name != *file_name);
        }
        Ok(self.write_file(&replay_index)?)
    }
}

impl ReplayIndexFile {
    /// Sets whether the replay `file_name` is exempt from pruning.
    pub fn set_pinned(&mut self, file_name: &str, is_pinned: bool) {
        self.queue_change(ReplayIndexChange::SetPinned(file_name.into(), is_pinned));
    }
}
