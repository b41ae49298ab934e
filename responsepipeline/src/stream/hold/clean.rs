//! Streams repeat many texts in event after event: a provider's name, the tools that were offered.

use std::collections::VecDeque;

use crate::text::{About, Content, TextKind};

const MOST_TEXTS: usize = 16;
const MOST_BYTES: usize = 16 << 10;

/// The latest whole texts in which the judge found nothing, and so would find nothing again.
#[derive(Default)]
pub(super) struct Clean {
    texts: VecDeque<(TextKind, Content, Box<str>)>,
    bytes: usize,
}

/// Whether its kind is all that a guard knows about a text.
fn is_plain(about: &About<'_>) -> bool {
    about.path.nearest.is_empty() && about.tool.is_empty()
}

impl Clean {
    #[inline]
    pub(super) fn has(&self, words: &[u8], about: &About<'_>) -> bool {
        let is_same = |(kind, content, known): &(_, _, Box<str>)| {
            known.as_bytes() == words && (*kind, *content) == (about.kind, about.content)
        };
        is_plain(about) && self.texts.iter().any(is_same)
    }

    pub(super) fn add(&mut self, words: &str, about: &About<'_>) {
        if !is_plain(about) || words.len() > MOST_BYTES {
            return;
        }
        self.bytes += words.len();
        while self.bytes > MOST_BYTES || self.texts.len() >= MOST_TEXTS {
            self.bytes -= self.texts.pop_back().map_or(0, |(.., old)| old.len());
        }
        self.texts
            .push_front((about.kind, about.content, words.into()));
    }

    pub(super) fn weight(&self) -> usize {
        self.bytes
    }
}
