//! The editor (the `design` command): plays one wave, edits it with the mouse, and reloads the pack on every save.
//!
//! A `Timeline` stores each tick's intents and tool events, so a seek is a re-simulation. A game cannot be cloned, so a
//! background thread finds the timeline's markers and caches a match every ten seconds for seeks to start from.
//!
//! The RON text is the only source of a pack. `queries` gives each `DragHandle` the source span of its value and the
//! axes that map it to the field. A drag produces a `TextPatch`, and another thread loads the pack with the patched
//! bytes overriding the file. On release, `EditHistory` writes them, but only if the file is unchanged on disk.

mod background_simulation;
mod drag;
mod edit_history;
mod file_watcher;
mod gizmos;
mod hit_testing;
mod mouse;
mod pack_reloader;
mod playback;
mod queries;
mod shortcuts;
mod sidebar;
mod source_document;
mod source_patch;
mod state;
mod status_panel;
mod timeline;
mod timeline_bar;
mod tools;

pub use edit_history::EditHistory;
pub use pack_reloader::PackReloader;
pub use queries::{CellLocator, DragHandle, DragHandleKind, GridInstance, PathPreview, PickResult, WaveEvent};
pub use source_document::EditableDocument;
pub use source_patch::{EditableProperty, TextPatch};
pub use state::EditorState;
pub use timeline::TimelineMarker;

use bevy::prelude::*;

use crate::{
    rendering::RenderingSystems,
    ui::{
        Screen,
        input_dispatch::{OnPress, PressSystems},
        session::{ClockUpdateSystems, SessionTickSystems, skip_contact_replay},
    },
};

pub(crate) fn plugin(app: &mut App) {
    let in_editor_screen = in_state(Screen::Design);
    app.init_resource::<hit_testing::PointerPosition>();
    app.add_systems(
        OnEnter(Screen::Design),
        (pack_reloader::spawn_pack_reloader, playback::start_editor_session).chain(),
    );
    app.add_systems(
        OnPress,
        (skip_contact_replay, shortcuts::handle_tool_shortcut, shortcuts::open_menu_on_escape)
            .chain()
            .run_if(in_editor_screen.clone())
            .in_set(PressSystems::Screen),
    );
    app.add_systems(
        RunFixedMainLoop,
        (
            pack_reloader::reload_pack_on_change,
            playback::start_editor_session,
            playback::apply_pending_pack,
            mouse::handle_mouse_input,
            playback::update_background_simulation,
            playback::sync_playback_speed,
        )
            .chain()
            .run_if(in_editor_screen.clone())
            .before(ClockUpdateSystems),
    );
    app.add_systems(
        FixedUpdate,
        playback::advance_editor_tick.run_if(in_editor_screen.clone()).in_set(SessionTickSystems),
    );
    app.add_systems(
        Update,
        timeline_bar::update_timeline_layout.run_if(in_editor_screen.clone()).before(RenderingSystems::Layout),
    );
    app.add_systems(
        Update,
        (gizmos::draw_gizmos, sidebar::draw_sidebar, status_panel::draw_status_panel, timeline_bar::draw_timeline_bar)
            .chain()
            .run_if(in_editor_screen)
            .in_set(RenderingSystems::DrawScreens),
    );
}
