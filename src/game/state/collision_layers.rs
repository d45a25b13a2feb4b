//! The collision layers. Bodies have one for each class and surface, so that a query can select by either.

use super::{
    damage_table::{DamageKind, HitResponse},
    team::Team,
};
use crate::{
    collision::{CollisionLayer, CollisionLayers},
    pack::{BounceTarget, Surface},
};

// Masks with a bit for each layer. A class has four, in the order of `SURFACES`.
const SURFACES: [Surface; 4] = [Surface::Soft, Surface::Armour, Surface::Mirror, Surface::Erodes];
const SHIPS: u32 = 0xf;
const ENEMIES: u32 = 0xf0;
const NEUTRALS: u32 = 0xf00;
const DETACHED: u32 = 0xf000;
const NEAR_MISS_SENSORS: u32 = 1 << 16;
/// Indexed by `Team::team_index`.
const FRAGILE_SHOTS: [u32; 2] = [1 << 17, 1 << 18];

/// The bodies that shots and beams bounce off.
pub const MIRRORS: u32 = select_by_response(DamageKind::Shot, HitResponse::Reflect);
/// The bodies at which a straight segment of a beam ends.
pub const BEAM_OBSTACLES: u32 = select_by_response(DamageKind::Beam, HitResponse::Reflect)
    | select_by_response(DamageKind::Beam, HitResponse::Block);
/// The bodies that can form a gap for the Thread feat.
pub const GAP_WALLS: u32 = (ENEMIES | NEUTRALS) & !select_by_response(DamageKind::Shot, HitResponse::Damage);

pub const NEAR_MISS_SENSOR_LAYERS: CollisionLayers = CollisionLayers::from_mask(to_layer(NEAR_MISS_SENSORS), 0);
pub const PICKUP_LAYERS: CollisionLayers = CollisionLayers::from_mask(None, SHIPS);

/// Returns the mask of the bodies that have `response` to `kind`.
const fn select_by_response(kind: DamageKind, response: HitResponse) -> u32 {
    let (mut mask, mut index) = (0, 0);
    while index < 4 * SURFACES.len() {
        let is_selected = kind.get_response(SURFACES[index % 4], SHIPS & 1 << index != 0) as u8 == response as u8;
        mask |= (is_selected as u32) << index;
        index += 1;
    }
    mask
}

/// Returns the mask of the bodies that `targets` select.
pub fn get_bounce_mask(targets: &[BounceTarget]) -> u32 {
    let select_surface = |surface: Surface| (0x1111 << surface as u32) & !SHIPS;
    targets.iter().fold(0, |mask, target| {
        mask | match target {
            BounceTarget::Ship => SHIPS,
            BounceTarget::Soft => select_surface(Surface::Soft),
            BounceTarget::Armour => select_surface(Surface::Armour),
            BounceTarget::Erodes => select_surface(Surface::Erodes),
            BounceTarget::Sides | BounceTarget::Ceiling | BounceTarget::Ground => 0,
        }
    })
}

/// Returns whether `targets` select a body with `surface` on `team`.
pub fn is_bounce_target(targets: &[BounceTarget], team: Team, surface: Surface) -> bool {
    CollisionLayers::from_mask(None, get_bounce_mask(targets)).can_hit(team.get_body_layers(surface, false))
}

/// Returns the lowest layer of `mask`.
const fn to_layer(mask: u32) -> Option<CollisionLayer> {
    Some(CollisionLayer::new(mask.trailing_zeros() as u8))
}

impl Team {
    pub(in crate::game) fn get_body_layers(self, surface: Surface, is_neutral: bool) -> CollisionLayers {
        let (class, filters) = match self {
            Self::Player(_) => (SHIPS, 0),
            Self::Detached(_) => (DETACHED, SHIPS | ENEMIES | NEUTRALS),
            Self::Hostile if is_neutral => (NEUTRALS, SHIPS),
            Self::Hostile => {
                (ENEMIES, SHIPS | NEUTRALS & const { select_by_response(DamageKind::Body, HitResponse::Carve) })
            }
        };
        CollisionLayers::from_mask(to_layer(class << surface as u32), filters)
    }

    /// Returns the mask of the layers that this team's shots and beams hit.
    pub(in crate::game) fn get_target_mask(self) -> u32 {
        let opponents = if self.is_player() { ENEMIES } else { SHIPS | NEAR_MISS_SENSORS };
        opponents | NEUTRALS | DETACHED | FRAGILE_SHOTS[1 - self.team_index()]
    }

    pub(in crate::game) fn get_shot_layers(self, is_fragile: bool) -> CollisionLayers {
        let membership = to_layer(FRAGILE_SHOTS[self.team_index()]).filter(|_| is_fragile);
        CollisionLayers::from_mask(membership, self.get_target_mask())
    }
}
