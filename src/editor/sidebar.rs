//! Draws the sidebar left of the field: the playback status and the tools with their shortcuts.

use bevy::prelude::*;

use super::{
    hit_testing::{HitTester, PointerPosition, STATUS_ROW_COUNT},
    state::EditorState,
    tools::EDITOR_TOOLS,
};
use crate::{
    pack::SECONDS_PER_TICK,
    rendering::{Align, ColliderOverlay, DrawLayer, DrawList, Painter, palette},
    ui::GameSession,
};

pub(super) fn draw_sidebar(
    mut draw_list: ResMut<DrawList>,
    hit_tester: HitTester,
    pointer: Res<PointerPosition>,
    overlay: Res<ColliderOverlay>,
    editor_session: Single<(&EditorState, &GameSession)>,
) {
    let ((editor, session), timeline_layout) = (*editor_session, *hit_tester.timeline_layout);
    if !editor.is_sidebar_visible {
        return;
    }
    let phase = session.current_game().boss_phase_index().map(|phase| format!(", phase {}", phase + 1));
    let status_lines: [String; STATUS_ROW_COUNT] = [
        editor.wave_name().into(),
        format!("{:.2} s ×{}", session.tick_count() as f32 * SECONDS_PER_TICK, editor.playback_speed),
        format!("{:?}{}", editor.bot_options.difficulty, phase.unwrap_or_default()),
    ];
    let toggle_colour = |is_on| if is_on { palette::YELLOW } else { palette::GREY };
    let mut lines = status_lines.map(|text| (text, palette::WHITE)).to_vec();
    for tool in &EDITOR_TOOLS {
        lines.push((
            format!("{}  {}", tool.key, tool.label),
            toggle_colour((tool.is_active)(editor, session.current_game())),
        ));
    }
    lines.extend([("F1 colliders".into(), toggle_colour(overlay.is_enabled)), ("Esc menu".into(), palette::GREY)]);

    let mut painter = draw_list.create_painter(timeline_layout.coordinate_space, DrawLayer::Panel);
    painter.fill_rect(timeline_layout.sidebar_rect, palette::DARK_NAVY);
    for (index, (text, colour)) in lines.iter().enumerate() {
        let row_rect = timeline_layout.get_sidebar_row_rect(index);
        let is_tool_row = (STATUS_ROW_COUNT..STATUS_ROW_COUNT + EDITOR_TOOLS.len()).contains(&index);
        if is_tool_row
            && pointer.0.is_some_and(|pointer| row_rect.contains(timeline_layout.coordinate_space.to_local(pointer)))
        {
            painter.fill_rect(row_rect, palette::DARK_INDIGO);
        }
        painter.draw_text(
            &Painter::truncate_text(text, row_rect.width() - 4.0),
            Vec2::new(3.0, row_rect.center().y),
            Align::Left,
            *colour,
        );
    }
}
