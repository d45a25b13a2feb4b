//! The damage parameters of a hit's source: a shot, a beam or a body.

use super::hit_resolver::HitResolver;
use crate::{
    collision::{Hit, SpawnIndex},
    game::state::{
        damage_table::{DamageKind, HitResponse},
        feat::Feat,
        messages::{CarveMask, CarveRequest, CarveShape, DamageInfo},
        team::Team,
    },
    geometry::Placement,
    pack::Surface,
};

/// The interval at which a beam damages a target that it keeps touching.
const BEAM_DAMAGE_INTERVAL_TICKS: u32 = 6;
/// The area of a body, in square pixels, per point of damage that contact with it deals.
const AREA_PER_DAMAGE: f32 = 20.0;

pub(super) struct Attack {
    pub kind: DamageKind,
    pub team: Team,
    pub damage: u32,
    pub info: DamageInfo,
}

impl HitResolver<'_, '_> {
    /// Returns `None` if `hit.source` is a pickup, or passes through the target because it is or was joined to it,
    /// or has already landed.
    pub fn create_attack(&mut self, hit: &Hit) -> Option<Attack> {
        let create_info = |feat, is_cutter| DamageInfo { hit_position: Some(hit.point), feat, is_cutter };
        if let Ok(shot) = self.shots.get(hit.source) {
            let feat = shot.feat_on_kill.filter(|_| shot.age_ticks as f32 + hit.time >= shot.feat_age_ticks);
            let (damage, info) = (*self.rules.shots[shot.kind].damage, create_info(feat, false));
            return Some(Attack { kind: DamageKind::Shot, team: shot.team, damage, info });
        }
        if let Ok(beam) = self.beams.get(hit.source) {
            let info = create_info(self.is_reflected_beam_hit(hit).then_some(Feat::Bank), beam.is_cutter);
            let attack = Attack { kind: DamageKind::Beam, team: beam.team, damage: beam.damage, info };
            return (self.parents.related(hit.source) != Some(hit.target)).then_some(attack);
        }
        let (&team, &surface, _) = self.bodies.get(hit.source).ok()?;
        // Scenery does not erase the pieces that rest on it.
        if team == Team::Hostile && surface != Surface::Soft && self.settled_bodies.contains(hit.target) {
            return None;
        }
        let [root, target_root] = [hit.source, hit.target].map(|entity| self.parents.root_ancestor(entity));
        if root == target_root
            || self
                .shards
                .get(root)
                .is_ok_and(|shard| shard.source_enemy == target_root || shard.landing_time.is_some())
        {
            return None;
        }
        // The damage depends on the summed collider area of the whole hierarchy.
        let damage = *self.contact_damages.entry(root).or_insert_with(|| {
            let members = self.sprites.iter_many([root].into_iter().chain(self.attachments.iter_descendants(root)));
            let area: f32 =
                members.map(|(pose, _, collider)| collider.area() * pose.scale.element_product().abs()).sum();
            ((area / AREA_PER_DAMAGE).ceil() as u32).max(1)
        });
        Some(Attack { kind: DamageKind::Body, team, damage, info: create_info(Some(Feat::Crush), false) })
    }

    /// A beam's reflections follow its first segment in its trajectory, and cover the same interval of time.
    fn is_reflected_beam_hit(&self, hit: &Hit) -> bool {
        let (Ok(trajectory), Ok((.., collider))) = (self.trajectories.get(hit.source), self.sprites.get(hit.source))
        else {
            return false;
        };
        let index = trajectory.find_nearest_segment(hit.time, collider, hit.point).unwrap_or(0);
        index > 0 && trajectory.0[index - 1].start_time == trajectory.0[index].start_time
    }

    /// Returns `false` if a shot has already pierced `target`, or a beam has hit it too recently.
    pub fn try_register_hit(&mut self, hit: &Hit, target: SpawnIndex, response: HitResponse) -> bool {
        if let Ok(mut shot) = self.shots.get_mut(hit.source) {
            return response != HitResponse::Damage || shot.damaged_bodies.insert(target);
        }
        let Ok(mut beam) = self.beams.get_mut(hit.source) else { return true };
        let age_ticks = beam.age_ticks;
        let is_due = beam.last_hit_ages.get(&target).is_none_or(|&age| age_ticks >= age + BEAM_DAMAGE_INTERVAL_TICKS);
        if is_due {
            beam.last_hit_ages.insert(target, age_ticks);
        }
        is_due
    }

    /// A beam carves all that it touches, a shot the shape of its burst, and a body its own shape.
    pub fn request_carve(&mut self, hit: &Hit, attack: &Attack) {
        let contact = hit.contact;
        let shape = if attack.kind == DamageKind::Beam {
            CarveShape::Beam(hit.source)
        } else if let Ok(shot) = self.shots.get(hit.source) {
            let player = shot.team.player_index().map(|player_index| &self.players[player_index]);
            let override_sprite = player.and_then(|player| player.find_carve_sprite(&self.rules));
            let sprite = override_sprite.unwrap_or(self.rules.shots[shot.kind].burst.sprite);
            let frame = self.rules.sprites[sprite].get_frame(0).clone();
            CarveShape::Mask(CarveMask { frame, placement: Placement::at(hit.point), tick_fraction: hit.time, contact })
        } else {
            let Ok((pose, sprite_frame, _)) = self.sprites.get(hit.source) else { return };
            CarveShape::Mask(CarveMask {
                frame: sprite_frame.frame.clone(),
                placement: pose.0,
                tick_fraction: 1.0,
                contact,
            })
        };
        self.carve_requests.write(CarveRequest { target: hit.target, shape, attacker_team: attack.team });
    }
}
