//! Which colliders are tested against which.

use bevy::prelude::*;

/// One of 32 classes of collider, such as enemies or walls.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub struct CollisionLayer(u8);

impl CollisionLayer {
    /// The number of layers.
    pub const COUNT: usize = u32::BITS as usize;

    /// Layer 0, which a collider is on and hits by default.
    pub const DEFAULT: Self = Self(0);

    /// # Panics
    /// Unless `index` is less than [`CollisionLayer::COUNT`].
    pub const fn new(index: u8) -> Self {
        assert!((index as usize) < Self::COUNT, "a layer's `index` must be from 0 to 31");
        Self(index)
    }

    pub(super) const fn index(self) -> usize {
        // Reflection can write any value.
        self.0 as usize % Self::COUNT
    }

    /// Returns a mask with a bit for each of `layers`.
    pub(super) const fn to_mask(layers: &[Self]) -> u32 {
        match layers {
            [] => 0,
            [first, rest @ ..] => 1 << first.index() | Self::to_mask(rest),
        }
    }
}

/// The layer that a collider is on, and the layers that it hits. A pair is tested if either hits the other's layer.
///
/// By default a collider is on [`CollisionLayer::DEFAULT`] and hits that layer, so two default colliders hit each other.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default, Debug, Clone, PartialEq)]
pub struct CollisionLayers {
    pub(super) membership: Option<CollisionLayer>,
    /// A bit for each layer that this collider hits.
    pub(super) filters: u32,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(Some(CollisionLayer::DEFAULT), &[CollisionLayer::DEFAULT])
    }
}

impl CollisionLayers {
    /// Hits nothing, and cannot be hit.
    pub const NONE: Self = Self::new(None, &[]);

    /// Puts a collider on the layer `membership`, and tests it against the layers in `filters`.
    ///
    /// With no `membership`, other colliders and spatial queries do not find it. That is fastest for bullets.
    pub const fn new(membership: Option<CollisionLayer>, filters: &[CollisionLayer]) -> Self {
        Self::from_mask(membership, CollisionLayer::to_mask(filters))
    }

    /// Like [`Self::new`], with a bit in `filters` for each layer's index.
    pub const fn from_mask(membership: Option<CollisionLayer>, filters: u32) -> Self {
        Self { membership, filters }
    }

    /// Returns whether `target` is on a layer that this collider hits.
    #[inline]
    pub fn can_hit(self, target: Self) -> bool {
        target.membership.is_some_and(|layer| self.filters & 1 << layer.index() != 0)
    }
}
