//! Drops items from enemies that are destroyed.

use bevy::prelude::*;
use rand::RngExt;

use crate::{
    collision::Pose,
    game::state::{
        collision_layers::PICKUP_LAYERS,
        enemy::Enemy,
        messages::Killed,
        pickup::Pickup,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::{GameRng, GameRules},
        sprite_frame::{DrawDepth, SpriteFrame},
    },
    geometry::Placement,
    pack::ShipEffect,
};

pub(super) fn drop_loot(
    mut killed: PopulatedMessageReader<Killed>,
    mut commands: Commands,
    rules: Res<GameRules>,
    progress: Res<GameProgress>,
    mut rng: ResMut<GameRng>,
    mut presentation_events: MessageWriter<PresentationEvent>,
    enemies: Query<(&Enemy, &Pose)>,
) {
    let destroyed_entities = killed.read().filter(|death| death.is_destroyed).map(|death| death.entity);
    for (enemy, pose) in enemies.iter_many(destroyed_entities) {
        // Only the first entry of `drops` whose `chance` roll succeeds is dropped.
        let drops = &rules.enemies[enemy.kind].drops;
        let Some(loot) = drops.iter().find(|loot| rng.random::<f32>() < *loot.chance) else { continue };
        // Spare lives are worth points.
        if progress.is_overtime()
            && rules.items[loot.item].effects.iter().any(|effect| matches!(effect, ShipEffect::Life))
        {
            continue;
        }
        let frame = rules.sprites[rules.items[loot.item].sprite].get_frame(0);
        commands.spawn((
            Pickup { kind: loot.item, age_ticks: 0, is_collected: false },
            Pose(Placement::at(pose.position)),
            SpriteFrame::create_bundle_with_collider(frame, DrawDepth::Item),
            PICKUP_LAYERS,
        ));
        presentation_events.write(PresentationEvent::GlobalEffect(EffectKind::ItemDropped));
    }
}
