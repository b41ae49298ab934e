//! The way into a stream: bytes, cut anywhere, become events.

use ibex_wire::{Frame, Framer};

use super::{
    event::{Event, Grammar},
    template::Template,
};
use crate::BodyError;

/// Spare events are kept up to this number and size.
const MOST_SPARE: usize = 8;
const LARGEST_SPARE: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Inlet {
    framer: Framer,
    current: Event,
    spare: Vec<Event>,
    template: Template,
    /// The frame that is being read is past the limit, and goes on in pieces.
    is_oversized: bool,
}

/// An event, and why it is unreadable if it is.
pub(crate) struct Arrival {
    pub(crate) event: Event,
    pub(crate) error: Option<BodyError>,
}

impl Inlet {
    /// Reads from `input` until an event is complete.
    #[inline]
    pub(crate) fn next(
        &mut self,
        input: &mut &[u8],
        max_event_bytes: usize,
        grammar: Grammar,
    ) -> Option<Arrival> {
        while !input.is_empty() {
            // One byte past the limit is enough to tell.
            let room = max_event_bytes.saturating_sub(self.current.bytes.len()) + 1;
            let (read, frame) = self.framer.read(input.get(..room).unwrap_or(input));
            let (bytes, rest) = input.split_at_checked(read)?;
            let current = &mut self.current.bytes;
            if current.len() + read > current.capacity().max(LARGEST_SPARE) {
                // Doubling would let a large event take twice its size.
                current.reserve_exact(read + current.len() / 8);
            }
            if current.capacity() == 0 {
                // Room for most events, as this one will be used again.
                current.reserve(read.max(512));
            }
            current.extend_from_slice(bytes);
            *input = rest;
            if frame != Some(Frame::Filler)
                && (self.is_oversized || self.current.bytes.len() > max_event_bytes)
            {
                let continues = std::mem::replace(&mut self.is_oversized, frame.is_none());
                let mut event = self.take();
                event.give_up();
                event.continues = continues;
                let error = Some(BodyError::event_too_large(max_event_bytes));
                return Some(Arrival { event, error });
            }
            if let Some(frame) = frame {
                self.is_oversized = false;
                return Some(self.complete(frame, grammar));
            }
        }
        None
    }

    /// What is left when the stream ends.
    pub(crate) fn finish(&mut self, grammar: Grammar) -> Option<Arrival> {
        let frame = self.framer.finish();
        let is_left = !self.current.bytes.is_empty() || frame == Frame::Broken;
        (is_left && !self.is_oversized).then(|| self.complete(frame, grammar))
    }

    #[inline]
    fn complete(&mut self, frame: Frame, grammar: Grammar) -> Arrival {
        let mut event = self.take();
        let error = event.parse_like(&mut self.template, frame, grammar).err();
        Arrival { event, error }
    }

    #[inline]
    fn take(&mut self) -> Event {
        std::mem::replace(&mut self.current, self.spare.pop().unwrap_or_default())
    }

    #[inline]
    pub(crate) fn recycle(&mut self, mut event: Event) {
        if self.spare.len() < MOST_SPARE && event.weight() <= LARGEST_SPARE {
            event.clear();
            self.spare.push(event);
        }
    }
}
