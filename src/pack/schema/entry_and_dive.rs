//! Entries, which bring a group's enemies to their slots, and dives, which take them out to attack.

use serde::Deserialize;

use super::{
    condition::Condition,
    dynamic_value::{DynamicValue, default_fixed_value},
    enemy::EnemyDefinition,
    layout::FormationLayout,
    path::PathDefinition,
};
use crate::pack::parser::{
    containers::{BoundedList, NonEmptyList, Spanned},
    id::Id,
    number::{Count, Period, Point, Seconds, default_hundredths, default_number},
    short_text::ShortText,
};

/// A stream of enemies that fly in along a path, `gap` apart, and then to their slots.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Entry")]
pub struct EntryDefinition {
    /// The start position of the path, inside or outside the field.
    pub from: Point,
    /// The path that each enemy follows before it moves to its slot.
    pub path: Id<PathDefinition>,
    /// Whether `from` and the path are mirrored horizontally.
    #[serde(default)]
    pub mirror: bool,
    /// The delay in seconds before the first enemy starts.
    #[serde(default)]
    pub delay: Seconds,
    /// The interval in seconds between consecutive enemies.
    #[serde(default = "default_hundredths::<_, 20>")]
    pub gap: Seconds,
    /// The slots to fill. By default, the slots that no entry selects are assigned round-robin.
    pub slots: Option<Spanned<SlotSelection>>,
}

/// A subset of a layout's slots, in fill order.
#[derive(Debug, Deserialize)]
#[serde(rename = "Slots")]
pub enum SlotSelection {
    /// The grid slots with the first of these letters, then those with the second, and so on.
    Letters(ShortText),
    /// The slots with these 1-based indices in the layout's order.
    Numbers(NonEmptyList<Count>),
}

impl SlotSelection {
    /// Returns the 0-based indices of the selected slots in `layout`.
    pub fn resolve_indices(&self, layout: &FormationLayout) -> Vec<usize> {
        match self {
            Self::Letters(letters) => letters.chars().flat_map(|letter| layout.find_slots_by_letter(letter)).collect(),
            Self::Numbers(numbers) => numbers.iter().map(|number| number.get() as usize - 1).collect(),
        }
    }
}

/// An attack in which enemies leave their slots along a path, which is mirrored in the right half of the field.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Dive")]
pub struct DiveDefinition {
    /// The interval in seconds between dives, counted only while `when` is true.
    pub every: DynamicValue<Period>,
    /// The path, which starts at the diver's slot.
    pub path: Id<PathDefinition>,
    /// The number of enemies that dive at a time.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub count: DynamicValue<Count>,
    /// The enemy types that may dive; all by default.
    #[serde(default)]
    pub enemies: BoundedList<Id<EnemyDefinition>>,
    /// The condition that enables the dive.
    #[serde(default)]
    pub when: Spanned<Condition>,
    /// The seconds for which a diver shows a warning before it leaves its slot.
    #[serde(default = "default_hundredths::<_, 50>")]
    pub warning: Seconds,
    /// The escorts of each diver.
    pub escorts: Option<EscortDefinition>,
}

/// The enemies nearest to a diver, which follow its path at a constant offset from it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Escorts")]
pub struct EscortDefinition {
    /// The maximum number of escorts.
    #[serde(default = "default_number::<_, 2>")]
    pub count: Count,
    /// The enemy types that may escort; all by default.
    #[serde(default)]
    pub enemies: BoundedList<Id<EnemyDefinition>>,
}

impl EscortDefinition {
    /// Returns whether `enemy` may be selected as an escort.
    pub fn is_enemy_eligible(&self, enemy: Id<EnemyDefinition>) -> bool {
        self.enemies.is_empty() || self.enemies.contains(&enemy)
    }
}

impl DiveDefinition {
    /// Returns whether `enemy` may be selected to dive.
    pub fn is_enemy_eligible(&self, enemy: Id<EnemyDefinition>) -> bool {
        self.enemies.is_empty() || self.enemies.contains(&enemy)
    }
}
