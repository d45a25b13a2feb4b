//! Assigns indices to the images and outlines in snapshots, and stores each once.

use std::sync::{Arc, Weak};

use bevy::platform::collections::HashMap;
use image::{
    ImageEncoder, RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};

use super::format::{EncodedImage, SharedAsset, StoredCollider};
use crate::{game::ColliderOutline, geometry::Shape, pack::Frame};

/// An image is stored as a delta from the previous one if at most one pixel in this many has changed.
const MIN_PIXELS_PER_DELTA_CHANGE: usize = 8;

/// Asset indices keyed by `Arc` address. The stored `Weak` prevents the address from being reused.
struct AssetIndexMap<T> {
    indices_by_address: HashMap<usize, (Weak<T>, u32)>,
    next_index: u32,
}

impl<T> Default for AssetIndexMap<T> {
    fn default() -> Self {
        Self { indices_by_address: HashMap::new(), next_index: 0 }
    }
}

impl<T> AssetIndexMap<T> {
    fn get_index(&self, asset: &Arc<T>) -> Option<u32> {
        self.indices_by_address.get(&Arc::as_ptr(asset).addr()).map(|&(_, index)| index)
    }

    fn assign_index(&mut self, asset: &Arc<T>) -> u32 {
        self.indices_by_address.insert(Arc::as_ptr(asset).addr(), (Arc::downgrade(asset), self.next_index));
        self.next_index += 1;
        self.next_index - 1
    }

    fn prune_dropped_assets(&mut self) {
        self.indices_by_address.retain(|_, (asset, _)| asset.strong_count() > 0);
    }
}

#[derive(Default)]
pub(super) struct AssetWriter {
    image_indices: AssetIndexMap<RgbaImage>,
    outline_indices: AssetIndexMap<Shape>,
    /// The assets that have an index but have not been written yet.
    pub pending_assets: Vec<SharedAsset>,
}

impl AssetWriter {
    /// Returns the index of `pixels`, and queues the image for writing if it is new.
    /// `previous_image` is the same body's previous image, the delta base for a carved copy.
    pub fn intern_image(&mut self, pixels: &Arc<RgbaImage>, previous_image: Option<&Arc<RgbaImage>>) -> u32 {
        if let Some(index) = self.image_indices.get_index(pixels) {
            return index;
        }
        let delta = previous_image.and_then(|previous_image| {
            encode_image_delta(self.image_indices.get_index(previous_image)?, previous_image, pixels)
        });
        self.pending_assets.push(SharedAsset::Image(delta.unwrap_or_else(|| encode_png(pixels))));
        self.image_indices.assign_index(pixels)
    }

    pub fn encode_collider(&mut self, outline: Option<&ColliderOutline>, frame: &Frame) -> StoredCollider {
        let Some(ColliderOutline::Shape(shape)) = outline else { return StoredCollider::None };
        if Arc::ptr_eq(shape, &frame.shape) {
            return StoredCollider::TracedFromImage;
        }
        StoredCollider::Outline(self.outline_indices.get_index(shape).unwrap_or_else(|| {
            let edges = shape
                .edges()
                .map(|edge| [edge.from.x, edge.from.y, edge.to.x, edge.to.y].map(|coordinate| coordinate as f32));
            self.pending_assets.push(SharedAsset::Outline(edges.collect()));
            self.outline_indices.assign_index(shape)
        }))
    }

    /// Removes the entries of dropped assets, so that memory stays bounded however many carved images a game creates.
    pub fn prune_dropped_assets(&mut self) {
        self.image_indices.prune_dropped_assets();
        self.outline_indices.prune_dropped_assets();
    }
}

fn encode_image_delta(base_index: u32, previous_image: &RgbaImage, current_image: &RgbaImage) -> Option<EncodedImage> {
    if previous_image.dimensions() != current_image.dimensions() {
        return None;
    }
    let (previous_image, current_image) = (previous_image.as_chunks::<4>().0, current_image.as_chunks::<4>().0);
    let (mut pixel_offsets, mut colours) = (Vec::new(), Vec::new());
    let mut previous_index = 0;
    for index in (0..current_image.len()).filter(|&index| previous_image[index] != current_image[index]) {
        pixel_offsets.push((index - previous_index) as u32);
        colours.push(current_image[index]);
        previous_index = index;
    }
    (pixel_offsets.len() * MIN_PIXELS_PER_DELTA_CHANGE <= current_image.len()).then_some(EncodedImage::Delta {
        base_index,
        pixel_offsets,
        colours,
    })
}

fn encode_png(pixels: &RgbaImage) -> EncodedImage {
    let mut bytes = Vec::new();
    // PNG filters worsen the compression of images with few colours.
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Default, FilterType::NoFilter);
    let (width, height) = pixels.dimensions();
    encoder.write_image(pixels, width, height, image::ExtendedColorType::Rgba8).expect("in-memory PNG encoding failed");
    EncodedImage::Png(bytes)
}
