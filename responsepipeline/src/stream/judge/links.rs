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

use std::iter::successors;

use super::{
    Halt, Pass, Stages,
    spool::{Input, Spool},
};
use crate::{
    Window,
    detect::{Reader, Then, is_blank},
    fault::contain,
    invariant::{Broken, Given},
    run::{MOST_ROUNDS, RESTLESS},
    text::{About, Composer, Edit, KeptAbout, Tail, floor_boundary},
};

/// A long fragment goes through in slices, so that it is not in every guard's memory at once.
const SLICE: usize = 8 << 10;

/// A link that has put its reading off catches up after so many bytes.
const LONGEST_BACKLOG: usize = 4 << 10;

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

#[derive(Clone)]
struct Link {
    pass: usize,
    round: usize,
    /// Its stage, if that [may skim](Pass::may_skim).
    skims: Option<usize>,
    /// An earlier link is the same guard's.
    has_twin: bool,
    /// `None` once the guard has dropped out.
    reader: Option<Reader>,
    /// How much of its input has gone on to the next link.
    passed: usize,
    /// What has gone on, once it has edited. Until then the next link reads this one's input.
    output: Option<Spool>,
    composer: Composer,
}

/// A round after the second.
#[derive(Clone)]
struct Round {
    number: usize,
    about: KeptAbout,
    /// There are none until it first catches up.
    links: Vec<Link>,
    /// Where the text begins that has gone by while it slept, and that it has not read.
    backlog_from: usize,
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
    /// The text's length, as it came into the chain.
    pub(super) len: usize,
    pub(super) has_run: &'a mut bool,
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
                has_twin: passes
                    .iter()
                    .take(at)
                    .any(|earlier| earlier.stage == pass.stage && !earlier.is_second),
                skims: pass.may_skim.then_some(pass.stage),
                reader: Some(Reader::new(about, pass.reading, pass.lookbehind)),
                passed: 0,
                output: None,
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
        self.unweighed += words.len();
        if self.weight == 0 || self.unweighed > 64 {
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

/// Tells edits of what came out of these links as edits of what went in.
#[inline]
fn compose(links: &mut [Link], settled: usize, edits: &mut Vec<Edit>) -> Result<usize, Broken> {
    (links.iter_mut()).try_rfold(settled, |settled, link| {
        link.composer.compose(settled, edits)
    })
}

fn weight_of(links: &Vec<Link>) -> usize {
    let of_link = |link: &Link| {
        link.reader.as_ref().map_or(0, Reader::weight)
            + link.output.as_ref().map_or(0, Spool::weight)
            + link.composer.weight()
    };
    links.capacity() * size_of::<Link>() + links.iter().map(of_link).sum::<usize>()
}

/// The offset before which nobody will read any more of the text that goes into these links.
#[inline(never)]
fn needs_from(links: &[Link], rest: &Rest<'_>) -> usize {
    let rounds = successors(rest.round.as_deref(), |round| round.next.as_deref());
    // A round that has no links yet has read nothing.
    let of_rounds = rounds.flat_map(|round| {
        let links = round.links.iter().map(Link::needs);
        links.chain(round.links.is_empty().then_some((0, false)))
    });
    let all = (links.iter().map(Link::needs))
        .chain(of_rounds)
        .chain(rest.links.iter().map(Link::needs));
    let mut least = usize::MAX;
    for (from, has_own_output) in all {
        least = least.min(from);
        if has_own_output {
            break;
        }
    }
    least
}

impl Link {
    /// Then it has nothing more to do if the text ends here.
    #[inline]
    fn has_paused_at(&self, end: usize) -> bool {
        (self.reader.as_ref()).is_some_and(|reader| reader.paused_at() == end)
    }

    /// For a text of this length that has had no edit. If all of it has come so far, the link's twin has
    /// let it go, and so would the link. It then puts its reading off.
    #[inline]
    fn follow_twin(&mut self, input: &Input<'_>, len: usize) -> bool {
        let is_the_same = self.has_twin && input.text.end() == len;
        let reader = self
            .reader
            .as_mut()
            .filter(|reader| is_the_same && len - reader.settled() <= LONGEST_BACKLOG);
        reader.map(|reader| reader.skip_to(len)).is_some()
    }

    /// From where on it needs its input, and whether the next link has another.
    fn needs(&self) -> (usize, bool) {
        let from = self.reader.as_ref().map_or(self.passed, Reader::needs_from);
        (from, self.output.is_some())
    }
}

impl Round {
    fn third(about: &About<'_>) -> Self {
        Self {
            number: 3,
            about: KeptAbout::new(about),
            links: Vec::new(),
            backlog_from: 0,
            next: None,
        }
    }

    /// Reads what has gone by, which ends this text.
    #[inline(never)]
    fn catch_up(&mut self, text: &Tail<'_>, feed: &mut Feed<'_, '_>) -> Result<(), Halt> {
        if self.links.is_empty() {
            self.links = links(feed.passes, &self.about.get(), Some(self.number));
        }
        for link in &mut self.links {
            link.passed = text.end();
            let Some(reader) = &mut link.reader else {
                continue;
            };
            reader.skip_to(text.end());
            let pass = feed
                .passes
                .get_mut(link.pass)
                .given("a link has its pass")?;
            pass.run(feed.stages, (false, feed.edits), |scanner, actor, edits| {
                reader.read((text, Then::More), scanner, actor, edits)
            })?;
        }
        self.backlog_from = text.end();
        Ok(())
    }

    #[inline(never)]
    fn wake(&mut self, input: &Input<'_>, feed: &mut Feed<'_, '_>) -> Result<(), Halt> {
        if self.number > MOST_ROUNDS {
            return Err(RESTLESS.into());
        }
        self.catch_up(&input.text.up_to(input.new_from)?, feed)?;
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
        self.about.weight() + weight_of(&self.links) + next
    }
}

impl Feed<'_, '_> {
    /// Gives the length of what comes out in the end.
    #[inline(always)]
    fn pass_on<'a>(
        &mut self,
        mut links: &'a mut [Link],
        mut rest: Rest<'a>,
        (mut input, then): (Input<'a>, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        while input.news() > 0 || then != Then::More {
            if input.news() > SLICE {
                return self.pass_on_in_slices(links, rest, (input, then), rounds_due);
            }
            let Some((link, later)) = links.split_first_mut() else {
                links = match rest.round.take() {
                    Some(round) => self.enter(round, &mut rest, input, *rounds_due)?,
                    None if rest.links.is_empty() => break,
                    None => std::mem::take(&mut rest.links),
                };
                continue;
            };
            let end = match (then == Then::More)
                .then(|| self.skim(link, &input))
                .flatten()
            {
                Some(end) => end,
                None if input.news() == 0 && link.has_paused_at(input.text.end()) => link.passed,
                None if *rounds_due == 0 && link.follow_twin(&input, self.len) => self.len,
                None => self.read(link, (&{ input }, then))?,
            };
            input = input.part(std::mem::replace(&mut link.passed, end), end)?;
            if link.output.is_some() || !self.edits.is_empty() {
                input = self.write(link, &{ input }, (later, &rest), rounds_due)?;
            }
            links = later;
        }
        Ok(input.news())
    }

    #[cold]
    #[inline(never)]
    fn pass_on_in_slices(
        &mut self,
        links: &mut [Link],
        mut rest: Rest<'_>,
        (mut input, then): (Input<'_>, Then),
        rounds_due: &mut usize,
    ) -> Result<usize, Halt> {
        let mut passed = 0;
        while input.news() > 0 {
            let slice = input.take(SLICE)?;
            let then = if input.news() == 0 { then } else { Then::More };
            passed += self.pass_on(links, rest.reborrow(), (slice, then), rounds_due)?;
        }
        Ok(passed)
    }

    /// Gives the links that the words must pass in this round: none, while it sleeps.
    #[inline(always)]
    fn enter<'a>(
        &mut self,
        round: &'a mut Round,
        rest: &mut Rest<'a>,
        input: Input<'_>,
        rounds_due: usize,
    ) -> Result<&'a mut [Link], Halt> {
        if round.next.is_none() {
            if rounds_due < round.number {
                if input.text.end() - round.backlog_from > LONGEST_BACKLOG {
                    round.catch_up(&{ input.text }, self)?;
                }
                return Ok(&mut []);
            }
            round.wake(&{ input }, self)?;
        }
        rest.round = round.next.as_deref_mut();
        Ok(&mut round.links)
    }

    /// Gives the offset up to which the link lets the text go, if a glance shows that, as it mostly does.
    #[inline(always)]
    fn skim(&self, link: &mut Link, input: &Input<'_>) -> Option<usize> {
        let (stage, cx) = (
            &self.stages.parts.slots.get(link.skims?)?.stage,
            self.stages.cx,
        );
        // After a panic the text is read in full, and that reports a guard which is broken.
        let glance = |window: &Window<'_>| contain(|| stage.glance(cx, window)).ok()?;
        (link.reader.as_mut()?).skim(&input.text, input.unfenced_from, glance)
    }

    /// Gives the offset up to which the link lets the text go, and leaves its edits in the feed.
    #[inline(never)]
    fn read(&mut self, link: &mut Link, (input, then): (&Input<'_>, Then)) -> Result<usize, Halt> {
        let text = &input.text;
        let Some(reader) = &mut link.reader else {
            return Ok(text.end());
        };
        let pass = self
            .passes
            .get_mut(link.pass)
            .given("a link has its pass")?;
        *self.has_run = true;
        let is_at_work = pass.run(
            self.stages,
            (self.counts, self.edits),
            |scanner, actor, edits| {
                if then == Then::Pause && input.news() > 0 {
                    reader.read((text, Then::More), scanner, actor, edits)?;
                }
                reader.read((text, then), scanner, actor, edits)
            },
        )?;
        if is_at_work && pass.holds {
            return Ok(reader.let_go());
        }
        link.reader.take_if(|_| !is_at_work);
        Ok(text.end())
    }

    /// Adds what a link has let go to its own output, with the feed's edits made.
    #[inline(always)]
    fn write<'a>(
        &mut self,
        link: &'a mut Link,
        passing: &Input<'_>,
        (later, rest): (&[Link], &Rest<'_>),
        rounds_due: &mut usize,
    ) -> Result<Input<'a>, Broken> {
        let (text, start) = (&passing.text, passing.new_from);
        let (words, needs_from) = (text.get(start..text.end())?, || needs_from(later, rest));
        let edited = match self.edits.is_empty() {
            true => None,
            false => Some(self.edit(link, passing, needs_from(), rounds_due)?),
        };
        let output = link.output.as_mut().given("an edit makes an output")?;
        Ok(output.push(edited.as_deref().unwrap_or(words), needs_from))
    }

    /// Gives the new words with the feed's edits, which the link takes over.
    #[cold]
    fn edit(
        &mut self,
        link: &mut Link,
        &Input { text, new_from, .. }: &Input<'_>,
        needs_from: usize,
        rounds_due: &mut usize,
    ) -> Result<String, Broken> {
        if link.output.is_none() {
            link.output = Some(Spool::after(&text.up_to(new_from)?.since(needs_from)));
        }
        let words = Edit::apply_all(text.get(new_from..text.end())?, new_from, self.edits.iter())?;
        let removes = self.edits.iter().any(|edit| is_blank(&edit.with));
        let next = link.round + 1;
        *rounds_due = (next + usize::from(removes && next < MOST_ROUNDS)).max(*rounds_due);
        link.composer.add_first(self.edits);
        Ok(words)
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
