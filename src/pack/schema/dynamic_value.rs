//! Values that are constant, looked up in a table from the game state, or random.

use std::{collections::HashSet, sync::Arc};

use bevy::math::Vec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Deserializer, Serialize};

use crate::pack::parser::{
    containers::{NonEmptyList, SortedMap},
    id::Id,
    number::{BoundedNumber, Points, default_number},
    reader,
};

/// A field that accepts either a constant or a table. [`DynamicValue::evaluate`] returns its current value.
#[derive(Debug, Clone)]
pub enum DynamicValue<T> {
    /// A constant.
    Fixed(T),
    /// A table that is evaluated on each use, with a salt that makes its random values independent of other tables'.
    Table(Arc<LookupTable<T>>, u64),
}

/// A type that a [`DynamicValue`] can hold.
pub trait TableValue: Copy {
    /// Returns the value at `fraction` (0 to 1) of the range from `self` to `other`. By default, one of the two.
    fn interpolate(self, other: Self, fraction: f64) -> Self {
        if fraction < 0.5 { self } else { other }
    }
}

impl TableValue for bool {}

impl<T> TableValue for Id<T> {}

impl<T: BoundedNumber + Copy> TableValue for T {
    fn interpolate(self, other: Self, fraction: f64) -> Self {
        let (min, max) = (self.to_f64().min(other.to_f64()), self.to_f64().max(other.to_f64()));
        // Converting to an integer truncates, so extend the range to include `max`.
        Self::from_f64((min + (max - min + f64::from(u8::from(Self::IS_INTEGER))) * fraction).min(max))
    }
}

/// Selects a value from the game state. Each value may be a nested table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, bound = "T: Deserialize<'de>")]
#[serde(rename = "Table")]
pub enum LookupTable<T> {
    /// Selects the value with the largest key that does not exceed the input, or else the one with the smallest key.
    Steps {
        /// The input that is compared with the keys.
        by: TableInputKind,
        /// The values, each keyed by the minimum input at which it applies.
        values: SortedMap<Points, DynamicValue<T>>,
    },
    /// Selects the value at index `by - from`, modulo the number of values.
    Cycle {
        /// The input that advances the cycle.
        by: TableInputKind,
        /// The input at which the first value applies; 0 by default.
        #[serde(default)]
        from: Points,
        /// The values, in cycle order.
        values: NonEmptyList<DynamicValue<T>>,
    },
    /// One value for each difficulty.
    Difficulty {
        /// Used on [`Difficulty::Easy`].
        easy: DynamicValue<T>,
        /// Used on [`Difficulty::Normal`].
        normal: DynamicValue<T>,
        /// Used on [`Difficulty::Hard`].
        hard: DynamicValue<T>,
    },
    /// A uniformly random value in this inclusive range.
    Random(T, T),
    /// One of these values, at random.
    OneOf(NonEmptyList<DynamicValue<T>>),
}

/// The game variable that indexes a [`LookupTable`].
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename = "Measure")]
pub enum TableInputKind {
    /// The number of spawned enemies that remain to be cleared.
    Alive,
    /// The highest score among the players.
    Score,
    /// The wave number (1-based).
    Round,
    /// The number of player shots that have ended in this wave.
    Shots,
}

/// The difficulty level, which selects a value from each `Difficulty` table in the pack.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
pub enum Difficulty {
    /// By default, enemies fire and dive less often.
    Easy,
    /// By default, enemies fire and dive as often as their waves say.
    #[default]
    Normal,
    /// By default, enemies fire and dive more often.
    Hard,
}

/// The game state that a [`LookupTable`] can depend on.
#[derive(Debug, Default, Clone, Copy)]
pub struct TableInputs {
    /// The number of spawned enemies that remain to be cleared.
    pub alive_enemy_count: u32,
    /// The highest score among the players.
    pub score: u64,
    /// The wave number (1-based).
    pub round: u32,
    /// The number of player shots that have ended in this wave.
    pub ended_shot_count: u32,
    /// The input of a `Difficulty` table.
    pub difficulty: Difficulty,
    /// Determines the random values. With `None`, as outside a game, each is its table's first or lowest.
    pub random_seed: Option<u64>,
}

impl TableInputs {
    /// Returns inputs whose random values are independent of those of `self`, and of any other `salt`.
    pub fn with_salt(&self, salt: u64) -> Self {
        Self { random_seed: self.random_seed.map(|seed| Pcg32::seed_from_u64(seed).next_u64() ^ salt), ..*self }
    }

    /// Salts with `position`, so that each entity draws its own values whatever order entities are visited in.
    pub fn with_position_salt(&self, position: Vec2) -> Self {
        self.with_salt(u64::from(position.x.to_bits()) << 32 | u64::from(position.y.to_bits()))
    }

    /// Returns a number from 0 up to 1 that depends only on `random_seed` and `salt`.
    fn draw_fraction(&self, salt: u64) -> f64 {
        let seed = self.with_salt(salt).random_seed;
        seed.map_or(0.0, |seed| f64::from(Pcg32::seed_from_u64(seed).next_u32()) / (f64::from(u32::MAX) + 1.0))
    }

    fn get_input(&self, input_kind: TableInputKind) -> u64 {
        match input_kind {
            TableInputKind::Alive => self.alive_enemy_count.into(),
            TableInputKind::Score => self.score,
            TableInputKind::Round => self.round.into(),
            TableInputKind::Shots => self.ended_shot_count.into(),
        }
    }
}

impl<T: TableValue> DynamicValue<T> {
    /// Returns the value for `table_inputs`, resolving nested tables.
    #[inline]
    pub fn evaluate(&self, table_inputs: &TableInputs) -> T {
        match self {
            Self::Fixed(value) => *value,
            Self::Table(table, salt) => table.evaluate(table_inputs, *salt),
        }
    }

    /// Returns every value that is written in the table, in order. For `Random`, those are its two ends.
    fn collect_values(&self) -> Vec<T> {
        let table = match self {
            Self::Fixed(value) => return vec![*value],
            Self::Table(table, _) => table,
        };
        match &**table {
            LookupTable::Steps { values, .. } => values.iter().flat_map(|(_, value)| value.collect_values()).collect(),
            LookupTable::Cycle { values, .. } | LookupTable::OneOf(values) => {
                values.iter().flat_map(Self::collect_values).collect()
            }
            LookupTable::Difficulty { easy, normal, hard } => {
                [easy, normal, hard].into_iter().flat_map(Self::collect_values).collect()
            }
            LookupTable::Random(first, second) => vec![*first, *second],
        }
    }
}

impl<T> DynamicValue<Id<T>> {
    /// Returns each ID that [`Self::evaluate`] can give, once.
    pub fn collect_ids(&self) -> Vec<Id<T>> {
        let (mut ids, mut visited) = (self.collect_values(), HashSet::new());
        ids.retain(|&id| visited.insert(id));
        ids
    }
}

impl<T: BoundedNumber + Copy> DynamicValue<T> {
    /// Returns the largest absolute value that [`Self::evaluate`] can give.
    pub fn compute_max_abs(&self) -> f32 {
        match self {
            Self::Fixed(value) => value.to_f64().abs() as f32,
            Self::Table(..) => {
                self.collect_values().iter().map(|value| value.to_f64().abs() as f32).fold(0.0, f32::max)
            }
        }
    }
}

impl<T: TableValue> LookupTable<T> {
    fn evaluate(&self, table_inputs: &TableInputs, salt: u64) -> T {
        let entry = match self {
            Self::Steps { by, values } => {
                let reached_key_count =
                    values.partition_point(|(key, _)| u64::from(**key) <= table_inputs.get_input(*by));
                &values[reached_key_count.saturating_sub(1)].1
            }
            Self::Cycle { by, from, values } => {
                let cycle_offset = table_inputs.get_input(*by) as i64 - i64::from(**from);
                &values[cycle_offset.rem_euclid(values.len() as i64) as usize]
            }
            Self::Difficulty { easy, normal, hard } => match table_inputs.difficulty {
                Difficulty::Easy => easy,
                Difficulty::Normal => normal,
                Difficulty::Hard => hard,
            },
            Self::Random(first, second) => return first.interpolate(*second, table_inputs.draw_fraction(salt)),
            Self::OneOf(values) => &values[(table_inputs.draw_fraction(salt) * values.len() as f64) as usize],
        };
        entry.evaluate(table_inputs)
    }
}

impl<T: Default> Default for DynamicValue<T> {
    fn default() -> Self {
        Self::Fixed(T::default())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for DynamicValue<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = reader::read_raw_value(deserializer)?;
        // A table is an identifier with parentheses, such as `Steps(…)`. A constant such as `true` has none.
        if text.starts_with(char::is_alphabetic) && text.ends_with(')') {
            let salt = reader::with_context(|context| {
                context.table_count += 1;
                context.table_count
            });
            reader::parse_value(text).map(|table| Self::Table(Arc::new(table), salt))
        } else {
            reader::parse_value(text).map(Self::Fixed)
        }
    }
}

/// Returns the constant `N`, as the serde default of a [`DynamicValue`] field.
pub(super) fn default_fixed_value<U: BoundedNumber, const N: u32>() -> DynamicValue<U> {
    DynamicValue::Fixed(default_number::<U, N>())
}
