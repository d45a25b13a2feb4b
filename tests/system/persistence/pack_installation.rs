//! Tests of the "More packs" menu, and of installing packs by drag and drop.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::GameSetup,
    pack::{self, PackSource},
    persistence::{DataDirectory, ScoresFile},
    ui::{GameSession, MenuStack},
};

fn drop_file_on_window(app: &mut TestApp, path: &Path) {
    let (window, menu_depth) = (app.get_window().0, app.get_resource::<MenuStack>().depth());
    app.send_message(FileDragAndDrop::DroppedFile { window, path_buf: path.into() });
    app.wait_until(|app| app.get_resource::<MenuStack>().depth() > menu_depth);
}

fn list_installed_packs(data_directory: &TestDirectory) -> Vec<String> {
    let entries = fs::read_dir(data_directory.join("packs")).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn dropped_pack_is_installed_and_name_conflict_requires_confirmation() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    downloads_directory.run_cli(&["new", "mine"]);
    downloads_directory.run_cli(&["share", "mine", "download.zip"]);
    let mut app = TestApp::launch_title_screen(data_directory.path());
    drop_file_on_window(&mut app, &downloads_directory.join("download.zip"));
    assert!(app.get_menu_text().contains("installed as mine.zip"));
    app.activate_menu_rows(&["Play", "Start"]);
    assert_eq!(&*app.game().pack().title, "My Pack");

    // Drop the pack during a game, which pauses.
    drop_file_on_window(&mut app, &downloads_directory.join("mine"));
    app.run_frames(2);
    let tick = app.current_tick();
    app.run_frames(30);
    assert!(app.get_menu_text().contains("installed already, under") && app.current_tick() == tick);

    let original_zip_bytes = fs::read(data_directory.join("packs/mine.zip")).unwrap();
    downloads_directory.replace_in_file("mine/pack.ron", "lives: 3", "lives: 4");
    for (row_label, is_replaced) in [("Not now", false), ("Keep both", false), ("Replace mine.zip", true)] {
        if is_replaced {
            drop_file_on_window(&mut app, &downloads_directory.join("mine"));
            assert!(app.get_menu_text().contains("installed already, under"));
            downloads_directory.replace_in_file("mine/pack.ron", "lives: 4", "lives: 5");
        }
        drop_file_on_window(&mut app, &downloads_directory.join("mine"));
        assert!(app.get_menu_text().contains(r#"Another mine.zip is installed already: "My Pack" by Me."#));
        app.activate_menu_rows(&[row_label]);
        if row_label != "Not now" {
            app.wait_until(|app| app.get_menu_text().contains("installed as"));
            app.activate_menu_rows(&["Not now"]);
        }
        assert_eq!(
            fs::read(data_directory.join("packs/mine.zip")).unwrap() != original_zip_bytes,
            is_replaced,
            "{row_label}"
        );
    }
    assert_eq!(list_installed_packs(&data_directory), ["mine 2.zip", "mine.zip"]);
}

/// Writes the starter pack to `directory/my-pack`, with one edit to its manifest.
fn create_download(downloads_directory: &TestDirectory, directory: &str, old_text: &str, new_text: &str) -> PathBuf {
    downloads_directory.run_cli(&["new", &format!("{directory}/my-pack")]);
    downloads_directory
        .replace_in_file(&format!("{directory}/my-pack/pack.ron"), old_text, new_text)
        .join(directory)
        .join("my-pack")
}

fn resolve_name_conflict(app: &mut TestApp, row_label: &str) {
    let menu_depth = app.get_resource::<MenuStack>().depth();
    app.activate_menu_rows(&[row_label]);
    app.wait_until(|app| {
        app.get_resource::<MenuStack>().depth() == menu_depth && app.get_menu_text().contains("installed as")
    });
}

fn resolve_pack_key(data_directory: &TestDirectory, path: &Path) -> String {
    let source = PackSource::open(path).unwrap();
    DataDirectory(data_directory.path().into())
        .resolve_pack_key(&source, &pack::load_and_validate_pack(&source).unwrap().pack)
}

#[test]
fn only_the_pack_with_the_same_title_and_author_is_replaced() {
    for (field, other_value) in [("My Pack", "Bugs"), (r#""Me""#, r#""Bob""#)] {
        let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
        let mut app = TestApp::launch_title_screen(data_directory.path());
        drop_file_on_window(&mut app, &create_download(&downloads_directory, "ann", field, field));
        let original_zip_bytes = fs::read(data_directory.join("packs/my-pack.zip")).unwrap();
        drop_file_on_window(&mut app, &create_download(&downloads_directory, "bob", field, other_value));
        assert!(!app.get_top_menu().rows.iter().any(|row| row.label.contains("Replace")));
        resolve_name_conflict(&mut app, "Keep both");

        drop_file_on_window(
            &mut app,
            &downloads_directory.replace_in_file("bob/my-pack/pack.ron", "lives: 3", "lives: 9").join("bob/my-pack"),
        );
        assert!(
            app.get_menu_text().contains("my-pack 2.zip")
                && app.get_menu_text().contains(other_value.trim_matches('"'))
        );
        resolve_name_conflict(&mut app, "Replace it");
        assert!(app.get_menu_text().contains("installed as my-pack 2.zip"));
        assert_eq!(fs::read(data_directory.join("packs/my-pack.zip")).unwrap(), original_zip_bytes);
    }
}

#[test]
fn keep_both_gives_each_pack_its_own_score_table() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    let mut app = TestApp::launch_title_screen(data_directory.path());
    drop_file_on_window(&mut app, &create_download(&downloads_directory, "ann", "lives: 3", "lives: 3"));
    app.activate_menu_rows(&["Play", "Start"]);
    app.set_score_and_lives(111, 3);
    app.update();
    let second_pack_path = create_download(&downloads_directory, "bob", "lives: 3", "lives: 4");
    for row_label in ["Keep both", "Replace my-pack 2.zip"] {
        drop_file_on_window(&mut app, &second_pack_path);
        resolve_name_conflict(&mut app, row_label);
        app.activate_menu_rows(&["Play", "Start"]);
        app.set_score_and_lives(222, 3);
        app.update();
        downloads_directory.replace_in_file("bob/my-pack/pack.ron", "lives", " lives");
    }
    let scores_file = app.get_resource::<ScoresFile>();
    let tables = scores_file.iter_table_keys().map(|table| {
        (table.pack_key.as_str(), scores_file.get_table_entries(table).iter().map(|record| record.score).collect())
    });
    assert_eq!(
        tables.collect::<Vec<(_, Vec<_>)>>(),
        [("my-pack/My Pack", vec![111]), ("my-pack/My Pack (2)", vec![222, 222])]
    );
    fs::remove_file(data_directory.join("packs/my-pack.zip")).unwrap();
    assert_eq!(resolve_pack_key(&data_directory, &data_directory.join("packs/my-pack 2.zip")), "my-pack/My Pack (2)");
}

#[test]
fn packs_installed_by_an_older_version_keep_their_records() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    data_directory.write_file("packs/.keep", "");
    let paths = [("my-pack", "My Pack"), ("my-pack 2", "My Pack"), ("my-pack 3", "Bugs")].map(|(name, title)| {
        let (pack_directory, zip_path) = (
            create_download(&downloads_directory, name, "My Pack", title),
            data_directory.join(&format!("packs/{name}.zip")),
        );
        downloads_directory.run_cli(&["share", pack_directory.to_str().unwrap(), zip_path.to_str().unwrap()]);
        zip_path
    });
    let keys = [1, 2, 0].map(|index| resolve_pack_key(&data_directory, &paths[index]));
    assert_eq!(keys, ["my-pack/My Pack (2)", "my-pack/Bugs", "my-pack/My Pack"]);
}

#[test]
fn pack_key_survives_edit_or_move_and_differs_by_author() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    let first_pack_path = create_download(&downloads_directory, "ann", r#""Me""#, r#""Ann""#);
    let second_pack_path = create_download(&downloads_directory, "bob", r#""Me""#, r#""Bob""#);
    assert_eq!(
        [&first_pack_path, &second_pack_path].map(|path| resolve_pack_key(&data_directory, path)),
        ["my-pack/My Pack", "my-pack/My Pack (2)"]
    );
    downloads_directory.replace_in_file("bob/my-pack/pack.ron", "Bob", "Robert");
    assert_eq!(resolve_pack_key(&data_directory, &second_pack_path), "my-pack/My Pack (2)");
    fs::rename(downloads_directory.join("bob"), downloads_directory.join("moved")).unwrap();
    assert_eq!(resolve_pack_key(&data_directory, &downloads_directory.join("moved/my-pack")), "my-pack/My Pack (2)");
}

/// Installs the pack at `path` as `packs/zip_name`, replacing any file there, and returns its key.
fn install_pack_as(data_directory: &TestDirectory, path: &Path, zip_name: &str) -> String {
    let zip_path = data_directory.write_file("packs/.keep", "").join("packs").join(zip_name);
    _ = fs::remove_file(&zip_path);
    data_directory.run_cli(&["share", path.to_str().unwrap(), zip_path.to_str().unwrap()]);
    resolve_pack_key(data_directory, &zip_path)
}

#[test]
fn another_authors_pack_does_not_inherit_the_records_of_a_deleted_zip() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    let [ann, bob] =
        ["Ann", "Bob"].map(|name| create_download(&downloads_directory, name, r#""Me""#, &format!("{name:?}")));
    assert_eq!(install_pack_as(&data_directory, &ann, "my-pack.zip"), "my-pack/My Pack");
    assert_eq!(install_pack_as(&data_directory, &bob, "my-pack.zip"), "my-pack/My Pack (2)");
    assert_eq!(install_pack_as(&data_directory, &ann, "my-pack 2.zip"), "my-pack/My Pack");
}

#[test]
fn packs_with_the_default_title_and_author_are_distinguished_by_their_contents() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    let [own, other] =
        ["4", "5"].map(|lives| create_download(&downloads_directory, lives, "lives: 3", &format!("lives: {lives}")));
    assert_eq!(
        [&own, &other].map(|path| resolve_pack_key(&data_directory, path)),
        ["my-pack/My Pack", "my-pack/My Pack (2)"]
    );
    // Each zip gets the key of its own directory, even after an edit that was never played.
    downloads_directory.replace_in_file("4/my-pack/pack.ron", "lives: 4", "lives: 6");
    assert_eq!(install_pack_as(&data_directory, &other, "my-pack.zip"), "my-pack/My Pack (2)");
    assert_eq!(install_pack_as(&data_directory, &own, "my-pack 2.zip"), "my-pack/My Pack");

    fs::rename(data_directory.join("packs/my-pack 2.zip"), data_directory.join("packs/my-pack.zip")).unwrap();
    assert_eq!(resolve_pack_key(&data_directory, &data_directory.join("packs/my-pack.zip")), "my-pack/My Pack");
}

#[test]
fn a_pack_gets_its_key_while_the_data_directory_is_locked() {
    let (downloads_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    let lock = fs::File::create(data_directory.join(".lock")).unwrap();
    lock.lock().unwrap();
    let path = create_download(&downloads_directory, "ann", "Me", "Ann");
    assert_eq!(resolve_pack_key(&data_directory, &path), "my-pack/My Pack");
}

#[test]
fn invalid_pack_dropped_during_demo_shows_error_and_is_not_installed() {
    let (downloads_directory, data_directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.set_frame_duration(Duration::from_millis(60));
    app.wait_until(|app| app.find_single::<GameSession>().is_some());
    drop_file_on_window(&mut app, downloads_directory.replace_in_file("waves/first.ron", "Sway", "Swya").path());
    app.run_frames(2);
    assert!(
        app.get_menu_text().contains("Swya")
            && app.find_single::<GameSession>().is_none()
            && list_installed_packs(&data_directory).is_empty()
    );
}

#[test]
fn dropped_pack_is_playable_when_installation_fails() {
    let (pack_directory, data_directory) = (TestDirectory::with_starter_pack(), TestDirectory::new());
    let mut app = TestApp::launch_game(
        "classic".as_ref(),
        GameSetup::default(),
        data_directory.write_file("packs", "a file").path(),
    );
    drop_file_on_window(&mut app, pack_directory.path());
    assert!(app.get_menu_text().contains("cannot be installed"));
    app.activate_menu_rows(&["Play", "Start"]);
    assert_eq!(&*app.game().pack().title, "My Pack");
}

#[test]
fn pack_list_shows_all_entries_and_validates_only_rows_near_viewport() {
    let data_directory = TestDirectory::new();
    data_directory.run_cli(&["new", "packs/a outer/inner"]);
    data_directory.run_cli(&["share", "packs/a outer", "packs/b.zip"]);
    data_directory
        .write_file("packs/c.rar", "Rar!")
        .write_file("packs/d/pack.ron.txt", "")
        .write_file("packs/.DS_Store", "");
    for file_index in 0..96 {
        data_directory.write_file(&format!("packs/z{file_index:02}.zip"), "junk");
    }
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["More packs"]);
    assert_eq!(app.get_top_menu().rows.len(), 100 + 2);
    app.wait_until(|app| app.get_top_menu().rows[19].has_error);
    app.run_frames(10);
    let rows = app.get_top_menu().rows;
    assert_eq!([&rows[0].label, &rows[1].label, &rows[2].label], ["My Pack", "My Pack", "c.rar"]);
    assert!(rows[2].help_text.contains("not a zip") && rows[3].help_text.contains("rename") && !rows[99].has_error);

    app.tap_key(KeyCode::ArrowUp);
    app.wait_until(|app| app.get_top_menu().rows[99].has_error);
    app.activate_menu_rows(&["z95"]);
    assert!(app.get_menu_text().contains("it is not a zip"));
}
