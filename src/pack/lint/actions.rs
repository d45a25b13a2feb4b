//! Checks that each action suits its event.

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::Diagnostics,
    parser::containers::Spanned,
    schema::{Action, ActionEvent, EnemyDefinition, ParentDeathResponse},
};

pub(super) fn check_actions(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    for (_, enemy) in pack.enemies.iter() {
        if let Some(action) = enemy.on_hit.first().filter(|_| !enemy.has_collider()) {
            diagnostics.add_warning(action.span, "`on_hit` has no effect: this enemy has no collider");
        }
        for event in ActionEvent::ALL {
            for action in enemy.get_actions(event) {
                check_action(pack, action, Some(event), diagnostics);
            }
        }
    }
    for action in pack.shots.iter().flat_map(|(_, shot)| shot.iter_actions()) {
        check_action(pack, action, None, diagnostics);
    }
    check_landing_actions(pack, diagnostics);
}

/// `enemy_event` is `None` for an action of a shot.
fn check_action(
    pack: &UnvalidatedPack,
    action: &Spanned<Action>,
    enemy_event: Option<ActionEvent>,
    diagnostics: &mut Diagnostics,
) {
    let message = match **action {
        Action::Fire(gun) if pack.guns.get(gun).is_some_and(|gun| gun.beam.is_some()) => {
            "an action cannot fire a `beam`, which needs a living shooter"
        }
        Action::Attach(_) if !matches!(enemy_event, Some(ActionEvent::Hit | ActionEvent::ShipLost)) => {
            "`Attach` needs a living enemy: use it in `on_hit` or `on_ship_lost`"
        }
        Action::Settle if enemy_event != Some(ActionEvent::Land) => "`Settle` is valid only in an enemy's `on_land`",
        _ => return,
    };
    diagnostics.add_error(action.span, message);
}

/// Warns about an `on_land` of an enemy that is not breakable, and is not a part of anything that can fall.
fn check_landing_actions(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let has_falling_parts = |enemy: &EnemyDefinition| {
        enemy.iter_possible_parts().any(|(part, _)| enemy.breakable || part.on_parent_death != ParentDeathResponse::Die)
    };
    if pack.enemies.iter().any(|(_, enemy)| has_falling_parts(enemy)) {
        return;
    }
    for action in
        pack.enemies.iter().filter(|(_, enemy)| !enemy.breakable).filter_map(|(_, enemy)| enemy.on_land.first())
    {
        diagnostics
            .add_warning(action.span, "`on_land` has no effect: nothing of this enemy can fall")
            .add_help("set `breakable: true`, or make it a part with `on_parent_death: Fall`");
    }
}
