//! Draws the text under the timeline: the hovered object, the last tool's message, and the pack's errors.

use bevy::prelude::*;

use super::{
    hit_testing::{HitTester, PointerPosition, PointerTarget},
    pack_reloader::PackReloader,
    state::{EditorState, GridBrush},
    tools::TOGGLE_SIDEBAR_KEY,
};
use crate::{
    game::Game,
    pack::{Diagnostics, SECONDS_PER_TICK},
    rendering::{Align, DrawLayer, DrawList, LINE_HEIGHT, Painter, palette},
    ui::GameSession,
};

type ColouredLine = (String, Color);

pub(super) fn draw_status_panel(
    mut draw_list: ResMut<DrawList>,
    hit_tester: HitTester,
    pointer: Res<PointerPosition>,
    reloader: Single<&PackReloader>,
    editor_session: Option<Single<(&EditorState, &GameSession)>>,
) {
    let (timeline_layout, diagnostics) = (*hit_tester.timeline_layout, &reloader.diagnostics);
    let area = timeline_layout.message_rect;
    let mut lines: Vec<ColouredLine> = Vec::new();
    if let Some((editor, session)) = editor_session.as_deref() {
        let game = session.current_game();
        let target = pointer.0.and_then(|pointer| hit_tester.find_pointer_target(pointer, editor, game));
        // The description may wrap and displace a hint, but not a status message or errors.
        let has_status_or_errors = editor.status_message.is_some() || diagnostics.error_count() > 0;
        let description = describe_pointer_target(target, editor, session.tick_count());
        let description_lines = if has_status_or_errors {
            vec![description.as_str().into()]
        } else {
            Painter::wrap_text(&description, area.width())
        };
        lines.extend(description_lines.into_iter().map(|line| (line.into(), palette::WHITE)));
        lines.extend(format_status_lines(editor, game, &reloader, area.width()));
    } else {
        lines.extend(format_error_lines(diagnostics, "The wave starts once they are fixed."));
    }

    let mut painter = draw_list.create_painter(timeline_layout.coordinate_space, DrawLayer::Panel);
    painter.fill_rect(timeline_layout.bottom_panel_rect(), palette::DARK_NAVY);
    // Truncate lines instead of wrapping them, so that an underline stays aligned with its source line.
    for (row_index, (text, colour)) in lines.iter().take((area.height() / LINE_HEIGHT) as usize).enumerate() {
        let position = Vec2::new(area.min.x, area.max.y - LINE_HEIGHT * (row_index as f32 + 0.5));
        painter.draw_text(&Painter::truncate_text(text, area.width()), position, Align::Left, *colour);
    }
}

/// Describes `target`, or else the markers at `current_tick` if playback is paused.
fn describe_pointer_target(target: Option<PointerTarget>, editor: &EditorState, current_tick: u32) -> String {
    let markers = editor.markers().iter().filter(|marker| editor.is_paused && marker.tick == current_tick);
    let current_marker_labels: Vec<_> = markers.map(|marker| marker.label.clone()).collect();
    let (prefix, labels) = match target {
        Some(PointerTarget::Viewport(position, pick_result)) => {
            let position = position.round().as_ivec2();
            (
                format!("({}, {})", position.x, position.y),
                pick_result.map_or(current_marker_labels, |pick_result| pick_result.labels),
            )
        }
        Some(PointerTarget::TimelineBar(tick, marker)) => (
            format!("{:.1} s", tick as f32 * SECONDS_PER_TICK),
            marker.into_iter().map(|marker| marker.label).collect(),
        ),
        _ => return current_marker_labels.join(", "),
    };
    format!("{prefix:<11}{}", labels.join(", "))
}

/// Formats the message with the highest priority: errors, then the tool's status, then warnings and hints.
fn format_status_lines(
    editor: &EditorState,
    game: &Game,
    reloader: &PackReloader,
    max_width: f32,
) -> Vec<ColouredLine> {
    let diagnostics = &reloader.diagnostics;
    if diagnostics.error_count() > 0 {
        let message = editor.status_message.as_ref().map_or("Running the last valid version", |_| editor.status_text());
        return format_error_lines(diagnostics, &format!("{}.", message.trim_end_matches('.')));
    }
    if let Some(error) = game.limit_error() {
        let text = format!("error: {error}");
        return Painter::wrap_text(&text, max_width).into_iter().map(|line| (line.into(), palette::RED)).collect();
    }
    vec![match (&editor.status_message, editor.brush) {
        (Some(Ok(message)), _) => (message.clone(), palette::LIME),
        (Some(Err(message)), _) => (message.clone(), palette::ORANGE),
        (None, Some(brush)) => (describe_brush(brush, game), palette::YELLOW),
        (None, None) if !editor.is_sidebar_visible => (format!("{TOGGLE_SIDEBAR_KEY}  show keys"), palette::DARK_GREY),
        (None, None) if diagnostics.warning_count() > 0 => {
            (format!("warning: {}", diagnostics.format_summary()), palette::ORANGE)
        }
        (None, None) if let Some(error) = reloader.watcher_error() => {
            (format!("Cannot watch for changes: {error}."), palette::GREY)
        }
        (None, None) if editor.is_paused => {
            let paths_hint = if editor.are_paths_visible { "" } else { " Y shows paths." };
            (format!("Drag enemies and handles.{paths_hint} E paints grids."), palette::GREY)
        }
        (None, None) => ("Pause to edit with the mouse.".into(), palette::GREY),
    }]
}

fn format_error_lines(diagnostics: &Diagnostics, hint: &str) -> Vec<ColouredLine> {
    let text = format!("Errors: {}, all in the terminal. {hint}\n{diagnostics}", diagnostics.error_count());
    text.lines().map(|line| (line.into(), palette::RED)).collect()
}

fn describe_brush(brush: GridBrush, game: &Game) -> String {
    let GridBrush::LegendCharacter(character) = brush else { return "The brush erases. E turns it off.".into() };
    let grids = game.collect_grids();
    let enemy = grids.iter().find_map(|grid_instance| grid_instance.layout.legend.get(&character));
    let name = enemy.map(|enemy| format!(", \"{}\"", game.pack().enemies.get_name(enemy.evaluate(&default()))));
    format!(
        "The brush paints '{character}'{}. The right button erases, and E selects the next.",
        name.unwrap_or_default()
    )
}
