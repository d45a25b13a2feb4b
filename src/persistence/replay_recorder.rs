//! Records replays on a background thread, so that no frame blocks on disk I/O.

use std::{
    fs::{self, File},
    io::BufWriter,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{Receiver, Sender, channel},
    },
    thread::{self, JoinHandle},
};

use bevy::prelude::*;
use parking_lot::Mutex;

use super::{
    data_directory::DataDirectory,
    notifications::Notifications,
    recording_lock::RecordingLock,
    replay_index::{ReplayIndexChange, ReplayIndexEntry, ReplayIndexFile},
    save_file::FlushCallback,
    scores::ScoresFile,
};
use crate::{
    game::Snapshot,
    pack::Pack,
    replay::{ReplayError, ReplayHeader, ReplayWriter},
};

/// The limit on queued snapshots, counted in bodies and events. Above it, the recording ends to keep memory bounded.
const MAX_BACKLOG_COST: usize = 1_000_000;
/// The cost of a snapshot apart from its bodies and events.
const SNAPSHOT_BASE_COST: usize = 20;

enum RecorderCommand {
    BeginRecording(String, ReplayHeader, Arc<Pack>),
    WriteSnapshot(Box<Snapshot>),
    EndRecording,
    DeleteExpiredReplays(FlushCallback, FlushCallback),
    /// Flushes the file. The sender is dropped once all earlier commands are written.
    Flush(Sender<()>),
}

#[derive(Default)]
struct RecorderSharedState {
    backlog_cost: AtomicUsize,
    notifications: Mutex<Vec<String>>,
}

/// Records one game at a time. Dropping it blocks until the last recording is written.
#[derive(Resource)]
pub struct ReplayRecorder {
    /// The file name of the current recording, and its score in the replay index.
    active_recording: Option<(String, u64)>,
    shared_state: Arc<RecorderSharedState>,
    /// The command channel and the thread. It is `None` only during `drop`.
    worker: Option<(Sender<RecorderCommand>, JoinHandle<()>)>,
}

impl ReplayRecorder {
    pub(crate) fn new(data_directory: &DataDirectory) -> Self {
        let (command_sender, command_receiver) = channel();
        let shared_state = Arc::new(RecorderSharedState::default());
        let (worker_state, worker_data_directory) = (shared_state.clone(), data_directory.clone());
        let thread =
            thread::spawn(move || run_recorder_thread(command_receiver, &worker_data_directory, &worker_state));
        Self { active_recording: None, shared_state, worker: Some((command_sender, thread)) }
    }

    /// Starts a new replay file, adds it to `replay_index`, and deletes the replays that have now expired.
    pub fn begin_recording(
        &mut self,
        index_entry: ReplayIndexEntry,
        header: ReplayHeader,
        pack: Arc<Pack>,
        replay_index: &mut ReplayIndexFile,
        scores: &ScoresFile,
    ) {
        self.send_command(RecorderCommand::BeginRecording(index_entry.file_name.clone(), header, pack));
        self.active_recording = Some((index_entry.file_name.clone(), index_entry.score));
        replay_index.queue_change(ReplayIndexChange::AddEntry(index_entry));
        self.send_command(RecorderCommand::DeleteExpiredReplays(
            scores.create_flush_callback(),
            replay_index.create_flush_callback(),
        ));
    }

    /// Queues `snapshot` as the next tick, if a game is being recorded.
    pub fn record_snapshot(&mut self, snapshot: &Snapshot, replay_index: &mut ReplayIndexFile) {
        let Some((file_name, indexed_score)) = &mut self.active_recording else { return };
        let score = snapshot.total_score();
        if *indexed_score != score {
            *indexed_score = score;
            replay_index.queue_change(ReplayIndexChange::SetScore(file_name.clone(), score));
        }
        if self.shared_state.backlog_cost.load(Ordering::Relaxed) > MAX_BACKLOG_COST {
            self.shared_state.report_error("the disk cannot keep up");
            return self.end_recording();
        }
        self.shared_state.backlog_cost.fetch_add(estimate_snapshot_cost(snapshot), Ordering::Relaxed);
        self.send_command(RecorderCommand::WriteSnapshot(snapshot.clone().into()));
    }

    /// Closes the file, if one is open.
    pub fn end_recording(&mut self) {
        if self.active_recording.take().is_some() {
            self.send_command(RecorderCommand::EndRecording);
        }
    }

    /// Requests a flush. The returned closure blocks until all ticks recorded so far can be read from the file.
    pub fn request_flush(&self) -> impl FnOnce() + Send + use<> {
        let (done_sender, done_receiver) = channel();
        self.send_command(RecorderCommand::Flush(done_sender));
        move || _ = done_receiver.recv()
    }

    pub(super) fn drain_notifications(&self, notifications: &mut Notifications) {
        notifications.append(&mut self.shared_state.notifications.lock());
    }

    fn send_command(&self, command: RecorderCommand) {
        if let Some((command_sender, _)) = &self.worker {
            // Sending fails only if the thread has panicked, which the panic hook has already reported.
            _ = command_sender.send(command);
        }
    }
}

impl Drop for ReplayRecorder {
    fn drop(&mut self) {
        if let Some((command_sender, thread)) = self.worker.take() {
            drop(command_sender);
            _ = thread.join();
        }
    }
}

impl RecorderSharedState {
    fn report_error(&self, cause: impl std::fmt::Display) {
        self.notifications.lock().push(format!("The rest of this game is not recorded: {cause}."));
    }
}

fn estimate_snapshot_cost(snapshot: &Snapshot) -> usize {
    SNAPSHOT_BASE_COST + snapshot.bodies.len() + snapshot.events.len()
}

/// The replay that is being written.
struct OpenRecording {
    writer: ReplayWriter<BufWriter<File>>,
    _lock: RecordingLock,
}

fn run_recorder_thread(
    command_receiver: Receiver<RecorderCommand>,
    data_directory: &DataDirectory,
    shared_state: &RecorderSharedState,
) {
    let mut recording = None;
    let mut current_path = PathBuf::new();
    for command in command_receiver.into_iter().chain([RecorderCommand::EndRecording]) {
        match &command {
            RecorderCommand::BeginRecording(file_name, ..) => {
                current_path = data_directory.replays_directory().join(file_name)
            }
            RecorderCommand::WriteSnapshot(snapshot) => {
                _ = shared_state.backlog_cost.fetch_sub(estimate_snapshot_cost(snapshot), Ordering::Relaxed)
            }
            _ => {}
        }
        if let Err(error) = execute_command(command, data_directory, &mut recording) {
            recording = None;
            // On a full disk the file can be created but not written. Remove the empty file.
            if current_path.metadata().is_ok_and(|metadata| metadata.len() == 0) {
                _ = fs::remove_file(&current_path);
            }
            shared_state.report_error(error);
        }
    }
}

fn execute_command(
    command: RecorderCommand,
    data_directory: &DataDirectory,
    recording: &mut Option<OpenRecording>,
) -> Result<(), ReplayError> {
    match command {
        RecorderCommand::BeginRecording(file_name, header, pack) => {
            execute_command(RecorderCommand::EndRecording, data_directory, recording)?;
            fs::create_dir_all(data_directory.replays_directory())?;
            let lock = RecordingLock::acquire(data_directory, &file_name)?;
            let file = BufWriter::new(File::create_new(data_directory.replays_directory().join(file_name))?);
            *recording = Some(OpenRecording { writer: ReplayWriter::new(file, &header, &pack)?, _lock: lock });
        }
        RecorderCommand::WriteSnapshot(snapshot) => {
            let Some(OpenRecording { writer, .. }) = recording else { return Ok(()) };
            writer.push_snapshot(&snapshot)?;
            // Flush the first tick, so that a process killed in its first seconds still leaves a readable file.
            if writer.tick_count() == 1 {
                writer.flush()?;
            }
        }
        RecorderCommand::EndRecording => {
            recording.take().map_or(Ok(()), |open_recording| open_recording.writer.finish())?
        }
        RecorderCommand::DeleteExpiredReplays(flush_scores, flush_replay_index) => {
            // Flush first, so that a pending pin or high score also protects its replay.
            if flush_scores() && flush_replay_index() {
                // On failure the files remain until the next recording starts.
                _ = data_directory.delete_expired_replays();
            }
        }
        // Dropping `_done_sender` unblocks the closure from `request_flush`.
        RecorderCommand::Flush(_done_sender) => {
            recording.as_mut().map_or(Ok(()), |open_recording| open_recording.writer.flush())?
        }
    }
    Ok(())
}
