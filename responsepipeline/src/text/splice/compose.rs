//! Two rounds of edits, told as one.

use std::collections::VecDeque;

use super::Edit;
use crate::invariant::{Broken, Given};

/// A first round of edits makes a *middle* text of the original, and a second round edits that. This
/// gives the edits of the original that have the effect of both, while the rounds are still going on.
#[derive(Clone, Default)]
pub(crate) struct Composer {
    /// Edits of the original.
    first: VecDeque<Edit>,
    /// Edits of the middle text.
    second: VecDeque<Edit>,
    /// One place in both texts. Every edit before it has been given out, and none after it.
    original: usize,
    middle: usize,
}

impl Composer {
    /// Takes edits of the first round, in order.
    #[inline]
    pub(crate) fn add_first(&mut self, edits: &mut Vec<Edit>) {
        self.first.extend(edits.drain(..));
    }

    /// `edits` are the second round's next, which is now complete up to `settled` in the middle
    /// text. They are replaced by edits of the original. Gives the offset up to which those are complete.
    #[inline(always)]
    pub(crate) fn compose(
        &mut self,
        settled: usize,
        edits: &mut Vec<Edit>,
    ) -> Result<usize, Broken> {
        let is_idle = edits.is_empty() && self.first.is_empty() && self.second.is_empty();
        let reach = if is_idle {
            settled
        } else {
            self.untie_all(settled, edits)?
        };
        let beyond = reach.checked_sub(self.middle);
        Ok(self.original + beyond.given("a text never gets less settled")?)
    }

    /// Gives the offset of the middle text up to which no edit is left.
    #[inline(never)]
    fn untie_all(&mut self, settled: usize, edits: &mut Vec<Edit>) -> Result<usize, Broken> {
        self.second.extend(edits.drain(..));
        while let Some(knot) = self.next_knot() {
            if knot.end > settled {
                return Ok(settled.min(knot.start));
            }
            edits.push(self.untie(&knot)?);
        }
        Ok(settled)
    }

    /// The first of the edits that are left, with all that overlap it, directly or through others.
    fn next_knot(&self) -> Option<Knot> {
        let mut places = (self.original, self.middle);
        let in_middle = |edit: &Edit| {
            let start = places.1 + (edit.range.start - places.0);
            places = (edit.range.end, start + edit.with.len());
            start..places.1
        };
        let mut first = self.first.iter().map(in_middle).peekable();
        let mut second = self.second.iter().map(|edit| edit.range.clone()).peekable();
        let leads = first
            .peek()
            .is_some_and(|a| second.peek().is_none_or(|b| a.start <= b.start));
        let range = if leads { first.next() } else { second.next() }?;
        let mut knot = Knot {
            start: range.start,
            end: range.end,
            first: leads.into(),
            second: (!leads).into(),
        };
        loop {
            let end = knot.end;
            if let Some(range) = first.next_if(|range| range.start < end) {
                (knot.end, knot.first) = (end.max(range.end), knot.first + 1);
            } else if let Some(range) = second.next_if(|range| range.start < end) {
                (knot.end, knot.second) = (end.max(range.end), knot.second + 1);
            } else {
                return Some(knot);
            }
        }
    }

    fn untie(&mut self, knot: &Knot) -> Result<Edit, Broken> {
        let start = self.original + (knot.start - self.middle);
        (self.original, self.middle) = (start, knot.start);
        // What no first edit wrote is replaced by a second one, so any filler can stand for it.
        let mut middle = String::new();
        for edit in self.first.drain(..knot.first) {
            middle.extend(std::iter::repeat_n(' ', edit.range.start - self.original));
            middle.push_str(&edit.with);
            self.original = edit.range.end;
        }
        let rest = knot.end - knot.start - middle.len();
        middle.extend(std::iter::repeat_n(' ', rest));
        (self.original, self.middle) = (self.original + rest, knot.end);
        let with = Edit::apply_all(&middle, knot.start, self.second.range(..knot.second))?;
        self.second.drain(..knot.second);
        Ok(Edit {
            range: start..self.original,
            with,
        })
    }

    /// Roughly, the memory of the edits that wait.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        (self.first.capacity() + self.second.capacity()) * 2 * size_of::<Edit>()
    }
}

/// A range of the middle text, and how many edits of each round lie in it.
struct Knot {
    start: usize,
    end: usize,
    first: usize,
    second: usize,
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Edits in order, from how much each skips, removes and adds.
    fn edits(steps: &[(usize, usize, usize)], len: usize, letter: &str) -> Vec<Edit> {
        let mut end = 0;
        let edits = steps.iter().map(|&(skip, remove, add)| {
            let range = end + skip..end + skip + remove;
            end = range.end;
            Edit {
                range,
                with: letter.repeat(add),
            }
        });
        edits.take_while(|edit| edit.range.end <= len).collect()
    }

    fn apply(text: &str, edits: &[Edit]) -> String {
        let mut text = text.to_owned();
        edits
            .iter()
            .rev()
            .for_each(|edit| text.replace_range(edit.range.clone(), &edit.with));
        text
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn one_round_has_the_effect_of_both(
            [first, second] in prop::array::uniform2(prop::collection::vec((0..4_usize, 1..5_usize, 0..4_usize), 0..8)),
        ) {
            let original = "abcdefghijklmnopqrstuvwxyz";
            let mut first = edits(&first, original.len(), "1");
            let middle = apply(original, &first);
            let mut second = edits(&second, middle.len(), "2");
            let expected = apply(&middle, &second);

            let (mut composer, mut all, mut reached) = (Composer::default(), Vec::new(), 0);
            composer.add_first(&mut first);
            for settled in 0..=middle.len() {
                if second.first().is_some_and(|edit| edit.range.start < settled && settled < edit.range.end) {
                    continue;
                }
                let mut next: Vec<_> = second.extract_if(.., |edit| edit.range.end <= settled).collect();
                let now = composer.compose(settled, &mut next).unwrap();
                prop_assert!(next.iter().all(|edit| reached <= edit.range.start && edit.range.end <= now));
                reached = now;
                all.extend(next);
            }
            prop_assert_eq!((reached, apply(original, &all)), (original.len(), expected));
        }
    }
}
