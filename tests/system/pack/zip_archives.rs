//! Tests of exporting and loading packs as zips.

use std::fs;

use crate::support::*;
use polygon_invaders::{
    pack::{self, MAX_RON_FILE_BYTES, PackSource},
    persistence::DataDirectory,
    ui::PlayablePack,
};
use proptest::prelude::*;

const STARTER_FILES: [&str; 4] = ["pack.ron", "definitions.ron", "waves/first.ron", "sprites/kite.png"];

/// Creates a directory with the starter pack in its subdirectory `guêpe`.
fn create_directory_with_starter_pack() -> TestDirectory {
    let directory = TestDirectory::new();
    assert!(directory.run_cli(&["new", "guêpe"]).status.success());
    directory
}

fn build_zip_entries(directory: &TestDirectory, map_entry_name: impl Fn(&str) -> String) -> Vec<(String, Vec<u8>)> {
    STARTER_FILES.map(|name| (map_entry_name(name), fs::read(directory.join("guêpe").join(name)).unwrap())).into()
}

/// Returns the `playtest` output and the score key of the pack at `path`.
#[track_caller]
fn get_playtest_output_and_score_key(directory: &TestDirectory, path: &str) -> (String, String) {
    let (exit_code, playtest_output, stderr) =
        decode_output(directory.run_cli(&["playtest", path, "--runs", "1", "--json"]));
    assert_eq!((exit_code, stderr.as_str()), (0, ""), "{path}");
    assert!(decode_output(directory.run_cli(&["check", "--strict", path])).1.contains(": ok, 1 wave"));
    let source = PackSource::open(&directory.join(path)).unwrap();
    (
        playtest_output,
        PlayablePack::new(
            &source,
            &pack::load_and_validate_pack(&source).unwrap(),
            &DataDirectory(directory.join(".data")),
        )
        .score_key,
    )
}

#[test]
fn exported_zip_matches_source_directory_under_any_file_name() {
    let directory = create_directory_with_starter_pack();
    directory
        .write_file("guêpe/LICENSE", "Mine")
        .write_file("guêpe/.git/config", "secret")
        .write_file("guêpe/sprites/kite.psd", "large");
    let (exit_code, stdout, _) = decode_output(directory.run_cli(&["share", "guêpe"]));
    assert!(exit_code == 0 && stdout.contains("guêpe.zip: 5 files") && stdout.contains("sprites/kite.psd"), "{stdout}");
    fs::rename(directory.join("guêpe.zip"), directory.join("Download (1).ZIP")).unwrap();
    assert_eq!(
        get_playtest_output_and_score_key(&directory, "Download (1).ZIP"),
        get_playtest_output_and_score_key(&directory, "guêpe")
    );
    let source = PackSource::open(&directory.join("Download (1).ZIP")).unwrap();
    assert_eq!(&*source.file_tree.get_file("license").unwrap().read(10).unwrap(), b"Mine");
}

#[test]
fn share_rejects_invalid_pack_and_overwrites_only_zip_of_same_pack() {
    let directory = create_directory_with_starter_pack();
    let run_share = |file| decode_output(directory.run_cli(&["share", "guêpe", file]));
    directory.write_file("photos.zip", encode_zip([("me.png".into(), vec![1])]));
    assert!(
        run_share("photos.zip").2.contains("is not a zip of this pack")
            && run_share("no/a.zip").2.contains("cannot write")
    );
    assert_eq!([run_share("a.zip").0, run_share("a.zip").0], [0, 0]);
    assert!(decode_output(directory.run_cli(&["share", "a.zip", "a.zip"])).2.contains("the pack itself"));

    let original_zip_bytes = fs::read(directory.join("a.zip")).unwrap();
    directory.replace_in_file("guêpe/pack.ron", "My Pack", "Another");
    assert!(run_share("a.zip").2.contains("is not a zip of this pack"));
    directory.replace_in_file("guêpe/waves/first.ron", "Sway", "Swya");
    assert!(run_share("a.zip").2.contains("did you mean `Sway`?"));
    assert_eq!(fs::read(directory.join("a.zip")).unwrap(), original_zip_bytes);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 3);
}

#[test]
fn platform_specific_and_nested_zips_load_identically() {
    let directory = create_directory_with_starter_pack();
    let expected = get_playtest_output_and_score_key(&directory, "guêpe");
    let mut macos_entries = build_zip_entries(&directory, |name| format!("gue\u{302}pe/{name}"));
    macos_entries.extend(STARTER_FILES.map(|name| (format!("__MACOSX/gue\u{302}pe/._{name}"), vec![0, 5, 22, 7])));
    // Windows Explorer encodes names in the DOS code page, in which ê is 0x88.
    let mut explorer_zip_bytes = encode_zip(build_zip_entries(&directory, |name| format!("gu~pe/{name}")));
    for byte_offset in 0..explorer_zip_bytes.len() - 5 {
        if explorer_zip_bytes[byte_offset..].starts_with(b"gu~pe") {
            explorer_zip_bytes[byte_offset + 2] = 0x88;
        }
    }
    let mut nested_entries = build_zip_entries(&directory, |name| format!("Release 2/packs/guêpe/{name}"));
    nested_entries.push(("Release 2/README.txt".into(), vec![]));
    for (name, bytes) in &nested_entries {
        directory.write_file(name, bytes);
    }
    for (name, bytes) in [
        ("mac.zip", encode_zip(macos_entries)),
        ("explorer.zip", explorer_zip_bytes),
        (
            "powershell.zip",
            encode_zip(build_zip_entries(&directory, |name| format!("guêpe/{name}").replace('/', "\\"))),
        ),
        ("guêpe.zip", encode_zip(build_zip_entries(&directory, |name| format!("./{name}")))),
        ("nested.zip", encode_zip(nested_entries)),
    ] {
        assert_eq!(get_playtest_output_and_score_key(directory.write_file(name, bytes), name), expected, "{name}");
    }
    assert_eq!(get_playtest_output_and_score_key(&directory, "Release 2"), expected);
}

#[test]
fn invalid_zip_reports_the_cause() {
    let directory = create_directory_with_starter_pack();
    let create_default_entries = || build_zip_entries(&directory, str::to_owned);
    let create_zip_with_entry =
        |name: &str, bytes: Vec<u8>| encode_zip(create_default_entries().into_iter().chain([(name.into(), bytes)]));
    let two_pack_entries = [
        build_zip_entries(&directory, |name| format!("a/{name}")),
        build_zip_entries(&directory, |name| format!("b/{name}")),
    ]
    .concat();
    for (bytes, expected_message) in [
        (b"Rar!".to_vec(), "it is not a zip"),
        (encode_zip(create_default_entries())[..900].to_vec(), "truncated"),
        (encode_zip(two_pack_entries), "contains 2 packs"),
        (encode_zip([("inner.zip".into(), encode_zip(create_default_entries()))]), "contains inner.zip: extract it"),
        (encode_zip(build_zip_entries(&directory, |name| format!("{name}.txt"))), "contains pack.ron.txt"),
        (create_zip_with_entry("more.ron", vec![b' '; MAX_RON_FILE_BYTES + 1]), "larger than the limit of 256 KiB"),
        (create_zip_with_entry("sounds/kill.wav", vec![0; 33 << 20]), "larger than the limit of 32768 KiB"),
        (create_zip_with_entry("more.ron", "(enemys: {})".into()), "it.zip/more.ron:1:2"),
        (encode_zip((0..20_001).map(|index| (index.to_string(), vec![]))), "more than 20000 files"),
    ] {
        let (exit_code, _, stderr) = decode_output(directory.write_file("it.zip", bytes).run_cli(&["check", "it.zip"]));
        assert!(exit_code == 1 && stderr.contains(expected_message), "{expected_message}: {stderr}");
    }
}

// On other platforms this would open a window.
#[cfg(target_os = "linux")]
#[test]
fn path_argument_without_subcommand_defaults_to_play() {
    let directory = create_directory_with_starter_pack();
    directory.run_cli(&["share", "guêpe"]);
    for arguments in [&["guêpe.zip"][..], &["--data-dir", "data", "guêpe", "--seed", "2"], &["classic"], &["lost.zip"]]
    {
        let play_output = decode_output(directory.run_cli(&[&["play"], arguments].concat()));
        assert!(play_output.0 == 1 && play_output == decode_output(directory.run_cli(arguments)), "{arguments:?}");
    }
    assert!(decode_output(directory.run_cli(&["chek", "guêpe"])).2.contains("'check'"));
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn corrupted_zip_is_rejected_or_yields_same_state_hash(byte_offset: usize, xor_mask in 1..=255u8) {
        let directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
        let mut bytes = std::io::Cursor::new(Vec::new());
        pack::write_zip(&PackSource::open(directory.path()).unwrap().file_tree, &mut bytes).unwrap();
        let mut bytes = bytes.into_inner();
        let byte_offset = byte_offset % bytes.len();
        bytes[byte_offset] ^= xor_mask;
        let source = PackSource::open(&directory.write_file("it.zip", bytes).join("it.zip"));
        if let Ok(loaded) = source.and_then(|source| pack::load_and_validate_pack(&source)) {
            prop_assert_eq!(TestGame::new(loaded.pack).compute_state_hash(), TestGame::new(directory.load_pack()).compute_state_hash());
        }
    }
}

#[test]
fn hidden_directory_exports_a_loadable_zip() {
    let directory = TestDirectory::new();
    directory.run_cli(&["new", ".mine"]);
    directory.run_cli(&["share", ".mine"]);
    assert_eq!(decode_output(directory.run_cli(&["check", "mine.zip"])).0, 0);
}

#[test]
fn default_zip_file_name_is_valid_on_windows() {
    let directory = create_directory_with_starter_pack();
    directory.write_file("it.zip", encode_zip(build_zip_entries(&directory, |name| format!("Why?/{name}"))));
    let (exit_code, _, stderr) = decode_output(directory.run_cli(&["share", "it.zip"]));
    assert!(exit_code == 0 && directory.join("Why_.zip").exists(), "{stderr}");
}

#[test]
fn share_overwrites_zip_of_directory_with_nfd_name() {
    let directory = TestDirectory::new();
    directory.run_cli(&["new", "Cafe\u{301}"]);
    let run_share = || decode_output(directory.run_cli(&["share", "Cafe\u{301}"])).0;
    assert_eq!([run_share(), run_share()], [0, 0]);
}

#[test]
fn a_directory_with_a_decomposed_accent_or_a_leading_dot_has_the_score_table_of_its_zip() {
    for name in ["Cafe\u{301}", ".mine"] {
        let directory = TestDirectory::new();
        directory.run_cli(&["new", name]);
        directory.run_cli(&["share", name, "shared.zip"]);
        assert_eq!(
            get_playtest_output_and_score_key(&directory, name),
            get_playtest_output_and_score_key(&directory, "shared.zip")
        );
    }
}
