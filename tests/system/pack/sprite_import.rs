//! Tests of importing sprites from PNG, GIF, Aseprite and sprite sheet files.

use crate::support::*;
use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    game::SpriteFrame,
    pack::{Frame, PackSource, load_sprite},
};
use proptest::prelude::*;

const L_SHAPE_PIXELS: [&str; 2] = ["###", "#.."];
const BAR_PIXELS: [&str; 2] = ["...", "###"];
const CHECKER_PIXELS: [&str; 2] = ["#.#", ".#."];
const SINGLE_ENEMY_GROUP: &str = r#"(fade_in: 0, layout: Points([(enemy: "a")]))"#;

/// Formats the solid pixels of `frame`, with `/` between rows.
fn format_solid_pixels(frame: &Frame) -> String {
    let row = |row: image::buffer::Pixels<Rgba<u8>>| {
        row.map(|pixel| if Frame::is_solid_pixel(pixel) { '#' } else { '.' }).collect()
    };
    frame.pixels.rows().map(row).collect::<Vec<String>>().join("/")
}

/// Returns each frame of the sprite `name` as text, and asserts that its collider matches its pixels.
#[track_caller]
fn load_formatted_frames(directory: &TestDirectory, name: &str) -> Vec<String> {
    let sprite = load_sprite(&PackSource::open(directory.path()).unwrap(), name)
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    for frame in &sprite.frames {
        assert_eq!(format!("{:?}", frame.shape), format!("{:?}", Frame::new((*frame.pixels).clone()).shape));
    }
    sprite.frames.iter().map(|frame| format_solid_pixels(frame)).collect()
}

/// Returns the duration in ticks of the enemy's first four complete animation frames.
fn measure_frame_ticks(directory: &TestDirectory) -> Vec<usize> {
    let mut game = TestGame::new(directory.load_pack());
    let mut frame_per_tick = Vec::new();
    for _ in 0..150 {
        frame_per_tick
            .push(format_solid_pixels(&game.world().get::<SpriteFrame>(game.find_first_enemy("a")).unwrap().frame));
        game.run_idle_ticks(1);
    }
    frame_per_tick.chunk_by(|a, b| a == b).map(<[_]>::len).skip(1).take(4).collect()
}

fn create_aseprite_layer(cels: &[[&str; 2]]) -> AsepriteLayer {
    AsepriteLayer { cels: cels.iter().map(|rows| (parse_ascii_image(rows), 255)).collect(), ..default() }
}

fn encode_animation_files() -> [(&'static str, Vec<u8>); 2] {
    [
        (
            "sprites/it.gif",
            encode_gif(&[
                (parse_ascii_image(&L_SHAPE_PIXELS), 50),
                (parse_ascii_image(&BAR_PIXELS), 200),
                (parse_ascii_image(&CHECKER_PIXELS), 100),
            ]),
        ),
        (
            "sprites/It.aseprite",
            encode_aseprite(
                (3, 2),
                &[50, 200, 100],
                &[create_aseprite_layer(&[L_SHAPE_PIXELS, BAR_PIXELS, CHECKER_PIXELS])],
            ),
        ),
    ]
}

#[test]
fn gif_and_aseprite_files_preserve_frames_and_durations() {
    for (name, bytes) in encode_animation_files() {
        let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_ENEMY_GROUP);
        directory.write_file(name, bytes);
        assert_eq!(load_formatted_frames(&directory, "it"), ["###/#..", ".../###", "#.#/.#."]);
        assert_eq!(measure_frame_ticks(&directory), [12, 6, 3, 12], "{name}");
        directory.replace_in_file(
            "things.ron",
            "enemies:",
            r#"sprites: {"it": (from: "it", frames: [3, 2], flip_x: true)}, enemies:"#,
        );
        assert_eq!(measure_frame_ticks(&directory), [12, 6, 12, 6], "{name}");
        assert_eq!(
            measure_frame_ticks(directory.replace_in_file("things.ron", "flip_x: true", "frame_seconds: 0.15")),
            [9; 4]
        );
        assert_eq!(
            measure_frame_ticks(directory.replace_in_file(
                "things.ron",
                r#"sprite: "it""#,
                r#"sprite: "it", frame_seconds: 0.4"#
            )),
            [24; 4]
        );
    }
}

#[test]
fn aseprite_import_respects_layer_visibility_and_opacity() {
    let translucent_layer = AsepriteLayer { cels: vec![(parse_ascii_image(&BAR_PIXELS), 100)], ..default() };
    let layers = [
        AsepriteLayer { is_reference: true, ..create_aseprite_layer(&[BAR_PIXELS]) },
        AsepriteLayer { is_hidden: true, ..default() },
        AsepriteLayer { nesting_depth: 1, ..create_aseprite_layer(&[BAR_PIXELS]) },
        AsepriteLayer { is_hidden: true, ..create_aseprite_layer(&[BAR_PIXELS]) },
        translucent_layer,
        AsepriteLayer::default(),
        AsepriteLayer { nesting_depth: 1, ..create_aseprite_layer(&[L_SHAPE_PIXELS]) },
    ];
    assert_eq!(
        load_formatted_frames(
            TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP)
                .write_file("sprites/it.ase", encode_aseprite((3, 2), &[100], &layers)),
            "it"
        ),
        ["###/#.."]
    );
}

#[test]
fn png_takes_priority_over_gif_and_aseprite_files() {
    let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_ENEMY_GROUP);
    for (name, bytes) in encode_animation_files() {
        directory.write_file(name, bytes);
    }
    assert_eq!(load_formatted_frames(directory.write_sprite("it_strip2", &["#..#"]), "it"), ["#.", ".#"]);
    assert_eq!(directory.load_and_format_warnings(), "");
}

/// A sheet with `L_SHAPE_PIXELS` upright at (0, 0), and rotated clockwise at (4, 0).
const SHEET_PIXELS: [&str; 3] = ["###.##", "#....#", ".....#"];

#[test]
fn sheet_regions_load_unrotated_and_untrimmed() {
    let xml = r#"<?xml version="1.0" encoding="UTF-8"?><!-- Made by a packer -->
        <TextureAtlas imagePath="renamed.png">
            <SubTexture name="Plain.png" x="0" y="0" width="3" height="2"/>
            <SubTexture name="turned" x="4" y="0" width="2" height="3" rotated="true"/>
            <SubTexture name="boss/both.png" x="4.0" y="0" width="2" height="3" rotated="true"
                frameX="-1" frameY="-1" frameWidth="5" frameHeight="3" pivotX="2"/>
        </TextureAtlas>"#;
    let unrotated_fields = r#""frame": {"x": 0, "y": 0, "w": 3, "h": 2}, "rotated": false"#;
    let rotated_fields = r#""frame": {"x": 4, "y": 0, "w": 3, "h": 2}, "rotated": true"#;
    let rotated_trimmed_fields = format!(
        r#"{rotated_fields}, "spriteSourceSize": {{"x": 1, "y": 1, "w": 3, "h": 2}}, "sourceSize": {{"w": 5, "h": 3}}"#
    );
    let entries =
        [("Plain.png", unrotated_fields), ("turned", rotated_fields), ("boss/both.png", &rotated_trimmed_fields)];
    let json_map = entries.map(|(name, fields)| format!(r#""{name}": {{{fields}}}"#)).join(",");
    let json_array = entries.map(|(name, fields)| format!(r#"{{"filename": "{name}", {fields}}}"#)).join(",");
    for (name, bytes) in [
        ("sheet.xml", xml.into()),
        ("Sheet.XML", format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()),
        ("sheet.json", format!(r#"{{"frames": {{{json_map}}}}}"#).into()),
        ("other.json", format!(r#"{{"frames": [{json_array}], "meta": {{"image": "C:\\art\\sheet.png"}}}}"#).into()),
    ] {
        let directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
        directory.write_sprite("set/sheet", &SHEET_PIXELS).write_file(&format!("sprites/set/{name}"), bytes);
        let actual_frames =
            ["set/plain", "set/turned", "set/boss/both"].map(|name| load_formatted_frames(&directory, name).concat());
        assert_eq!(actual_frames, ["###/#..", "###/#..", "...../.###./.#..."], "{name}");

        let output_via_pack = decode_output(directory.run_cli(&["outline", ".", "set/boss/both"]));
        assert!(output_via_pack.1.contains("(1, 1)") && output_via_pack.1.contains("(4, 2)"), "{output_via_pack:?}");
        assert_eq!(
            decode_output(directory.run_cli(&["outline", &format!("sprites/set/{name}"), "boss/both"])),
            output_via_pack
        );
        assert!(
            decode_output(directory.run_cli(&["outline", &format!("sprites/set/{name}")]))
                .2
                .contains("Plain, turned, boss/both")
        );
    }
}

#[test]
fn aseprite_sheet_loads_as_one_animation_in_file_order() {
    let format_frame_json = |name, x, duration_ms| {
        format!(r#""it {name}.aseprite": {{"frame": {{"x": {x}, "y": 0, "w": 2, "h": 1}}, "duration": {duration_ms}}}"#)
    };
    let json = format!(
        r#"{{"frames": {{{}, {}, {}}}}}"#,
        format_frame_json(9, 0, 50),
        format_frame_json(10, 2, 200),
        format_frame_json(11, 4, 100)
    );
    let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_ENEMY_GROUP);
    directory.write_sprite("it", &["#..###"]).write_file("sprites/it.json", json);
    assert_eq!(load_formatted_frames(&directory, "it"), ["#.", ".#", "##"]);
    assert_eq!(load_formatted_frames(&directory, "it 10"), [".#"]);
    assert_eq!(measure_frame_ticks(&directory), [12, 6, 3, 12]);
}

#[test]
fn exceeding_total_sheet_size_reports_the_pack_limit() {
    let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_ENEMY_GROUP);
    let json = format!(r#"{{"frames": []}}{}"#, " ".repeat(9 << 20));
    for name in ["first", "second"] {
        directory.write_sprite(name, &L_SHAPE_PIXELS).write_file(&format!("sprites/{name}.json"), &json);
    }
    let errors = directory.load_expecting_errors();
    assert!(errors.contains("limit of 16777216 bytes of sheets"), "{errors}");
}

#[test]
fn sprite_definition_crops_concatenates_scales_flips_and_rotates() {
    for (fields, expected) in [
        (r#"from: "sheet", rect: (4, 0, 2, 2)"#, &["##/.#"][..]),
        (r#"from: "sheet", grid: (3, 1)"#, &["##/#./..", "#./../..", "##/.#/.#"]),
        (r#"from: "sheet", rect: (0, 0, 4, 2), grid: (2, 2)"#, &["##", "#.", "#."]),
        (r#"from: "sheet", grid: (2, 3), frames: [4, 1]"#, &["..#", "###"]),
        (r#"from: ["hook", "DOT"]"#, &["###/#..", ".#./..."]),
        (r#"from: "hook", scale: 2"#, &["######/######/##..../##...."]),
        (r#"from: "large", scale: 0.5"#, &["###/#.."]),
        (r#"from: "hook", flip_x: true"#, &["###/..#"]),
        (r#"from: "hook", flip_y: true"#, &["#../###"]),
        (r#"from: "hook", turn: 90"#, &["#./#./##"]),
        (r#"from: "hook", turn: -90"#, &["##/.#/.#"]),
        (r#"from: "hook", turn: 180"#, &["..#/###"]),
        (r#"from: "slash", turn: 45, rect: (0, 0, 3, 3)"#, &["..#../..#../..#../..#../..#.."]),
        (r#"like: "other", flip_y: true"#, &["..#/###"]),
    ] {
        let directory = TestDirectory::with_minimal_pack(
            &format!(r#"sprites: {{"It": ({fields}), "other": (from: "hook", flip_x: true)}}"#),
            WAVE_CLEAR_BLOCKER_GROUP,
        );
        directory
            .write_sprite("sheet", &SHEET_PIXELS)
            .write_sprite("hook", &L_SHAPE_PIXELS)
            .write_sprite("slash", &["..#", ".#.", "#.."]);
        directory.write_sprite("large", &["######", "######", "##....", "##...."]);
        assert_eq!(load_formatted_frames(&directory, "it"), expected, "{fields}");
    }
}

#[test]
fn downscaling_ignores_colour_of_transparent_pixels() {
    let directory =
        TestDirectory::with_minimal_pack(r#"sprites: {"it": (from: "it", scale: 0.25)}"#, WAVE_CLEAR_BLOCKER_GROUP);
    let get_pixel_colour = |x, _| Rgba(if x < 3 { [200, 10, 30, 255] } else { [0, 255, 0, 0] });
    directory.write_image("sprites/it.png", &RgbaImage::from_fn(4, 4, get_pixel_colour));
    let sprite = load_sprite(&PackSource::open(directory.path()).unwrap(), "it").unwrap();
    assert_eq!(sprite.get_frame(0).pixels.to_vec(), [200, 10, 30, 191]);
}

#[test]
fn defined_sprite_is_usable_for_ships_shots_and_items() {
    let directory = TestDirectory::with_minimal_pack(
        r#"sprites: {"block": (from: "crab", turn: 180), "cannon-shot": (from: "hook", scale: 3), "gift": (from: "hook")},
        items: {"gift": (sprite: "gift", effects: [Life])}"#,
        WAVE_CLEAR_BLOCKER_GROUP,
    );
    let mut game = TestGame::new(directory.write_sprite("hook", &L_SHAPE_PIXELS).load_pack());
    game.run_ticks(2, FIRE_INTENT);
    let mut sizes = Vec::new();
    game.for_each_entity::<&SpriteFrame>(|sprite_frame| sizes.push(sprite_frame.frame.size()));
    let crab_sprite = load_sprite(&PackSource::open(directory.path()).unwrap(), "crab").unwrap();
    assert!(sizes.contains(&Vec2::new(9.0, 6.0)) && sizes.contains(&crab_sprite.get_frame(0).size()), "{sizes:?}");
    let ship_pixels =
        format_solid_pixels(&game.world().get::<SpriteFrame>(game.first_player().ship.unwrap()).unwrap().frame);
    assert_eq!(ship_pixels, format_solid_pixels(crab_sprite.get_frame(0)).chars().rev().collect::<String>());
}

#[test]
fn invalid_sprite_definition_reports_one_error_with_its_cause() {
    for (fields, expected_message) in [
        (r#"from: "hook", rect: (2, 0, 2, 2)"#, "the 2×2 pixels at (2, 0) extend outside the 3×2 image"),
        (r#"from: "hook", grid: (2, 1)"#, "its width of 3 pixels does not divide into 2"),
        (r#"from: "hook", frames: [2]"#, "`frames` lists frame 2, but the frame count is 1"),
        (r#"from: "hook", rect: (1, 1, 2, 1)"#, "it is empty"),
        (r#"from: "mothership-hull", scale: 16"#, "larger than the limit"),
        (r#"from: "Hoook""#, "unknown sprite `Hoook`"),
        (r#"from: "other""#, "use `like`"),
        (r#"from: "hook"), "IT": (from: "hook""#, "is defined twice"),
    ] {
        let directory = TestDirectory::with_minimal_pack(
            &format!(r#"sprites: {{"it": ({fields}), "other": (from: "hook")}}"#),
            WAVE_CLEAR_BLOCKER_GROUP,
        );
        let errors = directory.write_sprite("hook", &L_SHAPE_PIXELS).load_expecting_errors();
        assert!(errors.contains(expected_message) && errors.matches("error:").count() == 1, "{fields}: {errors}");
    }
}

#[test]
fn outline_command_accepts_png_gif_and_aseprite_files() {
    let directory = TestDirectory::new();
    let strip_output = decode_output(directory.write_sprite("it_strip3", &["###...#.#", "#..###.#."]).run_cli(&[
        "outline",
        "sprites/it_strip3.png",
        "--json",
    ]));
    for (name, bytes) in encode_animation_files() {
        assert_eq!(
            decode_output(directory.write_file(name, bytes).run_cli(&[
                "outline",
                name,
                "--json",
                "--picture",
                "it.png"
            ])),
            strip_output
        );
    }
    assert_eq!(strip_output.0, 0);
}

#[test]
fn opaque_sprite_background_produces_a_warning() {
    let get_pixel_colour = |x, y| Rgba(if (x, y) == (2, 2) { [255, 0, 0, 255] } else { [255; 4] });
    let mut image = RgbaImage::from_fn(5, 5, get_pixel_colour);
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"a": (sprite: "Photo"), "b": (sprite: "Photo")}"#,
        SINGLE_ENEMY_GROUP,
    );
    let warnings = directory
        .write_image("sprites/photo.png", &image)
        .write_image("sprites/block.png", &image)
        .load_and_format_warnings();
    assert!(warnings.matches("its background collides").count() == 2 && warnings.contains("`Photo`"), "{warnings}");
    image[(4, 2)] = Rgba([0, 0, 0, 255]);
    assert_eq!(
        directory
            .write_image("sprites/photo.png", &image)
            .write_sprite("block", &["###"; 3])
            .load_and_format_warnings(),
        ""
    );
}

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn corrupted_media_file_loads_or_is_named_in_diagnostics(file_index in 0..5usize, mutations in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let [gif, aseprite] = encode_animation_files();
        let (name, mut bytes) = [
            gif,
            aseprite,
            ("sounds/kill.wav", include_bytes!("../../../assets/sounds/hit.wav")[..200].into()),
            ("sounds/kill.flac", include_bytes!("../../fixtures/sounds/tone.flac").into()),
            ("sounds/kill.mp3", include_bytes!("../../fixtures/sounds/tone.mp3").into()),
        ][file_index].clone();
        for (byte_index, byte) in mutations {
            let byte_index = byte_index % bytes.len().min(400);
            bytes[byte_index] = byte;
        }
        let directory = TestDirectory::with_minimal_pack(r#"enemies: {"a": (sprite: "it")}"#, SINGLE_ENEMY_GROUP);
        if name.starts_with("sounds") {
            directory.write_sprite("it", &L_SHAPE_PIXELS);
        }
        if let Err(diagnostics) = directory.write_file(name, bytes).try_load_pack() {
            prop_assert!(diagnostics.to_string().contains(name), "{diagnostics}");
        }
    }
}

#[test]
fn downscaling_preserves_symmetry() {
    for scale in [0.25, 0.3, 0.45, 0.7] {
        let directory = TestDirectory::with_minimal_pack(
            &format!(r#"sprites: {{"it": (from: "it", scale: {scale})}}"#),
            WAVE_CLEAR_BLOCKER_GROUP,
        );
        let get_triangle_pixel =
            |x: u32, y: u32| Rgba([255, 255, 255, if 3 * x.abs_diff(49) < 2 * y { 255 } else { 0 }]);
        let downscaled = load_formatted_frames(
            directory.write_image("sprites/it.png", &RgbaImage::from_fn(99, 75, get_triangle_pixel)),
            "it",
        )
        .concat();
        assert!(downscaled.split('/').all(|row| row.chars().rev().eq(row.chars())), "{downscaled}");
    }
}

#[test]
fn region_with_sheet_name_takes_priority_over_sheet_image() {
    let frame_json = r#""frame": {"x": 0, "y": 0, "w": 3, "h": 2}"#;
    for json in [format!(r#"{{"it.png": {{{frame_json}}}}}"#), format!(r#"[{{{frame_json}, "duration": 100}}]"#)] {
        let directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
        directory.write_sprite("it", &SHEET_PIXELS).write_file("sprites/it.json", format!(r#"{{"frames": {json}}}"#));
        assert_eq!(load_formatted_frames(&directory, "it"), ["###/#.."]);
    }
}

#[test]
fn outline_command_overwrites_its_output_but_not_sprites() {
    let directory = TestDirectory::with_starter_pack();
    let run_outline =
        |output_path| decode_output(directory.run_cli(&["outline", ".", "crab", "--picture", output_path])).0;
    assert_eq!([run_outline("look.png"), run_outline("look.png"), run_outline("sprites/kite.png")], [0, 0, 1]);
}
