//! Times a full `App::update` with moving sprites, using this crate's plugin and avian2d's.

use std::collections::BTreeSet;

use avian2d::prelude as avian;
use bevy::{asset::RenderAssetUsages, image::ToExtents, prelude::*, time::TimeUpdateStrategy};
use criterion::{Criterion, SamplingMode};
use polygon_invaders::{geometry::contact, prelude::*};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use crate::{
    scenes::{CollisionScene, ShotSceneConfig},
    shapes::{BenchmarkShape, merge_pixels_into_rects},
};

/// Shots reverse after this many ticks, so that the density stays the same.
const TICKS_PER_DIRECTION: u32 = 16;

/// The displacement per tick.
#[derive(Component)]
struct Velocity(Vec2);

/// The index of a mover or a target in its [`CollisionScene`] list.
#[derive(Component)]
struct BodyIndex(usize);

pub fn bench_updates(criterion: &mut Criterion) {
    for (target_count, shot_count) in [(200, 2000), (1000, 20_000)] {
        let config = ShotSceneConfig { target_count, shot_count, area_fraction: 1.0, max_rotation_delta: 0.0 };
        let scene = CollisionScene::generate_shot_scene(config, &mut Pcg32::seed_from_u64(0));
        let mut group = criterion.benchmark_group(format!("update/{target_count}x{shot_count}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let mut app = create_native_app(&scene);
        check_native_hits(&mut app, &scene);
        group.bench_function("ours", |bencher| bencher.iter(|| app.update()));
        for (name, target_body) in [
            ("avian-kinematic-targets", avian::RigidBody::Kinematic),
            ("avian-static-targets", avian::RigidBody::Static),
        ] {
            let mut app = create_avian_app(&scene, target_body);
            check_avian_hits(&mut app, &scene);
            group.bench_function(name, |bencher| bencher.iter(|| app.update()));
        }
    }
}

/// Creates an app in which each update is one fixed tick that moves the shots.
fn create_app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default())).init_asset::<Image>();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Time::<Fixed>::default().timestep()));
    app.add_systems(FixedUpdate, |mut shots: Query<(&mut Transform, &Velocity)>, mut tick: Local<u32>| {
        let sign = if (*tick / TICKS_PER_DIRECTION).is_multiple_of(2) { 1.0 } else { -1.0 };
        shots.iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0.extend(0.0) * sign);
        *tick += 1;
    });
    app
}

/// Spawns the scene's bodies. `insert_collider` gets each one's shape index and whether it is a target.
fn spawn_bodies(app: &mut App, scene: &CollisionScene, insert_collider: impl Fn(&mut EntityWorldMut, usize, bool)) {
    for (bodies, is_target) in [(&scene.targets, true), (&scene.movers, false)] {
        for (index, &(shape_index, placement)) in bodies.iter().enumerate() {
            let transform = Transform::from_translation(placement.position.extend(0.0))
                .with_rotation(Quat::from_rotation_z(placement.rotation.as_radians()));
            let mut entity = app.world_mut().spawn((transform, BodyIndex(index)));
            if !is_target {
                entity.insert(Velocity(placement.displacement));
            }
            insert_collider(&mut entity, shape_index, is_target);
        }
    }
    app.finish();
    app.cleanup();
    (0..5).for_each(|_| app.update());
}

fn list_pixel_rows(shape: &BenchmarkShape) -> Vec<Vec<bool>> {
    shape.row_bitmasks.iter().map(|row| (0..shape.size.x as u32).map(|x| row >> x & 1 == 1).collect()).collect()
}

fn create_native_app(scene: &CollisionScene) -> App {
    let mut app = create_app();
    app.add_plugins(PolygonColliderPlugin::default());
    let create_image = |shape: &BenchmarkShape| {
        let pixels = list_pixel_rows(shape).concat().into_iter().flat_map(|is_solid| [255 * u8::from(is_solid); 4]);
        let mut image = Image { asset_usage: RenderAssetUsages::all(), ..default() };
        image.resize(shape.size.as_uvec2().to_extents());
        app.world_mut().resource_mut::<Assets<Image>>().add(Image { data: Some(pixels.collect()), ..image })
    };
    let images: Vec<_> = scene.shapes.iter().map(create_image).collect();
    spawn_bodies(&mut app, scene, |entity, shape_index, is_target| {
        let layer = CollisionLayer::DEFAULT;
        let layers =
            if is_target { CollisionLayers::new(Some(layer), &[]) } else { CollisionLayers::new(None, &[layer]) };
        entity.insert((Sprite::from_image(images[shape_index].clone()), SpriteCollider, layers));
    });
    app
}

/// Avian gets its cheapest settings: sensors, one substep, and no sweep.
fn create_avian_app(scene: &CollisionScene, target_body: avian::RigidBody) -> App {
    let mut app = create_app();
    app.add_plugins(avian::PhysicsPlugins::default());
    app.insert_resource(avian::SubstepCount(1)).insert_resource(avian::Gravity::ZERO);
    let create_collider = |shape: &BenchmarkShape| {
        let to_part = |rect: &Rect| {
            let centre = (rect.center() - shape.size / 2.0) * Vec2::new(1.0, -1.0);
            (centre, 0.0, avian::Collider::rectangle(rect.width(), rect.height()))
        };
        match &merge_pixels_into_rects(list_pixel_rows(shape))[..] {
            [rect] => to_part(rect).2,
            rects => avian::Collider::compound(rects.iter().map(to_part).collect()),
        }
    };
    let colliders: Vec<_> = scene.shapes.iter().map(create_collider).collect();
    spawn_bodies(&mut app, scene, |entity, shape_index, is_target| {
        let layers =
            if is_target { avian::CollisionLayers::from_bits(1, 2) } else { avian::CollisionLayers::from_bits(2, 1) };
        let rigid_body = if is_target { target_body } else { avian::RigidBody::Kinematic };
        entity.insert((rigid_body, colliders[shape_index].clone(), avian::Sensor, layers));
    });
    app
}

/// Returns the `(mover, target)` indices that overlap with each mover at its current position.
fn find_expected_pairs(app: &mut App, scene: &CollisionScene) -> BTreeSet<(usize, usize)> {
    let mut pairs = BTreeSet::new();
    let mut movers = app.world_mut().query_filtered::<(&Transform, &BodyIndex), With<Velocity>>();
    for (transform, &BodyIndex(mover_index)) in movers.iter(app.world()) {
        let (shape_index, initial) = scene.movers[mover_index];
        let placement = Placement { rotation: initial.rotation, ..Placement::at(transform.translation.xy()) };
        for (target_index, (target_shape_index, target_placement)) in scene.targets.iter().enumerate() {
            let target = (&*scene.shapes[*target_shape_index].native_shape, target_placement);
            if placement.position.distance(target_placement.position) < 32.0
                && contact((&scene.shapes[shape_index].native_shape, &placement), target).is_some()
            {
                pairs.insert((mover_index, target_index));
            }
        }
    }
    pairs
}

fn to_index_pair(app: &App, first: Entity, second: Entity) -> (usize, usize) {
    let (mover, target) = if app.world().get::<Velocity>(first).is_some() { (first, second) } else { (second, first) };
    [mover, target].map(|entity| app.world().get::<BodyIndex>(entity).unwrap().0).into()
}

/// A sweep finds the overlaps at the end of the tick, and others on the way.
fn check_native_hits(app: &mut App, scene: &CollisionScene) {
    let expected = find_expected_pairs(app, scene);
    let hits = app.world().resource::<Messages<Hit>>().iter_current_update_messages();
    let actual: BTreeSet<_> = hits.map(|hit| to_index_pair(app, hit.source, hit.target)).collect();
    println!(
        "ours finds {} hits, and misses {} of {} final overlaps",
        actual.len(),
        expected.difference(&actual).count(),
        expected.len()
    );
    assert!(!expected.is_empty() && expected.difference(&actual).count() * 200 <= expected.len());
}

fn check_avian_hits(app: &mut App, scene: &CollisionScene) {
    let expected = find_expected_pairs(app, scene);
    let contacts = app.world().resource::<avian::ContactGraph>().iter_active_touching();
    let actual: BTreeSet<_> = contacts.map(|pair| to_index_pair(app, pair.collider1, pair.collider2)).collect();
    println!(
        "avian finds {} hits, and misses {} of {} final overlaps",
        actual.len(),
        expected.difference(&actual).count(),
        expected.len()
    );
    assert!(expected.difference(&actual).count() * 20 <= expected.len());
}
