//! Updates the editor's `TimelineLayout` and draws the timeline bar.

use bevy::prelude::*;

use super::{pack_reloader::PackReloader, queries::WaveEvent, state::EditorState};
use crate::{
    rendering::{DrawLayer, DrawList, LINE_HEIGHT},
    ui::{
        GameSession, TimelineLayout,
        timeline_layout::{MarkerStyle, TimelineProgress},
    },
};

/// Margin around the field, in `TimelineLayout` pixels, which shows the off-screen ends of paths.
const FIELD_MARGIN: f32 = 10.0;
/// One line for the hovered object, and one for a status message or warning.
const DEFAULT_MESSAGE_LINE_COUNT: usize = 2;
/// Enough lines to show the first error.
const ERROR_MESSAGE_LINE_COUNT: usize = 10;

pub(super) fn update_timeline_layout(
    mut commands: Commands,
    window: Single<&Window>,
    reloader: Single<(Entity, &PackReloader)>,
    editor_session: Option<Single<(&EditorState, &GameSession)>>,
) {
    let (entity, reloader) = *reloader;
    let Some((editor, session)) = editor_session.as_deref() else {
        // Until a game exists, the error text fills the window.
        let line_count = TimelineLayout::new(&window, false, 0).viewport_rect.height() / LINE_HEIGHT;
        commands.entity(entity).insert(TimelineLayout::new(&window, false, line_count as usize));
        return;
    };
    let has_error = reloader.diagnostics.error_count() > 0 || session.current_game().limit_error().is_some();
    let timeline_layout = TimelineLayout::new(
        &window,
        editor.is_sidebar_visible,
        if has_error { ERROR_MESSAGE_LINE_COUNT } else { DEFAULT_MESSAGE_LINE_COUNT },
    );
    commands.entity(entity).insert((timeline_layout, timeline_layout.compute_game_viewport(FIELD_MARGIN)));
}

pub(super) fn draw_timeline_bar(
    mut draw_list: ResMut<DrawList>,
    timeline_layout: Single<&TimelineLayout>,
    editor_session: Single<(&EditorState, &GameSession)>,
) {
    let (editor, session) = *editor_session;
    let marker_style = |wave_event| match wave_event {
        WaveEvent::GroupSpawned(_) => MarkerStyle::Spawn,
        WaveEvent::BossPhaseStarted(_) => MarkerStyle::PhaseChange,
        WaveEvent::ShipLost(_) => MarkerStyle::Death,
    };
    let progress = TimelineProgress {
        total_ticks: editor.timeline_length_ticks(),
        analyzed_ticks: editor.timeline.simulated_ticks(),
        current_tick: session.tick_count(),
    };
    let markers = editor.markers().iter().map(|marker| (marker.tick, marker_style(marker.event)));
    timeline_layout.draw_timeline(
        &mut draw_list.create_painter(timeline_layout.coordinate_space, DrawLayer::Panel),
        &progress,
        markers,
    );
}
