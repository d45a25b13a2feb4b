//! Runs the actions of enemies and shots when their events occur.

use bevy::{ecs::system::SystemParam, platform::collections::HashSet, prelude::*};

use super::{
    volley::{Shooter, VolleyKind},
    weapon_params::WeaponParams,
};
use crate::{
    collision::{Pose, SpawnIndex, Trajectory},
    game::state::{
        enemy::Enemy,
        gun::GunState,
        messages::{ActionRequest, AttachRequest, Killed, ShipLossRequest, ShotEnded},
        player::Players,
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::GameRules,
        ship_loss::{ShipLossCause, ShotSource},
        shot::Shot,
        sprite_frame::SpriteFrame,
        team::Team,
    },
    geometry::Placement,
    pack::{Action, ActionEvent, HorizontalFlip, Spanned},
};

/// The tolerance, in pixels, for a shot to count as at the ground.
const GROUND_EPSILON: f32 = 0.01;

/// System parameters for running actions.
#[derive(SystemParam)]
pub(super) struct ActionRunner<'w, 's> {
    weapon_params: WeaponParams<'w, 's>,
    rules: Res<'w, GameRules>,
    progress: ResMut<'w, GameProgress>,
    players: ResMut<'w, Players>,
    attach_requests: MessageWriter<'w, AttachRequest>,
    ship_loss_requests: MessageWriter<'w, ShipLossRequest>,
}

/// One occurrence of an event.
struct ActionContext<'a> {
    shooter: Shooter<'a>,
    position: Vec2,
    /// The player who caused the event, if any.
    player_index: Option<usize>,
    /// The cause that a `LoseShip` records.
    loss_cause: ShipLossCause,
}

impl ActionRunner<'_, '_> {
    /// Guns fire even when no ship is alive. Otherwise an enemy that splits on death would spawn nothing when a
    /// destroyed ship's last shot kills it.
    fn run_actions(&mut self, actions: &[Spanned<Action>], context: &ActionContext) {
        let player_indices = context.player_index.map_or(0..self.players.len(), |index| index..index + 1);
        for action in actions {
            match **action {
                Action::Fire(gun) if self.progress.is_fighting() => {
                    self.weapon_params.fire_volley(&GunState::new(gun), context.shooter);
                }
                Action::Attach(_) => {
                    let parts = context
                        .shooter
                        .enemy_kind
                        .into_iter()
                        .flat_map(|kind| self.rules.enemies[kind].iter_possible_parts());
                    let part_index = parts.map(|(_, span)| span).position(|span| span == action.span);
                    let (parent, position) = (context.shooter.entity, context.position);
                    self.attach_requests.write_batch(part_index.map(|part_index| AttachRequest {
                        parent,
                        part_index,
                        position,
                    }));
                }
                Action::Give(part) => {
                    for player in &mut self.players[player_indices.clone()] {
                        if player.loadout.can_add_part(part, &self.rules) {
                            player.loadout.add_part(part, &self.rules);
                            self.weapon_params
                                .emit_presentation_event(PresentationEvent::GlobalEffect(EffectKind::PartAttached));
                        }
                    }
                }
                Action::Signal(name) => _ = self.progress.signals.insert(name.index()),
                Action::LoseShip => {
                    let create_request = |player_index| ShipLossRequest { player_index, cause: context.loss_cause };
                    self.ship_loss_requests.write_batch(player_indices.clone().map(create_request));
                }
                // `finish_shards` has already applied `Settle`, because it replaces the shard's destruction.
                Action::Fire(_) | Action::Settle => {}
            }
        }
    }
}

/// Runs each event of an enemy at most once per tick.
pub(super) fn run_enemy_actions(
    mut requests: MessageReader<ActionRequest>,
    mut killed: MessageReader<Killed>,
    mut runner: ActionRunner,
    enemies: Query<&Enemy>,
    bodies: Query<(&Team, &Pose, &SpriteFrame)>,
) {
    let rules = Res::clone(&runner.rules);
    let deaths = killed.read().filter(|death| death.is_destroyed).filter_map(|death| {
        let (entity, event, player_index) = (death.entity, ActionEvent::Death, death.killer_player_index);
        let kind = Some(enemies.get(entity).ok()?.kind).filter(|&kind| !rules.enemies[kind].on_death.is_empty())?;
        Some(ActionRequest { entity, kind, event, position: bodies.get(entity).ok()?.1.position, player_index })
    });
    let mut visited = HashSet::new();
    for ActionRequest { entity, kind, event, position, player_index } in requests.read().copied().chain(deaths) {
        let Ok((&team, pose, sprite_frame)) = bodies.get(entity) else { continue };
        if !visited.insert((entity, event as u8)) {
            continue;
        }
        let shooter = match event {
            ActionEvent::Hit | ActionEvent::ShipLost => {
                Shooter::new(entity, team, enemies.get(entity).ok(), pose, sprite_frame)
            }
            ActionEvent::Land | ActionEvent::Death => {
                Shooter::from_destroyed_entity(entity, team, Some(kind), pose.0, Vec2::NEG_Y)
            }
        };
        let volley_kind = if event == ActionEvent::Death { VolleyKind::Death } else { shooter.volley_kind };
        let context = ActionContext {
            shooter: Shooter { volley_kind, ..shooter },
            position,
            player_index,
            loss_cause: ShipLossCause::Action(kind),
        };
        runner.run_actions(rules.enemies[kind].get_actions(event), &context);
    }
}

pub(super) fn run_shot_actions(
    mut shot_ended: PopulatedMessageReader<ShotEnded>,
    mut runner: ActionRunner,
    shots: Query<(Entity, &SpawnIndex, &Shot, &Pose, &Trajectory, Option<&ShotSource>)>,
) {
    let rules = Res::clone(&runner.rules);
    let ended_shots = shots.iter_many(shot_ended.read().map(|shot_ended| shot_ended.entity));
    let mut shots_with_actions: Vec<_> = ended_shots
        .filter(|(_, _, shot, ..)| {
            runner.progress.is_fighting() && rules.shots[shot.kind].iter_actions().next().is_some()
        })
        .collect();
    shots_with_actions.sort_by_key(|&(_, &spawn_index, ..)| spawn_index);
    for (entity, _, shot, pose, trajectory, source) in shots_with_actions {
        let (definition, end_time) = (&rules.shots[shot.kind], shot.end_tick_fraction.unwrap_or(1.0));
        let end_placement = trajectory.interpolate(end_time).unwrap_or(pose.interpolate(end_time));
        // A shot that curves opposite to its definition's `curve` was flipped, so its volley is flipped too.
        let flip = HorizontalFlip(shot.angular_velocity * *definition.curve < 0.0);
        let placement = Placement { scale: flip.flip_vector(Vec2::ONE), ..end_placement };
        let enemy_kind = source.and_then(|source| source.enemy);
        let context = ActionContext {
            shooter: Shooter {
                body: shot.shooter,
                ..Shooter::from_destroyed_entity(entity, shot.team, enemy_kind, placement, Vec2::Y)
            },
            position: placement.position,
            player_index: shot.team.player_index(),
            loss_cause: source.map_or(ShipLossCause::UnattributedShot, |&source| ShipLossCause::Gun(source)),
        };
        if shot.get_reached_end().is_some() && placement.position.y <= rules.field.vertical_limits().0 + GROUND_EPSILON
        {
            runner.run_actions(&definition.on_land, &context);
        }
        if !shot.has_left_field() {
            runner.run_actions(&definition.on_end, &context);
        }
    }
}
