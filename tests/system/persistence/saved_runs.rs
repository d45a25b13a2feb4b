//! Tests of saved runs, the daily run and practice medals.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    bot::Bots,
    game::{Game, GameOutcome, GameSetup, WaveSequence, WaveState},
    persistence::{CalendarDate, GameMode, Medal, PracticeKey, PracticeResult, ScoresFile},
};

fn create_single_enemy_pack() -> TestDirectory {
    TestDirectory::with_minimal_pack("", r#"(at: (192, 100), fade_in: 0, layout: Points([(enemy: "block")]))"#)
}

fn format_pack_key(directory: &TestDirectory) -> String {
    format!("{}/Test", directory.path().file_name().unwrap().to_str().unwrap())
}

fn has_menu_row(app: &TestApp, label: &str) -> bool {
    app.get_top_menu().rows.iter().any(|row| row.label == label)
}

#[test]
fn saved_run_resumes_at_wave_start_with_score_lives_and_parts() {
    for (start_label, resume_label) in [("Start", "Continue"), ("Endless", "Continue Endless")] {
        let data_directory = TestDirectory::new();
        let mut app = TestApp::launch_title_screen(data_directory.path());
        app.activate_menu_rows(&["Campaign", start_label]);
        app.set_score_and_lives(0, 50);
        app.run_bot_until(|game| game.progress().round == 3 && game.progress().wave_age_ticks > 0);
        let start_score = app.game().players()[0].score;
        app.run_bot_until(|game| game.players()[0].score > start_score);
        let saved_checkpoint = app.game().checkpoint();
        assert!(
            start_score > 0
                && saved_checkpoint.players[0].score == start_score
                && saved_checkpoint.players[0].parts.len() == 1
        );
        drop(app);

        let mut app = TestApp::launch_title_screen(data_directory.path());
        app.activate_menu_rows(&["Campaign"]);
        assert_eq!(app.get_top_menu().rows[0].label, resume_label);
        app.tap_key(KeyCode::Enter);
        app.run_frames(3);
        let player = &app.game().players()[0];
        assert_eq!(app.game().checkpoint(), saved_checkpoint);
        assert_eq!(
            (player.score, player.lives, player.loadout.len()),
            (saved_checkpoint.players[0].score, saved_checkpoint.players[0].lives, 1)
        );

        let scores_file = app.get_resource::<ScoresFile>();
        let entries = scores_file.get_table_entries(scores_file.iter_table_keys().next().unwrap());
        assert!(
            entries.len() == 1 && entries[0].score > player.score,
            "the run must have one entry, with its best score"
        );
    }
}

#[test]
fn immediately_quit_game_keeps_saved_run_and_game_over_deletes_it() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Start"]);
    app.set_score_and_lives(0, 50);
    app.run_bot_until(|game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    for row in ["Start", "Continue"] {
        app.tap_key(KeyCode::Escape);
        app.activate_menu_rows(&["Leave", "Campaign", row]);
        app.run_frames(240);
    }
    assert_eq!(app.game().progress().round, 2);

    app.set_score_and_lives(5, 1);
    app.inject_hit_on_ship();
    drop(app);
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign"]);
    assert!(has_menu_row(&app, "Start") && !has_menu_row(&app, "Continue"));
}

#[test]
fn run_saved_during_part_selection_resumes_with_same_offer() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Start"]);
    app.set_score_and_lives(0, 50);
    app.run_bot_until(|game| game.progress().wave_state == WaveState::SelectingParts);
    app.run_frames(300);
    let expected_offer_and_score = (app.game().part_offer().parts.clone(), app.game().players()[0].score);
    drop(app);

    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Continue"]);
    app.run_frames(3);
    assert_eq!((app.game().part_offer().parts.clone(), app.game().players()[0].score), expected_offer_and_score);
    app.run_bot_until(|game| game.progress().is_fighting());
    assert_eq!((app.game().progress().stage_index, app.game().players()[0].loadout.len()), (2, 1));
}

#[test]
fn one_run_is_saved_per_difficulty_and_won_run_is_not_saved() {
    let (directory, data_directory) = (create_single_enemy_pack(), TestDirectory::new());
    directory.replace_in_file("pack.ron", r#"["wave"]"#, r#"["wave", "wave"]"#).add_manifest_fields("fly_out: 5");
    let play_and_count_saved_runs = |difficulty, condition: fn(&Game) -> bool| {
        data_directory.write_file("settings.ron", format!("(format: 3, difficulty: {difficulty})"));
        let mut app = TestApp::launch_game(directory.path(), GameSetup::default(), data_directory.path());
        app.run_bot_until(|game| game.progress().round == 2);
        app.run_bot_until(condition);
        app.get_resource::<ScoresFile>().iter_saved_runs(&format_pack_key(&directory)).count()
    };
    assert_eq!(
        [
            play_and_count_saved_runs("Easy", |_| true),
            play_and_count_saved_runs("Hard", |_| true),
            play_and_count_saved_runs("Hard", |_| true)
        ],
        [1, 2, 2]
    );
    assert_eq!(
        play_and_count_saved_runs("Normal", |game| matches!(game.progress().wave_state, WaveState::FlyOut { .. })),
        2
    );
}

#[test]
fn random_wave_run_resumes_identically_from_any_checkpoint() {
    let directory = create_single_enemy_pack();
    let score_scaled_enemy = r#""block": (sprite: "block", health: Steps(by: Score, values: {0: 1, 10: 7}))"#;
    let pack = directory.replace_in_file("basics.ron", r#""block": (sprite: "block")"#, score_scaled_enemy).load_pack();
    let setup = GameSetup { wave_sequence: WaveSequence::Random, ..default() };
    let mut game = TestGame::with_setup(pack.clone(), setup.clone());
    game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
    game.run_idle_ticks(2);
    let cleared_checkpoint = game.checkpoint();
    game.wait_until(|game| game.checkpoint().round == 2);
    for checkpoint in [cleared_checkpoint, game.checkpoint()] {
        let mut resumed_game =
            TestGame::with_setup(pack.clone(), GameSetup { checkpoint: Some(checkpoint), ..setup.clone() });
        resumed_game.wait_until(|game| !game.find_enemies(&["block"]).is_empty());
        assert_eq!(resumed_game.get_health(resumed_game.find_first_enemy("block")), 7);
    }
}

#[test]
fn timed_wave_ended_without_kills_awards_no_medal() {
    let (directory, data_directory) = (create_single_enemy_pack(), TestDirectory::new());
    directory.add_manifest_fields("scoring: (flawless: 1000)").replace_in_file(
        "waves/wave.ron",
        "groups:",
        "until: After(1), par: 100, groups:",
    );
    let setup = GameSetup { wave_sequence: WaveSequence::Single(0), ..default() };
    let mut app = TestApp::launch_game(directory.path(), setup.clone(), data_directory.path());
    app.wait_until(|app| app.get_menu_title().is_some());
    let practice_key = PracticeKey::new(&format_pack_key(&directory), &directory.load_pack(), 0, &setup);
    assert_eq!(
        (app.game().players()[0].score, app.get_resource::<ScoresFile>().get_best_practice_result(&practice_key)),
        (1000, None)
    );
}

#[test]
fn daily_run_uses_date_seed_and_separate_score_table() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    app.activate_menu_rows(&["Campaign", "Run of the day"]);
    app.set_score_and_lives(10, 3);
    app.run_frames(2);
    let GameMode::Daily(date) = app.get_resource::<ScoresFile>().iter_table_keys().next().unwrap().mode else {
        panic!("expected `GameMode::Daily`")
    };
    assert_eq!((app.game().setup().seed, app.game().setup().wave_sequence), (date.to_seed(), WaveSequence::Random));
    assert_ne!(CalendarDate(2027, 1, 2).to_seed(), CalendarDate(2027, 2, 1).to_seed());
}

#[test]
fn random_wave_order_depends_on_seed_and_not_on_input() {
    let collect_stage_order = |seed, bot_seed| {
        let setup = GameSetup { seed, wave_sequence: WaveSequence::Random, is_invulnerable: true, ..default() };
        let (mut game, mut bots) = (Game::new(load_built_in_pack("campaign"), setup), Bots::new(bot_seed));
        let mut stage_order = Vec::new();
        while game.progress().round < 4 {
            game.tick(bots.compute_intents(&game));
            stage_order.push(game.progress().stage_index);
        }
        stage_order.dedup();
        stage_order
    };
    assert_eq!(collect_stage_order(5, 1), collect_stage_order(5, 2));
    assert!((6..9).any(|seed| collect_stage_order(seed, 1) != collect_stage_order(5, 1)));
}

#[test]
fn practice_stores_best_score_and_best_medal_independently() {
    let (directory, data_directory) = (create_single_enemy_pack(), TestDirectory::new());
    directory.replace_in_file("waves/wave.ron", "groups:", "par: 100, groups:");
    let pack_key = format_pack_key(&directory);
    let setup = GameSetup { wave_sequence: WaveSequence::Single(0), ..default() };
    for (initial_score, loses_ship, expected_score, expected_medal) in [
        (200, true, 210, Medal::Bronze),
        (0, false, 210, Medal::Bronze),
        (40, false, 210, Medal::Silver),
        (90, false, 210, Medal::Gold),
        (300, true, 310, Medal::Gold),
    ] {
        let mut app = TestApp::launch_game(directory.path(), setup.clone(), data_directory.path());
        app.run_frames(2);
        app.set_score_and_lives(initial_score, 3);
        if loses_ship {
            app.inject_hit_on_ship();
        }
        app.run_bot_until(|game| matches!(game.progress().wave_state, WaveState::Cleared { .. }));
        app.wait_until(|app| app.game().progress().outcome() == Some(GameOutcome::Won));
        let best_result = app.get_resource::<ScoresFile>().get_best_practice_result(&PracticeKey::new(
            &pack_key,
            &directory.load_pack(),
            0,
            &setup,
        ));
        assert_eq!(best_result, Some(PracticeResult { score: expected_score, medal: expected_medal }));
        assert_eq!(
            app.get_resource::<ScoresFile>().iter_table_keys().count(),
            0,
            "practice must create no score table"
        );
    }
}
