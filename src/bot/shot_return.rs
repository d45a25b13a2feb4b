//! Positions the ship under a shot that bounces off it.

use bevy::{math::FloatOrd, prelude::*};

use super::observation::Observation;
use crate::game::Shot;

/// The fraction of the ship's half-width that the bot uses for aiming. Nearer the edge, an error would be a miss.
const MAX_EDGE_FRACTION: f32 = 0.7;

/// Returns the x from which the ship returns the next shot toward the nearest target, or follows a rising one.
pub(super) fn find_return_x(observation: &Observation) -> Option<f32> {
    let top_y = observation.ship_position.y + observation.hull_height / 2.0;
    let shots = observation.returnable_shots.iter().filter(|(position, ..)| position.y > observation.ship_position.y);
    let compute_ticks = |position: Vec2, velocity: Vec2| {
        if velocity.y < 0.0 { ((position.y - top_y) / -velocity.y).max(0.0) } else { f32::INFINITY }
    };
    let &(position, velocity, bounces_off_sides) =
        shots.min_by_key(|&&(position, velocity, _)| FloatOrd(compute_ticks(position, velocity)))?;
    if velocity.y >= 0.0 {
        return Some(position.x);
    }
    let (x, width) = (position.x + velocity.x * compute_ticks(position, velocity), observation.field_size.x);
    let landing_x = if bounces_off_sides { width - (x.rem_euclid(2.0 * width) - width).abs() } else { x };
    let target_offsets = observation.enemies.iter().filter(|enemy| enemy.is_vulnerable);
    let target_offset = target_offsets
        .map(|enemy| enemy.bounds.centre() - Vec2::new(landing_x, top_y))
        .min_by_key(|offset| FloatOrd(offset.length_squared()))
        .unwrap_or(Vec2::Y);
    let edge_fraction = target_offset.angle_to(Vec2::Y) / Shot::MAX_SHIP_BOUNCE_RADIANS;
    Some(landing_x - edge_fraction.clamp(-MAX_EDGE_FRACTION, MAX_EDGE_FRACTION) * observation.ship_size.x / 2.0)
}
