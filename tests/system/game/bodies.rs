//! Tests that what is joined is one body, that nothing skips what is solid, and that an enemy's clocks start together.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{AttachedTo, EffectKind, GameSetup, LocalPose, SpriteFrame, Team};

/// Creates a pack with the groups `groups_ron`. The enemy `arm` can be cut in two at 2.5 pixels left of its centre.
fn create_pack(definitions: &str, groups_ron: &str) -> TestDirectory {
    let directory = TestDirectory::with_minimal_pack(definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"));
    directory.write_sprite("arm", &["####......##########", "####################", "####......##########"]);
    directory.write_file("knife.ron", r#"(shots: {"knife": (sprite: "dot", burst: (sprite: "dot"))})"#);
    directory
}

fn cut_arm(game: &mut TestGame) {
    let position = game.get_position(game.find_first_enemy("arm")) - Vec2::new(2.5, 0.1);
    game.spawn_test_shot("knife", Team::Player(0), position, Vec2::Y * 0.01);
    game.run_idle_ticks(1);
}

fn count_solid_pixels(game: &TestGame, enemy: &str) -> f32 {
    game.world().get::<SpriteFrame>(game.find_first_enemy(enemy)).unwrap().frame.shape.area()
}

#[test]
fn carried_part_crushes_with_the_area_of_its_hierarchy_and_shatters_with_it() {
    // The shard has 32 pixels and its part 256, which makes 15 damage.
    for (surface, health, is_crushed) in [("Armour", 15, true), ("Soft", 15, true), ("Armour", 16, false)] {
        let definitions = format!(
            r#"enemies: {{"arm": (sprite: "arm", surface: Erodes, breakable: true, anchor: (-8, 0), parts: [(enemy: "cargo", at: (6, -14))]),
                "cargo": (sprite: "block", scale: 2, surface: {surface}), "victim": (sprite: "block", health: {health})}}"#
        );
        let groups = format_group("arm", 100, 200) + &format_group("victim", 104, 170);
        let mut game = TestGame::new(create_pack(&definitions, &groups).load_pack());
        let victim = game.find_first_enemy("victim");
        cut_arm(&mut game);
        game.wait_until(|game| !game.has_entity(victim) || game.get_health(victim) < health);
        assert_eq!(game.first_player().total_stats.feats.crush, u32::from(is_crushed));
        assert_eq!((game.has_entity(victim), game.find_enemies(&["cargo"]).is_empty()), (!is_crushed, !is_crushed));
    }
}

#[test]
fn enemy_shot_hits_a_carried_part_and_its_kill_scores_for_the_player_who_cut_it_loose() {
    let definitions = r#"enemies: {"cargo": (sprite: "block", score: 500),
        "arm": (sprite: "arm", surface: Erodes, breakable: true, anchor: (-8, 0), parts: [(enemy: "cargo", at: (6, -14))])}"#;
    let mut game = TestGame::new(create_pack(definitions, &format_group("arm", 100, 200)).load_pack());
    cut_arm(&mut game);
    game.spawn_test_shot("dot", Team::Hostile, game.get_position(game.find_first_enemy("cargo")), Vec2::X);
    game.run_idle_ticks(1);
    assert_eq!((game.find_enemies(&["cargo"]).len(), game.first_player().score), (0, 500));
}

#[test]
fn ship_part_collects_an_item() {
    let directory = create_pack(
        r#"enemies: {"courier": (sprite: "dot", drops: [(item: "life")])}, items: {"life": (sprite: "dot", effects: [Life])},
        ship_parts: {"wing": (sprite: "block")}"#,
        &format_group("courier", 201, 60),
    );
    let pack = directory.load_pack();
    for (parts, expected_lives) in [(vec![], 3), (vec![pack.ship_parts.find_id("wing").unwrap()], 4)] {
        let mut game = TestGame::with_setup(pack.clone(), GameSetup { initial_parts: parts, ..default() });
        game.inject_hits_on_enemies(&[game.find_first_enemy("courier")]);
        game.run_idle_ticks(120);
        assert_eq!(game.first_player().lives, expected_lives);
    }
}

#[test]
fn turret_attached_to_a_ship_aims_at_enemies_and_fires_with_the_trigger() {
    let directory = create_pack(
        r#"enemies: {"base": (sprite: "dot", surface: Armour, parts: [(enemy: "turret")]),
            "turret": (sprite: "block", faces: Player, guns: ["turret"])}, guns: {"turret": (shot: "shot", every: 0.1)}"#,
        &(format_group("base", 20, 240) + &format_group("block", 100, 100)),
    );
    let mut game = TestGame::new(directory.load_pack());
    let (turret, ship) = (game.find_first_enemy("turret"), game.first_player().ship.unwrap());
    game.world_mut().entity_mut(turret).insert((AttachedTo(ship), LocalPose::at(Vec2::X * -12.0)));
    game.run_idle_ticks(90);
    assert_eq!(game.first_player().score, 0);
    game.run_ticks(60, FIRE_INTENT);
    assert_eq!((game.find_enemies(&["block"]).len(), game.first_player().score), (0, 10));
}

#[test]
fn moving_enemy_erases_all_of_its_path_through_rock() {
    for speed in [60, 480, 600, 4000] {
        let directory = create_pack(
            &format!(
                r#"enemies: {{"rock": (sprite: "rock", surface: Erodes, neutral: true), "borer": (sprite: "block", scale: 0.5)}},
                paths: {{"down": (speed: {speed}, steps: [Line(0, -150), Leave])}}"#
            ),
            &(format_group("rock", 100, 120)
                + &format_group("borer", 100, 200).replace("fade", r#"motion: [Follow(path: "down")], fade"#)),
        );
        let mut game = TestGame::new(directory.write_sprite("rock", &["#".repeat(20).as_str(); 40]).load_pack());
        game.wait_until(|game| game.find_enemies(&["borer"]).is_empty());
        assert_eq!(count_solid_pixels(&game, "rock"), (20.0 - 4.0) * 40.0, "at speed {speed}");
    }
}

#[test]
fn transparent_margins_do_not_move_a_shot_or_a_beam_past_a_wall() {
    let margin = ["."; 24];
    for (payload, shooter_sprite) in
        [(r#"shot: "dot""#, "padded"), ("beam: ()", "padded"), (r#"shot: "padded""#, "dot")]
    {
        let directory = create_pack(
            &format!(
                r#"enemies: {{"turret": (sprite: "{shooter_sprite}", guns: ["down"]), "wall": (sprite: "block", neutral: true, surface: Armour)}},
                shots: {{"padded": (sprite: "padded")}}, guns: {{"down": ({payload}, delay: 0)}}"#
            ),
            &(format_group("turret", 192, 100) + &format_group("wall", 192, 90)),
        );
        let mut game =
            TestGame::new(directory.write_sprite("padded", &[&margin[..], &["#"], &margin].concat()).load_pack());
        game.wait_until(|game| game.has_emitted_effect(EffectKind::ShotBlocked));
        game.run_idle_ticks(240);
        assert_eq!(game.first_player().total_stats.deaths, 0, "{payload}");
    }
}

#[test]
fn carved_pixels_stay_removed_when_a_phase_changes_the_sprite() {
    let directory = create_pack(
        r#"enemies: {"arm": (sprite: "arm", surface: Erodes, breakable: true, anchor: (-8, 0), phases: [
            (name: "first", until: After(1)), (sprite: "thick", until: After(1)), (sprite: "block", until: After(1), next: "first")])}"#,
        &format_group("arm", 100, 200),
    );
    let mut game = TestGame::new(directory.write_sprite("thick", &["#".repeat(20).as_str(); 3]).load_pack());
    cut_arm(&mut game);
    let pixel_counts = [(); 4].map(|()| {
        game.run_idle_ticks(60);
        count_solid_pixels(&game, "arm")
    });
    // 33 of the 48 pixels are gone. A sprite of another size is whole.
    assert_eq!(pixel_counts, [60.0 - 33.0, 64.0, 48.0 - 33.0, 60.0 - 33.0]);
}

#[test]
fn spin_starts_with_the_phase_clock_unless_the_group_turns_as_one_shape() {
    for fade_in in [0.0, 0.6, 2.0] {
        let directory = create_pack(
            r#"enemies: {"bar": (sprite: "arm", phases: [(spin: 90, until: After(1)), (spin: 0)]), "rim": (sprite: "arm", spin: 30)}"#,
            &format!(
                r#"(at: (100, 150), fade_in: {fade_in}, motion: [Spin(30)], layout: Points([(enemy: "bar"), (enemy: "rim", at: (30, 0))]))"#
            ),
        );
        let mut game = TestGame::new(directory.load_pack());
        let [bar, rim] = ["bar", "rim"].map(|name| game.find_first_enemy(name));
        game.run_idle_ticks(200);
        assert!((game.get_rotation_degrees(bar) - 90.0).abs() < 0.01, "fade_in: {fade_in}");
        let orbit_degrees = (game.get_position(rim) - Vec2::new(100.0, 150.0)).to_angle().to_degrees();
        assert!((game.get_rotation_degrees(rim) - orbit_degrees).abs() < 0.01, "fade_in: {fade_in}");
    }
}

#[test]
fn spawn_that_faces_its_travel_starts_facing_the_firing_direction() {
    for (angle, direction, path) in [(180, Vec2::Y, r#""ahead""#), (90, Vec2::X, r#""ahead""#), (90, Vec2::X, "None")] {
        let directory = create_pack(
            &format!(
                r#"enemies: {{"hive": (sprite: "dot", guns: ["hatch"]), "tip": (sprite: "dot"),
                    "drone": (sprite: "dot", faces: Travel, guns: ["sting"], parts: [(enemy: "tip", at: (0, -9))])}},
                guns: {{"hatch": (spawn: (enemy: "drone", path: {path}), angle: {angle}, delay: 0, every: 99),
                    "sting": (shot: "dot", delay: 0, warning: 0)}}, paths: {{"ahead": (steps: [Line(0, -50)])}}"#
            ),
            &format_group("hive", 100, 150),
        );
        let mut game = TestGame::new(directory.load_pack());
        game.wait_until(|game| !game.find_enemies(&["tip"]).is_empty());
        assert!(
            game.get_position(game.find_first_enemy("tip")).distance(Vec2::new(100.0, 150.0) + direction * 9.0) < 0.01
        );
        game.wait_until(|game| !game.collect_shot_states("dot").is_empty());
        assert!(game.collect_shot_states("dot")[0].1.distance(direction) < 0.001, "angle: {angle}");
    }
}

#[test]
fn part_does_not_erase_its_own_parent() {
    let definitions =
        r#"enemies: {"arm": (sprite: "arm", surface: Erodes, neutral: true, parts: [(enemy: "block", at: (6, 0))])}"#;
    let mut game = TestGame::new(create_pack(definitions, &format_group("arm", 100, 200)).load_pack());
    game.run_idle_ticks(5);
    assert_eq!(count_solid_pixels(&game, "arm"), 48.0);
}

#[test]
fn enemy_shot_that_bounces_into_a_carried_part_is_no_bank() {
    let definitions = r#"enemies: {"cargo": (sprite: "block"), "prism": (sprite: "block", surface: Mirror, neutral: true),
        "arm": (sprite: "arm", surface: Erodes, breakable: true, anchor: (-8, 0), parts: [(enemy: "cargo", at: (6, -14))])}"#;
    let groups = format_group("arm", 100, 200) + &format_group("prism", 130, 186);
    let mut game = TestGame::new(create_pack(definitions, &groups).load_pack());
    cut_arm(&mut game);
    game.spawn_test_shot("dot", Team::Hostile, Vec2::new(120.0, 186.0), Vec2::X * 12.0);
    game.run_idle_ticks(4);
    assert_eq!((game.first_player().score, game.first_player().total_stats.feats.bank), (10, 0));
}
