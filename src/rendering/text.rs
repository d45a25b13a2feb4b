//! Draws text in the built-in pixel font, which covers Latin characters. All others come from Unifont.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;
use image::{
    RgbaImage,
    imageops::{FilterType, resize},
};
use unicode_width::UnicodeWidthChar;

use super::draw_list::{Painter, TextureSource};
use crate::pack::{TICKS_PER_SECOND, decode_png};

/// The size of a character cell in pixels. A wide character, as in Japanese, takes two cells.
pub const GLYPH_SIZE: Vec2 = Vec2::new(6.0, 11.0);
/// The vertical distance between lines of text, in pixels.
pub const LINE_HEIGHT: f32 = 12.0;

/// The number of cells in the font sheet, which are in code point order.
const FONT_SHEET_GLYPH_COUNT: u32 = 0x180;
const FONT_SHEET_COLUMN_COUNT: u32 = 16;

/// The height of a Unifont bitmap in pixels.
const UNIFONT_SOURCE_HEIGHT: u32 = 16;
/// The drawn height of a Unifont glyph, and the offset from the cell's bottom that aligns its baseline with
/// that of the built-in font.
const UNIFONT_DRAW_HEIGHT: f32 = 12.0;
const UNIFONT_BASELINE_OFFSET: f32 = 0.5;

/// Symbols that the built-in font stores at the code points of control characters.
pub mod glyphs {
    /// An arrow to the left.
    pub const LEFT_ARROW: char = '\u{1}';
    /// An arrow to the right.
    pub const RIGHT_ARROW: char = '\u{2}';
    /// An arrow up.
    pub const UP_ARROW: char = '\u{3}';
    /// An arrow down.
    pub const DOWN_ARROW: char = '\u{4}';
    /// Marks the selected row.
    pub const SELECTION_CURSOR: char = '\u{5}';
    pub(super) const MISSING: char = '\u{7f}';
}

/// Horizontal text alignment. The discriminant is the number of half widths to the left of the anchor position.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Align {
    /// The text starts at the anchor.
    Left = 0,
    /// The text is centred on the anchor.
    Centre = 1,
    /// The text ends at the anchor.
    Right = 2,
}

impl Painter<'_> {
    /// Draws one line of text, with its capital letters centred vertically on `position.y`.
    pub fn draw_text(&mut self, text: &str, position: Vec2, align: Align, colour: Color) {
        self.draw_scaled_text(text, position, align, colour, 1.0);
    }

    /// Draws one line like [`Self::draw_text`], scaled by `text_scale`.
    pub fn draw_scaled_text(&mut self, text: &str, position: Vec2, align: Align, colour: Color, text_scale: f32) {
        // Exclude the blank pixel column at the end of the last cell.
        let width = (Self::measure_text_width(text) - 1.0) * text_scale;
        let bottom_left = (position - Vec2::new(width * align as u8 as f32, GLYPH_SIZE.y * text_scale) / 2.0).floor();
        let mut column: usize = 0;
        for character in text.chars() {
            // A combining character has zero width, and is drawn over the preceding cell.
            let (first_column, cell_count) = if count_character_cells(character) == 0 {
                (column.saturating_sub(1), 1)
            } else {
                (column, count_character_cells(character))
            };
            let min = bottom_left + Vec2::X * first_column as f32 * GLYPH_SIZE.x * text_scale;
            if !character.is_whitespace() {
                self.draw_glyph(
                    character,
                    Rect::from_corners(min, min + GLYPH_SIZE * Vec2::new(cell_count as f32, 1.0) * text_scale),
                    colour,
                );
            }
            column += count_character_cells(character);
        }
    }

    fn draw_glyph(&mut self, character: char, area: Rect, colour: Color) {
        let mut code_point = u32::from(match character {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            '–' | '—' => '-',
            _ => character,
        });
        if code_point >= FONT_SHEET_GLYPH_COUNT {
            let text_scale = area.height() / GLYPH_SIZE.y;
            let pixel_height =
                ((UNIFONT_DRAW_HEIGHT * text_scale * self.space.scale).round() as u32).clamp(2, UNIFONT_SOURCE_HEIGHT);
            let glyph = self
                .draw_list
                .unifont_glyph_cache
                .entry((character, pixel_height))
                .or_insert_with(|| rasterise_unifont_glyph(character, pixel_height));
            if let Some(pixels) = glyph.clone() {
                let bottom = area.min.y + UNIFONT_BASELINE_OFFSET * text_scale;
                let area = Rect::new(area.min.x, bottom, area.max.x, bottom + UNIFONT_DRAW_HEIGHT * text_scale);
                return self.draw_image(&TextureSource::Image(pixels), None, area, colour);
            }
            code_point = glyphs::MISSING.into();
        }
        let sheet_position = UVec2::new(code_point % FONT_SHEET_COLUMN_COUNT, code_point / FONT_SHEET_COLUMN_COUNT)
            .as_vec2()
            * GLYPH_SIZE;
        let font = self.draw_list.font_texture.clone();
        self.draw_image(&font, Some(Rect::from_corners(sheet_position, sheet_position + GLYPH_SIZE)), area, colour);
    }

    /// Draws `text` wrapped to `area` from the top, omitting the lines that do not fit.
    pub fn draw_paragraph(&mut self, text: &str, area: Rect, align: Align, colour: Color) {
        let x = area.min.x + area.width() * align as u8 as f32 / 2.0;
        for (row, line) in
            Self::wrap_text(text, area.width()).iter().take((area.height() / LINE_HEIGHT) as usize).enumerate()
        {
            self.draw_text(line, Vec2::new(x, area.max.y - LINE_HEIGHT * (row as f32 + 0.5)), align, colour);
        }
    }

    /// Returns the width of one line of `text` at scale 1.
    pub fn measure_text_width(text: &str) -> f32 {
        text.chars().map(count_character_cells).sum::<usize>() as f32 * GLYPH_SIZE.x
    }

    /// Wraps `text` into lines no wider than `max_width`.
    pub fn wrap_text(text: &str, max_width: f32) -> Vec<Cow<'_, str>> {
        textwrap::wrap(text, (max_width / GLYPH_SIZE.x) as usize)
    }

    /// Returns `text`, truncated with `..` if it is wider than `max_width`.
    pub fn truncate_text(text: &str, max_width: f32) -> String {
        if Self::measure_text_width(text) <= max_width {
            return text.into();
        }
        let mut truncated = String::new();
        let mut remaining_width = max_width - Self::measure_text_width("..");
        for character in text.chars() {
            remaining_width -= count_character_cells(character) as f32 * GLYPH_SIZE.x;
            if remaining_width < 0.0 {
                break;
            }
            truncated.push(character);
        }
        truncated + ".."
    }
}

/// Decodes the font embedded in the binary, for use where Bevy's asset server is unavailable.
pub fn load_embedded_font() -> TextureSource {
    decode_png(include_bytes!("../../assets/interface/font.png"))
        .map_or(TextureSource::SolidWhite, |font| TextureSource::Image(font.into()))
}

/// Returns the width in cells. Control characters have no Unicode width, but count as 1 because [`glyphs`] uses them.
fn count_character_cells(character: char) -> usize {
    character.width().unwrap_or(1)
}

/// Returns a white-on-transparent glyph of `pixel_height`. It is blank for a zero-width formatting character.
fn rasterise_unifont_glyph(character: char, pixel_height: u32) -> Option<Arc<RgbaImage>> {
    let glyph = unifont::get_glyph(character)?;
    // Unifont draws a formatting character as a full-width box that contains its name.
    let is_invisible = count_character_cells(character) == 0 && glyph.is_fullwidth();
    let get_alpha = |x: u32, y: u32| if glyph.get_pixel(x as usize, y as usize) && !is_invisible { u8::MAX } else { 0 };
    let width = glyph.get_width() as u32;
    let full_size_image =
        RgbaImage::from_fn(width, UNIFONT_SOURCE_HEIGHT, |x, y| [u8::MAX, u8::MAX, u8::MAX, get_alpha(x, y)].into());
    // Nearest-neighbour minification drops entire strokes in a small window, so downscale with filtering here.
    Some(Arc::new(resize(
        &full_size_image,
        width * pixel_height / UNIFONT_SOURCE_HEIGHT,
        pixel_height,
        FilterType::Triangle,
    )))
}

/// Formats `ticks` as minutes and seconds, such as `12:05`.
pub fn format_ticks_as_time(ticks: impl Into<u64>) -> String {
    let seconds = ticks.into() / u64::from(TICKS_PER_SECOND);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
