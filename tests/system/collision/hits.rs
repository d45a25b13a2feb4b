//! Tests of hit detection and of the systems that consume hits.

use std::sync::Arc;

use crate::support::*;
use bevy::{math::DVec2, prelude::*};
use polygon_invaders::{
    collision::{CollisionLayer, CollisionLayers, Hit, PolygonCollider, PolygonColliderPlugin, Pose},
    game::{GameSetup, SpriteFrame, Team},
    geometry::{Placement, Shape},
    pack::Frame,
    rendering::{self, PlayfieldView},
};

const TEST_LAYER: CollisionLayer = CollisionLayer::new(0);

/// Detects hits between 2×2 squares that all collide with each other. Returns the hits, with entities as indices.
fn detect_hits_between_squares(placements: &[Placement]) -> Vec<(usize, usize, f32)> {
    let square = Shape::new([[(-1., -1.), (1., -1.), (1., 1.), (-1., 1.)].map(DVec2::from)]).unwrap();
    let (mut app, collider) = (App::new(), PolygonCollider(Arc::new(square)));
    app.add_plugins(PolygonColliderPlugin::new(Update));
    let spawn_square = |&placement| {
        app.world_mut()
            .spawn((collider.clone(), Pose(placement), CollisionLayers::new(Some(TEST_LAYER), &[TEST_LAYER])))
            .id()
    };
    let entities: Vec<_> = placements.iter().map(spawn_square).collect();
    app.update();
    let find_index = |entity| entities.iter().position(|&candidate| candidate == entity).unwrap();
    let hits = app.world().resource::<Messages<Hit>>().iter_current_update_messages();
    hits.map(|hit| (find_index(hit.source), find_index(hit.target), (hit.time * 100.0).round() / 100.0)).collect()
}

fn create_placement(x: f32, y: f32) -> Placement {
    Placement::at(Vec2::new(x, y))
}

#[test]
fn mutual_overlap_is_reported_as_one_hit() {
    assert_eq!(detect_hits_between_squares(&[create_placement(0.0, 0.0), create_placement(1.0, 0.0)]), [(0, 1, 0.0)]);
}

#[test]
fn hits_are_sorted_by_time_then_spawn_index() {
    let shot = Placement { displacement: Vec2::Y * 20.0, ..create_placement(0.0, 20.0) };
    assert_eq!(
        detect_hits_between_squares(&[
            create_placement(0.0, 12.0),
            create_placement(1.5, 7.0),
            shot,
            create_placement(-1.5, 7.0)
        ]),
        [(1, 2, 0.25), (2, 3, 0.25), (0, 2, 0.5)]
    );
}

#[test]
fn non_finite_placement_does_not_affect_other_pairs() {
    for non_finite_value in [f32::NAN, f32::INFINITY] {
        let invalid_placements = [
            create_placement(non_finite_value, 0.0),
            Placement { displacement: Vec2::splat(non_finite_value), ..create_placement(0.0, 0.0) },
            Placement { rotation_delta: non_finite_value, ..create_placement(0.0, 0.0) },
        ];
        for invalid_placement in invalid_placements {
            assert_eq!(
                detect_hits_between_squares(&[
                    create_placement(0.0, 0.0),
                    invalid_placement,
                    create_placement(1.0, 0.0)
                ]),
                [(0, 2, 0.0)],
                "{invalid_placement:?}"
            );
        }
    }
}

#[test]
fn shot_inside_sprite_concavity_does_not_hit() {
    for (column, is_hit_expected) in [(4.0, true), (5.0, false), (6.0, true)] {
        let mut game = TestGame::with_invulnerable_ship(load_built_in_pack("classic"));
        let crab = game.find_enemies(&["crab"])[5];
        // The shot ends the tick inside the crab's bounding box, in the lower four rows.
        game.spawn_test_shot(
            "cannon",
            Team::Player(0),
            game.get_position(crab) + Vec2::new(column - 7.5, -6.0),
            Vec2::Y * 4.0,
        );
        game.run_idle_ticks(1);
        assert_eq!(game.has_entity(crab), !is_hit_expected);
    }
}

#[test]
fn two_shots_on_one_enemy_score_one_kill_and_later_shot_continues() {
    let mut game = TestGame::with_invulnerable_ship(load_built_in_pack("classic"));
    let imp = game.find_enemies(&["imp"])[5];
    let shots = [-7.0, -8.0].map(|offset_y| {
        game.spawn_test_shot(
            "cannon",
            Team::Player(0),
            game.get_position(imp) + Vec2::new(0.5, offset_y),
            Vec2::Y * 8.0,
        )
    });
    game.run_idle_ticks(1);
    assert_eq!((game.first_player().score, shots.map(|shot| game.has_entity(shot))), (30, [false, true]));
}

#[test]
fn shot_sweeping_two_targets_hits_only_the_nearer() {
    let mut game = TestGame::with_invulnerable_ship(load_built_in_pack("classic"));
    let column = [5, 16].map(|index| game.find_enemies(&["grub"])[index]);
    game.spawn_test_shot("cannon", Team::Player(0), game.get_position(column[0]) - Vec2::Y * 10.0, Vec2::Y * 40.0);
    game.run_idle_ticks(1);
    assert_eq!(column.map(|enemy| game.has_entity(enemy)), [false, true]);
}

#[test]
fn hits_never_reference_despawned_entities() {
    use polygon_invaders::game::TickSystems;
    #[derive(Resource, Default)]
    struct HitCount(usize);
    let assert_hit_entities_exist =
        |mut hits: MessageReader<Hit>, entities: Query<()>, mut hit_count: ResMut<HitCount>| {
            for hit in hits.read() {
                assert!(entities.contains(hit.source) && entities.contains(hit.target));
                hit_count.0 += 1;
            }
        };
    let mut game = TestGame::new(load_built_in_pack("campaign"));
    game.world_mut().init_resource::<HitCount>();
    game.schedule_mut().add_systems(assert_hit_entities_exist.after(TickSystems::Score).before(TickSystems::Despawn));
    game.run_ticks(600, FIRE_INTENT);
    game.inject_hit_on_ship(0);
    assert!(game.world().resource::<HitCount>().0 > 5);
}

#[test]
fn shot_ignores_part_whose_parent_died_in_the_same_tick() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {
            "hull": (sprite: "block", parts: [(enemy: "turret", at: (20, 0))]),
            "turret": (sprite: "block", parts: [(enemy: "block", at: (20, 0))]),
        }"#,
        r#"(at: (100, 200), fade_in: 0, layout: Points([(enemy: "hull")]))"#,
    );
    let mut game = TestGame::new(directory.load_pack());
    game.spawn_test_shot("dot", Team::Player(0), Vec2::new(120.0, 195.0), Vec2::Y * 4.0);
    let later_shot = game.spawn_test_shot("dot", Team::Player(0), Vec2::new(140.0, 193.0), Vec2::Y * 4.0);
    game.run_idle_ticks(1);
    assert_eq!((game.has_entity(later_shot), game.first_player().total_stats.kills), (true, 1));
}

#[test]
fn fully_eroded_shield_is_despawned() {
    let mut game = TestGame::with_invulnerable_ship(load_built_in_pack("classic"));
    let shield = game.find_first_enemy("shield");
    let centre = game.get_position(shield);
    for (x, y) in (-11..=11).flat_map(|x| (-8..=8).map(move |y| (x, y))) {
        game.spawn_test_shot("cannon", Team::Player(0), centre + IVec2::new(x, y).as_vec2(), Vec2::ZERO);
    }
    game.run_idle_ticks(3);
    assert!(!game.has_entity(shield));
}

/// `screens/native_window.rs` checks the same against the pixels of a real window.
#[test]
fn drawn_sprite_pixels_match_collider() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {
            "boss": (sprite: "hook", scale: 2, spin: 50, parts: [(enemy: "arm", at: (9, 3), angle: 30, flip: true)]),
            "arm": (sprite: "hook", frame_seconds: 0.1),
        }"#,
        r#"(fade_in: 0, motion: [Sway(width: 30)], layout: Points([(enemy: "boss"), (enemy: "boss", at: (60, 0), flip: true), (enemy: "arm", at: (-60, 0), flip: true)]))"#,
    );
    directory.write_sprite("hook_strip2", &["####.#...#", "#....#...#", "#..#.##.##", "##......##"]);
    let mut app = TestApp::launch_game(directory.path(), GameSetup::default(), TestDirectory::new().path());
    for _ in 0..6 {
        app.run_frames(7);
        let (layout, time) =
            (app.get_resource::<rendering::WindowLayout>(), app.get_single::<PlayfieldView>().tick_fraction);
        let quads = app.get_resource::<rendering::DrawList>().finished_quads();
        let mut checked_count = 0;
        app.game().for_each_entity::<(&SpriteFrame, &Pose, &PolygonCollider)>(|(sprite_frame, pose, collider)| {
            let placement = pose.interpolate(time);
            let is_matching_quad = |quad: &&rendering::DrawQuad| {
                let is_at_position = quad.centre.distance(layout.field_space.to_window(placement.position)) < 1.0;
                is_at_position && *quad.texture.pixels() == sprite_frame.frame.pixels
            };
            let quad = quads.iter().find(is_matching_quad).expect("no quad draws the entity's frame at its position");
            for (x, y, pixel) in sprite_frame.frame.pixels.enumerate_pixels() {
                let uv = (UVec2::new(x, y).as_vec2() + 0.5) / sprite_frame.frame.size();
                let field_position = layout.field_space.to_local(quad.uv_to_window(uv));
                assert_eq!(
                    collider.contains(placement.to_affine().inverse().transform_point2(field_position).as_dvec2()),
                    Frame::is_solid_pixel(pixel)
                );
            }
            checked_count += 1;
        });
        assert_eq!(checked_count, 6);
    }
}
