//! Tests of the cutter, the ship's secondary weapon.

use crate::support::*;
use bevy::{input::ButtonState, prelude::*};
use polygon_invaders::{
    game::{Beam, EffectKind, Game, GameSetup, Intent, Players, Team},
    input::{InputAction, InputBindings, PhysicalInput},
    ui::GameSession,
};

/// Creates a pack with one block above the ship and five more to its left.
fn create_cutter_pack() -> TestDirectory {
    let groups_ron = r#"
        (at: (192, 100), fade_in: 0, layout: Points([(enemy: "block")])),
        (at: (60, 100), fade_in: 0, layout: Grid(legend: {'b': "far"}, rows: ["bbbbb"]))"#;
    let definitions = r#"enemies: {"far": (like: "block")}, guns: {"cutter": (beam: (seconds: 0.5, width: 3))}"#;
    let pack_directory =
        TestDirectory::with_minimal_pack(definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"));
    pack_directory.add_ship_fields(r#"cutter: (gun: "cutter", charges: 2, kill: 0.4, near_miss: 0.25, bounty: 3)"#);
    pack_directory
}

fn count_beams(game: &Game) -> usize {
    let mut count = 0;
    game.for_each_entity::<&Beam>(|_| count += 1);
    count
}

#[test]
fn cutter_consumes_charge_awards_bounty_and_gains_no_charge_from_own_kills() {
    let mut game = TestGame::new(create_cutter_pack().load_pack());
    assert_eq!(game.first_player().cutter_charge, 1.0);
    game.run_ticks(1, CUTTER_INTENT);
    assert!(game.has_emitted_effect(EffectKind::CutterFired));
    game.run_idle_ticks(40);
    assert!(game.find_enemies(&["block"]).is_empty());
    assert_eq!((game.first_player().score, game.first_player().cutter_charge), (30, 0.0));

    game.run_ticks(1, CUTTER_INTENT);
    assert!(game.has_emitted_effect(EffectKind::CutterEmpty) && count_beams(&game) == 0);
}

#[test]
fn kills_and_near_misses_add_charge_up_to_capacity() {
    let mut game = TestGame::new(create_cutter_pack().load_pack());
    game.spawn_test_shot("dot", Team::Hostile, game.ship_position() + Vec2::new(6.0, 12.0), Vec2::NEG_Y);
    game.run_idle_ticks(40);
    assert_eq!(game.first_player().cutter_charge, 1.25);

    for (expected_charge, expects_charged_event) in [(1.65, false), (2.0, true), (2.0, false)] {
        game.inject_hits_on_enemies(&[game.find_first_enemy("far")]);
        assert_eq!(
            (game.first_player().cutter_charge, game.has_emitted_effect(EffectKind::CutterCharged)),
            (expected_charge, expects_charged_event)
        );
    }
}

#[test]
fn press_while_cutter_is_active_consumes_no_charge() {
    let mut game = TestGame::new(create_cutter_pack().load_pack());
    game.inject_hits_on_enemies(&game.find_enemies(&["far"]));
    game.run_ticks(29, CUTTER_INTENT);
    assert_eq!((game.first_player().cutter_charge, count_beams(&game)), (1.0, 1));
    game.run_ticks(3, CUTTER_INTENT);
    assert_eq!(game.first_player().cutter_charge, 0.0);
}

#[test]
fn cutter_beam_moves_with_ship() {
    let mut game =
        TestGame::new(create_cutter_pack().replace_in_file("waves/wave.ron", "(60, 100)", "(120, 100)").load_pack());
    game.run_ticks(1, Intent { is_cutter_pressed: true, ..MOVE_LEFT_INTENT });
    game.run_ticks(28, MOVE_LEFT_INTENT);
    assert!(game.find_enemies(&["far"]).len() <= 3);
}

#[test]
fn ship_without_cutter_ignores_cutter_input() {
    let mut games = [(); 2].map(|()| TestGame::new(load_built_in_pack("classic")));
    games[0].run_ticks(100, CUTTER_INTENT);
    games[1].run_ticks(100, IDLE_INTENT);
    assert_eq!(games[0].compute_state_hash(), games[1].compute_state_hash());
}

#[test]
fn cutter_key_can_be_rebound_and_fires_once_while_held() {
    let (pack_directory, data_directory) = (create_cutter_pack(), TestDirectory::new());
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
    app.world_mut().resource_mut::<InputBindings>().set_binding(
        0,
        InputAction::Cutter,
        PhysicalInput::Key(KeyCode::KeyQ),
    );
    app.run_frames(2);
    app.tap_key(KeyCode::KeyW);
    assert_eq!(count_beams(app.game()), 0);
    app.send_key_event(KeyCode::KeyQ, "q", ButtonState::Pressed);
    app.run_frames(2);
    assert_eq!(count_beams(app.game()), 1);
    app.get_single_mut::<GameSession>().current_game_mut().world_mut().resource_mut::<Players>()[0].cutter_charge = 2.0;
    app.run_frames(90);
    assert_eq!(app.game().players()[0].cutter_charge, 2.0);
}
