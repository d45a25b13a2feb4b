//! A resumed run has the lives and parts that the player had on exit, and a restarted wave awards nothing twice.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::{GameSetup, Intent, OfferAction, Team, WaveState},
    persistence::{DataDirectory, Notifications, ScoresFile},
};

/// Creates a pack with two waves and a part offer between them. Each has two blocks that drop a life on the ship.
fn create_pack() -> TestDirectory {
    let definitions = r#"
        enemies: {"courier": (sprite: "block", score: 100, drops: [(item: "life")])},
        items: {"life": (sprite: "block", speed: 60, effects: [Life])},
        ship_parts: {"wing": (sprite: "block"), "fin": (sprite: "block")},
    "#;
    let layout = r#"Points([(enemy: "courier"), (enemy: "courier", at: (0, 20))])"#;
    let pack = TestDirectory::with_minimal_pack(definitions, &format!("(at: (192, 60), fade_in: 0, layout: {layout})"));
    pack.replace_in_file("pack.ron", r#"["wave"]"#, r#"["wave", "wave"]"#)
        .add_ship_fields(r#"parts: ["wing", "fin"], offer_every: 1"#);
    pack
}

fn resume_from_checkpoint(game: &TestGame) -> TestGame {
    TestGame::with_setup(game.pack().clone(), GameSetup { checkpoint: Some(game.checkpoint()), ..game.setup().clone() })
}

fn kill_courier(game: &mut TestGame) {
    game.inject_hits_on_enemies(&[game.find_first_enemy("courier")]);
    game.run_idle_ticks(60);
}

fn advance_to_offer(game: &mut TestGame) {
    game.inject_hits_on_enemies(&game.find_enemies(&["courier"]));
    game.wait_until(|game| game.progress().wave_state == WaveState::SelectingParts);
    game.run_idle_ticks(60);
}

const SELECT_PART_INTENT: Intent = Intent { offer_action: Some(OfferAction::Select(0)), ..IDLE_INTENT };

#[test]
fn ship_loss_is_saved_without_another_frame_or_clean_exit() {
    let (pack, data_directory) = (create_pack(), TestDirectory::new());
    let mut app = TestApp::launch_game(pack.path(), GameSetup::default(), data_directory.path());
    app.run_bot_until(|game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    app.set_score_and_lives(500, 3);
    app.inject_hit_on_ship();
    assert_eq!(app.game().players()[0].lives, 2);
    app.wait_for_saves();
    let scores_file = ScoresFile::open(DataDirectory(data_directory.path().into()), &mut Notifications::default());
    assert_eq!(
        scores_file
            .iter_saved_runs(&scores_file.iter_table_keys().next().unwrap().pack_key)
            .next()
            .unwrap()
            .checkpoint
            .players[0]
            .lives,
        2
    );
}

#[test]
fn life_item_collected_after_wave_clear_is_saved() {
    let (pack, data_directory) = (create_pack(), TestDirectory::new());
    pack.replace_in_file("waves/wave.ron", "(192, 60)", "(192, 150)").add_ship_fields("range: (192, 192)");
    let mut app = TestApp::launch_game(pack.path(), GameSetup::default(), data_directory.path());
    app.run_bot_until(|game| !game.progress().is_fighting());
    app.run_frames(2);
    assert_eq!(app.game().players()[0].lives, 3);
    app.run_frames(400);
    assert_eq!(app.game().players()[0].lives, 5);
    let scores_file = app.get_resource::<ScoresFile>();
    assert_eq!(
        scores_file
            .iter_saved_runs(&scores_file.iter_table_keys().next().unwrap().pack_key)
            .next()
            .unwrap()
            .checkpoint
            .players[0]
            .lives,
        5
    );
}

#[test]
fn ship_loss_persists_after_resume_and_prevents_flawless_bonus() {
    let mut game = TestGame::new(create_pack().add_manifest_fields("scoring: (flawless: 1000)").load_pack());
    game.inject_hit_on_ship(0);
    let mut game = resume_from_checkpoint(&resume_from_checkpoint(&game));
    assert_eq!((game.first_player().lives, game.first_player().total_stats.deaths), (2, 1));
    advance_to_offer(&mut game);
    assert_eq!(game.first_player().score, 200);
}

#[test]
fn player_with_no_lives_does_not_respawn_until_next_wave() {
    let mut game = TestGame::with_setup(
        create_pack().add_manifest_fields("lives: 1").load_pack(),
        GameSetup { player_slots: 0..2, ..default() },
    );
    game.inject_hit_on_ship(1);
    let mut game = resume_from_checkpoint(&game);
    assert_eq!(game.players()[1].lives, 0);
    advance_to_offer(&mut game);
    game.run_until(SELECT_PART_INTENT, |game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    assert_eq!(game.players()[1].lives, 1);
}

#[test]
fn restarting_a_wave_awards_no_item_life_or_extra_life_twice() {
    let mut game = TestGame::new(create_pack().add_manifest_fields("extra_lives: [100]").load_pack());
    for _ in 0..3 {
        kill_courier(&mut game);
        assert_eq!((game.first_player().score, game.first_player().lives), (100, 5));
        game = resume_from_checkpoint(&game);
        assert_eq!((game.first_player().score, game.first_player().lives), (0, 5));
    }
    advance_to_offer(&mut game);
    assert_eq!(game.first_player().lives, 6, "an item not collected before the restart must award a life");
    game.run_until(SELECT_PART_INTENT, |game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    kill_courier(&mut game);
    assert_eq!(game.first_player().lives, 7, "the next wave's items must award lives");
}

#[test]
fn resume_neither_duplicates_selected_part_nor_restores_destroyed_part() {
    let mut game = TestGame::new(create_pack().load_pack());
    advance_to_offer(&mut game);
    game.run_ticks(1, SELECT_PART_INTENT);
    // Check every tick from the selection to the start of the next wave.
    while game.progress().round == 1 || game.progress().wave_age_ticks < 2 {
        let mut resumed = resume_from_checkpoint(&game);
        resumed.run_ticks(3, SELECT_PART_INTENT);
        assert_eq!((resumed.progress().round, resumed.first_player().loadout.len()), (2, 1));
        game.run_idle_ticks(1);
    }
    let mut part_position = None;
    game.for_each_entity::<(Entity, &polygon_invaders::game::ShipPart)>(|(part, _)| {
        part_position = Some(game.get_position(part))
    });
    game.spawn_test_shot("dot", Team::Hostile, part_position.unwrap(), Vec2::NEG_Y);
    game.run_idle_ticks(2);
    assert_eq!((game.first_player().loadout.len(), resume_from_checkpoint(&game).first_player().loadout.len()), (0, 0));
}

#[test]
fn resume_repeats_offer_only_for_player_without_selection() {
    let mut game = TestGame::with_setup(create_pack().load_pack(), GameSetup { player_slots: 0..2, ..default() });
    advance_to_offer(&mut game);
    game.tick(polygon_invaders::game::Intents([SELECT_PART_INTENT, IDLE_INTENT]));
    let mut game = resume_from_checkpoint(&game);
    game.run_until(SELECT_PART_INTENT, |game| game.progress().round == 2);
    assert_eq!([0, 1].map(|index| game.players()[index].loadout.len()), [1, 1]);
}
