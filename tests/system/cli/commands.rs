//! Runs the binary's commands in a temporary directory, with its embedded assets.

use std::process::Output;

use serde_json::{Value, json};

use crate::support::*;

fn parse_stdout_json(output: Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn usage_error_exits_with_2_and_invalid_input_exits_with_1() {
    let directory = TestDirectory::new();
    for (arguments, expected_exit_code, expected_message) in [
        (&["fly"][..], 2, "unrecognized subcommand"),
        (&["playtest", "--runs", "0"], 2, "--runs"),
        (&["playtest", "--players", "3"], 2, "--players"),
        (&["playtest", "--chart", "curve.png"], 2, "must end in .svg"),
        (&["check", "nowhere"], 1, "no such pack"),
        (&["outline", "nothing.png"], 1, "cannot trace nothing.png"),
    ] {
        let (actual_exit_code, stdout, stderr) = decode_output(directory.run_cli(arguments));
        assert!(
            actual_exit_code == expected_exit_code
                && stderr.contains(expected_message)
                && !stdout.contains(expected_message),
            "{arguments:?}: {actual_exit_code} {stderr}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn missing_display_or_driver_error_names_cause_and_headless_commands() {
    let directory = TestDirectory::new();
    let mut no_driver_command = directory.build_cli_command(&["--data-dir", "data"]);
    no_driver_command
        .env("DISPLAY", ":unused")
        .env("VK_ICD_FILENAMES", "none.json")
        .env("VK_DRIVER_FILES", "none.json");
    for (mut command, expected_message) in [
        (directory.build_cli_command(&["--data-dir", "data", "play", "classic"]), "no display"),
        (no_driver_command, "no Vulkan driver"),
    ] {
        let (exit_code, _, stderr) = decode_output(command.output().unwrap());
        assert!(
            exit_code == 1
                && stderr.contains(expected_message)
                && stderr.contains("playtest")
                && stderr.lines().count() <= 5,
            "{stderr}"
        );
    }
}

#[test]
fn built_in_packs_pass_strict_check() {
    let (exit_code, stdout, stderr) = decode_output(TestDirectory::new().run_cli(&[
        "check",
        "--strict",
        concat!(env!("CARGO_MANIFEST_DIR"), "/levels"),
    ]));
    assert_eq!((exit_code, stdout.matches(": ok").count(), stderr.as_str()), (0, 4, ""));
}

#[test]
fn warning_fails_check_only_in_strict_mode() {
    let directory = TestDirectory::with_starter_pack();
    directory.write_file("waves/spare.ron", directory.read_file("waves/first.ron"));
    assert_eq!(
        [decode_output(directory.run_cli(&["check"])).0, decode_output(directory.run_cli(&["check", "--strict"])).0],
        [0, 1]
    );
}

#[test]
fn all_commands_print_same_diagnostics_for_invalid_pack() {
    let directory = TestDirectory::with_starter_pack();
    directory.replace_in_file("waves/first.ron", "Sway", "Swya");
    let (_, _, expected_stderr) = decode_output(directory.run_cli(&["playtest", "."]));
    assert!(
        expected_stderr.contains("first.ron:15:18") && expected_stderr.contains("did you mean `Sway`?"),
        "{expected_stderr}"
    );
    for command in ["check", "play", "design"] {
        let (exit_code, _, stderr) = decode_output(directory.run_cli(&[command, "."]));
        assert!(exit_code == 1 && stderr.starts_with(&expected_stderr), "{stderr}");
    }
}

#[test]
fn new_command_does_not_overwrite_existing_files() {
    let directory = TestDirectory::new();
    let (exit_code, _, stderr) =
        decode_output(directory.write_file("mine/pack.ron", "precious").run_cli(&["new", "mine"]));
    assert!(exit_code == 1 && stderr.contains("overwrites nothing"));
    assert_eq!(directory.read_file("mine/pack.ron"), "precious");
}

#[cfg(unix)]
#[test]
fn new_command_shell_quotes_path_in_printed_command() {
    let stdout = decode_output(TestDirectory::new().run_cli(&["new", "a$b"])).1;
    assert!(stdout.contains("polygon-invaders design 'a$b'"), "{stdout}");
}

#[test]
fn copied_pack_includes_used_sprites_and_playtests_identically_on_any_thread_count() {
    let directory = TestDirectory::new();
    assert!(directory.run_cli(&["new", "copy", "--from", "classic"]).status.success());
    assert!(
        directory.join("copy/sprites/crab_strip2.png").exists()
            && !directory.join("copy/sprites/wasp_strip2.png").exists()
    );
    let run_playtest = |pack, thread_count| {
        directory
            .build_cli_command(&["playtest", pack, "--runs", "2", "--seed", "5", "--json"])
            .env("RAYON_NUM_THREADS", thread_count)
            .output()
            .unwrap()
    };
    let (original_output, copy_output) = (run_playtest("classic", "1"), run_playtest("copy", "2"));
    assert_eq!(original_output.stdout, copy_output.stdout);
    let results = parse_stdout_json(original_output);
    let (run, wave) = (&results["runs"][1], &results["waves"][0]);
    assert!(
        run["seed"] == 6
            && run["ticks"].is_u64()
            && run["score"].is_u64()
            && run["state_hash"].is_string()
            && run["ending"] == "game_over"
    );
    assert!(wave["name"] == "The Rack" && wave["attempts"] == 2 && wave["clears"].is_u64());
}

#[test]
fn playtest_lists_alive_enemies_of_stalled_wave_and_escapes_wave_name() {
    const WAVE_NAME: &str = r#"<b>"Zoë" & {co}</b>"#;
    let directory = TestDirectory::with_minimal_pack("", r#"(at: (100, 4), layout: Points([(enemy: "block")]))"#);
    directory.replace_in_file("waves/wave.ron", r#""Wave""#, &format!("{WAVE_NAME:?}"));
    let results = parse_stdout_json(directory.run_cli(&[
        "playtest",
        "waves/wave.ron",
        "--runs",
        "1",
        "--json",
        "--chart",
        "curve.svg",
    ]));
    assert_eq!(
        (&results["waves"][0]["name"], &results["waves"][0]["still_alive"]),
        (&json!(WAVE_NAME), &json!({"block": 1}))
    );
    assert!(directory.read_file("curve.svg").contains("&lt;b&gt;&quot;Zoë&quot; &amp; {co}"));
    let table = decode_output(directory.run_cli(&["playtest", ".", "--runs", "1"])).1;
    assert!(table.contains(WAVE_NAME) && table.contains("1 reached the tick limit; still alive: 1 block"), "{table}");
}

#[test]
fn playtest_aligns_wide_characters_and_writes_only_valid_xml_characters() {
    let directory = TestDirectory::with_minimal_pack("", r#"(layout: Points([(enemy: "block")]))"#);
    directory.write_file("waves/wide.ron", directory.read_file("waves/wave.ron").replace("\"Wave\"", "\"侵略者の波\""));
    directory.replace_in_file("pack.ron", r#"["wave"]"#, r#"["wave", "wide"]"#).replace_in_file(
        "pack.ron",
        "Test",
        r"T\u{ffff}\u{fffe}",
    );
    let table = decode_output(directory.run_cli(&["playtest", ".", "--runs", "1", "--chart", "curve.svg"])).1;
    assert!(table.contains("\nWave             1/1") && table.contains("\n侵略者の波       1/1"), "{table}");
    let is_valid_xml_character = |character| matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    assert!(directory.read_file("curve.svg").chars().all(is_valid_xml_character));
}

#[test]
fn outline_prints_vertices_as_valid_collider_field() {
    let directory = TestDirectory::new();
    directory.write_sprite("ring", &["###.", "#.#.", "###."]);
    let rings =
        parse_stdout_json(directory.run_cli(&["outline", "sprites/ring.png", "--json", "--picture", "ring.png"]));
    assert_eq!(rings, json!({"rings": [[[0, 0], [3, 0], [3, 3], [0, 3]], [[1, 2], [2, 2], [2, 1], [1, 1]]]}));
    assert_eq!(image::image_dimensions(directory.join("ring.png")).unwrap(), (6 * 32, 5 * 32));

    let collider_field = decode_output(directory.run_cli(&["outline", "sprites/ring.png"])).1;
    let pack_with_collider = TestDirectory::with_minimal_pack(
        &format!(r#"enemies: {{"ring": (sprite: "block", {collider_field})}}"#),
        r#"(layout: Points([(enemy: "ring")]))"#,
    );
    assert_eq!(pack_with_collider.load_and_format_warnings(), "");
    assert_eq!(
        decode_output(directory.run_cli(&["outline", "sprites/ring.png", "--picture", "./sprites/ring.png"])).0,
        1
    );
}
