//! The settings menu. Changes apply immediately.

use bevy::prelude::*;

use super::controls::build_controls_menu;
use crate::{
    game::MAX_PLAYERS,
    persistence::{Percent, Settings},
    ui::widgets::{Menu, MenuCommandsExt, MenuRow},
};

/// Percentage points by which one left or right press changes a setting.
const PERCENT_STEP: i64 = 10;

pub(crate) fn build_settings_menu(world: &World) -> Menu {
    // Each row reads and writes its field through one accessor, which needs a copy to borrow mutably.
    let current_settings = &mut world.resource::<Settings>().clone();
    let mut rows = vec![
        build_percent_row("Master volume", current_settings, |settings| &mut settings.master_volume),
        build_percent_row("Music volume", current_settings, |settings| &mut settings.music_volume),
        build_percent_row("Effects volume", current_settings, |settings| &mut settings.effects_volume),
        build_toggle_row("Shake", current_settings, |settings| &mut settings.shake)
            .with_help("Large explosions shake the field."),
        build_toggle_row("Flashes", current_settings, |settings| &mut settings.flashes)
            .with_help("Hurt enemies, the cutter and a dying boss flash."),
        build_toggle_row("Contact replay", current_settings, |settings| &mut settings.contact_replay)
            .with_help("Shows what hit you, enlarged, as it touched."),
        build_hold_to_fire_row(current_settings),
        build_percent_row("Game speed", current_settings, |settings| &mut settings.game_speed)
            .with_help("A score made below 100% is marked with its speed."),
        build_toggle_row("Vsync", current_settings, |settings| &mut settings.vsync)
            .with_help("Draws in step with the display."),
        build_toggle_row("Fullscreen", current_settings, |settings| &mut settings.fullscreen)
            .with_help("F11 or Alt+Enter does this at any time."),
    ];
    for player_slot in 0..MAX_PLAYERS {
        rows.push(MenuRow::new_submenu(format!("Player {} controls", player_slot + 1), move |world| {
            build_controls_menu(world, player_slot)
        }));
    }
    Menu::new("Settings", rows).with_back_row()
}

/// Builds the `hold_to_fire` toggle. `false` means that the pack decides, so it is not labelled "Off".
fn build_hold_to_fire_row(current_settings: &mut Settings) -> MenuRow {
    let value = if current_settings.hold_to_fire { "In every game" } else { "As the game has it" };
    build_toggle_row("Hold to fire", current_settings, |settings| &mut settings.hold_to_fire)
        .with_value(value)
        .with_help("The campaign fires while you hold. Classic wants a press for each shot, unless you change this.")
}

fn build_toggle_row(
    label: &str,
    current_settings: &mut Settings,
    field_accessor: fn(&mut Settings) -> &mut bool,
) -> MenuRow {
    let is_enabled = *field_accessor(current_settings);
    MenuRow::new_selector(label, if is_enabled { "On" } else { "Off" }, move |commands, _| {
        commands.modify_resource(move |settings| *field_accessor(settings) = !is_enabled);
    })
}

fn build_percent_row<const MIN: i64>(
    label: &str,
    current_settings: &mut Settings,
    field_accessor: fn(&mut Settings) -> &mut Percent<MIN>,
) -> MenuRow {
    let value = i64::from(*field_accessor(current_settings));
    MenuRow::new_selector(label, format!("{value:>3}%"), move |commands, step| {
        commands.modify_resource(move |settings| {
            *field_accessor(settings) = (value + PERCENT_STEP * i64::from(step)).into()
        });
    })
}
