//! Checks a ship's invulnerability, and destroys ships and their parts.

use bevy::prelude::*;

use super::hit_resolver::HitResolver;
use crate::{
    collision::Hit,
    game::state::{
        collider_outline::ColliderOutline,
        messages::{Killed, ShipLossRequest},
        presentation_event::{EffectKind, PresentationEvent, ShipImpact},
        ship_loss::{ShipLoss, ShipLossCause},
        shot::create_burst_bundle,
        team::Team,
    },
    pack::{ActionEvent, seconds_to_ticks},
};

/// How long a ship is invulnerable after losing a part, so that one hazard destroys only one part.
const PART_LOSS_INVULNERABILITY_TICKS: u32 = 40;

pub(super) fn apply_ship_loss_requests(
    mut requests: PopulatedMessageReader<ShipLossRequest>,
    mut resolver: HitResolver,
) {
    for &ShipLossRequest { player_index, cause } in requests.read() {
        if resolver.is_ship_collidable(player_index, Team::Hostile) && !resolver.is_ship_shielded(player_index) {
            resolver.destroy_ship(player_index, cause, true);
        }
    }
}

impl HitResolver<'_, '_> {
    /// Returns `false` while attacks pass through the ship. So does a shot that the ship has just reflected.
    pub fn is_ship_collidable(&self, player_index: usize, attacker_team: Team) -> bool {
        let ship = self.players[player_index].ship.and_then(|ship| self.ships.get(ship).ok());
        ship.is_some_and(|ship| ship.invulnerability_ticks == 0)
            && self.progress.briefing_ticks == 0
            && self.progress.is_fighting()
            && !attacker_team.is_player()
    }

    pub fn is_ship_shielded(&self, player_index: usize) -> bool {
        self.rules.setup.is_invulnerable || self.players[player_index].is_shielded(&self.rules)
    }

    /// Handles the death of `hit.target`, which is the player's ship or is attached to it.
    pub fn destroy_ship_or_part(&mut self, hit: &Hit, player_index: usize) {
        if self.ships.contains(hit.target) {
            let impact = self.capture_impact(hit, self.players[player_index].player_slot);
            self.events.write_batch(impact.map(|impact| PresentationEvent::ShipHit(Box::new(impact))));
            let shooter = self.shots.get(hit.source).ok().and_then(|shot| shot.shooter);
            let beam_shooter = self.parents.related(hit.source).filter(|_| self.beams.contains(hit.source));
            let attacker = shooter.or(beam_shooter).unwrap_or(hit.source);
            let position = self.sprites.get(hit.target).map_or(hit.point, |(pose, ..)| pose.position);
            self.request_actions(attacker, ActionEvent::ShipLost, position, Some(player_index));
            let is_captured = self.enemies.get(attacker).is_ok_and(|enemy| {
                self.rules.enemies[enemy.kind].on_ship_lost.iter().any(|action| action.get_attached_part().is_some())
            });
            self.destroy_ship(player_index, self.get_loss_cause(hit.source), !is_captured);
            return;
        }
        self.killed_writer.write(Killed::from_despawn(hit.target));
        if let Ok(mut ship) = self.ships.get_mut(self.parents.root_ancestor(hit.target)) {
            ship.invulnerability_ticks = PART_LOSS_INVULNERABILITY_TICKS;
        }
        if let Ok((pose, sprite_frame, _)) = self.sprites.get(hit.target) {
            self.events
                .write(PresentationEvent::BodyShattered { frame: sprite_frame.frame.clone(), placement: pose.0 });
        }
        self.events.write(PresentationEvent::PositionalEffect(EffectKind::PartDetached, hit.point));
    }

    /// Destroys the player's ship, if it is in play: deducts a life, resets the chain and clears the active items.
    pub fn destroy_ship(&mut self, player_index: usize, cause: ShipLossCause, explodes: bool) {
        let player = &mut self.players[player_index];
        let Some(ship) = player.ship.take() else { return };
        player.lives -= 1;
        player.respawn_ticks = seconds_to_ticks(*self.rules.ship.respawn);
        player.chain_length = 0;
        player.active_items.clear();
        player.update_stats(|stats| stats.deaths += 1);
        self.killed_writer.write(Killed::from_despawn(ship));

        let Ok((pose, sprite_frame, _)) = self.sprites.get(ship) else { return };
        let (player_slot, boss_phase_index) = (player.player_slot, self.wave_stats.boss_phase_index);
        self.losses.push(ShipLoss { player_slot, position: pose.position, cause, boss_phase_index });
        if !explodes {
            self.events.write(PresentationEvent::GlobalEffect(EffectKind::ShipDestroyed));
            return;
        }
        self.events.write(PresentationEvent::PositionalEffect(EffectKind::ShipDestroyed, pose.position));
        self.events.write(PresentationEvent::BodyShattered { frame: sprite_frame.frame.clone(), placement: pose.0 });
        if let Some(burst) = self.rules.ship.burst {
            self.commands.spawn(create_burst_bundle(&self.rules, burst, pose.position, None));
        }
    }

    fn get_loss_cause(&self, source: Entity) -> ShipLossCause {
        if let Ok(enemy) = self.enemies.get(source) {
            ShipLossCause::Collision(enemy.kind)
        } else if let Ok(shard) = self.shards.get(source) {
            ShipLossCause::Shard(shard.enemy_kind)
        } else {
            self.shot_sources.get(source).map_or(ShipLossCause::UnattributedShot, |&origin| ShipLossCause::Gun(origin))
        }
    }

    fn capture_impact(&self, hit: &Hit, player_slot: usize) -> Option<ShipImpact> {
        let capture_body = |entity| {
            let (pose, sprite_frame, collider) = self.sprites.get(entity).ok()?;
            let placement = self.trajectories.get(entity).ok().and_then(|trajectory| {
                Some(trajectory.0[trajectory.find_nearest_segment(hit.time, collider, hit.point)?].placement)
            });
            let outline = ColliderOutline::Shape(collider.0.clone());
            Some((sprite_frame.frame.clone(), outline, placement.unwrap_or(pose.0).interpolate(hit.time)))
        };
        let bodies = [capture_body(hit.target)?, capture_body(hit.source)?];
        Some(ShipImpact { bodies, contact_point: hit.point, player_slot })
    }
}
