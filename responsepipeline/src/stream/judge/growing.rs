//! One growing text on its way through a chain: words go in, and edits come out.

use super::{
    Halt, Pass,
    feed::{Feed, SLICE},
    links::{Link, Rest, Round, compose, links, needs_from, weight_of},
    spool::Spool,
};
use crate::{
    detect::Then,
    text::{About, floor_boundary},
};

#[derive(Clone)]
pub(super) struct Text {
    /// What goes into the first link.
    input: Spool,
    /// One for each pass that reads the text.
    links: Vec<Link>,
    /// If the chain has a second round: how many of the links come before the third, and that one.
    third: Option<(usize, Round)>,
    /// The last round that an edit has called for, or 0.
    rounds_due: usize,
    /// How much has come out of the last link.
    passed: usize,
    weight: usize,
    unweighed: usize,
}

impl Text {
    #[inline(never)]
    pub(super) fn new(passes: &[Pass], about: &About<'_>) -> Self {
        let links = links(passes, about, None);
        let last_of_second = links.iter().rposition(|link| link.round == 2);
        Self {
            input: Spool::default(),
            third: last_of_second.map(|last| (last + 1, Round::third(about))),
            links,
            rounds_due: 0,
            passed: 0,
            weight: 0,
            unweighed: 0,
        }
    }

    /// Leaves the new edits in the feed, and gives the offset up to which they are complete.
    #[inline(never)]
    pub(super) fn read(
        &mut self,
        words: &str,
        then: Then,
        feed: &mut Feed<'_, '_>,
    ) -> Result<usize, Halt> {
        let before_third = self.third.as_ref().map_or(self.links.len(), |(at, _)| *at);
        let (early, late) = self.links.split_at_mut(before_third);
        let round = self.third.as_mut().map(|(_, round)| round);
        let mut rest = Rest { round, links: late };
        let mut unread = words;
        loop {
            let slice;
            (slice, unread) = match unread.len() {
                ..=SLICE => (unread, ""),
                _ => unread.split_at(floor_boundary(unread, SLICE)),
            };
            let input = self.input.push(slice, || needs_from(early, &rest));
            feed.len = input.text.end();
            let input = (input, if unread.is_empty() { then } else { Then::More });
            self.passed += feed.pass_on(early, rest.reborrow(), input, &mut self.rounds_due)?;
            if unread.is_empty() {
                break;
            }
        }
        let mut settled = self.passed;
        if self.rounds_due > 0 {
            settled = compose(late, settled, feed.edits)?;
            if let Some((_, third)) = &mut self.third {
                settled = third.compose(settled, feed.edits)?;
            }
            settled = compose(early, settled, feed.edits)?;
        }
        // Memory grows with the words, so a few more can wait to be counted with the next.
        // An edit may copy a spool.
        self.unweighed += words.len();
        let may_have_edited = self.rounds_due > 0 && *feed.has_run;
        if self.weight == 0 || self.unweighed > 64 || may_have_edited {
            let later = self.third.as_ref().map_or(0, |(_, third)| third.weight());
            (self.weight, self.unweighed) =
                (self.input.weight() + weight_of(&self.links) + later, 0);
        }
        Ok(settled)
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.weight
    }
}
