//! Tests of beams: damage, reflection, carving, and sweeps that skip no target.

use crate::support::*;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    collision::{Hit, Pose},
    game::{Beam, BodyKind, GameSetup, Intent, Match, PresentationEvent, SpriteFrame, SteerDirection, Team},
    pack::{Frame, MAX_BEAM_REFLECTIONS, MAX_LIVE_BEAMS},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const ENEMY_DEFINITIONS: &str = r#"
    "mirror": (sprite: "bar", surface: Mirror, neutral: true), "armour": (like: "mirror", surface: Armour),
    "tough": (sprite: "block", health: 100), "speck": (sprite: "dot"), "rock": (sprite: "rock", surface: Erodes)"#;

/// Creates a pack in which `gun_ron` defines the ship's gun. The muzzle is at (192, 30).
fn create_ship_beam_pack(gun_ron: &str, points_ron: &str) -> TestDirectory {
    let definitions = format!(r#"enemies: {{{ENEMY_DEFINITIONS}}}, guns: {{"beam": ({gun_ron})}}"#);
    let group = format!("(at: (0, 0), fade_in: 0, layout: Points([{points_ron}]))");
    let pack_directory =
        TestDirectory::with_minimal_pack(&definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {group}"));
    pack_directory
        .replace_in_file("pack.ron", r#"gun: "gun""#, r#"gun: "beam""#)
        .write_sprite("bar", &[&"#".repeat(60)]);
    pack_directory.write_image("sprites/rock.png", &RgbaImage::from_pixel(40, 40, Rgba([255; 4])));
    pack_directory
}

/// Returns the endpoints of each segment of each beam.
fn collect_beam_endpoints(game: &TestGame) -> Vec<Vec<[Vec2; 2]>> {
    let mut endpoints = Vec::new();
    game.for_each_entity::<&Beam>(|beam| {
        let to_endpoints = |segment: &polygon_invaders::geometry::Placement| {
            [-0.5, 0.5].map(|y| segment.to_affine().transform_point2(Vec2::Y * y))
        };
        endpoints.push(beam.segments.iter().map(to_endpoints).collect());
    });
    endpoints
}

fn collect_enemy_health(game: &TestGame, kind: &str) -> Vec<u32> {
    game.find_enemies(&[kind]).into_iter().map(|enemy| game.get_health(enemy)).collect()
}

#[test]
fn beam_damages_soft_enemies_before_armour_ten_times_per_second() {
    let points_ron = r#"(enemy: "tough", at: (192, 80)), (enemy: "tough", at: (192, 120)),
        (enemy: "armour", at: (192, 150.5)), (enemy: "tough", at: (192, 180))"#;
    let mut game = TestGame::new(create_ship_beam_pack("beam: (seconds: 0.5, damage: 3)", points_ron).load_pack());
    game.run_ticks(1, FIRE_INTENT);
    let hits = game.world().resource::<Messages<Hit>>().iter_current_update_messages();
    assert_eq!(hits.filter(|hit| game.world().get::<Beam>(hit.source).is_some()).count(), 3);
    let [start, end] = collect_beam_endpoints(&game)[0][0];
    assert!(start.distance(Vec2::new(192.0, 30.0)) < 0.02 && end.distance(Vec2::new(192.0, 150.0)) < 0.02, "{end}");
    assert_eq!(game.wait_until(|game| collect_beam_endpoints(game).is_empty()), 30);
    assert_eq!(collect_enemy_health(&game, "tough"), [85, 85, 100]);
}

#[test]
fn beam_hits_within_configured_width_and_ignores_edge_contact() {
    let points_ron =
        r#"(enemy: "speck", at: (189.5, 80)), (enemy: "speck", at: (193.9, 90)), (enemy: "speck", at: (194.5, 100))"#;
    let mut game = TestGame::new(create_ship_beam_pack("beam: (width: 4)", points_ron).load_pack());
    game.run_ticks(5, FIRE_INTENT);
    assert_eq!(
        game.find_enemies(&["speck"]).iter().map(|&target| game.get_position(target).y).collect::<Vec<_>>(),
        [80.0, 100.0]
    );
}

#[test]
fn beam_reflects_off_mirrors() {
    let points_ron = r#"(enemy: "mirror", at: (192, 100), angle: 45), (enemy: "mirror", at: (300, 100), angle: 45),
        (enemy: "tough", at: (300, 200)), (enemy: "tough", at: (192, 200))"#;
    let mut game = TestGame::new(create_ship_beam_pack("beam: ()", points_ron).load_pack());
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!(collect_beam_endpoints(&game)[0].len(), 3);
    assert_eq!(collect_enemy_health(&game, "tough"), [100, 99]);
}

#[test]
fn beam_between_two_mirrors_stops_at_max_reflections() {
    let points_ron = r#"(enemy: "mirror", at: (180, 50), angle: 90), (enemy: "mirror", at: (204, 50), angle: 90)"#;
    let mut game = TestGame::new(create_ship_beam_pack("beam: (), angle: 89", points_ron).load_pack());
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!(collect_beam_endpoints(&game)[0].len(), MAX_BEAM_REFLECTIONS + 1);
}

fn collect_carved_pixels(game: &TestGame) -> Vec<UVec2> {
    let pixels = &game.world().get::<SpriteFrame>(game.find_first_enemy("rock")).unwrap().frame.pixels;
    pixels
        .enumerate_pixels()
        .filter(|(.., pixel)| !Frame::is_solid_pixel(pixel))
        .map(|(x, y, _)| UVec2::new(x, y))
        .collect()
}

#[test]
fn beam_carves_its_own_width_and_carves_more_as_shooter_moves() {
    let points_ron = r#"(enemy: "rock", at: (192, 100)), (enemy: "tough", at: (192, 200))"#;
    let mut game = TestGame::new(create_ship_beam_pack("beam: (seconds: 5)", points_ron).load_pack());
    game.run_ticks(10, FIRE_INTENT);
    assert!(
        collect_carved_pixels(&game).len() == 80
            && collect_carved_pixels(&game).iter().all(|pixel| [19, 20].contains(&pixel.x))
    );
    assert_eq!(collect_enemy_health(&game, "tough"), [98]);
    game.run_ticks(4, Intent { steer: SteerDirection::Right, ..FIRE_INTENT });
    assert_eq!((game.ship_position().x, collect_carved_pixels(&game).len()), (202.0, 12 * 40));
}

#[test]
fn carved_pixels_match_area_swept_by_beam() {
    for seed in 0..30 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let [sweep, spin, angle] = [720, 720, 180].map(|max| rng.random_range(-max..max) / (1 + seed as i32 % 4));
        let (width, scale) = (rng.random_range(1.0..5.0f32), rng.random_range(0.6..2.0f32));
        let gun_ron = format!("beam: (sweep: {sweep}, width: {width}), angle: {}", rng.random_range(-5..5));
        let pack_directory =
            create_ship_beam_pack(&gun_ron, &format!(r#"(enemy: "rock", at: (192, 120), angle: {angle})"#));
        let mut game = TestGame::new(
            pack_directory
                .replace_in_file("things.ron", "Erodes", &format!("Erodes, spin: {spin}, scale: {scale}"))
                .load_pack(),
        );
        game.run_ticks(1, FIRE_INTENT);
        let [muzzle, end] = collect_beam_endpoints(&game)[0][0];
        game.run_idle_ticks(1);

        // The minimum distance from the beam's edge to a pixel's centre, sampled in small time steps.
        let pose = *game.world().get::<Pose>(game.find_first_enemy("rock")).unwrap();
        let min_distance_to_beam = |x: u32, y: u32| {
            let distance = |step: u32| {
                let time = step as f32 / 400.0;
                let heading = Rot2::degrees(sweep as f32 / 60.0 * time) * (end - muzzle).normalize();
                let position =
                    pose.interpolate(time).to_affine().transform_point2(Vec2::new(x as f32 - 19.5, 19.5 - y as f32));
                heading.perp_dot(position - muzzle).abs() - width / 2.0
            };
            (0..=400).map(distance).fold(f32::MAX, f32::min) / scale
        };
        let carved_pixels = collect_carved_pixels(&game);
        assert!(!carved_pixels.is_empty());
        for (x, y) in (0..40).flat_map(|x| (0..40).map(move |y| (x, y))) {
            // A pixel's boundary is between 0.5 and 0.71 from its centre.
            let (is_carved, edge_distance) = (carved_pixels.contains(&UVec2::new(x, y)), min_distance_to_beam(x, y));
            assert!(
                if is_carved { edge_distance < 0.85 } else { edge_distance > 0.45 },
                "seed {seed}: pixel ({x}, {y}) is {edge_distance} from the beam's edge"
            );
        }
    }
}

#[test]
fn max_speed_sweep_hits_all_visible_enemies_and_no_occluded_enemies() {
    for seed in 0..10 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let muzzle = Vec2::new(192.0, 30.0);
        let wall_position = Vec2::new(rng.random_range(150..230) as f32, 110.5);
        let target_positions: Vec<_> =
            (0..300).map(|_| Vec2::new(rng.random_range(5.0..370.0), rng.random_range(120.0..240.0))).collect();
        let mut points_ron = format!(r#"(enemy: "armour", at: ({}, {}))"#, wall_position.x, wall_position.y);
        points_ron.extend(
            target_positions
                .iter()
                .map(|position| format!(r#", (enemy: "speck", at: ({}, {}))"#, position.x, position.y)),
        );
        let mut game = TestGame::new(
            create_ship_beam_pack("beam: (sweep: 720, seconds: 0.25, width: 1), angle: -80", &points_ron).load_pack(),
        );
        game.run_ticks(1, FIRE_INTENT);
        game.run_idle_ticks(20);

        let survivor_positions: Vec<_> =
            game.find_enemies(&["speck"]).into_iter().map(|target| game.get_position(target)).collect();
        assert!(survivor_positions.len() > 10 && survivor_positions.len() < 250);
        for target in target_positions {
            // How far inside the wall's end the line from `muzzle` to `target` passes.
            let occlusion_depth = 30.0
                - (muzzle.x + (target.x - muzzle.x) * (wall_position.y - muzzle.y) / (target.y - muzzle.y)
                    - wall_position.x)
                    .abs();
            if occlusion_depth.abs() > 1.5 {
                assert_eq!(
                    survivor_positions.iter().any(|position| position.distance(target) < 0.01),
                    occlusion_depth > 0.0,
                    "seed {seed}: {target}"
                );
            }
        }
    }
}

#[test]
fn beam_reflected_by_rotating_mirror_hits_every_enemy_in_swept_area() {
    let targets_ron: String =
        (0..40).map(|index| format!(r#", (enemy: "speck", at: ({}, {}))"#, 340, 60.0 + 4.3 * index as f32)).collect();
    let pack_directory = create_ship_beam_pack(
        "beam: (seconds: 0.2)",
        &format!(r#"(enemy: "mirror", at: (192, 140), angle: 10){targets_ron}"#),
    );
    let mut game = TestGame::new(
        pack_directory.replace_in_file("things.ron", "surface: Mirror,", "surface: Mirror, spin: 300,").load_pack(),
    );
    game.run_ticks(1, FIRE_INTENT);
    game.run_idle_ticks(15);
    assert_eq!(game.find_enemies(&["speck"]), []);
}

#[test]
fn max_speed_enemy_does_not_tunnel_through_beam() {
    let pack_directory = create_ship_beam_pack("beam: (seconds: 5, width: 1)", r#"(enemy: "tough", at: (20, 240))"#);
    pack_directory.write_file("more.ron", r#"(paths: {"dash": (speed: 4096, steps: [Wait(0.1), Line(300, 0)])})"#);
    let moving_group_ron =
        r#"(at: (30, 100), fade_in: 0, motion: [Follow(path: "dash")], layout: Points([(enemy: "speck")])),"#;
    let mut game = TestGame::new(
        pack_directory
            .replace_in_file("waves/wave.ron", "groups: [", &format!("groups: [{moving_group_ron}"))
            .load_pack(),
    );
    game.run_ticks(20, FIRE_INTENT);
    assert_eq!(game.find_enemies(&["speck"]), []);
}

/// Creates a pack with an enemy above the ship, whose gun is defined by `gun_ron`.
fn create_turret_pack(gun_ron: &str, extra_fields: &str) -> TestDirectory {
    let definitions = format!(
        r#"enemies: {{"turret": (sprite: "block", guns: ["ray"], {extra_fields})}}, guns: {{"ray": (delay: 0, warning: 0, {gun_ron})}}"#
    );
    TestDirectory::with_minimal_pack(
        &definitions,
        &format!(r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: (192, 200), fade_in: 0, layout: Points([(enemy: "turret")]))"#),
    )
}

#[test]
fn enemy_beam_shows_guide_line_before_dealing_damage() {
    let mut game = Match::new(create_turret_pack("beam: (guide: 0.5)", "").load_pack(), GameSetup::default());
    let mut guide_tick_count = 0;
    let impact = loop {
        game.tick(IDLE_INTENT.into());
        let snapshot = game.capture_snapshot();
        if let Some(PresentationEvent::ShipHit(impact)) =
            snapshot.events.iter().find(|event| matches!(event, PresentationEvent::ShipHit(_)))
        {
            break impact.clone();
        }
        for body in snapshot.bodies.iter().filter(|body| matches!(body.kind, BodyKind::Beam { is_active: false, .. })) {
            assert!(body.collider.is_none() && body.placement.scale.y > 190.0);
            guide_tick_count += 1;
        }
        assert!(snapshot.game_tick < 100);
    };
    assert_eq!(guide_tick_count, 30);
    assert_eq!(impact.bodies[1].2.scale.x, 2.0, "the contact replay must show the beam");
    game.tick(IDLE_INTENT.into());
    assert!(
        !game.capture_snapshot().bodies.iter().any(|body| matches!(body.kind, BodyKind::Beam { .. })),
        "no beam may remain after the ship is destroyed"
    );
}

#[test]
fn beam_rotates_with_shooter_unless_aimed_and_despawns_with_shooter() {
    for (aim, expected_degrees) in [("Forward", 30.0), ("Down", 0.0)] {
        let mut game = TestGame::with_invulnerable_ship(
            create_turret_pack(&format!("beam: (), aim: {aim}"), "spin: 60").load_pack(),
        );
        game.wait_until(|game| !collect_beam_endpoints(game).is_empty());
        let [start, end] = collect_beam_endpoints(&game)[0][0];
        game.run_idle_ticks(30);
        let [later_start, later_end] = collect_beam_endpoints(&game)[0][0];
        assert!(
            ((end - start).angle_to(later_end - later_start).to_degrees() - expected_degrees).abs() < 0.01,
            "{aim}"
        );
        game.inject_hits_on_enemies(&[game.find_first_enemy("turret")]);
        game.run_idle_ticks(1);
        assert!(collect_beam_endpoints(&game).is_empty());
    }
}

#[test]
fn gun_cooldown_starts_when_beam_ends() {
    let mut game = TestGame::with_invulnerable_ship(
        create_turret_pack("beam: (guide: 0.5, seconds: 1), every: 0.5", "").load_pack(),
    );
    game.wait_until(|game| !collect_beam_endpoints(game).is_empty());
    assert_eq!(game.wait_until(|game| collect_beam_endpoints(game).is_empty()), 90);
    assert_eq!(game.wait_until(|game| !collect_beam_endpoints(game).is_empty()), 30);
}

#[test]
fn beam_count_per_side_is_limited_to_max_live_beams() {
    let mut game = TestGame::with_invulnerable_ship(
        create_turret_pack("beam: (seconds: 9), count: 8, spread: 5, burst: 20, burst_gap: 0.01", "").load_pack(),
    );
    game.run_idle_ticks(40);
    assert_eq!(collect_beam_endpoints(&game).len(), MAX_LIVE_BEAMS);
}

#[test]
fn beam_destroys_opposing_fragile_shots() {
    let pack_directory = create_ship_beam_pack("beam: ()", r#"(enemy: "tough", at: (20, 240))"#);
    let mut game = TestGame::new(
        pack_directory.write_file("more.ron", r#"(shots: {"spore": (sprite: "dot", fragile: true)})"#).load_pack(),
    );
    for kind in ["spore", "dot"] {
        game.spawn_test_shot(kind, Team::Hostile, Vec2::new(180.0, 100.0), Vec2::X * 5.0);
    }
    game.run_ticks(6, FIRE_INTENT);
    assert_eq!([game.collect_shot_states("spore").len(), game.collect_shot_states("dot").len()], [0, 1]);
}

#[test]
fn bank_is_awarded_for_the_segment_that_hit_wherever_the_sweep_ends() {
    // The beam turns 12 degrees in a tick. It passes each speck in the middle of its first sweep.
    for (points_ron, expected_count) in [
        (r#"(enemy: "speck", at: (186, 130)), (enemy: "mirror", at: (140, 200))"#, 0),
        (r#"(enemy: "speck", at: (172, 32)), (enemy: "mirror", at: (205, 200))"#, 1),
    ] {
        let mut game =
            TestGame::new(create_ship_beam_pack("beam: (sweep: 720, seconds: 0.04)", points_ron).load_pack());
        game.run_ticks(2, FIRE_INTENT);
        let stats = game.first_player().total_stats;
        assert_eq!((stats.kills, stats.feats.bank), (1, expected_count), "{points_ron}");
    }
}
