//! Where a value may begin, told from bytes alone.

use fearless_simd::Simd;

use crate::text::{Block, Marker, Marks, begins_other_digit, bits, in_range};

/// The offsets at which a value may begin, in order. The first may lie just before `from`.
#[inline]
pub(super) fn starts(text: &str, from: usize) -> impl Iterator<Item = usize> {
    let marks = Marks::<Starts>::new(text, from.saturating_sub(1));
    marks.filter_map(|at| match text.as_bytes().get(at..)? {
        [b' ', b'a'..=b'z', ..] => Some(at + 1),
        [b' ', ..] => None,
        rest @ [b'0'..=b'9', ..]
            if is_small_number(text.as_bytes().get(at.wrapping_sub(1)), rest) =>
        {
            None
        }
        _ => Some(at),
    })
}

/// A quick no for the numbers that fill code and sums: `x[0]`, `2 * n`, `(10, -1)`. With so few digits,
/// a value has a word or more digits next, or letters before.
#[inline]
fn is_small_number(before: Option<&u8>, rest: &[u8]) -> bool {
    let is_mark = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    let len = rest
        .iter()
        .take(4)
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let ends = match rest.get(len..) {
        Some([b' ' | b','..=b'/', b' ', next, ..] | [b' ' | b','..=b'/', next, ..]) => {
            is_mark(next) && *next != b' '
        }
        Some([b' ' | b','..=b'/']) | None => false,
        Some(after) => after.first().is_some_and(is_mark),
    };
    len < 4 && ends && before.is_some_and(|byte| is_mark(byte) && *byte != b'-')
}

/// The first digit of a run, a capital that begins a word, a small letter that begins a string or
/// an element, the first letter of a word in a script without capitals, and the space after a colon,
/// which stands for a small letter after it.
struct Starts;

impl Marker for Starts {
    #[inline(always)]
    fn pick<S: Simd>(block: Block<'_, S>) -> u64 {
        let others = match bits(block.own().is_not_ascii()) != 0 {
            true => block.bits_by(|[_, first, second, third]| Self::other(first, second, third)),
            false => 0,
        };
        others | block.bits_by(|[before, byte, next, _]| Self::by_neighbours(before, byte, next))
    }
}

impl Starts {
    #[inline(always)]
    fn by_neighbours(before: u8, byte: u8, next: u8) -> bool {
        let follows_digit = in_range(before, b'0', b'9');
        let follows_word = follows_digit | in_range(before | 0x20, b'a', b'z') | (before == b'_');
        let opens = (before == b'"') | (before == b'\'') | (before == b'>') | (before == 0x80);
        // The last bytes of `：`, `は` and `是`. The first of those also ends an ideographic space.
        let follows_gap = (before <= 0x80) | (before == 0x9A) | (before == 0xAF);
        in_range(byte, b'0', b'9') & !follows_digit
            | in_range(byte, b'A', b'Z') & !follows_word
            | in_range(byte, b'a', b'z') & opens
            | (byte == b' ') & (before == b':') & (next >= b'a')
            | (byte >= 0xD7) & (byte != 0xE2) & follows_gap
    }

    #[inline(always)]
    fn other(first: u8, second: u8, third: u8) -> bool {
        let latin = (first == 0xC3) & (second <= 0x9E)
            | (first == 0xC4) & (second & 1 == 0)
            | (first == 0xC5)
                & ((second == 0x81)
                    | (second >= 0x8A) & (second & 1 == 0)
                    | (second >= 0xB9) & (second & 1 == 1))
            | (first == 0xC8) & ((second == 0x98) | (second == 0x9A));
        let greek_or_cyrillic =
            (first == 0xCE) & (second <= 0xA9) | (first == 0xD0) & (second <= 0xAF);
        latin | greek_or_cyrillic | begins_other_digit(first, second, third)
    }
}
