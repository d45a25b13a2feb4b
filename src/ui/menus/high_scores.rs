//! The high scores menu.

use std::collections::BTreeSet;

use bevy::prelude::*;
use clap::ValueEnum;
use unicode_width::UnicodeWidthStr;

use super::replays::build_high_score_replays_menu;
use crate::{
    pack::{Difficulty, sanitize_text},
    persistence::{CalendarDate, GameMode, HighScoreEntry, MAX_TABLE_ENTRIES, ScoreTableKey, ScoresFile},
    rendering::palette,
    ui::{
        built_in_packs::{BuiltInPacks, load_built_in_packs},
        installed_packs::InstalledPacks,
        widgets::{Menu, MenuCommandsExt, MenuRow, cycle_value},
    },
};

/// The key of the displayed score table.
#[derive(Resource)]
struct SelectedScoreTable(ScoreTableKey);

/// Builds a row that opens the high scores at `table`, highlighting the entries in `highlighted_ids`.
pub(crate) fn build_high_scores_row(table: ScoreTableKey, highlighted_ids: Vec<u64>) -> MenuRow {
    MenuRow::new_button("High scores", move |commands| {
        let highlighted_ids = highlighted_ids.clone();
        commands.run_system_cached(load_built_in_packs);
        commands.insert_resource(SelectedScoreTable(table.clone()));
        commands.open_menu(move |world| build_high_scores_menu(world, &highlighted_ids));
    })
}

fn build_high_scores_menu(world: &World, highlighted_ids: &[u64]) -> Menu {
    let table = &world.resource::<SelectedScoreTable>().0;
    let saved_scores = world.resource::<ScoresFile>();
    let rows = [
        build_pack_selector_row(table, world.resource(), world.resource(), saved_scores),
        build_mode_selector_row(table, saved_scores),
        build_table_selector_row("Difficulty", format!("{:?}", table.difficulty), table, |table, step| {
            table.difficulty = cycle_value(Difficulty::value_variants(), &table.difficulty, step);
        }),
        MenuRow::new_submenu("Replays", |world| {
            build_high_score_replays_menu(world, &world.resource::<SelectedScoreTable>().0)
        }),
    ];
    let mut menu = Menu::new("High scores", rows)
        .with_back_row()
        .with_coloured_text("    WHO     SCORE  WAVE   AIM  DATE        SPEED", palette::GREY);
    for rank in 0..MAX_TABLE_ENTRIES {
        let (line, colour) = match saved_scores.get_table_entries(table).get(rank) {
            None => (" -".into(), palette::DARK_GREY),
            Some(record) if highlighted_ids.contains(&record.id) => (format_score_record(record), palette::YELLOW),
            Some(record) => (format_score_record(record), palette::LIGHT_GREY),
        };
        menu = menu.with_coloured_text(format!("{:>2}  {line}", rank + 1), colour);
    }
    menu
}

/// Builds the selector of mode and player count. Daily modes are today's and those of other dates with a score.
fn build_mode_selector_row(table: &ScoreTableKey, saved_scores: &ScoresFile) -> MenuRow {
    let mut modes =
        BTreeSet::from([GameMode::Standard, GameMode::Endless, GameMode::Daily(CalendarDate::today()), table.mode]);
    modes.extend(
        saved_scores
            .iter_table_keys()
            .filter(|other_table| other_table.pack_key == table.pack_key)
            .map(|other_table| other_table.mode),
    );
    let choices: Vec<_> = modes.into_iter().flat_map(|mode| [(mode, 1), (mode, 2)]).collect();
    let mode = if let GameMode::Daily(day) = table.mode { day.to_string() } else { format!("{:?}", table.mode) };
    build_table_selector_row(
        "Mode and players",
        format!("{mode}, {}", table.player_count),
        table,
        move |table, step| {
            (table.mode, table.player_count) = cycle_value(&choices, &(table.mode, table.player_count), step);
        },
    )
}

/// Builds the pack selector, which lists the built-in packs and any other packs that have scores.
fn build_pack_selector_row(
    table: &ScoreTableKey,
    built_in_packs: &BuiltInPacks,
    installed_packs: &InstalledPacks,
    saved_scores: &ScoresFile,
) -> MenuRow {
    let built_in_titles = built_in_packs.iter_playable().map(|pack| (&pack.score_key, &*pack.title));
    let mut pack_titles =
        built_in_titles.chain(installed_packs.iter_summaries().map(|pack| (&pack.score_key, &*pack.title)));
    let mut pack_keys: Vec<_> = built_in_packs.iter_playable().map(|pack| pack.score_key.clone()).collect();
    for key in saved_scores.iter_table_keys().chain([table]).map(|table| table.pack_key.as_str()) {
        if !pack_keys.iter().any(|existing_key| existing_key == key) {
            pack_keys.push(key.into());
        }
    }
    // A key's part after `/` is the title, plus the number that distinguishes packs with the same title.
    let format_title = |(key, title): (&String, &str)| {
        key.split_once('/').map_or(title, |(_, numbered_title)| numbered_title).to_owned()
    };
    let title =
        pack_titles.find(|(key, _)| **key == table.pack_key).map_or(sanitize_text(&table.pack_key), format_title);
    build_table_selector_row("Pack", title, table, move |table, step| {
        table.pack_key = cycle_value(&pack_keys, &table.pack_key, step)
    })
}

/// Builds a selector that applies `adjust_table` to a copy of `table` and displays the resulting table.
fn build_table_selector_row(
    label: &str,
    value: String,
    table: &ScoreTableKey,
    adjust_table: impl Fn(&mut ScoreTableKey, i32) + Send + Sync + 'static,
) -> MenuRow {
    let table = table.clone();
    MenuRow::new_selector(label, value, move |commands, step| {
        let mut next_table = table.clone();
        adjust_table(&mut next_table, step);
        commands.insert_resource(SelectedScoreTable(next_table));
    })
}

fn format_score_record(record: &HighScoreEntry) -> String {
    let HighScoreEntry { initials, score, last_wave_number: wave, date, .. } = record;
    let accuracy = i64::from(record.accuracy);
    let speed = match i64::from(record.min_game_speed) {
        100 => String::new(),
        speed_percent => format!("{speed_percent:>4}%"),
    };
    // The initials and the score share a column, because three wide characters occupy six cells.
    let initials: String = initials.chars().take(3).collect();
    let score_width = 12usize.saturating_sub(initials.width());
    sanitize_text(&format!("{initials} {score:>score_width$} {wave:>5} {accuracy:>4}%  {date:<10.10}  {speed}"))
}
