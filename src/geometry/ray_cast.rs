//! Intersects a line segment with a shape.

use bevy::math::{DVec2, Vec2};

use super::{
    bounds::{Bounds, ROUNDING_MARGIN},
    contact::{Contact, PlacedShape},
    line_segment::LineSegment,
};

/// Returns where the segment from `start` to `end` first enters a shape, which is taken at the end of its tick.
/// [`Contact::time`] is the fraction of the segment. If `start` is inside, it is 0 and the normal points back along the ray.
pub fn cast_ray(start: Vec2, end: Vec2, (shape, placement): PlacedShape) -> Option<Contact> {
    let world_to_local = placement.to_inverse_affine_at(1.0);
    let ray = LineSegment { from: start.as_dvec2(), to: end.as_dvec2() }.transformed(&world_to_local);
    if shape.contains(ray.from) {
        return Some(Contact { time: 0.0, point: start, normal: (start - end).normalize_or(Vec2::Y) });
    }
    let mut first: Option<(f64, DVec2)> = None;
    shape.edge_index.for_each_candidate(Bounds::from_segment(&ray).inflate(ROUNDING_MARGIN), |edge| {
        let intersection = ray.intersect(edge);
        if intersection.is_within_segments()
            && first.is_none_or(|(fraction, _)| intersection.fraction_along_first() < fraction)
        {
            first = Some((intersection.fraction_along_first(), edge.direction()));
        }
    });
    let (fraction, tangent) = first?;
    // The interior is to the left of an edge, and normals transform by the inverse transpose.
    let normal = (world_to_local.matrix2.transpose() * -tangent.perp()).normalize().as_vec2();
    Some(Contact { time: fraction as f32, point: start.lerp(end, fraction as f32), normal })
}
