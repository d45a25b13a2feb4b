//! Every example in the designer's manual loads.

use std::{fs, path::Path};

use crate::support::TestDirectory;

#[test]
fn documented_ron_examples_load_without_warnings() {
    let docs_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    for page in ["waves.md", "format.md", "art-and-sound.md"] {
        let directory = TestDirectory::with_starter_pack();
        for sprite in fs::read_dir(docs_directory.join("images/tutorial")).unwrap().flatten() {
            fs::copy(sprite.path(), directory.join("sprites").join(sprite.file_name())).unwrap();
        }
        let text = fs::read_to_string(docs_directory.join(page)).unwrap().replace('\r', "");
        let blocks: Vec<_> = text.split("```ron\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        for block in &blocks {
            let file_name = block
                .lines()
                .next()
                .unwrap()
                .strip_prefix("// ")
                .expect("a RON block must start with a `// FILE` comment");
            directory.write_file(file_name, block).load_pack();
        }
        assert!(
            !blocks.is_empty() && directory.load_and_format_warnings().is_empty(),
            "{page}: {}",
            directory.load_and_format_warnings()
        );
    }
}

#[test]
fn format_reference_lists_every_built_in_asset_and_schema_field() {
    let repository_root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let reference_text = ["format", "art-and-sound", "commands"]
        .map(|page| fs::read_to_string(repository_root.join(format!("docs/{page}.md"))).unwrap())
        .concat();
    let files = polygon_invaders::vfs::open_built_in_assets().unwrap().files;
    let mut undocumented_names: Vec<String> = ["sprites", "backgrounds", "sounds"]
        .iter()
        .flat_map(|directory| files.iter().filter_map(|file| file.match_stem(directory, &["png", "wav", "ogg"])))
        .map(|stem| polygon_invaders::pack::SpriteStrip::parse_name_and_frame_count(stem).0.into())
        .collect();
    // `dynamic_value.rs` has run-time inputs, which are not RON keys.
    let is_definition_file = |file: &fs::DirEntry| file.file_name() != "dynamic_value.rs";
    for file in fs::read_dir(repository_root.join("src/pack/schema")).unwrap().flatten().filter(is_definition_file) {
        let source = fs::read_to_string(file.path()).unwrap();
        let fields = source.lines().filter_map(|line| Some(line.strip_prefix("    pub ")?.split_once(": ")?.0));
        // The key of `enemy_choice` is `enemy`.
        undocumented_names
            .extend(fields.filter(|field| !field.contains(' ') && *field != "enemy_choice").map(String::from));
    }
    undocumented_names.retain(|name| {
        ["`{}`", "({}:", " {}:"].iter().all(|pattern| !reference_text.contains(&pattern.replace("{}", name)))
    });
    assert_eq!(undocumented_names, [""; 0]);
}
