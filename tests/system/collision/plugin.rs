//! The plugin as another game uses it: transforms, teleports, layers, contacts and bad input.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{
    ecs::{entity_disabling::Disabled, reflect::ReflectComponent},
    prelude::*,
};
use polygon_invaders::{collision::Pose, prelude::*};

use super::test_world::{TestWorld, create_box};

const UNIT: Vec2 = Vec2::ONE;

#[test]
fn a_fast_collider_is_swept_from_its_last_pose_and_a_teleported_one_is_not() {
    let mut world = TestWorld::new();
    let (bullet, wall) = (world.spawn_box(UNIT, Vec2::X * -101.0), world.spawn_box(UNIT, Vec2::ZERO));
    let child = world.spawn_box(UNIT, Vec2::X * 3.0);
    world
        .world_mut()
        .entity_mut(child)
        .insert((ChildOf(bullet), CollisionLayers::new(None, &[CollisionLayer::DEFAULT])));
    assert!(world.run_tick().is_empty(), "spawning sweeps nothing");

    world.world_mut().commands().entity(bullet).teleport_to(Vec2::X * 101.0);
    world.world_mut().flush();
    assert!(world.run_tick().is_empty());

    world.world_mut().despawn(child);
    world.get_transform_mut(bullet).translation.x -= 200.0;
    let [hit] = world.run_tick()[..] else { panic!("expected one hit") };
    assert_eq!((hit.source, hit.target), (bullet, wall));
    assert!((hit.time - 0.5).abs() < 0.001 && (hit.point.x - 0.5).abs() < 0.01 && hit.normal.x > 0.99, "{hit:?}");
    assert!(world.run_tick().is_empty(), "a collider at rest sweeps nothing");
}

#[test]
fn the_first_step_after_spawning_is_swept() {
    let mut world = TestWorld::new();
    let (bullet, _) = (world.spawn_box(UNIT, Vec2::X * -5.0), world.spawn_box(UNIT, Vec2::ZERO));
    world.add_systems(FixedUpdate, move |mut transforms: Query<&mut Transform>| {
        transforms.get_mut(bullet).unwrap().translation.x += 50.0;
    });
    assert_eq!(world.run_tick().len(), 1);
}

#[test]
fn a_child_is_swept_by_its_ancestors_motion_in_the_same_tick() {
    let mut world = TestWorld::new();
    let root = world.spawn(Transform::default());
    let arm = world.spawn((Transform::from_scale(Vec3::splat(2.0)), ChildOf(root)));
    let blade = world.spawn_box(Vec2::new(20.0, 0.5), Vec2::ZERO);
    world.world_mut().entity_mut(blade).insert(ChildOf(arm));
    world.spawn_box(UNIT, Vec2::splat(12.0));
    assert!(world.run_tick().is_empty());
    world.get_transform_mut(root).rotate_z(FRAC_PI_2);
    let [hit] = world.run_tick()[..] else { panic!("expected one hit") };
    assert!((0.4..0.5).contains(&hit.time), "{hit:?}");
}

#[test]
fn flipping_sweeps_nothing() {
    let flips: [fn(&mut Transform); 3] = [
        |transform| transform.scale.x *= -1.0,
        |transform| transform.scale.y *= -1.0,
        |transform| transform.rotate_y(PI),
    ];
    for (flip, is_parent_flipped) in flips.into_iter().flat_map(|flip| [(flip, false), (flip, true)]) {
        let mut world = TestWorld::new();
        let (parent, bar) = (world.spawn(Transform::default()), world.spawn_box(Vec2::new(40.0, 1.0), Vec2::ZERO));
        world.world_mut().entity_mut(bar).insert(ChildOf(parent));
        world.spawn_box(UNIT, Vec2::Y * 10.0);
        for _ in 0..3 {
            assert!(world.run_tick().is_empty());
            flip(&mut world.get_transform_mut(if is_parent_flipped { parent } else { bar }));
        }
    }
}

#[test]
fn a_contact_starts_once_and_ends_once_even_by_despawning() {
    let mut world = TestWorld::new();
    let (first, second) = (world.spawn_box(UNIT, Vec2::ZERO), world.spawn_box(UNIT, Vec2::ZERO));
    let run_tick = |world: &mut TestWorld| {
        let hit_count = world.run_tick().len();
        (hit_count, world.drain_messages::<ContactStarted>().len(), world.drain_messages::<ContactEnded>())
    };
    let ended = vec![ContactEnded { source: first, target: second }];
    assert_eq!([run_tick(&mut world), run_tick(&mut world)], [(1, 1, vec![]), (1, 0, vec![])]);
    world.get_transform_mut(second).translation.x = 5.0;
    assert_eq!([run_tick(&mut world), run_tick(&mut world)], [(1, 0, vec![]), (0, 0, ended.clone())]);
    world.get_transform_mut(second).translation.x = 0.0;
    assert_eq!(run_tick(&mut world), (1, 1, vec![]));
    world.world_mut().despawn(second);
    assert_eq!([run_tick(&mut world), run_tick(&mut world)], [(0, 0, ended), (0, 0, vec![])]);
}

#[test]
fn each_of_32_layers_is_hit_only_by_colliders_that_filter_for_it() {
    let mut world = TestWorld::new();
    let mut spawn = |layers| world.spawn((PolygonCollider::from(create_box(UNIT)), Transform::default(), layers));
    let expected: Vec<_> = (0..32)
        .map(CollisionLayer::new)
        .map(|layer| (spawn(CollisionLayers::new(None, &[layer])), spawn(CollisionLayers::new(Some(layer), &[]))))
        .collect();
    assert_eq!(world.run_tick().iter().map(|hit| (hit.source, hit.target)).collect::<Vec<_>>(), expected);
}

#[test]
fn invalid_transforms_hit_nothing_and_hide_no_other_hit() {
    let transforms = [
        Transform::from_scale(Vec3::ZERO),
        Transform::from_scale(Vec3::new(1.0, 0.0, 1.0)),
        Transform::from_scale(Vec3::NAN),
        Transform::from_scale(Vec3::splat(1e30)),
        Transform::from_translation(Vec3::NAN),
        Transform::from_translation(Vec3::INFINITY),
        Transform::from_translation(Vec3::splat(-1e30)),
        Transform::from_rotation(Quat::from_xyzw(0.0, 0.0, f32::NAN, f32::NAN)),
    ];
    for (transform, has_parent) in transforms.into_iter().flat_map(|transform| [(transform, false), (transform, true)])
    {
        let mut world = TestWorld::new();
        let expected = (world.spawn_box(UNIT, Vec2::ZERO), world.spawn_box(UNIT, Vec2::ZERO));
        let (parent, collider) = (world.spawn(Transform::default()), PolygonCollider::from(create_box(UNIT)));
        // Enough to pass the limit on pairs if they were tested.
        let entities: Vec<_> = (0..1500).map(|_| world.spawn((collider.clone(), transform))).collect();
        if has_parent {
            world.world_mut().entity_mut(parent).add_children(&entities);
        }
        for _ in 0..2 {
            let pairs: Vec<_> = world.run_tick().iter().map(|hit| (hit.source, hit.target)).collect();
            assert_eq!(pairs, [expected], "{transform:?}");
        }
        *world.get_transform_mut(entities[0]) = Transform::default();
        assert_eq!(world.run_tick().len(), 3, "it hits again once it is valid: {transform:?}");
    }
}

#[test]
fn a_rotating_sweep_in_metres_is_as_accurate_as_in_pixels() {
    let [in_pixels, in_metres] = [1.0, 100.0].map(|pixels_per_unit| {
        let mut world = TestWorld::with_plugin(PolygonColliderPlugin::default().with_pixels_per_unit(pixels_per_unit));
        let blade = world.spawn_box(Vec2::new(20.0, 1.0) / pixels_per_unit, Vec2::ZERO);
        world.spawn_box(Vec2::new(100.0, 1.0) / pixels_per_unit, Vec2::Y * 6.0 / pixels_per_unit);
        world.run_tick();
        world.get_transform_mut(blade).rotate_z(1.0);
        world.run_tick()[0].time
    });
    assert!((in_pixels - in_metres).abs() < 0.005, "{in_pixels} {in_metres}");
}

#[test]
fn components_are_registered_for_reflection() {
    use std::any::TypeId;
    let world = TestWorld::new();
    let registry = world.world().resource::<AppTypeRegistry>().read();
    for id in [
        TypeId::of::<PolygonCollider>(),
        TypeId::of::<SpriteCollider>(),
        TypeId::of::<CollisionLayers>(),
        TypeId::of::<Pose>(),
    ] {
        assert!(registry.get_type_data::<ReflectComponent>(id).is_some());
    }
}

#[test]
fn a_clone_and_a_re_enabled_collider_start_at_rest() {
    let mut world = TestWorld::new();
    let (bullet, _) = (world.spawn_box(UNIT, Vec2::X * -50.0), world.spawn_box(UNIT, Vec2::ZERO));
    world.run_tick();
    let clone = world.world_mut().entity_mut(bullet).clone_and_spawn();
    world.get_transform_mut(clone).translation.x = 50.0;
    world.world_mut().entity_mut(bullet).insert(Disabled);
    assert!(world.run_tick().is_empty() && world.is_solid_at(50.0, 0.0));
    world.world_mut().entity_mut(bullet).insert(Transform::from_xyz(80.0, 0.0, 0.0)).remove::<Disabled>();
    assert!(world.run_tick().is_empty() && world.is_solid_at(80.0, 0.0));
}

#[test]
fn a_sparse_disabling_component_disables_only_its_entity() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Pooled;
    let mut app = App::new();
    app.world_mut().register_disabling_component::<Pooled>();
    app.add_plugins(PolygonColliderPlugin::new(Update));
    let bundle = (PolygonCollider::from(create_box(UNIT)), Transform::default());
    let entities = [(); 3].map(|()| app.world_mut().spawn(bundle.clone()).id());
    app.world_mut().entity_mut(entities[1]).insert(Pooled);
    app.update();
    let hits = app.world().resource::<Messages<Hit>>().iter_current_update_messages();
    assert_eq!(hits.map(|hit| (hit.source, hit.target)).collect::<Vec<_>>(), [(entities[0], entities[2])]);
}
