//! Converts between floats and the fixed-point integers that a replay stores, which compress well and cannot be NaN.

use std::f32::consts::TAU;

use bevy::math::{Rot2, Vec2, ops};

use super::format::{QuantizedPoint, QuantizedPose};
use crate::geometry::Placement;

/// Fixed-point units per pixel, per second or per 1.0 of a fraction. This matches the precision of a hit.
const FIXED_POINT_SCALE: f32 = 256.0;
const ANGLE_UNITS_PER_REVOLUTION: f32 = 65_536.0;
const SCALE_FACTOR_RESOLUTION: f32 = 4096.0;

pub(super) fn quantize_scalar(value: f32) -> i32 {
    (value * FIXED_POINT_SCALE).round() as i32
}

pub(super) fn dequantize_scalar(value: i32) -> f32 {
    value as f32 / FIXED_POINT_SCALE
}

pub(super) fn quantize_point(position: Vec2) -> QuantizedPoint {
    position.to_array().map(quantize_scalar)
}

pub(super) fn dequantize_point(position: QuantizedPoint) -> Vec2 {
    position.map(dequantize_scalar).into()
}

pub(super) fn quantize_angle(radians: f32) -> i32 {
    (radians / TAU * ANGLE_UNITS_PER_REVOLUTION).round() as i32
}

pub(super) fn dequantize_angle(angle: i32) -> f32 {
    angle as f32 / ANGLE_UNITS_PER_REVOLUTION * TAU
}

/// Returns the equivalent of `angle` that is within half a revolution of `reference_angle`.
pub(super) fn unwrap_angle(angle: i32, reference_angle: i32) -> i32 {
    reference_angle.wrapping_add(i32::from(angle.wrapping_sub(reference_angle) as i16))
}

pub(super) fn quantize_pose(placement: &Placement) -> QuantizedPose {
    let [x, y] = quantize_point(placement.position);
    let [scale_x, scale_y] = (placement.scale * SCALE_FACTOR_RESOLUTION).round().as_ivec2().to_array();
    [x, y, quantize_angle(ops::atan2(placement.rotation.sin, placement.rotation.cos)), scale_x, scale_y]
}

/// Converts a quantized pose to a placement without motion.
pub(super) fn dequantize_pose([x, y, angle, scale_x, scale_y]: QuantizedPose) -> Placement {
    let rotation = Rot2::radians(dequantize_angle(unwrap_angle(angle, 0)));
    // Only x is ever flipped.
    let scale = Vec2::new(scale_x as f32, (scale_y as f32).abs()) / SCALE_FACTOR_RESOLUTION;
    Placement { rotation, scale, ..Placement::at(dequantize_point([x, y])) }
}
