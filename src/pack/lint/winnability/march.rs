//! Warns about a `March` that reaches its `floor` before the player can clear it.

use crate::pack::{
    diagnostics::Diagnostics,
    schema::{EnemyPlacement, GroupDefinition, dynamic_value::TableInputs},
    validated_pack::Pack,
};

pub(super) fn check_march(
    pack: &Pack,
    group: &GroupDefinition,
    slots: &[EnemyPlacement],
    table_inputs: &TableInputs,
    diagnostics: &mut Diagnostics,
) {
    let Some(march) = group.find_march_motion() else { return };
    let layout_bounds = pack.compute_layout_bounds(slots);
    let width = layout_bounds.size().x.round();
    let available_width = (*pack.field.width - *march.margins.0 - *march.margins.1).max(0.0);
    if width >= available_width {
        let message = format!(
            "this group is {width} pixels wide, but has {available_width} between its `margins`, so it reverses at every step"
        );
        diagnostics
            .add_warning(group.layout.span, message)
            .add_help("use fewer columns, a smaller `pitch`, or smaller `margins`");
    }
    let min_y = (group.compute_initial_centre(&pack.field, table_inputs).y + layout_bounds.min().y).round();
    if min_y < *march.floor {
        let message = format!("this group starts at y = {min_y}, below its `floor`, so its first step ends the game");
        diagnostics.add_warning(group.layout.span, message).add_help(format!("`floor` is at y = {}", *march.floor));
    }
}
