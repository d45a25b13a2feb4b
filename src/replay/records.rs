//! The replay container: a signature, a version, and a sequence of individually compressed and checksummed records.

use std::io::{self, Read, Write};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use serde::{Serialize, de::DeserializeOwned};

use crate::pack::TICKS_PER_SECOND;

/// The format version that is written. All earlier versions can be read too.
pub const FORMAT_VERSION: u32 = 1;

const FILE_SIGNATURE: &[u8; 8] = b"PIREPLAY";
pub(super) const PREAMBLE_BYTES: u64 = 12;
/// The record header's size: kind (1 byte), compressed length (4) and checksum (4).
const RECORD_HEADER_BYTES: usize = 9;
/// The last record. It has no payload, so a complete file ends with exactly these bytes.
pub const END_MARKER: [u8; RECORD_HEADER_BYTES] = *b"\0THE END\n";

pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;
/// 24 hours.
pub(super) const MAX_REPLAY_TICKS: u32 = 24 * 60 * 60 * TICKS_PER_SECOND;
/// The limit on the total decompressed size of a replay's assets, which stay in memory while it is open.
pub(super) const MAX_TOTAL_ASSET_BYTES: usize = 256 << 20;

/// The reader's limit on assets in one record. The writer starts a new record well before this.
const MAX_ASSETS_PER_RECORD: usize = 1 << 16;

/// An error in reading or writing a replay.
#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// The file does not start with a valid signature and version.
    #[error("it is not a replay")]
    NotAReplay,
    /// The file has this format version, which is newer than the game supports.
    #[error("it has format {0}, from a newer version of the game; this version reads format {FORMAT_VERSION}")]
    UnsupportedVersion(u32),
    /// A checksum does not match, or a record is malformed.
    #[error("it is damaged")]
    Corrupted,
    /// The file ends before its first complete chunk.
    #[error("it ends before its first tick")]
    Empty,
    /// The replay exceeds the named limit.
    #[error("it is over the limit of {0}")]
    LimitExceeded(&'static str),
    /// An I/O operation failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(super) type Result<T> = std::result::Result<T, ReplayError>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum RecordKind {
    Header = 1,
    Assets,
    Events,
    SceneData,
    Summary,
}

impl RecordKind {
    const ALL: [Self; 5] = [Self::Header, Self::Assets, Self::Events, Self::SceneData, Self::Summary];

    /// Returns the payload size limit. An `Assets` record must be able to hold the largest sound.
    fn max_decompressed_bytes(self) -> usize {
        match self {
            Self::Header | Self::Summary => 64 << 10,
            Self::Events | Self::SceneData => 8 << 20,
            Self::Assets => 36 << 20,
        }
    }
}

/// A compressed record. One that was read from a file has passed its checksum.
pub(super) struct Record {
    pub kind: RecordKind,
    compressed_bytes: Vec<u8>,
}

/// A replay's usage of each limited resource. The writer and the reader enforce the same limits.
#[derive(Default)]
pub(super) struct ResourceUsage {
    pub file_bytes: u64,
    pub tick_count: u32,
    pub asset_bytes: usize,
}

impl ResourceUsage {
    pub fn check_limits(&self) -> Result<()> {
        if self.file_bytes > MAX_FILE_BYTES {
            Err(ReplayError::LimitExceeded("1 GiB"))
        } else if self.tick_count > MAX_REPLAY_TICKS {
            Err(ReplayError::LimitExceeded("24 hours"))
        } else if self.asset_bytes > MAX_TOTAL_ASSET_BYTES {
            Err(ReplayError::LimitExceeded("256 MiB of images and sounds"))
        } else {
            Ok(())
        }
    }
}

pub(super) fn encode_preamble() -> Vec<u8> {
    [&FILE_SIGNATURE[..], &FORMAT_VERSION.to_le_bytes()].concat()
}

pub(super) fn read_preamble(file: &mut impl Read) -> Result<()> {
    let mut bytes = Vec::new();
    file.take(PREAMBLE_BYTES).read_to_end(&mut bytes)?;
    let version = bytes.strip_prefix(FILE_SIGNATURE).and_then(|version_bytes| version_bytes.try_into().ok());
    match version.map(u32::from_le_bytes) {
        Some(FORMAT_VERSION) => Ok(()),
        Some(newer_version) if newer_version > FORMAT_VERSION => Err(ReplayError::UnsupportedVersion(newer_version)),
        _ => Err(ReplayError::NotAReplay),
    }
}

impl Record {
    pub fn encode_payload(kind: RecordKind, value: &impl Serialize) -> Result<Self> {
        let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
        if bytes.len() > kind.max_decompressed_bytes() {
            return Err(ReplayError::LimitExceeded("bytes per record"));
        }
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&bytes)?;
        Ok(Self { kind, compressed_bytes: encoder.finish()? })
    }

    pub fn decode_payload<T: DeserializeOwned>(&self) -> Result<T> {
        let mut bytes = Vec::new();
        let mut decoder =
            DeflateDecoder::new(&self.compressed_bytes[..]).take(self.kind.max_decompressed_bytes() as u64);
        decoder.read_to_end(&mut bytes).map_err(|_| ReplayError::Corrupted)?;
        // Check the length prefix first: an asset takes far more memory than its minimum encoded size.
        if self.kind == RecordKind::Assets
            && postcard::from_bytes::<usize>(&bytes).is_ok_and(|asset_count| asset_count > MAX_ASSETS_PER_RECORD)
        {
            return Err(ReplayError::Corrupted);
        }
        postcard::from_bytes(&bytes).map_err(|_| ReplayError::Corrupted)
    }

    /// Returns the record's size in the file, including its header.
    pub fn file_size_bytes(&self) -> u64 {
        (RECORD_HEADER_BYTES + self.compressed_bytes.len()) as u64
    }

    pub fn write_to(&self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(&[self.kind as u8])?;
        file.write_all(&(self.compressed_bytes.len() as u32).to_le_bytes())?;
        file.write_all(&crc32fast::hash(&self.compressed_bytes).to_le_bytes())?;
        file.write_all(&self.compressed_bytes)
    }

    /// Reads the next record, or `None` at [`END_MARKER`]. An incomplete or invalid record is a `Corrupted` error.
    pub fn read_from(file: &mut impl Read) -> Result<Option<Self>> {
        let header_bytes = read_exact_bytes(file, RECORD_HEADER_BYTES)?;
        if header_bytes == END_MARKER {
            return Ok(None);
        }
        let read_u32 = |offset: usize| {
            u32::from_le_bytes([
                header_bytes[offset],
                header_bytes[offset + 1],
                header_bytes[offset + 2],
                header_bytes[offset + 3],
            ])
        };
        let kind =
            RecordKind::ALL.into_iter().find(|&kind| kind as u8 == header_bytes[0]).ok_or(ReplayError::Corrupted)?;
        // Allow twice the payload limit, because Deflate slightly expands incompressible data.
        let compressed_bytes = read_exact_bytes(file, (read_u32(1) as usize).min(2 * kind.max_decompressed_bytes()))?;
        if crc32fast::hash(&compressed_bytes) == read_u32(5) {
            Ok(Some(Self { kind, compressed_bytes }))
        } else {
            Err(ReplayError::Corrupted)
        }
    }
}

fn read_exact_bytes(file: &mut impl Read, byte_count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(byte_count as u64).read_to_end(&mut bytes)?;
    if bytes.len() == byte_count { Ok(bytes) } else { Err(ReplayError::Corrupted) }
}
