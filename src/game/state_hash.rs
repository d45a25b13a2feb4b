//! The hash of a whole game, which shows whether two runs have diverged.

use bevy::{ecs::resource::IsResource, prelude::*};
use rand::Rng;

use super::{
    simulation::Game,
    state::{
        attachment::{AttachedTo, Attachments, LocalPose},
        beam::Beam,
        body::{Health, Velocity},
        enemy::Enemy,
        formation_member::FormationMember,
        gun::Guns,
        hash::StateHasher,
        joint::Joint,
        pickup::Pickup,
        setup::GameRng,
        shard::{Settled, Shard},
        ship::{NearMissSensor, Ship},
        ship_loss::ShotSource,
        ship_part::ShipPart,
        shot::{BurstAnimation, Shot},
        spawned_enemy::SpawnedEnemy,
        sprite_frame::SpriteFrame,
        team::Team,
        volley_tracker::VolleyTracker,
        wave_stats::RootEnemyStats,
    },
};
use crate::{
    collision::{CollisionLayers, PolygonCollider, Pose, SpawnIndex, Trajectory},
    pack::Surface,
};

impl Game {
    /// Hashes the simulation state, omitting the fields listed under `except` in each type's `hash_fields!`.
    ///
    /// # Panics
    /// If an entity has a component that `hash_entity` does not list, so that none is omitted by accident.
    pub fn compute_state_hash(&self) -> u64 {
        let world = self.world();
        let mut hasher = StateHasher::new(world);
        hasher.add(self.progress());
        hasher.add(self.wave_stats().table_inputs);
        hasher.add(&**self.players());
        hasher.add(self.formations());
        hasher.add_if_non_default(self.part_offer());
        hasher.add(world.resource::<VolleyTracker>());
        hasher.add(world.resource::<GameRng>().0.clone().next_u64());
        // Summing makes the hash independent of Bevy's entity iteration order.
        let entities = world.iter_entities().filter(|entity| !entity.contains::<IsResource>());
        hasher.add(entities.map(|entity| hash_entity(entity, world)).fold(0, u64::wrapping_add));
        hasher.finish()
    }
}

fn hash_entity(entity: EntityRef, world: &World) -> u64 {
    let (mut hasher, mut listed_count) = (StateHasher::new(world), 0);
    macro_rules! visit_components {
        (hashed: $($hashed:ty),+; skipped: $($skipped:ty),+) => {
            $(listed_count += entity.get::<$hashed>().map(|component| hasher.add(component)).iter().len();)+
            $(listed_count += usize::from(entity.contains::<$skipped>());)+
        };
    }
    // A skipped component is derived from hashed ones, or is never read by the simulation.
    visit_components!(
        hashed: Pose, SpawnIndex, PolygonCollider, Team, Surface, Health, Velocity, Guns, AttachedTo, LocalPose, Ship,
            ShipPart, Enemy, FormationMember, SpawnedEnemy, Shard, Shot, Beam, Pickup, BurstAnimation, Joint, Settled;
        skipped: Attachments, CollisionLayers, NearMissSensor, RootEnemyStats, ShotSource, SpriteFrame, Trajectory
    );
    assert_eq!(listed_count, entity.archetype().component_count(), "a component is not listed in `hash_entity`");
    hasher.finish()
}
