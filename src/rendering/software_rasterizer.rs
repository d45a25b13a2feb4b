//! Rasterises quads on the CPU as the GPU does: nearest-neighbour sampling, tinted and blended in linear colour.

use std::sync::LazyLock;

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use super::{draw_list::DrawQuad, palette};

/// The resolution of `LINEAR_TO_SRGB_TABLE`: enough to distinguish the darkest sRGB values.
const LINEAR_TABLE_STEPS: usize = 8192;

static SRGB_TO_LINEAR_TABLE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|value| Srgba::gamma_function(value as f32 / 255.0)));
static LINEAR_TO_SRGB_TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_TABLE_STEPS)
        .map(|table_index| {
            (Srgba::gamma_function_inverse(table_index as f32 / LINEAR_TABLE_STEPS as f32) * 255.0).round() as u8
        })
        .collect()
});

/// Renders `quads`, which must be sorted from back to front, to an image of `size`.
pub(super) fn rasterise_quads(quads: &[DrawQuad], size: UVec2) -> RgbaImage {
    let mut linear_buffer = vec![palette::NEAR_BLACK.to_linear().to_vec3(); size.element_product() as usize];
    for quad in quads {
        rasterise_quad(quad, size, &mut linear_buffer);
    }
    let to_srgb = &*LINEAR_TO_SRGB_TABLE;
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let table_indices = linear_buffer[((size.y - 1 - y) * size.x + x) as usize].clamp(Vec3::ZERO, Vec3::ONE)
            * LINEAR_TABLE_STEPS as f32;
        let [red, green, blue] = table_indices.to_array().map(|table_index| to_srgb[(table_index + 0.5) as usize]);
        Rgba([red, green, blue, u8::MAX])
    })
}

/// Blends `quad` into `linear_buffer`, which has rows of `size.x` pixels from the bottom up.
fn rasterise_quad(quad: &DrawQuad, size: UVec2, linear_buffer: &mut [Vec3]) {
    let pixels = quad.texture.pixels();
    let texture_size = UVec2::from(pixels.dimensions()).as_vec2();
    let source_rect = quad.source_rect.unwrap_or(Rect::from_corners(Vec2::ZERO, texture_size));
    let tint = quad.tint.to_linear().to_vec4();
    let to_linear = &*SRGB_TO_LINEAR_TABLE;

    let half_extent =
        ((quad.rotation * Vec2::X * quad.size.x).abs() + (quad.rotation * Vec2::Y * quad.size.y).abs()) / 2.0;
    let min = (quad.centre - half_extent).as_uvec2();
    let max = (quad.centre + half_extent).ceil().as_uvec2().min(size);
    // Maps an offset from the quad's centre to a fraction of its size, with y down as in the texture.
    let to_uv = Mat2::from_diagonal(Vec2::new(1.0, -1.0) / quad.size) * Mat2::from(quad.rotation.inverse());
    for y in min.y..max.y {
        for x in min.x..max.x {
            let uv = to_uv * (UVec2::new(x, y).as_vec2() + 0.5 - quad.centre) + 0.5;
            if !(uv.cmpge(Vec2::ZERO).all() && uv.cmplt(Vec2::ONE).all()) {
                continue;
            }
            let texel = (source_rect.min + uv * source_rect.size()).as_uvec2();
            let Rgba([red, green, blue, alpha]) =
                pixels.get_pixel_checked(texel.x, texel.y).copied().unwrap_or(Rgba([0; 4]));
            if alpha > 0 {
                let colour =
                    Vec3::from([red, green, blue].map(|value| to_linear[usize::from(value)])) * tint.truncate();
                let destination = &mut linear_buffer[(y * size.x + x) as usize];
                *destination = destination.lerp(colour.min(Vec3::ONE), f32::from(alpha) / 255.0 * tint.w);
            }
        }
    }
}
