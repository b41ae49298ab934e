//! The places at which a named value may begin. Reading backwards from every word would be slow, so
//! this goes forwards from the few words that end as a secret's name does.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    context,
    endings::{self, Endings, Tails},
    names,
    sieve::Sieve,
    unnamed,
};
use crate::text::{Block, Marker, Marks, after, bits, in_range};

/// A value begins at most so many bytes after the word that leads to it.
const REACH: usize = 112;

/// In bytes. A particle, a full-width colon or a change of colour may come after a lead.
const LONGEST_SUFFIX: usize = 9;

/// How many bytes before a value are read for its lead.
pub(super) const FURTHEST: usize = REACH + LONGEST_SUFFIX + endings::PLACES;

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
    let mut ends = Marks::<LeadEnds>::new(text, from.saturating_sub(REACH + LONGEST_SUFFIX))
        .filter(|end| ANY_LEAD.fits(bytes.get(..*end).unwrap_or_default()))
        .filter_map(|end| after_suffix(bytes, end));
    let mut stretch = 0..0;
    std::iter::from_fn(move || {
        loop {
            if let Some(at) = stretch.find(|at| may_begin_value(bytes, *at)) {
                next = at + 1;
                return Some(at);
            }
            stretch = stretch_after(bytes, ends.next()?);
            stretch.start = stretch.start.max(next);
        }
    })
}

/// Whether this text ends with a word that may lead to a value.
#[inline(always)]
pub(super) fn ends_with_lead(text: &[u8]) -> bool {
    ANY_LEAD.fits(text)
}

/// A quick no for a name none of whose words ends as a secret's does, however its letters are parted.
#[inline]
pub(super) fn may_be_in(name: &str) -> bool {
    let (mut bytes, mut sifting) = (name.bytes().peekable(), SIEVE.begin());
    while let Some(byte) = bytes.next() {
        let is_end = is_letter(byte) && sifting.may_end_with(byte);
        if !byte.is_ascii() || is_end && !bytes.peek().is_some_and(u8::is_ascii_lowercase) {
            return true;
        }
    }
    false
}

/// The byte after what may be a lead, where [`ends_word`] holds or a character that is not ASCII begins.
struct LeadEnds;

impl Marker for LeadEnds {
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, before) = (block.own(), block.before());
        let (letters, other) = (bits(own.is_letter()), bits(own.is_not_ascii()));
        let small = letters & bits(own.at_least(b'a'));
        let ends = after(letters, is_letter(before)) & !letters & !other
            | after(small, before.is_ascii_lowercase()) & letters & !small
            | after(other, !before.is_ascii()) & !other
            | bits(own.at_least(0xC0));
        TAILS.among(block, ends)
    }
}

/// Where the word ends, if it does here or only a suffix follows.
#[inline]
fn after_suffix(bytes: &[u8], mut at: usize) -> Option<usize> {
    for _ in 0..LONGEST_SUFFIX / 3 {
        at += match bytes.get(at..)? {
            [0xE0..=0xEF, ..] => 3,
            [0xC2, 0xA0, ..] => 2,
            _ => break,
        };
    }
    bytes.get(at)?.is_ascii().then_some(at)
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
    let (mut is_in_name, mut at) = (true, end);
    for pair in bytes.get(end..limit).unwrap_or_default().windows(2) {
        let &[before, byte] = pair else { break };
        at += 1;
        is_in_name =
            is_in_name && (before.is_ascii_alphanumeric() || matches!(before, b'_' | b'-'));
        if !is_in_name
            && is_letter(before)
            && ends_word(before, byte)
            && !LINK.fits(bytes.get(..at).unwrap_or_default())
        {
            return end..at;
        }
    }
    end..limit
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_lead_is_marked_wherever_it_ends() {
        for lead in ALL_LEADS.iter().copied().flatten() {
            for before in (0..70).map(|len| "Az 9".chars().cycle().take(len).collect::<String>()) {
                for lead in [lead.to_string(), lead.to_ascii_uppercase()] {
                    let (text, end) = (format!("{before}{lead}: x"), before.len() + lead.len());
                    assert!(
                        Marks::<LeadEnds>::new(&text, 0).any(|at| at == end),
                        "{text}"
                    );
                }
            }
        }
    }
}
