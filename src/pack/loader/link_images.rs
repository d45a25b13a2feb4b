//! Loads the sprites and backgrounds that a pack references.

use std::collections::BTreeMap;

use anyhow::ensure;

use super::{
    linker::{Linker, SuggestionCandidates},
    media_index::MediaIndex,
    sprite_definition::apply_sprite_definition,
    sprite_sources::{DecodedImageCache, SpriteSource, index_sprites},
};
use crate::{
    pack::{
        diagnostics::Span,
        limits::MIN_BACKGROUND_SIDE,
        media::{
            ImageBudget,
            background_and_sound::BackgroundImage,
            decode::decode_image_file,
            raw_animation::RawAnimation,
            sprite::{Frame, SpriteStrip},
        },
        parser::{id::Catalog, inheritance::ParsedDefinitions, references::NameReference},
        schema::SpriteDefinition,
    },
    vfs::normalize_name,
};

/// Builds sprites from files and definitions, and reports failures.
struct SpriteLoader<'a> {
    sprite_index: &'a MediaIndex<'a, SpriteSource<'a>>,
    suggestions: SuggestionCandidates<'a>,
    image_cache: DecodedImageCache,
    budget: &'a mut ImageBudget,
}

impl SpriteLoader<'_> {
    fn load_from_file(&mut self, linker: &mut Linker, references: &[NameReference]) -> Option<SpriteStrip> {
        let Self { sprite_index, suggestions, image_cache, budget } = self;
        linker.load_media::<SpriteStrip, _, _>(sprite_index, references, suggestions, |sprite_source, _| {
            image_cache.load_animation(sprite_source, budget)?.trace_outlines(budget)
        })
    }

    /// Builds the sprite of `definition`. Errors are reported at `span`, the span of its name.
    fn build_from_definition(
        &mut self,
        linker: &mut Linker,
        definition: &SpriteDefinition,
        span: Span,
    ) -> Option<SpriteStrip> {
        let Self { sprite_index, suggestions, image_cache, budget } = self;
        let mut sources: Vec<Option<RawAnimation>> = Vec::new();
        for source in definition.from.iter() {
            let references = [NameReference { spelling: source.to_string(), span: source.span }];
            sources.push(linker.load_media::<SpriteStrip, _, _>(
                sprite_index,
                &references,
                suggestions,
                |sprite_source, _| image_cache.load_animation(sprite_source, budget),
            ));
        }
        let sources: Vec<RawAnimation> = sources.into_iter().collect::<Option<_>>()?;
        let sprite = apply_sprite_definition(definition, &sources, budget)
            .and_then(|animation| animation.trace_outlines(budget))
            .map(|mut sprite| {
                sprite.is_explicitly_opaque = definition.opaque;
                sprite
            });
        sprite.map_err(|error| linker.diagnostics.add_error(span, format!("cannot build this sprite: {error:#}"))).ok()
    }
}

pub(in crate::pack) fn link_sprites(
    linker: &mut Linker,
    definitions: ParsedDefinitions<SpriteDefinition>,
    budget: &mut ImageBudget,
) -> Catalog<SpriteStrip> {
    let (sprite_index, first_sheet_error) = index_sprites(linker.pack_files, linker.built_in_files);
    let definitions = linker.link_definitions(definitions);
    let from_field_help =
        first_sheet_error.clone().or(Some("`from` names a file; to inherit from a definition, use `like`".into()));
    let suggestions = SuggestionCandidates { names: sprite_index.iter_names().collect(), extra_help: from_field_help };
    let mut loader =
        SpriteLoader { sprite_index: &sprite_index, suggestions, image_cache: DecodedImageCache::default(), budget };

    // Keyed by normalized name. The sprite is `None` if its definition has an error.
    let mut defined_sprites = BTreeMap::new();
    // A name that is referenced by `like` but never defined has the default span.
    for ((name, definition), &span) in
        definitions.entries.iter().zip(&definitions.definition_spans).filter(|(_, span)| **span != Span::default())
    {
        let sprite = definition.as_ref().and_then(|definition| loader.build_from_definition(linker, definition, span));
        if let Some((first_span, _)) = defined_sprites.insert(normalize_name(name), (span, sprite)) {
            linker.report_duplicate_definition::<SpriteStrip>(first_span, span);
        }
    }
    linker.check_built_in_overrides::<SpriteStrip>(|normalized_name| {
        defined_sprites.contains_key(normalized_name) || sprite_index.is_provided_by_pack(normalized_name)
    });

    loader.suggestions.extra_help = first_sheet_error;
    loader.suggestions.names.extend(definitions.iter().map(|(id, _)| definitions.get_name(id)));
    linker.link_media(|linker, normalized_name, references| match defined_sprites.remove(normalized_name) {
        Some((_, sprite)) => sprite,
        None if normalized_name == SpriteStrip::BLANK_NAME => {
            Some(SpriteStrip::new(vec![Frame::get_blank().clone()], None))
        }
        None if sprite_index.get(normalized_name).is_none() && linker.may_be_defined(&references[0].spelling) => None,
        None => loader.load_from_file(linker, references),
    })
}

pub(in crate::pack) fn link_backgrounds(linker: &mut Linker, budget: &mut ImageBudget) -> Catalog<BackgroundImage> {
    let background_index =
        MediaIndex::from_files::<BackgroundImage>(linker.pack_files, linker.built_in_files, |file| file);
    linker.check_built_in_overrides::<BackgroundImage>(|normalized_name| {
        background_index.is_provided_by_pack(normalized_name)
    });
    let suggestions = SuggestionCandidates { names: background_index.iter_names().collect(), extra_help: None };
    linker.link_media(|linker, _, references| {
        linker.load_media::<BackgroundImage, _, _>(&background_index, references, &suggestions, |file, _| {
            let animation = decode_image_file(file, budget)?;
            let first_frame = &animation.frames()[0];
            ensure!(
                first_frame.size().min_element() >= MIN_BACKGROUND_SIDE,
                "a background must be at least {MIN_BACKGROUND_SIDE}×{MIN_BACKGROUND_SIDE} pixels"
            );
            Ok(BackgroundImage(first_frame.pixels.clone()))
        })
    })
}
