//! Seeded property test: random attachment trees hit wherever they are drawn, on every team and with every surface.

use std::{collections::HashSet, sync::Arc};

use crate::support::*;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    collision::{Hit, Pose},
    game::{AttachedTo, LocalPose, Shard, SpriteFrame, Team},
    geometry::Placement,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const MEMBER_NAMES: [&str; 6] = ["m0", "m1", "m2", "m3", "m4", "m5"];
const TREE_CENTRE: Vec2 = Vec2::new(192.0, 150.0);

/// Creates a pack whose `carrier` has the tree as its part, among a grid of one-pixel enemies.
fn create_tree_pack(surface: &str, rng: &mut Pcg32) -> TestDirectory {
    let parent_indices: Vec<_> = (1..MEMBER_NAMES.len()).map(|index| rng.random_range(0..index)).collect();
    let mut enemies = String::new();
    for (index, name) in MEMBER_NAMES.iter().enumerate() {
        let mut parts = String::new();
        for (child, _) in MEMBER_NAMES[1..].iter().zip(&parent_indices).filter(|(_, parent)| **parent == index) {
            let [x, y, angle] = [9.0, 9.0, 180.0].map(|limit: f32| rng.random_range(-limit..limit));
            parts += &format!(r#"(enemy: "{child}", at: ({x}, {y}), angle: {angle}, flip: {}),"#, rng.random::<bool>());
        }
        let (scale, spin) = (rng.random_range(0.7..1.5), rng.random_range(-200..200));
        enemies += &format!(
            r#""{name}": (sprite: "{name}", surface: {surface}, health: 10000, scale: {scale}, spin: {spin}, parts: [{parts}]),"#
        );
    }
    let directory = TestDirectory::with_minimal_pack(
        &format!(
            r#"enemies: {{{enemies} "carrier": (sprite: "dot", parts: [(enemy: "m0", at: (0, -80))]), "dot_enemy": (sprite: "dot"),
                "ledge": (sprite: "ledge", surface: Erodes, breakable: true, anchor: (-8, 0))}},
            shots: {{"probe": (sprite: "dot", seconds: 0.01, burst: (sprite: "dot"))}}"#
        ),
        &format!(
            r#"{WAVE_CLEAR_BLOCKER_GROUP},
            (at: (192, 230), fade_in: 0, motion: [Sway(width: 9, seconds: 1)], layout: Points([(enemy: "carrier")])),
            (at: (100, 230), fade_in: 0, layout: Points([(enemy: "ledge")])),
            (at: (192, 150), fade_in: 0, layout: Grid(legend: {{'s': "dot_enemy"}}, rows: {:?}, pitch: (4, 4)))"#,
            vec!["s".repeat(14); 14]
        ),
    );
    directory.write_sprite("ledge", &["####......##########", "####################", "####......##########"]);
    for name in MEMBER_NAMES {
        let image = RgbaImage::from_fn(12, 9, |_, _| Rgba([255, 255, 255, if rng.random_bool(0.6) { 255 } else { 0 }]));
        directory.write_image(&format!("sprites/{name}.png"), &image);
    }
    directory
}

/// The oracle: returns whether `image`, drawn at `placement`, has a solid pixel at `point`.
fn is_drawn_at(image: &RgbaImage, placement: &Placement, point: Vec2) -> bool {
    let local_point = placement.rotation.inverse() * (point - placement.position) / placement.scale;
    let (x, y) = (local_point.x + image.width() as f32 / 2.0, image.height() as f32 / 2.0 - local_point.y);
    x >= 0.0 && y >= 0.0 && image.get_pixel_checked(x as u32, y as u32).is_some_and(|pixel| pixel[3] >= 128)
}

/// Moves the tree to a root on `team`, and returns that root.
fn attach_tree(game: &mut TestGame, team: Team) -> Entity {
    let root = match team {
        Team::Hostile => game.find_first_enemy("carrier"),
        Team::Player(_) => game.first_player().ship.unwrap(),
        Team::Detached(_) => {
            game.spawn_test_shot("probe", Team::Player(0), Vec2::new(97.5, 229.9), Vec2::Y * 0.01);
            game.run_idle_ticks(1);
            let shard = game.world().try_query_filtered::<Entity, With<Shard>>().unwrap().single(game.world()).unwrap();
            game.world_mut().get_mut::<Shard>(shard).unwrap().angular_velocity = 0.002;
            shard
        }
    };
    let offset = TREE_CENTRE - game.get_position(root);
    let tree = game.find_first_enemy("m0");
    game.world_mut().entity_mut(tree).insert((AttachedTo(root), LocalPose::at(offset)));
    root
}

/// Runs one tick with stationary shots scattered over the tree. Returns the number of overlaps that it checked.
fn check_tick(game: &mut TestGame, team: Team, is_mirror: bool, rng: &mut Pcg32) -> usize {
    let get_image = |entity| game.world().get::<SpriteFrame>(entity).unwrap().frame.pixels.clone();
    let members: Vec<(Entity, Arc<RgbaImage>)> =
        game.find_enemies(&MEMBER_NAMES).into_iter().map(|member| (member, get_image(member))).collect();
    // Enemies pass through each other.
    let dot_enemies = if team == Team::Hostile { Vec::new() } else { game.find_enemies(&["dot_enemy"]) };
    let mut probes: Vec<_> =
        dot_enemies.into_iter().map(|dot_enemy| (dot_enemy, game.get_position(dot_enemy))).collect();
    let shot_teams = [Team::Hostile, Team::Player(0)].into_iter().filter(|&shot_team| shot_team != team);
    for shot_team in shot_teams.cycle().take(8) {
        let position = TREE_CENTRE + Vec2::new(rng.random_range(-15.0..15.0), rng.random_range(-15.0..15.0));
        probes.push((game.spawn_test_shot("probe", shot_team, position, Vec2::ZERO), position));
    }
    game.run_idle_ticks(1);

    let hits: Vec<_> = game.world().resource::<Messages<Hit>>().iter_current_update_messages().collect();
    let pairs: HashSet<_> = hits.iter().flat_map(|hit| [(hit.source, hit.target), (hit.target, hit.source)]).collect();
    let mut overlap_count = 0;
    for (member, image) in &members {
        // Carving can destroy a member.
        let Some(pose) = game.world().get::<Pose>(*member) else { continue };
        assert_eq!(game.world().get::<Team>(*member), Some(&team));
        for &(probe, position) in probes.iter().filter(|(_, position)| is_drawn_at(image, pose, *position)) {
            // A shot that meets one mirror is then no longer where it overlaps another.
            let has_met_mirror = is_mirror && members.iter().any(|(other, _)| pairs.contains(&(probe, *other)));
            assert!(pairs.contains(&(probe, *member)) || has_met_mirror, "no hit at {position} for {team:?}");
            overlap_count += 1;
        }
        for hit in hits.iter().filter(|hit| [hit.source, hit.target].contains(member)) {
            let offsets = (0..16).map(|index| Vec2::from_angle(index as f32 * 0.4) * 0.15);
            let placement = pose.interpolate(hit.time);
            assert!(offsets.into_iter().any(|offset| is_drawn_at(image, &placement, hit.point + offset)), "{hit:?}");
        }
    }
    overlap_count
}

#[test]
fn trees_hit_where_they_are_drawn_and_despawn_with_their_root() {
    let mut rng = Pcg32::seed_from_u64(1978);
    for surface in ["Soft", "Armour", "Mirror", "Erodes"] {
        for team in [Team::Hostile, Team::Player(0), Team::Detached(Some(0))] {
            let mut overlap_count = 0;
            for _ in 0..4 {
                let mut game = TestGame::with_invulnerable_ship(create_tree_pack(surface, &mut rng).load_pack());
                let root = attach_tree(&mut game, team);
                overlap_count +=
                    (0..20).map(|_| check_tick(&mut game, team, surface == "Mirror", &mut rng)).sum::<usize>();

                game.set_invulnerable(false);
                while game.has_entity(root) {
                    assert!(game.progress().tick < 1000, "the root of {team:?} is still alive");
                    match team {
                        Team::Hostile => game.inject_hits_on_enemies(&[root]),
                        Team::Player(_) => game.inject_hit_on_ship(0),
                        Team::Detached(_) => game.run_idle_ticks(1),
                    }
                }
                assert_eq!(game.find_enemies(&MEMBER_NAMES), [], "{surface}, {team:?}");
            }
            assert!(overlap_count > 50, "only {overlap_count} overlaps for {surface}, {team:?}");
        }
    }
}
