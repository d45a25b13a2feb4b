//! The rules' components, resources and messages: data, with no systems.

pub mod census;
pub mod cue;
pub mod formation;
pub mod gun;
pub mod hash;
pub mod intent;
pub mod invader;
pub mod laser;
pub mod layers;
pub mod look;
pub mod member;
pub mod messages;
pub mod offspring;
pub mod pickup;
pub mod player;
pub mod progress;
pub mod setup;
pub mod shard;
pub mod ship;
pub mod shot;
pub mod shot_counts;
pub mod tick;
pub mod volleys;
