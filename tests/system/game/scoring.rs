//! Tests of the chain multiplier, near misses, wave bonuses and items.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{EffectKind, Team, WaveState};

/// Creates a game with the enemy `it` above the ship, and a block far to its left.
fn create_game_with_target(target_fields: &str, definitions: &str) -> TestGame {
    let groups = r#"(at: (192, 100), fade_in: 0, layout: Points([(enemy: "it"), (enemy: "block", at: (-150, 0))]))"#;
    let pack_directory = TestDirectory::with_minimal_pack(
        &format!(r#"enemies: {{"it": (sprite: "block", {target_fields})}}, {definitions}"#),
        groups,
    );
    TestGame::new(
        pack_directory
            .add_manifest_fields("scoring: (chain: (step: 2, most: 3), near_miss: 25, accuracy: 1000, flawless: 500)")
            .load_pack(),
    )
}

fn fire_volley_and_wait(game: &mut TestGame) {
    game.run_ticks(1, FIRE_INTENT);
    game.run_idle_ticks(70);
}

#[test]
fn consecutive_hits_increase_kill_multiplier_up_to_max() {
    for (health, expected_points) in [(1, 10), (2, 20), (4, 30), (9, 30)] {
        let mut game = create_game_with_target(&format!("health: {health}"), "");
        (0..health).for_each(|_| fire_volley_and_wait(&mut game));
        assert_eq!(game.first_player().score, expected_points);
    }
}

#[test]
fn chain_resets_on_miss_armour_hit_or_death_but_not_on_carve_or_reflection() {
    for (surface, expected_chain_length) in [("Erodes", 2), ("Mirror", 2), ("Armour", 0)] {
        let mut game = create_game_with_target(&format!("surface: {surface}"), "");
        (0..2).for_each(|_| fire_volley_and_wait(&mut game));
        assert_eq!(game.first_player().chain_length, expected_chain_length, "{surface}");
    }
    let mut game = create_game_with_target("health: 2", "");
    (0..3).for_each(|_| fire_volley_and_wait(&mut game));
    assert_eq!((game.first_player().chain_length, game.first_player().total_stats.accuracy_percent()), (0, 66));
    let mut game = create_game_with_target("health: 9", "");
    fire_volley_and_wait(&mut game);
    game.inject_hit_on_ship(0);
    assert_eq!(game.first_player().chain_length, 0);
}

#[test]
fn volley_counts_as_hit_if_any_shot_hits() {
    let mut game = create_game_with_target(
        "health: 9",
        r#"guns: {"fan": (shot: "shot", count: 3, spread: 30)}, items: {"fan": (sprite: "dot", effects: [Gun("fan")])}"#,
    );
    let fan_item = game.pack().items.find_id("fan").unwrap();
    game.grant_item(fan_item);
    fire_volley_and_wait(&mut game);
    assert_eq!(
        (
            game.wave_stats().ended_shot_count,
            game.first_player().total_stats.hits,
            game.first_player().total_stats.misses
        ),
        (3, 1, 0)
    );
}

#[test]
fn near_miss_scores_once_and_hit_or_distant_shot_scores_nothing() {
    for (x_offset, expected_points, expected_lives) in [(4.5, 25, 3), (9.0, 25, 3), (10.0, 0, 3), (4.0, 0, 2)] {
        let mut game = create_game_with_target("", "");
        game.spawn_test_shot("dot", Team::Hostile, game.ship_position() + Vec2::new(x_offset, 30.0), Vec2::NEG_Y);
        game.run_idle_ticks(60);
        assert_eq!(
            (game.first_player().score, game.first_player().lives),
            (expected_points, expected_lives),
            "{x_offset} pixels from the centre"
        );
    }
}

#[test]
fn shot_that_enters_sensor_and_later_hits_ship_is_not_a_near_miss() {
    let mut game = create_game_with_target("", "");
    game.spawn_test_shot("dot", Team::Hostile, game.ship_position() + Vec2::new(8.0, 0.0), Vec2::X * 0.1);
    game.run_idle_ticks(60);
    game.run_until(MOVE_RIGHT_INTENT, |game| game.first_player().ship.is_none());
    game.run_idle_ticks(5);
    assert_eq!((game.first_player().score, game.first_player().total_stats.near_misses), (0, 0));
}

#[test]
fn fast_shot_is_a_near_miss_unless_blocked_before_sensor() {
    for (x_offset, expected_points) in [(0.0, 0), (8.0, 25)] {
        let mut game = create_game_with_target("surface: Armour, neutral: true", "");
        game.spawn_test_shot(
            "dot",
            Team::Hostile,
            game.ship_position() + Vec2::new(x_offset, 90.0),
            Vec2::NEG_Y * 200.0,
        );
        game.run_idle_ticks(2);
        assert_eq!((game.first_player().score, game.first_player().lives), (expected_points, 3));
    }
}

#[test]
fn wave_clear_awards_accuracy_and_flawless_bonuses() {
    for (is_ship_destroyed, expected_bonus) in [(false, 1000), (true, 500)] {
        let mut game = create_game_with_target("score: 0", "");
        (0..2).for_each(|_| fire_volley_and_wait(&mut game));
        if is_ship_destroyed {
            game.inject_hit_on_ship(0);
        }
        game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
        assert!(matches!(game.progress().wave_state, WaveState::Cleared { .. }));
        assert_eq!(game.first_player().score, 10 + expected_bonus);
    }
}

#[test]
fn ship_respawns_within_one_second_and_is_invulnerable_for_two() {
    let mut game = create_game_with_target("", "");
    game.inject_hit_on_ship(0);
    assert_eq!(game.wait_until(|game| game.first_player().ship.is_some()), 54);
    let invulnerable_ticks = (1..).find(|_| {
        game.inject_hit_on_ship(0);
        game.first_player().ship.is_none()
    });
    assert_eq!(invulnerable_ticks, Some(119));
}

/// Creates a game in which the ship has killed an enemy and collected its item, which has `effects`.
fn create_game_with_collected_item(effects: &str) -> TestGame {
    let definitions = format!(
        r#"guns: {{"twin": (shot: "dot", count: 2)}}, items: {{"gift": (sprite: "dot", seconds: 2, effects: [{effects}])}}"#
    );
    let mut game = create_game_with_target(r#"drops: [(item: "gift")]"#, &definitions);
    game.inject_hits_on_enemies(&[game.find_first_enemy("it")]);
    game.wait_until(|game| game.has_emitted_effect(EffectKind::ItemCollected));
    game
}

#[test]
fn gun_item_replaces_ship_gun_until_it_expires() {
    let mut game = create_game_with_collected_item(r#"Gun("twin")"#);
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!((game.collect_shot_states("dot").len(), game.collect_shot_states("shot").len()), (2, 0));
    assert_eq!(game.wait_until(|game| game.has_emitted_effect(EffectKind::ItemExpired)), 119);
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!(game.collect_shot_states("shot").len(), 1);
}

#[test]
fn speed_shield_and_life_items_apply_their_effects() {
    let mut game = create_game_with_collected_item("Speed(2)");
    game.run_ticks(10, MOVE_RIGHT_INTENT);
    assert_eq!(game.ship_position().x, 192.0 + 50.0);

    let mut game = create_game_with_collected_item("Shield");
    game.inject_hit_on_ship(0);
    assert!(game.has_emitted_effect(EffectKind::ShieldBlockedHit) && game.first_player().lives == 3);
    game.run_idle_ticks(120);
    game.inject_hit_on_ship(0);
    assert_eq!(game.first_player().lives, 2);

    let game = create_game_with_collected_item("Life");
    assert_eq!((game.first_player().lives, game.first_player().active_items.len()), (4, 0));
}
