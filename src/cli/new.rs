//! The `new` command: creates a pack from a built-in template.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::common::{format_path_argument, format_write_error, quote_shell_argument};
use crate::{
    pack::{self, MAX_MEDIA_FILE_BYTES, PackSource, sanitize_file_name, sanitize_text},
    vfs,
};

#[derive(clap::Args)]
pub(super) struct NewArguments {
    /// The output directory, which must be empty or not exist
    #[arg(value_name = "DIRECTORY")]
    output_directory: PathBuf,
    /// The built-in pack to copy, with its art and sounds
    #[arg(long, value_name = "PACK", value_parser = vfs::BUILT_IN_PACK_NAMES)]
    from: Option<String>,
}

pub(super) fn run_new(
    NewArguments { output_directory, from: template_name }: NewArguments,
    output: &mut impl Write,
) -> Result<()> {
    let display_path = sanitize_text(&output_directory.to_string_lossy());
    let is_empty_or_missing =
        fs::read_dir(&output_directory).map_or(!output_directory.exists(), |mut entries| entries.next().is_none());
    ensure!(
        is_empty_or_missing,
        "{display_path} already exists, and `new` overwrites nothing: give a new or empty directory"
    );
    // A pack loads every RON file below its directory, so a nested pack would break it.
    if let Some(enclosing_pack) = pack::find_enclosing_pack(&canonicalize_existing_prefix(&output_directory)?) {
        bail!("{display_path} is inside the pack {}: give a directory outside it", sanitize_file_name(enclosing_pack));
    }

    let source = PackSource::open_built_in(template_name.as_deref().unwrap_or(vfs::STARTER_PACK_NAME))
        .context("--from does not name a built-in pack")??;
    let pack = pack::load_and_validate_pack(&source)?.pack;
    let built_in_files = vfs::open_built_in_assets()?;
    // With `--from`, the built-in art and sounds that the pack uses are copied too, unless it has its own.
    let media_files = built_in_files.files.iter().filter(|file| {
        template_name.is_some()
            && pack.references_file(file)
            && source.file_tree.get_file(&file.normalized_name).is_none()
    });
    for file in source.file_tree.files.iter().chain(media_files) {
        let path = output_directory.join(&file.normalized_name);
        write_new_file(&path, &file.read(MAX_MEDIA_FILE_BYTES)?).with_context(|| format_write_error(&path))?;
    }
    let tasks_path = output_directory.join(".vscode/tasks.json");
    write_new_file(&tasks_path, include_bytes!("vscode_tasks.json"))
        .with_context(|| format_write_error(&tasks_path))?;
    writeln!(
        output,
        "Wrote {display_path}. Now run this, and edit its files while it plays:\n\n    polygon-invaders design {}",
        quote_shell_argument(&sanitize_text(&format_path_argument(&output_directory)))
    )?;
    Ok(())
}

/// Canonicalizes the longest existing ancestor of `path`, and appends the remaining components.
fn canonicalize_existing_prefix(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let existing_ancestor = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&path);
    Ok(existing_ancestor
        .canonicalize()?
        .join(path.strip_prefix(existing_ancestor).expect("an ancestor is a prefix of `path`")))
}

/// Writes `bytes` to `path`, creating its parent directories. Fails if `path` exists.
fn write_new_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    fs::File::create_new(path)?.write_all(bytes)
}
