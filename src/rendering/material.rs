//! The material of every quad. Without a GPU, Bevy's `ColorMaterial` takes twice as long per pixel.

use bevy::{
    asset::{load_internal_asset, uuid_handle},
    mesh::MeshVertexBufferLayoutRef,
    prelude::*,
    render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError},
    shader::ShaderRef,
    sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPlugin, Mesh2dRenderPlugin},
};

const SHADER_HANDLE: Handle<Shader> = uuid_handle!("6f1d0c52-93be-4a7e-8d35-2b7c4e90a1f6");

/// Samples an atlas page, and tints it with the mesh's vertex colours.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
#[bind_group_data(BlendMode)]
pub(super) struct AtlasPageMaterial {
    #[texture(0)]
    #[sampler(1)]
    pub texture: Handle<Image>,
    pub blend_mode: BlendMode,
}

/// Whether alpha blending is enabled. Without a GPU, blending is half the cost of a pixel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BlendMode {
    Alpha,
    Opaque,
}

impl From<&AtlasPageMaterial> for BlendMode {
    fn from(material: &AtlasPageMaterial) -> Self {
        material.blend_mode
    }
}

impl Material2d for AtlasPageMaterial {
    fn fragment_shader() -> ShaderRef {
        SHADER_HANDLE.into()
    }

    /// Returns `Blend` even for `BlendMode::Opaque`, so that all meshes are sorted from back to front.
    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if key.bind_group_data == BlendMode::Opaque {
            for target in pipeline.fragment.iter_mut().flat_map(|fragment| &mut fragment.targets).flatten() {
                target.blend = None;
            }
        }
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    load_internal_asset!(app, SHADER_HANDLE, "material.wgsl", Shader::from_wgsl);
    app.add_plugins((Mesh2dRenderPlugin, Material2dPlugin::<AtlasPageMaterial>::default()));
}
