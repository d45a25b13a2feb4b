//! Generates the movers and targets of one tick.

use std::f32::consts::TAU;

use bevy::prelude::*;
use polygon_invaders::geometry::{Placement, contact};
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::shapes::BenchmarkShape;

/// The field area per target in square pixels, before scaling by `area_fraction`.
pub const AREA_PER_TARGET: f32 = 4000.0;

/// Each mover is tested against each target.
#[derive(Default)]
pub struct CollisionScene {
    pub shapes: Vec<BenchmarkShape>,
    /// Each target's index in `shapes`, and its placement.
    pub targets: Vec<(usize, Placement)>,
    pub movers: Vec<(usize, Placement)>,
}

#[derive(Clone, Copy)]
pub struct ShotSceneConfig {
    pub target_count: usize,
    pub shot_count: usize,
    pub area_fraction: f32,
    /// A target's maximum rotation during the tick, in radians.
    pub max_rotation_delta: f32,
}

fn sample_placement(field_size: Vec2, rng: &mut Pcg32) -> Placement {
    Placement {
        rotation: Rot2::radians(rng.random_range(0.0..TAU)),
        ..Placement::at(Vec2::new(rng.random(), rng.random()) * field_size)
    }
}

fn generate_small_shapes(rng: &mut Pcg32) -> Vec<BenchmarkShape> {
    [(12, 8), (24, 24)]
        .repeat(4)
        .into_iter()
        .map(|(width, height)| BenchmarkShape::generate_enemy_sprite(width, height, rng))
        .collect()
}

impl CollisionScene {
    /// Generates shots among rotated targets.
    pub fn generate_shot_scene(config: ShotSceneConfig, rng: &mut Pcg32) -> Self {
        let mut scene = Self { shapes: generate_small_shapes(rng), ..default() };
        let field_size = Vec2::splat((config.target_count as f32 * AREA_PER_TARGET * config.area_fraction).sqrt());
        for index in 0..config.target_count {
            let rotation_delta = config.max_rotation_delta * rng.random_range(-1.0..1.0);
            scene
                .targets
                .push((index % scene.shapes.len(), Placement { rotation_delta, ..sample_placement(field_size, rng) }));
        }
        for _ in 0..config.shot_count {
            let shot = sample_placement(field_size, rng);
            let displacement = shot.rotation * Vec2::Y * rng.random_range(2.0..8.0);
            scene.movers.push((scene.shapes.len(), Placement { displacement, ..shot }));
        }
        scene.shapes.push(BenchmarkShape::create_shot());
        scene
    }

    /// Generates spinning, falling shards around a rotating hull. As in the game, none overlaps it initially.
    pub fn generate_shard_scene(shard_count: usize, hull_size: UVec2, rng: &mut Pcg32) -> Self {
        let mut scene = Self { shapes: generate_small_shapes(rng), ..default() };
        let hull = BenchmarkShape::generate_enemy_sprite(hull_size.x, hull_size.y, rng);
        let field_size = Vec2::splat(hull.size.max_element() + 24.0);
        let hull_placement = Placement {
            position: field_size / 2.0,
            displacement: Vec2::X * 0.5,
            rotation_delta: 0.01,
            ..sample_placement(field_size, rng)
        };
        while scene.movers.len() < shard_count {
            let shape_index = rng.random_range(0..scene.shapes.len());
            let displacement = Vec2::new(rng.random_range(-1.0..1.0), -rng.random_range(0.5..2.4));
            let shard = Placement {
                displacement,
                rotation_delta: rng.random_range(-0.04..0.04),
                ..sample_placement(field_size, rng)
            };
            let start_placements = (shard.interpolate(0.0), hull_placement.interpolate(0.0));
            if contact(
                (&scene.shapes[shape_index].native_shape, &start_placements.0),
                (&hull.native_shape, &start_placements.1),
            )
            .is_none()
            {
                scene.movers.push((shape_index, shard));
            }
        }
        scene.targets.push((scene.shapes.len(), hull_placement));
        scene.shapes.push(hull);
        scene
    }

    pub fn has_rotation(&self) -> bool {
        self.targets.iter().chain(&self.movers).any(|(_, placement)| placement.rotation_delta != 0.0)
    }
}
