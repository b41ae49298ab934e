//! The events that one holder holds, in order.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
};

use super::tasks::TextId;
use crate::{
    invariant::{Broken, Given},
    stream::{budget::Load, codec::Event},
    text::PieceEdit,
};

/// In a longer queue, events are made compact. They must then be read again, which takes time.
const SHORT: usize = 16;
/// So are events that take more memory than this.
const LIGHT: usize = 4096;

/// Names a held event. Tickets count up from one event to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

/// Whose edit wins, if several texts that share a fragment edit the same range of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Alone,
    Channel,
    Joined,
}

/// It is small, so that a long queue is cheap to grow.
#[derive(Default)]
struct Held {
    /// `None` while it is being read, and once it has gone ahead.
    event: Option<Box<Event>>,
    /// The event's, as the queue has counted it.
    weight: usize,
    /// How many fragments and dependents have its ticket.
    waits: u32,
    /// It leaves only when none of so many events after it waits.
    follows: u32,
}

#[derive(Default)]
pub(super) struct Queue {
    held: VecDeque<Held>,
    first: Ticket,
    /// No earlier event waits. An event's waits only grow while it has some, so this never moves back.
    first_waiting: Ticket,
    edits: BTreeMap<Ticket, Vec<(TextId, Priority, PieceEdit)>>,
    /// The keep-alives that go ahead as soon as they are settled.
    late: VecDeque<Ticket>,
    /// Of the events and their edits.
    load: Load,
}

impl Queue {
    /// Makes a place for an event that is about to be read, and must then be [filled](Self::fill).
    #[inline]
    pub(super) fn open(&mut self) {
        self.held.push_back(Held::default());
    }

    #[inline]
    pub(super) fn fill(&mut self, event: Box<Event>) -> Result<(), Broken> {
        if event.is_late {
            self.late.push_back(self.newest());
        }
        let held = self.held.back_mut().given("an event has a place")?;
        held.weight = event.weight();
        self.load.wire += event.bytes.len();
        self.load.memory += held.weight;
        held.event = Some(event);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn compact_newest(&mut self) {
        let is_long = self.held.len() > SHORT;
        if let Some(held) = (self.held.back_mut()).filter(|held| is_long || held.weight > LIGHT)
            && let Some(event) = &mut held.event
        {
            event.compact();
            self.load.memory = self.load.memory - held.weight + event.weight();
            held.weight = event.weight();
        }
    }

    #[inline]
    pub(super) fn newest(&self) -> Ticket {
        Ticket((self.first.0 + self.held.len() as u64).saturating_sub(1))
    }

    /// The tickets of the events that are held.
    #[inline]
    pub(super) fn tickets(&self) -> std::ops::RangeInclusive<Ticket> {
        self.first..=self.newest()
    }

    #[inline]
    fn get(&mut self, ticket: Ticket) -> Result<&mut Held, Broken> {
        let position = usize::try_from(ticket.0.wrapping_sub(self.first.0)).ok();
        let held = position.and_then(|position| self.held.get_mut(position));
        held.given("a ticket names an event that is held")
    }

    /// The event must be the newest, or wait already.
    #[inline]
    pub(super) fn wait(&mut self, ticket: Ticket) -> Result<(), Broken> {
        self.get(ticket)?.waits += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn stop_waiting(&mut self, ticket: Ticket) -> Result<(), Broken> {
        let held = self.get(ticket)?;
        held.waits = held.waits.checked_sub(1).given("each wait ends once")?;
        Ok(())
    }

    /// Turns a wait into one for every event that is here now.
    pub(super) fn wait_for_all(&mut self, ticket: Ticket) -> Result<(), Broken> {
        let later = u32::try_from(self.newest().0.wrapping_sub(ticket.0)).ok();
        self.get(ticket)?.follows = later.given("no limit lets 2^32 events be held")?;
        self.stop_waiting(ticket)
    }

    /// Ends every wait, for a holder that gives up.
    pub(super) fn stop_all_waits(&mut self) {
        self.held.iter_mut().for_each(|held| held.waits = 0);
    }

    pub(super) fn edit(
        &mut self,
        ticket: Ticket,
        by: (TextId, Priority),
        edit: PieceEdit,
    ) -> Result<(), Broken> {
        self.get(ticket)?;
        self.load.memory += weight_of(&edit);
        let edits = self.edits.entry(ticket).or_default();
        // One answer may give an edit to every held event, before the load is next weighed.
        edits.reserve_exact(usize::from(edits.is_empty()));
        edits.push((by.0, by.1, edit));
        Ok(())
    }

    /// Takes back the edits that a text gave to the events from a ticket on.
    pub(super) fn undo(&mut self, text: TextId, since: Ticket) {
        for (_, edits) in self.edits.range_mut(since..) {
            for (.., edit) in edits.extract_if(.., |(by, ..)| *by == text) {
                self.load.memory -= weight_of(&edit);
            }
        }
    }

    /// The next event that may leave. [Take](Self::take_edits) its edits before another comes.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(Ticket, Box<Event>)> {
        loop {
            let &Held { waits, follows, .. } = self.held.front()?;
            if waits > 0
                || follows > 0 && self.waits_up_to(Ticket(self.first.0 + u64::from(follows)))
            {
                return (!self.late.is_empty()).then(|| self.pop_late())?;
            }
            let (ticket, held) = (self.first, self.held.pop_front()?);
            if self.late.front() == Some(&ticket) {
                self.late.pop_front();
            }
            self.first.0 += 1;
            if self.held.capacity() > 4 * SHORT && self.held.is_empty() {
                self.held.shrink_to(4 * SHORT);
            }
            if let Some(event) = held.event {
                return Some((ticket, self.release(event, held.weight)));
            }
        }
    }

    /// Whether any event up to this one waits.
    #[cold]
    fn waits_up_to(&mut self, last: Ticket) -> bool {
        self.first_waiting = self.first_waiting.max(self.first);
        while let Some(held) = self
            .held
            .get((self.first_waiting.0 - self.first.0) as usize)
        {
            if held.waits > 0 {
                return self.first_waiting <= last;
            }
            self.first_waiting.0 += 1;
        }
        false
    }

    #[cold]
    fn pop_late(&mut self) -> Option<(Ticket, Box<Event>)> {
        let ticket = *self.late.front()?;
        let held = self.held.get_mut((ticket.0 - self.first.0) as usize)?;
        let (event, weight) = (held.event.take_if(|_| held.waits == 0)?, held.weight);
        self.late.pop_front();
        if ticket == self.newest() && ticket >= self.first_waiting {
            self.held.pop_back();
        }
        Some((ticket, self.release(event, weight)))
    }

    #[inline]
    fn release(&mut self, event: Box<Event>, weight: usize) -> Box<Event> {
        self.load.wire -= event.bytes.len();
        self.load.memory -= weight;
        event
    }

    /// Those of an event that has left, in order and apart.
    #[inline]
    pub(super) fn take_edits(&mut self, ticket: Ticket) -> Vec<PieceEdit> {
        match self.edits.is_empty() {
            true => Vec::new(),
            false => self.merge_edits(ticket),
        }
    }

    #[inline(never)]
    fn merge_edits(&mut self, ticket: Ticket) -> Vec<PieceEdit> {
        let mut edits = self.edits.remove(&ticket).unwrap_or_default();
        edits.sort_by_key(|(_, priority, _)| Reverse(*priority));
        let mut edits: Vec<_> = edits.into_iter().map(|(.., edit)| edit).collect();
        self.load.memory -= edits.iter().map(weight_of).sum::<usize>();
        PieceEdit::merge(&mut edits);
        edits
    }

    pub(super) fn events(&mut self) -> impl Iterator<Item = &mut Event> {
        (self.held.iter_mut()).filter_map(|held| held.event.as_deref_mut())
    }

    /// Counts the memory again, after [`events`](Self::events) were read or made compact.
    pub(super) fn weigh(&mut self) {
        for held in &mut self.held {
            if let Some(event) = &held.event {
                self.load.memory = self.load.memory - held.weight + event.weight();
                held.weight = event.weight();
            }
        }
    }

    #[inline]
    pub(super) fn oldest(&self) -> Option<&Event> {
        self.held.iter().find_map(|held| held.event.as_deref())
    }

    #[inline]
    pub(super) fn load(&self) -> Load {
        let memory = 3 * self.held.capacity() * size_of::<Held>();
        self.load + Load { wire: 0, memory }
    }

    pub(super) fn newest_weight(&self) -> usize {
        self.held.back().map_or(0, |held| held.weight)
    }
}

/// With its share of a list that is partly empty.
fn weight_of(edit: &PieceEdit) -> usize {
    4 * size_of::<(TextId, Priority, PieceEdit)>() + edit.edit.with.capacity()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(queue: &mut Queue, name: &str, waits: usize) -> Ticket {
        queue.open();
        (0..waits).for_each(|_| queue.wait(queue.newest()).unwrap());
        let mut event = Box::<Event>::default();
        (event.bytes, event.is_late) = (name.into(), name == "!");
        queue.fill(event).unwrap();
        queue.newest()
    }

    fn leaving(queue: &mut Queue) -> String {
        String::from_utf8(
            std::iter::from_fn(|| queue.pop())
                .flat_map(|(_, event)| event.bytes)
                .collect(),
        )
        .unwrap()
    }

    #[test]
    fn events_leave_in_order_when_all_their_waits_are_over() {
        let queue = &mut Queue::default();
        let [_, b, c, _] =
            [("a", 0), ("b", 2), ("c", 1), ("d", 0)].map(|(name, waits)| add(queue, name, waits));
        assert_eq!((leaving(queue), queue.load().wire), ("a".into(), 3));
        queue.stop_waiting(c).and(queue.stop_waiting(b)).unwrap();
        assert_eq!(leaving(queue), "");
        queue.stop_waiting(b).unwrap();
        assert_eq!((leaving(queue), queue.load().wire), ("bcd".into(), 0));
    }

    #[test]
    fn an_event_can_wait_for_later_ones_and_a_late_keep_alive_for_none() {
        let queue = &mut Queue::default();
        let [a, b] = ["a", "b"].map(|name| add(queue, name, 1));
        queue.wait_for_all(a).unwrap();
        add(queue, "!", 0);
        assert_eq!(leaving(queue), "!");
        add(queue, "c", 0);
        queue.stop_waiting(b).unwrap();
        assert_eq!(leaving(queue), "abc");
    }

    #[test]
    fn nothing_waits_for_a_keep_alive_that_has_gone_ahead() {
        let queue = &mut Queue::default();
        let [a, b, _] = [("a", 1), ("b", 1), ("!", 0)].map(|(name, waits)| add(queue, name, waits));
        queue.wait_for_all(a).unwrap();
        assert_eq!(leaving(queue), "!");
        queue.stop_waiting(b).unwrap();
        assert_eq!(leaving(queue), "ab");
    }

    #[test]
    fn a_stale_ticket_is_an_error() {
        let queue = &mut Queue::default();
        let a = add(queue, "a", 0);
        assert_eq!(queue.stop_waiting(a), Err(Broken));
        assert_eq!(leaving(queue), "a");
        assert_eq!(queue.wait(a), Err(Broken));
    }
}
