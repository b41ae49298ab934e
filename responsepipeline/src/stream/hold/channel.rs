//! One field of one choice, part or call, across events.

use super::{
    evidence::Last,
    queue::Ticket,
    tasks::TextId,
    texts::{Arrived, Texts},
};
use crate::{
    detect::Then,
    fingerprint::{Fingerprint, Print},
    invariant::Broken,
    text::{About, ChannelKey, Content, Piece, TextKind},
};

/// A fragment that begins with one this long is taken to repeat it, and not to match it by chance.
const NO_CHANCE: usize = 8;

/// How many events have gone by, and how many bytes. Keep-alives don't count.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    pub(super) events: u64,
    pub(super) bytes: u64,
}

pub(super) struct Channel {
    /// Its key, and its last fragment.
    pub(super) last: Last,
    /// Its key, once a fragment has given that in full. Only then can its index come back.
    pub(super) named_as: Option<ChannelKey>,
    pub(super) text: TextId,
    /// If this is the field's latest channel: the text that its fragments are part of in doubt.
    pub(super) joined: Option<Joined>,
    /// Its fragments went to a joined text too, and their findings are counted there.
    pub(super) is_doubted: bool,
    pub(super) kind: TextKind,
    pub(super) joins: bool,
    pub(super) content: Content,
    pub(super) tool: Fingerprint,
    /// Its part has ended, and the next part may take it over.
    pub(super) is_parked: bool,
    pub(super) may_end: bool,
    /// How many events have brought text that moves on from it, since the last that brought its own.
    pub(super) idle_events: u32,
    pub(super) active_at: Traffic,
    /// Its last fragment, if it has had one.
    previous: Option<Print>,
    /// The last byte of that, by which most words are plainly no repetition.
    last_byte: Option<u8>,
    /// Whether each fragment so far has begun with the one before, and whether all were equal.
    is_cumulative: bool,
    is_constant: bool,
    was_repetition: bool,
}

/// Whether a fragment is all the text so far, as some servers send. A client then shows it alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repetition {
    None,
    Perhaps,
    Sure,
}

pub(super) struct Joined {
    pub(super) text: TextId,
    /// The first event that waits for it.
    pub(super) since: Ticket,
    /// Some of its fragments left an index out, so interleaving shows nothing about them.
    pub(super) has_guess: bool,
}

impl Channel {
    pub(super) fn new(piece: &Piece, text: TextId, tool: Fingerprint, ticket: Ticket) -> Self {
        Self {
            last: Last {
                key: piece.channel,
                ticket,
                given: None,
            },
            named_as: None,
            text,
            joined: None,
            is_doubted: false,
            kind: piece.kind,
            joins: piece.joins,
            content: piece.content,
            tool,
            is_parked: false,
            may_end: false,
            idle_events: 0,
            active_at: Traffic::default(),
            previous: None,
            last_byte: None,
            is_cumulative: true,
            is_constant: true,
            was_repetition: false,
        }
    }

    /// Whether every fragment so far has had just these words.
    pub(super) fn only_repeats(&self, print: Print) -> bool {
        self.is_constant && self.previous == Some(print)
    }

    /// The length of the last fragment, if these words begin with it.
    #[inline]
    pub(super) fn repeated_in(&self, words: &str) -> Option<usize> {
        let previous = self.previous?;
        // Whether the words are long enough goes either way, so that is asked last.
        let last = words
            .as_bytes()
            .get(previous.len.min(words.len()).wrapping_sub(1));
        let may_repeat = last.copied() == self.last_byte;
        (may_repeat && Print::of(words.get(..previous.len)?) == previous).then_some(previous.len)
    }

    /// Adds a fragment.
    #[inline(always)]
    pub(super) fn append(
        &mut self,
        arrived: &Arrived<'_>,
        print: Print,
        texts: &mut Texts,
    ) -> Result<Repetition, Broken> {
        let repeated = self.repeated_in(arrived.words);
        self.last_byte = arrived.words.bytes().last();
        if let Some(previous) = self.previous.replace(print) {
            self.is_cumulative &= repeated.is_some();
            self.is_constant &= previous == print;
        }
        let repetition = match repeated.map(|len| (self.is_cumulative, len >= NO_CHANCE)) {
            Some((true, true)) if !self.is_constant => Repetition::Sure,
            Some((true, _) | (_, true)) => Repetition::Perhaps,
            _ => Repetition::None,
        };
        let was_repetition =
            std::mem::replace(&mut self.was_repetition, repetition != Repetition::None);
        if let Some(last) = repeated.and_then(|len| arrived.words.get(..len))
            && self.was_repetition
            && !was_repetition
            && arrived.repeats.is_none()
        {
            // Only now does it show that the last fragment may stand alone too.
            texts.last_alone(
                self.text,
                last,
                &About {
                    kind: self.kind,
                    content: self.content,
                    ..About::answer()
                },
            )?;
        }
        (self.is_parked, self.may_end, self.idle_events) = (false, false, 0);
        self.is_doubted = self.joined.is_some();
        texts.append(self.text, arrived, !self.is_doubted)?;
        if let Some(joined) = &self.joined {
            texts.append(joined.text, arrived, true)?;
        }
        Ok(repetition)
    }

    pub(super) fn settle(&mut self, then: Then, texts: &mut Texts) -> Result<(), Broken> {
        texts.settle(self.text, then, !self.is_doubted)?;
        self.joined
            .iter()
            .try_for_each(|joined| texts.settle(joined.text, then, true))
    }

    /// Whether an index that drifts has taken the joined text on to another channel.
    #[inline]
    pub(super) fn is_left(&self) -> bool {
        self.is_doubted && self.joined.is_none()
    }

    #[inline]
    pub(super) fn holds_up(&self, texts: &Texts) -> bool {
        texts.holds_up(self.text)
            || self
                .joined
                .as_ref()
                .is_some_and(|joined| texts.holds_up(joined.text))
    }
}
