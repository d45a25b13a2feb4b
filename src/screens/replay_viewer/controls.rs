//! Keyboard, gamepad and mouse controls of the replay viewer.

use std::fmt::Display;

use bevy::prelude::*;

use super::playback::{PlaybackParams, ReplayViewer};
use crate::{
    input::{GamepadAssignments, InputPress, MenuCommand, PhysicalInput},
    pack::TICKS_PER_SECOND,
    rendering::{GLYPH_SIZE, LINE_HEIGHT, Painter, glyphs},
    screens::gif_export::{ReplayPosition, request_gif_export},
    ui::{
        Menu, MenuRow, TimelineLayout,
        input_dispatch::PendingPress,
        menus::{game_setup::build_exit_to_title_row, replays::build_pin_replay_row, settings::build_settings_menu},
        session::scale_playback_speed,
        widgets::{MenuCommandsExt, close_menu},
    },
};

const SKIP_TICKS: u32 = 5 * TICKS_PER_SECOND;
/// During playback, seeking back skips markers this recent. Otherwise each press would return to the same marker.
const PREVIOUS_MARKER_THRESHOLD_TICKS: u32 = TICKS_PER_SECOND / 2;

/// A button under the timeline, and its shortcut.
struct PlaybackButton {
    /// The shortcut's labels: keyboard, then gamepad.
    key_hints: [&'static (dyn Display + Sync); 2],
    get_label: fn(&ReplayViewer) -> &'static str,
    matches_press: fn(&InputPress) -> bool,
    on_activate: fn(&mut PlaybackParams),
}

const PLAYBACK_BUTTONS: [PlaybackButton; 10] = [
    PlaybackButton {
        key_hints: [&"Space", &"South"],
        get_label: |viewer| if viewer.is_paused { "play " } else { "pause" },
        matches_press: |press| {
            press.menu_command == Some(MenuCommand::Confirm) || press.to_shortcut_char() == Some('P')
        },
        on_activate: toggle_pause,
    },
    PlaybackButton {
        key_hints: [&glyphs::LEFT_ARROW; 2],
        get_label: |viewer| if viewer.is_paused { "back" } else { "-5 s" },
        matches_press: |press| matches!(press.menu_command, Some(MenuCommand::Left | MenuCommand::Scroll(..0))),
        on_activate: |playback| {
            playback.seek_to_tick(playback.current_tick().saturating_sub(if playback.viewer.is_paused {
                1
            } else {
                SKIP_TICKS
            }))
        },
    },
    PlaybackButton {
        key_hints: [&glyphs::RIGHT_ARROW; 2],
        get_label: |viewer| if viewer.is_paused { "step" } else { "+5 s" },
        matches_press: |press| matches!(press.menu_command, Some(MenuCommand::Right | MenuCommand::Scroll(1..))),
        on_activate: |playback| {
            if playback.viewer.is_paused {
                playback.advance_tick()
            } else {
                playback.seek_to_tick(playback.current_tick() + SKIP_TICKS)
            }
        },
    },
    PlaybackButton {
        key_hints: [&glyphs::DOWN_ARROW; 2],
        get_label: |_| "slower",
        matches_press: |press| press.menu_command == Some(MenuCommand::Down),
        on_activate: |playback| playback.viewer.speed_factor = scale_playback_speed(playback.viewer.speed_factor, 0.5),
    },
    PlaybackButton {
        key_hints: [&glyphs::UP_ARROW; 2],
        get_label: |_| "faster",
        matches_press: |press| press.menu_command == Some(MenuCommand::Up),
        on_activate: |playback| playback.viewer.speed_factor = scale_playback_speed(playback.viewer.speed_factor, 2.0),
    },
    PlaybackButton {
        key_hints: [&",", &"L1"],
        get_label: |_| "last mark",
        matches_press: |press| {
            press.to_shortcut_char() == Some(',') || is_gamepad_button_press(press, GamepadButton::LeftTrigger)
        },
        on_activate: seek_to_previous_marker,
    },
    PlaybackButton {
        key_hints: [&".", &"R1"],
        get_label: |_| "next",
        matches_press: |press| {
            press.to_shortcut_char() == Some('.') || is_gamepad_button_press(press, GamepadButton::RightTrigger)
        },
        on_activate: seek_to_next_marker,
    },
    // F1 and F2 also work on other screens, and earlier systems consume them. Only gamepad buttons are matched here.
    PlaybackButton {
        key_hints: [&"F1", &"West"],
        get_label: |_| "colliders",
        matches_press: |press| is_gamepad_button_press(press, GamepadButton::West),
        on_activate: |playback| playback.overlay.is_enabled ^= true,
    },
    PlaybackButton {
        key_hints: [&"F2", &"North"],
        get_label: |_| "GIF",
        matches_press: |press| is_gamepad_button_press(press, GamepadButton::North),
        on_activate: |playback| request_gif_export(&mut playback.commands),
    },
    PlaybackButton {
        key_hints: [&"Esc", &"East"],
        get_label: |_| "menu",
        matches_press: |press| press.menu_command == Some(MenuCommand::Back),
        on_activate: |playback| playback.commands.open_menu(build_viewer_menu),
    },
];

fn is_gamepad_button_press(press: &InputPress, button: GamepadButton) -> bool {
    press.physical_input == Some(PhysicalInput::GamepadButton(button))
}

/// Returns each button's label and rectangle in the bottom line. Omits the key hints if they do not fit.
pub(super) fn lay_out_buttons(
    layout: &TimelineLayout,
    viewer: &ReplayViewer,
    has_gamepad: bool,
) -> Vec<(String, Rect)> {
    let plain_labels = PLAYBACK_BUTTONS.each_ref().map(|button| (button.get_label)(viewer).to_owned());
    let labels_with_hints = PLAYBACK_BUTTONS
        .each_ref()
        .map(|button| format!("{} {}", button.key_hints[usize::from(has_gamepad)], (button.get_label)(viewer)));
    let compute_free_width = |labels: &[String]| {
        layout.message_rect.width() - labels.iter().map(|label| Painter::measure_text_width(label)).sum::<f32>()
    };
    let labels = if compute_free_width(&labels_with_hints) >= GLYPH_SIZE.x * PLAYBACK_BUTTONS.len() as f32 {
        labels_with_hints
    } else {
        plain_labels
    };
    let padding = compute_free_width(&labels) / PLAYBACK_BUTTONS.len() as f32;
    let mut left = layout.message_rect.min.x;
    let mut buttons = Vec::new();
    for label in labels {
        let right = left + Painter::measure_text_width(&label) + padding;
        buttons
            .push((label, Rect::new(left, layout.message_rect.min.y, right, layout.message_rect.min.y + LINE_HEIGHT)));
        left = right;
    }
    buttons
}

pub(super) fn handle_playback_press(
    mut playback: PlaybackParams,
    mut pending_press: ResMut<PendingPress>,
    layout: Single<&TimelineLayout>,
    mouse_buttons: Res<ButtonInput<MouseButton>>,
    gamepad_assignments: Res<GamepadAssignments>,
) {
    let Some(press) = pending_press.take() else { return };
    let Some(window_position) = press.pointer_position else {
        if let Some(button) = PLAYBACK_BUTTONS.iter().find(|button| (button.matches_press)(&press)) {
            (button.on_activate)(&mut playback);
        }
        return;
    };
    let position = layout.coordinate_space.to_local(window_position);
    let total_ticks = playback.viewer.replay.tick_count;
    playback.viewer.pointer_position = Some(position);
    if press.menu_command.is_none() {
        if playback.viewer.is_dragging_timeline && mouse_buttons.pressed(MouseButton::Left) {
            playback.seek_to_tick(layout.x_to_tick(position.x, total_ticks));
        }
        return;
    }
    let tick = layout.pick_tick(position, total_ticks, playback.viewer.iter_marker_seek_ticks());
    let button = lay_out_buttons(&layout, &playback.viewer, gamepad_assignments.has_any_gamepad())
        .iter()
        .position(|(_, area)| area.contains(position));
    playback.viewer.is_dragging_timeline = tick.is_some();
    match (tick, button) {
        (Some(tick), _) => playback.seek_to_tick(tick),
        (_, Some(index)) => (PLAYBACK_BUTTONS[index].on_activate)(&mut playback),
        _ if layout.viewport_rect.contains(position) => toggle_pause(&mut playback),
        _ => {}
    }
}

fn toggle_pause(playback: &mut PlaybackParams) {
    playback.viewer.is_paused ^= true;
    if !playback.viewer.is_paused && playback.current_tick() == playback.viewer.last_tick() {
        playback.seek_to_tick(0);
    }
}

fn seek_to_previous_marker(playback: &mut PlaybackParams) {
    let reference_tick = playback.current_tick().saturating_sub(if playback.viewer.is_paused {
        0
    } else {
        PREVIOUS_MARKER_THRESHOLD_TICKS
    });
    playback.seek_to_tick(
        playback.viewer.iter_marker_seek_ticks().filter(|&tick| tick < reference_tick).max().unwrap_or(0),
    );
}

fn seek_to_next_marker(playback: &mut PlaybackParams) {
    playback.seek_to_tick(
        playback
            .viewer
            .iter_marker_seek_ticks()
            .filter(|&tick| tick > playback.current_tick())
            .min()
            .unwrap_or(u32::MAX),
    );
}

fn build_viewer_menu(world: &World) -> Menu {
    let mut rows = vec![MenuRow::new_button("Resume", close_menu)];
    let replay_position = world.try_query::<&ReplayPosition>().and_then(|mut query| query.single(world).ok());
    rows.extend(replay_position.and_then(|replay_position| build_pin_replay_row(world, &replay_position.path)));
    rows.extend([
        MenuRow::new_submenu("Settings", build_settings_menu),
        build_exit_to_title_row(),
        MenuRow::new_quit_button(),
    ]);
    Menu::new("Replay", rows)
}
