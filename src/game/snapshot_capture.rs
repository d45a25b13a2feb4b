//! Captures a [`Snapshot`] of a match. Only hosts that render the game request one, so `playtest` avoids the cost.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    game_match::Match,
    simulation::Game,
    snapshot::{
        ActiveItem, BodyKind, BodySnapshot, BossHud, OfferCard, PlayerHud, ScoreBonus, ShipFrames, Snapshot, WaveTitle,
    },
    state::{
        beam::Beam, body::Health, collider_outline::ColliderOutline, enemy::Enemy, player::Player,
        player_stats::PlayerStats, progress::WaveState, setup::WaveSequence, ship::Ship, ship_part::Loadout,
        sprite_frame::SpriteFrame, wave_stats::RootEnemyStats,
    },
};
use crate::{
    collision::{BroadPhasePairs, PolygonCollider, Pose, SpawnIndex},
    geometry::Placement,
    pack::{ChainRules, Frame, Id, ItemDefinition, Pack, ScoringRules, Surface, WaveDefinition, seconds_to_ticks},
};

/// How long the start of a player's turn is announced.
const TURN_ANNOUNCEMENT_SECONDS: f32 = 1.5;

impl Match {
    /// Captures the state after the last tick.
    pub fn capture_snapshot(&self) -> Snapshot {
        let game = self.current_game();
        let (pack, progress, wave) = (game.pack(), game.progress(), game.wave());
        let sector = pack.get_stage_sector(progress.stage_index);
        let enemies = collect_enemies_in_spawn_order(game);
        let is_game_running = progress.outcome().is_none();
        let is_playing = |player: &Player| game.setup().player_slots.contains(&player.player_slot);
        let tested_pairs = game.world().get_resource::<BroadPhasePairs>().into_iter().flat_map(|pairs| &pairs.0);
        Snapshot {
            session_tick: self.tick_count(),
            game_tick: progress.tick,
            round: progress.round,
            wave_age_ticks: progress.wave_age_ticks,
            wave_state: progress.wave_state,
            countdown_ticks: progress.countdown_ticks,
            difficulty: game.setup().difficulty,
            field_size: pack.field.size(),
            ground_y: pack.field.ground.map(|y| *y),
            background_layers: pack.collect_background_layers(sector),
            bodies: capture_bodies(game),
            players: self.players().map(|player| capture_player_hud(player, is_playing(player), game)).collect(),
            boss: capture_boss_hud(game, &enemies),
            offer_cards: capture_offer_cards(game),
            wave_title: WaveTitle {
                sector_name: (game.setup().wave_sequence != WaveSequence::Random).then(|| sector.name.to_string()),
                name: wave.name.to_string(),
                hint: wave.hint.to_string(),
                has_boss: pack.has_boss(wave),
            },
            announced_player_slot: self.get_announced_player_slot(),
            events: game.presentation_events().cloned().collect(),
            sound_catalog: pack.sounds.clone(),
            music: wave.music.or(sector.music).filter(|_| is_game_running),
            enemy_loop_sound: enemies
                .iter()
                .find_map(|(_, enemy)| pack.enemies[enemy.kind].hum)
                .filter(|_| is_game_running),
            tested_pairs: tested_pairs.map(|pair| pair.clone().map(|(collider, pose)| (collider.0, pose.0))).collect(),
        }
    }

    fn get_announced_player_slot(&self) -> Option<usize> {
        let player = &self.current_game().players()[0];
        let ship = self.current_game().world().get::<Ship>(player.ship?)?;
        (self.games().len() > 1 && ship.age_ticks < seconds_to_ticks(TURN_ANNOUNCEMENT_SECONDS))
            .then_some(player.player_slot)
    }
}

fn collect_enemies_in_spawn_order(game: &Game) -> Vec<(Entity, &Enemy)> {
    let mut enemies = Vec::new();
    game.for_each_entity::<(&SpawnIndex, (Entity, &Enemy))>(|enemy| enemies.push(enemy));
    enemies.sort_by_key(|&(&spawn_index, _)| spawn_index);
    enemies.into_iter().map(|(_, enemy)| enemy).collect()
}

type BodyQuery<'a> = (
    &'a SpawnIndex,
    &'a Pose,
    &'a SpriteFrame,
    Option<&'a PolygonCollider>,
    Option<&'a Enemy>,
    Option<&'a Ship>,
    Option<&'a Beam>,
);

fn capture_bodies(game: &Game) -> Vec<BodySnapshot> {
    let mut body_components = Vec::new();
    game.for_each_entity::<BodyQuery>(|body| body_components.push(body));
    body_components.retain(|(_, _, sprite_frame, ..)| !Arc::ptr_eq(&sprite_frame.frame, Frame::get_blank()));
    body_components.sort_by_cached_key(|&(&spawn_index, ..)| spawn_index);

    let mut bodies = Vec::with_capacity(body_components.len());
    for (&spawn_index, pose, sprite_frame, collider, enemy, ship, beam) in body_components {
        // The low 8 bits are for beam segments.
        let id = u64::from(spawn_index) << 8;
        let collider =
            collider.filter(|collider| !collider.is_empty()).map(|collider| ColliderOutline::Shape(collider.0.clone()));
        if let Some(beam) = beam {
            let is_active = beam.is_active();
            bodies.extend((id..).zip(&beam.segments).map(|(id, &placement)| BodySnapshot {
                id,
                frame: sprite_frame.frame.clone(),
                collider: collider.clone().filter(|_| is_active),
                placement,
                depth: sprite_frame.depth,
                kind: BodyKind::Beam { is_active, is_cutter: beam.is_cutter },
            }));
            continue;
        }
        let kind = match (enemy, ship) {
            (Some(&Enemy { spawn_state, ticks_since_damage, warning_ticks, .. }), _) => {
                BodyKind::Enemy { spawn_state, ticks_since_damage, warning_ticks }
            }
            (_, Some(ship)) => {
                let player = &game.players()[ship.player_index];
                BodyKind::Ship {
                    is_shielded: player.is_shielded(game.pack()),
                    invulnerability_ticks: ship.invulnerability_ticks.max(game.progress().briefing_ticks),
                    is_cutter_charged: player.cutter_charge >= 1.0,
                    local_bounds: ship.local_bounds,
                }
            }
            _ => BodyKind::Other,
        };
        bodies.push(BodySnapshot {
            id,
            frame: sprite_frame.frame.clone(),
            collider,
            placement: pose.0,
            depth: sprite_frame.depth,
            kind,
        });
    }
    bodies
}

fn capture_player_hud(player: &Player, is_playing: bool, game: &Game) -> PlayerHud {
    let pack = game.pack();
    let multiplier = player.compute_score_multiplier(pack);
    let compute_multiplier_progress = |chain: &ChainRules| {
        if multiplier == *chain.most { 1.0 } else { (player.chain_length % *chain.step) as f32 / *chain.step as f32 }
    };
    let to_active_item = |&(item_id, remaining_ticks): &(Id<ItemDefinition>, u32)| ActiveItem {
        title: pack.get_item_title(item_id).into(),
        frame: pack.sprites[pack.items[item_id].sprite].get_frame(0).clone(),
        remaining_ticks,
        duration_ticks: seconds_to_ticks(*pack.items[item_id].seconds),
    };
    let bonuses = match game.progress().wave_state {
        WaveState::Cleared { .. } => list_wave_bonuses(&player.wave_stats, &pack.scoring, game.wave()),
        WaveState::FlyOut { .. } if *pack.scoring.spare_ship > 0 => {
            vec![ScoreBonus::SpareShips(player.lives.saturating_sub(1), player.total_stats.spare_ship_bonus)]
        }
        _ => Vec::new(),
    };
    let player_index = game.players().iter().position(|other_player| other_player.player_slot == player.player_slot);
    PlayerHud {
        player_slot: player.player_slot,
        is_playing,
        score: player.score,
        lives: player.lives,
        life_icon: Ship::get_sprite(pack, player.player_slot).get_frame(0).clone(),
        chain_meter: pack.scoring.chain.as_ref().map(|chain| (multiplier, compute_multiplier_progress(chain))),
        cutter_meter: pack
            .ship
            .cutter
            .as_ref()
            .map(|_| (player.cutter_charge, player.compute_max_cutter_charges(pack))),
        part_selection: player_index.and_then(|player_index| game.part_offer().selections.get(player_index)).copied(),
        active_items: player.active_items.iter().map(to_active_item).collect(),
        total_stats: player.total_stats,
        bonuses,
    }
}

impl Loadout {
    /// Returns the hull frame of `player_slot` and the frames of these parts, with their placements.
    pub fn compose_ship_frames(&self, player_slot: usize, pack: &Pack) -> ShipFrames {
        let hull = Ship::get_sprite(pack, player_slot).get_frame(0);
        let frames = self.iter().map(|part| pack.sprites[pack.ship_parts[part.kind].sprite].get_frame(0).clone());
        [(hull.clone(), Placement::at(Vec2::ZERO))]
            .into_iter()
            .chain(frames.zip(self.compute_part_placements(hull, pack)))
            .collect()
    }
}

fn capture_offer_cards(game: &Game) -> Vec<OfferCard> {
    let (pack, offer) = (game.pack(), game.part_offer());
    let create_card = |&part| {
        let mut ship_previews = Vec::new();
        for (player, selection) in game.players().iter().zip(&offer.selections) {
            let mut loadout = player.loadout.clone();
            // A confirmed selection is already in the loadout.
            if selection.is_confirmed {
                loadout.remove_newest_part();
            }
            loadout.add_part(part, pack);
            ship_previews.push(loadout.compose_ship_frames(player.player_slot, pack));
        }
        OfferCard {
            title: pack.get_ship_part_title(part).into(),
            description: pack.ship_parts[part].about.to_string(),
            ship_previews,
        }
    };
    offer.parts.iter().map(create_card).collect()
}

fn list_wave_bonuses(stats: &PlayerStats, scoring: &ScoringRules, wave: &WaveDefinition) -> Vec<ScoreBonus> {
    let mut bonuses = Vec::new();
    if *scoring.accuracy > 0 {
        bonuses.push(ScoreBonus::Accuracy(stats.accuracy_percent(), stats.accuracy_bonus));
    }
    if *scoring.near_miss > 0 {
        let points = u64::from(stats.near_misses) * u64::from(*scoring.near_miss);
        bonuses.push(ScoreBonus::NearMisses(stats.near_misses, points));
    }
    if *scoring.flawless > 0 {
        bonuses.push(ScoreBonus::Flawless(stats.flawless_bonus));
    }
    if *wave.clean_sweep > 0 {
        bonuses.push(ScoreBonus::CleanSweep(stats.clean_sweep_bonus));
    }
    bonuses
}

fn capture_boss_hud(game: &Game, enemies: &[(Entity, &Enemy)]) -> Option<BossHud> {
    let (pack, world) = (game.pack(), game.world());
    let mut visible_enemies = enemies.iter().filter(|(_, enemy)| !enemy.spawn_state.is_hidden());
    let (title, boss) =
        visible_enemies.find_map(|&(entity, enemy)| Some((pack.enemies[enemy.kind].boss.as_ref()?, entity)))?;
    let root = game.find_root(boss);
    let killable_parts = enemies
        .iter()
        .filter(|&&(entity, enemy)| game.find_root(entity) == root && pack.enemies[enemy.kind].can_be_killed());
    let health: u32 = killable_parts.filter_map(|&(entity, _)| Some(world.get::<Health>(entity)?.current)).sum();
    let total_health = world.get::<RootEnemyStats>(root)?.total_health;
    Some(BossHud {
        title: title.to_string(),
        health_fraction: (health as f32 / total_health as f32).min(1.0),
        is_vulnerable: world.get(boss) == Some(&Surface::Soft),
    })
}
