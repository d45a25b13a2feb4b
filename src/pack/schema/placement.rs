//! The position of an enemy in a layout, or of a part on its parent.

use bevy::math::Vec2;
use serde::Deserialize;

use super::{
    dynamic_value::{DynamicValue, TableInputs},
    enemy::EnemyDefinition,
    joint::{JointMotion, ParentDeathResponse},
};
use crate::pack::parser::{
    id::Id,
    number::{Degrees, LinkCount, Point, default_number},
};

/// An enemy at an offset from the centre of its group or parent enemy. The fields from `pivot` on apply to a part.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename = "Placed", deny_unknown_fields)]
pub struct EnemyPlacement {
    /// The enemy type.
    #[serde(rename = "enemy")]
    pub enemy_choice: DynamicValue<Id<EnemyDefinition>>,
    /// The offset in pixels, with y up.
    #[serde(default)]
    pub at: Point,
    /// The rotation in degrees anticlockwise.
    #[serde(default)]
    pub angle: Degrees,
    /// Whether the enemy is flipped horizontally, together with its parts, spin and guns.
    #[serde(default)]
    pub flip: bool,
    /// The point of the part that lies at `at`, and about which it rotates, as an offset from its own centre.
    #[serde(default)]
    pub pivot: Point,
    /// The part's motion relative to its parent.
    #[serde(default)]
    pub joint: JointMotion,
    /// What the part does when its parent is destroyed.
    #[serde(default)]
    pub on_parent_death: ParentDeathResponse,
    /// The number of copies of the part, each placed in this way on the previous one.
    #[serde(default = "default_number::<_, 1>")]
    pub links: LinkCount,
}

impl EnemyPlacement {
    /// Creates a rigid placement at `offset`, with no rotation or flip.
    pub fn from_offset(enemy_choice: DynamicValue<Id<EnemyDefinition>>, offset: Vec2) -> Self {
        Self {
            enemy_choice,
            at: Point(offset),
            angle: Degrees::default(),
            flip: false,
            pivot: Point::default(),
            joint: JointMotion::Fixed,
            on_parent_death: ParentDeathResponse::Die,
            links: LinkCount::new(1),
        }
    }

    /// Returns the enemy type or, if it is a table, the one that the table gives outside a game.
    pub fn get_default_enemy(&self) -> Id<EnemyDefinition> {
        self.enemy_choice.evaluate(&TableInputs::default())
    }

    /// Returns whether any field that applies only to a part is set.
    pub fn has_joint(&self) -> bool {
        self.pivot != Point::default()
            || self.joint != JointMotion::Fixed
            || self.on_parent_death != ParentDeathResponse::Die
            || *self.links > 1
    }
}
