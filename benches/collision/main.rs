//! Times this crate's collision beside parry2d's and avian2d's, on the same shapes in one run. Each case first checks
//! that the answers agree. `docs/performance.md` has the figures.

#[cfg(feature = "avian-benchmark")]
mod avian;
mod frames;
mod pairs;
mod parry;
mod scenes;
mod shapes;
#[cfg(feature = "game")]
mod ticks;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();
    pairs::bench_pairs(&mut criterion);
    frames::bench_frames(&mut criterion);
    #[cfg(feature = "game")]
    ticks::bench_ticks(&mut criterion);
    #[cfg(feature = "avian-benchmark")]
    avian::bench_updates(&mut criterion);
    criterion.final_summary();
}
