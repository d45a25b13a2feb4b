//! Draws queued notifications over any screen, one at a time.

use bevy::prelude::*;

use super::screen::Screen;
use crate::{
    persistence::Notifications,
    rendering::{Align, DrawLayer, DrawList, LINE_HEIGHT, Painter, RenderingSystems, UI_SIZE, WindowLayout, palette},
};

const NOTIFICATION_DURATION_SECONDS: f32 = 7.0;
const MAX_LINE_COUNT: usize = 6;
const MARGIN: Vec2 = Vec2::new(12.0, 6.0);

pub(crate) fn plugin(app: &mut App) {
    let has_font = not(in_state(Screen::Loading).or_else(in_state(Screen::Launching)));
    app.add_systems(Update, draw_notification.run_if(has_font).in_set(RenderingSystems::DrawScreens));
}

fn draw_notification(
    mut draw_list: ResMut<DrawList>,
    mut notifications: ResMut<Notifications>,
    layout: Res<WindowLayout>,
    time: Res<Time<Real>>,
    mut elapsed_seconds: Local<f32>,
) {
    notifications.dedup();
    let Some(notification) = notifications.first() else { return };
    let top_right = UI_SIZE - MARGIN;
    let line_count = Painter::wrap_text(notification, top_right.x - MARGIN.x).len().min(MAX_LINE_COUNT);
    let area = Rect::new(MARGIN.x, top_right.y - LINE_HEIGHT * line_count as f32, top_right.x, top_right.y);
    let mut painter = draw_list.create_painter(layout.ui_space, DrawLayer::Notification);
    painter.draw_panel(area.inflate(3.0), palette::ORANGE);
    painter.draw_paragraph(notification, area, Align::Left, palette::YELLOW);

    *elapsed_seconds += time.delta_secs();
    if *elapsed_seconds > NOTIFICATION_DURATION_SECONDS {
        notifications.remove(0);
        *elapsed_seconds = 0.0;
    }
}
