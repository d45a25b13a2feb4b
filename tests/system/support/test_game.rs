use std::sync::Arc;

use bevy::prelude::*;
use polygon_invaders::{
    collision::Pose,
    game::{
        EffectKind, Enemy, Game, GameSetup, Health, Intent, Player, PresentationEvent, Shot, SteerDirection, Team,
        TriggerState, create_shot_bundle,
    },
    pack::Pack,
};

use super::{TestDirectory, WAVE_CLEAR_BLOCKER_GROUP};

pub const IDLE_INTENT: Intent = Intent {
    steer: SteerDirection::Neutral,
    trigger: TriggerState::Released,
    is_cutter_pressed: false,
    offer_action: None,
};
pub const CUTTER_INTENT: Intent = Intent { is_cutter_pressed: true, ..IDLE_INTENT };
pub const FIRE_INTENT: Intent = Intent { trigger: TriggerState::Pressed, ..IDLE_INTENT };
pub const MOVE_LEFT_INTENT: Intent = Intent { steer: SteerDirection::Left, ..IDLE_INTENT };
pub const MOVE_RIGHT_INTENT: Intent = Intent { steer: SteerDirection::Right, ..IDLE_INTENT };

/// A [`Game`] that has run its first tick, with helpers to set up and inspect its state.
#[derive(Deref, DerefMut)]
pub struct TestGame(pub Game);

impl TestGame {
    pub fn new(pack: Arc<Pack>) -> Self {
        Self::with_setup(pack, GameSetup::default())
    }

    /// Creates a game of the minimal pack, in format 3, whose wave has `groups_ron` and is never cleared.
    pub fn from_ron(definitions: &str, groups_ron: &str) -> Self {
        let directory =
            TestDirectory::with_minimal_pack(definitions, &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {groups_ron}"));
        Self::new(directory.replace_in_file("pack.ron", "format: 1", "format: 3").load_pack())
    }

    pub fn with_invulnerable_ship(pack: Arc<Pack>) -> Self {
        Self::with_setup(pack, GameSetup { is_invulnerable: true, ..default() })
    }

    pub fn with_setup(pack: Arc<Pack>, setup: GameSetup) -> Self {
        let mut test_game = Self(Game::new(pack, setup));
        test_game.run_idle_ticks(1);
        test_game
    }

    pub fn run_ticks(&mut self, tick_count: u32, intent: Intent) {
        (0..tick_count).for_each(|_| self.tick(intent.into()));
    }

    pub fn run_idle_ticks(&mut self, tick_count: u32) {
        self.run_ticks(tick_count, IDLE_INTENT);
    }

    /// Runs ticks with `intent` until `condition` holds, and returns the number of ticks run.
    #[track_caller]
    pub fn run_until(&mut self, intent: Intent, condition: impl Fn(&Self) -> bool) -> u32 {
        let elapsed_ticks = (1..30_000).find(|_| {
            self.run_ticks(1, intent);
            condition(self)
        });
        elapsed_ticks.expect("condition not met within 30,000 ticks")
    }

    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) -> u32 {
        self.run_until(IDLE_INTENT, condition)
    }

    pub fn has_emitted_effect(&self, effect_kind: EffectKind) -> bool {
        self.presentation_events().any(|event| matches!(event, PresentationEvent::GlobalEffect(actual_kind) | PresentationEvent::PositionalEffect(actual_kind, _) if *actual_kind == effect_kind))
    }

    pub fn first_player(&self) -> &Player {
        &self.players()[0]
    }

    pub fn ship_position(&self) -> Vec2 {
        self.get_position(self.first_player().ship.expect("the first player has no ship"))
    }

    pub fn get_position(&self, entity: Entity) -> Vec2 {
        self.world().get::<Pose>(entity).expect("`entity` is despawned or has no `Pose`").position
    }

    pub fn get_rotation_degrees(&self, entity: Entity) -> f32 {
        self.world().get::<Pose>(entity).unwrap().rotation.as_degrees()
    }

    pub fn has_entity(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    /// Returns the enemies named in `enemy_names`, sorted by y and then by x.
    pub fn find_enemies(&self, enemy_names: &[&str]) -> Vec<Entity> {
        let mut entities = Vec::new();
        self.for_each_entity::<(Entity, &Enemy)>(|(entity, enemy)| {
            entities.extend(enemy_names.contains(&self.pack().enemies.get_name(enemy.kind)).then_some(entity));
        });
        entities.sort_by(|&a, &b| {
            self.get_position(a).yx().to_array().partial_cmp(&self.get_position(b).yx().to_array()).unwrap()
        });
        entities
    }

    pub fn find_first_enemy(&self, enemy_name: &str) -> Entity {
        self.find_enemies(&[enemy_name])[0]
    }

    pub fn get_enemy_component(&self, entity: Entity) -> &Enemy {
        self.world().get(entity).expect("`entity` is despawned or has no `Enemy`")
    }

    pub fn get_health(&self, entity: Entity) -> u32 {
        self.world().get::<Health>(entity).expect("`entity` is despawned or has no `Health`").current
    }

    /// Returns the position and velocity of each shot named `shot_name`, youngest first.
    pub fn collect_shot_states(&self, shot_name: &str) -> Vec<(Vec2, Vec2)> {
        let mut shots_by_age = Vec::new();
        self.for_each_entity::<(&Shot, &Pose)>(|(shot, pose)| {
            shots_by_age.extend(
                (self.pack().shots.get_name(shot.kind) == shot_name)
                    .then_some((shot.age_ticks, (pose.position, shot.velocity))),
            );
        });
        shots_by_age.sort_by_key(|&(age, _)| age);
        shots_by_age.into_iter().map(|(_, shot)| shot).collect()
    }

    pub fn spawn_test_shot(&mut self, shot_name: &str, team: Team, position: Vec2, velocity: Vec2) -> Entity {
        let shot =
            create_shot_bundle(self.pack(), self.pack().shots.find_id(shot_name).unwrap(), team, position, velocity);
        self.world_mut().spawn(shot).id()
    }

    /// Spawns a shot of the ship's gun at the centre of each of `enemies`, and runs one tick.
    pub fn inject_hits_on_enemies(&mut self, enemies: &[Entity]) {
        let pack = self.pack().clone();
        for &enemy in enemies {
            self.spawn_test_shot(
                pack.shots.get_name(pack.guns[pack.ship.gun].shot.unwrap()),
                Team::Player(0),
                self.get_position(enemy),
                Vec2::X,
            );
        }
        self.run_idle_ticks(1);
    }

    /// Spawns a hostile shot on the ship of `player_index`, and runs one tick.
    pub fn inject_hit_on_ship(&mut self, player_index: usize) {
        let (pack, position) = (self.pack().clone(), self.get_position(self.players()[player_index].ship.unwrap()));
        self.spawn_test_shot(
            pack.shots.get_name(pack.guns[pack.ship.gun].shot.unwrap()),
            Team::Hostile,
            position,
            Vec2::NEG_Y,
        );
        self.run_idle_ticks(1);
    }
}
