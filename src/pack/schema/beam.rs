//! Beam definitions.

use serde::Deserialize;

use crate::pack::parser::number::{
    AngularVelocity, BeamWidth, Count, Period, ReactionTime, default_hundredths, default_number,
};

/// A ray from a gun's muzzle that lasts for `seconds` and moves with its shooter.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Beam")]
pub struct BeamDefinition {
    /// The duration for which the beam deals damage.
    #[serde(default = "default_number::<_, 1>")]
    pub seconds: Period,
    /// The seconds for which an enemy's beam shows a harmless guide line before it activates.
    #[serde(default = "default_hundredths::<_, 70>")]
    pub guide: ReactionTime,
    /// The width in pixels, used for drawing, collision and carving.
    #[serde(default = "default_number::<_, 2>")]
    pub width: BeamWidth,
    /// The damage dealt on first contact, and then ten times per second.
    #[serde(default = "default_number::<_, 1>")]
    pub damage: Count,
    /// The active beam's rotation about the muzzle, in degrees per second anticlockwise.
    #[serde(default)]
    pub sweep: AngularVelocity,
    /// The RGB colour. Defaults to red for an enemy and cyan for a ship.
    pub colour: Option<(u8, u8, u8)>,
}
