//! Benchmarks of the UI, driven by keyboard and mouse messages with no renderer. They report worst cases, so they
//! print their results directly instead of using Criterion.

mod editor;
mod packs;
mod replays;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/system/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

fn measure_duration(operation: impl FnOnce()) -> Duration {
    let start = Instant::now();
    operation();
    start.elapsed()
}

fn main() {
    let name_filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, run_benchmark) in [
        ("design", editor::run_benchmarks as fn()),
        ("packs", packs::run_benchmarks),
        ("replays", replays::run_benchmarks),
    ] {
        if name_filter.as_deref().is_none_or(|name_filter| name_filter == name) {
            run_benchmark();
        }
    }
}
