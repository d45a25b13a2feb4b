//! Checks that a group has the slots and enemies that its entries and dives reference.

use std::collections::HashSet;

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::Diagnostics,
    schema::{EnemyPlacement, FormationLayout, GroupDefinition, SlotSelection},
};

pub(super) fn check_entries_and_dives(
    pack: &UnvalidatedPack,
    group: &GroupDefinition,
    slots: &[EnemyPlacement],
    diagnostics: &mut Diagnostics,
) {
    check_entries(group, slots.len(), diagnostics);
    for dive in &group.dives {
        let escorts = dive.escorts.iter().flat_map(|escorts| &escorts.enemies);
        for enemy_id in dive.enemies.iter().chain(escorts) {
            if pack.enemies.get(*enemy_id).is_some()
                && !slots.iter().any(|slot| slot.enemy_choice.collect_ids().contains(enemy_id))
            {
                let name = pack.enemies.get_name(*enemy_id);
                diagnostics
                    .add_error(enemy_id.span, format!("`{name}` cannot dive: it is not in this group's `layout`"));
            }
        }
    }
}

fn check_entries(group: &GroupDefinition, slot_count: usize, diagnostics: &mut Diagnostics) {
    let mut assigned_slots = HashSet::new();
    for selection in group.entries.iter().filter_map(|entry| entry.slots.as_ref()) {
        if let Some(message) = describe_invalid_selection(selection, &group.layout, slot_count) {
            diagnostics.add_error(selection.span, message);
        } else if !selection.resolve_indices(&group.layout).into_iter().all(|slot| assigned_slots.insert(slot)) {
            diagnostics.add_error(selection.span, "this group's `entries` select one of these slots more than once");
        }
    }
}

fn describe_invalid_selection(
    selection: &SlotSelection,
    layout: &FormationLayout,
    slot_count: usize,
) -> Option<String> {
    match (selection, layout) {
        (SlotSelection::Letters(letters), FormationLayout::Grid(_)) if letters.is_empty() => {
            Some("`Letters` is empty, so it selects no slot".into())
        }
        (SlotSelection::Letters(letters), FormationLayout::Grid(_)) => {
            let letter = letters.chars().find(|&letter| layout.find_slots_by_letter(letter).is_empty())?;
            Some(format!("no slot of the grid has the letter {letter:?}"))
        }
        (SlotSelection::Letters(_), _) => Some("only a `Grid` has letters: select with `Numbers([1, 2])`".into()),
        (SlotSelection::Numbers(numbers), _) => {
            let number = numbers.iter().find(|number| number.get() as usize > slot_count)?;
            Some(format!("there is no slot {}: the layout's slot count is {slot_count}", number.get()))
        }
    }
}
