//! The motions of a group's slots.

use std::f32::consts::TAU;

use bevy::math::{Vec2, ops};
use serde::Deserialize;

use super::{
    dynamic_value::{DynamicValue, TableInputs, default_fixed_value},
    path::PathDefinition,
};
use crate::pack::parser::{
    id::Id,
    number::{
        AngularVelocity, Coordinate, Count, Degrees, Distance, Factor, Period, Seconds, default_hundredths,
        default_number,
    },
};

/// One component of a group's motion.
#[derive(Debug, Deserialize)]
#[serde(rename = "Motion")]
pub enum GroupMotion {
    /// Steps sideways, and drops at the edges.
    March(Box<MarchMotion>),
    /// Oscillates the layout's position.
    Sway(SwayMotion),
    /// Oscillates the layout's scale.
    Breathe(BreatheMotion),
    /// Rotates the layout about its centre, in degrees per second.
    Spin(AngularVelocity),
    /// Moves the whole group along a path.
    Follow(FollowMotion),
}

/// A motion in which enemies step sideways one after another, and drop and reverse at the field's edges.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "March")]
pub struct MarchMotion {
    /// The horizontal distance of one step, in pixels.
    #[serde(default = "default_fixed_value::<_, 2>")]
    pub step: DynamicValue<Distance>,
    /// Replaces `step` in the reverse direction.
    pub step_back: Option<DynamicValue<Distance>>,
    /// The distance in pixels that the group descends at each reversal.
    #[serde(default = "default_fixed_value::<_, 8>")]
    pub drop: DynamicValue<Distance>,
    /// The number of enemies that step per tick.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub ripple: DynamicValue<Count>,
    /// The distances from the field's left and right edges at which an enemy's pixel makes the group reverse.
    #[serde(default = "default_margins")]
    pub margins: (Distance, Distance),
    /// The y coordinate below which any pixel of a marching enemy ends the game.
    #[serde(default = "default_number::<_, 24>")]
    pub floor: Distance,
    /// The seconds for which marches stop, and ships cannot fire, after an enemy of the group is killed.
    #[serde(default)]
    pub pause: Seconds,
}

impl MarchMotion {
    /// Returns whether the step distance is positive in both directions.
    pub fn is_bidirectional(&self, table_inputs: &TableInputs) -> bool {
        *self.step.evaluate(table_inputs) > 0.0
            && self.step_back.as_ref().is_none_or(|step| *step.evaluate(table_inputs) > 0.0)
    }

    /// Returns whether the march keeps descending until it reaches `floor`.
    pub fn can_descend(&self, table_inputs: &TableInputs) -> bool {
        self.is_bidirectional(table_inputs) && *self.drop.evaluate(table_inputs) > 0.0
    }
}

fn default_margins() -> (Distance, Distance) {
    (Distance::new(8.0), Distance::new(8.0))
}

/// A sinusoidal offset with amplitudes `width` and `height`, and a period of `seconds`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Sway")]
pub struct SwayMotion {
    /// The horizontal amplitude in pixels.
    #[serde(default)]
    pub width: Coordinate,
    /// The vertical amplitude in pixels.
    #[serde(default)]
    pub height: Coordinate,
    /// The period of one full cycle.
    #[serde(default = "default_number::<_, 4>")]
    pub seconds: Period,
    /// The initial phase in degrees. A horizontal and a vertical sway that are 90° apart trace a circle.
    #[serde(default)]
    pub phase: Degrees,
}

impl SwayMotion {
    /// Returns the group's offset after `elapsed_cycles` periods.
    pub fn compute_offset(&self, elapsed_cycles: f32) -> Vec2 {
        Vec2::new(*self.width, *self.height) * ops::sin(TAU * (elapsed_cycles + *self.phase / 360.0))
    }
}

/// A periodic scaling of the layout about its centre. The sprites are not scaled.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Breathe")]
pub struct BreatheMotion {
    /// The horizontal scale at the peak of the cycle.
    #[serde(default = "default_hundredths::<_, 125>")]
    pub width: Factor,
    /// The vertical scale at the peak of the cycle.
    #[serde(default = "default_hundredths::<_, 125>")]
    pub height: Factor,
    /// The period of one full cycle.
    #[serde(default = "default_number::<_, 4>")]
    pub seconds: Period,
}

impl BreatheMotion {
    /// Returns the layout's scale after `elapsed_cycles` periods.
    pub fn compute_scale(&self, elapsed_cycles: f32) -> Vec2 {
        Vec2::ONE.lerp(Vec2::new(*self.width, *self.height), (1.0 - ops::cos(TAU * elapsed_cycles)) / 2.0)
    }
}

/// A path that a whole group moves along.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Follow")]
pub struct FollowMotion {
    /// The path, which starts at the group's centre.
    pub path: Id<PathDefinition>,
    /// Whether the path restarts from its end position.
    #[serde(default)]
    pub repeat: bool,
}
