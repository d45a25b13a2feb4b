//! Loads the sounds that a pack uses, and warns about unused ones.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;

use super::{
    file_hints::diagnose_file_extension,
    linker::{Linker, SuggestionCandidates},
    media_index::{MediaIndex, MediaIndexEntry, SourcePriority},
};
use crate::{
    pack::{
        diagnostics::{Span, format_truncated_list},
        limits::{MAX_MEDIA_FILE_BYTES, MAX_PACK_SOUND_BYTES, read_within_budget},
        media::background_and_sound::{SoundData, validate_sound},
        parser::id::{Catalog, Id, NamedKind},
        schema::asset_kinds::{SOUND_FILES, get_asset_name},
    },
    vfs::File,
};

/// Name prefixes of the built-in sounds that play only if a pack references them.
const EXPLICIT_ONLY_SOUND_PREFIXES: [&str; 8] =
    ["cannon", "enemy-shot-", "kill-", "laser", "march-", "music-", "saucer", "shoot-"];

pub(super) fn link_sounds(linker: &mut Linker) -> Catalog<SoundData> {
    let media_index = MediaIndex::from_files::<SoundData>(linker.pack_files, linker.built_in_files, |file| file);
    let built_in_names: BTreeSet<_> =
        linker.built_in_files.files.iter().filter_map(get_asset_name::<SoundData>).collect();
    let mut unused_sounds = Vec::new();
    for (normalized_name, media_entry) in
        media_index.iter().filter(|(_, media_entry)| media_entry.priority != SourcePriority::BuiltIn)
    {
        if built_in_names.contains(normalized_name) {
            if !EXPLICIT_ONLY_SOUND_PREFIXES.iter().any(|prefix| normalized_name.starts_with(prefix)) {
                Id::<SoundData>::register_reference(&mut linker.references, normalized_name, Span::default());
            }
        } else if !linker.references.is_referenced(SoundData::KIND_NAME, normalized_name) {
            unused_sounds.push(media_entry);
        }
    }
    // A file with two extensions gets a separate diagnostic.
    unused_sounds.retain(|media_entry| {
        !media_entry.resolve_origin().is_ok_and(|file| diagnose_file_extension(file, SOUND_FILES).is_some())
    });
    // Text after a parse error is not read, and may reference these sounds.
    if linker.diagnostics.error_count() == 0 {
        warn_about_unused_sounds(linker, &unused_sounds, &built_in_names);
    }
    linker.check_built_in_overrides::<SoundData>(|normalized_name| media_index.is_provided_by_pack(normalized_name));

    let candidates = SuggestionCandidates { names: media_index.iter_names().collect(), extra_help: None };
    let mut bytes_read = 0;
    linker.link_media(|linker, _, references| {
        linker.load_media::<SoundData, _, _>(&media_index, references, &candidates, |file, priority| match priority {
            SourcePriority::BuiltIn => Ok(SoundData(None)),
            _ => load_sound(file, &mut bytes_read),
        })
    })
}

fn load_sound(file: &File, bytes_read: &mut usize) -> Result<SoundData> {
    let mut bytes = read_within_budget(file, MAX_MEDIA_FILE_BYTES, bytes_read, MAX_PACK_SOUND_BYTES, "bytes of sound")?
        .into_owned();
    mask_wav_length_and_tags(&mut bytes);
    let bytes: Arc<[u8]> = bytes.into();
    validate_sound(bytes.clone())?;
    Ok(SoundData(Some(bytes)))
}

/// Sets a WAV's RIFF length to unknown, and renames its `LIST` chunks to `JUNK`, so that the decoder ignores both.
/// Many programs write them incorrectly, and other players tolerate that.
fn mask_wav_length_and_tags(bytes: &mut [u8]) {
    const CHUNK_HEADER_BYTES: usize = 8;
    let Some([b'R', b'I', b'F', b'F', length @ ..]) = bytes.first_chunk_mut::<CHUNK_HEADER_BYTES>() else { return };
    *length = u32::MAX.to_le_bytes();
    let mut chunk_offset = CHUNK_HEADER_BYTES + "WAVE".len();
    while let Some(chunk) = bytes.get_mut(chunk_offset..).and_then(<[u8]>::first_chunk_mut::<CHUNK_HEADER_BYTES>) {
        if chunk.starts_with(b"LIST") {
            chunk[..4].copy_from_slice(b"JUNK");
        }
        let [.., a, b, c, d] = *chunk;
        chunk_offset += CHUNK_HEADER_BYTES + (u32::from_le_bytes([a, b, c, d]) as usize).next_multiple_of(2);
    }
}

/// Adds one warning for all `unused_sounds`, since designers often copy entire sound libraries into a pack.
fn warn_about_unused_sounds(
    linker: &mut Linker,
    unused_sounds: &[&MediaIndexEntry<&File>],
    built_in_names: &BTreeSet<&str>,
) {
    let Some(first_sound) = unused_sounds.first() else { return };
    let span = linker.diagnostics.add_file(first_sound.path, None);
    if unused_sounds.len() == 1 {
        linker
            .diagnostics
            .add_warning(span, format!("unused sound `{}`", first_sound.name))
            .suggest_alternatives(&first_sound.name, built_in_names.iter().copied());
    } else {
        let names = format_truncated_list(unused_sounds.iter().map(|media_entry| media_entry.name.as_str()));
        let warning = linker.diagnostics.add_warning(span, format!("{} unused sounds: {names}", unused_sounds.len()));
        warning.add_help("a sound is used if a RON file references it, or if it replaces a built-in sound by name");
    }
}
