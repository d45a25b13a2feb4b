//! Splits each shot's motion in this tick into trajectory segments, at each bounce and at the field's boundary.

use bevy::prelude::*;

use super::{
    BodyQuery,
    bounce::{MirrorSet, ShotCollider},
};
use crate::{
    collision::{CastHit, PairLimitExceeded, PolygonCollider, Pose, SpatialFilter, Trajectory, TrajectorySegment},
    game::state::{
        collision_layers::{MIRRORS, get_bounce_mask},
        presentation_event::{EffectKind, PresentationEvent},
        setup::GameRules,
        shot::{Shot, ShotEnd},
        sprite_frame::SpriteFrame,
        team::Team,
    },
    geometry::{MAX_BROAD_PHASE_PAIRS, Placement},
    pack::{BounceTarget, MAX_SHOT_BOUNCES_PER_TICK, PlayfieldDefinition},
};

pub(super) fn compute_shot_trajectories(
    rules: Res<GameRules>,
    bodies: BodyQuery,
    teams: Query<&Team>,
    mut shots: Query<(&mut Shot, &mut Pose, &mut Trajectory, &SpriteFrame, &PolygonCollider)>,
    mut overflow_writer: MessageWriter<PairLimitExceeded>,
    mut presentation_events: MessageWriter<PresentationEvent>,
) {
    let mut mirrors = MirrorSet { bodies: &bodies, tested_pair_count: 0 };
    let has_mirrors = bodies.has_colliders(SpatialFilter::from_mask(MIRRORS));
    for (mut shot, mut pose, mut trajectory, sprite_frame, collider) in &mut shots {
        let segments = &mut trajectory.0;
        segments.clear();
        if !has_mirrors && !shot.has_bounces && is_inside_field_limits(&rules.field, pose.position) {
            continue;
        }
        let bounces: &[BounceTarget] = if shot.has_bounces { &rules.shots[shot.kind].bounces } else { &[] };
        let mirror_mask = shot.team.get_target_mask() & MIRRORS | get_bounce_mask(bounces);
        let shot_collider = ShotCollider { shape: collider, mirrors: SpatialFilter::from_mask(mirror_mask), bounces };
        let last_segment = trace_segments(
            &mut shot,
            shot_collider,
            sprite_frame,
            pose.0,
            &rules.field,
            &mut mirrors,
            &teams,
            segments,
        );
        // A bounce off an edge or off the shot's own side is no hit, so no other system emits an effect for it.
        if let Some(segment) = segments.last().filter(|_| shot.has_bounces) {
            let position = segment.placement.interpolate(segment.end_time).position;
            presentation_events.write(PresentationEvent::PositionalEffect(EffectKind::ShotReflected, position));
        }
        if shot.scheduled_end.is_some() || !segments.is_empty() {
            segments.push(last_segment);
            // Rendering interpolates the tick as one straight displacement.
            let start_position = pose.interpolate(0.0).position;
            pose.0 = last_segment.placement.interpolate(last_segment.end_time);
            pose.displacement = pose.position - start_position;
        }
        if mirrors.tested_pair_count > MAX_BROAD_PHASE_PAIRS {
            overflow_writer.write(PairLimitExceeded);
            return;
        }
    }
}

/// Returns whether `position` is inside every boundary that [`find_field_boundary_end`] tests.
fn is_inside_field_limits(field: &PlayfieldDefinition, position: Vec2) -> bool {
    field.contains(position)
        && field.ground.is_none_or(|ground| position.y > *ground)
        && field.ceiling.is_none_or(|ceiling| position.y < *ceiling)
}

/// Appends each segment that ends in a bounce to `segments`, and returns the final segment.
#[inline]
fn trace_segments(
    shot: &mut Shot,
    shot_collider: ShotCollider,
    sprite_frame: &SpriteFrame,
    straight_sweep: Placement,
    field: &PlayfieldDefinition,
    mirrors: &mut MirrorSet,
    teams: &Query<&Team>,
    segments: &mut Vec<TrajectorySegment>,
) -> TrajectorySegment {
    let mut segment = TrajectorySegment::from_full_tick(straight_sweep);
    loop {
        shot.scheduled_end = find_field_boundary_end(field, &segment, shot.velocity, sprite_frame);
        segment.end_time = shot.scheduled_end.map_or(1.0, |end| end.tick_fraction);
        let edge_bounce =
            find_edge_bounce(field, &segment, shot_collider).filter(|_| segments.len() < MAX_SHOT_BOUNCES_PER_TICK);
        segment.end_time = edge_bounce.map_or(segment.end_time, |(time, _)| time);
        let Some(CastHit { entity, contact }) = mirrors.find_first_contact(shot_collider, &segment) else {
            let Some((time, normal)) = edge_bounce else { return segment };
            segments.push(segment);
            (shot.velocity, shot.needs_rotation_update) = (shot.velocity.reflect(normal), true);
            let start_placement = segment.placement.interpolate(time);
            let position = start_placement.position + shot.velocity * (1.0 - time);
            let placement = Placement { position, displacement: shot.velocity, ..start_placement };
            segment = TrajectorySegment { start_time: time, ..TrajectorySegment::from_full_tick(placement) };
            continue;
        };
        let mirror = mirrors.bodies.get_placed_shape(entity).expect("`find_first_contact` has just found `entity`");
        segment.end_time = contact.time;

        let is_ship = teams.get(entity).is_ok_and(|team| team.is_player());
        let aimed_velocity = (is_ship && shot_collider.bounces.contains(&BounceTarget::Ship)).then(|| {
            let ship_bounds = mirror.0.compute_swept_bounds(&mirror.1.interpolate(contact.time));
            let offset_x = segment.placement.interpolate(contact.time).position.x - ship_bounds.centre().x;
            let edge_fraction = (2.0 * offset_x / ship_bounds.size().x).clamp(-1.0, 1.0);
            Rot2::radians(-edge_fraction * Shot::MAX_SHIP_BOUNCE_RADIANS) * Vec2::Y * shot.velocity.length()
        });
        let next_segment =
            mirrors.compute_bounce_segment(shot_collider, &segment, (shot.velocity, aimed_velocity), mirror, &contact);
        let Some(next_segment) = next_segment.filter(|_| segments.len() < MAX_SHOT_BOUNCES_PER_TICK) else {
            shot.scheduled_end = Some(ShotEnd { tick_fraction: contact.time, burst_position: Some(contact.point) });
            return TrajectorySegment { bounce: Some((entity, contact)), ..segment };
        };
        let is_deflected = next_segment.placement.displacement != shot.velocity;
        segments.push(TrajectorySegment { bounce: is_deflected.then_some((entity, contact)), ..segment });
        shot.velocity = next_segment.placement.displacement;
        shot.needs_rotation_update = true;
        segment = next_segment;
        // A player's shot causes no hit on a ship, so it changes owner here.
        if is_deflected && is_ship && shot.team.is_player() {
            shot.team = teams.get(entity).copied().unwrap_or(shot.team);
        } else if is_deflected && is_ship {
            // A hostile shot changes teams only once hits are applied, so it moves with the mirror until then.
            let (start_placement, displacement) =
                (next_segment.placement.interpolate(next_segment.start_time), mirror.1.displacement);
            segment.placement = Placement {
                position: start_placement.position + displacement * (1.0 - next_segment.start_time),
                displacement,
                ..start_placement
            };
        }
    }
}

/// Returns the time at which a shot on `segment` first reaches an edge that it bounces off, and that edge's normal.
#[inline]
fn find_edge_bounce(
    field: &PlayfieldDefinition,
    segment: &TrajectorySegment,
    shot: ShotCollider,
) -> Option<(f32, Vec2)> {
    shot.bounces.first()?;
    let (bottom, top) = field.vertical_limits();
    // Each edge with its inward normal, and its coordinate along that normal.
    let edges = [
        (BounceTarget::Sides, Vec2::X, 0.0),
        (BounceTarget::Sides, Vec2::NEG_X, -*field.width),
        (BounceTarget::Ground, Vec2::Y, bottom),
        (BounceTarget::Ceiling, Vec2::NEG_Y, -top),
    ];
    let Placement { position, displacement, .. } = segment.placement;
    let radius = shot.shape.bounds().size().min_element() / 2.0;
    let bounces =
        edges.into_iter().filter(|(target, ..)| shot.bounces.contains(target)).filter_map(|(_, normal, edge)| {
            let (overshoot, speed) = (edge + radius - position.dot(normal), -displacement.dot(normal));
            (overshoot > 0.0 && speed > 0.0).then(|| ((1.0 - overshoot / speed).max(segment.start_time), normal))
        });
    bounces.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(time, _)| time <= segment.end_time)
}

/// Returns the [`ShotEnd`] of a shot on `segment` that hits the ground or ceiling, or leaves the field, in this tick.
#[inline]
fn find_field_boundary_end(
    field: &PlayfieldDefinition,
    segment: &TrajectorySegment,
    velocity: Vec2,
    sprite_frame: &SpriteFrame,
) -> Option<ShotEnd> {
    let Placement { position, displacement, .. } = segment.placement;
    // The time of crossing a boundary, from the end-of-tick `overshoot` past it and the `speed` toward it.
    let compute_crossing_time = |overshoot: f32, speed: f32| match overshoot >= 0.0 {
        true if speed > 0.0 => Some((1.0 - overshoot / speed).max(segment.start_time)),
        true => Some(segment.start_time),
        false => None,
    };

    let (boundary_y, sign) = if velocity.y < 0.0 { (field.ground, -1.0) } else { (field.ceiling, 1.0) };
    let burst_end = boundary_y.filter(|_| velocity.y != 0.0).and_then(|boundary_y| {
        let time = compute_crossing_time((position.y - *boundary_y) * sign, displacement.y * sign)?;
        Some(ShotEnd {
            tick_fraction: time,
            burst_position: Some(segment.placement.interpolate(time).position.with_y(*boundary_y)),
        })
    });
    if field.contains(position) {
        return burst_end;
    }

    let radius = sprite_frame.frame.size().length() / 2.0;
    let min_overshoot = -position - radius;
    let max_overshoot = position - field.size() - radius;
    let sides = [
        (min_overshoot.x, -displacement.x),
        (min_overshoot.y, -displacement.y),
        (max_overshoot.x, displacement.x),
        (max_overshoot.y, displacement.y),
    ];
    let exit_times = sides.into_iter().filter_map(|(overshoot, speed)| compute_crossing_time(overshoot, speed));
    let candidate_ends =
        burst_end.into_iter().chain(exit_times.map(|time| ShotEnd { tick_fraction: time, burst_position: None }));
    candidate_ends.min_by(|a, b| a.tick_fraction.total_cmp(&b.tick_fraction))
}
