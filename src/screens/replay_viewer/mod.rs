//! The replay viewer, `Screen::Replay`.

mod controls;
mod panel;
mod playback;

use bevy::prelude::*;
pub use playback::ReplayViewer;

use crate::{
    rendering::RenderingSystems,
    ui::{
        Screen,
        input_dispatch::{OnPress, PressSystems},
        session::{ClockUpdateSystems, SessionTickSystems, skip_contact_replay},
    },
};

pub(crate) fn plugin(app: &mut App) {
    let is_watching = in_state(Screen::Replay);
    app.add_systems(OnEnter(Screen::Replay), playback::spawn_replay_viewer);
    app.add_systems(
        OnPress,
        (skip_contact_replay, controls::handle_playback_press)
            .chain()
            .run_if(is_watching.clone())
            .in_set(PressSystems::Screen),
    );
    app.add_systems(
        RunFixedMainLoop,
        playback::update_clock_control.run_if(is_watching.clone()).before(ClockUpdateSystems),
    );
    app.add_systems(FixedUpdate, playback::advance_playback.run_if(is_watching.clone()).in_set(SessionTickSystems));
    app.add_systems(Update, panel::update_timeline_layout.run_if(is_watching.clone()).before(RenderingSystems::Layout));
    app.add_systems(Update, panel::draw_playback_panel.run_if(is_watching).in_set(RenderingSystems::DrawScreens));
}
