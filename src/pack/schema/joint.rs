//! How a part moves relative to its parent, and what it does when its parent dies.

use std::f32::consts::TAU;

use bevy::math::ops;
use serde::Deserialize;

use super::path::PathDefinition;
use crate::pack::parser::{
    id::Id,
    number::{Degrees, Period, Speed, SteeringRate, default_number},
};

/// The motion of a part relative to its parent.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Joint")]
pub enum JointMotion {
    /// The part is rigid.
    #[default]
    Fixed,
    /// The part oscillates about its pivot.
    Swing(SwingJoint),
    /// The part rotates about its pivot toward its nearest target.
    Aim(AimJoint),
    /// The part follows the route that its parent took, as far behind as its `at` is long.
    Trail,
    /// The part starts at the event that attached it, or at its parent's centre, and moves to `at` at this speed.
    Pull(Speed),
}

/// A sinusoidal rotation.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Swing", deny_unknown_fields)]
pub struct SwingJoint {
    /// The amplitude, to each side.
    #[serde(default = "default_number::<_, 30>")]
    pub degrees: Degrees,
    /// The period of one full cycle.
    #[serde(default = "default_number::<_, 4>")]
    pub seconds: Period,
    /// The initial phase.
    #[serde(default)]
    pub phase: Degrees,
}

impl SwingJoint {
    /// Returns the angle in radians after `elapsed_seconds`.
    pub fn compute_angle(&self, elapsed_seconds: f32) -> f32 {
        self.degrees.to_radians() * ops::sin(TAU * (elapsed_seconds / *self.seconds + *self.phase / 360.0))
    }
}

/// A rotation toward a target.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Aim", deny_unknown_fields)]
pub struct AimJoint {
    /// The maximum angular speed.
    #[serde(default = "default_number::<_, 90>")]
    pub rate: SteeringRate,
    /// The two angles, relative to the part's `angle`, between which it stays. By default it rotates freely.
    pub limits: Option<(Degrees, Degrees)>,
}

/// What a part does when its parent is destroyed.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "ParentDeath", deny_unknown_fields)]
pub enum ParentDeathResponse {
    /// It is removed with its parent.
    #[default]
    Die,
    /// It falls as a shard does, keeping its velocity.
    Fall,
    /// It becomes a root enemy, like one that a gun spawns in its direction of travel.
    Detach {
        /// Its path, rotated so that down is the direction of travel. Without one it stays where it is.
        path: Option<Id<PathDefinition>>,
        /// Whether the path restarts from its end position.
        #[serde(default)]
        repeat: bool,
    },
}
