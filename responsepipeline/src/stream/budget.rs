//! The one limit on what a stream holds.

use std::{iter::Sum, ops::Add};

use crate::{Limits, StageError};

pub(super) const HELD_TOO_MUCH: StageError = StageError::failed("held_limit");

/// What even a stream with a tiny limit may take for its own bookkeeping.
const ALLOWANCE: usize = 96 << 10;

/// What is held.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    /// Bytes as the provider sent them.
    pub(super) wire: usize,
    /// All memory, which is far more for tiny events.
    pub(super) memory: usize,
}

impl Load {
    #[inline]
    pub(super) fn exceeds(self, limits: &Limits) -> bool {
        self.wire > limits.max_held_bytes() || self.memory > most_memory(limits)
    }
}

/// Between events. It is half as much again as the limit, so that ordinary events can come near that.
#[inline]
pub(super) fn most_memory(limits: &Limits) -> usize {
    let limit = limits.max_held_bytes();
    limit + ALLOWANCE.max(limit / 2)
}

/// The memory that may be taken for a moment, within an event or at the stream's end, besides this much.
pub(super) fn headroom(memory: usize, limits: &Limits) -> usize {
    let limit = limits.max_held_bytes();
    (limit + (2 * ALLOWANCE).max(limit / 4 * 3)).saturating_sub(memory)
}

/// How many edits a guard may make for one event. The load is only weighed after the event, and
/// by then they have taken about 512 bytes each.
#[inline]
pub(super) fn most_new_edits(limits: &Limits) -> usize {
    limits.max_held_bytes().max(ALLOWANCE) / 512
}

/// What a list counts for. While it grows, its old memory and twice as much are both in use.
#[inline]
pub(super) fn list_weight<T>(list: &Vec<T>) -> usize {
    3 * list.capacity() * size_of::<T>()
}

impl Add for Load {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            wire: self.wire + other.wire,
            memory: self.memory + other.memory,
        }
    }
}

impl Sum for Load {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(loads: I) -> Self {
        loads.fold(Self::default(), Add::add)
    }
}
