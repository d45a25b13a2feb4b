//! Advances the joints of parts.

use bevy::prelude::*;

use super::enemy_rotation::wrap_angle;
use crate::{
    game::state::joint::Joint,
    pack::{AimJoint, JointMotion, SECONDS_PER_TICK},
};

/// A parent that starts a tick this many pixels from where it ended the last one has jumped.
const MIN_JUMP_DISTANCE: f32 = 0.01;

impl Joint {
    /// Advances a `Swing` or an `Aim`, and returns the change of `angle`. `get_target_angle` returns the angle from the
    /// part's rest direction to its target. `flip_sign` is -1 if the part is flipped.
    pub(super) fn advance_angle(&mut self, flip_sign: f32, get_target_angle: impl Fn() -> Option<f32>) -> f32 {
        self.age_ticks += 1;
        let angle_delta = match self.motion {
            JointMotion::Swing(swing) => {
                swing.compute_angle(self.age_ticks as f32 * SECONDS_PER_TICK) * flip_sign - self.angle
            }
            JointMotion::Aim(AimJoint { rate, limits }) => {
                let target_angle = get_target_angle().unwrap_or(0.0);
                let error = match limits.map(|(a, b)| [a, b].map(|limit| limit.to_radians() * flip_sign)) {
                    Some([a, b]) => {
                        let middle = a.midpoint(b);
                        (middle + wrap_angle(target_angle - middle)).clamp(a.min(b), a.max(b)) - self.angle
                    }
                    None => wrap_angle(target_angle - self.angle),
                };
                let max_delta = rate.to_radians() * SECONDS_PER_TICK;
                error.clamp(-max_delta, max_delta)
            }
            JointMotion::Fixed | JointMotion::Trail | JointMotion::Pull(_) => 0.0,
        };
        self.angle += angle_delta;
        angle_delta
    }

    /// Advances a `Pull`, and returns `pull_offset` at the start and at the end of the tick.
    pub(super) fn advance_pull(&mut self, parent_scale: f32) -> [Vec2; 2] {
        let start_offset = self.pull_offset;
        if let JointMotion::Pull(speed) = self.motion {
            self.pull_offset = start_offset.move_towards(Vec2::ZERO, *speed * SECONDS_PER_TICK / parent_scale);
        }
        [start_offset, self.pull_offset]
    }

    /// Moves a `Trail` along its route as far as its leader moved. Returns its position at the start and at the end
    /// of the tick.
    pub(super) fn advance_trail(&mut self, [leader_start, leader_end]: [Vec2; 2]) -> [Vec2; 2] {
        let jump = leader_start - self.route[self.route.len() - 1];
        if jump.length() >= MIN_JUMP_DISTANCE {
            self.route.iter_mut().for_each(|point| *point += jump);
        }
        let (start_position, mut remaining_distance) = (self.route[0], leader_start.distance(leader_end));
        if remaining_distance > 0.0 {
            self.route.push_back(leader_end);
        }
        while self.route.len() > 2 && self.route[0].distance(self.route[1]) <= remaining_distance {
            remaining_distance -= self.route[0].distance(self.route[1]);
            self.route.pop_front();
        }
        self.route[0] = self.route[0].move_towards(self.route[1], remaining_distance);
        [start_position, self.route[0]]
    }
}
