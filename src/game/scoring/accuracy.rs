//! Counts the players' volleys as hits or misses, and updates their chains.

use bevy::prelude::*;

use crate::{
    collision::Hit,
    game::state::{
        messages::ShotEnded,
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        shot::Shot,
        team::Team,
        volley_tracker::VolleyTracker,
        wave_stats::WaveStats,
    },
    pack::{Pack, Surface},
};

fn should_count_wall_hits(pack: &Pack) -> bool {
    pack.scoring.chain.as_ref().is_none_or(|chain| chain.walls)
}

/// Counts a volley as a hit when a shot first hits anything but armour, or only a target if `walls` is false.
pub(super) fn record_volley_hits(
    mut hits: PopulatedMessageReader<Hit>,
    rules: Res<GameRules>,
    mut players: ResMut<Players>,
    mut volley_tracker: ResMut<VolleyTracker>,
    mut events: MessageWriter<PresentationEvent>,
    shots: Query<&Shot>,
    surfaces: Query<&Surface>,
) {
    let is_target = |entity| shots.contains(entity) || surfaces.get(entity) == Ok(&Surface::Soft);
    for shot in shots.iter_many(hits.read().flat_map(|hit| [hit.source, hit.target])) {
        let (Team::Player(player_index), Some(volley_id)) = (shot.team, shot.volley_id) else { continue };
        if !shot.last_hit_entity.is_some_and(|hit_entity| should_count_wall_hits(&rules) || is_target(hit_entity)) {
            continue;
        }
        let is_first_hit = volley_tracker.record_hit(volley_id);
        if !is_first_hit {
            continue;
        }
        let player = &mut players[player_index];
        let previous_multiplier = player.compute_score_multiplier(&rules);
        player.chain_length += 1;
        player.update_stats(|stats| stats.hits += 1);
        if player.compute_score_multiplier(&rules) > previous_multiplier {
            events.write(PresentationEvent::GlobalEffect(EffectKind::MultiplierIncreased));
        }
    }
}

/// Counts a volley as a miss when its last shot ends and none has hit.
pub(super) fn record_volley_misses(
    mut ended_shots: PopulatedMessageReader<ShotEnded>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut volley_tracker: ResMut<VolleyTracker>,
    mut wave_stats: ResMut<WaveStats>,
    mut events: MessageWriter<PresentationEvent>,
    shots: Query<&Shot>,
) {
    for shot in shots.iter_many(ended_shots.read().map(|ended_shot| ended_shot.entity)) {
        let Team::Player(player_index) = shot.team else { continue };
        wave_stats.table_inputs.ended_shot_count += 1;
        let Some(volley_id) = shot.volley_id else { continue };
        let has_missed = volley_tracker.record_shot_end(volley_id, shot.last_hit_entity.is_some());
        // Shots still in flight when the last enemy dies are not misses.
        if has_missed && progress.is_fighting() {
            let player = &mut players[player_index];
            let previous_multiplier = player.compute_score_multiplier(&rules);
            player.chain_length =
                rules.scoring.chain.as_ref().map_or(0, |chain| chain.apply_miss_penalty(player.chain_length));
            if player.compute_score_multiplier(&rules) < previous_multiplier {
                events.write(PresentationEvent::GlobalEffect(EffectKind::MultiplierDecreased));
            }
            player.update_stats(|stats| stats.misses += 1);
        }
    }
}
