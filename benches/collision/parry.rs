//! Per-frame collision detection with parry: a persistent BVH over the targets, refitted each frame, and a shape
//! cast for each candidate pair.

use bevy::prelude::*;
use parry2d::{
    bounding_volume::{Aabb, BoundingVolume},
    math::{Pose, Vector},
    partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace},
    query::{NonlinearRigidMotion, ShapeCastOptions, cast_shapes, cast_shapes_nonlinear},
    shape::SharedShape,
};
use polygon_invaders::geometry::Placement;

use crate::{
    scenes::CollisionScene,
    shapes::{to_parry_pose, to_parry_vector},
};

/// The maximum vertex error within a rotation substep. This and the curve tolerance match the `geometry` module.
const ROTATION_TOLERANCE_PIXELS: f32 = 1.0 / 24.0;
const CURVE_TOLERANCE_PIXELS: f32 = 1.0 / 64.0;

/// Skips the contact point and normal for initially overlapping shapes, which are the most expensive for parry.
const SHAPE_CAST_OPTIONS: ShapeCastOptions = ShapeCastOptions {
    max_time_of_impact: 1.0,
    target_distance: 0.0,
    stop_at_penetration: true,
    compute_impact_geometry_on_penetration: false,
};

/// How to sweep a pair in which at least one body rotates.
#[derive(Clone, Copy, PartialEq)]
pub enum RotationStrategy {
    /// Uses parry's nonlinear shape cast.
    NonlinearCast,
    /// Uses linear substeps, subdivided with the same tolerances as ours.
    LinearSubsteps,
}

/// A body, with its pose at the start of the tick.
struct ParryBody {
    shape: SharedShape,
    pose: Pose,
    velocity: Vector,
    angular_velocity: f32,
    bounding_radius: f32,
}

impl ParryBody {
    fn compute_swept_bounds(&self) -> Aabb {
        let bounds = self.shape.compute_aabb(&self.pose);
        bounds.merged(&bounds.translated(self.velocity)).loosened(self.bounding_radius * self.angular_velocity.abs())
    }

    fn to_rigid_motion(&self) -> NonlinearRigidMotion {
        NonlinearRigidMotion::new(self.pose, Vector::ZERO, self.velocity, self.angular_velocity)
    }
}

pub struct ParryDetector {
    targets: Vec<ParryBody>,
    movers: Vec<ParryBody>,
    rotation_strategy: RotationStrategy,
    bvh: Bvh,
    workspace: BvhWorkspace,
    hit_pairs: Vec<(usize, usize)>,
}

impl ParryDetector {
    pub fn new(scene: &CollisionScene, representation_index: usize, rotation_strategy: RotationStrategy) -> Self {
        let create_body = |&(shape, placement): &(usize, Placement)| {
            let shape = &scene.shapes[shape];
            ParryBody {
                shape: shape.parry_shapes[representation_index].clone().unwrap(),
                pose: to_parry_pose(&placement.interpolate(0.0)),
                velocity: to_parry_vector(placement.displacement),
                angular_velocity: placement.rotation_delta,
                bounding_radius: shape.native_shape.edges().map(|edge| edge.from.length() as f32).fold(0.0, f32::max),
            }
        };
        let targets: Vec<_> = scene.targets.iter().map(create_body).collect();
        Self {
            bvh: Bvh::from_leaves(
                BvhBuildStrategy::Binned,
                &targets.iter().map(ParryBody::compute_swept_bounds).collect::<Vec<_>>(),
            ),
            movers: scene.movers.iter().map(create_body).collect(),
            workspace: default(),
            hit_pairs: Vec::new(),
            targets,
            rotation_strategy,
        }
    }

    /// Returns the `(mover, target)` indices of each hit.
    pub fn run_frame(&mut self) -> &[(usize, usize)] {
        for (target, index) in self.targets.iter().zip(0..) {
            self.bvh.insert_or_update_partially(target.compute_swept_bounds(), index, 0.0);
        }
        self.bvh.refit(&mut self.workspace);
        self.hit_pairs.clear();
        for (index, mover) in self.movers.iter().enumerate() {
            for target in self.bvh.intersect_aabb(&mover.compute_swept_bounds()) {
                if has_contact(mover, &self.targets[target as usize], self.rotation_strategy) {
                    self.hit_pairs.push((index, target as usize));
                }
            }
        }
        &self.hit_pairs
    }
}

fn has_contact(mover: &ParryBody, target: &ParryBody, rotation_strategy: RotationStrategy) -> bool {
    let (a, b) = (&*mover.shape, &*target.shape);
    if mover.angular_velocity == 0.0 && target.angular_velocity == 0.0 {
        cast_shapes(&mover.pose, mover.velocity, a, &target.pose, target.velocity, b, SHAPE_CAST_OPTIONS)
            .unwrap()
            .is_some()
    } else if rotation_strategy == RotationStrategy::NonlinearCast {
        cast_shapes_nonlinear(&mover.to_rigid_motion(), a, &target.to_rigid_motion(), b, 0.0, 1.0, true)
            .unwrap()
            .is_some()
    } else {
        has_contact_in_substeps(mover, target)
    }
}

fn has_contact_in_substeps(mover: &ParryBody, target: &ParryBody) -> bool {
    let (mover_motion, target_motion) = (mover.to_rigid_motion(), target.to_rigid_motion());
    let compute_relative_pose =
        |time: f32| target_motion.position_at_time(time).inv_mul(&mover_motion.position_at_time(time));
    let (target_rotation, relative_rotation) =
        (target.angular_velocity.abs(), (mover.angular_velocity - target.angular_velocity).abs());
    let relative_speed = (mover.velocity - target.velocity).length();
    let max_distance = mover.pose.translation.distance(target.pose.translation) + relative_speed;
    let curvature = target_rotation * (target_rotation * max_distance + 2.0 * relative_speed);

    let (mut current_pose, end_pose) = (target.pose.inv_mul(&mover.pose), compute_relative_pose(1.0));
    let start = mover.shape.compute_aabb(&current_pose);
    let swept_bounds = start.merged(&start.translated(end_pose.translation - current_pose.translation));
    if !swept_bounds
        .loosened(relative_rotation * mover.bounding_radius + curvature / 8.0 + CURVE_TOLERANCE_PIXELS)
        .intersects(&target.shape.compute_local_aabb())
    {
        return false;
    }
    let substep_count = (relative_rotation * mover.bounding_radius / ROTATION_TOLERANCE_PIXELS)
        .max((curvature / (8.0 * CURVE_TOLERANCE_PIXELS)).sqrt()) as u32
        + 1;
    (1..=substep_count).any(|substep| {
        let next_pose = if substep == substep_count {
            end_pose
        } else {
            compute_relative_pose(substep as f32 / substep_count as f32)
        };
        let (start, displacement) = (current_pose, next_pose.translation - current_pose.translation);
        current_pose = next_pose;
        cast_shapes(
            &start,
            displacement,
            &*mover.shape,
            &Pose::IDENTITY,
            Vector::ZERO,
            &*target.shape,
            SHAPE_CAST_OPTIONS,
        )
        .unwrap()
        .is_some()
    })
}
