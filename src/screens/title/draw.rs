//! Draws the title screen's background, logo and points table.

use bevy::prelude::*;

use super::attract_mode::{AttractModeState, AttractPhase};
use crate::{
    geometry::Placement,
    pack::{EnemyDefinition, Pack, TableInputs, seconds_to_ticks},
    rendering::{
        Align, DrawLayer, DrawList, Painter, TextureSource, UI_SIZE, WindowLayout, draw_background_layers, palette,
    },
    ui::{MenuStack, built_in_packs::BuiltInPacks, ui_images::UiImages},
};

const CENTRE_X: f32 = UI_SIZE.x / 2.0;
/// Number of rows in each of the points table's two columns.
const ROWS_PER_COLUMN: usize = 7;

pub(super) fn draw_title_screen(
    mut draw_list: ResMut<DrawList>,
    attract_state: Single<&AttractModeState>,
    built_in_packs: Res<BuiltInPacks>,
    menus: Res<MenuStack>,
    layout: Res<WindowLayout>,
    time: Res<Time>,
    ui_images: Res<UiImages>,
) {
    let pack = built_in_packs.iter_playable().next();
    if let Some(pack) = pack.filter(|_| attract_state.phase != AttractPhase::BotDemo) {
        let mut painter = draw_list.create_painter(layout.ui_space, DrawLayer::Background);
        let window_rect = layout.ui_space.compute_window_bounds(layout.window_size);
        draw_background_layers(
            &mut painter,
            &pack.collect_background_layers(&pack.sectors[0]),
            window_rect,
            time.elapsed_secs_f64(),
        );
    }
    let mut painter = draw_list.create_painter(layout.ui_space, DrawLayer::Panel);
    if attract_state.phase != AttractPhase::Menu {
        painter.draw_text("Press any key", Vec2::new(CENTRE_X, 9.0), Align::Centre, palette::YELLOW);
    } else if menus.depth() == 1 {
        let logo_size = UVec2::from(ui_images.logo.dimensions()).as_vec2();
        let logo_rect = Rect::from_center_size(Vec2::new(CENTRE_X, 200.0), logo_size);
        painter.draw_image(&TextureSource::Image(ui_images.logo.clone()), None, logo_rect, Color::WHITE);
        painter.draw_text("What you see is what hits.", Vec2::new(CENTRE_X, 153.0), Align::Centre, palette::CYAN);
    }
    if let Some(pack) = pack.filter(|_| attract_state.phase == AttractPhase::PointsTable) {
        draw_points_table(&mut painter, pack, time.elapsed_secs());
    }
}

fn draw_points_table(painter: &mut Painter, pack: &Pack, elapsed_seconds: f32) {
    painter.draw_panel(Rect::new(28.0, 22.0, 356.0, 244.0), palette::DARK_GREY);
    painter.draw_scaled_text("POINTS", Vec2::new(CENTRE_X, 228.0), Align::Centre, palette::CYAN, 2.0);
    let get_score = |enemy: &EnemyDefinition| *enemy.score.evaluate(&TableInputs::default());
    let mut enemies = collect_points_table_enemies(pack);
    enemies.truncate(2 * ROWS_PER_COLUMN);
    enemies.sort_by_key(|enemy| get_score(enemy));
    for (index, enemy) in enemies.into_iter().enumerate() {
        let position =
            Vec2::new(58.0 + 156.0 * (index / ROWS_PER_COLUMN) as f32, 199.0 - 26.0 * (index % ROWS_PER_COLUMN) as f32);
        let frame = pack.sprites[enemy.sprite].frame_at_age(
            seconds_to_ticks(elapsed_seconds),
            enemy.frame_seconds,
            EnemyDefinition::DEFAULT_FRAME_DURATION,
        );
        let name = Painter::truncate_text(&pack.sprites.get_name(enemy.sprite).to_uppercase(), 78.0);
        painter.draw_sprite_frame(frame, &Placement::at(position), Color::WHITE);
        painter.draw_text(&name, position + Vec2::X * 20.0, Align::Left, palette::LIGHT_GREY);
        painter.draw_text(&get_score(enemy).to_string(), position + Vec2::X * 122.0, Align::Right, palette::YELLOW);
    }
}

/// Returns one enemy per sprite, in order of appearance. Skips bosses, unkillable enemies and enemies with parts.
fn collect_points_table_enemies(pack: &Pack) -> Vec<&EnemyDefinition> {
    let mut enemies: Vec<&EnemyDefinition> = Vec::new();
    let groups = (0..pack.count_listed_stages()).flat_map(|stage| pack.get_stage_wave(stage).groups.iter());
    for enemy_id in groups.flat_map(|group| group.layout.collect_enemy_ids()) {
        let enemy = &pack.enemies[enemy_id];
        let has_new_sprite = enemies.iter().all(|other| other.sprite != enemy.sprite);
        if has_new_sprite && enemy.can_be_killed() && enemy.boss.is_none() && enemy.parts.is_empty() {
            enemies.push(enemy);
        }
    }
    enemies
}
