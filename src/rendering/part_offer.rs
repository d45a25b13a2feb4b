//! Draws the cards of a ship part offer.

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList, Painter},
    layout::{UI_SIZE, WindowLayout},
    palette,
    playfield::PlayfieldView,
    text::{Align, glyphs},
};
use crate::game::{OfferCard, PartSelection};

const CARD_SIZE: Vec2 = Vec2::new(118.0, 132.0);
const CARD_SPACING: f32 = 125.0;
const CARD_CENTRE_Y: f32 = 142.0;
const UI_CENTRE_X: f32 = UI_SIZE.x / 2.0;

fn compute_card_rect(index: usize, card_count: usize) -> Rect {
    let offset_from_centre = index as f32 - (card_count - 1) as f32 / 2.0;
    Rect::from_center_size(Vec2::new(UI_CENTRE_X + offset_from_centre * CARD_SPACING, CARD_CENTRE_Y), CARD_SIZE)
}

/// Returns the index of the card that contains `point`, which is in UI coordinates.
pub fn find_card_at(point: Vec2, card_count: usize) -> Option<usize> {
    (0..card_count).find(|&index| compute_card_rect(index, card_count).contains(point))
}

pub(super) fn draw_offer(
    mut draw_list: ResMut<DrawList>,
    layout: Res<WindowLayout>,
    playfield: Single<&PlayfieldView>,
) {
    let snapshot = playfield.latest_snapshot();
    if snapshot.offer_cards.is_empty() {
        return;
    }
    let selections: Vec<_> =
        snapshot.players.iter().filter_map(|player| Some((player.player_slot, player.part_selection?))).collect();
    let is_selection_complete = selections.iter().all(|(_, selection)| selection.is_confirmed);
    let mut painter = draw_list.create_painter(layout.ui_space, DrawLayer::Hud);
    let heading = if is_selection_complete { "BOLTED ON" } else { "CHOOSE A PART" };
    painter.draw_scaled_text(heading, Vec2::new(UI_CENTRE_X, 226.0), Align::Centre, palette::CYAN, 2.0);
    for (index, card) in snapshot.offer_cards.iter().enumerate() {
        let card_selections: Vec<_> =
            selections.iter().copied().filter(|(_, selection)| selection.cursor_index == index).collect();
        if !is_selection_complete || !card_selections.is_empty() {
            draw_card(
                &mut painter,
                card,
                compute_card_rect(index, snapshot.offer_cards.len()),
                &card_selections,
                selections.len(),
            );
        }
    }
    if !is_selection_complete {
        let key_hint = format!("{}{} point   Fire, Enter or a click takes it", glyphs::LEFT_ARROW, glyphs::RIGHT_ARROW);
        painter.draw_text(&key_hint, Vec2::new(UI_CENTRE_X, 64.0), Align::Centre, palette::LIGHT_GREY);
        painter.draw_text(
            "A hit on a part takes the part, not the ship.",
            Vec2::new(UI_CENTRE_X, 52.0),
            Align::Centre,
            palette::GREY,
        );
    }
}

/// Draws one card. `card_selections` has the slot and selection of each player whose cursor is on it.
fn draw_card(
    painter: &mut Painter,
    card: &OfferCard,
    area: Rect,
    card_selections: &[(usize, PartSelection)],
    player_count: usize,
) {
    painter.draw_panel(area, palette::DARK_GREY);
    if !card_selections.is_empty() {
        painter.fill_rect(area, palette::DARK_NAVY);
    }
    for (border_index, &(player_slot, selection)) in card_selections.iter().enumerate() {
        let colour = if selection.is_confirmed { palette::LIME } else { palette::PLAYER_COLOURS[player_slot] };
        painter.draw_border(area.inflate(2.0 * border_index as f32), colour);
        if player_count > 1 {
            let (x, align) =
                if player_slot == 0 { (area.min.x + 3.0, Align::Left) } else { (area.max.x - 3.0, Align::Right) };
            let label = format!("{}P{}", player_slot + 1, if selection.is_confirmed { " ok" } else { "" });
            painter.draw_text(&label, Vec2::new(x, area.max.y - 22.0), align, colour);
        }
    }
    let content_area = area.inflate(-5.0);
    let title_colour = if card_selections.is_empty() { palette::LIGHT_GREY } else { palette::YELLOW };
    painter.draw_text(
        &Painter::truncate_text(&card.title, content_area.width()),
        Vec2::new(area.center().x, area.max.y - 10.0),
        Align::Centre,
        title_colour,
    );

    let column_width = content_area.width() / card.ship_previews.len() as f32;
    for (column, ship) in card.ship_previews.iter().enumerate() {
        let left_x = content_area.min.x + column_width * column as f32;
        painter.draw_ship_in_rect(
            ship,
            Rect::new(left_x + 1.0, area.min.y + 54.0, left_x + column_width - 1.0, area.max.y - 20.0),
        );
    }
    painter.draw_paragraph(
        &card.description,
        Rect { max: content_area.max.with_y(area.min.y + 52.0), ..area.inflate(-3.0) },
        Align::Centre,
        palette::LIGHT_GREY,
    );
}
