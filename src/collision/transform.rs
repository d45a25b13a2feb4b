//! Keeps each collider's [`Pose`] in step with its [`Transform`].

use std::sync::Arc;

use bevy::{
    ecs::entity_disabling::Disabled,
    math::{DMat2, DVec2},
    prelude::*,
};

use super::{
    collider::{PolygonCollider, Pose},
    detection::MAX_COORDINATE,
    sprite::SpriteScale,
};
use crate::geometry::{Placement, Shape};

/// Smaller shear factors are rounding error.
const MIN_SHEAR_FACTOR: f32 = 1e-5;

/// A rotated child of a parent with non-uniform scale is drawn sheared. A [`Pose`] has no shear, so the collider holds a
/// sheared copy of its shape, and this component keeps the original.
#[derive(Component, Clone)]
pub(super) struct ShearedShape {
    original: Arc<Shape>,
    sheared: Arc<Shape>,
    factor: f32,
}

type Ancestors<'w, 's> = Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>;

/// Gives each new collider its first pose before it moves, so that its first step is swept too.
pub(super) fn initialize_poses(
    mut colliders: Query<(&Transform, &mut Pose, Option<&ChildOf>), Added<Pose>>,
    ancestors: Ancestors,
) {
    for (transform, mut pose, parent) in &mut colliders {
        if !pose.is_valid() {
            pose.0 = decompose_world_transform(transform, parent, Vec2::ONE, &ancestors).0;
        }
    }
}

/// Writes each collider's pose. [`GlobalTransform`] would be a frame late in a fixed schedule, so this composes the
/// ancestors' transforms itself.
pub(super) fn follow_transforms(
    mut commands: Commands,
    mut colliders: Query<(Entity, &Transform, &mut Pose, Option<&SpriteScale>, Option<&ChildOf>, Has<ShearedShape>)>,
    mut shapes: Query<(&mut PolygonCollider, Option<&ShearedShape>)>,
    ancestors: Ancestors,
) {
    let mut update_pose = |entity: Entity,
                           transform: &Transform,
                           pose: &mut Pose,
                           sprite_scale: Option<&SpriteScale>,
                           parent: Option<&ChildOf>,
                           is_sheared: bool| {
        let sprite_scale = sprite_scale.map_or(Vec2::ONE, |scale| scale.0);
        let [x, y, z, w] = transform.rotation.to_array();
        let placement = if parent.is_none() && !is_sheared && x == 0.0 && y == 0.0 {
            let rotation = Rot2 { cos: 1.0 - 2.0 * z * z, sin: 2.0 * w * z };
            Placement {
                rotation,
                scale: transform.scale.xy() * sprite_scale,
                ..Placement::at(transform.translation.xy())
            }
        } else {
            let (placement, shear_factor) = decompose_world_transform(transform, parent, sprite_scale, &ancestors);
            if (is_sheared || shear_factor != 0.0)
                && let Ok((mut collider, sheared_shape)) = shapes.get_mut(entity)
            {
                apply_shear(shear_factor, &mut collider, sheared_shape, commands.entity(entity));
            }
            placement
        };
        pose.0 = add_motion(placement, pose);
    };
    let Ok(tables) = colliders.contiguous_iter_mut() else {
        // A disabling component with sparse-set storage makes every query non-contiguous.
        for (entity, transform, mut pose, sprite_scale, parent, is_sheared) in &mut colliders {
            update_pose(entity, transform, &mut pose, sprite_scale, parent, is_sheared);
        }
        return;
    };
    for (entities, transforms, mut poses, sprite_scales, parents, is_sheared) in tables {
        for (row, (transform, pose)) in transforms.iter().zip(poses.iter_mut()).enumerate() {
            let (sprite_scale, parent) =
                (sprite_scales.map(|scales| &scales[row]), parents.map(|parents| &parents[row]));
            update_pose(entities[row], transform, pose, sprite_scale, parent, is_sheared);
        }
    }
}

/// Returns `current` with the displacement and the rotation since `previous`.
#[inline(always)]
fn add_motion(current: Placement, previous: &Placement) -> Placement {
    if !previous.is_valid() || previous.position.abs().max_element() > MAX_COORDINATE {
        return current;
    }
    // A flip is instant, although it can change `rotation` by a half turn.
    let has_flipped = (current.scale * previous.scale).min_element() < 0.0;
    let has_rotated = current.rotation != previous.rotation && !has_flipped;
    let rotation_delta = if has_rotated { (current.rotation * previous.rotation.inverse()).as_radians() } else { 0.0 };
    Placement { displacement: current.position - previous.position, rotation_delta, ..current }
}

/// Projects the world transform onto the xy plane. Returns it as a placement, and the shear along x that precedes that.
fn decompose_world_transform(
    transform: &Transform,
    parent: Option<&ChildOf>,
    sprite_scale: Vec2,
    ancestors: &Ancestors,
) -> (Placement, f32) {
    let (mut affine, mut x_sign, mut parent) = (transform.compute_affine(), transform.scale.x.signum(), parent);
    while let Some((parent_transform, grandparent)) = parent.and_then(|child_of| ancestors.get(child_of.parent()).ok())
    {
        affine = parent_transform.compute_affine() * affine;
        // Otherwise a flip along x would be taken for a half turn with a flip along y.
        x_sign *= parent_transform.scale.x.signum();
        parent = grandparent;
    }
    let (x_axis, y_axis) = (affine.x_axis.xy() * sprite_scale.x, affine.y_axis.xy() * sprite_scale.y);
    let x_scale = x_axis.length() * x_sign;
    let direction = x_axis / x_scale;
    let placement = Placement {
        rotation: Rot2 { cos: direction.x, sin: direction.y },
        scale: Vec2::new(x_scale, direction.perp_dot(y_axis)),
        ..Placement::at(affine.translation.xy())
    };
    let is_sheared = direction.dot(y_axis).abs() > MIN_SHEAR_FACTOR * y_axis.length();
    (placement, if is_sheared && placement.is_valid() { direction.dot(y_axis) / x_scale } else { 0.0 })
}

fn apply_shear(
    factor: f32,
    collider: &mut Mut<PolygonCollider>,
    previous: Option<&ShearedShape>,
    mut entity: EntityCommands,
) {
    // If the game or a new sprite frame has replaced the shape, that is the new original.
    let current = previous.filter(|previous| Arc::ptr_eq(&previous.sheared, &collider.0));
    let original = current.map_or(&collider.0, |current| &current.original);
    if factor == 0.0 {
        if previous.is_some() {
            collider.0 = original.clone();
            entity.try_remove::<ShearedShape>();
        }
    } else if current.is_none_or(|current| current.factor != factor) {
        let matrix = DMat2::from_cols(DVec2::X, DVec2::new(factor.into(), 1.0));
        let (original, sheared) = (original.clone(), Arc::new(original.transformed(matrix, DVec2::ZERO)));
        collider.0 = sheared.clone();
        entity.try_insert(ShearedShape { original, sheared, factor });
    }
}
