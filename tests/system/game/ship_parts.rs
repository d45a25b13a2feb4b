//! Tests of ship parts and part offers.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    game::{
        Beam, EffectKind, Game, GameSetup, Intent, Intents, OfferAction, PartSocket, Shot, SpriteFrame, Team,
        TriggerState, WaveSequence, WaveState,
    },
    pack::{Frame, MAX_SHIP_PARTS, Surface},
    rendering::find_card_at,
};

/// The part definitions. Each part is an 8×8 block, as the ship is.
const SHIP_PART_DEFINITIONS: &str = r#"ship_parts: {
    "pod": (sprite: "block", most: 20, guns: ["gun"]),
    "fin": (sprite: "block", surface: Mirror),
    "prow": (sprite: "block", mount: Nose, surface: Erodes),
    "jet": (sprite: "block", effects: [Speed(2)]),
}, shots: {"chip": (sprite: "dot", burst: (sprite: "dot"))}"#;

fn create_ship_parts_pack(groups_ron: &str) -> TestDirectory {
    let pack_directory = TestDirectory::with_minimal_pack(SHIP_PART_DEFINITIONS, groups_ron);
    pack_directory
        .add_ship_fields(r#"parts: ["pod", "fin", "prow", "jet"]"#)
        .add_manifest_fields("repeat: true, intermission: 0");
    pack_directory
}

fn start_game_with_parts(pack_directory: &TestDirectory, parts: &[&str]) -> TestGame {
    let pack = pack_directory.load_pack();
    let parts = parts.iter().map(|name| pack.ship_parts.find_id(name).unwrap()).collect();
    TestGame::with_setup(pack, GameSetup { initial_parts: parts, ..default() })
}

fn collect_part_names(game: &Game, player_index: usize) -> Vec<&str> {
    game.players()[player_index].loadout.iter().map(|part| game.pack().ship_parts.get_name(part.kind)).collect()
}

/// Returns each part's offset from the ship.
fn collect_part_offsets(game: &TestGame) -> Vec<Vec2> {
    game.first_player()
        .loadout
        .iter()
        .map(|part| game.get_position(part.entity.unwrap()) - game.ship_position())
        .collect()
}

fn fire_hostile_shot_from_above(game: &mut TestGame, offset_x: f32) {
    game.spawn_test_shot("chip", Team::Hostile, game.ship_position() + Vec2::new(offset_x, 30.0), Vec2::NEG_Y * 2.0);
    game.run_idle_ticks(20);
}

#[test]
fn parts_attach_on_alternating_sides_and_move_with_ship() {
    let mut game =
        start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &["pod", "pod", "prow", "pod"]);
    game.run_ticks(10, MOVE_LEFT_INTENT);
    let x_offsets: Vec<_> = collect_part_offsets(&game).iter().map(|offset| offset.x).collect();
    assert_eq!((x_offsets, collect_part_offsets(&game)[2].y), (vec![8.0, -8.0, 0.0, 16.0], 7.0));
    assert_eq!(game.first_player().loadout[1].socket, PartSocket::Left);

    game.run_ticks(1, FIRE_INTENT);
    assert_eq!(game.collect_shot_states("shot").len(), 4, "the ship and each pod must fire");
}

#[test]
fn hit_on_part_destroys_part_and_not_ship() {
    let mut game_without_parts = start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &[]);
    fire_hostile_shot_from_above(&mut game_without_parts, 8.0);
    assert_eq!(game_without_parts.first_player().total_stats.deaths, 0, "without the part, the shot must miss");

    let mut game = start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &["jet", "pod", "pod"]);
    assert_eq!(game.first_player().compute_ship_speed(game.pack()), 300.0);
    fire_hostile_shot_from_above(&mut game, 8.0);
    assert_eq!((collect_part_names(&game, 0), game.first_player().total_stats.deaths), (vec!["pod", "pod"], 0));
    assert_eq!(game.first_player().compute_ship_speed(game.pack()), 150.0);
    assert_eq!(collect_part_offsets(&game)[1].x, 8.0, "the outer part must move inward to fill the gap");
}

#[test]
fn parts_persist_after_ship_respawn() {
    let mut game = start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &["jet", "pod"]);
    fire_hostile_shot_from_above(&mut game, 0.0);
    game.wait_until(|game| game.has_emitted_effect(EffectKind::ShipRespawned));
    game.run_idle_ticks(1);
    assert_eq!((collect_part_names(&game, 0), collect_part_offsets(&game).len()), (vec!["jet", "pod"], 2));
}

#[test]
fn mirror_part_converts_reflected_shot_to_player_side() {
    let target_group_ron = r#"(at: (200, 120), fade_in: 0, layout: Points([(enemy: "block")]))"#;
    let mut game = start_game_with_parts(
        &create_ship_parts_pack(&format!("{WAVE_CLEAR_BLOCKER_GROUP}, {target_group_ron}")),
        &["fin"],
    );
    fire_hostile_shot_from_above(&mut game, 8.0);
    game.run_idle_ticks(60);
    let total_stats = game.first_player().total_stats;
    assert_eq!((collect_part_names(&game, 0), total_stats.kills, total_stats.feats.bank), (vec!["fin"], 1, 1));
}

#[test]
fn fast_reflected_shot_hits_enemy_directly_above_mirror_part() {
    let target_group_ron = r#"(at: (200, 45), fade_in: 0, layout: Points([(enemy: "block")]))"#;
    let mut game = start_game_with_parts(
        &create_ship_parts_pack(&format!("{WAVE_CLEAR_BLOCKER_GROUP}, {target_group_ron}")),
        &["fin"],
    );
    game.spawn_test_shot("chip", Team::Hostile, game.ship_position() + Vec2::new(8.0, 8.0), Vec2::NEG_Y * 60.0);
    game.run_idle_ticks(2);
    assert_eq!(game.first_player().total_stats.kills, 1);
}

#[test]
fn eroding_part_blocks_shots_until_carved_through() {
    let mut game = start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &["prow"]);
    let count_solid_pixels = |game: &TestGame| {
        let sprite_frame = game.world().get::<SpriteFrame>(game.first_player().loadout[0].entity.unwrap()).unwrap();
        sprite_frame.frame.pixels.pixels().filter(|pixel| Frame::is_solid_pixel(pixel)).count()
    };
    for blocked_count in 1..=7 {
        fire_hostile_shot_from_above(&mut game, 0.5);
        assert_eq!((count_solid_pixels(&game), game.first_player().total_stats.deaths), (64 - blocked_count, 0));
    }
    fire_hostile_shot_from_above(&mut game, 0.5);
    assert_eq!(game.first_player().total_stats.deaths, 1);
}

#[test]
fn exceeding_max_ship_parts_evicts_oldest_part() {
    let parts = [&["jet"][..], &["pod"; MAX_SHIP_PARTS]].concat();
    assert_eq!(
        collect_part_names(&start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &parts), 0),
        ["pod"; MAX_SHIP_PARTS]
    );

    let game = start_game_with_parts(&create_ship_parts_pack(WAVE_CLEAR_BLOCKER_GROUP), &["pod"; MAX_SHIP_PARTS + 2]);
    let left_part_count = game.first_player().loadout.iter().filter(|part| part.socket == PartSocket::Left).count();
    assert_eq!(left_part_count, MAX_SHIP_PARTS / 2, "both sides must have the same number of parts");
}

/// Starts a game with the campaign's ship and `parts`, below two blocks and a rock.
fn start_game_with_campaign_parts(parts: &[&str]) -> TestGame {
    let groups_ron = r#"(at: (192, 100), fade_in: 0, layout: Points([(enemy: "block"), (enemy: "block", at: (0, 12)), (enemy: "rock", at: (0, 80))]))"#;
    let pack_directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"rock": (sprite: "rock-big", surface: Erodes)}"#,
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"),
    );
    pack_directory.write_file("ship.ron", include_str!("../../../levels/campaign/ship.ron"));
    pack_directory.write_file("parts.ron", include_str!("../../../levels/campaign/parts.ron"));
    pack_directory.replace_in_file("pack.ron", r#"gun: "gun""#, r#"gun: "blaster", cutter: (gun: "cutter")"#);
    start_game_with_parts(&pack_directory, parts)
}

fn collect_beam_widths(game: &TestGame) -> Vec<f32> {
    let mut widths = Vec::new();
    game.for_each_entity::<&Beam>(|beam| widths.push(beam.segments[0].scale.x));
    widths
}

#[test]
fn each_campaign_part_has_distinct_gameplay_effect() {
    let pack = load_built_in_pack("campaign");
    assert!(pack.ship.parts.len() >= 12);
    let mut seen_outcomes = Vec::new();
    for part in [None].into_iter().chain(pack.ship.parts.iter().copied().map(Some)) {
        let name = part.map(|part| pack.ship_parts.get_name(part));
        let mut game = start_game_with_campaign_parts(name.as_slice());
        game.run_ticks(50, FIRE_INTENT);
        let mut shots = Vec::new();
        game.for_each_entity::<&Shot>(|shot| shots.push((shot.kind, shot.velocity)));
        let rock_pixels = game.world().get::<SpriteFrame>(game.find_first_enemy("rock")).unwrap().frame.pixels.clone();
        game.run_ticks(1, CUTTER_INTENT);
        let initial_beam_widths = collect_beam_widths(&game);
        game.run_ticks(40, MOVE_LEFT_INTENT);
        let max_charges = game.first_player().compute_max_cutter_charges(game.pack());
        let cutter_outcome =
            (initial_beam_widths, collect_beam_widths(&game), game.first_player().cutter_charge, max_charges);
        // The outcome includes the part's surface, but not its position.
        let surface = part.map_or(Surface::Soft, |part| pack.ship_parts[part].surface);
        let outcome = (
            shots,
            rock_pixels,
            cutter_outcome,
            game.ship_position().x,
            game.first_player().total_stats.kills,
            surface,
        );
        assert!(!seen_outcomes.contains(&outcome), "{name:?}");
        seen_outcomes.push(outcome);
    }
}

#[test]
fn effects_of_multiple_parts_combine() {
    let mut game = start_game_with_campaign_parts(&["prism", "lens", "emitter"]);
    game.run_ticks(1, CUTTER_INTENT);
    assert_eq!(collect_beam_widths(&game), [9.0; 6]);

    let count_wing_shots = |parts: &[&str]| {
        let mut game = start_game_with_campaign_parts(parts);
        game.run_ticks(60, MOVE_LEFT_INTENT);
        game.run_ticks(38, FIRE_INTENT);
        game.collect_shot_states("spread").len()
    };
    assert_eq!([count_wing_shots(&["wing-gun"]), count_wing_shots(&["wing-gun", "loader"])], [2, 3]);
}

const SINGLE_ENEMY_GROUP: &str = r#"(at: (20, 200), fade_in: 0, layout: Points([(enemy: "block")]))"#;

/// Creates a pack whose waves end almost immediately.
fn create_short_wave_pack() -> TestDirectory {
    let pack_directory = create_ship_parts_pack(SINGLE_ENEMY_GROUP);
    pack_directory.replace_in_file("waves/wave.ron", "groups:", "until: After(0.1), groups:");
    pack_directory
}

fn run_until_part_offer(setup: GameSetup) -> TestGame {
    let mut game = TestGame::with_setup(create_short_wave_pack().load_pack(), setup);
    game.wait_until(|game| game.progress().wave_state == WaveState::SelectingParts);
    game
}

fn collect_offered_part_names(game: &Game) -> Vec<String> {
    game.part_offer().parts.iter().map(|&part| game.pack().ship_parts.get_name(part).into()).collect()
}

#[test]
fn every_second_wave_offers_up_to_three_parts_below_their_limit() {
    for wave_sequence in [WaveSequence::StartingAt(0), WaveSequence::Random] {
        let mut game = run_until_part_offer(GameSetup { wave_sequence, ..default() });
        for round in [2, 4, 6, 8] {
            let mut parts = collect_offered_part_names(&game);
            assert_eq!(game.progress().round, round);
            assert!(parts.iter().all(|part| part == "pod" || !collect_part_names(&game, 0).contains(&part.as_str())));
            assert!(round > 2 || parts.len() == 3);
            let selected_part = parts.remove(0);
            let select_intent = Intent { offer_action: Some(OfferAction::Select(0)), ..IDLE_INTENT };
            game.run_until(select_intent, |game| game.progress().is_fighting());
            assert_eq!(collect_part_names(&game, 0).last(), Some(&selected_part.as_str()));
            game.wait_until(|game| game.progress().wave_state == WaveState::SelectingParts);
        }
    }
}

#[test]
fn input_held_since_wave_end_does_not_select_a_part() {
    let mut game = run_until_part_offer(GameSetup::default());
    game.run_ticks(200, Intent { trigger: TriggerState::Held, ..MOVE_RIGHT_INTENT });
    assert_eq!((game.part_offer().selections[0].cursor_index, collect_part_names(&game, 0).len()), (1, 0));

    let mut game = run_until_part_offer(GameSetup::default());
    for intent in [IDLE_INTENT, FIRE_INTENT, IDLE_INTENT, FIRE_INTENT] {
        game.run_ticks(3, intent);
    }
    assert!(collect_part_names(&game, 0).is_empty(), "repeated fire presses must not select a part");
}

#[test]
fn two_players_select_independently_and_next_wave_waits_for_both() {
    let mut game = run_until_part_offer(GameSetup { player_slots: 0..2, ..default() });
    let parts = collect_offered_part_names(&game);
    game.run_idle_ticks(40);
    for intents in [[MOVE_LEFT_INTENT, MOVE_RIGHT_INTENT], [IDLE_INTENT, IDLE_INTENT], [FIRE_INTENT, IDLE_INTENT]] {
        game.tick(Intents(intents));
    }
    game.run_idle_ticks(300);
    assert_eq!(game.progress().wave_state, WaveState::SelectingParts);
    game.tick(Intents([IDLE_INTENT, FIRE_INTENT]));
    assert!(game.wait_until(|game| game.progress().is_fighting()) <= 60);
    assert_eq!(
        [collect_part_names(&game, 0), collect_part_names(&game, 1)],
        [[parts[0].as_str()], [parts[2].as_str()]]
    );
}

#[test]
fn part_can_be_selected_with_keyboard_gamepad_or_mouse() {
    let input_methods: [(usize, fn(&mut TestApp)); 4] = [
        (0, |app| [KeyCode::KeyA, KeyCode::KeyM, KeyCode::Space].into_iter().for_each(|key| app.tap_key(key))),
        (1, |app| app.tap_key(KeyCode::Enter)),
        (2, |app| {
            let gamepad = app.connect_gamepad(None);
            app.tap_gamepad_button(gamepad, GamepadButton::DPadRight);
            app.tap_gamepad_button(gamepad, GamepadButton::South);
        }),
        (0, |app| {
            let positions = (0..400).flat_map(|x| (0..300).map(move |y| Vec2::new(x as f32, y as f32)));
            let card_positions = positions.filter(|&position| find_card_at(position, 3) == Some(0)).collect::<Vec<_>>();
            let card_centre = card_positions.iter().sum::<Vec2>() / card_positions.len() as f32;
            app.move_cursor_in_ui(card_centre);
            app.click_mouse_button(MouseButton::Left);
        }),
    ];
    for (card_index, select_part) in input_methods {
        let (pack_directory, data_directory) = (create_short_wave_pack(), TestDirectory::new());
        let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
        app.wait_until(|app| app.game().part_offer().age_ticks > 40);
        let parts = collect_offered_part_names(app.game());
        select_part(&mut app);
        app.run_frames(2);
        assert_eq!(collect_part_names(app.game(), 0), [parts[card_index].as_str()]);
    }
}
