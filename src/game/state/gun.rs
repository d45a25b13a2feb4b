//! The runtime state of guns: cooldowns and burst progress.

use bevy::prelude::*;
use rand::RngExt;

use super::{
    hash::{hash_as, hash_fields},
    setup::GameRng,
    shot_counts::{CountToken, LiveCounter},
    team::Team,
};
use crate::pack::{EnemyDefinition, GunDefinition, Id, Pack, TableInputs, seconds_to_ticks};

/// One gun of one shooter.
pub struct GunState {
    pub gun: Id<GunDefinition>,
    /// Ticks until the gun can begin a burst. For enemies, the countdown speed is scaled by the attack rate.
    pub cooldown_ticks: f32,
    pub remaining_volleys: u32,
    /// Ticks until the next volley of the current burst.
    pub next_volley_ticks: u32,
    /// The accumulated rotation of a spiral pattern.
    pub spiral_angle_degrees: f32,
    /// The tick on which an enemy's gun is next updated, unless its fire is suppressed.
    pub next_update_tick: u64,
    /// The multiplier of a player's gun's cooldown speed.
    pub fire_rate_factor: f32,
    /// Whether the gun ignores the attack rate. It is a spawner of scenery.
    pub is_steady: bool,
    /// Makes the gun's random values differ from those of other shooters.
    pub random_salt: u64,
    /// Counts the gun's shots, bursting shots, beams or enemies. Created when a gun with a `limit` or a beam fires.
    /// Dropping it ends the gun's beams.
    pub live_counter: Option<LiveCounter>,
}

/// A body's guns. A player's fire with the ship's trigger, and hostile ones whenever they are ready.
/// An enemy has its own guns first, and then those of its current phase.
#[derive(Component, Default)]
pub struct Guns(pub Vec<GunState>);

/// A gun that a group shares.
pub struct GroupGunState {
    pub state: GunState,
    /// The enemies that fire the current burst.
    pub shooters: Vec<Entity>,
    /// The number of times that shooters have been selected.
    pub shooter_selection_count: usize,
    /// The tick on which the last burst began plus 1, or 0 before the first burst.
    pub last_burst_start_tick: u64,
}

hash_as!(Guns, |guns| &guns.0);
hash_fields!(GroupGunState: state, shooters, shooter_selection_count, last_burst_start_tick);
hash_as!(LiveCounter, |counter| counter.count());
hash_fields!(GunState: gun, cooldown_ticks, spiral_angle_degrees, remaining_volleys, next_volley_ticks, next_update_tick, live_counter;
    except fire_rate_factor, is_steady, random_salt);

impl GunState {
    /// Creates a gun that is ready to fire.
    pub fn new(gun: Id<GunDefinition>) -> Self {
        Self {
            gun,
            cooldown_ticks: 0.0,
            remaining_volleys: 0,
            next_volley_ticks: 0,
            spiral_angle_degrees: 0.0,
            next_update_tick: 0,
            fire_rate_factor: 1.0,
            is_steady: false,
            random_salt: 0,
            live_counter: None,
        }
    }

    /// Creates a gun that waits for its `delay`. A hostile gun's default is random, to stagger enemies' first bursts.
    pub fn with_initial_delay(
        gun: Id<GunDefinition>,
        team: Team,
        pack: &Pack,
        table_inputs: &TableInputs,
        rng: &mut GameRng,
    ) -> Self {
        let definition = &pack.guns[gun];
        let interval_fraction = if team == Team::Hostile { rng.random() } else { 0.0 };
        let delay_seconds = definition
            .delay
            .map_or(*definition.every.evaluate(table_inputs) * interval_fraction, |delay_seconds| *delay_seconds);
        Self {
            cooldown_ticks: seconds_to_ticks(delay_seconds) as f32,
            random_salt: table_inputs.random_seed.unwrap_or(0),
            ..Self::new(gun)
        }
    }

    /// Returns the token that an entity holds while it counts toward this gun's `limit`.
    pub fn create_token(&self) -> Option<CountToken> {
        self.live_counter.as_ref().map(LiveCounter::create_token)
    }
}

impl Guns {
    /// Replaces the previous phase's guns with those of `phase_index`. The enemy's own guns keep their state.
    pub fn enter_phase(
        &mut self,
        definition: &EnemyDefinition,
        phase_index: usize,
        pack: &Pack,
        table_inputs: &TableInputs,
        rng: &mut GameRng,
    ) {
        self.0.truncate(definition.guns.len());
        let phase_guns = definition.phases.get(phase_index).into_iter().flat_map(|phase| &phase.guns);
        for &gun in definition.guns.iter().chain(phase_guns).skip(self.0.len()) {
            self.0.push(GunState::with_initial_delay(gun, Team::Hostile, pack, table_inputs, rng));
        }
    }
}

impl GroupGunState {
    pub fn new(state: GunState) -> Self {
        Self { state, shooters: Vec::new(), shooter_selection_count: 0, last_burst_start_tick: 0 }
    }
}
