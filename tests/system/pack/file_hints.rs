//! When a name or file is not found, the diagnostic mentions similar ones that exist.

use std::fs;

use crate::support::*;

#[test]
fn unresolved_name_error_mentions_similarly_named_files() {
    for (original_path, renamed_path, expected_message) in [
        ("sprites/kite.png", "sprites/Kite.jpg", "sprites/Kite.jpg exists, but .jpg is not supported: save it as .png"),
        ("sprites/kite.png", "sprites/kite.png.png", "sprites/kite.png.png exists, but has two extensions"),
        ("sprites/kite.png", "sprites/Foes/kite.png", "did you mean `Foes/kite`?"),
        ("sprites/kite.png", "art/kite.png", "art/kite.png exists, but only sprites/ is searched"),
        ("waves/first.ron", "waves/first.ron.txt", "waves/first.ron.txt exists, but has two extensions"),
        ("sprites/kite.png", "sprites/kite", "sprites/kite exists, but has no extension"),
        ("waves/first.ron", "waves/first.txt", "waves/first.txt exists, but .txt is not supported: save it as .ron"),
        ("waves/first.ron", "waves/one/first.ron", "did you mean `one/first`?"),
        ("definitions.ron", "definitions.ron.txt", "definitions.ron.txt exists, but is not loaded"),
        ("pack.ron", "pack.ron.txt", "pack.ron.txt: rename it to pack.ron"),
    ] {
        let directory = TestDirectory::with_starter_pack();
        fs::rename(directory.join(original_path), directory.write_file(renamed_path, "").join(renamed_path)).unwrap();
        assert!(
            directory.load_expecting_errors().contains(expected_message),
            "{renamed_path}: {}",
            directory.load_expecting_errors()
        );
    }
}

#[test]
fn misnamed_manifest_is_reported_when_run_inside_pack_directory() {
    let directory = TestDirectory::with_starter_pack();
    fs::rename(directory.join("pack.ron"), directory.join("pack.ron.txt")).unwrap();
    for arguments in [&["check"][..], &["check", "waves/first.ron"]] {
        let (exit_code, _, errors) = decode_output(directory.run_cli(arguments));
        assert!(exit_code == 1 && errors.contains("pack.ron.txt"), "{errors}");
    }
}

#[test]
fn unknown_name_error_preserves_original_spelling() {
    for spelling in ["Kite.PNG", "sprites/Kite", "sprites/Kite.png", "Kyte"] {
        let errors = TestDirectory::with_starter_pack()
            .replace_in_file("definitions.ron", r#"sprite: "kite""#, &format!("sprite: {spelling:?}"))
            .load_expecting_errors();
        assert!(
            errors.contains(&format!("unknown sprite `{spelling}`")) && errors.contains("did you mean `kite`?"),
            "{errors}"
        );
    }
}

#[test]
fn built_in_override_with_wrong_extension_produces_a_warning() {
    for name in [
        "sprites/ship.jpg",
        "sprites/Crab.png.png",
        "backgrounds/sky-night.webp",
        "sounds/shoot.m4a",
        "sounds/kill.wav.wav",
    ] {
        let warnings = TestDirectory::with_starter_pack().write_file(name, "").load_and_format_warnings();
        assert!(
            warnings.matches("warning:").count() == 1 && warnings.contains("does not replace the built-in"),
            "{warnings}"
        );
    }
    assert_eq!(
        TestDirectory::with_starter_pack()
            .write_file("sprites/ship.psd", "")
            .write_sprite("ship", &["#"])
            .load_and_format_warnings(),
        ""
    );
}

#[test]
fn unreferenced_files_cause_no_errors_and_unused_sounds_produce_one_warning() {
    let directory = TestDirectory::with_starter_pack();
    for name in ["a.png", "A.PNG", "b.gif", "c.aseprite", "d.xml", "e.json", "f_strip2.png", "f.png"] {
        directory.write_file(&format!("sprites/{name}"), "junk");
    }
    directory.write_file("sounds/laser.wav", "junk").write_file("sounds/laser.ogg", "junk");
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", directory.join("sprites/link.png")).unwrap();
    assert_eq!(directory.load_and_format_warnings(), "");
    for index in 0..42 {
        directory.write_file(&format!("sounds/Zap{index}.{}", ["wav", "ogg", "mp3"][index % 3]), "junk");
    }
    let warnings = directory.load_and_format_warnings();
    assert!(warnings.matches("warning:").count() == 1 && warnings.contains("42 unused sounds: Zap0, "), "{warnings}");

    let errors = directory
        .replace_in_file("definitions.ron", r#"sprite: "kite""#, r#"sprite: "from-d""#)
        .load_expecting_errors();
    assert!(errors.contains("cannot load sprite sheet sprites/d.xml"), "{errors}");
}

#[test]
fn non_breaking_space_is_identified_at_every_position() {
    let directory = TestDirectory::with_starter_pack();
    for name in ["pack.ron", "waves/first.ron", "definitions.ron"] {
        let text = directory.read_file(name);
        let mut rejected_count = 0;
        // In an indent, test only the first and the last space.
        for (byte_offset, _) in text.match_indices(' ').filter(|&(byte_offset, _)| {
            byte_offset == 0 || &text.as_bytes()[byte_offset - 1..byte_offset + 2] != b"   "
        }) {
            directory.write_file(name, format!("{}\u{a0}{}", &text[..byte_offset], &text[byte_offset + 1..]));
            let line = text[..byte_offset].rsplit('\n').next().unwrap();
            let is_in_comment_or_string = line.contains("//") || line.matches('"').count() % 2 == 1;
            match directory.try_load_pack() {
                Ok(_) => assert!(is_in_comment_or_string, "{line}"),
                Err(diagnostics) => assert!(diagnostics.to_string().contains("a non-breaking space"), "{diagnostics}"),
            }
            rejected_count += usize::from(!is_in_comment_or_string);
        }
        assert!(rejected_count > 10);
        directory.write_file(name, text);
    }
    assert!(
        directory
            .replace_in_file("waves/first.ron", "....k", "\u{a0}...k")
            .load_expecting_errors()
            .contains("a non-breaking space")
    );
    assert!(
        TestDirectory::with_starter_pack()
            .replace_in_file("pack.ron", "\"first\"", "\"first\u{a0}\"")
            .load_expecting_errors()
            .contains("a non-breaking space")
    );
}

#[test]
fn unknown_field_without_close_match_lists_valid_fields() {
    let errors = TestDirectory::with_minimal_pack(
        r#"guns: {"a": (shot: "dot", cooldown: 1)}, enemies: {"a": (hitpoints: 3)}"#,
        WAVE_CLEAR_BLOCKER_GROUP,
    )
    .load_expecting_errors();
    assert!(errors.contains("expected one of: shot, beam") && errors.contains("expected one of: sprite, "), "{errors}");
}

#[test]
fn new_command_rejects_directory_inside_a_pack() {
    let directory = TestDirectory::with_starter_pack();
    for nested_path in ["second", "waves/a/b"] {
        let (exit_code, _, errors) = decode_output(directory.run_cli(&["new", nested_path]));
        assert!(
            exit_code == 1 && errors.contains("is inside the pack") && !directory.join(nested_path).exists(),
            "{errors}"
        );
    }
}

#[test]
fn unwritable_chart_path_is_reported_before_playtest_runs() {
    let directory = TestDirectory::new();
    directory.write_file("taken.svg/file", "");
    for chart_path in ["nowhere/curve.svg", "taken.svg"] {
        // The playtest would take hours, so this finishes only if the path is rejected first.
        let (exit_code, stdout, errors) =
            decode_output(directory.run_cli(&["playtest", "--runs", "10000", "--chart", chart_path]));
        assert!(
            exit_code == 1 && stdout.is_empty() && errors.contains(&format!("cannot write {chart_path}")),
            "{errors}"
        );
    }
}
