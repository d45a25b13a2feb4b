//! [`Game`], the API for creating, ticking and inspecting a simulation.

use std::sync::Arc;

use bevy::{
    ecs::{
        change_detection::Tick as ChangeTick,
        message::MessageRegistry,
        query::ReadOnlyQueryData,
        schedule::{LogLevel, ScheduleBuildSettings, SingleThreadedExecutor},
    },
    prelude::*,
};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::{
    damage, firing, movement, scoring, spawning,
    state::{
        attachment::AttachedTo,
        checkpoint::Checkpoint,
        formation::Formations,
        intent::Intents,
        messages::{
            ActionRequest, AttachRequest, CarveRequest, EnemySpawnRequest, FireRequest, Killed, MarchLanded,
            ShardSevered, ShipLossRequest, ShotEnded, WaveSequenceFinished, WaveWon,
        },
        pack_feature::{PackFeature, UnusedSystems},
        part_offer::PartOffer,
        player::Players,
        presentation_event::PresentationEvent,
        progress::{GameOutcome, GameProgress, WaveState},
        setup::{GameRng, GameRules, GameSetup},
        ship_loss::{ShipLoss, ShipLosses},
        shot_counts::ShotCounts,
        tick::{ReactionSystems, Tick, TickSystems},
        volley_tracker::VolleyTracker,
        wave_stats::WaveStats,
    },
    waves,
};
use crate::{
    collision::{BroadPhasePairs, Hit, PolygonColliderPlugin, PolygonColliderSystems},
    geometry::MAX_BROAD_PHASE_PAIRS,
    pack::{Id, ItemDefinition, Pack, SECONDS_PER_TICK, WaveDefinition},
};

/// One game of a pack, in its own ECS world. The window, `playtest` and the tests all advance it with [`Game::tick`].
pub struct Game {
    world: World,
    // These are not resources, because taking one out of the world on each tick costs as much as several systems.
    schedule: Schedule,
    message_registry: MessageRegistry,
    last_message_update: ChangeTick,
}

/// The error that aborts a game when one tick has more broad-phase pairs than `MAX_BROAD_PHASE_PAIRS`.
#[derive(Debug, Clone, thiserror::Error)]
#[error(
    "the wave \"{wave_name}\" (waves/{wave_file_stem}.ron) was stopped after {elapsed_seconds:.2} s: it exceeded the limit of {MAX_BROAD_PHASE_PAIRS} \
     overlapping bounding-box pairs in one tick"
)]
pub struct CollisionLimitError {
    wave_name: String,
    wave_file_stem: String,
    elapsed_seconds: f32,
}

fn simulation_plugin(app: &mut App) {
    let mut schedule = Schedule::new(Tick);
    // These systems are so small that dispatching them to other threads costs far more than running them.
    schedule.set_executor(SingleThreadedExecutor::new());
    // An ambiguous system order could make two games with the same seed diverge.
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    schedule.configure_sets(
        (
            TickSystems::ReadIntents,
            TickSystems::BeginWave,
            TickSystems::Spawn,
            TickSystems::Move,
            TickSystems::Fire,
            TickSystems::ComputeTrajectories,
            TickSystems::Collide,
            TickSystems::Damage,
            TickSystems::Score,
            TickSystems::RunActions,
            TickSystems::Despawn,
            TickSystems::AdvanceWave,
            TickSystems::AwardBonuses,
        )
            .chain(),
    );
    schedule.configure_sets(ReactionSystems.run_if(has_messages_to_react_to));
    schedule.configure_sets(UnusedSystems.run_if(|| false));
    for feature in PackFeature::collect_unused(app.world().resource::<GameRules>()) {
        schedule.configure_sets(feature.in_set(UnusedSystems));
    }
    schedule.configure_sets(PolygonColliderSystems.in_set(TickSystems::Collide));

    app.add_schedule(schedule)
        .add_message::<PresentationEvent>()
        .add_message::<FireRequest>()
        .add_message::<EnemySpawnRequest>()
        .add_message::<ActionRequest>()
        .add_message::<AttachRequest>()
        .add_message::<ShipLossRequest>()
        .add_message::<CarveRequest>()
        .add_message::<ShardSevered>()
        .add_message::<Killed>()
        .add_message::<MarchLanded>()
        .add_message::<ShotEnded>()
        .add_message::<WaveWon>()
        .add_message::<WaveSequenceFinished>()
        .init_resource::<Intents>()
        .init_resource::<WaveStats>()
        .init_resource::<Formations>()
        .init_resource::<ShipLosses>()
        .init_resource::<PartOffer>()
        .init_resource::<VolleyTracker>()
        .init_resource::<ShotCounts>()
        .add_plugins((
            spawning::plugin,
            movement::plugin,
            firing::plugin,
            PolygonColliderPlugin::new(Tick).detection_only(),
            damage::plugin,
            scoring::plugin,
            waves::plugin,
        ));
}

fn has_messages_to_react_to(
    mut hits: MessageReader<Hit>,
    mut killed: MessageReader<Killed>,
    mut ended_shots: MessageReader<ShotEnded>,
    mut spawn_requests: MessageReader<EnemySpawnRequest>,
    mut action_requests: MessageReader<ActionRequest>,
) -> bool {
    action_requests.read().count()
        + hits.read().count()
        + killed.read().count()
        + ended_shots.read().count()
        + spawn_requests.read().count()
        > 0
}

impl Game {
    /// Creates a game that has not run its first tick.
    pub fn new(pack: Arc<Pack>, setup: GameSetup) -> Self {
        let mut app = App::empty();
        let rng = GameRng(Pcg32::seed_from_u64(setup.seed));
        let rules = GameRules { pack, setup };
        app.insert_resource(GameProgress::new(&rules))
            .insert_resource(Players::new(&rules))
            .insert_resource(rules.setup.checkpoint.clone().unwrap_or_default())
            .insert_resource(rng)
            .insert_resource(rules)
            .add_plugins(simulation_plugin);
        let mut world = std::mem::take(app.world_mut());
        let schedule = world.resource_mut::<Schedules>().remove(Tick).expect("`simulation_plugin` adds it");
        let message_registry = world.remove_resource().expect("`add_message` adds it");
        Self { world, schedule, message_registry, last_message_update: default() }
    }

    /// Advances the game by 1/60 second, running [`TickSystems`] in order. An aborted game does not advance.
    pub fn tick(&mut self, intents: Intents) {
        self.world.resource_mut::<ShipLosses>().clear();
        if self.progress().outcome() == Some(GameOutcome::Aborted) {
            self.world.resource_mut::<Messages<PresentationEvent>>().clear();
            return;
        }
        *self.world.resource_mut() = intents;
        self.message_registry.run_updates(&mut self.world, self.last_message_update);
        self.last_message_update = self.world.increment_change_tick();
        self.schedule.run(&mut self.world);
        // Bevy accumulates component removal messages until this is called.
        self.world.clear_trackers();
    }

    /// Returns the error that caused [`GameOutcome::Aborted`], or `None` if the game was not aborted.
    pub fn limit_error(&self) -> Option<CollisionLimitError> {
        let (pack, progress) = (self.pack(), self.progress());
        (progress.outcome() == Some(GameOutcome::Aborted)).then(|| CollisionLimitError {
            wave_name: self.wave().name.to_string(),
            wave_file_stem: pack.get_stage_wave_name(progress.stage_index).into(),
            elapsed_seconds: progress.wave_age_ticks as f32 * SECONDS_PER_TICK,
        })
    }

    /// Returns the pack being played.
    pub fn pack(&self) -> &Arc<Pack> {
        &self.world.resource::<GameRules>().pack
    }

    /// Returns the setup that the game was created with.
    pub fn setup(&self) -> &GameSetup {
        &self.world.resource::<GameRules>().setup
    }

    /// Returns the current round, wave state and timers.
    pub fn progress(&self) -> &GameProgress {
        self.world.resource()
    }

    /// Returns the definition of the current wave.
    pub fn wave(&self) -> &WaveDefinition {
        self.pack().get_stage_wave(self.progress().stage_index)
    }

    /// Returns the state of the current wave's groups.
    pub fn formations(&self) -> &Formations {
        self.world.resource()
    }

    /// Returns the players of this game.
    pub fn players(&self) -> &Players {
        self.world.resource()
    }

    /// Returns the part offer, which is empty unless the players are selecting parts.
    pub fn part_offer(&self) -> &PartOffer {
        self.world.resource()
    }

    /// Returns the state that the game would resume from if it were quit now. For a new game, its `players` is empty
    /// before the first tick.
    pub fn checkpoint(&self) -> Checkpoint {
        let (start, progress) = (self.world.resource::<Checkpoint>(), self.progress());
        // `start` is still the previous wave's for one tick after the round advances.
        let is_offer_over = progress.round != start.round;
        let is_cleared =
            is_offer_over || !matches!(progress.wave_state, WaveState::Fighting | WaveState::DeathAnimation);
        let mut checkpoint = Checkpoint {
            is_wave_cleared: is_cleared,
            tick: if is_cleared { progress.tick } else { start.tick },
            ..start.clone()
        };
        for (index, (saved_player, player)) in checkpoint.players.iter_mut().zip(self.players().iter()).enumerate() {
            let mut current_player = player.to_checkpoint(self.pack());
            let is_selection_confirmed =
                self.part_offer().selections.get(index).is_some_and(|selection| selection.is_confirmed);
            current_player.has_chosen_part = saved_player.has_chosen_part || is_offer_over || is_selection_confirmed;
            *saved_player = if is_cleared { current_player } else { current_player.rewind_to(saved_player) };
        }
        checkpoint
    }

    /// Returns the wave statistics as of the end of the last tick.
    pub fn wave_stats(&self) -> &WaveStats {
        self.world.resource()
    }

    /// Returns the zero-based phase index of the wave's boss, or `None` if no boss is present or it has no phases.
    pub fn boss_phase_index(&self) -> Option<usize> {
        self.wave_stats().boss_phase_index
    }

    /// Returns the name of the wave's group at `index`, or its one-based number if it is unnamed, as in "group 3".
    pub fn format_group_name(&self, index: usize) -> String {
        match self.wave().groups[index].name {
            Some(name) => self.pack().groups.get_name(name).into(),
            None => format!("group {}", index + 1),
        }
    }

    /// Counts the shots of both sides, including those that ended in the last tick.
    pub fn count_shots_in_flight(&self) -> usize {
        self.world.resource::<ShotCounts>().team_stats.iter().map(|team| team.count).sum()
    }

    /// Iterates over the presentation events of the last tick.
    pub fn presentation_events(&self) -> impl Iterator<Item = &PresentationEvent> {
        self.world.resource::<Messages<PresentationEvent>>().iter_current_update_messages()
    }

    /// Returns the ship losses of the last tick.
    pub fn ship_losses(&self) -> &[ShipLoss] {
        self.world.resource::<ShipLosses>()
    }

    /// Calls `visit` for every entity that matches `D`, in unspecified order.
    pub fn for_each_entity<'w, D: ReadOnlyQueryData>(&'w self, mut visit: impl FnMut(D::Item<'w, '_>)) {
        if let Some(mut query) = self.world.try_query::<D>() {
            query.iter(&self.world).for_each(&mut visit);
        }
    }

    /// Returns the ancestor of `entity` that is attached to nothing, which may be `entity` itself.
    pub fn find_root(&self, entity: Entity) -> Entity {
        self.world.get::<AttachedTo>(entity).map_or(entity, |parent| self.find_root(parent.0))
    }

    /// Returns the ECS world, for the bot and for inspection tools.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Returns the ECS world mutably, for test setup.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Returns the schedule that [`Self::tick`] runs, for tests.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        &mut self.schedule
    }

    /// Enables or disables the recording of [`BroadPhasePairs`], which does not affect the simulation.
    pub fn set_tested_pair_recording(&mut self, is_enabled: bool) {
        if is_enabled {
            self.world.init_resource::<BroadPhasePairs>();
        } else {
            self.world.remove_resource::<BroadPhasePairs>();
        }
    }

    /// Sets [`GameSetup::is_invulnerable`] for subsequent ticks.
    pub fn set_invulnerable(&mut self, is_invulnerable: bool) {
        self.world.resource_mut::<GameRules>().setup.is_invulnerable = is_invulnerable;
    }

    /// Applies `item` to every player as if they had collected it.
    pub fn grant_item(&mut self, item: Id<ItemDefinition>) {
        let pack = self.pack().clone();
        for player in self.world.resource_mut::<Players>().iter_mut() {
            player.apply_item(item, &pack);
        }
    }
}
