//! Feats: scoring techniques that depend on exact collision shapes.

use std::iter::Sum;

use serde::{Deserialize, Serialize};

use crate::pack::FeatPoints;

/// A technique that is announced and scored when it happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feat {
    /// A shard was severed from an enemy.
    Sever,
    /// A shard killed an enemy.
    Crush,
    /// A shot or a beam killed an enemy after a reflection.
    Bank,
    /// A shot killed an enemy after passing through a narrow gap.
    Thread,
}

/// The number of times each feat was performed.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Feats")]
pub struct FeatCounts {
    /// The count of [`Feat::Sever`].
    pub sever: u32,
    /// The count of [`Feat::Crush`].
    pub crush: u32,
    /// The count of [`Feat::Bank`].
    pub bank: u32,
    /// The count of [`Feat::Thread`].
    pub thread: u32,
}

impl Feat {
    pub(in crate::game) fn get_points(self, feat_points: &FeatPoints) -> u32 {
        *match self {
            Self::Sever => feat_points.sever,
            Self::Crush => feat_points.crush,
            Self::Bank => feat_points.bank,
            Self::Thread => feat_points.thread,
        }
    }
}

impl FeatCounts {
    pub(in crate::game) fn increment(&mut self, feat: Feat) {
        *match feat {
            Feat::Sever => &mut self.sever,
            Feat::Crush => &mut self.crush,
            Feat::Bank => &mut self.bank,
            Feat::Thread => &mut self.thread,
        } += 1;
    }
}

impl Sum for FeatCounts {
    fn sum<I: Iterator<Item = Self>>(iter: I) -> Self {
        iter.fold(Self::default(), |total, counts| Self {
            sever: total.sever + counts.sever,
            crush: total.crush + counts.crush,
            bank: total.bank + counts.bank,
            thread: total.thread + counts.thread,
        })
    }
}
