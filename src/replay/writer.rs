//! Streams snapshots to a replay, in chunks of a few seconds.

use std::{
    collections::HashSet,
    io::Write,
    mem::{replace, take},
    sync::Arc,
};

use image::RgbaImage;
use serde::Serialize;

use super::{
    asset_writer::AssetWriter,
    format::{
        BodyTrack, ChunkEvents, ChunkSceneData, ChunkSummary, ReplayHeader, ReplayMarker, ReplayMarkerKind, SharedAsset,
    },
    records::{END_MARKER, Record, RecordKind, ResourceUsage, Result, encode_preamble},
    tracks::{BodySample, push_run_value},
};
use crate::{
    game::{EffectKind, PresentationEvent, Snapshot},
    pack::{Pack, TICKS_PER_SECOND},
};

/// The maximum chunk length, which bounds the ticks that a crash loses and that a seek decodes.
pub(super) const MAX_CHUNK_TICKS: u32 = 4 * TICKS_PER_SECOND;
/// A chunk ends early once its total of body samples and events reaches this count.
pub(super) const CHUNK_SAMPLE_THRESHOLD: usize = 100_000;
/// The renderer displays at most this many debris particles at once, so further events are not stored.
const MAX_CARVED_PIXEL_EVENTS_PER_TICK: usize = 2500;
/// An `Assets` record ends once it reaches this size.
const ASSET_RECORD_THRESHOLD_BYTES: usize = 1 << 20;

/// The unwritten samples of a body that existed in the previous tick.
struct ActiveTrack {
    body_id: u64,
    start_tick: u16,
    samples: Vec<BodySample>,
    previous_image: Arc<RgbaImage>,
}

impl ActiveTrack {
    /// Encodes the samples into `tracks` and clears them. Any later samples belong to the next chunk.
    fn flush_samples(&mut self, tracks: &mut Vec<(u64, BodyTrack)>) {
        if !self.samples.is_empty() {
            tracks.push((self.body_id, BodyTrack::new(self.start_tick, &self.samples)));
        }
        self.start_tick = 0;
        self.samples.clear();
    }
}

/// The ticks that have yet to be written.
#[derive(Default)]
struct PendingChunk {
    summary: ChunkSummary,
    scene_data: ChunkSceneData,
    events: ChunkEvents,
    /// The finished tracks, each with its body's ID.
    tracks: Vec<(u64, BodyTrack)>,
    sample_count: usize,
}

/// Writes one replay. After an error, the chunks already written remain playable.
pub struct ReplayWriter<W: Write> {
    output: W,
    asset_writer: AssetWriter,
    pending_chunk: PendingChunk,
    /// The open tracks, sorted by `body_id` like a snapshot's bodies.
    active_tracks: Vec<ActiveTrack>,
    /// The `round` of the previous snapshot.
    previous_round: Option<u32>,
    usage: ResourceUsage,
}

impl<W: Write> ReplayWriter<W> {
    /// Writes the preamble and `header`, and queues the sounds of `pack` for writing. Music data is omitted.
    pub fn new(mut output: W, header: &ReplayHeader, pack: &Pack) -> Result<Self> {
        output.write_all(&encode_preamble())?;
        let (asset_writer, pending_chunk, active_tracks, usage) = Default::default();
        let mut writer = Self { output, asset_writer, pending_chunk, active_tracks, previous_round: None, usage };
        writer.write_record(RecordKind::Header, header)?;
        let wave_music = pack.waves.iter().map(|(_, wave)| wave.music);
        let music_ids: HashSet<_> =
            pack.sectors.iter().map(|sector| sector.music).chain(wave_music).flatten().collect();
        for (id, sound) in pack.sounds.iter() {
            let bytes = sound.0.as_deref().filter(|_| !music_ids.contains(&id)).map(Vec::from);
            writer
                .asset_writer
                .pending_assets
                .push(SharedAsset::Sound { name: pack.sounds.get_name(id).into(), bytes });
        }
        Ok(writer)
    }

    /// Returns the number of snapshots pushed so far.
    pub fn tick_count(&self) -> u32 {
        self.usage.tick_count
    }

    /// Appends `snapshot` as the next tick.
    pub fn push_snapshot(&mut self, snapshot: &Snapshot) -> Result<()> {
        let tick = self.usage.tick_count;
        self.add_body_samples(snapshot);
        let Self { pending_chunk, asset_writer, .. } = self;
        push_run_value(
            &mut pending_chunk.scene_data.wave_metadata_runs,
            asset_writer.encode_wave_metadata(snapshot, tick),
        );
        push_run_value(&mut pending_chunk.scene_data.hud_runs, asset_writer.encode_hud(snapshot));

        let events = pending_chunk.events.push_mut(Vec::new());
        let mut carved_pixel_count = 0;
        for event in &snapshot.events {
            carved_pixel_count += usize::from(matches!(event, PresentationEvent::PixelRemoved { .. }));
            if carved_pixel_count <= MAX_CARVED_PIXEL_EVENTS_PER_TICK
                || !matches!(event, PresentationEvent::PixelRemoved { .. })
            {
                events.push(asset_writer.encode_event(event));
            }
            if let PresentationEvent::PositionalEffect(EffectKind::ShipDestroyed, _) = event {
                pending_chunk.summary.markers.push(ReplayMarker { tick, kind: ReplayMarkerKind::ShipLost });
            }
        }
        if self.previous_round.replace(snapshot.round) != Some(snapshot.round) {
            pending_chunk.summary.markers.push(ReplayMarker {
                tick,
                kind: ReplayMarkerKind::WaveStart(snapshot.round, snapshot.wave_title.name.clone()),
            });
        }
        pending_chunk.summary.score = snapshot.total_score();
        pending_chunk.summary.tick_count += 1;
        pending_chunk.sample_count += snapshot.bodies.len() + events.len();
        self.usage.tick_count += 1;
        if u32::from(pending_chunk.summary.tick_count) == MAX_CHUNK_TICKS
            || pending_chunk.sample_count >= CHUNK_SAMPLE_THRESHOLD
        {
            self.flush()?;
        }
        Ok(())
    }

    fn add_body_samples(&mut self, snapshot: &Snapshot) {
        let mut previous_tracks =
            replace(&mut self.active_tracks, Vec::with_capacity(snapshot.bodies.len())).into_iter().peekable();
        for body in &snapshot.bodies {
            while let Some(mut ended_track) = previous_tracks.next_if(|active_track| active_track.body_id < body.id) {
                ended_track.flush_samples(&mut self.pending_chunk.tracks);
            }
            let start_tick = self.pending_chunk.summary.tick_count;
            let pixels = &body.frame.pixels;
            let create_track =
                || ActiveTrack { body_id: body.id, start_tick, samples: Vec::new(), previous_image: pixels.clone() };
            let mut active_track =
                previous_tracks.next_if(|active_track| active_track.body_id == body.id).unwrap_or_else(create_track);
            active_track.samples.push(BodySample::new(
                self.asset_writer.encode_appearance(body, Some(&active_track.previous_image)),
                &body.placement,
            ));
            if !Arc::ptr_eq(&active_track.previous_image, pixels) {
                active_track.previous_image = pixels.clone();
            }
            self.active_tracks.push(active_track);
        }
        for mut ended_track in previous_tracks {
            ended_track.flush_samples(&mut self.pending_chunk.tracks);
        }
    }

    /// Writes the pending ticks as one chunk.
    pub fn flush(&mut self) -> Result<()> {
        let PendingChunk { summary, mut scene_data, events, mut tracks, .. } = take(&mut self.pending_chunk);
        if summary.tick_count == 0 {
            return Ok(());
        }
        for active_track in &mut self.active_tracks {
            active_track.flush_samples(&mut tracks);
        }
        tracks.sort_by_key(|&(id, _)| id);
        scene_data.tracks = tracks.into_iter().map(|(_, track)| track).collect();

        self.write_pending_assets()?;
        self.write_record(RecordKind::Events, &events)?;
        self.write_record(RecordKind::SceneData, &scene_data)?;
        self.write_record(RecordKind::Summary, &summary)?;
        Ok(self.output.flush()?)
    }

    /// Writes the pending ticks and [`END_MARKER`].
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.output.write_all(&END_MARKER)?;
        Ok(self.output.flush()?)
    }

    fn write_pending_assets(&mut self) -> Result<()> {
        self.asset_writer.prune_dropped_assets();
        let pending_assets = take(&mut self.asset_writer.pending_assets);
        let (mut batch_start, mut batch_bytes) = (0, 0);
        for (index, asset) in pending_assets.iter().enumerate() {
            batch_bytes += asset.estimate_memory_bytes();
            if batch_bytes >= ASSET_RECORD_THRESHOLD_BYTES || index + 1 == pending_assets.len() {
                self.usage.asset_bytes += take(&mut batch_bytes);
                self.write_record(RecordKind::Assets, &&pending_assets[batch_start..=index])?;
                batch_start = index + 1;
            }
        }
        Ok(())
    }

    fn write_record(&mut self, kind: RecordKind, value: &impl Serialize) -> Result<()> {
        let record = Record::encode_payload(kind, value)?;
        self.usage.file_bytes += record.file_size_bytes();
        self.usage.check_limits()?;
        Ok(record.write_to(&mut self.output)?)
    }
}
