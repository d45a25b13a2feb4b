//! Tests that no wave awards points without end.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::Team;

const DEFINITIONS: &str = r#"enemies: {
    "minion": (sprite: "block", drops: [(item: "life")]),
    "hive": (sprite: "dot", guns: ["hatch"]),
    "egg": (sprite: "dot", on_death: ["hatch"]),
    "sniper": (sprite: "dot", guns: ["graze"]),
    "buoy": (sprite: "dot", surface: Armour, guns: ["hatch"]),
},
guns: {"hatch": (spawn: (enemy: "minion", optional: true), muzzle: (0, -30), every: 1, delay: 1), "graze": (shot: "shot", every: 1)},
items: {"life": (sprite: "dot", speed: 500, effects: [Life])}"#;
const HIVE_GROUP: &str = r#"(at: (192, 200), layout: Points([(enemy: "hive")]))"#;

fn create_pack(groups_ron: &str) -> TestDirectory {
    let directory = TestDirectory::with_minimal_pack(DEFINITIONS, groups_ron);
    directory.add_manifest_fields("scoring: (near_miss: 5)");
    directory
}

/// Kills every minion for `seconds`, and returns the score and the lives that this gained.
fn kill_minions_for(game: &mut TestGame, seconds: u32) -> (u64, u32) {
    let (score, lives) = (game.first_player().score, game.first_player().lives);
    for _ in 0..seconds * 2 {
        game.inject_hits_on_enemies(&game.find_enemies(&["minion"]));
        game.run_idle_ticks(29);
    }
    (game.first_player().score - score, game.first_player().lives - lives)
}

#[test]
fn renewable_sources_stop_scoring_within_a_minute() {
    for group_ron in [
        HIVE_GROUP,
        r#"(at: (192, 200), every: 1, fade_in: 0, layout: Points([(enemy: "minion")]))"#,
        r#"(at: (199, 200), layout: Points([(enemy: "sniper")]))"#,
        r#"(at: (192, 200), motion: [March(step: 0.1, drop: 0.01)], layout: Points([(enemy: "hive")]))"#,
    ] {
        let mut game = TestGame::new(create_pack(&format!("{WAVE_CLEAR_BLOCKER_GROUP}, {group_ron}")).load_pack());
        kill_minions_for(&mut game, 30);
        assert!(kill_minions_for(&mut game, 20).0 > 0, "{group_ron}");
        assert_eq!(kill_minions_for(&mut game, 20), (0, 0), "{group_ron}");
    }
}

#[test]
fn finite_enemies_always_score_and_their_deaths_end_overtime() {
    let egg_group = r#"(at: (100, 200), layout: Points([(enemy: "egg")]))"#;
    let mut game = TestGame::new(create_pack(&format!("{WAVE_CLEAR_BLOCKER_GROUP}, {egg_group}")).load_pack());
    game.run_idle_ticks(3600);
    game.inject_hits_on_enemies(&[game.find_first_enemy("egg")]);
    game.run_idle_ticks(3600);
    assert_eq!((game.first_player().score, kill_minions_for(&mut game, 1).0), (10, 10));

    let mut game = TestGame::new(create_pack(&format!("{HIVE_GROUP}, {egg_group}")).load_pack());
    kill_minions_for(&mut game, 50);
    game.spawn_test_shot("shot", Team::Player(0), Vec2::new(100.0, 200.0), Vec2::Y);
    assert!(kill_minions_for(&mut game, 10).0 > 50);
}

#[test]
fn wave_that_the_player_cannot_prolong_scores_to_its_end() {
    let march_group = r#"(at: (100, 250), motion: [March(step: 0.3, drop: 8)], layout: Points([(enemy: "block")]))"#;
    for groups_ron in [HIVE_GROUP.replace("hive", "buoy"), format!("{HIVE_GROUP}, {march_group}")] {
        let directory = create_pack(&groups_ron);
        let mut game = TestGame::new(
            directory.replace_in_file("waves/wave.ron", "groups:", "until: After(99), groups:").load_pack(),
        );
        kill_minions_for(&mut game, 60);
        assert!(kill_minions_for(&mut game, 10).0 > 50, "{groups_ron}");
    }
}

#[test]
fn enemy_that_respawns_on_its_killing_hit_stops_scoring() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"minion": (sprite: "block", on_hit: ["again"])}, guns: {"again": (spawn: (enemy: "minion", optional: true))}"#,
        &format_group("minion", 100, 200),
    );
    assert_eq!(kill_minions_for(&mut game, 50).0 / 100, 9);
    assert_eq!(kill_minions_for(&mut game, 5).0, 0);
}
