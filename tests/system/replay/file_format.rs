//! Tests of reading valid, truncated and corrupt replay files.

use std::{
    fs,
    io::{Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::support::*;
use bevy::prelude::*;
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use image::RgbaImage;
use polygon_invaders::{
    bot::Bots,
    game::{ColliderOutline, GameSetup, Match, PresentationEvent, Snapshot, WaveSequence},
    pack::Pack,
    persistence::Settings,
    rendering::{OffscreenRenderer, PlayfieldView},
    replay::{Replay, ReplayError, ReplayHeader, ReplayMarkerKind, ReplayWriter},
};
use proptest::prelude::*;
use serde_json::Value;

const SAMPLE_REPLAY_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/replay-1/sample.replay");

/// Records a game that the bot plays. Returns its snapshots and the path of its replay file.
fn record_bot_game(
    pack: Arc<Pack>,
    setup: GameSetup,
    max_ticks: usize,
    directory: &TestDirectory,
) -> (Vec<Snapshot>, PathBuf) {
    let path = directory.join("it.replay");
    let mut writer = ReplayWriter::new(fs::File::create(&path).unwrap(), &ReplayHeader::default(), &pack).unwrap();
    let (mut game_match, mut bots) = (Match::new(pack, setup), Bots::new(1));
    let mut snapshots = Vec::new();
    while snapshots.len() < max_ticks && game_match.outcome().is_none() {
        game_match.tick(bots.compute_intents(game_match.current_game()));
        writer.push_snapshot(snapshots.push_mut(game_match.capture_snapshot())).unwrap();
    }
    writer.finish().unwrap();
    (snapshots, path)
}

fn record_warden_boss_wave(directory: &TestDirectory) -> (Vec<Snapshot>, PathBuf) {
    record_bot_game(
        load_built_in_pack("campaign"),
        GameSetup { wave_sequence: WaveSequence::Single(6), infinite_lives: true, ..default() },
        9000,
        directory,
    )
}

fn create_offscreen_renderer(playfield: PlayfieldView) -> OffscreenRenderer {
    OffscreenRenderer::new(playfield, UVec2::new(384, 256), Settings::default())
}

fn render_replay_tick(replay: &mut Replay, tick: u32) -> Result<RgbaImage, ReplayError> {
    Ok(create_offscreen_renderer(PlayfieldView::from_replay(replay, tick)?).render_image())
}

#[track_caller]
fn assert_snapshots_match(expected: &Snapshot, actual: &Snapshot) {
    let summarize_snapshot = |snapshot: &Snapshot| {
        let players: Vec<_> = snapshot
            .players
            .iter()
            .map(|player| {
                (
                    player.score,
                    player.lives,
                    player.active_items.len(),
                    player.total_stats.accuracy_percent(),
                    player.is_playing,
                )
            })
            .collect();
        let music = snapshot.music.map(|id| snapshot.sound_catalog.get_name(id).to_owned());
        let counts = (
            snapshot.bodies.len(),
            snapshot.events.len(),
            snapshot.offer_cards.len(),
            snapshot.background_layers.len(),
        );
        format!(
            "{:?}",
            (
                snapshot.session_tick,
                snapshot.game_tick,
                snapshot.wave_age_ticks,
                snapshot.round,
                snapshot.countdown_ticks,
                &snapshot.wave_title,
                players,
                music,
                counts
            )
        )
    };
    assert_eq!(summarize_snapshot(expected), summarize_snapshot(actual));
    for (a, b) in expected.bodies.iter().zip(&actual.bodies) {
        assert!(a.frame.pixels == b.frame.pixels && a.depth == b.depth);
        let count_edges = |outline: &Option<ColliderOutline>| outline.as_ref().map(|outline| outline.edges().count());
        assert_eq!(count_edges(&a.collider), count_edges(&b.collider));
        for tick_fraction in [0.0, 1.0] {
            let [position_a, position_b] = [a, b].map(|body| {
                body.placement.interpolate(tick_fraction).to_affine().transform_point2(a.frame.size() / 2.0)
            });
            assert!(
                position_a.distance(position_b) < 0.06,
                "tick {}: {position_a} {position_b} {:?}",
                expected.session_tick,
                a.kind
            );
        }
    }
}

#[test]
fn every_snapshot_round_trips_through_a_replay_file() {
    let directory = TestDirectory::new();
    let two_player_setup = GameSetup { player_slots: 0..2, ..default() };
    let pack_cases = [("campaign", 5000), ("classic", 3000), ("starter", 600)]
        .map(|(name, tick_count)| (name, two_player_setup.clone(), tick_count));
    let cookbook_cases =
        (0..12).map(|stage| ("cookbook", GameSetup { wave_sequence: WaveSequence::Single(stage), ..default() }, 500));
    for (name, setup, tick_count) in pack_cases.into_iter().chain(cookbook_cases) {
        let (snapshots, path) = record_bot_game(load_built_in_pack(name), setup, tick_count, &directory);
        let mut replay = Replay::open(&path).unwrap();
        assert!(replay.tick_count as usize == snapshots.len() && !replay.is_truncated);
        for (tick, expected) in (0..).zip(&snapshots) {
            assert_snapshots_match(expected, &replay.read_snapshot(tick).unwrap());
        }
    }
}

#[test]
fn seek_renders_same_image_as_sequential_playback_and_live_game() {
    let directory = TestDirectory::new();
    let (snapshots, path) = record_warden_boss_wave(&directory);
    let boss_death_tick = snapshots
        .iter()
        .position(|snapshot| {
            snapshot.events.iter().any(|event| matches!(event, PresentationEvent::DeathAnimationStarted(_)))
        })
        .unwrap() as u32;
    let (mut replay, mut seek_replay) = (Replay::open(&path).unwrap(), Replay::open(&path).unwrap());
    let mut playback_renderer = create_offscreen_renderer(PlayfieldView::from_replay(&mut replay, 0).unwrap());
    let mut live_renderer = create_offscreen_renderer(PlayfieldView::new(snapshots[0].clone()));
    for tick in 1..replay.tick_count {
        playback_renderer.push_snapshot(replay.read_snapshot(tick).unwrap());
        live_renderer.push_snapshot(snapshots[tick as usize].clone());
        if tick % 239 == 0 || tick > boss_death_tick && tick % 47 == 0 {
            let playback_image = playback_renderer.render_image();
            assert!(playback_image == render_replay_tick(&mut seek_replay, tick).unwrap(), "tick {tick}");
            // Positions are quantized, so anything within 1/512 pixel of a pixel boundary may be drawn across it.
            let differing_pixel_count =
                playback_image.pixels().zip(live_renderer.render_image().pixels()).filter(|(a, b)| a != b).count();
            assert!(differing_pixel_count < 300, "tick {tick}: {differing_pixel_count}");
        }
    }
}

#[test]
fn replay_embeds_pack_images_and_sounds_but_not_music() {
    let (pack_directory, directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let sound = include_bytes!("../../fixtures/sounds/tone.flac");
    pack_directory.write_file("sounds/shoot.flac", sound).write_file("sounds/music-orbit.flac", sound);
    let (snapshots, path) = record_bot_game(pack_directory.load_pack(), GameSetup::default(), 60, &directory);
    drop(pack_directory);
    let decoded_snapshot = Replay::open(&path).unwrap().read_snapshot(59).unwrap();
    assert_snapshots_match(&snapshots[59], &decoded_snapshot);
    let get_sound_bytes =
        |name| decoded_snapshot.sound_catalog[decoded_snapshot.sound_catalog.find_id(name).unwrap()].0.as_deref();
    assert_eq!((get_sound_bytes("shoot"), get_sound_bytes("music-orbit")), (Some(&sound[..]), None));
}

fn run_json_command(directory: &TestDirectory, arguments: &[&str]) -> Value {
    let output = directory.run_cli(arguments);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn playtest_recordings_match_reported_results() {
    let directory = TestDirectory::new();
    let arguments = ["playtest", "classic", "--runs", "2", "--seed", "4", "--json", "--record", "new/folder"];
    let results = run_json_command(&directory, &arguments);
    assert_eq!(results, run_json_command(&directory, &arguments[..7]));
    assert_eq!(fs::read_dir(directory.join("new/folder")).unwrap().count(), 2);
    let (run, replay) =
        (&results["runs"][1], run_json_command(&directory, &["replay", "new/folder/seed-5.replay", "--json"]));
    assert_eq!((&replay["score"], &replay["ticks"]), (&run["score"], &run["ticks"]));
    assert_eq!(run["deaths"], replay["deaths"].as_array().unwrap().len());

    let (status, _, stderr) =
        decode_output(directory.write_file("file", "").run_cli(&["playtest", "--runs", "10000", "--record", "file"]));
    assert!(status == 1 && stderr.contains("cannot write file"));
}

#[test]
fn format_1_fixture_decodes_completely() {
    let mut replay = Replay::open(Path::new(SAMPLE_REPLAY_PATH)).unwrap();
    let death_count = replay.markers.iter().filter(|marker| marker.kind == ReplayMarkerKind::ShipLost).count();
    let (mut body_count, mut event_count, mut position_sum) = (0, 0, Vec2::ZERO);
    for tick in 0..replay.tick_count {
        let snapshot = replay.read_snapshot(tick).unwrap();
        body_count += snapshot.bodies.len();
        event_count += snapshot.events.len();
        position_sum += snapshot.bodies.iter().map(|body| body.placement.position).sum::<Vec2>().round() / 64.0;
    }
    let actual = format!(
        "{:?}",
        (
            replay.header.pack_title,
            replay.final_score,
            replay.tick_count,
            death_count,
            body_count,
            event_count,
            position_sum.as_ivec2()
        )
    );
    assert_eq!(actual, r#"("Campaign", 16195, 2924, 1, 43587, 977, IVec2(134631, 79845))"#);
}

fn open_replay_from_bytes(bytes: &[u8]) -> (TestDirectory, Result<Replay, ReplayError>) {
    let directory = TestDirectory::new();
    let replay = Replay::open(&directory.write_file("it.replay", bytes).join("it.replay"));
    (directory, replay)
}

#[test]
fn truncated_file_plays_up_to_last_complete_chunk() {
    let bytes = fs::read(SAMPLE_REPLAY_PATH).unwrap();
    let mut complete_replay = Replay::open(Path::new(SAMPLE_REPLAY_PATH)).unwrap();
    let mut tick_counts = Vec::new();
    for end in (12..bytes.len()).step_by(bytes.len() / 60).chain([bytes.len() - 1]) {
        // After a power failure, the end of a file may be zeros.
        match open_replay_from_bytes(&[&bytes[..end], &vec![0; end % 2 * 100]].concat()).1 {
            Ok(mut replay) => {
                let last_tick = replay.tick_count - 1;
                assert!(replay.is_truncated);
                assert_snapshots_match(
                    &complete_replay.read_snapshot(last_tick).unwrap(),
                    &replay.read_snapshot(last_tick).unwrap(),
                );
                tick_counts.push(replay.tick_count);
            }
            Err(error) => assert!(matches!(error, ReplayError::Empty) && tick_counts.is_empty(), "{error}"),
        }
    }
    assert!(
        tick_counts.is_sorted() && tick_counts[0] == 240 && tick_counts.last() == Some(&complete_replay.tick_count)
    );
}

#[test]
fn invalid_newer_corrupted_or_oversized_file_reports_specific_error() {
    let (directory, bytes) = (TestDirectory::new(), fs::read(SAMPLE_REPLAY_PATH).unwrap());
    let replace_byte = |offset: usize, byte: u8| [&bytes[..offset], &[byte], &bytes[offset + 1..]].concat();
    let run_replay_command = || decode_output(directory.run_cli(&["replay", "it.replay", "--json"]));
    for (bytes, expected_message) in [
        (Vec::new(), "it is not a replay"),
        (b"GIF89a and so on".to_vec(), "it is not a replay"),
        (replace_byte(8, 2), "format 2, from a newer version"),
        (replace_byte(bytes.len() / 2, !bytes[bytes.len() / 2]), "it is damaged"),
        (bytes[..30].to_vec(), "it ends before its first tick"),
    ] {
        directory.write_file("it.replay", bytes);
        assert!(
            run_replay_command().0 == 1 && run_replay_command().2.contains(expected_message),
            "{expected_message}: {:?}",
            run_replay_command()
        );
    }
    fs::File::options().write(true).open(directory.join("it.replay")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(run_replay_command().2.contains("over the limit of 1 GiB"));
}

/// Returns the kind and the decompressed bytes of each record.
fn decompress_records(file: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let (mut remaining_bytes, mut records) = (&file[12..], Vec::new());
    while remaining_bytes[0] != 0 {
        let end = 9 + u32::from_le_bytes(remaining_bytes[1..5].try_into().unwrap()) as usize;
        let (_, bytes) = records.push_mut((remaining_bytes[0], Vec::new()));
        DeflateDecoder::new(&remaining_bytes[9..end]).read_to_end(bytes).unwrap();
        remaining_bytes = &remaining_bytes[end..];
    }
    records
}

/// Builds a replay file from `records`, with valid checksums.
fn build_replay_file(records: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"PIREPLAY\x01\0\0\0".to_vec();
    for (kind, bytes) in records {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        let compressed_bytes = encoder.finish().unwrap();
        file.push(*kind);
        file.extend([compressed_bytes.len() as u32, crc32fast::hash(&compressed_bytes)].map(u32::to_le_bytes).concat());
        file.extend(compressed_bytes);
    }
    [&file[..], b"\0THE END\n"].concat()
}

#[test]
fn record_exceeding_decompression_limit_is_rejected() {
    let mut records = decompress_records(&fs::read(SAMPLE_REPLAY_PATH).unwrap());
    assert!(open_replay_from_bytes(&build_replay_file(&records)).1.is_ok());
    // A list of 50 million outlines.
    records.insert(1, (2, [&[0x80, 0xe1, 0xeb, 0x17][..], &[1, 0].repeat(50_000_000)].concat()));
    assert!(matches!(
        open_replay_from_bytes(&build_replay_file(&records)).1,
        Err(ReplayError::Corrupted | ReplayError::LimitExceeded(_))
    ));
}

proptest! {
    #![proptest_config(create_proptest_config(std::env::var("REPLAY_MUTATIONS").map_or(200, |count| count.parse().unwrap())))]

    #[test]
    fn any_single_byte_corruption_is_detected(offset: usize, xor_mask in 1..=255u8) {
        let mut bytes = fs::read(SAMPLE_REPLAY_PATH).unwrap();
        let offset = offset % bytes.len();
        bytes[offset] ^= xor_mask;
        prop_assert!(open_replay_from_bytes(&bytes).1.ok().is_none_or(|replay| replay.is_truncated && offset >= bytes.len() - 9));
    }

    #[test]
    fn corrupted_records_with_valid_checksums_never_panic(record_index: usize, changes in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let mut records = decompress_records(&fs::read(SAMPLE_REPLAY_PATH).unwrap());
        let record_index = record_index % records.len();
        let chunk_index = records[..record_index].iter().filter(|(kind, _)| *kind == 5).count() as u32;
        let bytes = &mut records[record_index].1;
        for (offset, byte) in changes {
            // Half of the changes target the HUD data, which is near the start of the record.
            let offset = offset % if offset % 2 == 0 { bytes.len() } else { bytes.len().min(301) };
            bytes[offset] = byte;
        }
        if let (_directory, Ok(mut replay)) = open_replay_from_bytes(&build_replay_file(&records)) {
            for tick in [0, 120, 239].map(|tick_in_chunk| (chunk_index * 240 + tick_in_chunk).min(replay.tick_count - 1)) {
                let Ok(playfield) = PlayfieldView::from_replay(&mut replay, tick) else { continue };
                OffscreenRenderer::new(playfield, UVec2::new(48, 32), Settings::default()).render_image();
            }
        }
    }
}
