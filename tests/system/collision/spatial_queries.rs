//! Point, ray and shape queries.

use bevy::prelude::*;
use polygon_invaders::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::test_world::{TestWorld, create_box};

#[test]
fn casts_find_the_first_collider_that_passes_the_filter() {
    const WALLS: CollisionLayer = CollisionLayer::new(31);
    let mut world = TestWorld::new();
    let [far, near] = [50.0, 20.0].map(|x| world.spawn_box(Vec2::splat(10.0), Vec2::X * x));
    world.world_mut().entity_mut(far).insert(CollisionLayers::new(Some(WALLS), &[]));
    world.get_transform_mut(near).scale.x = -1.0;
    world.run_tick();
    for (filter, entity, x) in [
        (SpatialFilter::default(), near, 15.0),
        (SpatialFilter::default().excluding(near), far, 45.0),
        (SpatialFilter::from_layers(&[WALLS]), far, 45.0),
    ] {
        let hit = world.query(move |query| query.cast_ray(Vec2::ZERO, Vec2::X * 100.0, filter)).unwrap();
        assert!(hit.entity == entity && (hit.point.x - x).abs() < 0.01 && hit.normal == Vec2::NEG_X, "{hit:?}");

        let mut placement = Placement::at(Vec2::Y * 5.5);
        placement.glide_to(Vec2::new(100.0, 5.5));
        let hit =
            world.query(move |query| query.cast_shape(&create_box(Vec2::splat(2.0)), &placement, filter)).unwrap();
        assert!(hit.entity == entity && (hit.time * 100.0 - (x - 1.0)).abs() < 0.01, "{hit:?}");
    }
    assert!(world.query(|query| query.cast_ray(Vec2::Y * 5.0, Vec2::new(100.0, 5.0), default())).is_none(), "touching");
    assert_eq!(world.query(|query| query.cast_ray(Vec2::X * 20.0, Vec2::ZERO, default())).unwrap().time, 0.0);
    assert!(world.query(|query| query.cast_ray(Vec2::NAN, Vec2::INFINITY, default())).is_none());

    world.world_mut().despawn(near);
    assert!(!world.is_solid_at(20.0, 0.0) && world.is_solid_at(50.0, 0.0));
}

#[test]
fn queries_among_many_colliders_match_a_search_of_all_of_them() {
    let (mut world, mut rng) = (TestWorld::new(), Pcg32::seed_from_u64(1978));
    let mut sample_point = || Vec2::new(rng.random_range(-500.0..500.0), rng.random_range(-500.0..500.0));
    let boxes: Vec<_> = (0..500)
        .map(|_| Rect::from_center_size(sample_point(), sample_point().abs() / 10.0 + 1.0))
        .map(|rect| (world.spawn_box(rect.size(), rect.center()), rect))
        .collect();
    world.run_tick();
    for _ in 0..200 {
        let (start, length) = (sample_point(), sample_point().x.abs());
        let expected: Vec<_> =
            boxes.iter().filter(|(_, rect)| rect.contains(start)).map(|&(entity, _)| entity).collect();
        assert_eq!(world.query(move |query| query.find_at_point(start, default())), expected);

        let is_on_ray = |rect: &Rect| {
            (rect.min.y..rect.max.y).contains(&start.y) && rect.max.x > start.x && rect.min.x < start.x + length
        };
        let distances =
            boxes.iter().filter(|(_, rect)| is_on_ray(rect)).map(|(_, rect)| (rect.min.x - start.x).max(0.0));
        let hit = world.query(move |query| query.cast_ray(start, start + Vec2::X * length, default()));
        assert!((hit.map_or(-1.0, |hit| hit.time * length) - distances.reduce(f32::min).unwrap_or(-1.0)).abs() < 0.01);
    }
}
