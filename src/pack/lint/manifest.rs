//! Checks that the ground, the ceiling and the ship are inside the field.

use crate::pack::{diagnostics::Diagnostics, schema::PackManifest};

pub(super) fn check_manifest(manifest: &PackManifest, diagnostics: &mut Diagnostics) {
    let PackManifest { field, ship, .. } = manifest;
    let (ground, ceiling) = field.vertical_limits();
    if ground >= ceiling || ceiling > *field.height {
        let height = *field.height;
        let message =
            format!("expected `ground` < `ceiling` <= `height`, but they are {ground}, {ceiling} and {height}");
        diagnostics.add_error(field.span, message);
    } else if !(ground..ceiling).contains(&ship.y) {
        diagnostics
            .add_error(ship.span, format!("the ship's `y` must be from {ground} to {ceiling}, inside the field"));
    }
    let (min_x, max_x) = ship.range.map_or((0.0, *field.width), |(min_x, max_x)| (*min_x, *max_x));
    if min_x > max_x || max_x > *field.width {
        let width = *field.width;
        let message = format!("the ship's `range` ({min_x}, {max_x}) must be ascending and within `width` ({width})");
        diagnostics.add_error(ship.span, message);
    } else if ship.start.is_some_and(|start| !(min_x..=max_x).contains(&start)) {
        diagnostics.add_error(ship.span, format!("the ship's `start` must be from {min_x} to {max_x}"));
    }
}
