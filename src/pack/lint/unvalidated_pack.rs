//! The input to the lints.

use std::collections::HashSet;

use crate::pack::{
    media::sprite::SpriteStrip,
    parser::{
        id::{Catalog, Id},
        inheritance::DerivedDefinitionSet,
    },
    schema::{
        EnemyDefinition, GroupIdMarker, GunDefinition, GunPayload, ItemDefinition, PackManifest, PartDefinition,
        PathDefinition, ShotDefinition, SpawnDefinition, WaveDefinition,
    },
};

/// A linked pack in which the manifest or any definition may be missing because of an error.
pub(in crate::pack) struct UnvalidatedPack<'a> {
    pub manifest: Option<&'a PackManifest>,
    pub waves: &'a Catalog<WaveDefinition>,
    pub enemies: &'a Catalog<EnemyDefinition>,
    pub shots: &'a Catalog<ShotDefinition>,
    pub guns: &'a Catalog<GunDefinition>,
    pub items: &'a Catalog<ItemDefinition>,
    pub ship_parts: &'a Catalog<PartDefinition>,
    pub paths: &'a Catalog<PathDefinition>,
    pub groups: &'a Catalog<GroupIdMarker>,
    pub sprites: &'a Catalog<SpriteStrip>,
    pub derived_definitions: &'a DerivedDefinitionSet,
}

impl<'a> UnvalidatedPack<'a> {
    /// Iterates over the definitions of `root` and its parts, recursively, skipping those that are missing.
    pub fn iter_hierarchy(&self, root: Id<EnemyDefinition>) -> impl Iterator<Item = &'a EnemyDefinition> + use<'a> {
        let enemies = self.enemies;
        enemies.collect_hierarchy(root).into_iter().filter_map(|enemy_id| enemies.get(enemy_id))
    }

    /// Iterates over the hierarchies of all the enemies that `spawn` can give.
    pub fn iter_spawned_hierarchy(&self, spawn: &SpawnDefinition) -> impl Iterator<Item = &'a EnemyDefinition> {
        spawn.enemy.collect_ids().into_iter().flat_map(|root| self.iter_hierarchy(root))
    }

    /// Returns the guns that `enemy` fires: its own, its actions', and those on the paths of its phases and parts.
    pub fn collect_enemy_guns(&self, enemy: &EnemyDefinition) -> Vec<Id<GunDefinition>> {
        let path_guns = enemy.iter_paths().filter_map(|path| self.paths.get(path)).flat_map(PathDefinition::iter_guns);
        let action_guns = enemy.iter_actions().filter_map(|action| action.get_gun());
        action_guns.chain(enemy.iter_all_guns()).chain(path_guns).collect()
    }

    /// Returns each root enemy that can appear in `wave`: those in its slots, and then those that any of its guns spawn.
    pub fn collect_root_enemies(&self, wave: &WaveDefinition) -> Vec<Id<EnemyDefinition>> {
        let get_path_guns = |path| self.paths.get(path).into_iter().flat_map(PathDefinition::iter_guns);
        let mut pending_roots: Vec<_> =
            wave.groups.iter().flat_map(|group| group.layout.collect_placed_enemy_ids()).collect();
        let mut pending_guns: Vec<_> =
            wave.groups.iter().flat_map(|group| group.iter_paths()).flat_map(get_path_guns).collect();
        pending_guns.extend(wave.groups.iter().flat_map(|group| &group.guns).map(|group_gun| group_gun.gun));
        let (mut roots, mut visited_roots, mut visited_guns) = (Vec::new(), HashSet::new(), HashSet::new());
        while !pending_roots.is_empty() {
            for root in pending_roots.drain(..).filter(|&root| visited_roots.insert(root)) {
                pending_guns.extend(self.iter_hierarchy(root).flat_map(|enemy| self.collect_enemy_guns(enemy)));
                roots.push(root);
            }
            while let Some(gun_id) = pending_guns.pop() {
                match self.guns.get(gun_id).filter(|_| visited_guns.insert(gun_id)).map(GunDefinition::payload) {
                    Some(GunPayload::Shot(shot)) => {
                        let actions = self.shots.get(shot).into_iter().flat_map(ShotDefinition::iter_actions);
                        pending_guns.extend(actions.filter_map(|action| action.get_gun()));
                    }
                    Some(GunPayload::Spawn(spawn)) => {
                        pending_roots.extend(spawn.enemy.collect_ids());
                        pending_guns.extend(spawn.path.into_iter().flat_map(get_path_guns));
                    }
                    Some(GunPayload::Beam(_)) | None => {}
                }
            }
        }
        roots
    }
}
