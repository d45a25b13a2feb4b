//! Applies each hit to its target and its source, as `DamageKind::get_response` says.

use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::attack::Attack;
use crate::{
    collision::{Hit, PolygonCollider, Pose, SpawnIndex, Trajectory},
    game::state::{
        attachment::{AttachedTo, Attachments},
        beam::Beam,
        body::Health,
        collision_layers::is_bounce_target,
        damage_table::{DamageKind, HitResponse},
        enemy::Enemy,
        joint::Joint,
        messages::{ActionRequest, CarveRequest, DamageInfo, Killed, ShotEnded},
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        shard::{Settled, Shard},
        ship::Ship,
        ship_loss::{ShipLosses, ShotSource},
        shot::Shot,
        sprite_frame::SpriteFrame,
        team::Team,
        wave_stats::WaveStats,
    },
    pack::{ActionEvent, Surface},
};

#[derive(SystemParam)]
pub(super) struct HitResolver<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub rules: Res<'w, GameRules>,
    pub wave_stats: Res<'w, WaveStats>,
    pub progress: ResMut<'w, GameProgress>,
    pub players: ResMut<'w, Players>,
    pub losses: ResMut<'w, ShipLosses>,
    pub bodies: Query<'w, 's, (&'static Team, &'static Surface, &'static SpawnIndex)>,
    pub sprites: Query<'w, 's, (&'static Pose, &'static SpriteFrame, &'static PolygonCollider)>,
    pub healths: Query<'w, 's, &'static mut Health>,
    pub parents: Query<'w, 's, &'static AttachedTo>,
    pub attachments: Query<'w, 's, &'static Attachments>,
    pub joints: Query<'w, 's, &'static Joint>,
    pub ships: Query<'w, 's, &'static mut Ship>,
    pub enemies: Query<'w, 's, &'static mut Enemy>,
    pub shards: Query<'w, 's, &'static mut Shard>,
    pub settled_bodies: Query<'w, 's, (), With<Settled>>,
    pub shots: Query<'w, 's, &'static mut Shot>,
    pub beams: Query<'w, 's, &'static mut Beam>,
    pub shot_sources: Query<'w, 's, &'static ShotSource>,
    pub trajectories: Query<'w, 's, &'static Trajectory>,
    pub carve_requests: MessageWriter<'w, CarveRequest>,
    pub action_requests: MessageWriter<'w, ActionRequest>,
    pub events: MessageWriter<'w, PresentationEvent>,
    pub killed_writer: MessageWriter<'w, Killed>,
    pub shot_ended_writer: MessageWriter<'w, ShotEnded>,
    /// The contact damage of each root that has hit something in this tick.
    pub contact_damages: Local<'s, EntityHashMap<u32>>,
}

/// Applies hits in time order, skipping ended shots and dead bodies. A shot therefore ends only once, and passes
/// through a target that died earlier in the tick.
pub(super) fn apply_hits(mut hits: PopulatedMessageReader<Hit>, mut resolver: HitResolver) {
    resolver.contact_damages.clear();
    for hit in hits.read() {
        if !resolver.is_alive(hit.source) || !resolver.is_alive(hit.target) {
            continue;
        }
        if resolver.shots.contains(hit.target) {
            resolver.apply_shot_on_shot_hit(hit);
        } else if let Some(attack) = resolver.create_attack(hit) {
            resolver.apply_attack(hit, &attack);
        }
    }
}

impl HitResolver<'_, '_> {
    fn is_alive(&self, entity: Entity) -> bool {
        if let Ok(shot) = self.shots.get(entity) {
            return shot.end_tick_fraction.is_none();
        }
        let outlives_parent = || self.joints.get(entity).is_ok_and(Joint::outlives_parent);
        self.healths.get(entity).ok().is_none_or(|health| health.current > 0)
            && self
                .parents
                .related(entity)
                .is_none_or(|parent| outlives_parent() && !self.is_shattered(entity) || self.is_alive(parent))
    }

    /// Returns whether `entity` is carried by a shard that has shattered.
    fn is_shattered(&self, entity: Entity) -> bool {
        let root = self.parents.root_ancestor(entity);
        self.shards.contains(root) && self.healths.get(root).is_ok_and(|health| health.current == 0)
    }

    /// Requests the actions of `entity` for `event`, if it is an enemy that has any.
    pub fn request_actions(&mut self, entity: Entity, event: ActionEvent, position: Vec2, player_index: Option<usize>) {
        if let Ok(&Enemy { kind, .. }) = self.enemies.get(entity)
            && !self.rules.enemies[kind].get_actions(event).is_empty()
        {
            self.action_requests.write(ActionRequest { entity, kind, event, position, player_index });
        }
    }

    fn apply_attack(&mut self, hit: &Hit, attack: &Attack) {
        let Ok((&team, &surface, &spawn_index)) = self.bodies.get(hit.target) else { return };
        let (kind, is_ship) = (attack.kind, team.is_player());
        let (mut response, mut block_effect) = (kind.get_response(surface, is_ship), EffectKind::ShotBlocked);
        let is_bounce = self.shots.get(hit.source).is_ok_and(|shot| {
            shot.has_bounces && is_bounce_target(&self.rules.shots[shot.kind].bounces, team, surface)
        });
        if is_bounce && (is_ship || response == HitResponse::Block) {
            response = HitResponse::Reflect;
        }
        if attack.team.is_detached() && !is_ship && surface != Surface::Soft && self.land_shard(hit) {
            return;
        }
        if let Team::Player(player_index) = team {
            if response != HitResponse::Reflect && !self.is_ship_collidable(player_index, attack.team) {
                return;
            }
            if response != HitResponse::Reflect && self.is_ship_shielded(player_index) {
                (response, block_effect) = (HitResponse::Block, EffectKind::ShieldBlockedHit);
            }
            if kind != DamageKind::Shot && response != HitResponse::Damage {
                return;
            }
        }
        if response == HitResponse::Carve {
            self.request_carve(hit, attack);
        }
        if !is_bounce && !self.try_register_hit(hit, spawn_index, response) {
            return;
        }
        if kind != DamageKind::Body || attack.team.is_detached() {
            self.request_actions(hit.target, ActionEvent::Hit, hit.point, attack.team.player_index());
        }
        let survives = response != HitResponse::Damage || self.damage_body(hit, attack, team);
        self.apply_hit_to_shot(hit, team, response, survives, is_bounce);
        // A shard shatters on any enemy that it does not kill.
        if attack.team.is_detached()
            && !is_ship
            && survives
            && let Ok(mut health) = self.healths.get_mut(self.parents.root_ancestor(hit.source))
        {
            health.current = 0;
        }

        let effect_kind = match (response, kind) {
            (HitResponse::Damage, DamageKind::Body) if !is_ship => EffectKind::ShardHitEnemy,
            (HitResponse::Damage, _) if survives => EffectKind::EnemyDamaged,
            (HitResponse::Carve, _) if kind != DamageKind::Body || attack.team.is_detached() => {
                EffectKind::PixelsCarved
            }
            (HitResponse::Block, _) => block_effect,
            (HitResponse::Reflect, DamageKind::Shot) if !is_bounce => EffectKind::ShotReflected,
            _ => return,
        };
        self.events.write(PresentationEvent::PositionalEffect(effect_kind, hit.point));
    }

    /// Records that the shard of `hit.source` has hit scenery. Returns whether it settles there, and so does no damage.
    fn land_shard(&mut self, hit: &Hit) -> bool {
        let Ok(mut shard) = self.shards.get_mut(self.parents.root_ancestor(hit.source)) else { return false };
        shard.landing_time = Some(hit.time);
        shard.settles
    }

    /// Subtracts the attack's damage from the health of `hit.target`, which is on `team`. Returns whether it survives.
    fn damage_body(&mut self, hit: &Hit, attack: &Attack, team: Team) -> bool {
        let Ok(mut health) = self.healths.get_mut(hit.target) else { return true };
        health.current = health.current.saturating_sub(attack.damage);
        if let Ok(mut enemy) = self.enemies.get_mut(hit.target) {
            enemy.ticks_since_damage = 0;
        }
        if health.current > 0 {
            return true;
        }
        if let Team::Player(player_index) = team {
            self.destroy_ship_or_part(hit, player_index);
        } else {
            let damage_info = DamageInfo { feat: attack.team.player_index().and(attack.info.feat), ..attack.info };
            let killer = attack.team.resolve_credit(team);
            self.killed_writer.write(Killed { damage_info, ..Killed::from_destruction(hit.target, killer) });
        }
        false
    }
}
