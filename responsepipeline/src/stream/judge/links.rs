//! What a chain keeps for one growing text: a link for each pass, in rounds.
//!
//! ```text
//!  words ─► first round ─► second round ─► (third round ─► …) ─► the guards after them
//! ```
//!
//! A round after the second could only find something if the one before it has edited. Until then it
//! *sleeps*: it holds nothing back, and only keeps up with what has gone by. If it then finds something
//! that began in text that has left, the stream ends with an error. A removal makes that likeliest, as the
//! next round may find what it has joined. So a removal wakes two rounds, in time for both to hold what
//! lies before it.

use std::iter::successors;

use super::{Pass, spool::Spool};
use crate::{
    detect::Reader,
    invariant::Broken,
    text::{About, Composer, Edit, KeptAbout},
};

/// A link that has put its reading off catches up after so many bytes.
pub(super) const LONGEST_BACKLOG: usize = 4 << 10;

#[derive(Clone)]
pub(super) struct Link {
    pub(super) pass: usize,
    pub(super) round: usize,
    /// Its stage, if that [may skim](Pass::may_skim).
    pub(super) skims: Option<usize>,
    /// The same guard has a link in this chain's first round: its *twin*.
    has_twin: bool,
    /// `None` once the guard has dropped out.
    pub(super) reader: Option<Reader>,
    /// How much of its input has gone on to the next link.
    pub(super) passed: usize,
    /// What has gone on, once it has edited. Until then the next link reads this one's input.
    pub(super) output: Option<Spool>,
    pub(super) composer: Composer,
}

/// A round after the second.
#[derive(Clone)]
pub(super) struct Round {
    pub(super) number: usize,
    pub(super) about: KeptAbout,
    /// There are none until it first catches up.
    pub(super) links: Vec<Link>,
    /// Where the text begins that has gone by while it slept, and that it has not read.
    pub(super) backlog_from: usize,
    /// `None` while this one sleeps.
    pub(super) next: Option<Box<Round>>,
}

/// What the words pass after the links at hand.
pub(super) struct Rest<'a> {
    pub(super) round: Option<&'a mut Round>,
    pub(super) links: &'a mut [Link],
}

/// The links of the passes that read a text, or of the second ones alone.
pub(super) fn links(passes: &[Pass], about: &About<'_>, only_round: Option<usize>) -> Vec<Link> {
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

/// Tells edits of what came out of these links as edits of what went in.
#[inline]
pub(super) fn compose(
    links: &mut [Link],
    settled: usize,
    edits: &mut Vec<Edit>,
) -> Result<usize, Broken> {
    (links.iter_mut()).try_rfold(settled, |settled, link| {
        link.composer.compose(settled, edits)
    })
}

pub(super) fn weight_of(links: &Vec<Link>) -> usize {
    let of_link = |link: &Link| {
        link.reader.as_ref().map_or(0, Reader::weight)
            + link.output.as_ref().map_or(0, Spool::weight)
            + link.composer.weight()
    };
    links.capacity() * size_of::<Link>() + links.iter().map(of_link).sum::<usize>()
}

/// The offset before which nobody will read any more of the text that goes into these links.
#[inline(never)]
pub(super) fn needs_from(links: &[Link], rest: &Rest<'_>) -> usize {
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
    /// If it has, it need do nothing more when the text ends here.
    #[inline]
    pub(super) fn has_paused_at(&self, end: usize) -> bool {
        (self.reader.as_ref()).is_some_and(|reader| reader.paused_at() == end)
    }

    /// For a text of this length that has had no edit, and has come to the link up to `end`. If that is all
    /// of it, the twin has let it go, and so would the link. It then puts its reading off.
    #[inline]
    pub(super) fn follow_twin(&mut self, end: usize, len: usize) -> bool {
        let is_the_same = self.has_twin && end == len;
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
    pub(super) fn third(about: &About<'_>) -> Self {
        Self {
            number: 3,
            about: KeptAbout::new(about),
            links: Vec::new(),
            backlog_from: 0,
            next: None,
        }
    }

    pub(super) fn compose(
        &mut self,
        settled: usize,
        edits: &mut Vec<Edit>,
    ) -> Result<usize, Broken> {
        match &mut self.next {
            Some(next) => compose(&mut self.links, next.compose(settled, edits)?, edits),
            None => Ok(settled),
        }
    }

    pub(super) fn weight(&self) -> usize {
        let next = self.next.as_ref().map_or(0, |next| next.weight());
        self.about.weight() + weight_of(&self.links) + next
    }
}

impl Rest<'_> {
    pub(super) fn reborrow(&mut self) -> Rest<'_> {
        Rest {
            round: self.round.as_deref_mut(),
            links: self.links,
        }
    }
}
