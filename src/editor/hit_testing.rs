//! Finds the editor element under the pointer.

use bevy::{ecs::system::SystemParam, math::FloatOrd, prelude::*};

use super::{
    queries::{DragHandle, DragHandleKind, PickResult},
    state::EditorState,
    timeline::TimelineMarker,
};
use crate::{game::Game, rendering::WindowLayout, ui::TimelineLayout};

/// Maximum distance at which the pointer picks a handle, entity or path, in `TimelineLayout` pixels.
const PICK_RADIUS: f32 = 5.0;
/// Number of sidebar rows above the tool rows.
pub(super) const STATUS_ROW_COUNT: usize = 3;

/// The pointer position in window pixels from the bottom left, or `None` outside the window.
#[derive(Resource, Default)]
pub(super) struct PointerPosition(pub Option<Vec2>);

pub(super) enum PointerTarget {
    /// A sidebar row, as an index into `EDITOR_TOOLS`. The index may be out of range.
    ToolRow(usize),
    /// A tick on the timeline bar, and the marker at that tick, if any.
    TimelineBar(u32, Option<TimelineMarker>),
    /// A position in the viewport, in field coordinates, and the object picked there, if any.
    Viewport(Vec2, Option<PickResult>),
}

/// Maps window positions to editor elements.
#[derive(SystemParam)]
pub(super) struct HitTester<'w, 's> {
    pub timeline_layout: Single<'w, 's, &'static TimelineLayout>,
    pub window_layout: Res<'w, WindowLayout>,
}

impl HitTester<'_, '_> {
    pub fn find_pointer_target(&self, pointer: Vec2, editor: &EditorState, game: &Game) -> Option<PointerTarget> {
        let timeline_layout = *self.timeline_layout;
        let layout_position = timeline_layout.coordinate_space.to_local(pointer);
        if timeline_layout.viewport_rect.contains(layout_position) {
            let point = self.window_layout.field_space.to_local(pointer);
            return Some(PointerTarget::Viewport(point, self.pick_at_point(point, editor, game)));
        }
        if let Some(tick) = timeline_layout.pick_tick(
            layout_position,
            editor.timeline_length_ticks(),
            editor.markers().iter().map(|marker| marker.tick),
        ) {
            return Some(PointerTarget::TimelineBar(
                tick,
                editor.markers().iter().find(|marker| marker.tick == tick).cloned(),
            ));
        }
        let mut rows = (STATUS_ROW_COUNT..)
            .map(|index| timeline_layout.get_sidebar_row_rect(index))
            .take_while(|row| row.min.y >= 0.0);
        rows.position(|row| row.contains(layout_position)).map(PointerTarget::ToolRow)
    }

    /// Converts `length` from `TimelineLayout` pixels to field pixels.
    pub fn to_field_length(&self, length: f32) -> f32 {
        length * self.timeline_layout.coordinate_space.scale / self.window_layout.field_space.scale
    }

    /// Returns whether the field positions `a` and `b` are within `PICK_RADIUS` of each other.
    pub fn is_within_pick_radius(&self, a: Vec2, b: Vec2) -> bool {
        a.distance(b) <= self.to_field_length(PICK_RADIUS)
    }

    /// Returns the field position at which `handle` is drawn. An off-screen handle is clamped to the viewport.
    pub fn compute_handle_display_position(&self, handle: &DragHandle) -> Vec2 {
        let viewport = self
            .timeline_layout
            .get_viewport_in_space(self.window_layout.field_space)
            .inflate(-self.to_field_length(PICK_RADIUS));
        handle.position.max(viewport.min).min(viewport.max)
    }

    /// Picks the object at `point`. Handles take priority over entities, and entities over paths.
    fn pick_at_point(&self, point: Vec2, editor: &EditorState, game: &Game) -> Option<PickResult> {
        let (pack, pick_radius) = (game.pack(), self.to_field_length(PICK_RADIUS));
        let path_previews = if editor.are_paths_visible { game.compute_path_previews() } else { Vec::new() };
        let mut handles: Vec<_> = game.collect_group_handles().into_iter().map(|handle| (handle, None)).collect();
        for path_preview in &path_previews {
            handles.extend(path_preview.handles.iter().map(|&handle| (handle, Some(path_preview.path_id))));
        }
        let distance_to_handle = |handle: &DragHandle| self.compute_handle_display_position(handle).distance(point);
        handles.retain(|(handle, _)| editor.are_handles_visible() && distance_to_handle(handle) <= pick_radius);
        // A closed path's last handle overlaps the group's. Prefer it: the group can also be dragged by its enemies.
        let nearest_handle = handles
            .into_iter()
            .min_by_key(|(handle, _)| (FloatOrd(distance_to_handle(handle)), handle.kind == DragHandleKind::Group));
        if let Some((handle, path)) = nearest_handle {
            let location = pack.source_map.format_location(
                pack.source_map.find_property_span(handle.property).unwrap_or(handle.property.owner_span),
            );
            let mut labels = vec![format!("{} {location}", handle.display_name())];
            labels.extend(path.map(|path| pack.format_definition_location(&pack.paths, path)));
            return Some(PickResult { labels, handle: Some(handle) });
        }
        game.pick_entity(point, pick_radius).or_else(|| {
            let path_preview = path_previews.iter().find(|path_preview| {
                path_preview.points.iter().any(|path_point| self.is_within_pick_radius(*path_point, point))
            })?;
            Some(PickResult {
                labels: vec![pack.format_definition_location(&pack.paths, path_preview.path_id)],
                handle: None,
            })
        })
    }
}
