//! Checks the effects of ship parts.

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{diagnostics::Diagnostics, schema::ShipEffect};

pub(super) fn check_ship_parts(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let lacks_cutter = pack.manifest.is_some_and(|manifest| manifest.ship.cutter.is_none());
    for (_, part) in pack.ship_parts.iter() {
        for effect in &part.effects {
            match **effect {
                ShipEffect::Gun(_) | ShipEffect::Life => {
                    diagnostics
                        .add_error(effect.span, "only an item can have a `Gun` or `Life` effect")
                        .add_help("to make a ship part fire, set its `guns`");
                }
                ShipEffect::Recharge(_) | ShipEffect::Charges(_) | ShipEffect::Cutter(_) if lacks_cutter => {
                    diagnostics.add_warning(effect.span, "this effect is ignored: the ship has no `cutter`");
                }
                _ => {}
            }
        }
    }
}
