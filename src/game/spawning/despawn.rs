//! Despawns the entities that ended in this tick, and spawns their burst animations.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    collision::Pose,
    game::state::{
        attachment::Attachments,
        enemy::Enemy,
        formation::Formations,
        formation_member::FormationMember,
        messages::{Killed, ShotEnded},
        pickup::Pickup,
        player::Players,
        presentation_event::{EnemyDeathInfo, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        shot::{BurstAnimation, Shot, create_burst_bundle},
        sprite_frame::SpriteFrame,
    },
    pack::{MAX_LIVE_SHOTS, Period, seconds_to_ticks},
};

const DEFAULT_BURST_FRAME_DURATION: Period = Period::new(0.08);

/// Vacates the formation slots of killed enemies. Destroying a marching enemy pauses the march.
pub(super) fn clear_killed_slots(
    mut killed: PopulatedMessageReader<Killed>,
    rules: Res<GameRules>,
    mut progress: ResMut<GameProgress>,
    mut formations: ResMut<Formations>,
    members: Query<&FormationMember>,
) {
    for death in killed.read() {
        let Ok(member) = members.get(death.entity) else { continue };
        // An enemy can be shot and leave in the same tick, which writes two `Killed` messages.
        if formations.get_by_member(member).slots[member.slot_index].entity.is_none() {
            continue;
        }
        formations.vacate_slot(member);
        let march = rules.get_stage_wave(progress.stage_index).groups[member.group_index].find_march_motion();
        if let Some(march) = march.filter(|_| death.is_destroyed) {
            // Add 1, because `pause_ticks` is decremented at the end of this tick.
            progress.pause_ticks = progress.pause_ticks.max(seconds_to_ticks(*march.pause) + 1);
        }
    }
}

pub(super) fn despawn_killed_entities(
    mut killed: PopulatedMessageReader<Killed>,
    mut commands: Commands,
    rules: Res<GameRules>,
    mut progress: ResMut<GameProgress>,
    mut players: ResMut<Players>,
    mut presentation_events: MessageWriter<PresentationEvent>,
    enemies: Query<(&Enemy, &Pose, &SpriteFrame)>,
    parts: Query<&Attachments>,
) {
    // A part and its parent can both be killed in one tick, and each should shatter once.
    let mut despawned = EntityHashSet::new();
    for death in killed.read() {
        players.iter_mut().for_each(|player| player.loadout.remove_by_entity(death.entity));
        if despawned.contains(&death.entity) {
            continue;
        }
        commands.entity(death.entity).try_despawn();
        let mut bodies: Vec<_> = [death.entity].into_iter().chain(parts.iter_descendants(death.entity)).collect();
        bodies.retain(|entity| !despawned.contains(entity));
        despawned.extend(bodies.iter().copied());
        let Some((root_enemy, pose, _)) = enemies.get(death.entity).ok().filter(|_| death.is_destroyed) else {
            continue;
        };
        let root_definition = &rules.enemies[root_enemy.kind];
        presentation_events.write(PresentationEvent::Sound(root_definition.sound));

        let mut destroyed_enemies: Vec<_> = enemies.iter_many(bodies).collect();
        destroyed_enemies.sort_by_key(|(.., sprite_frame)| sprite_frame.depth);
        for (enemy, pose, _) in &destroyed_enemies {
            if let Some(burst) = rules.enemies[enemy.kind].burst {
                commands.spawn(create_burst_bundle(&rules, burst, pose.position, None));
            }
        }
        let bodies = destroyed_enemies.into_iter().map(|(_, pose, sprite_frame)| (sprite_frame.frame.clone(), pose.0));
        if *root_definition.throes > 0.0 {
            progress.death_animation_ticks =
                progress.death_animation_ticks.max(seconds_to_ticks(*root_definition.throes));
            let origin = death.damage_info.hit_position.unwrap_or(pose.position);
            presentation_events.write(PresentationEvent::DeathAnimationStarted(Box::new(EnemyDeathInfo {
                bodies: bodies.collect(),
                crack_origin: origin,
                duration_seconds: *root_definition.throes,
            })));
        } else {
            presentation_events
                .write_batch(bodies.map(|(frame, placement)| PresentationEvent::BodyShattered { frame, placement }));
        }
    }
}

pub(super) fn despawn_ended_shots(
    mut shot_ended: PopulatedMessageReader<ShotEnded>,
    mut commands: Commands,
    rules: Res<GameRules>,
    shots: Query<&Shot>,
    bursts: Query<&BurstAnimation>,
) {
    let mut team_burst_counts = [0; 2];
    // Count bursts per team only when their total could exceed one team's limit, `MAX_LIVE_SHOTS`.
    if bursts.iter().len() + shot_ended.len() > MAX_LIVE_SHOTS {
        for team in bursts.iter().filter_map(|burst| burst.team) {
            team_burst_counts[team.team_index()] += 1;
        }
    }
    for &ShotEnded { entity, burst_position } in shot_ended.read() {
        let Ok(shot) = shots.get(entity) else { continue };
        let burst_count = &mut team_burst_counts[shot.team.team_index()];
        if let Some(position) = burst_position.filter(|_| *burst_count < MAX_LIVE_SHOTS) {
            *burst_count += 1;
            commands.spawn(create_burst_bundle(&rules, rules.shots[shot.kind].burst, position, Some(shot)));
        }
        commands.entity(entity).despawn();
    }
}

pub(super) fn despawn_finished_pickups(mut commands: Commands, pickups: Query<(Entity, &Pickup, &Pose, &SpriteFrame)>) {
    for (entity, pickup, pose, sprite_frame) in &pickups {
        if pickup.is_collected || pose.position.y < -sprite_frame.frame.size().y {
            commands.entity(entity).despawn();
        }
    }
}

pub(super) fn tick_burst_animations(
    mut commands: Commands,
    rules: Res<GameRules>,
    mut bursts: Query<(Entity, &mut BurstAnimation, &mut SpriteFrame)>,
) {
    for (entity, mut burst, mut sprite_frame) in &mut bursts {
        let sprite = &rules.sprites[burst.sprite];
        if burst.age_ticks >= burst.lifetime_ticks {
            commands.entity(entity).despawn();
        } else if sprite.frames.len() > 1 {
            sprite_frame.frame = sprite.frame_at_age(burst.age_ticks, None, DEFAULT_BURST_FRAME_DURATION).clone();
        }
        burst.age_ticks += 1;
    }
}
