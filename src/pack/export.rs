//! Exports a pack as a zip archive.

use std::io::{ErrorKind, Seek, Write};

use anyhow::{Context, Result};

use super::{
    limits::{MAX_EXPORT_BYTES, MAX_MEDIA_FILE_BYTES, consume_budget},
    loader::file_hints::normalize_base_name,
    schema::asset_kinds::is_pack_content_file,
};
use crate::vfs::{ArchiveWriter, File, FileTree};

/// Licences, credits and instructions are exported too. They are recognised by extension or by name prefix.
const DOCUMENTATION_EXTENSIONS: [&str; 5] = ["txt", "md", "html", "pdf", "rtf"];
const DOCUMENTATION_NAME_PREFIXES: [&str; 6] = ["authors", "copying", "credits", "licence", "license", "readme"];

/// Writes the content and documentation files of `file_tree` to `writer`. Returns the excluded files.
pub fn write_zip(file_tree: &FileTree, writer: impl Write + Seek) -> Result<Vec<&File>> {
    let mut zip = ArchiveWriter::new(writer, file_tree.name_without_leading_dots());
    let mut excluded_files = Vec::new();
    let mut bytes_written = 0;
    for file in &file_tree.files {
        if file.is_symlink() || !(is_pack_content_file(file) || is_documentation_file(file)) {
            excluded_files.push(file);
            continue;
        }
        match file.read(MAX_MEDIA_FILE_BYTES) {
            // A valid pack cannot reference a file over `MAX_MEDIA_FILE_BYTES`.
            Err(error) if error.kind() == ErrorKind::FileTooLarge => excluded_files.push(file),
            read_result => {
                let bytes = read_result.with_context(|| format!("cannot read {}", file.path.display()))?;
                consume_budget(&mut bytes_written, bytes.len(), MAX_EXPORT_BYTES, "bytes")?;
                zip.add_file(&file.name, &bytes)?;
            }
        }
    }
    zip.finish()?;
    Ok(excluded_files)
}

fn is_documentation_file(file: &File) -> bool {
    let name = normalize_base_name(&file.name);
    DOCUMENTATION_EXTENSIONS.contains(&file.extension())
        || DOCUMENTATION_NAME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
