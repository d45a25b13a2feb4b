//! Wave progression: advances through waves, enemy phases and part offers until the game is won or lost.

mod dismissal;
mod part_offer;
mod phases;
mod progression;
mod spawned_enemies;
mod wave_stats;

use bevy::prelude::*;

use super::state::{
    attachment::Attachments,
    pack_feature::PackFeature,
    tick::{Tick, TickSystems},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, progression::begin_wave.in_set(TickSystems::BeginWave));
    app.add_systems(
        Tick,
        (
            spawned_enemies::update_spawned_enemies.in_set(PackFeature::SpawnedEnemies),
            wave_stats::update_wave_stats,
            wave_stats::update_living_parts
                .in_set(PackFeature::CompositeEnemies)
                .run_if(any_match_filter::<Changed<Attachments>>.or_eager(any_component_removed::<Attachments>)),
            wave_stats::update_root_enemy_stats.in_set(PackFeature::CompositeEnemies),
            dismissal::dismiss_groups.in_set(PackFeature::Dismissal),
            phases::advance_enemy_phases.in_set(PackFeature::CompositeEnemies),
            part_offer::update_part_selections.in_set(PackFeature::PartOffers),
            progression::advance_wave,
        )
            .chain()
            .in_set(TickSystems::AdvanceWave),
    );
}
