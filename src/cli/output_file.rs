//! Writes a command's output file, replacing only that command's own earlier output.
//!
//! Each output ends in a signature that holds the CRC-32 of the bytes before it. A file that another program wrote
//! or edited has no valid signature.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::common::format_write_error;
use crate::{persistence::AtomicFileWriter, replay::END_MARKER};

/// The last chunk of every PNG.
const PNG_END_CHUNK: &[u8; 12] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// The kinds of file that commands write.
#[derive(Clone, Copy)]
pub(super) enum OutputFormat {
    Zip,
    Png,
    Svg,
    Replay,
}

impl OutputFormat {
    fn command_name(self) -> &'static str {
        match self {
            Self::Zip => "share",
            Self::Png => "outline --picture",
            Self::Svg => "playtest --chart",
            Self::Replay => "playtest --record",
        }
    }

    /// The number of bytes at the end of an unsigned file that the footer replaces.
    fn replaced_byte_count(self) -> u64 {
        match self {
            // The length of the empty archive comment.
            Self::Zip => 2,
            Self::Png => PNG_END_CHUNK.len() as u64,
            Self::Svg | Self::Replay => 0,
        }
    }

    /// Encodes the signature as a comment that keeps the file valid. Its length does not depend on `checksum`.
    fn encode_footer(self, checksum: u32) -> Vec<u8> {
        let signature = format!("Written by {}, CRC-32 {checksum:08x}", env!("CARGO_PKG_NAME")).into_bytes();
        match self {
            Self::Zip => [&(signature.len() as u16).to_le_bytes()[..], &signature].concat(),
            Self::Png => {
                let chunk = [&b"tEXtComment\0"[..], &signature].concat();
                let data_length = (chunk.len() - b"tEXt".len()) as u32;
                [&data_length.to_be_bytes()[..], &chunk, &crc32fast::hash(&chunk).to_be_bytes(), PNG_END_CHUNK].concat()
            }
            Self::Svg => [&b"<!-- "[..], &signature, b" -->\n"].concat(),
            // The reader stops at the first `END_MARKER`, and requires a finished file to end in one.
            Self::Replay => [&signature[..], &END_MARKER].concat(),
        }
    }

    fn is_signed(self, mut file: File) -> io::Result<bool> {
        let mut footer = self.encode_footer(0);
        let Some(content_length) = file.metadata()?.len().checked_sub(footer.len() as u64) else { return Ok(false) };
        let checksum = compute_checksum(&file, content_length)?;
        file.read_exact(&mut footer)?;
        Ok(footer == self.encode_footer(checksum))
    }

    fn append_signature(self, mut file: &File) -> io::Result<()> {
        let content_length = file.metadata()?.len() - self.replaced_byte_count();
        let checksum = compute_checksum(file, content_length)?;
        file.write_all(&self.encode_footer(checksum))
    }

    /// Fails if `path` exists and is not an unmodified output of this format's command.
    fn check_replaceable(self, path: &Path) -> Result<()> {
        let is_own_output =
            || path.is_file() && File::open(path).and_then(|file| self.is_signed(file)).unwrap_or(false);
        ensure!(
            fs::symlink_metadata(path).is_err() || is_own_output(),
            "{}: it already exists and is not an unmodified output of `{}`; move it, or give another path",
            format_write_error(path),
            self.command_name()
        );
        Ok(())
    }
}

/// Returns the CRC-32 of the first `byte_count` bytes of `file`, and leaves its cursor after them.
fn compute_checksum(mut file: &File, byte_count: u64) -> io::Result<u32> {
    file.seek(SeekFrom::Start(0))?;
    let mut reader = BufReader::with_capacity(1 << 16, file.take(byte_count));
    let mut hasher = crc32fast::Hasher::new();
    while !reader.fill_buf()?.is_empty() {
        hasher.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hasher.finalize())
}

/// An output path that was writable and safe to replace when it was reserved.
pub(super) struct OutputFile {
    path: PathBuf,
    format: OutputFormat,
}

impl OutputFile {
    /// Fails if `path` cannot be written or holds another file. Call it before any long work.
    pub fn reserve(path: &Path, format: OutputFormat) -> Result<Self> {
        format.check_replaceable(path)?;
        AtomicFileWriter::new(path).with_context(|| format_write_error(path))?;
        Ok(Self { path: path.into(), format })
    }

    /// Calls `write_contents` with a temporary file, signs that, and renames it to the path.
    pub fn write<T>(&self, write_contents: impl FnOnce(&File) -> Result<T>) -> Result<T> {
        let describe_failure = || format_write_error(&self.path);
        let atomic_writer = AtomicFileWriter::new(&self.path).with_context(describe_failure)?;
        let result = write_contents(atomic_writer.file())?;
        self.format.append_signature(atomic_writer.file()).with_context(describe_failure)?;
        // Another program may have created the file since `reserve`.
        self.format.check_replaceable(&self.path)?;
        atomic_writer.commit().with_context(describe_failure)?;
        Ok(result)
    }

    /// Writes `bytes` as the file's contents.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.write(|mut file| file.write_all(bytes).with_context(|| format_write_error(&self.path)))
    }
}
