//! The plugin, its system sets and its settings.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use super::{
    broad_phase::BroadPhase,
    collider::{PolygonCollider, Pose, SpawnIndex, SpawnIndexCounter},
    contacts::{ContactEnded, ContactStarted, track_contacts},
    detection::{Hit, PairLimitExceeded, PixelSize, detect_hits},
    layers::CollisionLayers,
    sprite::{self, SpriteCollider, SpriteShapeCache},
    teleport::{self, PendingTeleports},
    trajectory::Trajectory,
    transform::{follow_transforms, initialize_poses},
};

/// Finds the overlaps between colliders once per run of a schedule, and writes a [`Hit`] for each.
pub struct PolygonColliderPlugin {
    schedule: InternedScheduleLabel,
    pixels_per_unit: f32,
    is_detection_only: bool,
}

/// The plugin's systems. Order movement before this set, and readers of [`Hit`] after it.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PolygonColliderSystems;

impl Default for PolygonColliderPlugin {
    /// Runs in [`FixedPostUpdate`].
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl PolygonColliderPlugin {
    /// Runs in `schedule`. Each run is one tick.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), pixels_per_unit: 1.0, is_detection_only: false }
    }

    /// For a game whose world unit is not a pixel. It scales the tolerance of rotating sweeps, and nothing else.
    ///
    /// # Panics
    /// Unless `pixels_per_unit` is finite and positive.
    pub fn with_pixels_per_unit(self, pixels_per_unit: f32) -> Self {
        assert!(pixels_per_unit.is_finite() && pixels_per_unit > 0.0, "`pixels_per_unit` is {pixels_per_unit}");
        Self { pixels_per_unit, ..self }
    }

    /// For a game that writes each [`Pose`] itself. It leaves out the systems for [`Transform`], [`SpriteCollider`],
    /// [`ContactStarted`] and [`ContactEnded`].
    pub fn detection_only(self) -> Self {
        Self { is_detection_only: true, ..self }
    }
}

impl Plugin for PolygonColliderPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<Hit>().add_message::<PairLimitExceeded>();
        app.init_resource::<SpawnIndexCounter>().init_resource::<BroadPhase>();
        app.insert_resource(PixelSize(self.pixels_per_unit.recip()));
        if app.world().contains_resource::<AppTypeRegistry>() {
            app.register_type::<(PolygonCollider, SpriteCollider, Pose, CollisionLayers, SpawnIndex, Trajectory)>();
        }
        if self.is_detection_only {
            app.add_systems(self.schedule, detect_hits.in_set(PolygonColliderSystems));
            return;
        }
        app.add_message::<ContactStarted>().add_message::<ContactEnded>().init_resource::<SpriteShapeCache>();
        app.init_resource::<PendingTeleports>().add_observer(teleport::teleport_on_enable);
        // `Last` runs in every frame, so no asset event is missed while `self.schedule` is paused.
        app.add_systems(Last, sprite::invalidate_changed_assets);
        for schedule in [First.intern(), FixedFirst.intern()] {
            app.add_systems(schedule, initialize_poses.run_if(resource_changed::<SpawnIndexCounter>));
        }
        app.add_systems(
            self.schedule,
            (
                sprite::update_sprite_shapes,
                teleport::reset_teleported_poses,
                follow_transforms,
                detect_hits,
                track_contacts,
            )
                .chain_ignore_deferred()
                .in_set(PolygonColliderSystems),
        );
    }
}
