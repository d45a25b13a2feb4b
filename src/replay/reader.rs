//! Opens a replay and provides random access to its ticks.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use super::{
    asset_reader::AssetReader,
    decode::{StoredTick, sanitize_stored_text},
    format::{ChunkEvents, ChunkSceneData, ChunkSummary, ReplayHeader, ReplayMarker, ReplayMarkerKind, SharedAsset},
    records::{END_MARKER, PREAMBLE_BYTES, Record, RecordKind, ReplayError, ResourceUsage, Result, read_preamble},
    tracks::{BodySample, expand_runs},
    writer::{CHUNK_SAMPLE_THRESHOLD, MAX_CHUNK_TICKS},
};
use crate::{
    game::{PresentationEvent, Snapshot},
    pack::TICKS_PER_SECOND,
};

/// The number of preceding ticks whose effects may still be visible in a given tick.
const PREROLL_TICKS: u32 = 8 * TICKS_PER_SECOND;

/// A nearly full chunk, plus a final tick that contains the maximum number of bodies.
const MAX_DECODED_CHUNK_SAMPLES: usize = CHUNK_SAMPLE_THRESHOLD + 200_000;
/// The maximum number of markers that are loaded, which is more than a timeline can display distinctly.
const MAX_MARKERS: usize = 20_000;

/// A chunk's tick range and position in the file.
struct ChunkLocation {
    first_tick: u32,
    tick_count: u32,
    /// The byte offset of the chunk's `Events` record, which its `SceneData` record follows.
    file_offset: u64,
}

/// A decompressed and decoded chunk.
struct DecodedChunk {
    index: usize,
    events: ChunkEvents,
    scene_data: ChunkSceneData,
    /// The `(track_index, sample)` pairs of each tick.
    body_samples_by_tick: Vec<Vec<(u32, BodySample)>>,
}

/// An open replay. Its images and sounds are held in memory, and its ticks are read on demand.
pub struct Replay {
    /// The replay's metadata.
    pub header: ReplayHeader,
    /// The timeline markers, in tick order.
    pub markers: Vec<ReplayMarker>,
    /// The total score of all players at the end of the replay.
    pub final_score: u64,
    /// The replay's length in ticks, at least 1.
    pub tick_count: u32,
    /// Whether the file lacks its end marker, such as after a crash.
    pub is_truncated: bool,
    file: BufReader<File>,
    chunk_locations: Vec<ChunkLocation>,
    asset_reader: AssetReader,
    cached_chunk: Option<DecodedChunk>,
}

/// The data collected by one scan of a file's records.
#[derive(Default)]
struct FileIndex {
    header: ReplayHeader,
    markers: Vec<ReplayMarker>,
    final_score: u64,
    chunk_locations: Vec<ChunkLocation>,
    assets: Vec<SharedAsset>,
    usage: ResourceUsage,
}

impl FileIndex {
    fn scan_records(&mut self, file: &mut impl Read) -> Result<()> {
        let mut offset = PREAMBLE_BYTES;
        let mut events_offset = 0;
        while let Some(record) = Record::read_from(file)? {
            match record.kind {
                RecordKind::Header => {
                    let header: ReplayHeader = record.decode_payload()?;
                    self.header = ReplayHeader {
                        pack_title: sanitize_stored_text(&header.pack_title),
                        origin_label: sanitize_stored_text(&header.origin_label),
                        ..header
                    };
                }
                RecordKind::Assets => {
                    let assets: Vec<SharedAsset> = record.decode_payload()?;
                    self.usage.asset_bytes += assets.iter().map(SharedAsset::estimate_memory_bytes).sum::<usize>();
                    self.assets.extend(assets);
                }
                RecordKind::Events => events_offset = offset,
                RecordKind::SceneData => {}
                RecordKind::Summary => self.add_chunk(record.decode_payload()?, events_offset)?,
            }
            self.usage.check_limits()?;
            offset += record.file_size_bytes();
        }
        Ok(())
    }

    fn add_chunk(&mut self, ChunkSummary { tick_count, score, markers }: ChunkSummary, offset: u64) -> Result<()> {
        let location =
            ChunkLocation { first_tick: self.usage.tick_count, tick_count: tick_count.into(), file_offset: offset };
        let is_within_chunk = |marker: &ReplayMarker| {
            (location.first_tick..location.first_tick + location.tick_count).contains(&marker.tick)
        };
        if !(1..=MAX_CHUNK_TICKS).contains(&location.tick_count) || !markers.iter().all(is_within_chunk) {
            return Err(ReplayError::Corrupted);
        }
        for mut marker in markers.into_iter().take(MAX_MARKERS - self.markers.len()) {
            if let ReplayMarkerKind::WaveStart(_, name) = &mut marker.kind {
                *name = sanitize_stored_text(name);
            }
            self.markers.push(marker);
        }
        self.final_score = score;
        self.usage.tick_count += location.tick_count;
        self.chunk_locations.push(location);
        Ok(())
    }
}

impl Replay {
    /// Opens a replay and verifies every record's checksum. A truncated file opens up to its last complete chunk.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        read_preamble(&mut file)?;
        let mut file_index = FileIndex::default();
        file_index.usage.file_bytes = file.get_ref().metadata()?.len();
        file_index.usage.check_limits()?;
        let is_truncated = match file_index.scan_records(&mut file) {
            Ok(()) => false,
            Err(ReplayError::Corrupted) if !has_end_marker(&mut file)? => true,
            Err(error) => return Err(error),
        };
        let FileIndex { header, markers, final_score, chunk_locations, assets, usage } = file_index;
        if chunk_locations.is_empty() {
            return Err(ReplayError::Empty);
        }
        let assets = AssetReader::new(assets);
        Ok(Self {
            header,
            markers,
            final_score,
            tick_count: usage.tick_count,
            is_truncated,
            file,
            chunk_locations,
            asset_reader: assets,
            cached_chunk: None,
        })
    }

    /// Reads the snapshot at `tick`, which must be less than [`Self::tick_count`].
    pub fn read_snapshot(&mut self, tick: u32) -> Result<Snapshot> {
        let chunk_index = self.find_chunk_index(tick);
        let chunk = match self.cached_chunk.take().filter(|chunk| chunk.index == chunk_index) {
            Some(chunk) => chunk,
            None => self.read_chunk(chunk_index)?,
        };
        let chunk = self.cached_chunk.insert(chunk);
        let tick_in_chunk = (tick - self.chunk_locations[chunk_index].first_tick) as usize;
        let (wave_metadata, hud) = expand_runs(&chunk.scene_data.wave_metadata_runs)
            .zip(expand_runs(&chunk.scene_data.hud_runs))
            .nth(tick_in_chunk)
            .ok_or(ReplayError::Corrupted)?;
        self.asset_reader.decode_snapshot(StoredTick {
            replay_tick: tick,
            wave_metadata,
            hud,
            body_samples: &chunk.body_samples_by_tick[tick_in_chunk],
            events: &chunk.events[tick_in_chunk],
        })
    }

    /// Returns the `session_tick` and events of `tick`, and of the preceding ticks whose effects may still be visible.
    pub fn read_preroll_events(&mut self, tick: u32) -> Result<Vec<(u32, Vec<PresentationEvent>)>> {
        let tick_range = tick.saturating_sub(PREROLL_TICKS)..=tick;
        let mut preroll_events = Vec::new();
        let mut event_count = 0;
        // Iterate backward, so that the earliest events are omitted when there are too many.
        for chunk_index in (self.find_chunk_index(*tick_range.start())..=self.find_chunk_index(tick)).rev() {
            let (first_tick, events) =
                (self.chunk_locations[chunk_index].first_tick, self.read_chunk_events(chunk_index)?);
            for (tick_in_chunk, events) in events.iter().enumerate().rev() {
                let replay_tick = first_tick + tick_in_chunk as u32;
                if tick_range.contains(&replay_tick) {
                    preroll_events.push((replay_tick + 1, self.asset_reader.decode_events(events)?));
                    event_count += events.len();
                }
            }
            if event_count > CHUNK_SAMPLE_THRESHOLD {
                break;
            }
        }
        preroll_events.reverse();
        Ok(preroll_events)
    }

    fn find_chunk_index(&self, tick: u32) -> usize {
        self.chunk_locations.partition_point(|location| location.first_tick <= tick) - 1
    }

    fn read_chunk_events(&mut self, chunk_index: usize) -> Result<ChunkEvents> {
        let location = &self.chunk_locations[chunk_index];
        self.file.seek(SeekFrom::Start(location.file_offset))?;
        let events: ChunkEvents = read_expected_record(&mut self.file, RecordKind::Events)?.decode_payload()?;
        if events.len() == location.tick_count as usize { Ok(events) } else { Err(ReplayError::Corrupted) }
    }

    fn read_chunk(&mut self, chunk_index: usize) -> Result<DecodedChunk> {
        let events = self.read_chunk_events(chunk_index)?;
        let scene_data: ChunkSceneData =
            read_expected_record(&mut self.file, RecordKind::SceneData)?.decode_payload()?;
        let mut body_samples_by_tick = vec![Vec::new(); events.len()];
        let mut sample_count = 0;
        for (track_index, track) in (0..).zip(&scene_data.tracks) {
            for (tick, sample) in (usize::from(track.start_tick)..).zip(track.decode_samples()) {
                sample_count += 1;
                body_samples_by_tick
                    .get_mut(tick)
                    .filter(|_| sample_count <= MAX_DECODED_CHUNK_SAMPLES)
                    .ok_or(ReplayError::Corrupted)?
                    .push((track_index, sample));
            }
        }
        Ok(DecodedChunk { index: chunk_index, events, scene_data, body_samples_by_tick })
    }
}

fn read_expected_record(file: &mut impl Read, expected_kind: RecordKind) -> Result<Record> {
    Record::read_from(file)?.filter(|record| record.kind == expected_kind).ok_or(ReplayError::Corrupted)
}

fn has_end_marker(file: &mut (impl Read + Seek)) -> Result<bool> {
    let mut tail = END_MARKER;
    file.seek(SeekFrom::End(-(END_MARKER.len() as i64)))?;
    file.read_exact(&mut tail)?;
    Ok(tail == END_MARKER)
}
