use std::fmt;

use super::{
    Handle, Key, Kind, Node,
    index::{DENSE_ENTRIES, Entry},
    token::{self, peek},
};
use crate::Span;

/// A member of an object, or an element of an array.
#[derive(Clone, Copy, Debug)]
pub struct Child<'a> {
    /// Where it begins: at its key, if it has one.
    pub start: usize,
    /// Its key.
    pub key: Key<'a>,
    /// Its value.
    pub value: Node<'a>,
}

/// See [`Node::children`].
#[derive(Clone)]
pub struct Children<'a> {
    bytes: &'a [u8],
    entries: &'a [Entry],
    /// The first entry that does not lie before `pos`.
    slot: usize,
    pos: usize,
    close: usize,
    has_keys: bool,
}

impl<'a> Node<'a> {
    /// The values of an object's members with this key, in order. Other values have none.
    #[inline(always)]
    pub fn members<'k>(&self, key: &'k str) -> impl Iterator<Item = Node<'a>> + use<'a, 'k> {
        let mut children = self.children();
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while children.has_keys {
                    children.skip_shorter_and_longer(key);
                    let child = children.next()?;
                    if child.key.is(key) {
                        return Some(child.value);
                    }
                }
                None
            },
        )
    }

    /// An object's members or an array's elements, in order. Other values have none.
    #[inline]
    pub fn children(&self) -> Children<'a> {
        let kind = self.kind();
        let inside = match kind {
            Kind::Object | Kind::Array => self.span().inside(),
            _ => Span::default(),
        };
        Children {
            bytes: self.bytes,
            entries: self.entries,
            slot: self.handle.children as usize,
            pos: inside.start(),
            close: inside.end(),
            has_keys: kind == Kind::Object,
        }
    }
}

impl Children<'_> {
    /// Passes over indexed members whose keys can't be this one, by their length alone.
    #[inline(always)]
    fn skip_shorter_and_longer(&mut self, key: &str) {
        while self.slot < DENSE_ENTRIES
            && let Some(entry) = self.entries.get(self.slot)
            && entry.value.start() < self.close
            && entry.key.len() != key.len() + 2
            && !entry.key_escaped()
        {
            (self.slot, self.pos) = (entry.next(), entry.value.end());
        }
    }

    /// Reads the next child from the bytes, unless the index turns out to have it.
    fn read_entry(&self) -> Option<(Entry, usize)> {
        let bytes = self.bytes;
        let (_, start) = match peek(bytes, self.pos) {
            (b',', comma) => peek(bytes, comma + 1),
            first => first,
        };
        if start >= self.close {
            return None;
        }
        let indexed = self.entries.get(self.slot);
        if let Some(entry) = indexed.filter(|entry| entry.key.start() == start) {
            return Some((*entry, self.slot + 1));
        }
        let (key, key_escaped, value_start) = match self.has_keys {
            true => {
                let (end, escaped) = token::string(bytes, start).ok()?;
                let after_colon = peek(bytes, end).1 + 1;
                (Span::new(start, end), escaped, peek(bytes, after_colon).1)
            }
            false => (Span::at(start), false, start),
        };
        let (end, escaped) = skip_value(bytes, value_start)?;
        let value = Span::new(value_start, end);
        let entry = Entry::new(key, key_escaped, value, escaped, self.slot);
        Some((entry, self.slot))
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Child<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Child<'a>> {
        let (entry, children) = match self.slot < DENSE_ENTRIES {
            true => {
                let entry = self.entries.get(self.slot)?;
                (entry.value.start() < self.close).then_some((*entry, self.slot + 1))?
            }
            false => self.read_entry()?,
        };
        self.slot = entry.next();
        self.pos = entry.value.end();
        let handle = Handle::new(self.bytes, entry.value, children, entry.escaped());
        Some(Child {
            start: entry.key.start(),
            key: Key {
                inside: entry.key.inside().of(self.bytes),
                escaped: entry.key_escaped(),
            },
            value: Node::new(self.bytes, self.entries, handle),
        })
    }
}

impl fmt::Debug for Children<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Children").finish_non_exhaustive()
    }
}

/// The end of a value that is known to be valid, and whether it is a string with an escape.
fn skip_value(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    if !matches!(bytes.get(start), Some(b'{' | b'[')) {
        return token::any_scalar(bytes, start);
    }
    let (mut pos, mut depth) = (start + 1, 1_usize);
    while depth > 0 {
        match bytes.get(pos)? {
            b'"' => pos = token::string(bytes, pos).ok()?.0 - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        pos += 1;
    }
    Some((pos, false))
}
