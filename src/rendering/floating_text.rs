//! Text for points and feats, which rises from the position where they were scored.

use bevy::prelude::*;

use super::{
    draw_list::{DrawLayer, DrawList, Painter},
    layout::WindowLayout,
    palette,
    text::{Align, GLYPH_SIZE},
    visual_effects::VisualEffects,
};
use crate::{
    game::{EffectKind, Feat, PresentationEvent},
    pack::SECONDS_PER_TICK,
};

const MAX_FLOATING_TEXTS: usize = 12;
const LIFETIME_SECONDS: f32 = 1.0;
/// The upward speed in pixels per second.
const RISE_SPEED: f32 = 10.0;
/// A new text within this many pixels of an existing text of the same kind is merged into it.
const MERGE_DISTANCE: f32 = 56.0;
/// Smaller scores are too frequent to be worth reading.
const MIN_DISPLAYED_POINTS: u64 = 50;

#[derive(Clone, Copy, PartialEq)]
enum FloatingTextKind {
    Points,
    NearMiss,
    Feat(Feat),
    PartLost,
}

struct FloatingText {
    kind: FloatingTextKind,
    position: Vec2,
    merged_count: u32,
    points: u64,
    age_seconds: f32,
}

impl FloatingText {
    fn format_text(&self) -> String {
        let Self { merged_count, points, .. } = *self;
        let count_suffix = if merged_count > 1 { format!(" ×{merged_count}") } else { String::new() };
        match self.kind {
            FloatingTextKind::Points => points.to_string(),
            FloatingTextKind::NearMiss => format!("close{count_suffix}"),
            FloatingTextKind::PartLost => "part lost".into(),
            FloatingTextKind::Feat(feat) => format!("{}{count_suffix} +{points}", format!("{feat:?}").to_uppercase()),
        }
    }

    fn colour(&self) -> Color {
        match self.kind {
            FloatingTextKind::Points => palette::YELLOW,
            FloatingTextKind::NearMiss => palette::VIOLET,
            FloatingTextKind::PartLost => palette::RED,
            FloatingTextKind::Feat(_) => palette::LIME,
        }
    }

    fn compute_bounds(&self) -> Rect {
        Rect::from_center_size(
            self.position,
            Vec2::new(Painter::measure_text_width(&self.format_text()) + 2.0, GLYPH_SIZE.y),
        )
    }
}

/// The floating texts of a playfield. No two of them overlap.
#[derive(Component, Default)]
pub struct FloatingTexts(Vec<FloatingText>);

impl FloatingTexts {
    /// Yields each text with its bounds in field coordinates.
    pub fn iter_text_and_bounds(&self) -> impl Iterator<Item = (String, Rect)> {
        self.0.iter().map(|floating_text| (floating_text.format_text(), floating_text.compute_bounds()))
    }

    fn add_or_merge_text(&mut self, kind: FloatingTextKind, position: Vec2, points: u64, field_width: f32) {
        let nearby_index =
            self.0.iter().position(|other| other.kind == kind && other.position.distance(position) < MERGE_DISTANCE);
        let mut floating_text = match nearby_index.map(|index| self.0.remove(index)) {
            Some(existing) => FloatingText {
                merged_count: existing.merged_count + 1,
                points: existing.points.saturating_add(points),
                age_seconds: 0.0,
                ..existing
            },
            None => FloatingText { kind, position, merged_count: 1, points, age_seconds: 0.0 },
        };
        let half_width = (floating_text.compute_bounds().width() / 2.0).min(field_width / 2.0);
        floating_text.position.x = floating_text.position.x.clamp(half_width, field_width - half_width);
        // Move the text down until it overlaps no other. All texts rise at the same speed, so they stay apart.
        while self.0.iter().any(|other| !other.compute_bounds().intersect(floating_text.compute_bounds()).is_empty()) {
            floating_text.position.y -= GLYPH_SIZE.y / 2.0;
        }
        if self.0.len() == MAX_FLOATING_TEXTS {
            self.0.remove(0);
        }
        self.0.push(floating_text);
    }

    /// Advances the texts by one tick, and adds texts for `events`.
    pub(super) fn advance_one_tick(&mut self, events: &[PresentationEvent], field_width: f32) {
        for floating_text in &mut self.0 {
            floating_text.age_seconds += SECONDS_PER_TICK;
            floating_text.position.y += RISE_SPEED * SECONDS_PER_TICK;
        }
        self.0.retain(|floating_text| floating_text.age_seconds < LIFETIME_SECONDS);
        for event in events {
            let (kind, position, points) = match *event {
                PresentationEvent::KillScored { position, points } if points >= MIN_DISPLAYED_POINTS => {
                    (FloatingTextKind::Points, position, points)
                }
                PresentationEvent::FeatScored { feat, position, points } => {
                    (FloatingTextKind::Feat(feat), position, points)
                }
                PresentationEvent::PositionalEffect(EffectKind::NearMiss, position) => {
                    (FloatingTextKind::NearMiss, position + Vec2::Y * 18.0, 0)
                }
                PresentationEvent::PositionalEffect(EffectKind::PartDetached, position) => {
                    (FloatingTextKind::PartLost, position + Vec2::Y * 18.0, 0)
                }
                _ => continue,
            };
            // Clamp y so that a text for an event below the field appears at the bottom edge.
            self.add_or_merge_text(kind, position.with_y(position.y.max(GLYPH_SIZE.y * 2.0)), points, field_width);
        }
    }
}

pub(super) fn draw_floating_texts(
    mut draw_list: ResMut<DrawList>,
    view_query: Single<(&FloatingTexts, &VisualEffects)>,
    layout: Res<WindowLayout>,
) {
    let (floating_texts, effects) = *view_query;
    // Use a layer behind all collidable bodies, so that no shot is ever hidden.
    let mut painter = draw_list.create_painter(effects.apply_shake_offset(layout.field_space), DrawLayer::Debris);
    for floating_text in &floating_texts.0 {
        let alpha = ((1.0 - floating_text.age_seconds / LIFETIME_SECONDS) * 2.0).min(0.9);
        painter.draw_text(
            &floating_text.format_text(),
            floating_text.position,
            Align::Centre,
            floating_text.colour().with_alpha(alpha),
        );
    }
}
