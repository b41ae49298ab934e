//! Tells from a few bytes that no name comes before a value. Whatever `context` learns to read must
//! be let through here.

use super::{context, leads};
use crate::text::{ByteTable, byte_table, fold, is_invisible, run_at_end};

/// How many bytes before a value are read.
pub(super) const REACH: usize = 24;

/// The bytes that are part of no name.
static APART: ByteTable = byte_table!(|byte| match byte {
    b'_' | b'-' | b'.' | 0x80.. => 0,
    _ => !byte.is_ascii_alphanumeric() as u8,
});

/// A quick no: whether `Context::after` or `Context::after_longer_name` may know this text.
#[inline(always)]
pub(super) fn may_end_with_name(text: &[u8]) -> bool {
    match text {
        [text @ .., b' '] if text.last().is_some_and(u8::is_ascii_alphabetic) => plain_word(text)
            .is_none_or(|len| leads::ends_with_lead(text) || len <= 4 && is_after_verb(text, len)),
        _ => may_end_with_sign(text),
    }
}

/// How many letters this text ends with, if they begin a word by itself that has no hump.
#[inline(always)]
fn plain_word(text: &[u8]) -> Option<usize> {
    let len = run_at_end::<{ REACH / 2 }>(text, |byte| byte.is_ascii_lowercase())?;
    let is_apart = |byte: u8| APART.of(byte) != 0;
    match *text.get(..text.len() - len)? {
        [] => Some(len),
        [.., last] if is_apart(last) => Some(len),
        [b'A'..=b'Z'] => Some(len + 1),
        [.., before, b'A'..=b'Z'] if is_apart(before) => Some(len + 1),
        _ => None,
    }
}

/// Whether a [`plain_word`] is one of these. Only its first letter may be a capital.
#[inline(always)]
fn is_any(word: &[u8], list: &[&str]) -> bool {
    let [first, rest @ ..] = word else {
        return false;
    };
    let mut list = list
        .iter()
        .filter_map(|listed| listed.as_bytes().split_first());
    list.any(|listed| listed == (&(first | 0x20), rest))
}

/// Whether the last word, of this length, is a verb that may come after a name.
#[inline]
fn is_after_verb(text: &[u8], len: usize) -> bool {
    let (earlier, word) = text.split_at(text.len() - len);
    is_any(word, &context::VERBS)
        && match earlier {
            [text @ .., b' '] if plain_word(text).is_some_and(|len| len > 0) => {
                leads::ends_with_lead(text)
            }
            _ => true,
        }
}

/// The same as [`may_end_with_name`], where no plain word and space come last.
fn may_end_with_sign(text: &[u8]) -> bool {
    let near = text.get(text.len().saturating_sub(REACH)..).unwrap_or(text);
    let mut back = near.iter().rev();
    let gap = back.position(|byte| !matches!(byte, b' ' | b'\t'));
    let (near, gap) = near.split_at(near.len() - gap.unwrap_or(near.len()));
    match (near, gap.is_empty()) {
        ([.., b'.' | b',' | b';' | b'!' | b'?' | b'#' | b'%' | b'&'], false) => false,
        ([.., b')' | b'+' | b'/' | b'<' | b'{' | b'}'], false) => false,
        ([.., b'0'..=b'9'], false) => {
            let before_number = near.iter().rfind(|byte| !byte.is_ascii_digit());
            before_number.is_none_or(|byte| APART.of(*byte) == 0)
        }
        ([.., 0x80..=0xFF], _) => may_end_with_other(near),
        ([.., last, b'\n'], false) => {
            matches!(last, b'\r' | b'=' | b':' | b'|' | b'>' | b'-' | 0x80..)
        }
        ([.., last, b'-'], _) => matches!(last, b'<' | b':') || !last.is_ascii(),
        ([.., last, b'('], true) => !last.is_ascii(),
        // No name ends with one of these marks.
        ([.., b')' | b'}', b':' | b'='], false) => false,
        ([.., b'.' | b';' | b'!' | b')' | b'}', b'"' | b'\'' | b'`'], true) => false,
        ([.., b':' | b'='], false) if gap.len() == 1 => {
            may_name_field(text.split_at(text.len() - 2).0)
        }
        // One letter may be a string's prefix, or an option.
        ([.., first, second, b'"' | b'\'' | b'`'], true) => {
            !(first.is_ascii_alphabetic() && second.is_ascii_alphabetic())
        }
        _ => true,
    }
}

/// Whether a sign after this text may assign a secret, which that of `**Note**: ` or `total = ` does not.
fn may_name_field(text: &[u8]) -> bool {
    let marks = text.iter().rev().take(3);
    let marks = marks.take_while(|byte| matches!(byte, b' ' | b'*' | b'"'));
    let (text, _) = text.split_at(text.len() - marks.count());
    let Some(len @ 1..) = plain_word(text) else {
        return true;
    };
    let (_, word) = text.split_at(text.len() - len);
    leads::ends_with_lead(text)
        || is_any(word, &context::STRING_TYPES)
        || is_any(word, &context::PAIRED)
}

/// The same as [`may_end_with_name`], where the last character is not ASCII.
#[inline(never)]
fn may_end_with_other(near: &[u8]) -> bool {
    let start = near.iter().rposition(|byte| *byte >= 0xC0).unwrap_or(0);
    let (earlier, bytes) = near.split_at(start);
    let last = str::from_utf8(bytes).unwrap_or_default();
    let is_verb =
        || !earlier.last().is_some_and(u8::is_ascii_alphabetic) && context::VERBS.contains(&last);
    // A name may have a number after it, and a long one is cut before it is read.
    let is_special =
        |c: char| fold(c) != c || is_invisible(c) || c.is_uppercase() || c.is_numeric();
    let is_long = earlier.iter().rev().all(|byte| APART.of(*byte) == 0);
    is_long
        || last.chars().next().is_none_or(is_special)
        || leads::may_end_lead(bytes)
        || context::PARTICLES.contains(&last)
        || is_verb()
}

#[cfg(test)]
mod tests {
    use super::{context::Context, may_end_with_name};

    #[test]
    fn whatever_has_a_context_is_let_through() {
        #[rustfmt::skip]
        let names = [
            "password", "pass_word", "tokenProd", "API_KEY_BILLING", "the API key", "pin is", "密码",
            "TOKEN_PROD was", "env[\"PW\"]", "<pwd", "curl -u ann", "mysql -p", "login('a'", "echo -n",
            "pw: str", "pw value", "token_2", "a pw٣", "a ПАРОЛЬ", "a 密_码", "a senha é", "a 토큰은",
        ];
        let signs = " \t\n\r=:-<>|?!%&*(),.;#+/{}\"'`b是\u{200B}"
            .chars()
            .map(String::from);
        let signs: Vec<_> = signs.chain([String::new()]).collect();
        let mut named = 0;
        for name in names {
            for (first, second) in signs.iter().flat_map(|a| signs.iter().map(move |b| (a, b))) {
                for last in ["", " ", "\"", "-", "("] {
                    let text = format!("{name}{first}{second}{last}");
                    if Context::after(&text)
                        .or(Context::after_longer_name(&text))
                        .is_some()
                    {
                        assert!(may_end_with_name(text.as_bytes()), "{text:?}");
                        named += 1;
                    }
                }
            }
        }
        assert!(named > 1000, "{named}");
        assert!(!may_end_with_name(b"Paris is the "));
    }
}
