//! Begins each wave, and decides when it is cleared and when the game is over.

use bevy::prelude::*;

use super::part_offer::create_part_offer;
use crate::{
    game::state::{
        attachment::AttachedTo,
        checkpoint::Checkpoint,
        formation::Formations,
        messages::{WaveSequenceFinished, WaveWon},
        part_offer::PartOffer,
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::{GameOutcome, GameProgress, WaveState},
        setup::{GameRules, WaveSequence},
        shard::Shard,
        wave_stats::{RootEnemyStats, WaveStats},
    },
    pack::{TableInputs, seconds_to_ticks},
};

pub(super) fn begin_wave(
    mut commands: Commands,
    rules: Res<GameRules>,
    mut progress: ResMut<GameProgress>,
    mut formations: ResMut<Formations>,
    mut wave_stats: ResMut<WaveStats>,
    mut players: ResMut<Players>,
    mut wave_start: ResMut<Checkpoint>,
    previous_wave_entities: Query<Entity, (Or<(With<RootEnemyStats>, With<Shard>)>, Without<AttachedTo>)>,
    mut events: MessageWriter<PresentationEvent>,
) {
    if progress.wave_age_ticks > 0 {
        return;
    }
    for entity in &previous_wave_entities {
        commands.entity(entity).despawn();
    }
    *formations = Formations::new(&rules, progress.stage_index);

    let (round, difficulty) = (progress.round, rules.setup.difficulty);
    let random_seed = Some(progress.compute_random_seed(&rules, 0));
    wave_stats.table_inputs = TableInputs { round, difficulty, random_seed, score: players.max_score(), ..default() };
    wave_stats.groups.clear();
    wave_stats.signals.clear();
    progress.signals.clear();
    players.iter_mut().for_each(|player| player.wave = Some(rules.stages[progress.stage_index].wave));
    wave_stats.boss = None;
    wave_stats.boss_phase_index = None;
    wave_stats.wave_age_ticks = 0;
    wave_stats.update_attack_rate(&rules);

    // A resumed wave keeps the deaths and awarded item lives of its earlier attempts.
    if rules.setup.checkpoint.as_ref().is_none_or(|checkpoint| checkpoint.round != round) {
        for player in players.iter_mut() {
            player.wave_stats = default();
            (player.item_lives, player.previously_awarded_item_lives) = (0, 0);
            // Revive a co-op player who has no lives left.
            player.lives = player.lives.max(1);
        }
    }
    let players = players.iter().map(|player| player.to_checkpoint(&rules)).collect();
    *wave_start =
        Checkpoint { round, stage_index: progress.stage_index, is_wave_cleared: false, tick: progress.tick, players };

    let wave = rules.get_stage_wave(progress.stage_index);
    progress.stalled_ticks = 0;
    progress.countdown_ticks = wave.time_limit_seconds().map(seconds_to_ticks);
    progress.briefing_ticks = if wave.hint.is_empty() { 0 } else { seconds_to_ticks(*rules.briefing) };
    progress.fire_suppression_ticks = progress.fire_suppression_ticks.max(progress.briefing_ticks);
    events.write(PresentationEvent::GlobalEffect(EffectKind::WaveStarted));
    if rules.has_boss(wave) {
        events.write(PresentationEvent::GlobalEffect(EffectKind::BossAnnounced));
    }
}

pub(super) fn advance_wave(
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    formations: Res<Formations>,
    mut players: ResMut<Players>,
    mut progress: ResMut<GameProgress>,
    mut offer: ResMut<PartOffer>,
    mut sequence_finished_writer: MessageWriter<WaveSequenceFinished>,
    mut wave_won_writer: MessageWriter<WaveWon>,
    mut events: MessageWriter<PresentationEvent>,
) {
    // The simulation keeps running while the results are shown, but `progress.tick` stops.
    if progress.outcome().is_none() {
        progress.tick += 1;
    }
    progress.wave_age_ticks += 1;
    progress.pause_ticks = progress.pause_ticks.saturating_sub(1);
    progress.fire_suppression_ticks = progress.fire_suppression_ticks.saturating_sub(1);
    progress.briefing_ticks = progress.briefing_ticks.saturating_sub(1);
    progress.death_animation_ticks = progress.death_animation_ticks.saturating_sub(1);

    if progress.is_fighting() {
        progress.countdown_ticks = progress.countdown_ticks.map(|remaining_ticks| remaining_ticks.saturating_sub(1));
    }

    // A wave with no required kills lasts until its `until` condition is met.
    let has_required_kills = formations.iter().any(|group| group.required_kill_count > 0);
    let is_cleared = has_required_kills
        && wave_stats.alive_enemy_count == 0
        && formations.iter_pending_group_indices().next().is_none();
    let is_end_condition_met = rules
        .get_stage_wave(progress.stage_index)
        .until
        .as_ref()
        .is_some_and(|until| wave_stats.evaluate_condition(until, None));
    match progress.wave_state {
        WaveState::GameOver(_) => {}
        _ if players.iter().all(|player| player.lives == 0) => {
            // Wait for the last ship's explosion to finish.
            if players.iter().any(|player| player.respawn_ticks > 0) {
                return;
            }
            if rules.setup.infinite_lives && !progress.has_march_landed {
                progress.has_exhausted_lives = true;
                for player in players.iter_mut() {
                    player.lives = 1;
                }
            } else {
                progress.wave_state = WaveState::GameOver(GameOutcome::Lost);
                events.write(PresentationEvent::GlobalEffect(EffectKind::GameLost));
            }
        }
        WaveState::Fighting if !is_cleared && !is_end_condition_met => {
            // A wave that has nothing to clear has a countdown, so the players cannot prolong it.
            progress.stalled_ticks += u32::from(has_required_kills);
            if !wave_stats.ship_positions.is_empty() {
                update_march_beat(&rules, &wave_stats, &mut progress, &mut events);
            }
        }
        WaveState::Fighting | WaveState::DeathAnimation if progress.death_animation_ticks > 0 => {
            progress.wave_state = WaveState::DeathAnimation
        }
        WaveState::Fighting | WaveState::DeathAnimation => {
            progress.wave_state = WaveState::Cleared { remaining_ticks: seconds_to_ticks(*rules.intermission) };
            progress.timeout_count +=
                u32::from(has_required_kills && !is_cleared && progress.countdown_ticks == Some(0));
            events.write(PresentationEvent::GlobalEffect(EffectKind::WaveCleared));
            wave_won_writer.write(WaveWon { is_clean_sweep: is_cleared && !formations.is_clean_sweep_missed });
        }
        WaveState::Cleared { remaining_ticks: remaining_ticks @ 2.. } => {
            progress.wave_state = WaveState::Cleared { remaining_ticks: remaining_ticks - 1 };
        }
        WaveState::Cleared { .. } if progress.compute_next_stage_index(&rules).is_none() => {
            let is_full_game = matches!(rules.setup.wave_sequence, WaveSequence::StartingAt(_));
            let has_fly_out = is_full_game && seconds_to_ticks(*rules.fly_out) > 0;
            progress.wave_state =
                if has_fly_out { WaveState::FlyOut { age_ticks: 0 } } else { WaveState::GameOver(GameOutcome::Won) };
            events.write(PresentationEvent::GlobalEffect(EffectKind::GameWon));
            if is_full_game {
                sequence_finished_writer.write(WaveSequenceFinished);
            }
        }
        WaveState::Cleared { .. } => {
            *offer = create_part_offer(&rules, progress.round, &players);
            if offer.parts.is_empty() {
                advance_to_next_wave(&rules, &mut progress)
            } else {
                progress.wave_state = WaveState::SelectingParts
            }
        }
        WaveState::SelectingParts if offer.is_complete() => {
            *offer = PartOffer::default();
            advance_to_next_wave(&rules, &mut progress);
        }
        WaveState::SelectingParts => {}
        WaveState::FlyOut { age_ticks } if age_ticks + 1 < seconds_to_ticks(*rules.fly_out) => {
            progress.wave_state = WaveState::FlyOut { age_ticks: age_ticks + 1 }
        }
        WaveState::FlyOut { .. } => progress.wave_state = WaveState::GameOver(GameOutcome::Won),
    }
}

fn advance_to_next_wave(rules: &GameRules, progress: &mut GameProgress) {
    progress.stage_index = progress.compute_next_stage_index(rules).expect("`stage_index` is not the last stage");
    progress.round += 1;
    progress.wave_age_ticks = 0;
    progress.wave_state = WaveState::Fighting;
    progress.next_beat_ticks = 0;
}

fn update_march_beat(
    rules: &GameRules,
    wave_stats: &WaveStats,
    progress: &mut GameProgress,
    events: &mut MessageWriter<PresentationEvent>,
) {
    let Some(beat) = &rules.get_stage_wave(progress.stage_index).beat else { return };
    progress.next_beat_ticks = progress.next_beat_ticks.saturating_sub(1);
    if progress.next_beat_ticks == 0 {
        events.write(PresentationEvent::Sound(beat.sounds[progress.beat_count % beat.sounds.len()]));
        progress.beat_count += 1;
        progress.next_beat_ticks = seconds_to_ticks(*beat.every.evaluate(wave_stats));
    }
}
