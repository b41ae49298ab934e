//! The places at which a named value may begin. Reading backwards from every word would be slow, so
//! this goes forwards from the few words that end as a secret's name does.

use std::ops::Range;

use fearless_simd::Simd;

use super::{
    context,
    endings::{self, Endings},
    names,
    sieve::Sieve,
    unnamed,
};
use crate::text::{Block, ByteTable, LONGEST_BY_BYTES, Marker, Marks, bits, byte_table, in_range};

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
    let bytes = text.as_bytes();
    // A short window seldom has a place for a value, and then the text before it need not be read.
    let first = match bytes.len() - from {
        ..=LONGEST_BY_BYTES => first_value_start(bytes, from..bytes.len()),
        _ => Some(from),
    };
    let leads_from = first.map_or(bytes.len(), |it| it.saturating_sub(REACH + LONGEST_SUFFIX));
    let (mut ends, mut next, mut stretch) = (Marks::<LeadEnds>::new(text, leads_from), from, 0..0);
    std::iter::from_fn(move || {
        loop {
            if let Some(at) = first_value_start(bytes, stretch.start.max(next)..stretch.end) {
                next = at + 1;
                return Some(at);
            }
            stretch = 0..0;
            let end = ends.find(|end| ANY_LEAD.fits(bytes.get(..*end).unwrap_or_default()))?;
            if let Some(end) = after_suffix(bytes, end) {
                stretch = stretch_after(bytes, end);
            }
        }
    })
}

#[inline(always)]
fn first_value_start(bytes: &[u8], range: Range<usize>) -> Option<usize> {
    let start = range.start.max(1);
    let befores = bytes.get(start - 1..range.end.saturating_sub(1))?;
    let mut places = (start..).zip(befores);
    let found =
        places.find(|(at, before)| PRECEDES_VALUE.of(**before) != 0 && may_begin_value(bytes, *at));
    found.map(|(at, _)| at)
}

/// Whether this text ends with a word that may lead to a value.
#[inline(always)]
pub(super) fn ends_with_lead(text: &[u8]) -> bool {
    ANY_LEAD.fits(text)
}

/// Whether such a word may end with this character.
pub(super) fn may_end_lead(character: &[u8]) -> bool {
    ANY_LEAD.fits_character(character)
}

/// A quick no for a name none of whose words ends as a secret's does, however its letters are parted.
#[inline]
pub(super) fn may_be_in(name: &str) -> bool {
    let (mut bytes, mut letters) = (name.bytes().peekable(), 0u64);
    while let Some(byte) = bytes.next() {
        if is_letter(byte) {
            letters = letters << 8 | u64::from(byte);
            let is_end = !bytes.peek().is_some_and(u8::is_ascii_lowercase);
            if is_end && ANY_LEAD.fits(&letters.to_be_bytes()) {
                return true;
            }
        } else if !byte.is_ascii() {
            return true;
        }
    }
    false
}

/// The character after what may be a lead. A word ends where letters do, within `dbPassword`, and
/// on either side of a character that is not ASCII.
struct LeadEnds;

impl Marker for LeadEnds {
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let (own, before) = (block.own(), block.shifted(-1));
        let is_hump = before.at_least(b'a') & !own.at_least(b'a');
        let ends = before.is_letter() & (!own.is_letter() | is_hump) | before.is_not_ascii();
        bits(ends & !own.within(0x80, 0xBF)) & SIEVE.ends_in(block)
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
    let within = bytes.get(..limit).unwrap_or_default();
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut at = end + within.iter().skip(end).take_while(is_in_name).count();
    let mut enders = 0;
    while let Some(&byte) = within.get(at) {
        if enders & CLASS.of(byte) != 0 && !LINK.fits(within.get(..at).unwrap_or_default()) {
            break;
        }
        (at, enders) = (at + 1, ENDERS.of(byte));
    }
    end..at
}

const CAPITAL: u8 = 1;
const NO_LETTER: u8 = 2;

static CLASS: ByteTable = byte_table!(|byte| match byte {
    b'A'..=b'Z' => CAPITAL,
    b'a'..=b'z' | 0x80.. => 0,
    _ => NO_LETTER,
});

/// Each [`CLASS`] of byte that ends a word after this one.
static ENDERS: ByteTable = byte_table!(|byte| match byte {
    b'a'..=b'z' => CAPITAL | NO_LETTER,
    b'A'..=b'Z' => NO_LETTER,
    _ => 0,
});

static OPENS_VALUE: ByteTable =
    byte_table!(|byte| (byte.is_ascii_graphic() && !is_quote(byte)) as u8);
static PRECEDES_VALUE: ByteTable = byte_table!(|byte| may_precede_value(byte) as u8);

/// Whether a value may begin at `at`, given that the byte before [may precede one](may_precede_value).
#[inline(always)]
pub(super) fn may_begin_value(bytes: &[u8], at: usize) -> bool {
    let Some((earlier @ [.., before], rest @ [first, ..])) = bytes.split_at_checked(at) else {
        return false;
    };
    // Only a passphrase has spaces, and no value is shorter than a PIN.
    let is_long = || match *rest {
        [_, b, c, d, ..] => b.min(c).min(d) > b' ',
        _ => rest.iter().all(|byte| *byte > b' '),
    };
    OPENS_VALUE.of(*first) != 0
        && (is_long() || is_quote(*before))
        && unnamed::may_end_with_name(earlier)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_have_a_lead_however_its_letters_are_parted() {
        let lists = [
            names::PINS,
            names::PASSWORDS,
            names::TOKENS,
            names::DOUBTFUL,
        ];
        for lead in lists.concat() {
            let parted = String::from_iter(lead.chars().flat_map(|c| [c, '_', '2']));
            for name in [
                lead.into(),
                format!("my{}Prod", lead.to_uppercase()),
                parted,
            ] {
                assert!(may_be_in(&name), "{name}");
            }
        }
        assert!(!may_be_in("finish_reason") && !may_be_in("keyboard"));
    }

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
