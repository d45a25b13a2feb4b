//! Encodes a body's motion as second-order deltas, which are nearly all zero along a line or a smooth curve.

use std::iter::repeat_n;

use super::{
    format::{BodyAppearance, BodyTrack, DeltaSeries, QuantizedPose, RunLengthList},
    quantization,
};
use crate::geometry::Placement;

/// The index of the angle in a [`QuantizedPose`].
const ANGLE_CHANNEL: usize = 2;

/// The state of a body in one tick.
#[derive(Clone, Copy)]
pub(super) struct BodySample {
    pub appearance: BodyAppearance,
    pose: QuantizedPose,
    /// The quantized change in x, y and angle during the tick.
    tick_motion: [i32; 3],
}

impl BodySample {
    pub fn new(appearance: BodyAppearance, placement: &Placement) -> Self {
        let [x, y] = quantization::quantize_point(placement.displacement);
        Self {
            appearance,
            pose: quantization::quantize_pose(placement),
            tick_motion: [x, y, quantization::quantize_angle(placement.rotation_delta)],
        }
    }

    pub fn to_placement(self) -> Placement {
        let [x, y, rotation_delta] = self.tick_motion;
        Placement {
            displacement: quantization::dequantize_point([x, y]),
            rotation_delta: quantization::dequantize_angle(rotation_delta),
            ..quantization::dequantize_pose(self.pose)
        }
    }
}

impl BodyTrack {
    /// Encodes `samples`, which cover consecutive ticks from `start_tick`.
    pub fn new(start_tick: u16, samples: &[BodySample]) -> Self {
        let mut track = Self {
            start_tick,
            appearance_runs: Vec::new(),
            pose_deltas: Default::default(),
            teleport_deltas: Default::default(),
        };
        let (mut previous_pose, mut previous_delta) = ([0; 5], [0; 5]);
        for (index, sample) in samples.iter().enumerate() {
            push_run_value(&mut track.appearance_runs, sample.appearance);
            let mut pose = sample.pose;
            pose[ANGLE_CHANNEL] = quantization::unwrap_angle(pose[ANGLE_CHANNEL], previous_pose[ANGLE_CHANNEL]);
            for channel in 0..pose.len() {
                let delta = pose[channel].wrapping_sub(previous_pose[channel]);
                append_nonzero_value(
                    &mut track.pose_deltas[channel],
                    index,
                    delta.wrapping_sub(previous_delta[channel]),
                );
                // The first delta is an absolute pose, not motion.
                previous_delta[channel] = if index == 0 { 0 } else { delta };
            }
            for (teleport_deltas, (pose_delta, motion)) in
                track.teleport_deltas.iter_mut().zip(previous_delta.into_iter().zip(sample.tick_motion))
            {
                let teleport_delta = pose_delta.wrapping_sub(motion);
                // A difference of one unit is rounding error from quantizing the two poses.
                append_nonzero_value(
                    teleport_deltas,
                    index,
                    if (-1..=1).contains(&teleport_delta) { 0 } else { teleport_delta },
                );
            }
            previous_pose = pose;
        }
        track
    }

    /// Decodes the samples that [`Self::new`] encoded.
    pub fn decode_samples(&self) -> impl Iterator<Item = BodySample> {
        let get_value = |series: &DeltaSeries, index: usize| series.get(index).copied().unwrap_or(0);
        let (mut pose, mut pose_delta): (QuantizedPose, QuantizedPose) = ([0; 5], [0; 5]);
        expand_runs(&self.appearance_runs).enumerate().map(move |(index, &appearance)| {
            for channel in 0..pose.len() {
                let delta = pose_delta[channel].wrapping_add(get_value(&self.pose_deltas[channel], index));
                pose[channel] = pose[channel].wrapping_add(delta);
                pose_delta[channel] = if index == 0 { 0 } else { delta };
            }
            let motion = std::array::from_fn(|channel| {
                pose_delta[channel].wrapping_sub(get_value(&self.teleport_deltas[channel], index))
            });
            BodySample { appearance, pose, tick_motion: motion }
        })
    }
}

/// Appends a nonzero `value` at `index`, padding `series` with zeros. Trailing zeros are therefore never stored.
fn append_nonzero_value(series: &mut DeltaSeries, index: usize, value: i32) {
    if value != 0 {
        series.resize(index, 0);
        series.push(value);
    }
}

/// Appends one tick's `value`, extending the last run if its value is equal.
pub(super) fn push_run_value<T: PartialEq>(runs: &mut RunLengthList<T>, value: T) {
    match runs.last_mut() {
        Some((run_length, last_value)) if *last_value == value => *run_length += 1,
        _ => runs.push((1, value)),
    }
}

/// Iterates over the value of each tick in `runs`.
pub(super) fn expand_runs<T>(runs: &RunLengthList<T>) -> impl Iterator<Item = &T> {
    runs.iter().flat_map(|(run_length, value)| repeat_n(value, (*run_length).into()))
}
