//! Tests of the `rendering` module.

mod background;
mod collider_overlay;
mod readability;
mod text;
