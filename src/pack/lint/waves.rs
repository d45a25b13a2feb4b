//! Checks a wave and its groups.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::{enemies::HierarchySizes, entries_and_dives, unvalidated_pack::UnvalidatedPack};
use crate::pack::{
    diagnostics::Diagnostics,
    limits::MAX_ENEMIES_PER_WAVE,
    parser::whitespace::describe_unusual_whitespace,
    schema::{
        Condition, EnemyDefinition, EnemyPlacement, FormationLayout, GridLayout, GroupDefinition, GroupMotion,
        ShooterSelection, WaveDefinition,
    },
};

pub(super) fn check_wave(
    pack: &UnvalidatedPack,
    wave: &WaveDefinition,
    hierarchy_sizes: &HierarchySizes,
    diagnostics: &mut Diagnostics,
) {
    let mut entity_count = 0usize;
    let mut has_required_enemy = false;
    for (group_index, group) in wave.groups.iter().enumerate() {
        let slots = group.layout.compute_slots();
        entity_count = slots.iter().fold(entity_count, |sum, slot| {
            sum.saturating_add(hierarchy_sizes.get_max_entity_count(&slot.enemy_choice))
        });
        if entity_count > MAX_ENEMIES_PER_WAVE {
            diagnostics.add_error(
                group.layout.span,
                format!("this wave exceeds the limit of {MAX_ENEMIES_PER_WAVE} enemies and parts"),
            );
            return;
        }
        check_layout(group, &slots, diagnostics);
        let can_be_killed = |slot: &EnemyPlacement| {
            slot.enemy_choice
                .collect_ids()
                .into_iter()
                .any(|kind| pack.enemies.get(kind).is_none_or(EnemyDefinition::can_be_killed))
        };
        // `check_layout` has already reported an empty layout.
        has_required_enemy |= slots.is_empty() || (group.is_required() && slots.iter().any(can_be_killed));

        if let Some(name) = group.name
            && wave.groups[..group_index].iter().any(|other| other.name == group.name)
        {
            let message = format!("another group of this wave is named `{}`", pack.groups.get_name(name));
            diagnostics.add_error(name.span, message);
        }
        entries_and_dives::check_entries_and_dives(pack, group, &slots, diagnostics);
        check_motions(pack, group, diagnostics);
        check_gun_columns(group, diagnostics);
    }
    if let Some(until) = wave.until.as_ref().filter(|until| matches!(***until, Condition::Always)) {
        diagnostics.add_warning(until.span, "`until: Always` ends the wave as soon as it begins");
    }
    if !has_required_enemy && *wave.clean_sweep > 0 {
        diagnostics.add_warning(
            wave.groups[0].layout.span,
            "this wave has nothing to clear, so its `clean_sweep` bonus is never awarded",
        );
    }
    if !has_required_enemy && wave.time_limit_seconds().is_none() {
        let error = diagnostics.add_error(wave.groups[0].layout.span, "this wave has nothing to clear");
        error.add_help("add an enemy (not a part) with a `Soft` surface to a group that sets neither `optional` nor `every`, or set the wave's `until: After(seconds)`");
    }
}

fn check_layout(group: &GroupDefinition, slots: &[EnemyPlacement], diagnostics: &mut Diagnostics) {
    let initial_diagnostic_count = diagnostics.len();
    if let FormationLayout::Grid(grid) = &*group.layout {
        check_legend(grid, group, diagnostics);
    }
    if let FormationLayout::Points(points) = &*group.layout {
        for point in points.iter().filter(|point| point.has_joint()) {
            diagnostics.add_error(point.span, "`pivot`, `joint`, `on_parent_death` and `links` apply only to a part");
        }
    }
    // Do not report an empty grid if a legend error explains it.
    if slots.is_empty() && diagnostics.len() == initial_diagnostic_count {
        diagnostics.add_error(group.layout.span, "this grid has no enemy in it");
    }
}

fn check_legend(grid: &GridLayout, group: &GroupDefinition, diagnostics: &mut Diagnostics) {
    if grid.legend.iter().any(|(letter, _)| GridLayout::EMPTY_SLOT_CHARACTERS.contains(letter)) {
        diagnostics
            .add_error(group.layout.span, "a dot or a space marks an empty slot, so it cannot be a `legend` key");
    }
    let letters: Vec<_> = grid.legend.iter().map(|(letter, _)| letter.to_string()).collect();
    for row in grid.rows.iter() {
        let unknown_letters = row
            .nfc()
            .filter(|letter| !GridLayout::EMPTY_SLOT_CHARACTERS.contains(letter) && grid.legend.get(letter).is_none());
        for letter in unknown_letters.collect::<BTreeSet<_>>() {
            let span = diagnostics
                .get_span_text(row.span)
                .find(letter)
                .map_or(row.span, |byte_offset| row.span.subspan(byte_offset..byte_offset + letter.len_utf8()));
            let description =
                describe_unusual_whitespace(&letter.to_string()).unwrap_or(format!("the letter {letter:?}"));
            diagnostics
                .add_error(span, format!("{description} is not in the legend"))
                .add_help(format!("the legend has: {}", letters.join(" ")));
        }
    }
}

fn check_motions(pack: &UnvalidatedPack, group: &GroupDefinition, diagnostics: &mut Diagnostics) {
    for enemy_id in group.layout.collect_enemy_ids().into_iter().filter(|_| group.find_march_motion().is_some()) {
        if pack.enemies.get(enemy_id).is_some_and(EnemyDefinition::has_phase_path) {
            diagnostics.add_warning(
                enemy_id.span,
                "this enemy's phases set `path`, but its empty slot still marches and can reach the `floor`",
            );
        }
    }
    let find_duplicate =
        |predicate: fn(&GroupMotion) -> bool| group.motion.iter().filter(|motion| predicate(motion)).nth(1);
    let second_march = find_duplicate(|motion| matches!(motion, GroupMotion::March(_)));
    let second_follow = find_duplicate(|motion| matches!(motion, GroupMotion::Follow(_)));
    for motion in [second_march, second_follow].into_iter().flatten() {
        diagnostics.add_error(motion.span, "a group can have only one `March` and one `Follow`");
    }
}

fn check_gun_columns(group: &GroupDefinition, diagnostics: &mut Diagnostics) {
    for gun in &group.guns {
        let ShooterSelection::Columns(columns) = &gun.who else { continue };
        let FormationLayout::Grid(grid) = &*group.layout else {
            diagnostics.add_error(columns[0].span, "only a `Grid` has columns");
            continue;
        };
        let column_count = grid.column_count();
        for column in columns.iter().filter(|column| column.get() as usize > column_count) {
            diagnostics.add_error(column.span, format!("the grid has only {column_count} columns"));
        }
    }
}
