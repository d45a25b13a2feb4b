//! The systems that draw a playfield, shared by the window and [`OffscreenRenderer`](super::OffscreenRenderer).

use bevy::{ecs::schedule::ScheduleConfigs, ecs::system::ScheduleSystem, prelude::*};

use super::{
    background, banner, bodies, collider_overlay, contact_magnifier, death_animation,
    draw_list::DrawList,
    effect_updates, floating_text, hud,
    layout::WindowLayout,
    part_offer,
    playfield::{self, PlayfieldView},
    visual_effects,
};

/// Registers the components and resources that [`build_drawing_systems`] needs, except `Settings` and `Time`.
pub(super) fn init_drawing_resources(world: &mut World) {
    world.register_required_components::<PlayfieldView, visual_effects::VisualEffects>();
    world.register_required_components::<PlayfieldView, floating_text::FloatingTexts>();
    world.register_required_components::<PlayfieldView, death_animation::DeathAnimations>();
    world.register_required_components::<PlayfieldView, contact_magnifier::ContactMagnifier>();
    world.register_required_components::<PlayfieldView, collider_overlay::IntersectionMarkers>();
    world.init_resource::<DrawList>();
    world.init_resource::<WindowLayout>();
    world.init_resource::<effect_updates::EffectSounds>();
    world.init_resource::<collider_overlay::ColliderOverlay>();
}

pub(super) fn build_effect_systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        effect_updates::advance_effects,
        visual_effects::update_shake_offset,
        contact_magnifier::capture_impact,
        collider_overlay::update_intersection_markers,
    )
        .chain()
}

pub(super) fn build_drawing_systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        playfield::discard_processed_snapshots,
        background::draw_field_background,
        bodies::draw_bodies,
        death_animation::draw_death_animations,
        visual_effects::draw_effects,
        floating_text::draw_floating_texts,
        collider_overlay::draw_collider_overlay,
        background::draw_field_mask,
        hud::draw_hud,
        banner::draw_banners,
        part_offer::draw_offer,
        contact_magnifier::draw_magnifier,
    )
        .chain()
}
