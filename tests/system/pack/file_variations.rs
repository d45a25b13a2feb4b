//! Variations in encoding, formatting and file names do not change the game.

use std::fs;

use crate::support::*;
use polygon_invaders::pack::{Frame, decode_png};

const STARTER_RON_FILES: [&str; 3] = ["pack.ron", "definitions.ron", "waves/first.ron"];

fn compute_state_hash_and_title(directory: &TestDirectory) -> (u64, String) {
    assert_eq!(directory.load_and_format_warnings(), "");
    let mut game = TestGame::new(directory.load_pack());
    game.run_ticks(400, FIRE_INTENT);
    (game.compute_state_hash(), game.pack().title.to_string())
}

fn create_pack_with_accented_names() -> TestDirectory {
    let directory = TestDirectory::with_starter_pack();
    directory.replace_in_file("pack.ron", "My Pack", "Guêpes à gogo").replace_in_file(
        "definitions.ron",
        r#""wasp": "#,
        r#""guêpe": "#,
    );
    directory.write_file(
        "waves/first.ron",
        directory
            .read_file("waves/first.ron")
            .replace("\"wasp\"", "\"guêpe\"")
            .replace("'w'", "'ê'")
            .replace("ww", "êê"),
    );
    directory
}

#[test]
fn encoding_line_endings_and_formatting_do_not_change_game_state() {
    let expected = compute_state_hash_and_title(&create_pack_with_accented_names());
    let text_transforms: [fn(String) -> Vec<u8>; 9] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.replace('\n', "\r\n").replace("    ", "\t").into(),
        |text| text.replace(": ", " /* why */ : /* , ) */ ").replace(",\n", " // note\n,\n").into(),
        |text| {
            text.replace("speed: 90", "speed: 90.0")
                .replace("width: 48,", "width: 48.,")
                .replace("Wrap,", "Wrap")
                .into()
        },
        |text| format!("{text}// no line end after this").into(),
        |text| text.replace("guê", "gue\u{302}").replace("Guê", "Gue\u{302}").replace("êê", "e\u{302}e\u{302}").into(),
    ];
    for (case_index, transform_text) in text_transforms.into_iter().enumerate() {
        let directory = create_pack_with_accented_names();
        STARTER_RON_FILES
            .iter()
            .for_each(|name| _ = directory.write_file(name, transform_text(directory.read_file(name))));
        assert_eq!(compute_state_hash_and_title(&directory), expected, "variant {case_index}");
    }
}

#[test]
fn ignored_files_file_name_case_and_short_rows_do_not_change_game_state() {
    let (expected, directory) =
        (compute_state_hash_and_title(&TestDirectory::with_starter_pack()), TestDirectory::with_starter_pack());
    for ignored_path in [
        "waves/._first.ron",
        "waves/first.ron~",
        "waves/.first.ron.swp",
        "waves/#first.ron#",
        ".DS_Store",
        "__MACOSX/pack.ron",
        ".git/x.ron",
        "notes.txt",
    ] {
        directory.write_file(ignored_path, [0, 159, 146, 150]);
    }
    directory.replace_in_file("waves/first.ron", "....k....", "    k");
    for (original_path, renamed_path) in [
        ("sprites/kite.png", "sprites/Kite.PNG"),
        ("sprites", "Sprites"),
        ("waves/first.ron", "waves/FIRST.Ron"),
        ("pack.ron", "Pack.ron"),
    ] {
        fs::rename(directory.join(original_path), directory.join(renamed_path)).unwrap();
    }
    assert_eq!(compute_state_hash_and_title(&directory), expected);
}

#[test]
fn legacy_encoding_is_rejected_with_error_location() {
    let directory = create_pack_with_accented_names();
    let errors = directory
        .write_file("pack.ron", encoding_rs::WINDOWS_1252.encode(&directory.read_file("pack.ron")).0)
        .load_expecting_errors();
    assert!(errors.contains("save the file as UTF-8") && errors.contains("pack.ron:6:15"), "{errors}");
}

#[test]
fn all_png_colour_types_trace_to_the_same_outline() {
    use png::{BitDepth::*, ColorType::*};
    const PIXEL_ROWS: [&str; 3] = ["##.#.###", "#..##..#", ".######."];
    let encode_png = |colour_type, bit_depth, transparency: &[u8], [transparent_sample, opaque_sample]: [&[u8]; 2]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 8, 3);
        encoder.set_color(colour_type);
        encoder.set_depth(bit_depth);
        if colour_type == Indexed {
            encoder.set_palette(vec![255, 0, 255, 0, 0, 0]);
        }
        if !transparency.is_empty() {
            encoder.set_trns(transparency.to_vec());
        }
        let samples: Vec<u8> = PIXEL_ROWS
            .concat()
            .bytes()
            .flat_map(|pixel| if pixel == b'#' { opaque_sample } else { transparent_sample })
            .copied()
            .collect();
        let pack_bits = || samples.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect();
        encoder
            .write_header()
            .unwrap()
            .write_image_data(&if bit_depth == One { pack_bits() } else { samples })
            .unwrap();
        bytes
    };
    for (case_index, png_bytes) in [
        encode_png(Rgba, Eight, &[], [&[255, 255, 255, 0], &[0, 0, 0, 255]]),
        encode_png(Rgba, Eight, &[], [&[9, 9, 9, 127], &[9, 9, 9, 128]]),
        encode_png(Rgba, Sixteen, &[], [&[9, 9, 9, 9, 9, 9, 0x7f, 0xff], &[9, 9, 9, 9, 9, 9, 0x80, 0]]),
        encode_png(Rgb, Eight, &[0, 255, 0, 0, 0, 255], [&[255, 0, 255], &[255, 0, 254]]),
        encode_png(GrayscaleAlpha, Eight, &[], [&[200, 0], &[200, 255]]),
        encode_png(GrayscaleAlpha, Sixteen, &[], [&[200, 0, 0, 0], &[200, 0, 255, 255]]),
        encode_png(Grayscale, Eight, &[0, 0], [&[0], &[1]]),
        encode_png(Indexed, Eight, &[0], [&[0], &[1]]),
        encode_png(Indexed, One, &[0], [&[0], &[1]]),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(
            Frame::trace_outline(&decode_png(png_bytes).unwrap()).rings,
            Frame::trace_outline(&parse_ascii_image(&PIXEL_ROWS)).rings,
            "PNG variant {case_index}"
        );
    }
}
