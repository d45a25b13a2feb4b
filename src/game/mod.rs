//! The deterministic simulation. It does not depend on any window, device, wall clock or mode name: the same pack,
//! [`GameSetup`] and intents produce the same game.
//!
//! `state` holds the data. `spawning`, `movement`, `firing`, `damage`, `scoring` and `waves` each hold the systems
//! of one part of the tick; they import `state`, but not each other. [`TickSystems`] defines their order.
//!
//! Each [`Game`] has its own ECS world, so rendering cannot modify it, the editor can re-simulate it at full speed,
//! and two players taking turns are two games.

mod damage;
mod firing;
mod game_match;
mod movement;
mod scoring;
mod simulation;
mod snapshot;
mod snapshot_capture;
mod spawning;
pub(crate) mod state;
mod state_hash;
mod waves;

pub use game_match::Match;
pub use simulation::{CollisionLimitError, Game};
pub use snapshot::{
    ActiveItem, BodyKind, BodySnapshot, BossHud, OfferCard, PlayerHud, ScoreBonus, ShipFrames, Snapshot, WaveTitle,
};
pub use state::{
    attachment::{AttachedTo, LocalPose},
    beam::Beam,
    body::{Health, Velocity},
    checkpoint::{Checkpoint, PlayerCheckpoint},
    collider_outline::ColliderOutline,
    enemy::{Enemy, SpawnState},
    feat::{Feat, FeatCounts},
    formation::{Formation, Formations, GroupState, Slot},
    intent::{Intent, Intents, MAX_PLAYERS, OfferAction, SteerDirection, TriggerState},
    part_offer::{PartOffer, PartSelection},
    part_socket::PartSocket,
    pickup::Pickup,
    player::{Player, Players},
    player_stats::PlayerStats,
    presentation_event::{EffectKind, EnemyDeathInfo, PresentationEvent, ShipImpact},
    progress::{GameOutcome, GameProgress, WaveState},
    setup::{GameSetup, WaveSequence},
    shard::{Settled, Shard},
    ship::Ship,
    ship_loss::{ShipLoss, ShipLossCause, ShotSource},
    ship_part::{Loadout, LoadoutEntry, ShipPart},
    shot::{Shot, compute_heading_rotation, create_shot_bundle},
    sprite_frame::{DrawDepth, SpriteFrame},
    team::Team,
    tick::{Tick, TickSystems},
    wave_stats::WaveStats,
};
