//! Offers parts between waves, and lets each player choose one.

use bevy::prelude::*;
use rand::RngExt;

use crate::{
    collision::Pose,
    game::state::{
        intent::{Intent, Intents, OfferAction, SteerDirection, TriggerState},
        part_offer::{PartOffer, PartSelection},
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        setup::{GameRules, RngStream},
    },
};

/// Confirm presses are ignored for this long after an offer appears, since they are probably unintended.
const CONFIRM_LOCKOUT_TICKS: u32 = 30;
/// The time for which the selected part is displayed before the next wave.
const POST_SELECTION_DELAY_TICKS: u32 = 45;

/// Creates the offer after `round`. It is empty if none is due, or if no part can be added for every player.
pub(super) fn create_part_offer(rules: &GameRules, round: u32, players: &Players) -> PartOffer {
    if !round.is_multiple_of(*rules.ship.offer_every) {
        return PartOffer::default();
    }
    // In a run that was saved during this offer, some players may have chosen already.
    let saved = rules.setup.checkpoint.as_ref().filter(|saved| saved.round == round);
    let has_chosen =
        |index: usize| saved.and_then(|saved| saved.players.get(index)).is_some_and(|saved| saved.has_chosen_part);
    let selecting_players: Vec<_> =
        players.iter().enumerate().filter(|(index, _)| !has_chosen(*index)).map(|(_, player)| player).collect();
    // Shuffle before filtering, so that the players' loadouts change the offer as little as possible.
    let mut rng = rules.create_round_rng(round, RngStream::PartOffer);
    let mut remaining_parts = rules.ship.parts.to_vec();
    let mut parts = Vec::new();
    while !remaining_parts.is_empty() && parts.len() < PartOffer::MAX_PART_COUNT {
        let part = remaining_parts.swap_remove(rng.random_range(0..remaining_parts.len() as u32) as usize);
        if !parts.contains(&part) && selecting_players.iter().all(|player| player.loadout.can_add_part(part, rules)) {
            parts.push(part);
        }
    }
    if parts.is_empty() || selecting_players.is_empty() {
        return PartOffer::default();
    }
    // `was_steering: true` keeps steering held since the wave from moving the cursor.
    let selection = PartSelection { cursor_index: parts.len() / 2, was_steering: true, ..default() };
    let selections =
        (0..players.len()).map(|index| PartSelection { is_confirmed: has_chosen(index), ..selection }).collect();
    PartOffer { parts, selections, ..default() }
}

impl PartOffer {
    /// Returns whether [`POST_SELECTION_DELAY_TICKS`] have passed since the last player confirmed.
    pub(super) fn is_complete(&self) -> bool {
        self.ticks_since_all_confirmed >= POST_SELECTION_DELAY_TICKS
    }
}

pub(super) fn update_part_selections(
    rules: Res<GameRules>,
    intents: Res<Intents>,
    mut offer: ResMut<PartOffer>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
    poses: Query<&Pose>,
) {
    let PartOffer { parts, selections, age_ticks, ticks_since_all_confirmed } = &mut *offer;
    if parts.is_empty() {
        return;
    }
    *age_ticks += 1;
    for (selection, player) in
        selections.iter_mut().zip(players.iter_mut()).filter(|(selection, _)| !selection.is_confirmed)
    {
        let previous_cursor_index = selection.cursor_index;
        selection.is_confirmed = apply_selection_intent(selection, intents[player.player_slot], parts.len())
            && *age_ticks >= CONFIRM_LOCKOUT_TICKS;
        if selection.is_confirmed {
            player.loadout.add_part(parts[selection.cursor_index], &rules);
            let ship = player.ship.and_then(|ship| poses.get(ship).ok());
            events.write(ship.map_or(PresentationEvent::GlobalEffect(EffectKind::PartAttached), |ship| {
                PresentationEvent::PositionalEffect(EffectKind::PartAttached, ship.position)
            }));
        } else if selection.cursor_index != previous_cursor_index {
            events.write(PresentationEvent::GlobalEffect(EffectKind::PartHighlighted));
        }
    }
    *ticks_since_all_confirmed += u32::from(selections.iter().all(|selection| selection.is_confirmed));
}

/// Moves the cursor of `selection` among `part_count` parts. Returns whether `intent` confirms the highlighted part.
fn apply_selection_intent(selection: &mut PartSelection, intent: Intent, part_count: usize) -> bool {
    if let Some(OfferAction::Highlight(index) | OfferAction::Select(index)) = intent.offer_action {
        selection.cursor_index = usize::from(index).min(part_count - 1);
    } else if !selection.was_steering {
        selection.cursor_index =
            selection.cursor_index.saturating_add_signed(intent.steer as isize).min(part_count - 1);
    }
    selection.was_steering = intent.steer != SteerDirection::Neutral;

    let is_fire_pressed = selection.was_trigger_released && intent.trigger == TriggerState::Pressed;
    selection.was_trigger_released = intent.trigger == TriggerState::Released;
    is_fire_pressed || matches!(intent.offer_action, Some(OfferAction::Select(_)))
}
