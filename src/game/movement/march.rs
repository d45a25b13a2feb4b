//! The march of the 1978 arcade game: enemies step in sequence, and descend and reverse at the field's sides.

use bevy::prelude::*;

use crate::{
    game::state::formation::{Formation, MARCH_BOUNDS_EPSILON},
    pack::{EnemyDefinition, Id, MarchMotion, PlayfieldDefinition, TableInputs},
};

/// Steps the next `march.ripple` enemies of `formation`. Returns the kind of one that is then below `march.floor`.
pub(super) fn step_march(
    formation: &mut Formation,
    march: &MarchMotion,
    field: &PlayfieldDefinition,
    table_inputs: &TableInputs,
) -> Option<Id<EnemyDefinition>> {
    let mut landed_kind = None;
    let step_count = (*march.ripple.evaluate(table_inputs)).min(formation.occupied_slot_count);
    for _ in 0..step_count {
        if find_next_slot_to_step(formation).is_none() {
            begin_march_pass(formation, march, field, table_inputs);
        }
        let Some(slot_index) = find_next_slot_to_step(formation) else { break };
        let march_state = &mut formation.march_state;
        let step_x = if march_state.is_reversed {
            -*march.step_back.as_ref().unwrap_or(&march.step).evaluate(table_inputs)
        } else {
            *march.step.evaluate(table_inputs)
        };
        let slot = &mut formation.slots[slot_index];
        slot.march_step_displacement = Vec2::new(step_x, -march_state.drop_distance);
        slot.march_offset += slot.march_step_displacement;
        slot.march_step_count += 1;
        march_state.next_slot_index = slot_index + 1;
        march_state.mean_velocity = Vec2::X * step_x * step_count as f32 / formation.occupied_slot_count as f32;
        let slot = &formation.slots[slot_index];
        let bottom_y = formation.compute_unflipped_slot_position(slot).y + slot.local_bounds.min().y;
        if slot.has_collider
            && slot.march_step_displacement != Vec2::ZERO
            && bottom_y < *march.floor - MARCH_BOUNDS_EPSILON
        {
            landed_kind.get_or_insert(slot.enemy_kind);
        }
    }
    landed_kind
}

fn find_next_slot_to_step(formation: &Formation) -> Option<usize> {
    (formation.march_state.next_slot_index..formation.slots.len())
        .find(|&slot_index| formation.slots[slot_index].entity.is_some())
}

fn begin_march_pass(
    formation: &mut Formation,
    march: &MarchMotion,
    field: &PlayfieldDefinition,
    table_inputs: &TableInputs,
) {
    let is_at_margin = formation.slots.iter().filter(|slot| slot.entity.is_some()).any(|slot| {
        let x = formation.compute_unflipped_slot_position(slot).x;
        if formation.march_state.is_reversed {
            x + slot.local_bounds.min().x <= *march.margins.0 + MARCH_BOUNDS_EPSILON
        } else {
            x + slot.local_bounds.max().x >= *field.width - *march.margins.1 - MARCH_BOUNDS_EPSILON
        }
    });
    let march_state = &mut formation.march_state;
    march_state.next_slot_index = 0;
    march_state.is_reversed ^= is_at_margin;
    march_state.drop_distance = if is_at_margin { *march.drop.evaluate(table_inputs) } else { 0.0 };
    march_state.total_descent += march_state.drop_distance;
}
