//! Advances particles, death animations and floating text through each tick since the previous frame.

use bevy::prelude::*;

use super::{
    death_animation::DeathAnimations, floating_text::FloatingTexts, playfield::PlayfieldView,
    visual_effects::VisualEffects,
};

/// The names of the sounds that visual effects started in this frame. The `audio` module plays them.
#[derive(Resource, Default)]
pub struct EffectSounds(pub Vec<&'static str>);

/// Advances the effects one tick at a time, so that the result is independent of the frame rate.
pub(super) fn advance_effects(
    view_query: Single<(&PlayfieldView, &mut VisualEffects, &mut DeathAnimations, &mut FloatingTexts)>,
    mut effect_sounds: ResMut<EffectSounds>,
) {
    effect_sounds.0.clear();
    let (playfield, mut effects, mut death_animations, mut floating_texts) = view_query.into_inner();
    let preroll_ticks = playfield.preroll_events.iter().map(|(session_tick, events)| (*session_tick, events, false));
    let new_ticks =
        playfield.new_snapshots().iter().map(|snapshot| (snapshot.session_tick, &snapshot.events, !playfield.is_demo));
    for (session_tick, events, is_audible) in preroll_ticks.chain(new_ticks) {
        effects.advance_to_tick(session_tick, events);
        floating_texts.advance_one_tick(events, playfield.latest_snapshot().field_size.x);
        let sounds = death_animations.advance_to_tick(session_tick, events, &mut effects);
        effect_sounds.0.extend(sounds.into_iter().filter(|_| is_audible));
    }
}
