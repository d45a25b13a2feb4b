//! Fires the guns of individual enemies in [`SpawnIndex`] order, so that their shots' indices are deterministic too.

use bevy::prelude::*;

use super::{volley::Shooter, weapon_params::WeaponParams};
use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::AttachedTo,
        enemy::{Enemy, SpawnState},
        gun::{GunState, Guns},
        messages::FireRequest,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        shard::Settled,
        sprite_frame::SpriteFrame,
        team::Team,
        wave_stats::{ConditionContexts, WaveStats},
    },
};

/// From this pack format on, the spawn guns of scenery ignore the attack rate, the ships and the field's edges.
const FIRST_STEADY_SPAWNER_FORMAT: u32 = 3;

/// Fires the `Fire` steps of paths, or starts the attack warning for a step that is not yet due.
pub(super) fn process_path_fire_requests(
    mut requests: PopulatedMessageReader<FireRequest>,
    mut weapon_params: WeaponParams,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    mut enemies: Query<(&SpawnIndex, &mut Enemy, &Pose, &SpriteFrame)>,
) {
    if !wave_stats.can_enemies_attack(&progress) {
        requests.clear();
        return;
    }
    let mut requests: Vec<_> = requests.read().collect();
    requests.sort_by_key(|request| enemies.get(request.shooter).ok().map(|(&spawn_index, ..)| spawn_index));
    for request in requests {
        let Ok((_, mut enemy, pose, sprite_frame)) = enemies.get_mut(request.shooter) else { continue };
        if !enemy.is_active_in_field(&rules, pose) {
            continue;
        }
        if request.ticks_until_due == 0 {
            let shooter = Shooter::new(request.shooter, Team::Hostile, Some(&enemy), pose, sprite_frame);
            weapon_params.fire_volley(&GunState::new(request.gun), shooter);
        } else if enemy.warning_ticks == 0 && request.ticks_until_due > 1 {
            weapon_params.emit_presentation_event(PresentationEvent::GlobalEffect(EffectKind::AttackWarning));
        }
        enemy.start_attack_warning(request.ticks_until_due);
    }
}

pub(super) fn fire_enemy_guns(
    mut enemies: Populated<
        (&SpawnIndex, &mut Enemy, &mut Guns, &Pose, &SpriteFrame, &Team, Entity, Has<AttachedTo>),
        Without<Settled>,
    >,
    mut weapon_params: WeaponParams,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    contexts: ConditionContexts,
) {
    let can_attack = wave_stats.can_enemies_attack(&progress);
    let mut armed_enemies: Vec<_> = enemies.iter_mut().filter(|(_, _, guns, ..)| !guns.0.is_empty()).collect();
    armed_enemies.sort_by_key(|&(&spawn_index, ..)| spawn_index);
    for (_, mut enemy, mut guns, pose, sprite_frame, &team, entity, is_part) in armed_enemies {
        if team != Team::Hostile || enemy.spawn_state != SpawnState::Active || !progress.is_fighting() {
            continue;
        }
        let is_scenery =
            *rules.format >= FIRST_STEADY_SPAWNER_FORMAT && !is_part && !rules.enemies[enemy.kind].can_be_killed();
        let context = contexts.get_context(entity, &enemy);
        for gun in &mut guns.0 {
            gun.is_steady = is_scenery && rules.guns[gun.gun].spawn.is_some();
            if !(gun.is_steady || can_attack && rules.field.contains(pose.position)) {
                continue;
            }
            enemy.start_attack_warning(weapon_params.resume_interrupted_burst(gun, progress.tick));
            if weapon_params.tick_cooldown(gun, team, context) {
                enemy.start_attack_warning(weapon_params.begin_burst(gun, team));
            }
            weapon_params.tick_burst(gun, [Shooter::new(entity, team, Some(&enemy), pose, sprite_frame)]);
        }
    }
}
