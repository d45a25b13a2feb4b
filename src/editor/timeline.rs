//! Records the intents and tool events of each tick, so that any tick of the wave can be reproduced exactly.

use std::sync::Arc;

use super::queries::WaveEvent;
use crate::{
    bot::{Bots, MAX_WAVE_TICKS},
    game::{GameSetup, Intents, Match},
    pack::Pack,
};

/// An event shown on the timeline bar.
#[derive(Debug, Clone)]
pub struct TimelineMarker {
    /// The tick that seeking to the marker goes to. For a lost ship, this is the tick before the hit.
    pub tick: u32,
    /// The marked event.
    pub event: WaveEvent,
    /// The event's description for the status panel.
    pub label: String,
}

/// A change that a tool makes to the game between two ticks.
#[derive(Clone)]
pub(super) enum ToolEvent {
    /// Grants an item. It is stored by name, because a reload can change item IDs.
    GrantItem(String),
    SetInvulnerable(bool),
}

/// The bots, and the tick from which they control the ships.
#[derive(Clone)]
struct BotControl {
    start_tick: u32,
    initial_bots: Bots,
    /// The bots' state after the last recorded tick.
    current_bots: Bots,
}

#[derive(Clone)]
pub(super) struct Timeline {
    pub pack: Arc<Pack>,
    /// The markers of the ticks simulated so far, in tick order.
    pub markers: Vec<TimelineMarker>,
    /// The tick on which the wave ends, or `None` if it has not been reached yet.
    pub end_tick: Option<u32>,
    setup: GameSetup,
    intents: Vec<Intents>,
    /// Each tool event, with the tick after which it is applied.
    tool_events: Vec<(u32, ToolEvent)>,
    bot_control: Option<BotControl>,
    /// The number of ticks simulated with the current `pack` and `setup`.
    simulated_ticks: u32,
}

impl Timeline {
    pub fn new(pack: Arc<Pack>, setup: GameSetup, bots: Option<Bots>) -> Self {
        let (markers, intents, tool_events) = Default::default();
        let mut timeline =
            Self { pack, markers, end_tick: None, setup, intents, tool_events, bot_control: None, simulated_ticks: 0 };
        timeline.branch_at_tick(0, bots);
        timeline
    }

    /// Replaces `pack` and `setup`. Keeps the player's intents; those of the bots are discarded and recomputed.
    pub fn replace_pack_and_setup(&mut self, pack: Arc<Pack>, setup: GameSetup) {
        if let Some(bot_control) = &mut self.bot_control {
            self.intents.truncate(bot_control.start_tick as usize);
            bot_control.current_bots = bot_control.initial_bots.clone();
        }
        self.pack = pack;
        self.setup = GameSetup { is_invulnerable: self.setup.is_invulnerable, ..setup };
        self.markers.clear();
        self.end_tick = None;
        self.simulated_ticks = 0;
    }

    /// Discards everything after `tick`. From there, `bots` play if given, and otherwise the player.
    pub fn branch_at_tick(&mut self, tick: u32, bots: Option<Bots>) {
        self.intents.truncate(tick as usize);
        self.tool_events.retain(|&(event_tick, _)| event_tick <= tick);
        let is_before_branch =
            |marker: &TimelineMarker| marker.tick + u32::from(matches!(marker.event, WaveEvent::ShipLost(_))) <= tick;
        self.markers.retain(is_before_branch);
        self.end_tick = self.end_tick.filter(|&end_tick| end_tick <= tick);
        self.simulated_ticks = self.simulated_ticks.min(tick);
        self.bot_control =
            bots.map(|bots| BotControl { start_tick: tick, initial_bots: bots.clone(), current_bots: bots });
    }

    pub fn has_bots(&self) -> bool {
        self.bot_control.is_some()
    }

    /// Returns the number of ticks that have recorded intents.
    pub fn recorded_ticks(&self) -> u32 {
        self.intents.len() as u32
    }

    pub fn simulated_ticks(&self) -> u32 {
        self.simulated_ticks
    }

    /// Returns whether more ticks can be simulated without player input.
    pub fn has_unsimulated_ticks(&self) -> bool {
        self.end_tick.is_none()
            && (self.simulated_ticks < self.recorded_ticks()
                || self.has_bots() && self.simulated_ticks < MAX_WAVE_TICKS)
    }

    /// Appends the intents of one tick to the recording.
    pub fn record_intents(&mut self, intents: Intents) {
        self.intents.push(intents);
    }

    /// Applies `event` to `game_match` and records it at that match's tick.
    pub fn record_tool_event(&mut self, event: ToolEvent, game_match: &mut Match) {
        self.apply_tool_event(&event, game_match);
        self.tool_events.push((game_match.tick_count(), event));
    }

    /// Creates the match at tick 0.
    pub fn create_match(&self) -> Match {
        Match::new(self.pack.clone(), self.setup.clone())
    }

    /// Advances `game_match` to `tick`, or to the end of the wave if that is earlier.
    pub fn simulate_to_tick(&mut self, tick: u32, game_match: &mut Match) {
        while game_match.tick_count() < tick && !self.has_reached_end(game_match) {
            let intents = self.get_or_record_intents(game_match);
            game_match.tick(intents);
            self.finish_tick(game_match);
        }
    }

    pub fn has_reached_end(&self, game_match: &Match) -> bool {
        self.end_tick.is_some_and(|end_tick| game_match.tick_count() >= end_tick)
    }

    /// Returns the next tick's intents. At the end of the recording, records those of the bots, or idle intents.
    pub fn get_or_record_intents(&mut self, game_match: &Match) -> Intents {
        let tick = game_match.tick_count();
        if tick == self.recorded_ticks() {
            let intents = self
                .bot_control
                .as_mut()
                .map(|bot_control| bot_control.current_bots.compute_intents(game_match.current_game()));
            self.record_intents(intents.unwrap_or_default());
        }
        self.intents[tick as usize]
    }

    /// Applies the tick's tool events and records its markers and `end_tick`. Call after each tick.
    pub fn finish_tick(&mut self, game_match: &mut Match) {
        let tick = game_match.tick_count();
        for (_, event) in self.tool_events.iter().filter(|&&(event_tick, _)| event_tick == tick) {
            self.apply_tool_event(event, game_match);
        }
        if tick <= self.simulated_ticks {
            return;
        }
        self.simulated_ticks = tick;
        self.markers.extend(
            game_match
                .current_game()
                .collect_wave_events()
                .into_iter()
                .map(|wave_event| TimelineMarker::new(wave_event, game_match)),
        );
        // Lives are infinite here, so an unattended wave would never end. Stop it at `MAX_WAVE_TICKS`.
        let progress = game_match.current_game().progress();
        if game_match.outcome().is_some() || progress.has_exhausted_lives && progress.wave_age_ticks >= MAX_WAVE_TICKS {
            self.end_tick = Some(tick);
        }
    }

    fn apply_tool_event(&self, event: &ToolEvent, game_match: &mut Match) {
        match event {
            ToolEvent::GrantItem(item_name) => {
                if let Some(item) = self.pack.items.find_id(item_name) {
                    game_match.current_game_mut().grant_item(item);
                }
            }
            &ToolEvent::SetInvulnerable(is_invulnerable) => {
                game_match.current_game_mut().set_invulnerable(is_invulnerable)
            }
        }
    }
}

impl TimelineMarker {
    fn new(wave_event: WaveEvent, game_match: &Match) -> Self {
        let (game, current_tick) = (game_match.current_game(), game_match.tick_count());
        let (tick, label) = match wave_event {
            WaveEvent::GroupSpawned(group_index) => {
                (current_tick, format!("{} spawns", game.format_group_name(group_index)))
            }
            WaveEvent::BossPhaseStarted(phase) => (current_tick, format!("phase {} begins", phase + 1)),
            WaveEvent::ShipLost(loss) => {
                (current_tick - 1, format!("lost to {}", loss.cause.format_description(game.pack())))
            }
        };
        Self { tick, event: wave_event, label }
    }
}
