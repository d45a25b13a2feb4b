//! The pack schema: one type for each RON construct that a designer writes. `docs/format.md` is its manual.
//!
//! Units are pixels, seconds and degrees. The origin is the field's lower left corner, y points
//! up, positive angles are anticlockwise, and a position is the centre of a sprite.

mod action;
pub(super) mod asset_kinds;
mod beam;
mod condition;
pub(super) mod dynamic_value;
mod enemy;
mod entry_and_dive;
pub(super) mod flip;
mod group;
mod gun;
mod id_markers;
mod item;
mod joint;
mod layout;
mod manifest;
mod motion;
mod path;
mod placement;
mod playfield;
mod scoring;
mod ship;
mod sprite;
mod wave;

pub use action::{Action, ActionEvent};
pub use beam::BeamDefinition;
pub use condition::Condition;
pub use enemy::{ColliderDefinition, EnemyDefinition, FacingMode, LootDrop, PhaseDefinition, ShardPhysics, Surface};
pub use entry_and_dive::{DiveDefinition, EntryDefinition, EscortDefinition, SlotSelection};
pub use group::{GroupDefinition, GroupGunDefinition, ShooterSelection};
pub(super) use gun::default_burst_gap;
pub use gun::{
    AimMode, BounceTarget, ExplosionDefinition, GunDefinition, GunPayload, ShotAcceleration, ShotDefinition,
    SpawnDefinition,
};
pub use id_markers::{GroupIdMarker, SignalIdMarker};
pub use item::{CutterModifiers, ItemDefinition, ShipEffect};
pub use joint::{AimJoint, JointMotion, ParentDeathResponse, SwingJoint};
pub use layout::{FormationLayout, GridLayout, RingLayout};
pub use manifest::{BackgroundLayer, PACK_FORMAT_VERSION, PackManifest, SectorDefinition, TwoPlayerMode};
pub use motion::{BreatheMotion, FollowMotion, GroupMotion, MarchMotion, SwayMotion};
pub use path::{ArcStep, CurveStep, PathDefinition, PathStep, RepeatStep, RoamStep, TowardStep, WrapMode};
pub use placement::EnemyPlacement;
pub use playfield::PlayfieldDefinition;
pub use scoring::{ChainRules, FeatPoints, ScoringRules};
pub use ship::{CutterDefinition, PartDefinition, PartMount, ShipDefinition, WaveShipDefinition};
pub use sprite::SpriteDefinition;
pub use wave::{BeatDefinition, WaveDefinition};
