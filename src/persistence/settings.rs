//! `settings.ron`: the player's settings, and their migration from earlier formats.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use ron::{error::SpannedError, value::RawValue};
use serde::{Deserialize, Serialize};

use super::{
    data_directory::SaveData,
    lenient_parsing::{
        LeafSetting, SettingValue, format_invalid_value_warning, impl_setting_value, parse_struct_leniently,
    },
};
use crate::{
    game::MAX_PLAYERS,
    input::{ActionMap, InputAction, InputBindings, PhysicalInput, PlayerBindings},
    pack::Difficulty,
};

/// A percentage from `MIN` to 100. Values outside that range are clamped, including those read from a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "i64", into = "i64")]
pub struct Percent<const MIN: i64 = 0>(i64);

impl<const MIN: i64> From<i64> for Percent<MIN> {
    fn from(percent: i64) -> Self {
        Self(percent.clamp(MIN, 100))
    }
}

impl<const MIN: i64> From<Percent<MIN>> for i64 {
    fn from(percent: Percent<MIN>) -> Self {
        percent.0
    }
}

impl<const MIN: i64> Percent<MIN> {
    /// Returns the value as a fraction from 0 to 1.
    pub fn to_fraction(self) -> f32 {
        self.0 as f32 / 100.0
    }
}

/// The player's settings. A change to this resource applies immediately, and is saved.
#[derive(Resource, Debug, Clone, PartialEq, Serialize)]
pub struct Settings {
    /// The version of the file's format.
    pub format: u32,
    /// The volume of all audio.
    pub master_volume: Percent,
    /// The volume of the music.
    pub music_volume: Percent,
    /// The volume of the sound effects.
    pub effects_volume: Percent,
    /// Whether large explosions shake the field.
    pub shake: bool,
    /// Whether enemies flash when damaged, and the field flashes when a boss dies.
    pub flashes: bool,
    /// Whether the contact that destroyed a ship is shown magnified.
    pub contact_replay: bool,
    /// Whether holding the button fires repeatedly even if the pack requires a press for each shot.
    pub hold_to_fire: bool,
    /// The simulation speed, as a percentage of normal speed.
    pub game_speed: Percent<50>,
    /// Whether frames are synchronized with the display's refresh.
    pub vsync: bool,
    /// Whether the window fills its monitor.
    pub fullscreen: bool,
    /// The window's size in logical pixels when it is not fullscreen.
    pub window_size: (u16, u16),
    /// The difficulty last chosen.
    pub difficulty: Difficulty,
    /// The initials last entered for each player slot.
    pub initials: [String; 2],
    /// A copy of the [`InputBindings`] resource.
    pub bindings: InputBindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: Self::FORMAT_VERSION,
            master_volume: 80.into(),
            music_volume: 70.into(),
            effects_volume: 100.into(),
            shake: true,
            flashes: true,
            contact_replay: true,
            hold_to_fire: false,
            game_speed: 100.into(),
            vsync: true,
            fullscreen: false,
            window_size: (1280, 768),
            difficulty: Difficulty::Normal,
            initials: ["ONE".into(), "TWO".into()],
            bindings: InputBindings::default(),
        }
    }
}

impl SaveData for Settings {
    const FILE_NAME: &str = "settings.ron";
    const FORMAT_VERSION: u32 = 3;
    const SAVE_INTERVAL: Duration = Duration::from_millis(500);

    /// The settings before and after the change.
    type Change = (Self, Self);

    fn parse_ron(text: &str, parse_warnings: &mut Vec<String>) -> Result<Self, SpannedError> {
        let mut settings = Self::default();
        settings.read_leniently(&parse_struct_leniently(text, parse_warnings)?, "", parse_warnings);
        if settings.format < 3 {
            migrate_cutter_bindings(&mut settings.bindings);
        }
        Ok(Self { format: Self::FORMAT_VERSION, ..settings })
    }

    fn apply_change(&mut self, (before, after): &Self::Change) {
        self.apply_diff(before, after);
    }
}

impl_setting_value!(Settings: format, master_volume, music_volume, effects_volume, shake, flashes, contact_replay,
    hold_to_fire, game_speed, vsync, fullscreen, window_size, difficulty, initials, bindings);
impl_setting_value!(InputBindings: player_1, player_2, legends; older "seats" => read_format_1_bindings);
impl_setting_value!(PlayerBindings: keys, buttons);
impl_setting_value!(ActionMap<KeyCode>: left, right, fire, cutter, pause);
impl_setting_value!(ActionMap<GamepadButton>: left, right, fire, cutter, pause);

impl LeafSetting for bool {}
impl LeafSetting for u32 {}
impl LeafSetting for (u16, u16) {}
impl LeafSetting for [String; 2] {}
impl LeafSetting for Difficulty {}
impl LeafSetting for KeyCode {}
impl LeafSetting for GamepadButton {}
impl LeafSetting for BTreeMap<KeyCode, String> {}
impl<const MIN: i64> LeafSetting for Percent<MIN> {}

/// Rebinds the cutter where its default inputs conflict. Formats before 3 had no cutter, so they may be in use.
fn migrate_cutter_bindings(bindings: &mut InputBindings) {
    use GamepadButton::{East, LeftTrigger, North, RightTrigger};
    use KeyCode::{KeyE, KeyG, KeyH, KeyM, KeyN, KeyQ, KeyS, KeyX, KeyZ};
    for player_index in 0..MAX_PLAYERS {
        let fallback_keys = [KeyS, KeyE, KeyQ, KeyX, KeyZ, KeyM, KeyN, KeyG, KeyH];
        bindings.rebind_if_conflicting(player_index, InputAction::Cutter, fallback_keys.map(PhysicalInput::Key));
        bindings.rebind_if_conflicting(
            player_index,
            InputAction::Cutter,
            [North, East, RightTrigger, LeftTrigger].map(PhysicalInput::GamepadButton),
        );
    }
}

/// Parses format 1's `seats` key: for each player, tuples of keys and buttons in `ACTION_ORDER`.
fn read_format_1_bindings(
    bindings: &mut InputBindings,
    raw_value: &RawValue,
    field_path: &str,
    parse_warnings: &mut Vec<String>,
) {
    const ACTION_ORDER: [InputAction; 4] =
        [InputAction::Left, InputAction::Right, InputAction::Fire, InputAction::Pause];
    #[derive(Deserialize)]
    #[serde(rename = "Format1Seat")]
    struct Format1PlayerBindings<'a> {
        #[serde(borrow)]
        keys: [&'a RawValue; 4],
        buttons: [&'a RawValue; 4],
    }
    let Ok(players) = raw_value.into_rust::<[Format1PlayerBindings; 2]>() else {
        return parse_warnings.push(format_invalid_value_warning(field_path, raw_value));
    };
    for (player_bindings, legacy_bindings) in [&mut bindings.player_1, &mut bindings.player_2].into_iter().zip(players)
    {
        for (action_index, action) in ACTION_ORDER.into_iter().enumerate() {
            player_bindings.keys[action].read_leniently(
                legacy_bindings.keys[action_index],
                &format!("{field_path}.keys"),
                parse_warnings,
            );
            player_bindings.buttons[action].read_leniently(
                legacy_bindings.buttons[action_index],
                &format!("{field_path}.buttons"),
                parse_warnings,
            );
        }
    }
}
