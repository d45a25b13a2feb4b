//! Moves each formation's slots.

use bevy::prelude::*;

use super::{march::step_march, path_follower::PathFollower};
use crate::{
    game::state::{
        formation::{Formation, Formations},
        messages::MarchLanded,
        progress::GameProgress,
        team::Team,
        wave_stats::WaveStats,
    },
    pack::{PathTargets, WrapMode},
};

/// The descent of a march that postpones overtime.
const MARCH_PROGRESS_PIXELS: f32 = 8.0;

pub(super) fn move_formations(
    mut progress: ResMut<GameProgress>,
    mut formations: ResMut<Formations>,
    mut path_follower: PathFollower,
    mut landings: MessageWriter<MarchLanded>,
) {
    let (rules, wave_stats) = (Res::clone(&path_follower.rules), Res::clone(&path_follower.wave_stats));
    let is_march_paused = progress.pause_ticks > 0 || wave_stats.ship_positions.is_empty() || !progress.is_fighting();
    for (group, state) in rules.get_stage_wave(progress.stage_index).groups.iter().zip(formations.iter_mut()) {
        let Some(formation) = state.formation.as_mut().filter(|formation| formation.occupied_slot_count > 0) else {
            continue;
        };
        formation.age_ticks += 1;
        move_formation_along_path(formation, &wave_stats, &mut path_follower);
        formation.update_transform(group);
        if let Some(march) = group.find_march_motion() {
            for slot in &mut formation.slots {
                slot.march_step_displacement = Vec2::ZERO;
            }
            if !is_march_paused {
                let landed_kind = step_march(formation, march, &rules.field, &wave_stats);
                if let Some(kind) = landed_kind.filter(|_| !state.is_dismissed && !rules.setup.is_invulnerable) {
                    landings.write(MarchLanded(kind));
                }
                let y = formation.centre_y().max(0.0);
                if formation.march_state.progress_y.is_none_or(|progress_y| y <= progress_y - MARCH_PROGRESS_PIXELS) {
                    formation.march_state.progress_y = Some(y);
                    progress.record_progress(group.every.is_some());
                }
            }
        }
    }
}

fn move_formation_along_path(formation: &mut Formation, wave_stats: &WaveStats, path_follower: &mut PathFollower) {
    let Some(mut path_cursor) = formation.path_cursor.take() else { return };
    let wraps = path_follower.rules.paths[path_cursor.path].wraps != WrapMode::Never;
    let compute_bounds =
        || if wraps { formation.compute_conservative_bounds() } else { formation.compute_layout_bounds() };
    let ship_position = wave_stats.find_nearest_target(Team::Hostile, formation.flip_point(path_cursor.position));
    let path_targets = PathTargets {
        home_position: formation.home_position,
        target_position: ship_position.map(|ship_position| formation.flip_point(ship_position)),
        compute_bounds: &compute_bounds,
    };
    formation.teleport_offset =
        path_follower.advance_cursor(&mut path_cursor, path_targets, || formation.entities()).teleport_offset;
    formation.path_cursor = Some(path_cursor);
}
