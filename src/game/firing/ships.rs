//! Fires the cutters and the guns of ships, and the guns of all that is attached to them.

use bevy::prelude::*;

use super::{
    volley::{Shooter, VolleyKind},
    weapon_params::WeaponParams,
};
use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::Attachments,
        enemy::Enemy,
        gun::{GunState, Guns},
        player::Players,
        progress::GameProgress,
        setup::{GameRng, GameRules},
        ship::Ship,
        sprite_frame::SpriteFrame,
        team::Team,
        wave_stats::WaveStats,
    },
};

pub(super) fn fire_ship_guns(
    mut weapon_params: WeaponParams,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut rng: ResMut<GameRng>,
    mut ships: Query<&mut Ship>,
    mut shooters: Query<(&mut Guns, Option<&Enemy>, &Pose, &SpriteFrame)>,
    attachments: Query<&Attachments>,
    spawn_indices: Query<&SpawnIndex>,
) {
    for player in players.iter_mut() {
        let Some((hull, Ok(mut ship))) = player.ship.map(|hull| (hull, ships.get_mut(hull))) else { continue };
        let team = Team::Player(ship.player_index);
        let is_firing = ship.is_fire_requested && progress.pause_ticks == 0 && progress.is_fighting();
        let fire_rate_factor = player.compute_fire_rate_factor(&rules);
        let mut parts: Vec<_> = attachments.iter_descendants(hull).collect();
        parts.sort_by_key(|&part| spawn_indices.get(part).ok());
        for entity in [hull].into_iter().chain(parts) {
            let Ok((mut guns, enemy, pose, sprite_frame)) = shooters.get_mut(entity) else { continue };
            let mut shooter = Shooter::new(entity, team, enemy, pose, sprite_frame);
            if entity == hull {
                shooter.volley_kind = VolleyKind::AccuracyTracked;
                if !player.iter_guns(&rules).eq(guns.0.iter().map(|state| state.gun)) {
                    let create_state = |gun| GunState::with_initial_delay(gun, team, &rules, &wave_stats, &mut rng);
                    guns.0 = player.iter_guns(&rules).map(create_state).collect();
                }
            }
            for gun in &mut guns.0 {
                gun.fire_rate_factor = fire_rate_factor;
                if weapon_params.tick_cooldown(gun, team, None) && is_firing {
                    weapon_params.begin_burst(gun, team);
                    ship.is_fire_requested &= entity != hull;
                }
                weapon_params.tick_burst(gun, [shooter]);
            }
        }
        ship.cutter_cooldown_ticks = ship.cutter_cooldown_ticks.saturating_sub(1);
        // A press while the beam is active, or between waves, consumes no charge.
        if ship.is_cutter_requested && ship.cutter_cooldown_ticks == 0 && progress.is_fighting() {
            weapon_params.fire_cutter(&mut ship, player, &rules, |entity| {
                let (_, enemy, pose, sprite_frame) = shooters.get(entity).ok()?;
                Some(Shooter::new(entity, team, enemy, pose, sprite_frame))
            });
        }
    }
}
