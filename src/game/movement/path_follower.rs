//! Advances enemies and formations along paths, and writes the messages for their `Fire` and `Leave` steps.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    game::state::{
        messages::{FireRequest, Killed},
        setup::GameRules,
        wave_stats::WaveStats,
    },
    pack::{AdvanceResult, PathContext, PathCursor, PathStatus, PathTargets, SECONDS_PER_TICK, seconds_to_ticks},
};

/// System parameters for following a path.
#[derive(SystemParam)]
pub(super) struct PathFollower<'w> {
    pub rules: Res<'w, GameRules>,
    pub wave_stats: Res<'w, WaveStats>,
    fire_requests: MessageWriter<'w, FireRequest>,
    pub killed_writer: MessageWriter<'w, Killed>,
}

impl PathFollower<'_> {
    /// Advances `path_cursor` by one tick. Its `Fire` and `Leave` steps apply to each entity from `iter_enemies`.
    pub fn advance_cursor<I: Iterator<Item = Entity>>(
        &mut self,
        path_cursor: &mut PathCursor,
        path_targets: PathTargets,
        iter_enemies: impl Fn() -> I,
    ) -> AdvanceResult {
        let Self { rules, wave_stats, fire_requests, killed_writer } = self;
        let path_context = PathContext { pack: rules, table_inputs: wave_stats, targets: path_targets };
        let mut request_fire = |gun, ticks_until_due| {
            fire_requests.write_batch(iter_enemies().map(|shooter| FireRequest { shooter, gun, ticks_until_due }));
        };
        let advance_result = path_cursor.advance(SECONDS_PER_TICK, &path_context, |gun, _| request_fire(gun, 0));

        let get_warning_seconds = |gun| rules.guns[gun].enemy_warning_seconds();
        if let Some(max_warning_seconds) =
            rules.paths[path_cursor.path].iter_guns().map(get_warning_seconds).reduce(f32::max)
        {
            path_cursor.preview_fire_steps(max_warning_seconds, &path_context, |gun, seconds| {
                if seconds < get_warning_seconds(gun) {
                    request_fire(gun, seconds_to_ticks(seconds).max(1));
                }
            });
        }
        if advance_result.status == PathStatus::ReachedLeaveStep {
            killed_writer.write_batch(iter_enemies().map(Killed::from_despawn));
        }
        advance_result
    }
}
