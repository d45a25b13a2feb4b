//! Converts `ron` parse errors to diagnostics with help for pack designers.

use ron::Error;

use crate::pack::{
    diagnostics::{Diagnostics, Span},
    limits::MAX_RON_NESTING_DEPTH,
};

/// The inheritance field, which any definition may have in addition to the fields of its type.
pub(super) const LIKE_FIELD_NAME: &str = "like";
/// The RON struct names of the definitions that accept `like`.
const INHERITABLE_STRUCT_NAMES: [&str; 7] = ["Sprite", "Enemy", "Shot", "Gun", "Path", "Item", "ShipPart"];

/// The fields of an enemy part's placement, which are easily written on the enemy instead.
const JOINT_FIELD_NAMES: [&str; 4] = ["pivot", "joint", "on_parent_death", "links"];
/// An example of each variant whose arguments `ron` would otherwise report with the wrong cause.
const VARIANT_EXAMPLES: [&str; 10] = [
    "Random(1, 3)",
    "OneOf([1, 3])",
    "Attach(enemy: \"name\")",
    "Detach(path: \"name\")",
    "Pull(70)",
    "Trail",
    "Fixed",
    "Fall",
    "LoseShip",
    "Settle",
];

/// Returns the example of the variant that ends at `error_span`, or whose arguments contain it.
fn find_variant_example(error_span: Span, value_span: Span, diagnostics: &Diagnostics) -> Option<&'static str> {
    let text = diagnostics.get_span_text(value_span.subspan(0..(error_span.end - value_span.start) as usize));
    let find_end = |example: &str| {
        let name = example.split('(').next()?;
        Some(text.rfind(name)? + name.len())
    };
    let (end, example) =
        VARIANT_EXAMPLES.into_iter().filter_map(|example| Some((find_end(example)?, example))).max()?;
    let arguments = text[end..].trim_end();
    (arguments.is_empty() || arguments.starts_with('(') && !arguments.trim_end_matches(')').contains(')'))
        .then_some(example)
}

/// Adds `parse_error` to `diagnostics`, with help if its likely cause is known. `value_span` covers the value being
/// parsed, and `error_span` the error within it.
pub(super) fn add_parse_diagnostic(
    parse_error: Error,
    error_span: Span,
    value_span: Span,
    diagnostics: &mut Diagnostics,
) {
    let help = match &parse_error {
        Error::NoSuchStructField { expected, found, outer } => {
            let mut valid_fields = expected.to_vec();
            if outer.as_deref().is_some_and(|struct_name| INHERITABLE_STRUCT_NAMES.contains(&struct_name)) {
                valid_fields.push(LIKE_FIELD_NAME);
            }
            let diagnostic = diagnostics.add_error(error_span, format!("unknown field `{found}`"));
            if outer.as_deref() == Some("Enemy") && JOINT_FIELD_NAMES.contains(&found.as_str()) {
                diagnostic.add_help("write it in the parent's `parts`, beside `enemy` and `at`");
            } else if !diagnostic.suggest_nearest_name(found, &valid_fields) && !valid_fields.is_empty() {
                diagnostic.list_expected_names(&valid_fields);
            }
            return;
        }
        Error::NoSuchEnumVariant { expected, found, .. } => {
            diagnostics
                .add_error(error_span, format!("unknown variant `{found}`"))
                .suggest_alternatives(found, expected.iter().copied());
            return;
        }
        Error::MissingStructField { field, .. } => {
            // `ron` reports this at the closing bracket. Mark the entire value instead, unless it starts the file.
            diagnostics.add_error(
                if value_span.start > 0 { value_span } else { error_span },
                format!("the field `{field}` is missing"),
            );
            return;
        }
        Error::ExceededRecursionLimit => {
            diagnostics
                .add_error(error_span, format!("brackets are nested beyond the limit of {MAX_RON_NESTING_DEPTH}"));
            return;
        }
        Error::UnexpectedChar('“' | '”' | '‘' | '’') => "use straight quotes: \" or '",
        _ if let Some(example) = find_variant_example(error_span, value_span, diagnostics) => {
            diagnostics.add_error(error_span, format!("expected this variant to be written like `{example}`"));
            return;
        }
        Error::SuggestRawIdentifier(_) | Error::InvalidIdentifier(_) => {
            diagnostics
                .add_error(error_span, "expected the name of a field")
                .add_help("name each value, as in `Arc(radius: 20, degrees: 90)`");
            return;
        }
        Error::ExpectedDifferentStructName { expected: "Pack" | "Wave" | "Definitions", .. } => {
            "pack.ron must contain a `Pack`, each file under waves/ a `Wave`, and any other .ron file `Definitions`"
        }
        Error::ExpectedAttribute | Error::UnexpectedChar('#') => "a comment starts with //",
        Error::ExpectedChar => "write a `legend` key in single quotes, as in 'c'",
        Error::ExpectedString => "write a name in double quotes, as in \"crab\"",
        Error::ExpectedIdentifier => "write a variant such as `Soft` without quotes, and a field as `name: value`",
        Error::ExpectedComma => "a comma or a closing bracket is missing just before this",
        Error::Eof | Error::ExpectedStructLikeEnd => "a closing bracket may be missing",
        Error::ExpectedStructLike => "this variant requires parentheses even with no fields, as in `March()`",
        Error::ExpectedNamedStructLike("GroupGun") => "write a group's `guns` as [(gun: \"name\")]",
        _ => {
            diagnostics.add_error(error_span, parse_error);
            return;
        }
    };
    diagnostics.add_error(error_span, parse_error).add_help(help);
}
