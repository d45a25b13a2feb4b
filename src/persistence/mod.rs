//! Crash-safe storage of settings, scores, replays and installed packs.

mod atomic_write;
mod data_directory;
mod install;
mod lenient_parsing;
mod migration;
mod notifications;
mod pack_keys;
mod practice;
mod recording_lock;
mod replay_index;
mod replay_recorder;
mod save_file;
mod saved_run;
mod score_table;
mod scores;
mod settings;
mod wave_key;

pub use atomic_write::AtomicFileWriter;
pub use data_directory::{DataDirectory, SaveData, get_default_data_directory};
pub use install::{InstallOutcome, InstalledPack, NameConflictPolicy, install_pack};
pub use migration::LEGACY_CAMPAIGN_PACK_KEY;
pub use notifications::Notifications;
pub use practice::{Medal, PracticeKey, PracticeResult};
pub use replay_index::{RETAINED_RECENT_REPLAY_COUNT, ReplayIndex, ReplayIndexEntry, ReplayIndexFile};
pub use replay_recorder::ReplayRecorder;
pub use save_file::{FlushCallback, SaveFile};
pub use saved_run::SavedRun;
pub use score_table::{CalendarDate, GameMode, HighScoreEntry, ScoreTableKey};
pub use scores::{MAX_TABLE_ENTRIES, Scores, ScoresFile};
pub use settings::{Percent, Settings};
pub use wave_key::WaveKey;

use bevy::{prelude::*, window::ExitSystems};

use crate::input::InputBindings;

/// Returns the persistence plugin. It reads the files while the app is built, because the window needs the settings.
pub fn plugin(data_directory: DataDirectory) -> impl Plugin {
    move |app: &mut App| {
        let mut notifications = Notifications::default();
        let settings = SaveFile::<Settings>::open(data_directory.clone(), &mut notifications);
        let scores = ScoresFile::open(data_directory.clone(), &mut notifications);
        let replays = ReplayIndexFile::open(data_directory.clone(), &mut notifications);
        app.insert_resource(settings.bindings.clone())
            .insert_resource(Settings::clone(&settings))
            .insert_resource(LastQueuedSettings(Settings::clone(&settings)))
            .insert_resource(settings)
            .insert_resource(scores)
            .insert_resource(replays)
            .insert_resource(ReplayRecorder::new(&data_directory))
            .insert_resource(notifications)
            .insert_resource(data_directory.clone())
            .add_systems(Last, (queue_settings_changes, poll_or_flush_save_files).chain().after(ExitSystems));
    }
}

/// The settings as of the last change that was queued for `settings.ron`.
#[derive(Resource)]
struct LastQueuedSettings(Settings);

fn queue_settings_changes(
    bindings: Res<InputBindings>,
    mut settings: ResMut<Settings>,
    mut last_queued: ResMut<LastQueuedSettings>,
    mut settings_file: ResMut<SaveFile<Settings>>,
) {
    if settings.bindings != *bindings {
        settings.bindings = bindings.clone();
    }
    if *settings != last_queued.0 {
        let previous_settings = std::mem::replace(&mut last_queued.0, settings.clone());
        settings_file.queue_change((previous_settings, settings.clone()));
    }
}

/// Polls the background writers for results and notifications. On `AppExit`, blocks until they have written everything.
fn poll_or_flush_save_files(
    mut settings: ResMut<SaveFile<Settings>>,
    mut scores: ResMut<ScoresFile>,
    mut replays: ResMut<ReplayIndexFile>,
    recorder: Res<ReplayRecorder>,
    mut notifications: ResMut<Notifications>,
    exit_messages: MessageReader<AppExit>,
) {
    recorder.drain_notifications(&mut notifications);
    if exit_messages.is_empty() {
        replays.poll_writer(&mut notifications);
        settings.poll_writer(&mut notifications);
        scores.poll_writer(&mut notifications);
    } else {
        settings.flush_changes(&mut notifications);
        scores.flush_changes(&mut notifications);
        replays.flush_changes(&mut notifications);
        recorder.request_flush()();
    }
}
