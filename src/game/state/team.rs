//! The teams that bodies, shots and beams belong to.

use bevy::prelude::*;

use super::{hash::hash_as, sprite_frame::DrawDepth};

/// Determines what an entity hits, what its guns aim at, and who scores its kills. An attached body has the team
/// of its root.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Team {
    /// The player with this index.
    Player(usize),
    /// The enemies and the scenery.
    Hostile,
    /// A shard and what it carries. It hits both other teams, fires no guns, and scores for the player who cut it, if any.
    Detached(Option<usize>),
}

hash_as!(Team, |team| (team.player_index(), team.is_detached()));

impl Team {
    /// Returns the index of the player who scores this team's kills.
    pub(in crate::game) fn player_index(self) -> Option<usize> {
        match self {
            Self::Player(player_index) => Some(player_index),
            Self::Hostile => None,
            Self::Detached(player_index) => player_index,
        }
    }

    /// Returns the team that is credited when this one damages a body of `target_team`. The player who cut a shard
    /// keeps the credit for whatever an enemy then does to it.
    pub(in crate::game) fn resolve_credit(self, target_team: Self) -> Self {
        if self.player_index().is_none() && target_team.is_detached() { target_team } else { self }
    }

    pub(crate) fn is_player(self) -> bool {
        matches!(self, Self::Player(_))
    }

    pub(crate) fn is_detached(self) -> bool {
        matches!(self, Self::Detached(_))
    }

    /// Returns the draw depth of this team's shots and beams.
    pub(super) fn shot_depth(self) -> DrawDepth {
        if self.is_player() { DrawDepth::FriendlyShot } else { DrawDepth::HostileShot }
    }

    /// Returns 0 for the players and 1 for the enemies.
    pub(in crate::game) fn team_index(self) -> usize {
        usize::from(!self.is_player())
    }
}
