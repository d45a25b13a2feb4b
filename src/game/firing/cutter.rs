//! Fires a ship's cutter, which consumes one charge.

use bevy::prelude::*;

use super::{
    volley::{Shooter, VolleyKind},
    weapon_params::WeaponParams,
};
use crate::{
    game::state::{
        beam::Beam,
        gun::GunState,
        player::Player,
        presentation_event::{EffectKind, PresentationEvent},
        ship::Ship,
    },
    pack::{Pack, seconds_to_ticks},
};

impl WeaponParams<'_, '_> {
    /// Fires the cutter from the hull of `ship` and from each part that `emits`, if it is charged.
    pub fn fire_cutter<'a>(
        &mut self,
        ship: &mut Ship,
        player: &mut Player,
        pack: &Pack,
        get_shooter: impl Fn(Entity) -> Option<Shooter<'a>>,
    ) {
        let Some(cutter) = &pack.ship.cutter else { return };
        if player.cutter_charge < 1.0 {
            self.emit_presentation_event(PresentationEvent::GlobalEffect(EffectKind::CutterEmpty));
            return;
        }
        player.cutter_charge -= 1.0;
        let modifiers = player.compute_cutter_modifiers(pack);
        let beam = pack.guns[cutter.gun].beam.as_ref();
        ship.cutter_cooldown_ticks =
            beam.map_or(0, |beam| Beam::compute_cutter_lifetime_ticks(seconds_to_ticks(*beam.seconds), modifiers));

        let emitters =
            player.loadout.iter().filter(|part| pack.ship_parts[part.kind].emits).filter_map(|part| part.entity);
        for shooter in player.ship.into_iter().chain(emitters).filter_map(get_shooter) {
            self.fire_volley(
                &GunState::new(cutter.gun),
                Shooter { volley_kind: VolleyKind::Cutter(modifiers), ..shooter },
            );
            self.emit_presentation_event(PresentationEvent::PositionalEffect(
                EffectKind::CutterFired,
                shooter.placement.position,
            ));
        }
    }
}
