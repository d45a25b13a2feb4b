//! Tests of background layers, of which only the visible regions are drawn.

use crate::support::*;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    game::{GameSetup, Match},
    persistence::Settings,
    rendering::{DrawLayer, DrawList, OffscreenRenderer, PlayfieldView, WindowLayout},
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const PINK: Rgba<u8> = Rgba([255, 0, 255, 255]);

#[test]
fn layer_pixels_render_at_correct_positions_for_any_density_and_size() {
    let mut rng = Pcg32::seed_from_u64(1);
    for (width, height, density) in [(384, 256, 0.001), (201, 131, 0.03), (100, 333, 0.9), (33, 32, 0.3)] {
        let layer =
            RgbaImage::from_fn(width, height, |_, _| if rng.random_bool(density) { PINK } else { Rgba([0; 4]) });
        let pack_directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
        pack_directory.write_image("backgrounds/layer.png", &layer).replace_in_file(
            "pack.ron",
            "[]",
            r#"[(picture: "layer")]"#,
        );
        let playfield =
            PlayfieldView::new(Match::new(pack_directory.load_pack(), GameSetup::default()).capture_snapshot());
        let rendered_image =
            OffscreenRenderer::new(playfield, UVec2::new(384, 256), Settings::default()).render_image();
        // These rows are clear of the ship, the banner and the HUD. Tiles start at the field's lower left.
        for (x, y_from_bottom) in (0..384).flat_map(|x| (40..110).map(move |y_from_bottom| (x, y_from_bottom))) {
            let is_pink = layer[(x % width, height - 1 - y_from_bottom % height)] == PINK;
            assert_eq!(
                rendered_image[(x, 255 - y_from_bottom)] == PINK,
                is_pink,
                "({x}, {y_from_bottom}) with {width}×{height}"
            );
        }
    }
}

#[test]
fn campaign_background_overdraw_is_below_130_percent() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game("campaign".as_ref(), GameSetup::default(), data_directory.path());
    app.run_frames(2);
    let layout = app.get_resource::<WindowLayout>();
    let background_quads =
        app.get_resource::<DrawList>().finished_quads().iter().filter(|quad| quad.layer == DrawLayer::Background);
    let covered_area: f32 = background_quads.map(|quad| quad.size.element_product()).sum();
    let overdraw_ratio = covered_area / (layout.field_size * layout.field_space.scale).element_product();
    assert!((1.0..1.3).contains(&overdraw_ratio), "{overdraw_ratio}");
}
