//! Measures replay file size, seek latency and recording overhead.

use std::{fs, io::BufWriter, path::Path, time::Duration};

use bevy::prelude::*;
use polygon_invaders::{
    bot::Bots,
    game::{GameSetup, Match, WaveSequence},
    pack::TICKS_PER_SECOND,
    persistence::{ReplayIndexFile, ReplayRecorder},
    rendering::{PlayfieldView, WindowLayout},
    replay::{Replay, ReplayHeader, ReplayWriter},
    screens::LaunchTarget,
    ui::{ReplayRequest, TimelineLayout},
    vfs,
};

use crate::{
    measure_duration,
    support::{TestApp, TestDirectory, load_built_in_pack},
};

const TICKS_PER_MINUTE: u32 = 60 * TICKS_PER_SECOND;
const SEEK_COUNT: u32 = 2000;

/// Records the bot playing the campaign. Returns the tick count and the total write duration.
fn record_replay(setup: GameSetup, minutes: u32, path: &Path) -> (u32, Duration) {
    let pack = load_built_in_pack("campaign");
    let file = BufWriter::new(fs::File::create(path).unwrap());
    let mut writer = ReplayWriter::new(file, &ReplayHeader::default(), &pack).unwrap();
    let (mut game_match, mut bots, mut write_duration) = (Match::new(pack, setup), Bots::new(1), Duration::ZERO);
    while game_match.tick_count() < minutes * TICKS_PER_MINUTE && game_match.outcome().is_none() {
        game_match.tick(bots.compute_intents(game_match.current_game()));
        let snapshot = game_match.capture_snapshot();
        write_duration += measure_duration(|| writer.push_snapshot(&snapshot).unwrap());
    }
    writer.finish().unwrap();
    (game_match.tick_count(), write_duration)
}

/// Returns the longest frame duration among `SEEK_COUNT` clicks on the timeline.
fn measure_max_seek_duration(path: &Path, data_directory: &TestDirectory) -> Duration {
    let launch = LaunchTarget::Replay(ReplayRequest::open(path).unwrap().into());
    let mut app = TestApp::new(launch, data_directory.path(), &vfs::open_built_in_assets().unwrap());
    app.run_frames(2);
    let (timeline_layout, window_layout) = (*app.get_single::<TimelineLayout>(), *app.get_resource::<WindowLayout>());
    let mut max_duration = Duration::ZERO;
    for seek_index in 0..SEEK_COUNT {
        // The stride 611 is coprime to `SEEK_COUNT`, so it visits every position, each far from the previous one.
        let position = Vec2::new(
            timeline_layout.tick_to_x(seek_index * 611 % SEEK_COUNT, SEEK_COUNT),
            timeline_layout.timeline_rect.center().y,
        );
        app.move_cursor_in_ui(window_layout.ui_space.to_local(timeline_layout.coordinate_space.to_window(position)));
        max_duration = max_duration.max(measure_duration(|| app.click_mouse_button(MouseButton::Left)));
    }
    max_duration
}

pub fn run_benchmarks() {
    let directory = TestDirectory::new();
    let path = directory.join("it.replay");
    let campaign_setup = GameSetup { infinite_lives: true, ..default() };
    let endless_setup = GameSetup { wave_sequence: WaveSequence::Random, ..campaign_setup.clone() };
    let two_player_setup = GameSetup { player_slots: 0..2, ..campaign_setup.clone() };
    for (name, setup, minutes) in [
        ("campaign", &campaign_setup, 1),
        ("campaign", &campaign_setup, 60),
        ("campaign for two", &two_player_setup, 60),
        ("endless", &endless_setup, 6),
        ("endless", &endless_setup, 60),
    ] {
        let (tick_count, write_duration) = record_replay(setup.clone(), minutes, &path);
        let minutes = f64::from(tick_count) / f64::from(TICKS_PER_MINUTE);
        let kilobytes_per_minute = fs::metadata(&path).unwrap().len() as f64 / 1000.0 / minutes;
        let open_duration = measure_duration(|| _ = Replay::open(&path).unwrap());
        println!(
            "replays: {name}, {minutes:.1} minutes: {kilobytes_per_minute:.0} KB a minute, {:.1?} a tick to write, {open_duration:.1?} to open, {:.1?} at most to seek",
            write_duration / tick_count,
            measure_max_seek_duration(&path, &directory)
        );
    }

    let mut app =
        TestApp::launch_game("campaign".as_ref(), GameSetup { is_invulnerable: true, ..default() }, directory.path());
    let frame_duration = measure_duration(|| app.run_frames(1200)) / 1200;
    let snapshot = app.get_single::<PlayfieldView>().latest_snapshot().clone();
    let recording_duration = app.world_mut().resource_scope(|world, mut recorder: Mut<ReplayRecorder>| {
        measure_duration(|| {
            (0..1200).for_each(|_| recorder.record_snapshot(&snapshot, &mut world.resource_mut::<ReplayIndexFile>()))
        }) / 1200
    });
    println!(
        "replays: of a frame that takes {frame_duration:.1?} with no renderer, recording takes {recording_duration:.1?}"
    );
}
