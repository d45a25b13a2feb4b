//! The backgrounds and sounds of a loaded pack.

use std::{io::Cursor, sync::Arc};

use anyhow::{Context, Result, ensure};
use image::RgbaImage;

use crate::panics::catch_panic;

/// The image of a background layer.
#[derive(Debug)]
pub struct BackgroundImage(pub Arc<RgbaImage>);

/// The encoded bytes of a sound file in the pack, or `None` for a built-in sound.
#[derive(Debug)]
pub struct SoundData(pub Option<Arc<[u8]>>);

/// Returns an error unless `bytes` decode to at least one audio sample.
pub fn validate_sound(bytes: Arc<[u8]>) -> Result<()> {
    let has_zero_sample_rate = hound::WavReader::new(&*bytes).is_ok_and(|wav| wav.spec().sample_rate == 0);
    ensure!(!has_zero_sample_rate, "its sample rate is zero");
    let error_message = match bytes.get(8..12) {
        Some(b"WAVE") => "this WAV is damaged, or its encoding is unsupported: save it as 16-bit PCM",
        _ => "it is not a WAV, Ogg Vorbis, FLAC or MP3 sound",
    };
    // The decoders panic on some malformed headers.
    let first_sample = catch_panic(|| rodio::Decoder::new(Cursor::new(bytes)).map(|mut samples| samples.next()));
    let first_sample = first_sample.ok().and_then(Result::ok).context(error_message)?;
    ensure!(first_sample.is_some(), "it contains no decodable audio samples");
    Ok(())
}
