//! Tests of phase loops, end conditions of waves and groups, formation motions, and paths.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    collision::Pose,
    game::{EffectKind, SpawnState},
};

fn format_single_enemy_group(enemy: &str, fields: &str) -> String {
    format!(r#"(at: (100, 200), fade_in: 0, layout: Points([(enemy: "{enemy}")]), {fields})"#)
}

fn create_game_with_wave_fields(directory: &TestDirectory, fields: &str) -> TestGame {
    TestGame::new(directory.replace_in_file("waves/wave.ron", "groups:", &format!("{fields}, groups:")).load_pack())
}

#[test]
fn phases_loop_until_the_unless_condition_is_true() {
    let definitions = r#"enemies: {"boss": (sprite: "block", health: 4, phases: [
        (name: "first", until: After(0.5)),
        (until: After(0.5), next: "first", unless: HealthBelow(0.8)),
        (),
    ])}"#;
    let mut game = TestGame::new(
        TestDirectory::with_minimal_pack(definitions, &format_single_enemy_group("boss", "")).load_pack(),
    );
    let boss = game.find_first_enemy("boss");
    let mut transitions = Vec::new();
    for iteration in 0..6 {
        let phase = game.get_enemy_component(boss).phase_index;
        if iteration == 4 {
            game.inject_hits_on_enemies(&[boss]);
        }
        game.wait_until(|game| game.get_enemy_component(boss).phase_index != phase);
        transitions
            .push((game.get_enemy_component(boss).phase_index, game.has_emitted_effect(EffectKind::PhaseChanged)));
    }
    assert_eq!(transitions, [(1, true), (0, false), (1, false), (0, false), (1, false), (2, true)]);
}

#[test]
fn enemy_follows_phase_paths_and_returns_to_slot_without_one() {
    let definitions = r#"enemies: {"boss": (sprite: "block", phases: [
            (path: "east", until: After(1)), (path: "south", until: After(1)), (),
        ])},
        paths: {"east": (speed: 60, steps: [Line(10, 0)]), "south": (like: "east", steps: [Line(0, -100)])}"#;
    let mut game = TestGame::new(
        TestDirectory::with_minimal_pack(definitions, &format_single_enemy_group("boss", "")).load_pack(),
    );
    let boss = game.find_first_enemy("boss");
    let mut phase_end_positions = Vec::new();
    for tick in 1..=300 {
        let previous_position = game.get_position(boss);
        game.run_idle_ticks(1);
        assert!(
            game.get_position(boss).distance(previous_position) < 1.5,
            "`boss` must move less than 1.5 px per tick"
        );
        if [59, 119, 300].contains(&tick) {
            phase_end_positions.push(game.get_position(boss).round());
        }
    }
    assert_eq!(phase_end_positions, [Vec2::new(160.0, 200.0), Vec2::new(160.0, 140.0), Vec2::new(100.0, 200.0)]);
}

#[test]
fn time_limit_ends_the_wave_and_dismisses_remaining_enemies() {
    let mut game = create_game_with_wave_fields(
        &TestDirectory::with_minimal_pack("", &format_single_enemy_group("block", "")),
        "until: After(2), clean_sweep: 900",
    );
    let block = game.find_first_enemy("block");
    assert_eq!(game.progress().countdown_ticks, Some(119));
    assert_eq!(game.wait_until(|game| !game.progress().is_fighting()), 119);
    assert_eq!(game.progress().countdown_ticks, Some(0));
    assert_ne!(game.get_enemy_component(block).spawn_state, SpawnState::Active);
    game.run_idle_ticks(40);
    assert_eq!((game.has_entity(block), game.first_player().score), (false, 0));
}

#[test]
fn clean_sweep_bonus_requires_that_no_enemy_escaped() {
    for (delay_ticks, expected_score) in [(1, 920), (40, 10)] {
        let definitions = r#"paths: {"off": (steps: [Wait(0.5), Leave])}"#;
        let escaping_group =
            r#"(at: (200, 200), fade_in: 0, layout: Points([(enemy: "block")]), motion: [Follow(path: "off")])"#;
        let directory = TestDirectory::with_minimal_pack(
            definitions,
            &format!("{}, {escaping_group}", format_single_enemy_group("block", "")),
        );
        let mut game = create_game_with_wave_fields(&directory, "until: After(9), clean_sweep: 900");
        game.run_idle_ticks(delay_ticks);
        game.inject_hits_on_enemies(&game.find_enemies(&["block"]));
        assert!(!game.progress().is_fighting());
        assert_eq!(game.first_player().score, expected_score);
    }
}

#[test]
fn wave_without_required_enemies_ends_at_its_time_limit() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"wall": (sprite: "block", surface: Armour)}"#,
        &format_single_enemy_group("wall", ""),
    );
    assert!(directory.load_expecting_errors().contains("nothing to clear"));
    assert_eq!(
        create_game_with_wave_fields(&directory, "until: After(1)").wait_until(|game| !game.progress().is_fighting()),
        59
    );
}

#[test]
fn wave_ends_when_its_until_group_is_cleared() {
    let groups = format!("{WAVE_CLEAR_BLOCKER_GROUP}, {}", format_single_enemy_group("block", r#"name: "leader""#));
    let mut game =
        create_game_with_wave_fields(&TestDirectory::with_minimal_pack("", &groups), r#"until: Cleared("leader")"#);
    assert_eq!(game.progress().countdown_ticks, None);
    game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
    assert!(!game.progress().is_fighting());
}

#[test]
fn dismissed_scenery_blocks_no_shots_and_despawns_with_its_spawned_enemies() {
    let definitions = r#"enemies: {"wall": (sprite: "block", surface: Armour, guns: ["lay"]), "brick": (sprite: "dot", surface: Armour)},
        guns: {"lay": (spawn: (enemy: "brick"), delay: 0, warning: 0, every: 9)}"#;
    let groups =
        format!("{WAVE_CLEAR_BLOCKER_GROUP}, {}", format_single_enemy_group("wall", "until: After(1), every: 0.1"));
    let mut game = TestGame::new(TestDirectory::with_minimal_pack(definitions, &groups).load_pack());
    game.run_idle_ticks(60);
    assert_eq!(game.find_enemies(&["wall", "brick"]).len(), 2);
    game.inject_hits_on_enemies(&[game.find_first_enemy("wall")]);
    assert_eq!(game.collect_shot_states("shot").len(), 1);
    game.run_idle_ticks(60);
    assert_eq!(game.find_enemies(&["wall", "brick"]), [], "dismissed enemies must not respawn");
}

#[test]
fn group_dismissed_before_start_never_spawns_or_blocks_the_wave() {
    let first_group = format_single_enemy_group("block", r#"name: "first""#);
    let delayed_group = format_single_enemy_group("anchor", r#"start: After(400), until: Cleared("first")"#);
    let recurring_group = format_single_enemy_group("anchor", r#"every: 0.5, until: Present("first")"#);
    let mut game = create_game_with_wave_fields(
        &TestDirectory::with_minimal_pack("", &format!("{first_group}, {delayed_group}, {recurring_group}")),
        "clean_sweep: 900",
    );
    game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
    assert_eq!((game.progress().is_fighting(), game.first_player().score), (false, 910));

    let mut game = TestGame::new(
        TestDirectory::with_minimal_pack("", &format!("{first_group}, {WAVE_CLEAR_BLOCKER_GROUP}, {recurring_group}"))
            .load_pack(),
    );
    game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
    game.run_idle_ticks(100);
    assert_eq!(game.find_enemies(&["anchor"]).len(), 1);
}

#[test]
fn breathe_motion_scales_formation_about_its_centre() {
    let group = r#"(at: (100, 200), layout: Points([(enemy: "block", at: (20, -10))]), motion: [Breathe(width: 2, height: 1.5, seconds: 2)])"#;
    let mut game = TestGame::new(TestDirectory::with_minimal_pack("", group).load_pack());
    game.run_idle_ticks(59);
    assert!(game.get_position(game.find_first_enemy("block")).abs_diff_eq(Vec2::new(140.0, 185.0), 0.01));
    game.run_idle_ticks(60);
    assert!(game.get_position(game.find_first_enemy("block")).abs_diff_eq(Vec2::new(120.0, 190.0), 0.01));
}

#[test]
fn entries_fill_selected_slots_and_default_entry_fills_the_remainder() {
    let group = r#"(layout: Grid(legend: {'a': "block", 'b': "block", 'c': "block"}, rows: ["abcbacc"]), entries: [
        (slots: Letters("ba"), from: (10, 300), path: "wait"),
        (slots: Numbers([7]), from: (20, 300), path: "wait"),
        (from: (30, 300), path: "wait"),
    ])"#;
    let game =
        TestGame::new(TestDirectory::with_minimal_pack(r#"paths: {"wait": (steps: [Wait(9)])}"#, group).load_pack());
    let (_, formation) = game.formations().iter_spawned(game.wave()).next().unwrap();
    let get_start_x_and_order = |slot: &polygon_invaders::game::Slot| {
        let enemy = slot.entity.unwrap();
        let delay_ticks = if let SpawnState::Spawning { delay_ticks, .. } = game.get_enemy_component(enemy).spawn_state
        {
            delay_ticks + 1
        } else {
            0
        };
        (game.get_position(enemy).x, delay_ticks / 12)
    };
    let start_x_and_order: Vec<_> = formation.slots.iter().map(get_start_x_and_order).collect();
    assert_eq!(start_x_and_order, [(10.0, 2), (10.0, 0), (30.0, 0), (10.0, 1), (10.0, 3), (30.0, 1), (20.0, 0)]);
}

#[test]
fn nearest_escorts_keep_offsets_during_dive_and_return_to_slots() {
    let definitions = r#"enemies: {"flagship": (sprite: "block")},
        paths: {"dive": (steps: [Arc(radius: 20, degrees: 90), To(60, 120), Toward(distance: 40, turn: 200)])}"#;
    // The escorts are on opposite halves of the field, so their own dives would be mirrored differently.
    let group = r#"(at: (190, 200), fade_in: 0, layout: Grid(legend: {'F': "flagship", 'b': "block"}, rows: ["..F..", "bb.bb"]),
        dives: [(every: 9, path: "dive", enemies: ["flagship"], escorts: (enemies: ["block"]))])"#;
    let mut game = TestGame::new(TestDirectory::with_minimal_pack(definitions, group).load_pack());
    let (flagship, blocks) = (game.find_first_enemy("flagship"), game.find_enemies(&["block"]));
    let slot_positions: Vec<_> = blocks.iter().map(|&block| game.get_position(block)).collect();
    game.wait_until(|game| game.has_emitted_effect(EffectKind::DiveStarted));
    while game.get_position(flagship).y > 110.0 {
        game.run_idle_ticks(1);
        for (escort_index, offset) in [(1, Vec2::new(-20.0, -18.0)), (2, Vec2::new(20.0, -18.0))] {
            assert!((game.get_position(blocks[escort_index]) - game.get_position(flagship)).abs_diff_eq(offset, 0.05));
        }
        assert_eq!(
            [game.get_position(blocks[0]), game.get_position(blocks[3])],
            [slot_positions[0], slot_positions[3]]
        );
    }
    game.run_idle_ticks(200);
    assert_eq!(blocks.iter().map(|&block| game.get_position(block)).collect::<Vec<_>>(), slot_positions);
}

fn create_game_with_follow_path(path: &str) -> TestGame {
    let directory = TestDirectory::with_minimal_pack(
        &format!(r#"paths: {{"path": ({path})}}"#),
        &format_single_enemy_group("block", r#"motion: [Follow(path: "path")]"#),
    );
    TestGame::with_invulnerable_ship(directory.load_pack())
}

#[test]
fn nested_repeat_steps_are_unrolled() {
    let mut game = create_game_with_follow_path(
        "steps: [Repeat(times: 3, steps: [Repeat(times: 2, steps: [Line(10, 0)]), Line(0, -5)]), Line(1, 0)]",
    );
    game.run_idle_ticks(100);
    assert_eq!(game.get_position(game.find_first_enemy("block")).round(), Vec2::new(161.0, 185.0));
}

#[test]
fn path_wraps_offscreen_without_sweeping_the_collider() {
    for (wrap_mode, line_offset, expected_position) in
        [("Sideways", "-300, 0", (195.0, 200.0)), ("AllRound", "400, 200", (105.0, 133.0))]
    {
        let mut game =
            create_game_with_follow_path(&format!("speed: 200, wraps: {wrap_mode}, steps: [Line({line_offset})]"));
        let block = game.find_first_enemy("block");
        for _ in 0..200 {
            let previous_position = game.get_position(block);
            game.run_idle_ticks(1);
            let pose = game.world().get::<Pose>(block).unwrap();
            assert!(pose.displacement.length() < 3.4);
            assert!(pose.position.distance(previous_position) < 3.4 || !game.pack().field.contains(previous_position));
        }
        assert_eq!(game.get_position(block).round(), Vec2::from(expected_position));
    }
}

#[test]
fn definition_inherits_across_files_and_overrides_fields() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"base": (sprite: "dot", health: 7, score: 3, boss: "B")}"#,
        &format_single_enemy_group("last", ""),
    );
    let text = r#"(enemies: {"last": Enemy(score: 5, like: "middle", boss: None), "middle": (/* like */ like: "base", spin: 9)})"#;
    let pack = directory.write_file("a.ron", text).load_pack();
    let derived_enemy = &pack.enemies[pack.enemies.find_id("last").unwrap()];
    let table_inputs = default();
    assert_eq!(
        (
            *derived_enemy.health.evaluate(&table_inputs),
            *derived_enemy.score.evaluate(&table_inputs),
            *derived_enemy.spin.evaluate(&default()),
            &derived_enemy.boss
        ),
        (7, 5, 9.0, &None)
    );
    assert_eq!(pack.sprites.get_name(derived_enemy.sprite), "dot");
    directory.write_file("b.ron", r#"(enemies: {"statue": (like: "base", surface: Armour)})"#);
    assert_eq!(directory.load_and_format_warnings(), "", "an inherited field with no effect must cause no warning");
}

#[test]
fn enemy_scale_affects_part_offsets_but_not_part_sizes() {
    let definitions = r#"enemies: {"big": (sprite: "block", scale: 3, parts: [(enemy: "block", at: (10, 0))])}"#;
    let game =
        TestGame::new(TestDirectory::with_minimal_pack(definitions, &format_single_enemy_group("big", "")).load_pack());
    let part_pose = game.world().get::<Pose>(game.find_first_enemy("block")).unwrap();
    assert_eq!((part_pose.position.x, part_pose.scale), (130.0, Vec2::ONE));
}

#[test]
fn winnability_lint_analyses_phase_loops_paths_and_time_limits() {
    let collect_warnings = |phases: &str, wave_fields: &str| {
        let definitions = format!(
            r#"enemies: {{"boss": (sprite: "block", phases: [{phases}])}},
            paths: {{"away": (steps: [Line(0, 50)]), "back": (steps: [Line(0, -50)]), "about": (steps: [To(50, 200), To(300, 200)])}}"#
        );
        TestDirectory::with_minimal_pack(&definitions, &format_single_enemy_group("boss", ""))
            .replace_in_file("waves/wave.ron", "groups:", &format!("{wave_fields} groups:"))
            .load_and_format_warnings()
    };
    let armoured_phase = r#"(name: "shut", surface: Armour, until: After(1))"#;
    assert_eq!(collect_warnings(&format!(r#"{armoured_phase}, (until: After(1), next: "shut")"#), ""), "");
    let invulnerable_loop =
        format!(r#"(until: After(1)), {armoured_phase}, (surface: Mirror, until: After(1), next: "shut")"#);
    assert!(collect_warnings(&invulnerable_loop, "").contains("can remain `Mirror`"));
    assert_eq!(collect_warnings(&invulnerable_loop, "until: After(30),"), "");
    assert_eq!(collect_warnings(r#"(path: "away", until: After(1)), (path: "about")"#, ""), "");
    let round_trip_phases =
        r#"(name: "up", path: "away", until: After(1)), (path: "back", until: After(1), next: "up")"#;
    assert_eq!(collect_warnings(round_trip_phases, ""), "");
    assert!(
        collect_warnings(&round_trip_phases.replace(r#""back", until: After(1)"#, r#""back", until: After(0.5)"#), "")
            .contains("out of reach")
    );
    assert!(
        collect_warnings(r#"(name: "a", until: After(3), next: "a", unless: After(20)), ()"#, "")
            .contains("can never be true")
    );
    assert!(collect_warnings(r#"(path: "away")"#, "").contains("takes it out of reach"));
}
