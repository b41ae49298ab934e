use std::sync::{Arc, LazyLock, OnceLock};

use bytes::Bytes;
use ibex_wire::Index;

use super::{Layout, Parsed, Purpose, Shape, digest::Digest};
use crate::Dialect;

/// What all revisions of a document share.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub(crate) dialect: Dialect,
    pub(crate) shape: &'static Shape,
    pub(crate) max_depth: usize,
}

/// One revision of a document. An edit makes a new one, which is indexed only if someone reads it.
pub(super) struct Body {
    pub(super) bytes: Bytes,
    pub(super) format: Format,
    /// Decoding makes one anyway, and filling a `OnceLock` is not free.
    decoded_index: Option<Index>,
    /// `None` if the bytes can't be read, which only a wrong edit can cause.
    index: OnceLock<Option<Index>>,
    layout: OnceLock<Layout>,
    facts: OnceLock<Box<Layout>>,
    digest: OnceLock<Digest>,
}

impl Body {
    #[inline]
    pub(super) fn new(bytes: Bytes, format: Format, decoded_index: Option<Index>) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            format,
            decoded_index,
            index: OnceLock::new(),
            layout: OnceLock::new(),
            facts: OnceLock::new(),
            digest: OnceLock::new(),
        })
    }

    /// An empty index if the bytes can't be read. See [`is_unreadable`](Self::is_unreadable).
    #[inline]
    pub(super) fn index(&self) -> &Index {
        static EMPTY: LazyLock<Index> = LazyLock::new(Index::default);
        let rebuild = || Index::of_any_size(&self.bytes, self.format.max_depth).ok();
        let index = self.decoded_index.as_ref();
        let index = index.or_else(|| self.index.get_or_init(rebuild).as_ref());
        index.unwrap_or_else(|| &EMPTY)
    }

    /// Whether someone tried to read the bytes, and saw an empty document in their place.
    #[inline]
    pub(super) fn is_unreadable(&self) -> bool {
        matches!(self.index.get(), Some(None))
    }

    fn walk(&self, purpose: Purpose) -> Layout {
        let mut layout = Layout::default();
        layout.pieces.reserve_exact(8);
        layout.add(self.index().root(&self.bytes), self.format.shape, purpose);
        layout
    }

    #[inline]
    pub(super) fn texts(&self) -> Parsed<'_> {
        self.parsed(self.layout.get_or_init(|| self.walk(Purpose::Texts)))
    }

    #[inline]
    fn parsed<'a>(&'a self, layout: &'a Layout) -> Parsed<'a> {
        Parsed {
            bytes: &self.bytes,
            json: &self.bytes,
            index: self.index(),
            layout,
        }
    }

    #[inline]
    pub(super) fn digest(&self) -> &Digest {
        self.digest.get_or_init(|| Digest::of(&self.texts()))
    }

    pub(super) fn facts(&self) -> Parsed<'_> {
        self.parsed(
            self.facts
                .get_or_init(|| Box::new(self.walk(Purpose::Facts))),
        )
    }
}
