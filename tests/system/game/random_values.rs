//! Tests of `Random`, `OneOf` and invisible enemies.

use std::collections::BTreeSet;

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    collision::Pose,
    game::{EffectKind, GameSetup, Match, Team},
    pack::Difficulty,
};

#[test]
fn each_enemy_draws_its_own_values_and_the_seed_determines_them() {
    let definitions = r#"enemies: {"a": (sprite: "dot", health: Random(1, 3), scale: Random(1, 2), spin: Random(-60, 60)), "b": (like: "a")}"#;
    let groups = r#"(fade_in: 0, layout: Ring(enemies: [OneOf(["a", "b"])], count: 200, radius: 60))"#;
    let pack = TestDirectory::with_minimal_pack(definitions, groups).load_pack();
    let collect_values = |seed| {
        let game = TestGame::with_setup(pack.clone(), GameSetup { seed, ..default() });
        assert!((70..130).contains(&game.find_enemies(&["a"]).len()));
        let to_values = |enemy| {
            let pose = game.world().get::<Pose>(enemy).unwrap();
            (game.get_health(enemy), pose.scale.y, pose.rotation_delta.to_degrees() * 60.0)
        };
        game.find_enemies(&["a", "b"]).into_iter().map(to_values).collect::<Vec<_>>()
    };
    let values = collect_values(1);
    assert!(values == collect_values(1) && values != collect_values(2));
    assert!(values.iter().all(|(_, scale, spin)| (1.0..=2.0).contains(scale) && spin.abs() <= 60.01));
    let combinations: BTreeSet<_> =
        values.iter().map(|&(health, scale, spin)| (health, scale < 1.5, spin < 0.0)).collect();
    assert_eq!(combinations.len(), 3 * 2 * 2, "the three tables must be independent, and include both ends");
}

#[test]
fn each_shot_of_a_volley_draws_its_own_speed_and_angle() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"turret": (sprite: "dot", guns: ["spray"])}, shots: {"drop": (sprite: "dot", speed: Random(60, 120))},
        guns: {"spray": (shot: "drop", count: 20, angle: Random(-30, 30))}"#,
        &format_group("turret", 100, 200),
    );
    game.wait_until(|game| !game.collect_shot_states("drop").is_empty());
    let velocities = game.collect_shot_states("drop").into_iter().map(|(_, velocity)| velocity);
    let (speeds, angles): (BTreeSet<_>, BTreeSet<_>) =
        velocities.map(|velocity| ((velocity.length() * 600.0) as u32, (velocity.to_angle() * 1000.0) as i32)).unzip();
    assert!(speeds.len() > 15 && angles.len() > 15 && speeds.iter().all(|speed| (599..=1200).contains(speed)));
}

#[test]
fn random_dive_interval_is_drawn_once_per_dive() {
    let mut game = TestGame::from_ron(
        r#"paths: {"stay": (steps: [Wait(0)])}"#,
        r#"(layout: Points([(enemy: "block")]), dives: [(every: Random(1, 3), path: "stay", warning: 0)])"#,
    );
    let intervals = [(); 30].map(|()| game.wait_until(|game| game.has_emitted_effect(EffectKind::DiveStarted)));
    assert!((100..140).contains(&(intervals.iter().sum::<u32>() / 30)), "{intervals:?}");
}

#[test]
fn enemy_without_a_sprite_or_a_collider_is_never_hit() {
    let definitions = r#"enemies: {"helper": (phases: [()]), "decoration": (sprite: "block", collider: None)}"#;
    let groups = format!(
        "{WAVE_CLEAR_BLOCKER_GROUP}, {}{}",
        format_group("helper", 192, 26),
        format_group("decoration", 192, 26)
    );
    let mut game_match = Match::new(TestDirectory::with_minimal_pack(definitions, &groups).load_pack(), default());
    (0..5).for_each(|_| game_match.tick(FIRE_INTENT.into()));
    assert_eq!((game_match.players().next().unwrap().total_stats.deaths, game_match.total_score()), (0, 0));
    // The ship, its shot, the blocker and the decoration.
    let bodies = game_match.capture_snapshot().bodies;
    assert_eq!((bodies.len(), bodies.iter().filter(|body| body.collider.is_some()).count()), (4, 3));
}

#[test]
fn scenery_spawns_at_a_steady_rate_from_format_3_on() {
    let count_spawns = |format: u32, difficulty, loses_ship| {
        let directory = TestDirectory::with_minimal_pack(
            r#"enemies: {"hive": (sprite: "dot", surface: Armour, guns: ["hatch"])},
            guns: {"hatch": (spawn: (enemy: "block"), every: 0.1, delay: 0, warning: 0)}"#,
            &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {}", format_group("hive", 100, 200)),
        );
        let pack = directory.replace_in_file("pack.ron", "format: 1", &format!("format: {format}")).load_pack();
        let mut game = TestGame::with_setup(pack, GameSetup { difficulty, ..default() });
        if loses_ship {
            game.spawn_test_shot("dot", Team::Hostile, game.ship_position(), Vec2::Y);
        }
        game.run_idle_ticks(118);
        game.find_enemies(&["block"]).len()
    };
    let cases = [(Difficulty::Normal, false), (Difficulty::Easy, false), (Difficulty::Normal, true)];
    assert_eq!(cases.map(|(difficulty, loses_ship)| count_spawns(3, difficulty, loses_ship)), [20; 3]);
    assert_eq!(
        cases.map(|(difficulty, loses_ship)| count_spawns(2, difficulty, loses_ship) == 20),
        [true, false, false]
    );
}

#[test]
fn wave_waits_for_a_group_that_may_draw_a_killable_enemy() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"rock": (sprite: "dot", surface: Armour)}"#,
        r#"(start: After(1), layout: Ring(enemies: [OneOf(["rock", "block"])], count: 20, radius: 50))"#,
    );
    let mut game = TestGame::new(directory.load_pack());
    game.run_idle_ticks(120);
    assert!(game.progress().is_fighting() && !game.find_enemies(&["block"]).is_empty());
}

#[test]
fn marching_enemy_without_a_collider_does_not_invade() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"decoration": (sprite: "block", collider: None)}"#,
        r#"(at: (100, 10), layout: Points([(enemy: "decoration")]), motion: [March()])"#,
    );
    game.run_idle_ticks(60);
    assert_eq!(game.first_player().lives, 3);
}
