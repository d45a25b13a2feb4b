//! Draws the editor's overlays on the field: paths, slots, anchors, grid cells and drag handles.

use bevy::prelude::*;

use super::{
    hit_testing::{HitTester, PointerPosition, PointerTarget},
    queries::{DragHandle, DragHandleKind},
    state::EditorState,
};
use crate::{
    game::Game,
    rendering::{DrawLayer, DrawList, Painter, palette},
    ui::GameSession,
};

/// Ticks between the dots of a path, so that their spacing shows the speed.
const PATH_DOT_INTERVAL_TICKS: usize = 3;
/// Approximate limit on path dots, kept by widening their interval. Also the maximum cells drawn per grid.
const MAX_DOT_COUNT: usize = 6000;
const PATH_COLOURS: [Color; 4] = [palette::CYAN, palette::VIOLET, palette::LIME, palette::ORANGE];
/// Side length of a handle, in `TimelineLayout` pixels.
const HANDLE_SIZE: f32 = 5.0;

pub(super) fn draw_gizmos(
    mut draw_list: ResMut<DrawList>,
    hit_tester: HitTester,
    pointer: Res<PointerPosition>,
    editor_session: Single<(&EditorState, &GameSession)>,
) {
    let (editor, game) = (editor_session.0, editor_session.1.current_game());
    // Gizmos also cover the margin, because paths extend beyond the field.
    let mut painter = draw_list.create_painter(hit_tester.window_layout.field_space, DrawLayer::EditorGuides);
    let viewport = hit_tester.timeline_layout.get_viewport_in_space(hit_tester.window_layout.field_space);
    let mut handles: Vec<_> =
        game.collect_group_handles().into_iter().map(|handle| (handle, palette::YELLOW)).collect();
    if editor.are_paths_visible {
        let path_previews = game.compute_path_previews();
        let stride = PATH_DOT_INTERVAL_TICKS
            .max(path_previews.iter().map(|path_preview| path_preview.points.len()).sum::<usize>() / MAX_DOT_COUNT);
        for (path_preview, &colour) in path_previews.iter().zip(PATH_COLOURS.iter().cycle()) {
            for &point in path_preview.points.iter().step_by(stride).filter(|&&point| viewport.contains(point)) {
                painter.draw_dot(point, hit_tester.to_field_length(1.0), colour);
            }
            handles.extend(path_preview.handles.iter().map(|&handle| (handle, colour)));
        }
    }
    if editor.are_slots_visible {
        draw_slots_and_anchors(&mut painter, game);
    }
    let target = pointer.0.and_then(|pointer| hit_tester.find_pointer_target(pointer, editor, game));
    let (pointer_position, pick_result) = if let Some(PointerTarget::Viewport(pointer_position, pick_result)) = target {
        (Some(pointer_position), pick_result)
    } else {
        (None, None)
    };
    if editor.brush.is_some() {
        draw_grid_cells(&mut painter, game, pointer_position, hit_tester.to_field_length(1.0));
    }
    if editor.are_handles_visible() {
        // Draw the hovered handle last, on top of the others.
        handles.extend(pick_result.and_then(|pick_result| pick_result.handle).map(|handle| (handle, palette::WHITE)));
        for (handle, colour) in &handles {
            draw_handle(&mut painter, handle, *colour, &hit_tester);
        }
    }
}

fn draw_slots_and_anchors(painter: &mut Painter, game: &Game) {
    for (_, formation) in game.formations().iter_spawned(game.wave()) {
        for (index, slot) in formation.slots.iter().enumerate() {
            let colour = if slot.entity.is_some() { palette::YELLOW } else { palette::DARK_GREY };
            painter
                .draw_border(Rect::from_center_size(formation.compute_slot_position(index), Vec2::splat(12.0)), colour);
        }
    }
    for anchor in game.collect_anchor_positions() {
        painter.draw_dotted_circle(anchor, 3.0, 12, 0.0, palette::LIME);
        painter.draw_dot(anchor, 1.0, palette::LIME);
    }
}

/// Draws a dot in each grid cell, and a border around the cell at `pointer_position`.
fn draw_grid_cells(painter: &mut Painter, game: &Game, pointer_position: Option<Vec2>, pixel_size: f32) {
    for grid_instance in game.collect_grids() {
        for cell in grid_instance.iter_cells().take(MAX_DOT_COUNT) {
            painter.draw_dot(grid_instance.compute_cell_centre(cell), 2.0 * pixel_size, palette::LIGHT_GREY);
        }
        if let Some(cell) = pointer_position
            .and_then(|pointer_position| grid_instance.create_cell_locator().find_cell_at(pointer_position))
        {
            let size = Vec2::new(*grid_instance.layout.pitch.0, *grid_instance.layout.pitch.1);
            painter.draw_border(Rect::from_center_size(grid_instance.compute_cell_centre(cell), size), palette::WHITE);
        }
    }
}

/// Draws `handle` as a filled square, or as a hollow square with a line if it has a `line_anchor`.
fn draw_handle(painter: &mut Painter, handle: &DragHandle, colour: Color, hit_tester: &HitTester) {
    let display_position = hit_tester.compute_handle_display_position(handle);
    if let Some(line_anchor) = handle.line_anchor {
        painter.draw_line(handle.position, line_anchor, 1.0, colour.with_alpha(0.5));
    }
    let is_large = matches!(handle.kind, DragHandleKind::Group | DragHandleKind::EntryStart);
    let size = HANDLE_SIZE + if is_large { 2.0 } else { 0.0 };
    painter.draw_dot(display_position, hit_tester.to_field_length(size + 2.0), palette::NEAR_BLACK);
    painter.draw_dot(display_position, hit_tester.to_field_length(size), colour);
    if handle.line_anchor.is_some() {
        painter.draw_dot(display_position, hit_tester.to_field_length(size - 2.0), palette::NEAR_BLACK);
    }
}
