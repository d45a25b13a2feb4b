//! Spawns the enemies that guns with a `spawn` payload request.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::enemies::{EnemySpawner, SpawnContext};
use crate::{
    game::state::{
        attachment::AttachedTo,
        enemy::{Enemy, SpawnState},
        formation_member::FormationMember,
        messages::EnemySpawnRequest,
        setup::GameRules,
        shot_counts::LiveCounter,
        spawned_enemy::{SpawnOrigin, SpawnedEnemy},
    },
    pack::{DynamicValue, EnemyPlacement, seconds_to_ticks},
};

/// Finds the group that a new root enemy inherits.
#[derive(SystemParam)]
pub(super) struct SpawnOrigins<'w, 's> {
    rules: Res<'w, GameRules>,
    parents: Query<'w, 's, &'static AttachedTo>,
    roots: Query<'w, 's, (&'static Enemy, AnyOf<(&'static FormationMember, &'static SpawnedEnemy)>)>,
}

impl SpawnOrigins<'_, '_> {
    /// Returns the origin of an enemy that comes from `source`. It blocks its group's clear only if `is_required`.
    pub fn find_origin(&self, source: Entity, is_required: bool) -> SpawnOrigin {
        let origin = match self.roots.get(self.parents.root_ancestor(source)) {
            Ok((root_enemy, (Some(member), _))) => SpawnOrigin {
                group_index: Some(member.group_index),
                blocks_group_clear: self.rules.enemies[root_enemy.kind].can_be_killed(),
            },
            Ok((_, (_, Some(spawned_enemy)))) => spawned_enemy.spawn_origin,
            _ => SpawnOrigin::default(),
        };
        SpawnOrigin { blocks_group_clear: origin.blocks_group_clear && is_required, ..origin }
    }
}

pub(super) fn process_spawn_requests(
    mut requests: PopulatedMessageReader<EnemySpawnRequest>,
    mut spawner: EnemySpawner,
    shooters: Query<&Enemy>,
    origins: SpawnOrigins,
) {
    let pack = spawner.rules.pack.clone();
    for &EnemySpawnRequest { kind, gun, shooter, is_from_death, position, heading, flip, ref gun_counter } in
        requests.read()
    {
        let Some(definition) = &pack.guns[gun].spawn else { continue };
        let origin = origins.find_origin(shooter, !definition.optional && pack.enemies[kind].can_be_killed());
        let (path, table_inputs) = (definition.path.map(|path| (path, definition.repeat)), spawner.draw_table_inputs());
        let spawned_enemy = SpawnedEnemy {
            _gun_token: gun_counter.as_ref().map(LiveCounter::create_token),
            ..SpawnedEnemy::new(origin, (position, heading), path, flip.0, &pack, &table_inputs)
        };
        let spawn_state = SpawnState::Spawning { delay_ticks: 0, fade_ticks: seconds_to_ticks(*definition.fade_in) };
        let is_renewable = !is_from_death || shooters.get(shooter).is_ok_and(|enemy| enemy.is_renewable);
        let context = SpawnContext {
            heading_angle: Vec2::NEG_Y.angle_to(heading),
            ..SpawnContext::new(position, flip, spawn_state, is_renewable, table_inputs)
        };
        let placement = EnemyPlacement::from_offset(DynamicValue::Fixed(kind), Vec2::ZERO);
        spawner.spawn_root_enemy(&placement, context, spawned_enemy);
    }
}
