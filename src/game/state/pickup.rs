//! Falling items that ships can collect.

use bevy::prelude::*;

use super::hash::hash_fields;
use crate::pack::{Id, ItemDefinition};

/// An item that is falling.
#[derive(Component)]
pub struct Pickup {
    /// The ID of the item's definition.
    pub kind: Id<ItemDefinition>,
    pub(crate) age_ticks: u32,
    pub(in crate::game) is_collected: bool,
}

hash_fields!(Pickup: kind, age_ticks, is_collected);
