//! Handles files dropped on the window: installs a pack and offers to play it, or opens a replay.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use parking_lot::Mutex;

use crate::{
    pack::{Diagnostics, PackSource, load_and_validate_pack, sanitize_file_name},
    persistence::{DataDirectory, InstallOutcome, InstalledPack, NameConflictPolicy, install_pack},
    rendering::palette,
    replay::has_replay_extension,
    ui::{
        Menu, MenuRow, PlayablePack, Screen,
        installed_packs::scan_installed_packs,
        menus::{
            game_setup::build_pack_menu,
            replays::{build_watch_row, open_replay},
        },
        widgets::{MenuCommandsExt, close_menu},
    },
};

/// Validates and installs a dropped pack on another thread.
#[derive(Component)]
struct InstallTask {
    path: PathBuf,
    task: Task<Result<DroppedPack, Diagnostics>>,
}

/// A valid dropped pack, with the result of its installation.
#[derive(Clone)]
struct DroppedPack {
    pack: PlayablePack,
    install_result: Result<InstallOutcome, String>,
}

pub(crate) fn plugin(app: &mut App) {
    let has_menus =
        |screen: Res<State<Screen>>| !matches!(**screen, Screen::Loading | Screen::Launching | Screen::LoadFailed);
    app.add_systems(Update, (handle_dropped_files, poll_install_tasks).chain().run_if(has_menus));
}

fn handle_dropped_files(
    mut commands: Commands,
    mut drop_events: MessageReader<FileDragAndDrop>,
    screen: Res<State<Screen>>,
) {
    for drop_event in drop_events.read() {
        let FileDragAndDrop::DroppedFile { path_buf, .. } = drop_event else { continue };
        let path = path_buf.clone();
        if !has_replay_extension(&path) {
            commands.run_system_cached_with(spawn_install_task, (path, NameConflictPolicy::Ask));
        } else if matches!(**screen, Screen::Title | Screen::Replay) {
            commands.run_system_cached_with(open_replay, path);
        } else {
            let text = format!("Watching {} leaves this game.", sanitize_file_name(&path));
            let build_rows = move || [MenuRow::new_button("Not now", close_menu), build_watch_row(path.clone())];
            commands.open_menu(move |_| Menu::new("Replay", build_rows()).with_text(&text));
        }
    }
}

fn spawn_install_task(
    In((path, conflict_policy)): In<(PathBuf, NameConflictPolicy)>,
    mut commands: Commands,
    data_directory: Res<DataDirectory>,
) {
    let (source_path, data_directory) = (path.clone(), data_directory.clone());
    let task = AsyncComputeTaskPool::get().spawn(async move {
        // Install one at a time: packs that are dropped together may have the same name.
        static INSTALL_LOCK: Mutex<()> = Mutex::new(());
        let _lock_guard = INSTALL_LOCK.lock();
        let source = PackSource::open(&source_path)?;
        let loaded_pack = load_and_validate_pack(&source)?;
        let install_result = install_pack(&source, &loaded_pack.pack, &data_directory, conflict_policy)
            .map_err(|error| format!("{error:#}"));
        // Both copies are registered, so that a later edit of the dropped one does not separate their records.
        let mut pack = PlayablePack::new(&source, &loaded_pack, &data_directory);
        if let Ok(InstallOutcome::Installed(path) | InstallOutcome::AlreadyInstalled(path)) = &install_result {
            pack = PlayablePack::new(&PackSource::open(path)?, &loaded_pack, &data_directory);
        }
        Ok(DroppedPack { pack, install_result })
    });
    commands.spawn(InstallTask { path, task });
}

fn poll_install_tasks(mut commands: Commands, mut install_tasks: Query<(Entity, &mut InstallTask)>) {
    for (entity, mut install_task) in &mut install_tasks {
        let Some(dropped_pack) = check_ready(&mut install_task.task) else { continue };
        commands.entity(entity).despawn();
        commands.run_system_cached(scan_installed_packs);
        let path = install_task.path.clone();
        match dropped_pack {
            Ok(dropped_pack) => commands.open_menu(move |_| build_install_result_menu(&dropped_pack, &path)),
            Err(diagnostics) => {
                let load_result = Err(Arc::new(diagnostics));
                commands.open_menu(move |world| build_pack_menu(world, "Not installed", &load_result));
            }
        }
    }
}

fn build_install_result_menu(DroppedPack { pack, install_result }: &DroppedPack, dropped_path: &Path) -> Menu {
    let load_result = Ok(pack.clone());
    let play_row = MenuRow::new_submenu("Play", move |world| build_pack_menu(world, "", &load_result));
    let cancel_row = MenuRow::new_button("Not now", close_menu);
    let title = pack.title.to_string();
    match install_result {
        Ok(InstallOutcome::Installed(path)) => Menu::new(title, [play_row, cancel_row])
            .with_text(format!("It is installed as {}, under More packs.", sanitize_file_name(path))),
        Ok(InstallOutcome::AlreadyInstalled(_)) => {
            Menu::new(title, [play_row, cancel_row]).with_text("It is installed already, under More packs.")
        }
        Ok(InstallOutcome::NameConflict(conflicting_packs)) => {
            let replaceable_packs: Vec<_> =
                conflicting_packs.iter().filter(|installed_pack| installed_pack.can_be_replaced_by(pack)).collect();
            let mut rows = vec![
                build_name_conflict_row("Keep both", dropped_path, NameConflictPolicy::KeepBoth)
                    .with_help("Each has its own scores."),
            ];
            for installed_pack in &replaceable_packs {
                let name =
                    if replaceable_packs.len() == 1 { "it".into() } else { sanitize_file_name(&installed_pack.path) };
                let row = build_name_conflict_row(
                    &format!("Replace {name}"),
                    dropped_path,
                    NameConflictPolicy::Replace(installed_pack.path.clone()),
                );
                rows.push(row.with_help("Scores are kept."));
            }
            rows.extend([play_row.with_label("Play without installing"), cancel_row]);
            let listed_packs =
                if replaceable_packs.is_empty() { vec![&conflicting_packs[0]] } else { replaceable_packs };
            listed_packs.into_iter().fold(Menu::new(title, rows), |menu, installed_pack| {
                menu.with_text(describe_installed_pack(installed_pack))
            })
        }
        Err(error) => Menu::new(title, [play_row, cancel_row])
            .with_coloured_text(format!("It cannot be installed: {error}."), palette::RED),
    }
}

fn describe_installed_pack(InstalledPack { path, title, author, .. }: &InstalledPack) -> String {
    let author_suffix = if author.is_empty() { String::new() } else { format!(" by {author}") };
    format!("Another {} is installed already: \"{title}\"{author_suffix}.", sanitize_file_name(path))
}

fn build_name_conflict_row(label: &str, dropped_path: &Path, conflict_policy: NameConflictPolicy) -> MenuRow {
    let dropped_path = dropped_path.to_owned();
    MenuRow::new_button(label, move |commands| {
        close_menu(commands);
        commands.run_system_cached_with(spawn_install_task, (dropped_path.clone(), conflict_policy.clone()));
    })
}
