//! Rules out a short window by its own bytes and the few before it. Most of a stream's windows, and
//! most strings in JSON, end here.

use ibex_responsepipeline::Window;

use super::{
    beginnings::{is_full_width_letter, is_worth_a_look},
    leads, openings, pem, unnamed,
};
use crate::{
    spelling,
    text::{ByteTable, END, Source, byte_table},
};

/// In bytes. A longer window is quicker to scan.
const LONGEST: usize = 48;

/// So far back an escape may begin that changes the bytes which are read.
const NEAR: usize = (unnamed::REACH + spelling::LONGEST_ESCAPE).next_multiple_of(16);

const _: () = assert!(unnamed::REACH <= spelling::PLAIN_WORDS);

/// The same, where the name before a value is looked for.
const FAR: usize = (leads::FURTHEST + spelling::LONGEST_ESCAPE).next_multiple_of(16);

const WORD: u8 = 1;
const AFTER_COLON: u8 = 2;
const VALUE: u8 = 4;
const ESCAPE: u8 = 8;
const FULL_WIDTH: u8 = 16;
const ANYWHERE: u8 = ESCAPE | FULL_WIDTH;

/// What may begin with each byte. A byte that has a flag here and follows one that has it in
/// [`FOLLOWS`] is looked at. That is wherever `beginnings` or `may_begin_value` would say yes.
static BEGINS: ByteTable = byte_table!(|byte| match byte {
    _ if spelling::is_opener(byte) => ESCAPE | AFTER_COLON | VALUE,
    _ if byte.is_ascii_alphanumeric() => WORD | AFTER_COLON | VALUE,
    b'!'..=b'~' => AFTER_COLON | VALUE,
    0xEF => FULL_WIDTH,
    _ => 0,
});

static FOLLOWS: ByteTable = byte_table!(|byte| ANYWHERE
    | match byte {
        _ if byte.is_ascii_alphanumeric() => 0,
        b':' => WORD | AFTER_COLON | VALUE,
        _ if leads::may_precede_value(byte) => WORD | VALUE,
        _ => WORD,
    });

/// Where the window is settled, if it plainly has no secret.
#[inline(always)]
pub(super) fn settled(window: &Window<'_>) -> Option<usize> {
    let (bytes, start) = (window.text().as_bytes(), window.start());
    if bytes.len() - start > LONGEST {
        return None;
    }
    let is_start_plain = match start {
        0 => !is_under_a_name(window),
        _ => spelling::follows_plain_words(window) || spelling::has_no_escape_near::<NEAR>(window),
    };
    if !is_start_plain {
        return None;
    }
    // As in a full scan, a match may begin one byte after its mark.
    let mut at = start.saturating_sub(1);
    let mut follows = bytes
        .get(at.wrapping_sub(1))
        .map_or(WORD | ANYWHERE, |byte| FOLLOWS.of(*byte));
    if start > 0 {
        follows &= !VALUE;
    }
    let mut may_have_value = true;
    while let Some(&byte) = bytes.get(at) {
        let flags = follows & BEGINS.of(byte);
        if flags != 0 && !is_clear_at(window, at, flags, &mut may_have_value) {
            return is_held_at(window, at).then_some(at);
        }
        (at, follows) = (at + 1, FOLLOWS.of(byte));
    }
    Some(pem::open_tail(&Source::new(window)).max(start))
}

#[inline(always)]
fn is_under_a_name(window: &Window<'_>) -> bool {
    #[inline(never)]
    fn may_name(key: &str, window: &Window<'_>) -> bool {
        leads::may_be_in(key) || window.outer_keys().any(leads::may_be_in)
    }
    window.key().is_some_and(|key| may_name(key, window))
}

/// Whether the text from `at` on is a word of one or two letters that may become a prefix, or a lone
/// percent sign that may become an escape.
#[inline(never)]
fn is_held_at(window: &Window<'_>, at: usize) -> bool {
    let first = match window.text().as_bytes().get(at..) {
        _ if window.is_final() || at < window.start() => return false,
        Some(b"%") => return at == window.start(),
        Some(&[a]) if a.is_ascii_alphanumeric() => [a.into(), END, END],
        Some(&[a, b]) if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() => {
            [a.into(), b.into(), END]
        }
        _ => return false,
    };
    Source::new(window).behind(at).is_boundary() && openings::formats(first).next().is_some()
}

/// `may_have_value` is cleared once the rest of the window is known to have none.
#[inline(always)]
fn is_clear_at(window: &Window<'_>, at: usize, flags: u8, may_have_value: &mut bool) -> bool {
    let bytes = window.text().as_bytes();
    if flags & ANYWHERE != 0 {
        let character = bytes.get(at..).and_then(<[u8]>::first_chunk);
        // A backslash bears on the word after it, whether or not it is an escape.
        let is_percent_sign = || bytes.get(at) == Some(&b'%') && spelling::is_no_escape(window, at);
        let is_plain = match flags & ESCAPE {
            0 => character.is_some_and(|it| !is_full_width_letter(*it)),
            _ => is_percent_sign(),
        };
        if !is_plain {
            return false;
        }
    }
    if flags & (WORD | AFTER_COLON) != 0 && is_worth_a_look(window.text(), at, || true) {
        return false;
    }
    if flags & VALUE != 0 && leads::may_begin_value(bytes, at) && *may_have_value {
        *may_have_value = has_value(window, at);
        return !*may_have_value;
    }
    true
}

/// Whether a name may lead to a value from `at` on.
#[inline(never)]
fn has_value(window: &Window<'_>, at: usize) -> bool {
    !spelling::has_no_escape_near::<FAR>(window)
        || leads::value_starts(window.text(), at).next().is_some()
}
