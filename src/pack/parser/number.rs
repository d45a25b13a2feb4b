//! Numeric newtypes with a unit and a range, which is checked during deserialization.

use std::{fmt::Debug, ops::Deref};

use bevy::math::{Rot2, Vec2};
use serde::{Deserialize, Deserializer};

use super::reader;

/// The fixed simulation rate, independent of the frame rate.
pub const TICKS_PER_SECOND: u32 = 60;

/// The length of a tick in seconds.
pub const SECONDS_PER_TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// Converts `seconds` to the nearest number of ticks.
pub fn seconds_to_ticks(seconds: f32) -> u32 {
    (seconds * TICKS_PER_SECOND as f32).round() as u32
}

/// A number with a unit and a range, such as [`Seconds`].
pub trait BoundedNumber {
    /// Whether the inner value is an integer.
    const IS_INTEGER: bool;
    /// Converts `value` without checking its range.
    fn from_f64(value: f64) -> Self;
    /// Returns the inner value.
    fn to_f64(&self) -> f64;
}

macro_rules! define_bounded_numbers {
    ($($(#[$doc:meta])* $name:ident($inner:ty): $what:literal, $min:literal ..= $max:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Default, Clone, Copy, PartialEq, PartialOrd)]
        pub struct $name($inner);

        impl $name {
            /// The minimum valid value.
            pub const MIN: $inner = $min as $inner;
            /// The maximum valid value.
            pub const MAX: $inner = $max as $inner;

            /// Wraps `value` without checking its range.
            pub const fn new(value: $inner) -> Self {
                Self(value)
            }

            /// Returns the inner value, as `Deref` does.
            pub const fn get(self) -> $inner {
                self.0
            }
        }

        impl BoundedNumber for $name {
            const IS_INTEGER: bool = 0.5 as $inner == 0.0 as $inner;

            fn from_f64(value: f64) -> Self {
                Self(value as $inner)
            }

            fn to_f64(&self) -> f64 {
                self.0.into()
            }
        }

        impl Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserialize_in_range::<_, $inner>(deserializer, $what, $min as f64, $max as f64).map(Self::from_f64)
            }
        }
    )*};
}

define_bounded_numbers! {
    /// A signed position or offset along one axis, in pixels.
    Coordinate(f32): "a number of pixels", -4096 ..= 4096;
    /// A non-negative distance, in pixels.
    Distance(f32): "a distance in pixels", 0 ..= 4096;
    /// A positive distance, in pixels.
    Length(f32): "a distance in pixels", 1 ..= 4096;
    /// The field's width or height, in pixels.
    FieldSize(f32): "a size in pixels", 64 ..= 4096;
    /// A positive speed, in pixels per second.
    Speed(f32): "a speed in pixels per second", 1 ..= 4096;
    /// The magnitude of an acceleration, in pixels per second squared.
    Acceleration(f32): "an acceleration in pixels per second squared", 1 ..= 4096;
    /// The width of a beam, in pixels.
    BeamWidth(f32): "a width in pixels", 1 ..= 64;
    /// A duration in seconds that is long enough for a player to react.
    ReactionTime(f32): "a time in seconds", 0.25 ..= 10;
    /// A non-negative duration in seconds. The simulation rounds it to ticks.
    Seconds(f32): "a time in seconds", 0 ..= 3600;
    /// A duration in seconds that rounds to at least one tick.
    Period(f32): "a time in seconds", 0.01 ..= 3600;
    /// An angle, anticlockwise if positive.
    Degrees(f32): "an angle in degrees", -3600 ..= 3600;
    /// An angular velocity in degrees per second, anticlockwise if positive.
    AngularVelocity(f32): "an angular velocity in degrees per second", -720 ..= 720;
    /// The maximum rate of steering in either direction, in degrees per second.
    SteeringRate(f32): "a steering rate in degrees per second", 1 ..= 720;
    /// A multiplier for a size, a speed or a rate.
    Factor(f32): "a factor", 0.1 ..= 10;
    /// A multiplier that may be zero.
    Gain(f32): "a factor", 0 ..= 10;
    /// A multiplier for the size of an image.
    ImageScale(f32): "a factor", 0.01 ..= 16;
    /// A fraction or a probability, from 0 to 1.
    Fraction(f32): "a fraction", 0 ..= 1;
    /// A positive count.
    Count(u32): "an integer", 1 ..= 10_000;
    /// The number of links in a chain of parts.
    LinkCount(u32): "an integer", 1 ..= 32;
    /// The number of shots that a gun fires at once.
    VolleySize(u32): "an integer", 1 ..= 360;
    /// A score, or any other non-negative integer.
    #[derive(Eq, Ord, Hash)]
    Points(u32): "an integer", 0 ..= 100_000_000;
}

/// Deserializes a number in `min..=max`. An invalid value is reported and replaced with a valid one, so that the
/// rest of the file is still checked.
fn deserialize_in_range<'de, D: Deserializer<'de>, N: Deserialize<'de> + Into<f64>>(
    deserializer: D,
    description: &str,
    min: f64,
    max: f64,
) -> Result<f64, D::Error> {
    let text = reader::read_raw_value(deserializer)?;
    // Compare as `f32`, so that a limit such as 0.01 equals the `f32` parsed from "0.01".
    let is_in_range = |value: f64| (min as f32..=max as f32).contains(&(value as f32));
    if let Ok(parsed) = ron::from_str::<N>(text) {
        let value: f64 = parsed.into();
        if is_in_range(value) {
            return Ok(value);
        }
    }
    reader::with_context(|context| {
        let diagnostic = context
            .diagnostics
            .add_error(context.compute_span(text), format!("expected {description} from {min} to {max}"));
        if ron::from_str::<f64>(text).is_ok_and(is_in_range) {
            diagnostic.add_help("write the number without a decimal point");
        } else if text.ends_with(')') {
            diagnostic.add_help("this field takes a plain number, not a table");
        }
    });
    Ok(1f64.clamp(min, max))
}

impl Degrees {
    /// Converts the angle to a rotation, anticlockwise if positive.
    pub fn to_rotation(self) -> Rot2 {
        Rot2::degrees(self.0)
    }
}

/// `(x, y)` in pixels.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(from = "(Coordinate, Coordinate)")]
pub struct Point(pub Vec2);

impl From<(Coordinate, Coordinate)> for Point {
    fn from((x, y): (Coordinate, Coordinate)) -> Self {
        Self(Vec2::new(*x, *y))
    }
}

// Field defaults. `#[serde(default = "...")]` accepts only a function path.

pub(in crate::pack) fn default_number<U: BoundedNumber, const N: u32>() -> U {
    U::from_f64(N.into())
}

pub(in crate::pack) fn default_hundredths<U: BoundedNumber, const N: u32>() -> U {
    U::from_f64(f64::from(N) / 100.0)
}

pub(in crate::pack) fn default_true() -> bool {
    true
}
