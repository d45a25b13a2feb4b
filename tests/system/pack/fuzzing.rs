//! Fuzz tests: a valid pack never panics, a pack without warnings terminates, and no input panics `check`.

use crate::support::*;
use bevy::prelude::*;
use polygon_invaders::{
    bot::Bots,
    collision::{Hit, PolygonCollider, Pose, SpawnIndex},
    game::{Enemy, GameSetup, SpawnState, Team},
    geometry::{Bounds, Contact},
    pack::Surface,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// The pack grammar. `<name>` expands to a random alternative of that rule. Numbers favour their range limits.
const GRAMMAR: &[(&str, &[&str])] = &[
    ("xy", &["0", "0", "1", "-30", "60.5", "200", "4096", "-4096"]),
    ("near", &["0", "1", "-20", "45"]),
    ("far", &["0", "0.001", "16", "4096"]),
    ("pitch", &["1", "20", "4096"]),
    ("secs", &["0", "0", "0.01", "0.3", "1"]),
    ("period", &["0.01", "0.2", "1", "3600"]),
    ("deg", &["0", "45", "-180", "3600"]),
    ("spin", &["0", "30", "-720"]),
    ("bool", &["true", "false"]),
    (
        "count",
        &[
            "1",
            "2",
            "5",
            "Cycle(by: Shots, from: 7, values: [1, 3])",
            "Steps(by: Alive, values: {3: 2, 1: 4})",
            "Random(1, 4)",
        ],
    ),
    ("speed", &["1", "90", "4096", "Random(4096, 1)", "Difficulty(easy: 1, normal: 200, hard: 3)"]),
    ("sprite", &[r#""dot""#, r#""block""#, r#""shield""#, r#""blink""#]),
    ("enemy", &[r#""a""#, r#""b""#, r#""c""#, r#"OneOf(["a", "c"])"#]),
    ("gun", &[r#""g""#, r#""h""#]),
    ("ship gun", &[r#""gun""#, "<gun>"]),
    ("path", &[r#""p""#, r#""q""#]),
    ("surface", &["Soft", "Soft", "Soft", "Armour", "Mirror", "Erodes"]),
    (
        "when",
        &[
            "Always",
            "Always",
            "After(<secs>)",
            "AliveAtMost(2)",
            "<signal>",
            "Not(<when>)",
            "Any([<when>, <when>])",
            r#"Cleared("first")"#,
            r#"Below("first", <xy>)"#,
        ],
    ),
    (
        "step",
        &[
            "Line(<xy>, <xy>)",
            "To(<xy>, <xy>)",
            "Arc(radius: <pitch>, degrees: <deg>)",
            "Curve(via: (<xy>, <xy>), to: (<xy>, <xy>))",
            "Toward(distance: <far>)",
            "Toward(distance: <far>, turn: 720)",
            "<roam>",
            "Speed(<speed>)",
            "Wait(<secs>)",
            "Fire(<gun>)",
            "Wrap",
            "Home",
            "Leave",
            "Repeat(times: 3, steps: [<step>])",
        ],
    ),
    ("Path", &["(speed: <speed>, wraps: <wraps>, steps: [<step>, <step>, <step>])"]),
    ("wraps", &["Never", "Never", "Sideways", "AllRound"]),
    (
        "Shot",
        &[
            "(sprite: <sprite>, speed: <speed>, pierce: 3, fragile: <bool>, seconds: <period>, burst: (sprite: <sprite>, seconds: 0.01))",
            "(sprite: <sprite>, homing: 720)",
            "(sprite: <sprite>, speed: <speed>, curve: <spin>, bounces: [Sides, <bounce>, <bounce>], on_land: [<action>])",
            r#"(sprite: <sprite>, curve: <spin>, accelerate: (to: <pitch>, rate: <pitch>), seconds: <period>, on_end: ["last"])"#,
        ],
    ),
    (
        "Gun",
        &[
            r#"(shot: "s", every: <secs>, warning: <secs>, when: <when>, aim: Player, count: <count>, spread: <deg>, turn: <deg>, burst: <count>, burst_gap: <period>, muzzle: (<near>, <near>))"#,
            r#"(shot: "s", every: 0, limit: 2, clearance: <secs>, spacing: <far>, count: 2)"#,
            "(beam: (seconds: <period>, guide: 0.25, width: <width>, sweep: <spin>), every: <secs>, count: <count>, spread: <deg>, muzzle: (<near>, <near>))",
            "(<spawn>, every: <secs>, limit: 5, count: <count>, spread: <deg>)",
        ],
    ),
    ("width", &["1", "64"]),
    (
        "effect",
        &[
            "Rapid(<scale>)",
            "Pierce(3)",
            "Bite(<sprite>)",
            "Recharge(<scale>)",
            "Charges(2)",
            "Cutter(beams: 5, spread: <deg>, width: <scale>, seconds: <scale>)",
        ],
    ),
    (
        "Part",
        &[
            "(sprite: <sprite>, surface: <surface>, guns: [<ship gun>], effects: [<effect>], most: 9)",
            "(sprite: <sprite>, surface: <surface>, mount: Nose, emits: true, effects: [<effect>, <effect>])",
        ],
    ),
    (
        "spawn",
        &[
            r#"spawn: (enemy: "d")"#,
            r#"spawn: (enemy: "d", path: <path>, repeat: <bool>, optional: <bool>, fade_in: <secs>)"#,
        ],
    ),
    ("bounce", &["Ceiling", "Ground", "Ship", "Soft", "Armour", "Erodes"]),
    ("action", &[r#""last""#, r#"Signal("s")"#, r#"Give("m")"#, "LoseShip"]),
    (
        "events",
        &[
            "on_hit: []",
            "on_hit: []",
            r#"on_hit: [<action>, Attach(enemy: "d", <placed>, <joint>)]"#,
            r#"on_ship_lost: [<action>, Attach(enemy: "d", <joint>)]"#,
            "on_land: [Settle, <action>], shards: (gravity: <pitch>, tumble: 10)",
        ],
    ),
    (
        "joint",
        &[
            "links: 1",
            "links: 1",
            "pivot: (<near>, <near>), links: <links>, joint: <joint motion>, on_parent_death: <parent death>",
        ],
    ),
    ("roam", &["Roam(distance: <far>, degrees: <deg>, clearance: <pitch>, floor: <far>)"]),
    ("signal", &[r#"Signal("s")"#]),
    ("death actions", &[r#"[Signal("s")]"#]),
    ("links", &["1", "3"]),
    (
        "joint motion",
        &[
            "Fixed",
            "Swing(degrees: <deg>, seconds: <period>, phase: <deg>)",
            "Aim()",
            "Aim(rate: 720, limits: (<deg>, <deg>))",
            "Trail",
            "Pull(<pitch>)",
        ],
    ),
    ("parent death", &["Die", "Fall", "Detach()", "Detach(path: <path>, repeat: <bool>)"]),
    ("helper", &["", "", r#"(at: (<xy>, <xy>), layout: Points([(enemy: "helper")]), motion: [<motion>])"#]),
    ("wave ship", &["", "", "ship: (gun: <gun>, sprites: [<sprite>], speed: 4096),"]),
    ("faces", &["Down", "Travel", "Player"]),
    ("scale", &["1", "1", "0.1", "10"]),
    (
        "body",
        &[
            r#"sprite: <sprite>, scale: <scale>, spin: <spin>, faces: <faces>, neutral: <bool>, guns: [<gun>], drops: [(item: "i")]"#,
        ],
    ),
    (
        "phases",
        &[
            "surface: <surface>",
            r#"on_death: ["last"]"#,
            "surface: Erodes, breakable: true, anchor: (0, 0)",
            r#"phases: [(name: "x", surface: <surface>, until: <when>, path: <path>), (surface: <surface>, until: After(<secs>), next: "x")]"#,
            r#"phases: [(name: "x", until: After(<secs>), next: "x", unless: <when>, surface: <surface>), (path: <path>)]"#,
            "phases: [(surface: <surface>, until: <when>), (until: HealthBelow(1), sprite: <sprite>), (guns: [<gun>], surface: <surface>)]",
        ],
    ),
    ("placed", &["at: (<near>, <near>), angle: <deg>, flip: <bool>"]),
    (
        "layout",
        &[
            "Grid(legend: {'x': <enemy>}, rows: [\"x.x\", \"x\"], pitch: (<pitch>, <pitch>))",
            "Ring(enemies: [<enemy>], count: 3, radius: <far>)",
            "Points([(enemy: <enemy>, <placed>)])",
        ],
    ),
    (
        "motion",
        &[
            "Spin(<spin>)",
            "Breathe(width: <scale>, height: <scale>, seconds: <period>)",
            "Sway(width: <xy>, height: <xy>, seconds: <period>)",
            "Follow(path: <path>, repeat: <bool>)",
            "March(step: <far>, drop: <far>, ripple: <count>, margins: (<far>, <far>), pause: <secs>)",
        ],
    ),
    ("escorts", &["None", "(count: 2)"]),
    ("ending", &["", "", "until: <when>,", "until: After(5), clean_sweep: 7,"]),
    ("who", &["Each", "Random", "AbovePlayer"]),
    (
        "extra",
        &[
            "optional: false",
            "every: <period>",
            "entries: [(from: (<xy>, <xy>), path: <path>, gap: <secs>, mirror: <bool>)]",
            "entries: [(from: (<xy>, <xy>), path: <path>, slots: Numbers([1]))]",
            "at: (192, 26)",
            "until: <when>",
        ],
    ),
    (
        "group",
        &[
            "layout: <layout>, mirror: <bool>, fade_in: <secs>, motion: [<motion>, <motion>], <extra>, dives: [(every: <period>, path: <path>, count: <count>, warning: <secs>, escorts: <escorts>)], guns: [(gun: <gun>, who: <who>)]",
        ],
    ),
];

/// Rules that override `GRAMMAR` when a wave is played to its end. They omit alternatives that would take hours
/// or always cause a warning, and add a boss for groups' start conditions.
const FAST_GRAMMAR_OVERRIDES: &[(&str, &[&str])] = &[
    ("speed", &["90", "400", "4096", "Difficulty(easy: 1, normal: 200, hard: 3)"]),
    ("period", &["0.01", "0.2", "1", "5"]),
    ("far", &["0", "2", "16", "500"]),
    ("xy", &["0", "0", "1", "-30", "60.5", "200", "500", "-500"]),
    ("pitch", &["1", "20", "300"]),
    ("body", &[r#"sprite: <sprite>, scale: <scale>, spin: <spin>, faces: <faces>, neutral: <bool>, guns: [<gun>]"#]),
    ("sprite", &[r#""dot""#, r#""block""#, r#""shield""#]),
    ("Gun", &[r#"(shot: "s", every: 5, when: <when>)"#, "(<spawn>, every: 5)", "(beam: (), every: 5)"]),
    // `check` does not analyze these, so a wave that has them may fail to end without a warning.
    ("enemy", &[r#""a""#, r#""b""#, r#""c""#]),
    ("events", &["on_hit: []"]),
    ("joint", &["links: 1"]),
    ("roam", &["Wait(0)"]),
    ("signal", &["Always"]),
    ("death actions", &["[]"]),
    ("start", &["<when>", "HealthBelow(0.5)", "Phase(2)", r#"Destroyed("c")"#, r#"All([Present("first"), <start>])"#]),
];

const DEFINITIONS_TEMPLATE: &str = r#"
    enemies: {
        "a": (boss: "A", throes: <secs>, <body>, <phases>, <events>, parts: [(enemy: "b", <placed>, <joint>), (enemy: "c", <placed>)]),
        "b": (<body>, <phases>, <events>, parts: [(enemy: "c", <placed>, <joint>)]),
        "c": (<body>, on_death: <death actions>),
        "helper": (guns: [<gun>], spin: Random(-720, 720), scale: OneOf([0.1, 10]), parts: [(enemy: "d", <joint>)]),
        "d": (like: "block", scale: <scale>, surface: <surface>),
    },
    shots: {"s": <Shot>}, guns: {"g": <Gun>, "h": <Gun>, "last": (<spawn>)}, paths: {"p": <Path>, "q": <Path>},
    items: {"i": (sprite: <sprite>, seconds: <period>, speed: 4096, effects: [Gun(<gun>), Speed(10), Life, <effect>])},
    ship_parts: {"m": <Part>, "n": <Part>}"#;

fn expand_template(template: &str, overrides: &[(&str, &[&str])], rng: &mut Pcg32) -> String {
    let Some((prefix, (rule_name, suffix))) =
        template.split_once('<').and_then(|(prefix, rest)| Some((prefix, rest.split_once('>')?)))
    else {
        return template.into();
    };
    let alternatives = overrides.iter().chain(GRAMMAR).find(|(rule, _)| *rule == rule_name).unwrap().1;
    let alternative = alternatives[rng.random_range(0..alternatives.len())];
    format!("{prefix}{}{}", expand_template(alternative, overrides, rng), expand_template(suffix, overrides, rng))
}

fn get_seed_range(default_count: u64) -> std::ops::Range<u64> {
    0..std::env::var("GENERATED_PACKS").map_or(default_count, |count| count.parse().unwrap())
}

#[test]
fn valid_generated_packs_run_without_panic() {
    let mut played_count = 0;
    for seed in get_seed_range(150) {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let directory = TestDirectory::with_minimal_pack(
            &expand_template(DEFINITIONS_TEMPLATE, &[], rng),
            &expand_template(r#"(name: "first", <group>), (start: <when>, <group>), <helper>"#, &[], rng),
        );
        directory.write_sprite("blink_strip2", &["##..", "#..."]).add_manifest_fields(&expand_template(
            "repeat: <bool>, intermission: <secs>, fly_out: <secs>, scoring: (near_miss: 1, chain: (step: 1), feats: (thread: 1))",
            &[],
            rng,
        ));
        directory.replace_in_file(
            "waves/wave.ron",
            "groups:",
            &expand_template("<ending> <wave ship> groups:", &[], rng),
        );
        directory.replace_in_file("pack.ron", r#"gun: "gun""#, &expand_template("gun: <ship gun>", &[], rng));
        directory.add_ship_fields(&expand_template(
            r#"cutter: (gun: <gun>, kill: 1), parts: ["m", "n"], offer_every: 1"#,
            &[],
            rng,
        ));
        let Ok(loaded_pack) = directory.try_load_pack() else { continue };
        let parts = loaded_pack.pack.ship.parts.repeat(rng.random_range(0..3));
        let player_slots = 0..rng.random_range(1..=2);
        let setup = GameSetup {
            seed,
            player_slots,
            initial_parts: parts,
            is_invulnerable: rng.random(),
            ..GameSetup::default()
        };
        let (mut game, mut bots) = (TestGame::with_setup(loaded_pack.pack, setup), Bots::new(seed));
        for tick in 0..240 {
            let mut intents = bots.compute_intents(&game);
            intents[0].is_cutter_pressed |= tick % 50 == 9;
            game.tick(intents);
        }
        game.for_each_entity::<&Pose>(|pose| {
            assert!(pose.to_affine().is_finite() && pose.displacement.is_finite(), "seed {seed}: {pose:?}")
        });
        assert!(
            game.compute_path_previews().iter().flat_map(|route| &route.points).all(|point| point.is_finite()),
            "seed {seed}"
        );
        played_count += 1;
    }
    assert!(played_count > 40, "only {played_count} packs passed `check`");
}

/// Injects a hit on a random enemy among those that the ship's gun could reach and damage.
fn inject_hit_on_random_enemy(game: &mut TestGame, rng: &mut Pcg32) {
    let mut enemies = Vec::new();
    game.for_each_entity::<(&SpawnIndex, Entity, (&Enemy, &Surface), &PolygonCollider, &Pose)>(|enemy| {
        enemies.push(enemy)
    });
    enemies.sort_by_key(|&(&spawn_index, ..)| spawn_index);
    let pack = game.pack();
    let has_mirrors =
        pack.enemies.iter().any(|(_, enemy)| enemy.iter_phase_surfaces().any(|surface| surface == Surface::Mirror));
    let reachable_bounds = Bounds::new(Vec2::Y * if has_mirrors { 0.0 } else { *pack.ship.y }, pack.field.size());
    enemies.retain(|(_, _, (enemy, surface), collider, pose)| {
        let is_in_range = collider.compute_swept_bounds(pose).overlaps(reachable_bounds);
        enemy.spawn_state == SpawnState::Active && surface.can_be_destroyed() && is_in_range
    });
    if !enemies.is_empty() {
        let (_, target, _, collider, pose) = enemies[rng.random_range(0..enemies.len())];
        let vertex = collider.edges().next().unwrap().from.as_vec2();
        let contact = Contact { time: 0.0, point: pose.to_affine().transform_point2(vertex), normal: Vec2::Y };
        let source = game.spawn_test_shot("shot", Team::Player(0), Vec2::ONE, Vec2::NEG_Y);
        game.world_mut().write_message(Hit { source, target, contact });
    }
}

#[test]
fn warning_free_generated_packs_terminate_for_random_kill_order() {
    let mut played_count = 0;
    for seed in get_seed_range(400) {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let groups = r#"(name: "first", <group>), (start: <start>, <group>), (start: <start>, layout: Points([(enemy: "block")]))"#;
        let directory = TestDirectory::with_minimal_pack(
            &expand_template(DEFINITIONS_TEMPLATE, FAST_GRAMMAR_OVERRIDES, rng),
            &expand_template(groups, FAST_GRAMMAR_OVERRIDES, rng),
        );
        directory
            .add_manifest_fields("lives: 10000, intermission: 0")
            .add_ship_fields(r#"cutter: (gun: "gun"), parts: ["m", "n"]"#);
        directory.replace_in_file(
            "waves/wave.ron",
            "groups:",
            &expand_template("<ending> groups:", FAST_GRAMMAR_OVERRIDES, rng),
        );
        let Some(loaded_pack) =
            directory.try_load_pack().ok().filter(|loaded_pack| loaded_pack.warnings.warning_count() == 0)
        else {
            continue;
        };
        let mut game = TestGame::with_setup(loaded_pack.pack, GameSetup { seed, ..GameSetup::default() });
        let hit_probability = [1.0, 0.2, 0.05][rng.random_range(0..3)];
        while game.progress().outcome().is_none() {
            if rng.random_bool(hit_probability) {
                inject_hit_on_random_enemy(&mut game, rng);
            }
            game.run_idle_ticks(1);
            assert!(
                game.progress().tick < 36_000,
                "seed {seed}: {}\n{}",
                directory.read_file("things.ron"),
                directory.read_file("waves/wave.ron")
            );
        }
        played_count += 1;
    }
    println!("{played_count} packs had no warning");
    assert!(played_count > 30, "only {played_count} packs had no warning");
}

#[test]
fn corrupted_ron_produces_diagnostic_with_location() {
    let directory = TestDirectory::with_starter_pack();
    let mut rejected_count = 0;
    for seed in get_seed_range(200) {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let file_name = ["pack.ron", "definitions.ron", "waves/first.ron"][rng.random_range(0..3)];
        let original_text = directory.read_file(file_name);
        let mut characters: Vec<char> = original_text.chars().collect();
        let splice_index = rng.random_range(0..characters.len());
        let replacement = ["", "\"", "'", "(", "]", "é", "/*", "\r", "\u{0}", "1e99", "🚀", "r#", "\\", ".."]
            [rng.random_range(0..14)];
        characters.splice(
            splice_index..characters.len().min(splice_index + [0, 1, 9, 9999][rng.random_range(0..4)]),
            replacement.chars(),
        );
        if let Err(diagnostics) =
            directory.write_file(file_name, characters.into_iter().collect::<String>()).try_load_pack()
        {
            assert!(diagnostics.to_string().contains(".ron:"), "seed {seed}: {diagnostics}");
            rejected_count += 1;
        }
        directory.write_file(file_name, original_text);
    }
    assert!(rejected_count > 50);
}
