//! Adds to the players' scores.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{
        enemy::Enemy,
        feat::Feat,
        messages::{Killed, ShardSevered, WaveSequenceFinished, WaveWon},
        player::{Player, Players},
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        wave_stats::WaveStats,
    },
    pack::Pack,
};

pub(super) fn score_kills(
    mut kill_messages: PopulatedMessageReader<Killed>,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    mut progress: ResMut<GameProgress>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
    enemies: Query<(&Enemy, &Pose)>,
) {
    for kill in kill_messages.read() {
        let Ok((enemy, pose)) = enemies.get(kill.entity) else { continue };
        progress.record_progress(enemy.is_renewable);
        let Some(player_index) = kill.killer_player_index else { continue };
        let player = &mut players[player_index];
        let definition = &rules.enemies[enemy.kind];
        let cutter = rules.ship.cutter.as_ref();
        let cutter_multiplier = cutter.filter(|_| kill.damage_info.is_cutter).map_or(1, |cutter| *cutter.bounty);
        let ignores_multiplier =
            definition.boss.is_some() && rules.scoring.chain.as_ref().is_some_and(|chain| !chain.bosses);
        let multiplier =
            if ignores_multiplier { 1 } else { player.compute_score_multiplier(&rules) * cutter_multiplier };
        let points = u64::from(*definition.score.evaluate(&enemy.to_table_inputs(&wave_stats))) * u64::from(multiplier);
        player.update_stats(|stats| stats.kills += 1);
        if !progress.is_overtime() {
            add_score(player, points, &rules, &mut events);
            events.write(PresentationEvent::KillScored { position: pose.position, points });
            if let Some(feat) = kill.damage_info.feat {
                score_feat(player, feat, pose.position, &rules, &mut events);
            }
        }
        // Fully eroding an enemy that cannot be killed, such as a rock, does not charge the cutter.
        if let Some(cutter) = cutter.filter(|_| !kill.damage_info.is_cutter && definition.can_be_killed()) {
            add_cutter_charge(player, *cutter.kill, &rules, &mut events);
        }
    }
}

pub(super) fn score_severs(
    mut sever_messages: PopulatedMessageReader<ShardSevered>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
) {
    for sever in sever_messages.read().filter(|sever| !(sever.is_renewable && progress.is_overtime())) {
        score_feat(&mut players[sever.player_index], Feat::Sever, sever.position, &rules, &mut events);
    }
}

fn score_feat(
    player: &mut Player,
    feat: Feat,
    position: Vec2,
    pack: &Pack,
    events: &mut MessageWriter<PresentationEvent>,
) {
    player.update_stats(|stats| stats.feats.increment(feat));
    let points = u64::from(feat.get_points(&pack.scoring.feats)) * u64::from(player.compute_score_multiplier(pack));
    if points > 0 {
        add_score(player, points, pack, events);
        events.write(PresentationEvent::FeatScored { feat, position, points });
    }
}

/// Adds `charge_fraction` to the cutter of `player`, and emits `CutterCharged` if that completes a charge.
pub(super) fn add_cutter_charge(
    player: &mut Player,
    charge_fraction: f32,
    pack: &Pack,
    events: &mut MessageWriter<PresentationEvent>,
) {
    if player.recharge_cutter(charge_fraction, pack) {
        events.write(PresentationEvent::GlobalEffect(EffectKind::CutterCharged));
    }
}

pub(super) fn award_spare_ship_bonus(
    mut sequence_finished_messages: PopulatedMessageReader<WaveSequenceFinished>,
    rules: Res<GameRules>,
    mut players: ResMut<Players>,
) {
    sequence_finished_messages.clear();
    for player in players.iter_mut() {
        // Bypass `add_score`: any extra lives from these points would themselves be spare ships.
        let points = u64::from(player.lives.saturating_sub(1)) * u64::from(*rules.scoring.spare_ship);
        player.score += points;
        player.total_stats.spare_ship_bonus = points;
    }
}

pub(super) fn award_wave_bonuses(
    mut wave_won: PopulatedMessageReader<WaveWon>,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
) {
    let is_clean_sweep = wave_won.read().any(|wave_won| wave_won.is_clean_sweep);
    let clean_sweep_bonus =
        if is_clean_sweep { (*rules.get_stage_wave(progress.stage_index).clean_sweep).into() } else { 0 };
    for player in players.iter_mut() {
        let accuracy_bonus = u64::from(*rules.scoring.accuracy) * u64::from(player.wave_stats.accuracy_percent()) / 100;
        let flawless_bonus = if player.wave_stats.deaths == 0 { (*rules.scoring.flawless).into() } else { 0 };
        player.update_stats(|stats| {
            stats.accuracy_bonus += accuracy_bonus;
            stats.flawless_bonus += flawless_bonus;
            stats.clean_sweep_bonus += clean_sweep_bonus;
        });
        add_score(player, accuracy_bonus + flawless_bonus + clean_sweep_bonus, &rules, &mut events);
    }
}

/// Adds `points` to the score of `player`, and a life for each `extra_lives` threshold crossed.
pub(super) fn add_score(player: &mut Player, points: u64, pack: &Pack, events: &mut MessageWriter<PresentationEvent>) {
    let crossed_score_range = player.score.max(player.previous_peak_score) + 1..=player.score + points;
    player.score += points;
    // Points from a shot still in flight do not revive a player who has no lives left.
    if player.lives > 0 {
        for _ in pack.extra_lives.iter().filter(|&&threshold| crossed_score_range.contains(&(*threshold).into())) {
            player.lives += 1;
            events.write(PresentationEvent::GlobalEffect(EffectKind::ExtraLife));
        }
    }
}
