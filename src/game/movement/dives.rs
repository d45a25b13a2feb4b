//! Schedules and starts the dives of formation members.

use std::iter::from_fn;

use bevy::{math::DVec2, prelude::*};
use rand::RngExt;
use rstar::{RTree, primitives::GeomWithData};

use crate::{
    collision::Pose,
    game::state::{
        enemy::Enemy,
        formation::{Formation, Formations},
        formation_member::{FormationMember, MovementState},
        presentation_event::{EffectKind, PresentationEvent},
        progress::GameProgress,
        setup::{GameRng, GameRules},
        wave_stats::WaveStats,
    },
    pack::{DiveDefinition, EnemyDefinition, Id, Pack, PathCursor, TableInputs, seconds_to_ticks},
};

/// Separates escorts at the same position, in pixels per slot. A search would otherwise visit them all.
const TIE_BREAK_OFFSET: f64 = 1e-9;

type EscortCandidate = GeomWithData<[f64; 2], Entity>;

type MemberQuery<'w, 's> = Query<'w, 's, (&'static mut FormationMember, &'static mut Enemy, &'static Pose)>;

/// Selects divers at random for each dive that is due, and starts the paths of those whose warning has elapsed.
pub(super) fn update_dives(
    rules: Res<GameRules>,
    wave_stats: Res<WaveStats>,
    progress: Res<GameProgress>,
    mut formations: ResMut<Formations>,
    mut rng: ResMut<GameRng>,
    mut members: MemberQuery,
    mut presentation_events: MessageWriter<PresentationEvent>,
) {
    let groups = formations.iter_occupied_mut(rules.get_stage_wave(progress.stage_index));
    for (group, formation) in groups.filter(|(group, _)| !group.dives.is_empty()) {
        let is_enabled = |dive: &DiveDefinition| {
            wave_stats.can_enemies_attack(&progress) && wave_stats.evaluate_condition(&dive.when, None)
        };
        for (dive_index, dive) in group.dives.iter().enumerate().filter(|(_, dive)| is_enabled(dive)) {
            let timer = &mut formation.dive_timers[dive_index];
            *timer += wave_stats.attack_rate;
            let random_seed = &mut formation.dive_random_seeds[dive_index];
            let table_inputs = TableInputs { random_seed: *random_seed, ..wave_stats.table_inputs };
            if *timer < seconds_to_ticks(*dive.every.evaluate(&table_inputs)) as f32 {
                continue;
            }
            (*timer, *random_seed) = (0.0, wave_stats.random_seed);
            let mut candidates =
                collect_dive_candidates(formation, &members, &rules, |kind| dive.is_enemy_eligible(kind));
            let mut escort_tree = build_escort_tree(dive, formation, &members, &rules);
            let mut remaining_count = *dive.count.evaluate(&wave_stats);
            while remaining_count > 0 && !candidates.is_empty() {
                let diver = candidates.swap_remove(rng.random_range(0..candidates.len() as u32) as usize);
                // The candidate may have become an earlier diver's escort.
                let Some(position) = start_dive_warning(diver, None, dive, &mut members) else { continue };
                remaining_count -= 1;
                let escort_count = dive.escorts.as_ref().map_or(0, |escorts| *escorts.count as usize);
                // The tree also holds enemies that are already diving, which are discarded here.
                from_fn(|| escort_tree.pop_nearest_neighbor(&position.as_dvec2().to_array()))
                    .filter_map(|escort| start_dive_warning(escort.data, Some(diver), dive, &mut members))
                    .take(escort_count)
                    .for_each(drop);
            }
        }
        for entity in formation.entities() {
            if tick_dive_warning(entity, &mut members, &rules, &wave_stats).is_some() {
                presentation_events.write(PresentationEvent::GlobalEffect(EffectKind::DiveStarted));
            }
        }
    }
}

/// Returns the enemies of `formation` that are active in their slots and pass `kind_filter`.
fn collect_dive_candidates(
    formation: &Formation,
    members: &MemberQuery,
    pack: &Pack,
    kind_filter: impl Fn(Id<EnemyDefinition>) -> bool,
) -> Vec<Entity> {
    let is_ready = |&entity: &Entity| {
        members.get(entity).is_ok_and(|(member, enemy, pose)| {
            kind_filter(enemy.kind)
                && matches!(member.movement_state, MovementState::InSlot)
                && enemy.is_active_in_field(pack, pose)
        })
    };
    formation.entities().filter(is_ready).collect()
}

fn build_escort_tree(
    dive: &DiveDefinition,
    formation: &Formation,
    members: &MemberQuery,
    pack: &Pack,
) -> RTree<EscortCandidate> {
    let is_eligible = |kind| dive.escorts.as_ref().is_some_and(|escorts| escorts.is_enemy_eligible(kind));
    let entities = collect_dive_candidates(formation, members, pack, is_eligible);
    let positions = members.iter_many(&entities).map(|(.., pose)| pose.position.as_dvec2());
    let create_candidate = |(index, (position, &entity)): (usize, (DVec2, &Entity))| {
        EscortCandidate::new((position + index as f64 * TIE_BREAK_OFFSET).to_array(), entity)
    };
    RTree::bulk_load(positions.zip(&entities).enumerate().map(create_candidate).collect())
}

/// Returns the position of `entity`, or `None` if it is no longer waiting in its slot.
fn start_dive_warning(
    entity: Entity,
    leader: Option<Entity>,
    dive: &DiveDefinition,
    members: &mut MemberQuery,
) -> Option<Vec2> {
    let is_in_slot = |member: &FormationMember| matches!(member.movement_state, MovementState::InSlot);
    let (mut member, mut enemy, pose) = members.get_mut(entity).ok().filter(|(member, ..)| is_in_slot(member))?;
    member.movement_state =
        MovementState::PreparingDive { remaining_ticks: seconds_to_ticks(*dive.warning), path: dive.path, leader };
    enemy.warning_ticks = seconds_to_ticks(*dive.warning);
    Some(pose.position)
}

/// Returns `Some` if the warning of `entity` elapses, which starts its path. An escort with no leader left flies alone.
fn tick_dive_warning(entity: Entity, members: &mut MemberQuery, pack: &Pack, wave_stats: &WaveStats) -> Option<()> {
    let (mut member, _, &pose) = members.get_mut(entity).ok()?;
    let MovementState::PreparingDive { ref mut remaining_ticks, path, leader } = member.movement_state else {
        return None;
    };
    *remaining_ticks = remaining_ticks.saturating_sub(1);
    (*remaining_ticks == 0).then_some(())?;
    let leader_position = members.iter_many(leader).next().map_or(pose.position, |(.., pose)| pose.position);
    let path_cursor = PathCursor::for_escort(path, pose.position, leader_position, pack, wave_stats);
    members.get_mut(entity).ok()?.0.movement_state = MovementState::FollowingPath(path_cursor);
    Some(())
}
