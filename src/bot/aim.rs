//! Evaluates shots by simulating them against armour, mirrors and erodible surfaces.

use bevy::prelude::*;
use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    cut_search::CutCandidate,
    cutter,
    observation::{Observation, ObservedEnemy},
};
use crate::{
    game::compute_heading_rotation,
    geometry::{Bounds, Contact, Placement, contact},
    pack::Surface,
};

/// Max number of contacts to simulate for one shot.
const MAX_SIMULATED_CONTACTS: usize = 4;
/// The number of target positions tried in one search, and also the number of random positions.
const CANDIDATE_COUNT: usize = 6;
/// Approximately the pixels that one shot carves, times the value of a damaging shot.
const CUT_VALUE_WEIGHT: f32 = 5.0;

/// A position to fire from, which moves with its target.
#[derive(Default, Clone, Copy)]
pub(super) struct FiringPosition {
    pub x: f32,
    /// The horizontal velocity in pixels per tick; positive is to the right.
    pub velocity_x: f32,
}

/// Returns the best of `current`, the positions under the lowest-cost targets and under cuts, and random positions.
pub(super) fn choose_firing_position(
    observation: &Observation,
    current: FiringPosition,
    rng: &mut Pcg32,
) -> FiringPosition {
    let (min_x, max_x) = observation.ship_x_range;
    // Lead the target, so that the shot arrives at the moving enemy's future position.
    let compute_lead_position = |enemy: &ObservedEnemy| {
        let centre = enemy.bounds.centre();
        FiringPosition {
            x: centre.x + enemy.velocity.x * (centre.y - observation.ship_position.y).max(0.0) / observation.shot_speed,
            velocity_x: enemy.velocity.x,
        }
    };
    // Prefer near, low and slow enemies.
    let compute_target_cost = |enemy: &ObservedEnemy| {
        (compute_lead_position(enemy).x - observation.ship_position.x).abs()
            + enemy.bounds.centre().y
            + 30.0 * enemy.velocity.length()
    };
    let mut targets: Vec<_> = observation
        .enemies
        .iter()
        .filter(|enemy| enemy.is_vulnerable)
        .map(|enemy| (compute_target_cost(enemy), compute_lead_position(enemy)))
        .collect();
    targets.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(_, fallback_position)) = targets.first() else {
        return FiringPosition { x: (min_x + max_x) / 2.0, velocity_x: 0.0 };
    };

    // The value of firing from `candidate`, discounted by the ship's travel time.
    let score_position = |candidate: FiringPosition| {
        let travel_ticks = (candidate.x - observation.ship_position.x).abs() / observation.ship_speed;
        // The ship does not move by less than half a step, so score such a candidate at the ship's current x.
        let x = if travel_ticks <= 0.5 {
            observation.ship_position.x
        } else {
            (candidate.x + candidate.velocity_x * travel_ticks).clamp(min_x, max_x)
        };
        estimate_volley_value(observation, x, travel_ticks).max(cutter::estimate_cutter_value(
            observation,
            x,
            travel_ticks,
        )) / (1.0 + travel_ticks / 60.0)
    };
    let iter_ship_positions = |target: FiringPosition| {
        observation.shot_x_offsets.iter().map(move |offset| FiringPosition { x: target.x - offset, ..target })
    };
    let mut candidates: Vec<FiringPosition> =
        targets.iter().take(CANDIDATE_COUNT).flat_map(|&(_, target)| iter_ship_positions(target)).collect();
    for enemy in &observation.enemies {
        let compute_cut_position = |cut: &CutCandidate| FiringPosition {
            x: compute_lead_position(enemy).x - enemy.bounds.centre().x + enemy.placement.position.x + cut.offset_x,
            ..compute_lead_position(enemy)
        };
        candidates
            .extend(enemy.cut_candidates.iter().flatten().map(compute_cut_position).flat_map(iter_ship_positions));
    }
    for _ in 0..CANDIDATE_COUNT {
        candidates.push(FiringPosition { x: min_x + (max_x - min_x) * rng.random::<f32>(), velocity_x: 0.0 });
    }

    // Hysteresis: keep `current` unless a candidate scores 10% higher.
    let mut best_position = current;
    let mut best_score = score_position(current) * 1.1;
    for candidate in candidates {
        let candidate_score = score_position(candidate);
        if candidate_score > best_score {
            best_position = candidate;
            best_score = candidate_score;
        }
    }
    // If no position has any value, wait under the lowest-cost target.
    if best_score > 0.0 { best_position } else { fallback_position }
}

/// Returns whether a shot fired now is likely to do damage. `aim_error_x` is added to the ship's x.
pub(super) fn should_fire(observation: &Observation, aim_error_x: f32) -> bool {
    let has_target = observation.enemies.iter().any(|enemy| enemy.is_vulnerable);
    (observation.has_spread_or_homing && has_target)
        || estimate_volley_value(observation, observation.ship_position.x + aim_error_x, 0.0) > 0.0
}

/// Estimates the value of the best shot of a volley that the ship fires from `x` after `delay_ticks`.
fn estimate_volley_value(observation: &Observation, x: f32, delay_ticks: f32) -> f32 {
    observation
        .shot_x_offsets
        .iter()
        .map(|offset| estimate_shot_value(observation, x + offset, delay_ticks))
        .fold(0.0, f32::max)
}

/// Estimates the value of a shot fired from `x` after `delay_ticks`. Returns 0 if it would damage nothing.
fn estimate_shot_value(observation: &Observation, x: f32, mut delay_ticks: f32) -> f32 {
    let mut origin = Vec2::new(x, observation.ship_position.y + observation.hull_height / 2.0);
    let mut direction = Vec2::Y;
    // The fraction of the shot's value that remains after the erodible obstacles in its path.
    let mut value_fraction = 1.0;
    // The indices of the enemies already hit, which later contact searches skip.
    let mut visited_indices = [usize::MAX; MAX_SIMULATED_CONTACTS];
    for contact_index in 0..MAX_SIMULATED_CONTACTS {
        let Some((enemy_index, enemy_contact, shot_position)) =
            find_first_contact(observation, origin, direction, delay_ticks, &visited_indices)
        else {
            break;
        };
        let enemy = &observation.enemies[enemy_index];
        let arrival_ticks = delay_ticks + origin.distance(shot_position) / observation.shot_speed;
        let offset_x = shot_position.x - enemy.placement.position.x - enemy.velocity.x * arrival_ticks;
        if let Some(cut) = enemy.cut_candidates.iter().flatten().find(|cut| cut.is_near_offset(offset_x)) {
            return value_fraction * cut.value * CUT_VALUE_WEIGHT;
        }
        match enemy.surface {
            Surface::Armour => break,
            Surface::Erodes if !enemy.is_vulnerable => value_fraction *= 0.3,
            Surface::Soft | Surface::Erodes => {
                return value_fraction * (2.0 - enemy_contact.point.y / observation.field_size.y);
            }
            Surface::Mirror => {
                delay_ticks = arrival_ticks;
                origin = shot_position;
                direction = direction.reflect(enemy_contact.normal);
            }
        }
        visited_indices[contact_index] = enemy_index;
    }
    0.0
}

/// Returns the index of the first enemy that a shot hits, the contact, and the shot's position at that time.
fn find_first_contact(
    observation: &Observation,
    origin: Vec2,
    direction: Vec2,
    delay_ticks: f32,
    visited_indices: &[usize],
) -> Option<(usize, Contact, Vec2)> {
    let scale = Vec2::splat(observation.shot_scale);
    let mut shot_placement =
        Placement { rotation: compute_heading_rotation(direction), scale, ..Placement::at(origin) };
    let path_length = if direction.y > 0.0 {
        ((observation.field_size.y - origin.y) / direction.y).min(observation.field_size.length())
    } else {
        observation.field_size.length()
    };
    shot_placement.glide_to(origin + direction * path_length);
    let mut path_bounds = observation.shot_shape.compute_swept_bounds(&shot_placement);

    let mut earliest: Option<(usize, Contact)> = None;
    // Iterate in reverse: low rows usually spawn last, and a hit on one shrinks `path_bounds` for the rest.
    for (enemy_index, enemy) in observation.enemies.iter().enumerate().rev() {
        // Predict the enemy's position at the time when the shot is level with it.
        let arrival_ticks =
            delay_ticks + (enemy.bounds.centre() - origin).dot(direction).max(0.0) / observation.shot_speed;
        let displacement = enemy.velocity * arrival_ticks;
        let rotation_margin =
            if enemy.placement.rotation_delta == 0.0 { 0.0 } else { enemy.bounds.size().max_element() / 2.0 };
        let predicted_bounds =
            Bounds::new(enemy.bounds.min() + displacement, enemy.bounds.max() + displacement).inflate(rotation_margin);
        if !predicted_bounds.overlaps(path_bounds) || visited_indices.contains(&enemy_index) {
            continue;
        }
        let predicted_placement = Placement {
            position: enemy.placement.position + displacement,
            ..enemy.placement.interpolate(1.0 + arrival_ticks)
        };
        if let Some(enemy_contact) =
            contact((observation.shot_shape, &shot_placement), (enemy.shape, &predicted_placement))
            && earliest.is_none_or(|(_, earliest)| enemy_contact.time <= earliest.time)
        {
            earliest = Some((enemy_index, enemy_contact));
            path_bounds =
                observation.shot_shape.compute_swept_bounds(&shot_placement.slice_motion(0.0, enemy_contact.time));
        }
    }
    earliest.map(|(enemy_index, enemy_contact)| {
        (enemy_index, enemy_contact, shot_placement.interpolate(enemy_contact.time).position)
    })
}
