//! Warns about enemies that must be cleared, but stay where no shot can reach them.

use std::collections::HashSet;

use bevy::math::{Affine2, Vec2};

use super::{
    phase_paths::PhasePathSimulation,
    steady_state::{PATH_SAMPLE_SPACING, SteadyStateBounds, UNBOUNDED_EXTENT, create_path_context, sample_path_lap},
};
use crate::{
    geometry::Bounds,
    pack::{
        diagnostics::Diagnostics,
        parser::id::Id,
        path_cursor::PathCursor,
        schema::{
            AimMode, EnemyDefinition, EnemyPlacement, FacingMode, GroupDefinition, PathDefinition, PathStep, Surface,
            WaveDefinition,
            dynamic_value::{DynamicValue, TableInputs},
            flip::HorizontalFlip,
        },
        validated_pack::Pack,
    },
};

/// The shot count assumed for a gun whose `count` is a table.
const UNBOUNDED_SHOT_COUNT: f32 = 1e7;

/// Simulating a phase's path is slow, so after this many slots of a group only its outermost ones and new types are.
const SIMULATED_SLOT_COUNT: usize = 16;

/// The steady state of a group with no player input.
pub(super) struct GroupReachability {
    pub exits_wave: bool,
    /// Whether any enemy that can be killed stays out of reach.
    pub has_unreachable_enemy: bool,
    /// The definitions of the parts that stay out of reach.
    pub unreachable_parts: HashSet<Id<EnemyDefinition>>,
    /// The minimum y of the group's centre in the steady state.
    pub min_centre_y: f32,
}

/// Returns the area of the field that the ship's own gun can reach in `wave`.
pub(super) fn compute_firing_bounds(pack: &Pack, wave: &WaveDefinition) -> Bounds {
    let gun = &pack.guns[pack.ship.gun];
    let shot = gun.shot.map(|shot| &pack.shots[shot]);
    let max_angle = match gun.count {
        DynamicValue::Fixed(count) => gun.angle.compute_max_abs() + gun.spread.abs() * (*count - 1) as f32 / 2.0,
        DynamicValue::Table(..) => gun.angle.compute_max_abs() + gun.spread.abs() * UNBOUNDED_SHOT_COUNT,
    };
    let mut enemy_ids = wave
        .groups
        .iter()
        .flat_map(|group| group.layout.collect_enemy_ids())
        .flat_map(|enemy_id| pack.enemies.collect_hierarchy(enemy_id));
    let can_point_down = gun.aim != AimMode::Forward
        || *gun.turn != 0.0
        || max_angle > 90.0
        || shot.is_some_and(|shot| {
            shot.homing.is_some() || *shot.curve != 0.0 || !shot.on_end.is_empty() || !shot.bounces.is_empty()
        })
        || gun.beam.as_ref().is_some_and(|beam| *beam.sweep != 0.0)
        || enemy_ids
            .any(|enemy_id| pack.enemies[enemy_id].iter_phase_surfaces().any(|surface| surface == Surface::Mirror));

    let get_half_height = |sprite| pack.sprites[sprite].get_frame(0).size().y / 2.0;
    let muzzle = *pack.ship.y
        + gun
            .muzzle
            .as_ref()
            .map_or(get_half_height(pack.ship.sprites[0]), |(_, y)| *y.evaluate(&TableInputs::default()));
    let min_y = if can_point_down { pack.field.ground.map_or(0.0, |ground| *ground) } else { muzzle };
    // A shot is destroyed when its centre reaches the ceiling.
    let shot_half_height = shot.map_or(0.0, |shot| get_half_height(shot.sprite));
    let max_y =
        pack.field.ceiling.map_or(UNBOUNDED_EXTENT, |ceiling| *ceiling + shot_half_height).min(*pack.field.height);
    Bounds::new(Vec2::new(0.0, min_y), Vec2::new(*pack.field.width, max_y))
}

pub(super) fn check_group_reachability(
    pack: &Pack,
    group: &GroupDefinition,
    slots: &[EnemyPlacement],
    firing_bounds: Bounds,
    table_inputs: &TableInputs,
    diagnostics: &mut Diagnostics,
) -> GroupReachability {
    let steady_state = SteadyStateBounds::from_group(pack, group, slots, table_inputs);
    let min_centre_y =
        steady_state.centre_bounds.iter().map(|centre_bounds| centre_bounds.min().y).fold(UNBOUNDED_EXTENT, f32::min);
    let mut unreachable_parts = HashSet::new();
    let has_deadline = group.until.as_ref().is_some_and(|until| until.deadline_seconds().is_some());
    if has_deadline || group.find_follow_motion().is_some_and(|follow| has_leave_step(&pack.paths[follow.path])) {
        return GroupReachability { exits_wave: true, has_unreachable_enemy: false, unreachable_parts, min_centre_y };
    }
    // Only a phase can depend on a part, and a dive may bring any part into range.
    for slot in
        slots.iter().filter(|slot| !pack.enemies[slot.get_default_enemy()].phases.is_empty() && group.dives.is_empty())
    {
        let parts = pack.enemies[slot.get_default_enemy()].parts.iter();
        let parts_out_of_range = parts
            .filter(|part| !steady_state.can_slot_overlap(slot, compute_part_bounds(pack, slot, part), firing_bounds));
        unreachable_parts.extend(parts_out_of_range.map(|part| part.get_default_enemy()));
    }
    let mut has_unreachable_enemy = false;
    let outermost_positions = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|direction| {
        let moving_slots = slots.iter().filter(|slot| pack.enemies[slot.get_default_enemy()].has_phase_path());
        moving_slots.map(|slot| slot.at).max_by(|a, b| a.0.dot(direction).total_cmp(&b.0.dot(direction)))
    });
    let mut simulated_keys: HashSet<(Id<EnemyDefinition>, bool, [u32; 2])> = HashSet::new();
    for (slot, entry_assignment) in slots.iter().zip(group.assign_slots_to_entries()) {
        let enemy = &pack.enemies[slot.get_default_enemy()];
        if !enemy.can_be_killed()
            || entry_assignment
                .is_some_and(|(entry_index, _)| has_leave_step(&pack.paths[group.entries[entry_index].path]))
        {
            continue;
        }
        let is_slot_in_range = steady_state.can_slot_overlap(slot, compute_enemy_bounds(pack, slot), firing_bounds);
        let home_position = steady_state.centre_bounds[0].centre() + slot.at.0;
        let simulation = PhasePathSimulation {
            pack,
            slot,
            home_position,
            enemy_bounds: compute_enemy_bounds(pack, slot),
            firing_bounds,
            is_slot_in_range,
            table_inputs,
        };
        let is_simulated = enemy.has_phase_path()
            && (simulated_keys.len() < SIMULATED_SLOT_COUNT
                || outermost_positions.contains(&Some(slot.at))
                || simulated_keys.iter().all(|&(kind, ..)| kind != slot.get_default_enemy()))
            && simulated_keys.insert((slot.get_default_enemy(), slot.flip, slot.at.0.to_array().map(f32::to_bits)));
        let unreachable_path = is_simulated.then(|| simulation.find_unreachable_path()).flatten();
        let is_slot_unreachable = !is_slot_in_range
            && simulation.can_remain_in_slot()
            && !can_dive_into_range(pack, group, slot, &steady_state, firing_bounds, table_inputs);
        has_unreachable_enemy = is_slot_unreachable || unreachable_path.is_some();
        if has_unreachable_enemy && group.is_required() {
            match unreachable_path {
                Some(path) => warn_unreachable_path(pack, slot, path, diagnostics),
                None => warn_unreachable_slot(pack, group, slot, &steady_state, diagnostics),
            }
        }
        if has_unreachable_enemy {
            break;
        }
    }
    GroupReachability { exits_wave: false, has_unreachable_enemy, unreachable_parts, min_centre_y }
}

/// Warns about slots that no motion of `group` brings into the field, whether or not they must be cleared.
pub(super) fn check_offscreen_slots(
    pack: &Pack,
    group: &GroupDefinition,
    slots: &[EnemyPlacement],
    diagnostics: &mut Diagnostics,
) {
    let first_round = TableInputs { round: 1, ..TableInputs::default() };
    let Some(steady_state) = SteadyStateBounds::from_entire_route(pack, group, slots, &first_round) else { return };
    let is_offscreen = |slot: &&EnemyPlacement| {
        pack.enemies[slot.get_default_enemy()].has_sprite()
            && !pack.enemies[slot.get_default_enemy()].has_phase_path()
            && !steady_state.can_slot_overlap(slot, compute_enemy_bounds(pack, slot), pack.field.bounds())
    };
    let offscreen_count = slots.iter().filter(is_offscreen).count();
    if offscreen_count > 0 {
        let message = format!("{offscreen_count} of this group's slots never enter the field");
        diagnostics.add_warning(group.layout.span, message).add_help(pack.field.format_bounds_hint());
    }
}

fn warn_unreachable_path(pack: &Pack, slot: &EnemyPlacement, path: Id<PathDefinition>, diagnostics: &mut Diagnostics) {
    let name = pack.enemies.get_name(slot.get_default_enemy());
    let warning =
        diagnostics.add_warning(path.span, format!("`{name}` must be cleared, but this path takes it out of reach"));
    warning.add_help("a phase's `path` repeats from its end position: use `To` steps to keep it in the field");
}

fn warn_unreachable_slot(
    pack: &Pack,
    group: &GroupDefinition,
    slot: &EnemyPlacement,
    steady_state: &SteadyStateBounds,
    diagnostics: &mut Diagnostics,
) {
    let below_ship_bounds = Bounds::new(Vec2::ZERO, pack.field.size().with_y(*pack.ship.y + PATH_SAMPLE_SPACING));
    let enemy_bounds = compute_enemy_bounds(pack, slot);
    let (location, help) = if !steady_state.can_slot_overlap(slot, enemy_bounds, pack.field.bounds()) {
        ("outside the field", pack.field.format_bounds_hint())
    } else if let Some(ceiling) =
        pack.field.ceiling.filter(|_| !steady_state.can_slot_overlap(slot, enemy_bounds, below_ship_bounds))
    {
        ("above the ceiling", format!("shots are destroyed at the field's `ceiling`, y = {}", *ceiling))
    } else {
        ("under the ship", format!("the ship is at y = {}, and fires up", *pack.ship.y))
    };
    let name = pack.enemies.get_name(slot.get_default_enemy());
    diagnostics
        .add_warning(group.layout.span, format!("`{name}` must be cleared, but stays {location}"))
        .add_help(help);
}

fn has_leave_step(path: &PathDefinition) -> bool {
    path.iter_steps().any(|step| matches!(step, PathStep::Leave))
}

/// Returns the bounds of an enemy relative to its centre, covering every rotation that it can have.
fn compute_enemy_bounds(pack: &Pack, placement: &EnemyPlacement) -> Bounds {
    expand_for_rotation(pack.compute_slot_bounds(placement, &TableInputs::default()), pack, placement)
}

/// Returns the bounds of `part` relative to the centre of `parent`, covering every rotation of both.
fn compute_part_bounds(pack: &Pack, parent: &EnemyPlacement, part: &EnemyPlacement) -> Bounds {
    let offset = HorizontalFlip(parent.flip).flip_vector(part.at.0)
        * pack.enemies[parent.get_default_enemy()].scale.compute_max_abs();
    expand_for_rotation(compute_enemy_bounds(pack, part).minkowski_sum(Bounds::from_point(offset)), pack, parent)
}

/// Expands `unrotated_bounds` to cover every rotation that the enemy of `placement` can have.
fn expand_for_rotation(unrotated_bounds: Bounds, pack: &Pack, placement: &EnemyPlacement) -> Bounds {
    let enemy = &pack.enemies[placement.get_default_enemy()];
    let has_spin =
        (0..enemy.phase_count()).any(|phase_index| enemy.get_phase_spin(phase_index).compute_max_abs() != 0.0);
    if has_spin || enemy.faces == FacingMode::Player {
        Bounds::from_point(Vec2::ZERO).inflate(unrotated_bounds.min().abs().max(unrotated_bounds.max().abs()).length())
    } else if *placement.angle == 0.0 {
        unrotated_bounds
    } else {
        unrotated_bounds.transformed(&Affine2::from_angle(placement.angle.to_radians()))
    }
}

/// Returns whether a dive takes the enemy in `slot` into `firing_bounds`, or out of the wave.
fn can_dive_into_range(
    pack: &Pack,
    group: &GroupDefinition,
    slot: &EnemyPlacement,
    steady_state: &SteadyStateBounds,
    firing_bounds: Bounds,
    table_inputs: &TableInputs,
) -> bool {
    // An enemy starts a dive only from inside the field.
    if !steady_state.can_slot_overlap(slot, Bounds::from_point(Vec2::ZERO).inflate(0.01), pack.field.bounds()) {
        return false;
    }
    let start_position = (steady_state.centre_bounds[0].centre() + slot.at.0).clamp(Vec2::ZERO, pack.field.size());
    let enemy_bounds = compute_enemy_bounds(pack, slot);
    group.dives.iter().filter(|dive| dive.is_enemy_eligible(slot.get_default_enemy()) && dive.when.is_monotonic()).any(
        |dive| {
            let mut path_cursor = PathCursor::for_dive(dive.path, start_position, pack, table_inputs);
            let mut path_bounds = sample_path_lap(
                &mut path_cursor,
                &create_path_context(pack, start_position, &|| enemy_bounds, table_inputs),
            );
            // The return to the slot is a straight line.
            path_bounds.push(Bounds::from_point(path_cursor.position).union(Bounds::from_point(start_position)));
            let is_in_range =
                |sample_bounds: &Bounds| sample_bounds.minkowski_sum(enemy_bounds).overlaps(firing_bounds);
            has_leave_step(&pack.paths[dive.path]) || path_bounds.iter().any(is_in_range)
        },
    )
}
