//! Ends or reflects the shots that hit something.

use super::hit_resolver::HitResolver;
use crate::{
    collision::Hit,
    game::state::{
        damage_table::HitResponse,
        feat::Feat,
        messages::ShotEnded,
        presentation_event::{EffectKind, PresentationEvent},
        shot::ShotEnd,
        sprite_frame::{DrawDepth, SpriteFrame},
        team::Team,
    },
};

impl HitResolver<'_, '_> {
    /// Ends a fragile shot that an opposing shot or beam hits. An opposing shot ends too.
    pub fn apply_shot_on_shot_hit(&mut self, hit: &Hit) {
        self.events.write(PresentationEvent::PositionalEffect(EffectKind::ShotsCollided, hit.point));
        for (entity, other) in [(hit.source, hit.target), (hit.target, hit.source)] {
            if let Ok(mut shot) = self.shots.get_mut(entity) {
                shot.last_hit_entity = Some(other);
                let end = ShotEnd { tick_fraction: hit.time, burst_position: Some(hit.point) };
                self.shot_ended_writer.write(ShotEnded::new(entity, &mut shot, end));
            }
        }
    }

    /// Ends `hit.source` if it is a shot, unless it bounces off or pierces the target, which is on `team`.
    pub fn apply_hit_to_shot(
        &mut self,
        hit: &Hit,
        team: Team,
        response: HitResponse,
        has_target_survived: bool,
        is_bounce: bool,
    ) {
        let Ok(mut shot) = self.shots.get_mut(hit.source) else { return };
        let definition = &self.rules.shots[shot.kind];
        match (response, team) {
            (HitResponse::Reflect, Team::Player(_)) => {
                shot.team = team;
                let Ok((_, sprite_frame, _)) = self.sprites.get(hit.source) else { return };
                let sprite_frame = SpriteFrame { depth: DrawDepth::FriendlyShot, ..sprite_frame.clone() };
                self.commands.entity(hit.source).insert((team.get_shot_layers(definition.fragile), sprite_frame));
            }
            (_, Team::Player(_)) => shot.last_hit_entity = Some(self.parents.root_ancestor(hit.target)),
            (HitResponse::Block, _) => {}
            _ => shot.last_hit_entity = Some(hit.target),
        }
        // The shot's trajectory already includes the bounce. Only one off a mirror is a feat.
        if is_bounce {
            return;
        }
        if response == HitResponse::Reflect {
            (shot.feat_on_kill, shot.feat_age_ticks) = (Some(Feat::Bank), 0.0);
            return;
        }
        let player = shot.team.player_index().map(|player_index| &self.players[player_index]);
        let pierce_count =
            *definition.pierce + player.map_or(0, |player| player.compute_extra_pierce_count(&self.rules));
        if response != HitResponse::Damage || team.is_player() || shot.damaged_bodies.len() >= pierce_count as usize {
            // The explosion of an enemy or a ship replaces the shot's.
            let has_burst = has_target_survived || team.is_player() && !self.ships.contains(hit.target);
            let end = ShotEnd { tick_fraction: hit.time, burst_position: has_burst.then_some(hit.point) };
            self.shot_ended_writer.write(ShotEnded::new(hit.source, &mut shot, end));
        }
    }
}
