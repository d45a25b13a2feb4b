//! The per-tick input that a person or a bot gives the simulation.

use bevy::prelude::*;

/// The number of player slots.
pub const MAX_PLAYERS: usize = 2;

/// One player's input for one tick.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Intent {
    /// The steering direction.
    pub steer: SteerDirection,
    /// The state of the fire button.
    pub trigger: TriggerState,
    /// Whether the cutter button was pressed since the last tick.
    pub is_cutter_pressed: bool,
    /// The pointer or confirm action on a part offer. `steer` and `trigger` also operate the offer.
    pub offer_action: Option<OfferAction>,
}

/// An action on a part offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OfferAction {
    /// Moves the cursor to the part at this index.
    Highlight(u8),
    /// Selects the part at this index.
    Select(u8),
}

/// A steering direction. The discriminant is the sign of the movement along x.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum SteerDirection {
    /// Toward the field's left side.
    Left = -1,
    /// No movement.
    #[default]
    Neutral = 0,
    /// Toward the field's right side.
    Right = 1,
}

/// The state of a fire button.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TriggerState {
    /// The button is up.
    #[default]
    Released,
    /// The button has been down since before the last tick.
    Held,
    /// The button went down since the last tick.
    Pressed,
}

/// The intent of each player slot for this tick.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq, Deref, DerefMut)]
pub struct Intents(pub [Intent; MAX_PLAYERS]);

impl From<Intent> for Intents {
    /// Assigns `intent` to every player slot.
    fn from(intent: Intent) -> Self {
        Self([intent; MAX_PLAYERS])
    }
}
