//! The menus for listing, watching and pinning replays.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

use crate::{
    pack::{list_directory, sanitize_file_name, sanitize_text},
    persistence::{
        DataDirectory, RETAINED_RECENT_REPLAY_COUNT, ReplayIndexEntry, ReplayIndexFile, ReplayRecorder, ScoreTableKey,
        ScoresFile,
    },
    rendering::palette,
    replay::has_replay_extension,
    ui::{
        screen::ReplayRequest,
        widgets::{Menu, MenuCommandsExt, MenuRow},
    },
};

/// Opens a list of the replays directory: indexed recordings, newest first, then other replay files by name.
pub(crate) fn open_replay_list_menu(
    mut commands: Commands,
    data_directory: Res<DataDirectory>,
    saved_replays: Res<ReplayIndexFile>,
) {
    let paths = list_directory(&data_directory.replays_directory()).filter(|path| has_replay_extension(path));
    let mut file_names: Vec<String> = paths.filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect();
    file_names.sort_by_cached_key(|file_name| {
        (
            saved_replays.iter().position(|recording| recording.file_name == *file_name).unwrap_or(usize::MAX),
            file_name.clone(),
        )
    });
    commands.open_menu(move |world| build_replay_list_menu(world, &file_names));
}

fn build_replay_list_menu(world: &World, file_names: &[String]) -> Menu {
    let build_row = |file_name: &String| match world.resource::<ReplayIndexFile>().get(file_name) {
        Some(recording) => {
            build_recording_row(format!("{}  {}", recording.start_time, recording.pack_title), recording, world)
        }
        None => build_replay_link_row(&sanitize_text(file_name), file_name)
            .with_help("It was put here, and is never deleted."),
    };
    let retention_text = format!(
        "Every game is recorded. The last {RETAINED_RECENT_REPLAY_COUNT} are kept, with high scores and those that you mark, in"
    );
    Menu::new("Replays", file_names.iter().map(build_row))
        .with_text(retention_text)
        .with_path(world.resource::<DataDirectory>().replays_directory())
        .with_back_row()
}

/// Builds a list of the replays for the entries of `table`, by rank. A resumed run has one replay per session.
pub(super) fn build_high_score_replays_menu(world: &World, table: &ScoreTableKey) -> Menu {
    let mut rows = Vec::new();
    for (rank, record) in world.resource::<ScoresFile>().get_table_entries(table).iter().enumerate() {
        let matching_recordings =
            world.resource::<ReplayIndexFile>().iter().filter(|recording| recording.record_ids.contains(&record.id));
        for recording in matching_recordings {
            rows.push(build_recording_row(
                format!("{:>2}  {}  {}", rank + 1, record.initials, recording.start_time),
                recording,
                world,
            ));
        }
    }
    let is_empty = rows.is_empty();
    let menu = Menu::new("Replays", rows).with_back_row();
    if is_empty { menu.with_text("No score of this table has a replay.") } else { menu }
}

fn build_recording_row(label: String, recording: &ReplayIndexEntry, world: &World) -> MenuRow {
    build_replay_link_row(&sanitize_text(&label), &recording.file_name)
        .with_value(recording.score)
        .with_help(describe_recording(recording, world))
}

/// Describes the wave at which `recording` was resumed, its high-score rank, and whether it is pinned.
fn describe_recording(recording: &ReplayIndexEntry, world: &World) -> String {
    let mut sentences = Vec::new();
    sentences.extend(recording.resumed_at_wave.map(|wave| format!("A run taken up again at wave {wave}.")));
    let rank = recording.find_high_score_rank(world.resource::<ScoresFile>());
    sentences.extend(rank.map(|rank| format!("Number {} in the high scores.", rank + 1)));
    sentences.extend(recording.is_pinned.then(|| "Marked to keep.".into()));
    sentences.join(" ")
}

/// Builds a row that opens the details menu for `file_name` in the replays directory.
pub(crate) fn build_replay_link_row(label: &str, file_name: &str) -> MenuRow {
    let file_name = file_name.to_owned();
    MenuRow::new_submenu(label, move |world| build_replay_details_menu(world, &file_name))
}

fn build_replay_details_menu(world: &World, file_name: &str) -> Menu {
    let path = world.resource::<DataDirectory>().replays_directory().join(file_name);
    let mut menu = Menu::new("Replay", [build_watch_row(path.clone())]);
    menu.rows.extend(build_pin_replay_row(world, &path));
    if let Some(recording) = world.resource::<ReplayIndexFile>().get(file_name) {
        let line =
            format!("{}, {} points. {}", recording.pack_title, recording.score, describe_recording(recording, world));
        menu = menu.with_text(sanitize_text(&line));
    }
    menu.with_path(path).with_back_row()
}

pub(crate) fn build_watch_row(path: PathBuf) -> MenuRow {
    MenuRow::new_button("Watch", move |commands| commands.run_system_cached_with(open_replay, path.clone()))
}

/// Builds a row that pins or unpins a replay. Returns `None` for a file not in the index, which is never deleted.
pub(crate) fn build_pin_replay_row(world: &World, path: &Path) -> Option<MenuRow> {
    // Look up by file name, which is unique among recordings; different paths can refer to the same file.
    let file_name = path.file_name()?.to_str()?;
    let ReplayIndexEntry { file_name, is_pinned, .. } = world.resource::<ReplayIndexFile>().get(file_name)?.clone();
    Some(MenuRow::new_selector("Mark to keep", if is_pinned { "Yes" } else { "No" }, move |commands, _| {
        let file_name = file_name.clone();
        commands.modify_resource(move |saved_replays: &mut ReplayIndexFile| {
            saved_replays.set_pinned(&file_name, !is_pinned)
        });
    }))
}

/// Opens the replay at `path` in the viewer, or shows a menu with the error.
pub(crate) fn open_replay(In(path): In<PathBuf>, mut commands: Commands, recorder: Res<ReplayRecorder>) {
    recorder.request_flush()();
    match ReplayRequest::open(&path) {
        Ok(request) => request.start_playback(&mut commands),
        Err(error) => {
            let text = format!("{}: {}.", sanitize_file_name(&path), sanitize_text(&error.to_string()));
            commands.open_menu(move |_| {
                Menu::new("Cannot play", []).with_coloured_text(&text, palette::RED).with_back_row()
            });
        }
    }
}
