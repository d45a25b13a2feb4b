//! Detects non-ASCII whitespace and invisible characters, which are common in text pasted from web pages.

/// Returns a description of the first non-ASCII whitespace or invisible character in `text`, if any.
pub fn describe_unusual_whitespace(text: &str) -> Option<String> {
    text.chars().find_map(|character| {
        let description = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "a non-breaking space",
            '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => "an invisible character",
            _ if character.is_whitespace() && !character.is_ascii() => "a non-ASCII space",
            _ => return None,
        };
        Some(format!("{description} (U+{:04X})", u32::from(character)))
    })
}
