//! The components of an entity that can hit or be hit.

use std::sync::{Arc, LazyLock};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::layers::CollisionLayers;
use crate::geometry::{Placement, Shape};

/// A polygon of any shape, positioned by the entity's [`Pose`]. Entities can share one [`Shape`].
///
/// The default is empty, and hits nothing.
#[derive(Component, Reflect, Debug, Clone, Deref)]
#[reflect(opaque, Component, Default, Debug, Clone)]
#[require(Pose, CollisionLayers, SpawnIndex)]
pub struct PolygonCollider(pub Arc<Shape>);

impl Default for PolygonCollider {
    fn default() -> Self {
        static EMPTY: LazyLock<Arc<Shape>> = LazyLock::new(|| Shape::empty().into());
        Self(EMPTY.clone())
    }
}

impl From<Shape> for PolygonCollider {
    fn from(shape: Shape) -> Self {
        Self(shape.into())
    }
}

/// A collider's world position, rotation and scale at the end of the tick, with the motion that led there.
///
/// The plugin writes it for an entity that has a [`Transform`]. On any other entity, the game writes it.
#[derive(Component, Reflect, Debug, Clone, Copy, Deref, DerefMut)]
#[reflect(Component, Default, Debug, Clone)]
// A clone must not sweep from the original.
#[component(clone_behavior = Ignore)]
pub struct Pose(pub Placement);

impl Default for Pose {
    /// Has zero scale, so it hits nothing, and no motion is swept from it.
    fn default() -> Self {
        Self(Placement { scale: Vec2::ZERO, ..Placement::at(Vec2::ZERO) })
    }
}

/// Numbers colliders in the order of spawning. It orders hits that have the same time.
#[derive(Component, Reflect, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[reflect(Component, Default, Debug, Clone, PartialEq)]
#[component(on_add = assign_spawn_index, clone_behavior = Ignore)]
pub struct SpawnIndex(pub(super) u32);

impl From<SpawnIndex> for u64 {
    fn from(spawn_index: SpawnIndex) -> Self {
        spawn_index.0.into()
    }
}

#[derive(Resource, Default)]
pub(super) struct SpawnIndexCounter(u32);

fn assign_spawn_index(mut world: DeferredWorld, context: HookContext) {
    // A scene's own world has no plugin.
    let Some(mut counter) = world.get_resource_mut::<SpawnIndexCounter>() else { return };
    counter.0 = counter.0.wrapping_add(1);
    let spawn_index = SpawnIndex(counter.0);
    *world.get_mut(context.entity).expect("the hook runs as the component is added") = spawn_index;
}
