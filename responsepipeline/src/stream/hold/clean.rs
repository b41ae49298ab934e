//! Streams repeat many texts in event after event: a provider's name, the tools that were offered.

use std::ops::Range;

use crate::text::{About, Content, TextKind};

const MOST_TEXTS: usize = 16;
const MOST_BYTES: usize = 16 << 10;

/// Recent whole texts in which the judge found nothing, and so would find nothing again.
#[derive(Default)]
pub(super) struct Clean {
    /// Each with its place in `words`.
    texts: Vec<(TextKind, Content, Range<usize>)>,
    words: Vec<u8>,
}

/// Whether its kind is all that a guard knows about a text.
fn is_plain(about: &About<'_>) -> bool {
    about.path.nearest.is_empty() && about.tool.is_empty()
}

impl Clean {
    #[inline]
    pub(super) fn has(&self, words: &[u8], about: &About<'_>) -> bool {
        let is_same = |(kind, content, known): &(_, _, Range<usize>)| {
            self.words.get(known.clone()) == Some(words)
                && (*kind, *content) == (about.kind, about.content)
        };
        is_plain(about) && self.texts.iter().any(is_same)
    }

    pub(super) fn add(&mut self, words: &str, about: &About<'_>) {
        if !is_plain(about) || words.len() > MOST_BYTES {
            return;
        }
        if self.words.len() + words.len() > MOST_BYTES || self.texts.len() >= MOST_TEXTS {
            self.texts.clear();
            self.words.clear();
        }
        self.texts.reserve_exact(MOST_TEXTS - self.texts.len());
        self.words.reserve(words.len().max(512));
        let start = self.words.len();
        self.words.extend_from_slice(words.as_bytes());
        (self.texts).push((about.kind, about.content, start..self.words.len()));
    }

    pub(super) fn weight(&self) -> usize {
        self.words.capacity()
    }
}
