//! Where a detector may find something among many strings, so that it is shown none of the others.

use std::ops::Range;

use super::{Reading, Source};

/// Offsets of one text.
pub(super) struct Suspects {
    /// One for each byte. Mostly there are no suspects, and then it is empty.
    bits: Vec<u64>,
    len: usize,
}

impl Suspects {
    /// `None` if the source can't tell.
    #[inline]
    pub(super) fn in_json(text: &str, source: &mut impl Source) -> Option<Self> {
        let (bits, len) = (Vec::new(), text.len());
        let mut suspects = Self { bits, len };
        source.screen(text, &mut |at| suspects.add(at)).then(|| {
            // A string is decoded before it is scanned, so an escape may hide anything.
            memchr::memchr_iter(b'\\', text.as_bytes()).for_each(|at| suspects.add(at));
            suspects
        })
    }

    /// For a [sheet](crate::text::digest) or a container, any of whose strings may hold JSON.
    #[inline]
    pub(super) fn in_strings(
        text: &str,
        reading: Reading,
        source: &mut impl Source,
    ) -> Option<Self> {
        let mut suspects = Self::in_json(text, source)?;
        if reading.joins_tokens() {
            memchr::memchr2_iter(b'{', b'[', text.as_bytes()).for_each(|at| suspects.add(at));
        }
        Some(suspects)
    }

    fn add(&mut self, at: usize) {
        if self.bits.is_empty() {
            self.bits.resize(self.len / 64 + 1, 0);
        }
        if let Some(word) = self.bits.get_mut(at / 64) {
            *word |= 1 << (at % 64);
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    /// The first in this range.
    #[inline]
    pub(super) fn first_in(&self, Range { mut start, end }: Range<usize>) -> Option<usize> {
        while start < end {
            match self.bits.get(start / 64)? >> (start % 64) {
                0 => start = (start | 63) + 1,
                word => return Some(start + word.trailing_zeros() as usize).filter(|at| *at < end),
            }
        }
        None
    }
}
