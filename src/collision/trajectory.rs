//! Motion that bounces or ends within a tick.

use bevy::{math::FloatOrd, prelude::*};

use crate::geometry::{Bounds, Contact, PlacedShape, Placement, Shape, contact};

/// The segments of an entity's motion in this tick, in order. If empty, its `Pose` describes the full motion.
/// The entity hits nothing after its last segment. Segments may overlap in time, as those of a beam do.
#[derive(Component, Reflect, Debug, Default, Clone)]
#[reflect(Component, Default, Debug, Clone)]
pub struct Trajectory(pub Vec<TrajectorySegment>);

/// A constant-velocity motion during part of the tick.
#[derive(Reflect, Debug, Clone, Copy)]
pub struct TrajectorySegment {
    /// The motion, extrapolated to the full tick.
    pub placement: Placement,
    /// The start time within the tick, from 0 to 1.
    pub start_time: f32,
    /// The end time within the tick, from 0 to 1.
    pub end_time: f32,
    /// The entity and the contact of the bounce that ends this segment, if any.
    pub bounce: Option<(Entity, Contact)>,
}

impl TrajectorySegment {
    /// Creates a segment that lasts for the full tick.
    pub fn from_full_tick(placement: Placement) -> Self {
        Self { placement, start_time: 0.0, end_time: 1.0, bounce: None }
    }

    /// Creates a segment in which all of `motion` happens between `start_time` and `end_time`.
    pub fn from_interval(start_time: f32, end_time: f32, motion: Placement) -> Self {
        let time_scale = 1.0 / (end_time - start_time);
        let (displacement, rotation_delta) = (motion.displacement * time_scale, motion.rotation_delta * time_scale);
        let at_tick_end = Placement { displacement, rotation_delta, ..motion }.interpolate(2.0 - end_time);
        Self {
            placement: Placement { displacement, rotation_delta, ..at_tick_end },
            start_time,
            end_time,
            bounce: None,
        }
    }

    /// Returns the bounds of the area that `shape` sweeps during this segment.
    pub fn compute_swept_bounds(&self, shape: &Shape) -> Bounds {
        shape.compute_swept_bounds(&self.placement.slice_motion(self.start_time, self.end_time))
    }

    /// Finds the first contact, during this segment, of `shape` with a shape whose placement spans the full tick.
    pub fn find_contact(&self, shape: &Shape, (other_shape, other_placement): PlacedShape) -> Option<Contact> {
        let own_placement = self.placement.slice_motion(self.start_time, self.end_time);
        let first_contact = contact(
            (shape, &own_placement),
            (other_shape, &other_placement.slice_motion(self.start_time, self.end_time)),
        )?;
        let time = self.start_time + first_contact.time * (self.end_time - self.start_time);
        Some(Contact { time: time.min(self.end_time), ..first_contact })
    }
}

impl Trajectory {
    /// Returns the entity's pose at `time`, or `None` if all segments end before `time`.
    pub fn interpolate(&self, time: f32) -> Option<Placement> {
        let segment = self.0.iter().find(|segment| time <= segment.end_time)?;
        Some(segment.placement.interpolate(time))
    }

    /// Among the segments that include `time`, returns the index of the one that puts `shape`'s bounds nearest `point`.
    pub fn find_nearest_segment(&self, time: f32, shape: &Shape, point: Vec2) -> Option<usize> {
        let compute_distance = |&index: &usize| {
            let placement = self.0[index].placement.interpolate(time);
            let local_point = placement.to_affine().inverse().transform_point2(point);
            let nearest_point = local_point.clamp(shape.bounds().min(), shape.bounds().max());
            FloatOrd(((local_point - nearest_point) * placement.scale).length())
        };
        let includes_time = |&index: &usize| (self.0[index].start_time..=self.0[index].end_time).contains(&time);
        (0..self.0.len()).filter(includes_time).min_by_key(compute_distance)
    }
}

/// Finds the first contact of two shapes that each move along trajectory segments.
pub(super) fn find_first_contact(
    shape: &Shape,
    segments: &[TrajectorySegment],
    other_shape: &Shape,
    other_segments: &[TrajectorySegment],
) -> Option<Contact> {
    for segment in segments {
        for other_segment in other_segments {
            let common_interval = TrajectorySegment {
                start_time: segment.start_time.max(other_segment.start_time),
                end_time: segment.end_time.min(other_segment.end_time),
                ..*segment
            };
            if common_interval.start_time <= common_interval.end_time
                && let Some(first_contact) =
                    common_interval.find_contact(shape, (other_shape, &other_segment.placement))
            {
                return Some(first_contact);
            }
        }
    }
    None
}
