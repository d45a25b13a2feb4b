//! Sound: selects the sounds for the snapshots on screen, mixes them, and sends them to the output device.

mod game_sounds;
mod mixer;
mod output;

use bevy::{audio::AudioLoader, prelude::*};
pub use mixer::Mixer;
pub use output::AudioOutput;

use crate::rendering::RenderingSystems;

/// Plays nothing until [`AudioOutput`] is given a device, so that tests need none.
pub fn plugin(app: &mut App) {
    app.init_resource::<AudioOutput>().init_resource::<Mixer>();
    app.init_asset::<AudioSource>().init_asset_loader::<AudioLoader>();
    app.add_systems(
        Update,
        (
            // `DrawPlayfield` discards the new snapshots, so their events must be read before it.
            game_sounds::play_event_sounds
                .after(RenderingSystems::AdvanceEffects)
                .before(RenderingSystems::DrawPlayfield),
            (game_sounds::select_sound_loops, mixer::update_mixer).chain().in_set(RenderingSystems::Present),
        ),
    );
}
