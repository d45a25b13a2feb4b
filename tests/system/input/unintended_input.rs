//! The game ignores input that the player did not intend.

use crate::support::{TestApp, TestDirectory};
use bevy::{
    input::{
        ButtonState,
        gamepad::{RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent, RawGamepadEvent},
        mouse::{MouseScrollUnit, MouseWheel},
        touch::TouchPhase,
    },
    prelude::*,
    window::{WindowFocused, WindowResized},
};
use polygon_invaders::{game::GameSetup, input::GamepadAssignments, persistence::Settings, rendering::PlayfieldView};

fn start_game_with_one_life(score: u64, data_directory: &TestDirectory) -> TestApp {
    let mut app = TestApp::launch_game("classic".as_ref(), GameSetup::default(), data_directory.path());
    app.run_frames(2);
    app.set_score_and_lives(score, 1);
    app
}

#[test]
fn repeated_fire_presses_after_last_death_are_ignored_by_menus_until_idle() {
    for uses_gamepad in [false, true] {
        let data_directory = TestDirectory::new();
        let mut app = start_game_with_one_life(500, &data_directory);
        let gamepad = app.connect_gamepad(None);
        let press_fire = |app: &mut TestApp| {
            if uses_gamepad {
                app.tap_gamepad_button(gamepad, GamepadButton::South)
            } else {
                app.tap_key(KeyCode::Space)
            }
        };
        press_fire(&mut app);
        app.inject_hit_on_ship();
        for _ in 0..30 {
            press_fire(&mut app);
            app.run_frames(25);
        }
        assert_eq!((app.get_menu_title().unwrap().as_str(), app.selected_row_index()), ("High score", 0));

        app.run_frames(40);
        (0..4).for_each(|_| press_fire(&mut app));
        assert_eq!(app.get_menu_title().unwrap(), "Game over");
        assert_eq!(app.get_resource::<Settings>().initials[0], "ONE");
        press_fire(&mut app);
        assert_eq!((app.get_menu_title(), app.game().players()[0].lives), (None, 3));
    }
}

#[test]
fn steering_input_carried_over_from_gameplay_does_not_edit_initials() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_with_one_life(500, &data_directory);
    let gamepad = app.connect_gamepad(None);
    app.tap_gamepad_button(gamepad, GamepadButton::North);
    app.send_message(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(gamepad, GamepadAxis::LeftStickX, 1.0)));
    app.inject_hit_on_ship();
    for _ in 0..40 {
        app.tap_key_with_text(KeyCode::KeyA, "a");
        app.run_frames(15);
    }
    assert_eq!(
        (app.get_menu_title().unwrap().as_str(), &app.get_resource::<Settings>().initials[0][..]),
        ("High score", "ONE")
    );
}

#[test]
fn without_high_score_results_open_directly_and_tick_counter_stops() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_with_one_life(0, &data_directory);
    app.inject_hit_on_ship();
    app.wait_until(|app| app.game().progress().outcome().is_some());
    let final_tick = app.get_single::<PlayfieldView>().latest_snapshot().game_tick;
    app.run_frames(200);
    assert_eq!(
        (app.get_menu_title().unwrap().as_str(), app.get_single::<PlayfieldView>().latest_snapshot().game_tick),
        ("Game over", final_tick)
    );
}

#[test]
fn both_players_are_prompted_for_initials_in_order() {
    let data_directory = TestDirectory::new();
    let pack_directory = TestDirectory::with_minimal_pack(
        "",
        r#"(fade_in: 0, layout: Points([(enemy: "block", at: (-64, 0)), (enemy: "block", at: (64, 0))]))"#,
    );
    let mut app = TestApp::launch_game(
        pack_directory.path(),
        GameSetup { player_slots: 0..2, ..default() },
        data_directory.path(),
    );
    app.send_key_event(KeyCode::Space, "", ButtonState::Pressed);
    app.send_key_event(KeyCode::ArrowUp, "", ButtonState::Pressed);
    app.wait_until(|app| app.get_menu_title().is_some());
    for initials in ["abc", "xyz"] {
        app.type_text("q");
        app.tap_key(KeyCode::Backspace);
        app.type_text(initials);
        app.tap_key(KeyCode::Enter);
    }
    assert_eq!(app.get_menu_title().unwrap(), "Victory");
    assert_eq!(app.get_resource::<Settings>().initials, ["ABC", "XYZ"]);
}

#[test]
fn stationary_pointer_does_not_change_menu_selection() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let hover_row = |app: &mut TestApp, label| {
        app.hover_menu_row(label);
        app.update();
        app.selected_row_index()
    };
    assert_eq!([hover_row(&mut app, "More packs"), hover_row(&mut app, "More packs")], [0, 0]);
    assert_eq!(hover_row(&mut app, "Settings"), app.find_row_index("Settings"));

    // Resizing a window changes the pointer's position relative to it.
    let window = app.get_window().0;
    app.send_message(WindowResized { window, width: 1280.0, height: 720.0 });
    assert_eq!(hover_row(&mut app, "Quit"), app.find_row_index("Settings"));
}

#[test]
fn scroll_deltas_accumulate_and_selection_does_not_wrap() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let window = app.get_window().0;
    let mut scroll = |unit, y, repeat_count| {
        for _ in 0..repeat_count {
            app.send_message(MouseWheel { unit, x: 0.0, y, window, phase: TouchPhase::Moved });
            app.update();
        }
        app.selected_row_index()
    };
    assert_eq!(scroll(MouseScrollUnit::Pixel, -3.0, 40), 2);
    assert_eq!(scroll(MouseScrollUnit::Line, 0.125, 8), 1);
    assert_eq!(scroll(MouseScrollUnit::Line, 1.0, 3), 0);
    assert_eq!(scroll(MouseScrollUnit::Line, -1.0, 20), 7);
}

#[test]
fn gamepad_is_assigned_on_first_press_and_virtual_duplicate_is_ignored() {
    let data_directory = TestDirectory::new();
    let mut app = TestApp::launch_title_screen(data_directory.path());
    let [steering_wheel, virtual_duplicate, gamepad, second_gamepad] = [(); 4].map(|()| app.connect_gamepad(None));
    app.send_message(RawGamepadEvent::Axis(RawGamepadAxisChangedEvent::new(
        steering_wheel,
        GamepadAxis::LeftStickY,
        -1.0,
    )));
    app.run_frames(60);
    assert_eq!((**app.get_resource::<GamepadAssignments>(), app.selected_row_index()), ([None, None], 0));

    for value in [1.0, 0.0] {
        for device in [gamepad, virtual_duplicate] {
            app.send_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(
                device,
                GamepadButton::DPadDown,
                value,
            )));
            app.update();
        }
    }
    assert_eq!((**app.get_resource::<GamepadAssignments>(), app.selected_row_index()), ([Some(gamepad), None], 1));
    app.run_frames(10);
    app.tap_gamepad_button(second_gamepad, GamepadButton::DPadDown);
    assert_eq!(**app.get_resource::<GamepadAssignments>(), [Some(gamepad), Some(second_gamepad)]);
}

#[test]
fn an_unfocused_window_ignores_gamepads_and_the_mouse() {
    let data_directory = TestDirectory::new();
    let mut app = start_game_with_one_life(0, &data_directory);
    let (window, gamepad, second_gamepad) = (app.get_window().0, app.connect_gamepad(None), app.connect_gamepad(None));
    app.tap_gamepad_button(gamepad, GamepadButton::North);
    for focused in [true, false] {
        app.send_message(WindowFocused { window, focused });
    }
    app.run_frames(90);
    for button in [GamepadButton::South, GamepadButton::Start, GamepadButton::DPadDown] {
        app.tap_gamepad_button(gamepad, button);
    }
    app.run_frames(30);
    app.tap_gamepad_button(second_gamepad, GamepadButton::West);
    app.click_menu_row("Resume", MouseButton::Left);
    assert_eq!((app.get_menu_title().as_deref(), app.selected_row_index()), (Some("Paused"), 0));
    assert_eq!(**app.get_resource::<GamepadAssignments>(), [Some(gamepad), None]);

    app.send_message(WindowFocused { window, focused: true });
    app.tap_gamepad_button(gamepad, GamepadButton::South);
    assert_eq!(app.get_menu_title(), None);
}
