//! Tests of how `playtest` reports ship losses and their causes.

use std::sync::Arc;

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    bot::BotOptions,
    editor::EditorState,
    game::{Game, GameOutcome, WaveSequence},
    pack::{Difficulty, Pack, seconds_to_ticks},
    ui::DesignRequest,
};
use serde_json::Value;

/// Creates a pack with a boss whose first phase is unsurvivable. It fires a ring every `fire_interval_seconds`.
fn create_lethal_boss_pack(fire_interval_seconds: f32) -> TestDirectory {
    TestDirectory::with_minimal_pack(
        &format!(
            r#"enemies: {{"boss": (sprite: "block", boss: "Boss", health: 30, phases: [
                (surface: Armour, until: After(1)), (surface: Armour, guns: ["wall"], until: After(25)), (),
            ])}},
            shots: {{"slab": (sprite: "block", speed: 200)}},
            guns: {{"wall": (shot: "slab", every: {fire_interval_seconds}, count: 60, spacing: 8)}}"#
        ),
        r#"(layout: Points([(enemy: "boss")]))"#,
    )
}

fn run_playtest_json(directory: &TestDirectory, arguments: &[&str]) -> Value {
    serde_json::from_slice(
        &directory.run_cli(&[&["playtest", ".", "--runs", "2", "--json"], arguments].concat()).stdout,
    )
    .unwrap()
}

/// Returns the arguments of the `design` command that is printed in `table`.
fn parse_design_command(table: &str) -> Vec<String> {
    shlex::split(table.lines().find(|line| line.contains("polygon-invaders design")).unwrap()).unwrap()
}

#[test]
fn each_loss_cause_has_expected_kind_and_description() {
    let groups_above_ship = |enemy: &str, extra_fields: &str| {
        format!(
            r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: (192, 60), fade_in: 0, layout: Points([(enemy: "{enemy}")]), {extra_fields})"#
        )
    };
    let definitions = r#"
        enemies: {
            "gunner": (sprite: "block", guns: ["drop"]), "bomber": (sprite: "block", guns: ["bomb"]),
            "burner": (sprite: "block", guns: ["ray"]), "carrier": (sprite: "dot", parts: [(enemy: "gunner")]),
        },
        shots: {"bomb": (sprite: "dot", seconds: 0.05, on_end: ["scatter"])},
        guns: {"drop": (shot: "dot"), "bomb": (shot: "bomb"), "scatter": (shot: "dot"), "ray": (beam: ())},
        paths: {"down": (steps: [Line(0, -60)])}"#;
    for (groups, expected_kind, expected_description) in [
        (groups_above_ship("gunner", ""), "shot", r#"gun "drop" of "gunner""#),
        (groups_above_ship("block", r#"guns: [(gun: "drop")]"#), "shot", r#"gun "drop" of "block""#),
        (groups_above_ship("carrier", ""), "shot", r#"gun "drop" of "gunner""#),
        (groups_above_ship("bomber", ""), "shot", r#"gun "scatter" of "bomber""#),
        (groups_above_ship("burner", ""), "beam", r#"gun "ray" of "burner""#),
        (groups_above_ship("block", r#"motion: [Follow(path: "down")]"#), "collision", r#"collision with "block""#),
        (groups_above_ship("block", "motion: [March(drop: 50)]"), "invasion", r#"landing of "block""#),
    ] {
        let mut game = TestGame::new(TestDirectory::with_minimal_pack(definitions, &groups).load_pack());
        game.wait_until(|game| !game.ship_losses().is_empty());
        let (loss, pack) = (game.ship_losses()[0], game.pack());
        assert_eq!(
            (loss.cause.get_kind_label(pack), loss.cause.format_description(pack).as_str()),
            (expected_kind, expected_description)
        );
        assert_eq!((loss.position, loss.boss_phase_index), (Vec2::new(192.0, 26.0), None));
    }
}

#[test]
fn shard_loss_is_attributed_to_source_enemy() {
    let slab_definition = r#"enemies: {"slab": (sprite: "slab", surface: Erodes, breakable: true, anchor: (0, 10))}"#;
    let directory = TestDirectory::with_minimal_pack(
        slab_definition,
        &format!(r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: (192, 50), fade_in: 0, layout: Points([(enemy: "slab")]))"#),
    );
    let mut game =
        TestGame::new(directory.write_sprite("slab", &[&["...#..."; 14][..], &["#######"; 7]].concat()).load_pack());
    game.inject_hits_on_enemies(&[game.find_first_enemy("slab")]);
    game.wait_until(|game| !game.ship_losses().is_empty());
    assert_eq!(game.ship_losses()[0].cause.format_description(game.pack()), r#"shard of "slab""#);
}

#[test]
fn waves_that_exhaust_all_lives_report_distinct_death_counts_and_no_clears() {
    let [slow_fire_results, fast_fire_results] =
        [5.0, 0.5].map(|fire_interval_seconds| run_playtest_json(&create_lethal_boss_pack(fire_interval_seconds), &[]));
    let get_mean_deaths = |results: &Value| results["waves"][0]["deaths"].as_f64().unwrap();
    assert!(
        3.0 < get_mean_deaths(&slow_fire_results)
            && get_mean_deaths(&slow_fire_results) < get_mean_deaths(&fast_fire_results),
        "{} {}",
        get_mean_deaths(&slow_fire_results),
        get_mean_deaths(&fast_fire_results)
    );
    let (run, wave) = (&fast_fire_results["runs"][0], &fast_fire_results["waves"][0]);
    assert!(wave["clears"] == 0 && wave["stalls"] == 0 && wave["seconds"].is_null());
    assert!(run["ending"] == "game_over" && run["losses"].as_array().unwrap().len() == 3);

    let loss = &run["losses"][0];
    assert!(loss["wave"] == 1 && loss["y"] == 26 && loss["x"].is_i64() && loss["seconds"].as_f64().unwrap() > 1.5);
    assert!(loss["enemy"] == "boss" && loss["gun"] == "wall" && loss["phase"] == 2, "{loss}");
    assert_eq!(wave["causes"][0]["losses"].as_f64().unwrap(), 2.0 * get_mean_deaths(&fast_fire_results));
}

#[test]
fn infinite_lives_match_normal_game_until_last_life_and_landing_still_ends_game() {
    let collect_state_hashes = |pack: &Arc<Pack>, setup, bot_options: &BotOptions| {
        let (mut game, mut bots) = (Game::new(pack.clone(), setup), bot_options.create_bots(1));
        let mut hashes = Vec::new();
        while game.progress().outcome().is_none() && !game.progress().has_exhausted_lives {
            hashes.push(game.compute_state_hash());
            game.tick(bots.compute_intents(&game));
        }
        (hashes, game.progress().outcome())
    };
    let marching_group = r#"(at: (192, 60), layout: Points([(enemy: "anchor")]), motion: [March(drop: 50)])"#;
    for (pack, expected_outcome) in [
        (create_lethal_boss_pack(1.0).load_pack(), None),
        (TestDirectory::with_minimal_pack("", marching_group).load_pack(), Some(GameOutcome::Lost)),
    ] {
        for player_count in [1, 2] {
            let bot_options = BotOptions { players: player_count, ..default() };
            let (hashes, _) = collect_state_hashes(
                &pack,
                bot_options.create_game_setup(&pack, WaveSequence::Single(0), 1),
                &bot_options,
            );
            assert_eq!(
                collect_state_hashes(&pack, bot_options.create_single_wave_setup(&pack, 0, 1), &bot_options),
                (hashes, expected_outcome)
            );
        }
    }
}

#[test]
fn printed_design_command_opens_attempt_just_before_loss() {
    let (directory, data_directory) = (create_lethal_boss_pack(3.0), TestDirectory::new());
    let flags = ["--seed", "7", "--difficulty", "hard", "--players", "2"];
    let wave = &run_playtest_json(&directory, &flags)["waves"][0];
    let command_arguments = parse_design_command(
        &decode_output(directory.run_cli(&[&["playtest", ".", "--runs", "2"][..], &flags].concat())).1,
    );
    assert_eq!(command_arguments[1..5], ["design", "./waves/wave.ron", "--seed", "7"]);
    assert_eq!(command_arguments[7..], flags[2..]);

    let request = DesignRequest {
        path: directory.join(&command_arguments[2]),
        bot_seed: Some(7),
        pause_at_tick: Some(seconds_to_ticks(command_arguments[6].parse().unwrap())),
        bot_options: BotOptions { difficulty: Difficulty::Hard, players: 2, ..default() },
        ..default()
    };
    let mut app = TestApp::launch_editor(request, data_directory.path());
    let initial_tick = app.current_tick();
    app.wait_for_timeline_simulation();
    assert_eq!(app.current_tick(), initial_tick);
    while app.game().ship_losses().is_empty() {
        app.type_text("o");
    }
    let loss = &wave["losses"][0];
    assert!((30..=36).contains(&(app.current_tick() - initial_tick)));
    assert_eq!(app.current_tick() as u32, seconds_to_ticks(loss["seconds"].as_f64().unwrap() as f32));
    assert_eq!(loss["x"], app.game().ship_losses()[0].position.x.round() as i64);
    let attempt_loss_count = wave["losses"].as_array().unwrap().iter().filter(|loss| loss["seed"] == 7).count();
    assert_eq!(
        app.get_single::<EditorState>().markers().iter().filter(|marker| marker.label.starts_with("lost")).count(),
        attempt_loss_count
    );
}

#[test]
fn table_and_chart_show_losses_and_design_command_is_shell_quoted() {
    let directory = create_lethal_boss_pack(3.0);
    let stdout = decode_output(directory.run_cli(&[
        "playtest",
        directory.path().to_str().unwrap(),
        "--runs",
        "1",
        "--chart",
        "c.svg",
    ]))
    .1;
    assert!(stdout.contains(r#"gun "wall" of "boss", in phase 2"#) && stdout.matches(", 26)").count() == 3, "{stdout}");
    assert_eq!(parse_design_command(&stdout)[2], directory.join("waves/wave.ron").to_str().unwrap());
    let loss_count: usize = stdout.split_once("\nWave: ").unwrap().1.split_once(' ').unwrap().0.parse().unwrap();
    assert_eq!(directory.read_file("c.svg").matches(r#"r="3""#).count(), loss_count);

    directory.run_cli(&["share", ".", "it.zip"]);
    assert!(
        decode_output(directory.run_cli(&["playtest", "it.zip", "--runs", "1"]))
            .1
            .contains("design it.zip --wave 1 --seed 1 --at")
    );
}
