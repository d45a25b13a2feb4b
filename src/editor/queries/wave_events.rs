//! The wave events that get a marker on the timeline.

use crate::game::{Enemy, Game, ShipLoss, SpawnState};

/// A notable event in one tick of a wave.
#[derive(Debug, Clone, Copy)]
pub enum WaveEvent {
    /// The group with this index spawned.
    GroupSpawned(usize),
    /// A boss started the phase with this zero-based index.
    BossPhaseStarted(usize),
    /// A ship was lost.
    ShipLost(ShipLoss),
}

impl Game {
    /// Returns the events of the most recent tick.
    pub fn collect_wave_events(&self) -> Vec<WaveEvent> {
        let mut wave_events: Vec<_> = self.ship_losses().iter().copied().map(WaveEvent::ShipLost).collect();
        for (group_index, group) in self.formations().iter().enumerate() {
            if group.has_enemies() && group.formation.as_ref().is_some_and(|formation| formation.age_ticks == 1) {
                wave_events.push(WaveEvent::GroupSpawned(group_index));
            }
        }
        if self.wave_stats().boss_phase_index.is_some() {
            self.for_each_entity::<&Enemy>(|enemy| {
                let is_boss = self.pack().enemies[enemy.kind].boss.is_some();
                if is_boss && enemy.spawn_state == SpawnState::Active && enemy.phase_age_ticks == 0 {
                    wave_events.push(WaveEvent::BossPhaseStarted(enemy.phase_index));
                }
            });
        }
        wave_events
    }
}
