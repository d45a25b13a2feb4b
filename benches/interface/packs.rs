//! Measures the "More packs" menu with many packs, and `share` and `check` with many files.

use std::fs;

use bevy::prelude::*;

use crate::{
    measure_duration,
    support::{TestApp, TestDirectory},
};

pub fn run_benchmarks() {
    for count in [50, 500] {
        let data_directory = TestDirectory::new();
        data_directory.run_cli(&["share", "campaign"]);
        fs::create_dir(data_directory.join("packs")).unwrap();
        for index in 0..count {
            fs::hard_link(data_directory.join("campaign.zip"), data_directory.join(&format!("packs/{index}.zip")))
                .unwrap();
        }
        let mut app = TestApp::launch_title_screen(data_directory.path());
        app.navigate_to_row("More packs", |app| app.tap_key(KeyCode::ArrowDown));
        let duration = measure_duration(|| app.tap_key(KeyCode::Enter));
        assert_eq!(app.get_top_menu().rows.len(), count + 2);
        println!("packs: with {count}, the frame that opens the list takes {duration:.1?}");
    }
    for count in [1900, 19_000] {
        let pack_directory = TestDirectory::with_starter_pack();
        for index in 0..count {
            fs::copy(pack_directory.join("sprites/kite.png"), pack_directory.join(&format!("sprites/{index}.png")))
                .unwrap();
        }
        let [share_duration, check_duration] = [&["share", ".", "it.zip"][..], &["check", "it.zip"]]
            .map(|arguments| measure_duration(|| assert!(pack_directory.run_cli(arguments).status.success())));
        println!(
            "packs: with {count} files, `share` takes {share_duration:.1?} and `check` of the zip {check_duration:.1?}"
        );
    }
}
