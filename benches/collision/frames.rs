//! Times full frames: swept shots against rotated targets, and shards against a hull.

use std::collections::BTreeSet;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use criterion::{BenchmarkGroup, Criterion, SamplingMode, measurement::WallTime};
use polygon_invaders::collision::{CollisionLayer, CollisionLayers, Hit, PolygonCollider, PolygonColliderPlugin, Pose};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::{
    parry::{ParryDetector, RotationStrategy},
    scenes::{CollisionScene, ShotSceneConfig},
    shapes::PARRY_REPRESENTATIONS,
};

/// The number of distinct frames, which are timed round-robin.
pub const FRAME_COUNT: u64 = 3;

/// Results may differ for near-tangent shapes, and both libraries approximate rotational sweeps. One mismatch is
/// tolerated per this many hits, summed over the frames of a case.
const MIN_HITS_PER_MISMATCH: usize = 200;

pub fn bench_frames(criterion: &mut Criterion) {
    let large_config =
        ShotSceneConfig { target_count: 1000, shot_count: 20_000, area_fraction: 1.0, max_rotation_delta: 0.0 };
    let configs = [
        ("200x2000", ShotSceneConfig { target_count: 200, shot_count: 2000, ..large_config }),
        ("1000x20000", large_config),
        ("1000x20000-crowded", ShotSceneConfig { area_fraction: 0.25, ..large_config }),
        ("1000x20000-spinning", ShotSceneConfig { max_rotation_delta: 0.05, ..large_config }),
        ("2000x20000", ShotSceneConfig { target_count: 2000, ..large_config }),
    ];
    for (name, config) in configs {
        compare_with_parry(criterion, name, |rng| CollisionScene::generate_shot_scene(config, rng));
    }
    for (width, height) in [(160, 96), (512, 512)] {
        let name = format!("200-shards-{width}x{height}-hull");
        compare_with_parry(criterion, &name, |rng| {
            CollisionScene::generate_shard_scene(200, UVec2::new(width, height), rng)
        });
    }
}

fn compare_with_parry(criterion: &mut Criterion, name: &str, generate_scene: impl Fn(&mut Pcg32) -> CollisionScene) {
    let scenes: Vec<_> = (0..FRAME_COUNT).map(|seed| generate_scene(&mut Pcg32::seed_from_u64(seed))).collect();
    let mut group = criterion.benchmark_group(format!("frame/{name}"));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    bench_parry(&mut group, &scenes);
    let mut native_detectors: Vec<_> = scenes.iter().map(NativeDetector::new).collect();
    group.bench_function("ours", bench_round_robin(&mut native_detectors, NativeDetector::run_frame));
}

/// Times each parry shape representation and `RotationStrategy`, after checking that its hits match ours.
pub fn bench_parry(group: &mut BenchmarkGroup<WallTime>, scenes: &[CollisionScene]) {
    let expected: Vec<_> = scenes.iter().map(|scene| NativeDetector::new(scene).collect_hit_pairs()).collect();
    let hit_count: usize = expected.iter().map(BTreeSet::len).sum();
    let rotation_strategies = [(RotationStrategy::NonlinearCast, ""), (RotationStrategy::LinearSubsteps, "-in-pieces")];
    for (rotation_strategy, suffix) in &rotation_strategies[..if scenes[0].has_rotation() { 2 } else { 1 }] {
        for (representation_index, name) in PARRY_REPRESENTATIONS.into_iter().enumerate() {
            let mut parry_detectors: Vec<_> = scenes
                .iter()
                .map(|scene| ParryDetector::new(scene, representation_index, *rotation_strategy))
                .collect();
            let count_mismatches = |(parry, expected): (&mut ParryDetector, &BTreeSet<_>)| {
                expected.symmetric_difference(&parry.run_frame().iter().copied().collect()).count()
            };
            let mismatch_count: usize = parry_detectors.iter_mut().zip(&expected).map(count_mismatches).sum();
            println!("{name}{suffix} differs on {mismatch_count} of {hit_count} hits");
            assert!(hit_count > 0 && mismatch_count * MIN_HITS_PER_MISMATCH <= hit_count);
            group.bench_function(
                format!("{name}{suffix}"),
                bench_round_robin(&mut parry_detectors, |parry| parry.run_frame().len()),
            );
        }
    }
}

fn bench_round_robin<T, R>(inputs: &mut [T], run: impl Fn(&mut T) -> R) -> impl FnMut(&mut criterion::Bencher) {
    let mut indices = (0..inputs.len()).cycle();
    move |bencher| bencher.iter(|| indices.next().map(|index| run(&mut inputs[index])))
}

/// Runs the production detection system, including its ECS query and `Hit` messages.
struct NativeDetector {
    app: App,
    schedule: Schedule,
}

#[derive(Component)]
struct BodyIndex(usize);

impl NativeDetector {
    fn new(scene: &CollisionScene) -> Self {
        const TARGET_LAYER: CollisionLayer = CollisionLayer::new(0);
        let mut app = App::empty();
        app.init_schedule(Update).add_plugins(PolygonColliderPlugin::new(Update).detection_only());
        let mut schedule = app.world_mut().resource_mut::<Schedules>().remove(Update).unwrap();
        schedule.set_executor(SingleThreadedExecutor::new());
        let targets = (&scene.targets, CollisionLayers::new(Some(TARGET_LAYER), &[]));
        let movers = (&scene.movers, CollisionLayers::new(None, &[TARGET_LAYER]));
        for (bodies, layers) in [targets, movers] {
            for (body_index, &(shape_index, placement)) in bodies.iter().enumerate() {
                let collider = PolygonCollider(scene.shapes[shape_index].native_shape.clone());
                app.world_mut().spawn((collider, Pose(placement), layers, BodyIndex(body_index)));
            }
        }
        Self { app, schedule }
    }

    fn run_frame(&mut self) {
        self.app.world_mut().resource_mut::<Messages<Hit>>().update();
        self.schedule.run(self.app.world_mut());
    }

    fn collect_hit_pairs(&mut self) -> BTreeSet<(usize, usize)> {
        self.run_frame();
        let get_body_index = |entity| self.app.world().get::<BodyIndex>(entity).unwrap().0;
        let hits = self.app.world().resource::<Messages<Hit>>().iter_current_update_messages();
        hits.map(|hit| (get_body_index(hit.source), get_body_index(hit.target))).collect()
    }
}
