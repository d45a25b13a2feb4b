//! The collision detection system.

use std::{ops::Range, slice::from_ref};

use bevy::prelude::*;

use super::{
    broad_phase::BroadPhase,
    collider::{PolygonCollider, Pose, SpawnIndex},
    layers::CollisionLayers,
    trajectory::{Trajectory, TrajectorySegment, find_first_contact},
};
use crate::geometry::{Bounds, Contact, MAX_BROAD_PHASE_PAIRS, SetBits, contact_with_pixel_size};

/// A message that two entities overlapped during this tick. Each pair is reported once, sorted by time and
/// then by [`SpawnIndex`].
#[derive(Message, Debug, Clone, Copy, Deref)]
pub struct Hit {
    /// The entity whose filters include the target's layer. If that applies to both, the one spawned first.
    pub source: Entity,
    /// The entity on the layer that `source` is tested against.
    pub target: Entity,
    /// The time, the point, and the normal of the target's surface.
    #[deref]
    pub contact: Contact,
}

/// A message that more than [`MAX_BROAD_PHASE_PAIRS`] pairs overlapped in the broad phase, so this tick has no hits.
#[derive(Message, Debug, Clone, Copy)]
pub struct PairLimitExceeded;

/// The pairs whose bounds overlapped in the last tick. Recorded only while this resource exists.
#[derive(Resource, Default)]
pub struct BroadPhasePairs(pub Vec<[(PolygonCollider, Pose); 2]>);

/// The size of a pixel in world units.
#[derive(Resource)]
pub(super) struct PixelSize(pub f32);

/// Max number of pairs in [`BroadPhasePairs`]. More would be too many to inspect.
const MAX_RECORDED_PAIRS: usize = 1000;

/// The columns of one ECS table of colliders. Indexing them is faster than a query lookup for each pair.
#[derive(Clone, Copy)]
struct ColliderTable<'w> {
    entities: &'w [Entity],
    colliders: &'w [PolygonCollider],
    poses: &'w [Pose],
    layers: &'w [CollisionLayers],
    spawn_indices: &'w [SpawnIndex],
    trajectories: Option<&'w [Trajectory]>,
}

/// One row of a [`ColliderTable`].
struct Collidable<'w> {
    entity: Entity,
    collider: &'w PolygonCollider,
    pose: &'w Pose,
    layers: CollisionLayers,
    spawn_index: SpawnIndex,
    /// Empty for a motion that lasts the whole tick, as nearly all do.
    segments: &'w [TrajectorySegment],
}

impl<'w> ColliderTable<'w> {
    #[inline(always)]
    fn get_row(&self, row: usize) -> Collidable<'w> {
        Collidable {
            entity: self.entities[row],
            collider: &self.colliders[row],
            pose: &self.poses[row],
            layers: self.layers[row],
            spawn_index: self.spawn_indices[row],
            segments: self.trajectories.map_or(&[], |trajectories| &trajectories[row].0),
        }
    }
}

/// A collider that reaches past this coordinate hits nothing, so that it cannot degrade the grid for the others.
pub(super) const MAX_COORDINATE: f32 = (1 << 20) as f32;

/// Number of sources per batch, so that they stay in the CPU cache from the broad phase to the narrow phase.
const BATCH_SIZE: usize = 256;

/// Buffers that are reused from tick to tick.
#[derive(Default)]
pub(super) struct ScratchBuffers {
    /// The swept bounds of each row that is on a layer, in the order of the tables.
    member_bounds: Vec<Bounds>,
    /// The swept bounds of each row of the current batch, and the same for only the rows that hit one layer.
    batch_bounds: Vec<Bounds>,
    layer_bounds: Vec<Bounds>,
    /// Indices into the batch and into the targets.
    pairs: Vec<(u32, u32)>,
    hits: Vec<Hit>,
    /// For each hit, from the high bits down: its time, its two spawn indices, and its index in `hits`.
    sort_keys: Vec<u128>,
}

/// The state of one tick's search for hits.
struct HitDetector<'a, 'w> {
    broad_phase: &'a mut BroadPhase,
    scratch: &'a mut ScratchBuffers,
    /// The colliders in `broad_phase`, by index.
    targets: Vec<Collidable<'w>>,
    /// The index in `member_bounds` of the next row that `test_batch` reaches.
    next_member_index: usize,
    pixel_size: f32,
    /// The number of pairs whose bounds overlap, so far.
    pair_count: usize,
    recorded_pairs: Option<&'a mut BroadPhasePairs>,
}

/// Writes a [`Hit`] for each pair that overlaps at any moment of the tick.
pub(super) fn detect_hits(
    colliders: Query<(Entity, &PolygonCollider, &Pose, &CollisionLayers, &SpawnIndex, Option<&Trajectory>)>,
    pixel_size: Res<PixelSize>,
    mut broad_phase: ResMut<BroadPhase>,
    mut recorded_pairs: Option<ResMut<BroadPhasePairs>>,
    mut hit_writer: MessageWriter<Hit>,
    mut limit_writer: MessageWriter<PairLimitExceeded>,
    mut scratch: Local<ScratchBuffers>,
) {
    scratch.member_bounds.clear();
    scratch.hits.clear();
    scratch.sort_keys.clear();
    recorded_pairs.iter_mut().for_each(|pairs| pairs.0.clear());
    let columns = colliders.contiguous_iter().ok();
    // A disabling component with sparse-set storage makes every query non-contiguous. Each row is then a table.
    let rows: Vec<_> = if columns.is_none() { colliders.iter().collect() } else { Vec::new() };
    let single_row_columns = rows.iter().map(|(entity, collider, pose, layers, spawn_index, trajectory)| {
        (
            from_ref(entity),
            from_ref(*collider),
            from_ref(*pose),
            from_ref(*layers),
            from_ref(*spawn_index),
            trajectory.map(from_ref),
        )
    });
    let tables: Vec<_> = columns
        .into_iter()
        .flatten()
        .chain(single_row_columns)
        .map(|(entities, colliders, poses, layers, spawn_indices, trajectories)| ColliderTable {
            entities,
            colliders,
            poses,
            layers,
            spawn_indices,
            trajectories,
        })
        .collect();
    let mut detector = HitDetector {
        targets: Vec::with_capacity(broad_phase.clear()),
        broad_phase: &mut broad_phase,
        scratch: &mut scratch,
        pixel_size: pixel_size.0,
        next_member_index: 0,
        pair_count: 0,
        recorded_pairs: recorded_pairs.as_deref_mut(),
    };
    tables.iter().for_each(|&table| detector.add_targets(table));
    for table in tables {
        for first_row in (0..table.entities.len()).step_by(BATCH_SIZE) {
            detector.test_batch(table, first_row..table.entities.len().min(first_row + BATCH_SIZE));
        }
    }
    if detector.pair_count > MAX_BROAD_PHASE_PAIRS {
        limit_writer.write(PairLimitExceeded);
        return;
    }
    let ScratchBuffers { hits, sort_keys, .. } = &mut *scratch;
    sort_keys.sort_unstable();
    hit_writer.write_batch(sort_keys.iter().map(|&sort_key| hits[sort_key as u32 as usize]));
}

impl<'w> HitDetector<'_, 'w> {
    /// Adds the colliders of `table` that are on a layer to the broad phase.
    fn add_targets(&mut self, table: ColliderTable<'w>) {
        for (row, layers) in table.layers.iter().enumerate() {
            let Some(layer) = layers.membership else { continue };
            let target = table.get_row(row);
            let bounds = target.compute_swept_bounds();
            self.scratch.member_bounds.push(bounds.unwrap_or(Bounds::EMPTY));
            if let Some(bounds) = bounds {
                self.broad_phase.insert(target.entity, layer, bounds);
                self.targets.push(target);
            }
        }
    }

    /// Finds the hits whose sources are `rows` of `table`. Does nothing once the pair limit is exceeded.
    fn test_batch(&mut self, table: ColliderTable, rows: Range<usize>) {
        let ScratchBuffers { member_bounds, batch_bounds, layer_bounds, pairs, hits, sort_keys } = &mut *self.scratch;
        let (batch_layers, occupied_layer_mask) = (&table.layers[rows.clone()], self.broad_phase.occupied_layer_mask());
        batch_bounds.clear();
        batch_bounds.extend(rows.clone().map(|row| {
            let layers = table.layers[row];
            if layers.membership.is_some() {
                self.next_member_index += 1;
                return member_bounds[self.next_member_index - 1];
            }
            let is_source = layers.filters & occupied_layer_mask != 0;
            if is_source { table.get_row(row).compute_swept_bounds() } else { None }.unwrap_or(Bounds::EMPTY)
        }));
        let filters = batch_layers.iter().fold(0, |filters, layers| filters | layers.filters);
        for layer_index in SetBits((filters & occupied_layer_mask).into()) {
            if self.pair_count > MAX_BROAD_PHASE_PAIRS {
                return;
            }
            let select_bounds = |(layers, &bounds): (&CollisionLayers, &Bounds)| {
                if layers.filters & 1 << layer_index == 0 { Bounds::EMPTY } else { bounds }
            };
            layer_bounds.clear();
            layer_bounds.extend(batch_layers.iter().zip(&*batch_bounds).map(select_bounds));
            pairs.clear();
            self.broad_phase.get_grid_mut(layer_index).find_pairs(layer_bounds, pairs);
            self.pair_count += pairs.len();
            if self.pair_count > MAX_BROAD_PHASE_PAIRS {
                return;
            }
            for &(source_index, target_index) in &*pairs {
                let (source, target) =
                    (table.get_row(rows.start + source_index as usize), &self.targets[target_index as usize]);
                // Two colliders that hit each other's layers are found twice. Keep the pair whose source is older.
                if target.layers.can_hit(source.layers)
                    && (target.spawn_index, target.entity) <= (source.spawn_index, source.entity)
                {
                    continue;
                }
                if let Some(pairs) = self.recorded_pairs.as_mut().filter(|pairs| pairs.0.len() < MAX_RECORDED_PAIRS) {
                    pairs.0.push([(source.collider.clone(), *source.pose), (target.collider.clone(), *target.pose)]);
                }
                if let Some(contact) = source.find_contact(target, self.pixel_size) {
                    // The bits of a non-negative float sort in the same order as the float.
                    let fields =
                        [contact.time.abs().to_bits(), source.spawn_index.0, target.spawn_index.0, hits.len() as u32];
                    sort_keys.push(fields.into_iter().fold(0, |high_bits, field| high_bits << 32 | u128::from(field)));
                    hits.push(Hit { source: source.entity, target: target.entity, contact });
                }
            }
        }
    }
}

impl Collidable<'_> {
    /// Returns `None` for a collider that hits nothing: its scale is zero, or it is out of range or not finite.
    #[inline(always)]
    fn compute_swept_bounds(&self) -> Option<Bounds> {
        let bounds = match self.segments {
            [] if self.pose.scale.element_product() == 0.0 => return None,
            [] => self.collider.compute_swept_bounds(self.pose),
            segments => compute_trajectory_bounds(self.collider, segments),
        };
        bounds.is_within(MAX_COORDINATE).then_some(bounds)
    }

    #[inline(always)]
    fn find_contact(&self, target: &Collidable, pixel_size: f32) -> Option<Contact> {
        if self.segments.is_empty() && target.segments.is_empty() {
            contact_with_pixel_size((self.collider, self.pose), (target.collider, target.pose), pixel_size)
        } else {
            self.find_trajectory_contact(target)
        }
    }

    #[cold]
    fn find_trajectory_contact(&self, target: &Collidable) -> Option<Contact> {
        let full_tick_segment = TrajectorySegment::from_full_tick(self.pose.0);
        let target_full_tick_segment = TrajectorySegment::from_full_tick(target.pose.0);
        let segments = if self.segments.is_empty() { from_ref(&full_tick_segment) } else { self.segments };
        let target_segments =
            if target.segments.is_empty() { from_ref(&target_full_tick_segment) } else { target.segments };
        // A segment ends on touching the mirror that it bounces off, so there is no overlap to detect.
        let bounce = segments.iter().filter_map(|segment| segment.bounce).find(|&(mirror, _)| mirror == target.entity);
        match bounce {
            Some((_, contact)) => Some(contact),
            None => find_first_contact(self.collider, segments, target.collider, target_segments),
        }
    }
}

#[cold]
fn compute_trajectory_bounds(collider: &PolygonCollider, segments: &[TrajectorySegment]) -> Bounds {
    segments.iter().map(|segment| segment.compute_swept_bounds(collider)).collect()
}
