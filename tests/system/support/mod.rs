//! Test helpers: a headless app, a game wrapper, temporary pack directories and file encoders.

mod encoders;
mod test_app;
mod test_directory;
mod test_game;

pub use crate::support::encoders::{AsepriteLayer, encode_aseprite, encode_gif, encode_zip};
pub use crate::support::test_app::TestApp;
pub use crate::support::test_directory::{
    TestDirectory, WAVE_CLEAR_BLOCKER_GROUP, decode_output, format_group, load_built_in_pack, parse_ascii_image,
};
pub use crate::support::test_game::{
    CUTTER_INTENT, FIRE_INTENT, IDLE_INTENT, MOVE_LEFT_INTENT, MOVE_RIGHT_INTENT, TestGame,
};

/// Returns a proptest configuration with a fixed seed, so that failures are reproducible.
pub fn create_proptest_config(case_count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1978);
    proptest::test_runner::Config { cases: case_count, rng_seed, failure_persistence: None, ..Default::default() }
}
