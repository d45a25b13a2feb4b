//! Paths for entries, dives and groups.

use std::sync::Arc;

use bevy::math::{Rot2, Vec2};
use serde::{Deserialize, Deserializer, de};

use super::{
    dynamic_value::{DynamicValue, default_fixed_value},
    flip::HorizontalFlip,
    gun::GunDefinition,
    playfield::PlayfieldDefinition,
};
use crate::pack::{
    limits::MAX_PATH_STEPS,
    parser::{
        containers::{NonEmptyList, Spanned},
        id::Id,
        number::{Coordinate, Count, Degrees, Distance, Length, Point, Seconds, Speed, SteeringRate, default_number},
    },
};

/// A sequence of steps, with an initial heading of down. At the end, an enemy returns to its slot.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Path")]
pub struct PathDefinition {
    /// The speed in pixels per second, until a `Speed` step changes it.
    #[serde(default = "default_fixed_value::<_, 100>")]
    pub speed: DynamicValue<Speed>,
    /// The steps, each starting where the previous one ended. Every `Repeat` is already unrolled.
    #[serde(deserialize_with = "deserialize_unrolled_steps")]
    pub steps: Vec<Arc<Spanned<PathStep>>>,
    /// The field edges at which the follower wraps to the opposite edge.
    #[serde(default)]
    pub wraps: WrapMode,
}

/// The field edges at which a path wraps.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Wraps")]
pub enum WrapMode {
    /// No edges.
    #[default]
    Never,
    /// The left and right edges.
    Sideways,
    /// All four edges.
    AllRound,
}

/// Deserializes a list of steps, unrolling each `Repeat`.
fn deserialize_unrolled_steps<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Arc<Spanned<PathStep>>>, D::Error> {
    let mut steps = Vec::new();
    for step in NonEmptyList::<Spanned<PathStep>, MAX_PATH_STEPS>::deserialize(deserializer)? {
        if let PathStep::Repeat(repeat) = &*step {
            let repeated_steps = repeat.steps.iter().cycle().take(repeat.steps.len() * *repeat.times as usize);
            steps.extend(repeated_steps.take(MAX_PATH_STEPS + 1).cloned());
        } else {
            steps.push(Arc::new(step));
        }
        if steps.len() > MAX_PATH_STEPS {
            return Err(de::Error::custom(format!(
                "with each `Repeat` expanded, `steps` is over the limit of {MAX_PATH_STEPS} steps"
            )));
        }
    }
    Ok(steps)
}

impl PathDefinition {
    /// Yields the steps in order.
    pub fn iter_steps(&self) -> impl Iterator<Item = &PathStep> {
        self.steps.iter().map(|step| &***step)
    }

    /// Returns the step at `index`, or `None` past the end of the path.
    pub fn get_step(&self, index: usize) -> Option<&PathStep> {
        self.steps.get(index).map(|step| &***step)
    }

    /// Returns whether any step is a `Roam`.
    pub fn has_roam_step(&self) -> bool {
        self.iter_steps().any(|step| matches!(step, PathStep::Roam(_)))
    }

    /// Yields the gun of each `Fire` step.
    pub fn iter_guns(&self) -> impl Iterator<Item = Id<GunDefinition>> {
        self.iter_steps().filter_map(|step| match *step {
            PathStep::Fire(gun) => Some(gun),
            _ => None,
        })
    }
}

/// One step of a path: a movement or an action.
#[derive(Debug, Deserialize)]
#[serde(rename = "Step")]
pub enum PathStep {
    /// Moves in a straight line by this (x, y) offset.
    Line(Coordinate, Coordinate),
    /// Moves in a straight line to this field position.
    To(Coordinate, Coordinate),
    /// Moves along a circular arc, starting at the current heading.
    Arc(ArcStep),
    /// Moves along a quadratic Bézier curve.
    Curve(CurveStep),
    /// Moves toward the nearest ship.
    Toward(TowardStep),
    /// Moves straight ahead, and turns at obstacles.
    Roam(RoamStep),
    /// Sets the speed for the following steps.
    Speed(DynamicValue<Speed>),
    /// Stops for this many seconds.
    Wait(Seconds),
    /// Fires one volley of a gun immediately.
    Fire(Id<GunDefinition>),
    /// Teleports to just above the field.
    Wrap,
    /// Returns to the slot, and continues from there.
    Home,
    /// Leaves the wave without scoring.
    Leave,
    /// Repeats a list of steps. It is unrolled on parsing, so a [`PathDefinition`] never contains it.
    Repeat(RepeatStep),
}

/// A list of steps to repeat.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Repeat")]
pub struct RepeatStep {
    /// The number of repetitions.
    pub times: Count,
    /// The steps of one repetition.
    #[serde(deserialize_with = "deserialize_unrolled_steps")]
    pub steps: Vec<Arc<Spanned<PathStep>>>,
}

/// A circular arc that starts at the current heading.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Turn")]
pub struct ArcStep {
    /// The arc's radius in pixels.
    pub radius: Length,
    /// The arc's angle; positive is anticlockwise.
    pub degrees: Degrees,
}

/// A quadratic Bézier curve. Both points are relative to its start.
#[derive(Debug, Deserialize)]
#[serde(rename = "Curve", deny_unknown_fields)]
pub struct CurveStep {
    /// The control point, which the curve need not pass through.
    pub via: Point,
    /// The end point.
    pub to: Point,
}

/// Moves `distance` toward the nearest ship, steering by at most `turn` degrees per second.
/// Without `turn`, it aims once and moves in a straight line.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Toward")]
pub struct TowardStep {
    /// The distance to travel in pixels, regardless of the ship's position.
    pub distance: Distance,
    /// The maximum steering rate in degrees per second.
    pub turn: Option<SteeringRate>,
}

/// Moves `distance` along the current heading, and turns whenever scenery or a boundary is just ahead.
#[derive(Debug, Deserialize)]
#[serde(rename = "Roam", deny_unknown_fields)]
pub struct RoamStep {
    /// The distance to travel in pixels.
    #[serde(default = "default_number::<_, 4096>")]
    pub distance: Distance,
    /// The angle of a turn. The opposite turn is tried next, and then a reversal.
    #[serde(default = "default_number::<_, 90>")]
    pub degrees: Degrees,
    /// The distance ahead of the centre at which an obstacle causes a turn.
    #[serde(default = "default_number::<_, 8>")]
    pub clearance: Length,
    /// The y coordinate of the lower boundary. The others are the field's edges.
    #[serde(default)]
    pub floor: Distance,
}

impl RoamStep {
    /// Returns the first direction to try that is free for `clearance` plus `step_length`, or else `heading`.
    /// `is_obstructed` receives the offset to test.
    pub fn choose_heading(
        &self,
        (position, heading): (Vec2, Vec2),
        step_length: f32,
        flip: HorizontalFlip,
        field: &PlayfieldDefinition,
        is_obstructed: impl Fn(Vec2) -> bool,
    ) -> Vec2 {
        let min = Vec2::Y * *self.floor;
        let compute_overshoot = |point: Vec2| point.distance(point.min(field.size()).max(min));
        let turn = Rot2::degrees(*self.degrees * flip.sign());
        let is_free = |&direction: &Vec2| {
            let offset = direction * (*self.clearance + step_length);
            // An enemy that starts out of bounds may move toward them.
            compute_overshoot(position + offset) <= compute_overshoot(position) && !is_obstructed(offset)
        };
        [heading, turn * heading, turn.inverse() * heading, -heading].into_iter().find(is_free).unwrap_or(heading)
    }
}
