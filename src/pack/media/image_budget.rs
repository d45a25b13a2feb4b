//! Tracks the total cost of a pack's images against the pack limits.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use bevy::math::UVec2;

use crate::{
    pack::limits::{
        MAX_IMAGE_SIDE, MAX_MEDIA_FILE_BYTES, MAX_PACK_IMAGE_BYTES, MAX_PACK_PIXELS, MAX_PACK_TRACED_VERTICES,
        consume_budget, read_within_budget,
    },
    vfs::File,
};

/// Running totals for one pack. Pixels are reserved before they are processed, so an oversized pack fails early.
#[derive(Default)]
pub(in crate::pack) struct ImageBudget {
    bytes_read: usize,
    decoded_pixels: usize,
    transformed_pixels: usize,
    traced_vertices: usize,
}

impl ImageBudget {
    pub(super) fn read_file(&mut self, file: &File) -> Result<Cow<'static, [u8]>> {
        // Reserving zero fails if the budget is already exceeded, which avoids reading the file.
        self.reserve_vertices(0)?;
        self.reserve_decoded_pixels(UVec2::ZERO)?;
        read_within_budget(file, MAX_MEDIA_FILE_BYTES, &mut self.bytes_read, MAX_PACK_IMAGE_BYTES, "bytes of images")
    }

    /// Reserves the pixels for decoding one image or animation frame of `size`.
    pub(super) fn reserve_decoded_pixels(&mut self, size: UVec2) -> Result<()> {
        consume_budget(&mut self.decoded_pixels, checked_pixel_count(size)?, MAX_PACK_PIXELS, "pixels")
    }

    /// Reserves the pixels for compositing, cropping or transforming one frame of `size`.
    pub(in crate::pack) fn reserve_transformed_pixels(&mut self, size: UVec2) -> Result<()> {
        consume_budget(
            &mut self.transformed_pixels,
            checked_pixel_count(size)?,
            MAX_PACK_PIXELS,
            "cropped or transformed pixels",
        )
    }

    pub(super) fn reserve_vertices(&mut self, vertex_count: usize) -> Result<()> {
        consume_budget(&mut self.traced_vertices, vertex_count, MAX_PACK_TRACED_VERTICES, "traced vertices")
    }
}

fn checked_pixel_count(size: UVec2) -> Result<usize> {
    let UVec2 { x, y } = size;
    ensure!(
        size.max_element() <= MAX_IMAGE_SIDE,
        "{x}×{y} pixels is larger than the limit of {MAX_IMAGE_SIDE}×{MAX_IMAGE_SIDE}"
    );
    Ok(size.element_product() as usize)
}
