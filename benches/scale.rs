//! Measures how time and peak heap usage scale with ten times the shards, parts, escorts, beams, files or ticks.

#[allow(dead_code, unused_imports)]
#[path = "../tests/system/support/mod.rs"]
mod support;

use std::{
    fs::{self, File},
    io::BufWriter,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use image::{Rgba, RgbaImage};
use peak_alloc::PeakAlloc;
use polygon_invaders::{
    bot::Bots,
    game::{Beam, GameSetup, Match, Shard, Team},
    pack::{self, PackSource, TICKS_PER_SECOND},
    replay::{Replay, ReplayHeader, ReplayWriter},
};
use support::{FIRE_INTENT, TestDirectory, TestGame, WAVE_CLEAR_BLOCKER_GROUP, load_built_in_pack};

#[global_allocator]
static PEAK_ALLOCATOR: PeakAlloc = PeakAlloc;

const REPETITION_COUNT: usize = 3;

/// An operation's duration, and its peak additional heap usage in bytes.
type ResourceUsage = (Duration, usize);

fn main() {
    let cases: [(&str, u32, fn(u32) -> ResourceUsage); 13] = [
        ("shards, cut at once and falling for 30 ticks", 100, bench_shards),
        ("pieces of one enemy, cut loose at once with a part on each", 400, bench_shards_with_parts),
        ("parts of one enemy, killed at once", 800, |count| bench_parts(count, true)),
        ("parts with a gun that waits for `Destroyed`, for 60 ticks", 800, |count| bench_parts(count, false)),
        ("enemies, of which a tenth dive with two escorts, for 70 ticks", 900, bench_escorts),
        ("enemies that one shot pierces", 900, bench_piercing),
        ("trailing links of roaming chains, for 60 ticks", 800, bench_chains),
        ("shots that bounce among 100 blocks and the edges, for 60 ticks", 1000, bench_bouncing_shots),
        ("beams among 20 spinning mirrors, for 180 ticks", 6, bench_beams),
        ("files, written as a zip", 1900, bench_zip_write),
        ("files, loaded from a zip", 1900, bench_zip_load),
        ("minutes of Classic, played and recorded", 6, bench_replay_write),
        ("minutes of that, opened and read through", 6, bench_replay_read),
    ];
    for (name, count, run_benchmark) in cases {
        let measure_min_usage = |count| (0..REPETITION_COUNT).map(|_| run_benchmark(count)).min().unwrap();
        let ((base_duration, base_memory), (scaled_duration, scaled_memory)) =
            (measure_min_usage(count), measure_min_usage(10 * count));
        let (duration_ratio, memory_ratio) =
            (scaled_duration.div_duration_f64(base_duration), scaled_memory as f64 / base_memory as f64);
        let (base_memory, scaled_memory) = (base_memory / 1000, scaled_memory / 1000);
        println!("{count} and {count}0 {name}");
        println!(
            "    {base_duration:.1?} and {scaled_duration:.1?}: {duration_ratio:.1}×; {base_memory} and {scaled_memory} KB: {memory_ratio:.1}×"
        );
    }
    let [near, far] =
        [192, 2000].map(|mirror_x| (0..REPETITION_COUNT).map(|_| bench_beam_fan(mirror_x).0).min().unwrap());
    println!("64 sweeping beams for 60 ticks, with 20 spinning mirrors and with none near");
    println!("    {near:.1?} and {far:.1?}: {:.1}×", near.div_duration_f64(far));
}

fn measure_usage(operation: impl FnOnce()) -> ResourceUsage {
    PEAK_ALLOCATOR.reset_peak_usage();
    let (initial_heap_bytes, start) = (PEAK_ALLOCATOR.current_usage(), Instant::now());
    operation();
    (start.elapsed(), PEAK_ALLOCATOR.peak_usage() - initial_heap_bytes)
}

fn format_group_ron(enemy: &str, positions: &[Vec2]) -> String {
    let points: String =
        positions.iter().map(|Vec2 { x, y }| format!(r#"(enemy: "{enemy}", at: ({x}, {y})),"#)).collect();
    format!("(at: (0, 0), fade_in: 0, layout: Points([{points}]))")
}

fn bench_shards(count: u32) -> ResourceUsage {
    let compute_position = |index: u32| UVec2::new(100 + index % 50 * 30, 300 + index / 50 * 80).as_vec2();
    let positions: Vec<_> = (0..count).map(compute_position).collect();
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"ledge": (sprite: "ledge", surface: Erodes, breakable: true, anchor: (-8, 0))},
        shots: {"knife": (sprite: "dot", burst: (sprite: "dot"))}"#,
        &format!("{WAVE_CLEAR_BLOCKER_GROUP}, {}", format_group_ron("ledge", &positions)),
    );
    let (outer_row, middle_row) = ("####......##########", "####################");
    directory
        .write_sprite("ledge", &[outer_row, outer_row, middle_row, outer_row, outer_row])
        .add_manifest_fields("field: (width: 2000, height: 2000)");
    let mut game = TestGame::with_invulnerable_ship(directory.load_pack());
    let usage = measure_usage(|| {
        for position in positions {
            game.spawn_test_shot("knife", Team::Player(0), position - Vec2::new(2.5, 0.1), Vec2::Y * 0.01);
        }
        game.run_idle_ticks(30);
    });
    let mut shard_count = 0;
    game.for_each_entity::<&Shard>(|_| shard_count += 1);
    assert_eq!(shard_count, count);
    usage
}

/// Returns `count` positions, in rows of 100 that are `pitch` apart.
fn compute_grid_positions(count: u32, pitch: Vec2) -> Vec<Vec2> {
    (0..count).map(|index| UVec2::new(index % 100, index / 100).as_vec2() * pitch).collect()
}

fn format_parts_ron(enemy: &str, positions: &[Vec2]) -> String {
    positions.iter().map(|Vec2 { x, y }| format!(r#"(enemy:"{enemy}",at:({x},{y})),"#)).collect()
}

fn bench_shards_with_parts(count: u32) -> ResourceUsage {
    // The pieces are isolated pixels, so the first carve detaches them all.
    let positions: Vec<_> = compute_grid_positions(count, Vec2::splat(2.0)).iter().map(|at| *at - 99.5).collect();
    let definitions = format!(
        r#"enemies: {{"cargo": (sprite: "dot"), "sieve": (sprite: "sieve", surface: Erodes, breakable: true, anchor: (96, 96),
        parts: [{}])}}"#,
        format_parts_ron("cargo", &positions)
    );
    let groups = format!("{WAVE_CLEAR_BLOCKER_GROUP}, {}", format_group_ron("sieve", &[Vec2::splat(140.0)]));
    let directory = TestDirectory::with_minimal_pack(&definitions, &groups);
    let is_solid =
        |x: u32, y: u32| x > 190 && y < 9 || x.is_multiple_of(2) && y % 2 == 1 && (199 - y) / 2 < count / 100;
    directory.write_image(
        "sprites/sieve.png",
        &RgbaImage::from_fn(200, 200, |x, y| Rgba([255 * u8::from(is_solid(x, y)); 4])),
    );
    let mut game = TestGame::with_invulnerable_ship(directory.load_pack());
    let usage = measure_usage(|| {
        game.spawn_test_shot("dot", Team::Player(0), Vec2::splat(239.5), Vec2::Y * 0.01);
        game.run_idle_ticks(2);
    });
    let mut shard_count = 0;
    game.for_each_entity::<&Shard>(|_| shard_count += 1);
    assert_eq!(shard_count, count);
    usage
}

fn bench_parts(count: u32, kills_parts: bool) -> ResourceUsage {
    let definitions = format!(
        r#"enemies: {{"key": (sprite: "dot"), "turret": (sprite: "dot", guns: ["waiting"]),
        "boss": (sprite: "dot", parts: [{} (enemy: "key", at: (-9, 0))])}}, guns: {{"waiting": (shot: "dot", when: Destroyed("key"))}}"#,
        format_parts_ron("turret", &compute_grid_positions(count, Vec2::new(3.0, 2.0)))
    );
    let directory = TestDirectory::with_minimal_pack(&definitions, &format_group_ron("boss", &[Vec2::new(40.0, 60.0)]));
    let mut game = TestGame::new(directory.replace_in_file("things.ron", "at:(0,0)", "at:(0,-9)").load_pack());
    let turrets = game.find_enemies(&["turret"]);
    let usage = measure_usage(|| {
        for &turret in turrets.iter().filter(|_| kills_parts) {
            game.spawn_test_shot("dot", Team::Player(0), game.get_position(turret), Vec2::Y * 0.01);
        }
        game.run_idle_ticks(if kills_parts { 1 } else { 60 });
    });
    assert_eq!(game.find_enemies(&["turret"]).is_empty(), kills_parts);
    usage
}

fn create_grid_game(count: u32, definitions: &str, group_fields: &str) -> TestGame {
    let rows = vec!["s".repeat(100); count as usize / 100];
    let group = format!(
        r#"(fade_in: 0, at: (192, 150), layout: Grid(legend: {{'s': "pixel"}}, rows: {rows:?}, pitch: (3, 2)), {group_fields})"#
    );
    let definitions = format!(r#"enemies: {{"pixel": (sprite: "dot")}}, {definitions}"#);
    let directory = TestDirectory::with_minimal_pack(&definitions, &group);
    TestGame::new(directory.write_sprite("blade", &[&"#".repeat(320)]).load_pack())
}

fn bench_escorts(count: u32) -> ResourceUsage {
    let dives = format!(r#"dives: [(every: 1, path: "dip", count: {}, escorts: (count: 2))]"#, count / 10);
    let mut game = create_grid_game(count, r#"paths: {"dip": (steps: [Line(0, -5)])}"#, &dives);
    measure_usage(|| game.run_idle_ticks(70))
}

fn bench_chains(count: u32) -> ResourceUsage {
    let definitions = r#"enemies: {"link": (sprite: "dot"), "head": (sprite: "dot", phases: [(path: "roam")],
        parts: [(enemy: "link", at: (0, 2), links: 32, joint: Trail, on_parent_death: Detach())])},
        paths: {"roam": (speed: Random(50, 150), steps: [Line(1, -1), Roam(floor: 60)])}"#;
    let group = format!(r#"(fade_in: 0, layout: Ring(enemies: ["head"], count: {}, radius: 50))"#, count / 32);
    let mut game = TestGame::from_ron(definitions, &group);
    measure_usage(|| game.run_idle_ticks(60))
}

fn bench_bouncing_shots(count: u32) -> ResourceUsage {
    let definitions = r#"enemies: {"wall": (sprite: "block", surface: Armour)},
        shots: {"ball": (sprite: "dot", bounces: [Sides, Ceiling, Ground, Armour])}"#;
    let mut game =
        TestGame::from_ron(definitions, r#"(fade_in: 0, layout: Ring(enemies: ["wall"], count: 100, radius: 70))"#);
    for index in 0..count {
        let velocity = Vec2::from_angle(index as f32) * 3.0;
        game.spawn_test_shot("ball", Team::Player(0), Vec2::new(192.0, 180.0), velocity);
    }
    measure_usage(|| game.run_idle_ticks(60))
}

fn bench_piercing(count: u32) -> ResourceUsage {
    let mut game = create_grid_game(count, r#"shots: {"blade": (sprite: "blade", pierce: 10000)}"#, "");
    let usage = measure_usage(|| {
        game.spawn_test_shot("blade", Team::Player(0), Vec2::new(192.0, 50.0), Vec2::Y * 200.0);
        game.run_idle_ticks(1);
    });
    assert_eq!(game.first_player().total_stats.kills, count);
    usage
}

/// Measures 64 fast-sweeping beams below a ring of 20 spinning mirrors that is centred at `mirror_x`.
fn bench_beam_fan(mirror_x: u32) -> ResourceUsage {
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"mirror": (sprite: "mirror-short", surface: Mirror, spin: 200)},
        guns: {"fan": (beam: (sweep: 720), count: 64, spread: 5)}"#,
        &format!(
            r#"{WAVE_CLEAR_BLOCKER_GROUP}, (at: ({mirror_x}, 150), fade_in: 0, layout: Ring(enemies: ["mirror"], count: 20, radius: 95))"#
        ),
    );
    let mut game = TestGame::new(directory.replace_in_file("pack.ron", r#"gun: "gun""#, r#"gun: "fan""#).load_pack());
    measure_usage(|| game.run_ticks(60, FIRE_INTENT))
}

fn bench_beams(count: u32) -> ResourceUsage {
    let compute_row_positions = |count: u32, y: f32| -> Vec<_> {
        (0..count).map(|index| Vec2::new(384.0 * (index as f32 + 0.5) / count as f32, y)).collect()
    };
    let mirror_positions = [compute_row_positions(10, 90.0), compute_row_positions(10, 150.0)].concat();
    let directory = TestDirectory::with_minimal_pack(
        r#"enemies: {"lamp": (sprite: "dot", guns: ["ray"]), "mirror": (sprite: "mirror", surface: Mirror, neutral: true, spin: 40)},
        guns: {"ray": (beam: (seconds: 9, sweep: 5), delay: 0)}"#,
        &format!(
            "{}, {}",
            format_group_ron("lamp", &compute_row_positions(count, 230.0)),
            format_group_ron("mirror", &mirror_positions)
        ),
    );
    let mut game = TestGame::with_invulnerable_ship(directory.load_pack());
    let usage = measure_usage(|| game.run_idle_ticks(180));
    let mut active_beam_count = 0;
    game.for_each_entity::<&Beam>(|beam| active_beam_count += u32::from(beam.is_active()));
    assert_eq!(active_beam_count, count);
    usage
}

fn create_pack_with_files(count: u32) -> TestDirectory {
    let directory = TestDirectory::with_starter_pack();
    for index in 0..count {
        fs::hard_link(directory.join("sprites/kite.png"), directory.join(&format!("sprites/{index}.png"))).unwrap();
    }
    directory
}

fn bench_zip_write(count: u32) -> ResourceUsage {
    let directory = create_pack_with_files(count);
    measure_usage(|| {
        let source = PackSource::open(directory.path()).unwrap();
        pack::write_zip(&source.file_tree, BufWriter::new(File::create(directory.join("it.zip")).unwrap())).unwrap();
    })
}

fn bench_zip_load(count: u32) -> ResourceUsage {
    let directory = create_pack_with_files(count);
    assert!(directory.run_cli(&["share", ".", "it.zip"]).status.success());
    measure_usage(|| _ = load_built_in_pack(directory.join("it.zip").to_str().unwrap()))
}

fn record_replay(minutes: u32, directory: &TestDirectory) -> u32 {
    let pack = load_built_in_pack("classic");
    let file = BufWriter::new(File::create(directory.join("it.replay")).unwrap());
    let mut writer = ReplayWriter::new(file, &ReplayHeader::default(), &pack).unwrap();
    let (mut game_match, mut bots) = (Match::new(pack, GameSetup { is_invulnerable: true, ..default() }), Bots::new(1));
    let tick_count = minutes * 60 * TICKS_PER_SECOND;
    for _ in 0..tick_count {
        game_match.tick(bots.compute_intents(game_match.current_game()));
        writer.push_snapshot(&game_match.capture_snapshot()).unwrap();
    }
    assert_eq!(game_match.outcome(), None);
    writer.finish().unwrap();
    tick_count
}

fn bench_replay_write(minutes: u32) -> ResourceUsage {
    measure_usage(|| _ = record_replay(minutes, &TestDirectory::new()))
}

fn bench_replay_read(minutes: u32) -> ResourceUsage {
    let directory = TestDirectory::new();
    let tick_count = record_replay(minutes, &directory);
    measure_usage(|| {
        let mut replay = Replay::open(&directory.join("it.replay")).unwrap();
        for tick in 0..tick_count {
            replay.read_snapshot(tick).unwrap();
        }
    })
}
