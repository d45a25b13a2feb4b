//! Measures the editor's seek and drag latency in every wave of the campaign.

use std::time::{Duration, Instant};

use bevy::{input::ButtonState, prelude::*};
use polygon_invaders::{
    editor::{EditorState, PackReloader},
    ui::DesignRequest,
};

use crate::{
    measure_duration,
    support::{TestApp, TestDirectory, load_built_in_pack},
};

const SEEK_POSITION_COUNT: u32 = 12;

fn measure_timeline_click(app: &mut TestApp, tick: u32) -> Duration {
    app.move_cursor_to_timeline_tick(tick);
    app.send_mouse_button_event(MouseButton::Left, ButtonState::Pressed);
    app.send_mouse_button_event(MouseButton::Left, ButtonState::Released);
    measure_duration(|| app.update())
}

/// Runs frames until the drag preview is loaded. Returns the longest frame duration and the total duration.
fn wait_for_preview_reload(app: &mut TestApp) -> (Duration, Duration) {
    let start = Instant::now();
    let mut max_frame_duration = measure_duration(|| app.update());
    while app.get_single::<PackReloader>().is_preview_pending {
        std::thread::sleep(Duration::from_millis(1));
        max_frame_duration = max_frame_duration.max(measure_duration(|| app.update()));
    }
    (max_frame_duration, start.elapsed())
}

pub fn run_benchmarks() {
    let (pack_directory, data_directory) = (TestDirectory::new(), TestDirectory::new());
    pack_directory.run_cli(&["new", ".", "--from", "campaign"]);
    let mut max_frame_durations = [Duration::ZERO; 4];
    let mut max_reload_durations = [Duration::ZERO; 2];
    for stage_index in 0..load_built_in_pack("campaign").stages.len() {
        let request = DesignRequest {
            path: pack_directory.path().into(),
            start_stage: Some(stage_index),
            bot_seed: Some(1),
            pause_at_tick: Some(0),
            ..default()
        };
        let mut app = TestApp::launch_editor(request, data_directory.path());
        app.wait_for_timeline_simulation();
        let length_ticks = app.get_single::<EditorState>().timeline_length_ticks();
        let descending_ticks = (1..=SEEK_POSITION_COUNT)
            .rev()
            .map(|position_index| length_ticks * position_index / SEEK_POSITION_COUNT - 1);
        for tick in descending_ticks.clone() {
            max_frame_durations[0] = max_frame_durations[0].max(measure_timeline_click(&mut app, tick));
            app.wait_for_timeline_simulation();
        }
        for tick in descending_ticks {
            max_frame_durations[1] = max_frame_durations[1].max(measure_timeline_click(&mut app, tick));
        }
        for (index, tick) in [(0, 300), (1, length_ticks * 3 / 4)] {
            measure_timeline_click(&mut app, tick);
            let Some(handle) = app.game().collect_group_handles().pop() else { continue };
            app.move_cursor_in_field(handle.position);
            app.send_mouse_button_event(MouseButton::Left, ButtonState::Pressed);
            app.move_cursor_in_field(handle.position + 5.0);
            let (frame_duration, reload_duration) = wait_for_preview_reload(&mut app);
            max_frame_durations[2 + index] = max_frame_durations[2 + index].max(frame_duration);
            max_reload_durations[index] = max_reload_durations[index].max(reload_duration);
            app.tap_key(KeyCode::Escape);
        }
    }
    let case_names = ["a seek", "seeks back with no pause between them", "a drag, 5 s in", "a drag, three quarters in"];
    for (name, duration) in case_names.into_iter().zip(max_frame_durations) {
        println!("design: the slowest frame of {name} takes {duration:.1?}");
    }
    for (name, duration) in case_names[2..].iter().zip(max_reload_durations) {
        println!("design: the longest wait for the preview of {name} is {duration:.1?}");
    }
}
