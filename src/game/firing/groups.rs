//! Fires the guns that a group shares, and selects their shooters.

use bevy::prelude::*;
use rand::RngExt;

use super::{volley::Shooter, weapon_params::WeaponParams};
use crate::{
    collision::Pose,
    game::state::{
        enemy::{Enemy, SpawnState},
        formation::{Formations, Slot},
        progress::GameProgress,
        setup::{GameRng, GameRules},
        sprite_frame::SpriteFrame,
        team::Team,
        wave_stats::WaveStats,
    },
    pack::{FormationLayout, GroupDefinition, Pack, ShooterSelection},
};

/// The column width, in pixels, of a layout that is not a grid.
const DEFAULT_COLUMN_WIDTH: f32 = 16.0;

/// An enemy that could fire its group's gun now.
struct ShooterCandidate {
    entity: Entity,
    /// The x coordinate of the enemy's slot in the group's layout.
    column_x: f32,
    position: Vec2,
}

pub(super) fn fire_group_guns(
    mut weapon_params: WeaponParams,
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    mut formations: ResMut<Formations>,
    mut rng: ResMut<GameRng>,
    mut enemies: Query<(&mut Enemy, &Pose, &SpriteFrame)>,
) {
    if !wave_stats.can_enemies_attack(&progress) {
        return;
    }
    for (group, formation) in formations.iter_occupied_mut(rules.get_stage_wave(progress.stage_index)) {
        // Run the longest-idle gun first, so that guns waiting for the same `clearance` alternate.
        let mut guns: Vec<_> = formation.guns.iter_mut().zip(&group.guns).collect();
        guns.sort_by_key(|(gun, _)| gun.last_burst_start_tick);
        for (gun, definition) in guns {
            let mut warning_ticks = weapon_params.resume_interrupted_burst(&mut gun.state, progress.tick);
            if weapon_params.tick_cooldown(&mut gun.state, Team::Hostile, None) {
                let candidates = collect_shooter_candidates(&formation.slots, &enemies, &rules);
                gun.shooters = select_shooters(
                    &definition.who,
                    gun.shooter_selection_count,
                    &candidates,
                    group,
                    &wave_stats,
                    &mut rng,
                );
                gun.shooter_selection_count += 1;
                if !gun.shooters.is_empty() {
                    gun.last_burst_start_tick = progress.tick + 1;
                    warning_ticks = weapon_params.begin_burst(&mut gun.state, Team::Hostile);
                }
            }
            if warning_ticks > 0 {
                let mut shooters = enemies.iter_many_mut(&gun.shooters);
                while let Some((mut enemy, ..)) = shooters.fetch_next() {
                    enemy.start_attack_warning(warning_ticks);
                }
            }
            let to_shooter = |&entity: &Entity| {
                let (enemy, pose, sprite_frame) = enemies.get(entity).ok()?;
                (enemy.spawn_state == SpawnState::Active)
                    .then(|| Shooter::new(entity, Team::Hostile, Some(enemy), pose, sprite_frame))
            };
            weapon_params.tick_burst(&mut gun.state, gun.shooters.iter().filter_map(to_shooter));
        }
    }
}

fn collect_shooter_candidates(
    slots: &[Slot],
    enemies: &Query<(&mut Enemy, &Pose, &SpriteFrame)>,
    pack: &Pack,
) -> Vec<ShooterCandidate> {
    let to_candidate = |slot: &Slot| {
        let entity = slot.entity?;
        let (enemy, pose, _) = enemies.get(entity).ok()?;
        enemy.is_active_in_field(pack, pose).then_some(ShooterCandidate {
            entity,
            column_x: slot.local_position.x,
            position: pose.position,
        })
    };
    slots.iter().filter_map(to_candidate).collect()
}

/// Selects the shooters of the next burst. `selection_count` is the number of earlier selections for this gun.
fn select_shooters(
    selection: &ShooterSelection,
    selection_count: usize,
    candidates: &[ShooterCandidate],
    group: &GroupDefinition,
    wave_stats: &WaveStats,
    rng: &mut GameRng,
) -> Vec<Entity> {
    let (column_count, column_width) = match &*group.layout {
        FormationLayout::Grid(grid) => (grid.column_count(), *grid.pitch.0),
        _ => (1, DEFAULT_COLUMN_WIDTH),
    };
    let is_same_column = |a: f32, b: f32| (-column_width / 2.0..column_width / 2.0).contains(&(a - b));
    let find_lowest_in_column = |x: f32| {
        let column = candidates.iter().filter(|candidate| is_same_column(x, candidate.column_x));
        column.min_by(|a, b| a.position.y.total_cmp(&b.position.y))
    };
    let selected = match selection {
        ShooterSelection::Each => return candidates.iter().map(|candidate| candidate.entity).collect(),
        ShooterSelection::Random => candidates.get(rng.random_range(0..candidates.len().max(1) as u32) as usize),
        ShooterSelection::Columns(column_numbers) => {
            let column = column_numbers[selection_count % column_numbers.len()].get();
            find_lowest_in_column((column as f32 - (column_count + 1) as f32 / 2.0) * column_width)
        }
        ShooterSelection::AbovePlayer => {
            let ship_position = wave_stats.ship_positions[selection_count % wave_stats.ship_positions.len()];
            let candidate_above_ship =
                candidates.iter().find(|candidate| is_same_column(ship_position.x, candidate.position.x));
            candidate_above_ship.and_then(|candidate| find_lowest_in_column(candidate.column_x))
        }
    };
    selected.iter().map(|candidate| candidate.entity).collect()
}
