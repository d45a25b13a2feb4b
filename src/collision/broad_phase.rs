//! The spatial index of the colliders that are on a layer.

use bevy::prelude::*;

use super::layers::CollisionLayer;
use crate::geometry::{Bounds, SetBits, SpatialGrid};

/// One grid per layer. Collision detection refills it each tick, and spatial queries read it.
#[derive(Resource, Default)]
pub(super) struct BroadPhase {
    /// Each holds indices into `entities`.
    grids: [SpatialGrid<u32>; CollisionLayer::COUNT],
    entities: Vec<Entity>,
    /// A bit for each layer that has a collider.
    occupied_layer_mask: u32,
}

impl BroadPhase {
    /// Removes all colliders, and returns how many there were.
    pub fn clear(&mut self) -> usize {
        for layer_index in SetBits(std::mem::take(&mut self.occupied_layer_mask).into()) {
            self.grids[layer_index].clear();
        }
        self.entities.drain(..).len()
    }

    /// Adds a collider. Its index is the number of colliders that were inserted before it.
    #[inline]
    pub fn insert(&mut self, entity: Entity, layer: CollisionLayer, bounds: Bounds) {
        self.occupied_layer_mask |= 1 << layer.index();
        self.grids[layer.index()].insert(bounds, self.entities.len() as u32);
        self.entities.push(entity);
    }

    pub fn occupied_layer_mask(&self) -> u32 {
        self.occupied_layer_mask
    }

    pub fn get_grid_mut(&mut self, layer_index: usize) -> &mut SpatialGrid<u32> {
        &mut self.grids[layer_index]
    }

    /// Sorts the grids now, because [`Self::for_each_overlap`] cannot.
    pub fn prepare_for_queries(&mut self) {
        for layer_index in SetBits(self.occupied_layer_mask.into()) {
            self.grids[layer_index].prepare_for_queries();
        }
    }

    /// Visits each collider on a layer of `layer_mask` whose swept bounds overlap `bounds`.
    #[inline]
    pub fn for_each_overlap(&self, bounds: Bounds, layer_mask: u32, mut visit: impl FnMut(Entity)) {
        for layer_index in SetBits((layer_mask & self.occupied_layer_mask).into()) {
            self.grids[layer_index].for_each_overlap(bounds, |index| visit(self.entities[index as usize]));
        }
    }
}
