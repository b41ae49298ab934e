//! The places at which a named value may begin. Reading backwards from every word would be slow, so
//! this goes forwards from the few words that end as a secret's name does.

use std::ops::Range;

use super::{
    context,
    endings::{Endings, Tails},
    names,
    sieve::Sieve,
    unnamed,
};
use crate::text::{Block, Marker, Marks, after, in_range};

/// A value begins at most so many bytes after the word that leads to it.
const REACH: usize = 112;

/// In bytes. A stream rarely has more new text at once.
const FRAGMENT: usize = 32;

/// In bytes. A particle, a full-width colon or a change of colour may come after a lead.
const LONGEST_SUFFIX: usize = 9;

/// Words that lead to a value though they are no secret's name, or only part of one.
#[rustfmt::skip]
const LEADS: [&str; 11] = [
    "basic", "bot", "echo", "negotiate", "ntlm", "passe", "sessionid", "sid", "splunk", "ssws", "키",
];

/// These lead to one with any words between.
const FAR_LEADS: [&str; 7] = [" -a", " -k", " -p", " -u", " -w", "-user", "identified"];

/// What else [`context`] reads past on its way back to a name.
const PASSED: [&str; 13] = [
    "body", "by", "default", "l", "n", "name", "or", "r", "static", "td", "th", "type", "u",
];

const ALL_LEADS: &[&[&str]] = &[
    names::PINS,
    names::PASSWORDS,
    names::TOKENS,
    names::DOUBTFUL,
    &LEADS,
    &FAR_LEADS,
    context::LOGINS[0],
    context::LOGINS[1],
];

static SIEVE: Sieve = Sieve::new(ALL_LEADS);
static ANY_LEAD: Endings = Endings::new(ALL_LEADS);
static TAILS: Tails = Tails::new(ALL_LEADS);
static FAR_LEAD: Endings = Endings::new(&[&FAR_LEADS]);
static LOGIN: Endings = Endings::new(&context::LOGINS);
static LINK: Endings = Endings::new(&[
    &names::QUALIFIERS,
    &context::VERBS,
    &context::CONVERSIONS,
    &PASSED,
]);

/// The offsets from `from` on at which a named value may begin, in order. Whether an offset is among
/// them depends on no text after the value's first bytes.
pub(super) fn value_starts(text: &str, from: usize) -> impl Iterator<Item = usize> {
    let (bytes, mut next) = (text.as_bytes(), from);
    // The look-behind is longer than a stream's new text, so it is read only for a likely value.
    let is_needless =
        bytes.len() <= from + FRAGMENT && !(from..bytes.len()).any(|at| may_begin_value(bytes, at));
    let searched = if is_needless { "" } else { text };
    let mut ends = Marks::<WordEnds>::new(searched, from.saturating_sub(REACH));
    let mut stretch = 0..0;
    std::iter::from_fn(move || {
        loop {
            if let Some(at) = stretch.find(|at| may_begin_value(bytes, *at)) {
                next = at + 1;
                return Some(at);
            }
            stretch = stretch_after(bytes, ends.find(|end| is_after_lead(bytes, *end))?);
            stretch.start = stretch.start.max(next);
        }
    })
}

/// Whether this text ends with a word that may lead to a value.
#[inline(always)]
pub(super) fn ends_with_lead(text: &[u8]) -> bool {
    ANY_LEAD.fits(text)
}

/// A quick no for a name that has no secret's word in it, however its letters are parted.
#[inline]
pub(super) fn may_be_in(name: &str) -> bool {
    let letters = name.bytes().filter(|byte| is_letter(*byte));
    !name.is_ascii() || SIEVE.passes(letters).any(|is_end| is_end)
}

/// Where [`ends_word`] holds, after bytes that may be a lead's last.
struct WordEnds;

impl Marker for WordEnds {
    #[inline(always)]
    fn pick(block: Block<'_>) -> u64 {
        let (before, letters) = (block.before(), block.bits(|it| it.is_letter()));
        let (small, other) = (
            block.bits(|it| it.at_least(b'a')) & letters,
            block.bits(|it| it.is_not_ascii()),
        );
        let mut ends = after(letters, is_letter(before)) & !letters & !other
            | after(small, before.is_ascii_lowercase()) & letters & !small;
        let mut found = after(other, !before.is_ascii()) & !other;
        while ends != 0 {
            let bit = ends.trailing_zeros();
            found |= u64::from(TAILS.may_have(block.four_before(bit))) << bit;
            ends &= ends - 1;
        }
        found
    }
}

#[inline(always)]
fn is_after_lead(bytes: &[u8], end: usize) -> bool {
    let mut word = bytes.get(..end).unwrap_or_default();
    for _ in 0..=LONGEST_SUFFIX / 3 {
        word = match word {
            _ if ANY_LEAD.fits(word) => return true,
            [.., ..0x80] => break,
            [earlier @ .., 0xE0..=0xEF, _, _] | [earlier @ .., 0xC2, 0xA0] => earlier,
            _ => break,
        };
    }
    false
}

/// From a lead's end to that of the first word which is neither part of its name nor a link.
#[inline(never)]
fn stretch_after(bytes: &[u8], end: usize) -> Range<usize> {
    let (lead, rest) = bytes.split_at_checked(end).unwrap_or_default();
    let limit = bytes.len().min(end + REACH);
    let is_call = matches!(rest, [b'(' | b'=', ..] | [b' ', b'(' | b'=', ..]);
    if FAR_LEAD.fits(lead) || is_call && LOGIN.fits(lead) {
        return end..limit;
    }
    let mut is_in_name = true;
    let last = (end + 1..limit).find(|at| {
        let (Some(word @ [.., before]), Some(byte)) = (bytes.get(..*at), bytes.get(*at)) else {
            return true;
        };
        is_in_name &= before.is_ascii_alphanumeric() || matches!(before, b'_' | b'-');
        !is_in_name && is_letter(*before) && ends_word(*before, *byte) && !LINK.fits(word)
    });
    end..last.unwrap_or(limit)
}

#[inline(always)]
pub(super) fn may_begin_value(bytes: &[u8], at: usize) -> bool {
    let Some((earlier @ [.., before], rest @ [first, ..])) = bytes.split_at_checked(at) else {
        return false;
    };
    // Only a passphrase has spaces, and no value is shorter than a PIN.
    let is_long = || rest.iter().take(4).all(|byte| *byte > b' ');
    may_precede_value(*before)
        && first.is_ascii_graphic()
        && !is_quote(*first)
        && (is_quote(*before) || is_long())
        && unnamed::may_end_with_name(earlier)
}

#[inline(always)]
pub(super) const fn may_precede_value(byte: u8) -> bool {
    is_quote(byte)
        || matches!(
            byte,
            b' ' | b'\t' | b'%' | b'(' | b'-' | b':' | b'=' | b'>' | 0x80..
        )
}

#[inline(always)]
const fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

#[inline(always)]
fn is_letter(byte: u8) -> bool {
    in_range(byte | 0x20, b'a', b'z')
}

/// The byte after a word, also within `dbPassword`, and the first ASCII after any other text.
#[inline(always)]
fn ends_word(before: u8, byte: u8) -> bool {
    let is_hump = in_range(before, b'a', b'z') & in_range(byte, b'A', b'Z');
    (is_letter(before) & !is_letter(byte) | is_hump | !before.is_ascii()) & byte.is_ascii()
}
