//! Ends beams, and converts each one's sweep in a tick into trajectory segments for collision.
//!
//! A beam is cast at the start and the end of the tick. An interval whose two casts differ by more than
//! `MAX_ENDPOINT_DISTANCE` is bisected with another cast. Each segment is interpolated linearly between casts.

use bevy::prelude::*;

use super::{
    BodyQuery,
    beam_casting::{BeamCastParams, BeamCaster, BeamSegment},
};
use crate::{
    collision::{
        CollisionLayers, PairLimitExceeded, PolygonCollider, Pose, SpatialFilter, Trajectory, TrajectorySegment,
    },
    game::state::{
        attachment::{AttachedTo, LocalPose},
        beam::Beam,
        collision_layers::{BEAM_OBSTACLES, MIRRORS},
        enemy::Enemy,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        team::Team,
        wave_stats::WaveStats,
    },
    geometry::{MAX_BROAD_PHASE_PAIRS, Placement},
    pack::Surface,
};

/// The maximum distance, in pixels, that a segment's endpoints may move between consecutive casts.
const MAX_ENDPOINT_DISTANCE: f32 = 1.0;
/// The minimum tick fraction between casts, indexed by the number of reflections before the first divergent segment.
/// Bisection never converges at an obstacle's edge, nor anywhere after a few reflections off rough mirrors.
const MIN_CAST_INTERVALS: [f32; 5] = [1.0 / 256.0, 1.0 / 64.0, 1.0 / 16.0, 1.0 / 8.0, 1.0 / 4.0];

/// Despawns the beams that have expired, or whose gun has stopped.
pub(super) fn tick_beam_lifetimes(
    mut beams: Populated<(Entity, &mut Beam, &AttachedTo)>,
    mut commands: Commands,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    shooters: Query<(&Team, &Pose, Option<&Enemy>)>,
) {
    for (entity, mut beam, &AttachedTo(shooter)) in &mut beams {
        beam.age_ticks += 1;
        let can_attack =
            |enemy: &Enemy, pose| wave_stats.can_enemies_attack(&progress) && enemy.is_active_in_field(&rules, pose);
        let can_fire = shooters.get(shooter).is_ok_and(|(&team, pose, enemy)| {
            team == beam.team && (team.is_player() || enemy.is_some_and(|enemy| can_attack(enemy, pose)))
        });
        if beam.age_ticks >= beam.lifetime_ticks || !can_fire || beam.is_gun_dropped() {
            commands.entity(entity).despawn();
        }
    }
}

pub(super) fn cast_beams(
    mut beams: Populated<(&mut Beam, &AttachedTo, &LocalPose, &mut Trajectory, &mut CollisionLayers, &PolygonCollider)>,
    rules: Res<GameRules>,
    poses: Query<&Pose>,
    bodies: BodyQuery,
    surfaces: Query<&'static Surface>,
    mut overflow_writer: MessageWriter<PairLimitExceeded>,
    mut presentation_events: MessageWriter<PresentationEvent>,
) {
    let mut caster = BeamCaster { bodies: &bodies, surfaces, field: &rules.field, tested_pair_count: 0 };
    for (mut beam, &AttachedTo(shooter), local_pose, mut trajectory, mut layers, collider) in &mut beams {
        // A gun can stop in `Fire`, after `tick_beam_lifetimes` has run.
        let Some(shooter_pose) = poses.get(shooter).ok().filter(|_| !beam.is_gun_dropped()) else {
            (beam.segments, *layers) = (Vec::new(), CollisionLayers::NONE);
            continue;
        };
        let cast_params = BeamCastParams {
            obstacles: SpatialFilter::from_mask(beam.team.get_target_mask() & BEAM_OBSTACLES).excluding(shooter),
            shape: collider,
            width: beam.width,
        };
        let mut sweep = BeamSweep {
            beam: &beam,
            shooter_placement: shooter_pose,
            muzzle_offset: local_pose.offset,
            cast_params,
            caster: &mut caster,
            trajectory_segments: &mut trajectory.0,
        };
        beam.segments = sweep.build_trajectory();

        // A hit on a mirror does nothing more than the cast has done.
        *layers =
            CollisionLayers::from_mask(None, if beam.is_active() { beam.team.get_target_mask() & !MIRRORS } else { 0 });
        if beam.age_ticks == beam.activation_age_ticks && !beam.is_cutter {
            presentation_events.write(PresentationEvent::GlobalEffect(EffectKind::BeamActivated));
        }
        if caster.tested_pair_count > MAX_BROAD_PHASE_PAIRS {
            overflow_writer.write(PairLimitExceeded);
            return;
        }
    }
}

/// A beam's segments at the tick fraction `time`.
struct BeamCast {
    time: f32,
    segments: Vec<BeamSegment>,
}

impl BeamCast {
    /// Pairs each segment with its counterpart in `earlier`, for as long as both start at the same obstacle.
    fn iter_matching_segments<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a BeamSegment, &'a BeamSegment)> {
        let pairs = self.segments.iter().zip(&earlier.segments);
        let matching_count = pairs
            .clone()
            .take_while(|(current, previous)| current.blocking_entity() == previous.blocking_entity())
            .count();
        pairs.take(matching_count + 1)
    }

    /// Returns the index of the first segment that differs from `earlier` in its obstacle or endpoints, if any.
    fn find_first_divergent_segment(&self, earlier: &Self) -> Option<usize> {
        self.segments.iter().zip(&earlier.segments).position(|(current, previous)| {
            current.blocking_entity() != previous.blocking_entity()
                || current.start.distance(previous.start).max(current.end_point().distance(previous.end_point()))
                    > MAX_ENDPOINT_DISTANCE
        })
    }
}

struct BeamSweep<'a, 'w> {
    beam: &'a Beam,
    shooter_placement: &'a Placement,
    muzzle_offset: Vec2,
    cast_params: BeamCastParams<'a>,
    caster: &'a mut BeamCaster<'w>,
    trajectory_segments: &'a mut Vec<TrajectorySegment>,
}

impl BeamSweep<'_, '_> {
    /// Fills `trajectory_segments`, and returns the placements of the beam's segments at the end of the tick.
    fn build_trajectory(&mut self) -> Vec<Placement> {
        let width = self.cast_params.width;
        let end_cast = self.cast_at_time(1.0);
        let start_cast = self.cast_at_time(if self.beam.age_ticks == 0 { 1.0 } else { 0.0 });
        self.trajectory_segments.clear();
        // A beam activates at the end of a tick, so it sweeps nothing during that tick.
        if self.beam.age_ticks > self.beam.activation_age_ticks {
            self.add_swept_segments(&start_cast, &end_cast);
        }

        let mut render_placements = Vec::new();
        for segment in &end_cast.segments {
            let placement = segment.to_placement(width, segment.length);
            self.trajectory_segments.push(TrajectorySegment {
                placement,
                start_time: 1.0,
                end_time: 1.0,
                bounce: segment.end_contact,
            });
            render_placements.push(placement);
        }
        for (placement, (current, previous)) in
            render_placements.iter_mut().zip(end_cast.iter_matching_segments(&start_cast))
        {
            *placement = current.to_swept_placement(previous, width, current.length);
        }
        render_placements
    }

    fn cast_at_time(&mut self, time: f32) -> BeamCast {
        BeamCast {
            time,
            segments: self.caster.cast_beam(
                &self.cast_params,
                self.beam.compute_ray(self.shooter_placement, self.muzzle_offset, time),
                time,
            ),
        }
    }

    fn add_swept_segments(&mut self, earlier: &BeamCast, later: &BeamCast) {
        let interval = later.time - earlier.time;
        let min_interval = |segment_index: usize| MIN_CAST_INTERVALS[segment_index.min(MIN_CAST_INTERVALS.len() - 1)];
        if later
            .find_first_divergent_segment(earlier)
            .is_some_and(|segment_index| interval > min_interval(segment_index))
            && self.caster.tested_pair_count <= MAX_BROAD_PHASE_PAIRS
        {
            let midpoint_cast = self.cast_at_time(earlier.time + interval / 2.0);
            self.add_swept_segments(earlier, &midpoint_cast);
            self.add_swept_segments(&midpoint_cast, later);
            return;
        }
        for (current, previous) in later.iter_matching_segments(earlier) {
            // Use the shorter length, so that the swept segment does not extend past an obstacle.
            let swept_placement =
                current.to_swept_placement(previous, self.cast_params.width, current.length.min(previous.length));
            self.trajectory_segments.push(TrajectorySegment {
                bounce: current.end_contact,
                ..TrajectorySegment::from_interval(earlier.time, later.time, swept_placement)
            });
        }
    }
}
