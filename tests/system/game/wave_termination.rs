//! Every wave can end, or `check` says why not.

use crate::support::{TestDirectory, TestGame};
use polygon_invaders::game::GameOutcome;
use serde_json::{Value, json};

const DEFINITIONS: &str = r#"
    enemies: {
        "late": (sprite: "block"),
        "rock": (sprite: "block", surface: Armour),
        "arm": (sprite: "dot"),
        "boss": (sprite: "block", boss: "B", parts: [(enemy: "arm", at: (20, 0))], phases: [(until: After(99)), ()]),
        "turtle": (sprite: "block", phases: [(surface: Armour, until: Cleared("late")), ()]),
    },
    paths: {
        "sink": (speed: 5, steps: [Line(0, -150)]),
        "creep": (speed: 1, steps: [Line(0, -150)]),
        "drop": (steps: [Line(0, -150), Leave]),
        "stay": (steps: [Wait(20), Leave]),
        "off": (speed: 400, steps: [Line(500, 0)]),
        "exit": (speed: 400, steps: [Line(500, 0), Leave]),
        "swoop": (steps: [Curve(via: (0, -100), to: (0, -100))]),
        "bend": (steps: [Arc(radius: 300, degrees: 90)]),
        "lap": (steps: [Line(500, 0), Home]),
    }"#;

fn format_group_ron(name: &str, enemy: &str, x: u32, group_fields: &str) -> String {
    format!(r#"(name: "{name}", at: ({x}, 200), fade_in: 0, layout: Points([(enemy: "{enemy}")]), {group_fields}),"#)
}

/// Kills the group `first` immediately, and returns the number of ticks until the group `late` spawns.
fn measure_group_spawn_ticks(start_condition: &str, first_enemy: &str, other_groups: &str) -> u32 {
    let groups = [
        format_group_ron("late", "late", 300, &format!("start: {start_condition}")),
        format_group_ron("first", first_enemy, 100, ""),
        other_groups.into(),
    ];
    let mut game = TestGame::new(TestDirectory::with_minimal_pack(DEFINITIONS, &groups.concat()).load_pack());
    game.inject_hits_on_enemies(&[game.find_first_enemy(first_enemy)]);
    let elapsed_ticks = game.wait_until(|game| !game.find_enemies(&["late"]).is_empty());
    while game.progress().outcome().is_none() {
        game.inject_hits_on_enemies(&game.find_enemies(&["late", "block", "turtle"]));
        assert!(game.progress().tick < 20_000, "{start_condition}");
    }
    assert_eq!(game.progress().outcome(), Some(GameOutcome::Won));
    elapsed_ticks
}

#[test]
fn group_spawns_immediately_when_start_condition_is_unsatisfiable() {
    for start_condition in [
        r#"Below("first", 100)"#,
        "HealthBelow(0.5)",
        r#"Destroyed("arm")"#,
        "Phase(2)",
        r#"All([Present("first"), Phase(2)])"#,
        r#"Any([Phase(2), Below("first", 100)])"#,
        "Not(AliveAtMost(5))",
    ] {
        assert!(measure_group_spawn_ticks(start_condition, "boss", "") <= 1, "{start_condition}");
    }
    let unspawnable_group = format_group_ron("extra", "block", 200, r#"optional: true, start: Below("first", 100)"#);
    assert_eq!(measure_group_spawn_ticks(r#"Cleared("extra")"#, "block", &unspawnable_group), 1);
    // A required enemy remains, but cannot be damaged until the group `late` has spawned.
    assert_eq!(
        measure_group_spawn_ticks(r#"Below("first", 100)"#, "block", &format_group_ron("shell", "turtle", 200, "")),
        1
    );
}

#[test]
fn group_waits_for_start_condition_that_is_certain_to_be_met() {
    for (start_condition, other_group, expected_seconds) in [
        ("After(90)", String::new(), 90),
        (r#"Any([Below("first", 100), After(70)])"#, String::new(), 70),
        (r#"All([Present("first"), After(3)])"#, String::new(), 3),
        (r#"Below("other", 100)"#, format_group_ron("other", "rock", 200, r#"motion: [Follow(path: "sink")]"#), 20),
        (r#"Below("other", 100)"#, format_group_ron("other", "rock", 200, r#"motion: [Follow(path: "creep")]"#), 100),
        (r#"Present("other")"#, format_group_ron("other", "rock", 200, "every: 80"), 80),
        (r#"Present("other")"#, format_group_ron("other", "block", 200, "start: After(75)"), 75),
    ] {
        assert!(
            measure_group_spawn_ticks(start_condition, "block", &other_group).abs_diff(expected_seconds * 60) <= 2,
            "{start_condition}"
        );
    }
}

#[test]
fn uncertain_start_condition_times_out_after_60_seconds() {
    assert_eq!(
        measure_group_spawn_ticks(r#"Below("other", 100)"#, "block", &format_group_ron("other", "rock", 200, "")),
        3601
    );

    // A recurring group whose `start` is briefly true must not reset the 60-second timeout.
    let intermittent_groups = [
        format_group_ron("guest", "rock", 200, r#"every: 0.01, motion: [Follow(path: "stay")]"#),
        format_group_ron("other", "block", 250, r#"every: 5, start: Not(Present("guest"))"#),
    ];
    assert!((3600..3620).contains(&measure_group_spawn_ticks(
        r#"Cleared("other")"#,
        "block",
        &intermittent_groups.concat()
    )));
}

#[test]
fn group_start_timeout_elapses_only_once_per_wave() {
    let format_blocked_group = |name| format_group_ron(name, "late", 300, r#"start: Below("rock", 100)"#);
    let groups = [
        format_group_ron("rock", "rock", 100, ""),
        format_blocked_group("late"),
        format_blocked_group("later"),
        format_blocked_group("last"),
    ];
    let mut game = TestGame::new(
        TestDirectory::with_minimal_pack(DEFINITIONS, &groups.concat())
            .add_manifest_fields("intermission: 0")
            .load_pack(),
    );
    while game.progress().outcome().is_none() {
        game.inject_hits_on_enemies(&game.find_enemies(&["late"]));
        assert!(game.progress().tick < 3620);
    }
}

fn collect_warnings(field_settings: &str, enemies: &str, groups: &str) -> String {
    let pack_directory = TestDirectory::with_minimal_pack(DEFINITIONS, groups);
    pack_directory.write_file("more.ron", format!("(enemies: {{{enemies}}})")).replace_in_file(
        "things.ron",
        r#"Cleared("late")"#,
        "Always",
    );
    pack_directory.add_manifest_fields(&format!("field: ({field_settings})")).load_and_format_warnings()
}

#[test]
fn check_warns_of_permanently_unreachable_enemy() {
    for (field_settings, group_fields, expected_location) in [
        ("", r#"motion: [Follow(path: "off")]"#, Some("outside the field")),
        ("", r#"motion: [Follow(path: "bend")]"#, Some("outside the field")),
        ("", r#"motion: [Follow(path: "swoop", repeat: true)]"#, Some("outside the field")),
        ("", r#"at: (-50, 100), entries: [(from: (100, 200), path: "swoop")]"#, Some("outside the field")),
        ("", "at: (100, 20)", Some("under the ship")),
        ("", r#"at: (100, 160), motion: [Follow(path: "sink")]"#, Some("under the ship")),
        ("ceiling: 200", "at: (100, 230)", Some("above the ceiling")),
        ("ceiling: 200", "at: (100, Difficulty(easy: 9, normal: 99, hard: 230))", Some("above the ceiling")),
        ("ceiling: 200", "at: (100, 230), motion: [March(drop: 0)]", Some("above the ceiling")),
        (
            "ceiling: 200",
            r#"at: (100, 230), dives: [(every: 1, path: "swoop", when: Not(After(9)))]"#,
            Some("above the ceiling"),
        ),
        ("", r#"motion: [Follow(path: "exit")]"#, None),
        ("", r#"motion: [Follow(path: "lap", repeat: true)]"#, None),
        ("", "at: (100, 20), motion: [Sway(height: 30)]", None),
        ("ceiling: 200", "at: (100, 230), motion: [March()]", None),
        ("ceiling: 200", r#"at: (100, 230), dives: [(every: 1, path: "swoop")]"#, None),
        ("ceiling: 200", "at: (100, 204)", None),
    ] {
        let actual_warnings =
            collect_warnings(field_settings, "", &format!(r#"(layout: Points([(enemy: "block")]), {group_fields})"#));
        match expected_location {
            Some(expected_location) => {
                assert!(
                    actual_warnings.contains(&format!("`block` must be cleared, but stays {expected_location}")),
                    "{group_fields}"
                )
            }
            None => assert_eq!(actual_warnings, "", "{group_fields}"),
        }
    }
    let low_group = r#"(at: (100, 10), layout: Points([(enemy: "block")]))"#;
    let mirror_group = r#"(layout: Points([(enemy: "mirror")]))"#;
    assert_eq!(
        collect_warnings(
            "",
            r#""mirror": (sprite: "block", surface: Mirror)"#,
            &format!("{low_group}, {mirror_group}")
        ),
        ""
    );
}

#[test]
fn check_warns_of_enemy_that_can_remain_armoured_permanently() {
    let format_armour_phases = |until: &str| format!("(surface: Armour, until: {until}), ()");
    for (phases, guard_group_fields, expected_warning) in [
        ("(until: HealthBelow(0.5)), (surface: Armour)".into(), "", "last phase is `Armour`"),
        ("(until: After(5)), (surface: Mirror)".into(), "", "last phase is `Mirror`"),
        (format_armour_phases("HealthBelow(0.5)"), "", "can remain `Armour`"),
        (format_armour_phases("AliveAtMost(0)"), "", "can remain `Armour`"),
        (format_armour_phases(r#"Cleared("self")"#), "", "can remain `Armour`"),
        (format_armour_phases(r#"Destroyed("rock")"#), "", "can remain `Armour`"),
        (format_armour_phases(r#"Below("guards", 100)"#), "motion: [March()]", "can remain `Armour`"),
        (format_armour_phases(r#"Cleared("guards")"#), "start: Phase(2)", "can remain `Armour`"),
        (format_armour_phases(r#"Cleared("guards")"#), "start: After(5)", ""),
        (format_armour_phases(r#"Not(Present("guards"))"#), "", ""),
        (format_armour_phases("AliveAtMost(1)"), "", ""),
        (format_armour_phases(r#"Present("guards")"#), "start: After(3)", ""),
        (format!("(until: After(9)), {}", format_armour_phases(r#"Present("guards")"#)), "", "can remain `Armour`"),
        (format!("(until: HealthBelow(0.5)), {}", format_armour_phases("All([HealthBelow(0.5), After(2)])")), "", ""),
        (format_armour_phases(r#"Destroyed("arm")"#), "", ""),
        (format!("(until: HealthBelow(0.5)), {}", format_armour_phases(r#"Cleared("guards")"#)), "start: Phase(2)", ""),
        ("(until: After(5)), (surface: Erodes)".into(), "", ""),
    ] {
        let enemy_definition = format!(
            r#""it": (sprite: "block", boss: "It", parts: [(enemy: "arm"), (enemy: "rock")], phases: [{phases}])"#
        );
        let actual_warnings = collect_warnings(
            "",
            &enemy_definition,
            &[format_group_ron("self", "it", 100, ""), format_group_ron("guards", "block", 200, guard_group_fields)]
                .concat(),
        );
        assert!(
            actual_warnings.contains(expected_warning) && actual_warnings.is_empty() == expected_warning.is_empty(),
            "{phases}: {actual_warnings}"
        );
    }
}

#[test]
fn check_tests_reachability_of_phase_condition_target() {
    let boss_group = format_group_ron("self", "it", 100, "");
    for (field_settings, y, spin, is_stuck) in
        [("", 20, 0, false), ("", 80, 0, true), ("ceiling: 210", 30, 0, true), ("", 80, 30, false)]
    {
        let enemy_definition = format!(
            r#""it": (sprite: "block", spin: {spin}, parts: [(enemy: "arm", at: (0, {y}))], phases: [(surface: Armour, until: Destroyed("arm")), ()])"#
        );
        assert_eq!(
            collect_warnings(field_settings, &enemy_definition, &boss_group).contains("can remain `Armour`"),
            is_stuck,
            "{field_settings} {y} {spin}"
        );
    }
    let enemy_definition = r#""it": (sprite: "block", phases: [(surface: Armour, until: Below("rock", 100)), ()])"#;
    assert_eq!(
        collect_warnings(
            "",
            enemy_definition,
            &(boss_group + &format_group_ron("rock", "rock", 200, r#"motion: [Follow(path: "drop")]"#))
        ),
        ""
    );
}

#[test]
fn check_warns_of_march_that_lands_immediately() {
    let collect_grid_warnings = |column_count: usize, y: u32| {
        let row = "b".repeat(column_count);
        collect_warnings(
            "",
            "",
            &format!(
                r#"(at: (192, {y}), layout: Grid(legend: {{'b': "block"}}, rows: ["{row}"]), motion: [March(floor: 50)])"#
            ),
        )
    };
    assert!(collect_grid_warnings(19, 200).contains("368 pixels wide, but has 368"));
    assert!(collect_grid_warnings(3, 50).contains("below its `floor`"));
    assert_eq!(collect_grid_warnings(18, 200), "");
}

#[test]
fn playtest_reports_pending_groups_on_stall_and_fails_if_strict() {
    let groups = [
        format_group_ron("first", "block", 192, ""),
        format_group_ron("late", "late", 192, "start: After(999)"),
        r#"(layout: Points([(enemy: "late")]), start: Cleared("late"))"#.into(),
    ];
    let pack_directory = TestDirectory::with_minimal_pack(DEFINITIONS, &groups.concat());
    let output = pack_directory.run_cli(&["playtest", ".", "--runs", "1", "--json"]);
    let results: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert_eq!(
        [&results["runs"][0]["still_waiting"], &results["waves"][0]["still_waiting"]],
        [&json!(["late", "group 3"]); 2]
    );

    let output = pack_directory.run_cli(&["playtest", ".", "--runs", "1", "--strict"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8(output.stdout).unwrap().contains("1 reached the tick limit; still waiting: late, group 3")
    );
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "error: 1 wave stalled: Wave\n");

    pack_directory.replace_in_file("waves/wave.ron", "After(999)", "After(1)");
    assert!(pack_directory.run_cli(&["playtest", ".", "--runs", "1", "--strict"]).status.success());
}
