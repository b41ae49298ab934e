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
    /// The event that has begun, if one has.
    partial: Option<Box<Event>>,
    #[expect(clippy::vec_box, reason = "events move on in their boxes")]
    spare: Vec<Box<Event>>,
    template: Template,
    /// The frame that is being read is past the limit, and goes on in pieces.
    is_oversized: bool,
}

/// An event, and why it is unreadable if it is.
pub(crate) struct Arrival {
    pub(crate) event: Box<Event>,
    pub(crate) error: Option<BodyError>,
}

impl Inlet {
    #[inline]
    pub(crate) fn is_between_frames(&self) -> bool {
        self.partial.is_none() && !self.is_oversized
    }

    /// Reads from `input` until an event is complete.
    #[inline(always)]
    pub(crate) fn next(
        &mut self,
        input: &mut &[u8],
        max_event_bytes: usize,
        grammar: Grammar,
    ) -> Option<Arrival> {
        if input.is_empty() {
            return None;
        }
        let is_between_frames = self.is_between_frames();
        let mut event = (self.partial.take().or_else(|| self.spare.pop())).unwrap_or_default();
        // An event that is like the template ends where that does, so nobody need search for its end.
        if let Some(frame) = self.template.own_frame().filter(|_| is_between_frames)
            && let ahead = input.get(..max_event_bytes).unwrap_or(input)
            && let Some(len) = event.copy_like(&self.template, frame, ahead)
        {
            *input = input.get(len..)?;
            return Some(Arrival { event, error: None });
        }
        self.frame(event, input, max_event_bytes, grammar)
    }

    #[inline(never)]
    fn frame(
        &mut self,
        mut event: Box<Event>,
        input: &mut &[u8],
        max_event_bytes: usize,
        grammar: Grammar,
    ) -> Option<Arrival> {
        while !input.is_empty() {
            // One byte past the limit is enough to tell.
            let room = max_event_bytes.saturating_sub(event.bytes.len()) + 1;
            let (read, frame) = self.framer.read(input.get(..room).unwrap_or(input));
            event.extend(input.split_off(..read)?);
            if frame != Some(Frame::Filler)
                && (self.is_oversized || event.bytes.len() > max_event_bytes)
            {
                event.give_up();
                event.continues = std::mem::replace(&mut self.is_oversized, frame.is_none());
                let error = Some(BodyError::event_too_large(max_event_bytes));
                return Some(Arrival { event, error });
            }
            if let Some(frame) = frame {
                self.is_oversized = false;
                return Some(self.complete(event, frame, grammar));
            }
        }
        self.partial = Some(event);
        None
    }

    /// What is left when the stream ends.
    pub(crate) fn finish(&mut self, grammar: Grammar) -> Option<Arrival> {
        let (frame, begun) = (self.framer.finish(), self.partial.take());
        let is_left = begun.is_some() || frame == Frame::Broken;
        (is_left && !self.is_oversized)
            .then(|| self.complete(begun.unwrap_or_default(), frame, grammar))
    }

    fn complete(&mut self, mut event: Box<Event>, frame: Frame, grammar: Grammar) -> Arrival {
        let error = event.parse_like(&mut self.template, frame, grammar).err();
        Arrival { event, error }
    }

    #[inline(always)]
    pub(crate) fn recycle(&mut self, mut event: Box<Event>) {
        if self.spare.len() < MOST_SPARE && event.weight() <= LARGEST_SPARE {
            event.clear();
            self.spare.push(event);
        }
    }
}
