//! Draws the panel under the field: the timeline, the playback time and the buttons.

use bevy::prelude::*;

use super::{
    controls::lay_out_buttons,
    playback::{ReplayViewer, get_marker_seek_tick},
};
use crate::{
    input::GamepadAssignments,
    rendering::{Align, DrawLayer, DrawList, LINE_HEIGHT, Painter, format_ticks_as_time, palette},
    replay::ReplayMarkerKind,
    screens::gif_export::ReplayPosition,
    ui::{
        TimelineLayout,
        timeline_layout::{MarkerStyle, TimelineProgress},
    },
};

pub(super) fn update_timeline_layout(
    mut commands: Commands,
    window: Single<&Window>,
    viewer: Single<Entity, With<ReplayViewer>>,
) {
    let layout = TimelineLayout::new(&window, false, 2);
    commands.entity(*viewer).insert((layout, layout.compute_game_viewport(0.0)));
}

pub(super) fn draw_playback_panel(
    mut draw_list: ResMut<DrawList>,
    viewer_query: Single<(&ReplayViewer, &ReplayPosition, &TimelineLayout)>,
    gamepad_assignments: Res<GamepadAssignments>,
) {
    let (viewer, replay_position, layout) = *viewer_query;
    let replay = &viewer.replay;
    let mut painter = draw_list.create_painter(layout.coordinate_space, DrawLayer::Panel);
    painter.fill_rect(layout.bottom_panel_rect(), palette::DARK_NAVY);
    let get_marker_style = |kind: &ReplayMarkerKind| {
        if *kind == ReplayMarkerKind::ShipLost { MarkerStyle::Death } else { MarkerStyle::Spawn }
    };
    let markers = replay.markers.iter().map(|marker| (get_marker_seek_tick(marker), get_marker_style(&marker.kind)));
    layout.draw_timeline(
        &mut painter,
        &TimelineProgress {
            total_ticks: replay.tick_count,
            analyzed_ticks: replay.tick_count,
            current_tick: replay_position.tick + 1,
        },
        markers,
    );

    let y = layout.message_rect.max.y - LINE_HEIGHT / 2.0;
    let time_text = format!(
        "{} / {}  ×{}",
        format_ticks_as_time(replay_position.tick),
        format_ticks_as_time(viewer.last_tick()),
        viewer.speed_factor
    );
    let status_text = Painter::truncate_text(
        &format_status_text(viewer, layout),
        layout.message_rect.width() - Painter::measure_text_width(&time_text) - 12.0,
    );
    painter.draw_text(&time_text, Vec2::new(layout.message_rect.min.x, y), Align::Left, palette::WHITE);
    painter.draw_text(&status_text, Vec2::new(layout.message_rect.max.x - 3.0, y), Align::Right, palette::LIGHT_GREY);

    for (label, area) in lay_out_buttons(layout, viewer, gamepad_assignments.has_any_gamepad()) {
        let is_hovered = viewer.pointer_position.is_some_and(|position| area.contains(position));
        painter.fill_rect(
            Rect { max: area.max - Vec2::X * 2.0, ..area },
            if is_hovered { palette::DARK_GREY } else { palette::DARK_INDIGO },
        );
        painter.draw_text(&label, area.center() - Vec2::X, Align::Centre, palette::LIGHT_GREY);
    }
}

/// Describes the hovered tick of the timeline, or else the replay itself.
fn format_status_text(viewer: &ReplayViewer, layout: &TimelineLayout) -> String {
    let replay = &viewer.replay;
    if let Some(tick) = viewer
        .pointer_position
        .and_then(|position| layout.pick_tick(position, replay.tick_count, viewer.iter_marker_seek_ticks()))
    {
        return match replay
            .markers
            .iter()
            .find(|marker| get_marker_seek_tick(marker) == tick)
            .map(|marker| &marker.kind)
        {
            Some(ReplayMarkerKind::WaveStart(wave_number, wave_name)) => {
                format!("{}: wave {wave_number}, {wave_name}", format_ticks_as_time(tick))
            }
            Some(ReplayMarkerKind::ShipLost) => format!("{}: a ship is lost", format_ticks_as_time(tick)),
            None => format_ticks_as_time(tick),
        };
    }
    let mut sentences = Vec::new();
    sentences.extend(replay.header.resumed_at_wave.map(|wave| format!("Resumed at wave {wave}")));
    sentences.extend(replay.is_truncated.then(|| "Cut short".into()));
    sentences.push(format!("{}, {}", replay.header.pack_title, replay.header.origin_label));
    sentences.join(". ")
}
