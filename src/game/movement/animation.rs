//! Updates each enemy's timers, sprite frame and collider, and each body's collision layers.

use std::sync::Arc;

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use crate::{
    collision::{CollisionLayers, PolygonCollider},
    game::state::{
        enemy::{Enemy, SpawnState},
        setup::GameRules,
        shard::Settled,
        sprite_frame::SpriteFrame,
        team::Team,
    },
    pack::{EnemyDefinition, Frame, Id, Pack, SpriteStrip, Surface},
};

pub(super) fn update_bodies(
    rules: Res<GameRules>,
    mut bodies: Query<(
        &Team,
        &Surface,
        &mut CollisionLayers,
        Has<Settled>,
        Option<&mut Enemy>,
        &mut SpriteFrame,
        &mut PolygonCollider,
    )>,
) {
    bodies.iter_mut().for_each(|(&team, &surface, mut layers, is_settled, enemy, sprite_frame, collider)| {
        let Some(enemy) = enemy.map(Mut::into_inner) else {
            return *layers = team.get_body_layers(surface, is_settled);
        };
        let (definition, is_active) = (&rules.enemies[enemy.kind], enemy.spawn_state == SpawnState::Active);
        *layers = if is_active {
            team.get_body_layers(surface, definition.neutral || is_settled)
        } else {
            CollisionLayers::NONE
        };
        enemy.phase_age_ticks += u32::from(is_active);
        enemy.ticks_since_damage = enemy.ticks_since_damage.saturating_add(1);
        enemy.warning_ticks = enemy.warning_ticks.saturating_sub(1);

        let sprite_id = definition.get_phase_sprite(enemy.phase_index);
        let sprite = &rules.sprites[sprite_id];
        let frame_index = enemy.march_step_count.unwrap_or_else(|| {
            sprite.frame_index_at_age(
                enemy.phase_age_ticks,
                definition.frame_seconds,
                EnemyDefinition::DEFAULT_FRAME_DURATION,
            )
        });
        // Replace the frame only when its sprite or index changes, because an eroded enemy holds a carved copy.
        let next_sprite_frame = (sprite_id, frame_index % sprite.frames.len() as u32);
        if enemy.current_sprite_frame != next_sprite_frame {
            change_frame(enemy, next_sprite_frame, sprite_frame.into_inner(), collider.into_inner(), &rules);
        }
    });
}

fn change_frame(
    enemy: &mut Enemy,
    next_sprite_frame: (Id<SpriteStrip>, u32),
    sprite_frame: &mut SpriteFrame,
    collider: &mut PolygonCollider,
    pack: &Pack,
) {
    let [uncarved_frame, next_frame] =
        [enemy.current_sprite_frame, next_sprite_frame].map(|(sprite, index)| pack.sprites[sprite].get_frame(index));
    if !Arc::ptr_eq(uncarved_frame, &sprite_frame.frame) {
        record_carved_pixels(enemy, &uncarved_frame.pixels, &sprite_frame.frame.pixels);
    }
    if let Some(frame) = remove_carved_pixels(enemy, next_frame) {
        collider.0 = pack.get_collider_shape(&pack.enemies[enemy.kind], &frame, next_sprite_frame.1).clone();
        (enemy.current_sprite_frame, sprite_frame.frame) = (next_sprite_frame, frame);
    }
}

fn record_carved_pixels(enemy: &mut Enemy, uncarved: &RgbaImage, carved: &RgbaImage) {
    let mask = enemy.carved_masks.entry(carved.dimensions()).or_insert_with(|| vec![false; carved.pixels().len()]);
    for (is_carved, (before, after)) in mask.iter_mut().zip(uncarved.pixels().zip(carved.pixels())) {
        *is_carved |= before != after;
    }
}

/// Returns `None` if nothing of `frame` would be left, because no shot could then hit the enemy.
fn remove_carved_pixels(enemy: &Enemy, frame: &Arc<Frame>) -> Option<Arc<Frame>> {
    let Some(mask) = enemy.carved_masks.get(&frame.pixels.dimensions()) else { return Some(frame.clone()) };
    let mut pixels = RgbaImage::clone(&frame.pixels);
    pixels.pixels_mut().zip(mask).filter(|(_, is_carved)| **is_carved).for_each(|(pixel, _)| *pixel = Rgba([0; 4]));
    Some(Arc::new(Frame::new(pixels))).filter(|frame| !frame.shape.is_empty())
}
