//! Finds the pixels that a [`CarveMask`] removes from a frame.

use bevy::prelude::*;

use super::carve_buffer::iter_rect_pixels;
use crate::{
    collision::Pose,
    game::state::messages::CarveMask,
    geometry::{Bounds, Contact, Placement, cast_ray},
    pack::Frame,
};

/// The max rotation within one linear substep of a mask's sweep.
const MAX_SUBSTEP_RADIANS: f32 = 0.05;

pub(super) fn compute_carved_pixels(mask: &CarveMask, frame: &Frame, pose: &Pose) -> Vec<UVec2> {
    let mut carved_pixels = find_masked_pixels(mask, frame, pose);
    if carved_pixels.is_empty() {
        // On a scaled-up sprite, the mask can hit a pixel without covering any solid pixel's centre.
        carved_pixels.extend(find_nearest_solid_pixel(&mask.contact, frame, pose));
    }
    carved_pixels
}

/// Returns the pixels whose centres `mask` passes over, or an empty list if none of them is solid.
fn find_masked_pixels(mask: &CarveMask, frame: &Frame, pose: &Pose) -> Vec<UVec2> {
    let sweep_tick_fraction = mask.tick_fraction - mask.contact.time;
    let rotation_radians = (mask.placement.rotation_delta.abs() + pose.rotation_delta.abs()) * sweep_tick_fraction;
    let substep_count = (rotation_radians / MAX_SUBSTEP_RADIANS) as u32 + 1;
    let compute_frame_to_mask = |remaining_substeps: u32| {
        let time = mask.tick_fraction - sweep_tick_fraction * remaining_substeps as f32 / substep_count as f32;
        mask.placement.interpolate(time).to_affine().inverse() * pose.interpolate(time).to_affine()
    };
    let mut pixels = Vec::new();
    for substep in 0..substep_count {
        let transforms = [substep + 1, substep].map(compute_frame_to_mask);
        let bounds: Bounds =
            transforms.iter().map(|transform| mask.frame.shape.bounds().transformed(&transform.inverse())).collect();
        pixels.extend(iter_pixels_in_bounds(bounds, frame).filter(|&pixel| {
            let [start, end] =
                transforms.map(|transform| transform.transform_point2(frame.pixel_centre_to_local(pixel)));
            let is_swept =
                || start != end && cast_ray(start, end, (&mask.frame.shape, &Placement::at(Vec2::ZERO))).is_some();
            frame.pixels[pixel.into()][3] > 0 && (mask.frame.get_solid_pixel(end).is_some() || is_swept())
        }));
    }
    if pixels.iter().any(|&pixel| is_solid_pixel(pixel, frame)) { pixels } else { Vec::new() }
}

/// Returns the solid pixel nearest to `contact.point`, searching within one pixel.
fn find_nearest_solid_pixel(contact: &Contact, frame: &Frame, pose: &Pose) -> Option<UVec2> {
    let local_point = pose.interpolate(contact.time).to_affine().inverse().transform_point2(contact.point);
    let distance_squared = |pixel: &UVec2| frame.pixel_centre_to_local(*pixel).distance_squared(local_point);
    let nearby_pixels = iter_pixels_in_bounds(Bounds::from_point(local_point).inflate(1.0), frame)
        .filter(|&pixel| is_solid_pixel(pixel, frame));
    nearby_pixels.min_by(|a, b| distance_squared(a).total_cmp(&distance_squared(b)))
}

/// Iterates over the pixels of `frame` that overlap `bounds`, which is in the frame's local coordinates.
fn iter_pixels_in_bounds(bounds: Bounds, frame: &Frame) -> impl Iterator<Item = UVec2> + use<> {
    let (first_corner, second_corner) = (frame.local_to_pixel(bounds.min()), frame.local_to_pixel(bounds.max()));
    let min_pixel = first_corner.min(second_corner).as_uvec2();
    let end_pixel = first_corner.max(second_corner).ceil().min(frame.size()).as_uvec2();
    iter_rect_pixels(URect { min: min_pixel, max: end_pixel })
}

fn is_solid_pixel(pixel: UVec2, frame: &Frame) -> bool {
    Frame::is_solid_pixel(frame.pixels.get_pixel(pixel.x, pixel.y))
}
