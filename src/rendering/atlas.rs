//! Packs the visible images into one texture, so that any combination of them takes one draw call.

use std::{mem::take, sync::Arc};

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use guillotiere::{Allocation, AtlasAllocator, Size};
use image::RgbaImage;

use super::{
    draw_list::TextureSource,
    material::{AtlasPageMaterial, BlendMode},
    texture_uploads::{TextureUpload, TextureUploadQueue},
};
use crate::pack::{MAX_FRAME_SIDE, MAX_IMAGE_SIDE};

/// Page sizes in pixels. The first page is enough for most games. Any valid image fits on a later page.
const FIRST_PAGE_SIZE: u32 = 1024;
const PAGE_SIZE: u32 = MAX_IMAGE_SIDE;
/// The inset of UV rectangles, which stops rounding errors from sampling the adjacent image.
const UV_INSET_PIXELS: f32 = 1.0 / 128.0;

/// The texture atlas of the images used in this frame and the previous one. Adds a page when all are full.
#[derive(SystemParam)]
pub(super) struct Atlas<'w, 's> {
    pages: Local<'s, Vec<AtlasPage>>,
    /// The entries, keyed by the address of their `RgbaImage`.
    entries: Local<'s, HashMap<usize, AtlasEntry>>,
    images: ResMut<'w, Assets<Image>>,
    materials: ResMut<'w, Assets<AtlasPageMaterial>>,
    uploads: ResMut<'w, TextureUploadQueue>,
}

struct AtlasPage {
    allocator: AtlasAllocator,
    texture: Handle<Image>,
    /// The materials, indexed by [`BlendMode`].
    materials: [Handle<AtlasPageMaterial>; 2],
}

struct AtlasEntry {
    /// Keeps the image allocated, so that its address cannot be reused as another image's key.
    _pixels: Arc<RgbaImage>,
    region: AtlasRegion,
    is_used: bool,
}

/// The location of an image in the atlas.
#[derive(Clone, Copy)]
pub(super) struct AtlasRegion {
    page_index: usize,
    allocation: Allocation,
    size: Vec2,
    /// Whether every pixel of the image is fully opaque.
    pub is_opaque: bool,
}

impl Atlas<'_, '_> {
    /// Returns the image's region, inserting it if needed. Returns `None` if it is empty or larger than a page.
    pub fn get_or_insert_image(&mut self, texture_source: &TextureSource) -> Option<AtlasRegion> {
        let pixels = texture_source.pixels();
        let address = Arc::as_ptr(pixels).addr();
        if let Some(entry) = self.entries.get_mut(&address) {
            entry.is_used = true;
            return Some(entry.region);
        }
        let region = self.allocate_region(pixels)?;
        let texture = self.pages[region.page_index].texture.clone();
        self.uploads.push(TextureUpload { texture, top_left: region.top_left(), pixels: pixels.clone() });
        self.entries.insert(address, AtlasEntry { _pixels: pixels.clone(), region, is_used: true });
        Some(region)
    }

    /// Returns the material that samples the page of `region`.
    pub fn get_material(&self, region: AtlasRegion, blend_mode: BlendMode) -> &Handle<AtlasPageMaterial> {
        &self.pages[region.page_index].materials[blend_mode as usize]
    }

    /// Frees the regions of images that have not been requested since the previous call.
    pub fn free_unused_regions(&mut self) {
        for (_, entry) in self.entries.extract_if(|_, entry| !take(&mut entry.is_used)) {
            self.pages[entry.region.page_index].allocator.deallocate(entry.region.allocation.id);
        }
        let last_used_index = self.pages.iter().rposition(|page| !page.allocator.is_empty());
        // Keep one empty page, or a frequently changing image could add and drop a page on each change.
        self.pages.truncate(last_used_index.unwrap_or(0) + 2);
    }

    fn allocate_region(&mut self, pixels: &RgbaImage) -> Option<AtlasRegion> {
        let size = UVec2::from(pixels.dimensions());
        if size.min_element() == 0 || size.max_element() > PAGE_SIZE {
            return None;
        }
        let is_opaque = pixels.pixels().all(|pixel| pixel[3] == u8::MAX);
        let requested_size = Size::new(size.x as i32, size.y as i32);
        // A large background on page 0 would spread the sprites over two pages, and each page switch is a draw call.
        let first_page_index = usize::from(size.max_element() > MAX_FRAME_SIDE);
        (first_page_index..).find_map(|page_index| {
            while page_index >= self.pages.len() {
                self.add_page();
            }
            let allocation = self.pages[page_index].allocator.allocate(requested_size)?;
            Some(AtlasRegion { page_index, allocation, size: size.as_vec2(), is_opaque })
        })
    }

    fn add_page(&mut self) {
        let page_size = get_page_size(self.pages.len());
        let size = Extent3d { width: page_size, height: page_size, depth_or_array_layers: 1 };
        let format = TextureFormat::Rgba8UnormSrgb;
        let texture =
            self.images.add(Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD));
        let create_material = |blend_mode| AtlasPageMaterial { texture: texture.clone(), blend_mode };
        let materials =
            [BlendMode::Alpha, BlendMode::Opaque].map(|blend_mode| self.materials.add(create_material(blend_mode)));
        self.pages.push(AtlasPage {
            allocator: AtlasAllocator::new(Size::splat(page_size as i32)),
            texture,
            materials,
        });
    }
}

impl AtlasRegion {
    /// Returns the page UVs of `source_rect`, or of the entire image for `None`.
    pub fn compute_uv_rect(self, source_rect: Option<Rect>) -> Rect {
        let source_rect = source_rect.unwrap_or(Rect { min: Vec2::ZERO, max: self.size });
        let top_left = self.top_left().as_vec2();
        let min = top_left + source_rect.min + UV_INSET_PIXELS;
        let max = top_left + source_rect.max.min(self.size) - UV_INSET_PIXELS;
        let page_size = get_page_size(self.page_index) as f32;
        Rect { min: min / page_size, max: max / page_size }
    }

    fn top_left(self) -> UVec2 {
        self.allocation.rectangle.min.to_u32().to_array().into()
    }
}

fn get_page_size(page_index: usize) -> u32 {
    if page_index == 0 { FIRST_PAGE_SIZE } else { PAGE_SIZE }
}
