//! Each cookbook wave shows the feature that it documents.

use crate::support::*;
use polygon_invaders::{
    bot::Bots,
    game::{Beam, EffectKind, Enemy, GameOutcome, GameSetup, Health, Settled, WaveSequence},
};

fn create_game(wave_name: &str, seed: u64) -> TestGame {
    let pack = load_built_in_pack("cookbook");
    let stage = pack.stages.iter().position(|stage| pack.waves.get_name(stage.wave) == wave_name).unwrap();
    TestGame::with_setup(pack, GameSetup { seed, wave_sequence: WaveSequence::Single(stage), ..GameSetup::default() })
}

/// Lets the bot clear the wave `wave_name`, and counts the ticks after which `predicate` holds.
fn count_matching_ticks(wave_name: &str, predicate: impl Fn(&TestGame) -> bool) -> usize {
    let (mut game, mut bots) = (create_game(wave_name, 1), Bots::new(1));
    let mut matching_tick_count = 0;
    while game.progress().outcome().is_none() && game.progress().tick < 7200 {
        let intents = bots.compute_intents(&game);
        game.tick(intents);
        matching_tick_count += usize::from(predicate(&game));
    }
    assert_eq!(game.progress().outcome(), Some(GameOutcome::Won), "{wave_name}");
    matching_tick_count
}

#[test]
fn rocks_wave_spawns_pebbles() {
    assert!(count_matching_ticks("rocks", |game| game.find_enemies(&["pebble"]).len() >= 2) > 0);
}

#[test]
fn flagship_dives_with_two_escorts() {
    let count_low_enemies = |game: &TestGame, enemy_name| {
        game.find_enemies(&[enemy_name]).into_iter().filter(|&enemy| game.get_position(enemy).y < 60.0).count()
    };
    let mut game = TestGame::with_invulnerable_ship(load_built_in_pack("cookbook"));
    game.run_idle_ticks(720);
    game.wait_until(|game| count_low_enemies(game, "flagship") == 1);
    assert_eq!(count_low_enemies(&game, "moth"), 2);
}

#[test]
fn carrier_returns_to_first_phase_and_spawns_minions() {
    let has_restarted_phases = |game: &TestGame| {
        let mut is_in_first_phase = false;
        game.for_each_entity::<(&Enemy, &Health)>(|(enemy, health)| {
            is_in_first_phase |= health.max > 1 && enemy.phase_index == 0
        });
        is_in_first_phase && !game.find_enemies(&["minion"]).is_empty()
    };
    assert!(count_matching_ticks("carrier", has_restarted_phases) > 0);
}

#[test]
fn laser_wave_reflects_beam_and_bonus_wave_awards_sweep_bonus() {
    let has_reflected_beam = |game: &TestGame| {
        let mut has_reflected_beam = false;
        game.for_each_entity::<&Beam>(|beam| has_reflected_beam |= beam.is_active() && beam.segments.len() > 1);
        has_reflected_beam
    };
    assert!(count_matching_ticks("laser", has_reflected_beam) > 30);
    assert!(count_matching_ticks("bonus", |game| game.first_player().wave_stats.clean_sweep_bonus == 5000) > 0);
}

#[test]
fn bot_crushes_formation_with_shards_in_slabs_wave() {
    assert!(count_matching_ticks("slabs", |game| game.has_emitted_effect(EffectKind::ShardHitEnemy)) >= 8);
}

#[test]
fn snake_splits_into_independent_chains() {
    let count_chains = |game: &TestGame| {
        game.find_enemies(&["head", "segment"]).into_iter().filter(|&link| game.find_root(link) == link).count()
    };
    assert!(count_matching_ticks("snake", |game| count_chains(game) >= 2) > 60);
}

#[test]
fn bricks_wave_has_one_ball_and_a_miss_costs_a_life() {
    let is_rallying = |game: &TestGame| {
        assert!(game.collect_shot_states("ball").len() <= 1);
        game.first_player().total_stats.kills > 3 * (game.first_player().total_stats.deaths + 1)
    };
    assert!(count_matching_ticks("bricks", is_rallying) > 0);
    let mut game = create_game("bricks", 1);
    game.run_ticks(1, FIRE_INTENT);
    game.run_until(MOVE_LEFT_INTENT, |game| game.collect_shot_states("ball").is_empty());
    game.run_idle_ticks(1);
    assert_eq!(game.first_player().total_stats.deaths, 1);
}

#[test]
fn freeing_the_captured_ship_gives_a_double_ship() {
    assert_eq!(count_matching_ticks("capture", |game| game.find_enemies(&["captive"]).len() > 1), 0);
    let mut game = create_game("capture", 1);
    game.wait_until(|game| !game.find_enemies(&["captive"]).is_empty());
    game.run_idle_ticks(200);
    while let [captor] = game.find_enemies(&["captor"])[..] {
        game.inject_hits_on_enemies(&[captor]);
    }
    assert!(game.first_player().loadout.is_empty());
    game.wait_until(|game| game.first_player().loadout.len() == 1);
    game.run_ticks(2, FIRE_INTENT);
    assert_eq!((game.collect_shot_states("bolt").len(), game.first_player().total_stats.deaths), (2, 1));
}

#[test]
fn pendulum_ball_is_cut_loose() {
    let is_ball_loose = |game: &TestGame| {
        game.find_enemies(&["wrecking-ball"]).iter().any(|&ball| game.find_root(ball) != game.find_first_enemy("mount"))
    };
    assert!(count_matching_ticks("pendulum", is_ball_loose) > 0);
}

#[test]
fn belt_differs_by_seed() {
    assert!(count_matching_ticks("belt", |game| game.find_enemies(&["asteroid", "big-asteroid"]).len() > 3) > 600);
    let [first_positions, second_positions] = [1, 2].map(|seed| {
        let mut game = create_game("belt", seed);
        game.run_idle_ticks(180);
        game.find_enemies(&["asteroid"]).iter().map(|&asteroid| game.get_position(asteroid)).collect::<Vec<_>>()
    });
    assert_ne!(first_positions, second_positions);
}

#[test]
fn pile_keeps_the_cut_pieces() {
    let has_settled_piece = |game: &TestGame| {
        let mut is_above_ship = false;
        game.for_each_entity::<(&Settled, &polygon_invaders::collision::Pose)>(|(_, pose)| {
            is_above_ship |= pose.position.y > 50.0
        });
        is_above_ship
    };
    assert!(count_matching_ticks("pile", has_settled_piece) > 180);
}
