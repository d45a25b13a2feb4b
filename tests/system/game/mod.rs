//! Tests of the `game` module.

mod actions;
mod attachment_trees;
mod beam_lifetimes;
mod beams;
mod bodies;
mod bouncing_shots;
mod classic_rules;
mod cookbook;
mod cutter;
mod determinism;
mod feats;
mod joints;
mod mirrors;
mod overtime;
mod phases_and_formations;
mod random_values;
mod scoring;
mod shards;
mod ship_parts;
mod shipped_packs;
mod snapshot_digest;
mod spawned_enemies;
mod wave_language;
mod wave_termination;
mod wave_transitions;
