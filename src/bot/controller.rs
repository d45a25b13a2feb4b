//! Converts a bot's observations into intents.

use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::{
    aim::{self, FiringPosition},
    cutter, dodge,
    observation::{CutterCharge, Observation, ObservationQuery},
    shot_return,
};
use crate::{
    collision::Pose,
    game::{Game, Intent, Intents, MAX_PLAYERS, OfferAction, SteerDirection, TriggerState},
    pack::SECONDS_PER_TICK,
};

/// Ticks between two decisions.
const DECISION_INTERVAL_TICKS: u64 = 6;
/// Decisions between two searches for a better firing position.
const DECISIONS_PER_SEARCH: u64 = 4;
/// After this many ticks without firing, the bot fires even if it has no clear shot.
const FORCE_FIRE_TIMEOUT_TICKS: u32 = 150;

/// Ticks that the bot waits before selecting from an offer of ship parts.
const PART_SELECTION_DELAY_TICKS: u32 = 90;

/// One bot per player slot.
#[derive(Clone)]
pub struct Bots([Bot; MAX_PLAYERS]);

impl Bots {
    /// Creates the bots. The same `seed` gives the same reaction times and the same random errors.
    pub fn new(seed: u64) -> Self {
        let mut seed_rng = Pcg32::seed_from_u64(!seed);
        Self(std::array::from_fn(|player_slot| Bot::new(player_slot, Pcg32::from_rng(&mut seed_rng))))
    }

    /// Sets whether the bots use the cutter.
    pub fn with_cutter(mut self, uses_cutter: bool) -> Self {
        for bot in &mut self.0 {
            bot.uses_cutter = uses_cutter;
        }
        self
    }

    /// Computes each player slot's intent for the next tick. Call it once per tick. A slot with no ship is idle.
    pub fn compute_intents(&mut self, game: &Game) -> Intents {
        Intents(self.0.each_mut().map(|bot| bot.compute_intent(game).unwrap_or_default()))
    }
}

#[derive(Clone)]
struct Bot {
    player_slot: usize,
    rng: Pcg32,
    /// Ticks before the bot notices a new shot: 1/5 to 1/3 of a second.
    reaction_ticks: u32,
    /// The max aim error and perception error, in pixels.
    max_error_pixels: f32,
    /// The position that the bot has chosen to fire from.
    firing_position: FiringPosition,
    /// The x that the ship is moving to. It differs from `firing_position` while dodging or collecting a pickup.
    destination_x: f32,
    /// Whether the trigger is held until the next decision.
    is_firing: bool,
    ticks_without_firing: u32,
    uses_cutter: bool,
    query: ObservationQuery,
}

impl Bot {
    fn new(player_slot: usize, mut rng: Pcg32) -> Self {
        let reaction_ticks = rng.random_range(12..=20);
        let max_error_pixels = rng.random_range(1.5..3.0);
        Self {
            player_slot,
            rng,
            reaction_ticks,
            max_error_pixels,
            firing_position: default(),
            destination_x: 0.0,
            is_firing: false,
            ticks_without_firing: 0,
            uses_cutter: true,
            query: default(),
        }
    }

    /// Returns `None` if `player_slot` has no player, or has no ship and no part offer to answer.
    fn compute_intent(&mut self, game: &Game) -> Option<Intent> {
        let player = game.players().iter().find(|player| player.player_slot == self.player_slot)?;
        let offer = game.part_offer();
        if !offer.parts.is_empty() {
            // Select at random, so that playtests cover every part.
            let part_index = self.rng.random_range(0..offer.parts.len() as u8);
            return Some(Intent {
                offer_action: (offer.age_ticks >= PART_SELECTION_DELAY_TICKS)
                    .then_some(OfferAction::Select(part_index)),
                ..default()
            });
        }
        let ship_x = game.world().get::<Pose>(player.ship?)?.position.x;
        let tick = game.progress().tick - 1;
        self.firing_position.x += self.firing_position.velocity_x;
        let mut fires_cutter = false;
        if tick.is_multiple_of(DECISION_INTERVAL_TICKS) {
            let mut observation = Observation::new(game, &mut self.query, player, self.reaction_ticks)?;
            if !self.uses_cutter {
                observation.cutter_charge = CutterCharge::Empty;
            }
            self.update_decision(&observation, tick);
            fires_cutter = cutter::estimate_cutter_value(&observation, ship_x, 0.0) > 0.0;
        }
        self.ticks_without_firing = if self.is_firing { 0 } else { self.ticks_without_firing + 1 };

        let half_step = player.compute_ship_speed(game.pack()) * SECONDS_PER_TICK / 2.0;
        let steer = match self.destination_x - ship_x {
            offset_x if offset_x > half_step => SteerDirection::Right,
            offset_x if offset_x < -half_step => SteerDirection::Left,
            _ => SteerDirection::Neutral,
        };
        let trigger = match (self.is_firing, tick % DECISION_INTERVAL_TICKS) {
            (false, _) => TriggerState::Released,
            (true, 0) => TriggerState::Pressed,
            (true, _) => TriggerState::Held,
        };
        Some(Intent { steer, trigger, is_cutter_pressed: fires_cutter, offer_action: None })
    }

    /// Updates `destination_x` and `is_firing`, which apply until the next decision.
    fn update_decision(&mut self, observation: &Observation, tick: u64) {
        let aim_error_x = self.rng.random_range(-self.max_error_pixels..self.max_error_pixels);
        let perception_error_x = self.rng.random_range(-self.max_error_pixels..self.max_error_pixels);
        if tick.is_multiple_of(DECISION_INTERVAL_TICKS * DECISIONS_PER_SEARCH) {
            self.firing_position = aim::choose_firing_position(observation, self.firing_position, &mut self.rng);
        }
        let target_x = shot_return::find_return_x(observation)
            .or_else(|| observation.find_reachable_pickup_x())
            .unwrap_or(self.firing_position.x);
        self.destination_x = dodge::choose_destination_x(observation, target_x, perception_error_x);
        self.is_firing =
            self.ticks_without_firing > FORCE_FIRE_TIMEOUT_TICKS || aim::should_fire(observation, aim_error_x);
    }
}
