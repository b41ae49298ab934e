//! Finding a directive's passages in a text.
//!
//! A passage that begins at or before some place must cover the 40 bytes after that place. So the
//! search jumps 40 bytes ahead and reads backwards. In ordinary text a few characters show that the
//! directive does not hold them, and the search jumps again from there.

use std::{cell::OnceCell, sync::Arc};

use super::{
    SHORTEST,
    index::{Gram, Index},
    units::{ASCII_UNITS, BLANK, Units},
};

/// More white space than this, in bytes, ends a passage, so that it can't hold a stream back.
const LONGEST_GAP: usize = 1024;

/// A match is followed for so many units before the search looks afresh.
const LONGEST_STRETCH: usize = 512;

pub(super) enum Step {
    /// The text from `start` to `end` is in the directive. The next passage begins at `resume` or later.
    Found {
        start: usize,
        end: usize,
        resume: usize,
    },
    /// No passage begins before this offset, and one may begin there if the text goes on.
    Open(usize),
}

pub(super) struct Search<'a> {
    text: &'a str,
    directive: &'a Index,
    allowed: &'a [Arc<Index>],
    /// For each unit of the directive, whether an allowed passage covers it.
    is_allowed: OnceCell<Vec<bool>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(text: &'a str, directive: &'a Index, allowed: &'a [Arc<Index>]) -> Self {
        Self {
            text,
            directive,
            allowed,
            is_allowed: OnceCell::new(),
        }
    }

    /// The first passage that begins at `from` or later.
    pub(super) fn next(&self, mut from: usize) -> Step {
        loop {
            from = self.stride(from);
            if self.text.len() - from < SHORTEST {
                return Step::Open(self.open_end(from));
            }
            let mut probe = from + SHORTEST;
            while !self.text.is_char_boundary(probe) {
                probe += 1;
            }
            if let Some(later) = self.rule_out(from, probe) {
                from = later;
                continue;
            }
            let Some((start, first, _)) = self
                .rest(from)
                .find(|(_, _, units)| !units.as_slice().is_empty())
            else {
                return Step::Open(self.text.len());
            };
            match self.check(start) {
                Ok(step) => return step,
                Err(last) => from = self.rule_out(start, last).unwrap_or(first),
            }
        }
    }

    /// Too little is left after `from` for a passage. Gives where one may begin if the text goes on.
    #[inline]
    pub(super) fn open_end(&self, from: usize) -> usize {
        self.skip_blanks(self.rule_out(from, self.text.len()).unwrap_or(from))
    }

    /// Skips ASCII in steps of one length, for as long as the directive can't hold the last bytes that
    /// a passage would cover. No step waits for the one before, which makes it the quicker way.
    #[inline(always)]
    fn stride(&self, mut from: usize) -> usize {
        const READ: usize = 8;
        let bytes = self.text.as_bytes();
        while let Some(last) = bytes
            .get(from..from + SHORTEST)
            .and_then(<[u8]>::last_chunk::<READ>)
            && last.is_ascii()
        {
            let gram = last.iter().rfold(Gram::default(), |gram, byte| {
                let (unit, mut longer) = (ASCII_UNITS.of(*byte), gram);
                longer.push(char::from(unit));
                std::hint::select_unpredictable(unit == BLANK, gram, longer)
            });
            if gram == Gram::default() || self.directive.may_hold(gram) {
                break;
            }
            from += SHORTEST - READ + 1;
        }
        from
    }

    /// The first character from `from` on that counts, or the end of the text.
    #[inline]
    fn skip_blanks(&self, from: usize) -> usize {
        if self
            .text
            .as_bytes()
            .get(from)
            .is_some_and(u8::is_ascii_graphic)
        {
            return from;
        }
        let first = self
            .rest(from)
            .find(|(.., units)| !units.as_slice().is_empty());
        first.map_or(self.text.len(), |(start, ..)| start)
    }

    /// The start, end and units of each character from `from` on.
    fn rest(&self, from: usize) -> impl Iterator<Item = (usize, usize, Units)> {
        let chars = self.text.get(from..).unwrap_or_default().char_indices();
        chars.map(move |(at, c)| (from + at, from + at + c.len_utf8(), Units::of(c)))
    }

    /// Reads back from `to`. If the directive can't hold all that lies after `from`, returns the
    /// first offset from which it might.
    #[inline(always)]
    fn rule_out(&self, from: usize, to: usize) -> Option<usize> {
        let mut gram = Gram::default();
        let mut bytes = self.text.as_bytes().get(from..to)?;
        while let [earlier @ .., byte] = bytes {
            match ASCII_UNITS.of(*byte) {
                BLANK => {}
                0x80.. => return self.rule_out_characters(gram, from, from + bytes.len()),
                unit => {
                    gram.push(char::from(unit));
                    if !self.directive.may_hold(gram) {
                        return Some(from + bytes.len());
                    }
                }
            }
            bytes = earlier;
        }
        None
    }

    /// Goes on with [`rule_out`](Self::rule_out) where the text is not ASCII.
    #[inline(never)]
    fn rule_out_characters(&self, mut gram: Gram, from: usize, to: usize) -> Option<usize> {
        for (at, c) in self.text.get(from..to)?.char_indices().rev() {
            for unit in Units::of(c).as_slice().iter().rev() {
                gram.push(*unit);
                if !self.directive.may_hold(gram) {
                    return Some(from + at + c.len_utf8());
                }
            }
        }
        None
    }

    /// Whether a passage begins at `start`. The error is an offset that later passages must reach.
    #[inline(never)]
    fn check(&self, start: usize) -> Result<Step, usize> {
        let (mut passage, mut len) = (['\0'; SHORTEST + 2], 0);
        let mut end = start;
        let mut rest = self.rest(start);
        while len < SHORTEST {
            let Some((_, next, units)) = rest.next() else {
                return match self.rule_out(start, end) {
                    None => Ok(Step::Open(start)),
                    Some(_) => Err(end),
                };
            };
            let slots = passage.iter_mut().skip(len).zip(units.as_slice());
            match slots.map(|(slot, unit)| *slot = *unit).count() {
                0 if next - end > LONGEST_GAP => return Err(end),
                0 => {}
                count => (len, end) = (len + count, next),
            }
        }
        let passage = passage.get(..SHORTEST).unwrap_or_default();
        // A directive that repeats itself has a passage many times, and a few tries are enough.
        let mut offsets = self.directive.offsets(passage).take(8);
        let offset = offsets
            .find(|at| (*at..at + SHORTEST).all(|at| !self.is_allowed(at)))
            .ok_or(end)?;
        Ok(self.follow(start, end, offset + len))
    }

    /// Extends a match for as long as the text goes on as the directive does from `offset`.
    fn follow(&self, start: usize, mut end: usize, mut offset: usize) -> Step {
        let limit = offset + LONGEST_STRETCH;
        for (_, next, units) in self.rest(end) {
            let (units, after) = (units.as_slice(), offset + units.as_slice().len());
            if units.is_empty() && next - end <= LONGEST_GAP {
                continue;
            }
            let goes_on = self.directive.units().get(offset..after) == Some(units);
            if units.is_empty() || !goes_on || after > limit || self.is_allowed(offset) {
                break;
            }
            (end, offset) = (next, after);
        }
        // A passage that reaches further begins within the last 39 characters, and after the first.
        let matched = self
            .text
            .get(start..end)
            .unwrap_or_default()
            .char_indices()
            .rev();
        let counted = matched.filter(|(at, c)| *at > 0 && !Units::of(*c).as_slice().is_empty());
        let resume = counted
            .take(SHORTEST - 1)
            .last()
            .map_or(end, |(at, _)| start + at);
        Step::Found { start, end, resume }
    }

    fn is_allowed(&self, offset: usize) -> bool {
        let mark = || {
            let mut is_allowed = vec![false; self.directive.units().len()];
            for at in self
                .allowed
                .iter()
                .flat_map(|allowed| self.directive.shared_with(allowed))
            {
                is_allowed
                    .get_mut(at..at + SHORTEST)
                    .unwrap_or_default()
                    .fill(true);
            }
            is_allowed
        };
        !self.allowed.is_empty() && self.is_allowed.get_or_init(mark).get(offset) == Some(&true)
    }
}
