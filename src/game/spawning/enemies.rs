//! Spawns enemies with their parts, alone or as a group.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    collision::PolygonCollider,
    game::state::{
        body::{Health, create_body_bundle},
        enemy::{Enemy, SpawnState},
        formation::Formation,
        formation_member::{FormationMember, MovementState},
        gun::{GroupGunState, GunState, Guns},
        setup::{GameRng, GameRules},
        sprite_frame::DrawDepth,
        team::Team,
        wave_stats::{RootEnemyStats, WaveStats},
    },
    geometry::Placement,
    pack::{
        Condition, EnemyDefinition, EnemyPlacement, FacingMode, GroupDefinition, HorizontalFlip, Id, PathCursor,
        TableInputs, seconds_to_ticks,
    },
};

/// System parameters for spawning enemies.
#[derive(SystemParam)]
pub(super) struct EnemySpawner<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub rules: Res<'w, GameRules>,
    pub wave_stats: ResMut<'w, WaveStats>,
    rng: ResMut<'w, GameRng>,
}

/// The initial state that an enemy gets from its formation, its shooter or its parent.
#[derive(Clone, Copy)]
pub(super) struct SpawnContext {
    /// The position of the enemy's pivot.
    pub position: Vec2,
    /// The rotation that a part gets from its parent and its joint.
    pub base_rotation: Rot2,
    /// The angle from down to the direction of travel, in radians.
    pub heading_angle: f32,
    pub flip: HorizontalFlip,
    pub spawn_state: SpawnState,
    pub is_renewable: bool,
    /// The `Spin` of a root enemy's group, in degrees per second.
    pub group_spin: Option<f32>,
    /// The value of `Enemy::part_index`.
    pub part_index: Option<usize>,
    pub table_inputs: TableInputs,
}

impl SpawnContext {
    /// Creates the context of an unrotated root enemy that is in no group.
    pub fn new(
        position: Vec2,
        flip: HorizontalFlip,
        spawn_state: SpawnState,
        is_renewable: bool,
        table_inputs: TableInputs,
    ) -> Self {
        let (base_rotation, heading_angle, group_spin, part_index) = (Rot2::IDENTITY, 0.0, None, None);
        Self {
            position,
            base_rotation,
            heading_angle,
            flip,
            spawn_state,
            is_renewable,
            group_spin,
            part_index,
            table_inputs,
        }
    }
}

/// The sums over a root enemy and its parts.
#[derive(Default)]
pub(super) struct HierarchyTotals {
    pub part_kinds: Vec<Id<EnemyDefinition>>,
    /// The draw depth of the latest part, which counts up from 0 for the root.
    pub depth: u16,
    /// The health of those that can be killed.
    pub health: u32,
}

impl HierarchyTotals {
    pub fn into_root_stats(self) -> RootEnemyStats {
        let living_part_kinds = self.part_kinds.into_iter().collect();
        RootEnemyStats { health_fraction: 1.0, phase_index: 0, total_health: self.health, living_part_kinds }
    }
}

impl EnemySpawner<'_, '_> {
    pub fn spawn_group(&mut self, group_index: usize, group: &GroupDefinition) -> Formation {
        let placed_enemies = group.layout.compute_slots();
        let group_inputs = self.draw_table_inputs();
        let mut guns = Vec::new();
        for shared_gun in &group.guns {
            let gun_state =
                GunState::with_initial_delay(shared_gun.gun, Team::Hostile, &self.rules, &group_inputs, &mut self.rng);
            guns.push(GroupGunState::new(gun_state));
        }
        let mut formation = Formation::new(group, &placed_enemies, guns, &self.rules, &group_inputs);

        for (slot_index, (placed_enemy, entry_assignment)) in
            placed_enemies.iter().zip(group.assign_slots_to_entries()).enumerate()
        {
            let (position, movement_state, spawn_state) =
                self.compute_entry_state(group, &formation, slot_index, entry_assignment);
            let member = FormationMember { group_index, slot_index, movement_state };
            let table_inputs = group_inputs.with_salt(slot_index as u64);
            let context = SpawnContext {
                group_spin: group.compute_spin(),
                ..SpawnContext::new(position, formation.flip, spawn_state, group.every.is_some(), table_inputs)
            };
            formation.slots[slot_index].entity = Some(self.spawn_root_enemy(placed_enemy, context, member));
        }
        formation
    }

    /// Returns the wave's table inputs, with random values that no other call in this tick gives.
    pub fn draw_table_inputs(&mut self) -> TableInputs {
        self.wave_stats.table_inputs = self.wave_stats.with_salt(u64::MAX);
        self.wave_stats.table_inputs
    }

    /// Spawns an enemy with its parts. `membership` is a [`FormationMember`] or a `SpawnedEnemy`.
    pub fn spawn_root_enemy(
        &mut self,
        placed_enemy: &EnemyPlacement,
        context: SpawnContext,
        membership: impl Component,
    ) -> Entity {
        let (kind, mut totals) =
            (placed_enemy.enemy_choice.evaluate(&context.table_inputs), HierarchyTotals::default());
        let (root, _) = self.spawn_enemy(kind, placed_enemy, context, &mut totals);
        self.commands.entity(root).insert((totals.into_root_stats(), membership)).id()
    }

    /// Returns the initial position, movement state and spawn state of the enemy in a slot.
    /// `entry_assignment` is the index of its entry and its index in that entry's queue.
    fn compute_entry_state(
        &self,
        group: &GroupDefinition,
        formation: &Formation,
        slot_index: usize,
        entry_assignment: Option<(usize, usize)>,
    ) -> (Vec2, MovementState, SpawnState) {
        let fade_ticks = seconds_to_ticks(*group.fade_in);
        let Some((entry, queue_index)) = entry_assignment else {
            return (
                formation.compute_slot_position(slot_index),
                MovementState::InSlot,
                SpawnState::Spawning { delay_ticks: 0, fade_ticks },
            );
        };
        let entry = &group.entries[entry];
        let path_cursor = PathCursor::for_entry(entry, formation.flip, &self.rules, &self.wave_stats);
        let delay_ticks = seconds_to_ticks(*entry.delay + *entry.gap * queue_index as f32);
        let fade_ticks = if self.rules.field.contains(path_cursor.position) { fade_ticks } else { 0 };
        (
            path_cursor.position,
            MovementState::FollowingPath(path_cursor),
            SpawnState::Spawning { delay_ticks, fade_ticks },
        )
    }

    /// Spawns the enemy `kind` with its parts, and adds them to `totals`. Returns the entity and its placement.
    pub fn spawn_enemy(
        &mut self,
        kind: Id<EnemyDefinition>,
        placed_enemy: &EnemyPlacement,
        context: SpawnContext,
        totals: &mut HierarchyTotals,
    ) -> (Entity, Placement) {
        let (pack, table_inputs) = (self.rules.pack.clone(), &context.table_inputs);
        let definition = &pack.enemies[kind];
        let last_phase_index = definition.phase_count() - 1;
        let phase =
            if definition.boss.is_some() { self.rules.setup.initial_boss_phase.min(last_phase_index) } else { 0 };
        // A boss that starts in a later phase gets the health and parts that the skipped phases' `until` imply.
        let skipped_phase_conditions: Vec<_> = definition.phases[..phase]
            .iter()
            .flat_map(|phase| &phase.until)
            .flat_map(|until| until.collect_leaves())
            .collect();

        let mut enemy = Enemy::new(kind, phase, &pack, table_inputs);
        enemy.part_index = context.part_index;
        enemy.facing_angle = if definition.faces == FacingMode::Travel { context.heading_angle } else { 0.0 };
        enemy.is_renewable = context.is_renewable;
        enemy.spins_with_group = context.group_spin
            == Some(*definition.spin.evaluate(table_inputs) * HorizontalFlip(placed_enemy.flip).sign());
        enemy.spin_angle = placed_enemy.angle.to_radians() * context.flip.sign();
        enemy.spawn_state = context.spawn_state;
        let max_health = *definition.health.evaluate(table_inputs);
        totals.health += if definition.can_be_killed() { max_health } else { 0 };
        let mut health = Health { current: max_health, max: max_health };
        for condition in &skipped_phase_conditions {
            if let Condition::HealthBelow(fraction) = condition {
                let threshold = (max_health as f32 * **fraction).ceil() as u32;
                health.current = health.current.min(threshold.max(2) - 1);
            }
        }
        let mut guns = Guns::default();
        guns.enter_phase(definition, phase, &pack, table_inputs, &mut self.rng);
        let flip = context.flip.toggle_if(placed_enemy.flip);
        let rotation = context.base_rotation * Rot2::radians(enemy.spin_angle + enemy.facing_angle);
        let scale = flip.flip_vector(Vec2::splat(*definition.scale.evaluate(table_inputs)));
        let position = context.position - rotation * (placed_enemy.pivot.0 * scale);
        let placement = Placement { rotation, scale, ..Placement::at(position) };
        let frame = pack.sprites[definition.get_phase_sprite(phase)].get_frame(0);
        let is_scenery = definition.neutral && totals.depth == 0;
        let depth = if is_scenery { DrawDepth::Scenery } else { DrawDepth::Enemy(totals.depth) };
        let collider = PolygonCollider(pack.get_collider_shape(definition, frame, 0).clone());
        let body = create_body_bundle(Team::Hostile, definition.get_phase_surface(phase), placement, frame, depth);
        // Systems skip the many enemies that have no guns and no phases by their lack of `Guns`.
        let needs_guns = !guns.0.is_empty() || !definition.phases.is_empty() || definition.boss.is_some();
        let entity = self.commands.spawn((enemy, body)).insert((health, collider)).insert_if(guns, || needs_guns).id();

        for (part_index, part) in definition.parts.iter().enumerate() {
            let table_inputs = table_inputs.with_salt(part_index as u64);
            let kind = part.enemy_choice.evaluate(&table_inputs);
            if skipped_phase_conditions.iter().any(|leaf| matches!(leaf, Condition::Destroyed(part) if *part == kind)) {
                totals.health += pack.compute_total_health(kind, &table_inputs);
            } else {
                let context = SpawnContext { part_index: Some(part_index), table_inputs, position, ..context };
                self.spawn_part(part, (entity, placement), context, totals);
            }
        }
        (entity, placement)
    }
}
