use std::fmt;

use super::scan::Labels;
use crate::text::{Tail, TextKind, floor_boundary};

/// The part of one text that a [`Detector`](crate::Detector) gets to see, with JSON escapes decoded.
///
/// The pipeline makes windows. Make one yourself to test a detector:
///
/// ```
/// use ibex_responsepipeline::Window;
///
/// let window = Window::partial("Write to an").with_start(6);
/// assert_eq!(window.unsettled(), "to an");
/// assert!(!window.is_final());
/// ```
#[derive(Clone, Copy)]
pub struct Window<'a> {
    text: &'a str,
    start: usize,
    is_final: bool,
    kind: TextKind,
    key: Option<&'a str>,
    outer_keys: &'a str,
    is_request: bool,
}

impl<'a> Window<'a> {
    /// A window on an answer that ends here.
    #[inline]
    pub fn whole(text: &'a str) -> Self {
        Self {
            text,
            start: 0,
            is_final: true,
            kind: TextKind::Answer,
            key: None,
            outer_keys: "",
            is_request: false,
        }
    }

    /// A window on an answer that may go on.
    #[inline]
    pub fn partial(text: &'a str) -> Self {
        Self {
            is_final: false,
            ..Self::whole(text)
        }
    }

    /// Makes the text before this offset look-behind. The offset moves back to the nearest
    /// character boundary within the text.
    #[inline]
    #[must_use]
    pub fn with_start(mut self, start: usize) -> Self {
        self.start = floor_boundary(self.text, start);
        self
    }

    /// Sets the kind of text.
    #[inline]
    #[must_use]
    pub fn with_kind(mut self, kind: TextKind) -> Self {
        self.kind = kind;
        self
    }

    /// Sets the key of a tool argument.
    #[inline]
    #[must_use]
    pub fn with_key(mut self, key: Option<&'a str>) -> Self {
        self.key = key;
        self
    }

    /// Sets the keys around [`key`](Self::key): one on each line, the outermost first.
    #[inline]
    #[must_use]
    pub fn with_outer_keys(mut self, lines: &'a str) -> Self {
        self.outer_keys = lines;
        self
    }

    /// Says whether the text is on its way to the provider.
    #[inline]
    #[must_use]
    pub fn with_request(mut self, is_request: bool) -> Self {
        self.is_request = is_request;
        self
    }

    /// `start` must be a character boundary.
    #[inline]
    pub(super) fn on(text: &Tail<'a>, start: usize, labels: Labels<'a>) -> Self {
        Self {
            text: text.text,
            start,
            is_final: text.is_final,
            kind: labels.kind,
            key: Some(labels.key).filter(|key| !key.is_empty()),
            outer_keys: labels.outer_keys,
            is_request: false,
        }
    }

    /// The same facts about another text.
    pub(super) fn with_text(self, text: &'a str, start: usize) -> Self {
        Self { text, ..self }.with_start(start)
    }

    pub(super) fn outer_key_lines(&self) -> &'a str {
        self.outer_keys
    }

    /// The look-behind, then the unsettled text. Earlier findings are still in the look-behind.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Where the unsettled text begins. No earlier finding reaches past it.
    #[inline]
    pub fn start(&self) -> usize {
        self.start
    }

    /// The text from [`start`](Self::start) on.
    #[inline]
    pub fn unsettled(&self) -> &'a str {
        self.text.get(self.start..).unwrap_or_default()
    }

    /// Whether the text ends where the window does.
    #[inline]
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// What the text is for.
    #[inline]
    pub fn kind(&self) -> TextKind {
        self.kind
    }

    /// In JSON, the nearest key that a value lies under, such as `phone`, cut to 64 bytes.
    #[inline]
    pub fn key(&self) -> Option<&'a str> {
        self.key
    }

    /// In JSON, the keys further out than [`key`](Self::key), the nearest first. For the number in
    /// `{"phone":{"home":4155552671}}`, the key is `home`, and this gives `phone`.
    #[inline]
    pub fn outer_keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.outer_keys.rsplit('\n').filter(|key| !key.is_empty())
    }

    /// Whether the text is part of a request, and not of a response.
    #[inline]
    pub fn is_request(&self) -> bool {
        self.is_request
    }
}

impl fmt::Debug for Window<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window")
            .field("bytes", &self.text.len())
            .field("start", &self.start)
            .field("is_final", &self.is_final)
            .field("kind", &self.kind)
            .finish_non_exhaustive()
    }
}
