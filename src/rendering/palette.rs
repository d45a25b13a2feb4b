//! The UI colours, taken from the palette of the built-in art.

use bevy::prelude::*;

/// The darkest colour: panels, and the area outside the field.
pub const NEAR_BLACK: Color = Color::srgb_u8(0x0b, 0x0a, 0x1a);
/// The background of magnified sprites.
pub const DARK_NAVY: Color = Color::srgb_u8(0x16, 0x14, 0x2e);
/// The selected row, and empty meters.
pub const DARK_INDIGO: Color = Color::srgb_u8(0x26, 0x23, 0x50);
/// Borders, and the faintest text.
pub const DARK_GREY: Color = Color::srgb_u8(0x3f, 0x42, 0x73);
/// Hints.
pub const GREY: Color = Color::srgb_u8(0x6a, 0x74, 0xa3);
/// Ordinary text.
pub const LIGHT_GREY: Color = Color::srgb_u8(0xa9, 0xb4, 0xd6);
/// Emphasised text.
pub const WHITE: Color = Color::srgb_u8(0xf4, 0xf6, 0xff);
/// Headings, and player 1.
pub const CYAN: Color = Color::srgb_u8(0x5f, 0xe8, 0xf0);
/// Success and confirmation.
pub const LIME: Color = Color::srgb_u8(0xb4, 0xf2, 0x5a);
/// The ground.
pub const GREEN: Color = Color::srgb_u8(0x4f, 0xc4, 0x5f);
/// Values and points.
pub const YELLOW: Color = Color::srgb_u8(0xff, 0xe6, 0x6b);
/// Warnings, and player 2.
pub const ORANGE: Color = Color::srgb_u8(0xff, 0xb0, 0x3a);
/// Errors and hits.
pub const RED: Color = Color::srgb_u8(0xff, 0x5d, 0x6c);
/// Near misses.
pub const VIOLET: Color = Color::srgb_u8(0xf5, 0x9a, 0xe8);

/// The colour of each player slot.
pub const PLAYER_COLOURS: [Color; 2] = [CYAN, ORANGE];
