//! Tests of wave briefings, boss announcements and deaths, and the end of a game.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::{EffectKind, Game, GameOutcome, GameSetup, Intents, Match, PresentationEvent, WaveSequence, WaveState},
    persistence::Settings,
    rendering::{OffscreenRenderer, PlayfieldView},
};

fn create_boss_pack() -> TestDirectory {
    let boss = r#"enemies: {"boss": (sprite: "block", boss: "Boss", throes: 2, score: 0)}"#;
    let pack_directory =
        TestDirectory::with_minimal_pack(boss, r#"(at: (192, 100), fade_in: 0, layout: Points([(enemy: "boss")]))"#);
    pack_directory
        .add_manifest_fields("lives: 3, intermission: 1, fly_out: 3, scoring: (flawless: 7, spare_ship: 500)");
    pack_directory
}

#[test]
fn boss_is_announced_and_wave_clear_waits_for_death_animation() {
    let mut game = TestGame::new(create_boss_pack().load_pack());
    assert!(game.has_emitted_effect(EffectKind::BossAnnounced));
    assert!(
        !TestGame::new(TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP).load_pack())
            .has_emitted_effect(EffectKind::BossAnnounced)
    );

    game.run_until(FIRE_INTENT, |game| game.first_player().total_stats.kills == 1);
    let death_info = game
        .presentation_events()
        .find_map(|event| {
            if let PresentationEvent::DeathAnimationStarted(death_info) = event { Some(death_info) } else { None }
        })
        .unwrap();
    assert!(death_info.crack_origin.distance(Vec2::new(192.0, 96.0)) < 1.0, "`crack_origin` must be at the last hit");
    game.inject_hit_on_ship(0);
    assert_eq!(
        (game.progress().wave_state, game.first_player().score, game.first_player().lives),
        (WaveState::DeathAnimation, 0, 3)
    );
    assert!((117..=120).contains(&game.wait_until(|game| game.has_emitted_effect(EffectKind::WaveCleared))));
    game.run_idle_ticks(1);
    assert_eq!(game.first_player().score, 7);
}

#[test]
fn shake_and_flash_settings_each_affect_boss_death_rendering() {
    let render_images = |shake, flashes| {
        let mut game_match = Match::new(create_boss_pack().load_pack(), GameSetup::default());
        while game_match.current_game().progress().wave_state != WaveState::DeathAnimation {
            game_match.tick(Intents([FIRE_INTENT; 2]));
        }
        let settings = Settings { shake, flashes, ..default() };
        let mut offscreen =
            OffscreenRenderer::new(PlayfieldView::new(game_match.capture_snapshot()), UVec2::new(384, 256), settings);
        offscreen.push_snapshot(game_match.capture_snapshot());
        let mut images = Vec::new();
        for _ in 0..125 {
            game_match.tick(default());
            offscreen.push_snapshot(game_match.capture_snapshot());
            images.push(offscreen.render_image());
        }
        images
    };
    let baseline_images = render_images(false, false);
    assert!(render_images(false, false) == baseline_images);
    assert!(render_images(true, false) != baseline_images && render_images(false, true) != baseline_images);
}

#[test]
fn full_game_win_has_fly_out_and_spare_ship_bonus_but_single_wave_does_not() {
    for (wave_sequence, expected_score, expects_fly_out) in
        [(WaveSequence::StartingAt(0), 1007, true), (WaveSequence::Single(0), 7, false)]
    {
        let mut game = TestGame::with_setup(create_boss_pack().load_pack(), GameSetup { wave_sequence, ..default() });
        game.run_until(FIRE_INTENT, |game| game.has_emitted_effect(EffectKind::GameWon));
        while game.progress().outcome().is_none() {
            game.run_idle_ticks(1);
        }
        game.run_idle_ticks(1);
        assert_eq!(game.progress().outcome(), Some(GameOutcome::Won));
        assert_eq!(
            (game.first_player().score, game.ship_position().y > game.pack().field.size().y),
            (expected_score, expects_fly_out)
        );
    }
}

#[test]
fn briefing_suppresses_enemy_fire_and_ship_damage() {
    let turret = r#"enemies: {"turret": (sprite: "block", guns: ["spit"])}, guns: {"spit": (shot: "dot", every: 0.1, warning: 0)}"#;
    let pack_directory =
        TestDirectory::with_minimal_pack(turret, r#"(at: (50, 200), fade_in: 0, layout: Points([(enemy: "turret")]))"#);
    pack_directory.add_manifest_fields("briefing: 2");
    let measure_first_shot_ticks = |pack_directory: &TestDirectory| {
        TestGame::new(pack_directory.load_pack()).wait_until(|game| Game::count_shots_in_flight(game) > 0)
    };
    assert!(measure_first_shot_ticks(&pack_directory) < 20, "a wave without a hint must have no briefing delay");
    pack_directory.replace_in_file("waves/wave.ron", "groups:", r#"hint: "Read me", groups:"#);
    assert!((119..140).contains(&measure_first_shot_ticks(&pack_directory)));

    let mut game = TestGame::new(pack_directory.load_pack());
    for (wait_ticks, expected_deaths) in [(110, 0), (10, 1)] {
        game.run_idle_ticks(wait_ticks);
        game.inject_hit_on_ship(0);
        assert_eq!(game.first_player().total_stats.deaths, expected_deaths);
    }
}
