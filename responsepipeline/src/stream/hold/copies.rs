//! Gives a text's edits to the events that repeat it: in whole, so far, or its last fragment.
//!
//! A copy is known by its fingerprint when it arrives. It gets the edits when it leaves, since only
//! then has every earlier fragment got its own.

use std::collections::{BTreeMap, VecDeque};

use super::queue::Ticket;
use crate::{
    fingerprint::Print,
    invariant::{Broken, Given},
    text::{ChannelKey, Flow, Parsed, PieceEdit, TextKinds, Track, Tracks},
};

/// A stream's memory is bounded, so it remembers only so many texts, and so many edits of each.
const MOST_TEXTS: usize = 1024;
const MOST_EDITS: usize = 1024;

#[derive(Default)]
pub(super) struct Copies {
    /// The fragments that have arrived. Every key of `tracks` is one of these.
    arrived: BTreeMap<ChannelKey, Prints>,
    /// The fragments that have left.
    pub(super) tracks: Tracks,
    /// The known copies in held events, in order.
    held: VecDeque<Known>,
    weight: usize,
}

#[derive(Default)]
struct Prints {
    all: Print,
    /// A running copy may lag by one fragment.
    all_but_last: Print,
    last: Print,
    /// The last event that has a fragment or a copy of it. Until that has left, it is not forgotten.
    needed_by: Ticket,
}

struct Known {
    /// The event's own number, which unlike its ticket is still known when it leaves.
    event: u64,
    piece: usize,
    /// Where in the text the copy begins.
    start: usize,
}

/// What a copy is, compared with the fragments so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    /// It is the same, but some of the edits are forgotten.
    Forgotten,
    Different,
}

impl Copies {
    /// Gives the fragment's own print.
    #[inline(always)]
    pub(super) fn note_fragment(
        &mut self,
        key: ChannelKey,
        words: &str,
        held: std::ops::RangeInclusive<Ticket>,
    ) -> Print {
        if self.arrived.len() >= MOST_TEXTS {
            self.make_room(key, *held.start());
        }
        let prints = match self.arrived.last_entry() {
            Some(last) if *last.key() == key => last.into_mut(),
            _ => self.arrived.entry(key).or_default(),
        };
        let [all, last] = Print::each_then([prints.all, Print::default()], words);
        *prints = Prints {
            all,
            all_but_last: prints.all,
            last,
            needed_by: *held.end(),
        };
        last
    }

    #[cold]
    fn make_room(&mut self, key: ChannelKey, first_held: Ticket) {
        while self.arrived.len() >= MOST_TEXTS
            && let Some(first) = self.arrived.first_entry()
            && first.get().needed_by < first_held
            && *first.key() != key
        {
            self.weight -= self
                .tracks
                .remove(&first.remove_entry().0)
                .map_or(0, |track| track.weight());
        }
    }

    pub(super) fn has_fragments(&self, key: &ChannelKey) -> bool {
        self.arrived.contains_key(key)
    }

    /// Takes a copy in the newest event.
    pub(super) fn note_copy(
        &mut self,
        key: ChannelKey,
        words: &str,
        piece: usize,
        (ticket, event): (Ticket, u64),
    ) -> Likeness {
        let Some(prints) = self.arrived.get_mut(&key) else {
            return Likeness::Different;
        };
        let start = match Print::of(words) {
            print if print == prints.all || print == prints.all_but_last => 0,
            print if print == prints.last => prints.all_but_last.len,
            _ => return Likeness::Different,
        };
        prints.needed_by = ticket;
        self.held.push_back(Known {
            event,
            piece,
            start,
        });
        match self.tracks.get(&key).is_some_and(Track::has_forgotten) {
            true => Likeness::Forgotten,
            false => Likeness::Same,
        }
    }

    /// An event leaves. Remembers the edits of its fragments, and adds those of its copies.
    #[inline]
    pub(super) fn leave(
        &mut self,
        parsed: &Parsed<'_>,
        event: u64,
        kinds: TextKinds,
        edits: &mut Vec<PieceEdit>,
    ) -> Result<(), Broken> {
        for (index, piece) in parsed.layout.pieces.iter().enumerate() {
            if piece.flow == Flow::Fragment && !piece.span.is_empty() && kinds.contains(piece.kind)
            {
                // Mostly there is one text, and it is the last.
                let track = match self.tracks.last_entry() {
                    Some(last) if *last.key() == piece.channel => last.into_mut(),
                    _ if self.arrived.contains_key(&piece.channel) => {
                        self.tracks.entry(piece.channel).or_default()
                    }
                    // Nobody judged it.
                    _ => continue,
                };
                if edits.is_empty() && !piece.is_escaped() {
                    track.keep(parsed.spelled(piece));
                    continue;
                }
                self.weight -= track.weight();
                track.append(&parsed.read(piece), PieceEdit::of(edits, index));
                if self.held.is_empty() {
                    track.forget_beyond(MOST_EDITS);
                }
                self.weight += track.weight();
            }
        }
        let own_edits = edits.len();
        while let Some(&Known {
            piece: index,
            start,
            ..
        }) = self.held.front().filter(|known| known.event == event)
        {
            let piece = parsed
                .layout
                .pieces
                .get(index)
                .given("an event reads the same when it leaves")?;
            let track = self
                .tracks
                .get(&piece.channel)
                .given("a known copy's fragments have left before it")?;
            if track.is_edited() {
                edits.extend(
                    track
                        .edits_of(&parsed.read(piece), start, false)
                        .map(|edit| PieceEdit { piece: index, edit }),
                );
            }
            self.held.pop_front();
        }
        if edits.len() > own_edits {
            PieceEdit::merge(edits);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn weight(&self) -> usize {
        self.weight
            + self.arrived.len() * 2 * (size_of::<Prints>() + size_of::<Track>())
            + 3 * self.held.capacity() * size_of::<Known>()
    }
}
