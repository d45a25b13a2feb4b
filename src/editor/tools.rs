//! The editor's tools and their shortcuts.

use anyhow::Result;
use clap::ValueEnum;

use super::{
    edit_history::EditHistory,
    playback::EditorPlayback,
    state::{EditorState, GridBrush},
    timeline::ToolEvent,
};
use crate::{
    game::Game,
    pack::{Difficulty, TICKS_PER_SECOND},
    ui::{session::scale_playback_speed, widgets::cycle_value},
};

const SEEK_STEP_TICKS: u32 = 2 * TICKS_PER_SECOND;

pub(super) const UNDO_KEY: char = 'Z';
pub(super) const REDO_KEY: char = 'X';
pub(super) const TOGGLE_SIDEBAR_KEY: char = 'H';

pub(super) struct EditorTool {
    /// The shortcut, as the character that the key types in the user's keyboard layout.
    pub key: char,
    pub label: &'static str,
    /// Returns whether a toggle tool is on. Always `false` for other tools.
    pub is_active: fn(&EditorState, &Game) -> bool,
    action: fn(&mut EditorPlayback),
}

impl EditorTool {
    pub fn run_action(&self, playback: &mut EditorPlayback) {
        playback.editor.status_message = None;
        (self.action)(playback);
    }
}

const fn create_action_tool(key: char, label: &'static str, action: fn(&mut EditorPlayback)) -> EditorTool {
    EditorTool { key, label, is_active: |_, _| false, action }
}

const fn create_toggle_tool(
    key: char,
    label: &'static str,
    is_active: fn(&EditorState, &Game) -> bool,
    action: fn(&mut EditorPlayback),
) -> EditorTool {
    EditorTool { key, label, is_active, action }
}

pub(super) const EDITOR_TOOLS: [EditorTool; 23] = [
    create_toggle_tool('P', "pause", |editor, _| editor.is_paused, |playback| playback.editor.is_paused ^= true),
    create_action_tool('O', "step", step_one_tick),
    create_toggle_tool(
        'C',
        "slower",
        |editor, _| editor.playback_speed < 1.0,
        |playback| change_playback_speed(playback, 0.5),
    ),
    create_toggle_tool(
        'V',
        "faster",
        |editor, _| editor.playback_speed > 1.0,
        |playback| change_playback_speed(playback, 2.0),
    ),
    create_action_tool('J', "back 2 s", |playback| {
        playback.seek_to_tick(playback.current_tick().saturating_sub(SEEK_STEP_TICKS))
    }),
    create_action_tool('K', "on 2 s", |playback| playback.seek_to_tick(playback.current_tick() + SEEK_STEP_TICKS)),
    create_action_tool(',', "last mark", seek_to_previous_marker),
    create_action_tool('.', "next mark", seek_to_next_marker),
    create_action_tool('R', "restart", restart_wave),
    create_action_tool('B', "wave before", |playback| cycle_wave(playback, -1)),
    create_action_tool('N', "next wave", |playback| cycle_wave(playback, 1)),
    create_action_tool('F', "boss phase", cycle_boss_phase),
    create_action_tool('G', "give item", grant_next_item),
    create_toggle_tool('M', "add part", |editor, _| editor.granted_part_count > 0, grant_next_part),
    create_action_tool('L', "difficulty", cycle_difficulty),
    create_toggle_tool('I', "invulnerable", |_, game| game.setup().is_invulnerable, toggle_invulnerable),
    create_toggle_tool('T', "bot plays", |editor, _| editor.timeline.has_bots(), toggle_bot),
    create_toggle_tool(
        'Y',
        "paths",
        |editor, _| editor.are_paths_visible,
        |playback| playback.editor.are_paths_visible ^= true,
    ),
    create_toggle_tool(
        'U',
        "slots",
        |editor, _| editor.are_slots_visible,
        |playback| playback.editor.are_slots_visible ^= true,
    ),
    create_toggle_tool('E', "brush", |editor, _| editor.brush.is_some(), cycle_brush),
    create_action_tool(UNDO_KEY, "undo", |playback| run_history_operation(playback, EditHistory::undo)),
    create_action_tool(REDO_KEY, "redo", |playback| run_history_operation(playback, EditHistory::redo)),
    create_action_tool(TOGGLE_SIDEBAR_KEY, "hide keys", |playback| playback.editor.is_sidebar_visible ^= true),
];

fn step_one_tick(playback: &mut EditorPlayback) {
    playback.editor.is_paused = true;
    playback.advance_tick();
}

fn seek_to_previous_marker(playback: &mut EditorPlayback) {
    let marker_ticks = playback.editor.markers().iter().map(|marker| marker.tick);
    seek_to_marker(playback, marker_ticks.filter(|&tick| tick < playback.current_tick()).max());
}

fn seek_to_next_marker(playback: &mut EditorPlayback) {
    let marker_ticks = playback.editor.markers().iter().map(|marker| marker.tick);
    seek_to_marker(playback, marker_ticks.filter(|&tick| tick > playback.current_tick()).min());
}

fn seek_to_marker(playback: &mut EditorPlayback, tick: Option<u32>) {
    playback.editor.is_paused = true;
    match tick {
        Some(tick) => playback.seek_to_tick(tick),
        None => playback.editor.set_status_message(Ok("There are no more markers in that direction.".into())),
    }
}

fn restart_wave(playback: &mut EditorPlayback) {
    playback.restart_wave(playback.editor.pack().clone());
}

/// Resimulates up to the current tick, after a change to the game setup.
fn resimulate_to_current_tick(playback: &mut EditorPlayback) {
    playback.resimulate_with_pack(playback.editor.pack().clone(), playback.current_tick());
}

fn change_playback_speed(playback: &mut EditorPlayback, factor: f32) {
    playback.editor.playback_speed = scale_playback_speed(playback.editor.playback_speed, factor);
}

fn cycle_wave(playback: &mut EditorPlayback, stage_offset: isize) {
    let editor = &mut playback.editor;
    editor.stage_index =
        (editor.stage_index as isize + stage_offset).rem_euclid(editor.pack().stages.len() as isize) as usize;
    editor.initial_boss_phase = 0;
    editor.brush = None;
    restart_wave(playback);
}

fn cycle_boss_phase(playback: &mut EditorPlayback) {
    let game = playback.game();
    let enemy_ids = game.wave().groups.iter().flat_map(|group| group.layout.collect_enemy_ids());
    let bosses = enemy_ids.map(|enemy_id| &game.pack().enemies[enemy_id]).filter(|enemy| enemy.boss.is_some());
    let phase_count = bosses.map(|boss| boss.phases.len()).fold(1, usize::max);
    playback.editor.initial_boss_phase = (playback.editor.initial_boss_phase + 1) % phase_count;
    restart_wave(playback);
}

fn cycle_difficulty(playback: &mut EditorPlayback) {
    let bot_options = &mut playback.editor.bot_options;
    bot_options.difficulty = cycle_value(Difficulty::value_variants(), &bot_options.difficulty, 1);
    resimulate_to_current_tick(playback);
}

/// Grants the pack's next item, cycling through all items.
fn grant_next_item(playback: &mut EditorPlayback) {
    let pack = playback.editor.pack().clone();
    let item_index = playback.editor.granted_item_count % pack.items.iter().count().max(1);
    let Some((item, _)) = pack.items.iter().nth(item_index) else { return };
    playback.editor.granted_item_count += 1;
    playback.add_tool_event(ToolEvent::GrantItem(pack.items.get_name(item).into()));
}

/// Adds the pack's next ship part. After the last part, removes all granted parts.
fn grant_next_part(playback: &mut EditorPlayback) {
    let editor = &mut playback.editor;
    editor.granted_part_count = (editor.granted_part_count + 1) % (editor.pack().ship.parts.len() + 1);
    resimulate_to_current_tick(playback);
}

fn toggle_invulnerable(playback: &mut EditorPlayback) {
    playback.add_tool_event(ToolEvent::SetInvulnerable(!playback.game().setup().is_invulnerable));
}

fn toggle_bot(playback: &mut EditorPlayback) {
    let (current_tick, has_bots) = (playback.current_tick(), playback.editor.timeline.has_bots());
    playback.editor.branch_timeline(current_tick, !has_bots);
}

/// Cycles the brush through the legend characters of the current grids, then the eraser, then no brush.
fn cycle_brush(playback: &mut EditorPlayback) {
    let grids = playback.game().collect_grids();
    let mut legend_characters: Vec<_> = grids
        .iter()
        .flat_map(|grid_instance| grid_instance.layout.legend.iter())
        .map(|&(character, _)| character)
        .collect();
    legend_characters.sort();
    legend_characters.dedup();
    let editor = &mut playback.editor;
    if legend_characters.is_empty() {
        editor.brush = None;
        return editor.set_status_message(Ok("There is no grid to paint at this moment.".into()));
    }
    let mut brushes = vec![None];
    brushes.extend(legend_characters.into_iter().map(GridBrush::LegendCharacter).chain([GridBrush::Eraser]).map(Some));
    editor.brush = cycle_value(&brushes, &editor.brush, 1);
    editor.is_paused = true;
}

fn run_history_operation(playback: &mut EditorPlayback, operation: fn(&mut EditHistory) -> Result<String>) {
    let message = operation(&mut playback.reloader.edit_history);
    playback.editor.set_status_message(message);
    playback.reloader.reload_pack();
    playback.apply_reloaded_pack(playback.current_tick());
}
