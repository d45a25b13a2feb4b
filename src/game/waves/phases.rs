//! Advances enemies to their next phase when the current phase's `until` condition is met.

use bevy::prelude::*;

use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::Attachments,
        beam::Beam,
        enemy::{Enemy, SpawnState},
        gun::Guns,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::{GameRng, GameRules},
        wave_stats::{ConditionContexts, WaveStats},
    },
    pack::{Condition, Surface},
};

pub(super) fn advance_enemy_phases(
    mut enemies: Populated<(&SpawnIndex, Entity, &mut Enemy, &mut Guns, &mut Surface, &Pose)>,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    mut rng: ResMut<GameRng>,
    contexts: ConditionContexts,
    attachments: Query<&Attachments>,
    mut beams: Query<&mut Beam>,
    mut progress: ResMut<GameProgress>,
    mut events: MessageWriter<PresentationEvent>,
) {
    // A part that has been cut off has no context, so it stays in its phase.
    let is_met = |condition: Option<&Condition>, entity: Entity, enemy: &Enemy| {
        condition.is_some_and(|condition| {
            contexts
                .get_context(entity, enemy)
                .is_some_and(|context| wave_stats.evaluate_condition(condition, Some(context)))
        })
    };
    let has_ended_phase = |entity: Entity, enemy: &Enemy| {
        let until = rules.enemies[enemy.kind].phases.get(enemy.phase_index).and_then(|phase| phase.until.as_deref());
        enemy.spawn_state == SpawnState::Active && is_met(until, entity, enemy)
    };
    let mut transitioning_enemies: Vec<_> =
        enemies.iter_mut().filter(|(_, entity, enemy, ..)| has_ended_phase(*entity, enemy)).collect();
    transitioning_enemies.sort_by_key(|&(&spawn_index, ..)| spawn_index);
    for (_, entity, mut enemy, mut guns, mut surface, pose) in transitioning_enemies {
        let definition = &rules.enemies[enemy.kind];
        let is_jump_cancelled = is_met(definition.phases[enemy.phase_index].unless.as_deref(), entity, &enemy);
        let next_phase_index = definition
            .resolve_next_phase(enemy.phase_index)
            .filter(|_| !is_jump_cancelled)
            .unwrap_or(enemy.phase_index + 1);
        // The beams of a path's `Fire` steps end with the path.
        if definition
            .get_phase_path(enemy.phase_index)
            .is_some_and(|path| definition.get_phase_path(next_phase_index) != Some(path))
        {
            let mut attached_beams = beams.iter_many_mut(attachments.relationship_sources(entity));
            while let Some(mut beam) = attached_beams.fetch_next() {
                if beam.gun_token.is_none() {
                    beam.lifetime_ticks = 0;
                }
            }
        }
        // Looping back to a phase that was already reached emits no `PhaseChanged` effect.
        let is_new_phase = next_phase_index > enemy.max_phase_index;
        enemy.max_phase_index = enemy.max_phase_index.max(next_phase_index);
        enemy.phase_index = next_phase_index;
        enemy.phase_age_ticks = 0;
        *surface = definition.get_phase_surface(enemy.phase_index);
        let table_inputs = enemy.to_table_inputs(&wave_stats);
        enemy.spin = *definition.get_phase_spin(enemy.phase_index).evaluate(&table_inputs);
        guns.enter_phase(definition, enemy.phase_index, &rules, &table_inputs, &mut rng);
        if is_new_phase {
            progress.record_progress(enemy.is_renewable);
            events.write(PresentationEvent::PositionalEffect(EffectKind::PhaseChanged, pose.position));
        }
    }
}
