//! An entity's current sprite frame and draw depth.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{collision::PolygonCollider, pack::Frame};

/// The currently displayed frame. A traced collider uses this frame's shape.
#[derive(Component, Debug, Clone)]
pub struct SpriteFrame {
    /// The pixels that are drawn.
    pub frame: Arc<Frame>,
    /// The draw order.
    pub depth: DrawDepth,
}

/// The draw order, from back to front.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DrawDepth {
    /// Neutral enemies, such as shields.
    Scenery,
    /// Enemies. A root enemy is 0, and its parts count up from there in definition order.
    Enemy(u16),
    /// Falling items.
    Item,
    /// Burst animations.
    Burst,
    /// The players' shots.
    FriendlyShot,
    /// The players' ships.
    Ship,
    /// The enemies' shots, which must never be occluded.
    HostileShot,
}

impl SpriteFrame {
    /// Creates a [`SpriteFrame`] and the collider traced from `frame`.
    pub(in crate::game) fn create_bundle_with_collider(frame: &Arc<Frame>, depth: DrawDepth) -> impl Bundle + use<> {
        (Self { frame: frame.clone(), depth }, PolygonCollider(frame.shape.clone()))
    }

    /// Sets the frame, and sets `collider` to its traced shape.
    pub(in crate::game) fn set_frame(&mut self, frame: &Arc<Frame>, collider: &mut PolygonCollider) {
        if !Arc::ptr_eq(&self.frame, frame) {
            self.frame = frame.clone();
            collider.0 = frame.shape.clone();
        }
    }
}
