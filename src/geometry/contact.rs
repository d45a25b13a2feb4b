//! Continuous collision detection for two shapes, each of which may translate and rotate.

use bevy::{
    math::{DAffine2, Vec2},
    reflect::Reflect,
};

use super::{
    linear_sweep::{LocalContact, find_first_local_contact},
    placement::Placement,
    shape::Shape,
};

// A rotating sweep is split into linear substeps. These two tolerances add up to less than 1/16 pixel.
/// Max error of a vertex, caused by ignoring the mover's rotation within a substep.
const ROTATION_TOLERANCE_PIXELS: f32 = 1.0 / 24.0;
/// Max deviation of a linear substep from the curve that it approximates.
const CURVE_TOLERANCE_PIXELS: f32 = 1.0 / 64.0;
/// Bounds the time of one test. Shapes within the supported range of coordinates need fewer.
const MAX_SUBSTEP_COUNT: f32 = (1 << 20) as f32;

/// A shape and its placement during the tick.
pub type PlacedShape<'a> = (&'a Shape, &'a Placement);

/// The first overlap of two shapes.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Contact {
    /// The time of contact within the tick, from 0 to 1.
    pub time: f32,
    /// The contact point, in world coordinates.
    pub point: Vec2,
    /// The unit surface normal at `point`, pointing from the second shape to the first.
    pub normal: Vec2,
}

/// Returns the first overlap of the interiors of `a` and `b` during a tick. Touching is not an overlap,
/// and a shape with a non-finite placement overlaps nothing.
#[inline]
pub fn contact(a: PlacedShape, b: PlacedShape) -> Option<Contact> {
    contact_with_pixel_size(a, b, 1.0)
}

/// Like [`contact`], in a world where a pixel is `pixel_size` units. That scales the tolerance of a rotating sweep.
#[inline]
pub fn contact_with_pixel_size(a: PlacedShape, b: PlacedShape, pixel_size: f32) -> Option<Contact> {
    // The smaller shape is the mover: it has fewer edges to transform, and rotation displaces them less.
    let is_swapped = compute_world_radius(a) > compute_world_radius(b);
    let (mover, target) = if is_swapped { (b, a) } else { (a, b) };
    let local_contact = sweep(mover, target, pixel_size)?;

    let time = local_contact.time as f32;
    let target_at_contact = target.1.interpolate(time);
    // A flipped target has its interior to the right of its edges, so the sign of its scale also applies.
    let normal_sign = if is_swapped { 1.0 } else { -1.0 } * target_at_contact.scale.element_product();
    let normal =
        target_at_contact.rotation * (local_contact.tangent.as_vec2() * target_at_contact.scale).perp() * normal_sign;
    Some(Contact {
        time,
        point: target_at_contact.to_affine().transform_point2(local_contact.point.as_vec2()),
        normal: normal.normalize_or(Vec2::Y),
    })
}

/// This is the part that is not inlined, so a caller that needs only a yes or no computes no point or normal.
#[inline(never)]
fn sweep(mover: PlacedShape, target: PlacedShape, pixel_size: f32) -> Option<LocalContact> {
    let is_rotating = mover.1.rotation_delta != 0.0 || target.1.rotation_delta != 0.0;
    if is_rotating { sweep_rotating(mover, target, pixel_size) } else { sweep_linear(mover, target) }
}

/// Returns the shape's bounding radius in world pixels.
#[inline]
fn compute_world_radius((shape, placement): PlacedShape) -> f32 {
    shape.bounding_radius * placement.max_abs_scale()
}

/// Finds the first contact of two non-rotating shapes with one sweep in the target's local space.
#[inline]
fn sweep_linear(mover: PlacedShape, target: PlacedShape) -> Option<LocalContact> {
    let world_to_target = target.1.to_inverse_affine_at(0.0);
    let relative_displacement =
        world_to_target.transform_vector2(mover.1.displacement.as_dvec2() - target.1.displacement.as_dvec2());
    find_first_local_contact(mover.0, world_to_target * mover.1.to_affine_at(0.0), relative_displacement, target.0)
}

/// Finds the first contact when either shape rotates, by splitting the tick into linear substeps.
#[inline(never)]
fn sweep_rotating(mover: PlacedShape, target: PlacedShape, pixel_size: f32) -> Option<LocalContact> {
    let (rotation_tolerance, curve_tolerance) =
        (ROTATION_TOLERANCE_PIXELS * pixel_size, CURVE_TOLERANCE_PIXELS * pixel_size);
    let compute_relative_transform = |time: f32| target.1.to_inverse_affine_at(time) * mover.1.to_affine_at(time);
    let centre = mover.0.bounds.centre();
    let transform_centre = |transform: &DAffine2| transform.transform_point2(centre.as_dvec2());

    // An upper bound on the acceleration of the mover's centre in the target's local space.
    let (target_rotation, relative_rotation) =
        (target.1.rotation_delta.abs(), (mover.1.rotation_delta - target.1.rotation_delta).abs());
    let relative_speed = (mover.1.displacement - target.1.displacement).length();
    let max_distance = mover.1.position.distance(target.1.position) + relative_speed;
    let centre_offset_length = centre.length() * mover.1.max_abs_scale();
    let max_acceleration = target_rotation * (target_rotation * max_distance + 2.0 * relative_speed)
        + relative_rotation * relative_rotation * centre_offset_length;

    // Reject most pairs with one box around the mover's whole sweep.
    let (mut transform, end_transform) = (compute_relative_transform(0.0), compute_relative_transform(1.0));
    let chord = (transform_centre(&end_transform) - transform_centre(&transform)).as_vec2();
    let max_deviation =
        relative_rotation.min(2.0) * compute_world_radius(mover) + max_acceleration / 8.0 + curve_tolerance;
    let margin = max_deviation / target.1.scale.abs().min_element();
    let swept_bounds =
        mover.0.bounds.transformed(&transform.as_affine2()).extend_by_displacement(chord).inflate(margin);
    if !(margin.is_finite() && swept_bounds.overlaps(target.0.bounds)) {
        return None;
    }

    let substep_count = (relative_rotation * compute_world_radius(mover) / rotation_tolerance)
        .max((max_acceleration / (8.0 * curve_tolerance)).sqrt())
        .min(MAX_SUBSTEP_COUNT) as u32
        + 1;
    for substep in 1..=substep_count {
        let next_transform = if substep == substep_count {
            end_transform
        } else {
            compute_relative_transform(substep as f32 / substep_count as f32)
        };
        if let Some(local_contact) = find_first_local_contact(
            mover.0,
            transform,
            transform_centre(&next_transform) - transform_centre(&transform),
            target.0,
        ) {
            return Some(LocalContact {
                time: (f64::from(substep - 1) + local_contact.time) / f64::from(substep_count),
                ..local_contact
            });
        }
        // The mover starts outside the target, so it stays outside if no edge is near `swept_bounds`.
        if substep == 1 && substep_count > 1 && !target.0.edge_index.has_candidates(swept_bounds) {
            return None;
        }
        transform = next_transform;
    }
    None
}
