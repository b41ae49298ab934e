//! The texts that a judge has yet to settle, and the fragments that wait for each.

use std::{
    collections::{BTreeSet, VecDeque},
    ops::Range,
};

use ibex_wire::string;

use super::{
    queue::{Priority, Queue, Ticket},
    tasks::{Task, Tasks, TextId},
};
use crate::{
    detect::Then,
    invariant::{Broken, Given, ensure},
    stream::budget::list_weight,
    text::{About, ChannelKey, Edit, Parsed, Passage, PieceEdit},
};

/// The length of half a surrogate pair, which reads as U+FFFD.
const HALF: usize = char::REPLACEMENT_CHARACTER.len_utf8();
/// Once so many groups have edits, all count as edited.
const MOST_EDITED_GROUPS: usize = 1024;

/// A fragment of the newest event.
pub(super) struct Arrived<'a> {
    pub(super) piece: usize,
    pub(super) group: u32,
    pub(super) spelled: &'a [u8],
    pub(super) words: &'a str,
    /// For a running copy that stands for fragments: how much of it the one before had.
    pub(super) repeats: Option<usize>,
}

/// The queue, the open texts that its events wait for, and the tasks that are due for those.
#[derive(Default)]
pub(super) struct Texts {
    pub(super) queue: Queue,
    /// Boxed, as it is swapped for each event.
    pub(super) tasks: Box<Tasks>,
    seats: Vec<Text>,
    free: Vec<usize>,
    serial: u64,
    /// How many fragments wait, and how many edits are kept.
    fragments: usize,
    edits: usize,
    edited_groups: BTreeSet<u32>,
}

/// Offsets count from the text's beginning, and `settled <= len`.
#[derive(Clone)]
struct Text {
    /// `None` while the seat is free.
    serial: Option<u64>,
    priority: Priority,
    len: usize,
    settled: usize,
    /// The length at the last pause.
    paused_at: usize,
    has_ended: bool,
    is_discarded: bool,
    /// The first half of a surrogate pair, with which the text ends for now.
    half: Option<u16>,
    /// Where the last running copy began, since the next will need its edits again.
    copied_from: Option<usize>,
    /// Those that a fragment may still need, in order and apart.
    edits: VecDeque<Edit>,
    waiting: VecDeque<Fragment>,
}

#[derive(Clone)]
struct Fragment {
    ticket: Ticket,
    stretch: Range<usize>,
    piece: u32,
    /// `None` in a whole text, whose dependents are in its own event.
    group: Option<u32>,
    /// By how much its first character is shorter in the text than in the event.
    shrunk: u8,
}

impl Fragment {
    fn share_of(&self, edit: &Edit) -> PieceEdit {
        let mut edit = edit.within(&self.stretch);
        let in_event = |offset| {
            if offset > 0 {
                offset + usize::from(self.shrunk)
            } else {
                0
            }
        };
        edit.range = in_event(edit.range.start)..in_event(edit.range.end);
        PieceEdit {
            piece: self.piece as usize,
            edit,
        }
    }
}

impl Text {
    /// Gives the offset at which the last of them ends.
    #[inline(never)]
    fn take_edits(&mut self, edits: &mut Vec<Edit>) -> Result<usize, Broken> {
        let mut reached = self.settled;
        for edit in edits.drain(..) {
            ensure(
                reached <= edit.range.start && !edit.range.is_empty(),
                "edits are in order, apart, and of unsettled text",
            )?;
            reached = edit.range.end;
            self.edits.push_back(edit);
        }
        Ok(reached)
    }

    /// Gives a settled fragment's event its share of the edits. Returns whether it has any.
    #[inline(never)]
    fn share_out(
        &self,
        id: TextId,
        fragment: &Fragment,
        queue: &mut Queue,
    ) -> Result<bool, Broken> {
        let Range { start, end } = fragment.stretch;
        let first = self.edits.partition_point(|edit| edit.range.end <= start);
        let last = self.edits.partition_point(|edit| edit.range.start < end);
        for edit in self.edits.range(first..last.max(first)) {
            queue.edit(
                fragment.ticket,
                (id, self.priority),
                fragment.share_of(edit),
            )?;
        }
        Ok(first < last)
    }

    /// Drops the edits that no fragment needs any more, and gives their number.
    #[inline(never)]
    fn forget_edits(&mut self) -> usize {
        let first_waiting = self.waiting.front().map(|first| first.stretch.start);
        let needed_from = first_waiting.or(self.copied_from);
        let is_passed = |edit: &Edit| needed_from.is_none_or(|from| edit.range.end <= from);
        let passed = self.edits.partition_point(is_passed);
        self.edits.drain(..passed).count()
    }
}

/// JavaScript clients join a surrogate pair that was split between events, so we do. Gives what the first
/// half reads as, and whether the spelling begins with the second.
#[cold]
fn join_halves(first: u16, spelled: &[u8]) -> (String, bool) {
    let second = string::leading_half(spelled);
    let units: Vec<_> = std::iter::once(first).chain(second).collect();
    (String::from_utf16_lossy(&units), second.is_some())
}

fn seat_of(seats: &mut [Text], id: TextId) -> Result<&mut Text, Broken> {
    let text = seats
        .get_mut(id.seat)
        .filter(|text| text.serial == Some(id.serial));
    text.given("a text is not named after it has ended and is settled")
}

impl Texts {
    fn seat(&mut self, mut text: Text) -> TextId {
        self.serial += 1;
        text.serial = Some(self.serial);
        let seat = self.free.pop().unwrap_or(self.seats.len());
        match self.seats.get_mut(seat) {
            Some(old) => {
                if text.waiting.is_empty() && old.waiting.capacity() <= 8 {
                    text.waiting = std::mem::take(&mut old.waiting);
                }
                *old = text;
            }
            None => self.seats.push(text),
        }
        TextId {
            seat,
            serial: self.serial,
        }
    }

    fn seat_new(&mut self, priority: Priority) -> TextId {
        self.seat(Text {
            serial: None,
            priority,
            len: 0,
            settled: 0,
            paused_at: 0,
            has_ended: false,
            is_discarded: false,
            half: None,
            copied_from: None,
            edits: VecDeque::new(),
            waiting: VecDeque::new(),
        })
    }

    pub(super) fn begin(&mut self, about: &About<'_>, place: ChannelKey) -> TextId {
        let id = self.seat_new(Priority::Channel);
        self.tasks.add(id, Task::Begin(about, place));
        id
    }

    /// Begins a text that goes on from another, whose fragments then wait for both. Also gives the
    /// ticket of the first of those.
    pub(super) fn fork(&mut self, from: TextId) -> Result<(TextId, Ticket), Broken> {
        let text = Text {
            priority: Priority::Joined,
            copied_from: None,
            ..seat_of(&mut self.seats, from)?.clone()
        };
        text.waiting
            .iter()
            .try_for_each(|fragment| self.queue.wait(fragment.ticket))?;
        self.fragments += text.waiting.len();
        self.edits += text.edits.len();
        let since = text
            .waiting
            .front()
            .map_or(self.queue.newest(), |first| first.ticket);
        let id = self.seat(text);
        self.tasks.add(id, Task::Fork(from));
        Ok((id, since))
    }

    /// Asks for a passage of the newest event, which has some words, to be judged by itself.
    pub(super) fn whole(
        &mut self,
        parsed: &Parsed<'_>,
        (passage, words): (Passage, &str),
        about: &About<'_>,
        counts: bool,
    ) -> Result<(), Broken> {
        let (id, ticket) = (self.seat_new(Priority::Alone), self.queue.newest());
        let (text, mut place) = (seat_of(&mut self.seats, id)?, ChannelKey::default());
        for (index, piece) in parsed.pieces_of(passage) {
            let end = if piece.next.is_some() {
                text.len + parsed.text_len(piece)
            } else {
                words.len()
            };
            let stretch = std::mem::replace(&mut text.len, end)..end;
            if !stretch.is_empty() {
                text.waiting.push_back(Fragment {
                    ticket,
                    stretch,
                    piece: index as u32,
                    group: None,
                    shrunk: 0,
                });
                self.fragments += 1;
                self.queue.wait(ticket)?;
            }
            place = piece.channel;
        }
        text.has_ended = true;
        self.tasks.add(
            id,
            Task::Whole {
                about,
                place,
                words,
                counts,
            },
        );
        Ok(())
    }

    /// Asks for a text's last fragment, which had these words, to be judged by itself if it still waits.
    pub(super) fn last_alone(
        &mut self,
        of: TextId,
        words: &str,
        about: &About<'_>,
    ) -> Result<(), Broken> {
        let last = seat_of(&mut self.seats, of)?.waiting.back().cloned();
        if let Some(last) = last {
            let id = self.seat_new(Priority::Alone);
            let text = seat_of(&mut self.seats, id)?;
            (text.len, text.has_ended) = (words.len(), true);
            text.waiting.push_back(Fragment {
                stretch: 0..words.len(),
                shrunk: 0,
                ..last
            });
            self.fragments += 1;
            self.queue.wait(last.ticket)?;
            self.tasks.add(
                id,
                Task::Whole {
                    about,
                    place: ChannelKey::default(),
                    words,
                    counts: false,
                },
            );
        }
        Ok(())
    }

    /// A text goes on with a fragment, whose event then waits for it.
    #[inline(always)]
    pub(super) fn append(
        &mut self,
        id: TextId,
        arrived: &Arrived<'_>,
        counts: bool,
    ) -> Result<(), Broken> {
        let text = seat_of(&mut self.seats, id)?;
        let repeats = arrived.repeats.unwrap_or(0);
        let (mut words, mut shrunk) = (
            arrived
                .words
                .get(repeats..)
                .given("a copy repeats whole characters")?,
            0,
        );
        let start = text
            .len
            .checked_sub(repeats)
            .given("a copy repeats what its text has")?;
        text.len += words.len();
        if let Some(first) = text.half.take() {
            let (pair, is_whole) = join_halves(first, arrived.spelled);
            self.tasks.add(
                id,
                Task::Read {
                    words: &pair,
                    then: Then::More,
                    counts,
                },
            );
            if is_whole {
                // Each half read as three bytes, and the character has four.
                (words, shrunk) = (
                    words.get(HALF..).given("a half reads as U+FFFD")?,
                    2 * HALF - 4,
                );
                text.len -= shrunk;
            }
        }
        text.half = string::trailing_half(arrived.spelled, words);
        let words = text
            .half
            .and_then(|_| words.get(..words.len() - HALF))
            .unwrap_or(words);
        text.copied_from = arrived.repeats.map(|_| start);
        let (ticket, piece, group) = (
            self.queue.newest(),
            arrived.piece as u32,
            Some(arrived.group),
        );
        text.waiting.push_back(Fragment {
            ticket,
            stretch: start..text.len,
            piece,
            group,
            shrunk: shrunk as u8,
        });
        self.fragments += 1;
        self.tasks.add(
            id,
            Task::Read {
                words,
                then: Then::More,
                counts,
            },
        );
        self.queue.wait(ticket)
    }

    /// Asks for all of a text to be settled: for now with [`Then::Pause`], or for good.
    pub(super) fn settle(&mut self, id: TextId, then: Then, counts: bool) -> Result<(), Broken> {
        let text = seat_of(&mut self.seats, id)?;
        if std::mem::replace(&mut text.paused_at, text.len) < text.len || then == Then::End {
            let words = if text.half.take().is_some() {
                "\u{FFFD}"
            } else {
                ""
            };
            text.has_ended = then == Then::End;
            self.tasks.add(
                id,
                Task::Read {
                    words,
                    then,
                    counts,
                },
            );
        }
        Ok(())
    }

    /// Ends a text that has turned out to be none. What it found is undone where it has not left.
    pub(super) fn discard(&mut self, id: TextId, since: Ticket) -> Result<(), Broken> {
        self.queue.undo(id, since);
        let text = seat_of(&mut self.seats, id)?;
        text.is_discarded = true;
        self.fragments -= text.waiting.len();
        text.waiting
            .drain(..)
            .try_for_each(|fragment| self.queue.stop_waiting(fragment.ticket))?;
        self.settle(id, Then::End, false)
    }

    /// See [`Holder::resolve`](super::Holder::resolve).
    #[inline]
    pub(super) fn resolve(
        &mut self,
        id: TextId,
        settled: usize,
        edits: &mut Vec<Edit>,
    ) -> Result<(), Broken> {
        let text = seat_of(&mut self.seats, id)?;
        let mut reached = text.settled;
        if !edits.is_empty() {
            self.edits += edits.len();
            reached = text.take_edits(edits)?;
        }
        ensure(
            reached <= settled && settled <= text.len,
            "settled text is past its edits, and has arrived",
        )?;
        text.settled = settled;
        while let Some(fragment) = text
            .waiting
            .front()
            .filter(|first| first.stretch.end <= settled)
        {
            if !text.edits.is_empty()
                && text.share_out(id, fragment, &mut self.queue)?
                && self.edited_groups.len() < MOST_EDITED_GROUPS
            {
                self.edited_groups.extend(fragment.group);
            }
            self.queue.stop_waiting(fragment.ticket)?;
            text.waiting.pop_front();
            self.fragments -= 1;
        }
        if !text.edits.is_empty() {
            self.edits -= text.forget_edits();
        }
        if text.waiting.is_empty() && text.waiting.capacity() + text.edits.capacity() > 64 {
            text.waiting.shrink_to_fit();
            text.edits.shrink_to(2 * text.edits.len());
        }
        Ok(())
    }

    /// The judge is done with a text that has ended, and has settled all of it.
    #[inline]
    pub(super) fn close(&mut self, id: TextId) -> Result<(), Broken> {
        let text = seat_of(&mut self.seats, id)?;
        ensure(
            text.has_ended && text.waiting.is_empty(),
            "a text is closed when it has ended and is settled",
        )?;
        self.edits -= std::mem::take(&mut text.edits).len();
        text.serial = None;
        self.free.push(id.seat);
        Ok(())
    }

    /// Lets every fragment go, with the edits that are known.
    pub(super) fn give_up(&mut self) {
        let seats = self.seats.iter().enumerate();
        let open: Vec<_> = seats
            .filter_map(|(seat, text)| {
                Some((
                    TextId {
                        seat,
                        serial: text.serial?,
                    },
                    text.len,
                ))
            })
            .collect();
        for (id, len) in open {
            // Whatever broke, the events must leave.
            let _ = self.resolve(id, len, &mut Vec::new());
        }
        self.queue.stop_all_waits();
        (self.seats, self.free, self.tasks) = Default::default();
    }

    /// Whether an event waits for the text, and no pause has been asked for since.
    #[inline]
    pub(super) fn holds_up(&self, id: TextId) -> bool {
        self.seats
            .get(id.seat)
            .is_some_and(|text| !text.waiting.is_empty() && text.paused_at < text.len)
    }

    /// Whether nothing has come since the text was asked to pause.
    pub(super) fn is_paused(&self, id: TextId) -> bool {
        self.seats
            .get(id.seat)
            .is_some_and(|text| text.paused_at == text.len)
    }

    pub(super) fn is_discarded(&self, id: TextId) -> bool {
        self.seats
            .get(id.seat)
            .is_some_and(|text| text.is_discarded)
    }

    /// Whether a fragment of the group has an edit.
    pub(super) fn has_edited(&self, group: u32) -> bool {
        self.edited_groups.contains(&group) || self.edited_groups.len() >= MOST_EDITED_GROUPS
    }

    /// Roughly, its memory besides the queue's.
    #[inline]
    pub(super) fn weight(&self) -> usize {
        list_weight(&self.seats)
            + (4 * self.seats.len() + 3 * self.fragments) * size_of::<Fragment>()
            + self.edits * 3 * size_of::<Edit>()
    }
}
