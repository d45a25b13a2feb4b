//! The record payloads of format version 1. Postcard identifies fields and variants only by order, so any change here
//! other than appending a variant requires a new format version, and a reader for the old one.

use serde::{Deserialize, Serialize};

use super::stored_enums::{Difficulty, EffectKind, Feat, Outcome};

/// The metadata that describes a replay.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplayHeader {
    /// The pack's title.
    pub pack_title: String,
    /// A label that says when the game was played or, failing that, by whom.
    pub origin_label: String,
    /// The wave number at which a saved run was resumed, if any.
    pub resumed_at_wave: Option<u32>,
    /// The score to beat.
    pub high_score: u64,
}

/// An asset that ticks reference by index. Each variant is indexed separately from 0, in file order.
#[derive(Serialize, Deserialize)]
pub(super) enum SharedAsset {
    Image(EncodedImage),
    /// The edges of a collider that is not traced from its image, each as `[from_x, from_y, to_x, to_y]`.
    Outline(Vec<[f32; 4]>),
    /// A sound. If `bytes` is `None`, `name` identifies a built-in sound.
    Sound {
        name: String,
        bytes: Option<Vec<u8>>,
    },
}

impl SharedAsset {
    /// Returns the asset's approximate size in memory.
    pub fn estimate_memory_bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Image(EncodedImage::Png(bytes)) => bytes.len(),
                Self::Image(EncodedImage::Delta { pixel_offsets, colours, .. }) => {
                    4 * (pixel_offsets.len() + colours.len())
                }
                Self::Outline(edges) => 32 * edges.len(),
                Self::Sound { name, bytes } => name.len() + bytes.as_ref().map_or(0, Vec::len),
            }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum EncodedImage {
    Png(Vec<u8>),
    /// The image at `base_index` with some pixels changed. Each offset is relative to the previous changed pixel.
    Delta {
        base_index: u32,
        pixel_offsets: Vec<u32>,
        colours: Vec<[u8; 4]>,
    },
}

/// The last record of a chunk of ticks. It directly follows the chunk's `Events` and `SceneData` records.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ChunkSummary {
    pub tick_count: u16,
    /// The total score of all players at the end of the chunk.
    pub score: u64,
    pub markers: Vec<ReplayMarker>,
}

/// An event that is marked on the timeline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplayMarker {
    /// The zero-based tick index within the replay.
    pub tick: u32,
    /// The type of event.
    pub kind: ReplayMarkerKind,
}

/// The type of event that a [`ReplayMarker`] marks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ReplayMarkerKind {
    /// The wave with this number and name began.
    WaveStart(u32, String),
    /// A ship was lost.
    ShipLost,
}

/// Run-length encoded per-tick values, as `(tick_count, value)` pairs.
pub(super) type RunLengthList<T> = Vec<(u16, T)>;

/// Per-tick integer deltas. Trailing zeros are omitted.
pub(super) type DeltaSeries = Vec<i32>;

/// A point in the fixed-point units of the `quantization` module.
pub(super) type QuantizedPoint = [i32; 2];

/// All of a chunk's per-tick data except its events.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ChunkSceneData {
    pub wave_metadata_runs: RunLengthList<WaveMetadata>,
    pub hud_runs: RunLengthList<StoredHud>,
    /// The body tracks, in draw order.
    pub tracks: Vec<BodyTrack>,
}

/// The snapshot fields that rarely change.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct WaveMetadata {
    /// `game_tick` and `wave_age_ticks`, each minus the replay tick.
    pub tick_offsets: [i64; 2],
    pub round: u32,
    pub difficulty: Difficulty,
    pub field_size: QuantizedPoint,
    pub ground_y: Option<i32>,
    /// Each layer's image index and scroll velocity.
    pub background_layers: Vec<(u32, QuantizedPoint)>,
    pub sector_name: Option<String>,
    pub wave_name: String,
    pub hint: String,
    pub has_boss: bool,
    pub offer_cards: Vec<StoredOfferCard>,
    pub music_sound_index: Option<u32>,
    pub enemy_loop_sound_index: Option<u32>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredOfferCard {
    pub title: String,
    pub description: String,
    pub ship_previews: Vec<Vec<StoredSprite>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredHud {
    pub wave_state: StoredWaveState,
    pub countdown_ticks: Option<u32>,
    pub announced_player_slot: Option<u8>,
    /// The boss's title, its quantized health fraction, and whether it is vulnerable.
    pub boss: Option<(String, i32, bool)>,
    pub players: Vec<StoredPlayerHud>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum StoredWaveState {
    Fighting,
    DeathAnimation,
    Cleared,
    SelectingParts,
    FlyOut,
    GameOver(Outcome),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredPlayerHud {
    pub player_slot: u8,
    pub is_playing: bool,
    pub score: u64,
    pub lives: u32,
    pub ship_image_index: u32,
    /// The multiplier, and the quantized fraction of progress toward the next one.
    pub chain: Option<(u32, i32)>,
    /// The quantized charge, and the maximum number of charges.
    pub cutter_charge: Option<(i32, u32)>,
    /// The index of the highlighted card, and whether the selection is confirmed.
    pub part_selection: Option<(u8, bool)>,
    pub items: Vec<StoredActiveItem>,
    pub kills: u32,
    pub hits: u32,
    pub misses: u32,
    pub bonuses: Vec<StoredBonus>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredActiveItem {
    pub title: String,
    pub image_index: u32,
    pub remaining_ticks: u32,
    pub duration_ticks: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) enum StoredBonus {
    Accuracy(u32, u64),
    NearMisses(u32, u64),
    Flawless(u64),
    CleanSweep(u64),
    SpareShips(u32, u64),
}

/// The samples of one body over consecutive ticks of a chunk.
#[derive(Serialize, Deserialize)]
pub(super) struct BodyTrack {
    /// The track's first tick, relative to the chunk.
    pub start_tick: u16,
    pub appearance_runs: RunLengthList<BodyAppearance>,
    /// The second-order deltas of each [`QuantizedPose`] channel.
    pub pose_deltas: [DeltaSeries; 5],
    /// For x, y and angle: the part of each tick's delta that is a teleport, which rendering does not interpolate.
    pub teleport_deltas: [DeltaSeries; 3],
}

/// `[x, y, angle, scale_x, scale_y]` in the fixed-point units of the `quantization` module.
pub(super) type QuantizedPose = [i32; 5];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct BodyAppearance {
    pub image_index: u32,
    pub collider: StoredCollider,
    pub depth: StoredDrawDepth,
    pub kind: StoredBodyKind,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredCollider {
    None,
    /// Traced from the image's pixels that are at least half opaque.
    TracedFromImage,
    Outline(u32),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredDrawDepth {
    Scenery,
    Enemy(u16),
    Item,
    Burst,
    FriendlyShot,
    Ship,
    HostileShot,
}

/// A body's kind and visible state. Tick counters are clamped where larger values render identically.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredBodyKind {
    Other,
    Enemy { spawn_state: StoredSpawnState, ticks_since_damage: u8, warning_ticks: u8 },
    Ship { is_shielded: bool, invulnerability_ticks: u8, is_cutter_charged: bool, local_bounds: [QuantizedPoint; 2] },
    Beam { is_active: bool, is_cutter: bool },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredSpawnState {
    Hidden,
    FadingIn(u8),
    Active,
    FadingOut(u8),
}

/// An image and its pose, without motion.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredSprite {
    pub image_index: u32,
    pub pose: QuantizedPose,
}

/// The presentation events of each tick of a chunk.
pub(super) type ChunkEvents = Vec<Vec<StoredEvent>>;

#[derive(Serialize, Deserialize)]
pub(super) enum StoredEvent {
    Sound(u32),
    GunFired { is_hostile: bool, sound: Option<u32>, volume: i32 },
    GlobalEffect(EffectKind),
    PositionalEffect(EffectKind, QuantizedPoint),
    BodyShattered(StoredSprite),
    PixelRemoved(QuantizedPoint, [u8; 3]),
    KillScored(QuantizedPoint, u64),
    FeatScored(Feat, QuantizedPoint, u64),
    DeathAnimationStarted { bodies: Vec<StoredSprite>, origin: QuantizedPoint, duration_seconds: i32 },
    ShipHit { bodies: Box<[(StoredSprite, StoredCollider); 2]>, point: QuantizedPoint, player_slot: u8 },
}
