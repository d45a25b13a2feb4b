//! Per-player state: lives, score, items, parts and statistics.

use bevy::prelude::*;

use super::{
    checkpoint::PlayerCheckpoint, hash::hash_fields, player_stats::PlayerStats, setup::GameRules, ship::Ship,
    ship_part::Loadout,
};
use crate::pack::{
    CutterModifiers, GunDefinition, Id, ItemDefinition, Pack, ShipEffect, SpriteStrip, TableInputs, WaveDefinition,
    WaveShipDefinition, seconds_to_ticks,
};

/// The game's players, in player slot order.
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct Players(Vec<Player>);

/// The state of one player, human or bot.
#[derive(Debug, Default)]
pub struct Player {
    /// The player slot, which selects the intent and the ship's sprite.
    pub player_slot: usize,
    /// The remaining lives, including the ship in play.
    pub lives: u32,
    /// The current score.
    pub score: u64,
    /// The player's ship. `None` from a death until the respawn.
    pub ship: Option<Entity>,
    /// Ticks until the ship respawns.
    pub respawn_ticks: u32,
    /// The number of consecutive volleys that hit.
    pub chain_length: u32,
    /// The items in effect, each with its remaining ticks.
    pub active_items: Vec<(Id<ItemDefinition>, u32)>,
    /// The cutter's charge, where 1.0 is one use.
    pub cutter_charge: f32,
    /// The parts attached to each ship that the player spawns.
    pub loadout: Loadout,
    /// The statistics since this wave began.
    pub wave_stats: PlayerStats,
    /// The statistics since the game began.
    pub total_stats: PlayerStats,
    /// The current wave, which may replace the ship.
    pub(in crate::game) wave: Option<Id<WaveDefinition>>,
    /// The number of lives from items collected in this attempt at the wave.
    pub(in crate::game) item_lives: u32,
    /// In a resumed run, the number of `item_lives` that an earlier attempt at the wave already awarded.
    pub(in crate::game) previously_awarded_item_lives: u32,
    /// In a resumed run, the score up to which `extra_lives` have already been awarded.
    pub(in crate::game) previous_peak_score: u64,
}

hash_fields!(Player: player_slot, lives, score, ship, respawn_ticks, chain_length, active_items, wave_stats, total_stats; if_non_default cutter_charge, loadout,
    previously_awarded_item_lives, previous_peak_score; except wave, item_lives);

impl Players {
    pub(in crate::game) fn max_score(&self) -> u64 {
        self.iter().map(|player| player.score).max().unwrap_or(0)
    }

    pub(crate) fn new(rules: &GameRules) -> Self {
        let lives = *rules.lives.evaluate(&TableInputs {
            round: 1,
            difficulty: rules.setup.difficulty,
            random_seed: Some(rules.setup.seed),
            ..default()
        });
        let cutter_charge = if rules.ship.cutter.is_some() { 1.0 } else { 0.0 };
        let mut players = Vec::new();
        for player_slot in rules.setup.player_slots.clone() {
            let mut player = Player { player_slot, lives, cutter_charge, ..default() };
            for &part in &rules.setup.initial_parts {
                player.loadout.add_part(part, rules);
            }
            if let Some(checkpoint) =
                rules.setup.checkpoint.as_ref().and_then(|game_checkpoint| game_checkpoint.players.get(players.len()))
            {
                player.restore_checkpoint(checkpoint, rules);
            }
            players.push(player);
        }
        Self(players)
    }

    /// Iterates over the ships in play, in player slot order.
    pub(in crate::game) fn iter_ship_entities(&self) -> impl Iterator<Item = Entity> {
        self.iter().filter_map(|player| player.ship)
    }
}

impl Player {
    /// Returns the chain's score multiplier, or 1 if the pack has no chain.
    pub fn compute_score_multiplier(&self, pack: &Pack) -> u32 {
        pack.scoring.chain.as_ref().map_or(1, |chain| (1 + self.chain_length / *chain.step).min(*chain.most))
    }

    fn find_wave_ship<'a>(&self, pack: &'a Pack) -> Option<&'a WaveShipDefinition> {
        pack.waves[self.wave?].ship.as_ref()
    }

    /// Returns the sprite of the player's ship in the current wave.
    pub fn get_ship_sprite<'a>(&self, pack: &'a Pack) -> &'a SpriteStrip {
        match self.find_wave_ship(pack).and_then(|ship| ship.sprites.as_ref()) {
            Some(sprites) => &pack.sprites[sprites[self.player_slot % sprites.len()]],
            None => Ship::get_sprite(pack, self.player_slot),
        }
    }

    /// Returns the min and max x of the ship's centre.
    pub fn compute_ship_x_range(&self, pack: &Pack) -> (f32, f32) {
        let half_width = self.get_ship_sprite(pack).get_frame(0).size().x.min(*pack.field.width) / 2.0;
        pack.ship.range.map_or((half_width, *pack.field.width - half_width), |(min_x, max_x)| (*min_x, *max_x))
    }

    /// Returns the ship's speed with its item and part effects, in pixels per second.
    pub fn compute_ship_speed(&self, pack: &Pack) -> f32 {
        *self.find_wave_ship(pack).and_then(|ship| ship.speed).unwrap_or(pack.ship.speed)
            * self.multiply_effect_factors(
                pack,
                |effect| if let ShipEffect::Speed(factor) = effect { *factor } else { 1.0 },
            )
    }

    /// Returns the multiplier of the fire rate of the ship's guns.
    pub(in crate::game) fn compute_fire_rate_factor(&self, pack: &Pack) -> f32 {
        self.multiply_effect_factors(pack, |effect| if let ShipEffect::Rapid(factor) = effect { *factor } else { 1.0 })
    }

    /// Returns the number of additional enemies that each shot can damage.
    pub(in crate::game) fn compute_extra_pierce_count(&self, pack: &Pack) -> u32 {
        self.iter_effects(pack)
            .map(|effect| if let ShipEffect::Pierce(extra_count) = effect { *extra_count } else { 0 })
            .sum()
    }

    /// Returns the sprite that shots carve out of erodible enemies, or `None` if they use their own burst sprite.
    pub(in crate::game) fn find_carve_sprite(&self, pack: &Pack) -> Option<Id<SpriteStrip>> {
        self.iter_effects(pack)
            .find_map(|effect| if let ShipEffect::Bite(sprite) = effect { Some(sprite) } else { None })
    }

    /// Returns the cutter's max charge count, or 0 if the ship has no cutter.
    pub fn compute_max_cutter_charges(&self, pack: &Pack) -> u32 {
        let extra_charges = self
            .iter_effects(pack)
            .map(|effect| if let ShipEffect::Charges(extra_charges) = effect { *extra_charges } else { 0 });
        pack.ship.cutter.as_ref().map_or(0, |cutter| *cutter.charges + extra_charges.sum::<u32>())
    }

    /// Returns the combined multipliers for the cutter's beam.
    pub(in crate::game) fn compute_cutter_modifiers(&self, pack: &Pack) -> CutterModifiers {
        let all_modifiers = self
            .iter_effects(pack)
            .filter_map(|effect| if let ShipEffect::Cutter(modifiers) = effect { Some(modifiers) } else { None });
        all_modifiers.fold(default(), CutterModifiers::combine_with)
    }

    /// Adds `charge_fraction`, scaled by `Recharge` effects, to the cutter. Returns whether that completed a charge.
    pub(in crate::game) fn recharge_cutter(&mut self, charge_fraction: f32, pack: &Pack) -> bool {
        let rate =
            self.multiply_effect_factors(
                pack,
                |effect| if let ShipEffect::Recharge(factor) = effect { *factor } else { 1.0 },
            );
        let previous_charge = self.cutter_charge;
        // Round to three decimals, so that ten additions of 0.1 equal exactly 1.0.
        let new_charge = ((previous_charge + charge_fraction * rate) * 1000.0).round() / 1000.0;
        self.cutter_charge = new_charge.min(self.compute_max_cutter_charges(pack) as f32);
        self.cutter_charge.floor() > previous_charge.floor()
    }

    fn multiply_effect_factors(&self, pack: &Pack, get_factor: impl Fn(ShipEffect) -> f32) -> f32 {
        self.iter_effects(pack).map(get_factor).product()
    }

    /// Returns whether a `Shield` effect protects the ship.
    pub fn is_shielded(&self, pack: &Pack) -> bool {
        self.iter_effects(pack).any(|effect| matches!(effect, ShipEffect::Shield))
    }

    /// Iterates over the active items' guns, or the ship's own gun if there are none.
    pub fn iter_guns<'a>(&'a self, pack: &'a Pack) -> impl Iterator<Item = Id<GunDefinition>> {
        let mut item_guns = self.active_items.iter().flat_map(|&(item, _)| pack.items[item].iter_guns()).peekable();
        let default_gun = item_guns
            .peek()
            .is_none()
            .then(|| self.find_wave_ship(pack).and_then(|ship| ship.gun).unwrap_or(pack.ship.gun));
        item_guns.chain(default_gun)
    }

    fn iter_effects<'a>(&'a self, pack: &'a Pack) -> impl Iterator<Item = ShipEffect> {
        let item_effects = self.active_items.iter().flat_map(|&(item, _)| pack.items[item].effects.iter().copied());
        item_effects.chain(
            self.loadout.iter().flat_map(|part| pack.ship_parts[part.kind].effects.iter().map(|effect| **effect)),
        )
    }

    /// Returns the state carried into the next wave. Active items are omitted, since they would expire during it.
    pub(in crate::game) fn to_checkpoint(&self, pack: &Pack) -> PlayerCheckpoint {
        let &Self { score, lives, chain_length, cutter_charge, total_stats, .. } = self;
        let parts = self.loadout.iter().map(|part| (pack.ship_parts.get_name(part.kind).into(), part.socket)).collect();
        PlayerCheckpoint {
            score,
            lives,
            chain_length,
            cutter_charge,
            parts,
            total_stats,
            has_chosen_part: false,
            wave_deaths: self.wave_stats.deaths,
            wave_item_lives: self.item_lives.max(self.previously_awarded_item_lives),
            peak_score: score.max(self.previous_peak_score),
        }
    }

    fn restore_checkpoint(&mut self, checkpoint: &PlayerCheckpoint, pack: &Pack) {
        let &PlayerCheckpoint { score, lives, chain_length, total_stats, .. } = checkpoint;
        *self = Self {
            player_slot: self.player_slot,
            score,
            lives,
            chain_length,
            total_stats,
            wave_stats: PlayerStats { deaths: checkpoint.wave_deaths, ..default() },
            previously_awarded_item_lives: checkpoint.wave_item_lives,
            previous_peak_score: checkpoint.peak_score,
            ..default()
        };
        for (name, socket) in &checkpoint.parts {
            if let Some(kind) = pack.ship_parts.find_id(name) {
                self.loadout.add_part_to_socket(kind, *socket);
            }
        }
        self.cutter_charge = checkpoint.cutter_charge.max(0.0).min(self.compute_max_cutter_charges(pack) as f32);
    }

    /// Activates an item, replacing an active one of the same kind. An item with a gun replaces any other with a gun.
    pub(in crate::game) fn apply_item(&mut self, item_id: Id<ItemDefinition>, pack: &Pack) {
        let item = &pack.items[item_id];
        let has_gun = |item: &ItemDefinition| item.iter_guns().next().is_some();
        let extra_life_count = item.effects.iter().filter(|effect| matches!(effect, ShipEffect::Life)).count();
        for _ in 0..extra_life_count {
            self.item_lives += 1;
            self.lives += u32::from(self.item_lives > self.previously_awarded_item_lives);
        }
        let has_lasting_effect = extra_life_count < item.effects.len();
        if has_lasting_effect {
            self.active_items.retain(|&(active_item_id, _)| {
                active_item_id != item_id && !(has_gun(item) && has_gun(&pack.items[active_item_id]))
            });
            self.active_items.push((item_id, seconds_to_ticks(*item.seconds)));
        }
    }

    /// Applies `update` to both `wave_stats` and `total_stats`.
    pub(in crate::game) fn update_stats(&mut self, update: impl Fn(&mut PlayerStats)) {
        update(&mut self.wave_stats);
        update(&mut self.total_stats);
    }
}
