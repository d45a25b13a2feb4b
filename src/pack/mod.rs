//! Loads RON, image and sound files into a validated [`Pack`], or reports their errors as [`Diagnostics`].
//!
//! The types in `schema` are both the file format and the data that the simulation reads. Their leaf values are
//! validated during deserialization: numbers are range-checked, and names become [`Id`]s, which
//! [`load_and_validate_pack`] resolves to definitions. The simulation therefore never sees invalid data.

mod diagnostics;
mod export;
mod limits;
mod lint;
mod loader;
mod media;
pub(crate) mod parser;
mod path_cursor;
mod schema;
mod validated_pack;

pub use diagnostics::{DiagnosticRecord, Diagnostics, Span, format_truncated_list, sanitize_file_name, sanitize_text};
pub use export::write_zip;
pub use limits::{
    MAX_BEAM_REFLECTIONS, MAX_FRAME_SIDE, MAX_IMAGE_SIDE, MAX_LIST_LENGTH, MAX_LIVE_BEAMS, MAX_LIVE_SHOTS,
    MAX_MEDIA_FILE_BYTES, MAX_PACK_PIXELS, MAX_RON_FILE_BYTES, MAX_SHARDS, MAX_SHIP_PARTS, MAX_SHOT_BOUNCES_PER_TICK,
    MAX_SPAWNED_ENEMIES, MAX_TEXT_CHARACTERS,
};
pub use loader::{
    load::{LoadedPack, load_and_validate_pack, load_sprite},
    locate::{
        MANIFEST_FILE_NAME, PackSource, find_enclosing_pack, find_packs, is_misnamed_manifest, is_pack_directory,
        list_directory,
    },
    sprite_sources::load_standalone_sprite,
};
pub use media::{
    background_and_sound::{BackgroundImage, SoundData, validate_sound},
    decode_png,
    sprite::{CustomOutline, Frame, SpriteStrip},
};
pub use parser::{
    containers::{BoundedList, LengthCheckedList, NonEmptyList, OneOrMore, SortedMap, Spanned},
    id::{Catalog, FilePattern, Id, NamedKind},
    number::{
        Acceleration, AngularVelocity, BeamWidth, Coordinate, Count, Degrees, Distance, Factor, FieldSize, Fraction,
        Gain, ImageScale, Length, LinkCount, Period, Point, Points, ReactionTime, SECONDS_PER_TICK, Seconds, Speed,
        SteeringRate, TICKS_PER_SECOND, VolleySize, seconds_to_ticks,
    },
    short_text::ShortText,
    source_map::SourceMap,
    whitespace::describe_unusual_whitespace,
};
pub use path_cursor::{AdvanceResult, PathContext, PathCursor, PathStatus, PathTargets, steer_toward};
pub use schema::{
    Action, ActionEvent, AimJoint, AimMode, ArcStep, BackgroundLayer, BeamDefinition, BeatDefinition, BounceTarget,
    BreatheMotion, ChainRules, ColliderDefinition, Condition, CurveStep, CutterDefinition, CutterModifiers,
    DiveDefinition, EnemyDefinition, EnemyPlacement, EntryDefinition, EscortDefinition, ExplosionDefinition,
    FacingMode, FeatPoints, FollowMotion, FormationLayout, GridLayout, GroupDefinition, GroupGunDefinition,
    GroupIdMarker, GroupMotion, GunDefinition, GunPayload, ItemDefinition, JointMotion, LootDrop, MarchMotion,
    PACK_FORMAT_VERSION, PackManifest, ParentDeathResponse, PartDefinition, PartMount, PathDefinition, PathStep,
    PhaseDefinition, PlayfieldDefinition, RepeatStep, RingLayout, RoamStep, ScoringRules, SectorDefinition,
    ShardPhysics, ShipDefinition, ShipEffect, ShooterSelection, ShotAcceleration, ShotDefinition, SignalIdMarker,
    SlotSelection, SpawnDefinition, SpriteDefinition, Surface, SwayMotion, SwingJoint, TowardStep, TwoPlayerMode,
    WaveDefinition, WaveShipDefinition, WrapMode,
    dynamic_value::{Difficulty, DynamicValue, LookupTable, TableInputKind, TableInputs, TableValue},
    flip::HorizontalFlip,
};
pub use validated_pack::{Pack, Stage};
