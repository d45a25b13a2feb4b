//! The runtime state of enemies.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::hash::{HashState, StateHasher, hash_fields};
use crate::{
    collision::Pose,
    pack::{EnemyDefinition, Id, Pack, SpriteStrip, TableInputs},
};

/// Any enemy, part or piece of scenery.
#[derive(Component, Debug)]
pub struct Enemy {
    /// The ID of the enemy's definition.
    pub kind: Id<EnemyDefinition>,
    /// The zero-based index of the current phase.
    pub phase_index: usize,
    /// Whether the enemy is spawning, active or despawning. Only an active enemy collides.
    pub spawn_state: SpawnState,
    /// Ticks since the enemy last took damage.
    pub ticks_since_damage: u32,
    /// Ticks until the attack that the enemy is warning of.
    pub warning_ticks: u32,
    /// Whether the wave can supply such enemies without end: from a group with `every`, or from a gun.
    pub(in crate::game) is_renewable: bool,
    /// Whether its `spin` equals its group's `Spin`, so that the group turns as one rigid shape.
    pub(in crate::game) spins_with_group: bool,
    /// For each frame size, the pixels that were carved away. They stay removed when the sprite changes.
    pub(in crate::game) carved_masks: BTreeMap<(u32, u32), Vec<bool>>,
    /// For a part, its index in [`EnemyDefinition::iter_possible_parts`] of its parent. `None` for a later link.
    pub(crate) part_index: Option<usize>,
    /// The seed of the enemy's own random values.
    random_seed: Option<u64>,
    /// The current phase's spin, in degrees per second.
    pub(in crate::game) spin: f32,
    /// The initial angle plus accumulated spin, in radians. The local rotation is this plus `facing_angle`.
    pub(in crate::game) spin_angle: f32,
    pub(in crate::game) facing_angle: f32,
    /// The number of march steps taken, which selects the animation frame. `None` outside a march.
    pub(in crate::game) march_step_count: Option<u32>,
    pub(crate) phase_age_ticks: u32,
    /// The highest `phase_index` reached so far.
    pub(in crate::game) max_phase_index: usize,
    /// The sprite and frame index that were last assigned.
    pub(in crate::game) current_sprite_frame: (Id<SpriteStrip>, u32),
}

/// The lifecycle state of an enemy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SpawnState {
    /// The enemy does not collide yet.
    Spawning {
        /// Remaining ticks for which the enemy is hidden.
        delay_ticks: u32,
        /// Remaining ticks of fading in, which start after `delay_ticks`.
        fade_ticks: u32,
    },
    /// The enemy collides.
    Active,
    /// The enemy has been dismissed and no longer collides.
    Despawning {
        /// Ticks until the enemy is despawned.
        fade_ticks: u32,
    },
}

hash_fields!(Enemy: kind, phase_index, spawn_state, ticks_since_damage, warning_ticks, spin_angle, facing_angle,
    march_step_count, phase_age_ticks, max_phase_index, is_renewable, spins_with_group, carved_masks; except random_seed, spin, part_index, current_sprite_frame);

impl HashState for SpawnState {
    fn hash_state(&self, hasher: &mut StateHasher) {
        match self {
            Self::Spawning { delay_ticks, fade_ticks } => hasher.add((0u32, (delay_ticks, fade_ticks))),
            Self::Active => hasher.add(1u32),
            Self::Despawning { fade_ticks } => hasher.add((2u32, fade_ticks)),
        }
    }
}

impl SpawnState {
    /// The ticks that a dismissed enemy takes to fade out.
    pub const FADE_OUT_TICKS: u32 = 30;

    /// Returns whether the enemy is still invisible because of its spawn delay.
    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Spawning { delay_ticks: 1.., .. })
    }

    /// Returns the state one tick later.
    pub(in crate::game) fn advance_tick(self) -> Self {
        match self {
            Self::Active | Self::Spawning { delay_ticks: 0, fade_ticks: 0 } => Self::Active,
            Self::Spawning { delay_ticks: 0, fade_ticks } => {
                Self::Spawning { delay_ticks: 0, fade_ticks: fade_ticks - 1 }
            }
            Self::Spawning { delay_ticks, fade_ticks } => Self::Spawning { delay_ticks: delay_ticks - 1, fade_ticks },
            Self::Despawning { fade_ticks } => Self::Despawning { fade_ticks: fade_ticks.saturating_sub(1) },
        }
    }

    /// Returns the state after dismissal. An enemy that is still spawning skips the fade-out.
    pub(in crate::game) fn to_despawning(self) -> Self {
        match self {
            Self::Despawning { .. } => self,
            Self::Spawning { .. } => Self::Despawning { fade_ticks: 0 },
            Self::Active => Self::Despawning { fade_ticks: Self::FADE_OUT_TICKS },
        }
    }
}

impl Enemy {
    /// Creates an unrotated enemy.
    pub(crate) fn new(kind: Id<EnemyDefinition>, phase_index: usize, pack: &Pack, table_inputs: &TableInputs) -> Self {
        Self {
            random_seed: table_inputs.random_seed,
            spin: *pack.enemies[kind].get_phase_spin(phase_index).evaluate(table_inputs),
            kind,
            phase_index,
            spawn_state: SpawnState::Spawning { delay_ticks: 0, fade_ticks: 0 },
            is_renewable: false,
            spins_with_group: false,
            carved_masks: BTreeMap::new(),
            part_index: None,
            ticks_since_damage: u32::MAX,
            warning_ticks: 0,
            spin_angle: 0.0,
            facing_angle: 0.0,
            march_step_count: None,
            phase_age_ticks: 0,
            max_phase_index: phase_index,
            current_sprite_frame: (pack.enemies[kind].get_phase_sprite(phase_index), 0),
        }
    }

    /// Returns `wave_inputs` with the enemy's own random values, which stay the same while it lives.
    pub(in crate::game) fn to_table_inputs(&self, wave_inputs: &TableInputs) -> TableInputs {
        TableInputs { random_seed: self.random_seed, ..*wave_inputs }
    }

    /// Returns whether the enemy is active and inside the field, where it may attack and be attacked.
    pub fn is_active_in_field(&self, pack: &Pack, pose: &Pose) -> bool {
        self.spawn_state == SpawnState::Active && pack.field.contains(pose.position)
    }

    /// Shows the attack warning for at least `duration_ticks` more ticks.
    pub(in crate::game) fn start_attack_warning(&mut self, duration_ticks: u32) {
        self.warning_ticks = self.warning_ticks.max(duration_ticks);
    }
}
