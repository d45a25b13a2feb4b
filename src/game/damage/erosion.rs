//! Carves pixels out of erodible bodies and retraces their colliders.

use std::sync::Arc;

use bevy::prelude::*;
use image::RgbaImage;

use super::{
    beam_rasterization::rasterize_beam_sweep, carve_buffer::CarveBuffer, fracture::FractureParams,
    sprite_mask::compute_carved_pixels,
};
use crate::{
    collision::{PolygonCollider, Pose, SpawnIndex, Trajectory},
    game::state::{
        messages::{CarveRequest, CarveShape},
        presentation_event::{EffectKind, PresentationEvent},
        ship_part::ShipPart,
        sprite_frame::SpriteFrame,
    },
    pack::Frame,
};

/// A ship part that erodes to fewer pixels than this is destroyed.
const MIN_PART_PIXELS: u32 = 12;

pub(super) fn apply_carve_requests(
    mut requests: PopulatedMessageReader<CarveRequest>,
    mut fracture_params: FractureParams,
    ship_parts: Query<(), With<ShipPart>>,
    spawn_indices: Query<&SpawnIndex>,
    trajectories: Query<&Trajectory>,
    mut targets: Query<(&Pose, &mut SpriteFrame, &mut PolygonCollider)>,
) {
    fracture_params.update_shard_capacity();
    // Group the requests by target, so that each collider is retraced once per tick.
    let mut requests: Vec<_> = requests.read().collect();
    requests.sort_by_key(|request| spawn_indices.get(request.target).ok());
    for requests in requests.chunk_by(|a, b| a.target == b.target) {
        let entity = requests[0].target;
        let Ok((pose, mut sprite_frame, mut collider)) = targets.get_mut(entity) else { continue };
        let pixels = RgbaImage::clone(&sprite_frame.frame.pixels);
        let mut carve_buffer =
            CarveBuffer { entity, pose, original_sprite_frame: &sprite_frame, pixels, carves: Vec::new() };
        for request in requests {
            let (carved_pixels, time) = match &request.shape {
                CarveShape::Mask(mask) => (compute_carved_pixels(mask, &sprite_frame.frame, pose), mask.tick_fraction),
                CarveShape::Beam(beam) => {
                    let Ok(trajectory) = trajectories.get(*beam) else { continue };
                    (rasterize_beam_sweep(&trajectory.0, &sprite_frame.frame, pose), 1.0)
                }
            };
            if carve_buffer.remove_pixels(carved_pixels.iter().copied(), time, &mut fracture_params.presentation_events)
                > 0
            {
                match carve_buffer.carves.last_mut() {
                    Some((team, pixels)) if *team == request.attacker_team => pixels.extend(carved_pixels),
                    _ => carve_buffer.carves.push((request.attacker_team, carved_pixels)),
                }
            }
        }
        if let Some(&(attacker_team, _)) = carve_buffer.carves.last() {
            fracture_params.detach_disconnected_regions(&mut carve_buffer);
            if ship_parts.contains(entity)
                && carve_buffer.retain_largest_region(&mut fracture_params.presentation_events) < MIN_PART_PIXELS
            {
                fracture_params.destroy_body(entity, attacker_team);
                fracture_params
                    .presentation_events
                    .write(PresentationEvent::PositionalEffect(EffectKind::PartDetached, pose.position));
            }
            let CarveBuffer { pixels, .. } = carve_buffer;
            sprite_frame.set_frame(&Arc::new(Frame::new(pixels)), &mut collider);
            if collider.is_empty() {
                fracture_params.destroy_body(entity, attacker_team);
            }
        }
    }
}
