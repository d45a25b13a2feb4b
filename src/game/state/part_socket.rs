//! The attachment points for parts on a ship.

use serde::{Deserialize, Serialize};

use super::hash::hash_as;

/// An attachment point from which parts are stacked outward.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PartSocket {
    /// The left wing. Its parts are flipped horizontally.
    Left,
    /// The right wing. Its parts are not flipped.
    Right,
    /// The nose. Its parts are stacked upward.
    Nose,
}

hash_as!(PartSocket, |socket| *socket as u32);
