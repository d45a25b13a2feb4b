//! Tests of `contact` against independent reference implementations.

use std::f32::consts::TAU;

use crate::support::create_proptest_config;
use bevy::math::{DVec2, IVec2, Rot2, UVec2, Vec2};
use geo::{Distance, Euclidean, LineString, Polygon, Relate};
use polygon_invaders::geometry::{
    Bounds, LineSegment, Placement, Shape, ShapeError, SpatialGrid, TracedOutline, contact,
};
use proptest::{collection::vec, prelude::*};

#[derive(Debug, Clone)]
struct ReferenceMask {
    size: IVec2,
    solid_pixels: Vec<bool>,
}

impl ReferenceMask {
    fn is_solid(&self, pixel: IVec2) -> bool {
        pixel.cmpge(IVec2::ZERO).all()
            && pixel.cmplt(self.size).all()
            && self.solid_pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// Returns whether the masks overlap. `offset` is from the top left of `other` to that of `self`, y down.
    fn overlaps(&self, offset: IVec2, other: &Self) -> bool {
        (0..self.size.y)
            .flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y)))
            .any(|pixel| self.is_solid(pixel) && other.is_solid(pixel + offset))
    }

    fn to_traced_shape(&self) -> Shape {
        TracedOutline::new(self.size.as_uvec2(), |x, y| self.is_solid(UVec2::new(x, y).as_ivec2())).to_shape()
    }

    /// Builds the same region from vertices: one square ring per pixel, including all shared edges.
    fn to_shape_from_squares(&self) -> Result<Shape, ShapeError> {
        let pixels = (0..self.size.y)
            .flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y)))
            .filter(|&pixel| self.is_solid(pixel));
        let to_local = |vertex: IVec2| (vertex.as_dvec2() - self.size.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0);
        Shape::new(
            pixels.map(|pixel| [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|vertex| to_local(pixel + vertex))),
        )
    }

    fn compute_placement(&self, top_left: IVec2) -> Placement {
        Placement::at((top_left.as_vec2() + self.size.as_vec2() / 2.0) * Vec2::new(1.0, -1.0))
    }
}

fn arbitrary_mask(max_side_length: i32) -> impl Strategy<Value = ReferenceMask> {
    (1..=max_side_length, 1..=max_side_length, 0.05..0.95).prop_flat_map(|(width, height, density)| {
        vec(prop::bool::weighted(density), (width * height) as usize)
            .prop_map(move |solid_pixels| ReferenceMask { size: IVec2::new(width, height), solid_pixels })
    })
}

/// Generates a concave polygon around the origin.
fn arbitrary_star_polygon() -> impl Strategy<Value = Vec<DVec2>> {
    (vec(0.15..1.0, 3..90), 1.0..24.0).prop_map(|(radii, size): (Vec<f64>, f64)| {
        let vertex = |(index, radius): (usize, &f64)| {
            DVec2::from_angle(std::f64::consts::TAU * index as f64 / radii.len() as f64) * *radius * size
        };
        radii.iter().enumerate().map(vertex).collect()
    })
}

fn arbitrary_point(max_coordinate: f32) -> impl Strategy<Value = Vec2> {
    (-max_coordinate..max_coordinate, -max_coordinate..max_coordinate).prop_map(Vec2::from)
}

fn arbitrary_placement() -> impl Strategy<Value = Placement> {
    (arbitrary_point(16.0), 0.0..TAU, 0.5f32..2.0, any::<[bool; 2]>()).prop_map(|(position, angle, scale, flips)| {
        Placement {
            rotation: Rot2::radians(angle),
            scale: Vec2::from(flips.map(|flip| if flip { -scale } else { scale })),
            ..Placement::at(position)
        }
    })
}

fn arbitrary_moving_placement() -> impl Strategy<Value = Placement> {
    (arbitrary_placement(), arbitrary_point(50.0), prop_oneof![Just(0.0), -1.5f32..1.5])
        .prop_map(|(placement, displacement, rotation_delta)| Placement { displacement, rotation_delta, ..placement })
}

fn to_geo_polygon(ring: &[DVec2], placement: &Placement, time: f32) -> Polygon {
    let vertices = ring.iter().map(|&vertex| placement.to_affine_at(time).transform_point2(vertex).to_array());
    Polygon::new(LineString::from_iter(vertices), Vec::new())
}

fn create_shape(vertices: &[(f64, f64)]) -> Result<Shape, ShapeError> {
    Shape::new([vertices.iter().copied().map(DVec2::from).collect::<Vec<_>>()])
}

proptest! {
    #![proptest_config(create_proptest_config(400))]

    #[test]
    fn contact_at_integer_offsets_matches_mask_overlap(a in arbitrary_mask(7), b in arbitrary_mask(24), origin in [-8100..8100, -8100..8100]) {
        let (first_shape, second_shape, origin) = (a.to_traced_shape(), b.to_traced_shape(), IVec2::from(origin));
        let shape_from_squares = b.to_shape_from_squares().ok();
        for offset in (-a.size.y..=b.size.y).flat_map(|y| (-a.size.x..=b.size.x).map(move |x| IVec2::new(x, y))) {
            for second_shape in [&second_shape].into_iter().chain(&shape_from_squares) {
                let hit = contact((&first_shape, &a.compute_placement(origin + offset)), (second_shape, &b.compute_placement(origin)));
                prop_assert_eq!(hit.is_some(), a.overlaps(offset, &b), "at {}", offset);
            }
        }
        prop_assert_eq!(shape_from_squares.is_some(), !second_shape.is_empty());
    }

    #[test]
    fn axis_aligned_sweep_reports_time_of_first_mask_overlap(a in arbitrary_mask(4), b in arbitrary_mask(12), lateral_offset in -4..13, is_vertical: bool) {
        let (direction, start) = if is_vertical { (IVec2::Y, IVec2::new(lateral_offset, -8)) } else { (IVec2::X, IVec2::new(-8, lateral_offset)) };
        let mut mover = a.compute_placement(start);
        mover.glide_to(a.compute_placement(start + direction * 16).position);
        let expected = (1..=16).find(|&step| a.overlaps(start + direction * step, &b)).map(|step| (step - 1) as f32 / 16.0);
        let actual = contact((&a.to_traced_shape(), &mover), (&b.to_traced_shape(), &b.compute_placement(IVec2::ZERO)));
        prop_assert_eq!(actual.map(|hit| (hit.time * 1024.0).round() / 1024.0), expected);
    }

    #[test]
    fn rotated_polygon_contact_matches_geo_crate(a in arbitrary_star_polygon(), b in arbitrary_star_polygon(), placement_a in arbitrary_placement(), placement_b in arbitrary_placement()) {
        let relation = to_geo_polygon(&a, &placement_a, 1.0).relate(&to_geo_polygon(&b, &placement_b, 1.0));
        let hit = contact((&Shape::new([&a]).unwrap(), &placement_a), (&Shape::new([&b]).unwrap(), &placement_b));
        prop_assert_eq!(hit.is_some(), relation.matches("2********").unwrap());
    }

    #[test]
    fn identical_shapes_overlap_at_any_shared_placement(a in arbitrary_star_polygon(), placement in arbitrary_placement()) {
        let shape = Shape::new([&a]).unwrap();
        prop_assert!(contact((&shape, &placement), (&shape, &placement)).is_some());
    }

    #[test]
    fn contact_time_is_invariant_under_swap_reflection_and_winding(a in arbitrary_star_polygon(), b in arbitrary_star_polygon(), placement_a in arbitrary_moving_placement(), placement_b in arbitrary_moving_placement()) {
        let (placement_a, placement_b) = (Placement { rotation_delta: 0.0, ..placement_a }, Placement { rotation_delta: 0.0, ..placement_b });
        let (first_shape, second_shape) = (Shape::new([&a]).unwrap(), Shape::new([&b]).unwrap());
        let reversed_shape = Shape::new([a.iter().rev().copied().collect::<Vec<_>>()]).unwrap();
        let flip = Vec2::new(-1.0, 1.0);
        let reflect_placement = |placement: Placement| Placement { position: placement.position * flip, rotation: placement.rotation.inverse(), scale: placement.scale * flip, displacement: placement.displacement * flip, rotation_delta: 0.0 };
        let time = contact((&first_shape, &placement_a), (&second_shape, &placement_b)).map_or(-1.0, |hit| hit.time);
        for other in [
            contact((&second_shape, &placement_b), (&first_shape, &placement_a)),
            contact((&reversed_shape, &placement_a), (&second_shape, &placement_b)),
            contact((&first_shape, &reflect_placement(placement_a)), (&second_shape, &reflect_placement(placement_b))),
        ] {
            prop_assert!((other.map_or(-1.0, |hit| hit.time) - time).abs() < 1e-4);
        }
    }

    #[test]
    fn swept_contact_matches_discrete_time_sampling(a in arbitrary_star_polygon(), b in arbitrary_star_polygon(), placement_a in arbitrary_moving_placement(), placement_b in arbitrary_moving_placement()) {
        let (first_shape, second_shape) = (Shape::new([&a]).unwrap(), Shape::new([&b]).unwrap());
        let tolerance = if placement_a.rotation_delta == 0.0 && placement_b.rotation_delta == 0.0 { 1.0 / 256.0 } else { 1.0 / 16.0 };
        // True if the shapes still overlap when offset by `tolerance` along each axis.
        let overlaps = |time: f32| [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().all(|perturbation| {
            let placement = placement_a.interpolate(time);
            contact((&first_shape, &Placement { position: placement.position + perturbation * tolerance, ..placement }), (&second_shape, &placement_b.interpolate(time))).is_some()
        });
        let sampled_time = (0..=400).map(|step| step as f32 / 400.0).find(|&time| overlaps(time));
        let swept_contact = contact((&first_shape, &placement_a), (&second_shape, &placement_b));
        prop_assert!(swept_contact.map_or(2.0, |hit| hit.time) <= sampled_time.unwrap_or(2.0), "{:?} {:?}", swept_contact, sampled_time);
        if let Some(hit) = swept_contact {
            let point = geo::Point::from(hit.point.as_dvec2().to_array());
            for polygon in [to_geo_polygon(&a, &placement_a, hit.time), to_geo_polygon(&b, &placement_b, hit.time)] {
                prop_assert!(Euclidean.distance(&point, &polygon) <= tolerance.into());
            }
            prop_assert!(first_shape.compute_swept_bounds(&placement_a).overlaps(second_shape.compute_swept_bounds(&placement_b)), "the broad phase would lose it");
            prop_assert!(hit.normal.is_normalized());
            if hit.time > 0.0 && placement_a.rotation_delta == 0.0 && placement_b.rotation_delta == 0.0 {
                prop_assert!(hit.normal.dot(placement_a.displacement - placement_b.displacement) < 0.0, "the normal opposes the approach");
            }
        }
    }

    #[test]
    fn spatial_grid_reports_each_overlapping_pair_exactly_once(
        targets in vec((arbitrary_point(1.0), 0.0f32..1.0), 0..120),
        queries in vec((arbitrary_point(1.1), 0.0f32..1.0), 40),
        position_scale in prop::sample::select(vec![1.0f32, 60.0, 500.0, 8192.0]),
    ) {
        let compute_bounds = |&(position, size): &(Vec2, f32)| Bounds::from_point(position * position_scale).inflate(size.powi(8) * 400.0 + size * 8.0);
        let mut grid = SpatialGrid::default();
        targets.iter().enumerate().for_each(|(index, target)| grid.insert(compute_bounds(target), index));
        let mut pairs = Vec::new();
        grid.find_pairs(&queries.iter().map(compute_bounds).collect::<Vec<_>>(), &mut pairs);
        let mut actual: Vec<_> = pairs.into_iter().map(|(query, target)| (query as usize, target)).collect();
        actual.sort_unstable();
        let all_pairs = (0..queries.len()).flat_map(|query| (0..targets.len()).map(move |target| (query, target)));
        prop_assert_eq!(actual, all_pairs.filter(|&(query, target)| compute_bounds(&queries[query]).overlaps(compute_bounds(&targets[target]))).collect::<Vec<_>>());
    }

    #[test]
    fn line_intersection_matches_slope_intercept_formula(vertices in [arbitrary_point(100.0), arbitrary_point(100.0), arbitrary_point(100.0), arbitrary_point(100.0)]) {
        let [first_segment, second_segment] = [0, 2].map(|index| LineSegment { from: vertices[index].as_dvec2(), to: vertices[index + 1].as_dvec2() });
        let [(a1, b1), (a2, b2)] = [first_segment, second_segment].map(|line| {
            let slope = (line.to.y - line.from.y) / (line.to.x - line.from.x);
            (slope, line.from.y - slope * line.from.x)
        });
        let x = (b1 - b2) / -(a1 - a2);
        let intersection = first_segment.intersect(&second_segment);
        prop_assert!(first_segment.interpolate(intersection.fraction_along_first()).distance(DVec2::new(x, a1 * x + b1)) < 1e-6 * (1.0 + x.abs()));
        let contains_x = |line: LineSegment| (line.from.x.min(line.to.x)..=line.from.x.max(line.to.x)).contains(&x);
        prop_assert_eq!(intersection.is_within_segments(), contains_x(first_segment) && contains_x(second_segment));
    }
}

#[test]
fn invalid_rings_return_descriptive_errors() {
    let get_error_message = |vertices: &[(f64, f64)]| create_shape(vertices).unwrap_err().to_string();
    assert_eq!(
        get_error_message(&[(0., 0.), (1., 1.), (0., 0.)]),
        "a ring needs at least 3 distinct vertices, but one has 2"
    );
    assert_eq!(get_error_message(&[(0., 0.), (f64::NAN, 1.), (1., 0.)]), "the vertex (NaN, 1) is not finite");
    assert_eq!(
        get_error_message(&[(0., 0.), (4., 4.), (4., 0.), (0., 4.)]),
        "the outline crosses itself at (2.00, 2.00)"
    );
    assert_eq!(get_error_message(&[(0., 0.), (1., 1.), (3., 3.)]), "the vertices enclose no area");
}

#[test]
fn degenerate_and_self_touching_rings_are_accepted() {
    let unit_square = create_shape(&[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]).unwrap();
    let has_contact = |shape: &Shape, x, y| {
        contact((&unit_square, &Placement::at(Vec2::new(x, y))), (shape, &Placement::at(Vec2::ZERO))).is_some()
    };
    let repeated_and_spiked =
        create_shape(&[(0., 0.), (2., 0.), (2., 0.), (4., 0.), (9., 0.), (4., 0.), (4., 4.), (0., 4.), (0., 0.)])
            .unwrap();
    assert!(has_contact(&repeated_and_spiked, 2.0, 2.0) && !has_contact(&repeated_and_spiked, 7.0, 0.0));
    let self_touching = create_shape(&[
        (0., 0.),
        (3., 0.),
        (3., 2.),
        (2., 2.),
        (2., 1.),
        (1., 1.),
        (1., 2.),
        (2., 2.),
        (2., 3.),
        (0., 3.),
    ])
    .unwrap();
    assert!(
        has_contact(&self_touching, 0.5, 1.5)
            && !has_contact(&self_touching, 1.5, 1.5)
            && !has_contact(&self_touching, 2.5, 2.5)
    );
    let keyhole = create_shape(&[
        (0., 0.),
        (5., 0.),
        (5., 5.),
        (0., 5.),
        (0., 0.),
        (1., 1.),
        (1., 4.),
        (4., 4.),
        (4., 1.),
        (1., 1.),
    ])
    .unwrap();
    assert!(has_contact(&keyhole, 0.5, 0.5) && !has_contact(&keyhole, 1.5, 1.5));
    let empty_shape = TracedOutline::new(UVec2::splat(4), |_, _| false).to_shape();
    assert!(empty_shape.is_empty() && !has_contact(&empty_shape, 0.0, 0.0));
}

#[test]
fn shrinking_preserves_acute_vertices_and_sliver_polygons() {
    let origin_placement = Placement::at(Vec2::ZERO);
    let has_contact = |a: &[(f64, f64)], b: &[(f64, f64)]| {
        contact((&create_shape(a).unwrap(), &origin_placement), (&create_shape(b).unwrap(), &origin_placement))
            .is_some()
    };
    for (penetration_depth, is_hit_expected) in [(1.0 / 256.0, true), (0.0, false)] {
        assert_eq!(
            has_contact(
                &[(0., 0.), (100., 0.), (100., 1.)],
                &[(-1., -5.), (penetration_depth, -5.), (penetration_depth, 5.), (-1., 5.)]
            ),
            is_hit_expected
        );
    }
    assert!(has_contact(&[(0., 0.), (10., 0.), (10., 0.0001)], &[(-50., -50.), (50., -50.), (50., 50.), (-50., 50.)]));
}

#[test]
fn outline_with_multiple_index_blocks_matches_its_mask() {
    let is_solid = |x: u32, y: u32| (x * x + 3 * y * y + x * y) % 7 < 3;
    let (large_outline, pixel_shape) =
        (TracedOutline::new(UVec2::splat(128), is_solid), TracedOutline::new(UVec2::ONE, |_, _| true).to_shape());
    assert!(large_outline.vertex_count() > 2 * 64 * 64);
    let shape = large_outline.to_shape();
    for (x, y) in (0..128).flat_map(|y| (0..128).map(move |x| (x, y))) {
        let placement = Placement::at(Vec2::new(x as f32 - 63.5, 63.5 - y as f32));
        assert_eq!(contact((&pixel_shape, &placement), (&shape, &Placement::at(Vec2::ZERO))).is_some(), is_solid(x, y));
    }
}
