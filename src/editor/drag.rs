//! One mouse edit, from button press to release. It is previewed during the drag and written to disk on release.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, block_on},
};

use super::{
    background_simulation::resimulate_to_tick,
    playback::EditorPlayback,
    queries::{CellLocator, DragHandle},
    source_document::EditableDocument,
    source_patch::TextPatch,
    state::GridBrush,
    timeline::Timeline,
};
use crate::{
    game::Match,
    pack::{Diagnostics, FormationLayout, Pack, Span},
};

pub(super) struct DragEdit {
    operation: DragOperation,
    /// The pack at the start of the drag. `document` and `tick` are from the same moment.
    pack: Arc<Pack>,
    document: EditableDocument,
    tick: u32,
    /// The most recent patch, which may make the pack invalid.
    attempted_patch: TextPatch,
    last_valid_patch: TextPatch,
    /// Simulates the wave with `attempted_patch` on another thread.
    preview_task: Option<Task<Result<(Timeline, Match), Diagnostics>>>,
}

enum DragOperation {
    /// Drags `handle`. `grab_offset` is from the pointer to the handle; `drag_points` are the handle's positions.
    MoveHandle { handle: DragHandle, grab_offset: Vec2, drag_points: Vec<Vec2> },
    /// Paints grid cells. `last_position` is the previous pointer position, in field coordinates.
    PaintGrid {
        stage_index: usize,
        group_index: usize,
        cell_locator: CellLocator,
        legend_character: Option<char>,
        painted_cells: Vec<UVec2>,
        last_position: Vec2,
    },
}

impl DragEdit {
    /// Starts dragging `handle`, which is at `grab_offset` from the pointer.
    pub fn from_handle(handle: DragHandle, grab_offset: Vec2, playback: &EditorPlayback) -> Result<Self> {
        let operation = DragOperation::MoveHandle { handle, grab_offset, drag_points: Vec::new() };
        Self::new(operation, handle.property.owner_span, playback)
    }

    /// Starts a brush stroke in the grid at `position`. Fails if there is none, or its legend lacks the character.
    pub fn from_brush(brush: GridBrush, position: Vec2, playback: &EditorPlayback) -> Result<Self> {
        let mut grids = playback.game().collect_grids();
        grids.retain(|grid_instance| grid_instance.create_cell_locator().find_cell_at(position).is_some());
        ensure!(!grids.is_empty(), "There is no grid cell here. Add rows and columns in the RON file");
        let legend_character =
            if let GridBrush::LegendCharacter(legend_character) = brush { Some(legend_character) } else { None };
        let grid_instance = grids.iter().find(|grid_instance| {
            legend_character.is_none_or(|legend_character| grid_instance.layout.legend.get(&legend_character).is_some())
        });
        let grid_instance = grid_instance.context("This grid's `legend` does not contain the brush's character")?;
        let stage_index = playback.editor.stage_index;
        let painted_cells = Vec::from_iter(grid_instance.create_cell_locator().find_cell_at(position));
        let operation = DragOperation::PaintGrid {
            stage_index,
            group_index: grid_instance.group_index,
            cell_locator: grid_instance.create_cell_locator(),
            legend_character,
            painted_cells,
            last_position: position,
        };
        Self::new(operation, grid_instance.span, playback)
    }

    fn new(operation: DragOperation, span: Span, playback: &EditorPlayback) -> Result<Self> {
        ensure!(playback.editor.is_paused, "Pause with P before editing");
        let pack = playback.editor.pack().clone();
        let document = playback.reloader.open_writable_document(&pack, span)?;
        Ok(Self {
            operation,
            pack,
            document,
            tick: playback.current_tick(),
            attempted_patch: default(),
            last_valid_patch: default(),
            preview_task: None,
        })
    }

    /// Extends the drag to `position`, in field coordinates.
    pub fn update_pointer(&mut self, position: Vec2) {
        match &mut self.operation {
            DragOperation::MoveHandle { grab_offset, drag_points, .. } => drag_points.push(position + *grab_offset),
            DragOperation::PaintGrid { cell_locator, painted_cells, last_position, .. } => {
                // Interpolate between pointer events, or a fast stroke would skip cells.
                let sample_count = last_position.distance(position).ceil().max(1.0);
                for sample_index in 0..=sample_count as u32 {
                    let cell =
                        cell_locator.find_cell_at(last_position.lerp(position, sample_index as f32 / sample_count));
                    painted_cells.extend(cell.filter(|cell| !painted_cells.contains(cell)));
                }
                *last_position = position;
            }
        }
    }

    /// Applies the finished preview, if any, and starts one for the current pointer position.
    pub fn update_preview(&mut self, playback: &mut EditorPlayback) {
        if self.preview_task.as_ref().is_none_or(Task::is_finished) {
            self.apply_preview_result(playback);
            self.start_preview_task(playback);
        }
    }

    pub fn is_preview_pending(&self) -> bool {
        self.preview_task.is_some()
    }

    /// Saves the patch for the final pointer position, or `last_valid_patch` if that would make the pack invalid.
    pub fn commit_edit(mut self, playback: &mut EditorPlayback) {
        self.preview_task = None;
        self.attempted_patch = self.build_patch();
        if self.attempted_patch.is_empty() && self.last_valid_patch.is_empty() {
            return;
        }
        let load_patched_pack = playback
            .reloader
            .create_preview_loader(&self.document, self.document.encode_with_patch(&self.attempted_patch));
        self.record_validation_result(load_patched_pack().err(), playback);
        if self.last_valid_patch.is_empty() {
            return reload_from_disk(playback, self.tick);
        }
        let bytes = self.document.encode_with_patch(&self.last_valid_patch);
        let save_result = playback.reloader.edit_history.save_edit(self.document, bytes);
        match (save_result, playback.editor.status_message.take()) {
            (Ok(_), Some(Err(partial_edit_reason))) => {
                playback.editor.set_status_message(Err(anyhow!("Partially saved. {partial_edit_reason}")))
            }
            (save_result, _) => playback.editor.set_status_message(save_result),
        }
        reload_from_disk(playback, self.tick);
    }

    pub fn cancel_edit(self, playback: &mut EditorPlayback) {
        playback.editor.status_message = None;
        reload_from_disk(playback, self.tick);
    }

    /// Starts a preview if the patch changed. Patches edit only numbers and grid cells, so the setup stays valid.
    fn start_preview_task(&mut self, playback: &EditorPlayback) {
        let patch = self.build_patch();
        if patch == self.attempted_patch {
            return;
        }
        let load_patched_pack =
            playback.reloader.create_preview_loader(&self.document, self.document.encode_with_patch(&patch));
        let mut timeline = playback.editor.timeline.clone();
        let (setup, tick) = (playback.editor.create_setup(&self.pack), self.tick);
        self.attempted_patch = patch;
        self.preview_task = Some(AsyncComputeTaskPool::get().spawn(async move {
            timeline.replace_pack_and_setup(load_patched_pack()?.pack, setup);
            let game_match = resimulate_to_tick(&mut timeline, tick).await;
            Ok::<_, Diagnostics>((timeline, game_match))
        }));
    }

    fn apply_preview_result(&mut self, playback: &mut EditorPlayback) {
        let Some(task) = self.preview_task.take() else { return };
        match block_on(task) {
            Ok((timeline, game_match)) => {
                playback.replace_timeline_and_match(timeline, game_match);
                self.record_validation_result(None, playback);
            }
            Err(errors) => self.record_validation_result(Some(errors), playback),
        }
    }

    /// Reports `errors` in the status line or, if there are none, makes `attempted_patch` the `last_valid_patch`.
    fn record_validation_result(&mut self, errors: Option<Diagnostics>, playback: &mut EditorPlayback) {
        if let Some(errors) = errors {
            playback.editor.set_status_message(Err(anyhow!("The edit is invalid: {}", errors.format_summary())));
        } else {
            playback.editor.status_message = self.attempted_patch.incomplete_reason.clone().map(Err);
            self.last_valid_patch = self.attempted_patch.clone();
        }
    }

    fn build_patch(&self) -> TextPatch {
        match &self.operation {
            DragOperation::MoveHandle { handle, drag_points, .. } => handle.compute_drag_patch(drag_points, &self.pack),
            DragOperation::PaintGrid { stage_index, group_index, legend_character, painted_cells, .. } => {
                match &*self.pack.get_stage_wave(*stage_index).groups[*group_index].layout {
                    FormationLayout::Grid(grid) => grid.create_paint_patch(painted_cells, *legend_character),
                    _ => TextPatch::default(),
                }
            }
        }
    }
}

fn reload_from_disk(playback: &mut EditorPlayback, tick: u32) {
    playback.reloader.reload_pack();
    playback.apply_reloaded_pack(tick);
}
