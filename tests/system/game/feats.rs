//! Tests of feats (sever, crush, bank and thread) and the chain multiplier.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{EffectKind, Feat, FeatCounts, Players, PresentationEvent, Team};

const DEFINITIONS: &str = r#"enemies: {
    "wall": (sprite: "block", surface: Armour),
    "rock": (sprite: "block", surface: Erodes),
    "mirror": (sprite: "mirror", surface: Mirror),
    "ledge": (sprite: "ledge", surface: Erodes, breakable: true, anchor: (-8, 0)),
    "loose-ledge": (like: "ledge", neutral: true),
    "boss": (sprite: "block", boss: "Boss", score: 1000),
},
guns: {"fan": (shot: "shot", count: 3, spread: 30)},
items: {"fan": (sprite: "dot", effects: [Gun("fan")])}"#;

/// Creates a game in which `layout_points` are relative to a point straight above the ship, at y = 100.
fn create_game_with_enemies(layout_points: &str) -> TestGame {
    let pack_directory = TestDirectory::with_minimal_pack(
        DEFINITIONS,
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, (at: (192, 100), fade_in: 0, layout: Points([{layout_points}]))"),
    );
    let sprite_row = "####......##########";
    pack_directory
        .write_sprite(
            "ledge",
            &[
                sprite_row,
                sprite_row,
                sprite_row,
                sprite_row,
                "####################",
                sprite_row,
                sprite_row,
                sprite_row,
                sprite_row,
            ],
        )
        .add_manifest_fields(
            "scoring: (chain: (step: 2, most: 5, miss: 2, walls: false, bosses: false),
            feats: (sever: 1000, crush: 2000, bank: 3000, thread: 4000))",
        );
    TestGame::new(pack_directory.load_pack())
}

/// Fires, and returns each announced feat with its score.
fn fire_and_collect_feats(game: &mut TestGame) -> Vec<(Feat, u64)> {
    let mut feats = Vec::new();
    for tick in 0..120 {
        game.run_ticks(1, if tick == 0 { FIRE_INTENT } else { IDLE_INTENT });
        for event in game.presentation_events() {
            if let PresentationEvent::FeatScored { feat, points, .. } = *event {
                feats.push((feat, points));
            }
        }
    }
    feats
}

#[test]
fn direct_kill_awards_no_feat() {
    let mut game = create_game_with_enemies(r#"(enemy: "block")"#);
    assert_eq!((fire_and_collect_feats(&mut game), game.first_player().score), (vec![], 10));
}

#[test]
fn sever_and_resulting_crush_emit_events_and_score_points() {
    let mut game = create_game_with_enemies(r#"(enemy: "ledge", at: (3, 60)), (enemy: "block", at: (10, 0))"#);
    assert_eq!(fire_and_collect_feats(&mut game), [(Feat::Sever, 1000), (Feat::Crush, 2000)]);
    assert_eq!(
        (game.first_player().score, game.first_player().wave_stats.feats),
        (3010, FeatCounts { sever: 1, crush: 1, ..default() })
    );
}

#[test]
fn kill_after_reflection_awards_bank_feat() {
    let mut game = create_game_with_enemies(r#"(enemy: "mirror", angle: 45), (enemy: "block", at: (60, -4))"#);
    assert_eq!(fire_and_collect_feats(&mut game), [(Feat::Bank, 3000)]);
}

#[test]
fn kill_through_gap_awards_thread_feat_only_if_both_sides_are_close() {
    for (left_wall_x, right_wall_x, expected_feat_count) in [(-7, 7, 1), (-5, 11, 1), (-14, 14, 0), (-6, 60, 0)] {
        let walls = format!(r#"(enemy: "wall", at: ({left_wall_x}, 0)), (enemy: "wall", at: ({right_wall_x}, 0))"#);
        let mut game = create_game_with_enemies(&format!(r#"{walls}, (enemy: "block", at: (0, 40))"#));
        assert_eq!(
            fire_and_collect_feats(&mut game),
            vec![(Feat::Thread, 4000); expected_feat_count],
            "{left_wall_x} and {right_wall_x}"
        );
        assert_eq!(game.first_player().total_stats.kills, 1);
    }
}

#[test]
fn miss_lowers_multiplier_by_one_and_wall_hit_leaves_it_unchanged() {
    for (layout_points, expected_multiplier) in [(r#"(enemy: "block", at: (99, 0))"#, 3), (r#"(enemy: "rock")"#, 4)] {
        let mut game = create_game_with_enemies(layout_points);
        game.world_mut().resource_mut::<Players>()[0].chain_length = 7;
        fire_and_collect_feats(&mut game);
        assert_eq!(
            (game.first_player().compute_score_multiplier(game.pack()), game.first_player().score),
            (expected_multiplier, 0),
            "{layout_points}"
        );
        assert_eq!(game.first_player().total_stats.hits, 0);
    }
}

#[test]
fn volley_is_not_a_miss_if_any_shot_hits_a_wall() {
    let mut game = create_game_with_enemies(r#"(enemy: "rock")"#);
    let fan_item = game.pack().items.find_id("fan").unwrap();
    game.grant_item(fan_item);
    game.world_mut().resource_mut::<Players>()[0].chain_length = 7;
    fire_and_collect_feats(&mut game);
    assert_eq!((game.first_player().chain_length, game.first_player().total_stats.misses), (7, 0));
}

#[test]
fn boss_score_ignores_chain_multiplier() {
    for (enemy, expected_scores) in [("boss", [1000, 1000]), ("block", [10, 50])] {
        let measure_score = |chain_length| {
            let mut game = create_game_with_enemies(&format!("(enemy: {enemy:?})"));
            game.world_mut().resource_mut::<Players>()[0].chain_length = chain_length;
            fire_and_collect_feats(&mut game);
            game.first_player().score
        };
        assert_eq!([0, 20].map(measure_score), expected_scores);
    }
}

#[test]
fn shard_severed_by_hostile_shot_scores_nothing() {
    let mut game = create_game_with_enemies(r#"(enemy: "loose-ledge", at: (3, 60))"#);
    game.spawn_test_shot("shot", Team::Hostile, Vec2::new(192.0, 200.0), Vec2::NEG_Y * 2.0);
    game.wait_until(|game| game.has_emitted_effect(EffectKind::ShardSevered));
    game.run_idle_ticks(60);
    assert_eq!((game.first_player().score, game.first_player().total_stats.feats), (0, FeatCounts::default()));
}

#[test]
fn sever_is_credited_to_the_carve_that_disconnected_the_piece() {
    let (neck, far_end) = (Vec2::new(192.5, 160.0), Vec2::new(204.5, 160.0));
    for (player_target, hostile_target, expected_count) in [(neck, far_end, 1), (far_end, neck, 0)] {
        for player_distance in [5.0, 7.0] {
            let mut game = create_game_with_enemies(r#"(enemy: "loose-ledge", at: (3, 60))"#);
            game.spawn_test_shot("dot", Team::Player(0), player_target - Vec2::Y * player_distance, Vec2::Y * 9.0);
            game.spawn_test_shot("dot", Team::Hostile, hostile_target + Vec2::Y * 6.0, Vec2::NEG_Y * 9.0);
            game.run_idle_ticks(1);
            assert!(game.has_emitted_effect(EffectKind::ShardSevered));
            assert_eq!(game.first_player().total_stats.feats.sever, expected_count);
        }
    }
}

#[test]
fn cutting_a_shard_is_a_sever_only_if_no_player_cut_it_loose() {
    for first_team in [Team::Player(0), Team::Hostile] {
        let directory = TestDirectory::with_minimal_pack(
            r#"enemies: {"chain": (sprite: "chain", surface: Erodes, breakable: true, neutral: true, anchor: (-14, 0))}"#,
            &format!(r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: (100, 200), fade_in: 0, layout: Points([(enemy: "chain")]))"#),
        );
        let mut rows = ["#########.#########.#########"; 9];
        rows[4] = "#############################";
        let mut game = TestGame::new(directory.write_sprite("chain", &rows).load_pack());
        for (team, x) in [(first_team, 95.0), (Team::Player(0), 105.0)] {
            game.spawn_test_shot("dot", team, Vec2::new(x, 197.0), Vec2::Y * 4.0);
            game.run_idle_ticks(1);
            assert!(game.has_emitted_effect(EffectKind::ShardSevered));
        }
        assert_eq!(game.first_player().total_stats.feats.sever, 1, "{first_team:?}");
    }
}

#[test]
fn thread_is_awarded_only_if_the_gap_comes_before_the_kill_within_a_tick() {
    // The shot also meets a wall and leaves the field in the same tick.
    let walls = r#"(enemy: "wall", at: (-7, 0)), (enemy: "wall", at: (7, 0)), (enemy: "wall", at: (0, 70))"#;
    for (target_y, expected_count) in [(-30, 0), (30, 1)] {
        let mut game = create_game_with_enemies(&format!(r#"{walls}, (enemy: "block", at: (0, {target_y}))"#));
        game.spawn_test_shot("shot", Team::Player(0), Vec2::new(192.0, 50.0), Vec2::Y * 300.0);
        game.run_idle_ticks(1);
        let stats = game.first_player().total_stats;
        assert_eq!((stats.kills, stats.feats.thread), (1, expected_count));
    }
}
