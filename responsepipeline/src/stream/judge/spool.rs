//! The text that goes into a chain's links. It is kept once for all links in a row that have not edited it.

use crate::{
    invariant::Broken,
    text::{Tail, TailBuf, floor_boundary, json::after_last_fence},
};

/// Owns an [`Input`].
#[derive(Clone, Default)]
pub(super) struct Spool {
    text: TailBuf,
    unfenced_from: usize,
}

/// What a link is to read.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub(super) text: Tail<'a>,
    /// The link has been shown the text up to this offset.
    pub(super) new_from: usize,
    /// From here on the text has no Markdown fence, so prose stays prose.
    pub(super) unfenced_from: usize,
}

impl Spool {
    /// Goes on from a text that ends here.
    pub(super) fn after(text: &Tail<'_>) -> Self {
        Self {
            text: TailBuf::of(text),
            unfenced_from: text.end(),
        }
    }

    /// `needs_from` gives the offset before which no link will read any more.
    #[inline(always)]
    pub(super) fn push(&mut self, words: &str, needs_from: impl FnOnce() -> usize) -> Input<'_> {
        if self.text.is_crowded(words.len()) {
            self.text.forget_before(needs_from());
        }
        let new_from = self.text.end();
        if let Some(offset) = after_last_fence(words) {
            self.unfenced_from = new_from + offset;
        }
        self.text.push(words);
        Input {
            text: self.text.tail(false),
            new_from,
            unfenced_from: self.unfenced_from,
        }
    }

    pub(super) fn weight(&self) -> usize {
        self.text.weight()
    }
}

impl Input<'_> {
    /// How many of its bytes are new.
    #[inline(always)]
    pub(super) fn news(&self) -> usize {
        self.text.end() - self.new_from
    }

    /// The same text, of which this stretch is what is new.
    #[inline(always)]
    pub(super) fn part(&self, new_from: usize, end: usize) -> Result<Self, Broken> {
        Ok(Self {
            text: self.text.up_to(end)?,
            new_from,
            ..*self
        })
    }

    /// Takes the first of the new words, at most so many bytes of them.
    pub(super) fn take(&mut self, most: usize) -> Result<Self, Broken> {
        let new = self.text.get(self.new_from..self.text.end())?;
        let end = self.new_from + floor_boundary(new, most);
        let start = std::mem::replace(&mut self.new_from, end);
        self.part(start, end)
    }
}
