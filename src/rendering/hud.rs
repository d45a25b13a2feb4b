//! Draws the HUD: scores, lives, cutter charges, items, the boss's health and the countdown.

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList, Painter},
    layout::WindowLayout,
    palette,
    playfield::PlayfieldView,
    text::{Align, LINE_HEIGHT, format_ticks_as_time},
};
use crate::{
    game::{BossHud, DrawDepth, PlayerHud, Snapshot, WaveState},
    geometry::Placement,
    pack::{Frame, TICKS_PER_SECOND},
};

/// The minimum width of the top and bottom rows, in UI pixels.
const MIN_ROW_WIDTH: f32 = 224.0;
/// The width that a column of statistics needs beside the field.
const SIDE_COLUMN_WIDTH: f32 = 44.0;
/// The maximum icon size, which is the row height. Larger icons are scaled down.
const ICON_SIZE: f32 = 13.0;
/// The maximum number of cutter charges that are shown.
const MAX_DISPLAYED_CHARGES: u32 = 6;
/// A countdown turns red with this many seconds left.
const COUNTDOWN_WARNING_SECONDS: u32 = 5;

/// Returns a layer behind the shots so that text hides none, or `Hud` if the field mask would clip text of `width`.
pub(super) fn select_text_layer(layout: &WindowLayout, width: f32) -> DrawLayer {
    if layout.compute_field_ui_rect().width() >= width - 1.0 {
        DrawLayer::Field(DrawDepth::Item)
    } else {
        DrawLayer::Hud
    }
}

pub(super) fn draw_hud(mut draw_list: ResMut<DrawList>, layout: Res<WindowLayout>, playfield: Single<&PlayfieldView>) {
    let snapshot = playfield.latest_snapshot();
    let players = &snapshot.players;
    let field_rect = layout.compute_field_ui_rect();
    let hud_rect =
        field_rect.union(Rect::from_center_size(field_rect.center(), Vec2::new(MIN_ROW_WIDTH, 0.0))).inflate(-4.0);
    let (top_y, bottom_y, centre_x) = (hud_rect.max.y - 3.0, hud_rect.min.y + 3.0, hud_rect.center().x);
    let layer = select_text_layer(&layout, MIN_ROW_WIDTH);
    let mut painter = draw_list.create_painter(layout.ui_space, layer);

    for player in players {
        let anchor = PlayerHudAnchor::new(player, hud_rect);
        anchor.draw_score(&mut painter, player, top_y);
        anchor.draw_status_row(
            &mut painter,
            player,
            bottom_y,
            hud_rect.width() / players.len() as f32,
            &playfield.cutter_key_labels[player.player_slot],
        );
    }
    let viewport_rect = layout.ui_space.to_local_rect(layout.viewport);
    if (field_rect.min.x - viewport_rect.min.x).min(viewport_rect.max.x - field_rect.max.x) >= SIDE_COLUMN_WIDTH {
        painter.layer = DrawLayer::Hud;
        draw_side_columns(&mut painter, snapshot, field_rect, top_y);
        painter.layer = layer;
    }

    let high_score = players.iter().map(|player| player.score).fold(playfield.high_score, u64::max);
    painter.draw_text(&format!("HI {high_score:06}"), Vec2::new(centre_x, top_y), Align::Centre, palette::GREY);
    let wave_label = format!("WAVE {}", snapshot.round);
    if players.len() == 1 {
        painter.draw_text(&wave_label, Vec2::new(hud_rect.max.x, top_y), Align::Right, palette::GREY);
    } else {
        painter.draw_text(&wave_label, Vec2::new(centre_x, bottom_y), Align::Centre, palette::GREY);
    }
    if let Some(boss) = &snapshot.boss {
        draw_boss_health_bar(&mut painter, boss, Vec2::new(centre_x, top_y - 10.0));
    }
    if let Some(remaining_ticks) = snapshot.countdown_ticks.filter(|_| snapshot.wave_state == WaveState::Fighting) {
        let y_offset = if snapshot.boss.is_some() { 25.0 } else { 15.0 };
        draw_countdown(&mut painter, remaining_ticks, Vec2::new(centre_x, top_y - y_offset));
    }
}

fn draw_countdown(painter: &mut Painter, remaining_ticks: u32, position: Vec2) {
    let seconds = remaining_ticks.div_ceil(TICKS_PER_SECOND);
    let colour = if seconds <= COUNTDOWN_WARNING_SECONDS { palette::RED } else { palette::YELLOW };
    painter.draw_scaled_text(&seconds.to_string(), position, Align::Centre, colour, 2.0);
}

/// The position, alignment and colour of one player's end of the top and bottom rows.
struct PlayerHudAnchor {
    x: f32,
    align: Align,
    colour: Color,
}

impl PlayerHudAnchor {
    fn new(player: &PlayerHud, hud_rect: Rect) -> Self {
        let (x, align) =
            if player.player_slot == 0 { (hud_rect.min.x, Align::Left) } else { (hud_rect.max.x, Align::Right) };
        Self {
            x,
            align,
            colour: if player.is_playing { palette::PLAYER_COLOURS[player.player_slot] } else { palette::GREY },
        }
    }

    /// Returns `self.x` moved by `distance` toward the centre of the row.
    fn offset_toward_centre(&self, distance: f32) -> f32 {
        if self.align == Align::Left { self.x + distance } else { self.x - distance }
    }

    fn draw_score(&self, painter: &mut Painter, player: &PlayerHud, y: f32) {
        painter.draw_text(
            &format!("{}P {:06}", player.player_slot + 1, player.score),
            Vec2::new(self.x, y),
            self.align,
            self.colour,
        );
        if let Some((multiplier, fraction)) = player.chain_meter {
            let colour = if multiplier > 1 { palette::YELLOW } else { palette::GREY };
            painter.draw_text(
                &format!("×{multiplier}"),
                Vec2::new(self.offset_toward_centre(66.0), y),
                self.align,
                colour,
            );
            painter.draw_progress_bar(
                Rect::new(self.offset_toward_centre(82.0), y - 2.0, self.offset_toward_centre(106.0), y + 1.0),
                fraction,
                colour,
            );
        }
    }

    /// Draws the lives, the cutter charges and the active items, in that order.
    fn draw_status_row(
        &self,
        painter: &mut Painter,
        player: &PlayerHud,
        y: f32,
        available_width: f32,
        cutter_key: &str,
    ) {
        draw_icon(painter, &player.life_icon, Vec2::new(self.offset_toward_centre(6.5), y));
        painter.draw_text(
            &format!("×{}", player.lives),
            Vec2::new(self.offset_toward_centre(16.0), y),
            self.align,
            self.colour,
        );
        let items_offset =
            40.0 + player.cutter_meter.map_or(0.0, |cutter| self.draw_cutter_charges(painter, cutter, cutter_key, y));
        let item_width = ((available_width - items_offset - 26.0) / player.active_items.len() as f32).min(100.0);
        for (index, item) in player.active_items.iter().enumerate() {
            let item_offset = items_offset + index as f32 * item_width;
            draw_icon(painter, &item.frame, Vec2::new(self.offset_toward_centre(item_offset + 5.5), y));
            let seconds = item.remaining_ticks.div_ceil(TICKS_PER_SECOND);
            let label = if item_width >= 70.0 {
                format!("{} {seconds}", Painter::truncate_text(&item.title, item_width - 34.0))
            } else {
                seconds.to_string()
            };
            let (start_x, end_x) = (
                self.offset_toward_centre(item_offset + 14.0),
                self.offset_toward_centre(item_offset + 13.0 + Painter::measure_text_width(&label)),
            );
            painter.draw_text(&label, Vec2::new(start_x, y + 1.0), self.align, palette::LIGHT_GREY);
            let fraction = item.remaining_ticks as f32 / item.duration_ticks as f32;
            painter.draw_progress_bar(Rect::new(start_x, y - 6.0, end_x, y - 5.0), fraction, palette::LIME);
        }
    }

    /// Draws a cell per charge, and `key_label` if at least one is full. Returns the width used.
    fn draw_cutter_charges(
        &self,
        painter: &mut Painter,
        (charge, max_charges): (f32, u32),
        key_label: &str,
        y: f32,
    ) -> f32 {
        const CHARGE_BAR_WIDTH: f32 = 48.0;
        const KEY_LABEL_WIDTH: f32 = 26.0;
        let cell_count = max_charges.min(MAX_DISPLAYED_CHARGES);
        let cell_spacing = CHARGE_BAR_WIDTH / cell_count as f32;
        for cell_index in 0..cell_count {
            let fraction = (charge - cell_index as f32).clamp(0.0, 1.0);
            let cell_offset = 40.0 + cell_spacing * cell_index as f32;
            let area = Rect::new(
                self.offset_toward_centre(cell_offset),
                y - 2.5,
                self.offset_toward_centre(cell_offset + cell_spacing - 3.0),
                y + 2.5,
            );
            painter.draw_progress_bar(area, fraction, if fraction == 1.0 { palette::CYAN } else { palette::GREY });
            painter.draw_border(area, if fraction == 1.0 { palette::WHITE } else { palette::DARK_GREY });
        }
        if charge >= 1.0 {
            painter.draw_text(
                &Painter::truncate_text(key_label, KEY_LABEL_WIDTH),
                Vec2::new(self.offset_toward_centre(41.0 + CHARGE_BAR_WIDTH), y),
                self.align,
                palette::CYAN,
            );
        }
        CHARGE_BAR_WIDTH + KEY_LABEL_WIDTH + 4.0
    }
}

fn draw_icon(painter: &mut Painter, frame: &Frame, position: Vec2) {
    let scale = Vec2::splat((ICON_SIZE / frame.size().max_element()).min(1.0));
    painter.draw_sprite_frame(frame, &Placement { scale, ..Placement::at(position) }, Color::WHITE);
}

/// Draws each player's statistics beside the field. With one player, the right side shows the difficulty and time.
fn draw_side_columns(painter: &mut Painter, snapshot: &Snapshot, field_rect: Rect, top_y: f32) {
    let sides = [(field_rect.min.x - 6.0, Align::Right), (field_rect.max.x + 6.0, Align::Left)];
    let mut draw_column = |side_index: usize, statistics: &[(&str, String)]| {
        let (x, align) = sides[side_index];
        for (row, (label, value_text)) in statistics.iter().enumerate() {
            let position = Vec2::new(x, top_y - 40.0 - row as f32 * 32.0);
            painter.draw_text(label, position, align, palette::DARK_GREY);
            painter.draw_text(value_text, position - Vec2::Y * LINE_HEIGHT, align, palette::LIGHT_GREY);
        }
    };
    for PlayerHud { player_slot, total_stats, .. } in &snapshot.players {
        let statistics = [
            ("KILLS", total_stats.kills.to_string()),
            ("AIM", format!("{}%", total_stats.accuracy_percent())),
            ("SHOTS", (total_stats.hits + total_stats.misses).to_string()),
        ];
        draw_column(*player_slot, &statistics);
    }
    if snapshot.players.len() == 1 {
        let time_text = format_ticks_as_time(snapshot.game_tick);
        draw_column(1, &[("LEVEL", format!("{:?}", snapshot.difficulty)), ("TIME", time_text)]);
    }
}

fn draw_boss_health_bar(painter: &mut Painter, boss: &BossHud, position: Vec2) {
    let bar_rect = Rect::new(position.x - 10.0, position.y - 2.0, position.x + 100.0, position.y + 2.0);
    painter.draw_text(
        &Painter::truncate_text(&boss.title, 120.0),
        position - Vec2::X * 16.0,
        Align::Right,
        palette::LIGHT_GREY,
    );
    painter.draw_progress_bar(
        bar_rect,
        boss.health_fraction,
        if boss.is_vulnerable { palette::RED } else { palette::ORANGE },
    );
    painter.draw_border(bar_rect, palette::DARK_GREY);
}
