//! Tests of joints, and of the parts that outlive their parents.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    collision::Pose,
    game::{AttachedTo, Team},
};

fn create_game(part_fields: &str) -> TestGame {
    TestGame::from_ron(
        &format!(
            r#"enemies: {{"base": (sprite: "dot", parts: [(enemy: "limb", {part_fields})]), "limb": (sprite: "block", score: 7)}}"#
        ),
        &format_group("base", 100, 150),
    )
}

#[test]
fn part_swings_about_its_pivot_and_mirrors_when_flipped() {
    for (flip, sign) in [(false, 1.0), (true, -1.0)] {
        let mut game = create_game(&format!(
            "at: (0, -5), pivot: (0, 40), flip: {flip}, joint: Swing(degrees: 60, seconds: 2, phase: 90)"
        ));
        let limb = game.find_first_enemy("limb");
        for tick in 1..130 {
            let angle = sign * 60.0 * (tick as f32 * 3.0).to_radians().cos();
            let expected_position = Vec2::new(100.0, 145.0) + Rot2::degrees(angle) * Vec2::NEG_Y * 40.0;
            let pose = game.world().get::<Pose>(limb).unwrap();
            assert!(pose.position.distance(expected_position) < 0.01, "tick {tick}");
            assert!(pose.displacement.length() < 2.3, "tick {tick}: the first tick must not sweep from rest");
            game.run_idle_ticks(1);
        }
    }
}

#[test]
fn fast_swing_hits_a_ship_that_it_never_overlaps_at_the_end_of_a_tick() {
    let definitions = r#"enemies: {"base": (parts: [(enemy: "tip", pivot: (0, 200), joint: Swing(degrees: 40, seconds: 0.35, phase: 90))]),
        "tip": (sprite: "dot", surface: Armour)}"#;
    let mut game = TestGame::from_ron(definitions, &format_group("base", 192, 226));
    let tip = game.find_first_enemy("tip");
    let ticks = game.wait_until(|game| {
        assert!((game.get_position(tip).x - 192.0).abs() > 5.0);
        game.first_player().total_stats.deaths == 1
    });
    assert_eq!(ticks, 5);
}

#[test]
fn aim_rotates_at_its_rate_and_stops_at_its_limit() {
    // The ship is 36.6° anticlockwise from straight down.
    for (limits, expected_degrees) in [("None", 36.57), ("(-10, 20)", 20.0), ("(50, 90)", 50.0)] {
        let mut game = create_game(&format!("joint: Aim(rate: 60, limits: {limits})"));
        let limb = game.find_first_enemy("limb");
        let start_degrees = game.get_rotation_degrees(limb);
        game.run_idle_ticks(10);
        assert!((game.get_rotation_degrees(limb) - start_degrees - 10.0).abs() < 0.01, "{limits}");
        game.run_idle_ticks(60);
        assert!((game.get_rotation_degrees(limb) - expected_degrees).abs() < 0.01, "{limits}");
    }
}

#[test]
fn nested_joints_add_their_rotations() {
    let mut game = create_game("at: (0, -10), links: 3, joint: Swing(degrees: 20, seconds: 2)");
    game.run_idle_ticks(29);
    let degrees = game.find_enemies(&["limb"]).into_iter().map(|limb| game.get_rotation_degrees(limb).round());
    assert_eq!(degrees.collect::<Vec<_>>(), [60.0, 40.0, 20.0]);
}

#[test]
fn trailing_links_take_the_route_of_the_head() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"head": (sprite: "dot", phases: [(path: "corner")], parts: [(enemy: "block", at: (0, 10), links: 4, joint: Trail)])},
        paths: {"corner": (speed: 60, steps: [Line(0, -50), Line(25, 0), Wait(99)])}"#,
        &format_group("head", 100, 150),
    );
    game.run_idle_ticks(100);
    let mut positions: Vec<_> = game
        .find_enemies(&["block"])
        .iter()
        .map(|&link| game.get_position(link).round().as_ivec2().to_array())
        .collect();
    positions.sort();
    assert_eq!(positions, [[100, 105], [100, 115], [105, 100], [115, 100]]);
}

#[test]
fn falling_part_keeps_its_velocity_and_scores_for_the_player() {
    let mut game =
        create_game("pivot: (0, 40), joint: Swing(degrees: 60, seconds: 2, phase: -90), on_parent_death: Fall");
    let limb = game.find_first_enemy("limb");
    game.run_idle_ticks(28);
    game.inject_hits_on_enemies(&[game.find_first_enemy("base")]);
    let get_displacement = |game: &TestGame| game.world().get::<Pose>(limb).unwrap().displacement;
    let velocity = get_displacement(&game);
    game.run_idle_ticks(1);
    assert!(velocity.x > 2.0 && get_displacement(&game).distance(velocity - Vec2::Y * 0.03) < 0.001, "{velocity}");
    assert_eq!(game.world().get(limb), Some(&Team::Detached(Some(0))));
    game.wait_until(|game| !game.has_entity(limb));
    assert_eq!(game.first_player().score, 17);
}

#[test]
fn detached_parts_lead_their_own_chains_and_must_be_cleared() {
    let definitions = r#"enemies: {"head": (sprite: "dot", parts: [(enemy: "block", at: (20, 0), links: 4, on_parent_death: Detach(path: "down"))])},
        paths: {"down": (speed: 60, steps: [Line(0, -30)])}"#;
    let mut game =
        TestGame::new(TestDirectory::with_minimal_pack(definitions, &format_group("head", 100, 150)).load_pack());
    let links = game.find_enemies(&["block"]);
    game.inject_hits_on_enemies(&[links[1]]);
    game.run_idle_ticks(40);
    assert_eq!([0, 2, 3].map(|index| game.get_position(links[index]).y.round()), [150.0, 120.0, 120.0]);
    assert_eq!([0, 2, 3].map(|index| game.world().get::<AttachedTo>(links[index]).is_some()), [true, false, true]);

    game.inject_hits_on_enemies(&[game.find_first_enemy("head"), links[0], links[2]]);
    game.run_idle_ticks(5);
    assert_eq!((game.find_enemies(&["block"]), game.progress().is_fighting()), (vec![links[3]], true));
    game.inject_hits_on_enemies(&[links[3]]);
    assert!(!game.progress().is_fighting());
}

#[test]
fn part_that_outlives_its_parent_stops_a_shot_in_the_tick_of_that_death() {
    let mut game = create_game("at: (0, 30), on_parent_death: Detach()");
    game.spawn_test_shot("dot", Team::Player(0), Vec2::new(100.0, 149.0), Vec2::Y * 60.0);
    game.spawn_test_shot("dot", Team::Player(0), Vec2::new(103.0, 149.0), Vec2::Y * 60.0);
    game.run_idle_ticks(1);
    assert_eq!(game.first_player().score, 17);
}

#[test]
fn roaming_enemy_never_enters_scenery_or_leaves_its_bounds() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"head": (sprite: "dot", phases: [(path: "roam")]), "wall": (sprite: "block", scale: 10, surface: Armour)},
        paths: {"roam": (speed: 400, steps: [Line(1, -1), Roam(floor: 60)])}"#,
        &(format_group("head", 100, 220) + &format_group("wall", 190, 150)),
    );
    let (head, mut visited_bounds) = (game.find_first_enemy("head"), Rect::EMPTY);
    for _ in 0..600 {
        game.run_idle_ticks(1);
        let position = game.get_position(head);
        assert!((position - Vec2::new(190.0, 150.0)).abs().max_element() > 40.0, "{position}");
        visited_bounds = visited_bounds.union_point(position);
    }
    assert_eq!(visited_bounds.union(Rect::new(0.0, 60.0, 384.0, 256.0)), Rect::new(0.0, 60.0, 384.0, 256.0));
    assert!(visited_bounds.size().min_element() > 100.0, "{visited_bounds:?}");
}
