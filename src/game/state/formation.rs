//! Formations: the moving slots of a wave's groups.

use bevy::{math::Affine2, prelude::*};

use super::{formation_member::FormationMember, gun::GroupGunState, hash::hash_fields};
use crate::{
    geometry::Bounds,
    pack::{
        EnemyDefinition, EnemyPlacement, GroupDefinition, GroupMotion, HorizontalFlip, Id, Pack, PathCursor,
        SECONDS_PER_TICK, Spanned, TableInputs, WaveDefinition,
    },
};

/// The state of each of the wave's groups, in definition order.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Formations {
    #[deref]
    groups: Vec<GroupState>,
    /// Ticks for which the wave has had no enemy to clear and no timer to wait for.
    pub(in crate::game) idle_ticks: u32,
    /// Whether an enemy has escaped, in a wave that has a `clean_sweep` bonus.
    pub(in crate::game) is_clean_sweep_missed: bool,
}

/// The runtime state of a group, before and after it spawns.
pub struct GroupState {
    /// The group's formation. `None` until the group spawns.
    pub formation: Option<Formation>,
    /// Ticks for which the group's `start` condition has been true since the group last spawned.
    pub(in crate::game) start_wait_ticks: u32,
    /// The number of the group's enemies that must be killed to clear the wave.
    pub(in crate::game) required_kill_count: u32,
    /// The number of living enemies that the group's guns spawned and that block clearing it.
    pub(in crate::game) spawned_enemy_count: u32,
    /// Whether the group's `until` condition has been met, after which it never spawns.
    pub(in crate::game) is_dismissed: bool,
}

/// A spawned group. Positions are computed in the unflipped layout, and `flip` is applied last.
pub struct Formation {
    /// The slots, in marching order.
    pub slots: Vec<Slot>,
    pub(crate) flip: HorizontalFlip,
    /// The number of slots that hold an enemy. `killable_enemy_count` counts only killable ones.
    pub(in crate::game) occupied_slot_count: u32,
    pub(in crate::game) killable_enemy_count: u32,
    pub(in crate::game) march_state: MarchState,
    /// For each dive, the ticks since it last started, scaled by the attack rate.
    pub(in crate::game) dive_timers: Vec<f32>,
    /// For each dive, the seed of its current interval.
    pub(in crate::game) dive_random_seeds: Vec<Option<u64>>,
    pub(crate) guns: Vec<GroupGunState>,
    /// The distance that the whole group teleported in this tick.
    pub(in crate::game) teleport_offset: Vec2,
    /// The centre's position before any motion.
    pub(crate) home_position: Vec2,
    pub(in crate::game) path_cursor: Option<PathCursor>,
    pub(crate) age_ticks: u32,
    centre: Vec2,
    rotation: Rot2,
    scale: Vec2,
    field_width: f32,
}

/// The position of one enemy in a formation.
pub struct Slot {
    /// The slot's enemy. `None` once it is gone.
    pub entity: Option<Entity>,
    pub(crate) enemy_kind: Id<EnemyDefinition>,
    pub(in crate::game) local_position: Vec2,
    /// The bounding box of the enemy's pixels, relative to the slot.
    pub(in crate::game) local_bounds: Bounds,
    /// The max distance of the enemy and its parts from the slot.
    bounding_radius: f32,
    can_be_killed: bool,
    pub(in crate::game) has_collider: bool,
    /// The sum of all march steps. `march_step_displacement` is this tick's step.
    pub(in crate::game) march_offset: Vec2,
    pub(in crate::game) march_step_displacement: Vec2,
    pub(in crate::game) march_step_count: u32,
}

/// The progress of a formation's march.
#[derive(Default)]
pub struct MarchState {
    /// The next slot to step.
    pub next_slot_index: usize,
    pub is_reversed: bool,
    /// The distance that each slot descends in this pass.
    pub drop_distance: f32,
    pub total_descent: f32,
    /// The lowest height that has counted as progress toward the wave's end.
    pub progress_y: Option<f32>,
    /// The mean velocity of a slot, in pixels per tick.
    pub mean_velocity: Vec2,
}

/// The tolerance, in pixels, for comparing a march's bounds with its margins and floor. It covers the
/// `SHRINK_EPSILON` by which shapes are shrunk.
pub const MARCH_BOUNDS_EPSILON: f32 = 0.01;

hash_fields!(Formations: groups, idle_ticks; if_non_default is_clean_sweep_missed);
hash_fields!(GroupState: formation, start_wait_ticks; if_non_default is_dismissed; except required_kill_count, spawned_enemy_count);
hash_fields!(Formation: slots, flip, occupied_slot_count, killable_enemy_count, march_state, dive_timers, guns, home_position, path_cursor, centre, rotation, age_ticks;
    except dive_random_seeds, teleport_offset, scale, field_width);
hash_fields!(Slot: entity, march_offset, march_step_count; except enemy_kind, local_position, local_bounds, bounding_radius, can_be_killed, has_collider, march_step_displacement);
hash_fields!(MarchState: next_slot_index, is_reversed, drop_distance, total_descent, progress_y, mean_velocity);

impl Formations {
    /// Creates the state at the start of the wave at `stage_index`, with no group spawned.
    pub(crate) fn new(pack: &Pack, stage_index: usize) -> Self {
        let create_pending_state = |group: &Spanned<GroupDefinition>| GroupState {
            formation: None,
            start_wait_ticks: 0,
            required_kill_count: pack.count_required_kills(group),
            spawned_enemy_count: 0,
            is_dismissed: false,
        };
        Self {
            groups: pack.get_stage_wave(stage_index).groups.iter().map(create_pending_state).collect(),
            idle_ticks: 0,
            is_clean_sweep_missed: false,
        }
    }

    /// Iterates over the indices of the required groups that have not spawned yet.
    pub fn iter_pending_group_indices(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&index| self[index].is_required_and_pending())
    }

    /// Iterates over the spawned groups, each with its definition.
    pub fn iter_spawned<'a>(
        &'a self,
        wave: &'a WaveDefinition,
    ) -> impl Iterator<Item = (&'a Spanned<GroupDefinition>, &'a Formation)> {
        wave.groups.iter().zip(&self.groups).filter_map(|(group, state)| Some((group, state.formation.as_ref()?)))
    }

    /// Iterates over the spawned groups that have at least one occupied slot.
    pub(crate) fn iter_occupied<'a>(
        &'a self,
        wave: &'a WaveDefinition,
    ) -> impl Iterator<Item = (&'a Spanned<GroupDefinition>, &'a Formation)> {
        self.iter_spawned(wave).filter(|(_, formation)| formation.occupied_slot_count > 0)
    }

    /// Iterates like [`Self::iter_occupied`], with mutable formations.
    pub(in crate::game) fn iter_occupied_mut<'a>(
        &'a mut self,
        wave: &'a WaveDefinition,
    ) -> impl Iterator<Item = (&'a Spanned<GroupDefinition>, &'a mut Formation)> {
        let occupied_groups = wave.groups.iter().zip(&mut self.groups).filter(|(_, state)| state.has_enemies());
        occupied_groups.filter_map(|(group, state)| Some((group, state.formation.as_mut()?)))
    }

    pub(crate) fn get_by_member(&self, member: &FormationMember) -> &Formation {
        self.groups[member.group_index].formation.as_ref().expect("the group at `member.group_index` has spawned")
    }

    /// Records that an enemy of the group at `group_index` escaped, which forfeits a clean sweep if it was required.
    pub(in crate::game) fn record_escape(&mut self, wave: &WaveDefinition, group_index: usize) {
        self.is_clean_sweep_missed |= *wave.clean_sweep > 0 && wave.groups[group_index].is_required();
    }

    /// Empties the slot of an enemy that is gone.
    pub(in crate::game) fn vacate_slot(&mut self, member: &FormationMember) {
        let formation = self.groups[member.group_index].formation.as_mut().expect("the group of `member` has spawned");
        let slot = &mut formation.slots[member.slot_index];
        slot.entity = None;
        formation.occupied_slot_count -= 1;
        formation.killable_enemy_count -= u32::from(slot.can_be_killed);
    }
}

impl GroupState {
    /// Returns whether this group must still spawn before the wave can be cleared.
    pub(in crate::game) fn is_required_and_pending(&self) -> bool {
        self.formation.is_none() && self.required_kill_count > 0 && !self.is_dismissed
    }

    pub(crate) fn has_enemies(&self) -> bool {
        self.formation.as_ref().is_some_and(|formation| formation.occupied_slot_count > 0)
    }
}

impl Slot {
    fn new(enemy_placement: &EnemyPlacement, pack: &Pack, table_inputs: &TableInputs) -> Self {
        let enemy_kind = enemy_placement.enemy_choice.evaluate(table_inputs);
        Self {
            entity: None,
            enemy_kind,
            local_position: enemy_placement.at.0,
            local_bounds: pack.compute_slot_bounds(enemy_placement, table_inputs),
            bounding_radius: pack.compute_bounding_radius(enemy_kind, table_inputs),
            can_be_killed: pack.enemies[enemy_kind].can_be_killed(),
            has_collider: pack.enemies[enemy_kind].has_collider(),
            march_offset: Vec2::ZERO,
            march_step_displacement: Vec2::ZERO,
            march_step_count: 0,
        }
    }
}

impl Formation {
    /// Creates a formation whose slots count as occupied. The caller must spawn the enemies and set [`Slot::entity`].
    /// Each slot's enemy is drawn from `table_inputs` salted with the slot's index.
    pub(crate) fn new(
        group: &GroupDefinition,
        enemy_placements: &[EnemyPlacement],
        guns: Vec<GroupGunState>,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        let slots: Vec<_> = (0..)
            .zip(enemy_placements)
            .map(|(slot_index, placement)| Slot::new(placement, pack, &table_inputs.with_salt(slot_index)))
            .collect();
        let home_position = group.compute_initial_centre(&pack.field, table_inputs);
        let mut formation = Self {
            flip: HorizontalFlip(group.mirror.evaluate(table_inputs)),
            occupied_slot_count: slots.len() as u32,
            killable_enemy_count: slots.iter().filter(|slot| slot.can_be_killed).count() as u32,
            march_state: default(),
            dive_timers: vec![0.0; group.dives.len()],
            dive_random_seeds: vec![table_inputs.random_seed; group.dives.len()],
            teleport_offset: Vec2::ZERO,
            path_cursor: group
                .find_follow_motion()
                .map(|follow| PathCursor::for_group_path(follow, home_position, pack, table_inputs)),
            age_ticks: 0,
            centre: home_position,
            rotation: Rot2::IDENTITY,
            scale: Vec2::ONE,
            field_width: *pack.field.width,
            slots,
            guns,
            home_position,
        };
        formation.update_transform(group);
        formation
    }

    /// Returns the field position of the slot at `slot_index`.
    pub fn compute_slot_position(&self, slot_index: usize) -> Vec2 {
        self.flip_point(self.compute_unflipped_slot_position(&self.slots[slot_index]))
    }

    /// Returns the transform from layout to field coordinates, with the march offset of the first occupied slot.
    pub(crate) fn compute_layout_transform(&self) -> Affine2 {
        let flip_matrix = self.flip.to_matrix();
        let matrix = flip_matrix * Mat2::from(self.rotation) * Mat2::from_diagonal(self.scale);
        let march_offset = self.slots.iter().find(|slot| slot.entity.is_some()).map(|slot| slot.march_offset);
        Affine2::from_mat2_translation(matrix, self.flip_point(self.centre + march_offset.unwrap_or_default()))
    }

    pub(in crate::game) fn compute_unflipped_slot_position(&self, slot: &Slot) -> Vec2 {
        self.centre + self.rotation * (slot.local_position * self.scale) + slot.march_offset
    }

    /// Applies the formation's horizontal flip to `point`, converting unflipped to field coordinates or back.
    pub(crate) fn flip_point(&self, point: Vec2) -> Vec2 {
        self.flip.flip_position(point, self.field_width)
    }

    /// Returns the discontinuous part of a slot's displacement in this tick: group teleport plus march step.
    pub(in crate::game) fn compute_slot_teleport_offset(&self, slot_index: usize) -> Vec2 {
        self.flip.flip_vector(self.teleport_offset + self.slots[slot_index].march_step_displacement)
    }

    /// Returns the bounding box of all slots' pixels, relative to the centre, before rotation and marching.
    pub(in crate::game) fn compute_layout_bounds(&self) -> Bounds {
        self.slots
            .iter()
            .map(|slot| slot.local_bounds.minkowski_sum(Bounds::from_point(slot.local_position * self.scale)))
            .collect()
    }

    /// Returns a box, relative to the centre, that contains every slot's enemy and parts at any rotation.
    pub(in crate::game) fn compute_conservative_bounds(&self) -> Bounds {
        self.slots
            .iter()
            .map(|slot| {
                Bounds::from_point(self.compute_unflipped_slot_position(slot) - self.centre)
                    .inflate(slot.bounding_radius)
            })
            .collect()
    }

    /// Returns the y coordinate of the centre, including the march's descent.
    pub(in crate::game) fn centre_y(&self) -> f32 {
        self.centre.y - self.march_state.total_descent
    }

    pub(in crate::game) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.slots.iter().filter_map(|slot| slot.entity)
    }

    /// Sets the centre, rotation and scale for `age_ticks` by summing the continuous motions of `group`.
    pub(in crate::game) fn update_transform(&mut self, group: &GroupDefinition) {
        let elapsed_seconds = self.age_ticks as f32 * SECONDS_PER_TICK;
        let mut rotation_degrees = 0.0;
        self.centre = self.path_cursor.as_ref().map_or(self.home_position, |path_cursor| path_cursor.position);
        for motion in &group.motion {
            match &**motion {
                GroupMotion::Sway(sway) => self.centre += sway.compute_offset(elapsed_seconds / *sway.seconds),
                GroupMotion::Spin(spin) => rotation_degrees += **spin * elapsed_seconds,
                GroupMotion::March(_) | GroupMotion::Follow(_) | GroupMotion::Breathe(_) => {}
            }
        }
        self.rotation = Rot2::degrees(rotation_degrees % 360.0);
        self.scale = group.compute_layout_scale(elapsed_seconds);
    }
}
