//! A virtual file system over directories, zip archives and embedded files, and the built-in asset collections.

mod archive;
mod asset_collections;
mod file;
mod file_tree;

pub use archive::{Archive, ArchiveWriter, is_zip};
pub use asset_collections::{InterfaceAssets, SoundAssets, register_file_tree_source};
pub use file::{File, normalize_name};
pub use file_tree::{FileTree, MAX_DIRECTORY_ENTRIES, is_ignored_file};

use std::{env, io, path::Path};

use include_dir::{Dir, include_dir};

static EMBEDDED_ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
static EMBEDDED_PACKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels");

/// The built-in packs that the menus offer, in menu order.
pub const MENU_PACK_NAMES: [&str; 2] = ["campaign", "classic"];

/// All built-in packs: [`MENU_PACK_NAMES`] and the packs for designers.
pub const BUILT_IN_PACK_NAMES: [&str; 4] = [MENU_PACK_NAMES[0], MENU_PACK_NAMES[1], "cookbook", STARTER_PACK_NAME];

/// The pack that the `new` command writes.
pub const STARTER_PACK_NAME: &str = "starter";

/// Opens the built-in sprites, backgrounds, sounds and interface images.
pub fn open_built_in_assets() -> io::Result<FileTree> {
    open_checkout_or_embedded("assets", &EMBEDDED_ASSETS)
}

/// Opens a built-in pack. Returns `None` if `name` is not one of [`BUILT_IN_PACK_NAMES`].
pub fn open_built_in_pack(name: &str) -> Option<io::Result<FileTree>> {
    let embedded_directory = EMBEDDED_PACKS.get_dir(name).filter(|_| BUILT_IN_PACK_NAMES.contains(&name))?;
    Some(open_checkout_or_embedded(&format!("levels/{name}"), embedded_directory))
}

/// Opens `path` in the checkout under `cargo run` (detected by `CARGO_PKG_NAME`), so that an edit needs no
/// rebuild. Otherwise opens `embedded_directory`.
fn open_checkout_or_embedded(path: &str, embedded_directory: &'static Dir) -> io::Result<FileTree> {
    let is_run_by_cargo = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    match env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_run_by_cargo) {
        Some(checkout_directory) => FileTree::from_directory(&Path::new(&checkout_directory).join(path)),
        None => Ok(FileTree::from_embedded(Path::new(path), embedded_directory)),
    }
}
