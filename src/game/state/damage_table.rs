//! What each kind of damage does to each surface.

use crate::pack::Surface;

/// The source of a hit on a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DamageKind {
    Shot,
    Beam,
    /// Contact with an enemy or a shard.
    Body,
}

/// The result of a hit on a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HitResponse {
    /// The body loses health.
    Damage,
    /// The body loses pixels.
    Carve,
    /// The source stops.
    Block,
    /// The source bounces.
    Reflect,
}

impl DamageKind {
    /// Returns the result of a hit on `surface`. `is_ship` is set for a ship and all that is attached to it.
    pub const fn get_response(self, surface: Surface, is_ship: bool) -> HitResponse {
        match (self, surface, is_ship) {
            (_, Surface::Soft, _) | (Self::Body, _, true) | (Self::Beam, Surface::Erodes, true) => HitResponse::Damage,
            (_, Surface::Erodes, _) => HitResponse::Carve,
            (Self::Shot | Self::Beam, Surface::Mirror, _) => HitResponse::Reflect,
            (Self::Body, Surface::Mirror, _) | (_, Surface::Armour, _) => HitResponse::Block,
        }
    }
}
