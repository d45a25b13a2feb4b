//! Moves and animates everything in the field. Each system stores the tick's motion in `Pose`, for swept collision.

mod animation;
mod attachments;
mod beam_casting;
mod beams;
mod bounce;
mod dives;
mod enemies;
mod enemy_paths;
mod enemy_rotation;
mod formations;
mod gap_detection;
mod joints;
mod march;
mod path_follower;
mod pickups;
mod roaming;
mod shards;
mod ships;
mod shot_trajectory;
mod shots;

use bevy::prelude::*;

use super::state::{
    collision_layers::{BEAM_OBSTACLES, GAP_WALLS, get_bounce_mask},
    pack_feature::PackFeature,
    setup::GameRules,
    tick::{Tick, TickSystems},
};
use crate::collision::{SpatialFilter, SpatialQuery, Trajectory, update_spatial_index};

/// Finds bodies while the trajectories of shots and beams are written.
type BodyQuery<'w, 's> = SpatialQuery<'w, 's, Without<Trajectory>>;

pub(super) fn plugin(app: &mut App) {
    let pack = app.world().resource::<GameRules>().pack.clone();
    let bounce_mask = pack.shots.iter().fold(0, |mask, (_, shot)| mask | get_bounce_mask(&shot.bounces));
    app.add_systems(Tick, ships::apply_intents.in_set(TickSystems::ReadIntents));
    app.add_systems(
        Tick,
        (
            roaming::steer_roaming_enemies.in_set(PackFeature::Roaming),
            ships::move_ships,
            formations::move_formations,
            dives::update_dives.in_set(PackFeature::Dives),
            enemies::move_formation_members,
            enemies::move_spawned_enemies.in_set(PackFeature::SpawnedEnemies),
            shards::move_shards.in_set(PackFeature::Shards),
            attachments::propagate_attachments,
            animation::update_bodies,
            shots::move_shots,
            beams::tick_beam_lifetimes.in_set(PackFeature::Beams),
            pickups::move_pickups.in_set(PackFeature::Items),
        )
            .chain_ignore_deferred()
            .in_set(TickSystems::Move),
    );
    app.add_systems(
        Tick,
        (
            update_spatial_index(SpatialFilter::from_mask(BEAM_OBSTACLES | GAP_WALLS | bounce_mask))
                .in_set(PackFeature::ObstacleQueries),
            shot_trajectory::compute_shot_trajectories,
            gap_detection::detect_narrow_gap_shots.in_set(PackFeature::Threads),
            beams::cast_beams.in_set(PackFeature::Beams),
        )
            .chain()
            .in_set(TickSystems::ComputeTrajectories),
    );
}
