//! Holds events until their text is settled, and writes the edits into them. It judges nothing.

mod channel;
mod channels;
mod clean;
mod copies;
mod dependents;
mod evidence;
mod queue;
mod tasks;
#[cfg(test)]
mod tests;
mod texts;

use std::time::Instant;

use ibex_wire::Patch;

use channel::Repetition;
use channels::Channels;
use clean::Clean;
use copies::{Copies, Likeness};
use dependents::Dependents;
pub(super) use tasks::{Task, Tasks, TextId};
use texts::{Arrived, Texts};

use super::{
    budget::Load,
    codec::{Event, Grammar, Payload},
};
use crate::{
    Limits, StageError,
    detect::Then,
    fingerprint::Print,
    invariant::Broken,
    text::{
        About, Edit, Flow, Mark, Parsed, Passage, Piece, PieceEdit, Role, Signal, TextKind,
        TextKinds,
    },
};

/// What a holder's judge needs of it.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The texts to judge.
    pub(super) kinds: TextKinds,
    /// Whether logprobs wait for their text, and whether audio does.
    pub(super) holds_tokens: bool,
    pub(super) holds_audio: bool,
    /// Whether a fragment that may only happen to repeat the last one is also judged alone.
    pub(super) chance_repeats: bool,
    /// Whether a text must say which tool's call it belongs to.
    pub(super) tools: bool,
}

/// [`push`](Self::push) an event, [take](Self::take_tasks) the tasks that it brings,
/// [`resolve`](Self::resolve) them whenever that can be done, and [`pop`](Self::pop) what may leave.
pub(super) struct Holder {
    needs: Needs,
    grammar: Grammar,
    texts: Texts,
    channels: Channels,
    copies: Copies,
    clean: Clean,
    dependents: Dependents,
    /// Whether an event has left with an edit.
    has_edited: bool,
    has_given_up: bool,
}

impl Holder {
    pub(super) fn new(needs: Needs, grammar: Grammar, limits: &Limits) -> Self {
        Self {
            needs,
            grammar,
            texts: Texts::default(),
            channels: Channels::new(limits, needs.tools),
            copies: Copies::default(),
            clean: Clean::default(),
            dependents: Dependents::default(),
            has_edited: false,
            has_given_up: false,
        }
    }

    /// Takes an event. After an error it is still held, but may not be waiting for all its text.
    #[inline]
    pub(super) fn push(&mut self, event: Box<Event>) -> Result<(), StageError> {
        self.texts.queue.open();
        let read = if self.has_given_up {
            Ok(())
        } else {
            self.read(&event)
        };
        self.texts.queue.fill(event)?;
        read
    }

    /// Swaps the tasks that are due for an empty list, whose memory is used again.
    #[inline]
    pub(super) fn take_tasks(&mut self, tasks: &mut Box<Tasks>) {
        std::mem::swap(&mut self.texts.tasks, tasks);
    }

    /// No later words can change a text's edits before `settled`. `edits` are those that are new, in
    /// order and apart, and none is of an empty range. The list is left empty.
    #[inline]
    pub(super) fn resolve(
        &mut self,
        text: TextId,
        settled: usize,
        edits: &mut Vec<Edit>,
    ) -> Result<(), Broken> {
        self.texts.resolve(text, settled, edits)
    }

    /// The judge has found nothing in a whole text, and need not be asked about the same again.
    pub(super) fn note_clean(&mut self, words: &str, about: &About<'_>) {
        self.clean.add(words, about);
    }

    /// Frees the seat of a text that has ended, and is resolved to its end.
    #[inline]
    pub(super) fn close(&mut self, text: TextId) -> Result<(), Broken> {
        self.texts.close(text)
    }

    /// The next event that may leave, with its edits written. After an error the event is lost,
    /// unless the holder has [given up](Self::give_up).
    #[inline]
    pub(super) fn pop(&mut self) -> Result<Option<Box<Event>>, Broken> {
        let Some((ticket, mut event)) = self.texts.queue.pop() else {
            self.keep_newest();
            return Ok(None);
        };
        let mut edits = self.texts.queue.take_edits(ticket);
        event.expand(self.grammar)?;
        self.write(&mut event, &mut edits)?;
        Ok(Some(event))
    }

    /// The newest event stays for now, so it should take little memory.
    #[inline]
    pub(super) fn keep_newest(&mut self) {
        self.texts.queue.compact_newest();
    }

    /// No more events will come. Asks for every text to be ended, or those that had a sign of being complete.
    pub(super) fn end(&mut self, all: bool) -> Result<(), Broken> {
        self.channels.end(all, &mut self.texts)?;
        self.dependents.end(all, &mut self.texts.queue)
    }

    /// Nobody judges any more: events leave with the edits that were settled, and later ones pass.
    pub(super) fn give_up(&mut self, limits: &Limits) {
        self.texts.give_up();
        (self.channels, self.dependents) = (Channels::new(limits, false), Dependents::default());
        self.has_given_up = true;
    }

    /// Whether a text was only begun in doubt, and has turned out to be none.
    pub(super) fn is_discarded(&self, text: TextId) -> bool {
        self.texts.is_discarded(text)
    }

    /// Whether audio or logprobs wait for text that has not arrived.
    pub(super) fn awaits_text(&self) -> bool {
        !self.dependents.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.texts.queue.oldest().is_none()
    }

    pub(super) fn oldest_arrival(&self) -> Option<Instant> {
        self.texts.queue.oldest()?.arrived
    }

    /// Lends the events that are held, to read.
    pub(super) fn with_events<T>(&mut self, read: impl FnOnce(&mut [&mut Event]) -> T) -> T {
        let result = read(&mut self.texts.queue.events().collect::<Vec<_>>());
        self.texts.queue.weigh();
        result
    }

    #[inline]
    pub(super) fn load(&self) -> Load {
        let memory = self.texts.weight()
            + self.channels.weight()
            + self.copies.weight()
            + self.clean.weight()
            + self.dependents.weight();
        self.texts.queue.load() + Load { wire: 0, memory }
    }

    /// The memory that it takes, besides the event that is being judged.
    pub(super) fn weight_before_newest(&self) -> usize {
        self.load().memory - self.texts.queue.newest_weight()
    }

    /// The part of that which its events take.
    pub(super) fn events_before_newest(&self) -> usize {
        self.texts.queue.load().memory - self.texts.queue.newest_weight()
    }

    #[inline]
    fn read(&mut self, event: &Event) -> Result<(), StageError> {
        let (parsed, is_traffic) = (event.parsed(), event.is_traffic());
        if is_traffic {
            self.channels.begin_event(event.bytes.len());
        }
        if let ([piece], [], true) = (
            &*parsed.layout.pieces,
            &*parsed.layout.marks,
            event.payload == Payload::Unindexed,
        ) && piece.is_fragment()
        {
            // Most events are one fragment and no more.
            self.read_fragment(&parsed, 0, piece)?;
            return Ok(self.channels.pause_idle(&mut self.texts)?);
        }
        self.read_all(event, is_traffic)
    }

    #[inline(never)]
    fn read_all(&mut self, event: &Event, is_traffic: bool) -> Result<(), StageError> {
        let (parsed, ticket) = (event.parsed(), self.texts.queue.newest());
        for (signal, mark) in parsed.layout.signals() {
            self.channels.evidence.note(signal, mark, &parsed, ticket);
        }
        // A break in a text counts where it stands. An end covers the whole event.
        let is_break =
            |(signal, _): &(Signal, &Mark)| matches!(signal, Signal::Restart | Signal::Separate);
        let (mut breaks, mut has_copies) =
            (parsed.layout.signals().filter(is_break).peekable(), false);
        for (index, piece) in parsed.layout.pieces.iter().enumerate() {
            while let Some((signal, mark)) =
                breaks.next_if(|(_, mark)| mark.after_pieces as usize <= index)
            {
                self.channels.signal(signal, mark, &mut self.texts)?;
            }
            match piece.flow {
                Flow::Whole => self.read_whole(&parsed, index, true)?,
                Flow::Fragment | Flow::UnknownFragment => {
                    self.read_fragment(&parsed, index, piece)?
                }
                Flow::Copy | Flow::RunningCopy => has_copies = true,
            }
        }
        for (signal, mark) in breaks {
            self.channels.signal(signal, mark, &mut self.texts)?;
        }
        if has_copies {
            self.read_copies(&parsed, event.number)?;
        }
        if is_traffic {
            self.channels.pause_idle(&mut self.texts)?;
        }
        if self.needs.holds_tokens {
            self.dependents
                .hold(&parsed, self.needs.holds_audio, &mut self.texts.queue)?;
        }
        for (signal, mark) in parsed.layout.signals().filter(|signal| !is_break(signal)) {
            if let Some(signal) = self.channels.meaning(signal, mark) {
                self.channels.signal(signal, mark, &mut self.texts)?;
                self.dependents
                    .signal(signal, mark.group, &mut self.texts.queue)?;
            }
        }
        if event.ends_stream() {
            self.channels.pause_all(&mut self.texts)?;
            self.dependents.end(true, &mut self.texts.queue)?;
        }
        Ok(())
    }

    fn read_whole(
        &mut self,
        parsed: &Parsed<'_>,
        first: usize,
        counts: bool,
    ) -> Result<(), Broken> {
        let Some((passage, piece)) = parsed.passage_at(first, self.needs.kinds) else {
            return Ok(());
        };
        let about = self.channels.evidence.about(parsed, piece);
        let is_as_spelled = piece.next.is_none() && !piece.is_escaped();
        if is_as_spelled && self.clean.has(parsed.spelled(piece), &about) {
            return Ok(());
        }
        let words = &*parsed.read_passage(passage);
        if words.is_empty() || !is_as_spelled && self.clean.has(words.as_bytes(), &about) {
            return Ok(());
        }
        self.texts.whole(parsed, (passage, words), &about, counts)
    }

    #[inline(always)]
    fn read_fragment(
        &mut self,
        parsed: &Parsed<'_>,
        index: usize,
        piece: &Piece,
    ) -> Result<(), StageError> {
        if piece.span.is_empty() {
            return Ok(());
        }
        let group = piece.channel.group;
        self.channels.note_text(piece);
        self.dependents.note_text(group, &mut self.texts.queue)?;
        if !self.needs.kinds.contains(piece.kind) {
            return Ok(());
        }
        let words = &*parsed.read(piece);
        let channel = self.channels.route(parsed, piece, &mut self.texts)?;
        let print = match piece.flow {
            Flow::Fragment => {
                (self.copies).note_fragment(piece.channel, words, self.texts.queue.tickets())
            }
            _ => Print::of(words),
        };
        if piece.flow != Flow::Fragment
            && channel.only_repeats(print)
            && may_be_label(words, parsed)
        {
            channel.settle(Then::Pause, &mut self.texts)?;
            return Ok(self.read_whole(parsed, index, true)?);
        }
        let arrived = Arrived {
            piece: index,
            group,
            spelled: piece.span.of(parsed.json),
            words,
            repeats: None,
        };
        match channel.append(&arrived, print, &mut self.texts)? {
            Repetition::None => Ok(()),
            Repetition::Perhaps if !self.needs.chance_repeats => Ok(()),
            repetition => Ok(self.read_whole(parsed, index, repetition == Repetition::Sure)?),
        }
    }

    fn read_copies(&mut self, parsed: &Parsed<'_>, event: u64) -> Result<(), StageError> {
        for first in 0..parsed.layout.pieces.len() {
            let copy = parsed.passage_at(first, self.needs.kinds);
            let Some((passage, piece)) = copy.filter(|(_, piece)| piece.is_copy()) else {
                continue;
            };
            let stands_for_fragments = piece.flow == Flow::RunningCopy
                && piece.next.is_none()
                && !self.copies.has_fragments(&piece.channel);
            if stands_for_fragments && !piece.span.is_empty() {
                let (words, channel) = (
                    &*parsed.read(piece),
                    self.channels.route(parsed, piece, &mut self.texts)?,
                );
                let repeats = Some(channel.repeated_in(words).unwrap_or(0));
                let arrived = Arrived {
                    piece: first,
                    group: piece.channel.group,
                    spelled: &[],
                    words,
                    repeats,
                };
                channel.append(&arrived, Print::of(words), &mut self.texts)?;
                // It may be a whole response in place of a stream, which has no end but its own.
                channel.may_end = true;
                self.read_whole(parsed, first, false)?;
                continue;
            }
            match self.compare(parsed, passage, event) {
                Likeness::Same => {}
                likeness => self.read_whole(parsed, first, likeness == Likeness::Different)?,
            }
        }
        Ok(())
    }

    fn compare(&mut self, parsed: &Parsed<'_>, copy: Passage, event: u64) -> Likeness {
        let ticket = self.texts.queue.newest();
        let pieces = parsed
            .pieces_of(copy)
            .filter(|(_, piece)| !piece.span.is_empty());
        let each = pieces.map(|(index, piece)| {
            self.copies
                .note_copy(piece.channel, &parsed.read(piece), index, (ticket, event))
        });
        each.max().unwrap_or(Likeness::Same)
    }

    #[inline]
    fn write(&mut self, event: &mut Event, edits: &mut Vec<PieceEdit>) -> Result<(), Broken> {
        let parsed = event.parsed();
        (self.copies).leave(&parsed, event.number, self.needs.kinds, edits)?;
        let may_depend = |mark: &Mark| !matches!(mark.role, Role::Signal(_) | Role::Fact(_));
        match edits.is_empty() && !parsed.layout.marks.iter().any(may_depend) {
            true => Ok(()),
            false => self.patch(event, edits),
        }
    }

    #[inline(never)]
    fn patch(&mut self, event: &mut Event, edits: &mut Vec<PieceEdit>) -> Result<(), Broken> {
        let (parsed, mut patch) = (event.parsed(), Patch::default());
        parsed.move_citations(&self.copies.tracks, edits, &mut patch);
        parsed.write(edits, &mut patch);
        let edited = || parsed.by_piece(edits).map(|(piece, _)| piece);
        let is_stale = |mark: &Mark, kinds| self.is_stale(&parsed, mark, kinds);
        event.voids_signature |= parsed.drop_dependents(edited, is_stale, &mut patch);
        self.has_edited |= !edits.is_empty();
        event.patch(patch, self.grammar)
    }

    /// Whether a mark depends on an edit in another event. Logprobs that come with their own text
    /// are judged by it. Those that come apart from it, and audio, may belong to any edit of their group.
    fn is_stale(&self, parsed: &Parsed<'_>, mark: &Mark, kinds: TextKinds) -> bool {
        match mark.role {
            Role::Seal => self.has_edited,
            _ if !kinds.contains(TextKind::Answer) || !self.texts.has_edited(mark.group) => false,
            Role::Audio => true,
            _ => !parsed.has_own_text(mark),
        }
    }
}

/// Whether words that an unknown field repeats may be a label, such as a channel's name, and not
/// text. Repeated digits can add up to a number that is found.
fn may_be_label(words: &str, parsed: &Parsed<'_>) -> bool {
    let has_known_text = || {
        parsed
            .layout
            .pieces
            .iter()
            .any(|piece| piece.flow == Flow::Fragment)
    };
    !words.contains(char::is_numeric) || (words.contains(char::is_alphabetic) && has_known_text())
}
