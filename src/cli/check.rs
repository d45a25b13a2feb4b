//! The `check` command: reports the errors and warnings of each given pack.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};

use super::common::format_count;
use crate::{
    pack::{self, PackSource, sanitize_text},
    vfs,
};

#[derive(clap::Args)]
pub(super) struct CheckArguments {
    /// Packs, zips, or directories of them [default: the pack in the current directory, or else the built-in packs]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also fail on warnings
    #[arg(long)]
    strict: bool,
    /// How to print the errors and warnings
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// Print them as a JSON array, with their spans
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum OutputFormat {
    /// With source lines on stderr, and a summary of each pack
    #[default]
    Full,
    /// One `file:line:column: severity: message` a line, and nothing else on stdout
    Short,
}

pub(super) fn run_check(
    CheckArguments { paths, strict, format, json }: CheckArguments,
    output: &mut impl Write,
) -> Result<()> {
    let paths = if paths.is_empty() { find_default_pack_paths() } else { paths };
    let (mut failed_count, mut records) = (0, Vec::new());
    for path in paths.into_iter().flat_map(expand_pack_paths) {
        let (summary, diagnostics) =
            match PackSource::open(&path).and_then(|source| pack::load_and_validate_pack(&source)) {
                Ok(loaded_pack) => {
                    (format!("ok, {}", format_count(loaded_pack.pack.stages.len(), "wave")), loaded_pack.warnings)
                }
                Err(diagnostics) => (format_count(diagnostics.error_count(), "error"), diagnostics),
            };
        failed_count += usize::from(diagnostics.error_count() > 0 || strict && diagnostics.warning_count() > 0);
        if json || format == OutputFormat::Short {
            records.extend(diagnostics.collect_records());
        } else {
            diagnostics.print_to_stderr();
            let warning_count_text = format_count(diagnostics.warning_count(), "warning");
            writeln!(output, "{}: {summary}, {warning_count_text}", sanitize_text(&path.to_string_lossy()))?;
        }
    }
    if json {
        writeln!(output, "{}", serde_json::to_string_pretty(&records)?)?;
    } else {
        records.iter().try_for_each(|record| writeln!(output, "{record}"))?;
    }
    ensure!(failed_count == 0, "{} did not pass", format_count(failed_count, "pack"));
    Ok(())
}

/// Returns the current directory if it is a pack, or else the names of the built-in packs.
fn find_default_pack_paths() -> Vec<PathBuf> {
    let current_directory = Path::new(".");
    let is_in_pack = pack::is_pack_directory(current_directory)
        || pack::list_directory(current_directory).any(|file| pack::is_misnamed_manifest(&file));
    if is_in_pack { vec![current_directory.into()] } else { vfs::BUILT_IN_PACK_NAMES.map(PathBuf::from).to_vec() }
}

/// Returns the packs inside `path` if it is a directory of packs, or else `path` itself.
fn expand_pack_paths(path: PathBuf) -> Vec<PathBuf> {
    let nested_packs = pack::find_packs(&path);
    if nested_packs.is_empty() || pack::is_pack_directory(&path) { vec![path] } else { nested_packs }
}
