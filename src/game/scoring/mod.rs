//! Awards points for kills, feats and cleared waves, and reads hits for accuracy, near misses and items.

mod accuracy;
mod clean_sweep;
mod items;
mod near_misses;
mod points;

use bevy::prelude::*;

use super::state::{
    pack_feature::PackFeature,
    tick::{ReactionSystems, Tick, TickSystems},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (
            items::expire_items.in_set(PackFeature::Items),
            (
                accuracy::record_volley_hits,
                accuracy::record_volley_misses,
                near_misses::detect_near_misses,
                near_misses::score_near_misses,
                points::score_kills,
                points::score_severs,
                clean_sweep::record_escapes,
                items::collect_items.in_set(PackFeature::Items),
            )
                .chain()
                .in_set(ReactionSystems),
        )
            .chain()
            .in_set(TickSystems::Score),
    );
    app.add_systems(
        Tick,
        (points::award_wave_bonuses, points::award_spare_ship_bonus).chain().in_set(TickSystems::AwardBonuses),
    );
}
