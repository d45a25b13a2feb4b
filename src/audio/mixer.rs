//! Plays sounds by name, at volumes whose sum cannot clip.

use std::{mem::take, sync::Arc};

use bevy::prelude::*;

use super::output::{AudioOutput, PlayingSound};
use crate::{
    pack::{Catalog, SoundData},
    persistence::Settings,
    vfs::SoundAssets,
};

const MAX_EFFECT_VOICES: usize = 10;
/// Fractions of full scale. Music and effects sum to less than 1, which leaves headroom for resampling overshoot.
const MUSIC_GAIN: f32 = 0.24;
const MAX_TOTAL_EFFECTS_GAIN: f32 = 0.72;
/// The gain of one effect, unless the sum over all voices would exceed `MAX_TOTAL_EFFECTS_GAIN`.
const MAX_VOICE_GAIN: f32 = 0.36;
/// An effect is dropped if the same sound started within this interval.
const MIN_RETRIGGER_SECONDS: f32 = 0.045;

/// The requested sounds, and the voices that play them.
#[derive(Resource, Default)]
pub struct Mixer {
    /// The name and volume of each effect requested in this frame.
    queued_effects: Vec<(String, f32)>,
    /// The playing effects, oldest first.
    effect_voices: Vec<Voice>,
    music_loop: SoundLoop,
    enemy_loop: SoundLoop,
    /// The current pack's sounds. A sound with a file in the pack overrides the built-in sound of that name.
    pack_sounds: Option<Arc<Catalog<SoundData>>>,
}

/// An effect that is playing.
struct Voice {
    name: String,
    volume: f32,
    age_seconds: f32,
    sound: PlayingSound,
}

#[derive(Default)]
struct SoundLoop {
    target_name: Option<String>,
    /// The playing sound and its encoded bytes, which are compared to detect a change of sound.
    playback: Option<(Arc<[u8]>, PlayingSound)>,
}

impl Mixer {
    /// Plays an effect once. `volume` is from 0 to 1.
    pub fn play_effect(&mut self, name: &str, volume: f32) {
        if volume > 0.0 && self.queued_effects.iter().all(|(queued_name, _)| queued_name != name) {
            self.queued_effects.push((name.into(), volume));
        }
    }

    /// Returns the names of the requested loops and of the playing effects.
    pub fn list_active_sounds(&self) -> Vec<&str> {
        let loops =
            [&self.music_loop, &self.enemy_loop].into_iter().filter_map(|sound_loop| sound_loop.target_name.as_deref());
        loops.chain(self.effect_voices.iter().map(|voice| voice.name.as_str())).collect()
    }

    pub(super) fn set_loops(
        &mut self,
        pack_sounds: Option<&Arc<Catalog<SoundData>>>,
        music: Option<&str>,
        enemy_loop_name: Option<&str>,
    ) {
        self.pack_sounds = pack_sounds.cloned();
        self.music_loop.target_name = music.map(Into::into);
        self.enemy_loop.target_name = enemy_loop_name.map(Into::into);
    }

    /// Removes finished voices, and evicts the oldest if the queued effects need them. Returns the effects to start.
    fn allocate_voices(&mut self, delta_seconds: f32) -> Vec<(String, f32)> {
        for voice in &mut self.effect_voices {
            voice.age_seconds += delta_seconds;
        }
        let mut new_effects = take(&mut self.queued_effects);
        new_effects.retain(|(name, _)| {
            self.effect_voices.iter().all(|voice| voice.name != *name || voice.age_seconds > MIN_RETRIGGER_SECONDS)
        });
        new_effects.truncate(MAX_EFFECT_VOICES);
        self.effect_voices.retain(|voice| !voice.sound.is_finished());
        self.effect_voices.drain(..(self.effect_voices.len() + new_effects.len()).saturating_sub(MAX_EFFECT_VOICES));
        new_effects
    }
}

impl SoundLoop {
    /// Loops `encoded_bytes`, or stops on `None`. Compares contents too, because a pack reload reallocates the bytes.
    fn update_playback(&mut self, encoded_bytes: Option<Arc<[u8]>>, volume: f32, audio_output: &AudioOutput) {
        let playback = self.playback.take();
        let Some(encoded_bytes) = encoded_bytes else { return };
        let sound = match playback {
            Some((previous_bytes, sound))
                if !sound.is_finished()
                    && (Arc::ptr_eq(&previous_bytes, &encoded_bytes) || previous_bytes == encoded_bytes) =>
            {
                Some(sound)
            }
            _ => audio_output.play_sound(&encoded_bytes, volume, true),
        };
        let Some(sound) = sound else { return };
        sound.set_volume(volume);
        self.playback = Some((encoded_bytes, sound));
    }
}

pub(super) fn update_mixer(
    mut mixer: ResMut<Mixer>,
    audio_output: Res<AudioOutput>,
    built_in_sounds: If<Res<SoundAssets>>,
    sources: Res<Assets<AudioSource>>,
    settings: Res<Settings>,
    time: Res<Time<Real>>,
) {
    let new_effects = mixer.allocate_voices(time.delta_secs());
    let Mixer { effect_voices, music_loop, enemy_loop: hum_loop, pack_sounds, .. } = &mut *mixer;
    let find_sound_bytes = |name: &str| {
        let pack_bytes = pack_sounds.as_ref().and_then(|sounds| sounds[sounds.find_id(name)?].0.clone());
        pack_bytes.or_else(|| Some(sources.get(built_in_sounds.by_name.get(name)?)?.bytes.clone()))
    };

    let enemy_loop_volume = if hum_loop.target_name.is_some() { 1.0 } else { 0.0 };
    let volumes = effect_voices.iter().map(|voice| voice.volume).chain(new_effects.iter().map(|&(_, volume)| volume));
    let voice_gain = MAX_VOICE_GAIN.min(MAX_TOTAL_EFFECTS_GAIN / (enemy_loop_volume + volumes.sum::<f32>()));
    let effects_gain = voice_gain * settings.effects_volume.to_fraction() * settings.master_volume.to_fraction();
    let music_gain = MUSIC_GAIN * settings.music_volume.to_fraction() * settings.master_volume.to_fraction();

    music_loop.update_playback(music_loop.target_name.as_deref().and_then(find_sound_bytes), music_gain, &audio_output);
    hum_loop.update_playback(hum_loop.target_name.as_deref().and_then(find_sound_bytes), effects_gain, &audio_output);
    for voice in effect_voices.iter() {
        voice.sound.set_volume(voice.volume * effects_gain);
    }
    for (name, volume) in new_effects {
        let Some(encoded_bytes) = find_sound_bytes(&name) else { continue };
        if let Some(sound) = audio_output.play_sound(&encoded_bytes, volume * effects_gain, false) {
            effect_voices.push(Voice { name, volume, age_seconds: 0.0, sound });
        }
    }
}
