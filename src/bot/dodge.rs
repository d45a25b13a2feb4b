//! Chooses the x position nearest to the bot's target that the ship can reach safely.

use bevy::math::Vec2;

use super::observation::Observation;
use crate::geometry::Bounds;

/// The prediction horizon, in ticks.
const LOOKAHEAD_TICKS: f32 = 60.0;
/// The preferred clearance between the ship and a threat, in pixels.
const SAFETY_MARGIN_PIXELS: f32 = 3.5;
/// The number of candidate positions on each side of the ship.
const CANDIDATES_PER_SIDE: i32 = 14;

/// The passage of a threat through the ship's row.
struct ThreatCrossing {
    /// The times at which the threat enters and leaves the row, in ticks from now.
    interval_ticks: [f32; 2],
    /// The x of the threat's centre at each of those times.
    x_positions: [f32; 2],
    /// The horizontal distance between centres at which the threat touches the ship.
    contact_distance: f32,
}

impl ThreatCrossing {
    /// Returns `None` if the threat is not in the ship's row at any time within `LOOKAHEAD_TICKS`.
    fn new(observation: &Observation, bounds: Bounds, velocity: Vec2, perception_error_x: f32) -> Option<Self> {
        let contact_distance = (bounds.size() + observation.ship_size) / 2.0;
        let centre = bounds.centre() - observation.ship_bounds_offset;
        let offset_y = observation.ship_position.y - centre.y;
        let velocity_y = if velocity.y == 0.0 { 1e-6 } else { velocity.y };
        let ticks_to_bottom = (offset_y - contact_distance.y - 1.0) / velocity_y;
        let ticks_to_top = (offset_y + contact_distance.y + 1.0) / velocity_y;
        let interval_ticks =
            [ticks_to_bottom.min(ticks_to_top).max(0.0), ticks_to_bottom.max(ticks_to_top).min(LOOKAHEAD_TICKS)];
        let x_positions = interval_ticks.map(|ticks| centre.x + perception_error_x + velocity.x * ticks);
        (interval_ticks[0] < interval_ticks[1]).then_some(Self {
            interval_ticks,
            x_positions,
            contact_distance: contact_distance.x,
        })
    }

    /// Estimates the risk of moving to `destination_x` now. It is higher the closer and sooner the threat passes.
    fn estimate_risk(&self, observation: &Observation, destination_x: f32) -> f32 {
        let predict_ship_x = |ticks: f32| {
            observation.ship_position.x
                + (destination_x - observation.ship_position.x)
                    .clamp(-observation.ship_speed * ticks, observation.ship_speed * ticks)
        };
        let entry_offset_x = predict_ship_x(self.interval_ticks[0]) - self.x_positions[0];
        let exit_offset_x = predict_ship_x(self.interval_ticks[1]) - self.x_positions[1];
        // If the offset changes sign, the paths of the ship and the threat cross.
        let min_distance =
            if entry_offset_x * exit_offset_x < 0.0 { 0.0 } else { entry_offset_x.abs().min(exit_offset_x.abs()) };
        let proximity = (1.0 - (min_distance - self.contact_distance) / SAFETY_MARGIN_PIXELS).max(0.0);
        proximity * proximity.min(1.5) / (self.interval_ticks[0] + 10.0)
    }
}

/// Returns the x to move to: `target_x` if that is safe. `perception_error_x` is added to each threat's x.
pub(super) fn choose_destination_x(observation: &Observation, target_x: f32, perception_error_x: f32) -> f32 {
    let crossings: Vec<ThreatCrossing> = observation
        .threats
        .iter()
        .filter_map(|&(bounds, velocity)| ThreatCrossing::new(observation, bounds, velocity, perception_error_x))
        .collect();

    let (min_x, max_x) = observation.ship_x_range;
    let target_x = target_x.clamp(min_x, max_x);
    let compute_cost = |destination_x: f32| {
        let risk: f32 = crossings.iter().map(|crossing| crossing.estimate_risk(observation, destination_x)).sum();
        risk * 20_000.0 + (destination_x - target_x).abs()
    };
    // Candidates are spaced more densely near the ship.
    let compute_offset = |candidate_index: i32| {
        (candidate_index * (candidate_index.abs() + 6)) as f32 * observation.ship_speed * LOOKAHEAD_TICKS
            / (CANDIDATES_PER_SIDE * (CANDIDATES_PER_SIDE + 6)) as f32
    };
    let candidates = (-CANDIDATES_PER_SIDE..=CANDIDATES_PER_SIDE)
        .map(|candidate_index| (observation.ship_position.x + compute_offset(candidate_index)).clamp(min_x, max_x));
    candidates
        .chain([target_x])
        .map(|destination_x| (compute_cost(destination_x), destination_x))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(target_x, |(_, destination_x)| destination_x)
}
