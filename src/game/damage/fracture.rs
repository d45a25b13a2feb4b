//! Spawns shards from the regions that carving disconnects from a breakable enemy or another shard.

use std::{cmp::Reverse, sync::Arc};

use bevy::{ecs::system::SystemParam, prelude::*};

use super::carve_buffer::CarveBuffer;
use crate::{
    game::state::{
        attachment::{AttachedTo, Attachments, LocalPose},
        body::{Health, Velocity, create_body_bundle},
        enemy::Enemy,
        messages::{Killed, ShardSevered},
        presentation_event::{EffectKind, PresentationEvent},
        setup::GameRules,
        shard::Shard,
        team::Team,
    },
    geometry::{PixelRegion, Placement, RegionLocator},
    pack::{EnemyDefinition, Frame, Id, MAX_SHARDS, Surface},
};

/// A region with a smaller area, in square pixels, becomes debris unless a part is attached to it.
const MIN_SHARD_AREA: f32 = 12.0;
/// The minimum shard area, in square pixels, that earns the Sever feat. A shard that a player cut earns no more.
const MIN_SEVER_FEAT_AREA: f32 = 60.0;
/// The speed that spin adds at a shard's corners, in pixels per tick. Small shards therefore spin faster.
const SHARD_SPIN_TANGENTIAL_SPEED: f32 = 0.22;

/// System parameters for splitting a body into shards.
#[derive(SystemParam)]
pub(super) struct FractureParams<'w, 's> {
    pub presentation_events: MessageWriter<'w, PresentationEvent>,
    commands: Commands<'w, 's>,
    rules: Res<'w, GameRules>,
    enemies: Query<'w, 's, &'static mut Enemy>,
    shards: Query<'w, 's, &'static Shard>,
    bodies: Query<'w, 's, (&'static Team, &'static Velocity, &'static mut Health)>,
    parents: Query<'w, 's, &'static AttachedTo>,
    attachments: Query<'w, 's, &'static Attachments>,
    local_poses: Query<'w, 's, &'static mut LocalPose, With<Health>>,
    killed_writer: MessageWriter<'w, Killed>,
    severed_writer: MessageWriter<'w, ShardSevered>,
    /// The number of shards that may still spawn. `shards` does not yet include those spawned in this tick.
    remaining_shard_capacity: Local<'s, usize>,
}

/// The properties that a shard inherits from the body that it is cut from.
struct ShardSource {
    enemy_kind: Id<EnemyDefinition>,
    source_enemy: Entity,
    team: Team,
    velocity: Vec2,
    is_renewable: bool,
    /// An enemy's anchor in its local coordinates. A shard has none.
    anchor: Option<Vec2>,
}

impl FractureParams<'_, '_> {
    /// Recomputes `remaining_shard_capacity`. Call this before the first carve of a tick.
    pub fn update_shard_capacity(&mut self) {
        *self.remaining_shard_capacity = MAX_SHARDS.saturating_sub(self.shards.count());
    }

    /// Destroys a body that has too few solid pixels left.
    pub fn destroy_body(&mut self, entity: Entity, attacker_team: Team) {
        let Ok((&team, _, mut health)) = self.bodies.get_mut(entity) else { return };
        health.current = 0;
        // `finish_shards` handles a falling shard.
        if !self.shards.contains(entity) || self.parents.contains(entity) {
            self.killed_writer.write(Killed::from_destruction(entity, attacker_team.resolve_credit(team)));
        }
    }

    /// Detaches all regions but one: a breakable enemy keeps the one nearest its anchor, and a shard its largest.
    pub fn detach_disconnected_regions(&mut self, carve_buffer: &mut CarveBuffer) {
        let Some(source) = self.get_shard_source(carve_buffer.entity) else { return };
        let regions = Frame::find_connected_regions(&carve_buffer.pixels);
        let (locator, frame) = (RegionLocator::new(&regions), &carve_buffer.original_sprite_frame.frame);
        let find_nearest_region = |point: Vec2| locator.find_nearest_region(frame.local_to_pixel(point));
        let find_largest_region = || (0..regions.len()).min_by_key(|&region| Reverse(regions[region].pixel_count()));
        let Some(retained_index) = source.anchor.map_or_else(find_largest_region, find_nearest_region) else { return };
        let mut attached_parts = vec![Vec::new(); regions.len()];
        for part in self.attachments.relationship_sources(carve_buffer.entity) {
            if let Some(region) = self.local_poses.get(part).ok().and_then(|pose| find_nearest_region(pose.offset)) {
                attached_parts[region].push(part);
            }
        }

        let severing_teams = carve_buffer.find_severing_teams(&regions, retained_index);
        for (index, (region, attached_parts)) in regions.iter().zip(&attached_parts).enumerate() {
            let area = carve_buffer.compute_world_area(region);
            let is_debris = attached_parts.is_empty()
                && (area < MIN_SHARD_AREA || *self.remaining_shard_capacity == 0 && index != retained_index);
            if index == retained_index {
                if is_debris && source.anchor.is_none() {
                    self.destroy_body(carve_buffer.entity, source.team);
                }
            } else if is_debris {
                carve_buffer.remove_pixels(region.pixels(), 1.0, &mut self.presentation_events);
            } else {
                *self.remaining_shard_capacity = self.remaining_shard_capacity.saturating_sub(1);
                self.spawn_shard(carve_buffer, region, attached_parts, &source, severing_teams[index]);
            }
        }
    }

    /// Returns the properties that the body's shards inherit, or `None` if it is not breakable.
    fn get_shard_source(&self, entity: Entity) -> Option<ShardSource> {
        let (enemy_kind, is_renewable, anchor) = match self.shards.get(entity) {
            Ok(shard) => (shard.enemy_kind, shard.is_renewable, None),
            Err(_) => {
                let &Enemy { kind, is_renewable, .. } = self.enemies.get(entity).ok()?;
                let definition = &self.rules.enemies[kind];
                definition.breakable.then(|| (kind, is_renewable, Some(definition.anchor_point())))?
            }
        };
        let (&team, velocity, _) = self.bodies.get(entity).ok()?;
        let root = self.parents.root_ancestor(entity);
        let source_enemy = self.shards.get(root).map_or(root, |shard| shard.source_enemy);
        Some(ShardSource { enemy_kind, source_enemy, team, velocity: velocity.0, is_renewable, anchor })
    }

    fn spawn_shard(
        &mut self,
        carve_buffer: &mut CarveBuffer,
        region: &PixelRegion,
        attached_parts: &[Entity],
        source: &ShardSource,
        attacker_team: Team,
    ) {
        let (pixels, centre) = carve_buffer.extract_region(region);
        let frame = Arc::new(Frame::new(pixels));
        let body_pose = carve_buffer.pose;
        let position = body_pose.to_affine().transform_point2(centre);
        let displacement = position - body_pose.interpolate(0.0).to_affine().transform_point2(centre);

        // The shard tilts away from the anchor.
        let pivot = body_pose.to_affine().transform_point2(source.anchor.unwrap_or_default());
        let added_spin = -(position.x - pivot.x).signum()
            * SHARD_SPIN_TANGENTIAL_SPEED
            * *self.rules.enemies[source.enemy_kind].shards.tumble
            / (frame.size().length() * body_pose.scale.y / 2.0).max(4.0);
        let &ShardSource { enemy_kind, source_enemy, is_renewable, .. } = source;
        let mut kinds = self.enemies.iter_many(attached_parts).map(|part| part.kind).chain([enemy_kind]);
        let settles = kinds.any(|kind| self.rules.enemies[kind].has_settle_action());
        let shard = Shard {
            settles,
            enemy_kind,
            angular_velocity: body_pose.rotation_delta + added_spin,
            source_enemy,
            is_renewable,
            landing_time: None,
        };
        let velocity = Velocity(source.velocity + (position - body_pose.position).perp() * body_pose.rotation_delta);
        let team = Team::Detached(attacker_team.resolve_credit(source.team).player_index());
        let placement = Placement { position, displacement, ..body_pose.0 };
        let body =
            create_body_bundle(team, Surface::Erodes, placement, &frame, carve_buffer.original_sprite_frame.depth);
        let entity = self.commands.spawn((shard, body)).insert(velocity).id();

        self.presentation_events.write(PresentationEvent::PositionalEffect(EffectKind::ShardSevered, position));
        let is_feat =
            carve_buffer.compute_world_area(region) >= MIN_SEVER_FEAT_AREA && source.team.player_index().is_none();
        if let Some(player_index) = attacker_team.player_index().filter(|_| is_feat) {
            self.severed_writer.write(ShardSevered { player_index, position, is_renewable });
        }
        for &part in attached_parts {
            self.local_poses.get_mut(part).expect("`attached_parts` are from `local_poses`").offset -= centre;
            self.commands.entity(part).insert(AttachedTo(entity));
            // Its guns have stopped, so cancel their warnings.
            let mut enemies =
                self.enemies.iter_many_mut([part].into_iter().chain(self.attachments.iter_descendants(part)));
            while let Some(mut enemy) = enemies.fetch_next() {
                enemy.warning_ticks = 0;
            }
        }
    }
}
