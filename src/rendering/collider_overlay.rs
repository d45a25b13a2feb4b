//! The collider overlay: draws outlines, vertices and the results of edge intersection tests.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList},
    layout::WindowLayout,
    palette,
    playfield::PlayfieldView,
    visual_effects::VisualEffects,
};
use crate::geometry::{Bounds, LineSegment, PlacedShape, Placement, Shape, contact};

/// Most pairs are tested on only one tick, so their markers persist for this many ticks to be visible.
const MARKER_LIFETIME_TICKS: u32 = 30;
/// The maximum distance in pixels past a vertex at which a line intersection is marked.
const MAX_EXTENSION_DISTANCE: f64 = 5.0;
/// Limits that keep the frame rate playable when there are many colliders.
const MAX_DRAWN_EDGES: usize = 6000;
const MAX_MARKERS: usize = 400;

/// The state of the collider overlay, which `F1` toggles.
#[derive(Resource, Default)]
pub struct ColliderOverlay {
    /// Whether the overlay is drawn. If so, snapshots should include `tested_pairs`.
    pub is_enabled: bool,
}

/// The visible markers, each with its remaining ticks.
#[derive(Component, Default)]
pub(super) struct IntersectionMarkers(Vec<(IntersectionMarker, u32)>);

enum IntersectionMarker {
    /// The intersection point of two edges.
    EdgeIntersection(Vec2),
    /// A segment from a vertex to the point where its edge, if extended, would intersect another edge.
    EdgeExtension(Vec2, Vec2),
}

pub(super) fn update_intersection_markers(view_query: Single<(&PlayfieldView, &mut IntersectionMarkers)>) {
    let (playfield, mut markers) = view_query.into_inner();
    let markers = &mut markers.0;
    for snapshot in playfield.new_snapshots() {
        for (_, remaining_ticks) in markers.iter_mut() {
            *remaining_ticks -= 1;
        }
        markers.retain(|&(_, remaining_ticks)| remaining_ticks > 0);
        for pair in &snapshot.tested_pairs {
            markers.extend(compute_pair_markers(pair).into_iter().map(|marker| (marker, MARKER_LIFETIME_TICKS)));
            markers.drain(..markers.len().saturating_sub(MAX_MARKERS));
        }
    }
}

fn compute_pair_markers(pair: &[(Arc<Shape>, Placement); 2]) -> Vec<IntersectionMarker> {
    let [first, second] = pair.each_ref().map(|(shape, placement)| (shape.as_ref(), placement));
    let (first_edges, second_edges) = (find_nearby_edges(first, second), find_nearby_edges(second, first));
    let intersections =
        first_edges.iter().flat_map(|a| second_edges.iter().filter_map(move |b| compute_edge_marker(a, b)));
    let mut markers: Vec<_> = intersections.take(MAX_MARKERS).collect();
    // A fast shot may intersect the other shape mid-tick and be past it by the end of the tick.
    if let Some(hit) = contact(first, second).filter(|hit| hit.time > 0.0) {
        markers.push(IntersectionMarker::EdgeIntersection(hit.point));
    }
    markers
}

/// Returns the world-space edges of `shape` that are near the swept bounds of `other_shape`.
fn find_nearby_edges((shape, placement): PlacedShape, (other_shape, other_placement): PlacedShape) -> Vec<LineSegment> {
    let search_bounds = other_shape.compute_swept_bounds(other_placement).inflate(MAX_EXTENSION_DISTANCE as f32);
    transform_edges(shape.edges(), placement)
        .filter(|edge| Bounds::from_segment(edge).overlaps(search_bounds))
        .take(MAX_MARKERS)
        .collect()
}

fn transform_edges<'a>(
    edges: impl Iterator<Item = &'a LineSegment>,
    placement: &Placement,
) -> impl Iterator<Item = LineSegment> {
    let to_world = placement.to_affine_at(1.0);
    edges.map(move |edge| edge.transformed(&to_world))
}

fn compute_edge_marker(a: &LineSegment, b: &LineSegment) -> Option<IntersectionMarker> {
    let intersection = a.intersect(b);
    let point = a.interpolate(intersection.fraction_along_first());
    if intersection.is_within_segments() {
        return Some(IntersectionMarker::EdgeIntersection(point.as_vec2()));
    }
    // Otherwise, mark the lines' intersection only if it lies on one edge and just past the end of the other.
    let closest_on_a = a.interpolate(intersection.fraction_along_first().clamp(0.0, 1.0));
    let closest_on_b = b.interpolate(b.intersect(a).fraction_along_first().clamp(0.0, 1.0));
    let is_on_either_edge = closest_on_a.distance(point).min(closest_on_b.distance(point)) < 1e-6;
    (is_on_either_edge && closest_on_a.distance(closest_on_b) < MAX_EXTENSION_DISTANCE)
        .then(|| IntersectionMarker::EdgeExtension(closest_on_a.as_vec2(), closest_on_b.as_vec2()))
}

pub(super) fn draw_collider_overlay(
    mut draw_list: ResMut<DrawList>,
    overlay: Res<ColliderOverlay>,
    layout: Res<WindowLayout>,
    view_query: Single<(&PlayfieldView, &VisualEffects, &IntersectionMarkers)>,
) {
    if !overlay.is_enabled {
        return;
    }
    let (playfield, effects, markers) = *view_query;
    let mut painter =
        draw_list.create_painter(effects.apply_shake_offset(layout.field_space), DrawLayer::ColliderOverlay);
    let window_pixel_size = 1.0 / layout.field_space.scale;
    // Dim the sprites so that the outlines along their borders are visible.
    painter.fill_rect(Rect::from_corners(Vec2::ZERO, layout.field_size), palette::NEAR_BLACK.with_alpha(0.75));

    let mut edges = Vec::new();
    for body in &playfield.latest_snapshot().bodies {
        let Some(collider) = &body.collider else { continue };
        edges.extend(
            transform_edges(collider.edges(), &body.placement.interpolate(playfield.tick_fraction))
                .take(MAX_DRAWN_EDGES - edges.len()),
        );
    }
    for edge in &edges {
        painter.draw_line(edge.from.as_vec2(), edge.to.as_vec2(), 1.0, palette::WHITE);
    }
    for edge in &edges {
        painter.draw_dot(edge.from.as_vec2(), 2.0 * window_pixel_size, palette::YELLOW);
    }

    for (marker, _) in &markers.0 {
        let IntersectionMarker::EdgeExtension(from, to) = *marker else { continue };
        let dot_count = (from.distance(to) / (4.0 * window_pixel_size)).ceil();
        for dot_index in 0..=dot_count as u32 {
            painter.draw_dot(
                from.lerp(to, dot_index as f32 / dot_count.max(1.0)),
                2.0 * window_pixel_size,
                palette::GREEN,
            );
        }
    }
    for (marker, _) in &markers.0 {
        if let IntersectionMarker::EdgeIntersection(position) = *marker {
            painter.draw_cross(position, 5.0 * window_pixel_size, 2.0);
        }
    }
}
