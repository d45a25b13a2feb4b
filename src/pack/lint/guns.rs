//! Checks guns for exceeded limits and for fields that have no effect.

use super::{enemies::HierarchySizes, unvalidated_pack::UnvalidatedPack};
use crate::pack::{
    diagnostics::{Diagnostics, Span},
    limits::{MAX_LIVE_BEAMS, MAX_SPAWNED_ENEMIES},
    schema::{GunDefinition, GunPayload, default_burst_gap, dynamic_value::DynamicValue},
};

pub(super) fn check_guns(pack: &UnvalidatedPack, hierarchy_sizes: &HierarchySizes, diagnostics: &mut Diagnostics) {
    for (id, gun) in pack.guns.iter() {
        for (payload, span) in gun.iter_payloads() {
            if !pack.derived_definitions.contains(id) {
                check_volley(gun, span, diagnostics);
            }
            check_payload(gun, payload, span, hierarchy_sizes, diagnostics);
        }
    }
}

fn check_volley(gun: &GunDefinition, span: Span, diagnostics: &mut Diagnostics) {
    let is_single_shot = matches!(gun.count, DynamicValue::Fixed(count) if *count == 1);
    let has_separation = *gun.spread != 0.0 || *gun.spacing != 0.0;
    if is_single_shot && has_separation {
        diagnostics.add_warning(span, "this gun's `spread` and `spacing` have no effect without a `count` above 1");
    } else if !is_single_shot && !has_separation {
        diagnostics
            .add_warning(span, "this gun's shots overlap: `count` is not 1, but `spread` and `spacing` are both 0")
            .add_help("set `spread` or `spacing`");
    }
    if gun.burst_gap != default_burst_gap() && matches!(gun.burst, DynamicValue::Fixed(burst) if *burst == 1) {
        diagnostics.add_warning(span, "this gun's `burst_gap` has no effect without a `burst` above 1");
    }
}

fn check_payload(
    gun: &GunDefinition,
    payload: GunPayload,
    span: Span,
    hierarchy_sizes: &HierarchySizes,
    diagnostics: &mut Diagnostics,
) {
    let count = if let DynamicValue::Fixed(count) = gun.count { *count as usize } else { 1 };
    match payload {
        GunPayload::Beam(_) if count > MAX_LIVE_BEAMS => {
            diagnostics.add_error(span, format!("`count: {count}` exceeds the limit of {MAX_LIVE_BEAMS} beams"));
        }
        GunPayload::Spawn(spawn)
            if hierarchy_sizes.get_max_entity_count(&spawn.enemy).saturating_mul(count) > MAX_SPAWNED_ENEMIES =>
        {
            let message =
                format!("one volley of this `spawn` exceeds the limit of {MAX_SPAWNED_ENEMIES} enemies and parts");
            diagnostics.add_error(span, message);
        }
        GunPayload::Spawn(spawn) if spawn.repeat && spawn.path.is_none() => {
            diagnostics.add_warning(span, "`repeat` has no effect without a `path`");
        }
        _ => {}
    }
}
