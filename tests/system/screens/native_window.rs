//! Runs the binary in an X11 window, with real key events. `.ci/run` runs these tests under Xvfb.

use std::{
    io::{BufReader, Read},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use crate::support::*;
use bevy::prelude::*;
use image::RgbImage;
use polygon_invaders::{
    collision::{PolygonCollider, Pose},
    game::Enemy,
    pack::MAX_IMAGE_SIDE,
    rendering::WindowLayout,
};

struct GameProcess {
    child: Child,
    window_id: String,
}

fn capture_stdout(program: &str, arguments: &[&str]) -> Vec<u8> {
    Command::new(program).args(arguments).output().unwrap_or_else(|error| panic!("{program}: {error}")).stdout
}

#[track_caller]
fn wait_until<T>(condition_description: &str, mut poll_condition: impl FnMut() -> Option<T>) -> T {
    let start_time = Instant::now();
    while start_time.elapsed() < Duration::from_secs(120) {
        if let Some(result) = poll_condition() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    panic!("condition not met within 120 seconds: {condition_description}");
}

impl GameProcess {
    fn spawn(directory: &TestDirectory, arguments: &[&str]) -> Self {
        // Move the pointer to where the new window's main menu will appear.
        capture_stdout("xdotool", &["mousemove", "640", "380"]);
        let mut command = directory.build_cli_command(&[&["--data-dir", "data"], arguments].concat());
        command
            .env("DISPLAY", std::env::var_os("DISPLAY").expect("`DISPLAY` must be set"))
            .env("XDG_RUNTIME_DIR", directory.path());
        // Use no audio device, unless the test has written an `alsa.conf`.
        if !directory.join("alsa.conf").exists() {
            directory.write_file("alsa.conf", "");
        }
        // The path is relative because ALSA would split the directory's absolute path at its spaces.
        command.env("ALSA_CONFIG_PATH", "./alsa.conf");
        let mut process = Self { child: command.stderr(Stdio::piped()).spawn().unwrap(), window_id: String::new() };
        let search_arguments = [
            "search",
            "--all",
            "--onlyvisible",
            "--pid",
            &process.child.id().to_string(),
            "--name",
            "Polygon Invaders",
        ];
        process.window_id = wait_until("a window opened", || {
            Some(String::from_utf8(capture_stdout("xdotool", &search_arguments)).ok()?.lines().next()?.into())
        });
        capture_stdout("xdotool", &["windowfocus", &process.window_id]);
        process
    }

    fn capture_screenshot(&self) -> Option<RgbImage> {
        Some(
            image::load_from_memory(&capture_stdout("import", &["-window", &self.window_id, "png:-"]))
                .ok()?
                .into_rgb8(),
        )
    }
}

impl Drop for GameProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn send_keys(key_names: &str) {
    capture_stdout("xdotool", &[&["key", "--delay", "150"][..], &key_names.split(' ').collect::<Vec<_>>()].concat());
}

#[test]
#[ignore = "needs a display"]
fn keyboard_starts_game_scores_and_quits_with_empty_stderr() {
    let directory = TestDirectory::new();
    let mut process = GameProcess::spawn(&directory, &[]);
    wait_until("the logo showed", || {
        process
            .capture_screenshot()
            .filter(|screenshot| screenshot.pixels().filter(|pixel| pixel[0] > 240).count() > 5000)
    });
    send_keys("Return Return");
    wait_until("a shot scored", || {
        capture_stdout("xdotool", &["keydown", "space", "sleep", "2", "keyup", "space"]);
        std::fs::read_to_string(directory.join("data/scores.ron")).ok().filter(|scores| scores.contains("score:"))
    });
    send_keys("Escape Up Return");
    assert!(wait_until("it quit", || process.child.try_wait().unwrap()).success());
    assert_eq!(std::io::read_to_string(process.child.stderr.take().unwrap()).unwrap(), "");
}

#[test]
#[ignore = "needs a display"]
fn termination_signal_saves_score_and_exits_with_empty_stderr() {
    for signals in [&["TERM"][..], &["HUP", "HUP"], &["INT"]] {
        // One enemy is in the ship's line of fire, and a pink one spawns when it dies.
        let directory = TestDirectory::with_minimal_pack(
            r#"enemies: {"sign": (sprite: "pink", scale: 9)}"#,
            r#"(name: "first", layout: Points([(enemy: "block")])),
            (start: Cleared("first"), at: (50, 200), fade_in: 0, layout: Points([(enemy: "sign")]))"#,
        );
        directory.write_image("sprites/pink.png", &image::RgbaImage::from_pixel(1, 1, [255, 0, 255, 255].into()));
        // With the data directory locked, nothing can be saved before the signal.
        let lock = std::fs::File::create(directory.write_file("data/.lock", "").join("data/.lock")).unwrap();
        lock.lock().unwrap();
        let mut process = GameProcess::spawn(&directory, &["play", "."]);
        wait_until("a shot scored", || {
            send_keys("space");
            process.capture_screenshot().filter(|screenshot| screenshot.pixels().any(|pixel| pixel.0 == [255, 0, 255]))
        });
        for signal in signals {
            capture_stdout("sh", &["-c", &format!("kill -s {signal} {}", process.child.id())]);
        }
        drop(lock);
        assert!(wait_until("it quit", || process.child.try_wait().unwrap()).success());
        assert!(directory.read_file("data/scores.ron").contains("score: 10,"), "{signals:?}");
        assert_eq!(std::io::read_to_string(process.child.stderr.take().unwrap()).unwrap(), "");
    }
}

#[test]
#[ignore = "needs a display"]
fn lost_audio_device_is_reopened_without_repeated_errors() {
    // The audio device is a FIFO, so writes fail once its reader closes.
    let directory = TestDirectory::new();
    let fifo_path = directory.join("speaker");
    capture_stdout("mkfifo", &[fifo_path.to_str().unwrap()]);
    directory.write_file("alsa.conf", "pcm.default { type file; file speaker; slave.pcm { type null } }");
    let mut process = GameProcess::spawn(&directory, &[]);
    for _ in 0..2 {
        let fifo_path = fifo_path.clone();
        let reader_thread = std::thread::spawn(move || {
            let samples = BufReader::new(std::fs::File::open(fifo_path).unwrap());
            samples.bytes().any(|byte| byte.unwrap() != 0)
        });
        wait_until("the title's music was heard", || reader_thread.is_finished().then_some(()));
        assert!(reader_thread.join().unwrap());
        // Let the game detect the closed FIFO before the next reader opens it.
        std::thread::sleep(Duration::from_secs(1));
    }
    capture_stdout("sh", &["-c", &format!("kill {}", process.child.id())]);
    assert!(wait_until("it quit", || process.child.try_wait().unwrap()).success());
    let stderr_text = std::io::read_to_string(process.child.stderr.take().unwrap()).unwrap();
    assert!(stderr_text.lines().count() <= 2, "expected at most one line per device loss: {stderr_text}");
}

#[test]
#[ignore = "needs a display"]
fn rendered_pixels_match_colliders() {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {
            "boss": (sprite: "hook", scale: 5, parts: [(enemy: "arm", at: (6, 3), angle: 30, flip: true)]),
            "arm": (sprite: "hook", scale: 3),
        }"#,
        r#"(fade_in: 0, layout: Points([
            (enemy: "boss", at: (-110, 0)), (enemy: "boss", at: (0, 0), angle: 70, flip: true), (enemy: "arm", at: (110.3, 0), flip: true),
        ]))"#,
    );
    let mut hook_image = parse_ascii_image(&["####.", "#....", "#..#.", "##..."]);
    hook_image.pixels_mut().for_each(|pixel| *pixel = [255, 0, 255, pixel[3]].into());
    let game = TestGame::new(directory.write_image("sprites/hook.png", &hook_image).load_pack());
    let process = GameProcess::spawn(&directory, &["play", "."]);
    let is_hook_pixel = |pixel: &image::Rgb<u8>| pixel.0 == [255, 0, 255];
    let screenshot = wait_until("the enemies showed", || {
        process.capture_screenshot().filter(|screenshot| screenshot.pixels().any(is_hook_pixel))
    });

    let layout = WindowLayout::new(UVec2::from(screenshot.dimensions()).as_vec2(), game.pack().field.size());
    let mut colliders = Vec::new();
    game.for_each_entity::<(&PolygonCollider, &Pose, &Enemy)>(|(collider, pose, _)| {
        colliders.push((collider, pose.to_affine_at(1.0).inverse()))
    });
    let is_inside_collider = |window_position: Vec2| {
        colliders.iter().any(|(collider, to_local)| {
            collider.contains(to_local.transform_point2(layout.field_space.to_local(window_position).as_dvec2()))
        })
    };
    let mut solid_pixel_count = 0;
    for (x, y, pixel) in screenshot.enumerate_pixels() {
        // Upright sprites are drawn at the nearest pixel of the window.
        let centre = Vec2::new(x as f32 + 0.5, layout.window_size.y - y as f32 - 0.5);
        let mut neighbour_results =
            [Vec2::ZERO, Vec2::X, Vec2::NEG_X].into_iter().map(|offset| is_inside_collider(centre + offset * 0.5));
        assert!(
            neighbour_results.any(|is_inside_collider| is_inside_collider == is_hook_pixel(pixel)),
            "the pixel at ({x}, {y})"
        );
        solid_pixel_count += u32::from(is_hook_pixel(pixel));
    }
    assert!(solid_pixel_count > 5000);
}

#[test]
#[ignore = "needs a display"]
fn images_on_multiple_atlas_pages_are_drawn_in_order() {
    // Each layer fills an atlas page, and covers less of the field than the layer behind it.
    let layers = [("red", [255, 0, 0], 384), ("green", [0, 255, 0], 250), ("blue", [0, 0, 255], 100)];
    let directory = TestDirectory::with_minimal_pack("", WAVE_CLEAR_BLOCKER_GROUP);
    for (name, [red, green, blue], width) in layers {
        let pixel = |x, _| [red, green, blue, if x < width { 255 } else { 0 }].into();
        let layer = image::RgbaImage::from_fn(MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, pixel);
        directory.write_image(&format!("backgrounds/{name}.png"), &layer);
    }
    directory.replace_in_file("pack.ron", "[]", r#"[(picture: "red"), (picture: "green"), (picture: "blue")]"#);
    let process = GameProcess::spawn(&directory, &["play", "."]);
    wait_until("the three layers and the ship showed", || {
        let screenshot = process.capture_screenshot()?;
        let layout = WindowLayout::new(UVec2::from(screenshot.dimensions()).as_vec2(), Vec2::new(384.0, 256.0));
        let colour_at = |x: f32| {
            let pixel_position = layout.field_space.to_window(Vec2::new(x, 26.0)).as_uvec2();
            screenshot[(pixel_position.x, screenshot.height() - pixel_position.y)].0
        };
        let expected_colours = [[0, 0, 255], [0, 255, 0], [255; 3], [255, 0, 0]];
        ([90.0, 150.0, 192.0, 300.0].map(colour_at) == expected_colours).then_some(())
    });
}
