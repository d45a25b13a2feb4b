//! Each key of the wave format behaves as the manual describes.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    collision::{PolygonCollider, Pose},
    game::{EffectKind, GameOutcome, GameSetup, SpawnState, Team, WaveSequence, WaveState},
    pack::{Difficulty, MAX_LIVE_SHOTS, Surface},
};

fn create_invulnerable_game(definitions: &str, groups: &str) -> TestGame {
    TestGame::with_invulnerable_ship(TestDirectory::with_minimal_pack(definitions, groups).load_pack())
}

/// Creates a game with one enemy `it` at (100, 200), whose group also has `group_fields`.
fn create_single_enemy_game(definitions: &str, group_fields: &str) -> (TestGame, Entity) {
    let game = create_invulnerable_game(
        definitions,
        &format!(
            r#"(at: (100, 200), fade_in: 0, layout: Points([(enemy: "it")]), {group_fields}), {WAVE_CLEAR_BLOCKER_GROUP}"#
        ),
    );
    let enemy = game.find_first_enemy("it");
    (game, enemy)
}

fn run_until_gun_fires(gun_fields: &str) -> TestGame {
    let definitions = format!(
        r#"enemies: {{"it": (sprite: "block", guns: ["own"])}}, guns: {{"own": (shot: "dot", delay: 0.5, {gun_fields})}}"#
    );
    let mut game = create_single_enemy_game(&definitions, "").0;
    game.wait_until(|game| !game.collect_shot_states("dot").is_empty());
    game
}

/// Returns each shot's direction in degrees anticlockwise from straight down, youngest first.
fn get_shot_angles_degrees(game: &TestGame) -> Vec<f32> {
    game.collect_shot_states("dot")
        .iter()
        .map(|(_, velocity)| Vec2::NEG_Y.angle_to(*velocity).to_degrees().round())
        .collect()
}

#[track_caller]
fn assert_position_near(actual: Vec2, (x, y): (f32, f32)) {
    assert!(actual.distance(Vec2::new(x, y)) < 0.1, "{actual} is not within 0.1 of ({x}, {y})");
}

#[test]
fn grid_and_ring_layouts_compute_slot_positions() {
    let get_slot_offsets = |layout: &str| {
        let game = create_invulnerable_game("", &format!("(at: (100, 200), {layout})"));
        game.find_enemies(&["block"])
            .iter()
            .map(|&enemy| (game.get_position(enemy) - Vec2::new(100.0, 200.0)).round().to_array())
            .collect::<Vec<_>>()
    };
    let ragged_grid_layout = r#"layout: Grid(legend: {'b': "block"}, rows: ["b", ". b"], pitch: (10, 20))"#;
    assert_eq!(get_slot_offsets(ragged_grid_layout), [[10.0, -10.0], [-10.0, 10.0]]);
    assert_eq!(
        get_slot_offsets(&format!("mirror: true, {ragged_grid_layout}")),
        [[-10.0 + 184.0, -10.0], [10.0 + 184.0, 10.0]]
    );
    assert_eq!(
        get_slot_offsets(r#"layout: Ring(enemies: ["block"], count: 4, radius: 30)"#),
        [[0.0, -30.0], [-30.0, 0.0], [30.0, 0.0], [0.0, 30.0]]
    );
}

#[test]
fn multiple_group_motions_compose() {
    let motion = r#"motion: [Sway(width: 10, seconds: 4), Spin(90), Follow(path: "down")]"#;
    let group = format!(r#"(at: (100, 200), layout: Points([(enemy: "block", at: (20, 0))]), {motion})"#);
    let mut game = create_invulnerable_game(r#"paths: {"down": (speed: 30, steps: [Line(0, -100)])}"#, &group);
    game.run_idle_ticks(59);
    assert_position_near(game.get_position(game.find_first_enemy("block")), (110.0, 190.0));
}

#[test]
fn each_path_step_ends_at_expected_position() {
    for (steps, expected_position) in [
        ("Line(30, -40)", (130.0, 160.0)),
        ("To(10, 20), Wait(0.5), Speed(300), Line(5, 0)", (15.0, 20.0)),
        ("Arc(radius: 20, degrees: 90), Arc(radius: 10, degrees: -180)", (120.0, 160.0)),
        ("Curve(via: (50, 0), to: (50, -50))", (150.0, 150.0)),
        ("To(192, 126), Toward(distance: 50)", (192.0, 76.0)),
        ("Line(20, -250), Wrap", (120.0, 260.0)),
        ("Line(20, -50), Home", (100.0, 200.0)),
    ] {
        let definitions = format!(r#"enemies: {{"it": (sprite: "block")}}, paths: {{"path": (steps: [{steps}])}}"#);
        let (mut game, enemy) = create_single_enemy_game(&definitions, r#"motion: [Follow(path: "path")]"#);
        for _ in 0..300 {
            game.run_idle_ticks(1);
            assert!(
                game.world().get::<Pose>(enemy).unwrap().displacement.length() <= 5.01,
                "a wrap must not sweep the collider"
            );
        }
        assert_position_near(game.get_position(enemy), expected_position);
    }
}

#[test]
fn mirrored_entries_start_staggered_and_end_in_formation_slots() {
    let entries =
        r#"entries: [(from: (-10, 100), path: "in", gap: 1), (from: (-10, 100), path: "in", gap: 1, mirror: true)]"#;
    let group = format!(r#"(at: (192, 200), layout: Grid(legend: {{'b': "block"}}, rows: ["bbbb"]), {entries})"#);
    let mut game = create_invulnerable_game(r#"paths: {"in": (speed: 60, steps: [Line(100, 0)])}"#, &group);
    game.run_idle_ticks(29);
    let get_x_positions = |game: &TestGame| {
        game.find_enemies(&["block"]).iter().map(|&enemy| game.get_position(enemy).x.round()).collect::<Vec<_>>()
    };
    assert_eq!(get_x_positions(&game), [-10.0, 20.0, 364.0, 394.0]);
    game.run_idle_ticks(400);
    assert_eq!(get_x_positions(&game), [162.0, 182.0, 202.0, 222.0]);
}

#[test]
fn diving_enemy_warns_dives_fires_and_returns_to_slot() {
    let definitions = r#"enemies: {"it": (sprite: "block")}, guns: {"own": (shot: "dot")}, paths: {"dive": (steps: [Line(40, -80), Fire("own")])}"#;
    let (mut game, enemy) = create_single_enemy_game(definitions, r#"dives: [(every: 5, path: "dive")]"#);
    game.wait_until(|game| game.get_enemy_component(enemy).warning_ticks > 0);
    assert_eq!(game.wait_until(|game| game.has_emitted_effect(EffectKind::DiveStarted)), 29);
    game.wait_until(|game| !game.collect_shot_states("dot").is_empty());
    assert!(game.get_position(enemy).distance(Vec2::new(140.0, 120.0)) < 2.0);
    game.wait_until(|game| game.get_position(enemy) == Vec2::new(100.0, 200.0));
}

#[test]
fn leave_step_awards_no_score_and_ends_the_wave() {
    let mut game = create_invulnerable_game(
        r#"paths: {"out": (steps: [Wait(1), Leave])}"#,
        r#"(layout: Points([(enemy: "block")]), motion: [Follow(path: "out")])"#,
    );
    game.wait_until(|game| game.progress().wave_state == WaveState::GameOver(GameOutcome::Won));
    assert_eq!(game.first_player().score, 0);
}

#[test]
fn enemy_overlapping_ship_deals_no_damage_until_fade_in_ends() {
    let mut game = TestGame::new(
        TestDirectory::with_minimal_pack("", r#"(at: (192, 26), layout: Points([(enemy: "block")]))"#).load_pack(),
    );
    let enemy = game.find_first_enemy("block");
    assert_eq!(game.wait_until(|game| game.first_player().ship.is_none()), 36);
    assert_eq!(game.get_enemy_component(enemy).spawn_state, SpawnState::Active);
}

#[test]
fn gun_aim_spread_rotation_and_spacing_set_shot_trajectories() {
    assert_eq!(get_shot_angles_degrees(&run_until_gun_fires("count: 3, spread: 20, angle: 5")), [-15.0, 5.0, 25.0]);
    assert_eq!(
        get_shot_angles_degrees(&run_until_gun_fires("aim: Player")),
        [(92f32 / 170.0).atan().to_degrees().round()]
    );
    let mut spiral_game = run_until_gun_fires("burst: 3, burst_gap: 0.1, turn: 30");
    spiral_game.run_idle_ticks(30);
    assert_eq!(get_shot_angles_degrees(&spiral_game), [60.0, 30.0, 0.0]);
    let parallel_shots = run_until_gun_fires("count: 2, spacing: 10, muzzle: (1, 0)").collect_shot_states("dot");
    assert_eq!([parallel_shots[0].0, parallel_shots[1].0], [Vec2::new(96.0, 199.5), Vec2::new(106.0, 199.5)]);
}

#[test]
fn enemy_emits_warning_before_firing() {
    let (mut game, enemy) = create_single_enemy_game(
        r#"enemies: {"it": (sprite: "block", guns: ["own"])}, guns: {"own": (shot: "dot", delay: 1)}"#,
        "",
    );
    game.wait_until(|game| {
        game.has_emitted_effect(EffectKind::AttackWarning) && game.get_enemy_component(enemy).warning_ticks > 0
    });
    assert_eq!(game.wait_until(|game| !game.collect_shot_states("dot").is_empty()), 24);
}

#[test]
fn burst_delayed_by_player_death_repeats_its_warning() {
    for (enemy_guns, group_guns) in [(r#""own""#, ""), ("", r#"(gun: "own")"#)] {
        let definitions = format!(
            r#"enemies: {{"it": (sprite: "block", guns: [{enemy_guns}])}}, guns: {{"own": (shot: "dot", delay: 1)}}"#
        );
        let groups = format!(r#"(at: (100, 200), fade_in: 0, layout: Points([(enemy: "it")]), guns: [{group_guns}])"#);
        let mut game = TestGame::new(TestDirectory::with_minimal_pack(&definitions, &groups).load_pack());
        let enemy = game.find_first_enemy("it");
        game.wait_until(|game| game.get_enemy_component(enemy).warning_ticks == 3);
        game.inject_hit_on_ship(0);
        game.wait_until(|game| game.has_emitted_effect(EffectKind::ShipRespawned));
        assert!(game.collect_shot_states("dot").is_empty());
        game.wait_until(|game| {
            game.has_emitted_effect(EffectKind::AttackWarning) && game.get_enemy_component(enemy).warning_ticks == 24
        });
        assert_eq!(game.wait_until(|game| !game.collect_shot_states("dot").is_empty()), 24);
    }
}

#[test]
fn fire_step_warning_lasts_for_gun_warning_duration() {
    let follow = r#"motion: [Follow(path: "path", repeat: true)]"#;
    let entry = r#"entries: [(from: (10, 200), path: "path")]"#;
    for (group_fields, steps, gun_fields, expected_ticks) in [
        (follow, r#"Line(100, 0), Fire("own")"#, "", 24),
        (follow, r#"Fire("own"), Wait(2)"#, "warning: 1", 60),
        (entry, r#"Curve(via: (50, -50), to: (100, 0)), Wait(0.1), Fire("own")"#, "", 24),
    ] {
        let definitions = format!(
            r#"enemies: {{"it": (sprite: "block")}}, guns: {{"own": (shot: "dot", {gun_fields})}}, paths: {{"path": (steps: [{steps}])}}"#
        );
        let (mut game, enemy) = create_single_enemy_game(&definitions, group_fields);
        game.wait_until(|game| game.has_emitted_effect(EffectKind::AttackWarning));
        let initial_shot_count = game.collect_shot_states("dot").len();
        let warning_ticks = game.wait_until(|game| {
            assert!(
                game.collect_shot_states("dot").len() > initial_shot_count
                    || game.get_enemy_component(enemy).warning_ticks > 0,
                "{steps}"
            );
            game.collect_shot_states("dot").len() > initial_shot_count
        });
        assert!(warning_ticks.abs_diff(expected_ticks) <= 3, "{steps}: {warning_ticks}");
    }
}

#[test]
fn each_shot_carves_pixels_from_erodible_enemy_at_any_scale() {
    for (scale, burst_sprite) in [(1.0, "hollow"), (6.0, "dot"), (10.0, "spark"), (0.5, "hollow")] {
        let definitions = format!(
            r#"enemies: {{"rock": (sprite: "block", surface: Erodes, scale: {scale})}},
            shots: {{"pick": (sprite: "dot", burst: (sprite: "{burst_sprite}"))}}"#
        );
        let groups =
            format!(r#"(at: (100, 150), fade_in: 0, layout: Points([(enemy: "rock")])), {WAVE_CLEAR_BLOCKER_GROUP}"#);
        let directory = TestDirectory::with_minimal_pack(&definitions, &groups);
        let mut corner_pixel_rows = vec![".".repeat(31); 31];
        corner_pixel_rows[0].replace_range(..1, "#");
        directory.write_sprite("hollow", &corner_pixel_rows.iter().map(String::as_str).collect::<Vec<_>>());
        let mut game = TestGame::with_invulnerable_ship(directory.load_pack());
        let shot_passes_through = (0..=16).any(|_| {
            let shot = game.spawn_test_shot("pick", Team::Player(0), Vec2::new(100.5, 100.0), Vec2::Y * 100.0);
            game.run_idle_ticks(1);
            game.has_entity(shot)
        });
        assert!(shot_passes_through, "at a scale of {scale}");
    }
}

#[test]
fn guns_stop_firing_at_max_live_shots() {
    let definitions = r#"enemies: {"it": (sprite: "block", guns: ["own"])}, guns: {"own": (shot: "dot", every: 0, warning: 0, count: 360, spread: 1)}"#;
    let mut game = create_single_enemy_game(definitions, "").0;
    game.run_idle_ticks(90);
    assert!((MAX_LIVE_SHOTS - 720..=MAX_LIVE_SHOTS).contains(&game.count_shots_in_flight()));
}

#[test]
fn shot_burst_effects_are_capped_at_max_live_shots() {
    let definitions = r#"enemies: {"it": (sprite: "block", guns: ["own"])},
        shots: {"brief": (sprite: "dot", seconds: 0.01, burst: (sprite: "dot", seconds: 3600))},
        guns: {"own": (shot: "brief", every: 0, warning: 0, count: 360, spread: 1)}"#;
    let mut game = create_single_enemy_game(definitions, "").0;
    game.run_idle_ticks(100);
    let mut entity_count = 0;
    game.for_each_entity::<&Pose>(|_| entity_count += 1);
    assert!((MAX_LIVE_SHOTS..MAX_LIVE_SHOTS + 1000).contains(&entity_count));
}

#[test]
fn shots_apply_pierce_homing_and_damage() {
    let definitions = r#"enemies: {"it": (sprite: "block", health: 9)},
        shots: {"lance": (sprite: "dot", pierce: 2, damage: 3), "seeker": (sprite: "dot", homing: 360)}"#;
    let mut game = create_invulnerable_game(
        definitions,
        r#"(at: (100, 200), fade_in: 0, layout: Grid(legend: {'i': "it"}, rows: ["i", "i", "i"]))"#,
    );
    let get_health_values =
        |game: &TestGame| game.find_enemies(&["it"]).iter().map(|&enemy| game.get_health(enemy)).collect::<Vec<_>>();
    game.spawn_test_shot("lance", Team::Player(0), Vec2::new(100.0, 150.0), Vec2::Y * 2.0);
    game.run_idle_ticks(60);
    assert_eq!(get_health_values(&game), [6, 6, 9]);
    game.spawn_test_shot("seeker", Team::Player(0), Vec2::new(200.0, 100.0), Vec2::Y * 2.0);
    game.run_idle_ticks(90);
    assert_eq!(get_health_values(&game), [5, 6, 9]);
}

#[test]
fn armour_blocks_shot_and_mirror_reflects_it() {
    for (surface, should_hit_target) in [("Armour", false), ("Mirror", true)] {
        let definitions = format!(r#"enemies: {{"plate": (sprite: "block", scale: 3, surface: {surface})}}"#);
        let mut game = create_invulnerable_game(
            &definitions,
            r#"(at: (186, 150), fade_in: 0, layout: Points([(enemy: "plate", angle: 45), (enemy: "block", at: (80, -11))]))"#,
        );
        game.run_ticks(1, FIRE_INTENT);
        game.run_idle_ticks(60);
        assert_eq!(game.find_enemies(&["block"]).is_empty(), should_hit_target);
    }
}

#[test]
fn player_and_hostile_shots_carve_rotating_neutral_enemy() {
    let (mut game, erodible_enemy) = create_single_enemy_game(
        r#"enemies: {"it": (sprite: "shield", surface: Erodes, neutral: true, spin: 40)}"#,
        "",
    );
    for (team, start_offset_y) in [(Team::Player(0), -30.0), (Team::Hostile, 30.0)] {
        let original_shape = game.world().get::<PolygonCollider>(erodible_enemy).unwrap().0.clone();
        game.spawn_test_shot("shot", team, Vec2::new(100.0, 200.0 + start_offset_y), Vec2::Y * start_offset_y / -10.0);
        game.wait_until(|game| game.has_emitted_effect(EffectKind::PixelsCarved));
        assert!(!game.world().get::<PolygonCollider>(erodible_enemy).unwrap().edges().eq(original_shape.edges()));
    }
}

#[test]
fn custom_outline_and_mask_colliders_replace_traced_outline() {
    for collider in ["Corners([[(3, 3), (5, 3), (5, 5), (3, 5)]])", r#"Mask("dot")"#] {
        let (mut game, enemy) =
            create_single_enemy_game(&format!(r#"enemies: {{"it": (sprite: "block", collider: {collider})}}"#), "");
        for (x, should_survive) in [(102.5, true), (100.0, false)] {
            game.spawn_test_shot("shot", Team::Player(0), Vec2::new(x, 180.0), Vec2::Y * 4.0);
            game.run_idle_ticks(10);
            assert_eq!(game.has_entity(enemy), should_survive);
        }
    }
}

const BOSS_DEFINITIONS: &str = r#"
    enemies: {
        "it": (sprite: "block", boss: "It", health: 4, spin: 90, parts: [(enemy: "arm", at: (20, 0))], phases: [
            (surface: Armour, until: Destroyed("arm")),
            (until: HealthBelow(0.6), spin: 0),
            (guns: ["rage"], sprite: "crab", spin: 0),
        ]),
        "arm": (sprite: "block", parts: [(enemy: "block", at: (0, 20))]),
    },
    guns: {"rage": (shot: "dot", delay: 0, warning: 0)}"#;

#[test]
fn boss_parts_follow_parent_and_phases_advance() {
    let (mut game, boss) = create_single_enemy_game(BOSS_DEFINITIONS, "");
    let (arm, hand) = (game.find_first_enemy("arm"), game.find_first_enemy("block"));
    game.run_idle_ticks(59);
    assert_position_near(game.get_position(arm), (100.0, 220.0));
    assert_position_near(game.get_position(hand), (80.0, 220.0));
    game.inject_hits_on_enemies(&[boss]);
    assert_eq!(game.get_health(boss), 4);
    game.inject_hits_on_enemies(&[arm]);
    assert!(!game.has_entity(hand) && game.world().get(boss) == Some(&Surface::Soft));
    game.inject_hits_on_enemies(&[boss]);
    assert_eq!(game.get_enemy_component(boss).phase_index, 1);
    game.inject_hits_on_enemies(&[boss]);
    game.run_idle_ticks(1);
    assert_eq!((game.get_enemy_component(boss).phase_index, game.collect_shot_states("dot").len()), (2, 1));
}

#[test]
fn boss_can_start_in_a_later_phase() {
    let pack = TestDirectory::with_minimal_pack(BOSS_DEFINITIONS, r#"(layout: Points([(enemy: "it")]))"#).load_pack();
    let game = TestGame::with_setup(pack, GameSetup { initial_boss_phase: 2, ..default() });
    let boss = game.find_first_enemy("it");
    assert_eq!(
        (game.get_enemy_component(boss).phase_index, game.get_health(boss), game.find_enemies(&["arm", "block"]).len()),
        (2, 2, 0)
    );
}

#[test]
fn groups_spawn_when_start_condition_is_met() {
    for (start_condition, expected_ticks) in [
        ("After(2)", 120),
        (r#"Cleared("first")"#, 61),
        ("AliveAtMost(0)", 61),
        (r#"All([After(0.5), Present("first")])"#, 30),
        (r#"Any([After(9), All([After(0.1), Not(Present("first"))])])"#, 61),
    ] {
        let groups = format!(
            r#"(name: "first", fade_in: 0, layout: Points([(enemy: "block")])), (start: {start_condition}, at: (9, 99), layout: Points([(enemy: "anchor")]))"#
        );
        let mut game = create_invulnerable_game("", &groups);
        let spawn_tick = (1..200).find(|&tick| {
            game.inject_hits_on_enemies(&if tick == 60 { game.find_enemies(&["block"]) } else { Vec::new() });
            !game.find_enemies(&["anchor"]).is_empty()
        });
        assert_eq!(spawn_tick, Some(expected_ticks), "{start_condition}");
    }
}

#[test]
fn difficulty_selects_table_values_and_scales_fire_rate() {
    let definitions = r#"enemies: {"it": (sprite: "block", guns: ["own"], health: Difficulty(easy: 1, normal: 2, hard: 3))}, guns: {"own": (shot: "dot")}"#;
    let pack = TestDirectory::with_minimal_pack(definitions, r#"(layout: Points([(enemy: "it")]))"#).load_pack();
    for (difficulty, expected_health, expected_ticks) in
        [(Difficulty::Easy, 1, 160), (Difficulty::Normal, 2, 120), (Difficulty::Hard, 3, 96)]
    {
        let mut game = TestGame::with_setup(pack.clone(), GameSetup { difficulty, is_invulnerable: true, ..default() });
        game.wait_until(|game| game.has_emitted_effect(EffectKind::AttackWarning));
        game.run_idle_ticks(24);
        assert_eq!(
            (game.get_health(game.find_first_enemy("it")), game.collect_shot_states("dot")[0].1.length()),
            (expected_health, 1.0)
        );
        assert_eq!(game.wait_until(|game| game.has_emitted_effect(EffectKind::AttackWarning)), expected_ticks);
    }
}

#[test]
fn coop_players_share_a_field_with_separate_lives() {
    let definitions = r#"enemies: {"it": (sprite: "block", guns: ["own"])}, guns: {"own": (shot: "dot", aim: Player, delay: 0.5, every: 99)}"#;
    let directory = TestDirectory::with_minimal_pack(
        definitions,
        r#"(at: (300, 200), fade_in: 0, layout: Points([(enemy: "it")]))"#,
    );
    let mut game = TestGame::with_setup(
        directory.add_manifest_fields("lives: 1, repeat: true").load_pack(),
        GameSetup { player_slots: 0..2, ..default() },
    );
    let second_ship_position = game.get_position(game.players()[1].ship.unwrap());
    game.spawn_test_shot("shot", Team::Player(0), second_ship_position, Vec2::Y);
    game.wait_until(|game| !game.collect_shot_states("dot").is_empty());
    let (shot_position, velocity) = game.collect_shot_states("dot")[0];
    assert!(
        velocity.angle_to(second_ship_position - shot_position).abs() < 0.01,
        "the gun must aim at the nearer ship"
    );

    assert_eq!(game.players()[1].lives, 1, "the other player's shot must deal no damage");
    game.inject_hit_on_ship(1);
    game.run_idle_ticks(100);
    assert_eq!((game.players()[0].lives, game.players()[1].lives, game.players()[1].ship), (1, 0, None));
    game.inject_hits_on_enemies(&[game.find_first_enemy("it")]);
    game.wait_until(|game| game.players()[1].ship.is_some());
    assert_eq!((game.progress().round, game.players()[1].lives), (2, 1));
}

#[test]
fn endless_wave_sequence_is_seeded_and_speeds_up_each_round() {
    let directory = TestDirectory::with_minimal_pack("", r#"(fade_in: 0, layout: Points([(enemy: "block")]))"#);
    let pack = directory
        .replace_in_file("pack.ron", r#"["wave"]"#, &format!("[{}]", r#""wave","#.repeat(9)))
        .add_manifest_fields("intermission: 0")
        .load_pack();
    let record_wave_sequence = |seed| {
        let mut game =
            TestGame::with_setup(pack.clone(), GameSetup { seed, wave_sequence: WaveSequence::Random, ..default() });
        let play_wave = |_| {
            let stage_and_speed_factor = (game.progress().stage_index, game.wave_stats().attack_rate);
            game.inject_hits_on_enemies(&game.find_enemies(&["block"]));
            game.run_idle_ticks(2);
            stage_and_speed_factor
        };
        (0..20).map(play_wave).collect::<Vec<_>>()
    };
    assert!(record_wave_sequence(1) == record_wave_sequence(1) && record_wave_sequence(1) != record_wave_sequence(2));
    assert!(record_wave_sequence(1).windows(2).all(|pair| pair[0].0 != pair[1].0 && pair[0].1 < pair[1].1));
}
