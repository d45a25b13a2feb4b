//! Tests of replay recording, pruning and playback in the app.

use std::{fs, io::BufReader, path::PathBuf};

use crate::support::*;
use bevy::{
    input::{ButtonState, mouse::MouseButtonInput},
    prelude::*,
};
use image::{AnimationDecoder, codecs::gif::GifDecoder};
use polygon_invaders::{
    game::{GameSetup, WaveSequence},
    persistence::{Notifications, RETAINED_RECENT_REPLAY_COUNT, ReplayIndexFile, ReplayRecorder, Settings},
    rendering::{ColliderOverlay, ContactMagnifier, OffscreenRenderer, PlayfieldView, WindowLayout},
    replay::Replay,
    screens::{LaunchTarget, ReplayViewer},
    ui::{ReplayRequest, TimelineLayout},
    vfs,
};

const SAMPLE_REPLAY_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/replay-1/sample.replay");

fn list_files(data_directory: &TestDirectory, subdirectory: &str) -> Vec<PathBuf> {
    fs::read_dir(data_directory.join(subdirectory)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn get_snapshot_clock(app: &TestApp) -> u32 {
    app.get_single::<PlayfieldView>().latest_snapshot().session_tick
}

fn open_sample_replay(data_directory: &TestDirectory) -> TestApp {
    let launch_target = LaunchTarget::Replay(ReplayRequest::open(SAMPLE_REPLAY_PATH.as_ref()).unwrap().into());
    let mut app = TestApp::new(launch_target, data_directory.path(), &vfs::open_built_in_assets().unwrap());
    app.run_frames(2);
    app
}

fn wait_for_notification(app: &mut TestApp) -> String {
    app.wait_until(|app| !app.get_resource::<Notifications>().is_empty());
    app.get_resource::<Notifications>()[0].clone()
}

#[test]
fn recording_is_readable_from_its_first_tick() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    app.run_frames(3);
    app.set_frame_duration(std::time::Duration::ZERO);
    app.wait_until(|_| list_files(&data_directory, "replays").iter().any(|file| Replay::open(file).is_ok()));
}

#[test]
fn replay_opens_from_results_high_scores_and_main_menu() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
    app.run_frames(50);
    app.set_score_and_lives(70, 1);
    app.inject_hit_on_ship();
    app.wait_until(|app| app.get_menu_title().is_some());
    app.activate_menu_rows(&["Done", "This game's replay", "Watch"]);
    app.wait_until(|app| app.find_single::<ContactMagnifier>().is_some_and(ContactMagnifier::is_pausing_game));
    assert!(
        app.find_single::<ReplayViewer>().is_some()
            && app.get_single::<PlayfieldView>().latest_snapshot().players[0].score == 70
    );
    app.wait_until(|app| app.get_single::<ReplayViewer>().is_paused);
    app.tap_key(KeyCode::Escape);
    app.activate_menu_rows(&["Leave for the title", "High scores"]);
    app.navigate_to_row("Pack", |app| app.tap_key(KeyCode::ArrowDown));
    app.tap_key(KeyCode::ArrowLeft);
    app.activate_menu_rows(&["Replays", " 1  "]);
    assert!(app.get_menu_text().contains("Test, 70 points. Number 1 in the high scores."));
    drop((app, pack_directory));

    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Replays", "Test", "Watch"]);
    app.run_frames(20);
    assert!(app.find_single::<ReplayViewer>().is_some() && (19..=22).contains(&get_snapshot_clock(&app)));
    assert!(!Replay::open(&list_files(&data_directory, "replays")[0]).unwrap().is_truncated);
}

#[test]
fn pruning_deletes_only_old_unranked_unmarked_recordings() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let record_game = |wave_sequence, score, is_marked| {
        let mut app = TestApp::launch_game(
            pack_directory.path(),
            GameSetup { wave_sequence, ..default() },
            data_directory.path(),
        );
        app.set_score_and_lives(score, 3);
        app.run_frames(3);
        let mut saved_replays = app.world_mut().resource_mut::<ReplayIndexFile>();
        let file = saved_replays.iter().next().unwrap().file_name.clone();
        saved_replays.set_pinned(&file, is_marked);
        data_directory.join("replays").join(file)
    };
    data_directory
        .write_file("replays/2020-01-01-000000-abcd.replay", "a friend's")
        .write_file("replays/notes.txt", "");
    let [marked_path, practice_path, zero_score_path] = [
        (WaveSequence::Single(0), 5, true),
        (WaveSequence::Single(0), 5, false),
        (WaveSequence::StartingAt(0), 0, false),
    ]
    .map(|(wave_sequence, score, is_marked)| record_game(wave_sequence, score, is_marked));
    let ranked_paths: Vec<_> = (1..=11).map(|score| record_game(WaveSequence::StartingAt(0), score, false)).collect();
    assert!(marked_path.exists() && !practice_path.exists() && !zero_score_path.exists());
    let recent_paths: Vec<_> = (0..11).map(|_| record_game(WaveSequence::Single(0), 0, false)).collect();
    for replay_paths in [&ranked_paths, &recent_paths] {
        assert!(!replay_paths[0].exists() && replay_paths[1..].iter().all(|file| file.exists()));
    }
    assert_eq!(list_files(&data_directory, "replays").len(), 2 + 1 + 10 + 10);

    data_directory.write_file("scores.ron", "(format: 99)");
    record_game(WaveSequence::Single(0), 0, false);
    assert!(ranked_paths[1..].iter().all(|file| file.exists()), "unreadable scores must not cause a deletion");
}

#[test]
fn replay_being_recorded_by_another_instance_is_not_deleted() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let record_game = || {
        let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
        app.run_frames(3);
        app.get_resource::<ReplayRecorder>().request_flush()();
        app
    };
    let first_copy = record_game();
    let path = list_files(&data_directory, "replays").remove(0);
    (0..=RETAINED_RECENT_REPLAY_COUNT).for_each(|_| drop(record_game()));
    assert!(path.exists() && list_files(&data_directory, "replays").len() == RETAINED_RECENT_REPLAY_COUNT + 1);
    drop(first_copy);
    record_game();
    assert!(!path.exists());
}

#[test]
fn replay_marked_by_another_instance_is_not_pruned() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let record_game = || {
        let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
        app.run_frames(3);
        app
    };
    for _ in 0..RETAINED_RECENT_REPLAY_COUNT - 1 {
        record_game();
    }
    let mut playing_app = record_game();
    let oldest_recordings: Vec<_> =
        playing_app.get_resource::<ReplayIndexFile>().iter().skip(RETAINED_RECENT_REPLAY_COUNT - 2).cloned().collect();
    playing_app.world_mut().resource_mut::<ReplayIndexFile>().flush_changes(&mut Notifications::default());
    TestApp::launch_title_screen(data_directory.path())
        .world_mut()
        .resource_mut::<ReplayIndexFile>()
        .set_pinned(&oldest_recordings[1].file_name, true);
    for _ in 0..2 {
        playing_app.tap_key(KeyCode::Escape);
        playing_app.activate_menu_rows(&["Start again"]);
        playing_app.run_frames(3);
    }
    drop(playing_app);
    let [unmarked_path, marked_path] =
        [0, 1].map(|index| data_directory.join("replays").join(&oldest_recordings[index].file_name));
    assert!(marked_path.exists() && !unmarked_path.exists());
}

#[test]
fn failed_replay_deletion_is_retried() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let record_game =
        || TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path()).run_frames(3);
    record_game();
    let oldest_path = list_files(&data_directory, "replays").remove(0);
    // Replace the file with a directory, so that `remove_file` fails for any user.
    fs::remove_file(&oldest_path).unwrap();
    fs::create_dir(&oldest_path).unwrap();
    for _ in 0..RETAINED_RECENT_REPLAY_COUNT {
        record_game();
    }
    fs::remove_dir(&oldest_path).unwrap();
    fs::write(&oldest_path, "").unwrap();
    record_game();
    assert!(!oldest_path.exists());
}

#[test]
fn recording_opened_by_non_canonical_path_can_be_marked() {
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path()).run_frames(30);
    let path =
        data_directory.join("replays/../replays").join(list_files(&data_directory, "replays")[0].file_name().unwrap());
    let launch_target = LaunchTarget::Replay(ReplayRequest::open(&path).unwrap().into());
    let mut app = TestApp::new(launch_target, data_directory.path(), &vfs::open_built_in_assets().unwrap());
    app.run_frames(2);
    app.tap_key(KeyCode::Escape);
    app.activate_menu_rows(&["Mark to keep"]);
    assert!(app.get_resource::<ReplayIndexFile>().iter().next().unwrap().is_pinned);
}

#[test]
fn contact_replay_stays_visible_while_paused_and_reappears_on_step_back() {
    let data_directory = TestDirectory::new();
    let mut app = open_sample_replay(&data_directory);
    app.wait_until(|app| app.get_single::<ContactMagnifier>().is_visible());
    app.tap_key(KeyCode::Space);
    app.run_frames(300);
    assert!(app.get_single::<ContactMagnifier>().is_visible());
    for (key, expects_visible) in [(KeyCode::ArrowRight, false), (KeyCode::ArrowLeft, true)] {
        app.tap_key(key);
        assert_eq!(app.get_single::<ContactMagnifier>().is_visible(), expects_visible, "{key:?}");
    }
}

#[test]
fn gif_export_fails_for_unrecorded_tick() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    app.run_frames(20);
    app.world_mut().resource_mut::<ReplayRecorder>().end_recording();
    app.run_frames(20);
    app.tap_key(KeyCode::F2);
    assert!(
        wait_for_notification(&mut app).contains("the recording stopped")
            && list_files(&data_directory, "gifs").is_empty()
    );
}

#[test]
fn replay_of_resumed_run_reports_its_starting_wave() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Classic", "Start"]);
    app.set_score_and_lives(0, 50);
    app.run_bot_until(|game| game.progress().round == 2);
    app.run_frames(5);
    app.tap_key(KeyCode::Escape);
    app.activate_menu_rows(&["Leave for the title", "Classic", "Continue"]);
    app.run_frames(5);
    app.tap_key(KeyCode::Escape);
    app.tap_key(KeyCode::F2);
    assert!(wait_for_notification(&mut app).contains("The GIF is saved"));
    app.activate_menu_rows(&["Leave for the title", "Replays"]);
    assert!(
        app.get_top_menu().rows[0].help_text.contains("taken up again at wave 2")
            && !app.get_top_menu().rows[1].help_text.contains("again")
    );
    let file = app.get_resource::<ReplayIndexFile>().iter().next().unwrap().file_name.clone();
    drop(app);
    assert_eq!(Replay::open(&data_directory.join("replays").join(file)).unwrap().header.resumed_at_wave, Some(2));
}

#[test]
fn playback_controls_work_by_keyboard_gamepad_and_mouse() {
    use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, East, LeftTrigger, RightTrigger, South, West};
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Comma, Escape, F1, Period, Space};
    let controls = [
        (Space, "", South, 0.03),
        (ArrowLeft, "", DPadLeft, 0.17),
        (ArrowRight, "", DPadRight, 0.25),
        (ArrowDown, "", DPadDown, 0.33),
        (ArrowUp, "", DPadUp, 0.43),
        (Comma, ",", LeftTrigger, 0.55),
        (Period, ".", RightTrigger, 0.65),
        (F1, "", West, 0.75),
        (Escape, "", East, 0.97),
    ];
    let [pause, step_back, step_forward, slower, faster, previous_marker, next_marker, toggle_colliders, open_menu] =
        controls;
    for device_index in 0..3 {
        let data_directory = TestDirectory::new();
        let mut app = open_sample_replay(&data_directory);
        let gamepad = app.connect_gamepad(None);
        let press_control = |app: &mut TestApp,
                             (key, key_text, button, x_fraction): (KeyCode, &str, GamepadButton, f32),
                             repeat_count| {
            for _ in 0..repeat_count {
                match device_index {
                    0 => app.tap_key_with_text(key, key_text),
                    1 => app.tap_gamepad_button(gamepad, button),
                    _ => {
                        let area = app.get_single::<TimelineLayout>().message_rect;
                        move_pointer_in_layout(app, area.min + Vec2::new(area.width() * x_fraction, 5.0));
                        app.click_mouse_button(MouseButton::Left);
                    }
                }
            }
        };
        press_control(&mut app, pause, 1);
        let initial_clock = get_snapshot_clock(&app);
        press_control(&mut app, step_forward, 3);
        press_control(&mut app, step_back, 1);
        assert_eq!(get_snapshot_clock(&app), initial_clock + 2, "device {device_index}");
        press_control(&mut app, next_marker, 1);
        assert!(get_snapshot_clock(&app) > initial_clock + 2);
        press_control(&mut app, previous_marker, 1);
        assert_eq!(get_snapshot_clock(&app), 1);

        press_control(&mut app, pause, 1);
        for (control, repeat_count, expected_ticks) in [(faster, 5, 128), (slower, 9, 2)] {
            press_control(&mut app, control, repeat_count);
            let previous_clock = get_snapshot_clock(&app);
            app.run_frames(16);
            assert!(
                (get_snapshot_clock(&app) - previous_clock).abs_diff(expected_ticks) <= 1 + expected_ticks / 16,
                "device {device_index}"
            );
        }
        press_control(&mut app, toggle_colliders, 1);
        press_control(&mut app, open_menu, 1);
        assert!(app.get_resource::<ColliderOverlay>().is_enabled && app.get_menu_title().unwrap() == "Replay");
    }
}

fn move_pointer_in_layout(app: &mut TestApp, position: Vec2) {
    let window_position = app.get_single::<TimelineLayout>().coordinate_space.to_window(position);
    app.move_cursor_in_ui(app.get_resource::<WindowLayout>().ui_space.to_local(window_position));
}

#[test]
fn clicking_and_dragging_the_timeline_seeks() {
    let data_directory = TestDirectory::new();
    let mut app = open_sample_replay(&data_directory);
    app.tap_key(KeyCode::Space);
    let (layout, total_ticks, window) = (
        *app.get_single::<TimelineLayout>(),
        Replay::open(SAMPLE_REPLAY_PATH.as_ref()).unwrap().tick_count,
        app.get_window().0,
    );
    for (tick, state, expected_clock) in
        [(200, ButtonState::Pressed, 201), (100, ButtonState::Pressed, 101), (300, ButtonState::Released, 101)]
    {
        move_pointer_in_layout(
            &mut app,
            Vec2::new(layout.tick_to_x(tick, total_ticks), layout.timeline_rect.center().y),
        );
        app.send_message(MouseButtonInput { button: MouseButton::Left, state, window });
        app.update();
        assert_eq!(get_snapshot_clock(&app), expected_clock);
    }
}

#[test]
fn dropped_replay_asks_before_leaving_game_and_invalid_file_shows_error() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    let drop_file = |app: &mut TestApp, path_buf| {
        let window = app.get_window().0;
        app.send_message(FileDragAndDrop::DroppedFile { window, path_buf });
        app.run_frames(3);
    };
    drop_file(&mut app, SAMPLE_REPLAY_PATH.into());
    app.activate_menu_rows(&["Watch"]);
    app.run_frames(40);
    drop_file(&mut app, SAMPLE_REPLAY_PATH.into());
    assert!(
        app.get_menu_title().is_none() && app.find_single::<ReplayViewer>().is_some() && get_snapshot_clock(&app) < 5
    );
    drop_file(&mut app, data_directory.write_file("bad.replay", "junk").join("bad.replay"));
    assert!(app.get_menu_text().contains("bad.replay: it is not a replay"));
}

#[test]
fn f2_exports_last_ten_seconds_as_gif_and_reports_path() {
    let (pack_directory, data_directory) = (
        TestDirectory::with_minimal_pack("", r#"(layout: Points([(enemy: "block")]), motion: [Sway(width: 99)])"#),
        TestDirectory::new(),
    );
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
    app.run_frames(700);
    app.tap_key(KeyCode::Escape);
    let tick = get_snapshot_clock(&app) - 1;
    app.tap_key(KeyCode::F2);
    let notification = wait_for_notification(&mut app);
    let gif_path = &list_files(&data_directory, "gifs")[0];
    assert!(notification.contains(gif_path.to_str().unwrap()), "{notification}");

    let (mut frame_count, mut duration_ms, mut last_frame) = (0, 0, None);
    for frame in GifDecoder::new(BufReader::new(fs::File::open(gif_path).unwrap())).unwrap().into_frames().flatten() {
        frame_count += 1;
        duration_ms += frame.delay().numer_denom_ms().0;
        last_frame = Some(frame.into_buffer());
    }
    let playfield =
        PlayfieldView::from_replay(&mut Replay::open(&list_files(&data_directory, "replays")[0]).unwrap(), tick)
            .unwrap();
    assert_eq!((frame_count, duration_ms), (300, 10_000));
    assert!(
        last_frame == Some(OffscreenRenderer::new(playfield, UVec2::new(768, 512), Settings::default()).render_image())
    );
}

#[test]
fn replay_write_failure_shows_notification_and_game_continues() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game(
        "classic".as_ref(),
        GameSetup::default(),
        data_directory.write_file("replays", "in the way").path(),
    );
    assert!(wait_for_notification(&mut app).contains("is not recorded"));
    let tick = app.current_tick();
    app.run_frames(30);
    assert_eq!((app.current_tick(), app.get_resource::<Notifications>().len()), (tick + 30, 1));
}

#[test]
fn format_1_replay_index_loads_completely() {
    let data_directory = TestDirectory::new();
    let app = TestApp::launch_title_screen(
        data_directory.write_file("replays.ron", include_str!("../../fixtures/replay-1/replays.ron")).path(),
    );
    let recording = app.get_resource::<ReplayIndexFile>().get("2027-01-04-153811-d11f.replay").unwrap();
    assert_eq!(
        (&*recording.pack_title, recording.score, &*recording.score_table.as_ref().unwrap().pack_key),
        ("Campaign", 2160, "campaign")
    );
}
