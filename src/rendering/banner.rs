//! Draws the banners over the field: the wave title, the current player and the bonus summary.

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList, Painter},
    hud::select_text_layer,
    layout::{UI_SIZE, WindowLayout},
    palette,
    playfield::PlayfieldView,
    text::{Align, LINE_HEIGHT},
};
use crate::game::{PlayerHud, ScoreBonus, WaveState, WaveTitle};

/// The display duration of a wave's title, and the duration of its fade in and fade out.
const TITLE_DURATION_TICKS: u32 = 170;
const FADE_TICKS: f32 = 20.0;

const UI_CENTRE_X: f32 = UI_SIZE.x / 2.0;

pub(super) fn draw_banners(
    mut draw_list: ResMut<DrawList>,
    layout: Res<WindowLayout>,
    playfield: Single<&PlayfieldView>,
) {
    let snapshot = playfield.latest_snapshot();
    let heading = match snapshot.wave_state {
        WaveState::Cleared { .. } if snapshot.countdown_ticks == Some(0) => Some("TIME UP"),
        WaveState::Cleared { .. } => Some("WAVE CLEAR"),
        _ => None,
    };
    if let Some(heading) = heading {
        return draw_bonus_summary(
            &mut draw_list.create_painter(layout.ui_space, DrawLayer::Hud),
            heading,
            &snapshot.players,
        );
    }
    let mut painter = draw_list
        .create_painter(layout.ui_space, select_text_layer(&layout, measure_title_width(&snapshot.wave_title)));
    if let WaveState::FlyOut { .. } = snapshot.wave_state {
        draw_bonus_summary(&mut painter, "ALL CLEAR", &snapshot.players);
    }
    if snapshot.wave_state == WaveState::Fighting && snapshot.wave_age_ticks < TITLE_DURATION_TICKS {
        let alpha =
            (snapshot.wave_age_ticks.min(TITLE_DURATION_TICKS - snapshot.wave_age_ticks) as f32 / FADE_TICKS).min(1.0);
        draw_wave_title(&mut painter, &snapshot.wave_title, alpha);
        if snapshot.wave_title.has_boss {
            draw_boss_warning(&mut painter, snapshot.wave_age_ticks, alpha);
        }
    }
    if let Some(player_slot) = snapshot.announced_player_slot {
        painter.draw_text(
            &format!("PLAYER {}", player_slot + 1),
            Vec2::new(UI_CENTRE_X, 74.0),
            Align::Centre,
            palette::PLAYER_COLOURS[player_slot],
        );
    }
}

fn measure_title_width(title: &WaveTitle) -> f32 {
    let text_width = Painter::measure_text_width(&title.hint).max(2.0 * Painter::measure_text_width(&title.name));
    if title.has_boss { UI_SIZE.x } else { text_width.min(UI_SIZE.x) }
}

fn draw_wave_title(painter: &mut Painter, title: &WaveTitle, alpha: f32) {
    let sector_label =
        Painter::truncate_text(&title.sector_name.as_deref().unwrap_or("Endless").to_uppercase(), UI_SIZE.x);
    let name = Painter::truncate_text(&title.name, UI_CENTRE_X);
    let hint_area = Rect::new(8.0, 60.0, UI_SIZE.x - 8.0, 84.0);
    painter.draw_text(&sector_label, Vec2::new(UI_CENTRE_X, 112.0), Align::Centre, palette::CYAN.with_alpha(alpha));
    painter.draw_scaled_text(&name, Vec2::new(UI_CENTRE_X, 96.0), Align::Centre, palette::WHITE.with_alpha(alpha), 2.0);
    painter.draw_paragraph(&title.hint, hint_area, Align::Centre, palette::LIGHT_GREY.with_alpha(alpha));
}

/// Draws two bands of hazard stripes that scroll in opposite directions. They never blink.
fn draw_boss_warning(painter: &mut Painter, age_ticks: u32, alpha: f32) {
    const STRIPE_SPACING: u32 = 16;
    let colour = palette::RED.with_alpha(alpha);
    painter.fill_rect(Rect::new(0.0, 124.0, UI_SIZE.x, 164.0), palette::NEAR_BLACK.with_alpha(0.7 * alpha));
    for (y, scroll_offset) in
        [(126.0, age_ticks / 2 % STRIPE_SPACING), (158.0, STRIPE_SPACING - age_ticks / 2 % STRIPE_SPACING)]
    {
        for stripe in 0..=UI_SIZE.x as u32 / STRIPE_SPACING {
            let left_x = (stripe * STRIPE_SPACING + scroll_offset) as f32 - STRIPE_SPACING as f32;
            let stripe = Rect::new(left_x, y, left_x + 9.0, y + 4.0).intersect(Rect::from_corners(Vec2::ZERO, UI_SIZE));
            painter.fill_rect(stripe, colour);
        }
    }
    painter.draw_scaled_text("W A R N I N G", Vec2::new(UI_CENTRE_X, 144.0), Align::Centre, colour, 2.0);
}

/// Draws a table with a row for each bonus and a column for each active player.
fn draw_bonus_summary(painter: &mut Painter, heading: &str, players: &[PlayerHud]) {
    let players: Vec<_> = players.iter().filter(|player| player.is_playing).collect();
    let row_count = players.first().map_or(0, |player| player.bonuses.len());
    let width = 104.0 + 68.0 * players.len() as f32;
    let height = if row_count == 0 { 32.0 } else { 38.0 + row_count as f32 * LINE_HEIGHT };
    let area = Rect::from_center_size(UI_SIZE / 2.0 + Vec2::Y * 20.0, Vec2::new(width, height));
    painter.draw_panel(area, palette::DARK_GREY);
    painter.draw_scaled_text(heading, Vec2::new(area.center().x, area.max.y - 16.0), Align::Centre, palette::LIME, 2.0);
    for (column, player) in players.into_iter().enumerate() {
        let right_x = area.min.x + 162.0 + 68.0 * column as f32;
        for (row, bonus) in player.bonuses.iter().enumerate() {
            let (label, value_text) = match bonus {
                ScoreBonus::Accuracy(percent, points) => ("Accuracy", format!("{percent}% +{points}")),
                ScoreBonus::NearMisses(count, points) => ("Near misses", format!("{count} +{points}")),
                ScoreBonus::Flawless(points) => ("No ship lost", format!("+{points}")),
                ScoreBonus::CleanSweep(points) => ("Clean sweep", format!("+{points}")),
                ScoreBonus::SpareShips(count, points) => ("Spare ships", format!("{count} +{points}")),
            };
            let y = area.max.y - 36.0 - row as f32 * LINE_HEIGHT;
            if column == 0 {
                painter.draw_text(label, Vec2::new(area.min.x + 10.0, y), Align::Left, palette::LIGHT_GREY);
            }
            painter.draw_text(
                &value_text,
                Vec2::new(right_x, y),
                Align::Right,
                palette::PLAYER_COLOURS[player.player_slot],
            );
        }
    }
}
