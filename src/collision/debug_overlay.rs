//! Draws colliders and hits with gizmos.

use bevy::{color::palettes::basic, prelude::*};

use super::{
    collider::{PolygonCollider, Pose},
    detection::{Hit, PixelSize},
};

const NORMAL_LENGTH_PIXELS: f32 = 12.0;

/// Draws each collider's outline in green, and each hit's point and normal in red. It needs the `debug-overlay` feature.
pub struct PolygonColliderDebugPlugin;

/// The overlay's gizmo group. To hide the overlay, disable this group in [`GizmoConfigStore`].
#[derive(GizmoConfigGroup, Reflect, Default)]
pub struct ColliderGizmos;

impl Plugin for PolygonColliderDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<ColliderGizmos>().add_systems(Update, draw_overlay);
    }
}

fn draw_overlay(
    mut gizmos: Gizmos<ColliderGizmos>,
    colliders: Query<(&PolygonCollider, &Pose)>,
    mut hits: MessageReader<Hit>,
    pixel_size: Res<PixelSize>,
) {
    for (collider, pose) in colliders.iter().filter(|(_, pose)| pose.is_valid()) {
        let transform = pose.to_affine_at(1.0);
        for edge in collider.edges().map(|edge| edge.transformed(&transform)) {
            gizmos.line_2d(edge.from.as_vec2(), edge.to.as_vec2(), basic::LIME);
        }
    }
    for hit in hits.read() {
        gizmos.arrow_2d(hit.point, hit.point + hit.normal * NORMAL_LENGTH_PIXELS * pixel_size.0, basic::RED);
    }
}
