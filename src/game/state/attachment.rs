//! The relationship that joins entities into one body.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::hash::{hash_as, hash_fields};

/// Makes an entity move with its parent, take its team, and despawn with it. To detach the entity, remove this.
#[derive(Component)]
#[relationship(relationship_target = Attachments)]
#[require(LocalPose)]
pub struct AttachedTo(pub Entity);

/// The entities that are attached directly to this one. It is a set so that detaching many is not quadratic.
#[derive(Component)]
#[relationship_target(relationship = AttachedTo, linked_spawn)]
pub struct Attachments(BTreeSet<Entity>);

/// An attached entity's pose relative to its parent. It does not inherit the parent's scale.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct LocalPose {
    /// The offset of `pivot` from the parent's centre, in the parent's local coordinates.
    pub offset: Vec2,
    /// The rotation, in radians.
    pub angle: f32,
    /// The point about which the entity rotates, in its own local coordinates.
    pub pivot: Vec2,
}

hash_as!(AttachedTo, |attached_to| attached_to.0);
hash_fields!(LocalPose: offset, angle; if_non_default pivot);

impl LocalPose {
    /// Creates an unrotated pose at `offset`.
    pub fn at(offset: Vec2) -> Self {
        Self { offset, ..default() }
    }
}
