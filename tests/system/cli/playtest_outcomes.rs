//! Tests of how `playtest` ends a wave.

use crate::support::*;
use serde_json::Value;

fn run_playtest(directory: &TestDirectory) -> Value {
    serde_json::from_slice(&directory.run_cli(&["playtest", ".", "--runs", "2", "--json"]).stdout).unwrap()
}

#[test]
fn bot_aims_one_barrel_of_a_twin_gun() {
    let directory = TestDirectory::with_minimal_pack("", &format_group("block", 100, 200));
    directory.replace_in_file("basics.ron", "every: 0.25", "every: 0.25, count: 2, spacing: 30");
    let wave = &run_playtest(&directory)["waves"][0];
    assert!(wave["clears"] == 2 && wave["seconds"].as_f64().unwrap() < 8.0, "{wave}");
}

#[test]
fn timeouts_are_counted_apart_from_clears() {
    for (enemy, expected_timeouts) in [("anchor", 2), ("block", 0)] {
        let directory = TestDirectory::with_minimal_pack("", &format_group(enemy, 192, 100));
        directory.replace_in_file("waves/wave.ron", "groups:", "until: After(5), groups:");
        let wave = &run_playtest(&directory)["waves"][0];
        assert!(wave["clears"] == 2 && wave["timeouts"] == expected_timeouts, "{wave}");
        let table = decode_output(directory.run_cli(&["playtest", ".", "--runs", "2"])).1;
        assert_eq!(table.contains("2 timed out"), expected_timeouts > 0);
    }
}
