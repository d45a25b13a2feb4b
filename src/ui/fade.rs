//! The fade from black at the start of a screen, a sector or an attract mode phase.

use bevy::prelude::*;

use super::screen::{Screen, ScreenTransitionSystems};
use crate::rendering::{DrawLayer, DrawList, RenderingSystems, WindowLayout, palette};

const FADE_SECONDS: f32 = 0.3;
/// Maximum fade progress per frame, so that a slow frame, such as one that loads a screen, does not skip the fade.
const MAX_FRAME_DELTA_SECONDS: f32 = 0.05;

#[derive(Resource, Default)]
pub(crate) struct ScreenFade {
    remaining_seconds: f32,
}

impl ScreenFade {
    pub fn start(&mut self) {
        self.remaining_seconds = FADE_SECONDS;
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ScreenFade>();
    app.add_systems(StateTransition, start_fade_on_screen_change.in_set(ScreenTransitionSystems));
    app.add_systems(Update, draw_fade.in_set(RenderingSystems::DrawScreens));
}

fn start_fade_on_screen_change(
    mut transitions: MessageReader<StateTransitionEvent<Screen>>,
    mut fade: ResMut<ScreenFade>,
) {
    for transition in transitions.read() {
        let was_blank = matches!(transition.exited, None | Some(Screen::Loading | Screen::Launching));
        if !was_blank {
            fade.start();
        }
    }
}

fn draw_fade(
    mut draw_list: ResMut<DrawList>,
    mut fade: ResMut<ScreenFade>,
    layout: Res<WindowLayout>,
    time: Res<Time<Real>>,
) {
    if fade.remaining_seconds > 0.0 {
        let colour = palette::NEAR_BLACK.with_alpha((fade.remaining_seconds / FADE_SECONDS).sqrt());
        draw_list
            .create_painter(layout.ui_space, DrawLayer::Fade)
            .fill_rect(layout.ui_space.compute_window_bounds(layout.window_size), colour);
        fade.remaining_seconds -= time.delta_secs().min(MAX_FRAME_DELTA_SECONDS);
    }
}
