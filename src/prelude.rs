//! The names that a game needs to use the collider.

#[cfg(feature = "debug-overlay")]
pub use crate::collision::PolygonColliderDebugPlugin;
pub use crate::{
    collision::{
        CastHit, CollisionLayer, CollisionLayers, ContactEnded, ContactStarted, Hit, PolygonCollider,
        PolygonColliderPlugin, PolygonColliderSystems, SpatialFilter, SpatialQuery, SpriteCollider,
        TeleportCommandsExt,
    },
    geometry::{Placement, Shape},
};
