//! Indexes and loads sprites from images, strips, animations and sprite sheets.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use bevy::math::UVec2;

use super::{
    locate::list_directory,
    media_index::{MediaIndex, SourcePriority},
};
use crate::{
    pack::{
        diagnostics::format_truncated_list,
        media::{
            ImageBudget,
            decode::decode_image_file,
            image_transform::{compute_grid_cells, crop_image},
            raw_animation::RawAnimation,
            sprite::SpriteStrip,
            sprite_sheet::{SheetRegion, SpriteSheet},
        },
        schema::asset_kinds::{SPRITE_FILES, SPRITE_SHEET_FILES},
    },
    vfs::{File, FileTree, normalize_name},
};

/// The location of a sprite's frames.
pub(super) struct SpriteSource<'a> {
    image_file: &'a File,
    /// The sprite's regions in a sheet. `None` if the entire file is the sprite.
    regions: Option<Vec<SheetRegion>>,
}

/// Indexes the pack's sprites and the built-in ones. Also returns the error of the first sheet that failed to load.
pub(super) fn index_sprites<'a>(
    pack_files: &'a FileTree,
    built_in_files: &'a FileTree,
) -> (MediaIndex<'a, SpriteSource<'a>>, Option<String>) {
    let mut index = MediaIndex::from_files::<SpriteStrip>(pack_files, built_in_files, |image_file| SpriteSource {
        image_file,
        regions: None,
    });
    let mut first_sheet_error = None;
    let mut bytes_read = 0;
    for file in pack_files.files.iter().filter(|file| SPRITE_SHEET_FILES.match_stem(file).is_some()) {
        if let Err(error) = index_sprite_sheet(&mut index, file, pack_files, &mut bytes_read) {
            first_sheet_error.get_or_insert(format!("cannot load sprite sheet {}: {error:#}", file.name));
        }
    }
    (index, first_sheet_error)
}

fn index_sprite_sheet<'a>(
    index: &mut MediaIndex<'a, SpriteSource<'a>>,
    file: &'a File,
    pack_files: &'a FileTree,
    bytes_read: &mut usize,
) -> Result<()> {
    let sheet = SpriteSheet::from_file(file, bytes_read)?;
    let find_sibling = |name: &str| {
        let directory = file.normalized_name.rsplit_once('/').map_or("", |(directory, _)| directory);
        pack_files.get_file(&format!("{directory}/{}", normalize_name(name)))
    };
    let candidate_names = list_image_name_candidates(&sheet, &file.path);
    let image_file = candidate_names
        .iter()
        .find_map(|name| find_sibling(name))
        .with_context(|| format_missing_image_error(&candidate_names))?;
    // Prefix each sprite's name with the sheet's subdirectory, as for an image file.
    let stem = SPRITE_SHEET_FILES.match_stem(file).unwrap_or_default();
    let directory = &stem[..stem.rfind('/').map_or(0, |slash_index| slash_index + 1)];
    let is_animation = sheet.is_animation();
    for region in &sheet.regions {
        let sprite_source = SpriteSource { image_file, regions: Some(vec![region.clone()]) };
        let name = format!("{directory}{}", get_sprite_name(region));
        let has_sheet_name = normalize_name(&name) == normalize_name(stem) && !is_animation;
        index.insert(
            &name,
            if has_sheet_name { SourcePriority::SpriteSheet } else { SourcePriority::SheetFrame },
            &file.path,
            sprite_source,
        );
    }
    if is_animation {
        index.insert(
            stem,
            SourcePriority::SpriteSheet,
            &file.path,
            SpriteSource { image_file, regions: Some(sheet.regions) },
        );
    }
    Ok(())
}

/// Returns the possible file names of a sheet's image. The sheet's own stem is first, as designers rename both files.
fn list_image_name_candidates(sheet: &SpriteSheet, path: &Path) -> Vec<String> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let declared_name = sheet.image_file_name.as_ref().and_then(|path| path.rsplit(['/', '\\']).next());
    [format!("{stem}.png")].into_iter().chain(declared_name.map(String::from)).collect()
}

fn format_missing_image_error(candidate_names: &[String]) -> String {
    format!("the sheet's image {} is not in the same directory", candidate_names[0])
}

fn get_sprite_name(region: &SheetRegion) -> &str {
    let has_image_extension =
        |&(_, extension): &(&str, &str)| SPRITE_FILES.extensions.contains(&normalize_name(extension).as_str());
    region.name.rsplit_once('.').filter(has_image_extension).map_or(&region.name, |(stem, _)| stem)
}

/// Caches decoded images by path and column count, so that a file with many sprites is decoded once.
#[derive(Default)]
pub(super) struct DecodedImageCache(HashMap<(PathBuf, u32), Result<RawAnimation, String>>);

impl DecodedImageCache {
    pub fn load_animation(&mut self, sprite_source: &SpriteSource, budget: &mut ImageBudget) -> Result<RawAnimation> {
        let file = sprite_source.image_file;
        let Some(regions) = &sprite_source.regions else {
            return self.get_or_decode_file(file, SpriteStrip::parse_name_and_frame_count(file.stem()).1, budget);
        };
        let sheet_image = self.get_or_decode_file(file, 1, budget).with_context(|| file.name.clone())?;
        let mut animation = RawAnimation::default();
        for region in regions {
            let pixels = region.extract_image(&sheet_image.frames()[0].pixels, budget);
            animation.push_frame(pixels.with_context(|| format!("frame `{}`", region.name))?, region.duration_ms)?;
        }
        Ok(animation)
    }

    fn get_or_decode_file(&mut self, file: &File, column_count: u32, budget: &mut ImageBudget) -> Result<RawAnimation> {
        let mut decode_and_split =
            || decode_image_file(file, budget).and_then(|strip| split_strip(strip, column_count));
        let entry = self.0.entry((file.path.clone(), column_count));
        let animation = entry.or_insert_with(|| decode_and_split().map_err(|error| format!("{error:#}")));
        animation.clone().map_err(|cause| anyhow!(cause))
    }
}

fn split_strip(strip: RawAnimation, column_count: u32) -> Result<RawAnimation> {
    if column_count == 1 {
        return Ok(strip);
    }
    let mut animation = RawAnimation::default();
    for raw_frame in strip.frames() {
        for cell in compute_grid_cells(raw_frame.size(), UVec2::new(column_count, 1))? {
            animation.push_frame(crop_image(&raw_frame.pixels, cell)?, None)?;
        }
    }
    Ok(animation)
}

/// Loads a sprite from `path`, which need not be in a pack. `name` selects a frame of a sprite sheet.
pub fn load_standalone_sprite(path: &Path, name: Option<&str>) -> Result<SpriteStrip> {
    let mut budget = ImageBudget::default();
    let file = File::from_disk_path(path);
    let (image_file, regions) = if SPRITE_SHEET_FILES.extensions.contains(&file.extension()) {
        let sheet = SpriteSheet::from_file(&file, &mut 0)?;
        let candidate_names = list_image_name_candidates(&sheet, path);
        let image_file = candidate_names.iter().find_map(|name| find_sibling_file(path, name));
        (
            File::from_disk_path(&image_file.with_context(|| format_missing_image_error(&candidate_names))?),
            Some(select_regions_by_name(sheet, name)?),
        )
    } else if name.is_some() {
        let find_sibling = |extension| find_sibling_file(path, &format!("{}.{extension}", file.stem()));
        let sheet = SPRITE_SHEET_FILES
            .extensions
            .iter()
            .find_map(find_sibling)
            .context("a frame name requires an .xml or .json sprite sheet next to the image")?;
        return load_standalone_sprite(&sheet, name);
    } else {
        (file, None)
    };
    DecodedImageCache::default()
        .load_animation(&SpriteSource { image_file: &image_file, regions }, &mut budget)?
        .trace_outlines(&mut budget)
}

/// Finds the file called `name` in the directory of `path`, ignoring letter case as a pack does.
fn find_sibling_file(path: &Path, name: &str) -> Option<PathBuf> {
    list_directory(&path.with_file_name("."))
        .find(|other| File::from_disk_path(other).normalized_name == normalize_name(name))
}

fn select_regions_by_name(sheet: SpriteSheet, name: Option<&str>) -> Result<Vec<SheetRegion>> {
    let frame_names = format_truncated_list(sheet.regions.iter().map(get_sprite_name));
    let Some(name) = name else {
        if sheet.is_animation() || sheet.regions.len() == 1 {
            return Ok(sheet.regions);
        }
        bail!("a frame name is required; the sprite sheet has: {frame_names}");
    };
    let matches_name = |region: &SheetRegion| {
        [&region.name, get_sprite_name(region)].map(normalize_name).contains(&normalize_name(name))
    };
    let region = sheet.regions.into_iter().find(matches_name);
    Ok(vec![region.with_context(|| format!("unknown frame `{name}`; the sprite sheet has: {frame_names}"))?])
}
