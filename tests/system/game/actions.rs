//! Tests of events and their actions.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::game::{Settled, Shard, SpriteFrame, Team};

#[test]
fn hit_runs_its_actions_once_per_tick_and_a_signal_starts_a_group() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"bell": (sprite: "block", surface: Armour, on_hit: [Signal("rung"), "ring"])}, guns: {"ring": (shot: "dot")}"#,
        &(format_group("bell", 100, 150)
            + r#"(start: Signal("rung"), optional: true, layout: Points([(enemy: "block")]))"#),
    );
    game.run_idle_ticks(60);
    assert!(game.find_enemies(&["block"]).is_empty());
    game.inject_hits_on_enemies(&[game.find_first_enemy("bell"); 3]);
    game.run_idle_ticks(1);
    assert_eq!((game.collect_shot_states("dot").len(), game.find_enemies(&["block"]).len()), (1, 1));
}

#[test]
fn attach_adds_its_part_only_while_the_previous_one_is_gone() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"hydra": (sprite: "block", health: 99, on_hit: [Attach(enemy: "block", at: (20, 0))])}"#,
        &format_group("hydra", 100, 150),
    );
    let hydra = game.find_first_enemy("hydra");
    for _ in 0..2 {
        (0..3).for_each(|_| game.inject_hits_on_enemies(&[hydra]));
        let parts = game.find_enemies(&["block"]);
        assert_eq!(parts.iter().map(|&part| game.get_position(part)).collect::<Vec<_>>(), [Vec2::new(120.0, 150.0)]);
        game.inject_hits_on_enemies(&parts);
        assert!(game.find_enemies(&["block"]).is_empty());
    }
}

#[test]
fn only_the_enemy_that_destroys_the_ship_runs_on_ship_lost() {
    for attack in [r#"shot: "shot""#, "beam: ()", r#"shot: "shell""#] {
        let mut game = TestGame::from_ron(
            &format!(
                r#"enemies: {{"captor": (sprite: "dot", guns: ["down"], on_ship_lost: [Attach(enemy: "block", at: (0, 9), joint: Pull(60))])}},
                guns: {{"down": ({attack}), "burst": (shot: "shot")}},
                shots: {{"shell": (sprite: "dot", seconds: 0.1, on_end: ["burst"])}}"#
            ),
            &(format_group("captor", 192, 100) + &format_group("captor", 50, 100)),
        );
        game.wait_until(|game| game.first_player().ship.is_none());
        let captives = game.find_enemies(&["block"]);
        assert_eq!((captives.len(), game.get_position(captives[0])), (1, Vec2::new(192.0, 26.0)), "{attack}");
        game.run_idle_ticks(40);
        assert!(game.get_position(captives[0]).distance(Vec2::new(192.0, 66.0)) < 0.01);
    }
}

#[test]
fn give_respects_the_limit_of_the_part_and_lose_ship_respects_a_shield() {
    let definitions = r#"enemies: {"gift": (sprite: "dot", on_death: [Give("wing")]), "trap": (sprite: "dot", on_death: [LoseShip])},
        ship_parts: {"wing": (sprite: "block", most: 2)}"#;
    let groups = [("gift", 10), ("gift", 20), ("gift", 30), ("trap", 40), ("trap", 50)]
        .map(|(name, x)| format_group(name, x, 150));
    let mut game = TestGame::from_ron(definitions, &groups.concat());
    game.inject_hits_on_enemies(&game.find_enemies(&["gift"]));
    assert_eq!(game.first_player().loadout.len(), 2);
    for (is_invulnerable, expected_deaths) in [(true, 0), (false, 1)] {
        game.set_invulnerable(is_invulnerable);
        game.inject_hits_on_enemies(&[game.find_first_enemy("trap")]);
        game.run_idle_ticks(1);
        assert_eq!(game.first_player().total_stats.deaths, expected_deaths);
    }
}

fn collect_settled_pieces(game: &TestGame) -> Vec<(Entity, f32)> {
    let mut pieces = Vec::new();
    game.for_each_entity::<(Entity, &Settled, &SpriteFrame)>(|(entity, _, sprite)| {
        pieces.push((entity, sprite.frame.shape.area()))
    });
    pieces
}

fn create_slab_game(fields: &str, groups_ron: &str) -> TestGame {
    let directory = TestDirectory::with_minimal_pack(
        &format!(
            r#"enemies: {{"slab": (sprite: "slab", surface: Erodes, breakable: true, anchor: (-8, 0), {fields}),
                "peg": (sprite: "block", surface: Armour)}}, shots: {{"knife": (sprite: "dot", burst: (sprite: "dot"))}}"#
        ),
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"),
    );
    directory.write_sprite("slab", &["####......##########", "####################", "####......##########"]);
    let mut game = TestGame::new(directory.load_pack());
    for slab in game.find_enemies(&["slab"]) {
        game.spawn_test_shot("knife", Team::Player(0), game.get_position(slab) - Vec2::new(2.5, 0.1), Vec2::Y * 0.01);
    }
    game
}

#[test]
fn cut_pieces_settle_whole_on_scenery_on_each_other_and_on_the_bottom() {
    let groups = [("slab", 100, 200), ("slab", 100, 150), ("peg", 105, 80), ("slab", 300, 100)];
    let mut game = create_slab_game(
        "on_land: [Settle], shards: (tumble: 0)",
        &groups.map(|(name, x, y)| format_group(name, x, y)).concat(),
    );
    game.run_idle_ticks(300);
    let pieces = collect_settled_pieces(&game);
    let mut heights: Vec<_> =
        pieces.iter().map(|&(piece, _)| (game.get_position(piece).y * 10.0).round() / 10.0).collect();
    heights.sort_by(f32::total_cmp);
    assert_eq!(heights, [1.5, 85.5, 88.5]);
    assert!(pieces.iter().all(|(_, area)| area.round() == 32.0), "{pieces:?}");

    game.spawn_test_shot("knife", Team::Hostile, Vec2::new(105.0, 120.0), Vec2::NEG_Y * 4.0);
    game.run_idle_ticks(10);
    assert!(game.collect_shot_states("knife").is_empty(), "a settled piece must stop an enemy's shot");
}

#[test]
fn shards_fall_with_the_gravity_and_the_fall_speed_of_their_enemy() {
    for (physics, expected_drop) in [("gravity: 360", 21.0), ("gravity: 3600, fall_speed: 60", 20.0)] {
        let mut game = create_slab_game(&format!("shards: ({physics})"), &format_group("slab", 100, 200));
        game.run_idle_ticks(21);
        let mut shards = Vec::new();
        game.for_each_entity::<(Entity, &Shard)>(|(entity, _)| shards.push(entity));
        assert!((200.0 - game.get_position(shards[0]).y - expected_drop).abs() < 0.01, "{physics}");
    }
}

#[test]
fn wave_replaces_the_ship_only_while_it_lasts() {
    let directory =
        TestDirectory::with_minimal_pack(r#"guns: {"other": (shot: "dot")}"#, &format_group("block", 20, 200));
    directory.write_file("waves/second.ron", directory.read_file("waves/wave.ron"));
    directory.replace_in_file("pack.ron", r#"["wave"]"#, r#"["wave", "second"]"#);
    directory.replace_in_file(
        "waves/wave.ron",
        "groups:",
        r#"ship: (gun: "other", sprites: ["dot"], speed: 60), groups:"#,
    );
    let mut game = TestGame::new(directory.load_pack());
    for (round, shot, width, speed) in [(1, "dot", 1.0, 1.0), (2, "shot", 8.0, 2.5)] {
        game.wait_until(|game| game.progress().round == round && game.progress().wave_age_ticks > 0);
        let start_x = game.ship_position().x;
        game.run_ticks(1, MOVE_RIGHT_INTENT);
        game.run_ticks(1, FIRE_INTENT);
        let frame = &game.world().get::<SpriteFrame>(game.first_player().ship.unwrap()).unwrap().frame;
        assert_eq!(
            (game.collect_shot_states(shot).len(), frame.size().x, game.ship_position().x - start_x),
            (1, width, speed)
        );
        game.inject_hits_on_enemies(&[game.find_first_enemy("block")]);
    }
}

#[test]
fn fallen_part_lands_once_and_settles_on_its_lowest_pixel_as_neutral_scenery() {
    let mut game = TestGame::from_ron(
        r#"enemies: {"base": (sprite: "dot", parts: [(enemy: "turret", at: (0, -20), on_parent_death: Fall)]),
            "turret": (sprite: "block", scale: 2, surface: Armour, guns: ["sting"], on_land: [Settle, Give("wing")])},
        guns: {"sting": (shot: "shot", delay: 1, every: 0.1)}, ship_parts: {"wing": (sprite: "dot", most: 9)}"#,
        &format_group("base", 100, 100),
    );
    game.inject_hits_on_enemies(&[game.find_first_enemy("base")]);
    game.run_idle_ticks(200);
    assert!(game.get_position(game.find_first_enemy("turret")).distance(Vec2::new(100.0, 8.0)) < 0.02);
    game.spawn_test_shot("dot", Team::Hostile, Vec2::new(100.0, 20.0), Vec2::NEG_Y * 2.0);
    game.run_idle_ticks(4);
    assert_eq!((game.count_shots_in_flight(), game.first_player().loadout.len()), (0, 1));
}
