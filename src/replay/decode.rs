//! Converts stored types to game types. The file is untrusted, so this validates the invariants that rendering needs.

use std::sync::Arc;

use bevy::math::Vec2;

use super::{
    asset_reader::AssetReader,
    format::{
        StoredBodyKind, StoredBonus, StoredCollider, StoredDrawDepth, StoredEvent, StoredHud, StoredPlayerHud,
        StoredSpawnState, StoredSprite, StoredWaveState, WaveMetadata,
    },
    quantization::{dequantize_point, dequantize_pose, dequantize_scalar},
    records::{ReplayError, Result},
    tracks::BodySample,
};
use crate::{
    game::{
        self, ActiveItem, BodyKind, BodySnapshot, BossHud, ColliderOutline, EnemyDeathInfo, MAX_PLAYERS, OfferCard,
        PartOffer, PartSelection, PlayerHud, PlayerStats, ShipImpact, Snapshot, Team, WaveTitle,
    },
    geometry::{Bounds, Placement},
    pack::{FieldSize, Frame, MAX_LIST_LENGTH, MAX_TEXT_CHARACTERS, Period, sanitize_text},
};

/// The upper bound on a decoded count, so that the sum of two cannot overflow.
const MAX_STAT_COUNT: u32 = u32::MAX / 2;

/// The stored data of one tick.
pub(super) struct StoredTick<'a> {
    /// The zero-based tick index within the replay.
    pub replay_tick: u32,
    pub wave_metadata: &'a WaveMetadata,
    pub hud: &'a StoredHud,
    /// Each body's sample, with the index of its track in the chunk.
    pub body_samples: &'a [(u32, BodySample)],
    pub events: &'a [StoredEvent],
}

impl AssetReader {
    pub fn decode_snapshot(
        &mut self,
        StoredTick { replay_tick, wave_metadata, hud, body_samples, events }: StoredTick,
    ) -> Result<Snapshot> {
        let events = self.decode_events(events)?;
        let [game_tick, wave_age_ticks] =
            wave_metadata.tick_offsets.map(|offset| offset.saturating_add(replay_tick.into()).max(0));
        let mut offer_cards = Vec::new();
        for card in check_max_length(&wave_metadata.offer_cards, PartOffer::MAX_PART_COUNT)? {
            let ship_previews = check_max_length(&card.ship_previews, MAX_PLAYERS)?
                .iter()
                .map(|ship| self.decode_sprites(ship))
                .collect::<Result<_>>()?;
            offer_cards.push(OfferCard {
                title: sanitize_stored_text(&card.title),
                description: sanitize_stored_text(&card.description),
                ship_previews,
            });
        }
        let mut background_layers = Vec::new();
        for &(image_index, scroll_velocity) in check_max_length(&wave_metadata.background_layers, MAX_LIST_LENGTH)? {
            background_layers.push((self.load_pixels(image_index)?, dequantize_point(scroll_velocity)));
        }
        Ok(Snapshot {
            session_tick: replay_tick + 1,
            game_tick: game_tick as u64,
            round: wave_metadata.round,
            wave_age_ticks: wave_age_ticks as u32,
            wave_state: decode_wave_state(&hud.wave_state),
            countdown_ticks: hud.countdown_ticks,
            difficulty: wave_metadata.difficulty.into(),
            field_size: dequantize_point(wave_metadata.field_size)
                .clamp(Vec2::splat(FieldSize::MIN), Vec2::splat(FieldSize::MAX)),
            ground_y: wave_metadata.ground_y.map(dequantize_scalar),
            background_layers,
            bodies: body_samples.iter().map(|(id, sample)| self.decode_body(*id, sample)).collect::<Result<_>>()?,
            players: check_max_length(&hud.players, MAX_PLAYERS)?
                .iter()
                .map(|player| self.decode_player(player))
                .collect::<Result<_>>()?,
            boss: hud.boss.as_ref().map(|&(ref title, fraction, is_vulnerable)| BossHud {
                title: sanitize_stored_text(title),
                health_fraction: dequantize_scalar(fraction),
                is_vulnerable,
            }),
            offer_cards,
            wave_title: WaveTitle {
                sector_name: wave_metadata.sector_name.as_deref().map(sanitize_stored_text),
                name: sanitize_stored_text(&wave_metadata.wave_name),
                hint: sanitize_stored_text(&wave_metadata.hint),
                has_boss: wave_metadata.has_boss,
            },
            announced_player_slot: hud.announced_player_slot.map(decode_player_slot).transpose()?,
            events,
            sound_catalog: self.sounds.clone(),
            music: wave_metadata.music_sound_index.map(|sound_index| self.get_sound_id(sound_index)).transpose()?,
            enemy_loop_sound: wave_metadata
                .enemy_loop_sound_index
                .map(|sound_index| self.get_sound_id(sound_index))
                .transpose()?,
            tested_pairs: Vec::new(),
        })
    }

    /// Calls [`Self::begin_tick`], and decodes the events of one tick.
    pub fn decode_events(&mut self, events: &[StoredEvent]) -> Result<Vec<game::PresentationEvent>> {
        self.begin_tick();
        events.iter().map(|event| self.decode_event(event)).collect()
    }

    fn decode_player(&mut self, player: &StoredPlayerHud) -> Result<PlayerHud> {
        let mut items = Vec::new();
        for item in &player.items {
            let frame = self.load_frame(item.image_index)?;
            items.push(ActiveItem {
                title: sanitize_stored_text(&item.title),
                frame,
                remaining_ticks: item.remaining_ticks,
                duration_ticks: item.duration_ticks.max(1),
            });
        }
        let [kills, hits, misses] = [player.kills, player.hits, player.misses].map(|count| count.min(MAX_STAT_COUNT));
        Ok(PlayerHud {
            player_slot: decode_player_slot(player.player_slot)?,
            is_playing: player.is_playing,
            score: player.score,
            lives: player.lives,
            life_icon: self.load_frame(player.ship_image_index)?,
            chain_meter: player.chain.map(|(multiplier, fraction)| (multiplier, dequantize_scalar(fraction))),
            cutter_meter: player.cutter_charge.map(|(charge, max_charges)| (dequantize_scalar(charge), max_charges)),
            part_selection: player
                .part_selection
                .map(|(cursor, is_confirmed)| PartSelection::new(cursor.into(), is_confirmed)),
            active_items: items,
            total_stats: PlayerStats { kills, hits, misses, ..PlayerStats::default() },
            bonuses: check_max_length(&player.bonuses, MAX_LIST_LENGTH)?.iter().map(decode_bonus).collect(),
        })
    }

    fn decode_body(&mut self, id: u32, sample: &BodySample) -> Result<BodySnapshot> {
        let frame = self.load_frame(sample.appearance.image_index)?;
        Ok(BodySnapshot {
            id: id.into(),
            collider: self.get_outline(sample.appearance.collider, &frame)?,
            frame,
            placement: sample.to_placement(),
            depth: decode_depth(sample.appearance.depth),
            kind: decode_body_kind(sample.appearance.kind),
        })
    }

    fn decode_event(&mut self, event: &StoredEvent) -> Result<game::PresentationEvent> {
        Ok(match *event {
            StoredEvent::Sound(index) => game::PresentationEvent::Sound(self.get_sound_id(index)?),
            StoredEvent::GunFired { is_hostile, sound, volume } => game::PresentationEvent::GunFired {
                team: if is_hostile { Team::Hostile } else { Team::Player(0) },
                sound: sound.map(|index| self.get_sound_id(index)).transpose()?,
                volume: dequantize_scalar(volume).clamp(0.0, 1.0),
            },
            StoredEvent::GlobalEffect(effect_kind) => game::PresentationEvent::GlobalEffect(effect_kind.into()),
            StoredEvent::PositionalEffect(effect_kind, position) => {
                game::PresentationEvent::PositionalEffect(effect_kind.into(), dequantize_point(position))
            }
            StoredEvent::BodyShattered(ref sprite) => {
                let (frame, placement) = self.decode_sprite(sprite)?;
                game::PresentationEvent::BodyShattered { frame, placement }
            }
            StoredEvent::PixelRemoved(position, [red, green, blue]) => game::PresentationEvent::PixelRemoved {
                position: dequantize_point(position),
                colour: [red, green, blue, u8::MAX],
            },
            StoredEvent::KillScored(position, points) => {
                game::PresentationEvent::KillScored { position: dequantize_point(position), points }
            }
            StoredEvent::FeatScored(feat, position, points) => {
                game::PresentationEvent::FeatScored { feat: feat.into(), position: dequantize_point(position), points }
            }
            StoredEvent::DeathAnimationStarted { ref bodies, origin, duration_seconds } => {
                let duration_seconds = dequantize_scalar(duration_seconds).clamp(Period::MIN, Period::MAX);
                game::PresentationEvent::DeathAnimationStarted(
                    EnemyDeathInfo {
                        bodies: self.decode_sprites(bodies)?,
                        crack_origin: dequantize_point(origin),
                        duration_seconds,
                    }
                    .into(),
                )
            }
            StoredEvent::ShipHit { ref bodies, point, player_slot: index } => {
                let bodies = [self.decode_impact_body(&bodies[0])?, self.decode_impact_body(&bodies[1])?];
                game::PresentationEvent::ShipHit(
                    ShipImpact {
                        bodies,
                        contact_point: dequantize_point(point),
                        player_slot: decode_player_slot(index)?,
                    }
                    .into(),
                )
            }
        })
    }

    fn decode_impact_body(
        &mut self,
        (sprite, collider): &(StoredSprite, StoredCollider),
    ) -> Result<(Arc<Frame>, ColliderOutline, Placement)> {
        let (frame, placement) = self.decode_sprite(sprite)?;
        let outline = self.get_outline(*collider, &frame)?.ok_or(ReplayError::Corrupted)?;
        Ok((frame, outline, placement))
    }

    fn decode_sprite(&mut self, sprite: &StoredSprite) -> Result<(Arc<Frame>, Placement)> {
        Ok((self.load_frame(sprite.image_index)?, dequantize_pose(sprite.pose)))
    }

    fn decode_sprites(&mut self, sprites: &[StoredSprite]) -> Result<Vec<(Arc<Frame>, Placement)>> {
        sprites.iter().map(|sprite| self.decode_sprite(sprite)).collect()
    }
}

/// Truncates `text` to `MAX_TEXT_CHARACTERS`, and sanitizes it to one printable line.
pub(super) fn sanitize_stored_text(text: &str) -> String {
    sanitize_text(&text.chars().take(MAX_TEXT_CHARACTERS).collect::<String>())
}

fn check_max_length<T>(list: &[T], max_length: usize) -> Result<&[T]> {
    if list.len() <= max_length { Ok(list) } else { Err(ReplayError::Corrupted) }
}

fn decode_player_slot(index: u8) -> Result<usize> {
    Some(index.into()).filter(|&player_slot| player_slot < MAX_PLAYERS).ok_or(ReplayError::Corrupted)
}

/// Converts a stored wave state. Its tick counters are set to 0, because they do not affect rendering.
fn decode_wave_state(state: &StoredWaveState) -> game::WaveState {
    match *state {
        StoredWaveState::Fighting => game::WaveState::Fighting,
        StoredWaveState::DeathAnimation => game::WaveState::DeathAnimation,
        StoredWaveState::Cleared => game::WaveState::Cleared { remaining_ticks: 0 },
        StoredWaveState::SelectingParts => game::WaveState::SelectingParts,
        StoredWaveState::FlyOut => game::WaveState::FlyOut { age_ticks: 0 },
        StoredWaveState::GameOver(outcome) => game::WaveState::GameOver(outcome.into()),
    }
}

fn decode_bonus(bonus: &StoredBonus) -> game::ScoreBonus {
    match *bonus {
        StoredBonus::Accuracy(percent, points) => game::ScoreBonus::Accuracy(percent, points),
        StoredBonus::NearMisses(count, points) => game::ScoreBonus::NearMisses(count, points),
        StoredBonus::Flawless(points) => game::ScoreBonus::Flawless(points),
        StoredBonus::CleanSweep(points) => game::ScoreBonus::CleanSweep(points),
        StoredBonus::SpareShips(count, points) => game::ScoreBonus::SpareShips(count, points),
    }
}

fn decode_depth(depth: StoredDrawDepth) -> game::DrawDepth {
    match depth {
        StoredDrawDepth::Scenery => game::DrawDepth::Scenery,
        StoredDrawDepth::Enemy(part_order) => game::DrawDepth::Enemy(part_order),
        StoredDrawDepth::Item => game::DrawDepth::Item,
        StoredDrawDepth::Burst => game::DrawDepth::Burst,
        StoredDrawDepth::FriendlyShot => game::DrawDepth::FriendlyShot,
        StoredDrawDepth::Ship => game::DrawDepth::Ship,
        StoredDrawDepth::HostileShot => game::DrawDepth::HostileShot,
    }
}

fn decode_body_kind(body_kind: StoredBodyKind) -> BodyKind {
    match body_kind {
        StoredBodyKind::Other => BodyKind::Other,
        StoredBodyKind::Enemy { spawn_state, ticks_since_damage, warning_ticks } => BodyKind::Enemy {
            spawn_state: match spawn_state {
                StoredSpawnState::Hidden => game::SpawnState::Spawning { delay_ticks: 1, fade_ticks: 0 },
                StoredSpawnState::FadingIn(fade_ticks) => {
                    game::SpawnState::Spawning { delay_ticks: 0, fade_ticks: fade_ticks.into() }
                }
                StoredSpawnState::Active => game::SpawnState::Active,
                StoredSpawnState::FadingOut(fade_ticks) => {
                    game::SpawnState::Despawning { fade_ticks: fade_ticks.into() }
                }
            },
            ticks_since_damage: ticks_since_damage.into(),
            warning_ticks: warning_ticks.into(),
        },
        StoredBodyKind::Ship { is_shielded, invulnerability_ticks, is_cutter_charged, local_bounds: [min, max] } => {
            BodyKind::Ship {
                is_shielded,
                invulnerability_ticks: invulnerability_ticks.into(),
                is_cutter_charged,
                local_bounds: Bounds::new(dequantize_point(min), dequantize_point(max)),
            }
        }
        StoredBodyKind::Beam { is_active, is_cutter } => BodyKind::Beam { is_active, is_cutter },
    }
}
