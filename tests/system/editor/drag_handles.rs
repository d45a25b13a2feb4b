//! Every drag handle in the shipped packs can be dragged.

use std::{collections::HashSet, fs, sync::Arc};

use crate::support::*;
use bevy::{math::FloatOrd, prelude::*};
use polygon_invaders::{
    bot::{Bots, MAX_WAVE_TICKS},
    collision::SpawnIndex,
    editor::{DragHandle, DragHandleKind, EditHistory, EditableDocument},
    game::{Enemy, Game, GameSetup, Intents, WaveSequence},
    pack::Pack,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// Returns the game's drag handles in a deterministic order.
fn collect_handles(game: &Game) -> Vec<DragHandle> {
    let mut enemies = Vec::new();
    game.for_each_entity::<(&SpawnIndex, Entity, &Enemy)>(|(&spawn_index, entity, _)| {
        enemies.push((spawn_index, entity))
    });
    enemies.sort();
    let mut handles = game.collect_group_handles();
    handles.extend(enemies.into_iter().filter_map(|(_, enemy)| game.find_enemy_handle(enemy)));
    handles.extend(game.compute_path_previews().into_iter().flat_map(|path_preview| path_preview.handles));
    handles
}

fn describe_handle(handle: &DragHandle, pack: &Pack) -> String {
    format!("{:?} at {}", handle.kind, pack.source_map.format_location(handle.property.owner_span))
}

fn create_game(pack: Arc<Pack>, stage_index: usize) -> Game {
    Game::new(pack, GameSetup { wave_sequence: WaveSequence::Single(stage_index), is_invulnerable: true, ..default() })
}

/// Returns a reachable target for the handle at `index`, and the tolerance in pixels that value rounding requires.
fn choose_drag_target(handles: &[DragHandle], index: usize, rng: &mut Pcg32) -> (Vec2, f32) {
    let handle = handles[index];
    let drag_amount = rng.random_range(6.0..12.0);
    match handle.kind {
        DragHandleKind::ArcCentre => {
            (handle.position + (handle.position - handle.line_anchor.unwrap()).normalize() * drag_amount, 0.6)
        }
        DragHandleKind::ArcEnd => {
            let centre = handles[index + 1].position;
            (
                centre + Rot2::degrees(drag_amount) * (handle.position - centre),
                0.1 + centre.distance(handle.position) * 0.01,
            )
        }
        _ => (handle.position + Rot2::degrees(rng.random_range(0.0..360.0)) * Vec2::X * drag_amount, 1.5),
    }
}

/// Drags each handle on the tick when it first appears, so earlier ticks are unaffected. Returns the handle count.
fn drag_every_handle(pack_name: &str, stage_filter: impl Fn(usize) -> bool) -> usize {
    let directory = TestDirectory::new();
    directory.run_cli(&["new", ".", "--from", pack_name]);
    let pack = directory.load_pack();
    let mut rng = Pcg32::seed_from_u64(1978);
    let mut visited_properties = HashSet::new();
    for stage_index in (0..pack.stages.len()).filter(|&stage_index| stage_filter(stage_index)) {
        let (mut game, mut bots) = (create_game(pack.clone(), stage_index), Bots::new(1));
        let mut intents: Vec<Intents> = Vec::new();
        while game.progress().is_fighting() && game.progress().wave_age_ticks < MAX_WAVE_TICKS {
            let next_intents = *intents.push_mut(bots.compute_intents(&game));
            game.tick(next_intents);
            let handles = collect_handles(&game);
            for (index, handle) in
                handles.iter().enumerate().filter(|(_, handle)| visited_properties.insert(handle.property))
            {
                let description = describe_handle(handle, &pack);
                let (target_position, tolerance) = choose_drag_target(&handles, index, &mut rng);
                let patch = handle.compute_drag_patch(&[target_position], &pack);
                let document = EditableDocument::open(&pack.source_map, handle.property.owner_span).unwrap();
                let (path, original_bytes, patched_bytes) =
                    (document.disk_path.clone(), document.original_bytes.clone(), document.encode_with_patch(&patch));
                let mut history = EditHistory::default();
                history.save_edit(document, patched_bytes).unwrap();

                let mut edited_game = create_game(directory.load_pack(), stage_index);
                intents.iter().for_each(|&intents| edited_game.tick(intents));
                let is_same_handle = |other: &DragHandle| describe_handle(other, edited_game.pack()) == description;
                let position_errors = collect_handles(&edited_game)
                    .into_iter()
                    .filter(is_same_handle)
                    .map(|other| other.position - target_position);
                let mut position_error =
                    position_errors.min_by_key(|position_error| FloatOrd(position_error.length())).expect(&description);
                match patch.incomplete_reason {
                    Some(reason) if reason.contains("y is a table") => position_error.y = 0.0,
                    other => assert_eq!(other, None),
                }
                assert!(position_error.length() <= tolerance, "{description} is off by {position_error}");
                history.undo().unwrap();
                assert!(fs::read(path).unwrap() == original_bytes, "{description}");
            }
        }
    }
    visited_properties.len()
}

#[test]
fn every_handle_in_small_packs_drags_to_target() {
    assert!(["starter", "classic", "cookbook"].iter().all(|pack_name| drag_every_handle(pack_name, |_| true) >= 4));
}

// The campaign is split into two tests so that they run in parallel.
#[test]
fn every_handle_in_first_half_of_campaign_drags_to_target() {
    assert!(drag_every_handle("campaign", |stage_index| stage_index < 14) > 100);
}

#[test]
fn every_handle_in_second_half_of_campaign_drags_to_target() {
    assert!(drag_every_handle("campaign", |stage_index| stage_index >= 14) > 100);
}
