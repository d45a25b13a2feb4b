//! Computes the text replacements that change one value of a pack.

use std::collections::BTreeMap;

use bevy::math::{UVec2, Vec2};
use unicode_normalization::UnicodeNormalization;

use crate::pack::{GridLayout, SourceMap, Span, parser::syntax};

/// Text replacements within one file.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct TextPatch {
    pub(super) replacements: Vec<(Span, String)>,
    /// The reason why the patch omits part or all of the requested change, if it does.
    pub incomplete_reason: Option<String>,
}

/// A value that the mouse can edit: a field of a RON struct, or a whole step such as `Line(x, y)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EditableProperty {
    /// The span of the struct or step.
    pub owner_span: Span,
    /// The field's name, or `None` for the step itself.
    pub field_name: Option<&'static str>,
}

impl TextPatch {
    /// Returns whether the patch has no replacements.
    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }
}

impl SourceMap {
    /// Creates a patch that changes a pair of numbers from `old_value` to `new_value`. Adds the field if omitted.
    pub fn create_pair_patch(&self, property: EditableProperty, old_value: Vec2, new_value: Vec2) -> TextPatch {
        if new_value == old_value {
            return TextPatch::default();
        }
        let pair_text = format!("({}, {})", format_number(new_value.x), format_number(new_value.y));
        let Some(span) = self.find_property_span(property) else {
            let field_text = format!("{}: {pair_text}", property.field_name.unwrap_or_default());
            return self
                .create_add_field_patch(property.owner_span, &field_text)
                .unwrap_or_else(|| self.create_rejected_patch(property.owner_span));
        };
        if self.get_span_text(span) == "None" {
            return TextPatch { replacements: vec![(span, pair_text)], incomplete_reason: None };
        }
        let Some(pair) = syntax::split_pair(self.get_span_text(span)) else { return self.create_rejected_patch(span) };
        let mut patch = TextPatch::default();
        for axis in (0..2).filter(|&axis| new_value[axis] != old_value[axis]) {
            let span = self.compute_subspan(span, pair[axis]);
            if pair[axis].ends_with(')') {
                let (axis_name, location) = (["x", "y"][axis], self.format_location(span));
                patch.incomplete_reason =
                    Some(format!("Its {axis_name} is a table, which must be edited in the file: {location}"));
            } else {
                patch.replacements.push((span, format_number(new_value[axis])));
            }
        }
        patch
    }

    /// Creates a patch that changes a number from `old_value` to `new_value`.
    pub fn create_number_patch(&self, property: EditableProperty, old_value: f32, new_value: f32) -> TextPatch {
        match self.find_property_span(property) {
            _ if new_value == old_value => TextPatch::default(),
            Some(span) => TextPatch { replacements: vec![(span, format_number(new_value))], incomplete_reason: None },
            None => self.create_rejected_patch(property.owner_span),
        }
    }

    /// Returns the span of the property's value, or `None` if the field is omitted.
    pub fn find_property_span(&self, EditableProperty { owner_span, field_name }: EditableProperty) -> Option<Span> {
        let Some(field_name) = field_name else { return Some(owner_span) };
        let (_, value) = self.parse_struct_fields(owner_span)?.into_iter().find(|&(name, _)| name == field_name)?;
        Some(self.compute_subspan(owner_span, value))
    }

    fn parse_struct_fields(&self, struct_span: Span) -> Option<Vec<(&str, &str)>> {
        syntax::split_struct_fields("", syntax::strip_type_name(self.get_span_text(struct_span)))
    }

    /// Creates a patch that adds `field_text`. In a multi-line struct it goes first, so comments stay by their fields.
    fn create_add_field_patch(&self, struct_span: Span, field_text: &str) -> Option<TextPatch> {
        let fields = self.parse_struct_fields(struct_span)?;
        let struct_body = syntax::strip_type_name(self.get_span_text(struct_span)).strip_prefix('(');
        let multiline_split = struct_body
            .and_then(|struct_body| struct_body.split_once('\n'))
            .filter(|(first_line, _)| first_line.trim().is_empty());
        let (preceding_text, text) = match multiline_split {
            Some((first_line, remaining_lines)) => {
                let indent = remaining_lines[..remaining_lines.len() - remaining_lines.trim_start().len()]
                    .rsplit('\n')
                    .next()?;
                (first_line, format!("\n{indent}{field_text},"))
            }
            None => (fields.last()?.1, format!(", {field_text}")),
        };
        let span = self.compute_subspan(struct_span, &preceding_text[preceding_text.len()..]);
        Some(TextPatch { replacements: vec![(span, text)], incomplete_reason: None })
    }

    fn create_rejected_patch(&self, span: Span) -> TextPatch {
        TextPatch {
            replacements: Vec::new(),
            incomplete_reason: Some(format!("This value must be edited in the file: {}", self.format_location(span))),
        }
    }
}

impl GridLayout {
    /// Creates a patch that sets each of `cells` to `letter`, or empties them if `letter` is `None`.
    pub fn create_paint_patch(&self, cells: &[UVec2], legend_character: Option<char>) -> TextPatch {
        let mut rows: BTreeMap<usize, Vec<char>> = BTreeMap::new();
        for cell in cells {
            let (column, row_index) = (cell.x as usize, cell.y as usize);
            let row = rows.entry(row_index).or_insert_with(|| self.rows[row_index].nfc().collect());
            if row.get(column).copied().filter(|old_character| !Self::EMPTY_SLOT_CHARACTERS.contains(old_character))
                != legend_character
            {
                row.resize(row.len().max(column + 1), Self::EMPTY_SLOT_CHARACTERS[0]);
                row[column] = legend_character.unwrap_or(Self::EMPTY_SLOT_CHARACTERS[0]);
            }
        }
        let mut patch = TextPatch::default();
        for (row_index, row) in rows {
            if !self.rows[row_index].nfc().eq(row.iter().copied()) {
                patch.replacements.push((self.rows[row_index].span, format!("{:?}", String::from_iter(row))));
            }
        }
        patch
    }
}

/// Formats `value` with at most three decimals, which hides floating-point error. `-0` becomes `0`.
fn format_number(value: f32) -> String {
    ((f64::from(value) * 1000.0).round() / 1000.0 + 0.0).to_string()
}
