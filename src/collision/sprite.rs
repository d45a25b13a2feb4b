//! Traces colliders from sprites, as they are drawn.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld},
    math::{DMat2, DVec2},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    sprite::Anchor,
};

use super::collider::PolygonCollider;
use crate::geometry::{Shape, TracedOutline};

/// The longest side of a frame that is traced, in pixels.
const MAX_FRAME_SIDE: u32 = 8192;
/// Past this many shapes for one image, those that no collider uses are dropped. It bounds an animated `rect` or anchor.
const MAX_CACHED_SHAPES: usize = 4096;

/// Keeps the entity's [`PolygonCollider`] equal to the pixels of its [`Sprite`] that are at least half opaque.
///
/// It follows the atlas frame, `rect`, the flips, `custom_size` and the [`Anchor`]. The collider is empty until the
/// image has loaded.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
#[reflect(Component, Default, Debug, Clone)]
#[require(Sprite, PolygonCollider, SpriteScale)]
#[component(on_remove = clear_collider)]
pub struct SpriteCollider;

/// Required components outlive [`SpriteCollider`], and would keep hitting with its last shape.
fn clear_collider(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut collider) = world.get_mut::<PolygonCollider>(context.entity) {
        *collider = PolygonCollider::default();
    }
    if let Some(mut scale) = world.get_mut::<SpriteScale>(context.entity) {
        *scale = SpriteScale::default();
    }
}

/// World units per pixel of the frame, before the entity's [`Transform`]: the effect of `custom_size`.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct SpriteScale(pub Vec2);

impl Default for SpriteScale {
    fn default() -> Self {
        Self(Vec2::ONE)
    }
}

/// All that determines a shape, besides its image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShapeKey {
    frame: IRect,
    flip: BVec2,
    /// The bits of the anchor's coordinates, because `f32` is not `Hash`.
    anchor_bits: [u32; 2],
}

/// The shapes of each image that a [`SpriteCollider`] has asked for.
#[derive(Resource, Default)]
pub(super) struct SpriteShapeCache {
    shapes: HashMap<AssetId<Image>, HashMap<ShapeKey, PolygonCollider>>,
    /// The images that have had their one warning.
    unreadable_images: HashSet<AssetId<Image>>,
}

/// Drops the shapes of images that have changed, and marks the colliders that need an update.
pub(super) fn invalidate_changed_assets(
    mut image_events: Option<MessageReader<AssetEvent<Image>>>,
    layout_events: Option<MessageReader<AssetEvent<TextureAtlasLayout>>>,
    mut cache: ResMut<SpriteShapeCache>,
    mut markers: Query<&mut SpriteCollider, Allow<Disabled>>,
) {
    let mut has_changes = layout_events.is_some_and(|mut events| events.read().count() > 0);
    for event in image_events.iter_mut().flat_map(MessageReader::read) {
        match event {
            AssetEvent::Modified { id } | AssetEvent::Removed { id } => {
                has_changes |= cache.shapes.remove(id).is_some()
            }
            AssetEvent::Added { id } => has_changes |= cache.shapes.contains_key(id),
            AssetEvent::Unused { .. } | AssetEvent::LoadedWithDependencies { .. } => {}
        }
    }
    if has_changes {
        markers.iter_mut().for_each(|mut marker| marker.set_changed());
    }
}

pub(super) fn update_sprite_shapes(
    mut sprites: Query<
        (&Sprite, &Anchor, &mut PolygonCollider, &mut SpriteScale),
        (With<SpriteCollider>, Allow<Disabled>, Or<(Changed<Sprite>, Changed<Anchor>, Changed<SpriteCollider>)>),
    >,
    images: If<Res<Assets<Image>>>,
    layouts: Option<Res<Assets<TextureAtlasLayout>>>,
    mut cache: ResMut<SpriteShapeCache>,
) {
    sprites.iter_mut().for_each(|(sprite, anchor, mut collider, mut scale)| {
        let id = sprite.image.id();
        let Some(image) = images.get(id) else {
            // The entry makes `invalidate_changed_assets` notice when the image arrives.
            cache.shapes.entry(id).or_default();
            *collider = PolygonCollider::default();
            return;
        };
        if !matches!(sprite.image_mode, SpriteImageMode::Auto) {
            warn_once!("`SpriteCollider` ignores `Sprite::image_mode`, and stretches the frame to `custom_size`");
        }
        let rect = find_source_rect(sprite, image, layouts.as_deref());
        let key = ShapeKey {
            frame: IRect::from_corners(rect.min.round().as_ivec2(), rect.max.round().as_ivec2()),
            flip: BVec2::new(sprite.flip_x, sprite.flip_y),
            anchor_bits: anchor.to_array().map(f32::to_bits),
        };
        *collider = cache.get_or_create_shape(&sprite.image, image, key);
        scale.0 = sprite.custom_size.unwrap_or(rect.size()) / (key.frame.max.as_vec2() - key.frame.min.as_vec2());
    });
}

/// Returns the part of `image` that is drawn, in pixels from its top left. `Sprite::rect` is relative to the atlas frame.
fn find_source_rect(sprite: &Sprite, image: &Image, layouts: Option<&Assets<TextureAtlasLayout>>) -> Rect {
    let atlas_rect = sprite.texture_atlas.as_ref().and_then(|atlas| atlas.texture_rect(layouts?));
    let frame = atlas_rect.map_or(Rect::from_corners(Vec2::ZERO, image.size_f32()), |rect| rect.as_rect());
    sprite.rect.map_or(frame, |rect| Rect { min: rect.min + frame.min, max: rect.max + frame.min })
}

impl SpriteShapeCache {
    fn get_or_create_shape(&mut self, handle: &Handle<Image>, image: &Image, key: ShapeKey) -> PolygonCollider {
        let shapes = self.shapes.entry(handle.id()).or_default();
        if let Some(collider) = shapes.get(&key) {
            return collider.clone();
        }
        if shapes.len() >= MAX_CACHED_SHAPES {
            shapes.retain(|_, collider| Arc::strong_count(&collider.0) > 1);
        }
        let traced_key = ShapeKey { frame: key.frame, flip: BVec2::FALSE, anchor_bits: [0; 2] };
        let traced = shapes.entry(traced_key).or_insert_with(|| {
            trace_frame(image, key.frame).map(PolygonCollider::from).unwrap_or_else(|cause| {
                if self.unreadable_images.insert(handle.id()) {
                    let name = handle.path().map_or_else(|| handle.id().to_string(), ToString::to_string);
                    warn!("`SpriteCollider` cannot trace the image {name}, so it hits nothing: {cause}");
                }
                PolygonCollider::default()
            })
        });
        if key == traced_key {
            return traced.clone();
        }
        let flip_matrix = DMat2::from_diagonal(DVec2::select(key.flip, DVec2::NEG_ONE, DVec2::ONE));
        let anchor = Vec2::from_array(key.anchor_bits.map(f32::from_bits)).as_dvec2();
        let offset = -anchor * (key.frame.max.as_dvec2() - key.frame.min.as_dvec2());
        let collider = PolygonCollider::from(traced.transformed(flip_matrix, offset));
        shapes.entry(key).or_insert(collider).clone()
    }
}

/// Returns the shape of `frame`, centred on the origin, or else why `image` cannot be read.
fn trace_frame(image: &Image, frame: IRect) -> Result<Shape, String> {
    let size = (frame.max.as_dvec2() - frame.min.as_dvec2()).as_uvec2();
    if size.max_element() > MAX_FRAME_SIDE {
        return Err(format!("the frame is {}×{} pixels, and the limit is {MAX_FRAME_SIDE} on a side", size.x, size.y));
    }
    // The renderer takes the pixels of such an image at some later frame, so tracing it would work only at first.
    if image.data.is_none() || !image.asset_usage.contains(RenderAssetUsages::MAIN_WORLD) {
        return Err("its pixels are only on the GPU; load it with `RenderAssetUsages::MAIN_WORLD` too".into());
    }
    image.get_color_at(0, 0).map_err(|error| format!("{error}; use an uncompressed 2D image"))?;
    let is_solid = |x: u32, y: u32| {
        // The default sampler clamps to the edge.
        let pixel =
            (frame.min + UVec2::new(x, y).as_ivec2()).clamp(IVec2::ZERO, image.size().as_ivec2() - 1).as_uvec2();
        image.get_color_at(pixel.x, pixel.y).is_ok_and(|colour| colour.alpha() >= 0.5)
    };
    Ok(TracedOutline::new(size, is_solid).to_shape())
}
