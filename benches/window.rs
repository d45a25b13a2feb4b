//! Compares the game in a real window with a minimal Bevy app that draws as many sprites: time to the first
//! frame, frame time, memory, and CPU usage in play and paused. Needs Linux and a display.
//! Arguments after `--` select from `SCENARIO_NAMES`.

#[allow(dead_code, unused_imports)]
#[path = "../tests/system/support/mod.rs"]
mod support;

use std::{
    env, fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
    },
    log::LogPlugin,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
    window::PresentMode,
    winit::WinitSettings,
};
use polygon_invaders::{
    game::{GameSetup, Team, WaveSequence, create_shot_bundle},
    pack::{self, PackSource},
    persistence::{DataDirectory, Settings},
    rendering::{DrawList, UI_SIZE},
    screens::{LaunchTarget, build_windowed_app},
    ui::{GameRequest, GameSession, PlayablePack},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use support::{TestDirectory, WAVE_CLEAR_BLOCKER_GROUP};

const REPETITION_COUNT: usize = 3;
const MEASUREMENT_DURATION: Duration = Duration::from_secs(4);

const SCENARIO_NAMES: [&str; 10] =
    ["bare", "classic", "sector-1", "sector-2", "sector-3", "sector-4", "endless", "title", "bare-shots", "shots"];
/// The number of quads that Classic draws, including glyphs.
const BASELINE_SPRITE_COUNT: usize = 134;
const SHOT_COUNT: usize = 20_000;
/// Animated sprites, so that shots of different ages show different frames.
const SHOT_SPRITES: [&str; 4] = ["plunger", "rolling", "squiggly", "shot-orb"];

/// The output columns. Each value is the median of `REPETITION_COUNT` runs.
const COLUMN_HEADERS: [&str; 6] = ["first frame ms", "frame ms", "memory MB", "sprites", "play CPU %", "paused CPU %"];

fn main() {
    let start_time = Instant::now();
    let mut app = match env::var("SUBJECT") {
        Ok(name) if name == "bare" => create_baseline_app(BASELINE_SPRITE_COUNT, UVec2::new(12, 8)),
        Ok(name) if name == "bare-shots" => create_baseline_app(SHOT_COUNT, UVec2::new(3, 7)),
        Ok(name) => create_game_app(&name),
        Err(_) if env::args().any(|argument| argument == "--bench") => return compare_scenarios(),
        Err(_) => return,
    };
    let measurements = Measurements { start_time, time_to_first_frame: None, samples: Vec::new(), frame_count: 0 };
    app.insert_resource(measurements).add_systems(Last, record_measurements).run();
}

fn compare_scenarios() {
    let run_scenario = |scenario: &str| {
        let data_directory = tempfile::tempdir().unwrap();
        let output = Command::new(env::current_exe().unwrap())
            .env("SUBJECT", scenario)
            .env("DATA", data_directory.path())
            .env_remove("CARGO_PKG_NAME")
            .output()
            .unwrap();
        serde_json::from_slice::<[f64; 6]>(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
    };
    let name_filters: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let matches_filter =
        |scenario: &&str| name_filters.is_empty() || name_filters.iter().any(|argument| argument == scenario);
    let scenarios: Vec<_> = SCENARIO_NAMES.into_iter().filter(matches_filter).collect();
    let repetitions: Vec<Vec<_>> =
        (0..REPETITION_COUNT).map(|_| scenarios.iter().copied().map(run_scenario).collect()).collect();
    println!("{:10}{}", "", COLUMN_HEADERS.map(|column| format!("{column:>18}")).concat());
    for (row_index, name) in scenarios.iter().enumerate() {
        let format_median = |column: usize| {
            let mut values: Vec<_> = repetitions.iter().map(|repetition| repetition[row_index][column]).collect();
            values.sort_by(f64::total_cmp);
            format!("{:>18.1}", values[REPETITION_COUNT / 2])
        };
        println!("{name:10}{}", (0..COLUMN_HEADERS.len()).map(format_median).collect::<String>());
    }
}

fn create_game_app(name: &str) -> App {
    let create_launch = |path: &Path, select_wave_sequence: &dyn Fn(&pack::Pack) -> WaveSequence| {
        let source = PackSource::open(path).unwrap();
        let loaded_pack = pack::load_and_validate_pack(&source).unwrap();
        let setup =
            GameSetup { wave_sequence: select_wave_sequence(&loaded_pack.pack), is_invulnerable: true, ..default() };
        LaunchTarget::Play(
            GameRequest::new(PlayablePack { score_key: name.into(), pack: loaded_pack.pack }, setup).into(),
        )
    };
    let find_sector_start = |pack: &pack::Pack| {
        let sector_number: usize = name.trim_start_matches("sector-").parse().unwrap();
        WaveSequence::StartingAt(pack.stages.iter().position(|stage| stage.sector_index + 1 == sector_number).unwrap())
    };
    let launch = match name {
        "title" => LaunchTarget::Title,
        "classic" => create_launch("classic".as_ref(), &|_| WaveSequence::StartingAt(0)),
        "endless" => create_launch("campaign".as_ref(), &|_| WaveSequence::Random),
        "shots" => {
            let shots = SHOT_SPRITES.map(|name| format!(r#""{name}": (sprite: "{name}", seconds: 60),"#)).concat();
            create_launch(
                TestDirectory::with_minimal_pack(&format!("shots: {{{shots}}}"), WAVE_CLEAR_BLOCKER_GROUP).path(),
                &|_| WaveSequence::StartingAt(0),
            )
        }
        _ => create_launch("campaign".as_ref(), &find_sector_start),
    };
    let mut app = build_windowed_app(launch, DataDirectory(env::var_os("DATA").unwrap().into())).unwrap();
    app.world_mut().resource_mut::<Settings>().vsync = false;
    if name == "shots" {
        app.add_systems(First, spawn_shots);
    }
    app
}

/// Generates `count` random positions in the field, above the ship.
fn generate_positions(count: usize) -> impl Iterator<Item = Vec2> {
    let mut rng = Pcg32::seed_from_u64(1);
    (0..count).map(move |_| Vec2::new(rng.random_range(8.0..376.0), rng.random_range(70.0..240.0)))
}

/// Spawns `SHOT_COUNT` shots that are slow enough to stay in the field during the measurement.
fn spawn_shots(mut session: Single<&mut GameSession, Added<GameSession>>) {
    let game = session.current_game_mut();
    let pack = game.pack().clone();
    for (index, position) in generate_positions(SHOT_COUNT).enumerate() {
        let shot_id = pack.shots.find_id(SHOT_SPRITES[index % SHOT_SPRITES.len()]).unwrap();
        let (mut shot, other_components) =
            create_shot_bundle(&pack, shot_id, Team::Hostile, position, Vec2::NEG_Y * 0.03);
        shot.age_ticks = index as u32 % 23;
        game.world_mut().spawn((shot, other_components));
    }
}

/// Creates a minimal app with `sprite_count` static sprites of one image. `size` is in field pixels.
fn create_baseline_app(sprite_count: usize, size: UVec2) -> App {
    let (width, height) = Settings::default().window_size;
    let window = Window {
        resolution: (width.into(), height.into()).into(),
        present_mode: PresentMode::AutoNoVsync,
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(ImagePlugin::default_nearest())
            .disable::<LogPlugin>(),
    );
    app.insert_resource(WinitSettings::continuous()).world_mut().spawn((Camera2d, Msaa::Off));
    let zoom = f32::from(height) / UI_SIZE.y;
    for position in generate_positions(sprite_count) {
        app.world_mut().spawn((
            Sprite::from_color(Color::WHITE, size.as_vec2() * zoom),
            Transform::from_translation(((position - UI_SIZE / 2.0) * zoom).extend(0.0)),
        ));
    }
    app
}

#[derive(Resource)]
struct Measurements {
    start_time: Instant,
    time_to_first_frame: Option<Duration>,
    /// The time, frame count and CPU seconds at each interval boundary.
    samples: Vec<(Instant, u32, f64)>,
    frame_count: u32,
}

/// Takes samples around four intervals: warm-up, play, warm-up after Escape, and paused.
fn record_measurements(
    mut commands: Commands,
    mut measurements: ResMut<Measurements>,
    sprites: Query<(), With<Sprite>>,
    draw_list: Option<Res<DrawList>>,
    mut gameplay_sample: Local<(f64, usize)>,
) {
    let sprites = draw_list.map_or(sprites.count(), |draw_list| draw_list.finished_quads().len());
    if sprites == 0 {
        return;
    }
    measurements.frame_count += 1;
    let Some(time_to_first_frame) = measurements.time_to_first_frame else {
        let request_time = measurements.start_time.elapsed();
        commands.spawn(Screenshot::primary_window()).observe(
            move |screenshot: On<ScreenshotCaptured>, mut measurements: ResMut<Measurements>| {
                let pixels = screenshot.image.data.as_deref().unwrap_or_default();
                if pixels.chunks(4).step_by(7).any(|pixel| pixel != &pixels[..4]) {
                    measurements.time_to_first_frame.get_or_insert(request_time);
                }
            },
        );
        return;
    };
    let interval_duration =
        if measurements.samples.len().is_multiple_of(2) { MEASUREMENT_DURATION } else { MEASUREMENT_DURATION / 3 };
    if measurements.samples.last().is_some_and(|(time, ..)| time.elapsed() < interval_duration) {
        return;
    }
    let sample = (Instant::now(), measurements.frame_count, read_cpu_seconds());
    measurements.samples.push(sample);
    match measurements.samples[..] {
        [_, _, _] => {
            *gameplay_sample = (read_resident_megabytes(), sprites);
            let (key_code, state, window) = (KeyCode::Escape, ButtonState::Pressed, Entity::PLACEHOLDER);
            commands.write_message(KeyboardInput {
                key_code,
                logical_key: Key::Escape,
                state,
                text: None,
                repeat: false,
                window,
            });
        }
        [_, play_start, play_end, pause_start, pause_end] => {
            let compute_cpu_percent = |from: (Instant, u32, f64), to: (Instant, u32, f64)| {
                100.0 * (to.2 - from.2) / (to.0 - from.0).as_secs_f64()
            };
            let frame_duration = (play_end.0 - play_start.0) / (play_end.1 - play_start.1);
            println!(
                "{:?}",
                [
                    time_to_first_frame.as_secs_f64() * 1e3,
                    frame_duration.as_secs_f64() * 1e3,
                    gameplay_sample.0,
                    gameplay_sample.1 as f64,
                    compute_cpu_percent(play_start, play_end),
                    compute_cpu_percent(pause_start, pause_end)
                ]
            );
            commands.write_message(AppExit::Success);
        }
        _ => {}
    }
}

fn read_cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let cpu_time_fields = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
    cpu_time_fields.map(|clock_ticks| clock_ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

fn read_resident_megabytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
}
