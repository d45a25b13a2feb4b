//! The snapshots that are being displayed.

use bevy::prelude::*;

use crate::{
    game::{MAX_PLAYERS, PresentationEvent, Snapshot},
    pack::SECONDS_PER_TICK,
    replay::{Replay, ReplayError},
};

/// Displays the snapshots pushed to it. Its visual effects are components of the same entity, and despawn with it.
#[derive(Component)]
pub struct PlayfieldView {
    /// The last drawn snapshot, followed by those pushed since.
    snapshots: Vec<Snapshot>,
    /// The session tick and events of each tick skipped by a seek. Their effects are drawn but play no sound.
    pub(super) preroll_events: Vec<(u32, Vec<PresentationEvent>)>,
    /// The interpolation fraction within the latest tick, from 0 to 1.
    pub tick_fraction: f32,
    /// The high score shown in the HUD.
    pub high_score: u64,
    /// The label of the cutter key for each player slot.
    pub cutter_key_labels: [String; MAX_PLAYERS],
    /// Whether sound and the contact magnifier are disabled, as behind the title screen.
    pub is_demo: bool,
    /// Whether this is a replay, which shows the contact magnifier regardless of `Settings::contact_replay`.
    pub is_replay: bool,
}

impl PlayfieldView {
    /// Creates a view at `snapshot`, without playing its events.
    pub fn new(snapshot: Snapshot) -> Self {
        let (snapshots, preroll_events) = (vec![snapshot], Vec::new());
        Self {
            snapshots,
            preroll_events,
            tick_fraction: 1.0,
            high_score: 0,
            cutter_key_labels: default(),
            is_demo: false,
            is_replay: false,
        }
    }

    /// Creates a view at `tick` of `replay`, including the effects of earlier ticks that are still visible.
    pub fn from_replay(replay: &mut Replay, tick: u32) -> Result<Self, ReplayError> {
        let (preroll_events, high_score) = (replay.read_preroll_events(tick)?, replay.header.high_score);
        Ok(Self { preroll_events, high_score, is_replay: true, ..Self::new(replay.read_snapshot(tick)?) })
    }

    /// Returns the seconds from the start of the given session tick to the displayed instant. All animation between
    /// ticks uses this, so the same instant always renders the same image.
    pub(super) fn compute_seconds_since(&self, start_tick: u32) -> f32 {
        (self.latest_snapshot().session_tick.saturating_sub(start_tick) as f32 + self.tick_fraction) * SECONDS_PER_TICK
    }

    /// Appends the next tick's snapshot. Its events are played even if another is pushed before the next frame.
    pub fn push_snapshot(&mut self, snapshot: Snapshot) {
        self.snapshots.push(snapshot);
    }

    /// Returns the most recent snapshot.
    pub fn latest_snapshot(&self) -> &Snapshot {
        &self.snapshots[self.snapshots.len() - 1]
    }

    /// Returns the snapshots pushed since the previous frame.
    pub(super) fn new_snapshots(&self) -> &[Snapshot] {
        &self.snapshots[1..]
    }

    pub(crate) fn iter_new_events(&self) -> impl Iterator<Item = &PresentationEvent> {
        self.new_snapshots().iter().flat_map(|snapshot| &snapshot.events)
    }
}

pub(super) fn discard_processed_snapshots(mut playfield: Single<&mut PlayfieldView>) {
    let latest_index = playfield.snapshots.len() - 1;
    playfield.snapshots.drain(..latest_index);
    playfield.preroll_events.clear();
}
