//! The parts that are on offer between two waves.

use bevy::prelude::*;

use super::hash::hash_fields;
use crate::pack::{Id, PartDefinition};

/// The current part offer. Empty unless the players are selecting parts.
#[derive(Resource, Debug, Default, PartialEq)]
pub struct PartOffer {
    /// The offered parts, which are the same for all players.
    pub parts: Vec<Id<PartDefinition>>,
    /// Each player's selection state.
    pub selections: Vec<PartSelection>,
    /// Ticks since the offer was created.
    pub age_ticks: u32,
    /// Ticks since the last player confirmed.
    pub(in crate::game) ticks_since_all_confirmed: u32,
}

/// One player's selection state in a [`PartOffer`].
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct PartSelection {
    /// The index of the highlighted part.
    pub cursor_index: usize,
    /// Whether the player has confirmed the highlighted part.
    pub is_confirmed: bool,
    /// Whether the fire button was up on the last tick. A button held since the wave does not confirm.
    pub(in crate::game) was_trigger_released: bool,
    /// Whether the player steered on the last tick.
    pub(in crate::game) was_steering: bool,
}

hash_fields!(PartOffer: parts, selections, age_ticks, ticks_since_all_confirmed);
hash_fields!(PartSelection: cursor_index, is_confirmed, was_trigger_released, was_steering);

impl PartSelection {
    /// Creates a selection from its visible fields, with the default input state.
    pub fn new(cursor_index: usize, is_confirmed: bool) -> Self {
        Self { cursor_index, is_confirmed, ..default() }
    }
}

impl PartOffer {
    /// The number of parts in an offer, unless fewer are eligible.
    pub const MAX_PART_COUNT: usize = 3;
}
