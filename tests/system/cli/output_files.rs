//! A command replaces only its own earlier output.

use std::fs;

use crate::support::*;

/// Each command, with the file that it writes.
const COMMANDS: [(&[&str], &str); 4] = [
    (&["share", "pack", "out/pack.zip"], "out/pack.zip"),
    (&["outline", "pack", "kite", "--picture", "out/kite.png"], "out/kite.png"),
    (&["playtest", "pack", "--runs", "1", "--chart", "out/curve.svg"], "out/curve.svg"),
    (&["playtest", "pack", "--runs", "2", "--record", "out"], "out/seed-2.replay"),
];

fn create_workspace() -> TestDirectory {
    let workspace = TestDirectory::new();
    workspace.write_file("out/.keep", "").run_cli(&["new", "pack"]);
    workspace
}

#[track_caller]
fn assert_refused(workspace: &TestDirectory, arguments: &[&str], path: &str, contents: &[u8]) {
    let (status, stdout, stderr) = decode_output(workspace.write_file(path, contents).run_cli(arguments));
    assert!(status == 1 && stdout.is_empty() && stderr.replace('\\', "/").contains(path), "{arguments:?}: {stderr}");
    assert_eq!(fs::read(workspace.join(path)).unwrap(), contents);
}

#[test]
fn each_command_replaces_its_own_output_and_no_other_file() {
    for (arguments, path) in COMMANDS {
        let workspace = create_workspace();
        for contents in [&b"notes"[..], b""] {
            assert_refused(&workspace, arguments, path, contents);
        }
        assert_eq!(fs::read_dir(workspace.join("out")).unwrap().count(), 2, "a refused command must write no file");

        fs::remove_file(workspace.join(path)).unwrap();
        assert_eq!([(); 2].map(|()| decode_output(workspace.run_cli(arguments)).0), [0, 0], "{arguments:?}");
        let mut edited_bytes = fs::read(workspace.join(path)).unwrap();
        edited_bytes[40] ^= 1;
        assert_refused(&workspace, arguments, path, &edited_bytes);
    }
}

#[test]
fn share_does_not_overwrite_unsigned_zip_of_same_pack() {
    let workspace = create_workspace();
    workspace.write_file("pack/sprites/kite.psd", "layers");
    let names = ["pack.ron", "definitions.ron", "waves/first.ron", "sprites/kite.png", "sprites/kite.psd"];
    let files =
        names.map(|name| format!("pack/{name}")).map(|name| (name.clone(), fs::read(workspace.join(&name)).unwrap()));
    assert_refused(&workspace, &["share", "pack"], "pack.zip", &encode_zip(files));
}

#[test]
fn playtest_does_not_overwrite_player_replay() {
    let (arguments, path) = COMMANDS[3];
    assert_refused(&create_workspace(), arguments, path, include_bytes!("../../fixtures/replay-1/sample.replay"));
}

// On other platforms `design` would open a window.
#[cfg(target_os = "linux")]
#[test]
fn printed_commands_work_for_a_path_that_starts_with_a_dash() {
    let workspace = TestDirectory::new();
    let new_command_stdout = decode_output(workspace.run_cli(&["new", "--", "-pack"])).1;
    workspace.replace_in_file("-pack/pack.ron", "lives: 3", "lives: 1").replace_in_file(
        "-pack/pack.ron",
        "ship: (",
        "ship: (speed: 1, ",
    );
    workspace.write_file("-pack/parts.ron", r#"(ship_parts: {"-wing": (sprite: "kite")})"#);
    workspace.run_cli(&["share", "--", "-pack"]);
    let playtest_outputs = ["-pack", "-pack.zip"]
        .map(|path| decode_output(workspace.run_cli(&["playtest", "--parts=-wing", "--", path])).1);
    for output in playtest_outputs.iter().chain([&new_command_stdout]) {
        let (_, command) = output.split_once("polygon-invaders ").unwrap_or_else(|| panic!("no command in: {output}"));
        let arguments: Vec<_> = command.lines().next().unwrap().split(' ').collect();
        // Status 2 is a usage error. With no display, a valid `design` command ends in status 1.
        let (status, _, stderr) = decode_output(workspace.run_cli(&[&arguments[..], &["--data-dir", "data"]].concat()));
        assert!(status == 1 && stderr.contains("display"), "{arguments:?}: {stderr}");
    }
}
