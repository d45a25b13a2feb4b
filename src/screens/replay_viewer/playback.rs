//! Plays a replay and seeks in it.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    persistence::Notifications,
    rendering::{ColliderOverlay, ContactMagnifier, PlayfieldView},
    replay::{Replay, ReplayError, ReplayMarker, ReplayMarkerKind},
    screens::gif_export::ReplayPosition,
    ui::{MenuStack, ReplayRequest, Screen, session::ClockControl},
};

/// Seeking to a death marker goes this many ticks before the death, to show its cause.
const DEATH_PREROLL_TICKS: u32 = 60;

/// The state of the replay screen.
#[derive(Component)]
#[require(ClockControl)]
pub struct ReplayViewer {
    /// Whether playback is paused: by the user, at the end of the replay, or after a read error.
    pub is_paused: bool,
    /// The playback speed, where 1 is real time.
    pub speed_factor: f32,
    pub(super) replay: Replay,
    /// Whether the last mouse press was on the timeline bar.
    pub(super) is_dragging_timeline: bool,
    /// The last pointer position, in `TimelineLayout` coordinates.
    pub(super) pointer_position: Option<Vec2>,
}

impl ReplayViewer {
    /// Iterates over the tick that each marker seeks to.
    pub(super) fn iter_marker_seek_ticks(&self) -> impl Iterator<Item = u32> {
        self.replay.markers.iter().map(get_marker_seek_tick)
    }

    pub(super) fn last_tick(&self) -> u32 {
        self.replay.tick_count - 1
    }
}

pub(super) fn get_marker_seek_tick(marker: &ReplayMarker) -> u32 {
    marker.tick.saturating_sub(if marker.kind == ReplayMarkerKind::ShipLost { DEATH_PREROLL_TICKS } else { 0 })
}

/// System parameter with the state that the playback controls modify.
#[derive(SystemParam)]
pub(super) struct PlaybackParams<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub viewer: Single<'w, 's, &'static mut ReplayViewer>,
    pub overlay: ResMut<'w, ColliderOverlay>,
    playfield: Single<'w, 's, (Entity, &'static mut PlayfieldView)>,
    replay_position: Single<'w, 's, &'static mut ReplayPosition>,
    magnifier: Single<'w, 's, &'static mut ContactMagnifier>,
    notifications: ResMut<'w, Notifications>,
}

impl PlaybackParams<'_, '_> {
    pub fn current_tick(&self) -> u32 {
        self.replay_position.tick
    }

    /// Plays one tick, or pauses at the end.
    pub fn advance_tick(&mut self) {
        let next_tick = self.current_tick() + 1;
        if next_tick > self.viewer.last_tick() {
            self.viewer.is_paused = true;
            return;
        }
        match self.viewer.replay.read_snapshot(next_tick) {
            Ok(snapshot) => {
                if self.magnifier.is_pausing_game() {
                    self.magnifier.close();
                }
                self.playfield.1.push_snapshot(snapshot);
                self.replay_position.tick = next_tick;
            }
            Err(error) => self.pause_with_error(&error),
        }
    }

    pub fn seek_to_tick(&mut self, tick: u32) {
        let tick = tick.min(self.viewer.last_tick());
        match PlayfieldView::from_replay(&mut self.viewer.replay, tick) {
            Ok(playfield) => {
                self.commands.entity(self.playfield.0).remove_with_requires::<PlayfieldView>().insert(playfield);
                self.replay_position.tick = tick;
            }
            Err(error) => self.pause_with_error(&error),
        }
    }

    fn pause_with_error(&mut self, error: &ReplayError) {
        self.viewer.is_paused = true;
        self.notifications.push(format!("Cannot show that part of the replay: {error}."));
    }
}

pub(super) fn spawn_replay_viewer(world: &mut World) {
    let Some(ReplayRequest { path, replay, initial_playfield }) = world.remove_resource() else { return };
    let viewer = ReplayViewer {
        is_paused: false,
        speed_factor: 1.0,
        replay,
        is_dragging_timeline: false,
        pointer_position: None,
    };
    world.spawn((viewer, initial_playfield, ReplayPosition { path, tick: 0 }, DespawnOnExit(Screen::Replay)));
}

pub(super) fn update_clock_control(
    viewer_query: Single<(&ReplayViewer, &mut ClockControl, &mut ContactMagnifier)>,
    menus: Res<MenuStack>,
) {
    let (viewer, mut clock_control, mut magnifier) = viewer_query.into_inner();
    *clock_control =
        ClockControl { speed_factor: viewer.speed_factor, is_paused: viewer.is_paused || menus.is_open(), ..default() };
    if clock_control.is_paused {
        magnifier.extend_display_time();
    }
}

pub(super) fn advance_playback(mut playback: PlaybackParams) {
    playback.advance_tick();
}
