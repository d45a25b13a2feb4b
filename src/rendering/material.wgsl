#import bevy_sprite::mesh2d_vertex_output::VertexOutput

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var page: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var page_sampler: sampler;

@fragment
fn fragment(vertex: VertexOutput) -> @location(0) vec4<f32> {
    return textureSample(page, page_sampler, vertex.uv) * vertex.color;
}
