//! Ends the fall of shards.

use bevy::prelude::*;

use crate::{
    collision::{Pose, SpawnIndex},
    game::state::{
        attachment::{AttachedTo, Attachments},
        body::{Health, Velocity},
        enemy::Enemy,
        messages::{ActionRequest, Killed},
        presentation_event::{EffectKind, PresentationEvent},
        setup::GameRules,
        shard::{Settled, Shard},
        sprite_frame::SpriteFrame,
        team::Team,
    },
    pack::{ActionEvent, MAX_SHARDS, PlayfieldDefinition},
};

/// Settles or destroys the shards that have shattered or landed, and requests the `on_land` actions. A destroyed
/// shard's attached parts are destroyed with it and credited to its team.
pub(super) fn finish_shards(
    mut shards: Populated<
        (&SpawnIndex, Entity, &mut Shard, &Team, &Health, &mut Pose, &SpriteFrame, Has<Settled>),
        Without<AttachedTo>,
    >,
    mut commands: Commands,
    rules: Res<GameRules>,
    parts: Query<&Attachments>,
    mut enemies: Query<(&Enemy, &mut Health), With<AttachedTo>>,
    part_bodies: Query<(&Pose, &SpriteFrame), With<AttachedTo>>,
    spawn_indices: Query<&SpawnIndex>,
    mut killed_writer: MessageWriter<Killed>,
    mut action_requests: MessageWriter<ActionRequest>,
    mut presentation_events: MessageWriter<PresentationEvent>,
) {
    let can_settle = shards.iter().len() <= MAX_SHARDS;
    let mut finished_shards: Vec<_> = shards
        .iter_mut()
        .filter_map(|(&spawn_index, entity, shard, &team, health, pose, sprite_frame, is_settled)| {
            let own_body = (!sprite_frame.frame.shape.is_empty()).then_some((&*pose, sprite_frame));
            let bodies = own_body.into_iter().chain(part_bodies.iter_many(parts.iter_descendants(entity)));
            // A shard with no pixels is finished once it carries nothing.
            let depth = compute_depth(bodies, shard.settles && !is_settled, &rules.field)
                .map(|depth| if is_settled { 0.0 } else { depth });
            let has_landed = depth.is_some_and(|depth| depth > 0.0 || shard.landing_time.is_some());
            (health.current == 0 || has_landed || depth.is_none()).then(|| {
                (
                    spawn_index,
                    entity,
                    shard,
                    team,
                    health.current == 0,
                    pose,
                    sprite_frame,
                    depth.filter(|_| has_landed),
                )
            })
        })
        .collect();
    finished_shards.sort_by_key(|&(spawn_index, ..)| spawn_index);
    for (_, entity, mut shard, team, is_shattered, mut pose, sprite_frame, landing_depth) in finished_shards {
        let mut carried_parts: Vec<_> = parts.iter_descendants(entity).collect();
        carried_parts.sort_by_key(|&part| spawn_indices.get(part).ok());
        let (landing_time, has_pixels) = (shard.landing_time.take(), !sprite_frame.frame.shape.is_empty());
        if let Some(depth) = landing_depth {
            let carried_kinds = carried_parts.iter().filter_map(|&part| Some((part, enemies.get(part).ok()?.0.kind)));
            let kinds = has_pixels.then_some((entity, shard.enemy_kind)).into_iter().chain(carried_kinds);
            let (event, position, player_index) = (ActionEvent::Land, pose.position, team.player_index());
            action_requests.write_batch(
                kinds
                    .filter(|&(_, kind)| !rules.enemies[kind].on_land.is_empty())
                    .map(|(entity, kind)| ActionRequest { entity, kind, event, position, player_index }),
            );
            if !is_shattered && shard.settles && can_settle {
                let correction = Vec2::Y * if landing_time.is_some() { 0.0 } else { depth };
                pose.0 = pose.slice_motion(0.0, landing_time.unwrap_or(1.0));
                pose.position += correction;
                pose.displacement += correction;
                shard.angular_velocity = 0.0;
                commands.insert_batch(carried_parts.into_iter().map(|part| (part, Settled)).collect::<Vec<_>>());
                commands.entity(entity).insert((Settled, Team::Hostile, Velocity::default()));
                presentation_events.write(PresentationEvent::PositionalEffect(EffectKind::ShotBlocked, pose.position));
                continue;
            }
        }
        for part in carried_parts {
            // An indestructible part dies too, so that it does not outlive a parent that dies here.
            if let Ok((enemy, mut health)) = enemies.get_mut(part)
                && std::mem::take(&mut health.current) > 0
                && !rules.enemies[enemy.kind].is_indestructible()
            {
                killed_writer.write(Killed::from_destruction(part, team));
            }
        }
        if is_shattered || rules.field.ground.is_some() {
            presentation_events
                .write(PresentationEvent::BodyShattered { frame: sprite_frame.frame.clone(), placement: pose.0 });
        }
        killed_writer.write(Killed::from_despawn(entity));
    }
}

/// Returns the distance by which a shard is below the height at which it lands, or `None` if `bodies` is empty.
/// One that `settles` lands with its lowest vertex, and any other with the centre of the first of `bodies`.
fn compute_depth<'a>(
    mut bodies: impl Iterator<Item = (&'a Pose, &'a SpriteFrame)>,
    settles: bool,
    field: &PlayfieldDefinition,
) -> Option<f32> {
    if !settles {
        let (pose, sprite_frame) = bodies.next()?;
        let offscreen_y = -sprite_frame.frame.size().length() * pose.scale.y / 2.0;
        return Some(field.ground.map_or(offscreen_y, |ground| *ground) - pose.position.y);
    }
    let min_ys = bodies.map(|(pose, sprite_frame)| {
        let transform = pose.to_affine();
        let vertex_ys = sprite_frame.frame.shape.edges().map(|edge| transform.transform_point2(edge.from.as_vec2()).y);
        vertex_ys.fold(pose.position.y, f32::min)
    });
    Some(field.vertical_limits().0 - min_ys.reduce(f32::min)?)
}
