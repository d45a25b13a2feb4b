//! Tests that a gun that has stopped has no beam.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{Beam, Team};

/// Creates a game with one enemy that has `enemy_fields`, and waits until it fires the 10-second beam of gun `ray`.
fn start_game_with_beam(enemy_fields: &str, gun_fields: &str) -> TestGame {
    let directory = TestDirectory::with_minimal_pack(
        &format!(
            r#"enemies: {{"it": (sprite: "arm", {enemy_fields}), "turret": (sprite: "dot", guns: ["ray"])}},
            guns: {{"ray": (beam: (seconds: 10), delay: 0, warning: 0, {gun_fields})}},
            shots: {{"knife": (sprite: "dot", burst: (sprite: "dot"))}},
            paths: {{"fire": (steps: [Wait(0.1), Fire("ray"), Wait(20)]), "exit": (speed: 56, steps: [Line(0, 200)])}}"#
        ),
        &format!(r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: (100, 200), fade_in: 0, layout: Points([(enemy: "it")]))"#),
    );
    directory.write_sprite("arm", &["####......##########", "####################", "####......##########"]);
    let mut game = TestGame::new(directory.load_pack());
    game.wait_until(has_beam);
    game
}

fn has_beam(game: &TestGame) -> bool {
    let mut has_beam = false;
    game.for_each_entity::<&Beam>(|_| has_beam = true);
    has_beam
}

#[test]
fn beam_ends_when_its_gun_stops_after_one_second() {
    for (enemy_fields, gun_fields) in [
        (r#"phases: [(guns: ["ray"], until: After(1)), ()]"#, ""),
        (r#"phases: [(path: "fire", until: After(1)), ()]"#, ""),
        (r#"guns: ["ray"], phases: [(until: After(1)), ()]"#, "when: Phase(1), burst: 9, burst_gap: 0.4"),
        (r#"guns: ["ray"]"#, "when: Not(After(1))"),
        (r#"guns: ["ray"], phases: [(path: "exit")]"#, ""),
    ] {
        let mut game = start_game_with_beam(enemy_fields, gun_fields);
        game.wait_until(|game| !has_beam(game));
        assert!((60..=63).contains(&game.progress().tick), "{enemy_fields}: tick {}", game.progress().tick);
        game.run_idle_ticks(60);
        assert!(!has_beam(&game), "{enemy_fields}");
    }
}

#[test]
fn beam_of_the_enemys_own_gun_lasts_through_a_phase_change() {
    let mut game = start_game_with_beam(r#"guns: ["ray"], phases: [(path: "fire", until: After(0.05)), ()]"#, "");
    assert!(game.wait_until(|game| !has_beam(game)) > 600);
}

#[test]
fn beam_ends_when_its_turret_is_cut_off_or_destroyed() {
    let fields = r#"surface: Erodes, breakable: true, anchor: (-8, 0), parts: [(enemy: "turret", at: (6, -4))]"#;
    for target in [Vec2::new(97.5, 199.9), Vec2::new(106.0, 196.0)] {
        let mut game = start_game_with_beam(fields, "");
        game.spawn_test_shot("knife", Team::Player(0), target, Vec2::Y * 0.01);
        game.run_idle_ticks(2);
        assert!(!has_beam(&game), "{target}");
    }
}
