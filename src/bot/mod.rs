//! An automated player: it reads the game state and produces an [`Intent`](crate::game::Intent) each tick.
//!
//! It models human limitations, derived from the seed: a reaction delay for new shots, a limited decision
//! rate, and random error in both its aim and its estimate of each threat's path.

mod aim;
mod controller;
mod cut_search;
mod cutter;
mod dodge;
mod observation;
mod options;
mod shot_return;

pub use controller::Bots;
pub use options::{BotOptions, MAX_WAVE_TICKS};
