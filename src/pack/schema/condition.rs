//! Conditions that start a group, end a wave, a group or a phase, and enable a gun or a dive.

use serde::{Deserialize, Deserializer, de};

use super::{
    enemy::EnemyDefinition,
    id_markers::{GroupIdMarker, SignalIdMarker},
};
use crate::pack::{
    limits::MAX_LIST_LENGTH,
    parser::{
        containers::NonEmptyList,
        id::Id,
        number::{Coordinate, Count, Fraction, Points, Seconds},
    },
};

/// A predicate on the state of the wave. The subject of `HealthBelow`, `Destroyed` and `Phase` is the evaluating
/// enemy (for a part, its root enemy), or the wave's boss when a group or a ship evaluates the condition.
#[derive(Debug, Default, Deserialize)]
pub enum Condition {
    /// Always true.
    #[default]
    Always,
    /// This many seconds have elapsed: since the start of the phase for an enemy, and of the wave otherwise.
    After(Seconds),
    /// The group has spawned, and none of its killable enemies remain.
    Cleared(Id<GroupIdMarker>),
    /// At least one enemy of the group is present.
    Present(Id<GroupIdMarker>),
    /// The group's centre is below this y coordinate.
    Below(Id<GroupIdMarker>, Coordinate),
    /// At most this many spawned enemies remain to be cleared.
    AliveAtMost(Points),
    /// The subject's health is below this fraction of its maximum.
    HealthBelow(Fraction),
    /// The subject has no remaining part of this enemy type.
    Destroyed(Id<EnemyDefinition>),
    /// The subject is in this phase (1-based).
    Phase(Count),
    /// A `Signal` action with this name has run in this wave.
    Signal(Id<SignalIdMarker>),
    /// The inner condition is false.
    Not(Box<Condition>),
    /// At least one of these conditions is true.
    Any(#[serde(deserialize_with = "deserialize_condition_list")] NonEmptyList<Condition>),
    /// All of these conditions are true.
    All(#[serde(deserialize_with = "deserialize_condition_list")] NonEmptyList<Condition>),
}

fn deserialize_condition_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NonEmptyList<Condition>, D::Error> {
    let conditions = NonEmptyList::<Condition>::deserialize(deserializer)?;
    if conditions.iter().flat_map(Condition::collect_leaves).count() > MAX_LIST_LENGTH {
        return Err(de::Error::custom(format!("this condition has more than the limit of {MAX_LIST_LENGTH} tests")));
    }
    Ok(conditions)
}

impl Condition {
    /// Returns whether the condition stays true once it is true, in whatever order enemies are killed.
    pub(in crate::pack) fn is_monotonic(&self) -> bool {
        match self {
            Self::Present(_) | Self::Below(..) | Self::Phase(_) => false,
            Self::Not(inner) => matches!(**inner, Self::Present(_)),
            Self::Any(conditions) => conditions.iter().any(Self::is_monotonic),
            Self::All(conditions) => conditions.iter().all(Self::is_monotonic),
            _ => true,
        }
    }

    /// Returns the time after which the condition is certain to be true, if elapsed time alone can satisfy it.
    pub fn deadline_seconds(&self) -> Option<f32> {
        match self {
            Self::After(seconds) => Some(**seconds),
            Self::Any(conditions) => conditions.iter().filter_map(Self::deadline_seconds).reduce(f32::min),
            _ => None,
        }
    }

    /// Returns the leaf conditions, descending through `Not`, `Any` and `All`.
    pub fn collect_leaves(&self) -> Vec<&Self> {
        match self {
            Self::Not(inner) => inner.collect_leaves(),
            Self::Any(conditions) | Self::All(conditions) => conditions.iter().flat_map(Self::collect_leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// Returns the group that this condition references, ignoring nested conditions.
    pub fn referenced_group(&self) -> Option<Id<GroupIdMarker>> {
        match self {
            Self::Cleared(group) | Self::Present(group) | Self::Below(group, _) => Some(*group),
            _ => None,
        }
    }
}
