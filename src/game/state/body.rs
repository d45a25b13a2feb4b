//! The components of every body: a ship, an enemy, a part of either, or a shard.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    hash::{hash_as, hash_fields},
    sprite_frame::{DrawDepth, SpriteFrame},
    team::Team,
};
use crate::{
    collision::{CollisionLayers, Pose},
    geometry::Placement,
    pack::{Frame, Surface},
};

/// A body is alive while it and all its ancestors have health left.
#[derive(Component, Debug, Clone, Copy)]
pub struct Health {
    /// The remaining health.
    pub current: u32,
    /// The initial health.
    pub max: u32,
}

/// A body's apparent velocity in pixels per tick, with a march's steps averaged out. A piece that is cut off keeps it.
#[derive(Component, Debug, Default, Clone, Copy, Deref, DerefMut)]
pub struct Velocity(pub Vec2);

hash_fields!(Health: current, max);
hash_as!(Velocity, |velocity| velocity.0);
hash_as!(Surface, |surface| *surface as u32);

/// Creates a stationary body with 1 health and a traced collider. It collides from its first `Move` on.
pub fn create_body_bundle(
    team: Team,
    surface: Surface,
    placement: Placement,
    frame: &Arc<Frame>,
    depth: DrawDepth,
) -> impl Bundle + use<> {
    let (health, sprite_frame) =
        (Health { current: 1, max: 1 }, SpriteFrame::create_bundle_with_collider(frame, depth));
    (team, surface, health, Velocity::default(), Pose(placement), sprite_frame, CollisionLayers::NONE)
}
