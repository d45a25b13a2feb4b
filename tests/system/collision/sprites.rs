//! `SpriteCollider` matches the sprite as it is drawn.

use std::sync::Arc;

use bevy::{asset::RenderAssetUsages, ecs::entity_disabling::Disabled, prelude::*, sprite::Anchor};
use polygon_invaders::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::test_world::{TestWorld, create_image};

fn sample_transform(rng: &mut Pcg32) -> Transform {
    let mut sample_scale = || rng.random_range(0.5..2.0) * if rng.random() { 1.0 } else { -1.0 };
    Transform::from_scale(Vec3::new(sample_scale(), sample_scale(), 1.0))
        .with_translation(Vec3::new(rng.random_range(-99.0..99.0), rng.random_range(-99.0..99.0), 0.0))
        .with_rotation(Quat::from_rotation_z(rng.random_range(-3.0..3.0)))
}

/// The oracle is Bevy's own mapping from a position to a texel, which its sprite picking uses.
#[test]
fn the_collider_covers_exactly_the_drawn_pixels() {
    let (mut world, mut rng) = (TestWorld::new(), Pcg32::seed_from_u64(1978));
    let rows: Vec<String> = (0..12).map(|_| (0..16).map(|_| if rng.random() { '#' } else { '.' }).collect()).collect();
    let image = world.add_image(&rows.iter().map(String::as_str).collect::<Vec<_>>());
    let layout = TextureAtlasLayout::from_grid(UVec2::new(8, 6), 2, 2, None, None);
    let layout = world.world_mut().resource_mut::<Assets<TextureAtlasLayout>>().add(layout);
    let (parent, entity) = (world.spawn(Transform::default()), world.spawn(SpriteCollider));
    let mut solid_count = 0;
    for _ in 0..200 {
        let sprite = Sprite {
            texture_atlas: rng
                .random::<bool>()
                .then(|| TextureAtlas { layout: layout.clone(), index: rng.random_range(0..4) }),
            rect: rng.random::<bool>().then_some(Rect::new(1.0, 2.0, 7.0, 5.0)),
            custom_size: rng.random::<bool>().then_some(Vec2::new(30.0, 7.0)),
            flip_x: rng.random(),
            flip_y: rng.random(),
            ..Sprite::from_image(image.clone())
        };
        let anchor = [Anchor::CENTER, Anchor::TOP_LEFT, Anchor(Vec2::new(0.3, -0.9))][rng.random_range(0..3)];
        *world.get_transform_mut(parent) = sample_transform(&mut rng);
        let mut entity_mut = world.world_mut().entity_mut(entity);
        entity_mut.insert((sprite.clone(), anchor, sample_transform(&mut rng))).remove::<ChildOf>();
        if rng.random() {
            entity_mut.insert(ChildOf(parent));
        }
        world.run_tick();

        let to_world = *world.world().get::<GlobalTransform>(entity).unwrap();
        for _ in 0..40 {
            let local = Vec2::new(rng.random_range(-20.0..20.0), rng.random_range(-12.0..12.0));
            let texel =
                sprite.compute_pixel_space_point(local, anchor, world.world().resource(), world.world().resource());
            let (Ok(position) | Err(position)) = texel;
            // The hit rule allows an error of 1/256 pixel.
            if (position - position.round()).abs().min_element() > 0.01 {
                let expected = texel.is_ok_and(|texel| rows[texel.y as usize].as_bytes()[texel.x as usize] == b'#');
                let point = to_world.transform_point(local.extend(0.0));
                assert_eq!(world.is_solid_at(point.x, point.y), expected, "{local} in {sprite:?}, {anchor:?}");
                solid_count += u32::from(expected);
            }
        }
    }
    assert!(solid_count > 300, "{solid_count}");
}

#[test]
fn a_collider_follows_an_image_that_loads_late_and_reloads() {
    let mut world = TestWorld::new();
    let handle = world.world().resource::<Assets<Image>>().reserve_handle();
    world.spawn((Sprite::from_image(handle.clone()), SpriteCollider));
    world.run_tick();
    assert!(!world.is_solid_at(-0.5, 0.0));
    for (row, expected) in [("#.", [true, false]), (".#", [false, true])] {
        world.world_mut().resource_mut::<Assets<Image>>().insert(&handle, create_image(&[row])).unwrap();
        world.run_tick();
        world.run_tick();
        assert_eq!([-0.5, 0.5].map(|x| world.is_solid_at(x, 0.0)), expected);
    }
}

#[test]
fn each_frame_is_traced_once_for_all_entities() {
    let mut world = TestWorld::new();
    let sprite = Sprite::from_image(world.add_image(&["#.##"]));
    let entities = [(); 2].map(|()| world.spawn((sprite.clone(), SpriteCollider)));
    let shapes = [(0, 0.0), (0, 2.0), (1, 0.0)].map(|(index, x)| {
        world.world_mut().get_mut::<Sprite>(entities[index]).unwrap().rect = Some(Rect::new(x, 0.0, x + 2.0, 1.0));
        world.run_tick();
        world.world().get::<PolygonCollider>(entities[index]).unwrap().0.clone()
    });
    assert!(Arc::ptr_eq(&shapes[0], &shapes[2]) && !Arc::ptr_eq(&shapes[0], &shapes[1]));
}

#[test]
fn an_unreadable_image_or_an_invalid_rect_hits_nothing() {
    let mut world = TestWorld::new();
    let gpu_only = world.world_mut().resource_mut::<Assets<Image>>().add(Image { data: None, ..create_image(&["#"]) });
    world.spawn((Sprite::from_image(gpu_only), SpriteCollider));
    let not_yet_uploaded = Image { asset_usage: RenderAssetUsages::RENDER_WORLD, ..create_image(&["#"]) };
    let not_yet_uploaded = world.world_mut().resource_mut::<Assets<Image>>().add(not_yet_uploaded);
    world.spawn((Sprite::from_image(not_yet_uploaded), SpriteCollider));
    let sprite = Sprite::from_image(world.add_image(&["#"]));
    for max in [Vec2::ZERO, Vec2::NAN, Vec2::INFINITY, Vec2::splat(1e6)] {
        world.spawn((Sprite { rect: Some(Rect { min: Vec2::ZERO, max }), ..sprite.clone() }, SpriteCollider));
    }
    world.spawn((sprite.clone(), Anchor(Vec2::NAN), SpriteCollider));
    let expected = (world.spawn((sprite.clone(), SpriteCollider)), world.spawn((sprite, SpriteCollider)));
    assert_eq!(world.run_tick().iter().map(|hit| (hit.source, hit.target)).collect::<Vec<_>>(), [expected]);
}

#[test]
fn a_sprite_spawned_disabled_hits_once_enabled_and_until_its_marker_is_removed() {
    let mut world = TestWorld::new();
    let sprite = Sprite::from_image(world.add_image(&["#"]));
    let entity = world.spawn((sprite, SpriteCollider, Disabled));
    (0..3).for_each(|_| drop(world.run_tick()));
    world.world_mut().entity_mut(entity).remove::<Disabled>();
    world.run_tick();
    assert!(world.is_solid_at(0.0, 0.0));
    world.world_mut().entity_mut(entity).remove::<SpriteCollider>();
    world.run_tick();
    assert!(!world.is_solid_at(0.0, 0.0));
}
