//! Shots, and the burst animations of shots, enemies and ships.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    feat::Feat,
    hash::hash_fields,
    shot_counts::CountToken,
    sprite_frame::{DrawDepth, SpriteFrame},
    team::Team,
    volley_tracker::VolleyId,
};
use crate::{
    collision::{Pose, SpawnIndex, Trajectory},
    geometry::Placement,
    pack::{ExplosionDefinition, Id, Pack, SECONDS_PER_TICK, ShotDefinition, SpriteStrip, seconds_to_ticks},
};

/// A shot in flight.
#[derive(Component, Debug)]
pub struct Shot {
    /// The ID of the shot's definition.
    pub kind: Id<ShotDefinition>,
    /// The team that fired the shot.
    pub team: Team,
    /// The velocity, in pixels per tick.
    pub velocity: Vec2,
    /// Ticks since the shot was fired.
    pub age_ticks: u32,
    pub(in crate::game) lifetime_ticks: u32,
    /// The rotation speed of `velocity`, in radians per tick.
    pub(in crate::game) angular_velocity: f32,
    /// Whether the shot has no homing, curve, acceleration or animation, which saves a definition lookup per tick.
    pub(in crate::game) is_linear_and_unanimated: bool,
    /// Whether the shot's definition has any `bounces`.
    pub(in crate::game) has_bounces: bool,
    /// The body that fired the shot, or that fired the shot whose action did.
    pub(in crate::game) shooter: Option<Entity>,
    /// Whether the sprite's rotation may differ from the direction of `velocity`.
    pub(in crate::game) needs_rotation_update: bool,
    /// The end scheduled for this tick, unless a hit ends the shot earlier.
    pub(in crate::game) scheduled_end: Option<ShotEnd>,
    /// The time within this tick (0 to 1) at which the shot ended.
    pub(in crate::game) end_tick_fraction: Option<f32>,
    /// The ship that the shot passed close to. It scores a near miss unless the shot later hits.
    pub(in crate::game) near_miss_ship: Option<Entity>,
    /// The feat to award if the shot kills.
    pub(in crate::game) feat_on_kill: Option<Feat>,
    /// The age, with the fraction of its tick, from which `feat_on_kill` applies.
    pub(in crate::game) feat_age_ticks: f32,
    /// The bodies that the shot has damaged, which it does not damage again.
    pub(in crate::game) damaged_bodies: BTreeSet<SpawnIndex>,
    /// The last entity that the shot hit, excluding armour.
    pub(in crate::game) last_hit_entity: Option<Entity>,
    pub(in crate::game) volley_id: Option<VolleyId>,
    pub(in crate::game) gun_token: Option<CountToken>,
}

/// The time within a tick (0 to 1) at which a shot ends, and the position of its burst, if any.
#[derive(Debug, Clone, Copy)]
pub struct ShotEnd {
    pub tick_fraction: f32,
    pub burst_position: Option<Vec2>,
}

/// A short animation where a shot, an enemy or a ship ended. It has no collider.
#[derive(Component)]
pub struct BurstAnimation {
    pub sprite: Id<SpriteStrip>,
    pub age_ticks: u32,
    pub lifetime_ticks: u32,
    /// The team of the shot that burst, or `None` if it was not a shot.
    pub team: Option<Team>,
    /// A bursting shot still counts toward its gun's `limit`.
    pub _gun_token: Option<CountToken>,
}

hash_fields!(Shot: kind, team, velocity, age_ticks, needs_rotation_update, near_miss_ship, damaged_bodies, last_hit_entity, volley_id; if_non_default angular_velocity;
    except has_bounces, shooter, lifetime_ticks, feat_on_kill, feat_age_ticks, is_linear_and_unanimated, scheduled_end, end_tick_fraction, gun_token);
hash_fields!(BurstAnimation: age_ticks, lifetime_ticks, team; except sprite, _gun_token);

impl Shot {
    /// The angle from straight up at which a shot leaves the very edge of a ship that it bounces off.
    pub const MAX_SHIP_BOUNCE_RADIANS: f32 = 1.0;

    /// Returns whether the shot ended by leaving the field.
    pub(in crate::game) fn has_left_field(&self) -> bool {
        self.get_reached_end().is_some_and(|end| end.burst_position.is_none())
    }

    /// Returns `scheduled_end`, unless a hit ended the shot before it.
    pub(in crate::game) fn get_reached_end(&self) -> Option<ShotEnd> {
        self.scheduled_end.filter(|end| self.end_tick_fraction == Some(end.tick_fraction))
    }
}

/// Returns the rotation that aligns a shot's sprite, which points up, with `velocity`.
pub fn compute_heading_rotation(velocity: Vec2) -> Rot2 {
    let heading = velocity.normalize_or(Vec2::Y);
    Rot2 { cos: heading.y, sin: -heading.x }
}

/// Creates a [`Shot`] and the rest of its bundle at `position`, with `velocity` in pixels per tick.
pub fn create_shot_bundle(
    pack: &Pack,
    kind: Id<ShotDefinition>,
    team: Team,
    position: Vec2,
    velocity: Vec2,
) -> (Shot, impl Bundle + use<>) {
    let definition = &pack.shots[kind];
    let sprite = &pack.sprites[definition.sprite];
    let shot = Shot {
        kind,
        team,
        velocity,
        age_ticks: 0,
        lifetime_ticks: seconds_to_ticks(*definition.seconds),
        angular_velocity: definition.curve.to_radians() * SECONDS_PER_TICK,
        is_linear_and_unanimated: definition.homing.is_none()
            && *definition.curve == 0.0
            && definition.accelerate.is_none()
            && sprite.frames.len() == 1,
        has_bounces: !definition.bounces.is_empty(),
        shooter: None,
        needs_rotation_update: false,
        scheduled_end: None,
        end_tick_fraction: None,
        near_miss_ship: None,
        feat_on_kill: None,
        feat_age_ticks: 0.0,
        damaged_bodies: BTreeSet::new(),
        last_hit_entity: None,
        volley_id: None,
        gun_token: None,
    };
    let pose = Pose(Placement { rotation: compute_heading_rotation(velocity), ..Placement::at(position) });
    let sprite_frame = SpriteFrame::create_bundle_with_collider(sprite.get_frame(0), team.shot_depth());
    (shot, (pose, Trajectory::default(), sprite_frame, team.get_shot_layers(definition.fragile)))
}

/// Creates a burst's bundle at `position`. `shot` is the shot that burst, or `None` for an enemy or a ship.
pub fn create_burst_bundle(
    pack: &Pack,
    burst: ExplosionDefinition,
    position: Vec2,
    shot: Option<&Shot>,
) -> impl Bundle + use<> {
    let animation = BurstAnimation {
        sprite: burst.sprite,
        age_ticks: 0,
        lifetime_ticks: seconds_to_ticks(*burst.seconds),
        team: shot.map(|shot| shot.team),
        _gun_token: shot.and_then(|shot| shot.gun_token.clone()),
    };
    let sprite_frame = SpriteFrame { frame: pack.sprites[burst.sprite].get_frame(0).clone(), depth: DrawDepth::Burst };
    (animation, SpawnIndex::default(), sprite_frame, Pose(Placement::at(position)))
}
