use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::Arc,
};

use image::{Rgba, RgbaImage};
use polygon_invaders::pack::{self, Diagnostics, LoadedPack, Pack, PackSource};
use tempfile::TempDir;

/// A group that keeps a wave of [`TestDirectory::with_minimal_pack`] from being cleared.
pub const WAVE_CLEAR_BLOCKER_GROUP: &str = r#"(at: (380, 250), fade_in: 0, layout: Points([(enemy: "anchor")]))"#;

/// Formats a group of one `enemy` that is active from the first tick, with a trailing comma.
pub fn format_group(enemy: &str, x: u32, y: u32) -> String {
    format!(r#"(at: ({x}, {y}), fade_in: 0, layout: Points([(enemy: "{enemy}")])),"#)
}

fn load_pack_at(path: &Path) -> Result<LoadedPack, Diagnostics> {
    pack::load_and_validate_pack(&PackSource::open(path)?)
}

/// Loads a built-in pack by name, or any other pack by path.
pub fn load_built_in_pack(name: &str) -> Arc<Pack> {
    load_pack_at(name.as_ref()).unwrap_or_else(|diagnostics| panic!("{diagnostics}")).pack
}

/// Creates an image from `rows`, in which `#` is a solid pixel and any other character is transparent.
pub fn parse_ascii_image(rows: &[&str]) -> RgbaImage {
    let alpha = |x: u32, y: u32| if rows[y as usize].as_bytes()[x as usize] == b'#' { 255 } else { 0 };
    RgbaImage::from_fn(rows[0].len() as u32, rows.len() as u32, |x, y| Rgba([255, 255, 255, alpha(x, y)]))
}

/// A temporary directory. Its name contains a space, a `#` and an accent, to exercise path handling.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("my päck #").unwrap())
    }

    /// Creates a directory with the pack that the `new` command writes.
    pub fn with_starter_pack() -> Self {
        let directory = Self::new();
        assert!(directory.run_cli(&["new", "."]).status.success());
        directory
    }

    /// Creates a pack with one wave of `groups`, an 8×8 sprite `block` and a 1×1 sprite `dot`.
    /// The ship is at (192, 26), and its `gun` fires 1×4 shots at 4 pixels a tick.
    pub fn with_minimal_pack(definitions: &str, groups: &str) -> Self {
        let directory = Self::new();
        let manifest = r#"Pack(format: 1, title: "Test", ship: (gun: "gun", sprites: ["block"]), sectors: [(background: [], waves: ["wave"])])"#;
        let base_definitions = r#"(
            enemies: {"block": (sprite: "block"), "anchor": (sprite: "dot", health: 10000)},
            shots: {"shot": (sprite: "cannon-shot", speed: 240), "dot": (sprite: "dot", speed: 60)},
            guns: {"gun": (shot: "shot", every: 0.25)},
        )"#;
        directory
            .write_file("pack.ron", manifest)
            .write_file("basics.ron", base_definitions)
            .write_file("things.ron", format!("Definitions({definitions})"));
        directory.write_file("waves/wave.ron", format!(r#"Wave(name: "Wave", groups: [{groups}])"#));
        directory.write_sprite("block", &["########"; 8]).write_sprite("dot", &["#"]);
        directory
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.join(name).parent().unwrap()).unwrap();
        fs::write(self.join(name), contents).unwrap();
        self
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.join(name)).unwrap()
    }

    pub fn replace_in_file(&self, name: &str, old_text: &str, new_text: &str) -> &Self {
        let text = self.read_file(name);
        assert!(text.contains(old_text), "{name} does not contain `{old_text}`");
        self.write_file(name, text.replacen(old_text, new_text, 1))
    }

    /// Adds fields to `pack.ron`.
    pub fn add_manifest_fields(&self, fields: &str) -> &Self {
        self.replace_in_file("pack.ron", "format: 1,", &format!("format: 1, {fields},"))
    }

    /// Adds fields to the ship.
    pub fn add_ship_fields(&self, fields: &str) -> &Self {
        self.replace_in_file("pack.ron", "ship: (", &format!("ship: ({fields}, "))
    }

    pub fn write_sprite(&self, name: &str, rows: &[&str]) -> &Self {
        self.write_image(&format!("sprites/{name}.png"), &parse_ascii_image(rows))
    }

    pub fn write_image(&self, name: &str, image: &RgbaImage) -> &Self {
        self.write_file(name, []);
        image.save(self.join(name)).unwrap();
        self
    }

    pub fn try_load_pack(&self) -> Result<LoadedPack, Diagnostics> {
        load_pack_at(self.path())
    }

    pub fn load_pack(&self) -> Arc<Pack> {
        self.try_load_pack().unwrap_or_else(|diagnostics| panic!("{diagnostics}")).pack
    }

    /// Returns the formatted diagnostics of a pack that must fail to load.
    pub fn load_expecting_errors(&self) -> String {
        self.try_load_pack().err().expect("the pack should fail to load").to_string()
    }

    pub fn load_and_format_warnings(&self) -> String {
        self.try_load_pack().unwrap_or_else(|diagnostics| panic!("{diagnostics}")).warnings.to_string()
    }

    /// Builds a command that runs the binary in this directory, with its embedded assets and no display.
    pub fn build_cli_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polygon-invaders"));
        command.args(arguments).current_dir(self.path());
        for variable_name in ["CARGO_PKG_NAME", "DISPLAY", "WAYLAND_DISPLAY"] {
            command.env_remove(variable_name);
        }
        command
    }

    pub fn run_cli(&self, arguments: &[&str]) -> Output {
        self.build_cli_command(arguments).output().unwrap()
    }
}

/// Returns the exit status, stdout and stderr.
pub fn decode_output(output: Output) -> (i32, String, String) {
    let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), decode_utf8(output.stdout), decode_utf8(output.stderr))
}
