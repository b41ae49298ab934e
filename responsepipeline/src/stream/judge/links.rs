//! One growing text on its way through a chain's passes.
//!
//! ```text
//!  words ─► first round ─► second round ─► (third round ─► …) ─► the guards after them
//! ```
//!
//! A later round could only find something if the one before it has edited. Until then it *sleeps*: it
//! holds nothing back, and only keeps up with what has gone by. If it then finds something that began in
//! text that has left, the stream ends with an error. A removal makes that likeliest, as the next round
//! may find what it has joined. So a removal wakes two rounds, in time for both to hold what lies before it.

use std::borrow::Cow;

use super::{Halt, Pass, Stages};
use crate::{
    detect::{Reader, Then, is_blank},
    invariant::{Broken, Given},
    run::{MOST_ROUNDS, RESTLESS},
    text::{About, Composer, Edit, KeptAbout, floor_boundary},
};

/// A long fragment goes through in slices, so that it is not in every guard's memory at once.
const SLICE: usize = 8 << 10;

/// A round that sleeps catches up after so many bytes.
const LONGEST_BACKLOG: usize = 4 << 10;

#[derive(Clone)]
pub(super) struct Text {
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

#[derive(Clone)]
struct Link {
    pass: usize,
    round: usize,
    /// `None` once the guard has dropped out.
    reader: Option<Reader>,
    /// How much of its input has gone on to the next link.
    passed: usize,
    composer: Composer,
}

/// A round after the second.
#[derive(Clone)]
struct Round {
    number: usize,
    about: KeptAbout,
    /// There are none until it first catches up.
    links: Vec<Link>,
    /// What has gone by while it slept, and that it has not read.
    backlog: String,
    /// `None` while this one sleeps.
    next: Option<Box<Round>>,
}

/// What the words pass after the links at hand.
struct Rest<'a> {
    round: Option<&'a mut Round>,
    links: &'a mut [Link],
}

/// What a text needs of its chain.
pub(super) struct Feed<'a, 'b> {
    pub(super) stages: &'a mut Stages<'b>,
    pub(super) passes: &'a mut [Pass],
    pub(super) counts: bool,
    /// Empty between links.
    pub(super) edits: &'a mut Vec<Edit>,
}

/// The links of the passes that read a text, or of the second ones alone.
fn links(passes: &[Pass], about: &About<'_>, only_round: Option<usize>) -> Vec<Link> {
    let mut links = Vec::with_capacity(passes.len());
    for (at, pass) in passes.iter().enumerate() {
        if pass.policy.reads(about) && (pass.is_second || only_round.is_none()) {
            links.push(Link {
                pass: at,
                round: only_round.unwrap_or(1 + usize::from(pass.is_second)),
                reader: Some(Reader::new(about, pass.reading, pass.lookbehind)),
                passed: 0,
                composer: Composer::default(),
            });
        }
    }
    links
}

impl Text {
    #[inline(never)]
    pub(super) fn new(passes: &[Pass], about: &About<'_>) -> Self {
        let links = links(passes, about, None);
        let last_of_second = links.iter().rposition(|link| link.round == 2);
        Self {
            third: last_of_second.map(|last| (last + 1, Round::third(about))),
            links,
            rounds_due: 0,
            passed: 0,
            weight: 0,
            unweighed: 0,
        }
    }

    /// Leaves the new edits in the feed, and gives the offset up to which they are complete.
    #[inline]
    pub(super) fn read(
        &mut self,
        words: &str,
        then: Then,
        mut feed: Feed<'_, '_>,
    ) -> Result<usize, Halt> {
        let before_third = self.third.as_ref().map_or(self.links.len(), |(at, _)| *at);
        let (early, late) = self.links.split_at_mut(before_third);
        let round = self.third.as_mut().map(|(_, round)| round);
        let rest = Rest { round, links: late };
        self.passed += feed.pass_on(early, rest, (words, then), &mut self.rounds_due)?;
        let mut settled = self.passed;
        if self.rounds_due > 0 {
            settled = compose(late, settled, feed.edits)?;
            if let Some((_, third)) = &mut self.third {
                settled = third.compose(settled, feed.edits)?;
            }
            settled = compose(early, settled, feed.edits)?;
        }
        // Memory grows with the words, so a few more can wait to be counted with the next.
        self.unweighed += words.len();
        if self.weight == 0 || self.unweighed > 64 {
            let later = self.third.as_ref().map_or(0, |(_, third)| third.weight());
            (self.weight, self.unweighed) = (weight_of(&self.links) + later, 0);
        }
        Ok(settled)
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.weight
    }
}

/// Tells edits of what came out of these links as edits of what went in.
fn compose(links: &mut [Link], settled: usize, edits: &mut Vec<Edit>) -> Result<usize, Broken> {
    (links.iter_mut()).try_rfold(settled, |settled, link| {
        link.composer.compose(settled, edits)
    })
}

fn weight_of(links: &Vec<Link>) -> usize {
    let of_link =
        |link: &Link| link.reader.as_ref().map_or(0, Reader::weight) + link.composer.weight();
    links.capacity() * size_of::<Link>() + links.iter().map(of_link).sum::<usize>()
}

impl Round {
    fn third(about: &About<'_>) -> Self {
        Self {
            number: 3,
            about: KeptAbout::new(about),
            links: Vec::new(),
            backlog: String::new(),
            next: None,
        }
    }

    /// Reads what has gone by.
    #[inline(never)]
    fn catch_up(&mut self, feed: &mut Feed<'_, '_>) -> Result<(), Halt> {
        if self.links.is_empty() {
            self.links = links(feed.passes, &self.about.get(), Some(self.number));
        }
        for link in &mut self.links {
            let Some(reader) = &mut link.reader else {
                continue;
            };
            reader.push(&self.backlog);
            reader.skip();
            link.passed = reader.let_go();
            let pass = feed
                .passes
                .get_mut(link.pass)
                .given("a link has its pass")?;
            pass.run(feed.stages, (false, feed.edits), |scanner, actor, edits| {
                reader.read(Then::More, scanner, actor, edits)
            })?;
        }
        self.backlog.clear();
        Ok(())
    }

    #[inline(never)]
    fn wake(&mut self, feed: &mut Feed<'_, '_>) -> Result<(), Halt> {
        if self.number > MOST_ROUNDS {
            return Err(RESTLESS.into());
        }
        self.catch_up(feed)?;
        let mut next = self.clone();
        next.number += 1;
        next.links.iter_mut().for_each(|link| link.round += 1);
        self.next = Some(Box::new(next));
        Ok(())
    }

    fn compose(&mut self, settled: usize, edits: &mut Vec<Edit>) -> Result<usize, Broken> {
        match &mut self.next {
            Some(next) => compose(&mut self.links, next.compose(settled, edits)?, edits),
            None => Ok(settled),
        }
    }

    fn weight(&self) -> usize {
        let next = self.next.as_ref().map_or(0, |next| next.weight());
        self.about.weight() + self.backlog.capacity() + weight_of(&self.links) + next
    }
}

impl Feed<'_, '_> {
    /// Gives the length of what comes out in the end.
    fn pass_on<'a>(
        &mut self,
        mut links: &'a mut [Link],
        mut rest: Rest<'a>,
        (mut words, then): (&'a str, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        while !words.is_empty() || then != Then::More {
            if words.len() > SLICE {
                return self.pass_on_in_slices(links, rest, (words, then), rounds_due);
            }
            let Some((link, later)) = links.split_first_mut() else {
                links = match rest.round.take() {
                    Some(round) => self.enter(round, &mut rest, words, *rounds_due)?,
                    None if rest.links.is_empty() => break,
                    None => std::mem::take(&mut rest.links),
                };
                continue;
            };
            let (is_read, Some(reader)) = (self.skim(link, words, then)?, &link.reader) else {
                links = later;
                continue;
            };
            if is_read {
                let (start, end) = (link.passed, reader.let_go());
                link.passed = end;
                words = link.reader.as_ref().ok_or(Broken)?.tail().get(start..end)?;
                links = later;
                continue;
            }
            match self.read(link, (words, then), rounds_due)? {
                Cow::Borrowed(output) => (links, words) = (later, output),
                Cow::Owned(output) => {
                    let rest = rest.reborrow();
                    return self.pass_on(later, rest, (&output, then), rounds_due);
                }
            }
        }
        Ok(words.len())
    }

    #[cold]
    fn pass_on_in_slices(
        &mut self,
        links: &mut [Link],
        mut rest: Rest<'_>,
        (mut words, then): (&str, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        let mut passed = 0;
        while !words.is_empty() {
            let slice;
            (slice, words) = words.split_at(floor_boundary(words, SLICE));
            let then = if words.is_empty() { then } else { Then::More };
            passed += self.pass_on(links, rest.reborrow(), (slice, then), rounds_due)?;
        }
        Ok(passed)
    }

    /// Gives the links that the words must pass in this round: none, while it sleeps.
    #[inline]
    fn enter<'a>(
        &mut self,
        round: &'a mut Round,
        rest: &mut Rest<'a>,
        words: &str,
        rounds_due: usize,
    ) -> Result<&'a mut [Link], Halt> {
        if round.next.is_none() {
            if rounds_due < round.number {
                round
                    .backlog
                    .reserve(if round.backlog.is_empty() { 256 } else { 0 });
                round.backlog.push_str(words);
                if round.backlog.len() > LONGEST_BACKLOG {
                    round.catch_up(self)?;
                }
                return Ok(&mut []);
            }
            round.wake(self)?;
        }
        rest.round = round.next.as_deref_mut();
        Ok(&mut round.links)
    }

    /// Gives the words to a link. Returns whether it has read them too, as it can most.
    #[inline(always)]
    fn skim(&mut self, link: &mut Link, words: &str, then: Then) -> Result<bool, Halt> {
        let (Some(reader), Some(pass)) = (&mut link.reader, self.passes.get_mut(link.pass)) else {
            return Ok(false);
        };
        reader.push(words);
        match (then == Then::More).then(|| pass.skim(reader, words, self.stages)) {
            Some(Err(fault)) => self.stages.fault(pass.stage, fault).map(|()| false),
            read => Ok(matches!(read, Some(Ok(true)))),
        }
    }

    /// Gives what the link now lets go, with its edits made.
    #[inline(never)]
    fn read<'a>(
        &mut self,
        link: &'a mut Link,
        (words, then): (&'a str, Then),
        rounds_due: &mut usize,
    ) -> Result<Cow<'a, str>, Halt> {
        let Some(reader) = &mut link.reader else {
            return Ok(words.into());
        };
        let pass = self
            .passes
            .get_mut(link.pass)
            .given("a link has its pass")?;
        let is_at_work = pass.run(
            self.stages,
            (self.counts, self.edits),
            |scanner, actor, edits| {
                if then == Then::Pause && !words.is_empty() {
                    reader.read(Then::More, scanner, actor, edits)?;
                }
                reader.read(then, scanner, actor, edits)
            },
        )?;
        let end = if is_at_work && pass.holds {
            reader.let_go()
        } else {
            reader.tail().end()
        };
        let start = std::mem::replace(&mut link.passed, end);
        if !is_at_work {
            let rest = reader.tail().get(start..end)?.to_owned();
            link.reader = None;
            return Ok(rest.into());
        }
        let output = link.reader.as_ref().ok_or(Broken)?.tail().get(start..end)?;
        if self.edits.is_empty() {
            return Ok(output.into());
        }
        let output = Edit::apply_all(output, start, self.edits.iter())?;
        let removes = self.edits.iter().any(|edit| is_blank(&edit.with));
        let next = link.round + 1;
        *rounds_due = (next + usize::from(removes && next < MOST_ROUNDS)).max(*rounds_due);
        link.composer.add_first(self.edits);
        Ok(output.into())
    }
}

impl Rest<'_> {
    fn reborrow(&mut self) -> Rest<'_> {
        Rest {
            round: self.round.as_deref_mut(),
            links: self.links,
        }
    }
}
