//! Fires all guns: ships' guns on input, enemies' own guns and path `Fire` steps, groups' shared guns, and the
//! guns of actions. It runs the other actions too.

mod actions;
mod cutter;
mod enemies;
mod groups;
mod ships;
mod volley;
mod weapon_params;

use bevy::prelude::*;

use super::state::{
    pack_feature::PackFeature,
    tick::{ReactionSystems, Tick, TickSystems},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (
            ships::fire_ship_guns,
            enemies::process_path_fire_requests.in_set(PackFeature::PathFire),
            enemies::fire_enemy_guns.in_set(PackFeature::CompositeEnemies),
            groups::fire_group_guns,
        )
            .chain_ignore_deferred()
            .in_set(TickSystems::Fire),
    );
    app.add_systems(
        Tick,
        (actions::run_enemy_actions, actions::run_shot_actions)
            .chain_ignore_deferred()
            .in_set(TickSystems::RunActions)
            .in_set(ReactionSystems),
    );
}
