//! Decodes PNG, GIF and Aseprite files. Size limits are checked before the pixels are decompressed.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use aseprite_loader::loader::{AsepriteFile, LayerSelection};
use bevy::math::UVec2;
use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, Limits, RgbaImage,
    codecs::{gif::GifDecoder, png::PngDecoder},
};

use super::{image_budget::ImageBudget, raw_animation::RawAnimation};
use crate::{pack::limits::MAX_IMAGE_SIDE, panics::catch_panic, vfs::File};

/// Decodes the frames of `file`, in the format that its extension indicates.
pub(in crate::pack) fn decode_image_file(file: &File, budget: &mut ImageBudget) -> Result<RawAnimation> {
    let bytes = budget.read_file(file)?;
    match file.extension() {
        "gif" => decode_gif(&bytes, budget),
        // `aseprite_loader` panics on some corrupt files.
        "aseprite" | "ase" => {
            catch_panic(|| decode_aseprite(&bytes, budget)).map_err(|_| anyhow!("the Aseprite file is damaged"))?
        }
        _ => {
            let mut animation = RawAnimation::default();
            animation.push_frame(decode_png_with_budget(&bytes, budget)?, None)?;
            Ok(animation)
        }
    }
}

/// Decodes a PNG of any colour type to 8-bit RGBA.
pub fn decode_png(bytes: &[u8]) -> Result<RgbaImage> {
    decode_png_with_budget(bytes, &mut ImageBudget::default())
}

fn decode_png_with_budget(bytes: &[u8], budget: &mut ImageBudget) -> Result<RgbaImage> {
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), create_decoder_limits())
        .with_context(|| describe_format_error(ImageFormat::Png, bytes))?;
    budget.reserve_decoded_pixels(decoder.dimensions().into())?;
    Ok(DynamicImage::from_decoder(decoder).context("the PNG image is damaged")?.into_rgba8())
}

fn decode_gif(bytes: &[u8], budget: &mut ImageBudget) -> Result<RawAnimation> {
    let mut decoder =
        GifDecoder::new(Cursor::new(bytes)).with_context(|| describe_format_error(ImageFormat::Gif, bytes))?;
    decoder.set_limits(create_decoder_limits())?;
    let size = decoder.dimensions().into();
    budget.reserve_decoded_pixels(size)?;
    let mut animation = RawAnimation::default();
    for (index, frame) in decoder.into_frames().enumerate() {
        if index > 0 {
            budget.reserve_decoded_pixels(size)?;
        }
        let frame = frame.context("the GIF image is damaged")?;
        let (numerator, denominator) = frame.delay().numer_denom_ms();
        // Treat a delay of 10 ms or less as 100 ms, as browsers do.
        let duration_ms = Some(numerator / denominator).filter(|&delay| delay > 10).unwrap_or(100);
        animation.push_frame(frame.into_buffer(), Some(duration_ms))?;
    }
    ensure!(!animation.frames().is_empty(), "the GIF image has no frame");
    Ok(animation)
}

fn decode_aseprite(bytes: &[u8], budget: &mut ImageBudget) -> Result<RawAnimation> {
    let mut file = AsepriteFile::load(bytes)
        .ok()
        .context("it is not an Aseprite file, or it has a tilemap layer, which is unsupported")?;
    let (width, height) = file.size();
    let size = UVec2::new(width.into(), height.into());
    let visible_layers = LayerSelection::Mask(compute_layer_visibility(&file));
    let mut animation = RawAnimation::default();
    for index in 0..file.frames.len() {
        budget.reserve_decoded_pixels(size)?;
        for cel in &file.frames[index].cels {
            budget.reserve_transformed_pixels(UVec2::new(cel.size.0.into(), cel.size.1.into()))?;
        }
        // `aseprite_loader` ignores cel opacity, so multiply it into the layer opacity.
        for cel in file.file.frames[index].cels.iter().flatten() {
            let layer_index = usize::from(cel.layer_index);
            let opacity = u16::from(file.file.layers[layer_index].opacity) * u16::from(cel.opacity) / 255;
            file.layers[layer_index].opacity = opacity as u8;
        }
        let mut pixels = RgbaImage::new(size.x, size.y);
        file.render_frame(index, &mut pixels, &visible_layers)?;
        animation.push_frame(pixels, Some(file.frames[index].duration.into()))?;
    }
    ensure!(!animation.frames().is_empty(), "the Aseprite file has no frame");
    Ok(animation)
}

/// Returns whether Aseprite would export each layer: it and its ancestors are visible, and it is not a reference layer.
fn compute_layer_visibility(file: &AsepriteFile) -> Vec<bool> {
    // The constant for this flag in `aseprite_loader` has the wrong value.
    const REFERENCE_LAYER_FLAG: u16 = 64;
    let mut ancestor_visibility: Vec<bool> = Vec::new();
    let mut layer_visibility = Vec::new();
    for (layer, chunk) in file.layers.iter().zip(&file.file.layers) {
        ancestor_visibility.truncate(chunk.child_level.into());
        let is_visible = layer.visible
            && chunk.flags.bits() & REFERENCE_LAYER_FLAG == 0
            && ancestor_visibility.last() != Some(&false);
        ancestor_visibility.push(is_visible);
        layer_visibility.push(is_visible);
    }
    layer_visibility
}

fn create_decoder_limits() -> Limits {
    let mut limits = Limits::default();
    // Enough for the largest image at 16 bits per channel, while bounding the decompression of metadata.
    limits.max_alloc = Some(16 * u64::from(MAX_IMAGE_SIDE).pow(2));
    limits
}

/// Describes a decoding failure. Names the detected format, because users rename files to try to convert them.
fn describe_format_error(expected: ImageFormat, bytes: &[u8]) -> String {
    let get_format_name = |format: ImageFormat| format!("{format:?}").to_uppercase();
    match image::guess_format(bytes) {
        Ok(detected) if detected == expected => format!("the {} image is damaged", get_format_name(detected)),
        Ok(detected) => format!(
            "it is not a {} image, but a {} with the wrong extension",
            get_format_name(expected),
            get_format_name(detected)
        ),
        Err(_) => format!("it is not a {} image", get_format_name(expected)),
    }
}
