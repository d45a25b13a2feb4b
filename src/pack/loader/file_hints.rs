//! Inspects a pack's files to explain why a name did not resolve.

use crate::{
    pack::{media::sprite::SpriteStrip, parser::id::FilePattern},
    vfs::{File, FileTree, normalize_name},
};

/// Extensions of common image and sound formats that are not supported.
const UNSUPPORTED_MEDIA_EXTENSIONS: [&str; 27] = [
    "apng", "avif", "bmp", "heic", "ico", "jfif", "jpeg", "jpg", "kra", "psd", "svg", "tga", "tif", "tiff", "webp",
    "xcf", "aac", "aif", "aiff", "m4a", "mid", "midi", "mod", "oga", "opus", "wma", "xm",
];

/// Returns the normalized file name of `path`, without directories, extensions or a frame count suffix.
pub(in crate::pack) fn normalize_base_name(path: &str) -> String {
    let name = normalize_name(path.rsplit(['/', '\\']).next().unwrap_or_default());
    let stem = name.split('.').next().unwrap_or_default();
    SpriteStrip::parse_name_and_frame_count(stem).0.trim().into()
}

/// Returns a help message for `spelling`, which matches no file of `file_pattern`, if a file has its base name.
pub(super) fn suggest_missing_file_fix(
    spelling: &str,
    file_pattern: FilePattern,
    pack_files: &FileTree,
    known_names: &[&str],
) -> Option<String> {
    let base_name = normalize_base_name(spelling);
    let same_name_files: Vec<_> =
        pack_files.files.iter().filter(|file| normalize_base_name(&file.name) == base_name).collect();
    if let Some(hint) = same_name_files.iter().find_map(|file| diagnose_file_extension(file, file_pattern)) {
        return Some(hint);
    }
    let directory = file_pattern.directory;
    if let Some(name) = known_names.iter().find(|name| normalize_base_name(name) == base_name) {
        return Some(format!(
            "did you mean `{name}`? A name is the file's path relative to {directory}/, without the extension"
        ));
    }
    let misplaced_file = same_name_files.iter().find(|file| file_pattern.extensions.contains(&file.extension()))?;
    Some(format!("{} exists, but only {directory}/ is searched: move the file there", misplaced_file.name))
}

/// Returns a help message if `file` is in the directory of `file_pattern`, but its extension is missing, doubled or
/// unsupported.
pub(super) fn diagnose_file_extension(file: &File, file_pattern: FilePattern) -> Option<String> {
    let stem = file.stem_in_directory(file_pattern.directory)?;
    let has_two_extensions = file_pattern
        .extensions
        .iter()
        .any(|supported_extension| normalize_name(stem).ends_with(&format!(".{supported_extension}")));
    let extension = file.extension();
    // Any other extension, such as .bak or .import, is assumed to be intentional.
    let is_likely_intended_asset = file_pattern.extensions.contains(&extension)
        || UNSUPPORTED_MEDIA_EXTENSIONS.contains(&extension)
        || extension == "txt";
    let name = &file.name;
    if extension.is_empty() {
        Some(format!("{name} exists, but has no extension: add the extension of its format"))
    } else if !is_likely_intended_asset {
        None
    } else if has_two_extensions && !UNSUPPORTED_MEDIA_EXTENSIONS.contains(&extension) {
        Some(format!("{name} exists, but has two extensions (a file manager may hide the last): remove one"))
    } else if file_pattern.extensions.contains(&extension) || (extension == "txt" && file_pattern.extensions != ["ron"])
    {
        None
    } else {
        Some(format!(
            "{name} exists, but .{extension} is not supported: save it as .{}",
            file_pattern.extensions.join(" or .")
        ))
    }
}

/// Returns a help message if a `.ron.txt` file outside `waves/` may contain missing definitions.
pub(super) fn diagnose_misnamed_ron_file(pack_files: &FileTree) -> Option<String> {
    let file = pack_files
        .files
        .iter()
        .find(|file| file.normalized_name.ends_with(".ron.txt") && file.stem_in_directory("waves").is_none())?;
    Some(format!("{} exists, but is not loaded: remove the .txt extension, which a file manager may hide", file.name))
}
