use std::{borrow::Cow, fmt};

use super::string;

/// The key of an object's member. An array's element has an empty one.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub(super) inside: &'a [u8],
    pub(super) escaped: bool,
}

impl<'a> Key<'a> {
    /// The key's text as UTF-8: an escaped spelling of a key is that key.
    #[inline]
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        match self.escaped {
            false => Cow::Borrowed(self.inside),
            true => Cow::Owned(self.text().into_owned().into_bytes()),
        }
    }

    /// The key's text.
    pub fn text(&self) -> Cow<'a, str> {
        string::read(self.inside, self.escaped)
    }

    /// The first of these names that the key is.
    #[inline(always)]
    pub fn find<'n, T>(&self, names: &'n [(&str, T)]) -> Option<&'n T> {
        let found = match self.escaped {
            false => names
                .iter()
                .find(|(name, _)| same_bytes(self.inside, name.as_bytes())),
            true => self.find_escaped(names),
        };
        found.map(|(_, value)| value)
    }

    #[cold]
    fn find_escaped<'n, 's, T>(&self, names: &'n [(&'s str, T)]) -> Option<&'n (&'s str, T)> {
        let text = self.text();
        names.iter().find(|(name, _)| text == *name)
    }

    /// Whether this is the key `name`.
    #[inline(always)]
    pub fn is(&self, name: &str) -> bool {
        match self.escaped {
            false => same_bytes(self.inside, name.as_bytes()),
            true => self.find_escaped(&[(name, ())]).is_some(),
        }
    }
}

/// Keys are short, and a call to `memcmp` costs more than comparing them here.
#[inline(always)]
fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    a.len() == b.len()
        && match a.len() {
            8..=16 => same_ends::<8>(a, b),
            4..8 => same_ends::<4>(a, b),
            2..4 => same_ends::<2>(a, b),
            _ => a == b,
        }
}

impl fmt::Debug for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").finish_non_exhaustive()
    }
}
