//! An example of the geometry API. Reads one JSON object per line from stdin:
//!
//! `{"a": SHAPE, "b": SHAPE, "motion": [x, y]}`
//!
//! A shape is a list of polygons, a polygon a list of rings, and a ring a list of `[x, y]` vertices.
//! `a` moves by the optional `motion`. Prints `{"hit": true, "time": 0.25}` or `{"hit": false}`.

use anyhow::{Context, Result};
use bevy::math::{DVec2, Vec2};
use polygon_invaders::geometry::{Placement, Shape, contact};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename = "Case")]
struct OverlapQuery {
    a: Vec<Vec<Vec<DVec2>>>,
    b: Vec<Vec<Vec<DVec2>>>,
    motion: Option<Vec2>,
}

fn evaluate_query(line: &str) -> Result<String> {
    let query: OverlapQuery = serde_json::from_str(line)?;
    let a = Shape::new(query.a.iter().flatten()).context("shape a")?;
    let b = Shape::new(query.b.iter().flatten()).context("shape b")?;
    let stationary = Placement::at(Vec2::ZERO);
    let mut moving = stationary;
    moving.glide_to(query.motion.unwrap_or_default());
    Ok(match contact((&a, &moving), (&b, &stationary)) {
        Some(hit) => format!(r#"{{"hit": true, "time": {}}}"#, hit.time),
        None => r#"{"hit": false}"#.into(),
    })
}

fn main() -> Result<()> {
    for (line_number, line) in (1..).zip(std::io::stdin().lines()) {
        let line = line?;
        if !line.trim().is_empty() {
            println!("{}", evaluate_query(&line).with_context(|| format!("line {line_number}"))?);
        }
    }
    Ok(())
}
