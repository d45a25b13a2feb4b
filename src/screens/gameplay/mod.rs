//! The gameplay screen, `Screen::Play`.

mod autosave;
mod initials;
mod part_selection;
mod pause;
mod recording;
mod results;
mod run_state;

use bevy::prelude::*;

use crate::{
    rendering::RenderingSystems,
    ui::{
        Screen,
        input_dispatch::{OnPress, PressSystems},
        session::{ClockUpdateSystems, SessionTickSystems, skip_contact_replay},
    },
};

pub(crate) fn plugin(app: &mut App) {
    let is_playing = in_state(Screen::Play);
    app.add_systems(OnEnter(Screen::Play), (run_state::start_run, recording::begin_recording).chain());
    app.add_systems(OnExit(Screen::Play), recording::end_recording);
    app.add_systems(
        OnPress,
        (skip_contact_replay, part_selection::handle_part_selection_press, pause::pause_on_press)
            .chain()
            .run_if(is_playing.clone())
            .in_set(PressSystems::Screen),
    );
    app.add_systems(
        RunFixedMainLoop,
        (pause::pause_on_focus_or_gamepad_loss, run_state::update_clock_control.run_if(is_playing.clone()))
            .chain()
            .before(ClockUpdateSystems),
    );
    app.add_systems(
        FixedUpdate,
        (run_state::tick_run, recording::record_tick).chain().run_if(is_playing.clone()).in_set(SessionTickSystems),
    );
    app.add_systems(
        Update,
        (
            run_state::start_fade_on_sector_change,
            run_state::update_cutter_key_labels,
            autosave::save_score_records,
            autosave::save_run_checkpoint,
            autosave::save_practice_result,
            results::open_results_menu_when_due,
        )
            .chain()
            .run_if(is_playing)
            .before(RenderingSystems::Layout),
    );
}
