//! Applies the items that ships collect, and expires them.

use bevy::prelude::*;

use crate::{
    collision::Hit,
    game::state::{
        pickup::Pickup,
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        team::Team,
    },
};

pub(super) fn expire_items(
    progress: Res<GameProgress>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
) {
    // Item timers are paused between waves, when items have no use.
    if !progress.is_fighting() {
        return;
    }
    for player in players.iter_mut() {
        for (_, remaining_ticks) in &mut player.active_items {
            *remaining_ticks -= 1;
            if *remaining_ticks == 0 {
                events.write(PresentationEvent::GlobalEffect(EffectKind::ItemExpired));
            }
        }
        player.active_items.retain(|&(_, remaining_ticks)| remaining_ticks > 0);
    }
}

pub(super) fn collect_items(
    mut hits: PopulatedMessageReader<Hit>,
    rules: Res<GameRules>,
    mut players: ResMut<Players>,
    mut events: MessageWriter<PresentationEvent>,
    mut pickups: Query<&mut Pickup>,
    teams: Query<&Team>,
) {
    for hit in hits.read() {
        let Ok(mut pickup) = pickups.get_mut(hit.source) else { continue };
        let Ok(&Team::Player(player_index)) = teams.get(hit.target) else { continue };
        let player = &mut players[player_index];
        if player.ship.is_some() && !pickup.is_collected {
            pickup.is_collected = true;
            player.apply_item(pickup.kind, &rules);
            events.write(PresentationEvent::PositionalEffect(EffectKind::ItemCollected, hit.point));
        }
    }
}
