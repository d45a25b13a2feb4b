//! The game state that a bot perceives in one tick.

use bevy::{ecs::world::WorldId, prelude::*};

use super::cut_search::{CutCandidate, find_best_cuts};
use crate::{
    collision::{PolygonCollider, Pose, SpawnIndex},
    game::{
        Beam, Enemy, Game, Health, Pickup, Player, Ship, Shot, SpawnState, Team, Velocity,
        state::{attachment::Attachments, joint::Joint},
    },
    geometry::{Bounds, Placement, Shape},
    pack::{BounceTarget, SECONDS_PER_TICK, ShardPhysics, Surface, TICKS_PER_SECOND},
};

/// The speed assumed for a beam, in pixels per tick.
const BEAM_SPEED: f32 = 10_000.0;
/// Max number of breakable enemies that are searched for cuts.
const MAX_CUT_SEARCH_ENEMIES: usize = 16;

/// The game state as one bot perceives it. Speeds are in pixels per tick.
pub(super) struct Observation<'a> {
    /// The field's size.
    pub field_size: Vec2,
    /// The position of the bot's ship.
    pub ship_position: Vec2,
    /// The size of the bounds of the ship and its parts, centred at `ship_bounds_offset` from `ship_position`.
    pub ship_size: Vec2,
    pub ship_bounds_offset: Vec2,
    pub hull_height: f32,
    pub cutter_charge: CutterCharge,
    /// The min and max x that the ship can reach.
    pub ship_x_range: (f32, f32),
    pub ship_speed: f32,
    /// The shape of the gun's shot. If the gun has no shot, the ship's shape, which `shot_scale` reduces to one pixel.
    pub shot_shape: &'a Shape,
    pub shot_scale: f32,
    pub shot_speed: f32,
    /// The x offsets from the ship of the one or two shots of a volley that are nearest its centre.
    pub shot_x_offsets: Vec<f32>,
    /// Whether the gun's shots spread, curve, home or bounce, so that precise aim is unnecessary.
    pub has_spread_or_homing: bool,
    pub enemies: Vec<ObservedEnemy<'a>>,
    /// The bounds and velocity of each enemy, shard, and hostile shot or beam.
    pub threats: Vec<(Bounds, Vec2)>,
    /// The position and fall speed of each pickup.
    pickups: Vec<(Vec2, f32)>,
    /// The position and velocity of each shot that bounces off ships, and whether it bounces off the sides too.
    pub returnable_shots: Vec<(Vec2, Vec2, bool)>,
}

type ObservedComponents = (
    &'static SpawnIndex,
    &'static Pose,
    &'static PolygonCollider,
    Option<(&'static Team, &'static Surface, &'static Health, &'static Velocity, Option<&'static Enemy>)>,
    (Has<Joint>, Has<Attachments>),
    (Option<&'static Shot>, Option<&'static Pickup>, Option<&'static Beam>),
);

/// Keeps the query of the game that was observed last, because building it costs more than running it.
#[derive(Default)]
pub(super) struct ObservationQuery(Option<(WorldId, QueryState<ObservedComponents>)>);

impl Clone for ObservationQuery {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// The cutter's charge level.
pub(super) enum CutterCharge {
    Empty,
    Ready,
    Full,
}

pub(super) struct ObservedEnemy<'a> {
    pub shape: &'a Shape,
    pub placement: Placement,
    pub bounds: Bounds,
    pub velocity: Vec2,
    pub surface: Surface,
    pub health: u32,
    /// Whether a shot can damage the enemy now, or cut a part off a jointed parent.
    pub is_vulnerable: bool,
    /// For a breakable enemy, the best cut on each side of its anchor that would crush other enemies.
    pub cut_candidates: [Option<CutCandidate>; 2],
}

impl<'a> Observation<'a> {
    /// Returns `None` if `player` has no ship. Hostile shots and beams younger than `reaction_ticks` are omitted.
    pub fn new(game: &'a Game, query: &mut ObservationQuery, player: &Player, reaction_ticks: u32) -> Option<Self> {
        let pack = game.pack();
        let ship = game.world().get_entity(player.ship?).ok()?;
        let gun = &pack.guns[player.iter_guns(pack).next()?];
        let shot = gun.shot.map(|shot| &pack.shots[shot]);
        let ship_frame = player.get_ship_sprite(pack).get_frame(0);
        let ship_bounds = ship.get::<Ship>()?.local_bounds;
        let muzzle_x = gun.muzzle.as_ref().map_or(0.0, |(x, _)| *x.evaluate(game.wave_stats()));
        let mut observation = Self {
            field_size: pack.field.size(),
            ship_position: ship.get::<Pose>()?.position,
            ship_size: ship_bounds.size(),
            ship_bounds_offset: ship_bounds.centre(),
            hull_height: ship_frame.size().y,
            cutter_charge: match player.cutter_charge {
                ..1.0 => CutterCharge::Empty,
                charge if charge < player.compute_max_cutter_charges(pack) as f32 => CutterCharge::Ready,
                _ => CutterCharge::Full,
            },
            ship_x_range: player.compute_ship_x_range(pack),
            ship_speed: player.compute_ship_speed(pack) * SECONDS_PER_TICK,
            shot_shape: &shot.map_or(ship_frame, |shot| pack.sprites[shot.sprite].get_frame(0)).shape,
            shot_scale: if shot.is_some() { 1.0 } else { 1.0 / ship_frame.size().max_element() },
            shot_speed: shot.map_or(BEAM_SPEED, |shot| *shot.speed.evaluate(game.wave_stats()) * SECONDS_PER_TICK),
            shot_x_offsets: match *gun.spacing / 2.0 {
                offset if offset > 0.0 && gun.count.evaluate(game.wave_stats()).is_multiple_of(2) => {
                    vec![muzzle_x - offset, muzzle_x + offset]
                }
                _ => vec![muzzle_x],
            },
            has_spread_or_homing: shot
                .is_some_and(|shot| shot.homing.is_some() || *shot.curve != 0.0 || !shot.bounces.is_empty())
                || (*gun.count.evaluate(game.wave_stats()) > 1 && *gun.spread != 0.0),
            enemies: Vec::new(),
            threats: Vec::new(),
            pickups: Vec::new(),
            returnable_shots: Vec::new(),
        };
        observation.collect_entities(game, query, reaction_ticks);
        Some(observation)
    }

    /// Fills `enemies`, `threats` and `pickups` in spawn order.
    fn collect_entities(&mut self, game: &'a Game, query: &mut ObservationQuery, reaction_ticks: u32) {
        let pack = game.pack();
        let world = game.world();
        if query.0.as_ref().is_none_or(|(world_id, _)| *world_id != world.id()) {
            query.0 = world.try_query().map(|state| (world.id(), state));
        }
        let mut collidables: Vec<_> =
            query.0.as_mut().map(|(_, state)| state.iter(world).collect()).unwrap_or_default();
        collidables.sort_unstable_by_key(|&(&spawn_index, ..)| spawn_index);
        self.enemies.reserve(collidables.len());
        self.threats.reserve(collidables.len());
        let mut breakable_enemies = Vec::new();
        for (_, pose, collider, body, (has_joint, has_parts), (shot, pickup, beam)) in collidables {
            if collider.is_empty() {
                continue;
            }
            let placement = Placement { displacement: Vec2::ZERO, rotation_delta: 0.0, ..pose.0 };
            let bounds = collider.compute_swept_bounds(&placement);
            if let Some((team, &surface, health, &Velocity(velocity), enemy)) = body {
                if team.is_player() || enemy.is_some_and(|enemy| enemy.spawn_state != SpawnState::Active) {
                    continue;
                }
                let is_jointed_parent = has_joint && has_parts;
                let definition = enemy.map(|enemy| &pack.enemies[enemy.kind]);
                if let Some(definition) =
                    definition.filter(|definition| definition.breakable && surface == Surface::Erodes)
                {
                    breakable_enemies.push((self.enemies.len(), definition.anchor_point()));
                }
                if team.is_detached() {
                    // Shards accelerate, so also add a threat at the default fall speed.
                    self.threats.push((
                        bounds,
                        velocity.with_y(velocity.y.min(-*ShardPhysics::default().fall_speed / TICKS_PER_SECOND as f32)),
                    ));
                }
                self.threats.push((bounds, velocity));
                self.enemies.push(ObservedEnemy {
                    shape: collider,
                    placement: pose.0,
                    bounds,
                    velocity,
                    surface,
                    health: health.current,
                    is_vulnerable: surface.can_be_destroyed()
                        && definition.is_some_and(|definition| {
                            definition.can_be_killed() || definition.breakable && is_jointed_parent
                        })
                        && pack.field.contains(pose.position),
                    cut_candidates: [None; 2],
                });
            } else if let Some(shot) = shot {
                let bounces = &pack.shots[shot.kind].bounces;
                if bounces.contains(&BounceTarget::Ship) {
                    self.returnable_shots.push((pose.position, shot.velocity, bounces.contains(&BounceTarget::Sides)));
                } else if shot.team == Team::Hostile && shot.age_ticks >= reaction_ticks {
                    self.threats.push((bounds, shot.velocity));
                }
            } else if let Some(pickup) = pickup {
                self.pickups.push((pose.position, *pack.items[pickup.kind].speed * SECONDS_PER_TICK));
            } else if let Some(beam) = beam
                && beam.team == Team::Hostile
                && beam.age_ticks >= reaction_ticks
            {
                self.add_beam_threats(beam);
            }
        }
        self.update_cut_candidates(&breakable_enemies);
    }

    /// Adds a threat wherever a segment of `beam` crosses the ship's row.
    fn add_beam_threats(&mut self, beam: &Beam) {
        for segment in &beam.segments {
            let find_intersection_x = |placement: Placement| {
                let direction = placement.rotation * Vec2::Y;
                let distance = (self.ship_position.y - placement.position.y) / direction.y;
                let intersects_ship_row = distance.abs() <= (placement.scale.y + self.ship_size.y) / 2.0;
                intersects_ship_row.then_some(placement.position.x + direction.x * distance)
            };
            let Some(x) = find_intersection_x(segment.interpolate(1.0)) else { continue };
            let direction = segment.rotation * Vec2::Y;
            let half_width = (segment.scale.x + self.ship_size.y * direction.x.abs()) / direction.y.abs() / 2.0;
            let bounds = Bounds::from_point(self.ship_position.with_x(x))
                .minkowski_sum(Bounds::new(-Vec2::X * half_width, Vec2::X * half_width));
            let velocity_x = find_intersection_x(segment.interpolate(0.0)).map_or(0.0, |previous_x| x - previous_x);
            self.threats.push((bounds, Vec2::X * velocity_x));
        }
    }

    /// Sets `cut_candidates` for `breakable_enemies`, each given as its index in `enemies` and its anchor.
    fn update_cut_candidates(&mut self, breakable_enemies: &[(usize, Vec2)]) {
        if breakable_enemies.is_empty() {
            return;
        }
        let target_positions: Vec<_> =
            self.enemies.iter().filter(|enemy| enemy.is_vulnerable).map(|enemy| enemy.bounds.centre()).collect();
        for &(enemy_index, anchor) in breakable_enemies.iter().take(MAX_CUT_SEARCH_ENEMIES) {
            let enemy = &mut self.enemies[enemy_index];
            enemy.cut_candidates = find_best_cuts(enemy.shape, &enemy.placement, anchor, &target_positions);
        }
    }

    /// Returns the x of a pickup that is still reachable, but only if the ship starts moving now.
    pub fn find_reachable_pickup_x(&self) -> Option<f32> {
        /// How many ticks early the ship may start moving.
        const SLACK_TICKS: f32 = 45.0;
        for &(position, fall_speed) in &self.pickups {
            let ticks_to_reach = ((position.x - self.ship_position.x).abs() - self.ship_size.x / 2.0) / self.ship_speed;
            let ticks_to_land = (position.y - self.ship_position.y) / fall_speed;
            if (ticks_to_reach..ticks_to_reach + SLACK_TICKS).contains(&(ticks_to_land + 5.0)) {
                return Some(position.x);
            }
        }
        None
    }
}
