//! The keys and entries of high score tables.

use std::fmt;

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::settings::Percent;
use crate::pack::Difficulty;

/// How a game selects its waves. Each mode has its own score tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GameMode {
    /// The pack's waves in order.
    Standard,
    /// Waves selected at random, without end.
    Endless,
    /// Like `Endless`, but seeded by the date, so all players get the same waves that day.
    Daily(CalendarDate),
}

/// A date: the year, the month and the day.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename = "Day")]
pub struct CalendarDate(pub i32, pub u32, pub u32);

impl CalendarDate {
    /// Returns the current date in the local time zone.
    pub fn today() -> Self {
        let now = chrono::Local::now();
        Self(now.year(), now.month(), now.day())
    }

    /// Returns the seed of this date's daily run: the date's digits, as in 20270102.
    pub fn to_seed(self) -> u64 {
        u64::from(self.0.unsigned_abs()) * 10_000 + u64::from(self.1) * 100 + u64::from(self.2)
    }
}

impl fmt::Display for CalendarDate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:04}-{:02}-{:02}", self.0, self.1, self.2)
    }
}

/// Identifies a high score table. Scores are ranked only within one table.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename = "Table", deny_unknown_fields)]
pub struct ScoreTableKey {
    /// The pack's key.
    #[serde(rename = "pack")]
    pub pack_key: String,
    /// The game mode.
    pub mode: GameMode,
    /// The difficulty level.
    pub difficulty: Difficulty,
    /// The number of players.
    #[serde(rename = "players")]
    pub player_count: usize,
}

/// One player's result in one game.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Record")]
pub struct HighScoreEntry {
    /// The entry's identity. A later entry with the same `id` updates this one's score or initials.
    pub id: u64,
    /// The player's three-letter initials.
    pub initials: String,
    /// The score, by which entries are ranked.
    pub score: u64,
    /// The local date, as year-month-day.
    pub date: String,
    /// The number of the last wave played.
    #[serde(rename = "wave")]
    pub last_wave_number: u32,
    /// The percentage of volleys that hit.
    pub accuracy: Percent,
    /// The minimum game speed used during the game.
    #[serde(rename = "speed")]
    pub min_game_speed: Percent,
}
