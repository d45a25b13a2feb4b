//! Maps presentation events and snapshots to sound effects and loops.

use bevy::prelude::*;

use super::mixer::Mixer;
use crate::{
    game::{EffectKind, PresentationEvent, Snapshot, Team},
    rendering::{EffectSounds, PlayfieldView},
};

const TITLE_MUSIC: &str = "music-title";

fn get_sound_name(effect_kind: EffectKind) -> &'static str {
    match effect_kind {
        EffectKind::AttackWarning => "warning",
        EffectKind::DiveStarted => "dive",
        EffectKind::EnemyDamaged => "hit",
        EffectKind::ShotBlocked => "clink",
        EffectKind::ShotReflected => "bounce",
        EffectKind::PixelsCarved => "carve",
        EffectKind::ShardSevered => "sever",
        EffectKind::ShardHitEnemy => "crush",
        EffectKind::BeamActivated => "beam",
        EffectKind::ShotsCollided => "shots-clash",
        EffectKind::ShipDestroyed => "ship-lost",
        EffectKind::ShipRespawned => "respawn",
        EffectKind::ShieldBlockedHit => "shielded",
        EffectKind::ItemDropped => "item-drop",
        EffectKind::ItemCollected => "item",
        EffectKind::ItemExpired => "item-end",
        EffectKind::ExtraLife => "extra-life",
        EffectKind::CutterFired => "cutter",
        EffectKind::CutterCharged => "cutter-ready",
        EffectKind::CutterEmpty => "cutter-empty",
        EffectKind::PartDetached => "part-lost",
        EffectKind::PartHighlighted => "menu-move",
        EffectKind::PartAttached => "part-fitted",
        EffectKind::BossAnnounced => "siren",
        EffectKind::NearMiss => "near-miss",
        EffectKind::MultiplierIncreased => "chain",
        EffectKind::MultiplierDecreased => "chain-lost",
        EffectKind::PhaseChanged => "phase",
        EffectKind::WaveStarted => "wave-start",
        EffectKind::WaveCleared => "wave-clear",
        EffectKind::MarchLanded => "invasion",
        EffectKind::GameLost => "game-over",
        EffectKind::GameWon => "victory",
    }
}

pub(super) fn play_event_sounds(
    playfield: Single<&PlayfieldView>,
    effect_sounds: Res<EffectSounds>,
    mut mixer: ResMut<Mixer>,
) {
    if playfield.is_demo {
        return;
    }
    for name in &effect_sounds.0 {
        mixer.play_effect(name, 1.0);
    }
    let sounds = &playfield.latest_snapshot().sound_catalog;
    for event in playfield.iter_new_events() {
        match *event {
            PresentationEvent::Sound(sound) => mixer.play_effect(sounds.get_name(sound), 1.0),
            PresentationEvent::GunFired { team, sound, volume } => {
                let default_name = if team == Team::Hostile { "enemy-shot" } else { "shoot" };
                mixer.play_effect(sound.map_or(default_name, |sound| sounds.get_name(sound)), volume);
            }
            PresentationEvent::FeatScored { .. } => mixer.play_effect("feat", 1.0),
            PresentationEvent::GlobalEffect(effect_kind) | PresentationEvent::PositionalEffect(effect_kind, _) => {
                mixer.play_effect(get_sound_name(effect_kind), 1.0)
            }
            _ => {}
        }
    }
}

pub(super) fn select_sound_loops(
    playfield: Option<Single<&PlayfieldView>>,
    time: Res<Time<Virtual>>,
    mut mixer: ResMut<Mixer>,
) {
    let Some(playfield) = playfield.filter(|playfield| !playfield.is_demo) else {
        return mixer.set_loops(None, Some(TITLE_MUSIC), None);
    };
    let Snapshot { sound_catalog: sounds, music, enemy_loop_sound: enemy_loop_id, .. } = playfield.latest_snapshot();
    let enemy_loop_id = enemy_loop_id.filter(|_| !time.is_paused());
    mixer.set_loops(
        Some(sounds),
        music.map(|music| sounds.get_name(music)),
        enemy_loop_id.map(|enemy_loop_id| sounds.get_name(enemy_loop_id)),
    );
}
