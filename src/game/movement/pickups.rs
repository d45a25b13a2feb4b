//! Moves pickups downward and animates them.

use bevy::prelude::*;

use crate::{
    collision::{PolygonCollider, Pose},
    game::state::{pickup::Pickup, setup::GameRules, sprite_frame::SpriteFrame},
    pack::{Period, SECONDS_PER_TICK},
};

const DEFAULT_PICKUP_FRAME_DURATION: Period = Period::new(0.2);

pub(super) fn move_pickups(
    rules: Res<GameRules>,
    mut pickups: Query<(&mut Pickup, &mut Pose, &mut SpriteFrame, &mut PolygonCollider)>,
) {
    for (mut pickup, mut pose, mut sprite_frame, mut collider) in &mut pickups {
        let item = &rules.items[pickup.kind];
        let next_position = pose.position - Vec2::Y * *item.speed * SECONDS_PER_TICK;
        pose.glide_to(next_position);
        pickup.age_ticks += 1;
        sprite_frame.set_frame(
            rules.sprites[item.sprite].frame_at_age(pickup.age_ticks, None, DEFAULT_PICKUP_FRAME_DURATION),
            &mut collider,
        );
    }
}
