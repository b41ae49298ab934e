use ibex_provider_types::{BodyError, BodyErrorKind, Limits};

use super::{
    Handle, Node, accident,
    scan::{Fault, scan},
    token::peek,
};
use crate::{BYTE_ORDER_MARK, Span};

/// So many values are indexed whatever their size, which is all of a typical response.
pub(super) const DENSE_ENTRIES: usize = 128;
/// Later values are indexed only from this size. Smaller ones are quick to read again, and so a
/// document of tiny values does not take many times its size in memory.
pub(super) const LARGE_VALUE: usize = 128;

/// One value, in document order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// With its quotes. An array's element has an empty one, where its value starts.
    pub(super) key: Span,
    pub(super) value: Span,
    /// The slot after this value's descendants, above two flags.
    packed: u32,
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(
        key: Span,
        key_escaped: bool,
        value: Span,
        escaped: bool,
        next: usize,
    ) -> Self {
        let packed = (next as u32) << 2 | u32::from(key_escaped) << 1 | u32::from(escaped);
        Self { key, value, packed }
    }

    #[inline]
    pub(super) fn next(self) -> usize {
        (self.packed >> 2) as usize
    }

    #[inline]
    pub(super) fn key_escaped(self) -> bool {
        self.packed & 2 != 0
    }

    #[inline]
    pub(super) fn escaped(self) -> bool {
        self.packed & 1 != 0
    }
}

/// Proof that some bytes are one JSON object, and where its values lie. It holds no text.
#[derive(Clone, Debug, Default)]
pub struct Index {
    entries: Vec<Entry>,
}

impl Index {
    /// Validates a whole body, which may begin with a byte order mark.
    ///
    /// # Errors
    /// The body is not one JSON object within the limits.
    #[inline]
    pub fn of_body(body: &[u8], limits: &Limits) -> Result<Self, BodyError> {
        if body.len() > limits.max_body_bytes() {
            let limit = limits.max_body_bytes();
            return Err(BodyError::new(BodyErrorKind::TooLarge, limit));
        }
        Self::of_any_size(body, limits.max_depth())
    }

    /// As [`of_body`](Self::of_body), for a body that edits may have grown past the size limit.
    ///
    /// # Errors
    /// The body is not one JSON object within the depth.
    #[inline]
    pub fn of_any_size(body: &[u8], max_depth: usize) -> Result<Self, BodyError> {
        let start = match body.starts_with(BYTE_ORDER_MARK) {
            true => BYTE_ORDER_MARK.len(),
            false => 0,
        };
        let mut index = Self::for_len(body.len());
        index.rebuild(body, start, max_depth)?;
        Ok(index)
    }

    /// Validates the bytes from `start` on, reusing this index's memory.
    ///
    /// # Errors
    /// They are not one JSON object within the depth.
    pub fn rebuild(
        &mut self,
        bytes: &[u8],
        start: usize,
        max_depth: usize,
    ) -> Result<(), BodyError> {
        self.entries.clear();
        if self.entries.capacity() == 0 {
            *self = Self::for_len(bytes.len());
        }
        self.scan(bytes, start, max_depth).map_err(|error| {
            self.entries.clear();
            accident::explain(bytes, start, error)
        })
    }

    /// Takes up to 1,000 bytes, which allocators serve fastest.
    #[inline]
    fn for_len(len: usize) -> Self {
        let entries = Vec::with_capacity((len / 8).min(50));
        Self { entries }
    }

    /// Forgets the document, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Whether it knows of no value.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    fn scan(&mut self, bytes: &[u8], start: usize, max_depth: usize) -> Result<(), BodyError> {
        use BodyErrorKind as Kind;
        if bytes.len() > Span::MAX_LEN {
            return Err(BodyError::new(Kind::TooLarge, Span::MAX_LEN));
        }
        let open = match peek(bytes, start) {
            (_, end) if end >= bytes.len() => return Err(BodyError::new(Kind::Empty, end)),
            (b'{', open) => open,
            (_, other) => return Err(BodyError::new(Kind::NotAnObject, other)),
        };
        let end = match scan(bytes, open, max_depth, &mut self.entries) {
            Ok(end) => peek(bytes, end).1,
            Err(Fault::TooDeep(at)) => return Err(BodyError::new(Kind::TooDeep, at)),
            Err(Fault::Syntax(at)) if at >= bytes.len() => {
                return Err(BodyError::new(Kind::Truncated, at));
            }
            Err(Fault::Syntax(at)) => return Err(BodyError::new(Kind::Syntax, at)),
        };
        if end < bytes.len() {
            return Err(BodyError::new(Kind::TrailingData, end));
        }
        let json = bytes.get(open..).unwrap_or_default();
        if simdutf8::basic::from_utf8(json).is_ok() {
            return Ok(());
        }
        let valid = str::from_utf8(json).map_or_else(|error| error.valid_up_to(), str::len);
        Err(BodyError::new(Kind::InvalidUtf8, open + valid))
    }

    /// The memory that it has allocated.
    #[inline]
    pub fn weight(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
    }

    /// The outermost object. `bytes` are those that were validated.
    #[inline]
    pub fn root<'a>(&'a self, bytes: &'a [u8]) -> Node<'a> {
        let span = self.entries.first().map(|root| root.value);
        self.node(
            bytes,
            Handle::new(bytes, span.unwrap_or_default(), 1, false),
        )
    }

    /// The node that a handle was taken from.
    #[inline]
    pub fn node<'a>(&'a self, bytes: &'a [u8], handle: Handle) -> Node<'a> {
        Node::new(bytes, &self.entries, handle)
    }
}
