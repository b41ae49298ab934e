//! The places that show, with no key at hand, that some string of a JSON text may hold a secret.

use super::{beginnings, leads, names};

/// A longer key is cut before it is read, and may then end in any word.
const LONGEST_KEY: usize = 64;

/// Where a secret may begin, and the last byte of each key that may name one.
pub(super) fn suspects(text: &str) -> impl Iterator<Item = usize> {
    let colons = memchr::memchr_iter(b':', text.as_bytes());
    beginnings::of(text, 0, true)
        .chain(leads::value_starts(text, 0))
        .chain(colons.filter_map(|colon| telling_key(text.get(..colon)?)))
}

/// If this text ends with a quoted name that says something of its value: the offset of its last byte.
#[inline]
fn telling_key(text: &str) -> Option<usize> {
    let is_punctuation = |byte| {
        matches!(
            byte,
            b' ' | b'\t' | b'\r' | b'\n' | b',' | b'{' | b'}' | b'[' | b']'
        )
    };
    let close = text.bytes().rposition(|byte| !is_punctuation(byte))?;
    let (earlier, [b'"', ..]) = text.as_bytes().split_at(close) else {
        return None;
    };
    let mut back = earlier.iter().rev().take(LONGEST_KEY + 1);
    let is_telling = match back.position(|byte| *byte == b'"') {
        Some(len) => names::may_tell(text.get(close - len..close)?),
        None => true,
    };
    close.checked_sub(1).filter(|_| is_telling)
}
