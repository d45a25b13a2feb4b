//! Checks that chains of guns that trigger other guns terminate.

use std::collections::{HashMap, HashSet};

use super::unvalidated_pack::UnvalidatedPack;
use crate::pack::{
    diagnostics::Diagnostics,
    limits::MAX_REFERENCE_CHAIN_LENGTH,
    parser::id::Id,
    schema::{EnemyDefinition, GunDefinition, GunPayload, PathDefinition, ShotDefinition, SpawnDefinition},
};

pub(super) fn check_gun_cycles(pack: &UnvalidatedPack, diagnostics: &mut Diagnostics) {
    let unbounded_chains = GunCycleDetector::find_unbounded_chains(pack, collect_triggered_guns);
    for (gun, chain_description) in &unbounded_chains {
        let message = format!(
            "`on_death`, `on_end` or `on_land` triggers guns in a cycle, or in a chain longer than {MAX_REFERENCE_CHAIN_LENGTH}: {chain_description}"
        );
        diagnostics
            .add_error(gun.span, message)
            .add_help("use a separate definition for each step of the chain; `like` can inherit the shared fields");
    }
    if unbounded_chains.is_empty() {
        for (gun, chain_description) in GunCycleDetector::find_unbounded_chains(pack, collect_spawned_enemy_guns) {
            let warning = diagnostics.add_warning(
                gun.span,
                format!(
                    "enemies that must be cleared can spawn each other indefinitely, or for more than {MAX_REFERENCE_CHAIN_LENGTH} generations: {chain_description}"
                ),
            );
            warning.add_help("set `optional: true` in the `spawn` of one of these guns");
        }
    }
}

/// Returns the guns that the end of the payload of `gun` triggers: by a shot's actions, or a spawned enemy's `on_death`.
fn collect_triggered_guns(pack: &UnvalidatedPack, gun: &GunDefinition) -> Vec<Id<GunDefinition>> {
    let actions: Vec<_> = match gun.payload() {
        GunPayload::Shot(shot) => pack.shots.get(shot).into_iter().flat_map(ShotDefinition::iter_actions).collect(),
        GunPayload::Beam(_) => Vec::new(),
        GunPayload::Spawn(spawn) => pack.iter_spawned_hierarchy(spawn).flat_map(|enemy| &enemy.on_death).collect(),
    };
    actions.into_iter().filter_map(|action| action.get_gun()).collect()
}

/// Returns every gun that the enemy spawned by `gun` can fire, if that enemy must be cleared.
fn collect_spawned_enemy_guns(pack: &UnvalidatedPack, gun: &GunDefinition) -> Vec<Id<GunDefinition>> {
    let can_be_killed = |kind| pack.enemies.get(kind).is_some_and(EnemyDefinition::can_be_killed);
    let is_required =
        |spawn: &&SpawnDefinition| !spawn.optional && spawn.enemy.collect_ids().into_iter().any(can_be_killed);
    let Some(spawn) = gun.spawn.as_deref().filter(is_required) else { return Vec::new() };
    let spawn_path_guns =
        spawn.path.and_then(|path| pack.paths.get(path)).into_iter().flat_map(PathDefinition::iter_guns);
    pack.iter_spawned_hierarchy(spawn).flat_map(|enemy| pack.collect_enemy_guns(enemy)).chain(spawn_path_guns).collect()
}

/// Returns the successors of a gun in the graph being searched.
type GunSuccessorsFn = fn(&UnvalidatedPack, &GunDefinition) -> Vec<Id<GunDefinition>>;

struct GunCycleDetector<'a> {
    pack: &'a UnvalidatedPack<'a>,
    get_successors: GunSuccessorsFn,
    /// The length of the longest chain that starts at each visited gun.
    max_chain_lengths: HashMap<Id<GunDefinition>, usize>,
    /// The guns on the current depth-first search path.
    visit_stack: Vec<Id<GunDefinition>>,
    unbounded_chains: Vec<(Id<GunDefinition>, String)>,
}

impl<'a> GunCycleDetector<'a> {
    /// Returns the last gun of each chain that is cyclic or too long, with the chain's gun names.
    fn find_unbounded_chains(
        pack: &'a UnvalidatedPack,
        get_successors: GunSuccessorsFn,
    ) -> Vec<(Id<GunDefinition>, String)> {
        let mut detector = Self {
            pack,
            get_successors,
            max_chain_lengths: HashMap::new(),
            visit_stack: Vec::new(),
            unbounded_chains: Vec::new(),
        };
        for (gun, _) in pack.guns.iter() {
            detector.visit_gun(gun);
        }
        detector.unbounded_chains
    }

    fn visit_gun(&mut self, id: Id<GunDefinition>) -> usize {
        let cached_length = self.max_chain_lengths.get(&id).copied();
        if self.visit_stack.contains(&id)
            || self.visit_stack.len() + cached_length.unwrap_or(1) > MAX_REFERENCE_CHAIN_LENGTH
        {
            let names: Vec<_> = self.visit_stack.iter().chain([&id]).map(|&gun| self.pack.guns.get_name(gun)).collect();
            self.unbounded_chains.push((id, names.join(" -> ")));
            return 0;
        }
        if let Some(cached_length) = cached_length {
            return cached_length;
        }
        self.visit_stack.push(id);
        let mut successors =
            self.pack.guns.get(id).map(|gun| (self.get_successors)(self.pack, gun)).unwrap_or_default();
        let mut visited = HashSet::new();
        successors.retain(|&gun| visited.insert(gun));
        let length = 1 + successors.into_iter().map(|gun| self.visit_gun(gun)).fold(0, usize::max);
        self.visit_stack.pop();
        self.max_chain_lengths.insert(id, length);
        length
    }
}
