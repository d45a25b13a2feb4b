//! Reports the first and the last tick of each run of hits between two colliders.

use bevy::{platform::collections::HashSet, prelude::*};

use super::detection::{Hit, PairLimitExceeded};

/// Two colliders overlapped in this tick, and not in the previous one. It holds their first [`Hit`].
#[derive(Message, Debug, Clone, Copy, Deref)]
pub struct ContactStarted(pub Hit);

/// Two colliders overlapped in the previous tick, and not in this one. Either may have been despawned.
#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub struct ContactEnded {
    /// The [`Hit::source`] of their last hit.
    pub source: Entity,
    /// The [`Hit::target`] of their last hit.
    pub target: Entity,
}

/// The pairs that overlapped in one tick.
#[derive(Default)]
pub(super) struct ContactSet {
    /// In the order of their hits, so that [`ContactEnded`] has a deterministic order.
    pairs: Vec<ContactEnded>,
    keys: HashSet<[Entity; 2]>,
}

/// The key does not depend on which is the source, because changing layers can swap the two.
fn compute_pair_key(source: Entity, target: Entity) -> [Entity; 2] {
    [source.min(target), source.max(target)]
}

pub(super) fn track_contacts(
    mut hits: MessageReader<Hit>,
    mut limit_errors: MessageReader<PairLimitExceeded>,
    mut started: MessageWriter<ContactStarted>,
    mut ended: MessageWriter<ContactEnded>,
    mut sets: Local<[ContactSet; 2]>,
) {
    if limit_errors.read().count() > 0 {
        warn_once!(
            "more than 2,000,000 pairs of colliders' bounds overlap, so no hits are reported: use `CollisionLayers`"
        );
        return;
    }
    sets.swap(0, 1);
    let [previous, current] = &mut *sets;
    current.pairs.clear();
    current.keys.clear();
    for hit in hits.read() {
        let key = compute_pair_key(hit.source, hit.target);
        current.pairs.push(ContactEnded { source: hit.source, target: hit.target });
        current.keys.insert(key);
        if !previous.keys.contains(&key) {
            started.write(ContactStarted(*hit));
        }
    }
    let has_ended = |pair: &&ContactEnded| !current.keys.contains(&compute_pair_key(pair.source, pair.target));
    ended.write_batch(previous.pairs.iter().filter(has_ended).copied());
}
