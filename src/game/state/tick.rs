//! The simulation's schedule and the order of its system sets.

use bevy::ecs::schedule::{ScheduleLabel, SystemSet};

/// One step of the game: 1/60 second.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tick;

/// The system sets of a [`Tick`], in execution order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TickSystems {
    /// `movement`: ships read their players' intents.
    ReadIntents,
    /// `waves`: on a wave's first tick, the previous wave's remaining enemies and shards are despawned.
    BeginWave,
    /// `spawning`: ships respawn and groups spawn.
    Spawn,
    /// `movement`: ships, formations, enemies, shards, parts, shots and pickups move.
    Move,
    /// `firing`: ships, enemies and groups fire.
    Fire,
    /// `movement`: shot trajectories are split into segments at mirrors and ended at the field's edges. Beams are cast.
    ComputeTrajectories,
    /// `collision`: `detect_hits` writes `Hit`s in order of time.
    Collide,
    /// `damage`: hits are resolved into damage, carving, shards and kills.
    Damage,
    /// `scoring`: accuracy, near misses, kills and items.
    Score,
    /// `firing`: enemies and shots run the actions of their events.
    RunActions,
    /// `spawning`: parts leave dead parents, requested enemies spawn, loot drops, and ended entities despawn. No earlier set despawns an
    /// entity that a `Hit` refers to.
    Despawn,
    /// `waves`: `WaveStats` is updated, groups are dismissed, and enemy phases and the wave state advance.
    AdvanceWave,
    /// `scoring`: the bonuses of a newly cleared wave are awarded.
    AwardBonuses,
}

/// The systems after `Damage` that only react to hits, deaths, ended shots and spawn requests. Most ticks have none.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReactionSystems;
