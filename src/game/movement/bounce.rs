//! Reflects shots off mirrors. For a shot with `bounces`, the bodies that those select are mirrors too.
//!
//! One invariant prevents tunnelling: each trajectory segment is swept, and starts clear of every mirror, adjacent to
//! the end of the previous segment.

use std::{f32::consts::FRAC_1_SQRT_2, iter::successors};

use bevy::prelude::*;

use super::BodyQuery;
use crate::{
    collision::{CastHit, SpatialFilter, TrajectorySegment},
    game::state::shot::compute_heading_rotation,
    geometry::{Contact, PlacedShape, Placement, Shape, contact},
    pack::BounceTarget,
};

/// The gap left between a shot and a mirror, in pixels. It equals the error tolerance of a contact.
const CONTACT_MARGIN: f32 = 1.0 / 256.0;
const ROTATING_CONTACT_MARGIN: f32 = 1.0 / 16.0;

/// A shot that a moving mirror overtakes leaves at this multiple of the mirror's speed along the normal.
const SEPARATION_SPEED_FACTOR: f32 = 1.25;

const DEPENETRATION_DIRECTIONS: [Vec2; 8] = [
    Vec2::NEG_Y,
    Vec2::Y,
    Vec2::NEG_X,
    Vec2::X,
    Vec2::new(-FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Vec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
    Vec2::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2),
    Vec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2),
];

/// The properties of a shot that mirror contact tests need.
#[derive(Clone, Copy)]
pub(super) struct ShotCollider<'a> {
    pub shape: &'a Shape,
    /// Selects the mirrors that the shot bounces off.
    pub mirrors: SpatialFilter,
    pub bounces: &'a [BounceTarget],
}

/// All the mirrors of one tick.
pub(super) struct MirrorSet<'a> {
    pub bodies: &'a BodyQuery<'a, 'a>,
    pub tested_pair_count: usize,
}

impl MirrorSet<'_> {
    /// Returns the first mirror that `shot` hits along `segment`, and the contact.
    #[inline]
    pub fn find_first_contact(&mut self, shot: ShotCollider, segment: &TrajectorySegment) -> Option<CastHit> {
        self.bodies.find_first_hit(segment.compute_swept_bounds(shot.shape), shot.mirrors, |mirror| {
            self.tested_pair_count += 1;
            segment.find_contact(shot.shape, mirror)
        })
    }

    /// Returns the segment that follows `segment`, which ends on a mirror. Its `displacement` is the new velocity.
    /// It is `aimed_velocity` if that leaves the surface. Returns `None` if the shot is deep inside a mirror or wedged
    /// between two.
    pub fn compute_bounce_segment(
        &self,
        shot: ShotCollider,
        segment: &TrajectorySegment,
        (velocity, aimed_velocity): (Vec2, Option<Vec2>),
        (mirror_shape, mirror_motion): PlacedShape,
        mirror_contact: &Contact,
    ) -> Option<TrajectorySegment> {
        let contact_placement = segment.placement.interpolate(mirror_contact.time);
        let mirror_placement = mirror_motion.interpolate(mirror_contact.time);
        let margin = if segment.placement.rotation_delta == 0.0 && mirror_motion.rotation_delta == 0.0 {
            CONTACT_MARGIN
        } else {
            ROTATING_CONTACT_MARGIN
        };
        let separated_placement = self.depenetrate(shot, contact_placement, mirror_contact, margin)?;

        // Overlapping shapes have no reliable normal, so get one by sweeping back from the separated placement.
        let mut reentry_sweep = separated_placement;
        reentry_sweep.glide_to(contact_placement.position);
        let normal = contact((shot.shape, &reentry_sweep), (mirror_shape, &mirror_placement))
            .map_or(mirror_contact.normal, |mirror_contact| mirror_contact.normal);
        let surface_velocity = mirror_motion.displacement
            + (mirror_contact.point - mirror_placement.position).perp() * mirror_motion.rotation_delta;
        let surface_speed = surface_velocity.dot(normal);
        let velocity = aimed_velocity
            .filter(|aimed_velocity| aimed_velocity.dot(normal) > surface_speed.max(0.0))
            .unwrap_or_else(|| compute_bounce_velocity(velocity, normal, surface_speed));

        // Two placements that overlap each other but no mirror are on the same side of every mirror.
        // A shot with no room to rotate instantly rotates gradually in later ticks.
        let rotated_placement = Placement { rotation: compute_heading_rotation(velocity), ..separated_placement };
        let can_rotate = contact((shot.shape, &rotated_placement), (shot.shape, &separated_placement)).is_some()
            && self.is_clear_of_mirrors(shot, rotated_placement, mirror_contact.time);
        let start_placement = if can_rotate { rotated_placement } else { separated_placement };
        let placement = Placement {
            position: start_placement.position + velocity * (1.0 - mirror_contact.time),
            displacement: velocity,
            ..start_placement
        };
        Some(TrajectorySegment { start_time: mirror_contact.time, ..TrajectorySegment::from_full_tick(placement) })
    }

    /// Returns the nearest placement at which `shot` is clear of every mirror. The offset is at most half the shot's
    /// width, so it cannot tunnel through a mirror.
    fn depenetrate(
        &self,
        shot: ShotCollider,
        start_placement: Placement,
        mirror_contact: &Contact,
        margin: f32,
    ) -> Option<Placement> {
        let max_distance = shot.shape.bounds().size().min_element().round() / 2.0;
        let doubling_distances = successors(Some(margin), |distance| Some(distance * 2.0));
        for distance in doubling_distances.take_while(|&distance| distance < max_distance).chain([max_distance]) {
            for direction in [mirror_contact.normal].into_iter().chain(DEPENETRATION_DIRECTIONS) {
                let candidate =
                    Placement { position: start_placement.position + direction * distance, ..start_placement };
                if self.is_clear_of_mirrors(shot, candidate, mirror_contact.time) {
                    return Some(candidate);
                }
            }
        }
        None
    }

    fn is_clear_of_mirrors(&self, shot: ShotCollider, static_placement: Placement, time: f32) -> bool {
        let bounds = shot.shape.compute_swept_bounds(&static_placement);
        let find_overlap =
            |(shape, motion): PlacedShape| contact((shot.shape, &static_placement), (shape, &motion.interpolate(time)));
        self.bodies.find_first_hit(bounds, shot.mirrors, find_overlap).is_none()
    }
}

/// Returns the velocity after a bounce off a surface that moves along `normal` at `surface_speed`.
/// The shot keeps its speed, unless that is too low to separate from the surface.
fn compute_bounce_velocity(velocity: Vec2, normal: Vec2, surface_speed: f32) -> Vec2 {
    let normal_speed = velocity.dot(normal);
    let separation_speed = surface_speed * SEPARATION_SPEED_FACTOR;
    if normal_speed >= surface_speed {
        velocity
    } else if -normal_speed >= separation_speed.max(0.0) {
        velocity.reflect(normal)
    } else {
        let tangent = velocity.reject_from_normalized(normal).normalize_or_zero();
        normal * separation_speed
            + tangent * (velocity.length_squared() - separation_speed * separation_speed).max(0.0).sqrt()
    }
}
