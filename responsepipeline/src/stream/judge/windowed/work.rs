//! A slow guard's reading of one text, in steps that each need one round of calls.

use super::backlog::{Backlog, Stride};
use crate::{
    StageError,
    detect::{self, Actor, Reader, Reading, Scanner, Slow, Tally, Then},
    invariant::Given,
    text::{About, Edit, KeptAbout, TailBuf},
    vault,
};

#[derive(Clone)]
pub(super) enum Work {
    Growing {
        reader: Box<Reader>,
        /// What the reader has been shown, and still needs.
        text: TailBuf,
        backlog: Backlog,
        /// The step that has been surveyed, and is not yet taken.
        stride: Option<Stride>,
    },
    Whole {
        about: KeptAbout,
        words: String,
    },
}

/// How far a step has brought the text.
pub(super) struct Progress {
    pub(super) settled: usize,
    pub(super) is_done: bool,
}

impl Work {
    pub(super) fn growing(about: &About<'_>, slow: &Slow) -> Self {
        let lookbehind = slow.lookbehind.max(vault::LOOKBEHIND);
        Self::Growing {
            reader: Box::new(Reader::new(about, Reading::Decoded, lookbehind)),
            text: TailBuf::default(),
            backlog: Backlog::new(),
            stride: None,
        }
    }

    pub(super) fn whole(about: &About<'_>, words: &str) -> Self {
        Self::Whole {
            about: KeptAbout::new(about),
            words: words.into(),
        }
    }

    pub(super) fn fork(&self) -> Self {
        let mut fork = self.clone();
        if let Self::Growing {
            backlog, stride, ..
        } = &mut fork
        {
            (*backlog, *stride) = (backlog.fork(), None);
        }
        fork
    }

    /// The text goes on. Returns whether that makes the planned step, and its call, needless.
    pub(super) fn push(&mut self, words: &str, then: Then, slow: &Slow) -> bool {
        let Self::Growing {
            backlog, stride, ..
        } = self
        else {
            return false;
        };
        backlog.push(words, then);
        stride
            .take_if(|stride| backlog.outdates(*stride, slow.max_window))
            .is_some()
    }

    /// Plans the next step if enough has arrived for one, and shows the scanner its windows.
    /// Nothing else changes.
    pub(super) fn plan(
        &mut self,
        slow: &Slow,
        scanner: &mut Scanner<'_>,
    ) -> Result<bool, StageError> {
        let (tally, edits) = (&mut Tally::default(), &mut Vec::new());
        let actor = &mut Actor::new(&slow.policy, tally);
        let Self::Growing {
            reader,
            text,
            backlog,
            stride,
        } = self
        else {
            return self.step(scanner, actor, edits).map(|_| true);
        };
        *stride = backlog.next(slow.max_window)?;
        if let Some(stride) = *stride {
            let (mut copy, mut text) = (Reader::clone(reader), text.clone());
            text.push(backlog.words(stride)?);
            // The window comes first. An error after it is the real step's to raise.
            let _ = copy.read((&text.tail(false), stride.then), scanner, actor, edits);
        }
        Ok(stride.is_some())
    }

    /// Takes the planned step, and adds its edits.
    pub(super) fn step(
        &mut self,
        scanner: &mut Scanner<'_>,
        actor: &mut Actor<'_>,
        edits: &mut Vec<Edit>,
    ) -> Result<Progress, StageError> {
        match self {
            Self::Growing {
                reader,
                text,
                backlog,
                stride,
            } => {
                let stride = stride
                    .take()
                    .given("a step is planned before it is taken")?;
                actor.counts &= !stride.is_inherited;
                text.forget_before(reader.needs_from());
                text.push(backlog.words(stride)?);
                reader.read((&text.tail(false), stride.then), scanner, actor, edits)?;
                backlog.pass(stride);
                Ok(Progress {
                    settled: reader.let_go(),
                    is_done: stride.then == Then::End,
                })
            }
            Self::Whole { about, words } => {
                detect::guard_passage(
                    words,
                    &about.get(),
                    Reading::Decoded,
                    scanner,
                    actor,
                    edits,
                )?;
                Ok(Progress {
                    settled: words.len(),
                    is_done: true,
                })
            }
        }
    }

    /// How many bytes have yet to be read.
    pub(super) fn unread(&self) -> usize {
        match self {
            Self::Growing { backlog, .. } => backlog.len(),
            Self::Whole { words, .. } => words.len(),
        }
    }

    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Growing {
                reader,
                text,
                backlog,
                ..
            } => size_of::<Reader>() + reader.weight() + text.weight() + backlog.weight(),
            Self::Whole { about, words } => about.weight() + words.len(),
        }
    }
}
