//! The menu at the end of a run.

use bevy::prelude::*;

use super::{initials::build_initials_menu, recording::ReplayFileName, run_state::RunState};
use crate::{
    game::{FeatCounts, GameOutcome, GameSetup, MAX_PLAYERS, Player, WaveSequence},
    pack::seconds_to_ticks,
    persistence::{Medal, ScoresFile, Settings},
    rendering::palette,
    ui::{
        GameRequest, GameSession, Menu, MenuRow, MenuStack,
        menus::{
            game_setup::{build_exit_to_title_row, build_new_game_row},
            high_scores::build_high_scores_row,
            medals::{create_medal_drawer, format_medal_requirements},
            replays::build_replay_link_row,
        },
    },
};

/// Delay between the end of the game and the results menu.
const RESULTS_DELAY_SECONDS: f32 = 1.0;

/// Opens the results menu and, on top of it, an initials menu for each player with a high score.
pub(super) fn open_results_menu_when_due(
    run_query: Single<(Entity, &mut RunState, &GameSession)>,
    saved_scores: Res<ScoresFile>,
    mut menus: ResMut<MenuStack>,
) {
    let (entity, mut run, session) = run_query.into_inner();
    // Skip the delay for an aborted game: it has no ending animation, and its frames may be very slow.
    let is_due = run.ticks_since_end >= seconds_to_ticks(RESULTS_DELAY_SECONDS)
        || session.outcome() == Some(GameOutcome::Aborted);
    if !is_due || run.is_showing_results {
        return;
    }
    run.is_showing_results = true;
    menus.push_menu(move |world| build_results_menu(world, entity));
    for player_slot in (0..MAX_PLAYERS).rev() {
        if let Some(rank) = run.find_rank(player_slot, &saved_scores) {
            menus.push_menu(move |world| build_initials_menu(world, player_slot, rank));
        }
    }
}

fn build_results_menu(world: &World, entity: Entity) -> Menu {
    let (run, session) = world.entity(entity).components::<(&RunState, &GameSession)>();
    let find_rank = |player_slot| run.find_rank(player_slot, world.resource());

    let mut rows = build_retry_rows(world.resource(), session);
    for player_slot in 0..MAX_PLAYERS {
        let Some(rank) = find_rank(player_slot) else { continue };
        let row = MenuRow::new_submenu(format!("Initials of player {}", player_slot + 1), move |world| {
            build_initials_menu(world, player_slot, rank)
        });
        rows.push(row.with_value(&world.resource::<Settings>().initials[player_slot]));
    }
    rows.extend(
        world
            .get::<ReplayFileName>(entity)
            .map(|ReplayFileName(file_name)| build_replay_link_row("This game's replay", file_name)),
    );
    if let Some(table) = &run.score_table {
        rows.push(build_high_scores_row(table.clone(), run.record_ids.to_vec()));
    }
    rows.push(build_exit_to_title_row());

    let mut menu = match session.current_game().limit_error() {
        Some(error) => Menu::new("Stopped", rows).with_coloured_text(format!("Cannot go on: {error}."), palette::RED),
        None if session.outcome() == Some(GameOutcome::Won) => Menu::new("Victory", rows),
        None => Menu::new("Game over", rows),
    };
    for game in session.games() {
        for Player { player_slot, score, total_stats, .. } in game.players().iter() {
            let wave = game.progress().round;
            let line = format!(
                "{}P  {score} points  wave {wave}  accuracy {}%",
                player_slot + 1,
                total_stats.accuracy_percent()
            );
            menu = menu.with_coloured_text(line, palette::PLAYER_COLOURS[*player_slot]);
            if total_stats.feats != FeatCounts::default() {
                let FeatCounts { sever, crush, bank, thread } = total_stats.feats;
                menu = menu.with_text(format!("    sever {sever}  crush {crush}  bank {bank}  thread {thread}"));
            }
            if let Some(rank) = find_rank(*player_slot) {
                menu = menu.with_coloured_text(format!("    Number {} in the high scores!", rank + 1), palette::YELLOW);
            }
        }
    }
    match run.practice_result {
        Some(result) => add_medal_to_menu(menu, result.medal, session, world),
        None => add_ship_previews_to_menu(menu, session),
    }
    .into_root()
}

fn add_medal_to_menu(mut menu: Menu, medal: Medal, session: &GameSession, world: &World) -> Menu {
    menu.title = format!("{medal:?} medal");
    menu.with_coloured_text(format_medal_requirements(session.current_game().wave()), palette::GREY)
        .with_illustration(36.0, create_medal_drawer(world, Some(medal)))
}

/// Adds an illustration of each ship with its parts to `menu`, if any ship has a part.
fn add_ship_previews_to_menu(menu: Menu, session: &GameSession) -> Menu {
    if session.players().all(|player| player.loadout.is_empty()) {
        return menu;
    }
    let pack = session.current_game().pack();
    let ship_images: Vec<_> =
        session.players().map(|player| player.loadout.compose_ship_frames(player.player_slot, pack)).collect();
    menu.with_illustration(if ship_images.len() == 1 { 72.0 } else { 48.0 }, move |painter, bounds| {
        let column_width = bounds.width() / ship_images.len() as f32;
        for (column, ship_image) in ship_images.iter().enumerate() {
            let left = bounds.min.x + column_width * column as f32;
            painter.draw_ship_in_rect(
                ship_image,
                Rect::new(left, bounds.min.y, left + column_width, bounds.max.y).inflate(-2.0),
            );
        }
    })
}

/// Builds the rows that start a new game. A run lost after the first sector can restart from its current sector.
fn build_retry_rows(request: &GameRequest, session: &GameSession) -> Vec<MenuRow> {
    let create_request_for_stage = |stage| GameRequest {
        setup: GameSetup { wave_sequence: WaveSequence::StartingAt(stage), ..request.setup.clone() },
        ..request.clone()
    };
    let is_lost_standard_run = session.outcome() != Some(GameOutcome::Won)
        && matches!(request.setup.wave_sequence, WaveSequence::StartingAt(_));
    let stage = request.pack.find_sector_first_stage(session.current_game().progress().stage_index);
    if is_lost_standard_run && stage > 0 {
        let retry_row = build_new_game_row("Try again", create_request_for_stage(stage))
            .with_value(&request.pack.get_stage_sector(stage).name);
        vec![retry_row, build_new_game_row("Start from the first wave", create_request_for_stage(0))]
    } else {
        vec![build_new_game_row("Play again", request.clone())]
    }
}

impl RunState {
    /// Returns the zero-based rank of the entry of `player_slot` in the run's score table, or `None` if it is absent.
    fn find_rank(&self, player_slot: usize, saved_scores: &ScoresFile) -> Option<usize> {
        saved_scores
            .get_table_entries(self.score_table.as_ref()?)
            .iter()
            .position(|record| record.id == self.record_ids[player_slot])
    }
}
