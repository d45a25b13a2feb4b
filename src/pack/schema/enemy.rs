//! Enemy definitions, which also cover scenery: shields, rocks and mirrors.

use std::collections::HashSet;

use bevy::{ecs::component::Component, math::Vec2};
use serde::{Deserialize, Deserializer};

use super::{
    action::{Action, ActionEvent},
    condition::Condition,
    dynamic_value::{DynamicValue, default_fixed_value},
    gun::{ExplosionDefinition, GunDefinition},
    item::ItemDefinition,
    joint::ParentDeathResponse,
    path::PathDefinition,
    placement::EnemyPlacement,
};
use crate::pack::{
    diagnostics::Span,
    media::{
        background_and_sound::SoundData,
        sprite::{CustomOutline, SpriteStrip},
    },
    parser::{
        containers::{BoundedList, Spanned},
        id::{Catalog, Id},
        number::{
            Acceleration, AngularVelocity, Count, Factor, Fraction, Gain, Period, Point, Points, Seconds, Speed,
            default_number,
        },
        short_text::ShortText,
    },
};

/// A type of enemy or scenery. Contact with either destroys a ship.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Enemy")]
pub struct EnemyDefinition {
    /// The sprite, drawn facing down. An enemy with none has [`SpriteStrip::BLANK_NAME`], and no collider.
    #[serde(default = "create_blank_sprite_id", deserialize_with = "deserialize_optional_sprite")]
    pub sprite: Id<SpriteStrip>,
    /// The frame duration, overriding the sprite's timing. In a march, the frame advances on each step instead.
    pub frame_seconds: Option<Period>,
    /// The scale of the sprite, the collider and the offsets of `parts`. The parts themselves are not scaled.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub scale: DynamicValue<Factor>,
    /// The source of the collision shape.
    #[serde(default)]
    pub collider: Spanned<ColliderDefinition>,
    /// The response to shots, unless the current phase overrides it.
    #[serde(default)]
    pub surface: Surface,
    /// Whether it blocks the shots of both sides. Enemies erase a neutral `Erodes` surface on contact.
    #[serde(default)]
    pub neutral: bool,
    /// Whether regions that carving disconnects fall as shards.
    #[serde(default)]
    pub breakable: bool,
    /// An offset from the centre. When the enemy fractures, the region nearest to this point remains.
    pub anchor: Option<Spanned<Point>>,
    /// The motion of its shards, and its own if it falls from a dead parent.
    #[serde(default)]
    pub shards: ShardPhysics,
    /// The damage needed to kill the enemy. Only a `Soft` surface takes damage.
    #[serde(default = "default_fixed_value::<_, 1>")]
    pub health: DynamicValue<Count>,
    /// The points awarded for destroying the enemy.
    #[serde(default = "default_fixed_value::<_, 10>")]
    pub score: DynamicValue<Points>,
    /// The rotation about its centre, in degrees per second anticlockwise.
    #[serde(default)]
    pub spin: DynamicValue<AngularVelocity>,
    /// The direction in which the enemy faces.
    #[serde(default)]
    pub faces: FacingMode,
    /// The guns that fire in every phase.
    #[serde(default)]
    pub guns: BoundedList<Id<GunDefinition>>,
    /// The actions of [`ActionEvent::Hit`].
    #[serde(default)]
    pub on_hit: BoundedList<Spanned<Action>>,
    /// The actions of [`ActionEvent::ShipLost`].
    #[serde(default)]
    pub on_ship_lost: BoundedList<Spanned<Action>>,
    /// The actions of [`ActionEvent::Land`].
    #[serde(default)]
    pub on_land: BoundedList<Spanned<Action>>,
    /// The actions of [`ActionEvent::Death`].
    #[serde(default)]
    pub on_death: BoundedList<Spanned<Action>>,
    /// The possible drops on death. They are rolled in order, and only the first success drops.
    #[serde(default)]
    pub drops: BoundedList<LootDrop>,
    /// Child enemies, drawn over this one. They move with it and, by default, die with it.
    #[serde(default)]
    pub parts: Vec<Spanned<EnemyPlacement>>,
    /// The phases. Each lasts until its `until` is true, then passes to its `next` or else to the following phase.
    #[serde(default)]
    pub phases: BoundedList<Spanned<PhaseDefinition>>,
    /// The title on the health bar. Setting it makes the enemy a boss.
    pub boss: Option<ShortText>,
    /// The death animation's duration in seconds. The wave's bonus summary is delayed until it ends.
    #[serde(default)]
    pub throes: Seconds,
    /// The sound played on death.
    #[serde(default = "default_death_sound")]
    pub sound: Id<SoundData>,
    /// The sound looped while the enemy is alive.
    pub hum: Option<Id<SoundData>>,
    /// The explosion shown on death.
    pub burst: Option<ExplosionDefinition>,
}

fn create_blank_sprite_id() -> Id<SpriteStrip> {
    Id::from_default_name(SpriteStrip::BLANK_NAME)
}

fn deserialize_optional_sprite<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Id<SpriteStrip>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_else(create_blank_sprite_id))
}

fn default_death_sound() -> Id<SoundData> {
    Id::from_default_name("kill")
}

impl EnemyDefinition {
    /// The frame duration when neither the enemy nor its sprite specifies one.
    pub const DEFAULT_FRAME_DURATION: Period = Period::new(0.3);

    /// Returns whether the enemy names a `sprite`.
    pub fn has_sprite(&self) -> bool {
        self.sprite.span != Span::default()
    }

    /// Returns whether anything can hit the enemy.
    pub fn has_collider(&self) -> bool {
        self.has_sprite() && !matches!(*self.collider, ColliderDefinition::None)
    }

    /// Returns the actions that `event` runs.
    pub fn get_actions(&self, event: ActionEvent) -> &[Spanned<Action>] {
        match event {
            ActionEvent::Hit => &self.on_hit,
            ActionEvent::ShipLost => &self.on_ship_lost,
            ActionEvent::Land => &self.on_land,
            ActionEvent::Death => &self.on_death,
        }
    }

    /// Yields the actions of every event.
    pub fn iter_actions(&self) -> impl Iterator<Item = &Spanned<Action>> {
        ActionEvent::ALL.into_iter().flat_map(|event| self.get_actions(event))
    }

    /// Yields every part that the enemy can have, with its span: `parts`, and then those of its `Attach` actions.
    pub fn iter_possible_parts(&self) -> impl Iterator<Item = (&EnemyPlacement, Span)> {
        let attached_parts = self.iter_actions().filter_map(|action| Some((action.get_attached_part()?, action.span)));
        self.parts.iter().map(|part| (&**part, part.span)).chain(attached_parts)
    }

    /// Yields every enemy type of [`Self::iter_possible_parts`].
    pub fn iter_part_kinds(&self) -> impl Iterator<Item = Id<Self>> {
        self.iter_possible_parts().flat_map(|(part, _)| part.enemy_choice.collect_ids())
    }

    /// Yields the paths of its phases, and those that its parts take when they detach.
    pub fn iter_paths(&self) -> impl Iterator<Item = Id<PathDefinition>> {
        let detach_paths = self.iter_possible_parts().filter_map(|(part, _)| match part.on_parent_death {
            ParentDeathResponse::Detach { path, .. } => path,
            _ => None,
        });
        self.phases.iter().filter_map(|phase| phase.path).chain(detach_paths)
    }

    /// Returns whether its pieces stay where they land.
    pub fn has_settle_action(&self) -> bool {
        self.on_land.iter().any(|action| matches!(**action, Action::Settle))
    }

    /// Returns the number of phases, which is 1 if `phases` is empty.
    pub fn phase_count(&self) -> usize {
        self.phases.len().max(1)
    }

    /// Yields the effective surface of each phase.
    pub fn iter_phase_surfaces(&self) -> impl Iterator<Item = Surface> {
        (0..self.phase_count()).map(|phase| self.get_phase_surface(phase))
    }

    /// Returns the surface in `phase` (0-based), falling back to the enemy's `surface`. An enemy with no collider
    /// counts as `Armour`, since it cannot be damaged either.
    pub fn get_phase_surface(&self, phase: usize) -> Surface {
        let surface = self.phases.get(phase).and_then(|phase| phase.surface).unwrap_or(self.surface);
        if self.has_collider() { surface } else { Surface::Armour }
    }

    /// Returns the sprite in `phase` (0-based), falling back to the enemy's `sprite`.
    pub fn get_phase_sprite(&self, phase: usize) -> Id<SpriteStrip> {
        self.phases.get(phase).and_then(|phase| phase.sprite).unwrap_or(self.sprite)
    }

    /// Returns the spin in `phase` (0-based), falling back to the enemy's `spin`.
    pub fn get_phase_spin(&self, phase: usize) -> &DynamicValue<AngularVelocity> {
        self.phases.get(phase).and_then(|phase| phase.spin.as_ref()).unwrap_or(&self.spin)
    }

    /// Returns whether any phase has a `path`.
    pub fn has_phase_path(&self) -> bool {
        self.phases.iter().any(|phase| phase.path.is_some())
    }

    /// Returns the `path` of `phase` (0-based).
    pub fn get_phase_path(&self, phase: usize) -> Option<Id<PathDefinition>> {
        self.phases.get(phase)?.path
    }

    /// Returns the index of the phase named by the `next` of `phase`. Both indices are 0-based.
    pub fn resolve_next_phase(&self, phase: usize) -> Option<usize> {
        let next_name = self.phases.get(phase)?.next.as_deref()?;
        self.phases.iter().position(|other| other.name.as_deref() == Some(next_name))
    }

    /// Yields the enemy's `guns` and those of every phase. Excludes those of actions.
    pub fn iter_all_guns(&self) -> impl Iterator<Item = Id<GunDefinition>> {
        self.guns.iter().chain(self.phases.iter().flat_map(|phase| &phase.guns)).copied()
    }

    /// Returns `anchor`, or the centre if it is unset.
    pub fn anchor_point(&self) -> Vec2 {
        self.anchor.as_ref().map_or(Vec2::ZERO, |anchor| anchor.0)
    }

    /// Returns whether the enemy is indestructible in every phase.
    pub fn is_indestructible(&self) -> bool {
        !self.iter_phase_surfaces().any(Surface::can_be_destroyed)
    }

    /// Returns whether the enemy is `Soft` in any phase. Otherwise it is scenery, which need not be cleared.
    pub fn can_be_killed(&self) -> bool {
        self.iter_phase_surfaces().any(|surface| surface == Surface::Soft)
    }
}

impl Catalog<EnemyDefinition> {
    /// Returns `root` and the enemy types of all its descendant parts.
    pub(in crate::pack) fn collect_hierarchy(&self, root: Id<EnemyDefinition>) -> Vec<Id<EnemyDefinition>> {
        let mut hierarchy = vec![root];
        let mut visited = HashSet::new();
        let mut next_index = 0;
        while let Some(&enemy_id) = hierarchy.get(next_index) {
            let part_kinds = self.get(enemy_id).into_iter().flat_map(EnemyDefinition::iter_part_kinds);
            hierarchy.extend(part_kinds.filter(|&kind| visited.insert(kind)));
            next_index += 1;
        }
        hierarchy
    }
}

/// The source of an enemy's collision shape.
#[derive(Debug, Default, Deserialize)]
#[serde(rename = "Collider")]
pub enum ColliderDefinition {
    /// The solid pixels of the current frame.
    #[default]
    Traced,
    /// Rings of vertices, in pixels from the frame's top left, as the `outline` command prints them.
    Corners(CustomOutline),
    /// The solid pixels of another sprite.
    Mask(Id<SpriteStrip>),
    /// Nothing hits the enemy.
    None,
}

/// The motion of a falling piece.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, rename = "Shards", deny_unknown_fields)]
pub struct ShardPhysics {
    /// The downward acceleration.
    pub gravity: Acceleration,
    /// The speed beyond which `gravity` no longer accelerates it.
    pub fall_speed: Speed,
    /// The multiplier of the spin that a cut adds.
    pub tumble: Gain,
}

impl Default for ShardPhysics {
    fn default() -> Self {
        Self { gravity: Acceleration::new(108.0), fall_speed: Speed::new(144.0), tumble: Gain::new(1.0) }
    }
}

/// A body's response to a shot.
#[derive(Component, Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub enum Surface {
    /// The shot deals damage.
    #[default]
    Soft,
    /// The shot is blocked.
    Armour,
    /// The shot reflects off the edge that it hit.
    Mirror,
    /// The shot carves the shape of its `burst` out of the sprite.
    Erodes,
}

impl Surface {
    /// Returns whether shots can destroy this surface.
    pub fn can_be_destroyed(self) -> bool {
        matches!(self, Self::Soft | Self::Erodes)
    }
}

/// The direction in which an enemy faces.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename = "Faces")]
pub enum FacingMode {
    /// Down, as the sprite is drawn.
    #[default]
    Down,
    /// In the direction of travel while on a path.
    Travel,
    /// Toward the nearest ship.
    Player,
}

/// An item that an enemy may drop on death.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Loot")]
pub struct LootDrop {
    /// The item to drop.
    pub item: Id<ItemDefinition>,
    /// The probability of the drop, given that no earlier entry in the list dropped.
    #[serde(default = "default_number::<_, 1>")]
    pub chance: Fraction,
}

/// Overrides of an enemy's fields for one phase of its life.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Phase")]
pub struct PhaseDefinition {
    /// The name by which another phase's `next` references this one.
    pub name: Option<Spanned<ShortText>>,
    /// The condition that ends the phase. The last phase has none, unless it has a `next`.
    pub until: Option<Spanned<Condition>>,
    /// The name of the phase to enter afterwards, instead of the following phase in the list.
    pub next: Option<Spanned<ShortText>>,
    /// A loop's exit condition: if it is true when the phase ends, `next` is ignored.
    pub unless: Option<Spanned<Condition>>,
    /// A path that a root enemy repeats from its current position, instead of staying in its slot.
    pub path: Option<Id<PathDefinition>>,
    /// The guns that fire in addition to the enemy's `guns`.
    #[serde(default)]
    pub guns: BoundedList<Id<GunDefinition>>,
    /// Replaces the enemy's sprite.
    pub sprite: Option<Id<SpriteStrip>>,
    /// Replaces the enemy's surface.
    pub surface: Option<Surface>,
    /// Replaces the enemy's spin.
    pub spin: Option<DynamicValue<AngularVelocity>>,
}
