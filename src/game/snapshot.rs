//! One tick as plain data: the only input to rendering and audio. It references no game or pack.

use std::sync::Arc;

use bevy::math::Vec2;
use image::RgbaImage;

use super::state::{
    collider_outline::ColliderOutline, enemy::SpawnState, part_offer::PartSelection, player_stats::PlayerStats,
    presentation_event::PresentationEvent, progress::WaveState, sprite_frame::DrawDepth,
};
use crate::{
    geometry::{Bounds, Placement, Shape},
    pack::{Catalog, Difficulty, Frame, Id, SoundData},
};

/// The visible and audible state of one tick.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// Ticks played in this session. Unlike `game_tick`, it keeps advancing while the results are shown.
    pub session_tick: u32,
    /// Ticks since the game began. Stops when the game ends.
    pub game_tick: u64,
    /// The one-based wave number.
    pub round: u32,
    /// Ticks since the wave began.
    pub wave_age_ticks: u32,
    /// The state of the current wave.
    pub wave_state: WaveState,
    /// Ticks until the wave's time limit, if it has one.
    pub countdown_ticks: Option<u32>,
    /// The game's difficulty.
    pub difficulty: Difficulty,
    /// The field's width and height, in pixels.
    pub field_size: Vec2,
    /// The y coordinate of the ground line, if there is one.
    pub ground_y: Option<f32>,
    /// Each background layer's image and scroll velocity in pixels per second, from back to front.
    pub background_layers: Vec<(Arc<RgbaImage>, Vec2)>,
    /// All bodies in the field, in spawn order.
    pub bodies: Vec<BodySnapshot>,
    /// The HUD values of every player in the match, in player slot order.
    pub players: Vec<PlayerHud>,
    /// The boss health bar, once the boss is visible.
    pub boss: Option<BossHud>,
    /// The offered parts, while the players are selecting.
    pub offer_cards: Vec<OfferCard>,
    /// The text announced at the start of the wave.
    pub wave_title: WaveTitle,
    /// The player slot whose turn has just begun, if two players take turns.
    pub announced_player_slot: Option<usize>,
    /// The presentation events of this tick.
    pub events: Vec<PresentationEvent>,
    /// The names and pack-supplied files of the sounds that `events`, `music` and `enemy_loop_sound` refer to.
    pub sound_catalog: Arc<Catalog<SoundData>>,
    /// The current music track.
    pub music: Option<Id<SoundData>>,
    /// The looping sound (`hum`) of a living enemy.
    pub enemy_loop_sound: Option<Id<SoundData>>,
    /// The pairs tested for collision, if `Game::set_tested_pair_recording` enabled recording.
    pub tested_pairs: Vec<[(Arc<Shape>, Placement); 2]>,
}

impl Snapshot {
    /// Returns the sum of all players' scores.
    pub fn total_score(&self) -> u64 {
        self.players.iter().map(|player| player.score).sum()
    }
}

/// One drawable object in the field.
#[derive(Debug, Clone)]
pub struct BodySnapshot {
    /// An identifier that is stable across ticks and unique within a tick. [`Snapshot::bodies`] is sorted by it.
    pub id: u64,
    /// The sprite frame to draw.
    pub frame: Arc<Frame>,
    /// The collider's outline. `None` for a burst or an inactive beam.
    pub collider: Option<ColliderOutline>,
    /// The body's transform and its motion during the tick.
    pub placement: Placement,
    /// The draw order.
    pub depth: DrawDepth,
    /// The kind-specific rendering data.
    pub kind: BodyKind,
}

/// The kind of a body, with the state that affects its rendering.
#[derive(Debug, Clone, Copy)]
pub enum BodyKind {
    /// An enemy, a part or scenery.
    Enemy {
        /// Whether the enemy is fading in, active or fading out.
        spawn_state: SpawnState,
        /// Ticks since the enemy last took damage.
        ticks_since_damage: u32,
        /// Ticks until the attack that the enemy is warning of.
        warning_ticks: u32,
    },
    /// A player's ship.
    Ship {
        /// Whether a shield effect protects the ship.
        is_shielded: bool,
        /// Remaining ticks of invulnerability, after a respawn or a lost part, or during the wave's hint.
        invulnerability_ticks: u32,
        /// Whether the cutter has at least one full charge.
        is_cutter_charged: bool,
        /// The bounding box of the ship and its parts, relative to the ship's centre.
        local_bounds: Bounds,
    },
    /// One straight segment of a beam. Its frame is one pixel, scaled along its local y axis.
    Beam {
        /// Whether the beam deals damage. An inactive beam has no collider.
        is_active: bool,
        /// Whether a cutter fired the beam.
        is_cutter: bool,
    },
    /// A shot, a shard, a ship's part, a pickup or a burst.
    Other,
}

/// The HUD values of one player.
#[derive(Debug, Clone)]
pub struct PlayerHud {
    /// The player slot, which selects the side of the screen and the colour.
    pub player_slot: usize,
    /// False during the other player's turn.
    pub is_playing: bool,
    /// The current score.
    pub score: u64,
    /// The remaining lives, including the ship in play.
    pub lives: u32,
    /// The image that represents one life.
    pub life_icon: Arc<Frame>,
    /// The score multiplier and the progress toward the next one (0 to 1), if the pack has a chain.
    pub chain_meter: Option<(u32, f32)>,
    /// The cutter's current and max charge, if the ship has a cutter.
    pub cutter_meter: Option<(f32, u32)>,
    /// The player's selection state during a part offer.
    pub part_selection: Option<PartSelection>,
    /// The items in effect.
    pub active_items: Vec<ActiveItem>,
    /// The statistics since the game began.
    pub total_stats: PlayerStats,
    /// Each bonus that the pack awards, once the wave is cleared or the game is won.
    pub bonuses: Vec<ScoreBonus>,
}

/// The frames of a ship's hull and parts, each with its placement relative to the ship's centre.
pub type ShipFrames = Vec<(Arc<Frame>, Placement)>;

/// A part on offer.
#[derive(Debug, Clone)]
pub struct OfferCard {
    /// The part's display name.
    pub title: String,
    /// The part's `about` text.
    pub description: String,
    /// A preview of each player's ship with this part attached as the last frame.
    pub ship_previews: Vec<ShipFrames>,
}

/// An item in effect.
#[derive(Debug, Clone)]
pub struct ActiveItem {
    /// The item's display name.
    pub title: String,
    /// The item's icon.
    pub frame: Arc<Frame>,
    /// Ticks until the item expires.
    pub remaining_ticks: u32,
    /// The item's total duration, in ticks.
    pub duration_ticks: u32,
}

/// One line of the bonus summary after a wave.
#[derive(Debug, Clone, Copy)]
pub enum ScoreBonus {
    /// The percentage of volleys that hit, and the points for it.
    Accuracy(u32, u64),
    /// The number of near misses, and the points for them.
    NearMisses(u32, u64),
    /// The points for losing no ship.
    Flawless(u64),
    /// The points for destroying every enemy.
    CleanSweep(u64),
    /// The number of spare ships when the game was won, and the points for them.
    SpareShips(u32, u64),
}

/// The boss's health bar.
#[derive(Debug, Clone)]
pub struct BossHud {
    /// The boss's name.
    pub title: String,
    /// The remaining health, from 0 to 1. Includes killable parts, so that every damaging hit moves the bar.
    pub health_fraction: f32,
    /// Whether shots currently damage the boss itself.
    pub is_vulnerable: bool,
}

/// The text shown at the start of a wave.
#[derive(Debug, Clone)]
pub struct WaveTitle {
    /// The sector's name. `None` for `WaveSequence::Random`, which mixes sectors.
    pub sector_name: Option<String>,
    /// The wave's name.
    pub name: String,
    /// The wave's hint, which may be empty.
    pub hint: String,
    /// Whether the wave has a boss.
    pub has_boss: bool,
}
