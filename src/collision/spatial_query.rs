//! Point, ray and shape queries.

use bevy::{
    ecs::{
        query::QueryFilter,
        schedule::ScheduleConfigs,
        system::{ScheduleSystem, SystemParam},
    },
    prelude::*,
};

use super::{
    broad_phase::BroadPhase,
    collider::{PolygonCollider, Pose, SpawnIndex},
    detection::{MAX_COORDINATE, PixelSize},
    layers::{CollisionLayer, CollisionLayers},
};
use crate::geometry::{Bounds, Contact, PlacedShape, Placement, Shape, cast_ray, contact_with_pixel_size};

/// Queries the colliders that are on a layer, at their poses at the end of the last tick.
///
/// It finds only those that match `F`, so a system can write the poses of other entities while it holds the query.
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's, F: QueryFilter + 'static = ()> {
    broad_phase: Res<'w, BroadPhase>,
    pixel_size: Res<'w, PixelSize>,
    colliders: Query<'w, 's, (&'static PolygonCollider, &'static Pose, &'static SpawnIndex), F>,
}

/// Selects the colliders that a [`SpatialQuery`] finds. The default selects all.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SpatialFilter {
    layer_mask: u32,
    excluded_entity: Option<Entity>,
}

impl Default for SpatialFilter {
    fn default() -> Self {
        Self { layer_mask: u32::MAX, excluded_entity: None }
    }
}

impl SpatialFilter {
    /// Selects the colliders on any of `layers`.
    pub const fn from_layers(layers: &[CollisionLayer]) -> Self {
        Self::from_mask(CollisionLayer::to_mask(layers))
    }

    /// Like [`Self::from_layers`], with a bit in `layer_mask` for each layer's index.
    pub const fn from_mask(layer_mask: u32) -> Self {
        Self { layer_mask, excluded_entity: None }
    }

    /// Leaves out `entity`, such as the one that a ray starts inside.
    pub const fn excluding(self, entity: Entity) -> Self {
        Self { excluded_entity: Some(entity), ..self }
    }
}

/// The first collider that a cast meets.
#[derive(Debug, Clone, Copy, Deref)]
pub struct CastHit {
    /// The collider's entity.
    pub entity: Entity,
    /// `time` is the fraction of the cast's length, and is 0 for a cast that starts inside the collider.
    #[deref]
    pub contact: Contact,
}

/// Returns a system for a game that writes each [`Pose`] itself, and queries colliders before the tick's hits are
/// detected. From then until detection, [`SpatialQuery`] finds the colliders on the layers of `filter`, and no others.
pub fn update_spatial_index(filter: SpatialFilter) -> ScheduleConfigs<ScheduleSystem> {
    let system = move |mut broad_phase: ResMut<BroadPhase>,
                       colliders: Query<(Entity, &CollisionLayers, &PolygonCollider, &Pose)>| {
        broad_phase.clear();
        colliders.iter().for_each(|(entity, layers, collider, pose)| {
            if let Some(layer) = layers.membership.filter(|layer| filter.layer_mask & 1 << layer.index() != 0)
                && let bounds = collider.compute_swept_bounds(pose)
                && bounds.is_within(MAX_COORDINATE)
            {
                broad_phase.insert(entity, layer, bounds);
            }
        });
        broad_phase.prepare_for_queries();
    };
    system.into_configs()
}

impl<F: QueryFilter> SpatialQuery<'_, '_, F> {
    /// Returns the entities whose colliders contain `point`, in the order of spawning.
    pub fn find_at_point(&self, point: Vec2, filter: SpatialFilter) -> Vec<Entity> {
        let mut found = Vec::new();
        self.visit_candidates(Bounds::from_point(point), filter, |entity, spawn_index, placed_shape| {
            found.extend(cast_ray(point, point, placed_shape).map(|_| (spawn_index, entity)));
        });
        found.sort_unstable();
        found.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Returns the first collider on the line segment from `start` to `end`.
    pub fn cast_ray(&self, start: Vec2, end: Vec2, filter: SpatialFilter) -> Option<CastHit> {
        let bounds = Bounds::from_point(start).union(Bounds::from_point(end));
        self.find_first_hit(bounds, filter, |placed_shape| cast_ray(start, end, placed_shape))
    }

    /// Returns the first collider that `shape` overlaps during the motion of `placement`. See [`Placement::glide_to`].
    pub fn cast_shape(&self, shape: &Shape, placement: &Placement, filter: SpatialFilter) -> Option<CastHit> {
        self.find_first_hit(shape.compute_swept_bounds(placement), filter, |(target_shape, target_pose)| {
            contact_with_pixel_size(
                (shape, placement),
                (target_shape, &target_pose.interpolate(1.0)),
                self.pixel_size.0,
            )
        })
    }

    /// Returns the earliest result of `find_contact` among the colliders that [`Self::for_each_candidate`] visits.
    /// The collider that was spawned first wins a tie.
    #[inline]
    pub fn find_first_hit(
        &self,
        bounds: Bounds,
        filter: SpatialFilter,
        mut find_contact: impl FnMut(PlacedShape) -> Option<Contact>,
    ) -> Option<CastHit> {
        let mut first: Option<(SpawnIndex, CastHit)> = None;
        self.visit_candidates(bounds, filter, |entity, spawn_index, placed_shape| {
            if let Some(contact) = find_contact(placed_shape)
                && first
                    .is_none_or(|(first_index, first_hit)| (contact.time, spawn_index) < (first_hit.time, first_index))
            {
                first = Some((spawn_index, CastHit { entity, contact }));
            }
        });
        first.map(|(_, hit)| hit)
    }

    /// Visits each collider whose bounds overlap `bounds` at any time in the tick. Its placement includes its motion.
    #[inline]
    pub fn for_each_candidate<'a>(
        &'a self,
        bounds: Bounds,
        filter: SpatialFilter,
        mut visit: impl FnMut(PlacedShape<'a>),
    ) {
        self.visit_candidates(bounds, filter, |_, _, placed_shape| visit(placed_shape));
    }

    /// Returns the shape and the placement of a collider that a query has found.
    pub fn get_placed_shape(&self, entity: Entity) -> Option<PlacedShape<'_>> {
        self.colliders.get(entity).ok().map(|(collider, pose, _)| (&*collider.0, &pose.0))
    }

    /// Returns whether any collider is on a layer of `filter`.
    pub fn has_colliders(&self, filter: SpatialFilter) -> bool {
        self.broad_phase.occupied_layer_mask() & filter.layer_mask != 0
    }

    #[inline]
    fn visit_candidates<'a>(
        &'a self,
        bounds: Bounds,
        filter: SpatialFilter,
        mut visit: impl FnMut(Entity, SpawnIndex, PlacedShape<'a>),
    ) {
        self.broad_phase.for_each_overlap(bounds, filter.layer_mask, |entity| {
            if let Ok((collider, pose, &spawn_index)) = self.colliders.get(entity)
                && pose.is_valid()
                && filter.excluded_entity != Some(entity)
            {
                visit(entity, spawn_index, (collider, pose));
            }
        });
    }
}
