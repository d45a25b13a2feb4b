//! Times single stationary pairs whose bounding boxes overlap.

use std::f32::consts::TAU;

use bevy::math::{DVec2, Rot2, Vec2};
use criterion::{BenchmarkGroup, Criterion, measurement::WallTime};
use parry2d::query::intersection_test;
use polygon_invaders::geometry::{LineSegment, Placement, contact};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::shapes::{BenchmarkShape, PARRY_REPRESENTATIONS, to_parry_pose};

/// Large enough that the branch predictor cannot memorise the inputs.
const INPUT_COUNT: usize = 16_384;
const SHAPE_VARIANT_COUNT: usize = 8;

type ShapePair<'a> = [(&'a BenchmarkShape, Placement); 2];
type ShapeGenerator = fn(&mut Pcg32) -> BenchmarkShape;

pub fn bench_pairs(criterion: &mut Criterion) {
    let (generate_shot, generate_small): (ShapeGenerator, ShapeGenerator) =
        (|_| BenchmarkShape::create_shot(), |rng| BenchmarkShape::generate_enemy_sprite(12, 8, rng));
    let generate_large: ShapeGenerator = |rng| BenchmarkShape::generate_enemy_sprite(64, 48, rng);
    let cases: [(&str, ShapeGenerator, ShapeGenerator); 5] = [
        ("shot-12x8", generate_shot, generate_small),
        ("shot-64x48", generate_shot, generate_large),
        ("12x8-12x8", generate_small, generate_small),
        ("24x24-64x48", |rng| BenchmarkShape::generate_enemy_sprite(24, 24, rng), generate_large),
        (
            "smooth",
            |rng| BenchmarkShape::generate_concave_polygon(12.0, 32, rng),
            |rng| BenchmarkShape::generate_concave_polygon(30.0, 64, rng),
        ),
    ];
    let rng = &mut Pcg32::seed_from_u64(3);
    for (name, generate_first, generate_second) in cases {
        let shapes =
            [generate_first, generate_second].map(|generate| [(); SHAPE_VARIANT_COUNT].map(|()| generate(rng)));
        for (orientation_label, is_rotated) in [("upright", false), ("turned", true)] {
            let pairs =
                std::iter::repeat_with(|| shapes.each_ref().map(|shapes| sample_placed_shape(shapes, is_rotated, rng)));
            let bounds_overlap = |[a, b]: &ShapePair| {
                a.0.native_shape.compute_swept_bounds(&a.1).overlaps(b.0.native_shape.compute_swept_bounds(&b.1))
            };
            let pairs: Vec<_> = pairs.filter(bounds_overlap).take(INPUT_COUNT).collect();
            compare_overlap_tests(
                &mut criterion.benchmark_group(format!("pair/{name}-{orientation_label}")),
                &pairs,
                is_rotated,
            );
        }
    }
}

fn sample_placed_shape<'a>(
    shapes: &'a [BenchmarkShape],
    is_rotated: bool,
    rng: &mut Pcg32,
) -> (&'a BenchmarkShape, Placement) {
    let shape = &shapes[rng.random_range(0..shapes.len())];
    let position = Vec2::new(rng.random_range(0.0..160.0), rng.random_range(0.0..160.0));
    let rotation = if is_rotated { Rot2::radians(rng.random_range(0.0..TAU)) } else { Rot2::IDENTITY };
    (shape, Placement { rotation, ..Placement::at(position) })
}

fn bench_overlap_test<I>(
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    inputs: &[I],
    overlap_test: impl Fn(&I) -> bool,
) {
    let mut inputs = inputs.iter().cycle();
    group.bench_function(name, |bencher| bencher.iter(|| inputs.next().map(&overlap_test)));
}

fn compare_overlap_tests(group: &mut BenchmarkGroup<WallTime>, pairs: &[ShapePair], is_rotated: bool) {
    let native_test = |[a, b]: &ShapePair| contact((&a.0.native_shape, &a.1), (&b.0.native_shape, &b.1)).is_some();
    for (representation_index, name) in PARRY_REPRESENTATIONS.into_iter().enumerate() {
        let input = |pair: &ShapePair<'_>| {
            Some([
                (to_parry_pose(&pair[0].1), pair[0].0.parry_shapes[representation_index].clone()?),
                (to_parry_pose(&pair[1].1), pair[1].0.parry_shapes[representation_index].clone()?),
            ])
        };
        let Some(inputs) = pairs.iter().map(input).collect::<Option<Vec<_>>>() else { continue };
        let parry_test = |[a, b]: &[(_, parry2d::shape::SharedShape); 2]| {
            intersection_test(&a.0, &*a.1, &b.0, &*b.1).unwrap().intersecting
        };
        // Results may differ for near-tangent shapes.
        let mismatch_count =
            pairs.iter().zip(&inputs).filter(|(pair, input)| native_test(pair) != parry_test(input)).count();
        assert!(mismatch_count * 1000 <= pairs.len(), "{name} differs on {mismatch_count} of {} pairs", pairs.len());
        bench_overlap_test(group, name, &inputs, parry_test);
    }
    bench_overlap_test(group, "ours", pairs, native_test);
    bench_overlap_test(group, "slope-and-offset", pairs, intersects_by_slope_intercept);
    if !is_rotated && !pairs[0][0].0.row_bitmasks.is_empty() {
        bench_overlap_test(group, "one-bit-mask", pairs, intersects_by_bitmask);
    }
}

/// The naive slope-intercept test of every edge against every edge. It does not detect containment.
fn intersects_by_slope_intercept([a, b]: &ShapePair) -> bool {
    let a_to_b = b.1.to_affine_at(1.0).inverse() * a.1.to_affine_at(1.0);
    let to_slope_intercept = |edge: &LineSegment| {
        let slope = edge.direction().y / edge.direction().x;
        (slope, edge.from.y - slope * edge.from.x)
    };
    let bounds_contain = |edge: &LineSegment, point: DVec2| {
        point.cmpge(edge.from.min(edge.to) - 1e-9).all() && point.cmple(edge.from.max(edge.to) + 1e-9).all()
    };
    a.0.native_shape.edges().map(|edge| edge.transformed(&a_to_b)).any(|first_edge| {
        let (a1, b1) = to_slope_intercept(&first_edge);
        b.0.native_shape.edges().any(|second_edge| {
            let (a2, b2) = to_slope_intercept(second_edge);
            let (x, slope, intercept) = match (a1.is_finite(), a2.is_finite()) {
                (true, true) => ((b1 - b2) / -(a1 - a2), a1, b1),
                (true, false) => (second_edge.from.x, a1, b1),
                (false, _) => (first_edge.from.x, a2, b2),
            };
            let point = DVec2::new(x, slope * x + intercept);
            bounds_contain(&first_edge, point) && bounds_contain(second_edge, point)
        })
    })
}

/// Tests bitmasks at the nearest integer offset. Ignores rotation and motion, and gives no contact point or normal.
fn intersects_by_bitmask([a, b]: &ShapePair) -> bool {
    let compute_top_left = |(shape, placement): &(&BenchmarkShape, Placement)| {
        placement.position * Vec2::new(1.0, -1.0) - shape.size / 2.0
    };
    let offset = (compute_top_left(a) - compute_top_left(b)).round().as_ivec2();
    let (a_row, b_row) = (
        a.0.row_bitmasks.iter().skip((-offset.y).max(0) as usize),
        b.0.row_bitmasks.iter().skip(offset.y.max(0) as usize),
    );
    let shift_row =
        |row: u64| if offset.x < 0 { row.unbounded_shr(-offset.x as u32) } else { row.unbounded_shl(offset.x as u32) };
    a_row.zip(b_row).any(|(&a_row, &b_row)| shift_row(a_row) & b_row != 0)
}
