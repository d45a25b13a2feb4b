//! Tests of the message and location that `check` reports for each kind of error.

use image::RgbaImage;

use crate::support::*;

const SINGLE_BLOCK_GROUP: &str = r#"(layout: Points([(enemy: "block")]))"#;

/// Asserts that a diagnostic contains `expected_message`, and points at the first `offending_text` in the file.
#[track_caller]
fn assert_diagnostic_location(
    directory: &TestDirectory,
    messages: &str,
    file: &str,
    offending_text: &str,
    expected_message: &str,
) {
    let column = directory
        .read_file(file)
        .split_once(offending_text)
        .unwrap_or_else(|| panic!("the file does not contain `{offending_text}`"))
        .0
        .chars()
        .count()
        + 1;
    let expected_location = format!("{file}:1:{column}\n");
    assert!(
        messages
            .split("\n\n")
            .any(|message| message.contains(expected_message) && message.contains(&expected_location)),
        "no `{expected_message}` at {expected_location}{messages}"
    );
}

#[test]
fn definition_errors_report_message_and_location() {
    for (definitions, offending_text, expected_message) in [
        (r#"enemies: {"a": (sprite: "block", helth: 2)}"#, "helth", "did you mean `health`?"),
        (r#"enemies: {"a": (sprite: "block", surface: Armor)}"#, "Armor", "did you mean `Armour`?"),
        (r#"enemies: {"a": (sprite: "blok")}"#, r#""blok""#, "did you mean `block`?"),
        (r#"enemies: {"a": (sprite: "block", guns: ["gnu"])}"#, r#""gnu""#, "did you mean `gun`?"),
        (r#"enemies: {"a": (sprite: "block", health: 3.0)}"#, "3.0", "expected an integer"),
        (r#"enemies: {"a": (sprite: "crab_strip2.png")}"#, r#""crab"#, "did you mean `crab`?"),
        (r#"enemies: {"a": (health: 2)}"#, r#""a""#, "the field `sprite` is missing"),
        (r#"paths: {"a": (steps: [Arc(28, 90)])}"#, "28", "name each value"),
        (r#"enemies: {"a": (sprite: "block", health: 0)}"#, "0", "from 1 to"),
        (r#"enemies: {"a": (sprite: "block", spin: NaN)}"#, "NaN", "expected an angular velocity"),
        (r#"shots: {"a": (sprite: "dot", speed: -5)}"#, "-5", "expected a speed"),
        (r#"shots: {"a": (sprite: "dot", speed: Steps(by: Round, values: {1: inf}))}"#, "inf", "expected a speed"),
        (r#"shots: {"a": (sprite: "dot", speed: Steps(by: Round, values: {1: 5, 01: 6}))}"#, "01", "is repeated"),
        (r#"enemies: {"block": (sprite: "dot")}"#, r#""block""#, "defined twice"),
        (r#"enemies: {"a": (sprite: "../sprites/dot")}"#, r#""../"#, "unknown sprite"),
        (r#"enemies: {"a": (sprite: "dot", boss: "\u{1b}[31m")}"#, r#""\u"#, "control character"),
        (
            r#"enemies: {"a": (sprite: "dot", parts: [(enemy: "b")]), "b": (sprite: "dot", parts: [(enemy:  "a")])}"#,
            r#""a")"#,
            "`parts` form a cycle: a -> b -> a",
        ),
        (
            r#"enemies: {"a": (sprite: "block", collider: Corners([[(0, 0), (8, 8), (8, 0), (0, 8)]]))}"#,
            "Corners",
            "crosses itself at (4.00, 4.00)",
        ),
        (r#"enemies: {"a": (sprite: "crab", surface: Erodes)}"#, r#""crab""#, "one frame"),
        (r#"enemies: {"a": (sprite: "dot", phases: [(spin: 1), ()])}"#, "(spin", "has no `until`"),
        (r#"enemies: {"a": (sprite: "dot", phases: [(until: After(1))])}"#, "After", "takes no `until`"),
        (r#"enemies: {"a": (like: "blok")}"#, r#""blok""#, "did you mean `block`?"),
        (r#"enemies: {"a": (like: "block", helth: 2)}"#, "helth", "did you mean `health`?"),
        (r#"enemies: {"a": (like: "block", health: 0)}"#, "0", "from 1 to"),
        (r#"enemies: {"a": (like: "b"), "b": (like: "a", spin: 1)}"#, r#""a", "#, "inherits from itself"),
        (r#"guns: {"a": (every: 1)}"#, r#""a""#, "exactly one of `shot`, `beam` and `spawn`"),
        (r#"guns: {"a": (like: "gun", beam: ())}"#, r#""a""#, "write `shot: None`"),
        (r#"guns: {"a": (beam: (guide: 0))}"#, "0", "from 0.25"),
        (r#"guns: {"a": (spawn: (enemy: "block", path: "p"))}"#, r#""p""#, "unknown path"),
        (r#"guns: {"a": (beam: ())}, shots: {"s": (sprite: "dot", on_end: ["a"])}"#, r#""a"]"#, "a living shooter"),
        (r#"guns: {"a": (shot: "s")}, shots: {"s": (sprite: "dot", on_end: ["a"])}"#, r#""a"]"#, "a -> a"),
        (
            r#"guns: {"g": (spawn: (enemy: "a"))}, enemies: {"a": (sprite: "dot", on_death: ["g"])}"#,
            r#""g"]"#,
            "triggers guns in a cycle",
        ),
        (
            r#"enemies: {"a": (sprite: "dot", phases: [(name: "fan", until: After(1), next: "fna")])}"#,
            r#""fna""#,
            "`fan`?",
        ),
        (r#"enemies: {"a": (sprite: "dot", phases: [(until: After(1), unless: Always), ()])}"#, "Always", "needs both"),
        (r#"paths: {"a": (steps: [Repeat(times: 300, steps: [Wrap])])}"#, "])}", "limit of 256 steps"),
        (r#"enemies: {"a": (sprite: "dot" health: 2)}"#, "health", "Expected comma"),
    ] {
        let directory = TestDirectory::with_minimal_pack(definitions, SINGLE_BLOCK_GROUP);
        assert_diagnostic_location(
            &directory,
            &directory.load_expecting_errors(),
            "things.ron",
            offending_text,
            expected_message,
        );
    }
}

#[test]
fn wave_errors_report_message_and_location() {
    let format_grid_group =
        |legend: &str, row: &str| format!(r#"(layout: Grid(legend: {{{legend}}}, rows: ["{row}"]))"#);
    let format_block_group = |fields: &str| format!(r#"({fields}, layout: Points([(enemy: "block")]))"#);
    for (groups, offending_text, expected_message) in [
        (format_grid_group(r#"'b': "block",  'b':"anchor""#, "b"), r#"'b':"a"#, "the key 'b' is repeated"),
        (format_grid_group(r#"'é': "block""#, "ééx"), "x", "the letter 'x' is not in the legend"),
        (format_grid_group(r#"'b': "block""#, "..."), "Grid", "no enemy in it"),
        (format_grid_group(r#"'b': "block""#, &"b".repeat(10_001)), "Grid", "limit of 10000"),
        (
            format_block_group(r#"entries: [(from: (0, 0), path: "p", slots: Numbers([2]))]"#),
            "Numbers",
            "there is no slot 2",
        ),
        (
            format_block_group(r#"entries: [(from: (0, 0), path: "p", slots: Numbers([1, 1]))]"#),
            "Numbers",
            "more than once",
        ),
        (
            format_block_group(r#"entries: [(from: (0, 0), path: "p", slots: Letters("a"))]"#),
            "Letters",
            "only a `Grid`",
        ),
        (
            format_block_group(r#"dives: [(every: 1, path: "p", escorts: (enemies: ["anchor"]))]"#),
            r#""anchor""#,
            "`anchor` cannot dive",
        ),
        (format_block_group("until: Phase(2)"), "Phase", "`Phase` requires a boss, but no enemy in wave `wave`"),
        (format_block_group("optional: true"), "Points", "nothing to clear"),
        (format_block_group(r#"name: "first", start: Cleared("frist")"#), r#""frist""#, "did you mean `first`?"),
        (
            format!(
                "{}, {}",
                format_block_group(r#"name: "a", start: Cleared("b")"#),
                format_block_group(r#"name: "b", start: Present("a")"#)
            ),
            "Cleared",
            "a cycle of conditions",
        ),
        (format_block_group("start: HealthBelow(0.5)"), "HealthBelow", "`HealthBelow` requires a boss"),
        (format_block_group(r#"guns: [(gun: "gun", who: Columns([7]))]"#), "7", "only a `Grid` has columns"),
        (format_block_group("motion: [March(), March(drop: 1)]"), "March(drop", "only one `March`"),
    ] {
        let directory = TestDirectory::with_minimal_pack("", &groups);
        assert_diagnostic_location(
            &directory,
            &directory.load_expecting_errors(),
            "waves/wave.ron",
            offending_text,
            expected_message,
        );
    }
}

#[test]
fn warnings_report_message_and_location() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"a": (sprite: "block", collider: Corners([[(0, 0), (30, 0), (0, 8)]]))}"#,
        r#"(layout: Points([(enemy: "block"), (enemy: "a", at: (0, 200))]), motion: [Sway(height: 50)])"#,
    );
    let warnings = directory
        .write_file("waves/spare.ron", format!(r#"Wave(name: "Spare", groups: [{SINGLE_BLOCK_GROUP}])"#))
        .load_and_format_warnings();
    assert_diagnostic_location(&directory, &warnings, "things.ron", "Corners", "(30, 0) is too far");
    assert_diagnostic_location(
        &directory,
        &warnings,
        "waves/wave.ron",
        "Points",
        "1 of this group's slots never enter the field",
    );
    assert_diagnostic_location(&directory, &warnings, "waves/spare.ron", "Wave", "never plays this wave");
    assert_eq!(TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP).load_and_format_warnings(), "");
}

#[test]
fn ineffective_fields_and_non_terminating_phases_produce_warnings() {
    for (definitions, expected_warning) in [
        (r#"guns: {"a": (shot: "dot", spread: 5)}"#, "no effect without a `count`"),
        (r#"enemies: {"a": (sprite: "dot", breakable: true)}"#, "no effect without `surface: Erodes`"),
        (r#"enemies: {"a": (sprite: "dot", anchor: (0, 0))}"#, "`anchor` has no effect"),
        (r#"enemies: {"a": (sprite: "dot", surface: Erodes, breakable: true, anchor: (3, 0))}"#, "outside the sprite"),
        (r#"enemies: {"a": (sprite: "halo-ring", surface: Erodes, breakable: true)}"#, "2 disconnected regions"),
        (r#"enemies: {"a": (sprite: "dot", phases: [(name: "x", until: After(1), next: "x"), ()])}"#, "is unreachable"),
        (
            r#"guns: {"g": (spawn: (enemy: "a"))}, enemies: {"a": (sprite: "dot", guns: ["g"])}"#,
            "spawn each other indefinitely",
        ),
        (r#"guns: {"a": (shot: "dot", count: 5)}"#, "shots overlap"),
        (r#"guns: {"a": (shot: "dot", burst_gap: 1)}"#, "no effect without a `burst`"),
        (r#"enemies: {"a": (sprite: "dot", surface: Mirror, score: 5)}"#, "cannot be destroyed"),
        (r#"enemies: {"a": (sprite: "dot", surface: Erodes, health: 5)}"#, "`health` has no effect"),
        (
            r#"enemies: {"a": (sprite: "dot", boss: "A", phases: [(surface: Armour, until: HealthBelow(0.5)), ()])}"#,
            "never ends",
        ),
    ] {
        assert!(
            TestDirectory::with_minimal_pack(definitions, SINGLE_BLOCK_GROUP)
                .load_and_format_warnings()
                .contains(expected_warning),
            "{definitions}"
        );
    }
    let sound = include_bytes!("../../../assets/sounds/hit.wav");
    let warnings = TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
        .write_file("sounds/kill.wav", sound)
        .write_file("sounds/shot.wav", sound)
        .load_and_format_warnings();
    assert!(warnings.matches("unused sound").count() == 1 && warnings.contains("did you mean `shoot`?"));
}

#[test]
fn invalid_manifest_or_boss_neither_masks_nor_cascades_errors() {
    let groups =
        r#"(layout: Grid(legend: {'b': "boss"}, rows: ["bx"]), dives: [(every: 1, path: "p", when: Phase(2))])"#;
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"boss": (sprite: "dot", boss: "B", surface: Armor)}, paths: {"p": (steps: [Wrap])}"#,
        groups,
    );
    assert_eq!(
        directory.add_manifest_fields("titel: 1").try_load_pack().err().unwrap().error_count(),
        3,
        "{}",
        directory.load_expecting_errors()
    );
}

#[test]
fn single_load_reports_errors_in_all_files_without_cascading() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"a": (sprite: "dot", helth: 1), "b": (sprite: "dot", health: 0, scale: 0)}"#,
        r#"(layout: Points([(enemy: "a"), (enemy: "c")]), fade_in: -1), (layuot: 1)"#,
    );
    directory.write_file("more.ron", r#"Definitions(enemies: {"c": (sprite: "dot") "#).add_manifest_fields("lives: 0");
    assert_eq!(directory.try_load_pack().err().unwrap().error_count(), 7, "{}", directory.load_expecting_errors());
}

#[test]
fn sound_referenced_after_parse_error_is_not_reported_as_unused() {
    let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (helth: 1, sound: "zap")}"#, SINGLE_BLOCK_GROUP);
    let errors = directory
        .write_file("sounds/zap.wav", include_bytes!("../../../assets/sounds/hit.wav"))
        .load_expecting_errors();
    assert!(!errors.contains("unused sound"), "{errors}");
}

#[test]
fn errors_take_priority_over_warnings_when_output_is_truncated() {
    let guns: String = (0..50).map(|index| format!(r#""g{index}": (shot: "shot", spread: 5),"#)).collect();
    let errors =
        TestDirectory::with_minimal_pack(&format!(r#"guns: {{{guns} "last": (shot: "shoot")}}"#), SINGLE_BLOCK_GROUP)
            .load_expecting_errors();
    assert!(errors.contains("unknown shot `shoot`") && errors.contains("and 1 more in"), "{errors}");
}

#[test]
fn file_layout_hint_appears_only_for_wrong_top_level_struct_name() {
    let errors = TestDirectory::with_minimal_pack(r#"enemies: {"a": Alien(sprite: "dot")}"#, SINGLE_BLOCK_GROUP)
        .load_expecting_errors();
    assert!(errors.contains("`Enemy`") && !errors.contains("pack.ron must contain"), "{errors}");
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .replace_in_file("waves/wave.ron", "Wave(", "Pack(")
            .load_expecting_errors()
            .contains("pack.ron must contain")
    );
}

#[test]
fn misspelled_like_field_gets_a_suggestion() {
    let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (lkie: "block")}"#, SINGLE_BLOCK_GROUP);
    assert_diagnostic_location(
        &directory,
        &directory.load_expecting_errors(),
        "things.ron",
        "lkie",
        "did you mean `like`?",
    );
}

#[test]
fn has_boss_ignores_legend_entries_unused_by_rows() {
    for (row, has_boss) in [("aa", false), ("ab", true)] {
        let group = format!(r#"(layout: Grid(legend: {{'a': "block", 'b': "boss"}}, rows: ["{row}"]))"#);
        let pack = TestDirectory::with_minimal_pack(r#"enemies: {"boss": (sprite: "block", boss: "Boss")}"#, &group)
            .load_pack();
        assert_eq!(pack.has_boss(pack.get_stage_wave(0)), has_boss, "{row}");
    }
}

#[test]
fn newer_format_version_reports_only_the_version_error() {
    let directory = TestDirectory::with_minimal_pack("lasers: {}", SINGLE_BLOCK_GROUP);
    let diagnostics =
        directory.replace_in_file("pack.ron", "format: 1", "format: 4, warp: Nine(9)").try_load_pack().err().unwrap();
    assert!(
        diagnostics.error_count() == 1 && diagnostics.to_string().contains("format 4, which is too new"),
        "{diagnostics}"
    );
}

#[test]
fn invalid_media_files_report_the_cause() {
    let checkerboard_image =
        RgbaImage::from_fn(512, 512, |x, y| [0, 0, 0, if (x + y) % 2 == 0 { 255 } else { 0 }].into());
    for (name, image, expected_message) in [
        ("it", RgbaImage::new(4, 4), "it is empty"),
        ("it_strip3", parse_ascii_image(&["####"]), "does not divide into 3 frames"),
        ("it_strip0", parse_ascii_image(&["####"]), "does not divide into 0 frames"),
        ("it", parse_ascii_image(&[&"#".repeat(513)]), "limit of 512×512"),
        ("it", parse_ascii_image(&[&"#".repeat(2049)]), "limit of 2048×2048"),
        ("it", checkerboard_image, "over the limit of 65536"),
    ] {
        let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_BLOCK_GROUP);
        assert_diagnostic_location(
            &directory,
            &directory.write_image(&format!("sprites/{name}.png"), &image).load_expecting_errors(),
            "things.ron",
            r#""it""#,
            expected_message,
        );
    }
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .write_file("sprites/dot.png", "GIF89a")
            .load_expecting_errors()
            .contains("not a PNG")
    );
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .write_file("sounds/kill.wav", "RIFF")
            .load_expecting_errors()
            .contains("not a WAV, Ogg Vorbis, FLAC or MP3")
    );
    let mut zero_sample_rate_wav =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/sounds/kill.wav")).unwrap();
    zero_sample_rate_wav[24..32].fill(0);
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .write_file("sounds/kill.wav", zero_sample_rate_wav)
            .load_expecting_errors()
            .contains("sample rate is zero")
    );
}

#[test]
fn ron_exceeding_size_or_nesting_limits_is_rejected() {
    let create_nested_pack = |depth| {
        TestDirectory::with_minimal_pack(
            "",
            &format!(
                r#"(start: {}After(1){}, layout: Points([(enemy: "block")]))"#,
                "Not(".repeat(depth),
                ")".repeat(depth)
            ),
        )
    };
    assert!(create_nested_pack(20).try_load_pack().is_ok());
    assert!(create_nested_pack(20_000).load_expecting_errors().contains("nested beyond the limit of 32"));
    assert!(
        TestDirectory::with_minimal_pack(&" ".repeat(300_000), SINGLE_BLOCK_GROUP)
            .load_expecting_errors()
            .contains("limit of 256 KiB")
    );
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .replace_in_file("pack.ron", "Test", &"T".repeat(121))
            .load_expecting_errors()
            .contains("limit of 120 characters")
    );
    let exponential_part_definitions: String = (0..40)
        .map(|level| format!(r#""e{level}": (sprite: "dot", parts: [(enemy: "e{0}"), (enemy: "e{0}")]),"#, level + 1))
        .collect();
    assert!(
        TestDirectory::with_minimal_pack(
            &format!(r#"enemies: {{{exponential_part_definitions} "e40": (sprite: "dot")}}"#),
            SINGLE_BLOCK_GROUP
        )
        .load_expecting_errors()
        .contains("parts are nested beyond")
    );
}

#[test]
fn lists_exceeding_complexity_limits_are_rejected() {
    let self_intersecting_vertices: String =
        (0..2000).map(|step| format!("({}, 0), (0, 0),", f64::from(step + 1) / 250.0)).collect();
    for (definitions, expected_message) in [
        (format!(r#"enemies: {{"a": (sprite: "dot", guns: [{}])}}"#, r#""gun","#.repeat(33)), "limit of 32"),
        (format!(r#"paths: {{"a": (steps: [{}])}}"#, "Wrap,".repeat(257)), "limit of 256"),
        (
            format!(
                r#"guns: {{"a": (shot: "dot", when: All([{0}, {0}]))}}"#,
                format_args!("Any([{}])", "Always,".repeat(17))
            ),
            "limit of 32 tests",
        ),
        (
            format!(
                r#"enemies: {{"a": (sprite: "block", collider: Corners([[{self_intersecting_vertices} (8, 8)]]))}}"#
            ),
            "too many overlapping edges",
        ),
    ] {
        assert!(
            TestDirectory::with_minimal_pack(&definitions, SINGLE_BLOCK_GROUP)
                .load_expecting_errors()
                .contains(expected_message),
            "{expected_message}"
        );
    }
}

#[test]
fn ship_gun_boss_condition_is_rejected_when_pack_has_no_boss() {
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .replace_in_file("basics.ron", "every: 0.25", "when: Phase(2)")
            .load_expecting_errors()
            .contains("no enemy in the pack sets `boss`")
    );
}

#[test]
fn collider_vertex_with_decimal_coordinates_may_lie_on_an_edge() {
    let collider_ron = "Corners([[(0, 0), (10, 1), (10, 8), (0, 8)], [(7, 0.7), (8, 4), (5, 4)]])";
    assert_eq!(
        TestDirectory::with_minimal_pack(
            &format!(r#"enemies: {{"a": (sprite: "block", collider: {collider_ron})}}"#),
            SINGLE_BLOCK_GROUP
        )
        .load_and_format_warnings(),
        ""
    );
}

#[cfg(unix)]
#[test]
fn symlink_to_file_outside_pack_directory_is_rejected() {
    let (directory, external_directory) = (
        TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_BLOCK_GROUP),
        TestDirectory::new(),
    );
    std::os::unix::fs::symlink(
        external_directory.write_sprite("it", &["#"]).join("sprites/it.png"),
        directory.join("sprites/it.png"),
    )
    .unwrap();
    assert!(directory.load_expecting_errors().contains("a pack reads nothing outside its directory"));
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_differing_only_in_case_are_rejected() {
    assert!(
        TestDirectory::with_minimal_pack("", SINGLE_BLOCK_GROUP)
            .write_sprite("DOT", &["##"])
            .load_expecting_errors()
            .contains("only in letter case")
    );
}
