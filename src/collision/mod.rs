//! Exact, swept polygon collision for Bevy: the plugin, its components and messages, and spatial queries.

mod broad_phase;
mod collider;
mod contacts;
#[cfg(feature = "debug-overlay")]
mod debug_overlay;
mod detection;
mod layers;
mod plugin;
mod spatial_query;
mod sprite;
mod teleport;
mod trajectory;
mod transform;

pub use collider::{PolygonCollider, Pose, SpawnIndex};
pub use contacts::{ContactEnded, ContactStarted};
#[cfg(feature = "debug-overlay")]
pub use debug_overlay::{ColliderGizmos, PolygonColliderDebugPlugin};
pub use detection::{BroadPhasePairs, Hit, PairLimitExceeded};
pub use layers::{CollisionLayer, CollisionLayers};
pub use plugin::{PolygonColliderPlugin, PolygonColliderSystems};
pub use spatial_query::{CastHit, SpatialFilter, SpatialQuery, update_spatial_index};
pub use sprite::SpriteCollider;
pub use teleport::TeleportCommandsExt;
pub use trajectory::{Trajectory, TrajectorySegment};
