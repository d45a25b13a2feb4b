//! Golden tests on a digest of every tick's `Snapshot`, which holds everything that a player sees and hears.
//! The digest reads values by field, so renaming, reordering or adding the game's components does not change it.

use std::{collections::HashMap, hash::Hasher, sync::Arc};

use crate::support::*;
use bevy::prelude::*;
use fnv::FnvHasher;
use image::RgbaImage;
use polygon_invaders::{
    bot::Bots,
    game::{
        BodyKind, ColliderOutline, DrawDepth, GameSetup, Match, PlayerHud, PresentationEvent, ScoreBonus, Snapshot,
        SpawnState, Team, WaveSequence, WaveState,
    },
    geometry::Placement,
    pack::Frame,
};

/// Adds numbers of any type to a [`Digest`].
macro_rules! add {
    ($digest:expr, $($value:expr),+) => {{ $($digest.add_number($value as f64);)+ }};
}

#[derive(Default)]
struct Digest {
    hasher: FnvHasher,
    /// Cached checksums by image address. Each image is kept alive so that its address is not reused.
    image_checksums: HashMap<*const RgbaImage, (Arc<RgbaImage>, u32)>,
}

impl Digest {
    fn add_number(&mut self, number: f64) {
        // Adding zero turns -0 into 0.
        self.hasher.write(&(number + 0.0).to_le_bytes());
    }

    fn add_text(&mut self, text: Option<&str>) {
        self.hasher.write(format!("{text:?}").as_bytes());
    }

    fn add_image(&mut self, image: &Arc<RgbaImage>) {
        let entry = self.image_checksums.entry(Arc::as_ptr(image));
        let checksum = entry.or_insert_with(|| (image.clone(), crc32fast::hash(image))).1;
        add!(self, image.width(), checksum);
    }

    fn add_sprite(&mut self, frame: &Frame, placement: &Placement) {
        self.add_image(&frame.pixels);
        let Placement { position, rotation, scale, displacement, rotation_delta } = *placement;
        add!(
            self,
            position.x,
            position.y,
            rotation.cos,
            rotation.sin,
            scale.x,
            scale.y,
            displacement.x,
            displacement.y,
            rotation_delta
        );
    }

    fn add_outline(&mut self, outline: &ColliderOutline) {
        // A sum does not depend on the order in which a shape stores its edges.
        let sum: f64 = outline.edges().map(|edge| edge.from.perp_dot(edge.to) + edge.from.x + 3.0 * edge.to.y).sum();
        add!(self, outline.edges().count(), (sum * 64.0).round());
    }

    fn add_snapshot(&mut self, snapshot: &Snapshot) {
        let Snapshot {
            session_tick,
            game_tick,
            round,
            wave_age_ticks,
            wave_state,
            countdown_ticks,
            difficulty,
            field_size,
            ground_y,
            background_layers,
            bodies,
            players,
            boss,
            offer_cards: offer,
            wave_title: title,
            announced_player_slot,
            events,
            sound_catalog: sounds,
            music,
            enemy_loop_sound,
            tested_pairs: _,
        } = snapshot;
        add!(
            self,
            *session_tick,
            *game_tick,
            *round,
            *wave_age_ticks,
            countdown_ticks.map_or(-1, i64::from),
            *difficulty as u8
        );
        add!(
            self,
            field_size.x,
            field_size.y,
            ground_y.unwrap_or(-1.0),
            announced_player_slot.map_or(0, |slot| slot + 1)
        );
        match *wave_state {
            WaveState::Fighting => add!(self, 0),
            WaveState::DeathAnimation => add!(self, 1),
            WaveState::Cleared { remaining_ticks } => add!(self, 2, remaining_ticks),
            WaveState::SelectingParts => add!(self, 3),
            WaveState::FlyOut { age_ticks } => add!(self, 4, age_ticks),
            WaveState::GameOver(outcome) => add!(self, 5, outcome as u8),
        }
        for (image, velocity) in background_layers {
            self.add_image(image);
            add!(self, velocity.x, velocity.y);
        }
        for body in bodies {
            self.add_sprite(&body.frame, &body.placement);
            body.collider.iter().for_each(|outline| self.add_outline(outline));
            self.add_depth(body.depth);
            self.add_body_kind(body.kind);
        }
        players.iter().for_each(|player| self.add_player(player));
        if let Some(boss) = boss {
            self.add_text(Some(&boss.title));
            add!(self, boss.health_fraction, u8::from(boss.is_vulnerable));
        }
        for card in offer {
            [&card.title, &card.description].into_iter().for_each(|text| self.add_text(Some(text)));
            card.ship_previews.iter().flatten().for_each(|(frame, placement)| self.add_sprite(frame, placement));
        }
        [title.sector_name.as_deref(), Some(&title.name), Some(&title.hint)]
            .into_iter()
            .for_each(|text| self.add_text(text));
        add!(self, u8::from(title.has_boss));
        [music, enemy_loop_sound]
            .into_iter()
            .for_each(|sound| self.add_text(sound.map(|sound| sounds.get_name(sound))));
        events.iter().for_each(|event| self.add_event(event, snapshot));
    }

    fn add_depth(&mut self, depth: DrawDepth) {
        match depth {
            DrawDepth::Scenery => add!(self, 0),
            DrawDepth::Enemy(index) => add!(self, 1, index),
            DrawDepth::Item => add!(self, 2),
            DrawDepth::Burst => add!(self, 3),
            DrawDepth::FriendlyShot => add!(self, 4),
            DrawDepth::Ship => add!(self, 5),
            DrawDepth::HostileShot => add!(self, 6),
        }
    }

    fn add_body_kind(&mut self, body_kind: BodyKind) {
        match body_kind {
            BodyKind::Enemy { spawn_state, ticks_since_damage, warning_ticks } => {
                add!(self, 0, ticks_since_damage, warning_ticks);
                match spawn_state {
                    SpawnState::Spawning { delay_ticks, fade_ticks } => add!(self, 0, delay_ticks, fade_ticks),
                    SpawnState::Active => add!(self, 1),
                    SpawnState::Despawning { fade_ticks } => add!(self, 2, fade_ticks),
                }
            }
            BodyKind::Ship { is_shielded, invulnerability_ticks, is_cutter_charged, local_bounds } => {
                add!(self, 1, u8::from(is_shielded), invulnerability_ticks, u8::from(is_cutter_charged));
                add!(self, local_bounds.min().x, local_bounds.min().y, local_bounds.max().x, local_bounds.max().y);
            }
            BodyKind::Beam { is_active, is_cutter } => add!(self, 2, u8::from(is_active), u8::from(is_cutter)),
            BodyKind::Other => add!(self, 3),
        }
    }

    fn add_player(&mut self, player: &PlayerHud) {
        let PlayerHud {
            player_slot,
            is_playing,
            score,
            lives,
            life_icon,
            chain_meter: chain,
            cutter_meter: cutter,
            part_selection,
            active_items,
            total_stats,
            bonuses,
        } = player;
        let (chain, cutter) = (chain.unwrap_or_default(), cutter.unwrap_or_default());
        add!(self, *player_slot, u8::from(*is_playing), *score, *lives, chain.0, chain.1, cutter.0, cutter.1);
        self.add_image(&life_icon.pixels);
        if let Some(part_selection) = part_selection {
            add!(self, part_selection.cursor_index, u8::from(part_selection.is_confirmed));
        }
        for item in active_items {
            self.add_text(Some(&item.title));
            self.add_image(&item.frame.pixels);
            add!(self, item.remaining_ticks, item.duration_ticks);
        }
        add!(
            self,
            total_stats.kills,
            total_stats.deaths,
            total_stats.hits,
            total_stats.misses,
            total_stats.near_misses
        );
        add!(self, total_stats.feats.sever, total_stats.feats.crush, total_stats.feats.bank, total_stats.feats.thread);
        for bonus in bonuses {
            match *bonus {
                ScoreBonus::Accuracy(percent, points) => add!(self, 0, percent, points),
                ScoreBonus::NearMisses(count, points) => add!(self, 1, count, points),
                ScoreBonus::Flawless(points) => add!(self, 2, points),
                ScoreBonus::CleanSweep(points) => add!(self, 3, points),
                ScoreBonus::SpareShips(count, points) => add!(self, 4, count, points),
            }
        }
    }

    fn add_event(&mut self, event: &PresentationEvent, snapshot: &Snapshot) {
        match event {
            PresentationEvent::Sound(sound) => self.add_text(Some(snapshot.sound_catalog.get_name(*sound))),
            PresentationEvent::GunFired { team, sound, volume } => {
                self.add_text(sound.map(|sound| snapshot.sound_catalog.get_name(sound)));
                add!(self, 1, if let Team::Player(index) = team { index + 1 } else { 0 }, *volume);
            }
            PresentationEvent::GlobalEffect(kind) => add!(self, 2, *kind as u8),
            PresentationEvent::PositionalEffect(kind, position) => add!(self, 3, *kind as u8, position.x, position.y),
            PresentationEvent::BodyShattered { frame, placement } => self.add_sprite(frame, placement),
            PresentationEvent::PixelRemoved { position, colour } => {
                add!(self, 5, position.x, position.y, u32::from_le_bytes(*colour))
            }
            PresentationEvent::KillScored { position, points } => add!(self, 6, position.x, position.y, *points),
            PresentationEvent::FeatScored { feat, position, points } => {
                add!(self, 7, *feat as u8, position.x, position.y, *points)
            }
            PresentationEvent::DeathAnimationStarted(animation) => {
                animation.bodies.iter().for_each(|(frame, placement)| self.add_sprite(frame, placement));
                add!(self, 8, animation.crack_origin.x, animation.crack_origin.y, animation.duration_seconds);
            }
            PresentationEvent::ShipHit(impact) => {
                impact.bodies.iter().for_each(|(frame, _, placement)| self.add_sprite(frame, placement));
                add!(self, 9, impact.contact_point.x, impact.contact_point.y, impact.player_slot);
            }
        }
    }
}

/// Lets the bot play for up to `max_ticks`. Returns the last round and the digest.
fn compute_digest(pack: &str, setup: GameSetup, max_ticks: u32) -> (u32, String) {
    let mut bots = Bots::new(setup.seed);
    let mut game_match = Match::new(load_built_in_pack(pack), GameSetup { infinite_lives: true, ..setup });
    let mut digest = Digest::default();
    while game_match.tick_count() < max_ticks && game_match.outcome().is_none() {
        game_match.tick(bots.compute_intents(game_match.current_game()));
        digest.add_snapshot(&game_match.capture_snapshot());
    }
    (game_match.current_game().progress().round, format!("{:016x}", digest.hasher.finish()))
}

#[track_caller]
fn assert_digest(actual: (u32, String), expected: (u32, &str)) {
    assert_eq!(
        (actual.0, actual.1.as_str()),
        expected,
        "The rules, the bot or the pack changed what is shown. If that is intended, update the digest and CHANGELOG.md."
    );
}

#[test]
fn frozen_pack_snapshots_are_unchanged() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/frozen");
    assert_digest(compute_digest(path, GameSetup::default(), 6000), (15, "b3c0ec57a54a2422"));
}

#[test]
fn frozen_format_2_pack_snapshots_are_unchanged() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/frozen-2");
    assert_digest(compute_digest(path, GameSetup::default(), 6000), (9, "87445f8208e79910"));
}

#[test]
fn classic_snapshots_are_unchanged() {
    assert_digest(
        compute_digest("classic", GameSetup { player_slots: 0..2, ..default() }, 15_000),
        (3, "c91f02880f5e857d"),
    );
}

#[test]
fn campaign_snapshots_are_unchanged() {
    assert_digest(compute_digest("campaign", GameSetup::default(), 120_000), (28, "1c3b94211f813537"));
}

#[test]
fn two_player_endless_snapshots_are_unchanged() {
    let setup = GameSetup { seed: 2, player_slots: 0..2, wave_sequence: WaveSequence::Random, ..default() };
    assert_digest(compute_digest("campaign", setup, 10_000), (7, "778063a6c415825d"));
}

#[test]
fn digest_depends_on_the_seed() {
    let [first, second] = [1, 2].map(|seed| compute_digest("campaign", GameSetup { seed, ..default() }, 600));
    assert_ne!(first, second);
}
