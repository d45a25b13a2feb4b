//! Exports the ten seconds before the current tick as a GIF, on another thread.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    thread::{self, JoinHandle},
};

use anyhow::{Result, anyhow, ensure};
use bevy::prelude::*;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;

use crate::{
    input::PhysicalInput,
    pack::{TICKS_PER_SECOND, sanitize_text},
    persistence::{AtomicFileWriter, DataDirectory, Notifications, ReplayRecorder, Settings},
    rendering::{
        Align, DrawLayer, DrawList, OffscreenRenderer, PlayfieldView, RenderingSystems, UI_SIZE, WindowLayout, palette,
    },
    replay::Replay,
    ui::input_dispatch::{OnPress, PendingPress, PressSystems},
};

const EXPORT_KEY: KeyCode = KeyCode::F2;

const GIF_DURATION_TICKS: u32 = 10 * TICKS_PER_SECOND;
/// Halves the frame rate, because GIF viewers slow down animations of more than 50 frames per second.
const TICKS_PER_GIF_FRAME: u32 = 2;
const GIF_SIZE: UVec2 = UVec2::new(768, 512);
/// Colour quantization speed, from 1 (best quality) to 30 (fastest).
const QUANTIZATION_SPEED: i32 = 20;

/// The replay file of the displayed game, and the displayed tick.
#[derive(Component, Clone)]
pub(super) struct ReplayPosition {
    pub path: PathBuf,
    pub tick: u32,
}

/// The GIF export in progress.
#[derive(Resource)]
struct GifExportJob {
    progress_percent: Arc<AtomicU32>,
    /// The worker thread, or `None` once it has been joined.
    thread: Option<JoinHandle<Result<PathBuf>>>,
}

/// Joins the thread, so that quitting waits a few seconds for the export to finish.
impl Drop for GifExportJob {
    fn drop(&mut self) {
        _ = self.thread.take().map(JoinHandle::join);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(OnPress, handle_export_key.in_set(PressSystems::BeforeMenu));
    app.add_systems(Update, poll_export_job.in_set(RenderingSystems::DrawScreens));
}

fn handle_export_key(
    mut commands: Commands,
    mut pending_press: ResMut<PendingPress>,
    _replay_position: Single<&ReplayPosition>,
) {
    if pending_press.take_if(|press| press.physical_input == Some(PhysicalInput::Key(EXPORT_KEY))).is_some() {
        request_gif_export(&mut commands);
    }
}

/// Starts a GIF export, unless one is already in progress.
pub(super) fn request_gif_export(commands: &mut Commands) {
    commands.run_system_cached(start_export_job);
}

fn start_export_job(
    mut commands: Commands,
    replay_position: Single<&ReplayPosition>,
    job: Option<Res<GifExportJob>>,
    recorder: Res<ReplayRecorder>,
    data_directory: Res<DataDirectory>,
    settings: Res<Settings>,
) {
    if job.is_some() {
        return;
    }
    let progress_percent = Arc::new(AtomicU32::new(0));
    let (replay_position, settings, worker_progress) =
        (replay_position.clone(), settings.clone(), progress_percent.clone());
    let (wait_for_recorder, output_directory) = (recorder.request_flush(), data_directory.gifs_directory());
    let thread = thread::spawn(move || {
        wait_for_recorder();
        let path = find_unused_gif_path(&output_directory, &replay_position)?;
        write_gif(&replay_position, settings, &path, &worker_progress)?;
        Ok(std::path::absolute(path)?)
    });
    commands.insert_resource(GifExportJob { progress_percent, thread: Some(thread) });
}

fn poll_export_job(
    mut commands: Commands,
    mut job: If<ResMut<GifExportJob>>,
    mut notifications: ResMut<Notifications>,
    mut draw_list: ResMut<DrawList>,
    layout: Res<WindowLayout>,
) {
    if let Some(thread) = job.thread.take_if(|thread| thread.is_finished()) {
        let notification = match thread.join().unwrap_or_else(|_| Err(anyhow!("the export thread panicked"))) {
            Ok(path) => format!("The GIF is saved as {}", path.display()),
            Err(error) => format!("Cannot save the GIF: {error}."),
        };
        notifications.push(sanitize_text(&notification));
        return commands.remove_resource::<GifExportJob>();
    }
    let progress_percent = job.progress_percent.load(Ordering::Relaxed);
    let area = Rect::from_center_size(Vec2::new(UI_SIZE.x / 2.0, UI_SIZE.y - 8.0), Vec2::new(120.0, 12.0));
    let mut painter = draw_list.create_painter(layout.ui_space, DrawLayer::Notification);
    painter.draw_progress_bar(area, progress_percent as f32 / 100.0, palette::DARK_GREY);
    painter.draw_text(&format!("Saving a GIF: {progress_percent}%"), area.center(), Align::Centre, palette::WHITE);
}

/// Creates `output_directory` and returns an unused path in it, named after the replay and the end time in seconds.
fn find_unused_gif_path(output_directory: &Path, replay_position: &ReplayPosition) -> Result<PathBuf> {
    fs::create_dir_all(output_directory)?;
    let stem = replay_position.path.file_stem().unwrap_or_default().to_string_lossy();
    let stem = format!("{stem}-{}s", replay_position.tick / TICKS_PER_SECOND);
    let numbered_paths = (2..).map(|suffix_number| output_directory.join(format!("{stem}-{suffix_number}.gif")));
    let mut candidate_paths = [output_directory.join(format!("{stem}.gif"))].into_iter().chain(numbered_paths);
    Ok(candidate_paths.find(|path| !path.exists()).expect("`candidate_paths` is unbounded"))
}

fn write_gif(
    replay_position: &ReplayPosition,
    settings: Settings,
    path: &Path,
    progress_percent: &AtomicU32,
) -> Result<()> {
    let mut replay = Replay::open(&replay_position.path)?;
    let last_tick = replay_position.tick;
    ensure!(last_tick < replay.tick_count, "the recording stopped before this moment");
    let frame_count = (last_tick / TICKS_PER_GIF_FRAME + 1).min(GIF_DURATION_TICKS / TICKS_PER_GIF_FRAME);
    let first_tick = last_tick - (frame_count - 1) * TICKS_PER_GIF_FRAME;
    let mut renderer = OffscreenRenderer::new(PlayfieldView::from_replay(&mut replay, first_tick)?, GIF_SIZE, settings);

    let mut encoder = Encoder::new(Vec::new(), GIF_SIZE.x as u16, GIF_SIZE.y as u16, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;
    let mut previous_image = RgbaImage::new(GIF_SIZE.x, GIF_SIZE.y);
    for frame_index in 0..frame_count {
        let current_image = renderer.render_image();
        // GIF delays are whole centiseconds. Derive each from absolute times, so rounding errors do not accumulate.
        let frame_to_centiseconds = |frame: u32| frame * TICKS_PER_GIF_FRAME * 100 / TICKS_PER_SECOND;
        let delay = (frame_to_centiseconds(frame_index + 1) - frame_to_centiseconds(frame_index)) as u16;
        encoder.write_frame(&Frame {
            delay,
            dispose: DisposalMethod::Keep,
            ..build_delta_frame(&previous_image, &current_image)
        })?;
        previous_image = current_image;
        progress_percent.store(100 * (frame_index + 1) / frame_count, Ordering::Relaxed);
        let tick = first_tick + frame_index * TICKS_PER_GIF_FRAME;
        for next_tick in tick + 1..=(tick + TICKS_PER_GIF_FRAME).min(last_tick) {
            renderer.push_snapshot(replay.read_snapshot(next_tick)?);
        }
    }
    Ok(AtomicFileWriter::new(path)?.commit_bytes(&encoder.into_inner()?)?)
}

/// Builds a frame that is transparent where `current_image` equals `previous_image`, which shrinks the file greatly.
fn build_delta_frame(previous_image: &RgbaImage, current_image: &RgbaImage) -> Frame<'static> {
    let pixels = previous_image
        .pixels()
        .zip(current_image.pixels())
        .map(|(previous_pixel, current_pixel)| if previous_pixel == current_pixel { [0; 4] } else { current_pixel.0 });
    let mut pixels: Vec<[u8; 4]> = pixels.collect();
    Frame::from_rgba_speed(GIF_SIZE.x as u16, GIF_SIZE.y as u16, pixels.as_flattened_mut(), QUANTIZATION_SPEED)
}
