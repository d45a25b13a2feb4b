//! Converts game types to stored types.

use std::sync::Arc;

use image::RgbaImage;

use super::{
    asset_writer::AssetWriter,
    format::{
        BodyAppearance, StoredActiveItem, StoredBodyKind, StoredBonus, StoredDrawDepth, StoredEvent, StoredHud,
        StoredOfferCard, StoredPlayerHud, StoredSpawnState, StoredSprite, StoredWaveState, WaveMetadata,
    },
    quantization::{quantize_point, quantize_pose, quantize_scalar},
};
use crate::{
    game::{self, BodyKind, BodySnapshot, PlayerHud, Snapshot, Team},
    geometry::Placement,
    pack::{Frame, Id},
};

// Tick counters are clamped to these values, because larger ones render identically.
const MAX_TICKS_SINCE_DAMAGE: u32 = 4;
const MAX_WARNING_TICKS: u32 = 24;
const MAX_INVULNERABILITY_TICKS: u32 = 40;

impl AssetWriter {
    /// Encodes the rarely changing fields of `snapshot`. `replay_tick` is its zero-based index in the replay.
    pub fn encode_wave_metadata(&mut self, snapshot: &Snapshot, replay_tick: u32) -> WaveMetadata {
        let title = snapshot.wave_title.clone();
        let mut offer_cards = Vec::new();
        for card in &snapshot.offer_cards {
            let ship_previews = card.ship_previews.iter().map(|ship| self.encode_sprites(ship)).collect();
            offer_cards.push(StoredOfferCard {
                title: card.title.clone(),
                description: card.description.clone(),
                ship_previews,
            });
        }
        WaveMetadata {
            tick_offsets: [snapshot.game_tick as i64, snapshot.wave_age_ticks.into()]
                .map(|tick_count| tick_count - i64::from(replay_tick)),
            round: snapshot.round,
            difficulty: snapshot.difficulty.into(),
            field_size: quantize_point(snapshot.field_size),
            ground_y: snapshot.ground_y.map(quantize_scalar),
            background_layers: snapshot
                .background_layers
                .iter()
                .map(|(layer_image, scroll_velocity)| {
                    (self.intern_image(layer_image, None), quantize_point(*scroll_velocity))
                })
                .collect(),
            sector_name: title.sector_name,
            wave_name: title.name,
            hint: title.hint,
            has_boss: title.has_boss,
            offer_cards,
            music_sound_index: snapshot.music.map(Id::index),
            enemy_loop_sound_index: snapshot.enemy_loop_sound.map(Id::index),
        }
    }

    pub fn encode_hud(&mut self, snapshot: &Snapshot) -> StoredHud {
        StoredHud {
            wave_state: match snapshot.wave_state {
                game::WaveState::Fighting => StoredWaveState::Fighting,
                game::WaveState::DeathAnimation => StoredWaveState::DeathAnimation,
                game::WaveState::Cleared { .. } => StoredWaveState::Cleared,
                game::WaveState::SelectingParts => StoredWaveState::SelectingParts,
                game::WaveState::FlyOut { .. } => StoredWaveState::FlyOut,
                game::WaveState::GameOver(outcome) => StoredWaveState::GameOver(outcome.into()),
            },
            countdown_ticks: snapshot.countdown_ticks,
            announced_player_slot: snapshot.announced_player_slot.map(|player_slot| player_slot as u8),
            boss: snapshot
                .boss
                .as_ref()
                .map(|boss| (boss.title.clone(), quantize_scalar(boss.health_fraction), boss.is_vulnerable)),
            players: snapshot.players.iter().map(|player| self.encode_player(player)).collect(),
        }
    }

    fn encode_player(&mut self, player: &PlayerHud) -> StoredPlayerHud {
        let mut items = Vec::new();
        for item in &player.active_items {
            let image_index = self.intern_image(&item.frame.pixels, None);
            items.push(StoredActiveItem {
                title: item.title.clone(),
                image_index,
                remaining_ticks: item.remaining_ticks,
                duration_ticks: item.duration_ticks,
            });
        }
        StoredPlayerHud {
            player_slot: player.player_slot as u8,
            is_playing: player.is_playing,
            score: player.score,
            lives: player.lives,
            ship_image_index: self.intern_image(&player.life_icon.pixels, None),
            chain: player.chain_meter.map(|(multiplier, fraction)| (multiplier, quantize_scalar(fraction))),
            // A charge that is nearly full must not be rounded up to one that can be fired.
            cutter_charge: player.cutter_meter.map(|(charge, max_charges)| {
                (quantize_scalar(charge).min(quantize_scalar(charge.floor() + 1.0) - 1), max_charges)
            }),
            part_selection: player
                .part_selection
                .map(|selection| (selection.cursor_index as u8, selection.is_confirmed)),
            items,
            kills: player.total_stats.kills,
            hits: player.total_stats.hits,
            misses: player.total_stats.misses,
            bonuses: player.bonuses.iter().copied().map(encode_bonus).collect(),
        }
    }

    /// Encodes the appearance of `body`. `previous_image` is its image in the previous tick.
    pub fn encode_appearance(
        &mut self,
        body: &BodySnapshot,
        previous_image: Option<&Arc<RgbaImage>>,
    ) -> BodyAppearance {
        BodyAppearance {
            image_index: self.intern_image(&body.frame.pixels, previous_image),
            collider: self.encode_collider(body.collider.as_ref(), &body.frame),
            depth: encode_depth(body.depth),
            kind: encode_body_kind(body.kind),
        }
    }

    pub fn encode_event(&mut self, event: &game::PresentationEvent) -> StoredEvent {
        match *event {
            game::PresentationEvent::Sound(sound) => StoredEvent::Sound(sound.index()),
            game::PresentationEvent::GunFired { team, sound, volume } => StoredEvent::GunFired {
                is_hostile: team == Team::Hostile,
                sound: sound.map(Id::index),
                volume: quantize_scalar(volume),
            },
            game::PresentationEvent::GlobalEffect(effect_kind) => StoredEvent::GlobalEffect(effect_kind.into()),
            game::PresentationEvent::PositionalEffect(effect_kind, position) => {
                StoredEvent::PositionalEffect(effect_kind.into(), quantize_point(position))
            }
            game::PresentationEvent::BodyShattered { ref frame, ref placement } => {
                StoredEvent::BodyShattered(self.encode_sprite(frame, placement))
            }
            game::PresentationEvent::PixelRemoved { position, colour: [red, green, blue, _] } => {
                StoredEvent::PixelRemoved(quantize_point(position), [red, green, blue])
            }
            game::PresentationEvent::KillScored { position, points } => {
                StoredEvent::KillScored(quantize_point(position), points)
            }
            game::PresentationEvent::FeatScored { feat, position, points } => {
                StoredEvent::FeatScored(feat.into(), quantize_point(position), points)
            }
            game::PresentationEvent::DeathAnimationStarted(ref dying_enemy) => StoredEvent::DeathAnimationStarted {
                bodies: self.encode_sprites(&dying_enemy.bodies),
                origin: quantize_point(dying_enemy.crack_origin),
                duration_seconds: quantize_scalar(dying_enemy.duration_seconds),
            },
            game::PresentationEvent::ShipHit(ref impact) => {
                let bodies = impact.bodies.each_ref().map(|(frame, outline, placement)| {
                    (self.encode_sprite(frame, placement), self.encode_collider(Some(outline), frame))
                });
                StoredEvent::ShipHit {
                    bodies: bodies.into(),
                    point: quantize_point(impact.contact_point),
                    player_slot: impact.player_slot as u8,
                }
            }
        }
    }

    fn encode_sprite(&mut self, frame: &Frame, placement: &Placement) -> StoredSprite {
        StoredSprite { image_index: self.intern_image(&frame.pixels, None), pose: quantize_pose(placement) }
    }

    fn encode_sprites(&mut self, sprites: &[(Arc<Frame>, Placement)]) -> Vec<StoredSprite> {
        sprites.iter().map(|(frame, placement)| self.encode_sprite(frame, placement)).collect()
    }
}

fn encode_bonus(bonus: game::ScoreBonus) -> StoredBonus {
    match bonus {
        game::ScoreBonus::Accuracy(percent, points) => StoredBonus::Accuracy(percent, points),
        game::ScoreBonus::NearMisses(count, points) => StoredBonus::NearMisses(count, points),
        game::ScoreBonus::Flawless(points) => StoredBonus::Flawless(points),
        game::ScoreBonus::CleanSweep(points) => StoredBonus::CleanSweep(points),
        game::ScoreBonus::SpareShips(count, points) => StoredBonus::SpareShips(count, points),
    }
}

fn encode_depth(depth: game::DrawDepth) -> StoredDrawDepth {
    match depth {
        game::DrawDepth::Scenery => StoredDrawDepth::Scenery,
        game::DrawDepth::Enemy(part_order) => StoredDrawDepth::Enemy(part_order),
        game::DrawDepth::Item => StoredDrawDepth::Item,
        game::DrawDepth::Burst => StoredDrawDepth::Burst,
        game::DrawDepth::FriendlyShot => StoredDrawDepth::FriendlyShot,
        game::DrawDepth::Ship => StoredDrawDepth::Ship,
        game::DrawDepth::HostileShot => StoredDrawDepth::HostileShot,
    }
}

fn encode_body_kind(body_kind: BodyKind) -> StoredBodyKind {
    let clamp_ticks = |ticks: u32, max: u32| ticks.min(max).min(u8::MAX.into()) as u8;
    match body_kind {
        BodyKind::Other => StoredBodyKind::Other,
        BodyKind::Enemy { spawn_state, ticks_since_damage, warning_ticks } => StoredBodyKind::Enemy {
            spawn_state: match spawn_state {
                _ if spawn_state.is_hidden() => StoredSpawnState::Hidden,
                game::SpawnState::Spawning { fade_ticks, .. } => {
                    StoredSpawnState::FadingIn(clamp_ticks(fade_ticks, u32::MAX))
                }
                game::SpawnState::Active => StoredSpawnState::Active,
                game::SpawnState::Despawning { fade_ticks } => {
                    StoredSpawnState::FadingOut(clamp_ticks(fade_ticks, u32::MAX))
                }
            },
            ticks_since_damage: clamp_ticks(ticks_since_damage, MAX_TICKS_SINCE_DAMAGE),
            warning_ticks: clamp_ticks(warning_ticks, MAX_WARNING_TICKS),
        },
        BodyKind::Ship { is_shielded, invulnerability_ticks, is_cutter_charged, local_bounds } => {
            let local_bounds = [local_bounds.min(), local_bounds.max()].map(quantize_point);
            StoredBodyKind::Ship {
                is_shielded,
                invulnerability_ticks: clamp_ticks(invulnerability_ticks, MAX_INVULNERABILITY_TICKS),
                is_cutter_charged,
                local_bounds,
            }
        }
        BodyKind::Beam { is_active, is_cutter } => StoredBodyKind::Beam { is_active, is_cutter },
    }
}
