//! Parses sprite sheet metadata: Starling XML, or the JSON of Aseprite and TexturePacker.

use std::fmt;

use anyhow::Result;
use bevy::math::{IVec2, URect, UVec2, Vec2};
use image::{RgbaImage, imageops::rotate270};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use super::image_budget::ImageBudget;
use crate::{
    pack::{
        limits::{MAX_PACK_SHEET_BYTES, read_within_budget},
        media::image_transform::{crop_image, pad_image},
    },
    vfs::File,
};

pub(in crate::pack) struct SpriteSheet {
    /// The file name of the sheet's image at the time of export.
    pub image_file_name: Option<String>,
    /// The frames, in file order.
    pub regions: Vec<SheetRegion>,
}

/// One frame of a sheet.
#[derive(Clone)]
pub(in crate::pack) struct SheetRegion {
    /// The frame's name, usually that of its source file.
    pub name: String,
    /// The frame's pixel rectangle in the sheet image.
    rect: URect,
    /// Whether the packer rotated the frame 90° clockwise.
    is_rotated: bool,
    /// The frame's offset in the original image, and that image's size, before transparent borders were trimmed.
    untrimmed_offset_and_size: Option<(IVec2, UVec2)>,
    pub duration_ms: Option<u32>,
}

impl SpriteSheet {
    /// Parses `file`, and adds its size to `bytes_read`, the total for all of the pack's sheets.
    pub fn from_file(file: &File, bytes_read: &mut usize) -> Result<Self> {
        let bytes =
            read_within_budget(file, MAX_PACK_SHEET_BYTES, bytes_read, MAX_PACK_SHEET_BYTES, "bytes of sheets")?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(match file.extension() {
            "xml" => quick_xml::de::from_str::<XmlTextureAtlas>(&text)?.into(),
            _ => serde_json::from_str::<JsonSheet>(&text)?.into(),
        })
    }

    /// Returns whether every region has a duration, as when Aseprite exports a single animation.
    pub fn is_animation(&self) -> bool {
        !self.regions.is_empty() && self.regions.iter().all(|sheet_region| sheet_region.duration_ms.is_some())
    }
}

impl SheetRegion {
    /// Crops the frame from `sheet_image`, and undoes the packer's rotation and trimming.
    pub fn extract_image(&self, sheet_image: &RgbaImage, budget: &mut ImageBudget) -> Result<RgbaImage> {
        budget.reserve_transformed_pixels(
            self.untrimmed_offset_and_size.map_or(self.rect.size(), |(_, size)| size.max(self.rect.size())),
        )?;
        let mut image = crop_image(sheet_image, self.rect)?;
        if self.is_rotated {
            image = rotate270(&image);
        }
        if let Some((offset, size)) = self.untrimmed_offset_and_size {
            image = pad_image(&image, size, offset);
        }
        Ok(image)
    }
}

/// Rounds to integer pixels. Some exporters write integers as floats, such as `16.0`.
fn round_to_pixel_rect(top_left: Vec2, size: Vec2) -> URect {
    let min = top_left.round().as_uvec2();
    URect { min, max: min.saturating_add(size.round().as_uvec2()) }
}

#[derive(Deserialize)]
#[serde(rename = "Atlas")]
struct XmlTextureAtlas {
    #[serde(rename = "@imagePath")]
    image_path: Option<String>,
    #[serde(rename = "SubTexture")]
    sub_textures: Vec<XmlSubTexture>,
}

#[derive(Deserialize)]
#[serde(rename = "SubTexture")]
struct XmlSubTexture {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@x")]
    x: f32,
    #[serde(rename = "@y")]
    y: f32,
    #[serde(rename = "@width")]
    width: f32,
    #[serde(rename = "@height")]
    height: f32,
    #[serde(rename = "@rotated", default)]
    rotated: bool,
    #[serde(rename = "@frameX", default)]
    frame_x: f32,
    #[serde(rename = "@frameY", default)]
    frame_y: f32,
    #[serde(rename = "@frameWidth", default)]
    frame_width: f32,
    #[serde(rename = "@frameHeight", default)]
    frame_height: f32,
}

impl From<XmlTextureAtlas> for SpriteSheet {
    fn from(atlas: XmlTextureAtlas) -> Self {
        let to_region = |texture: XmlSubTexture| {
            let offset = -Vec2::new(texture.frame_x, texture.frame_y).round();
            let size = Vec2::new(texture.frame_width, texture.frame_height).round().as_uvec2();
            SheetRegion {
                name: texture.name,
                rect: round_to_pixel_rect(Vec2::new(texture.x, texture.y), Vec2::new(texture.width, texture.height)),
                is_rotated: texture.rotated,
                untrimmed_offset_and_size: (size.min_element() > 0).then_some((offset.as_ivec2(), size)),
                duration_ms: None,
            }
        };
        Self { image_file_name: atlas.image_path, regions: atlas.sub_textures.into_iter().map(to_region).collect() }
    }
}

#[derive(Deserialize)]
struct JsonSheet {
    frames: JsonFrames,
    meta: Option<JsonMeta>,
}

#[derive(Deserialize)]
struct JsonMeta {
    image: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonFrame {
    #[serde(default)]
    filename: String,
    /// The frame's rectangle in the sheet, with its size before rotation.
    frame: JsonRect,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<JsonRect>,
    source_size: Option<JsonSize>,
    duration: Option<u32>,
}

#[derive(Deserialize)]
struct JsonRect {
    x: f32,
    y: f32,
    w: f32,
    h: f32,
}

#[derive(Deserialize)]
struct JsonSize {
    w: f32,
    h: f32,
}

/// The frames in file order, from either a JSON array or an object keyed by frame name.
struct JsonFrames(Vec<JsonFrame>);

impl<'de> Deserialize<'de> for JsonFrames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for JsonFrames {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or a map of frames")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut sequence: A) -> Result<Self, A::Error> {
        while let Some(frame) = sequence.next_element()? {
            self.0.push(frame);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((filename, frame)) = map.next_entry()? {
            self.0.push(JsonFrame { filename, ..frame });
        }
        Ok(self)
    }
}

impl From<JsonSheet> for SpriteSheet {
    fn from(sheet: JsonSheet) -> Self {
        let to_region = |frame: JsonFrame| {
            let JsonRect { x, y, w, h } = frame.frame;
            let offset =
                frame.sprite_source_size.map(|source_rect| Vec2::new(source_rect.x, source_rect.y).round().as_ivec2());
            let size = frame.source_size.map(|size| Vec2::new(size.w, size.h).round().as_uvec2());
            SheetRegion {
                name: frame.filename,
                rect: round_to_pixel_rect(
                    Vec2::new(x, y),
                    if frame.rotated { Vec2::new(h, w) } else { Vec2::new(w, h) },
                ),
                is_rotated: frame.rotated,
                untrimmed_offset_and_size: offset.zip(size),
                duration_ms: frame.duration,
            }
        };
        let regions = sheet.frames.0.into_iter().map(to_region).collect();
        Self { image_file_name: sheet.meta.and_then(|meta| meta.image), regions }
    }
}
