//! Settings and scores survive migration, corruption, write errors, crashes and concurrent instances.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::{GameSetup, WaveSequence},
    input::{InputAction, InputBindings, InputDevice, PhysicalInput},
    pack::{self, Difficulty, PackSource},
    persistence::{
        CalendarDate, DataDirectory, GameMode, HighScoreEntry, LEGACY_CAMPAIGN_PACK_KEY, Medal, Notifications,
        PracticeKey, PracticeResult, ScoreTableKey, ScoresFile, Settings,
    },
};

/// The current stage indices of the 14 waves that the fixtures had reached. The gaps are bonus stages added later.
const LEGACY_REACHED_STAGES: [usize; 14] = [0, 1, 2, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15];

fn create_classic_table_key() -> ScoreTableKey {
    ScoreTableKey {
        pack_key: "classic".into(),
        mode: GameMode::Standard,
        difficulty: Difficulty::Normal,
        player_count: 1,
    }
}

fn open_scores_file(data_directory: &TestDirectory) -> ScoresFile {
    ScoresFile::open(DataDirectory(data_directory.path().into()), &mut Notifications::default())
}

/// Saves `score`, and returns the resulting notifications.
fn save_score(scores_file: &mut ScoresFile, score: u64) -> String {
    let entry = HighScoreEntry {
        id: score,
        initials: "A\"É".into(),
        score,
        date: "2027-01-02".into(),
        last_wave_number: 1,
        accuracy: 50.into(),
        min_game_speed: 100.into(),
    };
    let mut notifications = Notifications::default();
    scores_file.submit_high_score(&create_classic_table_key(), entry);
    scores_file.flush_changes(&mut notifications);
    notifications.concat()
}

fn list_scores(scores_file: &ScoresFile) -> Vec<u64> {
    scores_file.get_table_entries(&create_classic_table_key()).iter().map(|entry| entry.score).collect()
}

#[test]
fn format_1_files_load_all_fields() {
    let data_directory = TestDirectory::new();
    data_directory
        .write_file("settings.ron", include_str!("../../fixtures/saves-1/settings.ron"))
        .write_file("scores.ron", include_str!("../../fixtures/saves-1/scores.ron"));
    let app = TestApp::launch_title_screen(data_directory.path());
    let (settings, bindings, scores_file) =
        (app.get_resource::<Settings>(), app.get_resource::<InputBindings>(), app.get_resource::<ScoresFile>());
    assert_eq!(app.get_resource::<Notifications>().0, [""; 0]);
    assert_eq!(
        [settings.master_volume, settings.music_volume, settings.effects_volume],
        [60.into(), 30.into(), 90.into()]
    );
    assert!(
        !settings.shake
            && !settings.flashes
            && !settings.contact_replay
            && settings.hold_to_fire
            && !settings.vsync
            && settings.fullscreen
    );
    assert_eq!(
        (settings.game_speed, settings.window_size, settings.difficulty),
        (70.into(), (800, 600), Difficulty::Hard)
    );
    assert_eq!(settings.initials, ["ZOË", "B-2"]);
    assert_eq!(
        [InputDevice::Keyboard, InputDevice::Gamepad].map(|device| bindings.format_input_label(bindings.get_binding(
            0,
            InputAction::Left,
            device
        ))),
        ["Q", "West"]
    );
    let expected = HighScoreEntry {
        id: 7,
        initials: "ZOË".into(),
        score: 12_340,
        date: "2027-01-02".into(),
        last_wave_number: 9,
        accuracy: 61.into(),
        min_game_speed: 70.into(),
    };
    assert_eq!(
        (&scores_file.get_table_entries(&create_classic_table_key())[0], list_scores(scores_file)),
        (&expected, vec![12_340, 990])
    );
    assert_eq!(
        scores_file
            .get_table_entries(&ScoreTableKey {
                pack_key: "mine/My Pack".into(),
                mode: GameMode::Endless,
                difficulty: Difficulty::Easy,
                player_count: 2
            })
            .len(),
        1
    );
    assert_eq!(scores_file.collect_reached_stages("campaign", &load_built_in_pack("campaign")), LEGACY_REACHED_STAGES);
}

#[test]
fn formats_1_and_2_load_identically_and_are_saved_in_current_format() {
    let [format_1, format_2] = [(); 2].map(|()| TestDirectory::new());
    format_1.write_file("settings.ron", include_str!("../../fixtures/saves-1/settings.ron"));
    format_1.write_file("scores.ron", include_str!("../../fixtures/saves-1/scores.ron"));
    format_2.write_file("settings.ron", include_str!("../../fixtures/saves-2/settings.ron"));
    format_2.write_file("scores.ron", include_str!("../../fixtures/saves-2/scores.ron"));
    TestApp::launch_title_screen(format_1.path()).activate_menu_rows(&["Settings", "Shake", "Shake"]);
    for data_directory in [&format_1, &format_2] {
        TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path()).update();
    }
    assert!(
        format_1.read_file("settings.ron").contains("format: 3")
            && format_1.read_file("scores.ron").contains("format: 4")
    );

    let [format_1, format_2] =
        [format_1, format_2].map(|data_directory| TestApp::launch_title_screen(data_directory.path()));
    assert!(format_1.get_resource::<Notifications>().is_empty() && format_2.get_resource::<Notifications>().is_empty());
    assert_eq!(format_1.get_resource::<Settings>(), format_2.get_resource::<Settings>());
    assert_eq!(**format_1.get_resource::<ScoresFile>(), **format_2.get_resource::<ScoresFile>());
    assert_eq!(
        format_2.get_resource::<ScoresFile>().collect_reached_stages("campaign", &load_built_in_pack("campaign")),
        LEGACY_REACHED_STAGES
    );
    assert_eq!(
        format_2.get_resource::<InputBindings>().get_binding(0, InputAction::Left, InputDevice::Gamepad),
        PhysicalInput::GamepadButton(GamepadButton::West)
    );
}

#[test]
fn legacy_campaign_scores_are_listed_in_separate_tables() {
    for fixture in
        [include_str!("../../fixtures/saves-1/scores.ron"), include_str!("../../fixtures/saves-2/scores.ron")]
    {
        let data_directory = TestDirectory::new();
        data_directory.write_file("scores.ron", fixture.replace("classic", "campaign"));
        // After the file is written in the current format, new campaign scores are not migrated to the legacy tables.
        let mut app = TestApp::launch_game("campaign".as_ref(), GameSetup::default(), data_directory.path());
        app.set_score_and_lives(777, 3);
        app.update();
        drop(app);

        let mut app = TestApp::launch_title_screen(data_directory.path());
        app.activate_menu_rows(&["High scores"]);
        assert!(app.get_menu_text().contains("777") && !app.get_menu_text().contains("12340"));
        let is_found = (0..9).any(|_| {
            app.activate_menu_rows(&["Pack"]);
            app.get_top_menu().rows[app.find_row_index("Pack")].value == LEGACY_CAMPAIGN_PACK_KEY
        });
        assert!(is_found && app.get_menu_text().contains("12340") && !app.get_menu_text().contains("777"));
    }
}

#[test]
fn migrated_cutter_binding_does_not_conflict_with_existing_bindings() {
    let data_directory = TestDirectory::new();
    data_directory
        .write_file("settings.ron", "(format: 2, bindings: (player_1: (keys: (fire: KeyW), buttons: (left: West))))");
    let app = TestApp::launch_title_screen(data_directory.path());
    let get_controls = |action| {
        [InputDevice::Keyboard, InputDevice::Gamepad]
            .map(|device| app.get_resource::<InputBindings>().get_binding(0, action, device))
    };
    assert_eq!(get_controls(InputAction::Fire)[0], PhysicalInput::Key(KeyCode::KeyW));
    assert_eq!(get_controls(InputAction::Left)[1], PhysicalInput::GamepadButton(GamepadButton::West));
    assert!(
        get_controls(InputAction::Cutter)[0] != get_controls(InputAction::Fire)[0]
            && get_controls(InputAction::Cutter)[1] != get_controls(InputAction::Left)[1]
    );
}

#[test]
fn format_3_files_load_all_fields() {
    let data_directory = TestDirectory::new();
    data_directory.write_file("settings.ron", include_str!("../../fixtures/saves-3/settings.ron"));
    data_directory.write_file("scores.ron", include_str!("../../fixtures/saves-3/scores.ron"));
    let mut app = TestApp::launch_title_screen(data_directory.path());
    assert!(app.get_resource::<Notifications>().is_empty());
    assert_eq!(
        app.get_resource::<InputBindings>().get_binding(0, InputAction::Cutter, InputDevice::Keyboard),
        PhysicalInput::Key(KeyCode::KeyE)
    );
    let scores_file = app.get_resource::<ScoresFile>();
    assert_eq!(list_scores(scores_file), [12_340]);
    assert_eq!(
        scores_file
            .get_table_entries(&ScoreTableKey {
                mode: GameMode::Daily(CalendarDate(2027, 1, 2)),
                ..create_classic_table_key()
            })
            .len(),
        1
    );
    let practice_key = PracticeKey::new("campaign", &load_built_in_pack("campaign"), 0, &GameSetup::default());
    assert_eq!(
        scores_file.get_best_practice_result(&practice_key),
        Some(PracticeResult { score: 4200, medal: Medal::Silver })
    );

    app.activate_menu_rows(&["Campaign", "Continue"]);
    app.update();
    let (game, player) = (app.game(), &app.game().players()[0]);
    assert_eq!((&*game.wave().name, game.setup().seed), ("Slipstream", 99));
    assert_eq!((player.score, player.lives, player.cutter_charge, player.loadout.len()), (15_000, 2, 1.5, 2));
    assert_eq!(player.total_stats.feats.sever, 6);
}

#[test]
fn current_format_scores_and_pack_keys_load_all_fields() {
    let data_directory = TestDirectory::new();
    data_directory.write_file("scores.ron", include_str!("../../fixtures/saves-4/scores.ron"));
    data_directory.write_file("pack-keys.ron", include_str!("../../fixtures/saves-4/pack-keys.ron"));
    for name in ["my-pack", "my-pack 2"] {
        data_directory.run_cli(&["new", "my-pack"]);
        data_directory.write_file("packs/.keep", "").run_cli(&["share", "my-pack", &format!("packs/{name}.zip")]);
    }
    let source = PackSource::open(&data_directory.join("packs/my-pack.zip")).unwrap();
    let pack_key = DataDirectory(data_directory.path().into())
        .resolve_pack_key(&source, &pack::load_and_validate_pack(&source).unwrap().pack);
    assert_eq!(pack_key, "my-pack/My Pack (2)");

    let mut app = TestApp::launch_title_screen(data_directory.path());
    assert!(app.get_resource::<Notifications>().is_empty());
    app.activate_menu_rows(&["Campaign", "Continue"]);
    app.update();
    let player_checkpoint = &app.game().checkpoint().players[0];
    assert_eq!((player_checkpoint.score, player_checkpoint.lives, player_checkpoint.parts.len()), (15_000, 2, 2));
    assert_eq!(
        (player_checkpoint.wave_deaths, player_checkpoint.wave_item_lives, player_checkpoint.peak_score),
        (1, 1, 16_500)
    );
}

#[test]
fn records_under_a_decomposed_or_dotted_key_merge_into_the_packs_table() {
    let data_directory = TestDirectory::new();
    let fixture = include_str!("../../fixtures/saves-3/scores.ron").replace("Daily((2027, 1, 2))", "Standard");
    let fixture = fixture.replacen("classic", "Cafe\u{301}/T", 1).replacen("classic", ".Caf\u{e9}/T", 1);
    data_directory.write_file("scores.ron", fixture.replace("campaign", "Cafe\u{301}/T"));
    let (scores_file, pack_key, pack) =
        (open_scores_file(&data_directory), "Caf\u{e9}/T", load_built_in_pack("campaign"));
    let records =
        scores_file.get_table_entries(&ScoreTableKey { pack_key: pack_key.into(), ..create_classic_table_key() });
    assert_eq!(records.iter().map(|entry| entry.score).collect::<Vec<_>>(), [12_340, 50]);
    assert_eq!(
        (scores_file.iter_saved_runs(pack_key).count(), scores_file.collect_reached_stages(pack_key, &pack).len()),
        (1, 3)
    );
    assert!(
        scores_file.get_best_practice_result(&PracticeKey::new(pack_key, &pack, 0, &GameSetup::default())).is_some()
    );
}

#[cfg(unix)]
#[test]
fn saving_writes_through_a_symbolic_link() {
    for initial_contents in [None, Some("(format: 3, tables: {})"), Some("damaged")] {
        let data_directory = TestDirectory::new();
        data_directory.write_file("dotfiles/.keep", "");
        if let Some(contents) = initial_contents {
            data_directory.write_file("dotfiles/scores.ron", contents);
        }
        for name in ["scores.ron", "settings.ron"] {
            std::os::unix::fs::symlink(format!("dotfiles/{name}"), data_directory.join(name)).unwrap();
        }
        save_score(&mut open_scores_file(&data_directory), 4321);
        TestApp::launch_title_screen(data_directory.path()).activate_menu_rows(&["Settings", "Shake"]);
        assert!(
            data_directory.join("scores.ron").is_symlink() && data_directory.join("settings.ron").is_symlink(),
            "{initial_contents:?}"
        );
        assert!(data_directory.read_file("dotfiles/scores.ron").contains("4321"));
        assert!(data_directory.read_file("dotfiles/settings.ron").contains("shake: false"));
    }
}

#[test]
fn invalid_setting_is_reported_and_other_settings_are_preserved() {
    let fixture = include_str!("../../fixtures/saves-2/settings.ron");
    let valid_settings = TestApp::launch_title_screen(TestDirectory::new().write_file("settings.ron", fixture).path())
        .get_resource::<Settings>()
        .clone();
    let default_settings = Settings::default();
    let with_default_music_volume = Settings { music_volume: default_settings.music_volume, ..valid_settings.clone() };
    let mut with_default_buttons = valid_settings.clone();
    // West is no longer bound, so the cutter also gets its default button.
    with_default_buttons.bindings.player_1.buttons = default_settings.bindings.player_1.buttons;
    let format_1_fixture = include_str!("../../fixtures/saves-1/settings.ron");
    for (fixture, old_text, new_text, expected_warning, expected) in [
        (fixture, "music_volume: 30", "music_volum: 10", "`music_volum` is not a setting", &with_default_music_volume),
        (fixture, "music_volume: 30", "music_volume: 0.3", "`music_volume: 0.3`", &with_default_music_volume),
        (fixture, "music_volume: 30", "music_volume: 30%", "line 4, `music_volume: 30%,`", &with_default_music_volume),
        (fixture, "music_volume: 30,", "music_volume: 30", "line 4, `music_volume: 30`", &with_default_music_volume),
        (
            fixture,
            "Hard",
            "hard",
            "`difficulty: hard`",
            &Settings { difficulty: default_settings.difficulty, ..valid_settings.clone() },
        ),
        (fixture, "West", "Wset", "`bindings.player_1.buttons.left: Wset`", &with_default_buttons),
        (format_1_fixture, "West", "Wset", "Wset", &with_default_buttons),
    ] {
        let (data_directory, edited_text) = (TestDirectory::new(), fixture.replacen(old_text, new_text, 1));
        let mut app = TestApp::launch_title_screen(data_directory.write_file("settings.ron", &edited_text).path());
        assert_eq!(app.get_resource::<Settings>(), expected, "{new_text}");
        assert!(
            app.get_resource::<Notifications>().concat().contains(expected_warning),
            "{:?}",
            app.get_resource::<Notifications>().0
        );
        // The file is unchanged until a setting changes. Then the original text is kept as a backup.
        assert_eq!(data_directory.read_file("settings.ron"), edited_text);
        app.activate_menu_rows(&["Settings", "Shake"]);
        drop(app);
        assert_eq!(data_directory.read_file("settings.ron.damaged-1"), edited_text);
    }
}

#[test]
fn action_missing_from_file_uses_default_binding() {
    let data_directory = TestDirectory::new();
    let app = TestApp::launch_title_screen(
        data_directory.write_file("settings.ron", "(format: 2, bindings: (player_2: (keys: (fire: KeyM))))").path(),
    );
    let mut expected = InputBindings::default();
    expected.set_binding(1, InputAction::Fire, PhysicalInput::Key(KeyCode::KeyM));
    assert_eq!((app.get_resource::<InputBindings>(), app.get_resource::<Notifications>().len()), (&expected, 0));
}

#[test]
fn reached_waves_are_tracked_by_name_when_pack_is_reordered() {
    let (directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let manifest = directory.read_file("pack.ron");
    let write_sector_order = |sectors: [(&str, [&str; 2]); 3]| {
        let sectors = sectors.map(|(name, waves)| format!("(name: {name:?}, waves: {waves:?}),")).concat();
        directory.write_file("pack.ron", manifest.replace(r#"(background: [], waves: ["wave"])"#, &sectors)).load_pack()
    };
    for name in ["a", "b", "c", "d", "e"] {
        directory.write_file(&format!("waves/{name}.ron"), directory.read_file("waves/wave.ron"));
    }
    let initial_sectors = [("One", ["a", "b"]), ("Two", ["c", "d"]), ("Three", ["a", "e"])];
    write_sector_order(initial_sectors);
    let play_from_stage = |stage_index| {
        TestApp::launch_game(
            directory.path(),
            GameSetup { wave_sequence: WaveSequence::StartingAt(stage_index), ..default() },
            data_directory.path(),
        )
        .update();
    };
    (0..=2).for_each(play_from_stage);

    let pack_key = format!("{}/Test", directory.path().file_name().unwrap().to_str().unwrap());
    let scores_file = open_scores_file(&data_directory);
    for (sectors, expected_reached_stages, expected_sector_start) in [
        (initial_sectors, &[0, 1, 2][..], 2),
        ([initial_sectors[0], initial_sectors[2], initial_sectors[1]], &[0, 1, 4], 4),
        ([initial_sectors[0], ("Two", ["e", "d"]), ("Three", ["c", "a"])], &[0, 1, 4], 0),
    ] {
        let pack = write_sector_order(sectors);
        assert_eq!(
            (
                &scores_file.collect_reached_stages(&pack_key, &pack)[..],
                scores_file.find_last_reached_sector_start(&pack_key, &pack)
            ),
            (expected_reached_stages, expected_sector_start)
        );
    }

    // Continuing from a sector that has moved later does not unlock the sectors that now precede it.
    let pack = write_sector_order([initial_sectors[0], initial_sectors[2], initial_sectors[1]]);
    play_from_stage(4);
    assert_eq!(open_scores_file(&data_directory).collect_reached_stages(&pack_key, &pack), [0, 1, 4]);
}

#[test]
fn score_is_saved_mid_wave_and_on_exit_without_final_frame() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    app.set_score_and_lives(100, 3);
    app.update();
    app.wait_for_saves();
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [100]);

    app.set_score_and_lives(200, 3);
    app.update();
    // Drop the resources without a last frame, as Cmd+Q on macOS does.
    app.world_mut().clear_all();
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [200]);
}

#[test]
fn frames_do_not_block_while_data_directory_is_locked() {
    let data_directory = TestDirectory::new();
    let lock_file = fs::File::create(data_directory.join(".lock")).unwrap();
    lock_file.lock().unwrap();
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    // Run long enough for the writer to block on the lock. A frame that also blocked would hang the test.
    for score in 1..=150 {
        app.set_score_and_lives(score, 3);
        app.tap_key(KeyCode::Escape);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(!data_directory.join("scores.ron").exists());
    drop(lock_file);
    app.wait_for_saves();
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [150]);
}

#[test]
fn score_table_retains_top_ten_entries() {
    let data_directory = TestDirectory::new();
    [5, 1, 12, 9, 3, 7, 11, 2, 8, 10, 4, 6]
        .iter()
        .for_each(|&score| _ = save_score(&mut open_scores_file(&data_directory), score));
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
}

#[test]
fn corrupt_file_is_backed_up_and_game_starts() {
    let data_directory = TestDirectory::new();
    for (backup_number, corrupt_bytes) in [(1, &b"(format: 1, tables: {"[..]), (2, &[0, 255, 7]), (3, b"")] {
        let app = TestApp::launch_title_screen(
            data_directory.write_file("scores.ron", corrupt_bytes).write_file("settings.ron", corrupt_bytes).path(),
        );
        assert_eq!(app.get_menu_title().unwrap(), "");
        for name in ["scores", "settings"].map(|file| format!("{file}.ron.damaged-{backup_number}")) {
            assert_eq!(fs::read(data_directory.join(&name)).unwrap(), corrupt_bytes);
            assert!(app.get_resource::<Notifications>().concat().contains(&name));
        }
    }
}

#[test]
fn file_corrupted_or_deleted_mid_game_is_rewritten_from_memory() {
    let data_directory = TestDirectory::new();
    let mut scores_file = open_scores_file(&data_directory);
    save_score(&mut scores_file, 1);
    data_directory.write_file("scores.ron", "junk");
    save_score(&mut scores_file, 2);
    fs::remove_file(data_directory.join("scores.ron")).unwrap();
    save_score(&mut scores_file, 3);
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [3, 2, 1]);
}

#[test]
fn failed_settings_write_is_retried_with_next_change() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.write_file("settings.ron.new/in-the-way", "").path());
    app.activate_menu_rows(&["Settings", "Shake"]);
    app.wait_until(|app| app.get_resource::<Notifications>().concat().contains("Cannot save"));
    fs::remove_dir_all(data_directory.join("settings.ron.new")).unwrap();
    data_directory.write_file("settings.ron", "(format: 1)");
    app.activate_menu_rows(&["Flashes"]);
    app.wait_for_saves();
    assert_eq!(
        *TestApp::launch_title_screen(data_directory.path()).get_resource::<Settings>(),
        Settings { shake: false, flashes: false, ..default() }
    );
}

#[test]
fn file_with_newer_format_version_is_not_overwritten() {
    const NEWER_FORMAT_CONTENTS: &str = "(format: 5, medals: [Gold(3)])";
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(
        data_directory
            .write_file("scores.ron", NEWER_FORMAT_CONTENTS)
            .write_file("settings.ron", NEWER_FORMAT_CONTENTS)
            .path(),
    );
    app.activate_menu_rows(&["Settings", "Shake"]);
    app.wait_until(|app| app.get_resource::<Notifications>().concat().contains("Cannot save"));
    assert!(
        app.get_resource::<Notifications>().concat().contains("newer version")
            && save_score(&mut open_scores_file(&data_directory), 5).contains("newer version")
    );
    assert_eq!(
        [data_directory.read_file("scores.ron"), data_directory.read_file("settings.ron")],
        [NEWER_FORMAT_CONTENTS; 2]
    );
}

#[test]
fn utf16_settings_with_comments_and_out_of_range_values_are_loaded() {
    let data_directory = TestDirectory::new();
    let text = "\u{feff}// mine\r\n(format: 1,\tmaster_volume: 250, game_speed: 0)";
    let app = TestApp::launch_title_screen(
        data_directory
            .write_file("settings.ron", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
            .path(),
    );
    assert_eq!(
        *app.get_resource::<Settings>(),
        Settings { master_volume: 100.into(), game_speed: 50.into(), ..default() }
    );
}

#[cfg(target_os = "linux")]
#[test]
fn full_disk_notifies_and_preserves_old_file_and_pending_changes() {
    let data_directory = TestDirectory::new();
    let mut scores_file = open_scores_file(&data_directory);
    save_score(&mut scores_file, 1);
    std::os::unix::fs::symlink("/dev/full", data_directory.join("scores.ron.new")).unwrap();
    assert!(save_score(&mut scores_file, 2).contains("No space left"));
    assert_eq!((list_scores(&scores_file), list_scores(&open_scores_file(&data_directory))), (vec![2, 1], vec![1]));
    save_score(&mut scores_file, 3);
    assert_eq!(list_scores(&open_scores_file(&data_directory)), [3, 2, 1]);
}

#[test]
fn unwritable_data_directory_notifies_and_game_continues() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game(
        "classic".as_ref(),
        GameSetup::default(),
        &data_directory.write_file("file", "").join("file/data"),
    );
    app.world_mut().resource_mut::<Notifications>().clear();
    app.world_mut().resource_mut::<Settings>().shake = false;
    app.run_frames(60);
    assert_eq!(app.current_tick(), 60);
    app.wait_until(|app| app.get_resource::<Notifications>().concat().contains("Cannot save settings.ron"));
}

#[test]
fn concurrent_instances_merge_scores_and_settings() {
    let data_directory = TestDirectory::new();
    std::thread::scope(|scope| {
        for (mut scores_file, first_score) in
            [(open_scores_file(&data_directory), 1), (open_scores_file(&data_directory), 6)]
        {
            scope.spawn(move || {
                (first_score..first_score + 5).for_each(|score| _ = save_score(&mut scores_file, score))
            });
        }
    });
    assert_eq!(list_scores(&open_scores_file(&data_directory)).len(), 10);

    for (mut app, row_label) in [
        (TestApp::launch_title_screen(data_directory.path()), "Shake"),
        (TestApp::launch_title_screen(data_directory.path()), "Flashes"),
    ] {
        app.activate_menu_rows(&["Settings", row_label]);
        app.wait_for_saves();
    }
    assert_eq!(
        *TestApp::launch_title_screen(data_directory.path()).get_resource::<Settings>(),
        Settings { shake: false, flashes: false, ..default() }
    );
}

/// The test binary spawns itself as the saving process. `SAVE_KILLS` sets the number of times that it is killed.
#[test]
fn a_process_killed_while_saving_preserves_completed_saves() {
    if let Some(directory) = std::env::var_os("SAVE_UNTIL_KILLED") {
        let mut scores_file = ScoresFile::open(DataDirectory(directory.into()), &mut Notifications::default());
        for score in (list_scores(&scores_file).first().unwrap_or(&0) + 1..).take(10_000) {
            assert_eq!(save_score(&mut scores_file, score), "");
            eprintln!("{score}");
        }
        return;
    }
    let data_directory = TestDirectory::new();
    for kill_index in 0..std::env::var("SAVE_KILLS").map_or(25, |kill_count| kill_count.parse().unwrap()) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_process_killed_while_saving", "--nocapture"]).env("SAVE_UNTIL_KILLED", data_directory.path());
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut saved_scores =
            BufReader::new(child.stderr.take().unwrap()).lines().map(|line| line.unwrap().parse::<u64>().unwrap());
        let first_saved_score = saved_scores.next().unwrap();
        std::thread::sleep(std::time::Duration::from_micros(kill_index * 397 % 5000));
        child.kill().unwrap();
        child.wait().unwrap();
        let (last_saved_score, scores_on_disk) =
            (saved_scores.fold(first_saved_score, u64::max), list_scores(&open_scores_file(&data_directory)));
        assert!(
            scores_on_disk[0] >= last_saved_score
                && scores_on_disk.iter().copied().eq((1..=scores_on_disk[0]).rev().take(10)),
            "{last_saved_score} was saved, but the file has {scores_on_disk:?}"
        );
    }
}
