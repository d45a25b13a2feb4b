//! Selects an offered ship part by mouse or menu confirm. The simulation handles selection by moving and firing.

use bevy::prelude::*;

use super::run_state::RunState;
use crate::{
    game::OfferAction,
    input::{InputAction, InputBindings, MenuCommand},
    rendering::{WindowLayout, find_card_at},
    ui::{GameSession, input_dispatch::PendingPress},
};

/// Queues an `OfferAction`. A gamepad acts for its player slot; the mouse and Enter for the first undecided player.
pub(super) fn handle_part_selection_press(
    run_query: Single<(&mut RunState, &GameSession)>,
    mut pending_press: ResMut<PendingPress>,
    bindings: Res<InputBindings>,
    layout: Res<WindowLayout>,
) {
    let (mut run, session) = run_query.into_inner();
    let Some(press) = (**pending_press)
        .as_ref()
        .filter(|press| !press.is_bound_to_ship_action(&bindings) && !press.is_bound_to(InputAction::Pause, &bindings))
    else {
        return;
    };
    let game = session.current_game();
    let mut undecided_players = game
        .players()
        .iter()
        .zip(&game.part_offer().selections)
        .filter(|(_, selection_state)| !selection_state.is_confirmed);
    let Some((player, selection_state)) = undecided_players
        .find(|(player, _)| press.player_slot.is_none_or(|player_slot| player_slot == player.player_slot))
    else {
        return;
    };
    let card_index = match press.pointer_position {
        Some(pointer_position) => {
            find_card_at(layout.ui_space.to_local(pointer_position), game.part_offer().parts.len())
        }
        None => Some(selection_state.cursor_index),
    };
    let selection_input = match (card_index, press.menu_command) {
        (Some(card_index), Some(MenuCommand::Confirm)) => OfferAction::Select(card_index as u8),
        (Some(card_index), None) if press.pointer_position.is_some() => OfferAction::Highlight(card_index as u8),
        _ => return,
    };
    pending_press.take();
    // Mouse movement must not overwrite a click that no tick has consumed yet.
    if !matches!(run.pending_part_selections[player.player_slot], Some(OfferAction::Select(_))) {
        run.pending_part_selections[player.player_slot] = Some(selection_input);
    }
}
