//! Tests of each rule of the 1978 game, in the shipped classic pack. Positions are sprite centres.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    bot::Bots,
    collision::{PolygonCollider, Pose},
    game::{
        EffectKind, GameOutcome, GameSetup, Intent, Match, Players, PresentationEvent, Shot, SpriteFrame, Team,
        TriggerState, WaveState, create_shot_bundle,
    },
    pack::Frame,
};

const ALIEN_NAMES: [&str; 3] = ["grub", "crab", "imp"];
const ALIEN_SHOT_NAMES: [&str; 3] = ["rolling", "plunger", "squiggly"];

fn create_classic_game() -> TestGame {
    TestGame::with_invulnerable_ship(load_built_in_pack("classic"))
}

/// Kills all but the first `remaining_count` aliens, and waits for the kill pause to end.
fn kill_aliens_until_count(game: &mut TestGame, remaining_count: usize) {
    game.inject_hits_on_enemies(&game.find_enemies(&ALIEN_NAMES)[remaining_count..]);
    assert_eq!(game.find_enemies(&ALIEN_NAMES).len(), remaining_count);
    game.run_idle_ticks(16);
}

fn set_score(game: &mut TestGame, score: u64) {
    game.world_mut().resource_mut::<Players>()[0].score = score;
}

fn count_solid_pixels(game: &TestGame, entity: Entity) -> usize {
    game.world()
        .get::<SpriteFrame>(entity)
        .unwrap()
        .frame
        .pixels
        .pixels()
        .filter(|pixel| Frame::is_solid_pixel(pixel))
        .count()
}

/// Returns the name and position of an alien shot fired on this tick, if any.
fn find_new_alien_shot(game: &TestGame) -> Option<(String, Vec2)> {
    let mut new_shot = None;
    game.for_each_entity::<(Entity, &Shot)>(|(entity, shot)| {
        if shot.team == Team::Hostile && shot.age_ticks == 0 {
            new_shot = Some((game.pack().shots.get_name(shot.kind).into(), game.get_position(entity)));
        }
    });
    new_shot
}

#[test]
fn formation_shields_and_ship_start_at_classic_positions() {
    let game = create_classic_game();
    let aliens = game.find_enemies(&ALIEN_NAMES);
    for (index, &alien) in aliens.iter().enumerate() {
        let (column, row) = (index % 11, index / 11);
        assert_eq!(game.get_position(alien), Vec2::new(32.0 + 16.0 * column as f32, 124.0 + 16.0 * row as f32));
        let width = game.world().get::<PolygonCollider>(alien).unwrap().bounds().size().x;
        assert_eq!(width.round(), [12.0, 12.0, 11.0, 11.0, 8.0][row]);
    }
    assert_eq!(aliens.len(), 55);
    let shields: Vec<_> =
        game.find_enemies(&["shield"]).iter().map(|&shield| game.get_position(shield) - Vec2::new(11.0, 8.0)).collect();
    assert_eq!(shields, [32.0, 77.0, 122.0, 167.0].map(|x| Vec2::new(x, 48.0)));
    assert_eq!((game.ship_position(), game.first_player().lives), (Vec2::new(24.5, 36.0), 3));
}

#[test]
fn one_alien_steps_and_changes_frame_per_tick() {
    let mut game = create_classic_game();
    let aliens = game.find_enemies(&ALIEN_NAMES);
    let capture_alien_states = |game: &TestGame| {
        aliens
            .iter()
            .map(|&alien| {
                (game.get_position(alien), game.world().get::<SpriteFrame>(alien).unwrap().frame.pixels.clone())
            })
            .collect::<Vec<_>>()
    };
    for moving_index in (0..55).chain(0..3) {
        let before = capture_alien_states(&game);
        game.run_idle_ticks(1);
        for (index, (before, after)) in before.into_iter().zip(capture_alien_states(&game)).enumerate() {
            assert_eq!(
                (after.0 - before.0, after.1 != before.1),
                if index == moving_index { (Vec2::X * 2.0, true) } else { (Vec2::ZERO, false) }
            );
        }
    }
}

#[test]
fn formation_reverses_and_drops_at_x_213_and_x_9() {
    let mut game = create_classic_game();
    let [left_alien, right_alien] = [0, 10].map(|column| game.find_enemies(&ALIEN_NAMES)[column]);
    game.wait_until(|game| game.get_position(left_alien).y == 116.0);
    assert_eq!(game.get_position(right_alien), Vec2::new(208.0, 124.0), "its rightmost pixel must be at x = 213");
    assert_eq!(game.get_position(left_alien).x, 46.0, "`left_alien` must step left as it drops");
    game.wait_until(|game| game.get_position(left_alien).y == 108.0);
    assert_eq!(game.get_position(left_alien).x - 2.0 - 6.0, 8.0, "the drop must follow the first step past x = 9");
}

#[test]
fn last_alien_steps_3_pixels_right_and_2_pixels_left() {
    let mut game = create_classic_game();
    kill_aliens_until_count(&mut game, 1);
    let alien = game.find_enemies(&ALIEN_NAMES)[0];
    let mut steps: Vec<_> = (0..100)
        .map(|_| {
            let before = game.get_position(alien).x;
            game.run_idle_ticks(1);
            game.get_position(alien).x - before
        })
        .collect();
    steps.dedup();
    assert_eq!(steps, [3.0, -2.0]);
}

#[test]
fn alien_rows_score_10_10_20_20_30_points() {
    for (row, expected_points) in [10, 10, 20, 20, 30].into_iter().enumerate() {
        let mut game = create_classic_game();
        game.inject_hits_on_enemies(&[game.find_enemies(&ALIEN_NAMES)[11 * row + 5]]);
        assert_eq!(game.first_player().score, expected_points);
    }
}

#[test]
fn kill_pauses_march_and_ship_fire_for_16_ticks() {
    let mut game = create_classic_game();
    game.inject_hits_on_enemies(&[game.find_enemies(&ALIEN_NAMES)[30]]);
    let get_alien_positions = |game: &TestGame| {
        game.find_enemies(&ALIEN_NAMES).iter().map(|&alien| game.get_position(alien)).collect::<Vec<_>>()
    };
    let before = get_alien_positions(&game);
    game.run_ticks(16, FIRE_INTENT);
    assert!(get_alien_positions(&game) == before && game.collect_shot_states("cannon").is_empty());
    game.run_ticks(1, FIRE_INTENT);
    assert!(get_alien_positions(&game) != before && game.collect_shot_states("cannon").len() == 1);
}

#[test]
fn next_round_starts_lower_after_48_ticks_with_restored_shields() {
    let mut game = create_classic_game();
    let initial_pixel_count = count_solid_pixels(&game, game.find_first_enemy("shield"));
    for bottom_y in [96.0, 80.0, 72.0, 72.0, 72.0, 64.0, 64.0, 64.0, 96.0, 80.0] {
        game.inject_hits_on_enemies(&[game.find_enemies(&ALIEN_NAMES), game.find_enemies(&["shield"])].concat());
        assert_eq!(game.wait_until(|game| game.find_enemies(&ALIEN_NAMES).len() == 55), 49);
        assert_eq!(
            game.get_position(game.find_first_enemy("grub")),
            Vec2::new(32.0 + 2.0, bottom_y + 4.0),
            "expected the start position plus one march step"
        );
        assert_eq!(count_solid_pixels(&game, game.find_enemies(&["shield"])[3]), initial_pixel_count);
    }
}

#[test]
fn descending_alien_erodes_shields_and_ends_game_below_y_40() {
    let mut game = create_classic_game();
    let shield = game.find_enemies(&["shield"])[1];
    let alien = game.find_first_enemy("grub");
    game.wait_until(|game| game.get_position(alien).y == 44.0);
    assert!(!game.has_entity(shield) || count_solid_pixels(&game, shield) < 30);

    // A landing ends the game even if lives remain.
    let mut game = TestGame::new(load_built_in_pack("classic"));
    game.world_mut().resource_mut::<Players>()[0].lives = 1000;
    kill_aliens_until_count(&mut game, 1);
    let alien = game.find_first_enemy("grub");
    game.run_until(MOVE_LEFT_INTENT, |game| game.has_emitted_effect(EffectKind::MarchLanded));
    assert_eq!((game.get_position(alien).y - 4.0, game.first_player().lives), (32.0, 0));
    game.wait_until(|game| game.progress().outcome() == Some(GameOutcome::Lost));
}

#[test]
fn ship_moves_one_pixel_per_tick_within_its_x_range() {
    let mut game = create_classic_game();
    game.run_ticks(10, MOVE_RIGHT_INTENT);
    assert_eq!(game.ship_position().x, 34.5);
    game.run_ticks(300, MOVE_RIGHT_INTENT);
    assert_eq!(game.ship_position().x, 193.5);
    game.run_ticks(300, MOVE_LEFT_INTENT);
    assert_eq!(game.ship_position().x, 24.5);
}

#[test]
fn ship_is_limited_to_one_shot_and_miss_bursts_at_y_216_for_16_ticks() {
    let mut game = create_classic_game();
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!(game.collect_shot_states("cannon"), [(Vec2::new(24.5, 42.0), Vec2::Y * 4.0)]);
    assert_eq!(game.run_until(FIRE_INTENT, |game| game.collect_shot_states("cannon").len() != 1), 44);
    assert!(game.collect_shot_states("cannon").is_empty());
    assert_eq!(game.run_until(FIRE_INTENT, |game| !game.collect_shot_states("cannon").is_empty()), 17);
}

#[test]
fn fire_button_must_be_released_between_shots() {
    let mut game = create_classic_game();
    game.run_ticks(1, FIRE_INTENT);
    game.run_ticks(200, Intent { trigger: TriggerState::Held, ..IDLE_INTENT });
    assert_eq!(game.wave_stats().ended_shot_count, 1);
}

#[test]
fn ship_death_pauses_march_for_188_ticks_and_enemy_fire_for_48_more() {
    let mut game = TestGame::new(load_built_in_pack("classic"));
    let shield = game.find_first_enemy("shield");
    game.inject_hits_on_enemies(&[shield]);
    game.inject_hit_on_ship(0);
    let (alien, damaged_pixel_count) = (game.find_enemies(&ALIEN_NAMES)[20], count_solid_pixels(&game, shield));
    let position = game.get_position(alien);
    let has_respawned = |game: &TestGame| {
        let has_respawned = game.first_player().ship.is_some();
        assert!(
            has_respawned || !game.presentation_events().any(|event| matches!(event, PresentationEvent::Sound(_))),
            "no sound may play before the ship respawns"
        );
        has_respawned
    };
    assert_eq!(game.wait_until(has_respawned), 188);
    assert_eq!((game.get_position(alien), game.first_player().lives), (position, 2));
    assert!(count_solid_pixels(&game, shield) <= damaged_pixel_count, "shield damage must persist after a death");
    assert_eq!(game.wait_until(|game| find_new_alien_shot(game).is_some()), 48);
}

#[test]
fn extra_life_is_awarded_once_at_1500_and_score_does_not_wrap() {
    let mut game = create_classic_game();
    for (score, lives) in [(1480, 3), (1490, 4), (2990, 4), (9990, 4)] {
        set_score(&mut game, score);
        game.inject_hits_on_enemies(&[game.find_first_enemy("grub")]);
        assert_eq!((game.first_player().score, game.first_player().lives), (score + 10, lives));
    }
}

#[test]
fn alien_shots_spawn_below_lowest_alien_in_classic_column_order() {
    let mut game = create_classic_game();
    let ship = game.first_player().ship.unwrap();
    game.world_mut().get_mut::<Pose>(ship).unwrap().position.x = 104.5;
    // The guns use the new position from the next tick on.
    game.run_idle_ticks(1);
    let bottom_row = game.find_enemies(&["grub"])[..11].to_vec();
    let mut columns = [Vec::new(), Vec::new(), Vec::new()];
    while columns[1].len() < 10 || columns[2].len() < 10 {
        game.wait_until(|game| find_new_alien_shot(game).is_some());
        let (kind, position) = find_new_alien_shot(&game).unwrap();
        let column = bottom_row
            .iter()
            .position(|&alien| game.get_position(alien) - Vec2::Y * 7.5 == position)
            .expect("the shot must spawn below an alien of the bottom row");
        assert!(
            kind != "rolling" || (position.x - game.ship_position().x).abs() <= 8.0 + 2.0,
            "a rolling shot must spawn within half a column plus one march step of the ship's x"
        );
        assert_eq!(game.collect_shot_states(&kind).len(), 1);
        columns[ALIEN_SHOT_NAMES.iter().position(|&name| name == kind).unwrap()].push(column + 1);
    }
    assert!(columns[0].len() >= 5);
    assert_eq!(columns[1][..10], [1, 7, 1, 1, 1, 4, 11, 1, 6, 3]);
    assert_eq!(columns[2][..10], [11, 1, 6, 3, 1, 1, 11, 9, 2, 8]);
}

#[test]
fn alien_shots_speed_up_at_eight_aliens_and_plunger_shot_is_disabled_at_one() {
    for (remaining_count, speed) in [(9, 80.0), (8, 100.0), (1, 100.0)] {
        let mut game = create_classic_game();
        kill_aliens_until_count(&mut game, remaining_count);
        let mut kinds = Vec::new();
        for _ in 0..6 {
            game.wait_until(|game| find_new_alien_shot(game).is_some());
            let kind = find_new_alien_shot(&game).unwrap().0;
            assert_eq!(game.collect_shot_states(&kind)[0].1, Vec2::NEG_Y * (speed / 60.0));
            kinds.push(kind);
        }
        assert_eq!(kinds.contains(&"plunger".into()), remaining_count > 1);
    }
}

#[test]
fn alien_fire_interval_decreases_as_score_increases() {
    for (score, expected_interval_ticks) in [(290, 144), (300, 48), (1100, 33), (2100, 24), (3100, 21)] {
        let mut game = create_classic_game();
        set_score(&mut game, score);
        // A stationary shot in a corner ensures that a hostile shot is always in flight.
        game.spawn_test_shot("cannon", Team::Hostile, Vec2::new(4.0, 200.0), Vec2::ZERO);
        assert_eq!(game.wait_until(|game| find_new_alien_shot(game).is_some()), expected_interval_ticks);
    }
}

#[test]
fn colliding_shots_destroy_each_other() {
    let mut game = create_classic_game();
    let player_shot = game.spawn_test_shot("cannon", Team::Player(0), Vec2::new(10.5, 80.0), Vec2::Y * 4.0);
    let alien_shot = game.spawn_test_shot("rolling", Team::Hostile, Vec2::new(10.5, 110.0), Vec2::NEG_Y);
    game.wait_until(|game| game.has_emitted_effect(EffectKind::ShotsCollided));
    assert!(!game.has_entity(player_shot) && !game.has_entity(alien_shot));
}

#[test]
fn saucer_spawns_1536_ticks_after_first_drop_and_disables_squiggly_shot() {
    let mut game = create_classic_game();
    let alien = game.find_first_enemy("grub");
    game.wait_until(|game| game.get_position(alien).y < 124.0);
    assert_eq!(game.wait_until(|game| !game.find_enemies(&["saucer"]).is_empty()), 1536);
    let saucer = game.find_first_enemy("saucer");
    let start_position = game.get_position(saucer);
    game.run_idle_ticks(60);
    assert!(
        start_position.x > 224.0
            && game.get_position(saucer).abs_diff_eq(Vec2::new(start_position.x - 40.0, 211.5), 0.01),
        "with no shots fired, the saucer must enter from the right"
    );
    game.wait_until(|game| {
        assert!(!game.has_entity(saucer) || find_new_alien_shot(game).is_none_or(|(kind, _)| kind != "squiggly"));
        !game.has_entity(saucer)
    });
}

#[test]
fn saucer_score_and_direction_depend_on_shot_count() {
    for (miss_count, expected_points) in [(0, 50), (3, 150), (7, 300), (14, 100), (22, 300)] {
        let mut game = create_classic_game();
        for _ in 0..miss_count {
            game.spawn_test_shot("cannon", Team::Player(0), Vec2::new(4.0, 214.0), Vec2::Y * 4.0);
        }
        game.wait_until(|game| !game.find_enemies(&["saucer"]).is_empty());
        let saucer = game.find_first_enemy("saucer");
        assert_eq!(game.get_position(saucer).x < 0.0, miss_count % 2 == 1);
        game.run_idle_ticks(60);
        game.inject_hits_on_enemies(&[saucer]);
        assert_eq!(game.first_player().score, expected_points);
    }
}

#[test]
fn saucer_does_not_spawn_with_fewer_than_eight_aliens() {
    for remaining_count in [7, 8] {
        let mut game = create_classic_game();
        kill_aliens_until_count(&mut game, remaining_count);
        let has_saucer_spawned = (0..2500).any(|_| {
            game.run_idle_ticks(1);
            !game.find_enemies(&["saucer"]).is_empty()
        });
        assert_eq!(has_saucer_spawned, remaining_count == 8);
    }
}

#[test]
fn shot_carves_burst_shape_from_shield_and_later_shot_passes_through() {
    let mut game = create_classic_game();
    let shield = game.find_first_enemy("shield");
    let initial_pixel_count = count_solid_pixels(&game, shield);
    let burst = game.pack().sprites[game.pack().sprites.find_id("cannon-shot-burst").unwrap()].get_frame(0).clone();
    let mut centre_hit_game = create_classic_game();
    centre_hit_game.spawn_test_shot("cannon", Team::Player(0), Vec2::new(43.5, 59.0), Vec2::ZERO);
    centre_hit_game.run_idle_ticks(1);
    let carved_pixel_count =
        initial_pixel_count - count_solid_pixels(&centre_hit_game, centre_hit_game.find_first_enemy("shield"));
    assert!(
        (16..=burst.pixels.pixels().filter(|pixel| Frame::is_solid_pixel(pixel)).count()).contains(&carved_pixel_count)
    );

    let shot_count = (1..10).find(|_| {
        let shot = game.spawn_test_shot("cannon", Team::Player(0), Vec2::new(43.5, 42.0), Vec2::Y * 4.0);
        game.run_idle_ticks(8);
        game.has_entity(shot)
    });
    assert!(shot_count.is_some_and(|shot_count| shot_count > 2), "{shot_count:?}");
    assert_eq!(game.find_enemies(&ALIEN_NAMES).len(), 55, "a shot that hits a shield must kill no alien");
}

#[test]
fn march_beat_cycles_four_notes_and_speeds_up_as_aliens_die() {
    for (remaining_count, expected_interval_ticks) in [(55, 52), (49, 46), (22, 28), (9, 16), (1, 5)] {
        let mut game = create_classic_game();
        kill_aliens_until_count(&mut game, remaining_count);
        let note = |game: &TestGame| {
            game.presentation_events().find_map(|event| {
                if let PresentationEvent::Sound(sound) = event {
                    Some(game.pack().sounds.get_name(*sound).to_owned())
                } else {
                    None
                }
            })
        };
        game.wait_until(|game| note(game).is_some_and(|note| note == "march-4"));
        for name in ["march-1", "march-2", "march-3", "march-4"] {
            assert_eq!(game.wait_until(|game| note(game).is_some()), expected_interval_ticks);
            assert_eq!(note(&game).unwrap(), name);
        }
    }
}

#[test]
fn two_players_alternate_on_death_and_keep_separate_game_state() {
    let pack = load_built_in_pack("classic");
    let mut two_player_match = Match::new(pack.clone(), GameSetup { player_slots: 0..2, ..default() });
    let spawn_shot = |two_player_match: &mut Match, team, position| {
        two_player_match.tick(IDLE_INTENT.into());
        two_player_match.current_game_mut().world_mut().spawn(create_shot_bundle(
            &pack,
            pack.shots.find_id("cannon").unwrap(),
            team,
            position,
            Vec2::X,
        ));
        two_player_match.tick(IDLE_INTENT.into());
    };
    spawn_shot(&mut two_player_match, Team::Player(0), Vec2::new(112.0, 188.0));
    let mut turns = Vec::new();
    while two_player_match.outcome().is_none() {
        turns.push((
            two_player_match.current_game().players()[0].player_slot,
            two_player_match.current_game().wave_stats().alive_enemy_count,
            two_player_match.current_game().players()[0].score,
        ));
        spawn_shot(&mut two_player_match, Team::Hostile, Vec2::new(24.5, 36.0));
        (0..190).for_each(|_| two_player_match.tick(IDLE_INTENT.into()));
    }
    assert_eq!(turns, [(0, 54, 30), (1, 55, 0)].repeat(3));
}

#[test]
fn bot_plays_classic_pack_until_game_over() {
    let (mut game, mut bots) = (TestGame::new(load_built_in_pack("classic")), Bots::new(1));
    while game.progress().outcome().is_none() && game.progress().tick < 100_000 {
        let intents = bots.compute_intents(&game);
        game.tick(intents);
    }
    assert_eq!((game.progress().wave_state, game.first_player().lives), (WaveState::GameOver(GameOutcome::Lost), 0));
    assert!(game.first_player().score > 500);
}
