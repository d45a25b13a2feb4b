//! Formations: sets of moving slots.

use bevy::math::Vec2;
use serde::Deserialize;

use super::{
    condition::Condition,
    dynamic_value::{DynamicValue, TableInputs},
    entry_and_dive::{DiveDefinition, EntryDefinition},
    gun::GunDefinition,
    id_markers::GroupIdMarker,
    layout::FormationLayout,
    motion::{BreatheMotion, FollowMotion, GroupMotion, MarchMotion},
    path::PathDefinition,
    playfield::PlayfieldDefinition,
};
use crate::pack::parser::{
    containers::{BoundedList, NonEmptyList, Spanned},
    id::Id,
    number::{Coordinate, Count, Period, Seconds, default_hundredths},
};

/// Enemies that spawn together, each with a slot in one moving layout.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Group")]
pub struct GroupDefinition {
    /// The name by which conditions reference the group.
    pub name: Option<Id<GroupIdMarker>>,
    /// The position and enemy type of each slot.
    pub layout: Spanned<FormationLayout>,
    /// The centre of the layout; by default at 50% of the field's width and 70% of its height.
    pub at: Option<(DynamicValue<Coordinate>, DynamicValue<Coordinate>)>,
    /// Whether the group's position, layout, motion and entries are mirrored horizontally.
    #[serde(default)]
    pub mirror: DynamicValue<bool>,
    /// The motions of the slots, which are applied additively.
    #[serde(default)]
    pub motion: BoundedList<Spanned<GroupMotion>>,
    /// The entries. Unselected slots go round-robin to the entries without `slots`, or fade in if there are none.
    #[serde(default)]
    pub entries: BoundedList<Spanned<EntryDefinition>>,
    /// The seconds for which enemies that spawn inside the field are translucent and harmless.
    #[serde(default = "default_hundredths::<_, 60>")]
    pub fade_in: Seconds,
    /// The dive attacks of the group's enemies.
    #[serde(default)]
    pub dives: BoundedList<DiveDefinition>,
    /// The guns shared by the group, in addition to each enemy's own guns.
    #[serde(default)]
    pub guns: BoundedList<GroupGunDefinition>,
    /// The condition that spawns the group.
    #[serde(default)]
    pub start: Spanned<Condition>,
    /// The condition that dismisses the group: it fades out without scoring, with all the enemies that it spawned.
    pub until: Option<Spanned<Condition>>,
    /// Spawns the group each time `start` has been true for this many seconds, unless it is still present.
    /// A recurring group need not be cleared.
    pub every: Option<Period>,
    /// Whether the wave can be cleared without clearing this group.
    #[serde(default)]
    pub optional: bool,
}

impl GroupDefinition {
    /// Returns the initial centre of the layout, before mirroring.
    pub fn compute_initial_centre(&self, field: &PlayfieldDefinition, table_inputs: &TableInputs) -> Vec2 {
        match &self.at {
            Some((x, y)) => Vec2::new(*x.evaluate(table_inputs), *y.evaluate(table_inputs)),
            None => (field.size() * Vec2::new(0.5, 0.7)).round(),
        }
    }

    /// Returns whether the group's killable enemies must be destroyed to clear the wave.
    pub fn is_required(&self) -> bool {
        !self.optional && self.every.is_none()
    }

    /// Returns the sum of the `Spin` motions in degrees per second, or `None` if there is none.
    pub fn compute_spin(&self) -> Option<f32> {
        let get_spin =
            |motion: &Spanned<GroupMotion>| if let GroupMotion::Spin(spin) = **motion { Some(*spin) } else { None };
        self.motion.iter().filter_map(get_spin).reduce(|total, spin| total + spin)
    }

    /// Returns `(entry_index, stream_index)` for each slot, or `None` for a slot that no entry fills.
    pub fn assign_slots_to_entries(&self) -> Vec<Option<(usize, usize)>> {
        let mut assignments = vec![None; self.layout.compute_slots().len()];
        let mut default_entry_indices = Vec::new();
        for (entry_index, entry) in self.entries.iter().enumerate() {
            let Some(slots) = &entry.slots else {
                default_entry_indices.push(entry_index);
                continue;
            };
            for (stream_index, slot) in slots.resolve_indices(&self.layout).into_iter().enumerate() {
                assignments[slot] = Some((entry_index, stream_index));
            }
        }
        let unassigned_slots = assignments.iter_mut().filter(|slot| slot.is_none());
        for (unassigned_index, (slot, &entry_index)) in
            unassigned_slots.zip(default_entry_indices.iter().cycle()).enumerate()
        {
            *slot = Some((entry_index, unassigned_index / default_entry_indices.len()));
        }
        assignments
    }

    /// Returns the combined scale of the `Breathe` motions, `elapsed_seconds` after the group spawned.
    pub fn compute_layout_scale(&self, elapsed_seconds: f32) -> Vec2 {
        self.iter_breathe_motions().map(|breathe| breathe.compute_scale(elapsed_seconds / *breathe.seconds)).product()
    }

    /// Returns the combined scale with every `Breathe` motion at its peak.
    pub fn compute_peak_layout_scale(&self) -> Vec2 {
        self.iter_breathe_motions().map(|breathe| breathe.compute_scale(0.5)).product()
    }

    fn iter_breathe_motions(&self) -> impl Iterator<Item = &BreatheMotion> {
        self.motion.iter().filter_map(|motion| match &**motion {
            GroupMotion::Breathe(breathe) => Some(breathe),
            _ => None,
        })
    }

    /// Yields the paths of the group's entries, dives and `Follow` motion.
    pub fn iter_paths(&self) -> impl Iterator<Item = Id<PathDefinition>> {
        let dive_paths = self.dives.iter().map(|dive| dive.path);
        self.entries
            .iter()
            .map(|entry| entry.path)
            .chain(dive_paths)
            .chain(self.find_follow_motion().map(|follow| follow.path))
    }

    /// Returns the group's `Follow` motion, if any.
    pub fn find_follow_motion(&self) -> Option<&FollowMotion> {
        self.motion.iter().find_map(|motion| match &**motion {
            GroupMotion::Follow(follow) => Some(follow),
            _ => None,
        })
    }

    /// Returns the group's `March` motion, if any.
    pub fn find_march_motion(&self) -> Option<&MarchMotion> {
        self.motion.iter().find_map(|motion| match &**motion {
            GroupMotion::March(march) => Some(&**march),
            _ => None,
        })
    }
}

/// A gun that a group shares.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "GroupGun")]
pub struct GroupGunDefinition {
    /// The gun to fire.
    pub gun: Id<GunDefinition>,
    /// The selection of the enemies that fire.
    #[serde(default)]
    pub who: ShooterSelection,
}

/// Selects the enemies that fire a group's shared gun.
#[derive(Debug, Default, Deserialize)]
#[serde(rename = "Who")]
pub enum ShooterSelection {
    /// All enemies at once.
    Each,
    /// One enemy, selected at random.
    #[default]
    Random,
    /// The lowest enemy of each listed column, cyclically; 1 is leftmost. An empty column fires nothing.
    Columns(NonEmptyList<Spanned<Count>>),
    /// The lowest enemy of the column above the nearest ship.
    AbovePlayer,
}
