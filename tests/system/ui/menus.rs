//! Tests of every screen and menu, driven by input messages.

use std::time::Duration;

use crate::support::{TestApp, TestDirectory};
use bevy::{
    input::{
        ButtonState::{Pressed, Released},
        gamepad::{GamepadConnection, RawGamepadAxisChangedEvent, RawGamepadEvent},
        keyboard::KeyboardFocusLost,
    },
    prelude::{KeyCode::*, *},
    window::{PresentMode, WindowCloseRequested, WindowFocused, WindowMode, WindowResized},
};
use polygon_invaders::{
    audio::Mixer,
    game::{EffectKind, GameSetup, PresentationEvent, WaveSequence},
    pack::Difficulty,
    persistence::{Notifications, ScoresFile, Settings},
    rendering::{ContactMagnifier, DrawList, PlayfieldView, RedrawState, WindowLayout},
    screens::{FatalError, LaunchTarget},
    ui::GameSession,
    vfs,
};

/// The duration of a campaign wave's briefing, during which the ship is invulnerable.
const BRIEFING_TICKS: u32 = 180;

fn start_game_app(pack: &str, player_count: usize, data_directory: &TestDirectory) -> TestApp {
    let mut app = TestApp::launch_game(
        pack.as_ref(),
        GameSetup { player_slots: 0..player_count, ..default() },
        data_directory.path(),
    );
    app.run_frames(2);
    app
}

fn read_classic_top_score_line(data_directory: &TestDirectory) -> String {
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["High scores", "Pack"]);
    app.get_menu_text().lines().nth(1).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_menu_opens_and_closes_by_keyboard_gamepad_and_mouse() {
    let menu_paths: [&[(&str, &str)]; 7] = [
        &[("Campaign", "Campaign"), ("Practice", "Practice")],
        &[("Classic", "Classic")],
        &[("More packs", "More packs")],
        &[("High scores", "High scores")],
        &[("Settings", "Settings"), ("Player 1 controls", "Player 1")],
        &[("Settings", "Settings"), ("Player 2 controls", "Player 2")],
        &[("How to play", "How to play")],
    ];
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let gamepad = app.connect_gamepad(None);
    for (device_index, menu_path) in
        (0..3).flat_map(|device_index| menu_paths.map(|menu_path| (device_index, menu_path)))
    {
        for (label, expected_title) in menu_path {
            match device_index {
                0 => app.activate_menu_rows(&[label]),
                1 => {
                    app.navigate_to_row(label, |app| app.tap_gamepad_button(gamepad, GamepadButton::DPadDown));
                    app.tap_gamepad_button(gamepad, GamepadButton::South);
                }
                _ => app.click_menu_row(label, MouseButton::Left),
            }
            assert_eq!(app.get_menu_title().unwrap(), *expected_title);
        }
        for _ in menu_path {
            match device_index {
                0 => app.tap_key(Escape),
                1 => app.tap_gamepad_button(gamepad, GamepadButton::East),
                _ => app.click_menu_row("Back", MouseButton::Left),
            }
        }
        assert_eq!(app.get_menu_title().unwrap(), "");
    }
    app.activate_menu_rows(&["Quit"]);
    assert_eq!(app.should_exit(), Some(AppExit::Success));
}

#[test]
fn two_confirm_presses_start_a_game_without_firing() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.tap_key(Space);
    app.tap_key(Space);
    app.run_frames(5);
    assert_eq!(
        (app.get_menu_title(), &*app.game().pack().title, app.game().count_shots_in_flight()),
        (None, "Campaign", 0)
    );
}

#[test]
fn pack_menu_sets_mode_difficulty_and_player_count_and_lists_reached_stages() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Difficulty", "Players", "Endless"]);
    let setup = app.game().setup();
    assert_eq!(
        (setup.wave_sequence, setup.difficulty, setup.player_slots.len()),
        (WaveSequence::Random, Difficulty::Hard, 2)
    );

    for stage in 0..=8 {
        let setup = GameSetup { wave_sequence: WaveSequence::StartingAt(stage), ..default() };
        TestApp::launch_game("campaign".as_ref(), setup, data_directory.path()).tap_key(Escape);
    }
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Practice"]);
    assert_eq!(app.get_top_menu().rows.len(), 9 + 1);
    app.activate_menu_rows(&[" 8 "]);
    assert_eq!(app.game().setup().wave_sequence, WaveSequence::Single(7));
    app.tap_key(Escape);
    app.activate_menu_rows(&["Leave", "Campaign", "From a sector"]);
    assert_eq!(app.game().setup().wave_sequence, WaveSequence::StartingAt(7));
}

#[test]
fn key_press_shorter_than_a_tick_applies_on_the_next_tick() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("classic", 1, &data_directory);
    app.set_frame_duration(Duration::from_millis(2));
    let (tick, x) = (app.current_tick(), app.get_ship_x(0));
    app.tap_key(Space);
    app.tap_key(ArrowRight);
    assert_eq!(app.current_tick(), tick);
    app.wait_until(|app| app.current_tick() > tick);
    assert!(app.game().presentation_events().any(|event| matches!(
        event,
        PresentationEvent::GunFired { team: polygon_invaders::game::Team::Player(0), .. }
    )));
    app.run_frames(30);
    assert_eq!(app.get_ship_x(0), x + 1.0);
}

#[test]
fn key_press_is_rendered_in_the_same_frame_as_its_tick() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("classic", 1, &data_directory);
    app.tap_key(Space);
    let muzzle_position = app.get_resource::<WindowLayout>().field_space.to_window(Vec2::new(24.5, 42.0));
    assert!(
        app.get_resource::<DrawList>().finished_quads().iter().any(|quad| quad.centre.distance(muzzle_position) < 1.0)
    );
}

#[test]
fn pause_stops_simulation_and_redrawing() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("campaign", 1, &data_directory);
    app.tap_key(Escape);
    let tick = app.current_tick();
    app.run_frames(60);
    assert!(app.current_tick() == tick && app.get_resource::<RedrawState>().is_idle());
    app.tap_key(Escape);
    app.run_frames(10);
    assert!(app.current_tick() >= tick + 9 && !app.get_resource::<RedrawState>().is_idle());
}

#[test]
fn long_frame_is_clamped_and_game_speed_scales_the_tick_rate() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("classic", 1, &data_directory);
    app.set_frame_duration(Duration::from_secs(5));
    app.update();
    assert_eq!(app.current_tick(), 2 + 4);
    app.world_mut().resource_mut::<Settings>().game_speed = 50.into();
    app.set_frame_duration(Duration::from_millis(20));
    app.run_frames(101);
    assert_eq!(app.current_tick(), 6 + 61);
    app.set_score_and_lives(700, 3);
    app.tap_key(Escape);
    app.wait_for_saves();
    assert!(read_classic_top_score_line(&data_directory).ends_with(" 50%"));
}

#[test]
fn focus_loss_after_focus_gain_pauses_and_releases_keys() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("classic", 1, &data_directory);
    let window = app.get_window().0;
    app.send_key_event(KeyD, "d", Pressed);
    for (focused, expected_title) in [(false, None), (true, None), (false, Some("Paused"))] {
        app.send_message(WindowFocused { window, focused });
        app.update();
        assert_eq!(app.get_menu_title().as_deref(), expected_title);
    }
    app.send_message(KeyboardFocusLost);
    app.tap_key(Enter);
    let x = app.get_ship_x(0);
    app.run_frames(10);
    assert_eq!(app.get_ship_x(0), x);
}

#[test]
fn each_gamepad_controls_one_player_and_can_reconnect() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("campaign", 2, &data_directory);
    let gamepads = [app.connect_gamepad(None), app.connect_gamepad(None)];
    gamepads
        .into_iter()
        .zip([GamepadButton::North, GamepadButton::West])
        .for_each(|(gamepad, button)| app.tap_gamepad_button(gamepad, button));
    let measure_movement = |app: &mut TestApp, gamepad, axis_value| {
        let initial_x = [0, 1].map(|player| app.get_ship_x(player));
        for value in [axis_value, 0.0] {
            app.send_message(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(
                gamepad,
                GamepadAxis::LeftStickX,
                value,
            )));
            app.run_frames(3);
        }
        [0, 1].map(|player| app.get_ship_x(player).total_cmp(&initial_x[player]) as i8)
    };
    assert_eq!(measure_movement(&mut app, gamepads[0], 0.25), [0, 0], "0.25 must be within the dead zone");
    assert_eq!(
        [measure_movement(&mut app, gamepads[0], -0.9), measure_movement(&mut app, gamepads[1], 0.9)],
        [[-1, 0], [0, 1]]
    );

    app.send_gamepad_connection(gamepads[0], GamepadConnection::Disconnected);
    assert!(app.get_menu_title().unwrap() == "Paused" && app.get_resource::<Notifications>()[0].contains("player 1"));
    app.connect_gamepad(Some(gamepads[0]));
    app.tap_gamepad_button(gamepads[0], GamepadButton::Start);
    assert_eq!(
        [measure_movement(&mut app, gamepads[0], 0.9), measure_movement(&mut app, gamepads[1], -0.9)],
        [[1, 0], [0, -1]]
    );
}

#[test]
fn bindings_are_rebound_labelled_conflict_checked_persisted_and_reset() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let gamepad = app.connect_gamepad(None);
    app.activate_menu_rows(&["Settings", "Player 1 controls", "Right key"]);
    app.tap_key_with_text(Semicolon, "ö");
    app.activate_menu_rows(&["Fire button"]);
    app.tap_gamepad_button(gamepad, GamepadButton::East);
    app.activate_menu_rows(&["Left key"]);
    app.tap_key(ArrowUp);
    app.activate_menu_rows(&["Fire key"]);
    app.tap_key(Escape);
    let rows = app.get_top_menu().rows;
    assert_eq!([0, 1, 2, 7].map(|row| rows[row].value.as_str()), ["Up", "Ö", "Space", "East"]);
    assert!(rows[0].has_error && rows[0].help_text.contains("Fire for player 2") && !rows[1].has_error);
    app.wait_for_saves();

    let mut app = start_game_app("classic", 1, &data_directory);
    app.tap_key(KeyD);
    app.tap_key(Semicolon);
    assert_eq!(app.get_ship_x(0), 25.5);
    app.tap_key(Escape);
    app.activate_menu_rows(&["Settings", "Player 1 controls", "Restore"]);
    assert_eq!(app.get_top_menu().rows[1].value, "D");
}

#[test]
fn window_settings_apply_immediately_and_persist() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let window = app.get_window().0;
    app.send_message(WindowResized { window, width: 900.0, height: 700.0 });
    app.update();
    app.send_key_event(AltLeft, "", Pressed);
    app.tap_key(Enter);
    app.send_key_event(AltLeft, "", Released);
    assert!(app.get_window().1.mode != WindowMode::Windowed && app.get_menu_title().unwrap().is_empty());
    app.send_message(WindowResized { window, width: 1920.0, height: 1080.0 });
    app.update();
    app.tap_key(F11);
    app.activate_menu_rows(&["Settings", "Vsync"]);
    assert_eq!(
        (app.get_window().1.mode, app.get_window().1.present_mode),
        (WindowMode::Windowed, PresentMode::AutoNoVsync)
    );
    app.send_message(WindowCloseRequested { window });
    app.run_frames(3);
    assert_eq!(
        *TestApp::launch_title_screen(data_directory.path()).get_resource::<Settings>(),
        Settings { window_size: (900, 700), vsync: false, ..default() }
    );
}

#[test]
fn field_keeps_its_aspect_ratio_at_any_window_size() {
    for (window_size, expected_scale) in
        [((800, 600), 2.0), ((1920, 1080), 4.0), ((600, 1100), 1.5625), ((2560, 1536), 6.0)]
    {
        let layout = WindowLayout::new(UVec2::from(window_size).as_vec2(), Vec2::new(384.0, 256.0));
        assert_eq!(
            (layout.field_space.scale, layout.field_space.to_window(Vec2::new(192.0, 128.0))),
            (expected_scale, layout.window_size / 2.0)
        );
    }
}

#[test]
fn hold_to_fire_enables_autofire_in_classic() {
    let data_directory = TestDirectory::new();
    for (is_enabled, expected_shot_count) in [(false, 1), (true, 3)] {
        let mut app = start_game_app("classic", 1, &data_directory);
        app.world_mut().resource_mut::<Settings>().hold_to_fire = is_enabled;
        app.send_key_event(Space, "", Pressed);
        app.run_frames(180);
        assert_eq!(app.game().wave_stats().ended_shot_count, expected_shot_count);
    }
}

#[test]
fn hold_to_fire_row_never_displays_off() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Settings"]);
    for value in ["As the game has it", "In every game"] {
        assert_eq!(app.get_top_menu().rows[app.find_row_index("Hold to fire")].value, value);
        app.activate_menu_rows(&["Hold to fire"]);
    }
}

#[test]
fn contact_replay_pauses_until_confirm_unless_two_players_or_disabled() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("campaign", 1, &data_directory);
    app.run_frames(BRIEFING_TICKS);
    app.inject_hit_on_ship();
    let tick = app.current_tick();
    [Space, KeyA, ArrowRight].into_iter().for_each(|key| app.tap_key(key));
    assert!(app.get_single::<ContactMagnifier>().is_pausing_game() && app.current_tick() == tick);
    app.tap_key(Enter);
    app.run_frames(2);
    assert!(app.current_tick() > tick);

    for (player_count, is_enabled) in [(2, true), (1, false)] {
        let mut app = start_game_app("campaign", player_count, &data_directory);
        app.world_mut().resource_mut::<Settings>().contact_replay = is_enabled;
        app.run_frames(BRIEFING_TICKS);
        app.inject_hit_on_ship();
        app.run_frames(5);
        assert_eq!(
            (app.get_single::<ContactMagnifier>().is_visible(), app.current_tick()),
            (is_enabled, u64::from(BRIEFING_TICKS) + 8)
        );
    }
}

#[test]
fn game_over_saves_score_prompts_for_initials_and_allows_retry() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_app("classic", 1, &data_directory);
    app.set_score_and_lives(1230, 1);
    app.inject_hit_on_ship();
    app.run_frames(400);
    assert_eq!(app.get_menu_title().unwrap(), "High score");
    app.type_text("zoë");
    app.tap_key(Enter);
    assert!(app.get_menu_title().unwrap() == "Game over" && app.get_menu_text().contains("Number 1"));
    app.wait_for_saves();
    assert_eq!(
        read_classic_top_score_line(&data_directory),
        format!("1 ZOË 1230 1 0% {}", chrono::Local::now().date_naive())
    );
    app.activate_menu_rows(&["Play again"]);
    app.run_frames(2);
    assert!(
        app.get_menu_title().is_none()
            && app.game().players()[0].lives == 3
            && app.get_single::<PlayfieldView>().high_score == 1230
    );
}

#[test]
fn closing_window_mid_game_saves_score_except_in_practice() {
    for (wave_sequence, expected_top_line) in
        [(WaveSequence::StartingAt(0), "1 ONE 450"), (WaveSequence::Single(0), "1 -")]
    {
        let data_directory = TestDirectory::new();
        let mut app =
            TestApp::launch_game("classic".as_ref(), GameSetup { wave_sequence, ..default() }, data_directory.path());
        app.set_score_and_lives(450, 3);
        let window = app.get_window().0;
        app.send_message(WindowCloseRequested { window });
        app.wait_until(|app| app.should_exit().is_some());
        assert!(read_classic_top_score_line(&data_directory).starts_with(expected_top_line));
    }
}

#[test]
fn installed_packs_menu_rescans_directory_and_tolerates_invalid_pack() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["More packs"]);
    assert!(app.get_menu_text().replace('\n', "").contains(data_directory.join("packs").to_str().unwrap()));
    assert!(
        data_directory
            .write_file("packs/bad/pack.ron", "Pack(format: 1, titel: 3)")
            .run_cli(&["new", "packs/good"])
            .status
            .success()
    );
    app.activate_menu_rows(&["Look again"]);
    app.wait_until(|app| app.get_top_menu().rows[1].label != "good");
    let rows = app.get_top_menu().rows;
    assert!(rows[0].has_error && rows[0].help_text.contains("unknown field `titel`"));
    assert_eq!((rows[1].label.as_str(), rows[1].value.as_str()), ("My Pack", "Me"));
    app.activate_menu_rows(&["My Pack", "Start"]);
    app.set_score_and_lives(5, 3);
    app.tap_key(Escape);
    assert_eq!(
        app.get_resource::<ScoresFile>().iter_table_keys().map(|table| &table.pack_key).collect::<Vec<_>>(),
        ["good/My Pack"]
    );
}

#[test]
fn idle_title_starts_bot_demo_and_key_press_only_exits_it() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.set_frame_duration(Duration::from_millis(60));
    app.run_frames(500);
    assert!(app.game().players()[0].score > 0);
    app.tap_key(Enter);
    assert!(app.get_menu_title().unwrap().is_empty() && app.find_single::<GameSession>().is_none());
    assert_eq!(app.get_resource::<ScoresFile>().iter_table_keys().count(), 0);
}

#[test]
fn consecutive_demos_play_distinct_stages() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.set_frame_duration(Duration::from_millis(60));
    let mut played_stages = Vec::new();
    for _ in 0..5 {
        app.wait_until(|app| app.find_single::<GameSession>().is_none());
        app.wait_until(|app| app.find_single::<GameSession>().is_some());
        let stage = app.game().progress().stage_index;
        assert!(!played_stages.contains(&stage), "stage {stage} repeats one of {played_stages:?}");
        played_stages.push(stage);
    }
}

#[test]
fn entities_and_images_do_not_leak_without_audio_device() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let mut resource_counts = Vec::new();
    for _ in 0..3 {
        app.activate_menu_rows(&["Classic", "Start"]);
        let mut carve_count = 0;
        for frame in 0..400 {
            app.tap_key(if frame % 2 == 0 { Space } else { KeyD });
            carve_count += app
                .game()
                .presentation_events()
                .filter(|event| matches!(event, PresentationEvent::PositionalEffect(EffectKind::PixelsCarved, _)))
                .count();
        }
        assert!(carve_count > 0);
        app.tap_key(Escape);
        app.activate_menu_rows(&["Leave"]);
        app.run_frames(60);
        assert_eq!(app.get_resource::<Mixer>().list_active_sounds(), ["music-title"]);
        resource_counts.push((app.world().entities().count_spawned(), app.get_resource::<Assets<Image>>().len()));
    }
    assert!(
        resource_counts[2].0 <= resource_counts[0].0 + 256 && resource_counts[2].1 <= resource_counts[0].1 + 12,
        "{resource_counts:?}"
    );
}

#[test]
fn asset_load_error_reports_file_name_and_cause() {
    for (name, contents, expected_cause) in [
        ("interface/font.png", Some("junk"), "PNG"),
        ("interface/logo.png", None, "not found"),
        ("sounds/kill.wav", Some("junk"), "not a WAV"),
    ] {
        let assets_directory = TestDirectory::new();
        for file in vfs::open_built_in_assets().unwrap().files.iter().filter(|file| file.normalized_name != name) {
            assets_directory.write_file(&file.normalized_name, file.read(1 << 30).unwrap());
        }
        contents.into_iter().for_each(|contents| _ = assets_directory.write_file(name, contents));
        let app = TestApp::new(
            LaunchTarget::Title,
            TestDirectory::new().path(),
            &vfs::FileTree::from_directory(assets_directory.path()).unwrap(),
        );
        let message = app.get_resource::<FatalError>().message().unwrap();
        assert!(message.contains(name) && message.contains(expected_cause), "{message}");
    }
}
