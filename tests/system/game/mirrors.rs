//! Tests of shot reflection, which is as exact as hit detection.

use std::f32::consts::TAU;

use crate::support::{FIRE_INTENT, TestDirectory, TestGame, WAVE_CLEAR_BLOCKER_GROUP};
use bevy::prelude::*;
use geo::{Contains, Point, Polygon};
use polygon_invaders::{
    collision::{PolygonCollider, Pose},
    game::{EffectKind, Enemy, Shot, Team, compute_heading_rotation},
    geometry::{Placement, contact},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const ARENA_CENTRE: Vec2 = Vec2::new(192.0, 140.0);

/// Creates a pack with an 80×2 mirror `wall`, and the shots `dot`, `shot`, `long`, `arrow` and `seeker`.
fn create_mirror_pack(enemies_ron: &str, groups_ron: &str) -> TestDirectory {
    let definitions = format!(
        r#"enemies: {{"wall": (sprite: "wall", surface: Mirror, neutral: true), {enemies_ron}}},
        shots: {{
            "long": (sprite: "long"),
            "arrow": (sprite: "arrow", frame_seconds: 0.05),
            "seeker": (sprite: "long", homing: 500),
            "glass": (sprite: "block", fragile: true),
        }}"#
    );
    let pack_directory =
        TestDirectory::with_minimal_pack(&definitions, &format!("{groups_ron}, {WAVE_CLEAR_BLOCKER_GROUP}"));
    pack_directory.write_sprite("wall", &[&"#".repeat(80)[..]; 2]).write_sprite("long", &["#"; 14]);
    pack_directory.write_sprite("arrow_strip2", &[".#..#.", "######", ".#.###", ".#..#.", "#.#.#."]);
    pack_directory
}

fn format_static_group(points_ron: &str) -> String {
    format!("(at: ({}, {}), fade_in: 0, layout: Points([{points_ron}]))", ARENA_CENTRE.x, ARENA_CENTRE.y)
}

fn get_shot_velocity(game: &TestGame, shot: Entity) -> Vec2 {
    game.world().get::<Shot>(shot).expect("`shot` is despawned").velocity
}

#[test]
fn shot_travels_remainder_of_tick_after_each_bounce() {
    let pack = create_mirror_pack(
        "",
        &format_static_group(r#"(enemy: "wall", at: (0, 11.5)), (enemy: "wall", at: (0, -11.5))"#),
    )
    .load_pack();
    // The dot's centre is 10 pixels from contact on each side. It moves 10 up, 20 down, 20 up and 5 down.
    let mut game = TestGame::with_invulnerable_ship(pack);
    let shot = game.spawn_test_shot("dot", Team::Player(0), ARENA_CENTRE, Vec2::new(0.0, 55.0));
    game.run_idle_ticks(1);
    assert!(game.get_position(shot).distance(ARENA_CENTRE + Vec2::Y * 5.0) < 0.02, "{}", game.get_position(shot));
    assert_eq!(get_shot_velocity(&game, shot), Vec2::new(0.0, -55.0));
    assert!(game.has_emitted_effect(EffectKind::ShotReflected));
}

#[test]
fn shot_hits_enemy_on_reflected_path_and_not_enemy_behind_mirror() {
    let points_ron = r#"(enemy: "wall", angle: 45), (enemy: "block", at: (0, 20)), (enemy: "anchor", at: (25, -3.5))"#;
    let mut game =
        TestGame::with_invulnerable_ship(create_mirror_pack("", &format_static_group(points_ron)).load_pack());
    let (enemy_behind_mirror, enemy_on_reflected_path) =
        (game.find_first_enemy("block"), game.find_first_enemy("anchor"));
    game.spawn_test_shot("shot", Team::Player(0), ARENA_CENTRE - Vec2::Y * 20.0, Vec2::Y * 60.0);
    game.run_idle_ticks(1);
    assert!(game.has_entity(enemy_behind_mirror));
    assert_eq!(game.get_health(enemy_on_reflected_path), 9999);
}

#[test]
fn fragile_shot_collides_at_its_post_bounce_position() {
    for (height, expects_collision) in [(-30.0, true), (20.0, false)] {
        let mut game = TestGame::with_invulnerable_ship(
            create_mirror_pack("", &format_static_group(r#"(enemy: "wall")"#)).load_pack(),
        );
        game.spawn_test_shot("glass", Team::Hostile, ARENA_CENTRE - Vec2::Y * 15.0, Vec2::Y * 40.0);
        game.spawn_test_shot("dot", Team::Player(0), ARENA_CENTRE + Vec2::Y * height, Vec2::ZERO);
        game.run_idle_ticks(1);
        assert_eq!(game.has_emitted_effect(EffectKind::ShotsCollided), expects_collision);
    }
}

#[test]
fn concave_mirror_corner_reverses_shot_direction() {
    let corner_points_ron = r#"(enemy: "wall", at: (-28, 0), angle: 45), (enemy: "wall", at: (28, 0), angle: -45)"#;
    let pack = create_mirror_pack("", &format_static_group(corner_points_ron)).load_pack();
    for (kind, offset_x, speed) in [("dot", 0.0, 3.0), ("shot", 3.0, 6.0), ("dot", 0.25, 68.0), ("long", -12.0, 6.0)] {
        let mut game = TestGame::with_invulnerable_ship(pack.clone());
        let shot =
            game.spawn_test_shot(kind, Team::Player(0), ARENA_CENTRE + Vec2::new(offset_x, -20.0), Vec2::Y * speed);
        game.wait_until(|game| get_shot_velocity(game, shot).y < -0.99 * speed);
        assert!(game.get_position(shot).y < ARENA_CENTRE.y + 28.0, "{kind}");
    }
}

#[test]
fn long_shot_reverses_in_narrow_mirror_channel() {
    let channel_points_ron = r#"(enemy: "wall", at: (0, 41)), (enemy: "wall", at: (-1.5, 0), angle: 90), (enemy: "wall", at: (1.5, 0), angle: 90)"#;
    let mut game =
        TestGame::with_invulnerable_ship(create_mirror_pack("", &format_static_group(channel_points_ron)).load_pack());
    let shot = game.spawn_test_shot("long", Team::Player(0), ARENA_CENTRE, Vec2::Y * 4.0);
    game.run_idle_ticks(30);
    assert!(game.get_position(shot).distance(ARENA_CENTRE - Vec2::Y * 54.0) < 0.1, "{}", game.get_position(shot));
}

#[test]
fn moving_mirror_accelerates_slower_shot() {
    let moving_group_ron = format!(
        r#"(at: ({}, {}), fade_in: 0, layout: Points([(enemy: "wall")]), motion: [Sway(height: 60, seconds: 1)])"#,
        ARENA_CENTRE.x, ARENA_CENTRE.y
    );
    let mut game = TestGame::with_invulnerable_ship(create_mirror_pack("", &moving_group_ron).load_pack());
    let wall = game.find_first_enemy("wall");
    let shot = game.spawn_test_shot("shot", Team::Player(0), ARENA_CENTRE + Vec2::Y * 30.0, Vec2::new(0.1, 0.1));
    for _ in 0..12 {
        game.run_idle_ticks(1);
        assert!(game.get_position(shot).y > game.get_position(wall).y);
    }
    assert!(get_shot_velocity(&game, shot).y > 5.0);
}

#[test]
fn shot_spawned_inside_mirror_is_destroyed() {
    let muzzle_overlap_group_ron = r#"(at: (192, 32), fade_in: 0, layout: Points([(enemy: "wall")]))"#;
    let mut game = TestGame::with_invulnerable_ship(create_mirror_pack("", muzzle_overlap_group_ron).load_pack());
    game.run_ticks(1, FIRE_INTENT);
    assert_eq!((game.wave_stats().ended_shot_count, game.collect_shot_states("shot").len()), (1, 0));
}

#[test]
fn angled_shots_from_mirror_enemy_do_not_bounce_off_shooter() {
    let pack_directory = create_mirror_pack(
        r#""turret": (sprite: "block", surface: Mirror, neutral: true, guns: ["fan"])"#,
        &format_static_group(r#"(enemy: "turret")"#),
    );
    pack_directory
        .write_file("fan.ron", r#"(guns: {"fan": (shot: "shot", delay: 0, warning: 0, count: 3, spread: 40)})"#);
    let mut game = TestGame::with_invulnerable_ship(pack_directory.load_pack());
    game.run_idle_ticks(5);
    assert_eq!(game.collect_shot_states("shot").iter().filter(|(_, velocity)| velocity.y < -3.0).count(), 3);
}

#[test]
fn shot_between_converging_mirrors_is_destroyed() {
    let format_moving_mirror = |y: f32, height: f32| {
        format!(r#"(at: (192, {y}), fade_in: 0, layout: Points([(enemy: "wall")]), motion: [Sway(height: {height})])"#)
    };
    let mut game = TestGame::with_invulnerable_ship(
        create_mirror_pack("", &[format_moving_mirror(130.0, 20.0), format_moving_mirror(150.0, -20.0)].join(","))
            .load_pack(),
    );
    let shot = game.spawn_test_shot("dot", Team::Player(0), ARENA_CENTRE, Vec2::Y);
    game.wait_until(|game| {
        assert!(!game.has_entity(shot) || (game.get_position(shot).y - ARENA_CENTRE.y).abs() < 10.0);
        !game.has_entity(shot)
    });
    assert!(game.find_enemies(&["wall"]).iter().all(|&wall| (game.get_position(wall).y - ARENA_CENTRE.y).abs() < 2.0));
}

/// A closed polygon of mirrors around the origin of the enemy `room`.
struct MirrorEnclosure {
    file_tree: TestDirectory,
    /// The vertices of the walls' centreline.
    wall_centreline: Vec<Vec2>,
}

impl MirrorEnclosure {
    fn generate_random(rng: &mut Pcg32) -> Self {
        let mut choose = |choices: &[f32]| choices[rng.random_range(0..choices.len())];
        let (spin, sway, thickness) =
            (choose(&[0.0, 0.0, 40.0, -200.0]), choose(&[0.0, 0.0, 10.0, 40.0]), choose(&[1.0, 2.0, 5.0]));
        let vertex_count = rng.random_range(5..12);
        let generate_vertex = |vertex_index| {
            let angle = TAU * (vertex_index as f32 + rng.random_range(0.0..0.5)) / vertex_count as f32;
            Vec2::from_angle(angle) * rng.random_range(35.0..75.0)
        };
        let wall_centreline: Vec<_> = (0..vertex_count).map(generate_vertex).collect();
        let iter_edges = || wall_centreline.iter().copied().zip(wall_centreline.iter().copied().cycle().skip(1));

        // The enclosure is either one sprite with stepped edges, or is built from enemy parts.
        let is_single_sprite = rng.random_bool(0.4);
        let mut parts_ron = String::new();
        for (start, end) in iter_edges().filter(|_| !is_single_sprite) {
            let (direction, length) = (end - start).normalize_and_length();
            // Parts of 8 pixels are placed end to end, and overlap at the vertices.
            for part_index in 0..=(length / 8.0).ceil() as u32 {
                let position = start + direction * 8.0 * part_index as f32;
                let angle = direction.to_angle().to_degrees();
                parts_ron += &format!(r#"(enemy: "plank", at: ({}, {}), angle: {angle}),"#, position.x, position.y);
            }
        }
        let enemies_ron = format!(
            r#""plank": (sprite: "plank", surface: Mirror, neutral: true),
            "room": (sprite: "room", surface: Mirror, neutral: true, spin: {spin}, parts: [{parts_ron}])"#
        );
        let group = format!(
            r#"(at: ({}, {}), fade_in: 0, layout: Points([(enemy: "room")]), motion: [Sway(width: {sway}, height: {}, seconds: 1)])"#,
            ARENA_CENTRE.x,
            ARENA_CENTRE.y,
            sway / 4.0
        );
        let pack_directory = create_mirror_pack(&enemies_ron, &group);
        pack_directory.write_sprite("plank", &vec!["########"; thickness as usize]);
        let is_wall = |position: Vec2| {
            let distance = |(start, end): (Vec2, Vec2)| {
                position.distance(
                    start
                        .lerp(end, ((position - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0)),
                )
            };
            if is_single_sprite {
                iter_edges().any(|edge| distance(edge) < 0.6 + thickness / 2.0)
            } else {
                position == Vec2::splat(79.5)
            }
        };
        let alpha = |x: u32, y: u32| if is_wall(Vec2::new(x as f32 - 79.5, 79.5 - y as f32)) { 255 } else { 0 };
        pack_directory.write_image(
            "sprites/room.png",
            &image::RgbaImage::from_fn(160, 160, |x, y| [255, 255, 255, alpha(x, y)].into()),
        );
        Self { file_tree: pack_directory, wall_centreline }
    }
}

/// The environment variable `MIRROR_ROOMS` sets the number of enclosures.
#[test]
fn shots_never_escape_or_penetrate_closed_mirror_enclosure() {
    const SHOTS_PER_ENCLOSURE: usize = 20;
    let enclosure_count = std::env::var("MIRROR_ROOMS").map_or(40, |enclosure_count| enclosure_count.parse().unwrap());
    let (mut survivor_count, mut slow_count, mut aligned_count) = (0, 0, 0);
    for seed in 0..enclosure_count {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let MirrorEnclosure { file_tree: pack_directory, wall_centreline } = MirrorEnclosure::generate_random(rng);
        let interior_polygon =
            Polygon::new(wall_centreline.iter().map(|vertex| (vertex.x, vertex.y)).collect(), vec![]);
        let mut game = TestGame::with_invulnerable_ship(pack_directory.load_pack());
        let enclosure = game.find_first_enemy("room");
        let mut shots = Vec::new();
        for kind in ["dot", "shot", "long", "arrow", "seeker"].into_iter().cycle().take(SHOTS_PER_ENCLOSURE) {
            let speed = [0.3, 2.0, 7.0, 68.0][rng.random_range(0..4)];
            let velocity = Vec2::from_angle(rng.random_range(0.0..TAU)) * speed;
            let team = [Team::Hostile, Team::Player(0)][rng.random_range(0..2)];
            shots.push((game.spawn_test_shot(kind, team, game.get_position(enclosure), velocity), speed));
        }

        for tick in 0..150 {
            game.run_idle_ticks(1);
            let to_static_placement =
                |pose: &Pose| Placement { displacement: Vec2::ZERO, rotation_delta: 0.0, ..pose.0 };
            let world_to_enclosure = game.world().get::<Pose>(enclosure).unwrap().to_affine().inverse();
            let mut walls = Vec::new();
            game.for_each_entity::<(&Enemy, &PolygonCollider, &Pose)>(|(enemy, collider, pose)| {
                walls.extend(
                    (game.pack().enemies.get_name(enemy.kind) != "anchor")
                        .then_some((collider, to_static_placement(pose))),
                );
            });
            game.for_each_entity::<(&Shot, &PolygonCollider, &Pose)>(|(_, collider, pose)| {
                let local_position = world_to_enclosure.transform_point2(pose.position);
                assert!(
                    interior_polygon.contains(&Point::new(local_position.x, local_position.y)),
                    "seed {seed}, tick {tick}: a shot escaped to {local_position}"
                );
                // A rotating sweep has a tolerance of 1/16 pixel, so some offset of that length must clear the walls.
                let is_clear_of_walls = |direction_index: u32| {
                    let position = pose.position
                        + Vec2::from_angle(TAU * direction_index as f32 / 16.0) / 16.0 * direction_index.min(1) as f32;
                    let probe_placement = Placement { position, ..to_static_placement(pose) };
                    walls
                        .iter()
                        .all(|(wall, placement)| contact((collider, &probe_placement), (wall, placement)).is_none())
                };
                assert!(
                    (0..=16).any(is_clear_of_walls),
                    "seed {seed}, tick {tick}: a shot overlaps a wall at {local_position}"
                );
            });
        }
        for (shot, speed) in shots.into_iter().filter(|&(shot, _)| game.has_entity(shot)) {
            let velocity = get_shot_velocity(&game, shot);
            assert!(velocity.length() > 0.999 * speed, "seed {seed}: a shot slowed from {speed} to {velocity}");
            survivor_count += 1;
            // Skip fast shots: they bounce so often that their rotation often lags their velocity.
            if velocity.length() < 2.5 {
                slow_count += 1;
                aligned_count +=
                    usize::from(game.world().get::<Pose>(shot).unwrap().rotation == compute_heading_rotation(velocity));
            }
        }
    }
    // Destroying every shot would also pass the checks above. Only a shot that is stuck in a corner may be destroyed.
    let fired_count = enclosure_count as usize * SHOTS_PER_ENCLOSURE;
    println!(
        "{survivor_count} of {fired_count} shots survived; {aligned_count} of {slow_count} slow shots are aligned with their velocity"
    );
    assert!(survivor_count * 100 >= fired_count * 99 && aligned_count * 100 >= slow_count * 90);
}
