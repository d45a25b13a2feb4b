//! Tests of seeking on the editor's timeline.

use crate::support::*;
use bevy::{input::ButtonState, prelude::*};
use polygon_invaders::{
    editor::{EditorState, PackReloader},
    rendering::{UI_SIZE, WindowLayout},
    ui::{DesignRequest, GameSession, TimelineLayout},
};

fn get_tick_and_state_hash(app: &TestApp) -> (u64, u64) {
    (app.current_tick(), app.game().compute_state_hash())
}

/// Creates a pack with a boss above the ship, which shoots the ship in its second phase.
fn create_two_phase_boss_pack() -> TestDirectory {
    TestDirectory::with_minimal_pack(
        r#"enemies: {"boss": (sprite: "block", boss: "Boss", phases: [(until: After(1)), (guns: ["drop"])])},
        guns: {"drop": (shot: "dot", every: 100, delay: 0)}"#,
        r#"(at: (192, 60), fade_in: 0, layout: Points([(enemy: "boss")])), (name: "late", start: After(3), layout: Points([(enemy: "block")]))"#,
    )
}

#[test]
fn recorded_death_persists_across_seeks_until_new_input_branches_timeline() {
    let (directory, data_directory) = (create_two_phase_boss_pack(), TestDirectory::new());
    let mut app =
        TestApp::launch_editor(DesignRequest { path: directory.path().into(), ..default() }, data_directory.path());
    app.type_text("pkk");
    let get_death_count = |app: &TestApp| app.game().players()[0].total_stats.deaths;
    let expected_state = get_tick_and_state_hash(&app);
    assert_eq!(get_death_count(&app), 1);
    app.type_text("jj");
    assert_eq!(get_death_count(&app), 0);
    app.type_text("ookkj");
    app.type_text(&"o".repeat(118));
    assert_eq!(get_tick_and_state_hash(&app), expected_state);

    let get_marker_labels = |app: &TestApp| {
        app.get_single::<EditorState>().markers().iter().map(|marker| marker.label.clone()).collect::<Vec<_>>()
    };
    assert_eq!(
        get_marker_labels(&app),
        ["group 1 spawns", "phase 2 begins", r#"lost to gun "drop" of "boss""#, "late spawns"]
    );
    app.type_text(",,");
    assert_eq!(get_death_count(&app), 0);
    app.type_text("o");
    assert_eq!(get_death_count(&app), 1);

    app.type_text(",,,.p");
    app.send_key_event(KeyCode::KeyD, "d", ButtonState::Pressed);
    app.run_frames(150);
    assert_eq!(get_marker_labels(&app), ["group 1 spawns", "phase 2 begins", "late spawns"]);
}

#[test]
fn scrubbing_timeline_gives_same_state_as_simulating_from_start() {
    let data_directory = TestDirectory::new();
    let request = DesignRequest {
        path: "campaign".into(),
        start_stage: Some(5),
        bot_seed: Some(3),
        pause_at_tick: Some(0),
        ..default()
    };
    let mut app = TestApp::launch_editor(request.clone(), data_directory.path());
    app.wait_for_timeline_simulation();
    let timeline_length_ticks = app.get_single::<EditorState>().timeline_length_ticks();
    assert!(timeline_length_ticks > 1300, "`timeline_length_ticks` must be long enough to use pre-simulated games");

    app.move_cursor_to_timeline_tick(timeline_length_ticks / 2);
    app.send_mouse_button_event(MouseButton::Left, ButtonState::Pressed);
    for tick in [timeline_length_ticks - 100, 1250, 1240, 700, 30, 1000] {
        app.move_cursor_to_timeline_tick(tick);
        app.update();
        let reference_app = TestApp::launch_editor(
            DesignRequest { pause_at_tick: Some(tick), ..request.clone() },
            data_directory.path(),
        );
        assert_eq!(get_tick_and_state_hash(&app), get_tick_and_state_hash(&reference_app));
    }
    app.send_mouse_button_event(MouseButton::Left, ButtonState::Released);
    app.move_cursor_to_timeline_tick(5);
    app.run_frames(3);
    assert_eq!(app.current_tick(), 1000);
}

#[test]
fn seeking_forward_reuses_current_game() {
    #[derive(Resource)]
    struct SameWorldMarker;
    let (directory, data_directory) = (create_two_phase_boss_pack(), TestDirectory::new());
    let mut app = TestApp::launch_editor(
        DesignRequest { path: directory.path().into(), pause_at_tick: Some(1), ..default() },
        data_directory.path(),
    );
    app.get_single_mut::<GameSession>().current_game_mut().world_mut().insert_resource(SameWorldMarker);
    app.type_text("kok");
    assert!(app.current_tick() == 242 && app.game().world().contains_resource::<SameWorldMarker>());
}

#[test]
fn invalid_pack_opens_in_editor_and_starts_after_fix() {
    let (directory, data_directory) = (create_two_phase_boss_pack(), TestDirectory::new());
    directory.write_file("waves/other.ron", directory.read_file("waves/wave.ron").replace("\"Wave\"", "\"Other\""));
    directory.replace_in_file("things.ron", "phases", "fases");
    let request = DesignRequest { path: directory.join("waves/other.ron"), pause_at_tick: Some(40), ..default() };
    let mut app = TestApp::launch_editor(request, data_directory.path());
    app.type_text("pkz");
    assert!(
        app.get_single::<PackReloader>().diagnostics.to_string().contains("fases")
            && app.find_single::<GameSession>().is_none()
    );
    app.tap_key(KeyCode::Escape);
    app.activate_menu_rows(&["Resume"]);
    directory.replace_in_file("things.ron", "fases", "phases");
    app.wait_until(|app| app.find_single::<GameSession>().is_some());
    assert_eq!((&*app.game().wave().name, app.current_tick()), ("Other", 40));
}

#[test]
fn editor_panels_do_not_overlap_field_or_hud_at_any_window_size() {
    let (directory, data_directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let mut app =
        TestApp::launch_editor(DesignRequest { path: directory.path().into(), ..default() }, data_directory.path());
    for error_count in [0, 1] {
        app.wait_until(|app| app.get_single::<PackReloader>().diagnostics.error_count() == error_count);
        for (width, height) in [(384.0, 256.0), (1280.0, 768.0), (700.0, 1200.0), (3840.0, 1080.0)] {
            app.get_single_mut::<Window>().resolution.set(width, height);
            app.run_frames(2);
            let (timeline_layout, layout) = (app.get_single::<TimelineLayout>(), app.get_resource::<WindowLayout>());
            for (space, size) in [(layout.field_space, layout.field_size), (layout.ui_space, UI_SIZE)] {
                let displayed_rect = timeline_layout
                    .coordinate_space
                    .to_local_rect(Rect::from_corners(space.to_window(Vec2::ZERO), space.to_window(size)));
                assert!(
                    [timeline_layout.sidebar_rect, timeline_layout.timeline_rect, timeline_layout.message_rect]
                        .iter()
                        .all(|panel| panel.intersect(displayed_rect).is_empty())
                );
                assert!(
                    displayed_rect.width() > timeline_layout.viewport_rect.width() * 0.75
                        || displayed_rect.height() > timeline_layout.viewport_rect.height() * 0.7
                );
            }
        }
        directory.write_file("more.ron", "(");
    }
}

#[test]
fn path_preview_covers_entire_long_path() {
    let path =
        r#"paths: {"long": (speed: 2, steps: [Wait(100), Line(100, 0), Arc(radius: 20, degrees: 90), To(10, 200)])}"#;
    let game = TestGame::new(
        TestDirectory::with_minimal_pack(
            path,
            r#"(layout: Points([(enemy: "block")]), motion: [Follow(path: "long")])"#,
        )
        .load_pack(),
    );
    let points = &game.compute_path_previews()[0].points;
    assert_eq!(points.last(), Some(&Vec2::new(10.0, 200.0)));
    assert!(points.windows(2).all(|pair| pair[0].distance(pair[1]) < 3.0));
}

#[test]
fn recorded_player_input_is_replayed_after_wave_loops() {
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack("", r#"(fade_in: 0, layout: Points([(enemy: "block")]))"#),
        TestDirectory::new(),
    );
    let mut app =
        TestApp::launch_editor(DesignRequest { path: directory.path().into(), ..default() }, data_directory.path());
    app.tap_key(KeyCode::Space);
    for expected_score in [10, 0, 10] {
        app.wait_until(|app| app.game().players()[0].score == expected_score);
    }
}
