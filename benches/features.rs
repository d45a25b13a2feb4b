//! Benchmarks of each feature through its public interface, on small and large inputs.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::math::Vec2;
use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use image::{Rgba, RgbaImage};
use polygon_invaders::{
    bot::Bots,
    game::{
        EffectKind, Game, GameSetup, Intent, Intents, PresentationEvent, Shard, Team, TriggerState, create_shot_bundle,
    },
    pack::{self, Pack, PackSource, TICKS_PER_SECOND},
};

fn load_pack(path: impl AsRef<Path>) -> Arc<Pack> {
    PackSource::open(path.as_ref())
        .and_then(|source| pack::load_and_validate_pack(&source))
        .unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
        .pack
}

/// Runs the binary with one Rayon thread, and returns its stdout.
fn run_cli(arguments: &[&str]) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_polygon-invaders"));
    let output = command.args(arguments).env("RAYON_NUM_THREADS", "1").env_remove("CARGO_PKG_NAME").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Generates an irregular disc with holes, whose outline length grows with its area.
fn generate_rock_image(side_length: u32) -> RgbaImage {
    RgbaImage::from_fn(side_length, side_length, |x, y| {
        let position = Vec2::new(x as f32, y as f32);
        let noise = (position.x * 0.43).sin() * (position.y * 0.37).sin();
        Rgba([
            200,
            160,
            120,
            if position.distance(Vec2::splat(side_length as f32 / 2.0)) < side_length as f32 * 0.48 && noise < 0.75 {
                255
            } else {
                0
            },
        ])
    })
}

fn create_starter_pack(directory: &Path) -> String {
    let pack_path = directory.join("pack").to_string_lossy().into_owned();
    run_cli(&["new", &pack_path]);
    pack_path
}

fn bench_cli_commands(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("command");
    group.sampling_mode(SamplingMode::Flat);
    for wave_count in [10, 100, 1000] {
        let directory = tempfile::tempdir().unwrap();
        let (pack_path, pack_directory) = (create_starter_pack(directory.path()), directory.path().join("pack"));
        let wave_names: Vec<_> = (0..wave_count).map(|index| format!("wave-{index}")).collect();
        wave_names.iter().for_each(|name| {
            _ = fs::copy(pack_directory.join("waves/first.ron"), pack_directory.join(format!("waves/{name}.ron")))
                .unwrap()
        });
        fs::remove_file(pack_directory.join("waves/first.ron")).unwrap();
        let manifest = fs::read_to_string(pack_directory.join("pack.ron")).unwrap();
        fs::write(pack_directory.join("pack.ron"), manifest.replace(r#"["first"]"#, &format!("{wave_names:?}")))
            .unwrap();
        group.bench_function(format!("check-{wave_count}-waves"), |bencher| {
            bencher.iter(|| run_cli(&["check", &pack_path]))
        });
    }
    for side_length in [16, 162, 512] {
        let directory = tempfile::tempdir().unwrap();
        let sprite_path = directory.path().join("rock.png");
        generate_rock_image(side_length).save(&sprite_path).unwrap();
        group.bench_function(format!("outline-{side_length}"), |bencher| {
            bencher.iter(|| run_cli(&["outline", sprite_path.to_str().unwrap()]))
        });
    }
}

/// Measures loading a pack, as the editor does after each save.
fn bench_pack_reload(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("design");
    group.sampling_mode(SamplingMode::Flat);
    for name in ["starter", "campaign"] {
        group.bench_function(format!("reload-{name}"), |bencher| bencher.iter(|| load_pack(name)));
    }
}

/// Measures the tick on which a shot carves a hull and its outline is retraced.
fn bench_carving(criterion: &mut Criterion) {
    for side_length in [51, 162, 512] {
        let directory = tempfile::tempdir().unwrap();
        let pack_directory = Path::new(&create_starter_pack(directory.path())).to_owned();
        generate_rock_image(side_length).save(pack_directory.join("sprites/hull.png")).unwrap();
        fs::write(
            pack_directory.join("hull.ron"),
            r#"Definitions(enemies: {"hull": (sprite: "hull", surface: Erodes)})"#,
        )
        .unwrap();
        let wave = r#"Wave(name: "Hull", groups: [(fade_in: 0, at: (192, 300), layout: Points([(enemy: "hull"), (enemy: "crab", at: (0, -60))]))])"#;
        fs::write(pack_directory.join("waves/first.ron"), wave).unwrap();
        let pack = load_pack(&pack_directory);
        let create_game_with_shot = || {
            let mut game = Game::new(pack.clone(), GameSetup::default());
            game.tick(Intents::default());
            let shot = create_shot_bundle(
                &pack,
                pack.shots.find_id("bolt").unwrap(),
                Team::Player(0),
                Vec2::new(192.0, 300.0),
                Vec2::Y,
            );
            game.world_mut().spawn(shot);
            game
        };
        criterion.bench_function(&format!("carve/{side_length}"), |bencher| {
            bencher.iter_batched_ref(
                create_game_with_shot,
                |game| game.tick(Intents::default()),
                BatchSize::PerIteration,
            );
        });
    }
}

/// Measures the tick on which a sweeping beam cuts a rotating hull in two, while 200 shards fall past it.
fn bench_cutting(criterion: &mut Criterion) {
    for side_length in [162, 512] {
        let directory = tempfile::tempdir().unwrap();
        let pack_directory = Path::new(&create_starter_pack(directory.path())).to_owned();
        generate_rock_image(side_length).save(pack_directory.join("sprites/hull.png")).unwrap();
        // A comb sprite with 100 teeth, and a blade shot that cuts them all off as shards.
        let is_comb_pixel = |x: u32, y: u32| y == 0 || x % 5 < 3;
        let comb = RgbaImage::from_fn(500, 14, |x, y| Rgba([200, 160, 120, if is_comb_pixel(x, y) { 255 } else { 0 }]));
        comb.save(pack_directory.join("sprites/comb.png")).unwrap();
        RgbaImage::from_pixel(512, 1, Rgba([255; 4])).save(pack_directory.join("sprites/blade.png")).unwrap();
        let files = [
            (
                "pack.ron",
                r#"Pack(format: 2, title: "Cut", field: (width: 700, height: 900), ship: (gun: "cutter"), sectors: [(waves: ["first"])])"#,
            ),
            (
                "cut.ron",
                r#"Definitions(
                enemies: {
                    "hull": (sprite: "hull", surface: Erodes, breakable: true, anchor: (-60, 0), spin: 10),
                    "comb": (sprite: "comb", surface: Erodes, breakable: true, anchor: (0, 7)),
                },
                shots: {"blade": (sprite: "cannon-shot", burst: (sprite: "blade"))},
                guns: {"cutter": (beam: (sweep: 20))},
            )"#,
            ),
            (
                "waves/first.ron",
                r#"Wave(name: "Cut", groups: [(fade_in: 0, at: (350, 330), layout: Points([
                (enemy: "hull"), (enemy: "comb", at: (0, 270)), (enemy: "comb", at: (0, 295)), (enemy: "crab", at: (300, 500)),
            ]))])"#,
            ),
        ];
        files.iter().for_each(|(name, text)| fs::write(pack_directory.join(name), text).unwrap());
        let pack = load_pack(&pack_directory);
        let count_shards = |game: &Game| {
            let mut shard_count = 0;
            game.for_each_entity::<&Shard>(|_| shard_count += 1);
            shard_count
        };
        let create_game_with_shards = || {
            let mut game = Game::new(pack.clone(), GameSetup::default());
            game.tick(Intents::default());
            for y in [605.5, 630.5] {
                let blade = pack.shots.find_id("blade").unwrap();
                game.world_mut().spawn(create_shot_bundle(
                    &pack,
                    blade,
                    Team::Player(0),
                    Vec2::new(351.5, y),
                    Vec2::X * 0.01,
                ));
            }
            (0..8).for_each(|_| game.tick(Intents::default()));
            game
        };
        let fire_intents = Intents::from(Intent { trigger: TriggerState::Pressed, ..Intent::default() });
        let mut game = create_game_with_shards();
        let initial_shard_count = count_shards(&game);
        game.tick(fire_intents);
        println!("{initial_shard_count} shards before the cut, and {} after", count_shards(&game));
        assert!(
            initial_shard_count >= 200
                && game
                    .presentation_events()
                    .any(|event| matches!(event, PresentationEvent::PositionalEffect(EffectKind::ShardSevered, _)))
        );

        criterion.bench_function(&format!("cut/{side_length}"), |bencher| {
            bencher.iter_batched_ref(create_game_with_shards, |game| game.tick(fire_intents), BatchSize::PerIteration);
        });
        // On the next tick the beam continues its sweep, and carves both halves.
        let create_game_after_cut = || {
            let mut game = create_game_with_shards();
            game.tick(fire_intents);
            game
        };
        criterion.bench_function(&format!("cut/{side_length}-sweeping-on"), |bencher| {
            bencher.iter_batched_ref(create_game_after_cut, |game| game.tick(fire_intents), BatchSize::PerIteration);
        });
    }
}

/// Prints the `playtest` speed and the slowest campaign tick directly, because they are not Criterion means.
fn bench_full_games(_: &mut Criterion) {
    for name in ["classic", "campaign"] {
        let start = Instant::now();
        let results: serde_json::Value =
            serde_json::from_slice(&run_cli(&["playtest", name, "--runs", "4", "--json"])).unwrap();
        let sum_ticks = |json_key: &str| {
            results[json_key].as_array().unwrap().iter().map(|row| row["ticks"].as_f64().unwrap()).sum::<f64>()
        };
        let simulated_seconds = (sum_ticks("runs") + sum_ticks("waves")) / f64::from(TICKS_PER_SECOND);
        println!("playtest {name}: {:.0}× real time on one core", simulated_seconds / start.elapsed().as_secs_f64());
    }

    // Take each tick's minimum duration over three identical games, to exclude scheduler noise.
    let pack = load_pack("campaign");
    let measure_tick_durations = |_| {
        let (mut game, mut bots) =
            (Game::new(pack.clone(), GameSetup { is_invulnerable: true, ..GameSetup::default() }), Bots::new(1));
        let tick = || {
            let (intents, start) = (bots.compute_intents(&game), Instant::now());
            game.tick(intents);
            Some(start.elapsed()).filter(|_| game.progress().outcome().is_none())
        };
        std::iter::from_fn(tick).collect::<Vec<_>>()
    };
    let tick_durations = (0..3)
        .map(measure_tick_durations)
        .reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect())
        .unwrap();
    let (tick, max_duration) = tick_durations.iter().enumerate().max_by_key(|(_, duration)| **duration).unwrap();
    println!(
        "campaign: the slowest of {} ticks is number {tick}, {max_duration:?}; the mean is {:?}",
        tick_durations.len(),
        tick_durations.iter().sum::<Duration>() / tick_durations.len() as u32
    );
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1)).sample_size(10);
    targets = bench_cli_commands, bench_pack_reload, bench_carving, bench_cutting, bench_full_games
}
criterion_main!(benches);
