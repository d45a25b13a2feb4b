//! Tests of the structure, balance and items of the shipped packs.

use std::sync::Arc;

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    bot::Bots,
    collision::{PolygonCollider, Pose, SpawnIndex},
    game::{
        Enemy, Game, GameOutcome, GameSetup, Intent, Players, ShipPart, Shot, SpawnState, SpriteFrame, SteerDirection,
        TriggerState, WaveSequence,
    },
    pack::{Difficulty, Frame, Pack, seconds_to_ticks},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

#[test]
fn campaign_has_four_sectors_each_with_five_waves_a_bonus_stage_and_a_boss() {
    let pack = load_built_in_pack("campaign");
    assert_eq!(pack.sectors.iter().map(|sector| sector.waves.len()).collect::<Vec<_>>(), [7; 4]);
    for sector in pack.sectors.iter() {
        assert!(pack.waves[sector.waves[3]].time_limit_seconds().is_some());
        let kinds = pack.waves[sector.waves[6]].groups.iter().flat_map(|group| group.layout.collect_enemy_ids());
        let mut enemies = kinds.map(|kind| &pack.enemies[kind]);
        assert!(enemies.any(|enemy| enemy.boss.is_some() && enemy.phases.len() > 1 && !enemy.parts.is_empty()));
    }
}

#[test]
fn bot_clears_every_shipped_wave_and_no_enemy_spawns_at_ship_height() {
    for pack in polygon_invaders::vfs::BUILT_IN_PACK_NAMES.map(load_built_in_pack) {
        (0..pack.stages.len()).into_par_iter().for_each(|stage_index| {
            let is_cleared_with_seed = |seed| {
                let (mut game, mut bots) = (
                    Game::new(
                        pack.clone(),
                        GameSetup { seed, wave_sequence: WaveSequence::Single(stage_index), ..default() },
                    ),
                    Bots::new(seed),
                );
                let mut activated_enemies = std::collections::HashSet::new();
                while game.progress().outcome().is_none() && game.progress().tick < 18_000 {
                    game.tick(bots.compute_intents(&game));
                    game.for_each_entity::<(&Enemy, &SpawnIndex, &Pose, &PolygonCollider)>(
                        |(enemy, spawn_index, pose, collider)| {
                            if enemy.spawn_state == SpawnState::Active
                                && !collider.is_empty()
                                && activated_enemies.insert(*spawn_index)
                                && pack.field.contains(pose.position)
                            {
                                assert!(
                                    collider.compute_swept_bounds(pose).min().y > *pack.ship.y + 8.0,
                                    "{}",
                                    pack.get_stage_wave(stage_index).name
                                );
                            }
                        },
                    );
                }
                game.progress().outcome() == Some(GameOutcome::Won)
            };
            assert!(
                (1..=6).any(is_cleared_with_seed),
                "the bot never cleared {}",
                pack.get_stage_wave(stage_index).name
            );
        });
    }
}

/// Returns the indices of the stages of `pack`, excluding bonus stages.
fn list_combat_stages(pack: &Pack) -> Vec<usize> {
    (0..pack.stages.len())
        .filter(|&stage_index| pack.get_stage_wave(stage_index).time_limit_seconds().is_none())
        .collect()
}

#[test]
fn bot_achieves_sever_crush_and_bank_feats_in_campaign() {
    let pack = load_built_in_pack("campaign");
    let collect_feat_counts = |stage_index, max_ticks| {
        let mut game = Game::new(
            pack.clone(),
            GameSetup { wave_sequence: WaveSequence::Single(stage_index), is_invulnerable: true, ..default() },
        );
        let mut bots = Bots::new(1);
        while game.progress().is_fighting() && game.progress().tick < max_ticks {
            game.tick(bots.compute_intents(&game));
        }
        game.players()[0].total_stats.feats
    };
    assert!(collect_feat_counts(0, 20 * 60).sever > 0);
    let feats: Vec<_> = list_combat_stages(&pack)
        .into_par_iter()
        .map(|stage_index| collect_feat_counts(stage_index, 90 * 60))
        .collect();
    assert!(feats[..3].iter().any(|feats| feats.bank > 0));
    assert!(feats.iter().filter(|feats| feats.sever > 0).count() >= feats.len() / 2);
    assert!(feats.iter().filter(|feats| feats.crush > 0).count() >= feats.len() / 3);
}

/// Returns the longest run of ticks, within 75 seconds of a wave, in which a stationary ship at `x` is not hit.
fn measure_longest_survival_ticks(pack: &Arc<Pack>, stage_index: usize, x: f32, intent: Intent) -> u32 {
    let mut game = TestGame::with_setup(
        pack.clone(),
        GameSetup { seed: x as u64, wave_sequence: WaveSequence::Single(stage_index), ..default() },
    );
    let (mut survival_ticks, mut max_survival_ticks) = (0, 0);
    while game.progress().is_fighting() && game.progress().tick < 75 * 60 {
        game.world_mut().resource_mut::<Players>()[0].lives = 5;
        match game.first_player().ship {
            Some(ship) => game.world_mut().get_mut::<Pose>(ship).unwrap().position.x = x,
            None => survival_ticks = 0,
        }
        game.run_ticks(1, intent);
        survival_ticks += 1;
        max_survival_ticks = max_survival_ticks.max(survival_ticks);
    }
    max_survival_ticks
}

/// The environment variable `SHIP_POSITION_COUNT` sets the number of ship positions, evenly spaced across the field.
#[test]
fn stationary_ship_is_hit_within_30_seconds_in_every_combat_wave() {
    let position_count: u32 =
        std::env::var("SHIP_POSITION_COUNT").map_or(2, |position_count| position_count.parse().unwrap());
    let pack = load_built_in_pack("campaign");
    list_combat_stages(&pack).into_par_iter().for_each(|stage_index| {
        for (position_index, intent) in (0..position_count)
            .flat_map(|position_index| [(position_index, IDLE_INTENT), (position_index, FIRE_INTENT)])
        {
            let x = f32::lerp(8.0, 376.0, position_index as f32 / (position_count - 1) as f32);
            let survival_ticks = measure_longest_survival_ticks(&pack, stage_index, x, intent);
            assert!(
                survival_ticks < 30 * 60,
                "{} is safe at {x} for {survival_ticks} ticks",
                pack.get_stage_wave(stage_index).name
            );
        }
    });
}

/// Creates a game and runs it past the briefing, after which the ship is vulnerable.
fn create_game_after_briefing(pack: &Arc<Pack>) -> TestGame {
    let mut game = TestGame::new(pack.clone());
    game.run_idle_ticks(seconds_to_ticks(*pack.briefing));
    game
}

#[test]
fn each_campaign_item_has_a_distinct_effect() {
    let pack = load_built_in_pack("campaign");
    let mut previous_results = Vec::new();
    for item in [None].into_iter().chain(pack.items.iter().map(|(item, _)| Some(item))) {
        let mut game = create_game_after_briefing(&pack);
        item.into_iter().for_each(|item| game.grant_item(item));
        game.run_ticks(15, Intent { steer: SteerDirection::Right, ..FIRE_INTENT });
        let mut shots = Vec::new();
        game.for_each_entity::<&Shot>(|shot| shots.push((pack.shots.get_name(shot.kind), shot.velocity)));
        let x = game.ship_position().x;
        game.inject_hit_on_ship(0);
        let result = (shots, x, game.first_player().lives);
        assert!(
            !previous_results.contains(&(result.clone(), game.first_player().ship.is_some())),
            "{:?}",
            item.map(|item| pack.items.get_name(item))
        );
        previous_results.push((result, game.first_player().ship.is_some()));
    }
    assert!(previous_results.len() > 5);
}

#[test]
fn each_campaign_item_has_expected_effect() {
    let pack = load_built_in_pack("campaign");
    let create_game_with_item = |item: &str| {
        let mut game = create_game_after_briefing(&pack);
        game.grant_item(pack.items.find_id(item).unwrap());
        game
    };
    // For each shot of the first volley: its x offset from the ship, and its angle in degrees from straight up.
    for (item, shot, expected_volley) in [
        ("spread", "spread", &[(1.0, -12.0), (0.0, 0.0), (-1.0, 12.0)][..]),
        ("twin", "bolt", &[(3.0, 0.0), (-3.0, 0.0)]),
        ("lance", "lance", &[(0.0, 0.0)]),
        ("seeker", "seeker", &[(0.0, 0.0)]),
        ("drill", "drill", &[(0.0, 0.0)]),
    ] {
        let mut game = create_game_with_item(item);
        game.run_ticks(1, FIRE_INTENT);
        let actual_volley = game.collect_shot_states(shot).into_iter();
        let actual_volley = actual_volley.map(|(position, velocity)| {
            ((position.x - game.ship_position().x).round(), Vec2::Y.angle_to(velocity).to_degrees().round())
        });
        assert_eq!(actual_volley.collect::<Vec<_>>(), expected_volley, "{item}");
    }

    let mut game = create_game_with_item("boost");
    game.run_ticks(20, MOVE_RIGHT_INTENT);
    assert!((game.ship_position().x - 192.0 - 1.45 * *pack.ship.speed / 3.0).abs() < 0.01);

    let lives = TestGame::new(pack.clone()).first_player().lives;
    let mut game = create_game_with_item("shield");
    game.inject_hit_on_ship(0);
    assert_eq!((game.first_player().lives, game.first_player().active_items[0].1), (lives, 7 * 60 - 1));
    assert_eq!(create_game_with_item("life").first_player().lives, lives + 1);
    assert_eq!(pack.items.iter().count(), 8, "each item must be covered by this test or the next");
}

#[test]
fn lance_item_pierces_seeker_item_homes_and_drill_item_carves_more_pixels() {
    // The campaign's own ship and items, against a column of blocks, one off to the side, and a rock.
    let pack_directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"rock": (sprite: "rock-big", surface: Erodes)}"#,
        r#"(at: (192, 100), fade_in: 0, layout: Grid(legend: {'b': "block"}, rows: ["b", "b", "b", "b", "b"]))"#,
    );
    pack_directory.write_file("ship.ron", include_str!("../../../levels/campaign/ship.ron"));
    let fire_once = |item: Option<&str>| {
        let mut game = TestGame::new(pack_directory.load_pack());
        if let Some(item) = item {
            let item = game.pack().items.find_id(item).unwrap();
            game.grant_item(item);
        }
        game.run_ticks(1, FIRE_INTENT);
        game.run_idle_ticks(60);
        game
    };
    let count_kills = |item| fire_once(item).first_player().total_stats.kills;
    assert_eq!([count_kills(None), count_kills(Some("lance"))], [1, 4]);
    pack_directory.replace_in_file("waves/wave.ron", "192", "240");
    assert_eq!([count_kills(None), count_kills(Some("seeker"))], [0, 1]);

    pack_directory.write_file(
        "waves/wave.ron",
        format!(r#"Wave(name: "Rock", groups: [(fade_in: 0, layout: Points([(enemy: "rock")])), {WAVE_CLEAR_BLOCKER_GROUP}])"#),
    );
    let count_solid_pixels = |game: TestGame| {
        let rock = &game.world().get::<SpriteFrame>(game.find_first_enemy("rock")).unwrap().frame;
        rock.pixels.pixels().filter(|pixel| Frame::is_solid_pixel(pixel)).count()
    };
    let initial_pixel_count = count_solid_pixels(TestGame::new(pack_directory.load_pack()));
    let [bolt_carved_pixels, drill_carved_pixels] =
        [None, Some("drill")].map(|item| initial_pixel_count - count_solid_pixels(fire_once(item)));
    assert!(
        bolt_carved_pixels > 0 && drill_carved_pixels > 3 * bolt_carved_pixels,
        "{bolt_carved_pixels} and {drill_carved_pixels} pixels"
    );
}

/// Plays every mode with random input, for `SOAK_MINUTES` of game time in total. A full soak test uses 600.
#[test]
fn random_input_soak_leaks_no_entities_between_waves() {
    let minutes: u64 = std::env::var("SOAK_MINUTES").map_or(10, |minutes| minutes.parse().unwrap());
    let (packs, rng) = (["campaign", "classic"].map(load_built_in_pack), &mut Pcg32::seed_from_u64(7));
    let (mut total_ticks, mut wave_count) = (0, 0);
    while total_ticks < minutes * 3600 {
        let pack = &packs[rng.random_range(0..2)];
        let stage_index = rng.random_range(0..pack.stages.len());
        let setup = GameSetup {
            seed: rng.random(),
            difficulty: [Difficulty::Easy, Difficulty::Normal, Difficulty::Hard][rng.random_range(0..3)],
            player_slots: 0..rng.random_range(1..=2),
            wave_sequence: [
                WaveSequence::StartingAt(stage_index),
                WaveSequence::Single(stage_index),
                WaveSequence::Random,
            ][rng.random_range(0..3)],
            is_invulnerable: rng.random_bool(0.3),
            ..default()
        };
        let (mut game_match, mut intents) =
            (polygon_invaders::game::Match::new(pack.clone(), setup), polygon_invaders::game::Intents::default());
        for _ in 0..18_000 {
            for intent in intents.iter_mut().filter(|_| rng.random_bool(0.1)).collect::<Vec<_>>() {
                intent.steer =
                    [SteerDirection::Left, SteerDirection::Neutral, SteerDirection::Right][rng.random_range(0..3)];
                intent.trigger =
                    [TriggerState::Released, TriggerState::Held, TriggerState::Pressed][rng.random_range(0..3)];
                intent.is_cutter_pressed = rng.random_bool(0.1);
            }
            game_match.tick(intents);
            total_ticks += 1;
            let (game, mut leftover_entity_count) = (game_match.current_game(), 0);
            if game.progress().wave_age_ticks == 1 {
                game.for_each_entity::<(&Pose, Has<Enemy>, Has<ShipPart>)>(|(_, is_enemy, is_part)| {
                    leftover_entity_count += u32::from(!is_enemy && !is_part);
                });
                assert!(leftover_entity_count < 24, "{leftover_entity_count} entities outlived their wave");
                wave_count += 1;
            }
            if game_match.outcome().is_some() {
                break;
            }
        }
    }
    assert!(wave_count >= 3);
}
