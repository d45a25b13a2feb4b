//! Fits the field and the UI into the window.

use bevy::prelude::*;

use super::playfield::PlayfieldView;

/// The size of the UI coordinate space, in which menus are laid out.
pub const UI_SIZE: Vec2 = Vec2::new(384.0, 256.0);

/// An integer scale keeps pixels uniform, so it is used if it is at least this fraction of the largest that fits.
const MIN_INTEGER_SCALE_FRACTION: f32 = 0.86;

/// A y-up coordinate space, defined by its origin and scale in physical window pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CoordinateSpace {
    /// The position of (0, 0), measured from the window's lower left corner.
    pub origin: Vec2,
    /// The number of window pixels per unit.
    pub scale: f32,
}

impl CoordinateSpace {
    /// Centres `size` in `area` at the largest scale that fits, preferring an integer scale.
    fn fit_to_area(size: Vec2, area: Rect) -> Self {
        let max_scale = (area.size() / size).min_element();
        let scale =
            if max_scale.floor() >= max_scale * MIN_INTEGER_SCALE_FRACTION { max_scale.floor() } else { max_scale };
        Self { origin: (area.center() - size * scale / 2.0).round(), scale }
    }

    /// Converts `point` from this space to window coordinates.
    pub fn to_window(self, point: Vec2) -> Vec2 {
        self.origin + point * self.scale
    }

    /// Converts `window_point` from window coordinates to this space.
    pub fn to_local(self, window_point: Vec2) -> Vec2 {
        (window_point - self.origin) / self.scale
    }

    /// Returns the window's rectangle in this space.
    pub fn compute_window_bounds(self, window_size: Vec2) -> Rect {
        self.to_local_rect(Rect::from_corners(Vec2::ZERO, window_size))
    }

    /// Converts `window_rect` from window coordinates to this space.
    pub fn to_local_rect(self, window_rect: Rect) -> Rect {
        Rect::from_corners(self.to_local(window_rect.min), self.to_local(window_rect.max))
    }
}

/// The window area that a screen reserves for the game, in physical pixels. If absent, the entire window is used.
#[derive(Component, Default)]
pub struct GameViewport(pub Rect);

/// The layout of the field and the UI in the window, for the current frame.
#[derive(Resource, Debug, Clone, Copy)]
pub struct WindowLayout {
    /// The window size in physical pixels.
    pub window_size: Vec2,
    /// The window area into which the field and the UI are fitted.
    pub viewport: Rect,
    /// The coordinate space of menus and the HUD, whose size is [`UI_SIZE`].
    pub ui_space: CoordinateSpace,
    /// The coordinate space of the field.
    pub field_space: CoordinateSpace,
    /// The field size in field pixels.
    pub field_size: Vec2,
}

impl Default for WindowLayout {
    fn default() -> Self {
        Self::new(UI_SIZE, UI_SIZE)
    }
}

impl WindowLayout {
    /// Centres the field and the UI in the window, each at the largest scale that fits.
    pub fn new(window_size: Vec2, field_size: Vec2) -> Self {
        Self::from_viewport(Rect::from_corners(Vec2::ZERO, window_size), window_size, field_size)
    }

    fn from_viewport(viewport: Rect, window_size: Vec2, field_size: Vec2) -> Self {
        Self {
            window_size,
            viewport,
            ui_space: CoordinateSpace::fit_to_area(UI_SIZE, viewport),
            field_space: CoordinateSpace::fit_to_area(field_size, viewport),
            field_size,
        }
    }

    /// Returns the field's rectangle in UI coordinates.
    pub fn compute_field_ui_rect(&self) -> Rect {
        let [min, max] = [Vec2::ZERO, self.field_size]
            .map(|corner| self.ui_space.to_local(self.field_space.to_window(corner)).round());
        Rect { min, max }
    }
}

pub(super) fn update_window_layout(
    mut layout: ResMut<WindowLayout>,
    window: Single<&Window>,
    playfield: Option<Single<&PlayfieldView>>,
    viewport: Option<Single<&GameViewport>>,
) {
    let field_size = playfield.map_or(UI_SIZE, |playfield| playfield.latest_snapshot().field_size);
    let window_size = window.physical_size().as_vec2().max(Vec2::ONE);
    *layout = match viewport.filter(|viewport| !viewport.0.is_empty()) {
        Some(viewport) => WindowLayout::from_viewport(viewport.0, window_size, field_size),
        None => WindowLayout::new(window_size, field_size),
    };
}
