//! The way out of a stream: events become bytes for the client.

use std::{fmt, time::Instant};

use bytes::Bytes;
use ibex_wire::Frame;

use super::event::{Event, Grammar, Payload};
use crate::{StreamStats, invariant::Broken, response::metadata};

/// Output is cut into chunks of about this size, so that much of it is never in memory twice.
const CHUNK: usize = 64 << 10;

/// The outlet's buffer is used again up to this size.
const LARGEST_KEPT: usize = 16 << 10;

/// The outlet trades a buffer of up to this size for an event's, and so saves a copy. It keeps a larger one,
/// which shows that events leave many at a time.
const LARGEST_TRADED: usize = 2 << 10;

/// What a [`StreamSession`](crate::StreamSession) has for the client: its events, in one chunk
/// unless they are very many, and perhaps a closing error.
///
/// Write each chunk by itself. A closing error is one, as some SDKs only see it alone in a read.
#[derive(Clone, Default)]
#[must_use = "these bytes must go to the client"]
pub struct StreamOutput {
    /// Mostly there is just one chunk, which then needs no list.
    first: Option<Box<[u8]>>,
    /// The last chunk comes first.
    later: Vec<Bytes>,
}

impl Iterator for StreamOutput {
    type Item = Bytes;

    #[inline]
    fn next(&mut self) -> Option<Bytes> {
        match self.first.take() {
            Some(first) => Some(first.into()),
            None => self.later.pop(),
        }
    }
}

impl fmt::Debug for StreamOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamOutput").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct Outlet {
    /// Chunks that were full before the last began.
    full: Vec<Bytes>,
    bytes: Vec<u8>,
    /// Whether any event but a keep-alive has gone out.
    pub(crate) has_begun: bool,
    closing_error: Option<String>,
    has_sent_json: bool,
    /// The last bytes that went out, if they were the lines of an event or unreadable.
    line_ends: Option<[u8; 4]>,
    array: Array,
    pub(crate) stats: StreamStats,
    pub(crate) is_modified: bool,
    pub(crate) signature_voided: bool,
}

/// How much of a JSON array the client has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Array {
    #[default]
    NotUsed,
    Nothing,
    Elements,
}

impl Outlet {
    /// Whether it has nothing to take.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.full.is_empty() && self.bytes.is_empty() && self.closing_error.is_none()
    }

    /// Notes the framing from the stream's first event.
    pub(crate) fn expect(&mut self, first: &[u8]) {
        if first.trim_ascii_start().starts_with(b"[") {
            self.array = Array::Nothing;
        }
    }

    #[inline(always)]
    pub(crate) fn send(
        &mut self,
        event: &mut Event,
        metadata: Option<&str>,
        grammar: Grammar,
        now: Instant,
    ) -> Result<(), Broken> {
        self.has_begun = self.has_begun || event.is_traffic();
        if let Some(metadata) = metadata {
            self.add_metadata(event, metadata, grammar)?;
        }
        self.is_modified |= event.is_edited;
        self.signature_voided |= event.voids_signature;
        if event.payload != Payload::Filler && !event.continues {
            self.count(event, now);
        }
        match event.frame {
            Some(Frame::Filler) => {}
            Some(Frame::Object) if self.array != Array::NotUsed => self.array = Array::Elements,
            Some(Frame::ArrayEnd) => self.array = Array::NotUsed,
            _ => self.line_ends = Some(event.bytes.last_chunk().copied().unwrap_or_default()),
        }
        if self.bytes.len() + event.bytes.len() > CHUNK {
            let chunk = self.take_chunk();
            self.full.extend(chunk);
        }
        if event.bytes.len() > CHUNK {
            self.full.push(std::mem::take(&mut event.bytes).into());
        } else if self.bytes.is_empty() && self.bytes.capacity() <= LARGEST_TRADED {
            std::mem::swap(&mut self.bytes, &mut event.bytes);
        } else {
            if self.bytes.len() + event.bytes.len() > self.bytes.capacity() {
                // Most reads are of one event or of a few KB, and doubling would take long to get there.
                let room = [LARGEST_TRADED, LARGEST_KEPT / 2]
                    .into_iter()
                    .find(|room| *room > self.bytes.capacity());
                self.bytes
                    .reserve(room.unwrap_or(0).saturating_sub(self.bytes.len()));
            }
            self.bytes.extend_from_slice(&event.bytes);
        }
        Ok(())
    }

    #[inline(never)]
    fn add_metadata(
        &mut self,
        event: &mut Event,
        json: &str,
        grammar: Grammar,
    ) -> Result<(), Broken> {
        if let Some(root) = event.root(grammar)? {
            let patch = metadata::replace(root, Some(json).filter(|_| !self.has_sent_json));
            // It is not read again, and need not be: the host's metadata may be nested past the limit.
            if !patch.is_empty() {
                (event.bytes, event.is_edited) = (patch.apply(&event.bytes), true);
            }
            self.has_sent_json = true;
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, event: &Event, now: Instant) {
        let stats = &mut self.stats;
        stats.events_sent += 1;
        let waited_for = stats.events.saturating_sub(event.number + 1);
        stats.events_held += u64::from(waited_for > 0);
        stats.longest_hold_events = stats.longest_hold_events.max(waited_for);
        if let Some(arrived) = event.arrived.filter(|arrived| *arrived < now) {
            let held = now - arrived;
            stats.longest_hold = stats.longest_hold.max(held);
            stats.total_hold = stats.total_hold.saturating_add(held);
        }
    }

    /// Ends the stream with an error, in the framing that the client is reading.
    pub(crate) fn close(&mut self, event: String, body: &str) {
        let is_mid_event = self.line_ends.is_some_and(|last| {
            !matches!(
                last,
                [.., b'\n', b'\n' | b'\r'] | [.., b'\r', b'\r'] | [_, b'\n' | b'\r', b'\r', b'\n']
            )
        });
        self.closing_error = Some(match self.array {
            Array::Nothing => format!("[{body}]"),
            Array::Elements => format!(",{body}]"),
            Array::NotUsed => {
                self.bytes
                    .extend_from_slice(if is_mid_event { b"\n\n" } else { b"" });
                event
            }
        });
    }

    fn take_chunk(&mut self) -> Option<Bytes> {
        // A copy of just the right size, so that the buffer can be used again.
        let chunk = (!self.bytes.is_empty()).then(|| Bytes::copy_from_slice(&self.bytes));
        self.bytes.clear();
        self.bytes.shrink_to(LARGEST_KEPT);
        chunk
    }

    #[inline]
    pub(crate) fn take(&mut self) -> StreamOutput {
        if !self.full.is_empty()
            || self.closing_error.is_some()
            || self.bytes.capacity() > LARGEST_KEPT
        {
            return self.take_all();
        }
        let first = (!self.bytes.is_empty()).then(|| self.bytes.as_slice().into());
        self.bytes.clear();
        let later = Vec::new();
        StreamOutput { first, later }
    }

    #[cold]
    fn take_all(&mut self) -> StreamOutput {
        let mut later = std::mem::take(&mut self.full);
        later.extend(self.take_chunk());
        later.extend(self.closing_error.take().map(Bytes::from));
        later.reverse();
        StreamOutput { first: None, later }
    }
}
