//! The UI images, in the format that the draw list uses.

use std::sync::Arc;

use bevy::prelude::*;
use image::RgbaImage;

/// Pixel data copied from [`InterfaceAssets`](crate::vfs::InterfaceAssets) after it has loaded.
#[derive(Resource)]
pub(crate) struct UiImages {
    pub logo: Arc<RgbaImage>,
    pub medal_sheet: Arc<RgbaImage>,
    pub help_sheet: Arc<RgbaImage>,
}
