//! Spawns and despawns ships, ship parts, enemy groups, gun-spawned enemies, loot and burst animations.

mod despawn;
mod enemies;
mod groups;
mod loot;
mod orphans;
mod parts;
mod ship_parts;
mod ships;
mod spawn_timeout;
mod spawned_enemies;

use bevy::prelude::*;

use super::state::{
    pack_feature::PackFeature,
    tick::{ReactionSystems, Tick, TickSystems},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (ships::spawn_ships, ship_parts::sync_ship_parts, groups::spawn_due_groups).chain().in_set(TickSystems::Spawn),
    );
    app.add_systems(
        Tick,
        (
            orphans::release_orphans.in_set(PackFeature::Orphans),
            (
                spawned_enemies::process_spawn_requests,
                parts::process_attach_requests,
                loot::drop_loot.in_set(PackFeature::Items),
                despawn::clear_killed_slots,
                despawn::despawn_killed_entities,
                despawn::despawn_ended_shots,
            )
                .chain_ignore_deferred()
                .in_set(ReactionSystems),
            (despawn::despawn_finished_pickups.in_set(PackFeature::Items), despawn::tick_burst_animations)
                .chain_ignore_deferred(),
        )
            .chain()
            .in_set(TickSystems::Despawn),
    );
}
