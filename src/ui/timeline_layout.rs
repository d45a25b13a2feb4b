//! The layout of the editor and the replay viewer. Panels are beside and below the field, and never overlap it.

use bevy::{math::FloatOrd, prelude::*};

use crate::rendering::{CoordinateSpace, GLYPH_SIZE, GameViewport, LINE_HEIGHT, Painter, palette};

/// The minimum layout size: 96 characters by 29 lines. The scale is the largest at which this fits the window.
const MIN_LAYOUT_SIZE: Vec2 = Vec2::new(96.0 * GLYPH_SIZE.x, 29.0 * LINE_HEIGHT);
const SIDEBAR_WIDTH: f32 = 16.0 * GLYPH_SIZE.x;
const TIMELINE_HEIGHT: f32 = 18.0;
const PADDING: f32 = 3.0;
/// Maximum distance at which the pointer snaps to a marker, in layout pixels.
const MARKER_SNAP_DISTANCE: f32 = 2.5;

/// The rectangles of a screen that has a timeline. They are recomputed on every frame.
#[derive(Component, Debug, Clone, Copy)]
pub struct TimelineLayout {
    /// The coordinate space of the rectangles below.
    pub coordinate_space: CoordinateSpace,
    /// The sidebar on the left, with the playback status and the tools.
    pub sidebar_rect: Rect,
    /// The field and its margin.
    pub viewport_rect: Rect,
    /// The timeline bar.
    pub timeline_rect: Rect,
    /// The text lines at the bottom.
    pub message_rect: Rect,
}

/// The tick counts that a timeline bar displays.
pub(crate) struct TimelineProgress {
    pub total_ticks: u32,
    /// The number of ticks whose markers are known.
    pub analyzed_ticks: u32,
    pub current_tick: u32,
}

/// The appearance of a timeline marker.
pub(crate) enum MarkerStyle {
    /// The start of a wave or the spawn of a group.
    Spawn,
    PhaseChange,
    Death,
}

impl TimelineLayout {
    pub(crate) fn new(window: &Window, has_sidebar: bool, message_line_count: usize) -> Self {
        let window = window.physical_size().as_vec2().max(Vec2::ONE);
        // Integer scales keep glyphs even, but the step from 2 to 1 is too large, so fractions are allowed there.
        let max_scale = (window / MIN_LAYOUT_SIZE).min_element();
        let space = CoordinateSpace {
            origin: Vec2::ZERO,
            scale: if max_scale < 2.0 { max_scale.max(1.0) } else { max_scale.floor() },
        };
        let size = window / space.scale;
        let sidebar_width = if has_sidebar { SIDEBAR_WIDTH } else { 0.0 };
        let text_top = PADDING + message_line_count as f32 * LINE_HEIGHT;
        let timeline_top = text_top + TIMELINE_HEIGHT;
        Self {
            coordinate_space: space,
            sidebar_rect: Rect::new(0.0, 0.0, sidebar_width, size.y),
            viewport_rect: Rect::new(sidebar_width, timeline_top + 1.0, size.x, size.y),
            timeline_rect: Rect::new(sidebar_width + 2.0 * PADDING, text_top, size.x - 2.0 * PADDING, timeline_top),
            message_rect: Rect::new(sidebar_width + 2.0 * PADDING, PADDING, size.x - PADDING, text_top),
        }
    }

    /// Returns the x coordinate of `tick` on a bar that spans `total_ticks`.
    pub fn tick_to_x(&self, tick: u32, total_ticks: u32) -> f32 {
        self.timeline_rect.min.x + self.timeline_rect.width() * tick as f32 / total_ticks as f32
    }

    pub(crate) fn x_to_tick(&self, x: f32, total_ticks: u32) -> u32 {
        (((x - self.timeline_rect.min.x) / self.timeline_rect.width()).clamp(0.0, 1.0) * total_ticks as f32).round()
            as u32
    }

    /// Returns the rectangle of the sidebar row at `index`, counted from 0 at the top.
    pub(crate) fn get_sidebar_row_rect(&self, index: usize) -> Rect {
        let top = self.sidebar_rect.max.y - PADDING - LINE_HEIGHT * index as f32;
        Rect::new(0.0, top - LINE_HEIGHT, self.sidebar_rect.max.x, top)
    }

    /// Returns `viewport_rect` converted to `space`.
    pub(crate) fn get_viewport_in_space(&self, space: CoordinateSpace) -> Rect {
        space.to_local_rect(self.rect_to_window(self.viewport_rect))
    }

    /// Returns `viewport_rect` shrunk by `margin`, in window pixels.
    pub(crate) fn compute_game_viewport(&self, margin: f32) -> GameViewport {
        GameViewport(self.rect_to_window(self.viewport_rect.inflate(-margin)))
    }

    /// Returns the tick at `position`, snapped to a nearby tick in `markers`, or `None` outside the bar.
    pub(crate) fn pick_tick(
        &self,
        position: Vec2,
        total_ticks: u32,
        markers: impl Iterator<Item = u32>,
    ) -> Option<u32> {
        let distance_to_marker = |&tick: &u32| FloatOrd((self.tick_to_x(tick, total_ticks) - position.x).abs());
        let marker = markers
            .min_by_key(distance_to_marker)
            .filter(|marker| distance_to_marker(marker).0 <= MARKER_SNAP_DISTANCE);
        self.timeline_rect
            .inflate(2.0)
            .contains(position)
            .then(|| marker.unwrap_or(self.x_to_tick(position.x, total_ticks)))
    }

    /// Draws the timeline bar, its `markers` and the playhead.
    pub(crate) fn draw_timeline(
        &self,
        painter: &mut Painter,
        progress: &TimelineProgress,
        markers: impl Iterator<Item = (u32, MarkerStyle)>,
    ) {
        let centre_y = self.timeline_rect.center().y;
        let tick_to_x = |tick: u32| self.tick_to_x(tick.min(progress.total_ticks), progress.total_ticks);
        for (tick, colour) in [
            (progress.total_ticks, palette::DARK_INDIGO),
            (progress.analyzed_ticks, palette::DARK_GREY),
            (progress.current_tick, palette::GREY),
        ] {
            painter.fill_rect(
                Rect::new(self.timeline_rect.min.x, centre_y - 2.0, tick_to_x(tick), centre_y + 2.0),
                colour,
            );
        }
        let mut draw_marker = |tick: u32, width: f32, bottom: f32, top: f32, colour: Color| {
            painter.fill_rect(
                Rect::new(
                    tick_to_x(tick) - width / 2.0,
                    centre_y + bottom,
                    tick_to_x(tick) + width / 2.0,
                    centre_y + top,
                ),
                colour,
            );
        };
        for (tick, style) in markers {
            match style {
                MarkerStyle::Spawn => draw_marker(tick, 1.0, -2.0, 6.0, palette::CYAN),
                MarkerStyle::PhaseChange => draw_marker(tick, 3.0, -2.0, 8.0, palette::ORANGE),
                MarkerStyle::Death => draw_marker(tick, 3.0, -7.0, 2.0, palette::RED),
            }
        }
        draw_marker(progress.current_tick, 1.0, -8.0, 8.0, palette::WHITE);
    }

    /// Returns the area below `viewport_rect`.
    pub(crate) fn bottom_panel_rect(&self) -> Rect {
        Rect::new(self.viewport_rect.min.x, 0.0, self.viewport_rect.max.x, self.viewport_rect.min.y)
    }

    fn rect_to_window(&self, rect: Rect) -> Rect {
        Rect::from_corners(self.coordinate_space.to_window(rect.min), self.coordinate_space.to_window(rect.max))
    }
}
