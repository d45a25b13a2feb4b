//! A boss's death animation: cracks spread from the final hit, then the sprite splits along them. Visual only.

use std::{collections::BTreeMap, f32::consts::TAU};

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use super::{
    draw_list::{DrawLayer, DrawList, TextureSource},
    layout::WindowLayout,
    palette,
    playfield::PlayfieldView,
    visual_effects::VisualEffects,
};
use crate::{
    game::{EnemyDeathInfo, PresentationEvent},
    geometry::Placement,
    pack::{Frame, SECONDS_PER_TICK},
};

/// The crack pattern around the impact point: the number of wedges, and the ring width in pixels.
const CRACK_WEDGE_COUNT: f32 = 9.0;
const CRACK_RING_WIDTH: f32 = 21.0;
/// The fractions of the duration at which the cracks reach the farthest fragment and the explosion starts.
const CRACK_END_FRACTION: f32 = 0.5;
const EXPLOSION_START_FRACTION: f32 = 0.62;
/// The downward acceleration of fragments, in pixels per second squared.
const FRAGMENT_GRAVITY: f32 = 120.0;
/// Bounds the cost: each fragment has its own images, and a pack may set `throes` on many enemies.
const MAX_FRAGMENTS: usize = 600;

const CRACK_COLOUR: Rgba<u8> = Rgba([0xff, 0xe6, 0x6b, 0xff]);

struct Fragment {
    intact_texture: TextureSource,
    /// A copy of `intact_texture` with its cracks drawn in `CRACK_COLOUR`.
    cracked_texture: TextureSource,
    size: Vec2,
    placement: Placement,
    velocity: Vec2,
    angular_velocity: f32,
    /// The time from the death until this fragment cracks.
    crack_delay_seconds: f32,
}

struct DeathAnimation {
    fragments: Vec<Fragment>,
    impact_point: Vec2,
    duration_seconds: f32,
    /// The session tick of the death.
    start_tick: u32,
}

#[derive(Component, Default)]
pub(super) struct DeathAnimations(Vec<DeathAnimation>);

/// Returns the wedge and ring indices of `position`. One crack runs down from `impact_point`, along the shots' path.
fn compute_fracture_cell(position: Vec2, impact_point: Vec2) -> (i32, i32) {
    let offset = position - impact_point;
    let distance = offset.length();
    let revolutions = Vec2::NEG_Y.angle_to(offset) / TAU;
    // A triangle wave makes the cracks jagged instead of straight.
    let triangle_wave = |phase: f32| (phase.rem_euclid(2.0) - 1.0).abs() - 0.5;
    let wedge = (revolutions * CRACK_WEDGE_COUNT + triangle_wave(distance / 6.0) * 7.0 / distance.max(8.0)).floor();
    let ring = (distance / CRACK_RING_WIDTH + wedge * 0.37 % 1.0 + triangle_wave(revolutions * 40.0) * 0.2).floor();
    (wedge as i32, ring as i32)
}

impl DeathAnimation {
    fn new(dying_enemy: &EnemyDeathInfo, start_tick: u32) -> Self {
        let mut fragments = Vec::new();
        for (frame, placement) in &dying_enemy.bodies {
            split_into_fragments(frame, placement, dying_enemy.crack_origin, &mut fragments);
        }
        let compute_distance = |fragment: &Fragment| fragment.placement.position.distance(dying_enemy.crack_origin);
        let max_distance = fragments.iter().map(compute_distance).fold(1.0, f32::max);
        for fragment in &mut fragments {
            fragment.crack_delay_seconds =
                compute_distance(fragment) / max_distance * CRACK_END_FRACTION * dying_enemy.duration_seconds;
        }
        Self {
            fragments,
            impact_point: dying_enemy.crack_origin,
            duration_seconds: dying_enemy.duration_seconds,
            start_tick,
        }
    }

    /// Returns the animation's age at the start of `current_tick`.
    fn compute_age_seconds(&self, current_tick: u32) -> f32 {
        current_tick.saturating_sub(self.start_tick) as f32 * SECONDS_PER_TICK
    }

    fn explosion_delay_seconds(&self) -> f32 {
        EXPLOSION_START_FRACTION * self.duration_seconds
    }
}

/// Appends a fragment for each fracture cell that contains solid pixels of `frame`.
fn split_into_fragments(frame: &Frame, placement: &Placement, impact_point: Vec2, fragments: &mut Vec<Fragment>) {
    let to_world = placement.to_affine();
    let find_cell = |pixel: IVec2| {
        compute_fracture_cell(to_world.transform_point2(frame.pixel_to_local(pixel.as_vec2() + 0.5)), impact_point)
    };
    let mut cells: BTreeMap<_, Vec<UVec2>> = BTreeMap::new();
    for (x, y, _) in frame.pixels.enumerate_pixels().filter(|(.., pixel)| Frame::is_solid_pixel(pixel)) {
        cells.entry(find_cell(UVec2::new(x, y).as_ivec2())).or_default().push(UVec2::new(x, y));
    }
    for (cell, cell_pixels) in cells.into_iter().take(MAX_FRAGMENTS.saturating_sub(fragments.len())) {
        let rect = cell_pixels.iter().fold(URect::EMPTY, |rect, &pixel_position| {
            rect.union_point(pixel_position).union_point(pixel_position + 1)
        });
        let mut intact_image = RgbaImage::new(rect.width(), rect.height());
        let mut cracked_image = intact_image.clone();
        for pixel_position in cell_pixels {
            let is_edge = [IVec2::X, IVec2::Y].iter().any(|&step| find_cell(pixel_position.as_ivec2() + step) != cell);
            intact_image[(pixel_position - rect.min).into()] = frame.pixels[pixel_position.into()];
            cracked_image[(pixel_position - rect.min).into()] =
                if is_edge { CRACK_COLOUR } else { frame.pixels[pixel_position.into()] };
        }
        let position = to_world.transform_point2(frame.pixel_to_local(rect.as_rect().center()));
        let outward_direction = (position - impact_point).normalize_or(Vec2::Y);
        // Derive speed and spin from the cell, so that they are equal for every body's fragment in that cell.
        let cell_variation = ((cell.0 * 7 + cell.1 * 13).rem_euclid(11)) as f32 / 10.0;
        fragments.push(Fragment {
            intact_texture: TextureSource::Image(intact_image.into()),
            cracked_texture: TextureSource::Image(cracked_image.into()),
            size: rect.size().as_vec2(),
            placement: Placement { position, ..placement.interpolate(1.0) },
            velocity: outward_direction * (35.0 + 55.0 * cell_variation) + Vec2::Y * 25.0,
            angular_velocity: (cell_variation - 0.5) * 6.0,
            crack_delay_seconds: 0.0,
        });
    }
}

impl DeathAnimations {
    /// Advances the animations to `current_tick`, and starts those in `events`. Returns the names of sounds to play.
    pub fn advance_to_tick(
        &mut self,
        current_tick: u32,
        events: &[PresentationEvent],
        effects: &mut VisualEffects,
    ) -> Vec<&'static str> {
        for event in events {
            let PresentationEvent::DeathAnimationStarted(death_info) = event else { continue };
            if self.0.iter().map(|animation| animation.fragments.len()).sum::<usize>() < MAX_FRAGMENTS {
                self.0.push(DeathAnimation::new(death_info, current_tick));
            } else {
                death_info.bodies.iter().for_each(|(frame, placement)| effects.shatter_sprite(frame, placement));
            }
            effects.trigger_flash(0.5);
        }
        let mut sounds = Vec::new();
        self.0.retain(|animation| animation.compute_age_seconds(current_tick) < animation.duration_seconds);
        for animation in &self.0 {
            let tick_interval =
                animation.compute_age_seconds(current_tick)..animation.compute_age_seconds(current_tick + 1);
            if tick_interval.contains(&animation.explosion_delay_seconds()) {
                effects.emit_sparks(animation.impact_point, 160, 260.0, palette::YELLOW);
                effects.trigger_shake(f32::MAX);
                effects.trigger_flash(1.0);
                sounds.push("wreck");
            }
            for (index, fragment) in animation
                .fragments
                .iter()
                .enumerate()
                .filter(|(_, fragment)| tick_interval.contains(&fragment.crack_delay_seconds))
            {
                effects.emit_sparks(fragment.placement.position, 4, 70.0, palette::ORANGE);
                effects.trigger_shake(1.2);
                sounds.extend((index % 8 == 0).then_some("sever"));
            }
        }
        sounds
    }
}

pub(super) fn draw_death_animations(
    mut draw_list: ResMut<DrawList>,
    view_query: Single<(&PlayfieldView, &DeathAnimations, &VisualEffects)>,
    layout: Res<WindowLayout>,
) {
    let (playfield, animations, effects) = *view_query;
    let mut painter = draw_list.create_painter(effects.apply_shake_offset(layout.field_space), DrawLayer::Debris);
    for animation in &animations.0 {
        let age_seconds = playfield.compute_seconds_since(animation.start_tick);
        let flight_seconds = (age_seconds - animation.explosion_delay_seconds()).max(0.0);
        // Dim the fragments to show that they do not collide, and fade them out at the end.
        let tint = Color::srgb(0.85, 0.8, 0.8)
            .with_alpha(((1.0 - age_seconds / animation.duration_seconds) * 6.0).clamp(0.0, 1.0));
        for fragment in &animation.fragments {
            let texture = if age_seconds >= fragment.crack_delay_seconds {
                &fragment.cracked_texture
            } else {
                &fragment.intact_texture
            };
            let mut placement = fragment.placement;
            placement.position +=
                (fragment.velocity - Vec2::Y * FRAGMENT_GRAVITY * flight_seconds / 2.0) * flight_seconds;
            placement.rotation *= Rot2::radians(fragment.angular_velocity * flight_seconds);
            painter.draw_transformed_image(texture.clone(), fragment.size, &placement, tint);
        }
    }
}
