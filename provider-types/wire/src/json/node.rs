use std::{borrow::Cow, fmt};

use super::{index::Entry, string, token::peek};
use crate::Span;

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    #[inline(always)]
    fn of(bytes: &[u8], value: Span) -> Self {
        #[expect(clippy::indexing_slicing, reason = "computed at compile time")]
        const BY_FIRST_BYTE: [Kind; 256] = {
            let mut kinds = [Kind::Number; 256];
            kinds[b'"' as usize] = Kind::String;
            kinds[b'{' as usize] = Kind::Object;
            kinds[b'[' as usize] = Kind::Array;
            kinds[b't' as usize] = Kind::Bool;
            kinds[b'f' as usize] = Kind::Bool;
            kinds[b'n' as usize] = Kind::Null;
            kinds
        };
        let first = bytes.get(value.start());
        first
            .and_then(|first| BY_FIRST_BYTE.get(usize::from(*first)))
            .copied()
            .unwrap_or(Self::Null)
    }
}

/// A [`Node`] without its borrows, to keep beside the document.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    span: Span,
    /// Where the entries of the value's descendants begin, if it has any.
    pub(super) children: u32,
    kind: Kind,
    escaped: bool,
}

impl Handle {
    #[inline]
    pub(super) fn new(bytes: &[u8], span: Span, children: usize, escaped: bool) -> Self {
        Self {
            span,
            kind: Kind::of(bytes, span),
            children: children as u32,
            escaped,
        }
    }

    /// The value's bytes, with any quotes or brackets.
    #[inline]
    pub fn span(self) -> Span {
        self.span
    }
}

/// One value of a validated document.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) entries: &'a [Entry],
    pub(super) handle: Handle,
}

impl<'a> Node<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8], entries: &'a [Entry], handle: Handle) -> Self {
        Self {
            bytes,
            entries,
            handle,
        }
    }

    /// For [`Index::node`](crate::Index::node).
    #[inline]
    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// The value's bytes, with any quotes or brackets.
    #[inline]
    pub fn span(&self) -> Span {
        self.handle.span
    }

    /// The value as it is spelled.
    #[inline]
    pub fn raw(&self) -> &'a [u8] {
        self.span().of(self.bytes)
    }

    /// The value's type.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.handle.kind
    }

    /// Whether this is a string with an escape in it.
    #[inline]
    pub fn is_escaped(&self) -> bool {
        self.handle.escaped
    }

    /// Whether this is `null`, or a string, array or object with nothing in it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        match self.kind() {
            Kind::Null => true,
            Kind::String => self.span().len() == 2,
            Kind::Array | Kind::Object => {
                peek(self.bytes, self.span().start() + 1).1 + 1 == self.span().end()
            }
            Kind::Bool | Kind::Number => false,
        }
    }

    /// A string's text. A lone surrogate reads as U+FFFD.
    #[inline]
    pub fn as_str(&self) -> Option<Cow<'a, str>> {
        let inside = self.span().inside().of(self.bytes);
        (self.kind() == Kind::String).then(|| string::read(inside, self.is_escaped()))
    }

    /// A whole number that is not negative, also as `7.0` or `"7"`, which some servers send.
    #[inline]
    pub fn as_u64(&self) -> Option<u64> {
        let digits = match self.raw() {
            [digit @ b'0'..=b'9'] => return Some(u64::from(digit - b'0')),
            [b'"', inside @ .., b'"'] => inside,
            number => number.strip_suffix(b".0").unwrap_or(number),
        };
        str::from_utf8(digits).ok()?.parse().ok()
    }

    /// An array's elements. Other values have none.
    #[inline]
    pub fn elements(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let is_array = self.kind() == Kind::Array;
        self.children()
            .map_while(move |child| is_array.then_some(child.value))
    }

    /// An object's member. Of several with this key it is the last, which most parsers keep.
    #[inline]
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.members(key).last()
    }

    /// The text of an object's member, if that is a string.
    #[inline]
    pub fn get_str(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.as_str()
    }

    /// The offset after a container's last child, or after its opening bracket.
    pub(super) fn children_end(&self) -> usize {
        let inside = self.span().inside();
        inside.start() + inside.of(self.bytes).trim_ascii_end().len()
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.span().range())
    }
}
