//! The menus for choosing a pack's game mode, difficulty and player count.

use std::sync::Arc;

use bevy::prelude::*;
use clap::ValueEnum;

use super::medals::{MEDAL_COLUMN_WIDTH, create_medal_drawer, format_medal_requirements};
use crate::{
    game::{Checkpoint, GameSetup, MAX_PLAYERS, WaveSequence},
    pack::{Diagnostics, Difficulty, TwoPlayerMode},
    persistence::{CalendarDate, GameMode, PracticeKey, SavedRun, ScoresFile, Settings},
    rendering::palette,
    ui::{
        built_in_packs::PlayablePack,
        screen::{GameRequest, Screen},
        widgets::{Menu, MenuCommandsExt, MenuRow, cycle_value},
    },
};

/// The number of players selected in the menu.
#[derive(Resource)]
pub(crate) struct SelectedPlayerCount(pub usize);

impl Default for SelectedPlayerCount {
    fn default() -> Self {
        Self(1)
    }
}

/// Builds the game mode menu for `pack` or, if it failed to load, a menu titled `name` that shows its errors.
pub(crate) fn build_pack_menu(world: &World, name: &str, pack: &Result<PlayablePack, Arc<Diagnostics>>) -> Menu {
    match pack {
        Ok(pack) => build_game_mode_menu(world, pack),
        Err(diagnostics) => {
            Menu::new(name, []).with_coloured_text(diagnostics.to_string(), palette::RED).with_back_row()
        }
    }
}

fn build_game_mode_menu(world: &World, pack: &PlayablePack) -> Menu {
    let saved_scores = world.resource::<ScoresFile>();
    let mut rows: Vec<_> = saved_scores
        .iter_saved_runs(&pack.score_key)
        .filter_map(|saved_run| build_continue_row(pack, saved_run))
        .collect();
    let help = if rows.is_empty() {
        "From the first wave."
    } else {
        "A new game. It takes the place of one like it once you clear a wave."
    };
    rows.push(build_start_row("Start", world, pack, WaveSequence::StartingAt(0)).with_help(help));
    let stage = saved_scores.find_last_reached_sector_start(&pack.score_key, pack);
    if stage > 0 {
        let row = build_start_row("From a sector", world, pack, WaveSequence::StartingAt(stage))
            .with_value(&pack.get_stage_sector(stage).name);
        rows.push(row.with_help("A new game, from the last sector that you reached."));
    }
    let today = CalendarDate::today();
    let daily_request =
        GameRequest { daily_run_date: Some(today), ..build_game_request(world, pack, WaveSequence::Random) };
    let practice_pack = pack.clone();
    let two_player_help = match pack.two_players {
        TwoPlayerMode::Together => "Two play at once, on one keyboard or on pads.",
        TwoPlayerMode::InTurn => "Two take turns, changing at each lost ship.",
    };
    rows.extend([
        build_start_row("Endless", world, pack, WaveSequence::Random)
            .with_help("The pack's waves in a chance order, ever fiercer."),
        build_new_game_row("Run of the day", daily_request)
            .with_value(today)
            .with_help("Endless, with the same waves for everyone today."),
        MenuRow::new_submenu("Practice", move |world| build_practice_menu(world, &practice_pack))
            .with_help("Any wave that you have reached, for a medal."),
        build_difficulty_row(world.resource::<Settings>().difficulty),
        build_player_count_row(world.resource::<SelectedPlayerCount>().0).with_help(two_player_help),
    ]);
    Menu::new(pack.title.to_string(), rows).with_back_row()
}

fn build_continue_row(pack: &PlayablePack, saved_run: &SavedRun) -> Option<MenuRow> {
    let request = GameRequest::from_saved_run(pack, saved_run)?;
    let label = match saved_run.score_table.mode {
        GameMode::Standard => "Continue".into(),
        GameMode::Endless => "Continue Endless".into(),
        GameMode::Daily(date) => format!("Continue the run of {date}"),
    };
    let Checkpoint { round, stage_index: stage, is_wave_cleared, players, .. } = request.setup.checkpoint.as_ref()?;
    let score = saved_run.checkpoint.total_score();
    let player_count_suffix = if players.len() > 1 { ", two players" } else { "" };
    let help = format!(
        "{}, with {score} points. {:?}{player_count_suffix}.",
        pack.get_stage_wave(*stage).name,
        saved_run.score_table.difficulty
    );
    let wave_label = if *is_wave_cleared { format!("after wave {round}") } else { format!("wave {round}") };
    Some(
        MenuRow::new_button(label, move |commands| request.clone().start_game(commands))
            .with_value(wave_label)
            .with_help(help),
    )
}

fn build_difficulty_row(difficulty: Difficulty) -> MenuRow {
    MenuRow::new_selector("Difficulty", format!("{difficulty:?}"), move |commands, step| {
        let next_difficulty = cycle_value(Difficulty::value_variants(), &difficulty, step);
        commands.modify_resource(move |settings: &mut Settings| settings.difficulty = next_difficulty);
    })
}

fn build_player_count_row(player_count: usize) -> MenuRow {
    MenuRow::new_selector("Players", player_count, move |commands, _| {
        commands.insert_resource(SelectedPlayerCount(player_count % MAX_PLAYERS + 1))
    })
}

fn build_practice_menu(world: &World, pack: &PlayablePack) -> Menu {
    let build_stage_row = |stage| {
        let label = format!("{:>2} {}", stage + 1, pack.get_stage_wave(stage).name);
        let request = build_game_request(world, pack, WaveSequence::Single(stage));
        let best_result = world.resource::<ScoresFile>().get_best_practice_result(&PracticeKey::new(
            &pack.score_key,
            pack,
            stage,
            &request.setup,
        ));
        build_new_game_row(label, request)
            .with_value(
                best_result
                    .map_or(pack.get_stage_sector(stage).name.to_string(), |best_result| best_result.score.to_string()),
            )
            .with_icon(MEDAL_COLUMN_WIDTH, create_medal_drawer(world, best_result.map(|best_result| best_result.medal)))
            .with_help(format_medal_requirements(pack.get_stage_wave(stage)))
    };
    Menu::new(
        "Practice",
        world.resource::<ScoresFile>().collect_reached_stages(&pack.score_key, pack).into_iter().map(build_stage_row),
    )
    .with_back_row()
}

/// Creates a request with the currently selected difficulty and player count.
fn build_game_request(world: &World, pack: &PlayablePack, wave_sequence: WaveSequence) -> GameRequest {
    let difficulty = world.resource::<Settings>().difficulty;
    let player_slots = 0..world.resource::<SelectedPlayerCount>().0;
    GameRequest::new(pack.clone(), GameSetup { difficulty, player_slots, wave_sequence, ..default() })
}

fn build_start_row(
    label: impl Into<String>,
    world: &World,
    pack: &PlayablePack,
    wave_sequence: WaveSequence,
) -> MenuRow {
    build_new_game_row(label, build_game_request(world, pack, wave_sequence))
}

/// Builds a row that ends the current game and returns to the title screen.
pub(crate) fn build_exit_to_title_row() -> MenuRow {
    MenuRow::new_button("Leave for the title", |commands| commands.set_state(Screen::Title))
}

/// Builds a row that starts a new game with the pack and setup of `request`.
pub(crate) fn build_new_game_row(label: impl Into<String>, request: GameRequest) -> MenuRow {
    MenuRow::new_button(label, move |commands| request.to_new_game().start_game(commands))
}
