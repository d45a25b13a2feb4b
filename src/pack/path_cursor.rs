//! Path traversal. The simulation uses it to move enemies, and the lints to find where a path ends.

use bevy::math::{Rot2, Vec2};

use super::{
    parser::{id::Id, number::SECONDS_PER_TICK},
    schema::{
        ArcStep, CurveStep, EntryDefinition, FollowMotion, GunDefinition, PathDefinition, PathStep, TowardStep,
        WrapMode, dynamic_value::TableInputs, flip::HorizontalFlip,
    },
    validated_pack::Pack,
};
use crate::geometry::Bounds;

/// The state of one traversal of a path.
#[derive(Debug, Clone)]
pub struct PathCursor {
    /// The current position, in field coordinates.
    pub position: Vec2,
    /// The direction of travel, as a unit vector.
    pub heading: Vec2,
    /// The path being followed.
    pub path: Id<PathDefinition>,
    /// Whether the path is mirrored.
    pub flip: HorizontalFlip,
    /// The rotation applied to the entire path.
    pub rotation: Rot2,
    /// An escort's offset from its leader, added to the destinations of `To` and `Toward` steps. Otherwise zero.
    pub escort_offset: Vec2,
    /// Whether the path restarts from its end position.
    pub is_looping: bool,
    /// The current speed, in pixels per second.
    pub speed: f32,
    /// The index of the current step.
    pub step_index: usize,
    /// The position at which the current step began.
    pub step_start_position: Vec2,
    /// The progress through the current step: seconds, pixels or a curve parameter, depending on the step.
    pub step_progress: f32,
}

/// The inputs that path steps depend on.
pub struct PathContext<'a> {
    /// The pack that defines the path.
    pub pack: &'a Pack,
    /// The inputs for evaluating lookup tables.
    pub table_inputs: &'a TableInputs,
    /// The destinations and bounds that depend on the moving entity.
    pub targets: PathTargets<'a>,
}

/// The inputs to path steps that depend on the moving entity.
#[derive(Clone, Copy)]
pub struct PathTargets<'a> {
    /// The destination of a `Home` step.
    pub home_position: Vec2,
    /// The target of a `Toward` step.
    pub target_position: Option<Vec2>,
    /// Returns the bounds of the moving enemy or group, relative to the cursor, so that it wraps only when off screen.
    pub compute_bounds: &'a dyn Fn() -> Bounds,
}

/// The result of [`PathCursor::advance`].
#[derive(Debug, Clone, Copy)]
pub struct AdvanceResult {
    /// Whether the path continues, ended or reached a `Leave` step.
    pub status: PathStatus,
    /// The part of the displacement that is due to wrapping and not to continuous motion.
    pub teleport_offset: Vec2,
    /// The time left unused when the path ended.
    remaining_seconds: f32,
}

/// The state of a [`PathCursor`] after it has advanced.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PathStatus {
    /// Steps remain.
    InProgress,
    /// The last step is complete.
    Ended,
    /// The cursor reached a `Leave` step.
    ReachedLeaveStep,
}

impl PathCursor {
    /// Creates a cursor at the start of `entry`, for a group that is mirrored by `group_flip`.
    pub fn for_entry(
        entry: &EntryDefinition,
        group_flip: HorizontalFlip,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        let flip = group_flip.toggle_if(entry.mirror);
        Self::new(entry.path, flip.flip_position(entry.from.0, *pack.field.width), flip, pack, table_inputs)
    }

    /// Creates a cursor for a dive. The path is mirrored if `start_position` is in the right half of the field.
    pub fn for_dive(path: Id<PathDefinition>, start_position: Vec2, pack: &Pack, table_inputs: &TableInputs) -> Self {
        Self::new(path, start_position, HorizontalFlip(start_position.x > *pack.field.width / 2.0), pack, table_inputs)
    }

    /// Creates a cursor for a group's `Follow` motion.
    pub fn for_group_path(
        follow: &FollowMotion,
        start_position: Vec2,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        Self {
            is_looping: follow.repeat,
            ..Self::new(follow.path, start_position, HorizontalFlip(false), pack, table_inputs)
        }
    }

    /// Creates a cursor for an escort's dive, which keeps its initial offset from `leader_position`.
    pub fn for_escort(
        path: Id<PathDefinition>,
        start_position: Vec2,
        leader_position: Vec2,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        Self {
            position: start_position,
            step_start_position: start_position,
            escort_offset: start_position - leader_position,
            ..Self::for_dive(path, leader_position, pack, table_inputs)
        }
    }

    /// Creates a looping cursor for a phase's path.
    pub fn for_phase_path(
        path: Id<PathDefinition>,
        start_position: Vec2,
        flip: HorizontalFlip,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        Self { is_looping: true, ..Self::new(path, start_position, flip, pack, table_inputs) }
    }

    /// Creates a cursor for an enemy that a gun spawns, or that detaches, along `heading`.
    pub fn for_spawned_enemy(
        (path, is_looping): (Id<PathDefinition>, bool),
        start_position: Vec2,
        heading: Vec2,
        flip: HorizontalFlip,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        let rotation = Rot2 { cos: -heading.y, sin: heading.x };
        Self { heading, rotation, is_looping, ..Self::new(path, start_position, flip, pack, table_inputs) }
    }

    fn new(
        path: Id<PathDefinition>,
        start_position: Vec2,
        flip: HorizontalFlip,
        pack: &Pack,
        table_inputs: &TableInputs,
    ) -> Self {
        let speed = *pack.paths[path].speed.evaluate(&table_inputs.with_position_salt(start_position));
        Self {
            position: start_position,
            heading: Vec2::NEG_Y,
            path,
            flip,
            rotation: Rot2::IDENTITY,
            escort_offset: Vec2::ZERO,
            is_looping: false,
            speed,
            step_index: 0,
            step_start_position: start_position,
            step_progress: 0.0,
        }
    }

    /// Advances by `seconds`, but at most to the end of the current lap. Calls `on_fire_step` for each `Fire` step
    /// passed, with its gun and the seconds taken to reach it.
    pub fn advance(
        &mut self,
        seconds: f32,
        context: &PathContext,
        mut on_fire_step: impl FnMut(Id<GunDefinition>, f32),
    ) -> AdvanceResult {
        let path = &context.pack.paths[self.path];
        let previous_position = self.position;
        let mut has_teleported = false;
        let mut remaining_seconds = seconds;
        let status = loop {
            let Some(step) = path.get_step(self.step_index) else { break PathStatus::Ended };
            match step {
                PathStep::Leave => break PathStatus::ReachedLeaveStep,
                PathStep::Fire(gun) => on_fire_step(*gun, seconds - remaining_seconds),
                movement_step => match self.advance_step(movement_step, remaining_seconds, context) {
                    Some(seconds_after_step) => remaining_seconds = seconds_after_step,
                    None => break PathStatus::InProgress,
                },
            }
            has_teleported |= matches!(step, PathStep::Wrap);
            self.begin_step(self.step_index + 1);
        };
        if status == PathStatus::Ended && self.is_looping {
            self.restart_path(context);
        }
        let wrap_offset = self.wrap_at_field_edges(path, context);
        let teleport_offset = if has_teleported { self.position - previous_position } else { wrap_offset };
        AdvanceResult { status, teleport_offset, remaining_seconds }
    }

    /// Advances to the end of the current step. Calls `on_sample` with the position after each tick, or at longer
    /// intervals during a very long step.
    pub fn finish_step(&mut self, context: &PathContext, mut on_sample: impl FnMut(Vec2)) {
        const SAMPLES_PER_TIMESTEP: u32 = 1200;
        let path = &context.pack.paths[self.path];
        let Some(step) = path.get_step(self.step_index) else { return };
        for sample_index in 0.. {
            let seconds = SECONDS_PER_TICK * 4f32.powi((sample_index / SAMPLES_PER_TIMESTEP) as i32);
            let is_done = self.advance_step(step, seconds, context).is_some();
            self.wrap_at_field_edges(path, context);
            on_sample(self.position);
            if is_done {
                break;
            }
        }
        self.begin_step(self.step_index + 1);
        if self.is_looping && self.step_index == path.steps.len() {
            self.restart_path(context);
        }
    }

    /// Teleports the cursor to the opposite edge once it is off screen past an edge that wraps. Returns the offset.
    fn wrap_at_field_edges(&mut self, path: &PathDefinition, context: &PathContext) -> Vec2 {
        // Wrapping would keep a `To` or `Home` step from reaching its destination.
        if path.wraps == WrapMode::Never
            || matches!(path.get_step(self.step_index), Some(PathStep::To(..) | PathStep::Home))
        {
            return Vec2::ZERO;
        }
        let bounds = (context.targets.compute_bounds)();
        let (min, max) = (-bounds.max(), context.pack.field.size() - bounds.min());
        let mut teleport_offset = Vec2::ZERO;
        for axis in 0..if path.wraps == WrapMode::AllRound { 2 } else { 1 } {
            let (coordinate, heading) = (self.position[axis], self.heading[axis]);
            if coordinate < min[axis] && heading < 0.0 || coordinate > max[axis] && heading > 0.0 {
                teleport_offset[axis] =
                    min[axis] + (coordinate - min[axis]).rem_euclid(max[axis] - min[axis]) - coordinate;
            }
        }
        self.position += teleport_offset;
        self.step_start_position += teleport_offset;
        teleport_offset
    }

    /// Skips the remaining steps without moving, and stops looping.
    pub fn skip_to_end(&mut self, pack: &Pack) {
        self.is_looping = false;
        self.begin_step(pack.paths[self.path].steps.len());
    }

    /// Calls `on_fire_step` for each `Fire` step due within `seconds`, like [`Self::advance`], but without moving.
    pub fn preview_fire_steps(
        &self,
        seconds: f32,
        context: &PathContext,
        mut on_fire_step: impl FnMut(Id<GunDefinition>, f32),
    ) {
        let mut preview_cursor = self.clone();
        let AdvanceResult { status, remaining_seconds, .. } =
            preview_cursor.advance(seconds, context, &mut on_fire_step);
        if status == PathStatus::Ended && self.is_looping {
            preview_cursor.advance(remaining_seconds, context, |gun, delay_seconds| {
                on_fire_step(gun, seconds - remaining_seconds + delay_seconds)
            });
        }
    }

    /// Advances by `seconds`, continuing into the next lap if the current one ends.
    pub(super) fn advance_across_loop(&mut self, seconds: f32, context: &PathContext) -> PathStatus {
        let advance_result = self.advance(seconds, context, |_, _| {});
        if advance_result.status == PathStatus::Ended {
            self.advance(advance_result.remaining_seconds, context, |_, _| {}).status
        } else {
            advance_result.status
        }
    }

    /// Moves toward `home_position` for `seconds`. Returns whether the cursor has arrived.
    pub fn advance_to_home(&mut self, home_position: Vec2, seconds: f32) -> bool {
        self.accelerate_toward_home(home_position, seconds).is_some()
    }

    fn restart_path(&mut self, context: &PathContext) {
        self.speed =
            *context.pack.paths[self.path].speed.evaluate(&context.table_inputs.with_position_salt(self.position));
        self.begin_step(0);
    }

    fn begin_step(&mut self, step_index: usize) {
        self.step_index = step_index;
        self.step_start_position = self.position;
        self.step_progress = 0.0;
    }

    /// Advances `step` by up to `seconds`. Returns the unused seconds if the step is complete.
    fn advance_step(&mut self, step: &PathStep, seconds: f32, context: &PathContext) -> Option<f32> {
        match step {
            PathStep::Line(x, y) => self.move_toward(
                self.step_start_position + self.transform_offset(Vec2::new(**x, **y)),
                self.speed,
                seconds,
            ),
            PathStep::To(x, y) => {
                let destination = self.flip.flip_position(Vec2::new(**x, **y), *context.pack.field.width);
                self.move_toward(destination + self.escort_offset, self.speed, seconds)
            }
            PathStep::Home => self.accelerate_toward_home(context.targets.home_position, seconds),
            PathStep::Wait(wait_seconds) => self.add_step_progress(seconds, **wait_seconds).1,
            PathStep::Arc(arc) => self.advance_arc(arc, seconds),
            PathStep::Curve(curve) => self.advance_curve(curve, seconds),
            PathStep::Toward(toward) => self.advance_toward_target(toward, context.targets.target_position, seconds),
            PathStep::Roam(roam) => {
                let (length, remaining_distance) = self.add_step_progress(self.speed * seconds, *roam.distance);
                // The game has already turned the cursor away from any scenery.
                let ray = (self.position, self.heading);
                self.heading = roam.choose_heading(ray, length, self.flip, &context.pack.field, |_| false);
                self.position += self.heading * length;
                remaining_distance.map(|length| length / self.speed)
            }
            PathStep::Speed(speed) => {
                self.speed = *speed.evaluate(&context.table_inputs.with_position_salt(self.position));
                Some(seconds)
            }
            PathStep::Wrap => {
                let field_size = context.pack.field.size();
                let extent_below_centre = (-(context.targets.compute_bounds)().min().y).max(0.0);
                let reentry_y = field_size.y + extent_below_centre + self.escort_offset.y.max(0.0);
                self.position = Vec2::new(self.position.x.clamp(0.0, field_size.x), reentry_y);
                Some(seconds)
            }
            PathStep::Leave | PathStep::Fire(_) | PathStep::Repeat(_) => Some(seconds),
        }
    }

    /// Applies the cursor's `flip` and `rotation` to an `offset` from the path definition.
    pub fn transform_offset(&self, offset: Vec2) -> Vec2 {
        self.rotation * self.flip.flip_vector(offset)
    }

    fn advance_arc(&mut self, arc: &ArcStep, seconds: f32) -> Option<f32> {
        let (length, remaining_distance) =
            self.add_step_progress(self.speed * seconds, arc.degrees.abs().to_radians() * *arc.radius);
        let direction_sign = arc.degrees.signum() * self.flip.sign();
        let to_centre = self.heading.perp() * direction_sign * *arc.radius;
        let rotation = Rot2::radians(direction_sign * length / *arc.radius);
        self.position += to_centre - rotation * to_centre;
        self.heading = (rotation * self.heading).normalize();
        remaining_distance.map(|length| length / self.speed)
    }

    fn advance_curve(&mut self, curve: &CurveStep, seconds: f32) -> Option<f32> {
        let control_point = self.transform_offset(curve.via.0);
        let end_point = self.transform_offset(curve.to.0);
        let compute_tangent = |t: f32| 2.0 * control_point.lerp(end_point - control_point, t);
        // The lower bound limits the increment of `t` where the tangent approaches zero.
        let distance_per_t = compute_tangent(self.step_progress)
            .length()
            .max((control_point.length() + end_point.length()) / 8.0)
            .max(1e-3);
        let (_, remaining_t) = self.add_step_progress(self.speed * seconds / distance_per_t, 1.0);
        let t = self.step_progress;
        self.position = self.step_start_position + 2.0 * t * (1.0 - t) * control_point + t * t * end_point;
        self.heading = compute_tangent(t).normalize_or(self.heading);
        remaining_t.map(|t| t * distance_per_t / self.speed)
    }

    fn advance_toward_target(&mut self, toward: &TowardStep, target: Option<Vec2>, seconds: f32) -> Option<f32> {
        if let Some(target_heading) =
            target.and_then(|target| (target + self.escort_offset - self.position).try_normalize())
        {
            match toward.turn {
                Some(steering_rate) => {
                    self.heading = steer_toward(self.heading, target_heading, steering_rate.to_radians() * seconds)
                }
                None if self.step_progress == 0.0 => self.heading = target_heading,
                None => {}
            }
        }
        let (length, remaining_distance) = self.add_step_progress(self.speed * seconds, *toward.distance);
        self.position += self.heading * length;
        remaining_distance.map(|length| length / self.speed)
    }

    /// Adds up to `amount` to `step_progress`. Returns the amount used, and the remainder if it reaches `step_length`.
    fn add_step_progress(&mut self, amount: f32, step_length: f32) -> (f32, Option<f32>) {
        let remaining = step_length - self.step_progress;
        let consumed = amount.min(remaining);
        self.step_progress += consumed;
        (consumed, (amount >= remaining).then_some(amount - consumed))
    }

    /// Moves toward `home_position` at an increasing speed, to catch a slot that moves faster than the path's speed.
    fn accelerate_toward_home(&mut self, home_position: Vec2, seconds: f32) -> Option<f32> {
        self.step_progress += seconds;
        self.move_toward(home_position, self.speed * (1.0 + self.step_progress / 4.0), seconds)
    }

    fn move_toward(&mut self, destination: Vec2, speed: f32, seconds: f32) -> Option<f32> {
        let displacement = destination - self.position;
        let max_distance = speed * seconds;
        self.heading = displacement.normalize_or(self.heading);
        let has_arrived = displacement.length() <= max_distance;
        self.position = if has_arrived { destination } else { self.position + self.heading * max_distance };
        has_arrived.then(|| seconds - displacement.length() / speed)
    }
}

/// Rotates the unit vector `heading` toward `target_heading` by at most `max_angle` radians.
pub fn steer_toward(heading: Vec2, target_heading: Vec2, max_angle: f32) -> Vec2 {
    let max_angle = max_angle.max(0.0);
    (Rot2::radians(heading.angle_to(target_heading).clamp(-max_angle, max_angle)) * heading).normalize()
}
