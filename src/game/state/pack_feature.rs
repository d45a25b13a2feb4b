//! The optional features of a pack, so that a tick skips the systems of those that it does not use.

use bevy::ecs::schedule::SystemSet;

use crate::pack::{Action, EnemyDefinition, Pack, ParentDeathResponse, Surface};

/// The systems that can do nothing unless the pack uses a feature. Running them would cost a small game about a tenth
/// of its tick.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PackFeature {
    Beams,
    /// Enemies with guns, phases, parts or a `boss` title of their own.
    CompositeEnemies,
    Dismissal,
    Dives,
    Items,
    /// Shots and beams that test bodies before `Collide`.
    ObstacleQueries,
    Orphans,
    PartOffers,
    PathFire,
    Roaming,
    Shards,
    ShipLossActions,
    SpawnedEnemies,
    Threads,
}

impl PackFeature {
    /// Returns the features that no game of `pack` can use.
    pub fn collect_unused(pack: &Pack) -> Vec<Self> {
        let enemies = || pack.enemies.iter().map(|(_, enemy)| enemy);
        let (guns, shots) = (|| pack.guns.iter().map(|(_, gun)| gun), || pack.shots.iter().map(|(_, shot)| shot));
        let (paths, waves) = (|| pack.paths.iter().map(|(_, path)| path), || pack.waves.iter().map(|(_, wave)| wave));
        let groups = || waves().flat_map(|wave| &wave.groups);
        let parts = || enemies().flat_map(EnemyDefinition::iter_possible_parts);
        let mut actions =
            enemies().flat_map(EnemyDefinition::iter_actions).chain(shots().flat_map(|shot| shot.iter_actions()));
        let mut surfaces = enemies()
            .flat_map(EnemyDefinition::iter_phase_surfaces)
            .chain(pack.ship_parts.iter().map(|(_, part)| part.surface));

        let has_beams = guns().any(|gun| gun.beam.is_some());
        let has_orphans = parts().any(|(part, _)| part.on_parent_death != ParentDeathResponse::Die);
        let has_threads = *pack.scoring.feats.thread > 0;
        let has_bounces =
            surfaces.any(|surface| surface == Surface::Mirror) || shots().any(|shot| !shot.bounces.is_empty());
        let is_composite =
            |enemy: &EnemyDefinition| !enemy.guns.is_empty() || !enemy.phases.is_empty() || enemy.boss.is_some();
        let usages = [
            (Self::Beams, has_beams),
            (Self::CompositeEnemies, enemies().any(is_composite) || parts().next().is_some()),
            (Self::Dismissal, waves().any(|wave| wave.until.is_some()) || groups().any(|group| group.until.is_some())),
            (Self::Dives, groups().any(|group| !group.dives.is_empty())),
            (Self::Items, pack.items.iter().next().is_some()),
            (Self::ObstacleQueries, has_beams || has_threads || has_bounces),
            (Self::Orphans, has_orphans),
            (Self::PartOffers, !pack.ship.parts.is_empty()),
            (Self::PathFire, paths().any(|path| path.iter_guns().next().is_some())),
            (Self::Roaming, paths().any(|path| path.has_roam_step())),
            (Self::Shards, has_orphans || enemies().any(|enemy| enemy.breakable)),
            (Self::ShipLossActions, actions.any(|action| matches!(**action, Action::LoseShip))),
            (Self::SpawnedEnemies, has_orphans || guns().any(|gun| gun.spawn.is_some())),
            (Self::Threads, has_threads),
        ];
        usages.into_iter().filter(|(_, is_used)| !is_used).map(|(feature, _)| feature).collect()
    }
}

/// The parent set of the unused features, which never runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnusedSystems;
