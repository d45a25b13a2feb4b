//! Computes the area that a group or a path occupies in its steady state.

use bevy::math::Vec2;

use crate::{
    geometry::Bounds,
    pack::{
        parser::number::SECONDS_PER_TICK,
        path_cursor::{PathContext, PathCursor, PathStatus, PathTargets},
        schema::{EnemyPlacement, GroupDefinition, GroupMotion, PathStep, SwayMotion, dynamic_value::TableInputs},
        validated_pack::Pack,
    },
};

/// A distance in pixels that exceeds that of any path.
pub(super) const UNBOUNDED_EXTENT: f32 = 1e7;
/// A duration in seconds that exceeds that of any path.
const UNBOUNDED_SECONDS: f32 = 1e7;
/// The distance between path samples, in pixels. A lap has at most `MAX_SAMPLE_COUNT` samples.
pub(super) const PATH_SAMPLE_SPACING: f32 = 4.0;
const MAX_SAMPLE_COUNT: usize = 8192;
/// The number of samples per cycle of the fastest sway.
const SAMPLES_PER_SWAY_CYCLE: usize = 64;
/// Sways whose periods differ by at least this ratio are treated as independent.
const MAX_HARMONIC_RATIO: f32 = 32.0;
/// The number of laps of a looping path to skip before `SAMPLED_LAP_COUNT` laps are sampled.
const WARMUP_LAP_COUNT: usize = 200;
const SAMPLED_LAP_COUNT: usize = 16;

/// The area that a group occupies in its steady state.
pub(super) struct SteadyStateBounds {
    /// Bounding boxes that together cover every position of the group's centre.
    pub centre_bounds: Vec<Bounds>,
    has_spin: bool,
    /// The scale of the layout at the peak of its `Breathe` motions.
    peak_layout_scale: Vec2,
}

impl SteadyStateBounds {
    pub fn from_group(
        pack: &Pack,
        group: &GroupDefinition,
        slots: &[EnemyPlacement],
        table_inputs: &TableInputs,
    ) -> Self {
        let home_position = group.compute_initial_centre(&pack.field, table_inputs);
        let mut centre_bounds = vec![Bounds::from_point(home_position)];
        if let Some(follow) = group.find_follow_motion() {
            let layout_bounds = pack.compute_layout_bounds(slots);
            let get_bounds = || layout_bounds;
            let path_context = create_path_context(pack, home_position, &get_bounds, table_inputs);
            centre_bounds = sample_steady_state_path(
                PathCursor::for_group_path(follow, home_position, pack, table_inputs),
                &path_context,
            );
        }
        Self::from_route(centre_bounds, group, table_inputs)
    }

    /// Computes bounds that cover the group's entire `Follow` path, and not only its end. Returns `None` if the path
    /// repeats or depends on the player.
    pub fn from_entire_route(
        pack: &Pack,
        group: &GroupDefinition,
        slots: &[EnemyPlacement],
        table_inputs: &TableInputs,
    ) -> Option<Self> {
        let home_position = group.compute_initial_centre(&pack.field, table_inputs);
        let mut route_bounds = Bounds::from_point(home_position);
        if let Some(follow) = group.find_follow_motion() {
            let path = &pack.paths[follow.path];
            if follow.repeat || path.iter_steps().any(|step| matches!(step, PathStep::Toward(_))) {
                return None;
            }
            let layout_bounds = pack.compute_layout_bounds(slots);
            let get_bounds = || layout_bounds;
            let path_context = create_path_context(pack, home_position, &get_bounds, table_inputs);
            let mut path_cursor = PathCursor::for_group_path(follow, home_position, pack, table_inputs);
            for _ in 0..path.steps.len() {
                path_cursor.finish_step(&path_context, |position| {
                    route_bounds = route_bounds.union(Bounds::from_point(position))
                });
            }
        }
        Some(Self::from_route(vec![route_bounds], group, table_inputs))
    }

    /// Expands `centre_bounds` by the `March` and `Sway` motions of `group`.
    fn from_route(mut centre_bounds: Vec<Bounds>, group: &GroupDefinition, table_inputs: &TableInputs) -> Self {
        if let Some(march) = group.find_march_motion().filter(|march| *march.step.evaluate(table_inputs) > 0.0) {
            let min_x = if march.is_bidirectional(table_inputs) { -UNBOUNDED_EXTENT } else { 0.0 };
            let min_y = if march.can_descend(table_inputs) { -UNBOUNDED_EXTENT } else { 0.0 };
            centre_bounds = compute_minkowski_sum(
                &centre_bounds,
                &[Bounds::new(Vec2::new(min_x, min_y), Vec2::new(UNBOUNDED_EXTENT, 0.0))],
            );
        }
        let mut sways = Vec::new();
        let mut total_spin = 0.0;
        for motion in &group.motion {
            match &**motion {
                GroupMotion::Sway(sway) => sways.push(sway),
                GroupMotion::Spin(degrees_per_second) => total_spin += **degrees_per_second,
                GroupMotion::March(_) | GroupMotion::Follow(_) | GroupMotion::Breathe(_) => {}
            }
        }
        while let Some(period) = sways.iter().map(|sway| *sway.seconds).reduce(f32::max) {
            let is_harmonic = |sway: &mut &SwayMotion| {
                let cycle_count = period / *sway.seconds;
                (cycle_count - cycle_count.round()).abs() < 1e-4 && cycle_count < MAX_HARMONIC_RATIO
            };
            let harmonic_sways: Vec<_> = sways.extract_if(.., is_harmonic).collect();
            centre_bounds = compute_minkowski_sum(&centre_bounds, &sample_sway_bounds(&harmonic_sways, period));
        }
        Self { centre_bounds, has_spin: total_spin != 0.0, peak_layout_scale: group.compute_peak_layout_scale() }
    }

    /// Returns whether the enemy in `slot`, with `enemy_bounds` around its centre, can ever overlap `area`.
    pub fn can_slot_overlap(&self, slot: &EnemyPlacement, enemy_bounds: Bounds, area: Bounds) -> bool {
        let (base_offset, peak_offset) = (slot.at.0, slot.at.0 * self.peak_layout_scale);
        self.centre_bounds.iter().any(|centre_bounds| {
            // The range of slot offsets from the group's centre at which the enemy overlaps `area`.
            let min_offset = area.min() - centre_bounds.max() - enemy_bounds.max();
            let max_offset = area.max() - centre_bounds.min() - enemy_bounds.min();
            if self.has_spin {
                let min_distance = Vec2::ZERO.max(min_offset).min(max_offset).length();
                let max_distance = min_offset.abs().max(max_offset.abs()).length();
                min_distance <= base_offset.length().max(peak_offset.length())
                    && base_offset.length().min(peak_offset.length()) <= max_distance
            } else {
                min_offset.cmplt(base_offset.max(peak_offset)).all()
                    && base_offset.min(peak_offset).cmplt(max_offset).all()
            }
        })
    }
}

/// Returns bounding boxes along the summed motion of `sways`. `period` must be a multiple of each sway's period.
fn sample_sway_bounds(sways: &[&SwayMotion], period: f32) -> Vec<Bounds> {
    let min_period = sways.iter().map(|sway| *sway.seconds).fold(period, f32::min);
    let sample_count = SAMPLES_PER_SWAY_CYCLE * (period / min_period).round() as usize;
    let compute_sample = |sample_index: usize| {
        let seconds = period * sample_index as f32 / sample_count as f32;
        Bounds::from_point(sways.iter().map(|sway| sway.compute_offset(seconds / *sway.seconds)).sum())
    };
    (0..sample_count).map(|sample_index| compute_sample(sample_index).union(compute_sample(sample_index + 1))).collect()
}

/// Returns the pairwise Minkowski sums. Merges `second` into one box if there would be over `MAX_SAMPLE_COUNT`.
fn compute_minkowski_sum(first: &[Bounds], second: &[Bounds]) -> Vec<Bounds> {
    if second.len() > 1 && first.len() * second.len() > MAX_SAMPLE_COUNT {
        return compute_minkowski_sum(first, &[second.iter().copied().collect()]);
    }
    first.iter().flat_map(|a| second.iter().map(|b| a.minkowski_sum(*b))).collect()
}

/// Samples the steady state of a path: its end position, or its laps after the warm-up if it loops.
fn sample_steady_state_path(mut path_cursor: PathCursor, path_context: &PathContext) -> Vec<Bounds> {
    // One `advance` call can cover a lap, unless a `Toward` step steers continuously.
    let has_steering = path_context.pack.paths[path_cursor.path]
        .iter_steps()
        .any(|step| matches!(step, PathStep::Toward(toward) if toward.turn.is_some()));
    for _ in 0..WARMUP_LAP_COUNT {
        let previous_state = (path_cursor.position, path_cursor.heading);
        if has_steering {
            sample_path_lap(&mut path_cursor, path_context);
        } else {
            path_cursor.advance(UNBOUNDED_SECONDS, path_context, |_, _| {});
        }
        if (path_cursor.position, path_cursor.heading) == previous_state {
            return sample_path_lap(&mut path_cursor, path_context);
        }
    }
    (0..SAMPLED_LAP_COUNT).flat_map(|_| sample_path_lap(&mut path_cursor, path_context)).collect()
}

/// Samples positions along the rest of the lap. Returns an unbounded box if that exceeds `MAX_SAMPLE_COUNT`.
pub(super) fn sample_path_lap(path_cursor: &mut PathCursor, path_context: &PathContext) -> Vec<Bounds> {
    let mut samples = Vec::new();
    while samples.len() < MAX_SAMPLE_COUNT {
        let seconds = match path_context.pack.paths[path_cursor.path].get_step(path_cursor.step_index) {
            Some(PathStep::Wait(wait)) => (**wait - path_cursor.step_progress).max(SECONDS_PER_TICK),
            _ => (PATH_SAMPLE_SPACING / path_cursor.speed).max(SECONDS_PER_TICK),
        };
        let status = path_cursor.advance(seconds, path_context, |_, _| {}).status;
        samples.push(Bounds::from_point(path_cursor.position));
        if status != PathStatus::InProgress {
            return samples;
        }
    }
    vec![Bounds::from_point(Vec2::ZERO).inflate(UNBOUNDED_EXTENT)]
}

/// Creates a `PathContext` whose target is a ship at the horizontal centre of the field.
pub(super) fn create_path_context<'a>(
    pack: &'a Pack,
    home_position: Vec2,
    get_bounds: &'a dyn Fn() -> Bounds,
    table_inputs: &'a TableInputs,
) -> PathContext<'a> {
    let ship_position = Vec2::new(*pack.field.width / 2.0, *pack.ship.y);
    PathContext {
        pack,
        table_inputs,
        targets: PathTargets { home_position, target_position: Some(ship_position), compute_bounds: get_bounds },
    }
}
