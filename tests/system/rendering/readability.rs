//! Items, shots and floating texts are visually distinguishable.

use std::collections::BTreeSet;

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    collision::Pose,
    game::{Enemy, GameSetup, Team, create_shot_bundle},
    pack::{AimMode, FacingMode, Frame},
    rendering::FloatingTexts,
    ui::GameSession,
};

#[test]
fn campaign_pickups_have_unique_silhouettes() {
    let pack = load_built_in_pack("campaign");
    let mut silhouettes = BTreeSet::new();
    for (id, item) in pack.items.iter() {
        let pixels = &pack.sprites[item.sprite].get_frame(0).pixels;
        let silhouette: Vec<_> = pixels.pixels().map(Frame::is_solid_pixel).collect();
        assert!(silhouettes.insert((pixels.width(), silhouette)), "{}", pack.items.get_name(id));
    }
}

#[test]
fn campaign_enemy_shot_sprite_matches_its_behaviour() {
    let pack = load_built_in_pack("campaign");
    let mut sprite_names = BTreeSet::new();
    for (id, gun) in pack.guns.iter() {
        let Some(shot) = gun.shot.map(|shot| &pack.shots[shot]) else { continue };
        let (gun_name, sprite_name) = (pack.guns.get_name(id), pack.sprites.get_name(shot.sprite));
        let is_on_turret = pack
            .enemies
            .iter()
            .any(|(_, enemy)| enemy.faces == FacingMode::Player && enemy.iter_all_guns().any(|gun| gun == id));
        let expected = match gun.aim {
            // Skip the ship's own shots.
            _ if sprite_name.starts_with("bolt") => continue,
            _ if shot.homing.is_some() => "shot-wisp",
            _ if pack.sprites.get_name(shot.burst.sprite) == "crater" => "shot-saw",
            AimMode::Player => "shot-dart",
            AimMode::Forward if is_on_turret => "shot-dart",
            AimMode::Forward | AimMode::Down => "shot-orb",
        };
        assert_eq!(sprite_name, expected, "{gun_name}");
        sprite_names.insert(sprite_name);
    }
    assert!(sprite_names.len() >= 3);
}

#[test]
fn floating_texts_never_overlap() {
    let grid_group_ron = r#"(at: (192, 150), fade_in: 0, layout: Grid(legend: {'b': "rich"}, rows: ["bbbbbbbbbbbb", "bbbbbbbbbbbb", "bbbbbbbbbbbb"]))"#;
    let pack_directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"rich": (sprite: "block", score: 12345)}"#,
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {grid_group_ron}"),
    );
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_game(pack_directory.path(), GameSetup::default(), data_directory.path());
    app.run_frames(2);
    let mut max_text_count = 0;
    for step in 0..36 {
        let mut session = app.get_single_mut::<GameSession>();
        let game = session.current_game_mut();
        let mut positions = Vec::new();
        game.for_each_entity::<(&Enemy, &Pose)>(|(_, pose)| {
            positions.extend((pose.position.y < 200.0).then_some(pose.position))
        });
        let shot = game.pack().shots.find_id("shot").unwrap();
        let shot =
            create_shot_bundle(game.pack(), shot, Team::Player(0), positions[step * 7 % positions.len()], Vec2::X);
        game.world_mut().spawn(shot);
        app.update();

        let areas: Vec<_> = app.get_single::<FloatingTexts>().iter_text_and_bounds().map(|(_, area)| area).collect();
        for (index, area) in areas.iter().enumerate() {
            assert!(
                areas[..index]
                    .iter()
                    .all(|other| other.intersect(*area).height() < 0.01 || other.intersect(*area).is_empty())
            );
        }
        max_text_count = max_text_count.max(areas.len());
    }
    assert!((2..8).contains(&max_text_count), "{max_text_count} floating texts for 36 kills");
}
