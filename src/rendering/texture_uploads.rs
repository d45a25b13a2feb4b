//! Writes images to regions of a texture. Modifying an `Image` asset would upload the entire texture again.

use std::sync::Arc;

use bevy::{
    prelude::*,
    render::{
        MainWorld, Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        render_resource::{Extent3d, Origin3d, TexelCopyBufferLayout, TexelCopyTextureInfo},
        renderer::RenderQueue,
        texture::GpuImage,
    },
};
use image::RgbaImage;

/// Pending uploads. In each frame, the main world's queue is drained into the render world's queue.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct TextureUploadQueue(Vec<TextureUpload>);

pub(super) struct TextureUpload {
    pub texture: Handle<Image>,
    /// The destination of the image's top left pixel in `texture`.
    pub top_left: UVec2,
    pub pixels: Arc<RgbaImage>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TextureUploadQueue>();
    app.sub_app_mut(RenderApp)
        .init_resource::<TextureUploadQueue>()
        .add_systems(ExtractSchedule, extract_uploads)
        .add_systems(Render, write_uploads.in_set(RenderSystems::PrepareResources));
}

fn extract_uploads(mut main_world: ResMut<MainWorld>, mut uploads: ResMut<TextureUploadQueue>) {
    uploads.append(&mut main_world.resource_mut::<TextureUploadQueue>());
}

/// Writes the queued uploads. An upload stays queued until its GPU texture exists.
fn write_uploads(
    mut uploads: ResMut<TextureUploadQueue>,
    textures: Res<RenderAssets<GpuImage>>,
    queue: Res<RenderQueue>,
) {
    uploads.retain(|TextureUpload { texture, top_left, pixels }| {
        let Some(texture) = textures.get(texture) else { return true };
        let (width, height) = pixels.dimensions();
        let origin = Origin3d { x: top_left.x, y: top_left.y, z: 0 };
        queue.write_texture(
            TexelCopyTextureInfo { origin, ..texture.texture.as_image_copy() },
            pixels,
            TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..default() },
            Extent3d { width, height, depth_or_array_layers: 1 },
        );
        false
    });
}
