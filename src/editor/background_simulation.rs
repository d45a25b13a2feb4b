//! Simulates the wave on another thread, to find the timeline's markers and to cache matches that seeks start from.

use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready, futures_lite::future::yield_now};

use super::timeline::Timeline;
use crate::{bot::MAX_WAVE_TICKS, game::Match, pack::TICKS_PER_SECOND};

/// Ticks between cached matches. `Match` is not `Clone`, so a seek consumes a cache entry, which is then rebuilt.
const SEEK_CACHE_INTERVAL_TICKS: u32 = 10 * TICKS_PER_SECOND;
/// A cancelled task stops within this many ticks.
const TICKS_PER_YIELD: u32 = 30;

enum SimulationTask {
    SimulatingTimeline(Task<Timeline>),
    FillingSeekCache(Task<Match>),
}

#[derive(Default)]
pub(super) struct BackgroundSimulator {
    seek_cache: Vec<Match>,
    task: Option<SimulationTask>,
}

impl BackgroundSimulator {
    /// Discards the cached matches at or after `tick` and cancels the task. Call when the timeline changes from `tick`.
    pub fn invalidate_from_tick(&mut self, tick: u32) {
        self.seek_cache.retain(|cached_match| cached_match.tick_count() < tick);
        self.task = None;
    }

    /// Removes and returns the latest cached match whose tick is greater than `after_tick` and at most `tick`.
    pub fn take_cached_match(&mut self, after_tick: u32, tick: u32) -> Option<Match> {
        let cached_ticks = self.seek_cache.iter().map(Match::tick_count).enumerate();
        let (index, _) = cached_ticks
            .filter(|&(_, cached_tick)| after_tick < cached_tick && cached_tick <= tick)
            .max_by_key(|&(_, cached_tick)| cached_tick)?;
        Some(self.seek_cache.swap_remove(index))
    }

    /// Returns whether no task is running.
    pub fn is_idle(&self) -> bool {
        self.task.is_none()
    }

    /// Collects the result of a finished task and starts the next: first the timeline, then the seek cache.
    pub fn poll_and_schedule_task(&mut self, timeline: &mut Timeline, current_tick: u32) {
        match &mut self.task {
            Some(SimulationTask::SimulatingTimeline(task)) => {
                let Some(simulated_timeline) = check_ready(task) else { return };
                if simulated_timeline.simulated_ticks() > timeline.simulated_ticks() {
                    *timeline = simulated_timeline;
                }
            }
            Some(SimulationTask::FillingSeekCache(task)) => {
                let Some(cached_match) = check_ready(task) else { return };
                self.seek_cache.push(cached_match);
            }
            None => {}
        }
        let pool = AsyncComputeTaskPool::get();
        self.task = if timeline.has_unsimulated_ticks() {
            Some(SimulationTask::SimulatingTimeline(pool.spawn(simulate_timeline(timeline.clone()))))
        } else {
            self.find_uncached_tick(timeline, current_tick)
                .map(|tick| SimulationTask::FillingSeekCache(pool.spawn(build_cached_match(timeline.clone(), tick))))
        };
    }

    fn find_uncached_tick(&self, timeline: &Timeline, current_tick: u32) -> Option<u32> {
        let candidate_ticks = (SEEK_CACHE_INTERVAL_TICKS..timeline.simulated_ticks().min(MAX_WAVE_TICKS))
            .step_by(SEEK_CACHE_INTERVAL_TICKS as usize);
        let uncached_ticks = candidate_ticks
            .filter(|&tick| self.seek_cache.iter().all(|cached_match| cached_match.tick_count() != tick));
        // Fill the entries up to `current_tick` first: a forward seek can start from the current match.
        uncached_ticks.min_by_key(|&tick| (tick > current_tick, tick.abs_diff(current_tick)))
    }
}

async fn simulate_timeline(mut timeline: Timeline) -> Timeline {
    let mut game_match = timeline.create_match();
    while timeline.has_unsimulated_ticks() {
        let max_tick = if timeline.has_bots() { u32::MAX } else { timeline.recorded_ticks() };
        timeline.simulate_to_tick(max_tick.min(game_match.tick_count() + TICKS_PER_YIELD), &mut game_match);
        yield_now().await;
    }
    timeline
}

async fn build_cached_match(mut timeline: Timeline, tick: u32) -> Match {
    resimulate_to_tick(&mut timeline, tick).await
}

/// Simulates a new match up to `tick`, yielding every `TICKS_PER_YIELD` ticks so that a dropped task stops soon.
pub(super) async fn resimulate_to_tick(timeline: &mut Timeline, tick: u32) -> Match {
    let mut game_match = timeline.create_match();
    for batch_end_tick in (0..tick).step_by(TICKS_PER_YIELD as usize).chain([tick]) {
        timeline.simulate_to_tick(batch_end_tick, &mut game_match);
        yield_now().await;
    }
    game_match
}
