//! Tests of rendering non-Latin text.

use crate::support::{TestApp, TestDirectory, WAVE_CLEAR_BLOCKER_GROUP};
use bevy::prelude::*;
use polygon_invaders::{
    game::GameSetup,
    persistence::Notifications,
    rendering::{DrawList, DrawQuad, Painter},
};

#[test]
fn non_latin_title_characters_render_with_unifont_glyphs() {
    const TITLE: &str = "ЖΩ侵の€…";
    let (pack_directory, data_directory) =
        (TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP), TestDirectory::new());
    let mut app = TestApp::launch_game(
        pack_directory.replace_in_file("waves/wave.ron", r#""Wave""#, &format!("{TITLE:?}")).path(),
        GameSetup::default(),
        data_directory.path(),
    );
    app.run_frames(30);
    let find_glyph_x = |character| {
        let glyph = unifont::get_glyph(character).unwrap();
        let pixels = (0..16).flat_map(|y| (0..glyph.get_width()).map(move |x| glyph.get_pixel(x, y)));
        let matches_glyph =
            |quad: &&DrawQuad| quad.texture.pixels().pixels().map(|pixel| pixel[3] > 0).eq(pixels.clone());
        let glyph_quad = app.get_resource::<DrawList>().finished_quads().iter().find(matches_glyph);
        glyph_quad.unwrap_or_else(|| panic!("{character} is not drawn")).centre.x
    };
    assert!(TITLE.chars().map(find_glyph_x).is_sorted_by(|a, b| a < b));
}

#[test]
fn unifont_glyph_is_downscaled_at_minimum_window_size() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let window = app.get_window().0;
    app.world_mut().get_mut::<Window>(window).unwrap().resolution.set(384.0, 256.0);
    app.world_mut().resource_mut::<Notifications>().push("侵".into());
    app.run_frames(5);
    let glyph =
        app.get_resource::<DrawList>().finished_quads().iter().find(|quad| quad.size == Vec2::splat(12.0)).unwrap();
    assert_eq!(glyph.texture.pixels().dimensions(), (12, 12));
}

#[test]
fn wide_characters_take_two_cells_and_combining_marks_take_none() {
    assert_eq!(["ab", "侵略", "€…", "и\u{306}"].map(Painter::measure_text_width), [12.0, 24.0, 12.0, 6.0]);
    assert_eq!(Painter::truncate_text("侵略者の波", 42.0), "侵略..");
    assert_eq!(Painter::wrap_text("侵略者の波", 24.0), ["侵略", "者の", "波"]);
}
