//! Updates one gun: its cooldown, warning, bursts and volleys.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::volley::{Shooter, VolleyKind};
use crate::{
    game::state::{
        attachment::{AttachedTo, LocalPose},
        beam::Beam,
        gun::GunState,
        messages::EnemySpawnRequest,
        presentation_event::{EffectKind, PresentationEvent},
        setup::GameRules,
        ship_loss::ShotSource,
        shot::{Shot, create_shot_bundle},
        shot_counts::ShotCounts,
        team::Team,
        volley_tracker::{VolleyId, VolleyTracker},
        wave_stats::{EnemyConditionContext, WaveStats},
    },
    pack::{
        AimMode, BeamDefinition, GunPayload, HorizontalFlip, Id, MAX_LIVE_BEAMS, MAX_LIVE_SHOTS, MAX_SPAWNED_ENEMIES,
        ShotDefinition, TICKS_PER_SECOND, TableInputs, seconds_to_ticks,
    },
};

/// System parameters for updating and firing guns.
#[derive(SystemParam)]
pub(super) struct WeaponParams<'w, 's> {
    commands: Commands<'w, 's>,
    rules: Res<'w, GameRules>,
    wave_stats: Res<'w, WaveStats>,
    shot_counts: ResMut<'w, ShotCounts>,
    volleys: ResMut<'w, VolleyTracker>,
    spawn_requests: MessageWriter<'w, EnemySpawnRequest>,
    presentation_events: MessageWriter<'w, PresentationEvent>,
}

impl WeaponParams<'_, '_> {
    /// Restarts the warning of a burst that was interrupted, such as while the ship was dead. Returns the warning
    /// duration in ticks, or 0. Call this first on each tick that updates an enemy's gun.
    pub fn resume_interrupted_burst(&mut self, state: &mut GunState, tick: u64) -> u32 {
        let was_interrupted = state.remaining_volleys > 0 && tick != state.next_update_tick;
        state.next_update_tick = tick + 1;
        if was_interrupted { self.start_warning(state, Team::Hostile) } else { 0 }
    }

    /// Advances the cooldown by one tick, and returns whether a burst may begin.
    pub fn tick_cooldown(
        &self,
        state: &mut GunState,
        team: Team,
        enemy_context: Option<EnemyConditionContext>,
    ) -> bool {
        let gun = &self.rules.guns[state.gun];
        let is_enabled = self.wave_stats.evaluate_condition(&gun.when, enemy_context);
        if !is_enabled && gun.beam.is_some() {
            (state.live_counter, state.remaining_volleys) = (None, 0);
        }
        if state.remaining_volleys > 0 || !is_enabled {
            return false;
        }
        let rate_multiplier = self.get_fire_rate_multiplier(state, team);
        state.cooldown_ticks -= rate_multiplier;
        state.cooldown_ticks <= 0.0
            && gun
                .limit
                .is_none_or(|limit| state.live_counter.as_ref().is_none_or(|counter| counter.count() < *limit as usize))
            && self.shot_counts.team_stats[team.team_index()].min_age_ticks
                >= seconds_to_ticks(*gun.clearance.evaluate(&self.wave_stats) / rate_multiplier)
    }

    /// Starts a burst, and returns the number of warning ticks before its first volley.
    pub fn begin_burst(&mut self, state: &mut GunState, team: Team) -> u32 {
        let gun = &self.rules.guns[state.gun];
        state.next_volley_ticks = 0;
        let table_inputs = self.wave_stats.with_salt(state.random_salt);
        state.remaining_volleys = *gun.burst.evaluate(&table_inputs);
        state.cooldown_ticks = seconds_to_ticks(*gun.every.evaluate(&table_inputs)) as f32;
        // Extend the cooldown by the beam's lifetime, since a burst lasts until its last beam ends.
        if let Some(beam) = &gun.beam {
            state.cooldown_ticks +=
                Beam::compute_lifetime_ticks(beam, team) as f32 * self.get_fire_rate_multiplier(state, team);
        }
        self.start_warning(state, team)
    }

    fn get_fire_rate_multiplier(&self, state: &GunState, team: Team) -> f32 {
        if team == Team::Hostile && !state.is_steady { self.wave_stats.attack_rate } else { state.fire_rate_factor }
    }

    pub fn emit_presentation_event(&mut self, event: PresentationEvent) {
        self.presentation_events.write(event);
    }

    fn start_warning(&mut self, state: &mut GunState, team: Team) -> u32 {
        let gun = &self.rules.guns[state.gun];
        let warning_duration = seconds_to_ticks(if team.is_player() || state.is_steady {
            gun.warning.map_or(0.0, |warning_duration| *warning_duration)
        } else {
            gun.enemy_warning_seconds()
        });
        if warning_duration == 0 {
            return 0;
        }
        self.emit_presentation_event(PresentationEvent::GlobalEffect(EffectKind::AttackWarning));
        state.next_volley_ticks = state.next_volley_ticks.max(warning_duration);
        state.next_volley_ticks
    }

    /// Advances the burst by one tick, and fires from each of `shooters` if a volley is due.
    pub fn tick_burst<'a>(&mut self, state: &mut GunState, shooters: impl IntoIterator<Item = Shooter<'a>>) {
        if state.remaining_volleys == 0 {
            return;
        }
        if state.next_volley_ticks == 0 {
            let gun = &self.rules.guns[state.gun];
            if gun.limit.is_some() || gun.beam.is_some() {
                state.live_counter.get_or_insert_default();
            }
            for shooter in shooters {
                self.fire_volley(state, shooter);
            }
            let gun = &self.rules.guns[state.gun];
            state.remaining_volleys -= 1;
            state.next_volley_ticks = seconds_to_ticks(*gun.burst_gap);
            state.spiral_angle_degrees = (state.spiral_angle_degrees + *gun.turn) % 360.0;
        }
        state.next_volley_ticks -= 1;
    }

    /// Fires one volley, unless it would exceed the limit on live shots, beams or spawned enemies.
    pub fn fire_volley(&mut self, state: &GunState, shooter: Shooter) {
        let pack = self.rules.pack.clone();
        let gun = &pack.guns[state.gun];
        let volley_inputs = self.wave_stats.with_position_salt(shooter.placement.position);
        let count = *gun.count.evaluate(&volley_inputs) * *shooter.get_cutter_modifiers().beams;
        if !self.try_reserve_capacity(gun.payload(), shooter.team, count as usize) {
            return;
        }
        let is_tracked = gun.shot.is_some() && matches!(shooter.volley_kind, VolleyKind::AccuracyTracked);
        let volley_id = is_tracked.then(|| self.volleys.register_volley(count));
        for shot_index in 0..count {
            let table_inputs = volley_inputs.with_salt(shot_index.into());
            let centre_offset = shot_index as f32 - (count - 1) as f32 / 2.0;
            let ray = shooter.compute_shot_ray(gun, state, centre_offset, &self.wave_stats, &table_inputs);
            match gun.payload() {
                GunPayload::Shot(shot) => self.fire_shot(shot, ray, volley_id, state, &shooter, &table_inputs),
                GunPayload::Beam(beam) => self.fire_beam(beam, ray, gun.aim, state, &shooter),
                GunPayload::Spawn(spawn) => {
                    self.spawn_requests.write(EnemySpawnRequest {
                        kind: spawn.enemy.evaluate(&table_inputs),
                        gun: state.gun,
                        is_from_death: matches!(shooter.volley_kind, VolleyKind::Death),
                        shooter: shooter.entity,
                        position: ray.0,
                        heading: ray.1,
                        flip: HorizontalFlip(shooter.flip_sign() < 0.0),
                        gun_counter: state.live_counter.clone(),
                    });
                }
            }
        }
        // A beam needs no default firing sound, because it plays one on activation. Scenery is silent.
        if gun.beam.is_none() && !state.is_steady || gun.sound.is_some() {
            self.presentation_events.write(PresentationEvent::GunFired {
                team: shooter.team,
                sound: gun.sound,
                volume: *gun.volume,
            });
        }
    }

    /// Adds `count` instances of `payload` to the live count if they fit its limit. Returns whether they fit.
    fn try_reserve_capacity(&mut self, payload: GunPayload, team: Team, count: usize) -> bool {
        let shot_counts = &mut *self.shot_counts;
        let (live_count, added_count, limit) = match payload {
            GunPayload::Shot(_) => (&mut shot_counts.team_stats[team.team_index()].count, count, MAX_LIVE_SHOTS),
            GunPayload::Beam(_) => (&mut shot_counts.team_beams[team.team_index()].count(), count, MAX_LIVE_BEAMS),
            GunPayload::Spawn(spawn) => (
                &mut shot_counts.spawned_enemy_count,
                count * self.rules.count_max_entities(&spawn.enemy),
                MAX_SPAWNED_ENEMIES,
            ),
        };
        let has_capacity = *live_count + added_count <= limit;
        if has_capacity {
            *live_count += added_count;
        }
        has_capacity
    }

    fn fire_shot(
        &mut self,
        kind: Id<ShotDefinition>,
        (muzzle, heading): (Vec2, Vec2),
        volley_id: Option<VolleyId>,
        state: &GunState,
        shooter: &Shooter,
        table_inputs: &TableInputs,
    ) {
        let definition = &self.rules.shots[kind];
        let speed = *definition.speed.evaluate(table_inputs) / TICKS_PER_SECOND as f32;
        // A shot starts with its tail at the muzzle. From a destroyed shooter it starts centred on the muzzle, so that
        // it cannot start beyond an obstacle.
        let tail_y = shooter
            .frame
            .map_or(0.0, |_| self.rules.sprites[definition.sprite].get_frame(0).compute_solid_rect().min.y);
        let position = muzzle - heading * tail_y;
        let (shot, other_components) = create_shot_bundle(&self.rules, kind, shooter.team, position, heading * speed);
        let angular_velocity = shot.angular_velocity * shooter.flip_sign();
        let shot_source = ShotSource { enemy: shooter.enemy_kind, gun: state.gun };
        self.commands.spawn((
            Shot { shooter: shooter.body, volley_id, gun_token: state.create_token(), angular_velocity, ..shot },
            other_components,
            shot_source,
        ));
        self.shot_counts.team_stats[shooter.team.team_index()].min_age_ticks = 0;
    }

    fn fire_beam(
        &mut self,
        definition: &BeamDefinition,
        (muzzle, heading): (Vec2, Vec2),
        aim: AimMode,
        state: &GunState,
        shooter: &Shooter,
    ) {
        let mut beam = Beam::new(definition, shooter.team, heading, shooter.flip_sign());
        if aim == AimMode::Forward {
            (beam.heading, beam.rotates_with_shooter) = (shooter.placement.rotation.inverse() * heading, true);
        }
        if let VolleyKind::Cutter(modifiers) = shooter.volley_kind {
            beam = beam.with_cutter_modifiers(modifiers);
        }
        let shot_source = ShotSource { enemy: shooter.enemy_kind, gun: state.gun };
        beam.gun_token = state.create_token();
        beam.team_token = self.shot_counts.team_beams[shooter.team.team_index()].create_token();
        let local_pose = LocalPose::at(shooter.placement.to_affine().inverse().transform_point2(muzzle));
        self.commands.spawn((beam.into_bundle(definition), shot_source, AttachedTo(shooter.entity), local_pose));
    }
}
