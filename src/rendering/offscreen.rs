//! Renders a playfield to an image, without a window or a GPU.

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use image::RgbaImage;

use super::{
    draw_list::DrawList, layout::WindowLayout, playfield::PlayfieldView, playfield_systems,
    software_rasterizer::rasterise_quads, text::load_embedded_font,
};
use crate::{game::Snapshot, persistence::Settings};

/// Runs the window's drawing systems in a separate `World`. It can run on any thread.
pub struct OffscreenRenderer {
    world: World,
    schedule: Schedule,
    playfield_entity: Entity,
}

impl OffscreenRenderer {
    /// Creates a renderer whose output images are `size` pixels.
    pub fn new(mut playfield: PlayfieldView, size: UVec2, settings: Settings) -> Self {
        let mut world = World::new();
        playfield_systems::init_drawing_resources(&mut world);
        world.insert_resource(WindowLayout::new(size.as_vec2(), playfield.latest_snapshot().field_size));
        world.insert_resource(settings);
        world.init_resource::<Time<Real>>();
        world.init_resource::<Time<Virtual>>();
        world.resource_mut::<DrawList>().font_texture = load_embedded_font();
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_systems(
            (playfield_systems::build_effect_systems(), playfield_systems::build_drawing_systems()).chain(),
        );
        // Disable the contact magnifier: playback does not pause for it here, so it would only hide the game.
        playfield.is_demo = true;
        let playfield_entity = world.spawn(playfield).id();
        Self { world, schedule, playfield_entity }
    }

    /// Appends the snapshot of the next tick.
    pub fn push_snapshot(&mut self, snapshot: Snapshot) {
        self.world
            .get_mut::<PlayfieldView>(self.playfield_entity)
            .expect("`playfield_entity` is never despawned")
            .push_snapshot(snapshot);
    }

    /// Renders the latest snapshot.
    pub fn render_image(&mut self) -> RgbaImage {
        self.schedule.run(&mut self.world);
        let size = self.world.resource::<WindowLayout>().window_size.as_uvec2();
        let mut draw_list = self.world.resource_mut::<DrawList>();
        draw_list.finish_frame();
        rasterise_quads(draw_list.finished_quads(), size)
    }
}
