//! Seeded shapes, each as a native `Shape` and in every solid parry representation.

use std::{f32::consts::TAU, sync::Arc};

use bevy::math::{DVec2, Rect, UVec2, Vec2};
use parry2d::{
    math::{Pose, Vector},
    shape::{Compound, SharedShape, TriMesh},
};
use polygon_invaders::geometry::{Placement, Shape, TracedOutline};
use rand::RngExt;
use rand_pcg::Pcg32;

pub const PARRY_REPRESENTATIONS: [&str; 3] = ["parry-boxes", "parry-convex", "parry-trimesh"];

pub struct BenchmarkShape {
    pub native_shape: Arc<Shape>,
    /// In the order of `PARRY_REPRESENTATIONS`. A smooth polygon has no box decomposition.
    pub parry_shapes: [Option<SharedShape>; 3],
    pub size: Vec2,
    /// A bit for each solid pixel, from the top row down, if it is a sprite of at most 64 pixels across.
    pub row_bitmasks: Vec<u64>,
}

pub fn to_parry_vector(point: Vec2) -> Vector {
    Vector::new(point.x, point.y)
}

pub fn to_parry_pose(placement: &Placement) -> Pose {
    Pose::new(to_parry_vector(placement.position), placement.rotation.as_radians())
}

impl BenchmarkShape {
    /// Creates a single-box shot, which is parry's best case.
    pub fn create_shot() -> Self {
        Self {
            parry_shapes: PARRY_REPRESENTATIONS.map(|_| Some(SharedShape::cuboid(0.5, 2.0))),
            ..Self::from_pixels(UVec2::new(1, 4), |_, _| true)
        }
    }

    /// A symmetric body with limbs and holes.
    pub fn generate_enemy_sprite(width: u32, height: u32, rng: &mut Pcg32) -> Self {
        let size = UVec2::new(width, height);
        let feature_size = (width as f32).sqrt() * 0.6;
        let sinusoids: [_; 6] = std::array::from_fn(|_| {
            (Vec2::from_angle(rng.random_range(0.0..TAU)) * 2.5 / feature_size, rng.random_range(0.0..TAU))
        });
        Self::from_pixels(size, |x, y| {
            let position = UVec2::new(x, y).as_vec2() + 0.5 - size.as_vec2() / 2.0;
            let noise: f32 = sinusoids
                .iter()
                .map(|(wave_vector, phase)| (wave_vector.dot(position.with_x(position.x.abs())) + phase).sin())
                .sum();
            (position / size.as_vec2() * 2.0).length_squared() + noise * 0.27 < 0.85
        })
    }

    /// A smooth concave polygon.
    pub fn generate_concave_polygon(radius: f32, vertex_count: u32, rng: &mut Pcg32) -> Self {
        let (lobe_count, phase) = (rng.random_range(3..7) as f32, rng.random_range(0.0..TAU));
        let vertex = |angle: f32| Vec2::from_angle(angle) * radius * (0.7 + 0.3 * (lobe_count * angle + phase).sin());
        let ring: Vec<_> = (0..vertex_count).map(|index| vertex(TAU * index as f32 / vertex_count as f32)).collect();
        let [convex, mesh] = create_mesh_representations(
            TriMesh::from_polygon(ring.iter().copied().map(to_parry_vector).collect()).unwrap(),
        );
        let native_shape = Shape::new([ring.iter().map(|vertex| vertex.as_dvec2()).collect::<Vec<DVec2>>()]).unwrap();
        Self {
            native_shape: native_shape.into(),
            parry_shapes: [None, convex, mesh],
            size: Vec2::splat(2.0 * radius),
            row_bitmasks: Vec::new(),
        }
    }

    pub fn from_pixels(size: UVec2, is_solid: impl Fn(u32, u32) -> bool) -> Self {
        let pixels: Vec<Vec<bool>> = (0..size.y).map(|y| (0..size.x).map(|x| is_solid(x, y)).collect()).collect();
        let bitmask =
            |row: &Vec<bool>| row.iter().rev().fold(0, |bitmask, &is_solid| bitmask << 1 | u64::from(is_solid));
        let row_bitmasks = pixels.iter().filter(|_| size.x <= u64::BITS).map(bitmask).collect();
        let to_local = |vertex: Vec2| (vertex - size.as_vec2() / 2.0) * Vec2::new(1.0, -1.0);
        let rects: Vec<_> = merge_pixels_into_rects(pixels)
            .iter()
            .map(|rect| Rect::from_corners(to_local(rect.min), to_local(rect.max)))
            .collect();
        let to_cuboid = |rect: &Rect| {
            (
                Pose::new(to_parry_vector(rect.center()), 0.0),
                SharedShape::cuboid(rect.half_size().x, rect.half_size().y),
            )
        };
        let vertices = rects
            .iter()
            .flat_map(|rect| [rect.min, rect.min.with_x(rect.max.x), rect.max, rect.min.with_y(rect.max.y)]);
        let triangles = (0..rects.len() as u32)
            .flat_map(|index| [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|vertex| 4 * index + vertex)));
        let [convex, mesh] = create_mesh_representations(
            TriMesh::new(vertices.map(to_parry_vector).collect(), triangles.collect()).unwrap(),
        );
        Self {
            native_shape: TracedOutline::new(size, is_solid).to_shape().into(),
            parry_shapes: [Some(SharedShape::compound(rects.iter().map(to_cuboid).collect())), convex, mesh],
            size: size.as_vec2(),
            row_bitmasks,
        }
    }
}

fn create_mesh_representations(mesh: TriMesh) -> [Option<SharedShape>; 2] {
    [Compound::decompose_trimesh(&mesh).map(SharedShape::new), Some(SharedShape::new(mesh))]
}

/// Greedily covers the solid pixels with rectangles, by extending each horizontal run downward.
pub fn merge_pixels_into_rects(mut rows: Vec<Vec<bool>>) -> Vec<Rect> {
    let mut rects = Vec::new();
    for top in 0..rows.len() {
        while let Some(left) = rows[top].iter().position(|&is_solid| is_solid) {
            let run = left..left + rows[top][left..].iter().take_while(|&&is_solid| is_solid).count();
            let height = rows[top..].iter().take_while(|row| !row[run.clone()].contains(&false)).count();
            rows[top..top + height].iter_mut().for_each(|row| row[run.clone()].fill(false));
            rects.push(Rect::new(left as f32, top as f32, run.end as f32, (top + height) as f32));
        }
    }
    rects
}
