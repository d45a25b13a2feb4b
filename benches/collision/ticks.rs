//! Times a full simulation tick of a large wave, and parry's collision detection alone on ticks of the same wave.

use std::{collections::HashMap, fs, sync::Arc};

use criterion::{Criterion, SamplingMode};
use polygon_invaders::{
    collision::Pose,
    game::{Enemy, Game, GameSetup, Intents, Shot, SpriteFrame},
    geometry::Placement,
    pack::{self, Frame, PackSource},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{
    frames::{FRAME_COUNT, bench_parry},
    scenes::{AREA_PER_TARGET, CollisionScene},
    shapes::BenchmarkShape,
};

const SHOTS_PER_ENEMY: usize = 20;

pub fn bench_ticks(criterion: &mut Criterion) {
    // `shot_limit` is the minimum that keeps enough shots in flight. Bursting shots count toward it.
    for (enemy_count, shot_limit) in [(100, 33), (1000, 29)] {
        let mut group = criterion.benchmark_group(format!("tick/{enemy_count}x{}", enemy_count * SHOTS_PER_ENEMY));
        group.sampling_mode(SamplingMode::Flat);
        let mut game = create_crossfire_game(enemy_count, shot_limit);
        let (mut tick_count, mut total_shot_count) = (0, 0);
        group.bench_function("ours", |bencher| {
            bencher.iter(|| {
                game.tick(Intents::default());
                (tick_count, total_shot_count) = (tick_count + 1, total_shot_count + game.count_shots_in_flight());
            });
        });
        // The shot count fluctuates between volleys, so the mean is what must be large enough.
        println!("{} shots in flight on average", total_shot_count / tick_count.max(1));
        assert!(total_shot_count >= tick_count * enemy_count * SHOTS_PER_ENEMY);
        let scenes: Vec<_> = (0..FRAME_COUNT).map(|_| capture_next_scene(&mut game)).collect();
        bench_parry(&mut group, &scenes);
    }
}

/// Advances `game`, and returns the enemies and shots that the next tick's collision detection receives.
fn capture_next_scene(game: &mut Game) -> CollisionScene {
    (0..10).for_each(|_| game.tick(Intents::default()));
    let mut shots = Vec::new();
    game.for_each_entity::<(&Shot, &Pose)>(|(shot, pose)| {
        shots.push((0, Placement { position: pose.position + shot.velocity, displacement: shot.velocity, ..pose.0 }));
    });
    game.tick(Intents::default());
    game.for_each_entity::<(&Shot, &Pose)>(|(shot, pose)| shots.extend((shot.age_ticks == 0).then_some((0, pose.0))));

    let mut scene = CollisionScene { shapes: vec![BenchmarkShape::create_shot()], movers: shots, targets: Vec::new() };
    let mut shape_index_by_image = HashMap::new();
    game.for_each_entity::<(&Enemy, &SpriteFrame, &Pose)>(|(_, sprite_frame, pose)| {
        let pixels = &sprite_frame.frame.pixels;
        let shape_index = *shape_index_by_image.entry(Arc::as_ptr(pixels)).or_insert_with(|| {
            scene.shapes.push(BenchmarkShape::from_pixels(pixels.dimensions().into(), |x, y| {
                Frame::is_solid_pixel(&pixels[(x, y)])
            }));
            scene.shapes.len() - 1
        });
        scene.targets.push((shape_index, pose.0));
    });
    scene
}

/// Creates a game of rotated, swaying, neutral enemies that fire at each other, so that every shot is tested
/// against them, and hundreds are fired, stopped and burst on each tick.
fn create_crossfire_game(enemy_count: usize, shot_limit: u32) -> Game {
    let field_side_length = (enemy_count as f32 * AREA_PER_TARGET).sqrt();
    let rng = &mut Pcg32::seed_from_u64(1);
    let mut generate_slot_ron = || {
        let [x, y, angle] =
            [field_side_length * 0.48, field_side_length * 0.48, 180.0].map(|max| rng.random_range(-max..max));
        format!(r#"(enemy: "turret", at: ({x:.1}, {y:.1}), angle: {angle:.0}),"#)
    };
    let points: String = (0..enemy_count).map(|_| generate_slot_ron()).collect();
    let centre = field_side_length / 2.0;
    let files = [
        (
            "pack.ron",
            format!(
                r#"Pack(format: 1, title: "Crossfire", field: (width: {field_side_length}, height: {field_side_length}), ship: (gun: "pair"), sectors: [(waves: ["all"])])"#
            ),
        ),
        (
            "things.ron",
            format!(
                r#"Definitions(
                    enemies: {{
                        "turret": (sprite: "wasp", neutral: true, guns: ["pair"], phases: [(surface: Armour, until: After(3600)), ()]),
                    }},
                    shots: {{"bolt": (sprite: "cannon-shot", speed: 300)}},
                    guns: {{"pair": (shot: "bolt", every: 0, warning: 0, limit: {shot_limit}, count: 2, spread: 50)}},
                )"#
            ),
        ),
        (
            "waves/all.ron",
            format!(
                r#"Wave(name: "All", groups: [(at: ({centre}, {centre}), motion: [Sway(width: 8)], layout: Points([{points}]))])"#
            ),
        ),
    ];
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("waves")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
    let pack = PackSource::open(directory.path())
        .and_then(|source| pack::load_and_validate_pack(&source))
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
        .pack;
    let mut game = Game::new(pack, GameSetup { is_invulnerable: true, ..GameSetup::default() });
    (0..300).for_each(|_| game.tick(Intents::default()));
    game
}
