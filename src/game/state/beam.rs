//! The runtime state of beams.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use super::{hash::hash_fields, shot_counts::CountToken, sprite_frame::SpriteFrame, team::Team};
use crate::{
    collision::{CollisionLayers, Pose, SpawnIndex, Trajectory},
    geometry::Placement,
    pack::{BeamDefinition, CutterModifiers, Frame, SECONDS_PER_TICK, seconds_to_ticks},
};

const HOSTILE_COLOUR: (u8, u8, u8) = (0xff, 0x5d, 0x6c);
const FRIENDLY_COLOUR: (u8, u8, u8) = (0x5f, 0xe8, 0xf0);

/// A beam, attached to its shooter at the muzzle. Its sprite and collider are one pixel, scaled over each of
/// `segments`. Its [`Trajectory`] has one segment for each.
#[derive(Component, Debug)]
pub struct Beam {
    /// The team that fired the beam.
    pub team: Team,
    /// The straight segments at the end of the tick, starting at the muzzle.
    pub segments: Vec<Placement>,
    /// Ticks since the beam was fired.
    pub age_ticks: u32,
    /// The sweep speed while the beam is active, in radians per tick.
    pub angular_velocity: f32,
    /// Whether a cutter fired the beam.
    pub is_cutter: bool,
    /// The direction before any sweep. Relative to the shooter's rotation if `rotates_with_shooter` is set.
    pub(in crate::game) heading: Vec2,
    pub(in crate::game) rotates_with_shooter: bool,
    /// The `age_ticks` at which the beam starts to deal damage.
    pub(in crate::game) activation_age_ticks: u32,
    pub(in crate::game) lifetime_ticks: u32,
    pub(in crate::game) width: f32,
    pub(in crate::game) damage: u32,
    /// The `age_ticks` at which the beam last damaged each enemy.
    pub(in crate::game) last_hit_ages: BTreeMap<SpawnIndex, u32>,
    /// `None` for the beam of a single volley, such as a cutter's. Any other beam ends when its gun stops.
    pub(in crate::game) gun_token: Option<CountToken>,
    pub(in crate::game) team_token: CountToken,
}

hash_fields!(Beam: team, age_ticks, angular_velocity, heading, rotates_with_shooter, activation_age_ticks, lifetime_ticks, width, damage, last_hit_ages, is_cutter;
    except segments, gun_token, team_token);

impl Beam {
    /// Creates a beam. `flip_sign` is -1 if the shooter is flipped, and 1 otherwise.
    pub(crate) fn new(definition: &BeamDefinition, team: Team, heading: Vec2, flip_sign: f32) -> Self {
        let lifetime_ticks = Self::compute_lifetime_ticks(definition, team);
        Self {
            team,
            segments: Vec::new(),
            age_ticks: 0,
            angular_velocity: definition.sweep.to_radians() * SECONDS_PER_TICK * flip_sign,
            is_cutter: false,
            heading,
            rotates_with_shooter: false,
            activation_age_ticks: lifetime_ticks - seconds_to_ticks(*definition.seconds),
            lifetime_ticks,
            width: *definition.width,
            damage: *definition.damage,
            last_hit_ages: BTreeMap::new(),
            gun_token: None,
            team_token: default(),
        }
    }

    /// Returns a beam's lifetime in ticks, including the harmless `guide` period of a hostile beam.
    pub(in crate::game) fn compute_lifetime_ticks(definition: &BeamDefinition, team: Team) -> u32 {
        seconds_to_ticks(*definition.seconds)
            + if team == Team::Hostile { seconds_to_ticks(*definition.guide) } else { 0 }
    }

    /// Returns `lifetime_ticks` multiplied by the cutter's `modifiers.seconds`, rounded up.
    pub(in crate::game) fn compute_cutter_lifetime_ticks(lifetime_ticks: u32, modifiers: CutterModifiers) -> u32 {
        (lifetime_ticks as f32 * *modifiers.seconds).ceil() as u32
    }

    /// Marks the beam as a cutter's, and scales its lifetime, width and damage by `modifiers`.
    pub(in crate::game) fn with_cutter_modifiers(self, modifiers: CutterModifiers) -> Self {
        Self {
            is_cutter: true,
            lifetime_ticks: Self::compute_cutter_lifetime_ticks(self.lifetime_ticks, modifiers),
            width: (self.width * *modifiers.width).max(1.0),
            damage: (self.damage as f32 * *modifiers.damage).ceil() as u32,
            ..self
        }
    }

    /// Returns whether the beam deals damage. Before that it only shows its guide line.
    pub fn is_active(&self) -> bool {
        self.age_ticks >= self.activation_age_ticks
    }

    pub(in crate::game) fn is_gun_dropped(&self) -> bool {
        self.gun_token.as_ref().is_some_and(|token| token.strong_count() == 0)
    }

    /// Returns the bundle for the beam's entity.
    pub(in crate::game) fn into_bundle(self, definition: &BeamDefinition) -> impl Bundle + use<> {
        let default_colour = if self.team == Team::Hostile { HOSTILE_COLOUR } else { FRIENDLY_COLOUR };
        let depth = self.team.shot_depth();
        let (red, green, blue) = definition.colour.unwrap_or(default_colour);
        let pixel = Frame::new(RgbaImage::from_pixel(1, 1, Rgba([red, green, blue, u8::MAX])));
        (
            self,
            Pose(Placement::at(Vec2::ZERO)),
            CollisionLayers::NONE,
            Trajectory::default(),
            SpriteFrame::create_bundle_with_collider(&Arc::new(pixel), depth),
        )
    }

    /// Returns the beam's origin and direction at `tick_fraction` (0 to 1) of the current tick.
    pub(in crate::game) fn compute_ray(
        &self,
        shooter_placement: &Placement,
        muzzle_offset: Vec2,
        tick_fraction: f32,
    ) -> (Vec2, Vec2) {
        let &Self { heading, rotates_with_shooter, .. } = self;
        let shooter_placement = shooter_placement.interpolate(tick_fraction);
        let active_ticks = (self.age_ticks as f32 - self.activation_age_ticks as f32 - 1.0 + tick_fraction).max(0.0);
        let heading = Rot2::radians(self.angular_velocity * active_ticks) * heading;
        (
            shooter_placement.to_affine().transform_point2(muzzle_offset),
            if rotates_with_shooter { shooter_placement.rotation * heading } else { heading },
        )
    }
}
