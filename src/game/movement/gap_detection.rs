//! Detects player shots that pass through a narrow gap, for the Thread feat.

use bevy::prelude::*;

use super::BodyQuery;
use crate::{
    collision::{PolygonCollider, Pose, SpatialFilter, Trajectory, TrajectorySegment},
    game::state::{collision_layers::GAP_WALLS, feat::Feat, shot::Shot},
    geometry::Placement,
};

/// The maximum clearance, in pixels and summed over both sides of the shot, for a gap to count as narrow.
const MAX_GAP_CLEARANCE: u32 = 10;
/// The increment of the lateral offset between probes.
const PROBE_STEP_PIXELS: usize = 2;

/// Marks each player shot that would hit a wall if offset slightly left and slightly right, before it hits one itself.
pub(super) fn detect_narrow_gap_shots(
    bodies: BodyQuery,
    mut shots: Query<(&mut Shot, &Pose, &Trajectory, &PolygonCollider)>,
) {
    let mut nearby_walls = Vec::new();
    for (mut shot, pose, trajectory, collider) in &mut shots {
        if !shot.team.is_player() || shot.feat_on_kill.is_some() {
            continue;
        }
        let segment = trajectory.0.first().copied().unwrap_or(TrajectorySegment::from_full_tick(pose.0));
        let bounds = segment.compute_swept_bounds(collider).inflate(MAX_GAP_CLEARANCE as f32);
        nearby_walls.clear();
        bodies.for_each_candidate(bounds, SpatialFilter::from_mask(GAP_WALLS), |wall| nearby_walls.push(wall));
        let find_contact_time = |lateral_offset: f32| {
            let position = segment.placement.position + segment.placement.rotation * Vec2::X * lateral_offset;
            let probe = TrajectorySegment { placement: Placement { position, ..segment.placement }, ..segment };
            nearby_walls.iter().filter_map(|&wall| Some(probe.find_contact(collider, wall)?.time)).reduce(f32::min)
        };
        let iter_clearances = |max_clearance: u32| (2..=max_clearance).step_by(PROBE_STEP_PIXELS);
        let entry_times = iter_clearances(MAX_GAP_CLEARANCE - 2).filter_map(|left| {
            let left_time = find_contact_time(-(left as f32))?;
            let right_times =
                iter_clearances(MAX_GAP_CLEARANCE - left).filter_map(|right| find_contact_time(right as f32));
            Some(right_times.reduce(f32::min)?.max(left_time))
        });
        if let Some(entry_time) = entry_times.reduce(f32::min)
            && find_contact_time(0.0).is_none_or(|time| time > entry_time)
        {
            (shot.feat_on_kill, shot.feat_age_ticks) = (Some(Feat::Thread), shot.age_ticks as f32 + entry_time);
        }
    }
}
