//! Draws the bodies in the latest snapshot.

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList, Painter},
    layout::WindowLayout,
    palette,
    playfield::PlayfieldView,
    visual_effects::VisualEffects,
};
use crate::{
    game::{BodyKind, SpawnState, WaveState},
    geometry::Placement,
    pack::Frame,
    persistence::Settings,
};

/// The duration of the flash on a damaged enemy.
const HIT_FLASH_TICKS: u32 = 3;
const HIT_FLASH_TINT: Color = Color::linear_rgb(4.0, 4.0, 4.0);
/// The rotation of the shield ring, in radians per second.
const SHIELD_ANGULAR_VELOCITY: f32 = 3.6;
/// The spacing and length of the dashes in a beam's guide line, in pixels.
const DASH_SPACING: u64 = 12;
const DASH_LENGTH: f32 = 6.0;
const MAX_DASHES: u64 = 64;

pub(super) fn draw_bodies(
    mut draw_list: ResMut<DrawList>,
    layout: Res<WindowLayout>,
    settings: Res<Settings>,
    view_query: Single<(&PlayfieldView, &VisualEffects)>,
) {
    let (playfield, effects) = *view_query;
    let snapshot = playfield.latest_snapshot();
    let mut painter = draw_list.create_painter(effects.apply_shake_offset(layout.field_space), DrawLayer::Effects);
    for body in &snapshot.bodies {
        let placement = body.placement.interpolate(playfield.tick_fraction);
        let mut tint = Color::WHITE;
        painter.layer = DrawLayer::Effects;
        match body.kind {
            BodyKind::Enemy { spawn_state, .. } if spawn_state.is_hidden() => continue,
            BodyKind::Enemy { spawn_state, ticks_since_damage, warning_ticks } => {
                if let SpawnState::Spawning { fade_ticks, .. } = spawn_state {
                    tint.set_alpha(0.5 / (1.0 + fade_ticks as f32 / 6.0));
                } else if let SpawnState::Despawning { fade_ticks } = spawn_state {
                    tint.set_alpha(0.5 * fade_ticks as f32 / SpawnState::FADE_OUT_TICKS as f32);
                } else if ticks_since_damage < HIT_FLASH_TICKS && settings.flashes {
                    tint = HIT_FLASH_TINT;
                }
                if warning_ticks > 0 {
                    draw_attack_warning(&mut painter, &placement, &body.frame, warning_ticks);
                }
            }
            BodyKind::Ship { is_shielded, invulnerability_ticks, is_cutter_charged, local_bounds } => {
                let seconds = playfield.compute_seconds_since(0);
                if is_shielded || invulnerability_ticks > 0 {
                    let colour = if is_shielded {
                        palette::CYAN
                    } else {
                        palette::LIGHT_GREY.with_alpha((invulnerability_ticks as f32 / 40.0).min(1.0))
                    };
                    let radius = local_bounds.size().max_element() / 2.0 + 4.0;
                    painter.draw_dotted_circle(
                        placement.position + local_bounds.centre(),
                        radius,
                        16,
                        seconds * SHIELD_ANGULAR_VELOCITY,
                        colour,
                    );
                }
                if is_cutter_charged && snapshot.wave_state == WaveState::Fighting {
                    draw_cutter_aim_indicator(&mut painter, placement.position + Vec2::Y * local_bounds.max().y);
                }
                if let WaveState::FlyOut { .. } = snapshot.wave_state {
                    draw_exhaust(
                        &mut painter,
                        placement.position + Vec2::Y * local_bounds.min().y,
                        body.placement.displacement.y,
                    );
                }
            }
            BodyKind::Beam { is_active, is_cutter } => {
                if is_cutter {
                    painter.layer = DrawLayer::Debris;
                    draw_cutter_glow(&mut painter, &placement);
                }
                painter.layer = DrawLayer::Field(body.depth);
                draw_beam(&mut painter, &placement, &body.frame, is_active, snapshot.game_tick);
                continue;
            }
            BodyKind::Other => {}
        }
        painter.layer = DrawLayer::Field(body.depth);
        painter.draw_sprite_frame(&body.frame, &placement, tint);
    }
}

/// Draws fading dots above the ship's nose, which show that the cutter is charged and where it aims.
fn draw_cutter_aim_indicator(painter: &mut Painter, nose_position: Vec2) {
    for dot_index in 1..=4 {
        painter.draw_dot(
            nose_position + Vec2::Y * (4.0 * dot_index as f32 + 0.5),
            1.0,
            palette::CYAN.with_alpha(0.6 / dot_index as f32),
        );
    }
}

fn draw_exhaust(painter: &mut Painter, tail_position: Vec2, speed: f32) {
    for (width, length, colour) in
        [(5.0, 5.0, palette::ORANGE.with_alpha(0.5)), (3.0, 9.0, palette::YELLOW), (1.0, 14.0, palette::WHITE)]
    {
        painter.draw_line(
            tail_position,
            tail_position - Vec2::Y * length * (0.5 + speed),
            width * painter.space.scale,
            colour,
        );
    }
}

/// Draws a faint glow around a cutter's beam. The caller selects a layer behind all collidable bodies.
fn draw_cutter_glow(painter: &mut Painter, placement: &Placement) {
    let half_segment = placement.rotation * Vec2::Y * placement.scale.y / 2.0;
    for (extra_width, alpha) in [(4.0, 0.1), (10.0, 0.025)] {
        let width = (placement.scale.x + extra_width) * painter.space.scale;
        painter.draw_line(
            placement.position - half_segment,
            placement.position + half_segment,
            width,
            palette::CYAN.with_alpha(alpha),
        );
    }
}

/// Draws an active beam at its collision width with a bright core, or an inactive beam as a dashed guide line.
fn draw_beam(painter: &mut Painter, placement: &Placement, frame: &Frame, is_active: bool, tick: u64) {
    let Vec2 { x: width, y: length } = placement.scale;
    let [red, green, blue, _] = frame.pixels.get_pixel(0, 0).0;
    let colour = Color::srgb_u8(red, green, blue);
    let compute_point = |distance: f32| {
        placement.position + placement.rotation * Vec2::Y * (distance.clamp(0.0, length) - length / 2.0)
    };
    let window_scale = painter.space.scale;
    if is_active {
        painter.draw_line(compute_point(0.0), compute_point(length), width * window_scale, colour);
        painter.draw_line(compute_point(0.0), compute_point(length), width * window_scale * 0.4, palette::WHITE);
        return;
    }
    painter.draw_line(compute_point(0.0), compute_point(length), width * window_scale, colour.with_alpha(0.12));
    let scroll_offset = (tick % DASH_SPACING) as f32;
    for dash_index in 0..(length as u64 / DASH_SPACING + 2).min(MAX_DASHES) {
        let dash_end = (dash_index * DASH_SPACING) as f32 + scroll_offset;
        if compute_point(dash_end - DASH_LENGTH) != compute_point(dash_end) {
            painter.draw_line(
                compute_point(dash_end - DASH_LENGTH),
                compute_point(dash_end),
                (window_scale * 0.6).max(1.0),
                colour.with_alpha(0.85),
            );
        }
    }
}

/// Draws a ring of dots that contracts on an enemy's front as `remaining_ticks` approaches 0.
fn draw_attack_warning(painter: &mut Painter, placement: &Placement, frame: &Frame, remaining_ticks: u32) {
    let front_position = placement.to_affine().transform_point2(Vec2::NEG_Y * frame.size().y / 2.0);
    let remaining_fraction = (remaining_ticks as f32 / 24.0).min(1.0);
    painter.draw_dotted_circle(
        front_position,
        2.0 + 7.0 * remaining_fraction,
        6,
        remaining_fraction * 1.5,
        palette::YELLOW.with_alpha(1.0 - 0.6 * remaining_fraction),
    );
    painter.draw_dot(front_position, 1.0 + 1.5 * (1.0 - remaining_fraction), palette::ORANGE);
}
