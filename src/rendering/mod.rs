//! Rendering: draws snapshots, without access to the simulation.
//!
//! In each frame, systems in [`RenderingSystems::DrawPlayfield`] and [`RenderingSystems::DrawScreens`] rebuild the
//! [`DrawList`], and one system then converts it to meshes.
//!
//! The list holds tinted quads. An atlas packs the visible images into one texture and uploads only new ones, so any
//! mix of sprites is one `Mesh2d`. Beyond about a million visible sprite pixels the atlas adds pages, and each page
//! change starts another mesh. An opaque background has its own mesh, without blending; of a sparse one, only the
//! non-transparent regions are drawn.
//!
//! While the list is unchanged, the camera is disabled and the window updates 5 times per second, or 40 with a gamepad,
//! a running game or the editor.
//!
//! Particles, floating text and scrolling use the snapshots' clock and an RNG seeded from it, so the same ticks produce
//! the same image. [`OffscreenRenderer`] draws that image without a window, for GIFs and tests.

mod atlas;
mod background;
mod banner;
mod bodies;
mod collider_overlay;
mod contact_magnifier;
mod death_animation;
mod draw_list;
mod effect_updates;
mod floating_text;
mod hud;
mod layout;
mod material;
mod mesh_batching;
mod offscreen;
pub mod palette;
mod part_offer;
mod playfield;
mod playfield_systems;
mod redraw;
mod software_rasterizer;
mod text;
mod texture_uploads;
mod visible_regions;
mod visual_effects;

pub use background::draw_background_layers;
pub use collider_overlay::ColliderOverlay;
pub use contact_magnifier::ContactMagnifier;
pub use draw_list::{DrawLayer, DrawList, DrawQuad, Painter, TextureSource};
pub use effect_updates::EffectSounds;
pub use floating_text::FloatingTexts;
pub use layout::{CoordinateSpace, GameViewport, UI_SIZE, WindowLayout};
pub use offscreen::OffscreenRenderer;
pub use part_offer::find_card_at;
pub use playfield::PlayfieldView;
pub use redraw::RedrawState;
pub use text::{Align, GLYPH_SIZE, LINE_HEIGHT, format_ticks_as_time, glyphs, load_embedded_font};

use bevy::prelude::*;

/// The system sets in `Update` that produce a frame's graphics and sound, in execution order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RenderingSystems {
    /// Fits the field and the UI to the window.
    Layout,
    /// Advances visual effects through the snapshots that arrived since the last frame.
    AdvanceEffects,
    /// Draws the [`PlayfieldView`], if there is one.
    DrawPlayfield,
    /// Draws screen-specific content.
    DrawScreens,
    /// Finishes the [`DrawList`], which [`renderer_plugin`] then renders, and sends sounds to the output device.
    Present,
}

/// Lays out the window, and draws the entity with a [`PlayfieldView`] to the [`DrawList`].
pub fn plugin(app: &mut App) {
    playfield_systems::init_drawing_resources(app.world_mut());
    app.init_resource::<RedrawState>().insert_resource(ClearColor(palette::NEAR_BLACK));
    app.configure_sets(
        Update,
        (
            RenderingSystems::Layout,
            RenderingSystems::AdvanceEffects,
            RenderingSystems::DrawPlayfield,
            RenderingSystems::DrawScreens,
            RenderingSystems::Present,
        )
            .chain(),
    );
    app.add_systems(Startup, redraw::spawn_camera);
    app.add_systems(Update, layout::update_window_layout.in_set(RenderingSystems::Layout));
    app.add_systems(
        Update,
        (
            playfield_systems::build_effect_systems().in_set(RenderingSystems::AdvanceEffects),
            playfield_systems::build_drawing_systems().in_set(RenderingSystems::DrawPlayfield),
        )
            .run_if(any_with_component::<PlayfieldView>),
    );
    app.add_systems(Update, redraw::disable_camera_when_idle.in_set(RenderingSystems::Present));
}

/// Renders the [`DrawList`] to the window. Unlike [`plugin`], it requires Bevy's renderer.
pub fn renderer_plugin(app: &mut App) {
    app.add_plugins((material::plugin, texture_uploads::plugin));
    app.add_systems(Startup, mesh_batching::spawn_keep_alive_mesh);
    app.add_systems(
        Update,
        mesh_batching::update_batch_meshes
            .run_if(mesh_batching::is_camera_active)
            .after(redraw::disable_camera_when_idle)
            .in_set(RenderingSystems::Present),
    );
}
