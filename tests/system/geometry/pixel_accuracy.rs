//! Every shipped sprite frame against every shipped shot, at every whole-pixel offset.

use crate::support::load_built_in_pack;
use bevy::math::{IVec2, Vec2};
use geo::{ConvexHull, MultiPoint, Point};
use polygon_invaders::{
    geometry::{Placement, Shape, contact},
    pack::Frame,
    vfs,
};

fn collect_solid_pixels(frame: &Frame) -> Vec<IVec2> {
    let pixels = frame.pixels.enumerate_pixels().filter(|(.., pixel)| Frame::is_solid_pixel(pixel));
    pixels.map(|(x, y, _)| IVec2::new(x as i32, y as i32)).collect()
}

/// Returns the frame's bounding box, the circle whose diameter is the box's longer side, and the convex hull.
fn create_approximate_shapes(frame: &Frame) -> [Shape; 3] {
    let (bounds, round_to_half_pixel) =
        (frame.shape.bounds(), |vertex: Vec2| ((vertex * 2.0).round() / 2.0).as_dvec2());
    let (min, max) = (round_to_half_pixel(bounds.min()), round_to_half_pixel(bounds.max()));
    let circle = (0..64).map(|step| {
        (bounds.centre()
            + Vec2::from_angle(step as f32 * std::f32::consts::TAU / 64.0) * bounds.size().max_element() / 2.0)
            .as_dvec2()
    });
    let convex_hull = MultiPoint::from_iter(
        frame.shape.edges().map(|edge| Point::from(round_to_half_pixel(edge.from.as_vec2()).to_array())),
    )
    .convex_hull();
    let rings = [
        vec![min, min.with_x(max.x), max, min.with_y(max.y)],
        circle.collect(),
        convex_hull.exterior().points().map(|point| point.x_y().into()).collect(),
    ];
    rings.map(|ring| Shape::new([ring]).unwrap())
}

/// Also prints the table in `docs/collision.md`.
#[test]
fn contact_matches_pixel_overlap_for_all_shipped_sprites() {
    let packs = vfs::BUILT_IN_PACK_NAMES.map(load_built_in_pack);
    let (mut frames, mut shot_frames) = (Vec::<&Frame>::new(), Vec::<&Frame>::new());
    for pack in &packs {
        frames.extend(pack.sprites.iter().flat_map(|(_, sprite)| &sprite.frames).map(|frame| &**frame));
        shot_frames
            .extend(pack.shots.iter().flat_map(|(_, shot)| &pack.sprites[shot.sprite].frames).map(|frame| &**frame));
    }
    for frame_list in [&mut frames, &mut shot_frames] {
        frame_list.sort_by_key(|frame| frame.pixels.as_raw());
        frame_list.dedup_by_key(|frame| frame.pixels.clone());
    }

    let (mut offset_count, mut true_hit_count, mut false_positive_counts, mut false_negative_counts) =
        (0u64, 0u64, [0u64; 3], [0u64; 3]);
    for frame in frames.iter().filter(|frame| !frame.shape.is_empty()) {
        let (approximate_shapes, origin_placement) = (create_approximate_shapes(frame), Placement::at(Vec2::ZERO));
        for shot in &shot_frames {
            let (pixels, shot_size, frame_size) =
                (collect_solid_pixels(shot), shot.size().as_ivec2(), frame.size().as_ivec2());
            for offset in
                (-shot_size.y..=frame_size.y).flat_map(|y| (-shot_size.x..=frame_size.x).map(move |x| IVec2::new(x, y)))
            {
                let is_frame_pixel_solid = |pixel: IVec2| {
                    frame.pixels.get_pixel_checked(pixel.x as u32, pixel.y as u32).is_some_and(Frame::is_solid_pixel)
                };
                let is_hit_expected = pixels.iter().any(|&pixel| is_frame_pixel_solid(pixel + offset));
                let shot_placement = Placement::at(frame.pixel_to_local(offset.as_vec2() + shot.size() / 2.0));
                let reports_hit =
                    |shape: &Shape| contact((&shot.shape, &shot_placement), (shape, &origin_placement)).is_some();
                assert_eq!(reports_hit(&frame.shape), is_hit_expected);
                (offset_count, true_hit_count) = (offset_count + 1, true_hit_count + u64::from(is_hit_expected));
                for (approximation_index, reports_hit) in approximate_shapes.iter().map(reports_hit).enumerate() {
                    false_positive_counts[approximation_index] += u64::from(reports_hit && !is_hit_expected);
                    false_negative_counts[approximation_index] += u64::from(is_hit_expected && !reports_hit);
                }
            }
        }
    }
    println!(
        "{} frames, {} shot frames, {offset_count} offsets, {true_hit_count} true hits",
        frames.len(),
        shot_frames.len()
    );
    for (approximation_index, name) in ["box", "circle", "convex hull"].into_iter().enumerate() {
        let to_percent = |count: u64, total: u64| 100.0 * count as f64 / total as f64;
        let reported_hit_count =
            true_hit_count - false_negative_counts[approximation_index] + false_positive_counts[approximation_index];
        println!(
            "{name}: {:.1}% of its hits are false, {:.1}% of true hits missed",
            to_percent(false_positive_counts[approximation_index], reported_hit_count),
            to_percent(false_negative_counts[approximation_index], true_hit_count)
        );
        assert!(
            false_positive_counts[approximation_index] > 0,
            "an approximate shape must produce false positives, or the comparison is too weak"
        );
    }
}
