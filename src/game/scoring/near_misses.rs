//! Awards points and cutter charge for hostile shots that narrowly miss a ship.

use bevy::prelude::*;

use super::points::{add_cutter_charge, add_score};
use crate::{
    collision::{Hit, Pose},
    game::state::{
        attachment::AttachedTo,
        messages::ShotEnded,
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        ship::{NearMissSensor, Ship},
        shot::Shot,
    },
};

/// Sets `near_miss_ship` on shots that entered the [`NearMissSensor`] of a vulnerable ship.
pub(super) fn detect_near_misses(
    mut hits: PopulatedMessageReader<Hit>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    players: Res<Players>,
    sensors: Query<&AttachedTo, With<NearMissSensor>>,
    ships: Query<&Ship>,
    mut shots: Query<&mut Shot>,
) {
    for hit in hits.read() {
        let Ok(ship) = sensors.get(hit.target).and_then(|parent| ships.get(parent.0)) else { continue };
        let Ok(mut shot) = shots.get_mut(hit.source) else { continue };
        let player = &players[ship.player_index];
        let is_vulnerable = player.ship.is_some()
            && ship.invulnerability_ticks == 0
            && progress.briefing_ticks == 0
            && !player.is_shielded(&rules);
        if is_vulnerable
            && shot.near_miss_ship.is_none()
            && shot.end_tick_fraction.is_none_or(|end_time| hit.time < end_time)
        {
            shot.near_miss_ship = player.ship;
        }
    }
}

/// Scores near misses when their shots end, since until then a shot may still turn back and hit.
pub(super) fn score_near_misses(
    mut ended_shots: PopulatedMessageReader<ShotEnded>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
    shots: Query<&Shot>,
    ships: Query<(&Ship, &Pose)>,
) {
    for shot in shots.iter_many(ended_shots.read().map(|ended_shot| ended_shot.entity)) {
        let Some((ship, pose)) = shot.near_miss_ship.and_then(|ship| ships.get(ship).ok()) else { continue };
        let player = &mut players[ship.player_index];
        let has_hit_ship = shot.last_hit_entity.is_some_and(|hit_entity| ships.contains(hit_entity));
        if player.ship.is_some() && !has_hit_ship {
            if !progress.is_overtime() {
                player.update_stats(|stats| stats.near_misses += 1);
                add_score(player, (*rules.scoring.near_miss).into(), &rules, &mut events);
            }
            if let Some(cutter) = &rules.ship.cutter {
                add_cutter_charge(player, *cutter.near_miss, &rules, &mut events);
            }
            events.write(PresentationEvent::PositionalEffect(EffectKind::NearMiss, pose.position));
        }
    }
}
