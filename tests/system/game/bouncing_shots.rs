//! Tests of shots that set `bounces`.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{GameSetup, Shot, Team};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const BOTH_TEAMS: [Team; 2] = [Team::Player(0), Team::Hostile];

fn create_game(bounces: &str, groups_ron: &str) -> TestGame {
    TestGame::from_ron(
        &format!(
            r#"enemies: {{"brick": (sprite: "block", health: 9), "wall": (sprite: "block", surface: Armour)}},
            shots: {{"ball": (sprite: "dot", bounces: [{bounces}], on_land: [LoseShip])}}"#
        ),
        groups_ron,
    )
}

#[test]
fn shot_stays_between_the_edges_and_keeps_its_speed() {
    let mut rng = Pcg32::seed_from_u64(3);
    let mut game = create_game("Sides, Ceiling, Ground, Ship, Soft", "");
    for team in BOTH_TEAMS.repeat(20) {
        let velocity = Rot2::degrees(rng.random_range(0.0..360.0)) * Vec2::X * 68.0;
        game.spawn_test_shot("ball", team, Vec2::new(100.0, 100.0), velocity);
    }
    for _ in 0..300 {
        game.run_idle_ticks(1);
        let states = game.collect_shot_states("ball");
        assert_eq!(states.len(), 40);
        assert!(states.iter().all(
            |&(position, velocity)| game.pack().field.contains(position) && (velocity.length() - 68.0).abs() < 0.1
        ));
    }
}

#[test]
fn shot_of_either_side_bounces_off_stated_surfaces_and_damages_only_opponents() {
    for (team, is_damaged) in [(Team::Player(0), true), (Team::Hostile, false)] {
        let mut game =
            create_game("Soft, Armour", &(format_group("brick", 100, 150) + &format_group("wall", 100, 120)));
        game.spawn_test_shot("ball", team, Vec2::new(100.0, 135.0), Vec2::Y * 3.0);
        game.run_idle_ticks(35);
        assert!((124.0..146.0).contains(&game.collect_shot_states("ball")[0].0.y), "{team:?}");
        assert_eq!(game.get_health(game.find_first_enemy("brick")), if is_damaged { 6 } else { 9 });
    }
}

#[test]
fn ship_returns_a_shot_at_an_angle_that_grows_toward_its_edge() {
    for team in BOTH_TEAMS {
        for (offset_x, expected_radians) in [(0.0, 0.0), (2.0, -0.5), (-3.0, 0.75)] {
            let mut game = create_game("Ship", &format_group("block", 192, 200));
            game.spawn_test_shot("ball", team, Vec2::new(192.0 + offset_x, 50.0), Vec2::NEG_Y * 3.0);
            game.run_idle_ticks(12);
            let velocity = game.collect_shot_states("ball")[0].1;
            assert!((Vec2::Y.angle_to(velocity) - expected_radians).abs() < 0.01, "{team:?} at {offset_x}: {velocity}");
            game.wait_until(|game| game.collect_shot_states("ball").is_empty());
            let stats = game.first_player().total_stats;
            assert_eq!((stats.deaths, stats.kills, stats.feats.bank), (0, u32::from(offset_x == 0.0), 0));
        }
    }
}

#[test]
fn on_land_runs_only_for_a_shot_that_reaches_the_bottom() {
    for (velocity, expected_deaths) in [(Vec2::NEG_Y, 1), (Vec2::Y, 0), (Vec2::NEG_X, 0)] {
        let mut game = create_game("Ship", "");
        game.spawn_test_shot("ball", Team::Player(0), Vec2::new(50.0, 100.0), velocity * 9.0);
        game.run_idle_ticks(30);
        assert_eq!(game.first_player().total_stats.deaths, expected_deaths, "{velocity}");
    }
}

#[test]
fn shot_belongs_to_the_player_who_returned_it() {
    let pack = create_game("Ship", "").pack().clone();
    let mut game = TestGame::with_setup(pack, GameSetup { player_slots: 0..2, ..default() });
    let position = game.get_position(game.players()[1].ship.unwrap()) + Vec2::Y * 20.0;
    let ball = game.spawn_test_shot("ball", Team::Player(0), position, Vec2::NEG_Y * 3.0);
    game.run_idle_ticks(12);
    assert_eq!(game.world().get::<Shot>(ball).unwrap().team, Team::Player(1));
}

#[test]
fn returned_hostile_shot_does_not_skip_an_enemy_just_above_the_ship() {
    let mut game = create_game("Ship", &format_group("block", 200, 50));
    game.spawn_test_shot("ball", Team::Hostile, Vec2::new(193.5, 32.0), Vec2::NEG_Y * 60.0);
    game.run_idle_ticks(2);
    assert_eq!(game.first_player().total_stats.kills, 1);
}
