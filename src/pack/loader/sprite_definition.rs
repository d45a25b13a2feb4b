//! Builds the frames of a sprite that is defined in RON.

use std::sync::Arc;

use anyhow::{Context, Result};
use bevy::math::{URect, UVec2};
use image::{
    RgbaImage,
    imageops::{flip_horizontal, flip_vertical},
};

use crate::pack::{
    media::{
        ImageBudget,
        image_transform::{
            compute_grid_cells, compute_rotated_size, crop_image, downscale_by_averaging, resample_nearest,
        },
        raw_animation::{RawAnimation, RawFrame},
    },
    schema::SpriteDefinition,
};

/// Crops, selects and transforms the frames of `sources`, the animations that `definition.from` names.
pub(super) fn apply_sprite_definition(
    definition: &SpriteDefinition,
    sources: &[RawAnimation],
    budget: &mut ImageBudget,
) -> Result<RawAnimation> {
    let mut all_frames = RawAnimation::default();
    for raw_frame in sources.iter().flat_map(RawAnimation::frames) {
        extract_grid_cells(raw_frame, definition, &mut all_frames, budget)?;
    }
    let selected_frames = match &definition.frames {
        Some(frame_numbers) => frame_numbers
            .iter()
            .map(|frame_number| get_frame_by_number(&all_frames, **frame_number))
            .collect::<Result<Vec<_>>>()?,
        None => {
            // The last row of a grid often ends in empty cells.
            if definition.grid.is_some() {
                all_frames.trim_trailing_empty_frames();
            }
            all_frames.frames().iter().collect()
        }
    };
    let duration_ms = definition.frame_seconds.map(|seconds| (*seconds * 1000.0).round() as u32);
    let mut animation = RawAnimation::default();
    for raw_frame in selected_frames {
        animation.push_frame(
            transform_frame(raw_frame.pixels.clone(), definition, budget)?,
            duration_ms.or(raw_frame.duration_ms),
        )?;
    }
    Ok(animation)
}

/// Crops `raw_frame` to `definition.rect`, splits it by `definition.grid`, and appends the cells to `output`.
fn extract_grid_cells(
    raw_frame: &RawFrame,
    definition: &SpriteDefinition,
    output: &mut RawAnimation,
    budget: &mut ImageBudget,
) -> Result<()> {
    if definition.rect.is_none() && definition.grid.is_none() {
        return output.push_frame(raw_frame.pixels.clone(), raw_frame.duration_ms);
    }
    let (top_left, size) = match definition.rect {
        Some((x, y, width, height)) => (UVec2::new(*x, *y), UVec2::new(*width, *height)),
        None => (UVec2::ZERO, raw_frame.size()),
    };
    budget.reserve_transformed_pixels(size)?;
    let cropped = crop_image(&raw_frame.pixels, URect { min: top_left, max: top_left + size })?;
    let grid_size = definition.grid.map_or(UVec2::ONE, |(columns, rows)| UVec2::new(*columns, *rows));
    for cell in compute_grid_cells(size, grid_size)? {
        output.push_frame(crop_image(&cropped, cell)?, raw_frame.duration_ms)?;
    }
    Ok(())
}

/// Returns the frame with the 1-based `frame_number`.
fn get_frame_by_number(animation: &RawAnimation, frame_number: u32) -> Result<&RawFrame> {
    let frame_count = animation.frames().len();
    animation
        .frames()
        .get(frame_number as usize - 1)
        .with_context(|| format!("`frames` lists frame {frame_number}, but the frame count is {frame_count}"))
}

/// Scales, flips and rotates `image`, in that order.
fn transform_frame(
    mut image: Arc<RgbaImage>,
    definition: &SpriteDefinition,
    budget: &mut ImageBudget,
) -> Result<Arc<RgbaImage>> {
    let size = UVec2::from(image.dimensions());
    let scaled_size = (size.as_vec2() * *definition.scale).round().as_uvec2().max(UVec2::ONE);
    let rotation = definition.turn.to_rotation();
    let rotated_size = compute_rotated_size(scaled_size, rotation);
    budget.reserve_transformed_pixels(size.max(scaled_size).max(rotated_size))?;

    if *definition.scale < 1.0 {
        image = downscale_by_averaging(&image, scaled_size).into();
    } else if *definition.scale > 1.0 {
        image =
            resample_nearest(&image, scaled_size, |position| position * size.as_vec2() / scaled_size.as_vec2()).into();
    }
    if definition.flip_x {
        image = flip_horizontal(&*image).into();
    }
    if definition.flip_y {
        image = flip_vertical(&*image).into();
    }
    if *definition.turn != 0.0 {
        // Resampling needs the inverse rotation, which equals `rotation` because the image's y axis points down.
        image = resample_nearest(&image, rotated_size, |position| rotation * position).into();
    }
    Ok(image)
}
