//! Computes the origin and heading of each shot in a volley.

use bevy::prelude::*;

use crate::{
    collision::Pose,
    game::state::{enemy::Enemy, gun::GunState, sprite_frame::SpriteFrame, team::Team, wave_stats::WaveStats},
    geometry::Placement,
    pack::{AimMode, CutterModifiers, EnemyDefinition, Frame, GunDefinition, Id, TableInputs},
};

/// The source of a volley: a ship, an enemy, a destroyed enemy or an ended shot.
#[derive(Clone, Copy)]
pub(super) struct Shooter<'a> {
    pub entity: Entity,
    /// The body that the volley is attributed to: `entity` or, for an ended shot, the body that fired it.
    pub body: Option<Entity>,
    /// A player, or `Hostile`.
    pub team: Team,
    /// The enemy kind that the volley is attributed to.
    pub enemy_kind: Option<Id<EnemyDefinition>>,
    pub placement: Placement,
    /// The facing direction in local coordinates: up or down.
    pub local_forward: Vec2,
    /// The frame that is shown. `None` for a destroyed enemy or an ended shot.
    pub frame: Option<&'a Frame>,
    pub volley_kind: VolleyKind,
}

/// The category of a volley, for accuracy scoring and cutter modifiers.
#[derive(Clone, Copy)]
pub(super) enum VolleyKind {
    /// A volley from a ship's own gun, whose hits and misses are counted.
    AccuracyTracked,
    Cutter(CutterModifiers),
    /// A volley from an enemy's `on_death`, which is fired only once.
    Death,
    Untracked,
}

impl<'a> Shooter<'a> {
    /// Creates a shooter for a living body. An enemy faces down, and any other body faces up.
    pub fn new(entity: Entity, team: Team, enemy: Option<&Enemy>, pose: &Pose, sprite_frame: &'a SpriteFrame) -> Self {
        let local_forward = if enemy.is_some() { Vec2::NEG_Y } else { Vec2::Y };
        Self {
            frame: Some(&sprite_frame.frame),
            ..Self::from_destroyed_entity(entity, team, enemy.map(|enemy| enemy.kind), pose.0, local_forward)
        }
    }

    /// Creates a shooter for a destroyed enemy or an ended shot at `placement`.
    pub fn from_destroyed_entity(
        entity: Entity,
        team: Team,
        enemy_kind: Option<Id<EnemyDefinition>>,
        placement: Placement,
        local_forward: Vec2,
    ) -> Self {
        let (team, volley_kind) = (if team.is_player() { team } else { Team::Hostile }, VolleyKind::Untracked);
        Self { entity, body: Some(entity), team, enemy_kind, placement, local_forward, frame: None, volley_kind }
    }

    /// Returns the modifiers of a cutter volley, or the defaults for any other volley.
    pub fn get_cutter_modifiers(&self) -> CutterModifiers {
        if let VolleyKind::Cutter(modifiers) = self.volley_kind { modifiers } else { default() }
    }

    /// Returns -1 if the shooter, and therefore its guns, are flipped horizontally, and 1 otherwise.
    pub fn flip_sign(&self) -> f32 {
        self.placement.scale.x.signum()
    }

    /// Returns the origin and heading of the shot at `centre_offset` shots from the middle of a volley.
    pub fn compute_shot_ray(
        &self,
        gun: &GunDefinition,
        state: &GunState,
        centre_offset: f32,
        wave_stats: &WaveStats,
        table_inputs: &TableInputs,
    ) -> (Vec2, Vec2) {
        let muzzle = match (&gun.muzzle, self.frame.filter(|_| gun.spawn.is_none())) {
            (Some((x, y)), _) => Vec2::new(*x.evaluate(table_inputs), *y.evaluate(table_inputs)),
            // Transparent margins do not count, or the muzzle could lie beyond a wall that the shooter is behind.
            (None, Some(frame)) => {
                let solid_rect = frame.compute_solid_rect();
                (self.local_forward * frame.size()).clamp(solid_rect.min, solid_rect.max)
            }
            (None, None) => Vec2::ZERO,
        };
        let muzzle = self.placement.to_affine().transform_point2(muzzle);
        let aim_direction = Self::compute_aim_override(gun, self.team, muzzle, wave_stats)
            .unwrap_or(self.placement.rotation * self.local_forward);
        let angle = (*gun.angle.evaluate(table_inputs) + state.spiral_angle_degrees) * self.flip_sign();
        let spread = *gun.spread + *self.get_cutter_modifiers().spread;
        (
            muzzle + aim_direction.perp() * centre_offset * *gun.spacing,
            Rot2::degrees(angle + centre_offset * spread) * aim_direction,
        )
    }

    /// Returns the direction set by `gun.aim`, or `None` to use the shooter's facing direction.
    fn compute_aim_override(gun: &GunDefinition, team: Team, muzzle: Vec2, wave_stats: &WaveStats) -> Option<Vec2> {
        match gun.aim {
            AimMode::Forward => None,
            AimMode::Down => Some(Vec2::NEG_Y),
            AimMode::Player => wave_stats.compute_aim_direction(team, muzzle),
        }
    }
}
