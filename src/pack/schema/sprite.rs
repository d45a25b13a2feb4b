//! Sprites that are derived from image files.

use serde::Deserialize;

use crate::pack::{
    limits::MAX_SPRITE_FRAMES,
    parser::{
        containers::{NonEmptyList, OneOrMore, Spanned},
        number::{Count, Degrees, ImageScale, Period, Points, default_number},
        short_text::ShortText,
    },
};

/// The operations that derive a sprite. The fields apply in declaration order.
#[derive(Debug, Deserialize)]
#[serde(rename = "Sprite", deny_unknown_fields)]
pub struct SpriteDefinition {
    /// The source sprites, whose frames are concatenated. They must come from files, not from other definitions.
    pub from: OneOrMore<Spanned<ShortText>, MAX_SPRITE_FRAMES>,
    /// The crop rectangle: x and y from the top left, width and height.
    pub rect: Option<(Points, Points, Count, Count)>,
    /// The number of columns and rows of frames to split the image into.
    pub grid: Option<(Count, Count)>,
    /// The 1-based indices of the frames to keep, in output order.
    pub frames: Option<NonEmptyList<Count, MAX_SPRITE_FRAMES>>,
    /// The scale factor.
    #[serde(default = "default_number::<_, 1>")]
    pub scale: ImageScale,
    /// Whether to flip horizontally.
    #[serde(default)]
    pub flip_x: bool,
    /// Whether to flip vertically.
    #[serde(default)]
    pub flip_y: bool,
    /// The rotation about the centre, in degrees.
    #[serde(default)]
    pub turn: Degrees,
    /// The frame duration, overriding any timing in the source file.
    pub frame_seconds: Option<Period>,
    /// Whether the sprite is intended to have no transparent pixel, which `check` otherwise warns about.
    #[serde(default)]
    pub opaque: bool,
}
