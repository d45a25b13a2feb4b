//! Helpers that several commands share.

use std::path::{Path, PathBuf};

use crate::{
    game::WaveSequence,
    pack::{self, Diagnostics, LoadedPack, PackSource},
};

/// Loads a pack, and prints its warnings.
pub(super) fn load_pack(path: &Path) -> Result<(PackSource, LoadedPack), Diagnostics> {
    let source = PackSource::open(path)?;
    let loaded_pack = pack::load_and_validate_pack(&source)?;
    loaded_pack.warnings.print_to_stderr();
    Ok((source, loaded_pack))
}

/// Returns a single-wave sequence if the path argument was a wave file, or else the whole pack's sequence.
pub(super) fn select_wave_sequence(loaded_pack: &LoadedPack) -> WaveSequence {
    loaded_pack.requested_stage_index.map_or(WaveSequence::StartingAt(0), WaveSequence::Single)
}

/// Returns a clap value parser that accepts only paths with `extension`, ignoring case.
pub(super) fn create_extension_parser(extension: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |path| match Path::new(path).extension() {
        Some(actual_extension) if actual_extension.eq_ignore_ascii_case(extension) => Ok(path.into()),
        _ => Err(format!("the file name must end in .{extension}")),
    }
}

/// Formats `count` with the singular or plural of `noun`, such as "1 wave" or "2 waves".
pub(super) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats the error context for a failed write to `path`.
pub(super) fn format_write_error(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Formats `path` so that a command line does not parse it as an option.
pub(super) fn format_path_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into() }
}

/// Quotes `argument` so that this platform's shells parse it as one word. It must have no control characters.
pub(super) fn quote_shell_argument(argument: &str) -> String {
    if argument.chars().all(|character| character.is_alphanumeric() || "-_.,/=".contains(character)) {
        argument.into()
    } else if cfg!(windows) {
        // Backslashes before a quote are parsed as escape pairs, so double them.
        let trailing_backslashes = &argument[argument.trim_end_matches('\\').len()..];
        format!("\"{argument}{trailing_backslashes}\"")
    } else {
        shlex::try_quote(argument).expect("`argument` must not contain NUL").into()
    }
}
