//! The same pack, seed and intents give the same game.

use std::{collections::HashSet, time::Duration};

use crate::support::*;
use bevy::{ecs::schedule::LogLevel, input::ButtonState, prelude::*};
use polygon_invaders::{
    game::{GameSetup, Intent, Players, Team, Tick, TickSystems, TriggerState},
    persistence::Settings,
    ui::GameSession,
};

const GOLDEN_PACK_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/frozen");

fn play_scripted_game(seed: u64) -> TestGame {
    let mut game = TestGame::with_setup(load_built_in_pack(GOLDEN_PACK_PATH), GameSetup { seed, ..default() });
    for step_index in 0..60 {
        game.run_ticks(
            40 + step_index % 7 * 9,
            Intent {
                trigger: TriggerState::Pressed,
                ..[MOVE_LEFT_INTENT, MOVE_RIGHT_INTENT, IDLE_INTENT, MOVE_RIGHT_INTENT, MOVE_LEFT_INTENT]
                    [step_index as usize % 5]
            },
        );
    }
    game
}

#[test]
fn format_1_fixture_matches_golden_state_hash() {
    let game = play_scripted_game(1);
    let actual = (game.first_player().score, format!("{:016x}", game.compute_state_hash()));
    assert_eq!(
        actual,
        (864, "bdaed3380dc653ac".into()),
        "A rule has changed, so every pack may play differently. If that is intended, update the expected values and CHANGELOG.md."
    );
    assert_ne!(game.compute_state_hash(), play_scripted_game(2).compute_state_hash());
}

#[test]
fn format_2_fixture_matches_golden_state_hash() {
    let mut game = TestGame::new(load_built_in_pack(&format!("{GOLDEN_PACK_PATH}-2")));
    for tick in 0..6000 {
        let steering =
            [MOVE_LEFT_INTENT, MOVE_RIGHT_INTENT, IDLE_INTENT, MOVE_RIGHT_INTENT, MOVE_LEFT_INTENT][tick / 53 % 5];
        let trigger = if tick % 4 == 0 { TriggerState::Pressed } else { TriggerState::Released };
        game.run_ticks(1, Intent { trigger, is_cutter_pressed: tick % 170 == 0, ..steering });
    }
    let actual = (game.first_player().score, game.progress().round, format!("{:016x}", game.compute_state_hash()));
    assert_eq!(
        actual,
        (1083, 8, "1cb03f4140d8d0ea".into()),
        "A rule has changed. If that is intended, update the expected values and CHANGELOG.md."
    );
}

#[test]
fn state_hash_distinguishes_visually_identical_states() {
    let directory = TestDirectory::with_minimal_pack(
        r#"items: {"gift": (sprite: "dot", effects: [Shield])}"#,
        WAVE_CLEAR_BLOCKER_GROUP,
    );
    let pack = directory
        .replace_in_file(
            "basics.ron",
            "speed: 240",
            "speed: 240, seconds: 0.01, burst: (sprite: \"dot\", seconds: 0.01)",
        )
        .load_pack();
    let mutations: [fn(&mut TestGame); 7] = [
        |game| game.run_idle_ticks(6),
        |game| {
            game.run_idle_ticks(6);
            let item_id = game.pack().items.find_id("gift").unwrap();
            game.grant_item(item_id);
        },
        |game| {
            game.run_idle_ticks(6);
            game.world_mut().resource_mut::<Players>()[0].chain_length = 1;
        },
        // These two mutations differ only in the gun's cooldown.
        |game| {
            game.run_ticks(1, FIRE_INTENT);
            game.run_idle_ticks(5);
        },
        |game| {
            game.run_idle_ticks(1);
            game.run_ticks(1, FIRE_INTENT);
            game.run_idle_ticks(4);
        },
        |game| _ = game.spawn_test_shot("dot", Team::Hostile, Vec2::splat(99.0), Vec2::Y),
        |game| _ = game.spawn_test_shot("dot", Team::Hostile, Vec2::splat(99.0), Vec2::Y * 2.0),
    ];
    let hashes = mutations.map(|mutate| {
        let mut game = TestGame::new(pack.clone());
        mutate(&mut game);
        game.compute_state_hash()
    });
    assert_eq!(HashSet::from(hashes).len(), mutations.len());
}

#[test]
fn state_hash_is_independent_of_frame_rate_and_rendering() {
    const TICK_COUNT: u64 = 700;
    #[derive(Resource, Default)]
    struct StateHashes(Vec<u64>);
    let held_intent = Intent { trigger: TriggerState::Held, ..MOVE_RIGHT_INTENT };
    let mut reference_game =
        polygon_invaders::game::Game::new(load_built_in_pack(GOLDEN_PACK_PATH), GameSetup::default());
    (0..TICK_COUNT).for_each(|_| reference_game.tick(held_intent.into()));

    for frame_durations_micros in [&[33_333][..], &[16_667], &[6944], &[3000, 41_000, 9000, 16_000, 250_000, 700]] {
        let mut app =
            TestApp::launch_game(GOLDEN_PACK_PATH.as_ref(), GameSetup::default(), TestDirectory::new().path());
        let record_state_hash = |session: Single<&GameSession>, mut hashes: ResMut<StateHashes>| {
            hashes
                .0
                .resize(session.current_game().progress().tick as usize, session.current_game().compute_state_hash());
        };
        app.init_resource::<StateHashes>().add_systems(FixedLast, record_state_hash);
        assert!(app.get_resource::<Settings>().contact_replay, "this test must cover the `contact_replay` pause");
        app.send_key_event(KeyCode::KeyD, "d", ButtonState::Pressed);
        app.send_key_event(KeyCode::Space, "", ButtonState::Pressed);
        for &duration_micros in frame_durations_micros.iter().cycle() {
            app.set_frame_duration(Duration::from_micros(duration_micros));
            app.update();
            if app.current_tick() >= TICK_COUNT {
                break;
            }
        }
        assert_eq!(
            app.get_resource::<StateHashes>().0[TICK_COUNT as usize - 1],
            reference_game.compute_state_hash(),
            "with frame durations of {frame_durations_micros:?} µs"
        );
    }
}

#[test]
fn tick_schedule_has_no_system_order_ambiguities() {
    let mut game = TestGame::new(load_built_in_pack(GOLDEN_PACK_PATH));
    let mut tick_schedule = std::mem::replace(game.schedule_mut(), Schedule::new(Tick));
    assert_eq!(tick_schedule.get_build_settings().ambiguity_detection, LogLevel::Error);
    assert!(tick_schedule.graph().conflicting_systems().is_empty());
    tick_schedule.add_systems((|_: ResMut<polygon_invaders::game::Players>| {}).in_set(TickSystems::Score));
    assert!(tick_schedule.initialize(game.world_mut()).is_err(), "an ambiguous system must fail initialization");
}

#[test]
#[should_panic(expected = "a component is not listed")]
fn state_hash_rejects_an_unlisted_component() {
    #[derive(Component)]
    struct Unlisted;
    let mut game = TestGame::new(load_built_in_pack(GOLDEN_PACK_PATH));
    let ship = game.first_player().ship.unwrap();
    game.world_mut().entity_mut(ship).insert(Unlisted);
    game.compute_state_hash();
}
