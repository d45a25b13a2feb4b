//! Crops, scales, flips and rotates images. Outlines are traced afterwards, so the collider matches the drawn pixels.

use anyhow::{Context, Result, ensure};
use bevy::math::{IVec2, Rot2, URect, UVec2, Vec2};
use image::{GenericImageView, Rgba, RgbaImage, imageops::replace};

/// Returns a copy of `rect`, which is measured from the top left of `image`.
pub(in crate::pack) fn crop_image(image: &RgbaImage, rect: URect) -> Result<RgbaImage> {
    let (width, height) = image.dimensions();
    let UVec2 { x, y } = rect.min;
    let view = image.try_view(x, y, rect.width(), rect.height()).ok().with_context(|| {
        format!("the {}×{} pixels at ({x}, {y}) extend outside the {width}×{height} image", rect.width(), rect.height())
    })?;
    Ok(view.to_image())
}

/// Returns a transparent image of `size` with the top left of `image` at `offset`.
pub(in crate::pack) fn pad_image(image: &RgbaImage, size: UVec2, offset: IVec2) -> RgbaImage {
    let mut padded = RgbaImage::new(size.x, size.y);
    replace(&mut padded, image, offset.x.into(), offset.y.into());
    padded
}

/// Divides `size` into `grid_size` columns and rows, and returns the cells in row-major order.
pub(in crate::pack) fn compute_grid_cells(size: UVec2, grid_size: UVec2) -> Result<impl Iterator<Item = URect>> {
    ensure!(grid_size.x > 0 || size.x > 0, "its width and its frame count are both 0");
    ensure!(
        size.x.is_multiple_of(grid_size.x),
        "its width of {} pixels does not divide into {} frames",
        size.x,
        grid_size.x
    );
    ensure!(
        size.y.is_multiple_of(grid_size.y),
        "its height of {} pixels does not divide into {} rows",
        size.y,
        grid_size.y
    );
    let cell_size = size / grid_size;
    let cell_origins =
        (0..grid_size.y).flat_map(move |row| (0..grid_size.x).map(move |column| UVec2::new(column, row) * cell_size));
    Ok(cell_origins.map(move |min| URect { min, max: min + cell_size }))
}

pub(in crate::pack) fn compute_rotated_size(size: UVec2, rotation: Rot2) -> UVec2 {
    /// In pixels. Exceeds the error of a right angle's sine or cosine, multiplied by the maximum image width.
    const ROUNDING_TOLERANCE: f32 = 0.05;
    let size = size.as_vec2();
    let extent = (rotation * Vec2::X * size.x).abs() + (rotation * Vec2::Y * size.y).abs();
    (extent - ROUNDING_TOLERANCE).ceil().as_uvec2()
}

/// Resamples `image` to `size`. `map_to_source` maps output to source positions, each relative to its image's centre.
pub(in crate::pack) fn resample_nearest(
    image: &RgbaImage,
    size: UVec2,
    map_to_source: impl Fn(Vec2) -> Vec2,
) -> RgbaImage {
    let centre = UVec2::from(image.dimensions()).as_vec2() / 2.0;
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let position = UVec2::new(x, y).as_vec2() + 0.5 - size.as_vec2() / 2.0;
        let source_pixel = UVec2::try_from((map_to_source(position) + centre).floor().as_ivec2()).ok();
        source_pixel
            .and_then(|source_pixel| image.get_pixel_checked(source_pixel.x, source_pixel.y))
            .copied()
            .unwrap_or(Rgba([0; 4]))
    })
}

/// Downscales `image` to `size` with a box filter. Pixels are weighted by alpha, so transparent ones leave no fringe.
pub(in crate::pack) fn downscale_by_averaging(image: &RgbaImage, size: UVec2) -> RgbaImage {
    let (width, height) = image.dimensions();
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let mut sums = [0u64; 4];
        for (row, row_weight) in iter_source_pixel_weights(y, size.y, height) {
            for (column, column_weight) in iter_source_pixel_weights(x, size.x, width) {
                let [red, green, blue, alpha] = image[(column, row)].0.map(u64::from);
                for (sum, value) in sums.iter_mut().zip([red, green, blue, 1]) {
                    *sum += value * alpha * row_weight * column_weight;
                }
            }
        }
        let [red, green, blue, opacity] = sums;
        let compute_mean = |sum: u64, weight: u64| ((sum + weight / 2) / weight.max(1)) as u8;
        Rgba([
            compute_mean(red, opacity),
            compute_mean(green, opacity),
            compute_mean(blue, opacity),
            compute_mean(opacity, (width * height).into()),
        ])
    })
}

/// Yields the index of each source pixel that `target_index` covers on one axis, with its coverage in units of
/// 1/`target_length` pixel. Integer arithmetic keeps a symmetric image symmetric.
fn iter_source_pixel_weights(
    target_index: u32,
    target_length: u32,
    source_length: u32,
) -> impl Iterator<Item = (u32, u64)> {
    let (start, end) = (target_index * source_length, (target_index + 1) * source_length);
    (start / target_length..end.div_ceil(target_length)).map(move |source_index| {
        (source_index, u64::from(end.min((source_index + 1) * target_length) - start.max(source_index * target_length)))
    })
}
