//! The `share` command: exports a pack as a zip.

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};

use super::{
    common::{create_extension_parser, format_count, format_write_error, load_pack},
    output_file::{OutputFile, OutputFormat},
};
use crate::{
    pack::{Pack, PackSource, format_truncated_list, load_and_validate_pack, sanitize_text, write_zip},
    vfs::normalize_name,
};

#[derive(clap::Args)]
pub(super) struct ShareArguments {
    path: PathBuf,
    /// The output path [default: the pack's name with .zip, in the current directory]
    #[arg(value_name = "FILE.zip", value_parser = create_extension_parser("zip"))]
    file: Option<PathBuf>,
}

pub(super) fn run_share(ShareArguments { path, file }: ShareArguments, output: &mut impl Write) -> Result<()> {
    let (source, loaded_pack) = load_pack(&path)?;
    let normalized_name = normalize_name(source.file_tree.name_without_leading_dots());
    let file = file.unwrap_or_else(|| format!("{}.zip", source.file_tree.to_portable_file_name()).into());
    let display_path = sanitize_text(&file.to_string_lossy());
    let is_source = |zip: &PathBuf| zip.canonicalize().ok() == file.canonicalize().ok();
    ensure!(
        !source.zip_path.as_ref().is_some_and(is_source),
        "{display_path} is the pack itself: send it as it is, or give the new zip another name"
    );
    if file.is_file() {
        let is_same_pack =
            |existing: &Pack| existing.title == loaded_pack.pack.title && existing.author == loaded_pack.pack.author;
        let existing =
            PackSource::open(&file).ok().filter(|existing| normalize_name(&existing.file_tree.name) == normalized_name);
        let is_previous_export = existing.is_some_and(|existing| {
            load_and_validate_pack(&existing).is_ok_and(|existing| is_same_pack(&existing.pack))
        });
        ensure!(is_previous_export, "{display_path} already exists and is not a zip of this pack: give another path");
    }

    let output_file = OutputFile::reserve(&file, OutputFormat::Zip)?;
    let excluded_files = output_file
        .write(|zip| write_zip(&source.file_tree, BufWriter::new(zip)).with_context(|| format_write_error(&file)))?;
    let size_kib = file.metadata()?.len().div_ceil(1024);

    let file_count_text = format_count(source.file_tree.files.len() - excluded_files.len(), "file");
    writeln!(
        output,
        "Wrote {display_path}: {file_count_text}, {size_kib} KiB. To play it, drop it on the game's window."
    )?;
    if !excluded_files.is_empty() {
        let excluded_names = format_truncated_list(excluded_files.iter().map(|file| file.name.as_str()));
        writeln!(output, "Left out, since the game does not read them: {}.", sanitize_text(&excluded_names))?;
    }
    Ok(())
}
