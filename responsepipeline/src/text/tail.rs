//! A text that grows at its end, and is forgotten from its beginning.

use std::ops::Range;

use super::floor_boundary;
use crate::invariant::{Broken, Given};

/// What is still known of a text. All offsets count from the beginning of the whole text.
#[derive(Clone, Copy)]
pub(crate) struct Tail<'a> {
    pub(crate) text: &'a str,
    /// The offset at which `text` begins.
    pub(crate) start: usize,
    /// Whether the text ends here.
    pub(crate) is_final: bool,
}

impl<'a> Tail<'a> {
    #[inline]
    pub(crate) fn whole(text: &'a str) -> Self {
        Self {
            text,
            start: 0,
            is_final: true,
        }
    }

    #[inline]
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get(&self, range: Range<usize>) -> Result<&'a str, Broken> {
        let local = range.start.wrapping_sub(self.start)..range.end.wrapping_sub(self.start);
        self.text
            .get(local)
            .given("a range lies in what is kept of its text")
    }

    /// The text up to an offset.
    #[inline]
    #[track_caller]
    pub(crate) fn up_to(&self, end: usize) -> Result<Self, Broken> {
        let text = self.text.get(..end.wrapping_sub(self.start));
        let text = text.given("an offset lies in what is kept of its text")?;
        Ok(Self { text, ..*self })
    }

    /// The text without what lies before the character at an offset.
    #[inline]
    pub(crate) fn since(&self, offset: usize) -> Self {
        let passed = floor_boundary(self.text, offset.saturating_sub(self.start));
        Self {
            text: self.text.get(passed..).unwrap_or_default(),
            start: self.start + passed,
            ..*self
        }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn bytes_from(&self, offset: usize) -> Result<&'a [u8], Broken> {
        let bytes = self.text.as_bytes().get(offset.wrapping_sub(self.start)..);
        bytes.given("an offset lies in what is kept of its text")
    }
}

/// A larger buffer counts for the copy that growing makes, and is looked at with every push for what it can forget.
const SMALL: usize = 16 << 10;

/// Owns a [`Tail`].
#[derive(Clone, Default)]
pub(crate) struct TailBuf {
    pub(crate) text: String,
    start: usize,
}

impl TailBuf {
    pub(crate) fn of(tail: &Tail<'_>) -> Self {
        Self {
            text: tail.text.into(),
            start: tail.start,
        }
    }

    #[inline]
    pub(crate) fn tail(&self, is_final: bool) -> Tail<'_> {
        Tail {
            text: &self.text,
            start: self.start,
            is_final,
        }
    }

    #[inline]
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, more: &str) {
        self.with_room(more.len()).push_str(more);
    }

    /// The text, for adding up to so many bytes.
    #[inline(always)]
    pub(crate) fn with_room(&mut self, more: usize) -> &mut String {
        if self.text.capacity() - self.text.len() < more {
            self.grow(more);
        }
        &mut self.text
    }

    /// Whether [forgetting](Self::forget_before) may be worth it before so many more bytes come.
    #[inline(always)]
    pub(crate) fn is_crowded(&self, more: usize) -> bool {
        self.text.len() + more > self.text.capacity().min(SMALL)
    }

    /// By an eighth, and not by doubling: many texts may grow at once, before a stream weighs them.
    #[cold]
    fn grow(&mut self, more: usize) {
        self.text
            .reserve_exact(more + (self.text.len() / 8).max(224));
    }

    /// Its memory. While a large one grows, it is there twice.
    #[inline]
    pub(crate) fn weight(&self) -> usize {
        self.text.capacity() + self.text.capacity().saturating_sub(SMALL) * 5 / 4
    }

    /// May forget the text before an offset. It waits until that is worth moving the rest.
    #[inline(always)]
    pub(crate) fn forget_before(&mut self, offset: usize) {
        if offset > self.start + (self.text.len() / 2).max(1024) {
            self.forget(offset - self.start);
        }
    }

    #[cold]
    fn forget(&mut self, spare: usize) {
        let spare = floor_boundary(&self.text, spare);
        self.text.drain(..spare);
        self.text.shrink_to(2 * self.text.len() + 4096);
        self.start += spare;
    }

    /// Begins another text.
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.start = 0;
    }
}
