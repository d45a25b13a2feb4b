//! Tests of guns that spawn enemies, and of the guns that fire when an enemy dies or a shot ends.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::{SpawnState, Team, WaveState},
    pack::{MAX_LIVE_SHOTS, MAX_SPAWNED_ENEMIES},
};

const PARENT_GROUP: &str = r#"(name: "parents", at: (100, 200), fade_in: 0, layout: Points([(enemy: "parent")]))"#;

fn create_spawner_pack(
    parent_fields: &str,
    gun_fields: &str,
    path_steps: &str,
    extra_groups_ron: &str,
) -> TestDirectory {
    let definitions = format!(
        r#"enemies: {{"parent": (sprite: "block", {parent_fields}), "child": (sprite: "block")}},
        guns: {{"bear": ({gun_fields})}},
        paths: {{"off": (speed: 60, steps: [{path_steps}])}}"#
    );
    TestDirectory::with_minimal_pack(&definitions, &format!("{PARENT_GROUP}, {extra_groups_ron}"))
}

fn collect_enemy_positions(game: &TestGame, kind: &str) -> Vec<Vec2> {
    game.find_enemies(&[kind]).into_iter().map(|enemy| (game.get_position(enemy) * 100.0).round() / 100.0).collect()
}

const SPLIT_GUN_FIELDS: &str = r#"spawn: (enemy: "child", path: "off"), count: 2, spread: 180"#;

#[test]
fn enemies_spawned_on_death_appear_at_parent_and_delay_group_and_wave_clear() {
    let next_group_ron = r#"(start: Cleared("parents"), layout: Points([(enemy: "block")]))"#;
    let mut game = TestGame::new(
        create_spawner_pack(r#"on_death: ["bear"]"#, SPLIT_GUN_FIELDS, "Line(5, -30)", next_group_ron).load_pack(),
    );
    game.inject_hits_on_enemies(&[game.find_first_enemy("parent")]);
    assert_eq!(
        (collect_enemy_positions(&game, "child"), game.wave_stats().alive_enemy_count),
        (vec![Vec2::new(100.0, 200.0); 2], 2)
    );
    game.run_idle_ticks(200);
    assert_eq!(
        collect_enemy_positions(&game, "child"),
        [Vec2::new(70.0, 195.0), Vec2::new(130.0, 205.0)],
        "each child's path must be rotated to its firing direction"
    );
    assert_eq!(game.find_enemies(&["block"]), []);
    game.inject_hits_on_enemies(&game.find_enemies(&["child"]));
    game.run_idle_ticks(1);
    assert_eq!((game.find_enemies(&["block"]).len(), game.first_player().score), (1, 30));
}

#[test]
fn optional_spawn_does_not_block_wave_clear_and_despawns_with_wave() {
    let pack_directory =
        create_spawner_pack(r#"on_death: ["bear"]"#, r#"spawn: (enemy: "child", optional: true)"#, "Wait(1)", "");
    let mut game = TestGame::new(pack_directory.add_manifest_fields("repeat: true").load_pack());
    game.inject_hits_on_enemies(&[game.find_first_enemy("parent")]);
    assert!(matches!(game.progress().wave_state, WaveState::Cleared { .. }));
    assert_eq!(collect_enemy_positions(&game, "child"), [Vec2::new(100.0, 200.0)]);
    game.wait_until(|game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    assert_eq!(game.find_enemies(&["child"]), []);
}

#[test]
fn unreachable_spawn_does_not_block_wave_completion() {
    for (path_steps, remains_in_field) in [("To(100, 900)", false), ("To(20, 5)", true)] {
        let pack_directory =
            create_spawner_pack(r#"on_death: ["bear"]"#, r#"spawn: (enemy: "child", path: "off")"#, path_steps, "");
        let mut game = TestGame::new(
            pack_directory.replace_in_file("waves/wave.ron", "groups:", "clean_sweep: 900, groups:").load_pack(),
        );
        game.inject_hits_on_enemies(&[game.find_first_enemy("parent")]);
        assert!((600..900).contains(&game.wait_until(|game| !game.progress().is_fighting())), "{path_steps}");
        game.run_idle_ticks(40);
        assert_eq!(game.find_enemies(&["child"]).len(), usize::from(remains_in_field));
        assert_eq!(game.first_player().score, 10, "an escaped enemy must rule out the clean sweep bonus");
    }
}

#[test]
fn gun_limit_counts_live_spawned_enemies() {
    let gun_fields = r#"spawn: (enemy: "child", path: "off", fade_in: 0.1), every: 0.5, delay: 0, warning: 0, limit: 2, muzzle: (0, -20)"#;
    let mut game = TestGame::new(create_spawner_pack(r#"guns: ["bear"]"#, gun_fields, "Line(0, -10)", "").load_pack());
    game.wait_until(|game| !game.find_enemies(&["child"]).is_empty());
    assert_ne!(game.get_enemy_component(game.find_first_enemy("child")).spawn_state, SpawnState::Active);
    game.run_idle_ticks(200);
    assert_eq!(collect_enemy_positions(&game, "child"), [Vec2::new(100.0, 170.0); 2]);
    game.inject_hits_on_enemies(&[game.find_first_enemy("child")]);
    assert_eq!(game.find_enemies(&["child"]).len(), 1);
    game.run_idle_ticks(100);
    assert_eq!(game.find_enemies(&["child"]).len(), 2);
}

#[test]
fn spawn_despawned_at_wave_end_releases_ship_gun_limit() {
    let pack_directory =
        create_spawner_pack("", r#"spawn: (enemy: "child"), every: 0.1, limit: 1, muzzle: (0, 60)"#, "Wait(1)", "");
    let mut game = TestGame::new(
        pack_directory
            .replace_in_file("pack.ron", r#"gun: "gun""#, r#"gun: "bear""#)
            .add_manifest_fields("repeat: true")
            .load_pack(),
    );
    game.run_ticks(30, FIRE_INTENT);
    assert_eq!(game.find_enemies(&["child"]).len(), 1);
    game.spawn_test_shot("shot", Team::Player(0), game.get_position(game.find_first_enemy("parent")), Vec2::X);
    game.wait_until(|game| game.progress().round == 2 && game.progress().wave_age_ticks > 0);
    assert_eq!(game.find_enemies(&["child"]), []);
    game.run_ticks(30, FIRE_INTENT);
    assert_eq!(game.find_enemies(&["child"]).len(), 1);
}

#[test]
fn spawned_enemy_parts_are_positioned_on_first_tick() {
    let pack_directory = create_spawner_pack(r#"on_death: ["bear"]"#, r#"spawn: (enemy: "child")"#, "Wait(1)", "");
    let child_with_part_ron = r#""child": (sprite: "block", parts: [(enemy: "block", at: (12, 3))])"#;
    let mut game = TestGame::new(
        pack_directory.replace_in_file("things.ron", r#""child": (sprite: "block")"#, child_with_part_ron).load_pack(),
    );
    game.inject_hits_on_enemies(&[game.find_first_enemy("parent")]);
    assert_eq!(collect_enemy_positions(&game, "block"), [Vec2::new(112.0, 203.0)]);
}

#[test]
fn recursive_spawning_stops_at_spawned_enemy_limit() {
    let gun_fields = r#"spawn: (enemy: "parent", optional: true), every: 0, warning: 0, count: 2, spacing: 1"#;
    let mut game = TestGame::new(create_spawner_pack(r#"guns: ["bear"]"#, gun_fields, "Wait(1)", "").load_pack());
    game.run_idle_ticks(40);
    assert_eq!(game.find_enemies(&["parent"]).len(), 1 + MAX_SPAWNED_ENEMIES);
}

fn start_game_with_shot_definitions(shots_ron: &str, guns_ron: &str, groups_ron: &str) -> TestGame {
    let definitions = format!(
        r#"enemies: {{"wall": (sprite: "wall", surface: Armour)}}, shots: {{{shots_ron}}}, guns: {{{guns_ron}}}"#
    );
    let pack_directory =
        TestDirectory::with_minimal_pack(&definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"));
    TestGame::with_invulnerable_ship(pack_directory.write_sprite("wall", &[&"#".repeat(200)]).load_pack())
}

#[test]
fn shot_accelerates_decelerates_and_curves() {
    let shots_ron = r#""rocket": (sprite: "dot", accelerate: (to: 120, rate: 60)), "brake": (like: "rocket", accelerate: (to: 6, rate: 600)),
        "hook": (sprite: "cannon-shot", curve: 90)"#;
    let mut game = start_game_with_shot_definitions(shots_ron, "", "");
    for kind in ["rocket", "brake", "hook"] {
        game.spawn_test_shot(kind, Team::Hostile, Vec2::new(20.0, 100.0), Vec2::X);
    }
    let get_velocity = |game: &TestGame, kind| game.collect_shot_states(kind)[0].1;
    game.run_idle_ticks(30);
    assert!(get_velocity(&game, "rocket").abs_diff_eq(Vec2::X * 1.5, 1e-4));
    game.run_idle_ticks(30);
    assert!(get_velocity(&game, "hook").abs_diff_eq(Vec2::Y, 1e-4));
    game.run_idle_ticks(30);
    assert!(get_velocity(&game, "rocket").abs_diff_eq(Vec2::X * 2.0, 1e-4));
    assert!(get_velocity(&game, "brake").abs_diff_eq(Vec2::X * 0.1, 1e-4));
}

const ON_END_SHOT_DEFINITION: &str = r#""shell": (sprite: "dot", seconds: 0.5, on_end: ["ring"])"#;
const RADIAL_GUN_DEFINITION: &str = r#""ring": (shot: "shot", count: 3, spread: 120)"#;

#[test]
fn shot_fires_on_end_gun_at_final_position_unless_it_leaves_field() {
    let mut game = start_game_with_shot_definitions(ON_END_SHOT_DEFINITION, RADIAL_GUN_DEFINITION, "");
    game.spawn_test_shot("shell", Team::Hostile, Vec2::new(100.0, 100.0), Vec2::X);
    game.spawn_test_shot("shell", Team::Hostile, Vec2::new(10.0, 100.0), Vec2::NEG_X);
    game.run_idle_ticks(30);
    let fired_shots = game.collect_shot_states("shot");
    assert!(
        fired_shots.len() == 3 && fired_shots.iter().all(|(position, _)| *position == Vec2::new(130.0, 100.0)),
        "{fired_shots:?}"
    );
    assert!(
        fired_shots.iter().any(|(_, velocity)| velocity.abs_diff_eq(Vec2::X * 4.0, 1e-4)),
        "forward must be the direction of the ended shot's velocity"
    );
}

#[test]
fn on_end_shots_fired_at_armour_do_not_tunnel_through_it() {
    let mut game = start_game_with_shot_definitions(
        ON_END_SHOT_DEFINITION,
        RADIAL_GUN_DEFINITION,
        r#"(at: (100, 150), fade_in: 0, layout: Points([(enemy: "wall")]))"#,
    );
    game.spawn_test_shot("shell", Team::Player(0), Vec2::new(100.0, 100.0), Vec2::Y * 33.0);
    game.run_idle_ticks(2);
    assert_eq!(game.collect_shot_states("shot").len(), 3);
    game.run_idle_ticks(10);
    assert!(game.collect_shot_states("shot").iter().all(|(position, _)| position.y < 150.0));
}

#[test]
fn max_fan_out_on_end_chain_stays_within_max_live_shots() {
    let shots_ron: String = (0..7)
        .map(|index| format!(r#""s{index}": (sprite: "dot", seconds: 0.01, on_end: ["g{index}", "g{index}"]),"#))
        .collect();
    let guns_ron: String =
        (0..7).map(|index| format!(r#""g{index}": (shot: "s{}", count: 360, spread: 1),"#, index + 1)).collect();
    let mut game =
        start_game_with_shot_definitions(&(shots_ron + r#""s7": (sprite: "dot", seconds: 0.01)"#), &guns_ron, "");
    game.spawn_test_shot("s0", Team::Hostile, Vec2::new(100.0, 150.0), Vec2::X);
    let mut peak_shot_count = 0;
    for _ in 0..12 {
        game.run_idle_ticks(1);
        peak_shot_count = peak_shot_count.max(game.count_shots_in_flight());
    }
    assert!((MAX_LIVE_SHOTS / 2..=MAX_LIVE_SHOTS).contains(&peak_shot_count), "{peak_shot_count}");
    assert_eq!(game.count_shots_in_flight(), 0);
}
