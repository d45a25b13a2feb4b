//! Events, and the actions that enemies and shots run when they occur.

use serde::{Deserialize, Deserializer};

use super::{gun::GunDefinition, id_markers::SignalIdMarker, placement::EnemyPlacement, ship::PartDefinition};
use crate::pack::parser::{id::Id, reader};

/// An event that runs a list of actions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ActionEvent {
    /// `on_hit`: a shot, a beam or a shard hit the enemy.
    Hit,
    /// `on_ship_lost`: the enemy destroyed a ship, with its body or a gun.
    ShipLost,
    /// `on_land`: a falling piece of the enemy reached scenery or the bottom, or a shot reached the bottom.
    Land,
    /// `on_death` or `on_end`: the enemy was destroyed, or the shot ended inside the field.
    Death,
}

impl ActionEvent {
    /// Every event.
    pub const ALL: [Self; 4] = [Self::Hit, Self::ShipLost, Self::Land, Self::Death];
}

/// A response to an [`ActionEvent`]. A gun's name alone is short for `Fire`.
#[derive(Debug, Deserialize)]
#[serde(remote = "Self", rename = "Action")]
pub enum Action {
    /// Fires one volley of a gun.
    Fire(Id<GunDefinition>),
    /// Adds a part to the enemy, unless the one that this action added before is still attached.
    Attach(EnemyPlacement),
    /// Gives a ship part to the player who caused the event, or else to every player.
    Give(Id<PartDefinition>),
    /// Stops the piece that landed, which becomes neutral scenery.
    Settle,
    /// Makes the condition `Signal` with this name true for the rest of the wave.
    Signal(Id<SignalIdMarker>),
    /// Destroys the ship of the player who caused the event, or else every ship.
    LoseShip,
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct ActionVariant(#[serde(with = "Action")] Action);

        let text = reader::read_raw_value(deserializer)?;
        if text.ends_with(['"', '#']) {
            reader::parse_value(text).map(Self::Fire)
        } else {
            reader::parse_value(text).map(|ActionVariant(action)| action)
        }
    }
}

impl Action {
    /// Returns the gun of a `Fire` action.
    pub fn get_gun(&self) -> Option<Id<GunDefinition>> {
        if let Self::Fire(gun) = self { Some(*gun) } else { None }
    }

    /// Returns the part of an `Attach` action.
    pub fn get_attached_part(&self) -> Option<&EnemyPlacement> {
        if let Self::Attach(placement) = self { Some(placement) } else { None }
    }
}
