//! Capacity limits and field boundaries never silently change a hit.

use crate::support::{FIRE_INTENT, TestApp, TestDirectory, TestGame, WAVE_CLEAR_BLOCKER_GROUP};
use bevy::prelude::*;
use polygon_invaders::{
    game::{EffectKind, GameOutcome, GameSetup, PresentationEvent, Team},
    geometry::MAX_BROAD_PHASE_PAIRS,
    pack::MAX_LIVE_SHOTS,
};

/// Creates a pack with 1,000 shots inside each of `hollow_enemy_count` hollow enemies: a candidate pair each, no hit.
/// Elsewhere in the field, one shot hits a plate that covers the ship.
fn create_pair_limit_pack(hollow_enemy_count: usize) -> TestDirectory {
    let definitions = r#"
        enemies: {
            "frame": (sprite: "frame", surface: Armour, neutral: true),
            "source": (sprite: "dot", surface: Armour, guns: ["pile"]),
            "plate": (sprite: "block", surface: Armour, neutral: true),
            "sniper": (sprite: "dot", guns: ["snipe"]),
        },
        shots: {"slow": (sprite: "dot", speed: 1), "fast": (sprite: "dot", speed: 3000)},
        guns: {
            "pile": (shot: "slow", delay: 0, warning: 0, every: 99, count: 250, spread: 1),
            "snipe": (shot: "fast", delay: 0, warning: 0, every: 99),
        }"#;
    let groups = format!(
        r#"(at: (40, 200), fade_in: 0, layout: Ring(enemies: ["frame"], count: {hollow_enemy_count}, radius: 0)),
        (at: (40, 200), fade_in: 0, layout: Ring(enemies: ["source"], count: 4, radius: 0)),
        (at: (192, 50), fade_in: 0, layout: Points([(enemy: "plate"), (enemy: "sniper", at: (0, 15))]))"#
    );
    let directory = TestDirectory::with_minimal_pack(definitions, &groups);
    let mut rows = ["#......#"; 8];
    [rows[0], rows[7]] = ["########"; 2];
    directory.write_sprite("frame", &rows);
    directory
}

#[test]
fn hits_are_detected_below_pair_limit_and_game_stops_above_it() {
    let mut game = TestGame::new(create_pair_limit_pack(MAX_BROAD_PHASE_PAIRS / 1000 - 1).load_pack());
    game.wait_until(|game| game.has_emitted_effect(EffectKind::ShotBlocked) || game.progress().outcome().is_some());
    assert_eq!((game.first_player().lives, game.progress().outcome()), (3, None));

    let mut game = TestGame::new(create_pair_limit_pack(MAX_BROAD_PHASE_PAIRS / 1000 + 1).load_pack());
    game.run_idle_ticks(2);
    let hash_at_stop = game.compute_state_hash();
    game.run_idle_ticks(10);
    assert_eq!((game.first_player().lives, game.progress().outcome()), (3, Some(GameOutcome::Aborted)));
    assert_eq!(game.compute_state_hash(), hash_at_stop);
}

#[test]
fn pair_limit_error_names_wave_file_and_limit_in_cli_and_window() {
    let contains_wave_and_limit =
        |text: &str| text.contains("waves/wave.ron") && text.contains(&MAX_BROAD_PHASE_PAIRS.to_string());
    let directory = create_pair_limit_pack(MAX_BROAD_PHASE_PAIRS / 1000 + 1);
    let output = directory.run_cli(&["playtest", ".", "--runs", "1", "--json"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    assert!(contains_wave_and_limit(&String::from_utf8(output.stderr).unwrap()));

    let mut app = TestApp::launch_game(directory.path(), GameSetup::default(), TestDirectory::new().path());
    app.run_frames(5);
    assert!(app.get_menu_title().unwrap() == "Stopped" && contains_wave_and_limit(&app.get_menu_text()));
}

#[test]
fn hostile_shots_and_bursts_do_not_consume_player_shot_capacity() {
    for lifetime_seconds in [12.0, 0.01] {
        let definitions = format!(
            r#"enemies: {{"it": (sprite: "dot", guns: ["hose"])}},
            shots: {{"slow": (sprite: "dot", speed: 1, seconds: {lifetime_seconds}, burst: (sprite: "dot", seconds: 99))}},
            guns: {{"hose": (shot: "slow", every: 0, delay: 0, warning: 0, count: 300, spread: 1)}}"#
        );
        let groups = r#"(at: (40, 200), fade_in: 0, layout: Ring(enemies: ["it"], count: 10, radius: 0))"#;
        let directory = TestDirectory::with_minimal_pack(&definitions, groups);
        directory
            .replace_in_file("basics.ron", "every: 0.25", "every: 0, limit: 1")
            .add_manifest_fields("field: (ceiling: 36)");
        let mut game = TestGame::new(directory.load_pack());
        game.run_idle_ticks((MAX_LIVE_SHOTS / 3000 + 3) as u32);
        // Each shot blocks this gun for 1 tick of flight and 6 ticks of burst.
        let mut volley_count = 0;
        for _ in 0..16 {
            game.run_ticks(1, FIRE_INTENT);
            volley_count += game
                .presentation_events()
                .filter(|event| matches!(event, PresentationEvent::GunFired { team: Team::Player(_), .. }))
                .count();
        }
        assert_eq!(volley_count, 2);
    }
}

#[test]
fn fast_shot_hits_targets_only_before_reaching_field_boundary() {
    for (field_ron, origin, direction, inside_position, outside_position) in [
        ("ceiling: 200", (100.0, 170.0), Vec2::Y, (100, 196), (100, 215)),
        ("ground: 20", (100.0, 50.0), Vec2::NEG_Y, (100, 24), (100, 8)),
        ("", (30.0, 100.0), Vec2::NEG_X, (0, 100), (-15, 100)),
        ("", (100.0, 230.0), Vec2::Y, (100, 256), (100, 275)),
    ] {
        for (position, is_hit_expected) in [(inside_position, true), (outside_position, false)] {
            let directory = TestDirectory::with_minimal_pack(
                "",
                &format!(
                    r#"(at: {position:?}, fade_in: 0, layout: Points([(enemy: "block")])), {WAVE_CLEAR_BLOCKER_GROUP}"#
                ),
            );
            let mut game = TestGame::new(directory.add_manifest_fields(&format!("field: ({field_ron})")).load_pack());
            let shot = game.spawn_test_shot("shot", Team::Player(0), origin.into(), direction * 68.0);
            game.run_idle_ticks(1);
            assert_eq!(
                (game.first_player().score > 0, game.has_entity(shot)),
                (is_hit_expected, false),
                "{position:?}"
            );
        }
    }
}

#[test]
fn mirror_above_ceiling_does_not_reflect_shots() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"mirror": (sprite: "block", surface: Mirror)}"#,
        &format!(r#"(at: (100, 215), fade_in: 0, layout: Points([(enemy: "mirror")])), {WAVE_CLEAR_BLOCKER_GROUP}"#),
    );
    let mut game = TestGame::new(directory.add_manifest_fields("field: (ceiling: 200)").load_pack());
    let shot = game.spawn_test_shot("shot", Team::Player(0), Vec2::new(100.0, 190.0), Vec2::Y * 68.0);
    game.run_idle_ticks(1);
    assert!(!game.has_entity(shot) && !game.has_emitted_effect(EffectKind::ShotReflected));
}
