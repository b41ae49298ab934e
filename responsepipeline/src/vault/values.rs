//! Finds known values where they stand as whole words.
//!
//! Values are added while a request is read, and most requests have only a few, so there is no
//! automaton to build. A sieve picks the offsets at which a value may begin, and an ordered map says
//! which does.

use std::{
    collections::BTreeMap,
    ops::{Bound, Range},
    sync::Arc,
};

use super::{placeholder::Placeholder, word};
use crate::StageError;

#[derive(Clone, Default)]
pub(crate) struct Values {
    known: BTreeMap<Arc<[u8]>, Known>,
    longest: usize,
    sieve: Sieve,
}

#[derive(Clone)]
struct Known {
    placeholder: Placeholder,
    /// The first turn in which it is masked.
    since: u32,
}

/// How many bytes a search may compare for each one of its text. Only a text that repeats the
/// beginning of a long value over and over needs more, and it would take quadratic time.
const EFFORT: usize = 256;

/// Whether masking this everywhere would take ordinary words and numbers with it.
pub(crate) fn could_be_ordinary(value: &str) -> bool {
    value.chars().nth(2).is_none()
        || value.chars().all(char::is_lowercase)
        || value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit())
}

impl Values {
    /// Of two placeholders for one value, the one from the earlier turn stays.
    pub(crate) fn add(&mut self, value: Arc<str>, placeholder: &Placeholder, since: u32) {
        if self.get(&value, since).is_some() {
            return;
        }
        let (value, placeholder) = (Arc::<[u8]>::from(value), placeholder.clone());
        self.longest = self.longest.max(value.len());
        (self.known).insert(value.clone(), Known { placeholder, since });
        if self.sieve.has_room(self.known.len(), &value) {
            return self.sieve.add(&value);
        }
        self.sieve = Sieve::of(self.known.keys().map(|value| &**value));
    }

    pub(crate) fn get(&self, value: &str, turn: u32) -> Option<&Placeholder> {
        let known = self.known.get(value.as_bytes())?;
        (known.since <= turn).then_some(&known.placeholder)
    }

    /// The values known by this turn, in order. Of those that overlap, the first to begin is taken,
    /// and then the longest.
    pub(crate) fn find(&self, text: &str, turn: u32) -> Result<Vec<Range<usize>>, StageError> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let mut effort = text.len().saturating_mul(EFFORT);
        self.sieve.starts(text.as_bytes(), |start| {
            if found.last().is_none_or(|last| last.end <= start) {
                let length = self.longest_at(text, start, turn, &mut effort)?;
                found.extend(length.map(|length| start..start + length));
            }
            Ok(())
        })?;
        Ok(found)
    }

    fn longest_at(
        &self,
        text: &str,
        start: usize,
        turn: u32,
        effort: &mut usize,
    ) -> Result<Option<usize>, StageError> {
        let Some((before, rest)) = text.split_at_checked(start) else {
            return Ok(None);
        };
        if rest.starts_with(word::is_in_word) && word::ends_in_word(before) {
            return Ok(None);
        }
        // Any value that begins `rest` sorts at or before it, and begins all that sort in between.
        let mut limit = rest.len().min(self.longest);
        while let Some(wanted) = rest.as_bytes().get(..limit).filter(|_| limit > 0) {
            let up_to = (Bound::Unbounded, Bound::Included(wanted));
            let Some((value, known)) = self.known.range::<[u8], _>(up_to).next_back() else {
                break;
            };
            let shared = value.iter().zip(wanted).take_while(|(a, b)| a == b).count();
            *effort = (effort.checked_sub(shared)).ok_or(StageError::failed("too_repetitive"))?;
            let is_whole = |(value, after)| word::is_whole(before, value, after);
            match shared == value.len() {
                true if known.since <= turn
                    && rest.split_at_checked(shared).is_some_and(is_whole) =>
                {
                    return Ok(Some(shared));
                }
                true => limit = shared - 1,
                false => limit = shared,
            }
        }
        Ok(None)
    }
}

/// Knows which *grams*, runs of a few bytes, stand at each of the first offsets of some value. If
/// every value has `stride` grams, one look every `stride` bytes misses none.
#[derive(Clone, Default)]
struct Sieve {
    /// For each hash of a gram, a bit for each offset. Its length is a power of two.
    offsets: Vec<u8>,
    gram: usize,
    stride: usize,
}

impl Sieve {
    const SLOTS_PER_VALUE: usize = 128;
    const LONGEST_GRAM: usize = 4;

    fn of<'a>(values: impl ExactSizeIterator<Item = &'a [u8]> + Clone) -> Self {
        let shortest = values.clone().map(<[u8]>::len).min().unwrap_or(1).max(1);
        let gram = shortest.min(Self::LONGEST_GRAM);
        let slots = values.len().max(8).next_power_of_two() * 2 * Self::SLOTS_PER_VALUE;
        let mut sieve = Self {
            offsets: vec![0; slots],
            gram,
            stride: (shortest - gram + 1).min(u8::BITS as usize),
        };
        values.for_each(|value| sieve.add(value));
        sieve
    }

    fn has_room(&self, values: usize, new: &[u8]) -> bool {
        values * Self::SLOTS_PER_VALUE <= self.offsets.len()
            && new.len() + 1 >= self.gram + self.stride
    }

    fn add(&mut self, value: &[u8]) {
        for offset in 0..self.stride {
            let slot = self.slot(value, offset);
            if let Some(offsets) = self.offsets.get_mut(slot) {
                *offsets |= 1 << offset;
            }
        }
    }

    #[inline(always)]
    fn slot(&self, bytes: &[u8], at: usize) -> usize {
        #[cold]
        fn last_word(rest: &[u8]) -> u32 {
            (rest.iter().rev()).fold(0, |word, byte| word << 8 | u32::from(*byte))
        }
        let rest = bytes.get(at..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u32::from_le_bytes(*word),
            None => last_word(rest),
        };
        let gram = word << (8 * (Self::LONGEST_GRAM - self.gram));
        (u64::from(gram).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 37) as usize
            & (self.offsets.len() - 1)
    }

    #[inline(always)]
    fn offsets_at(&self, text: &[u8], at: usize) -> u8 {
        self.offsets.get(self.slot(text, at)).copied().unwrap_or(0)
    }

    /// Strides on to a gram that some value may have, or to the last in the text.
    #[inline(never)]
    fn pass_misses(&self, text: &[u8], mut at: usize) -> usize {
        while at + self.stride + Self::LONGEST_GRAM <= text.len() && self.offsets_at(text, at) == 0
        {
            at += self.stride;
        }
        at
    }

    /// Visits, in order, the offsets at which a value may begin.
    fn starts(
        &self,
        text: &[u8],
        mut visit: impl FnMut(usize) -> Result<(), StageError>,
    ) -> Result<(), StageError> {
        if self.offsets.is_empty() {
            return Ok(());
        }
        let mut at = self.stride - 1;
        while at < text.len() {
            at = self.pass_misses(text, at);
            let mut offsets = self.offsets_at(text, at);
            while let Some(offset) = offsets.checked_ilog2() {
                offsets ^= 1 << offset;
                let start = at - offset as usize;
                let has_gram = |offset| self.offsets_at(text, start + offset) >> offset & 1 == 1;
                if (0..self.stride).all(has_gram) {
                    visit(start)?;
                }
            }
            at += self.stride;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn values_of<'a>(values: impl IntoIterator<Item = (&'a str, u32)>) -> Values {
        let mut known = Values::default();
        for (value, since) in values {
            let placeholder = Placeholder::parse("[A_aaaaaaaa]");
            known.add(value.into(), &placeholder.unwrap(), since);
        }
        known
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn it_finds_what_trying_every_value_at_every_offset_does(
            values in prop::collection::vec(("[ab é]{1,14}", 0..3_u32), 1..40),
            picks in prop::collection::vec((any::<prop::sample::Index>(), "[ab .]{0,3}"), 0..12),
        ) {
            let text: String = picks.iter().flat_map(|(pick, glue)| [&*pick.get(&values).0, glue]).collect();
            let (mut expected, mut from) = (Vec::new(), 0);
            for (at, _) in text.char_indices() {
                let (before, rest) = text.split_at(at);
                let stands = |(value, since): &&(String, u32)| {
                    *since <= 1 && rest.strip_prefix(value).is_some_and(|after| word::is_whole(before, value, after))
                };
                let longest = values.iter().filter(stands).map(|(value, _)| value.len()).max();
                if let Some(length) = longest.filter(|_| at >= from) {
                    from = at + length;
                    expected.push(at..from);
                }
            }
            let known = values_of(values.iter().map(|(value, since)| (&**value, *since)));
            prop_assert_eq!(known.find(&text, 1), Ok(expected));
        }
    }

    #[test]
    fn a_text_that_would_take_quadratic_time_is_refused() {
        let known = values_of([(&*format!("{} ", "A ".repeat(2000)), 0)]);
        let error = known.find(&"A ".repeat(10_000), 0).unwrap_err();
        assert_eq!(error.class(), "too_repetitive");
    }
}
