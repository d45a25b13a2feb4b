//! The `outline` command: prints or draws the collider that is traced from a sprite.

use std::{
    io::{BufWriter, Cursor, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use bevy::{color::ColorToPacked, math::IVec2, prelude::Color};
use image::{
    ImageFormat, Pixel, Rgba, RgbaImage,
    imageops::{self, FilterType},
};
use serde::Serialize;

use super::{
    common::create_extension_parser,
    output_file::{OutputFile, OutputFormat},
};
use crate::{
    geometry::TracedOutline,
    pack::{Frame, MAX_IMAGE_SIDE, PackSource, SpriteStrip, load_sprite, load_standalone_sprite},
    rendering::palette,
    vfs::{BUILT_IN_PACK_NAMES, File},
};

/// The approximate longer side of the `--picture` image, in pixels. The zoom is clamped to 4..=32.
const TARGET_IMAGE_SIZE: u32 = 768;

#[derive(clap::Args)]
pub(super) struct OutlineArguments {
    /// A PNG, GIF or Aseprite file; a sheet's XML or JSON; or a pack
    path: PathBuf,
    /// The name of a sprite in the sheet or the pack
    name: Option<String>,
    /// Print {"rings": [[[x, y], ...], ...]} for the frames side by side, instead of RON
    #[arg(long)]
    json: bool,
    /// Also draw the vertices over the enlarged sprite, as a PNG
    #[arg(long = "picture", value_name = "FILE", value_parser = create_extension_parser("png"))]
    image_path: Option<PathBuf>,
}

/// The output of `--json`.
#[derive(Serialize)]
struct OutlineJson {
    rings: Vec<Vec<IVec2>>,
}

pub(super) fn run_outline(
    OutlineArguments { path, name, json, image_path }: OutlineArguments,
    output: &mut impl Write,
) -> Result<()> {
    let image_path = image_path.map(|path| OutputFile::reserve(&path, OutputFormat::Png)).transpose()?;
    let sprite = find_sprite(&path, name.as_deref())?;
    let outlines: Vec<TracedOutline> = sprite.frames.iter().map(|frame| Frame::trace_outline(&frame.pixels)).collect();
    let rings = collect_offset_rings(&outlines, sprite.get_frame(0).pixels.width());

    if let Some(image_path) = image_path {
        let mut png = Cursor::new(Vec::new());
        render_outline_image(&concatenate_frames(&sprite)?, &rings).write_to(&mut png, ImageFormat::Png)?;
        image_path.write_bytes(png.get_ref())?;
    }
    let mut output = BufWriter::new(output);
    if json {
        writeln!(output, "{}", serde_json::to_string(&OutlineJson { rings })?)?;
    } else {
        write_ron(&outlines, &mut output)?;
    }
    output.flush()?;
    Ok(())
}

fn find_sprite(path: &Path, name: Option<&str>) -> Result<SpriteStrip> {
    let is_pack = path.is_dir()
        || matches!(File::from_disk_path(path).extension(), "zip" | "ron")
        || BUILT_IN_PACK_NAMES.iter().any(|&pack| path == pack);
    if !is_pack {
        return load_standalone_sprite(path, name).with_context(|| format!("cannot trace {}", path.display()));
    }
    let source = PackSource::open(path)?;
    Ok(load_sprite(&source, name.context("PATH is a pack, so NAME is required: add the name of one of its sprites")?)?)
}

/// Returns one image with the frames of `sprite` side by side.
fn concatenate_frames(sprite: &SpriteStrip) -> Result<RgbaImage> {
    let (width, height) = sprite.get_frame(0).pixels.dimensions();
    let frame_count = sprite.frames.len() as u32;
    ensure!(
        width * frame_count * height <= MAX_IMAGE_SIDE.pow(2),
        "{frame_count} frames of {width}×{height} are too many to draw"
    );
    let mut strip_image = RgbaImage::new(width * frame_count, height);
    for (index, frame) in (0..).zip(&sprite.frames) {
        imageops::replace(&mut strip_image, &*frame.pixels, index * i64::from(width), 0);
    }
    Ok(strip_image)
}

/// Returns the rings of all frames, with each frame offset in x by its index times `frame_width`.
fn collect_offset_rings(outlines: &[TracedOutline], frame_width: u32) -> Vec<Vec<IVec2>> {
    let mut rings: Vec<Vec<IVec2>> = Vec::new();
    for (index, outline) in outlines.iter().enumerate() {
        let offset = IVec2::new(index as i32 * frame_width as i32, 0);
        for ring in &outline.rings {
            rings.push(ring.iter().map(|&vertex| vertex + offset).collect());
        }
    }
    rings
}

/// Writes each frame's outline as a `collider` field to paste into an enemy.
fn write_ron(outlines: &[TracedOutline], output: &mut impl Write) -> Result<()> {
    for (index, outline) in outlines.iter().enumerate() {
        if outlines.len() > 1 {
            writeln!(output, "// frame {}", index + 1)?;
        }
        writeln!(output, "collider: Corners([")?;
        for ring in &outline.rings {
            let vertices: Vec<_> = ring.iter().map(|vertex| format!("({}, {})", vertex.x, vertex.y)).collect();
            writeln!(output, "    [{}],", vertices.join(", "))?;
        }
        writeln!(output, "]),")?;
    }
    Ok(())
}

/// Renders `image` enlarged, with the edges of `rings` in white and their vertices in red.
fn render_outline_image(image: &RgbaImage, rings: &[Vec<IVec2>]) -> RgbaImage {
    let zoom = (TARGET_IMAGE_SIZE / image.width().max(image.height())).clamp(4, 32);
    let unscaled_image = composite_on_checkerboard(image);
    let mut output_image = imageops::resize(
        &unscaled_image,
        unscaled_image.width() * zoom,
        unscaled_image.height() * zoom,
        FilterType::Nearest,
    );
    // Fills the box between vertices `a` and `b`, expanded by `padding` output pixels.
    let mut fill_box = |a: IVec2, b: IVec2, padding: u32, colour: Rgba<u8>| {
        let min = (a.min(b) + 1).as_uvec2() * zoom - padding;
        let max = (a.max(b) + 1).as_uvec2() * zoom + padding.max(1);
        for y in min.y..max.y {
            for x in min.x..max.x {
                output_image.put_pixel(x, y, colour);
            }
        }
    };
    for ring in rings {
        for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            fill_box(from, to, (zoom / 12).min(1), to_rgba(palette::WHITE));
        }
    }
    for &vertex in rings.iter().flatten() {
        fill_box(vertex, vertex, zoom / 8 + 1, to_rgba(palette::RED));
    }
    output_image
}

/// Returns `image` over a checkerboard, with a one-pixel margin for the edges along its border.
fn composite_on_checkerboard(image: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(image.width() + 2, image.height() + 2, |x, y| {
        let mut pixel = to_rgba(if (x + y) % 2 == 0 { palette::DARK_NAVY } else { palette::DARK_INDIGO });
        if let Some(source_pixel) = image.get_pixel_checked(x.wrapping_sub(1), y.wrapping_sub(1)) {
            pixel.blend(source_pixel);
        }
        pixel
    })
}

fn to_rgba(colour: Color) -> Rgba<u8> {
    Rgba(colour.to_srgba().to_u8_array())
}
