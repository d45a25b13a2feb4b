//! The parts attached to a ship, and their placements.

use bevy::prelude::*;

use super::{
    hash::{hash_as, hash_fields},
    part_socket::PartSocket,
};
use crate::{
    geometry::Placement,
    pack::{Frame, HorizontalFlip, Id, MAX_SHIP_PARTS, Pack, PartDefinition, PartMount},
};

/// A part attached to a ship.
#[derive(Component)]
pub struct ShipPart {
    /// The ID of the part's definition.
    pub kind: Id<PartDefinition>,
}

/// A player's parts, oldest first. They persist when the ship is destroyed.
#[derive(Debug, Default, Clone, PartialEq, Deref)]
pub struct Loadout(Vec<LoadoutEntry>);

/// One of a player's parts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LoadoutEntry {
    /// The ID of the part's definition.
    pub kind: Id<PartDefinition>,
    /// The socket that the part is stacked on.
    pub socket: PartSocket,
    /// The part's [`ShipPart`] entity on the last ship that carried it.
    pub entity: Option<Entity>,
}

hash_fields!(ShipPart: kind);
hash_fields!(LoadoutEntry: kind, socket, entity);
hash_as!(Loadout, |loadout| &loadout.0);

impl Loadout {
    /// Adds a part, replacing the oldest if the ship is full. A side part goes on the side that has fewer.
    pub fn add_part(&mut self, kind: Id<PartDefinition>, pack: &Pack) {
        let retained_parts = &self.0[usize::from(self.len() == MAX_SHIP_PARTS)..];
        let count_in_socket = |socket| retained_parts.iter().filter(|part| part.socket == socket).count();
        let socket = match pack.ship_parts[kind].mount {
            PartMount::Nose => PartSocket::Nose,
            PartMount::Side if count_in_socket(PartSocket::Left) < count_in_socket(PartSocket::Right) => {
                PartSocket::Left
            }
            PartMount::Side => PartSocket::Right,
        };
        self.add_part_to_socket(kind, socket);
    }

    pub(super) fn add_part_to_socket(&mut self, kind: Id<PartDefinition>, socket: PartSocket) {
        if self.len() == MAX_SHIP_PARTS {
            self.0.remove(0);
        }
        self.0.push(LoadoutEntry { kind, socket, entity: None });
    }

    /// Returns whether the loadout has fewer parts of `kind` than the definition's `most`.
    pub fn can_add_part(&self, kind: Id<PartDefinition>, pack: &Pack) -> bool {
        self.iter().filter(|part| part.kind == kind).count() < *pack.ship_parts[kind].most as usize
    }

    pub(in crate::game) fn contains_entity(&self, entity: Entity) -> bool {
        self.iter().any(|part| part.entity == Some(entity))
    }

    pub(in crate::game) fn remove_by_entity(&mut self, entity: Entity) {
        self.0.retain(|part| part.entity != Some(entity));
    }

    pub(in crate::game) fn remove_newest_part(&mut self) {
        self.0.pop();
    }

    pub(in crate::game) fn set_entity(&mut self, index: usize, entity: Entity) {
        self.0[index].entity = Some(entity);
    }

    /// Returns each part's placement relative to the centre of `hull`. Each touches the previous one in its socket.
    pub fn compute_part_placements(&self, hull: &Frame, pack: &Pack) -> Vec<Placement> {
        let bounds = hull.shape.bounds();
        let (mut min_x, mut max_x, mut max_y) = (bounds.min().x, bounds.max().x, bounds.max().y);
        let wing_tip_vertices =
            hull.shape.edges().map(|edge| edge.from.as_vec2()).filter(|vertex| vertex.x > max_x - 0.5);
        let wing_y = wing_tip_vertices.map(|vertex| vertex.y).fold(bounds.min().y, f32::max) - 0.5;

        let mut placements = Vec::new();
        for part in self.iter() {
            let size = pack.sprites[pack.ship_parts[part.kind].sprite].get_frame(0).size();
            let position = match part.socket {
                PartSocket::Left => {
                    min_x -= size.x;
                    Vec2::new(min_x + size.x / 2.0, wing_y)
                }
                PartSocket::Right => {
                    max_x += size.x;
                    Vec2::new(max_x - size.x / 2.0, wing_y)
                }
                PartSocket::Nose => {
                    // Overlap by one pixel, since a nose often ends in a single point.
                    max_y += size.y - 1.0;
                    Vec2::new(0.0, max_y - size.y / 2.0)
                }
            };
            let scale = HorizontalFlip(part.socket == PartSocket::Left).flip_vector(Vec2::ONE);
            // Rounding to half a pixel removes the `SHRINK_EPSILON` by which shapes are shrunk.
            placements.push(Placement { scale, ..Placement::at((position * 2.0).round() / 2.0) });
        }
        placements
    }
}
