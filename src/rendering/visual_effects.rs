//! Particles, screen shake and flashes. Their RNG is seeded from the tick, and they do not affect the simulation.

use bevy::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::{
    draw_list::{DrawLayer, DrawList},
    layout::{CoordinateSpace, WindowLayout},
    palette,
    playfield::PlayfieldView,
};
use crate::{
    game::{EffectKind, PresentationEvent},
    geometry::Placement,
    pack::{Frame, SECONDS_PER_TICK},
    persistence::Settings,
};

const MAX_PARTICLES: usize = 2500;
/// The approximate particle limit per shattered sprite. Larger sprites are sampled with a larger stride.
const MAX_SHATTER_PARTICLES: f32 = 450.0;
/// The maximum shake amplitude, in field pixels.
const MAX_SHAKE_PIXELS: f32 = 3.0;
/// The drag coefficient per second, and the downward acceleration in pixels per second squared.
const PARTICLE_DRAG: f32 = 2.0;
const PARTICLE_GRAVITY: f32 = 40.0;
/// The decrease of `flash_intensity` per second.
const FLASH_DECAY_RATE: f32 = 3.0;
/// The decrease of `shake_amplitude`, in pixels per second.
const SHAKE_DECAY_RATE: f32 = 8.0;
/// The cap on particle lifetime, which otherwise grows with the size of the shattered sprite.
const MAX_PARTICLE_LIFETIME_SECONDS: f32 = 3.0;

/// A particle's initial state. Its position is computed from its age.
struct Particle {
    start_position: Vec2,
    start_velocity: Vec2,
    size: f32,
    colour: Color,
    /// The session tick on which the particle was emitted.
    spawn_tick: u32,
    lifetime_seconds: f32,
}

impl Particle {
    fn compute_position(&self, age_seconds: f32) -> Vec2 {
        let terminal_velocity = Vec2::NEG_Y * PARTICLE_GRAVITY / PARTICLE_DRAG;
        self.start_position
            + terminal_velocity * age_seconds
            + (self.start_velocity - terminal_velocity) * (1.0 - (-PARTICLE_DRAG * age_seconds).exp()) / PARTICLE_DRAG
    }
}

#[derive(Component)]
pub(super) struct VisualEffects {
    current_tick: u32,
    particles: Vec<Particle>,
    flash_intensity: f32,
    shake_amplitude: f32,
    shake_offset: Vec2,
    rng: Pcg32,
}

impl Default for VisualEffects {
    fn default() -> Self {
        let rng = Pcg32::seed_from_u64(0);
        Self {
            current_tick: 0,
            particles: Vec::new(),
            flash_intensity: 0.0,
            shake_amplitude: 0.0,
            shake_offset: Vec2::ZERO,
            rng,
        }
    }
}

impl VisualEffects {
    pub(super) fn apply_shake_offset(&self, space: CoordinateSpace) -> CoordinateSpace {
        CoordinateSpace { origin: space.origin + (self.shake_offset * space.scale).round(), ..space }
    }

    /// Advances the effects to the session tick `tick`, and starts the effects of `events`.
    pub(super) fn advance_to_tick(&mut self, tick: u32, events: &[PresentationEvent]) {
        let delta_seconds = tick.saturating_sub(self.current_tick) as f32 * SECONDS_PER_TICK;
        self.current_tick = tick;
        self.rng = Pcg32::seed_from_u64(tick.into());
        self.particles.retain(|particle| {
            (tick.saturating_sub(particle.spawn_tick) as f32) * SECONDS_PER_TICK < particle.lifetime_seconds
        });
        self.flash_intensity = (self.flash_intensity - FLASH_DECAY_RATE * delta_seconds).max(0.0);
        self.shake_amplitude = (self.shake_amplitude - SHAKE_DECAY_RATE * delta_seconds).max(0.0);
        for event in events {
            match *event {
                PresentationEvent::BodyShattered { ref frame, ref placement } => self.shatter_sprite(frame, placement),
                PresentationEvent::PixelRemoved { position, colour: [red, green, blue, _] } => {
                    let velocity = self.sample_random_velocity(40.0);
                    self.emit_particle(position, velocity, 1.0, Color::srgb_u8(red, green, blue), 0.5);
                }
                PresentationEvent::PositionalEffect(effect_kind, position) => {
                    self.trigger_effect(effect_kind, position)
                }
                _ => {}
            }
        }
    }

    fn sample_random_velocity(&mut self, speed: f32) -> Vec2 {
        sample_random_vector(&mut self.rng) * speed
    }

    fn emit_particle(&mut self, position: Vec2, velocity: Vec2, size: f32, colour: Color, lifetime_seconds: f32) {
        if self.particles.len() < MAX_PARTICLES {
            let lifetime_seconds =
                lifetime_seconds.min(MAX_PARTICLE_LIFETIME_SECONDS) * self.rng.random_range(0.5..1.0);
            self.particles.push(Particle {
                start_position: position,
                start_velocity: velocity,
                size,
                colour,
                spawn_tick: self.current_tick,
                lifetime_seconds,
            });
        }
    }

    pub(super) fn emit_sparks(&mut self, position: Vec2, count: u32, speed: f32, colour: Color) {
        for _ in 0..count {
            let velocity = self.sample_random_velocity(speed);
            self.emit_particle(position, velocity, 1.0, colour, 0.35);
        }
    }

    /// Shakes the field by up to `amplitude` pixels, if `Settings::shake` is enabled.
    pub(super) fn trigger_shake(&mut self, amplitude: f32) {
        self.shake_amplitude = self.shake_amplitude.max(amplitude.min(MAX_SHAKE_PIXELS));
    }

    /// Flashes the field with `intensity` from 0 to 1, if `Settings::flashes` is enabled.
    pub(super) fn trigger_flash(&mut self, intensity: f32) {
        self.flash_intensity = self.flash_intensity.max(intensity);
    }

    /// Emits the solid pixels of `frame` as particles.
    pub(super) fn shatter_sprite(&mut self, frame: &Frame, placement: &Placement) {
        let area = frame.size().element_product();
        let (stride, radius) =
            ((area / MAX_SHATTER_PARTICLES / 2.0).sqrt().ceil() as u32, frame.size().max_element() / 2.0);
        let sampled_pixels = frame
            .pixels
            .enumerate_pixels()
            .filter(|&(x, y, pixel)| x % stride == 0 && y % stride == 0 && Frame::is_solid_pixel(pixel));
        for (x, y, pixel) in sampled_pixels {
            let position = placement.to_affine().transform_point2(frame.pixel_centre_to_local(UVec2::new(x, y)));
            let velocity =
                (position - placement.position) / radius * (45.0 + radius) + self.sample_random_velocity(30.0);
            self.emit_particle(
                position,
                velocity,
                stride.min(2) as f32,
                Color::srgb_u8(pixel[0], pixel[1], pixel[2]),
                0.55 + radius / 40.0,
            );
        }
        self.trigger_shake((radius - 10.0) / 12.0);
    }

    fn trigger_effect(&mut self, effect_kind: EffectKind, position: Vec2) {
        match effect_kind {
            EffectKind::EnemyDamaged => self.emit_sparks(position, 3, 70.0, palette::ORANGE),
            EffectKind::ShotBlocked => self.emit_sparks(position, 3, 50.0, palette::GREY),
            EffectKind::ShotReflected | EffectKind::ShieldBlockedHit => {
                self.emit_sparks(position, 5, 60.0, palette::CYAN)
            }
            EffectKind::ShotsCollided => self.emit_sparks(position, 6, 70.0, palette::YELLOW),
            EffectKind::ShardSevered => self.trigger_shake(1.0),
            EffectKind::ShardHitEnemy => {
                self.emit_sparks(position, 10, 110.0, palette::YELLOW);
                self.trigger_shake(1.5);
            }
            EffectKind::ItemCollected => self.emit_sparks(position, 16, 90.0, palette::LIME),
            EffectKind::CutterFired => {
                self.emit_sparks(position + Vec2::Y * 8.0, 18, 130.0, palette::CYAN);
                self.trigger_shake(2.0);
                self.trigger_flash(0.06);
            }
            EffectKind::PartAttached => self.emit_sparks(position, 24, 90.0, palette::YELLOW),
            EffectKind::PartDetached => {
                self.emit_sparks(position, 16, 120.0, palette::ORANGE);
                self.trigger_shake(2.0);
            }
            EffectKind::PhaseChanged | EffectKind::ShipDestroyed => {
                self.emit_sparks(position, 40, 150.0, palette::ORANGE);
                self.shake_amplitude = MAX_SHAKE_PIXELS;
            }
            _ => {}
        }
    }
}

/// Returns a vector with a random direction and a length from 0.3 to 1.
fn sample_random_vector(rng: &mut Pcg32) -> Vec2 {
    Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU)) * rng.random_range(0.3..1.0)
}

/// Updates `shake_offset`. It is zero while the game is paused, so that the field can be inspected.
pub(super) fn update_shake_offset(
    time: Res<Time<Virtual>>,
    settings: Res<Settings>,
    mut effects: Single<&mut VisualEffects>,
) {
    let amplitude = if settings.shake && !time.is_paused() { effects.shake_amplitude } else { 0.0 };
    effects.shake_offset =
        sample_random_vector(&mut Pcg32::seed_from_u64(!u64::from(effects.current_tick))) * amplitude;
}

pub(super) fn draw_effects(
    mut draw_list: ResMut<DrawList>,
    view_query: Single<(&PlayfieldView, &VisualEffects)>,
    layout: Res<WindowLayout>,
    settings: Res<Settings>,
) {
    let (playfield, effects) = *view_query;
    // Use a layer behind all collidable bodies, so that no shot is ever hidden.
    let mut painter = draw_list.create_painter(effects.apply_shake_offset(layout.field_space), DrawLayer::Debris);
    for particle in &effects.particles {
        let age_seconds = playfield.compute_seconds_since(particle.spawn_tick);
        let alpha = ((particle.lifetime_seconds - age_seconds) * 3.0).clamp(0.0, 1.0);
        painter.draw_dot(particle.compute_position(age_seconds), particle.size, particle.colour.with_alpha(alpha));
    }
    if effects.flash_intensity > 0.0 && settings.flashes {
        painter.fill_rect(
            Rect::from_corners(Vec2::ZERO, layout.field_size),
            palette::WHITE.with_alpha(effects.flash_intensity * 0.3),
        );
    }
}
