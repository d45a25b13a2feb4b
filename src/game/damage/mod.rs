//! Converts collision hits into damage, carving, shards, ended shots, kills and lost ships.

mod attack;
mod beam_rasterization;
mod carve_buffer;
mod collision_limit;
mod erosion;
mod fracture;
mod hit_resolver;
mod invasion;
mod shards;
mod ships;
mod shot_expiry;
mod shot_hits;
mod sprite_mask;

use bevy::prelude::*;

use super::state::{
    pack_feature::PackFeature,
    tick::{Tick, TickSystems},
};
use crate::collision::{Hit, PairLimitExceeded};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (
            (collision_limit::stop_game_on_pair_overflow, hit_resolver::apply_hits, erosion::apply_carve_requests)
                .chain()
                .run_if(on_message::<Hit>.or_eager(on_message::<PairLimitExceeded>)),
            shards::finish_shards.in_set(PackFeature::Shards),
            shot_expiry::expire_shots,
            ships::apply_ship_loss_requests.in_set(PackFeature::ShipLossActions),
            invasion::end_game_on_invasion,
        )
            .chain()
            .in_set(TickSystems::Damage),
    );
}
