//! Casts a beam at one instant: it reflects off mirrors until armour or the field's edge stops it.

use bevy::prelude::*;

use super::BodyQuery;
use crate::{
    collision::{CastHit, SpatialFilter},
    game::state::shot::compute_heading_rotation,
    geometry::{Contact, Placement, Shape, contact},
    pack::{MAX_BEAM_REFLECTIONS, PlayfieldDefinition, Surface},
};

/// The minimum segment length, in pixels. Also the length of a beam's leading edge, and the gap between a mirror and
/// the segment reflected off it.
const MIN_SEGMENT_LENGTH: f32 = 1.0 / 64.0;

/// A straight part of a beam.
#[derive(Clone, Copy)]
pub(super) struct BeamSegment {
    pub start: Vec2,
    pub heading: Vec2,
    pub length: f32,
    /// The obstacle and contact at the segment's end, or `None` at the field's edge.
    pub end_contact: Option<(Entity, Contact)>,
}

/// The properties of a beam that casting needs.
pub(super) struct BeamCastParams<'a> {
    /// Selects the bodies that stop or reflect the beam.
    pub obstacles: SpatialFilter,
    /// A 1x1 pixel square.
    pub shape: &'a Shape,
    pub width: f32,
}

/// Casts beams against the armour and mirror obstacles of one tick.
pub(super) struct BeamCaster<'a> {
    pub bodies: &'a BodyQuery<'a, 'a>,
    pub surfaces: Query<'a, 'a, &'static Surface>,
    pub field: &'a PlayfieldDefinition,
    pub tested_pair_count: usize,
}

impl BeamSegment {
    pub fn end_point(&self) -> Vec2 {
        self.start + self.heading * self.length
    }

    pub fn blocking_entity(&self) -> Option<Entity> {
        self.end_contact.map(|(obstacle, _)| obstacle)
    }

    /// Returns the placement that scales a unit square to cover the segment's first `length` pixels.
    pub fn to_placement(self, width: f32, length: f32) -> Placement {
        Placement {
            rotation: compute_heading_rotation(self.heading),
            scale: Vec2::new(width, length.max(MIN_SEGMENT_LENGTH)),
            ..Placement::at(self.start + self.heading * length / 2.0)
        }
    }

    /// Returns the result of [`Self::to_placement`] with the motion from the `earlier` segment added.
    pub fn to_swept_placement(self, earlier: &Self, width: f32, length: f32) -> Placement {
        let current = self.to_placement(width, length);
        let displacement = current.position - earlier.to_placement(width, length).position;
        Placement { displacement, rotation_delta: earlier.heading.angle_to(self.heading), ..current }
    }
}

impl BeamCaster<'_> {
    /// Returns the segments of a beam cast from `origin` along `heading`, with obstacles at the tick fraction `time`.
    pub fn cast_beam(
        &mut self,
        params: &BeamCastParams,
        (mut origin, mut heading): (Vec2, Vec2),
        time: f32,
    ) -> Vec<BeamSegment> {
        let mut segments = Vec::new();
        loop {
            let unblocked_segment = BeamSegment {
                start: origin,
                heading,
                length: compute_distance_to_field_edge(self.field, origin, heading),
                end_contact: None,
            };
            let Some(CastHit { entity, contact: obstacle_contact }) =
                self.find_first_contact(params, &unblocked_segment, time)
            else {
                segments.push(unblocked_segment);
                return segments;
            };
            let end_contact = Some((entity, Contact { time, ..obstacle_contact }));
            let segment = BeamSegment {
                length: unblocked_segment.length * obstacle_contact.time,
                end_contact,
                ..unblocked_segment
            };
            segments.push(segment);
            // A leading edge that starts inside a mirror has no valid normal to reflect about.
            if self.surfaces.get(entity) != Ok(&Surface::Mirror)
                || obstacle_contact.time == 0.0
                || segments.len() > MAX_BEAM_REFLECTIONS
            {
                return segments;
            }
            origin = segment.end_point() + obstacle_contact.normal * MIN_SEGMENT_LENGTH;
            heading = heading.reflect(obstacle_contact.normal).normalize();
        }
    }

    /// Sweeps the beam's leading edge along `segment`. The contact's `time` is a fraction of the segment's length.
    fn find_first_contact(&mut self, params: &BeamCastParams, segment: &BeamSegment, time: f32) -> Option<CastHit> {
        let mut leading_edge = segment.to_placement(params.width, 0.0);
        leading_edge.glide_to(segment.end_point());
        self.bodies.find_first_hit(
            params.shape.compute_swept_bounds(&leading_edge),
            params.obstacles,
            |(shape, placement)| {
                self.tested_pair_count += 1;
                contact((params.shape, &leading_edge), (shape, &placement.interpolate(time)))
            },
        )
    }
}

/// Returns the distance along a ray to the ground, the ceiling or a side of the field.
fn compute_distance_to_field_edge(field: &PlayfieldDefinition, origin: Vec2, heading: Vec2) -> f32 {
    let (bottom, top) = field.vertical_limits();
    let (min, max) = (Vec2::new(0.0, bottom), Vec2::new(*field.width, top));
    let edge_offset = Vec2::select(heading.cmpgt(Vec2::ZERO), max, min) - origin;
    Vec2::select(heading.cmpeq(Vec2::ZERO), Vec2::INFINITY, edge_offset / heading).min_element().max(0.0)
}
