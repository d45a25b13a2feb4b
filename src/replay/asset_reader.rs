//! Looks up and decodes a replay's images, outlines and sounds by index.

use std::{collections::HashMap, mem::take, sync::Arc};

use bevy::math::DVec2;
use image::RgbaImage;

use super::{
    format::{EncodedImage, SharedAsset, StoredCollider},
    records::{ReplayError, Result},
};
use crate::{
    game::ColliderOutline,
    geometry::LineSegment,
    pack::{Catalog, Frame, Id, MAX_FRAME_SIDE, MAX_PACK_PIXELS, SoundData, decode_png, validate_sound},
};

/// The decode budget of one tick: more than all of a pack's images, doubled to allow for carved copies.
const MAX_DECODED_PIXELS_PER_TICK: usize = 4 * MAX_PACK_PIXELS;
/// The approximate memory cost of one traced outline edge, in pixels.
const PIXEL_COST_PER_EDGE: usize = 16;
/// After this many pixels are decoded, the cache evicts the images that were not used since the previous eviction.
const PIXELS_PER_CACHE_GENERATION: usize = 8 << 20;

#[derive(Clone)]
struct DecodedImage {
    pixels: Arc<RgbaImage>,
    /// The traced frame, once requested. Always `None` for a background.
    frame: Option<Arc<Frame>>,
}

pub(super) struct AssetReader {
    pub sounds: Arc<Catalog<SoundData>>,
    sound_ids: Vec<Id<SoundData>>,
    encoded_images: Vec<EncodedImage>,
    outlines: Vec<Arc<[LineSegment]>>,
    current_generation_cache: HashMap<u32, DecodedImage>,
    previous_generation_cache: HashMap<u32, DecodedImage>,
    tick_pixel_count: usize,
    generation_pixel_count: usize,
}

impl AssetReader {
    pub fn new(assets: Vec<SharedAsset>) -> Self {
        let (mut encoded_images, mut outlines, mut sounds) = (Vec::new(), Vec::new(), Vec::new());
        for asset in assets {
            match asset {
                SharedAsset::Image(encoded_image) => encoded_images.push(encoded_image),
                SharedAsset::Outline(edges) => outlines.push(edges.into_iter().filter_map(decode_edge).collect()),
                SharedAsset::Sound { name, bytes } => {
                    let bytes = bytes.map(Arc::from).filter(|bytes: &Arc<[u8]>| validate_sound(bytes.clone()).is_ok());
                    sounds.push((name, SoundData(bytes)));
                }
            }
        }
        let sounds: Catalog<SoundData> = sounds.into_iter().collect();
        Self {
            sound_ids: sounds.iter().map(|(id, _)| id).collect(),
            sounds: sounds.into(),
            encoded_images,
            outlines,
            current_generation_cache: HashMap::new(),
            previous_generation_cache: HashMap::new(),
            tick_pixel_count: 0,
            generation_pixel_count: 0,
        }
    }

    /// Resets the pixel budget, and starts a new cache generation if one is due. Call this before decoding each tick.
    pub fn begin_tick(&mut self) {
        self.generation_pixel_count += take(&mut self.tick_pixel_count);
        if self.generation_pixel_count > PIXELS_PER_CACHE_GENERATION {
            self.previous_generation_cache = take(&mut self.current_generation_cache);
            self.generation_pixel_count = 0;
        }
    }

    pub fn get_sound_id(&self, asset_index: u32) -> Result<Id<SoundData>> {
        self.sound_ids.get(asset_index as usize).copied().ok_or(ReplayError::Corrupted)
    }

    pub fn get_outline(&self, collider: StoredCollider, frame: &Frame) -> Result<Option<ColliderOutline>> {
        Ok(match collider {
            StoredCollider::None => None,
            StoredCollider::TracedFromImage => Some(ColliderOutline::Shape(frame.shape.clone())),
            StoredCollider::Outline(asset_index) => Some(ColliderOutline::Edges(
                self.outlines.get(asset_index as usize).ok_or(ReplayError::Corrupted)?.clone(),
            )),
        })
    }

    pub fn load_frame(&mut self, asset_index: u32) -> Result<Arc<Frame>> {
        let DecodedImage { pixels, frame } = self.get_or_decode_image(asset_index)?;
        if let Some(frame) = frame {
            return Ok(frame);
        }
        if pixels.width().max(pixels.height()) > MAX_FRAME_SIDE {
            return Err(ReplayError::Corrupted);
        }
        let frame = Arc::new(Frame::new(pixels.clone()));
        self.consume_pixel_budget(frame.shape.edges().count() * PIXEL_COST_PER_EDGE)?;
        self.current_generation_cache.insert(asset_index, DecodedImage { pixels, frame: Some(frame.clone()) });
        Ok(frame)
    }

    pub fn load_pixels(&mut self, asset_index: u32) -> Result<Arc<RgbaImage>> {
        Ok(self.get_or_decode_image(asset_index)?.pixels)
    }

    fn get_or_decode_image(&mut self, asset_index: u32) -> Result<DecodedImage> {
        if let Some(cached_image) = self.current_generation_cache.get(&asset_index) {
            return Ok(cached_image.clone());
        }
        let decoded_image = match self.previous_generation_cache.remove(&asset_index) {
            Some(cached_image) => cached_image,
            None => {
                let pixels = self.decode_image(asset_index)?;
                self.consume_pixel_budget(pixels.pixels().len())?;
                DecodedImage { pixels: pixels.into(), frame: None }
            }
        };
        self.current_generation_cache.insert(asset_index, decoded_image.clone());
        Ok(decoded_image)
    }

    /// Follows the chain of deltas back to a cached or PNG image, and then applies the deltas in order.
    fn decode_image(&self, mut asset_index: u32) -> Result<RgbaImage> {
        let mut deltas = Vec::new();
        let mut image = loop {
            if let Some(cached_image) =
                self.current_generation_cache.get(&asset_index).or(self.previous_generation_cache.get(&asset_index))
            {
                break RgbaImage::clone(&cached_image.pixels);
            }
            match self.encoded_images.get(asset_index as usize) {
                Some(EncodedImage::Png(bytes)) => break decode_png(bytes).map_err(|_| ReplayError::Corrupted)?,
                Some(EncodedImage::Delta { base_index, pixel_offsets, colours }) if *base_index < asset_index => {
                    deltas.push((pixel_offsets, colours));
                    asset_index = *base_index;
                }
                _ => return Err(ReplayError::Corrupted),
            }
        };
        let pixels = image.as_chunks_mut().0;
        for (pixel_offsets, colours) in deltas.into_iter().rev() {
            let mut pixel_index = 0;
            for (&pixel_offset, &colour) in pixel_offsets.iter().zip(colours) {
                pixel_index += pixel_offset as usize;
                *pixels.get_mut(pixel_index).ok_or(ReplayError::Corrupted)? = colour;
            }
        }
        Ok(image)
    }

    fn consume_pixel_budget(&mut self, pixel_count: usize) -> Result<()> {
        self.tick_pixel_count += pixel_count;
        if self.tick_pixel_count > MAX_DECODED_PIXELS_PER_TICK {
            Err(ReplayError::LimitExceeded("decoded pixels per tick"))
        } else {
            Ok(())
        }
    }
}

fn decode_edge(coordinates: [f32; 4]) -> Option<LineSegment> {
    let [x, y, to_x, to_y] = coordinates.map(f64::from);
    coordinates
        .iter()
        .all(|coordinate| coordinate.is_finite())
        .then_some(LineSegment { from: DVec2::new(x, y), to: DVec2::new(to_x, to_y) })
}
