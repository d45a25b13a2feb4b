//! Ends the game when a march reaches its `floor`, regardless of remaining lives.

use bevy::prelude::*;

use super::hit_resolver::HitResolver;
use crate::game::state::{
    messages::MarchLanded,
    presentation_event::{EffectKind, PresentationEvent},
    ship_loss::ShipLossCause,
};

pub(super) fn end_game_on_invasion(mut landings: PopulatedMessageReader<MarchLanded>, mut resolver: HitResolver) {
    let Some(&MarchLanded(enemy_kind)) = landings.read().next() else { return };
    landings.clear();
    resolver.events.write(PresentationEvent::GlobalEffect(EffectKind::MarchLanded));
    resolver.progress.has_march_landed = true;
    for player_index in 0..resolver.players.len() {
        resolver.destroy_ship(player_index, ShipLossCause::Invasion(enemy_kind), true);
        resolver.players[player_index].lives = 0;
    }
}
