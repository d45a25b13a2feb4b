//! Semantic checks that need the entire pack. Except for `winnability`, they also run on packs with errors, so they
//! skip undefined names.

mod actions;
mod conditions;
mod enemies;
mod entries_and_dives;
mod gun_cycles;
mod guns;
mod manifest;
mod opaque_backgrounds;
mod phases;
mod ship_parts;
mod unvalidated_pack;
mod waves;
pub(super) mod winnability;

pub(super) use enemies::HierarchySizes;
pub(super) use unvalidated_pack::UnvalidatedPack;

use super::diagnostics::Diagnostics;

pub(super) fn lint_pack(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) -> HierarchySizes {
    if let Some(manifest) = pack.manifest {
        manifest::check_manifest(manifest, diagnostics);
    }
    ship_parts::check_ship_parts(pack, diagnostics);
    opaque_backgrounds::check_opaque_backgrounds(pack, diagnostics);
    let hierarchy_sizes = enemies::check_enemies(pack, diagnostics);
    guns::check_guns(pack, &hierarchy_sizes, diagnostics);
    actions::check_actions(pack, diagnostics);
    gun_cycles::check_gun_cycles(pack, diagnostics);
    for (_, wave) in pack.waves.iter() {
        waves::check_wave(pack, wave, &hierarchy_sizes, diagnostics);
    }
    conditions::check_conditions(pack, diagnostics);
    hierarchy_sizes
}
