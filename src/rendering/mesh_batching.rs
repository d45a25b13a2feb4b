//! Converts the draw list to meshes: one for the opaque background, and one for the rest if it fits one atlas page.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{
    atlas::{Atlas, AtlasRegion},
    draw_list::{DrawLayer, DrawList, DrawQuad},
    material::{AtlasPageMaterial, BlendMode},
};

/// The UVs of a quad's vertices, with the origin at the upper left.
const QUAD_UVS: [Vec2; 4] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// Consecutive quads that share a material.
#[derive(Default)]
struct QuadBatch {
    material: Handle<AtlasPageMaterial>,
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colours: Vec<Vec4>,
}

/// Spawns a hidden mesh that keeps Bevy's mesh buffers allocated. Bevy frees a buffer when its last mesh is
/// replaced, and would otherwise reallocate the buffers in every frame.
pub(super) fn spawn_keep_alive_mesh(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let vertex_count = QUAD_UVS.len();
    let placeholder_batch = QuadBatch {
        positions: vec![Vec3::ZERO; vertex_count],
        uvs: vec![Vec2::ZERO; vertex_count],
        colours: vec![Vec4::ZERO; vertex_count],
        ..default()
    };
    commands.spawn((Mesh2d(meshes.add(placeholder_batch.into_mesh())), Visibility::Hidden));
}

pub(super) fn is_camera_active(camera: Single<&Camera>) -> bool {
    camera.is_active
}

/// Batches the finished quads, and assigns each batch to an entity in `entity_pool`, from back to front.
pub(super) fn update_batch_meshes(
    mut commands: Commands,
    draw_list: Res<DrawList>,
    mut atlas: Atlas,
    mut meshes: ResMut<Assets<Mesh>>,
    mut mesh_query: Query<(&Mesh2d, &mut MeshMaterial2d<AtlasPageMaterial>)>,
    mut entity_pool: Local<Vec<Entity>>,
) -> Result {
    let mut batches: Vec<QuadBatch> = Vec::new();
    for quad in draw_list.finished_quads() {
        let Some(region) = atlas.get_or_insert_image(&quad.texture) else { continue };
        // Only a background covers enough pixels to justify a separate opaque batch.
        let is_opaque_background =
            quad.layer == DrawLayer::Background && region.is_opaque && quad.tint.is_fully_opaque();
        let material =
            atlas.get_material(region, if is_opaque_background { BlendMode::Opaque } else { BlendMode::Alpha });
        let batch = match batches.last_mut() {
            Some(batch) if batch.material == *material => batch,
            _ => batches.push_mut(QuadBatch { material: material.clone(), ..default() }),
        };
        batch.push_quad(quad, region);
    }
    atlas.free_unused_regions();

    let retained_count = entity_pool.len().min(batches.len());
    for entity in entity_pool.drain(retained_count..) {
        commands.entity(entity).despawn();
    }
    for (index, batch) in batches.into_iter().enumerate() {
        let material = MeshMaterial2d(batch.material.clone());
        if let Some(&entity) = entity_pool.get(index) {
            let (mesh, mut old_material) = mesh_query.get_mut(entity)?;
            meshes.insert(mesh, batch.into_mesh())?;
            old_material.set_if_neq(material);
        } else {
            let mesh = Mesh2d(meshes.add(batch.into_mesh()));
            let transform = Transform::from_xyz(0.0, 0.0, index as f32 / 1024.0);
            entity_pool.push(commands.spawn((mesh, material, transform, NoFrustumCulling)).id());
        }
    }
    Ok(())
}

impl QuadBatch {
    fn push_quad(&mut self, quad: &DrawQuad, region: AtlasRegion) {
        let uv_rect = region.compute_uv_rect(quad.source_rect);
        self.positions.extend(QUAD_UVS.map(|uv| quad.uv_to_window(uv).extend(0.0)));
        self.uvs.extend(QUAD_UVS.map(|uv| uv_rect.min + uv * uv_rect.size()));
        self.colours.extend([quad.tint.to_linear().to_vec4(); QUAD_UVS.len()]);
    }

    fn into_mesh(self) -> Mesh {
        let base_vertices = (0..self.positions.len() as u32).step_by(QUAD_UVS.len());
        let indices = base_vertices
            .flat_map(|base_vertex| QUAD_INDICES.map(|vertex_offset| base_vertex + vertex_offset))
            .collect();
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colours)
            .with_inserted_indices(Indices::U32(indices))
    }
}
