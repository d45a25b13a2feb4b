//! Tests of the output of `check` for tools, and of the checks that depend on what a wave can really contain.

use crate::support::*;
use serde_json::{Value, json};

#[test]
fn short_and_json_formats_give_each_diagnostic_with_its_position() {
    let directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
    directory
        .write_file("things.ron", "(\n    /* é */ weapons: {},\n    enemies: {\"a\": (sprite: \"dot\", hp: 3)},\n)");
    let (exit_code, stdout, _) = decode_output(directory.run_cli(&["check", "--format", "short", "."]));
    let lines: Vec<_> = stdout.lines().collect();
    assert_eq!((exit_code, lines.len()), (1, 2), "{stdout}");
    assert!(lines[0].contains("things.ron:2:13: error: unknown field `weapons`"), "{stdout}");
    assert!(lines[1].contains("things.ron:3:36: error: unknown field `hp`"), "{stdout}");

    let records: Value = serde_json::from_slice(&directory.run_cli(&["check", "--json", "."]).stdout).unwrap();
    let fields = ["line", "column", "end_line", "end_column", "severity"].map(|field| &records[0][field]);
    assert_eq!(json!(fields), json!([2, 13, 2, 20, "error"]));
}

#[test]
fn task_that_new_writes_runs_check_on_the_pack() {
    let directory = TestDirectory::with_starter_pack();
    let tasks: Value = serde_json::from_str(&directory.read_file(".vscode/tasks.json")).unwrap();
    let arguments: Vec<_> = tasks["tasks"][0]["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    assert_eq!(decode_output(directory.run_cli(&arguments)), (0, String::new(), String::new()));
    directory.replace_in_file("pack.ron", "title:", "titel:");
    assert!(decode_output(directory.run_cli(&arguments)).1.contains(": error: unknown field `titel`"));
}

#[test]
fn boss_condition_needs_a_boss_that_is_placed_or_spawned() {
    let definitions = r#"enemies: {"queen": (sprite: "block", boss: "Queen", health: 4), "egg": (sprite: "dot", on_death: ["hatch"])},
        guns: {"hatch": (spawn: (enemy: "queen"))}"#;
    let create_directory = |row: &str| {
        let groups = format!(
            r#"(fade_in: 0, layout: Grid(legend: {{'b': "block", 'q': "queen", 'e': "egg"}}, rows: ["{row}"])),
            (start: HealthBelow(0.9), at: (20, 200), layout: Points([(enemy: "anchor")]))"#
        );
        TestDirectory::with_minimal_pack(definitions, &groups)
    };
    assert!(create_directory("b").load_expecting_errors().contains("requires a boss"));
    let mut game = TestGame::new(create_directory("e").load_pack());
    for (enemy, expected_anchor_count) in [("egg", 0), ("queen", 1)] {
        game.run_idle_ticks(5);
        game.inject_hits_on_enemies(&[game.find_first_enemy(enemy)]);
        game.run_idle_ticks(5);
        assert_eq!(game.find_enemies(&["anchor"]).len(), expected_anchor_count);
    }
}

#[test]
fn path_that_parks_any_slot_out_of_reach_is_reported() {
    let definitions = r#"enemies: {"drifter": (sprite: "dot", phases: [(path: "park")])},
        paths: {"park": (steps: [Line(0, 60), Wait(3600)])}"#;
    for heights in [[0, 100], [100, 0]] {
        let points = heights.map(|y| format!(r#"(enemy: "drifter", at: (0, {y}))"#)).join(", ");
        let directory =
            TestDirectory::with_minimal_pack(definitions, &format!("(at: (100, 120), layout: Points([{points}]))"));
        assert!(directory.load_and_format_warnings().contains("takes it out of reach"), "{heights:?}");
    }
}

#[test]
fn designer_can_state_that_a_rectangle_is_intended() {
    for (definitions, has_warning) in [
        (r#"enemies: {"brick": (sprite: "tile")}"#, true),
        (r#"enemies: {"brick": (sprite: "tile", collider: Traced)}"#, false),
        (r#"enemies: {"brick": (sprite: "solid")}, sprites: {"solid": (from: "tile", opaque: true)}"#, false),
    ] {
        let directory = TestDirectory::with_minimal_pack(definitions, &format_group("brick", 100, 200));
        let image = image::RgbaImage::from_fn(3, 3, |x, y| image::Rgba([u8::from((x, y) == (1, 1)), 0, 0, 255]));
        assert_eq!(
            !directory.write_image("sprites/tile.png", &image).load_and_format_warnings().is_empty(),
            has_warning
        );
    }
}

#[test]
fn misused_joints_actions_and_invisible_enemies_are_errors() {
    for (enemy, expected_message) in [
        ("health: 3", "`sprite` is missing"),
        (r#"sprite: "dot", on_hit: [Settle]"#, "only in an enemy's `on_land`"),
        (r#"sprite: "dot", on_death: [Attach(enemy: "block")]"#, "needs a living enemy"),
        (r#"sprite: "dot", on_hit: [Attach(enemy: OneOf(["block", "a"]))]"#, "form a cycle"),
        (r#"sprite: "dot", on_hit: [Signal("go")], phases: [(until: Signal("og")), ()]"#, "unknown signal `og`"),
        (r#"sprite: "dot", on_hit: [LoseShip()]"#, "like `LoseShip`"),
        (r#"sprite: "dot", on_hit: [Attach("block")]"#, "like `Attach(enemy: "),
        (r#"sprite: "dot", health: Random(3)"#, "like `Random(1, 3)`"),
        (r#"sprite: "dot", parts: [(enemy: "block", joint: Pull(speed: 7))]"#, "like `Pull(70)`"),
        (r#"sprite: "dot", parts: [(enemy: "block", joint: Trail())]"#, "like `Trail`"),
        (r#"sprite: "dot", joint: Trail"#, "in the parent's `parts`"),
        (r#"sprite: "dot", on_hit: [Fyre("gun")]"#, "did you mean `Fire`"),
        (r#"sprite: "dot", parts: [(enemy: "block", links: 33)]"#, "from 1 to 32"),
    ] {
        let directory =
            TestDirectory::with_minimal_pack(&format!(r#"enemies: {{"a": ({enemy})}}"#), WAVE_CLEAR_BLOCKER_GROUP);
        assert!(directory.load_expecting_errors().contains(expected_message), "{}", directory.load_expecting_errors());
    }
}
