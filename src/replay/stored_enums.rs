//! The stored copies of the game's fieldless enums. A variant's index in its list is its value in the file, so new
//! variants must be appended.

use serde::{Deserialize, Serialize};

use crate::{game, pack};

macro_rules! define_stored_enums {
    ($($name:ident of $original:ty: $($variant:ident),+;)+) => {$(
        #[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
        pub(super) enum $name {
            $($variant),+
        }

        impl From<$original> for $name {
            fn from(original: $original) -> Self {
                match original {
                    $(<$original>::$variant => Self::$variant),+
                }
            }
        }

        impl From<$name> for $original {
            fn from(stored: $name) -> Self {
                match stored {
                    $($name::$variant => Self::$variant),+
                }
            }
        }
    )+};
}

define_stored_enums! {
    Difficulty of pack::Difficulty: Easy, Normal, Hard;
    Outcome of game::GameOutcome: Lost, Won, Aborted;
    Feat of game::Feat: Sever, Crush, Bank, Thread;
    EffectKind of game::EffectKind:
        AttackWarning, DiveStarted, EnemyDamaged, ShotBlocked, ShotReflected, PixelsCarved, ShardSevered, ShardHitEnemy,
        BeamActivated, ShotsCollided, ShipDestroyed, ShipRespawned, ShieldBlockedHit, ItemDropped, ItemCollected, ItemExpired,
        ExtraLife, CutterFired, CutterCharged, CutterEmpty, PartDetached, PartHighlighted, PartAttached, NearMiss,
        MultiplierIncreased, MultiplierDecreased, PhaseChanged, WaveStarted, BossAnnounced, WaveCleared, MarchLanded, GameLost,
        GameWon;
}
