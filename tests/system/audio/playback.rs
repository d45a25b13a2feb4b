//! Tests of the samples that the mixer sends to the audio device.

use std::{f32::consts::TAU, io::Cursor, num::NonZero};

use crate::support::{TestApp, TestDirectory, WAVE_CLEAR_BLOCKER_GROUP};
use bevy::prelude::*;
use polygon_invaders::{audio::AudioOutput, game::GameSetup};
use rodio::mixer::MixerSource;

const DEVICE_SAMPLE_RATE: u32 = 48_000;

/// Generates a WAV file with 0.25 seconds of a 1,000 Hz tone.
fn generate_tone_wav(sample_rate: u32, channel_count: u16) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: channel_count,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for frame in 0..sample_rate / 4 {
        let sample = (TAU * 1000.0 * frame as f32 / sample_rate as f32).sin() * 30_000.0;
        (0..channel_count).for_each(|_| writer.write_sample(sample as i16).unwrap());
    }
    writer.finalize().unwrap();
    file.into_inner()
}

fn connect_mock_device(app: &TestApp) -> MixerSource {
    let (input, output) = rodio::mixer::mixer(NonZero::new(2).unwrap(), NonZero::new(DEVICE_SAMPLE_RATE).unwrap());
    app.get_resource::<AudioOutput>().set_device_mixer(Some(input));
    output
}

/// Counts the complete cycles in the next 10 ms of `output`.
fn count_cycles_in_next_10_ms(output: &mut MixerSource) -> usize {
    let samples: Vec<_> = (0..2 * DEVICE_SAMPLE_RATE / 100).map(|_| output.next().unwrap_or(0.0)).collect();
    let left_channel: Vec<_> = samples.into_iter().step_by(2).collect();
    left_channel.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0).count()
}

#[test]
fn resampled_sound_keeps_its_pitch_for_its_full_duration() {
    for (sample_rate, channel_count) in [(22_050, 1), (8000, 1), (44_100, 2), (96_000, 2)] {
        let (pack_directory, data_directory) =
            (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
        pack_directory.write_file("sounds/shoot.wav", generate_tone_wav(sample_rate, channel_count));
        let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
        app.run_frames(2);
        let mut output = connect_mock_device(&app);
        app.tap_key(KeyCode::Space);
        let cycle_counts = [(); 27].map(|()| count_cycles_in_next_10_ms(&mut output));
        assert_eq!((&cycle_counts[..25], &cycle_counts[25..]), (&[10; 25][..], &[0; 2][..]), "{sample_rate}");
    }
}

#[test]
fn music_loops_and_restarts_on_each_new_device() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    pack_directory
        .replace_in_file("pack.ron", "background: []", r#"background: [], music: "tune""#)
        .write_file("sounds/tune.wav", generate_tone_wav(22_050, 1));
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
    app.run_frames(2);
    let mut outputs = Vec::new();
    for _ in 0..2 {
        let mut output = connect_mock_device(&app);
        app.update();
        assert!((0..60).map(|_| count_cycles_in_next_10_ms(&mut output)).sum::<usize>().abs_diff(600) <= 2);
        app.get_resource::<AudioOutput>().set_device_mixer(None);
        app.run_frames(2);
        outputs.push(output);
    }
    for mut output in outputs {
        assert_eq!([count_cycles_in_next_10_ms(&mut output), count_cycles_in_next_10_ms(&mut output)][1], 0);
    }
}

#[test]
fn mp3_flac_and_malformed_wav_files_play() {
    let patch_wav = |offset: usize, bytes: &[u8]| {
        let mut wav = generate_tone_wav(22_050, 1);
        wav[offset..offset + bytes.len()].copy_from_slice(bytes);
        wav
    };
    let valid_wav = generate_tone_wav(22_050, 1);
    let mut odd_chunk_wav = [&valid_wav[..36], b"note\x03\0\0\0abc\0", &valid_wav[36..]].concat();
    odd_chunk_wav[4..8].copy_from_slice(&(valid_wav.len() as u32 + 4).to_le_bytes());
    let mut streamed_wav = patch_wav(4, &[255; 4]);
    streamed_wav[40..44].fill(255);
    let cases = [
        ("FLAC", "flac", include_bytes!("../../fixtures/sounds/tone.flac").to_vec()),
        ("MP3", "mp3", include_bytes!("../../fixtures/sounds/tone.mp3").to_vec()),
        ("ADPCM", "wav", include_bytes!("../../fixtures/sounds/tone-adpcm.wav").to_vec()),
        (
            "tags of odd length",
            "wav",
            [&valid_wav[..36], b"LIST\x0f\0\0\0INFOINAM\x03\0\0\0ab\0\0", &valid_wav[36..]].concat(),
        ),
        ("no byte rate", "wav", patch_wav(28, &[0; 4])),
        ("a chunk of odd length", "wav", odd_chunk_wav),
        ("no lengths, as from a pipe", "wav", streamed_wav),
        ("a whole length of zero", "wav", patch_wav(4, &[0; 4])),
        ("a whole length that is too short", "wav", patch_wav(4, &(valid_wav.len() as u32 - 44).to_le_bytes())),
        ("a whole length that is too long", "wav", patch_wav(4, &(valid_wav.len() as u32).to_le_bytes())),
    ];
    for (case, extension, bytes) in cases {
        let (pack_directory, data_directory) =
            (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
        assert!(
            pack_directory.write_file(&format!("sounds/shoot.{extension}"), bytes).try_load_pack().is_ok(),
            "{case}"
        );
        let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
        app.run_frames(2);
        let mut output = connect_mock_device(&app);
        app.tap_key(KeyCode::Space);
        let cycle_counts = [(); 35].map(|()| count_cycles_in_next_10_ms(&mut output));
        assert!(
            cycle_counts.iter().filter(|&&cycle_count| cycle_count == 10).count() >= 23,
            "{case}: {cycle_counts:?}"
        );
    }
}

#[test]
fn pack_can_override_each_built_in_sound() {
    let manual =
        include_str!("../../../docs/art-and-sound.md").split_once("The game plays the rest by itself").unwrap().1;
    let documented_names = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split_once(" |"))
        .flat_map(|(names, _)| names.split(", "));
    let names: Vec<_> =
        documented_names.map(|name| name.trim_matches('`')).chain(["shoot", "enemy-shot", "menu-move"]).collect();
    let pack_directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
    for name in &names {
        pack_directory.write_file(&format!("sounds/{name}.wav"), generate_tone_wav(8000, 1));
    }
    let sounds = &pack_directory.load_pack().sounds;
    assert!(names.len() > 30 && names.iter().all(|name| sounds.find_id(name).is_some_and(|id| sounds[id].0.is_some())));
}
