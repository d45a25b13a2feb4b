//! Decodes and validates image and sound files, and converts images to a pack's sprites and backgrounds.

pub(super) mod background_and_sound;
pub(super) mod decode;
mod image_budget;
pub(super) mod image_transform;
pub(super) mod raw_animation;
pub(super) mod sprite;
pub(super) mod sprite_sheet;

pub use decode::decode_png;
pub(super) use image_budget::ImageBudget;
