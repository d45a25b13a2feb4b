//! The queue of notifications for the player.

use bevy::prelude::*;

/// Messages that are waiting to be shown to the player.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct Notifications(pub Vec<String>);
