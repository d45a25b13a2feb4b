//! Tests of shards: regions that are cut off an enemy, fall, and deal damage.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;
use bevy::{math::FloatOrd, prelude::*};
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    collision::{PolygonCollider, Pose},
    game::{EffectKind, GameSetup, Shard, SpriteFrame, Team},
    pack::{Frame, MAX_SHARDS},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// A 4×4 anchored region on the left, a one-pixel bridge, and a 10×6 region of 60 pixels.
const BREAKABLE_SPRITE_ROWS: [&str; 6] = [
    "..........##########",
    "####......##########",
    "####################",
    "####......##########",
    "####......##########",
    "..........##########",
];
/// The field position at which carving severs the bridge, when the enemy `ledge` is at (100, 200).
const CUT_POSITION: Vec2 = Vec2::new(97.5, 200.5);
const CARVING_SHOT_DEFINITIONS: &str =
    r#"shots: {"knife": (sprite: "dot", burst: (sprite: "dot")), "axe": (sprite: "dot", burst: (sprite: "axe"))}"#;

fn create_breakable_pack(extra_fields: &str, enemies_ron: &str, groups_ron: &str) -> TestDirectory {
    let definitions = format!(
        r#"enemies: {{
            "ledge": (sprite: "ledge", surface: Erodes, breakable: true, anchor: (-8, 0), {extra_fields}),
            {enemies_ron}
        }},
        guns: {{"spit": (shot: "dot", every: 0.1, warning: 0, angle: 180)}},
        {CARVING_SHOT_DEFINITIONS}"#
    );
    let breakable_group_ron = r#"(at: (100, 200), fade_in: 0, layout: Points([(enemy: "ledge")]))"#;
    let pack_directory = TestDirectory::with_minimal_pack(
        &definitions,
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {breakable_group_ron}, {groups_ron}"),
    );
    pack_directory.write_sprite("ledge", &BREAKABLE_SPRITE_ROWS).write_sprite("axe", &["#"; 15]);
    pack_directory
}

fn format_group_below_shard(enemy: &str, y: u32) -> String {
    format!(r#"(at: (105, {y}), fade_in: 0, layout: Points([(enemy: "{enemy}")])),"#)
}

fn carve_pixel_at(game: &mut TestGame, team: Team, position: Vec2) {
    game.spawn_test_shot("knife", team, position - Vec2::Y * 0.1, Vec2::Y * 0.01);
    game.run_idle_ticks(1);
}

fn collect_shards(game: &TestGame) -> Vec<Entity> {
    let mut shards = Vec::new();
    game.for_each_entity::<(Entity, &Shard)>(|(entity, _)| shards.push(entity));
    shards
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

#[test]
fn anchored_region_stays_and_detached_region_falls_out_of_field() {
    let mut game = TestGame::new(create_breakable_pack("", "", "").load_pack());
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    let [shard] = collect_shards(&game)[..] else { panic!("expected exactly one shard") };
    assert!(game.has_emitted_effect(EffectKind::ShardSevered));
    assert_eq!((count_solid_pixels(&game, game.find_first_enemy("ledge")), count_solid_pixels(&game, shard)), (19, 62));

    game.run_idle_ticks(60);
    let pose = game.world().get::<Pose>(shard).unwrap();
    assert!(
        pose.position.y < 160.0 && pose.rotation.as_degrees() < -10.0,
        "the shard must fall and rotate away from the anchor: {pose:?}"
    );
    game.wait_until(|game| !game.has_entity(shard));
    assert_eq!((game.first_player().score, game.first_player().lives), (0, 3));
}

#[test]
fn disconnected_region_stays_attached_when_not_breakable() {
    let pack_directory = create_breakable_pack("", "", "");
    let mut game = TestGame::new(
        pack_directory.replace_in_file("things.ron", "breakable: true, anchor: (-8, 0),", "").load_pack(),
    );
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    assert_eq!((collect_shards(&game).len(), count_solid_pixels(&game, game.find_first_enemy("ledge"))), (0, 81));
}

#[test]
fn shard_damage_scales_with_area_and_scores_for_cutting_player() {
    let enemies_ron = r#""weak": (sprite: "block", health: 4, score: 70), "tough": (sprite: "block", health: 9)"#;
    let groups_ron = [
        format_group_below_shard("weak", 170),
        format_group_below_shard("weak", 150),
        format_group_below_shard("tough", 120),
        format_group_below_shard("weak", 90),
    ];
    let mut game = TestGame::with_setup(
        create_breakable_pack("", enemies_ron, &groups_ron.concat()).load_pack(),
        GameSetup { player_slots: 0..2, ..default() },
    );
    carve_pixel_at(&mut game, Team::Player(1), CUT_POSITION);
    game.wait_until(|game| collect_shards(game).is_empty());
    assert_eq!(game.get_health(game.find_first_enemy("tough")), 5, "a shard of 62 pixels must deal 4 damage, once");
    assert_eq!(game.find_enemies(&["weak"]).len(), 1, "a shard must shatter on an enemy that survives it");
    assert_eq!([0, 1].map(|player| game.players()[player].score), [0, 140]);
}

#[test]
fn shard_is_blocked_by_armour_mirror_and_eroding_surfaces() {
    for surface in ["Armour", "Mirror", "Erodes"] {
        let wall_ron = format!(r#""wall": (sprite: "block", scale: 3, surface: {surface})"#);
        let mut game = TestGame::new(
            create_breakable_pack(
                "",
                &wall_ron,
                &(format_group_below_shard("wall", 150) + &format_group_below_shard("block", 100)),
            )
            .load_pack(),
        );
        carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
        game.wait_until(|game| collect_shards(game).is_empty());
        assert_eq!(game.find_enemies(&["block"]).len(), 1, "{surface}");
        assert_eq!(count_solid_pixels(&game, game.find_first_enemy("wall")) < 64, surface == "Erodes");
    }
}

#[test]
fn shard_destroys_ship_and_despawns_on_ground_contact() {
    let pack_directory = create_breakable_pack("", "", "");
    let mut game = TestGame::new(
        pack_directory
            .add_manifest_fields("field: (ground: 10)")
            .replace_in_file("pack.ron", "ship: (", "ship: (start: 105, ")
            .load_pack(),
    );
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    let shard = collect_shards(&game)[0];
    game.wait_until(|game| game.first_player().lives == 2);
    assert!(game.get_position(shard).y > 26.0);
    assert!(game.wait_until(|game| !game.has_entity(shard)) < 15);
}

#[test]
fn shard_can_be_split_into_smaller_shards() {
    let mut game = TestGame::new(create_breakable_pack("", "", "").load_pack());
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    game.spawn_test_shot("axe", Team::Player(0), Vec2::new(105.5, 200.0), Vec2::Y * 0.01);
    game.run_idle_ticks(1);
    let mut areas: Vec<_> = collect_shards(&game).into_iter().map(|shard| count_solid_pixels(&game, shard)).collect();
    areas.sort();
    assert_eq!(areas, [24, 32]);
}

#[test]
fn enemy_parts_are_reparented_to_the_region_they_are_attached_to() {
    let parts_ron = r#"boss: "L", parts: [(enemy: "turret", at: (6, 1)), (enemy: "lamp", at: (-8, 0))],
        phases: [(until: Destroyed("turret")), ()]"#;
    let enemies_ron = r#""turret": (sprite: "dot", health: 99, score: 500, guns: ["spit"]), "lamp": (sprite: "dot")"#;
    let mut game = TestGame::new(create_breakable_pack(parts_ron, enemies_ron, "").load_pack());
    game.run_idle_ticks(30);
    let (detached_part, anchored_part) = (game.find_first_enemy("turret"), game.find_first_enemy("lamp"));
    let previous_positions = (game.get_position(detached_part), game.get_position(anchored_part));
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    assert_eq!((game.get_position(detached_part), game.get_position(anchored_part)), previous_positions);
    assert_eq!(
        game.get_enemy_component(game.find_first_enemy("ledge")).phase_index,
        1,
        "losing the part must advance the root enemy's phase"
    );

    let (shard, shot_count) = (collect_shards(&game)[0], game.collect_shot_states("dot").len());
    let distance = game.get_position(detached_part).distance(game.get_position(shard));
    game.run_idle_ticks(40);
    assert!(
        game.get_position(detached_part).y < 185.0
            && (game.get_position(detached_part).distance(game.get_position(shard)) - distance).abs() < 0.001
    );
    assert_eq!(game.get_position(anchored_part), previous_positions.1);
    assert!(game.collect_shot_states("dot").len() <= shot_count, "a detached part must stop firing");
    game.wait_until(|game| !game.has_entity(detached_part));
    assert_eq!((game.first_player().score, game.has_entity(shard)), (500, false));
}

#[test]
fn shard_inherits_velocity_of_source_body() {
    let pack_directory = create_breakable_pack("spin: 90", "", "");
    pack_directory.write_file("more.ron", r#"(paths: {"east": (speed: 60, steps: [Line(200, 0)])})"#);
    let mut game = TestGame::new(
        pack_directory
            .replace_in_file("waves/wave.ron", "(100, 200),", r#"(100, 200), motion: [Follow(path: "east")],"#)
            .load_pack(),
    );
    let breakable_enemy = game.find_first_enemy("ledge");
    let cut_position =
        game.world().get::<Pose>(breakable_enemy).unwrap().to_affine().transform_point2(Vec2::new(-2.5, 0.5));
    carve_pixel_at(&mut game, Team::Player(0), cut_position);
    let shard = collect_shards(&game)[0];
    let previous_displacement = game.world().get::<Pose>(shard).unwrap().displacement;
    game.run_idle_ticks(1);
    let next_displacement = game.world().get::<Pose>(shard).unwrap().displacement;
    assert!(previous_displacement.x > 0.9 && previous_displacement.y > 0.05, "{previous_displacement}");
    assert!(
        next_displacement.distance(previous_displacement - Vec2::Y * 108.0 / 3600.0) < 0.005,
        "{previous_displacement} and then {next_displacement}"
    );
}

#[test]
fn translucent_pixels_move_to_adjacent_shard() {
    let pack_directory = create_breakable_pack("", "", "");
    let mut sprite_image = parse_ascii_image(&BREAKABLE_SPRITE_ROWS);
    sprite_image[(9, 0)] = Rgba([255, 0, 0, 90]);
    let mut game = TestGame::new(pack_directory.write_image("sprites/ledge.png", &sprite_image).load_pack());
    carve_pixel_at(&mut game, Team::Player(0), CUT_POSITION);
    let has_translucent_pixel =
        |entity| game.world().get::<SpriteFrame>(entity).unwrap().frame.pixels.pixels().any(|pixel| pixel[3] == 90);
    assert_eq!(
        (has_translucent_pixel(game.find_first_enemy("ledge")), has_translucent_pixel(collect_shards(&game)[0])),
        (false, true)
    );
}

#[test]
fn regions_beyond_max_shards_become_debris() {
    // A comb: a bar along the top, with 128 teeth of 12 pixels below it.
    let breakable =
        RgbaImage::from_fn(256, 14, |x, y| Rgba([255, 255, 255, if y == 0 || x % 2 == 0 { 255 } else { 0 }]));
    let definitions = r#"enemies: {"comb": (sprite: "comb", surface: Erodes, breakable: true, anchor: (0, 7))},
        shots: {"saw": (sprite: "dot", burst: (sprite: "saw"))}"#;
    let breakables = r#"(at: (192, 150), fade_in: 0, layout: Grid(legend: {'c': "comb"}, rows: ["c","c","c","c","c","c","c","c","c"], pitch: (1, 20)))"#;
    let pack_directory =
        TestDirectory::with_minimal_pack(definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {breakables}"));
    let mut game = TestGame::new(
        pack_directory.write_image("sprites/comb.png", &breakable).write_sprite("saw", &[&"#".repeat(512)]).load_pack(),
    );
    let breakables = game.find_enemies(&["comb"]);
    for &breakable in &breakables {
        let position = game.get_position(breakable) + Vec2::new(0.5, 5.5);
        game.spawn_test_shot("saw", Team::Player(0), position + Vec2::new(0.3, 0.0), Vec2::X * 0.01);
    }
    game.run_idle_ticks(1);
    assert_eq!(collect_shards(&game).len(), MAX_SHARDS);
    assert!(breakables.iter().all(|&breakable| count_solid_pixels(&game, breakable) == 256));
}

// The remaining tests use random sprites in which each pixel's colour encodes its coordinates.

type PixelCoordinates = (i32, i32);

/// Maps each solid pixel of the image of `entity` to the field position of its centre.
fn collect_pixel_positions(game: &TestGame, entity: Entity) -> BTreeMap<PixelCoordinates, Vec2> {
    let Some(sprite_frame) = game.world().get::<SpriteFrame>(entity) else { return BTreeMap::new() };
    let local_to_world = game.world().get::<Pose>(entity).unwrap().to_affine();
    let solid_pixels = sprite_frame.frame.pixels.enumerate_pixels().filter(|(.., pixel)| Frame::is_solid_pixel(pixel));
    let to_position_entry = |(x, y, pixel): (u32, u32, &Rgba<u8>)| {
        (
            (pixel[0].into(), pixel[1].into()),
            local_to_world.transform_point2(sprite_frame.frame.pixel_centre_to_local(UVec2::new(x, y))),
        )
    };
    solid_pixels.map(to_position_entry).collect()
}

/// Splits `unvisited` into connected regions by flood fill, as a reference implementation.
fn find_connected_regions(mut unvisited: BTreeSet<PixelCoordinates>) -> Vec<BTreeSet<PixelCoordinates>> {
    let mut regions = Vec::new();
    while let Some(seed_pixel) = unvisited.pop_first() {
        let mut region = BTreeSet::from([seed_pixel]);
        let mut stack = vec![seed_pixel];
        while let Some((x, y)) = stack.pop() {
            for neighbour in (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (x + dx, y + dy))) {
                if unvisited.remove(&neighbour) {
                    region.insert(neighbour);
                    stack.push(neighbour);
                }
            }
        }
        regions.push(region);
    }
    regions
}

fn assert_collider_matches_image(game: &TestGame, entity: Entity) {
    let (sprite_frame, collider) = game.world().entity(entity).components::<(&SpriteFrame, &PolygonCollider)>();
    for (x, y, pixel) in sprite_frame.frame.pixels.enumerate_pixels() {
        assert_eq!(
            collider.contains(sprite_frame.frame.pixel_centre_to_local(UVec2::new(x, y)).as_dvec2()),
            Frame::is_solid_pixel(pixel)
        );
    }
}

/// Generates a pack with an irregular, moving, breakable enemy, above a ship that fires a fan of beams.
fn generate_random_breakable_pack(rng: &mut Pcg32) -> (TestDirectory, f32, PixelCoordinates) {
    let (width, height) = (rng.random_range(10..60), rng.random_range(10..40));
    let density = rng.random_range(0.4..0.9);
    let body_image = RgbaImage::from_fn(width, height, |x, y| {
        Rgba([x as u8, y as u8, 0, if rng.random_bool(density) { 255 } else { 0 }])
    });
    let scale = [0.5, 1.0, 1.0, 2.5][rng.random_range(0..4)];
    let anchor = (rng.random_range(0..width) as i32, rng.random_range(0..height) as i32);
    let (x, y) = (anchor.0 as f32 + 0.51 - width as f32 / 2.0, height as f32 / 2.0 - anchor.1 as f32 - 0.503);
    let [spin, angle, sweep] = [200, 180, 300].map(|max| rng.random_range(-max..max) * rng.random_range(0..2));
    let definitions = format!(
        r#"enemies: {{"body": (sprite: "body", surface: Erodes, breakable: true, anchor: ({x}, {y}), scale: {scale}, spin: {spin})}},
        guns: {{"fan": (beam: (seconds: 0.3, width: 1, sweep: {sweep}), count: 3, spread: 4, every: 0.1)}}"#
    );
    let flip = rng.random_bool(0.5);
    let group = format!(
        r#"(at: (192, 170), fade_in: 0, motion: [Sway(width: 30)], layout: Points([(enemy: "body", angle: {angle}, flip: {flip})]))"#
    );
    let pack_directory =
        TestDirectory::with_minimal_pack(&definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {group}"));
    pack_directory.write_image("sprites/body.png", &body_image).replace_in_file(
        "pack.ron",
        r#"gun: "gun""#,
        r#"gun: "fan""#,
    );
    (pack_directory, scale, anchor)
}

#[test]
fn fracture_partitions_pixels_and_preserves_world_positions() {
    let (mut shard_count, mut debris_count) = (0, 0);
    for seed in 0..60 {
        let (pack_directory, scale, anchor) = generate_random_breakable_pack(&mut Pcg32::seed_from_u64(seed));
        let breakable_pack = pack_directory.load_pack();
        // An unbreakable copy shows which pixels were carved, and the expected position of every other pixel.
        let unbreakable =
            pack_directory.replace_in_file("things.ron", "breakable: true", "breakable: false").load_pack();
        let [fractured, unbreakable] = [breakable_pack, unbreakable].map(|pack| {
            let mut game = TestGame::with_invulnerable_ship(pack);
            game.run_ticks(1, FIRE_INTENT);
            game
        });
        let expected_positions = collect_pixel_positions(&unbreakable, unbreakable.find_first_enemy("body"));
        let mut expected_regions = find_connected_regions(expected_positions.keys().copied().collect());
        let distance_to_anchor = |&(x, y): &PixelCoordinates| {
            FloatOrd(Vec2::new((x - anchor.0) as f32 - 0.01, (y - anchor.1) as f32 - 0.003).length())
        };
        let anchor_pixel = expected_positions.keys().min_by_key(|pixel| distance_to_anchor(pixel)).unwrap();
        let anchored_region =
            expected_regions.remove(expected_regions.iter().position(|region| region.contains(anchor_pixel)).unwrap());
        debris_count += expected_regions.extract_if(.., |region| region.len() as f32 * scale * scale < 12.0).count();
        shard_count += expected_regions.len();

        let verify_and_collect_pixels = |entity| {
            assert_collider_matches_image(&fractured, entity);
            let pixels = collect_pixel_positions(&fractured, entity);
            assert!(
                pixels.iter().all(|(pixel, position)| position.distance(expected_positions[pixel]) < 0.001),
                "seed {seed}"
            );
            pixels.into_keys().collect::<BTreeSet<_>>()
        };
        assert_eq!(verify_and_collect_pixels(fractured.find_first_enemy("body")), anchored_region, "seed {seed}");
        let mut shards: Vec<_> = collect_shards(&fractured).into_iter().map(verify_and_collect_pixels).collect();
        shards.sort();
        assert_eq!(shards, expected_regions, "seed {seed}");
    }
    assert!(shard_count > 100 && debris_count > 100, "only {shard_count} shards and {debris_count} debris regions");
}

#[test]
fn repeated_fracture_never_restores_duplicates_or_displaces_pixels() {
    let mut reassigned_pixel_count = 0;
    for seed in 100..120 {
        let (pack_directory, ..) = generate_random_breakable_pack(&mut Pcg32::seed_from_u64(seed));
        let mut game = TestGame::with_invulnerable_ship(pack_directory.load_pack());
        let mut previous_positions = collect_pixel_positions(&game, game.find_first_enemy("body"));
        let mut previous_shard_by_pixel = BTreeMap::new();
        for _ in 0..50 {
            game.run_ticks(1, FIRE_INTENT);
            let mut current_positions = BTreeMap::new();
            for entity in collect_shards(&game).into_iter().chain(game.find_enemies(&["body"])) {
                assert_collider_matches_image(&game, entity);
                let pose = game.world().get::<Pose>(entity).unwrap();
                let to_tick_start = pose.interpolate(0.0).to_affine() * pose.to_affine().inverse();
                let pixels = collect_pixel_positions(&game, entity);
                assert_eq!(find_connected_regions(pixels.keys().copied().collect()).len(), 1, "seed {seed}");
                for (pixel, position) in pixels {
                    assert!(
                        current_positions.insert(pixel, position).is_none(),
                        "seed {seed}: pixel {pixel:?} is duplicated"
                    );
                    assert!(
                        to_tick_start.transform_point2(position).distance(previous_positions[&pixel]) < 0.01,
                        "seed {seed}"
                    );
                    if game.world().get::<Shard>(entity).is_some() {
                        reassigned_pixel_count += usize::from(
                            previous_shard_by_pixel
                                .insert(pixel, entity)
                                .is_some_and(|previous_shard| previous_shard != entity),
                        );
                    }
                }
            }
            previous_positions = current_positions;
        }
    }
    assert!(reassigned_pixel_count > 100, "only {reassigned_pixel_count} pixels moved from one shard to another");
}
