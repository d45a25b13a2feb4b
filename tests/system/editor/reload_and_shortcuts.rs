//! Tests of the editor's keyboard shortcuts, and of reloading when files change on disk.

use std::fs;

use crate::support::*;
use bevy::{input::ButtonState, prelude::*, window::WindowFocused};
use polygon_invaders::{editor::PackReloader, game::Enemy, ui::DesignRequest};

fn open_editor(path: &std::path::Path, data_directory: &TestDirectory) -> TestApp {
    TestApp::launch_editor(DesignRequest { path: path.into(), ..default() }, data_directory.path())
}

fn get_wave_name(app: &TestApp) -> String {
    app.game().pack().get_stage_wave(app.game().progress().stage_index).name.to_string()
}

#[test]
fn reload_preserves_tick_and_invalid_pack_keeps_last_valid_version_running() {
    let (directory, data_directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let mut app = open_editor(directory.path(), &data_directory);
    app.send_key_event(KeyCode::KeyD, "d", ButtonState::Pressed);
    app.send_key_event(KeyCode::Space, "", ButtonState::Pressed);
    app.run_frames(50);
    app.type_text("p");
    let tick_and_hash = (app.current_tick(), app.game().compute_state_hash());

    directory.write_file("waves/first.tmp", directory.read_file("waves/first.ron").replace("First Contact", "Renamed"));
    fs::rename(directory.join("waves/first.tmp"), directory.join("waves/first.ron")).unwrap();
    app.wait_until(|app| get_wave_name(app) == "Renamed");
    assert_eq!((app.current_tick(), app.game().compute_state_hash()), tick_and_hash);

    fs::remove_file(directory.join("sprites/kite.png")).unwrap();
    app.wait_until(|app| app.get_single::<PackReloader>().diagnostics.to_string().contains("unknown sprite `kite`"));
    app.type_text("o");
    assert_eq!(app.current_tick(), tick_and_hash.0 + 1);

    directory
        .write_sprite("kite", &["###############"; 17])
        .write_file("waves/added.ron", directory.read_file("waves/first.ron").replace("Renamed", "Added"));
    app.wait_until(|app| app.game().pack().stages.len() == 2);
    app.type_text("n");
    assert_eq!(
        (get_wave_name(&app).as_str(), app.get_single::<PackReloader>().diagnostics.error_count()),
        ("Added", 0)
    );
}

#[test]
fn file_changes_are_detected_after_pack_directory_is_replaced() {
    let (directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    directory.run_cli(&["new", "pack"]);
    let mut app = open_editor(&directory.join("pack"), &data_directory);
    fs::rename(directory.join("pack"), directory.join("old")).unwrap();
    directory.run_cli(&["new", "pack"]);
    for (old_name, new_name) in [("First Contact", "Second"), ("Second", "Third")] {
        directory.replace_in_file("pack/waves/first.ron", old_name, new_name);
        app.wait_until(|app| get_wave_name(app) == new_name);
    }
}

// Other platforms may deliver the file events from creating the pack late.
#[cfg(target_os = "linux")]
#[test]
fn write_in_hidden_directory_does_not_trigger_reload() {
    let (directory, data_directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let mut app = open_editor(directory.write_file(".git/index", "old").path(), &data_directory);
    let pack = app.game().pack().clone();
    directory.write_file(".git/index", "new");
    std::thread::sleep(std::time::Duration::from_millis(500));
    app.run_frames(2);
    assert!(std::sync::Arc::ptr_eq(&pack, app.game().pack()), "the pack must not be reloaded");
}

#[test]
fn seeking_backward_then_forward_restores_same_state_hash() {
    let data_directory = TestDirectory::new();
    let mut app = open_editor("campaign".as_ref(), &data_directory);
    app.type_text("it");
    app.run_frames(200);
    app.type_text("g");
    app.run_frames(100);
    app.type_text("p");
    let tick_and_hash = (app.current_tick(), app.game().compute_state_hash());
    assert!(app.game().players()[0].score > 0, "the bot must have scored");
    app.type_text("jj");
    assert_eq!(app.current_tick(), tick_and_hash.0 - 240);
    app.type_text("kk");
    assert_eq!((app.current_tick(), app.game().compute_state_hash()), tick_and_hash);
    app.type_text("r");
    assert_eq!(app.current_tick(), 1);
}

#[test]
fn shortcuts_apply_and_focus_loss_does_not_pause_and_no_score_is_saved() {
    let data_directory = TestDirectory::new();
    let mut app = open_editor("campaign".as_ref(), &data_directory);
    for (keys, expected_ticks) in [("v", 40), ("cc", 10), ("vyu", 20)] {
        app.type_text(keys);
        let start_tick = app.current_tick();
        app.run_frames(20);
        assert!((app.current_tick() - start_tick).abs_diff(expected_ticks) <= 1, "{keys}");
    }
    app.type_text("bfi");
    assert_eq!(app.game().progress().stage_index, 27);
    // The boss spawns after the wave's name banner.
    app.run_frames(150);
    let mut boss_phases = Vec::new();
    app.game().for_each_entity::<&Enemy>(|enemy| {
        boss_phases.extend(app.game().pack().enemies[enemy.kind].boss.as_ref().map(|_| enemy.phase_index))
    });
    assert_eq!(boss_phases, [1]);

    let (window, lives) = (app.get_window().0, app.game().players()[0].lives);
    [true, false].into_iter().for_each(|focused| app.send_message(WindowFocused { window, focused }));
    app.inject_hit_on_ship();
    assert_eq!((app.get_menu_title(), app.game().players()[0].lives), (None, lives));
    app.type_text("t");
    app.run_frames(600);
    app.tap_key(KeyCode::Escape);
    app.activate_menu_rows(&["Quit"]);
    assert!(!data_directory.join("scores.ron").exists());
}

#[test]
fn add_part_shortcut_adds_each_part_then_removes_all() {
    let data_directory = TestDirectory::new();
    let mut app = open_editor("campaign".as_ref(), &data_directory);
    for (press_count, expected_part_count) in [(1, 1), (2, 3), (app.game().pack().ship.parts.len() - 2, 0)] {
        app.type_text(&"m".repeat(press_count));
        assert_eq!(app.game().players()[0].loadout.len(), expected_part_count);
    }
}

#[test]
fn cutter_pressed_during_a_pause_fires_on_the_next_step() {
    let data_directory = TestDirectory::new();
    let mut app = open_editor("campaign".as_ref(), &data_directory);
    app.type_text("p");
    app.tap_key_with_text(KeyCode::KeyW, "w");
    app.run_frames(5);
    assert_eq!(app.game().players()[0].cutter_charge, 1.0);
    app.type_text("o");
    assert_eq!(app.game().players()[0].cutter_charge, 0.0);
}

#[test]
fn tool_letter_that_a_layout_puts_on_a_ship_key_runs_the_tool_and_not_the_ship() {
    let data_directory = TestDirectory::new();
    let mut app = open_editor("campaign".as_ref(), &data_directory);
    app.run_frames(5);
    // AZERTY has Z on the cutter's key, and Dvorak has E on the key that steers right.
    app.tap_key_with_text(KeyCode::KeyW, "z");
    let start_x = app.get_ship_x(0);
    app.tap_key_with_text(KeyCode::KeyD, "e");
    let paused_tick = app.current_tick();
    app.run_frames(5);
    assert_eq!(app.current_tick(), paused_tick, "selecting a brush must pause");
    app.type_text("o");
    assert_eq!((app.get_ship_x(0), app.game().players()[0].cutter_charge), (start_x, 1.0));
}
