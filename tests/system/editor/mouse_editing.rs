//! Tests of editing a pack with the mouse in the editor.

use std::fs;

use crate::support::*;
use bevy::{input::ButtonState, prelude::*};
use polygon_invaders::{
    collision::Pose,
    editor::{DragHandleKind, EditorState, PackReloader},
    game::Enemy,
    rendering::WindowLayout,
    ui::{DesignRequest, TimelineLayout},
};

const WAVE_FILE: &str = "waves/wave.ron";

fn open_paused_editor(directory: &TestDirectory, data_directory: &TestDirectory) -> TestApp {
    let mut app = TestApp::launch_editor(
        DesignRequest { path: directory.path().into(), pause_at_tick: Some(30), ..default() },
        data_directory.path(),
    );
    app.run_frames(2);
    app
}

fn begin_drag(app: &mut TestApp, button: MouseButton, start_position: Vec2, end_position: Vec2) {
    app.move_cursor_in_field(start_position);
    app.send_mouse_button_event(button, ButtonState::Pressed);
    app.move_cursor_in_field(end_position);
    app.wait_until(|app| !app.get_single::<PackReloader>().is_preview_pending);
}

fn release_left_button(app: &mut TestApp) {
    app.send_mouse_button_event(MouseButton::Left, ButtonState::Released);
    app.update();
}

fn drag_by_offset(app: &mut TestApp, start_position: Vec2, offset: Vec2) {
    begin_drag(app, MouseButton::Left, start_position, start_position + offset);
    release_left_button(app);
}

fn collect_enemy_positions(app: &TestApp, enemy_name: &str) -> Vec<Vec2> {
    let (game, mut positions) = (app.game(), Vec::new());
    game.for_each_entity::<(&Enemy, &Pose)>(|(enemy, pose)| {
        positions.extend((game.pack().enemies.get_name(enemy.kind) == enemy_name).then_some(pose.position));
    });
    positions
}

fn get_status_text(app: &TestApp) -> &str {
    app.get_single::<EditorState>().status_text()
}

const DRAG_OFFSET: Vec2 = Vec2::new(12.0, -20.0);

#[test]
fn drag_previews_edit_and_writes_file_only_on_release() {
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack(
            "",
            r#"(at: (100.5, /* y */ 200), layout: Ring(enemies: ["block"], count: 1, radius: 30))"#,
        ),
        TestDirectory::new(),
    );
    let (mut app, original_text) = (open_paused_editor(&directory, &data_directory), directory.read_file(WAVE_FILE));
    let start_position = collect_enemy_positions(&app, "block")[0];
    begin_drag(&mut app, MouseButton::Left, start_position, start_position + DRAG_OFFSET);
    assert_eq!(
        (collect_enemy_positions(&app, "block")[0], app.current_tick(), directory.read_file(WAVE_FILE)),
        (start_position + DRAG_OFFSET, 30, original_text.clone())
    );
    app.tap_key(KeyCode::Escape);
    release_left_button(&mut app);
    assert_eq!(
        (collect_enemy_positions(&app, "block")[0], app.get_menu_title(), directory.read_file(WAVE_FILE)),
        (start_position, None, original_text.clone())
    );

    drag_by_offset(&mut app, start_position, DRAG_OFFSET);
    let expected_text = original_text.replace("100.5, /* y */ 200", "112.5, /* y */ 180");
    assert_eq!(directory.read_file(WAVE_FILE), expected_text);
    app.type_text("z");
    assert_eq!(
        (collect_enemy_positions(&app, "block")[0], directory.read_file(WAVE_FILE)),
        (start_position, original_text)
    );
    app.send_key_event(KeyCode::ControlLeft, "", ButtonState::Pressed);
    app.type_text("y");
    assert_eq!(
        (collect_enemy_positions(&app, "block")[0], directory.read_file(WAVE_FILE)),
        (start_position + DRAG_OFFSET, expected_text)
    );
}

#[test]
fn mirrored_rotated_and_scaled_enemies_follow_pointer() {
    let definitions = r#"enemies: {
        "model": (sprite: "dot", parts: [(enemy: "block", at: (10, 0))]),
        "boss": (like: "model", scale: 4), "lone": (sprite: "block"),
    }"#;
    let groups = r#"(mirror: true, layout: Points([(enemy: "boss", angle: 90), (enemy: "lone", at: (60, -50))]), motion: [Spin(180)])"#;
    let (directory, data_directory) = (TestDirectory::with_minimal_pack(definitions, groups), TestDirectory::new());
    let mut app = open_paused_editor(&directory, &data_directory);
    for enemy_name in ["block", "lone"] {
        let start_position = collect_enemy_positions(&app, enemy_name)[0];
        drag_by_offset(&mut app, start_position, DRAG_OFFSET);
        assert!(
            collect_enemy_positions(&app, enemy_name)[0].distance(start_position + DRAG_OFFSET) < 0.01,
            "{enemy_name}"
        );
    }
    assert!(
        directory.read_file("things.ron").contains("at: (5, 3)")
            && directory.read_file(WAVE_FILE).contains("at: (40, -38)")
    );
    let start_position = app.game().collect_group_handles()[0].position;
    drag_by_offset(&mut app, start_position, DRAG_OFFSET);
    assert_eq!(app.game().collect_group_handles()[0].position, start_position + DRAG_OFFSET);
    assert!(
        directory.read_file(WAVE_FILE).contains("motion: [Spin(180)], at: (180, 159))"),
        "{}",
        directory.read_file(WAVE_FILE)
    );
}

#[test]
fn path_is_editable_through_mirrored_and_offscreen_handles() {
    let groups = r#"(layout: Points([(enemy: "block")]), entries: [(from: (40, 900), path: "in", mirror: true)])"#;
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack(
            r#"paths: {"in": (steps: [To(60, 200), Curve(via: (0, -90), to: (50, -90))])}"#,
            groups,
        ),
        TestDirectory::new(),
    );
    let mut app = open_paused_editor(&directory, &data_directory);
    app.type_text("y");
    let control_point = app.game().compute_path_previews()[0]
        .handles
        .iter()
        .find(|handle| handle.kind == DragHandleKind::CurveControlPoint)
        .unwrap()
        .position;
    drag_by_offset(&mut app, control_point, DRAG_OFFSET);
    assert!(directory.read_file("things.ron").contains("Curve(via: (-12, -110), to: (50, -90))"));
    let timeline_layout = app.get_single::<TimelineLayout>();
    let viewport_top_y = app
        .get_resource::<WindowLayout>()
        .field_space
        .to_local(timeline_layout.coordinate_space.to_window(timeline_layout.viewport_rect.max - 4.0))
        .y;
    drag_by_offset(&mut app, Vec2::new(344.0, viewport_top_y), DRAG_OFFSET);
    let entry_start = app.game().compute_path_previews()[0].handles[0].position;
    assert!(
        entry_start.distance(Vec2::new(344.0, viewport_top_y) + DRAG_OFFSET) < 1.5
            && directory.read_file(WAVE_FILE).contains("from: (28, 2"),
        "{entry_start}"
    );
}

#[test]
fn edit_preserves_comments_line_endings_and_encoding() {
    let text = "// Crème\nWave(\n\tname: \"Wave\",\n\tgroups: [(\n\t\t// Why\n\t\tlayout: Points([(enemy: \"block\", at: (-40, 0) )]), // é\n\t)],\n)";
    let expected_text = text.replace("(-40, 0)", "(-28, -20)").replace("[(\n", "[(\n\t\tat: (204, 159),\n");
    let encoders: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encoders {
        let (directory, data_directory) =
            (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
        let mut app = open_paused_editor(directory.write_file(WAVE_FILE, encode(text)), &data_directory);
        for start_position in
            [collect_enemy_positions(&app, "block")[0], app.game().collect_group_handles()[0].position]
        {
            drag_by_offset(&mut app, start_position, DRAG_OFFSET);
        }
        assert_eq!(fs::read(directory.join(WAVE_FILE)).unwrap(), encode(&expected_text));
        app.type_text("zz");
        assert_eq!(fs::read(directory.join(WAVE_FILE)).unwrap(), encode(text));
    }
}

#[test]
fn brush_stroke_changes_every_crossed_cell_as_one_undo_step() {
    let grid = r#"(at: (100, 200), mirror: true, layout: Grid(legend: {'b': "block", 'é': "anchor"}, rows: ["b  b", "b"], pitch: (20, 20)))"#;
    let (directory, data_directory) = (TestDirectory::with_minimal_pack("", grid), TestDirectory::new());
    let (mut app, original_text) = (open_paused_editor(&directory, &data_directory), directory.read_file(WAVE_FILE));
    let cell_centre = |column: f32, row: f32| Vec2::new(314.0 - 20.0 * column, 210.0 - 20.0 * row);
    let erase_row = |app: &mut TestApp, row| {
        begin_drag(app, MouseButton::Right, cell_centre(0.0, row), cell_centre(3.0, row));
        app.send_mouse_button_event(MouseButton::Right, ButtonState::Released);
        app.update();
    };
    app.type_text("ee");
    begin_drag(&mut app, MouseButton::Left, cell_centre(2.0, 0.0), cell_centre(2.0, 3.0));
    assert_eq!(collect_enemy_positions(&app, "anchor").len(), 2);
    release_left_button(&mut app);
    assert_eq!(directory.read_file(WAVE_FILE), original_text.replace(r#""b  b", "b""#, r#""b éb", "b.é""#));
    erase_row(&mut app, 0.0);
    assert!(directory.read_file(WAVE_FILE).contains(r#"". ..", "b.é""#));

    erase_row(&mut app, 1.0);
    assert!(get_status_text(&app).contains("no enemy in it") && directory.read_file(WAVE_FILE).contains("b.é"));
    app.type_text("zz");
    assert_eq!(directory.read_file(WAVE_FILE), original_text);
}

#[test]
fn externally_modified_file_is_not_overwritten() {
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack("", r#"(at: (100, 200), layout: Points([(enemy: "block")]))"#),
        TestDirectory::new(),
    );
    let mut app = open_paused_editor(&directory, &data_directory);
    let start_position = Vec2::new(100.0, 200.0);
    begin_drag(&mut app, MouseButton::Left, start_position, start_position + DRAG_OFFSET);
    let externally_edited_text = directory.replace_in_file(WAVE_FILE, "\"Wave\"", "\"Typed\"").read_file(WAVE_FILE);
    release_left_button(&mut app);
    assert!(get_status_text(&app).contains("has changed on disk"));
    assert_eq!((directory.read_file(WAVE_FILE), &*app.game().wave().name), (externally_edited_text, "Typed"));

    drag_by_offset(&mut app, start_position, DRAG_OFFSET);
    let externally_edited_text = directory.replace_in_file(WAVE_FILE, "Typed", "Again").read_file(WAVE_FILE);
    app.type_text("z");
    assert!(
        get_status_text(&app).contains("Cannot undo")
            && externally_edited_text.contains("(112, 180)")
            && directory.read_file(WAVE_FILE) == externally_edited_text
    );
    drag_by_offset(&mut app, start_position + DRAG_OFFSET, DRAG_OFFSET);
    app.type_text("z");
    assert_eq!(directory.read_file(WAVE_FILE), externally_edited_text);
    app.type_text("z");
    directory.replace_in_file(WAVE_FILE, "Again", "Typed");
    app.type_text("z");
    assert!(directory.read_file(WAVE_FILE).contains("(100, 200)"), "a refused undo must stay in the history");
}

#[test]
fn rejected_edit_shows_reason_in_status_message() {
    let group = r#"(at: (100, Difficulty(easy: 210, normal: 200, hard: 190)), layout: Points([(enemy: "block")]))"#;
    let (directory, data_directory) = (TestDirectory::with_minimal_pack("", group), TestDirectory::new());
    let start_position = Vec2::new(100.0, 200.0);
    directory.run_cli(&["share", ".", "it.zip"]);
    let request = DesignRequest { path: directory.join("it.zip"), pause_at_tick: Some(1), ..default() };
    let mut zip_app = TestApp::launch_editor(request, data_directory.path());
    zip_app.run_frames(2);
    drag_by_offset(&mut zip_app, start_position, DRAG_OFFSET);
    assert!(get_status_text(&zip_app).contains("This pack cannot be written"));

    let mut app = open_paused_editor(&directory, &data_directory);
    drag_by_offset(&mut app, start_position, DRAG_OFFSET);
    assert!(
        get_status_text(&app).contains("Its y is a table")
            && directory.read_file(WAVE_FILE).contains("(112, Difficulty(easy: 210, normal: 200,")
    );

    let mut permissions = fs::metadata(directory.join(WAVE_FILE)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(directory.join(WAVE_FILE), permissions).unwrap();
    drag_by_offset(&mut app, start_position + Vec2::X * 12.0, DRAG_OFFSET);
    assert!(
        get_status_text(&app).contains("waves/wave.ron cannot be written")
            && directory.read_file(WAVE_FILE).contains("(112, ")
    );
    app.type_text("p");
    drag_by_offset(&mut app, start_position + Vec2::X * 12.0, DRAG_OFFSET);
    assert!(get_status_text(&app).contains("Pause"));
}

#[test]
fn picked_entity_label_includes_definition_file_and_line() {
    let mut game = TestGame::new(TestDirectory::with_starter_pack().load_pack());
    game.wait_until(|game| !game.collect_shot_states("pellet").is_empty());
    game.run_idle_ticks(25);
    let pick_labels = |position| game.pick_entity(position, 2.0).map(|pick_result| pick_result.labels.join(", "));
    assert_eq!(
        pick_labels(game.get_position(game.find_first_enemy("kite"))).unwrap(),
        r#"enemy "kite" definitions.ron:9, in group 1 waves/first.ron:5"#
    );
    let shot_labels = pick_labels(game.collect_shot_states("pellet").last().unwrap().0).unwrap();
    assert!(
        shot_labels.starts_with("gun") && shot_labels.ends_with(r#"shot "pellet" definitions.ron:19"#),
        "{shot_labels}"
    );
    assert_eq!(
        (pick_labels(game.ship_position()).as_deref(), pick_labels(Vec2::new(5.0, 100.0))),
        (Some("ship pack.ron:8"), None)
    );
}

#[test]
fn arc_drag_accumulates_past_180_degrees_and_ignores_other_buttons() {
    let groups = r#"(at: None, layout: Points([(enemy: "block")]), dives: [(every: 99, path: "loop")])"#;
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack(r#"paths: {"loop": (steps: [Arc(radius: 40, degrees: 450)])}"#, groups),
        TestDirectory::new(),
    );
    let mut app = open_paused_editor(&directory, &data_directory);
    app.type_text("y");
    let [end, centre] = [0, 1].map(|index| app.game().compute_path_previews()[0].handles[index].position);
    begin_drag(&mut app, MouseButton::Left, end, end);
    for degrees in [100.0, 200.0, 250.0] {
        app.send_mouse_button_event(MouseButton::Right, ButtonState::Pressed);
        app.send_mouse_button_event(MouseButton::Right, ButtonState::Released);
        app.move_cursor_in_field(centre + Rot2::degrees(degrees) * (end - centre));
    }
    release_left_button(&mut app);
    assert!(directory.read_file("things.ron").contains("degrees: 700"), "{}", directory.read_file("things.ron"));
    drag_by_offset(&mut app, Vec2::new(192.0, 179.0), DRAG_OFFSET);
    assert!(directory.read_file(WAVE_FILE).contains("(at: (204, 159), layout"));
}

#[test]
fn dragging_one_of_two_parts_with_the_same_position_rewrites_that_part() {
    let parts = r#"[(enemy: "arm"), (enemy: "arm", angle: 180)]"#;
    let definitions = format!(r#"enemies: {{"hub": (sprite: "dot", parts: {parts}), "arm": (sprite: "arm")}}"#);
    let (directory, data_directory) = (
        TestDirectory::with_minimal_pack(
            &definitions,
            r#"(at: (192, 150), fade_in: 0, layout: Points([(enemy: "hub")]))"#,
        ),
        TestDirectory::new(),
    );
    directory.write_sprite("arm", &["................########"; 4]);
    let mut app = open_paused_editor(&directory, &data_directory);
    drag_by_offset(&mut app, Vec2::new(184.0, 150.0), Vec2::new(0.0, -20.0));
    let expected_text = directory.read_file("things.ron");
    assert!(
        expected_text.contains(r#"[(enemy: "arm"), ("#) && expected_text.contains("at: (0, -20)"),
        "{expected_text}"
    );
}
