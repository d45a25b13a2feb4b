//! Tests of the `audio` module.

mod playback;
