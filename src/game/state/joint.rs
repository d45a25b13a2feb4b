//! The runtime state of a part's joint.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::hash::hash_fields;
use crate::pack::{JointMotion, ParentDeathResponse};

/// Moves a part relative to its [`LocalPose`](super::attachment::LocalPose). A rigid part that dies with its parent
/// has none.
#[derive(Component, Debug)]
pub struct Joint {
    pub motion: JointMotion,
    pub on_parent_death: ParentDeathResponse,
    /// The placement's `at`.
    pub rest_offset: Vec2,
    /// The rotation that `Swing` or `Aim` adds, in radians.
    pub angle: f32,
    pub age_ticks: u32,
    /// The offset that `Pull` has yet to remove, in the parent's local coordinates.
    pub pull_offset: Vec2,
    /// For `Trail`, the field positions from the part's to its parent's.
    pub route: VecDeque<Vec2>,
}

hash_fields!(Joint: rest_offset, angle, age_ticks, pull_offset, route; except motion, on_parent_death);

impl Joint {
    pub fn outlives_parent(&self) -> bool {
        self.on_parent_death != ParentDeathResponse::Die
    }
}
