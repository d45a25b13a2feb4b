//! Moves a collider without sweeping the way there.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::collider::Pose;

/// The entities whose motion, and whose descendants' motion, is not swept in the next tick.
#[derive(Resource, Default)]
pub(super) struct PendingTeleports(Vec<Entity>);

/// Adds [`teleport_to`](Self::teleport_to) to [`EntityCommands`].
pub trait TeleportCommandsExt {
    /// Sets the x and y of the entity's [`Transform::translation`]. In the next tick, the entity and its descendants
    /// hit only what they overlap at their new positions, and nothing on the way there.
    fn teleport_to(&mut self, position: Vec2) -> &mut Self;
}

impl TeleportCommandsExt for EntityCommands<'_> {
    fn teleport_to(&mut self, position: Vec2) -> &mut Self {
        self.queue(move |mut entity: EntityWorldMut| {
            if let Some(mut transform) = entity.get_mut::<Transform>() {
                transform.translation = position.extend(transform.translation.z);
            }
            let id = entity.id();
            if let Some(mut teleports) = entity.get_resource_mut::<PendingTeleports>() {
                teleports.0.push(id);
            }
        })
    }
}

/// A pooled entity is usually moved while it is disabled.
pub(super) fn teleport_on_enable(event: On<Remove, Disabled>, mut teleports: ResMut<PendingTeleports>) {
    teleports.0.push(event.entity);
}

pub(super) fn reset_teleported_poses(
    mut teleports: ResMut<PendingTeleports>,
    mut poses: Query<&mut Pose, With<Transform>>,
    children: Query<&Children, Allow<Disabled>>,
) {
    for root in teleports.0.drain(..) {
        for entity in children.iter_descendants(root).chain([root]) {
            if let Ok(mut pose) = poses.get_mut(entity) {
                *pose = Pose::default();
            }
        }
    }
}
