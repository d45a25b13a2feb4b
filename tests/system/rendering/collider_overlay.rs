//! Tests of the collider overlay, which `F1` toggles.

use crate::support::{TestApp, TestDirectory};
use bevy::prelude::*;
use polygon_invaders::{
    game::{GameSetup, Team, create_shot_bundle},
    rendering::{DrawList, TextureSource, WindowLayout, palette},
    ui::GameSession,
};

/// Starts a game with an L-shaped enemy of 8×8 pixels, whose lower left corner is at (96, 146).
fn start_game_with_l_shaped_enemy() -> TestApp {
    let pack_directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"ell": (sprite: "ell", health: 99)}"#,
        r#"(at: (100, 150), fade_in: 0, layout: Points([(enemy: "ell")]))"#,
    );
    pack_directory.write_sprite("ell", &[["####...."; 4], ["########"; 4]].concat());
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), TestDirectory::new().path());
    app.run_frames(2);
    app
}

/// Returns the distinct centres of the untextured quads of `colour` near the enemy, rounded to half a pixel.
fn find_marker_positions(app: &mut TestApp, colour: Color) -> Vec<[f32; 2]> {
    let field_space = app.get_resource::<WindowLayout>().field_space;
    let mut positions = Vec::new();
    for quad in app.get_resource::<DrawList>().finished_quads() {
        let position = (field_space.to_local(quad.centre) * 2.0).round() / 2.0;
        if quad.texture == TextureSource::SolidWhite
            && quad.tint == colour
            && position.distance(Vec2::new(100.0, 150.0)) < 20.0
        {
            positions.push(position.to_array());
        }
    }
    positions.sort_by(|a, b| a.partial_cmp(b).unwrap());
    positions.dedup();
    positions
}

fn spawn_shot(app: &mut TestApp, position: Vec2, velocity: Vec2) {
    let pack = app.game().pack().clone();
    let shot = create_shot_bundle(&pack, pack.shots.find_id("shot").unwrap(), Team::Player(0), position, velocity);
    app.get_single_mut::<GameSession>().current_game_mut().world_mut().spawn(shot);
    app.update();
}

#[test]
fn f1_toggles_collider_edges_and_vertices() {
    let mut app = start_game_with_l_shaped_enemy();
    assert!(find_marker_positions(&mut app, palette::YELLOW).is_empty());
    app.tap_key(KeyCode::F1);
    let expected_vertices =
        [[96.0, 146.0], [96.0, 154.0], [100.0, 150.0], [100.0, 154.0], [104.0, 146.0], [104.0, 150.0]];
    let expected_edge_midpoints =
        [[96.0, 150.0], [98.0, 154.0], [100.0, 146.0], [100.0, 152.0], [102.0, 150.0], [104.0, 148.0]];
    assert_eq!(find_marker_positions(&mut app, palette::YELLOW), expected_vertices);
    assert_eq!(find_marker_positions(&mut app, palette::WHITE), expected_edge_midpoints);
    app.tap_key(KeyCode::F1);
    assert!(find_marker_positions(&mut app, palette::WHITE).is_empty());
}

#[test]
fn intersections_draw_crosses_for_30_ticks_and_near_misses_draw_dots() {
    let mut app = start_game_with_l_shaped_enemy();
    app.tap_key(KeyCode::F1);
    spawn_shot(&mut app, Vec2::new(98.5, 146.0), Vec2::ZERO);
    app.run_frames(28);
    assert_eq!(find_marker_positions(&mut app, palette::RED), [[98.0, 146.0], [99.0, 146.0]]);
    app.run_frames(2);
    assert!(find_marker_positions(&mut app, palette::RED).is_empty());

    // In the L's notch, the bounding boxes overlap and the shapes do not.
    spawn_shot(&mut app, Vec2::new(102.5, 153.0), Vec2::ZERO);
    assert!(find_marker_positions(&mut app, palette::RED).is_empty());
    let dot_positions = find_marker_positions(&mut app, palette::GREEN);
    assert!(
        dot_positions.contains(&[102.0, 151.0]) && dot_positions.contains(&[102.0, 150.0]),
        "expected dots at the shot's vertex and on the nearest edge: {dot_positions:?}"
    );
}
