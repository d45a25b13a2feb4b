//! Estimates the value of firing the cutter from the enemies that its beam would pass through.

use bevy::prelude::*;

use super::observation::{CutterCharge, Observation};
use crate::{
    geometry::{Placement, contact},
    pack::Surface,
};

/// Min value, in enemies, that justifies spending a charge.
const MIN_FIRING_VALUE: f32 = 3.0;
/// The lower threshold at full charge, when waiting would waste the next charge.
const MIN_FIRING_VALUE_AT_FULL_CHARGE: f32 = 1.5;
/// Each this much of an enemy's health adds 1 to its value, counting up to `MAX_DAMAGE_PER_CHARGE`.
const HEALTH_PER_VALUE_POINT: f32 = 6.0;
const MAX_DAMAGE_PER_CHARGE: u32 = 15;

/// Estimates the value of firing the cutter from `x` after `delay_ticks`. Returns 0 if it is below the threshold.
pub(super) fn estimate_cutter_value(observation: &Observation, x: f32, delay_ticks: f32) -> f32 {
    let min_value = match observation.cutter_charge {
        CutterCharge::Empty => return 0.0,
        CutterCharge::Ready => MIN_FIRING_VALUE,
        CutterCharge::Full => MIN_FIRING_VALUE_AT_FULL_CHARGE,
    };
    let mut beam_placement = Placement::at(observation.ship_position.with_x(x));
    beam_placement.glide_to(observation.field_size.with_x(x));
    let mut contacts = Vec::new();
    for enemy in &observation.enemies {
        let displacement = enemy.velocity * delay_ticks;
        if (enemy.bounds.min().x..enemy.bounds.max().x).contains(&(x - displacement.x)) {
            let predicted_placement =
                Placement { position: enemy.placement.position + displacement, ..enemy.placement.interpolate(1.0) };
            contacts.extend(
                contact((observation.shot_shape, &beam_placement), (enemy.shape, &predicted_placement))
                    .map(|contact| (contact.time, enemy, predicted_placement)),
            );
        }
    }
    contacts.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut value = 0.0;
    // An enemy behind an erodible obstacle is worth more, because shots would have to carve through to it.
    let mut penetration_bonus = 0.0;
    for (_, enemy, predicted_placement) in
        contacts.into_iter().take_while(|(_, enemy, _)| enemy.surface.can_be_destroyed())
    {
        if enemy.is_vulnerable {
            value +=
                1.0 + penetration_bonus + (enemy.health.min(MAX_DAMAGE_PER_CHARGE) - 1) as f32 / HEALTH_PER_VALUE_POINT;
        } else if enemy.surface == Surface::Erodes {
            penetration_bonus = 1.0;
            value += enemy
                .cut_candidates
                .iter()
                .flatten()
                .find(|cut| cut.is_near_offset(x - predicted_placement.position.x))
                .map_or(0.0, |cut| cut.crushed_enemy_count);
        }
    }
    if value >= min_value { value } else { 0.0 }
}
