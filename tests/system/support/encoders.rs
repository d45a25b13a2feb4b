//! Encodes GIF, Aseprite and zip files as external tools write them.

use std::io::{Cursor, Write};

use image::{Delay, Frame, RgbaImage, codecs::gif::GifEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

/// Encodes a GIF from pairs of image and duration in milliseconds.
pub fn encode_gif(frames: &[(RgbaImage, u32)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let create_frame = |(image, duration_ms): &(RgbaImage, u32)| {
        Frame::from_parts(image.clone(), 0, 0, Delay::from_numer_denom_ms(*duration_ms, 1))
    };
    GifEncoder::new(&mut bytes).encode_frames(frames.iter().map(create_frame)).unwrap();
    bytes
}

/// An Aseprite layer with a cel for each frame, or a group layer if `cels` is empty.
#[derive(Default)]
pub struct AsepriteLayer {
    pub is_hidden: bool,
    pub is_reference: bool,
    /// The number of groups that contain the layer.
    pub nesting_depth: u16,
    /// The image and opacity for each frame.
    pub cels: Vec<(RgbaImage, u8)>,
}

pub fn encode_aseprite((width, height): (u16, u16), frame_durations_ms: &[u16], layers: &[AsepriteLayer]) -> Vec<u8> {
    let words = |words: &[u16]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let prefix_with_length = |payload: Vec<u8>| [(payload.len() as u32 + 4).to_le_bytes().into(), payload].concat();
    let mut file_bytes = words(&[0xa5e0, frame_durations_ms.len() as u16, width, height, 32, 1]);
    file_bytes.resize(124, 0);
    for (frame_index, &duration_ms) in frame_durations_ms.iter().enumerate() {
        let mut chunks = Vec::new();
        for layer in layers.iter().filter(|_| frame_index == 0) {
            let flags = u16::from(!layer.is_hidden) + 64 * u16::from(layer.is_reference);
            chunks.push(prefix_with_length(words(&[
                0x2004,
                flags,
                layer.cels.is_empty().into(),
                layer.nesting_depth,
                0,
                0,
                0,
                255,
                0,
                0,
            ])));
        }
        for (layer_index, layer) in layers.iter().enumerate() {
            let Some((image, opacity)) = layer.cels.get(frame_index) else { continue };
            let size = words(&[image.width() as u16, image.height() as u16]);
            let chunk_header = words(&[0x2005, layer_index as u16, 0, 0]);
            chunks.push(prefix_with_length([chunk_header, vec![*opacity], vec![0; 9], size, image.to_vec()].concat()));
        }
        file_bytes.extend(prefix_with_length(
            [words(&[0xf1fa, chunks.len() as u16, duration_ms, 0, 0, 0]), chunks.concat()].concat(),
        ));
    }
    prefix_with_length(file_bytes)
}

/// Encodes a zip from pairs of entry name and contents. Names are not normalized.
pub fn encode_zip(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, SimpleFileOptions::default()).unwrap();
        writer.write_all(&bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
